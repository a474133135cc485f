"""Keeps the state of counts in a folder, so that a later run can go on from it.

Each problem and seed has a folder of its own. Its file `state.npz` is replaced as a whole, and
lists the files that hold the points. Those never change, so a save writes only the new points.
NumPy's archives hold plain arrays under checksums, and are read without running any code.
"""

import hashlib
import logging
import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from mldegree.errors import InputError
from mldegree.io.output import PARTIAL_SUFFIX, output_file
from mldegree.models.interface import Problem
from mldegree.options import Options

VERSION = 2
_SECONDS_BETWEEN_SAVES = 20.0
_PREFIX, _STATE = "count-", "state.npz"
# Arrays with this ending only ever grow by rows.
_GROWING = "_points"
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, OverflowError, FileNotFoundError)
_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError)


def require_own_checkpoint(options: Options, problems: Iterable[Problem]) -> None:
    """Make the folder, and refuse one that holds the state of any other count."""
    if options.checkpoint is None:
        return
    try:
        options.checkpoint.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot use {options.checkpoint} as the checkpoint folder: {error.strerror}."
        ) from None
    own = {_folder_name(problem, options.seed) for problem in problems}
    if any(path.parent.name not in own for path in options.checkpoint.glob(f"{_PREFIX}*/{_STATE}")):
        raise InputError(
            f"The checkpoint in {options.checkpoint} belongs to another model, or to another seed. "
            "Repeat the command that made it, or name another folder."
        )


class CheckpointFolder:
    """The state of one problem, under `options.checkpoint`."""

    def __init__(self, problem: Problem, options: Options) -> None:
        assert options.checkpoint is not None
        self._name = _folder_name(problem, options.seed)
        self._folder, self._keep_finished = options.checkpoint / self._name, options.keep_finished
        self._saved_at = time.monotonic()
        self._attempt = 0
        self._parts: list[str] = []
        self._rows: dict[str, int] = {}  # of each growing array, in those parts
        self._has_failed = False

    def restore(self, take: Callable[[Mapping[str, np.ndarray]], None]) -> None:
        """Call `take` with the saved state, if there is one."""
        if not (self._folder / _STATE).exists():
            return
        try:
            take(self._load())
        except InputError:
            raise
        except (*_DAMAGE, *_DAMAGED_ARCHIVE) as error:
            raise InputError(
                f"The checkpoint in {self._folder} is damaged ({error}). Delete that folder to "
                "count from the start."
            ) from None

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES

    def save(
        self, state: Callable[[], Mapping[str, np.ndarray]], is_complete: bool = False
    ) -> None:
        """A full disk leaves the last state as it was, and does not stop the count."""
        if is_complete and not self._keep_finished:
            shutil.rmtree(self._folder, ignore_errors=True)
            with suppress(OSError):  # other counts may keep their state there
                self._folder.parent.rmdir()
            return
        try:
            self._write(state())
        except (OSError, InputError) as error:
            if not self._has_failed:
                logging.getLogger("mldegree").warning("The checkpoint was not saved: %s", error)
            self._has_failed = True
        self._saved_at = time.monotonic()

    def _load(self) -> Mapping[str, np.ndarray]:
        state = _read(self._folder / _STATE)
        if state["version"] != VERSION:
            raise InputError(
                f"The checkpoint in {self._folder} has the format {state['version']}, and this "
                f"version of mldegree reads {VERSION}. Finish the count with the version that "
                "began it, or delete that folder to count from the start."
            )
        if state["name"] != self._name:
            raise InputError(f"The checkpoint in {self._folder} belongs to another model.")
        self._parts, self._attempt = state["parts"].tolist(), int(state["attempt"][0])
        parts = [_read(self._folder / Path(name).name) for name in self._parts]
        for key in {key for part in parts for key in part}:
            state[key] = np.concatenate([part.pop(key) for part in parts if key in part])
            self._rows[key] = len(state[key])
        if not all(np.isfinite(state[key]).all() for key in self._rows):
            raise ValueError("a point is not finite")
        return state

    def _write(self, state: Mapping[str, np.ndarray]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        growing = {key: array for key, array in state.items() if key.endswith(_GROWING)}
        attempt, parts, rows = int(state["attempt"][0]), self._parts, self._rows
        if attempt != self._attempt:
            parts, rows = [], {}
        lengths = {key: len(array) for key, array in growing.items()}
        if lengths != rows:
            parts = [*parts, f"points-{os.urandom(6).hex()}.npz"]
            new = {key: array[rows.get(key, 0) :] for key, array in growing.items()}
            _store(self._folder / parts[-1], new)
        rest = {key: array for key, array in state.items() if key not in growing}
        header = {"version": VERSION, "name": self._name, "parts": parts}
        _store(self._folder / _STATE, header | rest)
        self._attempt, self._parts, self._rows = attempt, parts, lengths
        for path in [*self._folder.glob("points-*.npz"), *self._folder.glob(f".*{PARTIAL_SUFFIX}")]:
            if path.name not in parts:
                path.unlink()


def _folder_name(problem: Problem, seed: int) -> str:
    return f"{_PREFIX}{hashlib.sha256(problem.identity().encode()).hexdigest()[:24]}-{seed}"


def _read(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive:
        arrays = {}
        for name in archive.namelist():
            with archive.open(name) as member:
                arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, False)
                member.read()  # the checksum is tested at the end
        return arrays


def _store(path: Path, arrays: Mapping) -> None:
    with output_file(path, binary=True) as file:
        np.savez(file, **arrays)
