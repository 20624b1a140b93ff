"""`--engine checkout` on a sample of a tree that lies in a checkout. It executes that checkout."""

import subprocess
import sys
import time
from pathlib import Path

import inputs

from yamlcheck.run.execute.workers import usable_cores
from yamlcheck.upstream.finding import package_around

SAMPLE_BYTES = 15e6


def measure(tree: Path, scratch: Path) -> None:
    package = package_around(str(tree.resolve()), {})
    if package is None:
        print("--engine checkout: not measured, since the tree lies in no checkout")
        return
    sample = inputs.part_of(tree, scratch / "engine", SAMPLE_BYTES)
    command = [sys.executable, "-m", "yamlcheck", sample, "--engine", "checkout", "--tensile-root", package]
    first = None
    for jobs in sorted({1, usable_cores()}):
        started = time.perf_counter()
        if subprocess.run([*command, "--no-cache", "--jobs", str(jobs)], stdout=subprocess.DEVNULL).returncode > 1:
            sys.exit("--engine checkout failed")
        seconds = time.perf_counter() - started
        first = first or seconds
        remark = f"{inputs.size_of(sample) / 1e6:.0f} MB, {first / seconds:.2f} times as fast as one job"
        print(f"{f'--engine checkout, --jobs {jobs}':<36}{seconds:>9.2f} s {'':>9}  {remark}", flush=True)
