"""Time every public function and every command, on small, large and very large inputs.

    python scripts/benchmark.py [TEXT]

The cases are in scripts/bench/, one file an area; TEXT keeps those whose area or name holds it.
Each runs in a process of its own, so that its peak memory can be read. A library call is warmed up
once and then repeated, unless it is slow. The table goes to standard output.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AREAS = Path(__file__).parent / "bench"
LONG_ENOUGH = 0.3
TOO_SLOW_TO_REPEAT = 8.0  # well above the seconds that a first call spends on imports


def cpu_seconds() -> float:
    """With those of finished child processes, such as Singular."""
    return time.process_time() + sum(os.times()[2:4])


def time_call(area: str, name: str) -> None:
    call = runpy.run_path(str(AREAS / f"{area}.py"))["CASES"][name]()
    seconds = []
    while len(seconds) < 2 or sum(seconds[1:]) < LONG_ENOUGH:
        began = cpu_seconds()
        call()
        seconds.append(cpu_seconds() - began)
        if seconds[0] > TOO_SLOW_TO_REPEAT:
            break
    warm = seconds[1:] or seconds
    print(json.dumps(sum(warm) / len(warm)))


def run(arguments: list[str], folder: str) -> tuple[str, int, float, int]:
    """The output, exit status, CPU seconds and peak megabytes of a Python process."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, text=True, **streams) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    peak = usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
    return output, os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, peak


def report(area: str, name: str, seconds: float | None, peak: int) -> None:
    shown = "failed" if seconds is None else f"{float(f'{1000 * seconds:.3g}'):,g}"
    print(f"| {area} | {name} | {shown} | {peak} |", flush=True)


def time_area(path: Path, text: str) -> None:
    module, area = runpy.run_path(str(path)), path.stem
    cases, commands = (
        [name for name in module.get(kind, ()) if text in f"{area} {name}"]
        for kind in ("CASES", "COMMANDS")
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in cases:
            output, status, _, peak = run([__file__, "--call", area, name], folder)
            report(area, name, None if status else json.loads(output.splitlines()[-1]), peak)
        if commands and "prepare" in module:
            run([__file__, "--prepare", area], folder)
        for name in commands:
            _, status, seconds, peak = run(["-m", "mldegree", *module["COMMANDS"][name]], folder)
            report(area, f"`mldegree` {name}", None if status else seconds, peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", nargs="?", default="")
    parser.add_argument("--call", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--prepare", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.call:
        time_call(*arguments.call)
    elif arguments.prepare:
        runpy.run_path(str(AREAS / f"{arguments.prepare}.py"))["prepare"](Path.cwd())
    else:
        print("| Area | Case | CPU ms | Peak MB |\n| --- | --- | ---: | ---: |")
        for path in sorted(AREAS.glob("*.py")):
            time_area(path, arguments.text)


if __name__ == "__main__":
    main()
