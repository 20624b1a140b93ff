"""Runs a command, and prints what it cost."""

import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parents[1]
REFERENCE = REPOSITORY.parent / "shared" / "reference" / "reference.py"


def command_for(folder: Path) -> tuple[str, ...]:
    """Runs the package `yamlcheck` that lies in a folder, whichever one is installed."""
    return sys.executable, "-c", f"import sys; sys.path[0] = {str(folder)!r}; from yamlcheck.cli import main; main()"


# Each build that run.py was given, by name. The topics measure YAMLCHECK, which is the compiled one if there is one.
BUILDS = {"plain": command_for(REPOSITORY)}
YAMLCHECK = BUILDS["plain"]


# In a process of its own, since a child's peak memory starts at that of its parent.
STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(code, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def measure(*command: object, repeat: int = 1, before: Callable[[], None] = lambda: None) -> Cost:
    costs = []
    for _ in range(repeat):
        before()
        code, seconds, memory = subprocess.check_output([sys.executable, "-c", STOPWATCH, *map(str, command)]).split()
        if int(code) not in (0, 1):
            sys.exit(f"{command} ended with {int(code)}")
        costs.append(Cost(float(seconds), int(memory) / (1e6 if sys.platform == "darwin" else 1e3)))
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def show(name: str, cost: Cost, remark: str = "") -> None:
    print(f"{name:<36}{cost.seconds:>9.2f} s {cost.megabytes:>6.0f} MB  {remark}", flush=True)
