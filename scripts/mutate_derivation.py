"""Plants random one-line mistakes in the derivation, one at a time, and prints those that the tests do not notice.

The tests run in a copy of the project, so without ../shared. Half of the mistakes are in newer behaviour.
A survivor is either equivalent to the original, or shows a gap that `find_cases.py` may be able to close.
"""

import argparse
import ast
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from mutations import DERIVATION, PACKAGE, Mutant, mutants

ROOT = PACKAGE.parents[1]
TESTS = ("tests/derive/test_recorded.py", "tests/derive")  # the likeliest to fail first
LONGEST_RUN = 120  # seconds. A mutated loop may never end.


def tests_pass(copy: Path) -> bool:
    for tests in TESTS:
        command = [sys.executable, "-m", "pytest", "-qx", "--tb=no", "-p", "no:cacheprovider", tests]
        try:
            run = subprocess.run(
                command, cwd=copy, env=os.environ | {"PYTHONPATH": str(copy)}, capture_output=True, timeout=LONGEST_RUN
            )
        except subprocess.TimeoutExpired:
            return False
        if run.returncode:
            return False
    return True


def survives(mutant: Mutant, copy: Path) -> bool:
    target = copy / mutant.path.relative_to(ROOT)
    with mutant.applied():
        target.write_text(ast.unparse(mutant.parents[0]), "utf-8")
    # Python would take the last mutant's bytecode for this one's, if both had one size and one second.
    for source in (target, copy / "yamlcheck" / "derive" / "steps.py"):
        for bytecode in source.parent.glob(f"__pycache__/{source.stem}.*"):
            bytecode.unlink()
    try:
        return tests_pass(copy)
    finally:
        shutil.copy2(mutant.path, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=DERIVATION, help="under yamlcheck/derive, such as 'lds/*.py'")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=Random().randrange(10**6))
    options = parser.parse_args()
    random, every = Random(options.seed), list(mutants(options.files))
    if not every:
        parser.error("these files have nothing to mutate")
    print(f"seed {options.seed}, among {len(every)} mutations", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(ROOT, Path(scratch, "project"), ignore=shutil.ignore_patterns(".*", "dist", "*.so"))
        if not tests_pass(copy):
            sys.exit("the tests fail without any mutation")
        for kind, is_newer in (("old", False), ("newer", True)):
            pool = [mutant for mutant in every if mutant.is_newer == is_newer]
            sample = random.sample(pool, min((options.count + is_newer) // 2, len(pool)))
            killed = len(sample)
            for mutant in sample:
                if survives(mutant, copy):
                    killed -= 1
                    print(f"  survived: {mutant}", flush=True)
            print(f"{kind} behaviour: {killed} of {len(sample)} killed", flush=True)


if __name__ == "__main__":
    main()
