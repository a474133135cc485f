"""Time limits hold in the steps that come before and between the counting."""

import json
import logging
import os
import signal
from contextlib import closing
from itertools import count

import numpy as np
import pytest

from mldegree import (
    LimitError,
    LinearModel,
    ci_ideal,
    ml_degree,
    vanishing_ideal,
    variety_degree,
)
from mldegree.algebra.primes import LARGE_PRIME
from mldegree.deadline import CLOCK, Deadline, OutOfTime
from mldegree.ideals import interpolation
from mldegree.solver.programs import tape
from mldegree.sweeps.executors import LocalProcesses


@pytest.fixture
def slow_recording(monkeypatch):
    """Each instruction on any tape takes a second. Gives the list that grows with them."""
    recorded, record = [], tape.Tape.sum

    def counted(*arguments, **named):
        recorded.append(None)
        return record(*arguments, **named)

    monkeypatch.setattr(tape.Tape, "sum", counted)
    monkeypatch.setattr(tape, "_WORDS_BETWEEN_CHECKS", 100)
    monkeypatch.setattr(CLOCK, "now", lambda: len(recorded))
    return recorded


def test_recording_stops_at_the_deadline(slow_recording):
    result = ml_degree("generic:30,5", time_limit=2000)
    assert (result.status, result.stop, result.value) == ("lower_bound", "time limit", 1)
    assert 2000 <= len(slow_recording) < 2100


@pytest.mark.parametrize("limit", [3**k for k in range(3, 9)])
def test_a_count_ends_well_wherever_recording_stops(slow_recording, limit):
    result = ml_degree("generic:3,3", time_limit=limit)
    assert result.value == 4 if result.complete else 1 <= result.value <= 4


def test_a_count_that_found_nothing_is_left_out_of_the_certificate(
    run_command, slow_recording, tmp_path
):
    path = tmp_path / "proof.json"
    arguments = ["path:12", "--variety", "--time-limit", 500, "--certificate", path]
    assert run_command("degree", *arguments)[0] == 3
    status, output, _ = run_command("verify", path, "--json")
    assert status == 0 and [json.loads(line)["lower_bound"] for line in output.splitlines()] == [
        1,
        1,
    ]


def test_huge_equations_are_refused_before_they_are_recorded(slow_recording):
    with pytest.raises(LimitError, match="25,000,000"):
        variety_degree("path:100", "gaussian")
    assert not slow_recording


def test_no_tape_grows_without_bound(monkeypatch):
    monkeypatch.setattr(tape, "_WORDS_BETWEEN_CHECKS", 100)
    monkeypatch.setattr(tape, "MAX_WORDS", 2000)
    with pytest.raises(LimitError, match="1,000 operations"):
        ml_degree("generic:10,3")


def test_a_large_pencil_is_exact_even_where_the_prime_merges_eigenvalues():
    assert ml_degree("generic:60,2").value == 59
    for eigenvalues, degree in [([1, 2, 2 + LARGE_PRIME], 2), ([1, 2, 2], 1)]:
        pencil = LinearModel([np.eye(3, dtype=int), np.diag(np.array(eigenvalues, object))])
        assert ml_degree(pencil).value == degree


@pytest.mark.parametrize("seed", range(5))
def test_a_pencil_with_repeated_eigenvalues_needs_several_primes(seed):
    rng = np.random.default_rng(seed)
    change = rng.integers(-(10**9), 10**9, (12, 12)).astype(object)
    eigenvalues = rng.integers(-4, 5, 12).astype(object)
    pencil = LinearModel([change.T @ change, change.T @ np.diag(eigenvalues) @ change])
    assert ml_degree(pencil).value == variety_degree(pencil).value == len(set(eigenvalues)) - 1


def test_an_ideal_begins_no_matrix_that_it_cannot_reduce_in_time(monkeypatch):
    sizes, build = [], interpolation.nmod_mat
    monkeypatch.setattr(interpolation, "nmod_mat", lambda *a: sizes.append(a[1]) or build(*a))
    monkeypatch.setattr(CLOCK, "now", lambda: 0)
    ideal = vanishing_ideal("generic:12,20", time_limit=2)
    assert ideal.up_to_degree == 1 and "time limit" in ideal.reason and max(sizes) == 78


def test_minors_are_written_under_the_deadline(monkeypatch):
    monkeypatch.setattr(CLOCK, "now", count().__next__)
    monkeypatch.setattr("mldegree.ideals.separation.minimal_generators", None)
    with pytest.raises(OutOfTime):
        ci_ideal("cycle:8", time_limit=50)


def test_a_pause_stops_every_deadline(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(CLOCK, "_lost", 0.0)
    monkeypatch.setattr("mldegree.deadline.time.monotonic", lambda: now[0])
    deadline = Deadline(5)
    with CLOCK.paused(), CLOCK.paused():
        now[0] += 100
        assert deadline.left() == 5
    now[0] += 2
    assert deadline.left() == 3


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_workers_announce_compiles_and_leave_sigterm_to_their_parent(caplog, capfd):
    caplog.set_level(logging.INFO, "mldegree")
    with closing(LocalProcesses(1)) as pool:
        pool.submit(signal.raise_signal, signal.SIGTERM).result()
        pool.submit(logging.getLogger("mldegree.compiling").info, "Compiling.").result()
    assert capfd.readouterr().err == "mldegree: Compiling.\n"
