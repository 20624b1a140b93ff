"""`--generate` on one file of release 0.12.1, beside the bare generator and assembler, which run unconfined."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import timing
from engine import OWN_CODE

from yamlcheck.engine.programs import assembler
from yamlcheck.upstream.finding import package_around

KERNELS = 40


def kernels_kept() -> int:
    """Each generated kernel is one entry of the cache."""
    return len(os.listdir(os.environ["YAMLCHECK_CACHE_DIR"]))


def measure(tree: Path, scratch: Path) -> None:
    package, program = package_around(str(tree.resolve()), {}), assembler(None)
    if package is None or program is None:
        print("not measured, since there is no checkout around the tree, or no assembler")
        return
    files = {file: file.read_bytes() for file in sorted(tree.rglob("gfx942/**/*.yaml"))}
    counts = {file: text.count(b"SolutionIndex") for file, text in files.items() if b"CustomKernelName: C" not in text}
    chosen, other = (min(counts, key=lambda file: abs(counts[file] - wanted)) for wanted in (KERNELS, 1))
    (scratch / "library").mkdir()
    logic = Path(shutil.copy(chosen, scratch / "library"))
    bare = float(subprocess.check_output([*OWN_CODE, package, logic.parent, program.path]).split()[-1])
    print(f"{'the bare generator and assembler':<36}{bare:>9.2f} s            {counts[chosen]} solutions")
    check = *timing.BUILDS["plain"], "--tensile-root", package, "--generate"
    costs = {}
    for jobs in (1, 2):
        shutil.rmtree(os.environ["YAMLCHECK_CACHE_DIR"], ignore_errors=True)
        timing.measure(*check, other)  # which probes the assembler
        costs[jobs] = timing.measure(*check, logic, "--jobs", jobs)
    timing.show("one process", costs[1], f"{costs[1].seconds / bare:.2f} times as long")
    timing.show("two processes", costs[2], f"{costs[1].seconds / costs[2].seconds:.2f} times as fast as one")
    before = kernels_kept()
    timing.show("a second run", timing.measure(*check, logic), f"{kernels_kept() - before} new results")

    shutil.copytree(package, scratch / "tensilelite" / "Tensile", ignore=shutil.ignore_patterns("Tests"))
    for command in ("init -q", "add .", "-c user.name=b -c user.email=b@example.com commit -qm old"):
        subprocess.run(["git", *command.split()], cwd=scratch, check=True)
    logic.write_text(re.sub(r"NonTemporalD: \d", "NonTemporalD: 7", logic.read_text("utf-8"), count=1), "utf-8")
    shutil.rmtree(os.environ["YAMLCHECK_CACHE_DIR"])
    command = [*timing.BUILDS["plain"], logic.parent, "--generate", "--new-since", "HEAD"]
    print(
        "one edit under --new-since:",
        re.search("generated: .*", subprocess.getoutput(shlex.join(map(str, command))))[0],
    )
