"""Times yamlcheck beside its yardsticks on any tree: `python benchmarks/run.py TREE`. Needs POSIX and `.[dev]`."""

import argparse
import gc
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import inputs

T = TypeVar("T")
YAMLCHECK = (sys.executable, "-m", "yamlcheck")
REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference" / "reference.py"
IMPORTS = "import typer, rich.console"
EACH_FILE = "import sys, pathlib\nfor path in pathlib.Path(sys.argv[1]).rglob('*.yaml'): "
HASH = f"import hashlib\n{EACH_FILE}hashlib.sha256(path.read_bytes()).digest()"
LOAD = f"import yaml\n{EACH_FILE}yaml.load(path.read_bytes(), yaml.CSafeLoader)"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def measure(*command: object, repeat: int = 1, before: Callable[[], None] = lambda: None) -> Cost:
    costs = []
    for _ in range(repeat):
        before()
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"{command} ended with {process.returncode}")
        costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)))
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def show(name: str, cost: Cost, remark: str = "") -> None:
    print(f"{name:<36}{cost.seconds:>9.2f} s {cost.megabytes:>6.0f} MB  {remark}", flush=True)


def cold(tree: Path, jobs: int, repeat: int = 1) -> Cost:
    def empty_cache() -> None:
        shutil.rmtree(os.environ["YAMLCHECK_CACHE_DIR"], ignore_errors=True)

    return measure(*YAMLCHECK, tree, "--jobs", jobs, before=empty_cache, repeat=repeat)


def warm(name: str, tree: Path) -> None:
    floor = measure(sys.executable, "-c", f"{IMPORTS}\n{HASH}", tree, repeat=5)
    cost = measure(*YAMLCHECK, tree, repeat=5)
    show(
        f"warm, {name}",
        cost,
        f"{cost.seconds / floor.seconds:.1f} times imports, reading and hashing ({floor.seconds:.2f} s)",
    )


def yardsticks(tree: Path, scratch: Path, ours: Cost, megabytes: float) -> None:
    """Tools that are slower than yamlcheck by far run on a sample, and their time is scaled up by bytes."""
    tools = {
        "CSafeLoader, loading": ((sys.executable, "-c", LOAD), megabytes),
        "yamllint": ((sys.executable, "-m", "yamllint", "-d", "relaxed"), 2),
    }
    if REFERENCE.exists():
        tools["upstream's derivation"] = (sys.executable, "-B", str(REFERENCE)), min(megabytes, 30)
    for name, (command, most) in tools.items():
        part = inputs.part_of(tree, scratch / name, most * 1e6)
        share = inputs.size_of(part) / inputs.size_of(tree)
        cost = measure(*command, part)
        remark = f"{cost.seconds / share / ours.seconds:.1f} times yamlcheck; run on {share:.1%} of the bytes"
        show(name, cost._replace(seconds=cost.seconds / share), remark)


def phases(files: Sequence[Path]) -> None:
    from yamlcheck.logic.text import read_source
    from yamlcheck.rules import check_file
    from yamlcheck.run.execute.file_checker import FileChecker, digest_of
    from yamlcheck.run.job import Job

    spent: Counter[str] = Counter()

    def timed(phase: str, work: Callable[..., T], *arguments: object) -> T:
        started = time.perf_counter_ns()
        result = work(*arguments)
        spent[phase] += time.perf_counter_ns() - started
        return result

    gc.disable()
    for path in map(str, files):
        source = timed("reading and hashing", read_source, path)
        timed("reading and hashing", digest_of, source)
        if file := timed("parsing", FileChecker().open, Job(path, 0), source):
            timed("derivation", getattr, file, "derived")
            timed("rules", check_file, file)
    print("phases:", ", ".join(f"{phase} {ns / spent.total():.0%}" for phase, ns in spent.most_common()))


def growth(tree: Path, scratch: Path, two: Cost) -> None:
    for rows, solutions in (30_000, 100), (300_000, 1_000):
        show(
            f"{rows:,} rows, {solutions:,} solutions",
            cold(inputs.one_large_file(scratch / "large", rows, solutions), 1),
        )
    cost = cold(inputs.varied_copies(tree, scratch / "tenfold", 10), 2)
    show("ten varied copies, two processes", cost, f"{cost.seconds / two.seconds:.1f} times one copy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--load-mb", type=float, default=1e9, help="let CSafeLoader load only this much")
    parser.add_argument("--growth", action="store_true", help="also ten times the tree, which needs that much disk")
    arguments = parser.parse_args()
    tree, files = arguments.tree, sorted(arguments.tree.rglob("*.yaml"))
    print(f"{len(files):,} files, {inputs.size_of(tree) / 1e6:,.0f} MB, Python {sys.version.split()[0]}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["YAMLCHECK_CACHE_DIR"] = str(scratch / "cache")
        show("reading and hashing", measure(sys.executable, "-c", HASH, tree, repeat=3))
        small = min(files, key=lambda file: abs(file.stat().st_size - 20_000))
        floor, cost = (
            measure(*command, repeat=11)
            for command in ((sys.executable, "-c", IMPORTS), (*YAMLCHECK, "--no-cache", small))
        )
        show(
            "one 20 KB file, no cache",
            cost,
            f"{cost.seconds / floor.seconds:.1f} times the imports ({floor.seconds:.2f} s)",
        )
        one, two = cold(tree, 1, repeat=3), cold(tree, 2, repeat=3)
        show("cold, one process", one)
        show("cold, two processes", two, f"{one.seconds / two.seconds:.2f} times as fast")
        for name, most in ("whole tree", 1e15), ("50 MB", 50e6):
            copy = inputs.part_of(tree, scratch / name, most)
            measure(*YAMLCHECK, copy)
            for file in copy.rglob("*.yaml"):
                file.touch()
            warm(name, copy)
        yardsticks(tree, scratch, one, arguments.load_mb)
        if arguments.growth:
            growth(tree, scratch, two)
    phases(files[::4])


if __name__ == "__main__":
    main()
