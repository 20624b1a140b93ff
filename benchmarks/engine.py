"""The default engine on a sample of release 0.12.1, beside that release's own loader, which runs unconfined."""

import os
import re
import shutil
import sys
from pathlib import Path

import inputs
import timing

from yamlcheck.upstream.finding import package_around

SAMPLE_BYTES = 50e6
OWN_CODE = sys.executable, Path(__file__).with_name("own_code.py")


def empty_the_cache() -> None:
    shutil.rmtree(os.environ["YAMLCHECK_CACHE_DIR"], ignore_errors=True)


def measure(tree: Path, scratch: Path) -> None:
    package = package_around(str(tree.resolve()), {})
    if package is None:
        print("not measured, since the tree lies in no checkout")
        return
    check = *timing.BUILDS["plain"], "--tensile-root", package, "--jobs", 1
    sample = inputs.part_of(tree, scratch / "sample", SAMPLE_BYTES)
    loader = timing.measure(*OWN_CODE, package, sample)
    timing.show("the checkout's own loader", loader, f"{inputs.size_of(sample) / 1e6:.0f} MB")
    cold = timing.measure(*check, sample, repeat=3, before=empty_the_cache)
    timing.show("cold, one process", cold, f"{cold.seconds / loader.seconds:.2f} of the loader's time")
    timing.show("warm", timing.measure(*check, sample, repeat=3))

    large = max(sample.rglob("*.yaml"), key=lambda file: file.read_bytes().count(b"SolutionIndex"))
    builtin = timing.measure(*check, large, "--engine", "builtin", repeat=5, before=empty_the_cache)
    timing.show(f"one file of {large.stat().st_size / 1e6:.1f} MB, cold, builtin", builtin)
    timing.measure(*check, large)

    def edit() -> None:
        text = large.read_text(encoding="utf-8")
        text = re.sub(r"( WorkGroupMapping: -?)(\d+)", lambda found: f"{found[1]}{int(found[2]) + 1}", text, count=1)
        large.write_text(text, encoding="utf-8")

    edited = timing.measure(*check, large, repeat=5, before=edit)
    timing.show("after an edit of one solution", edited, f"{edited.seconds / builtin.seconds:.2f} times as long")
