"""A check of the whole tree by the built-in model: each build beside the yardsticks, cold and warm."""

import os
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import inputs
import timing
from timing import Cost, show

IMPORTS = "import typer, rich.console"
EACH_FILE = "import sys, pathlib\nfor path in pathlib.Path(sys.argv[1]).rglob('*.yaml'): "
HASH = f"import hashlib\n{EACH_FILE}hashlib.sha256(path.read_bytes()).digest()"
LOAD = f"import yaml\n{EACH_FILE}yaml.load(path.read_bytes(), yaml.CSafeLoader)"
LOADED_BYTES = 25e6  # the loader is so slow that it gets a random part, and its time is scaled up
ROUNDS = 2
MODEL = "--engine", "builtin"


def measure(tree: Path, scratch: Path) -> None:
    part = inputs.part_of(tree, scratch / "loaded", LOADED_BYTES)
    runs = {name: partial(cold, command, tree, 1, *MODEL) for name, command in timing.BUILDS.items()}
    runs["loader"] = partial(timing.measure, sys.executable, "-c", LOAD, part)
    runs["JSON"] = partial(cold, timing.YAMLCHECK, tree, 1, *MODEL, "--format", "json")
    runs["two"] = partial(cold, timing.YAMLCHECK, tree, 2, *MODEL)
    # By turns, and the best of each, since other work on a shared machine slows it down for minutes at a time.
    rounds = [{name: run() for name, run in runs.items()} for _ in range(ROUNDS)]
    costs = {name: min(each[name] for each in rounds) for name in runs}
    loading = costs["loader"].seconds * inputs.size_of(tree) / inputs.size_of(part)
    sampled = f"scaled up from {inputs.size_of(part) / 1e6:.0f} MB"
    show("CSafeLoader, loading", costs["loader"]._replace(seconds=loading), sampled)
    for name in timing.BUILDS:
        cost = costs[name]
        beside = f", {costs['release'].seconds / cost.seconds:.2f} times the release" if "release" in costs else ""
        show(f"cold, one process, {name}", cost, f"{loading / cost.seconds:.1f} times as fast as the loader{beside}")
    one, two, as_json = costs.get("compiled", costs["plain"]), costs["two"], costs["JSON"]
    show("cold, two processes", two, f"{one.seconds / two.seconds:.2f} times as fast as one")
    show("cold, one process, JSON", as_json, f"{as_json.seconds / one.seconds:.2f} times as long as text")
    beside_a_floor(
        "warm", (*timing.YAMLCHECK, tree, *MODEL), "imports, reading and hashing", (f"{IMPORTS}\n{HASH}", tree)
    )


def cold(command: Sequence[str], tree: Path, jobs: int, *flags: str) -> Cost:
    shutil.rmtree(os.environ["YAMLCHECK_CACHE_DIR"], ignore_errors=True)
    return timing.measure(*command, tree, "--jobs", jobs, *flags)


def beside_a_floor(name: str, command: Sequence[object], floor_name: str, floor_code: Sequence[object]) -> None:
    floor, cost = timing.measure(sys.executable, "-c", *floor_code, repeat=5), timing.measure(*command, repeat=5)
    show(name, cost, f"{cost.seconds / floor.seconds:.1f} times {floor_name} ({floor.seconds:.2f} s)")
