"""The plain install outside a checkout, start-up included: one small file, and many small and medium ones."""

import sys
from pathlib import Path

import inputs
import timing
from whole_tree import IMPORTS, LOAD, beside_a_floor, cold

LARGEST_FILE = 400_000


def measure(tree: Path, scratch: Path) -> None:
    plain = timing.BUILDS["plain"]
    sample = inputs.part_of(tree, scratch / "sample", 30e6, LARGEST_FILE)
    small = min(sample.rglob("*.yaml"), key=lambda file: abs(file.stat().st_size - 20_000))
    beside_a_floor("one 20 KB file, no cache", (*plain, "--no-cache", small), "the imports", (IMPORTS,))
    loader = timing.measure(sys.executable, "-c", LOAD, sample)
    timing.show("CSafeLoader, loading 30 MB", loader)
    for jobs in (1, 2):
        cost = min(cold(plain, sample, jobs) for _ in range(3))
        timing.show(f"cold, --jobs {jobs}", cost, f"{loader.seconds / cost.seconds:.1f} times as fast as the loader")
