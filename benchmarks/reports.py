"""What the formats that list every finding cost beside the text report, and whether a file of one line is linear."""

import json
import os
import shutil
from pathlib import Path

import yaml
from timing import YAMLCHECK, show
from timing import measure as timed

FIXTURE = Path(__file__).resolve().parents[1] / "fixtures" / "kernels" / "mfma.yaml"
FEWEST_SOLUTIONS = 300


def measure(tree: Path, scratch: Path) -> None:
    def empty_cache() -> None:
        shutil.rmtree(os.environ["YAMLCHECK_CACHE_DIR"], ignore_errors=True)

    text = timed(*YAMLCHECK, tree, before=empty_cache)
    show("cold, text report", text)
    for format in ("json", "concise", "sarif"):
        cost = timed(*YAMLCHECK, tree, "--format", format, before=empty_cache)
        show(f"cold, {format} report", cost, f"{cost.seconds / text.seconds:.2f} times the text report")
    small, large = (_one_line(scratch, FEWEST_SOLUTIONS * times) for times in (1, 10))
    base, cost = (timed(*YAMLCHECK, path, "--format", "json", "--no-cache") for path in (small, large))
    show(f"JSON for one line of {small.stat().st_size / 1e6:.1f} MB", base)
    ratios = f"{cost.seconds / base.seconds:.1f} times the time, {cost.megabytes / base.megabytes:.1f} times the memory"
    show("JSON for ten times that", cost, ratios)


def _one_line(scratch: Path, solutions: int) -> Path:
    """Each solution has two wrong types."""
    logic = yaml.safe_load(FIXTURE.read_text(encoding="utf-8"))
    mistyped = {**logic["Solutions"][0], "SourceSwap": 1, "DirectToLds": False}
    logic["Solutions"] = [{**mistyped, "SolutionIndex": at} for at in range(solutions)]
    path = scratch / f"one_line_{solutions}.yaml"
    path.write_text(json.dumps(logic), encoding="utf-8")
    return path
