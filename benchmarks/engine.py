"""`--engine checkout` on a sample of a tree that lies in a checkout. It executes that checkout."""

from pathlib import Path

import inputs
import timing

from yamlcheck.upstream.finding import package_around
from yamlcheck.workspace.workers import usable_cores

SAMPLE_BYTES = 15e6


def measure(tree: Path, scratch: Path) -> None:
    package = package_around(str(tree.resolve()), {})
    if package is None:
        print("--engine checkout: not measured, since the tree lies in no checkout")
        return
    sample = inputs.part_of(tree, scratch / "engine", SAMPLE_BYTES)
    command = [*timing.YAMLCHECK, sample, "--engine", "checkout", "--tensile-root", package]
    first = None
    for jobs in sorted({1, usable_cores()}):
        cost = timing.measure(*command, "--no-cache", "--jobs", jobs)
        first = first or cost
        remark = f"{inputs.size_of(sample) / 1e6:.0f} MB, {first.seconds / cost.seconds:.2f} times as fast as one job"
        timing.show(f"--engine checkout, --jobs {jobs}", cost, remark)
