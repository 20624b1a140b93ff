import json
import shutil
from pathlib import Path

import pytest

from ..support import FIXTURES

DEPTHS = "        - DepthU: [32, 64]\n"
SIZE = "Exact: [512, 512, 1, 256]"


@pytest.fixture
def config(tree):
    """Writes the sound fixture with some edits, and gives its name."""

    def written(*old_and_new, name="tune.yaml"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(FIXTURES / "tuning" / "sound.yaml", name)
        return tree.edit(name, *old_and_new)

    return written


@pytest.fixture
def swept(cli):
    """The JSON lines of a sweep."""

    def lines(*arguments, gpu="gfx942"):
        ran = cli("sweep", *arguments, "--architecture", gpu, "--format", "json")
        assert ran.code in (0, 1), ran.err
        return [json.loads(line) for line in ran.out.splitlines()]

    return lines


def forks(*lines):
    """The edit that adds items to ForkParameters."""
    return DEPTHS, DEPTHS + "".join(f"        - {line}\n" for line in lines)


@pytest.fixture
def old_checkout(tree):
    """Just enough of a release from before Common.py was split."""
    tree.write("old/Tensile/__init__.py", '__version__ = "4.33.0"\n')
    tree.write("old/Tensile/SolutionStructs.py", "class Solution: ...\n")
    tree.write("old/Tensile/BenchmarkStructs.py", "def constructForkPermutations(): ...\n")
    tree.write(
        "old/Tensile/Common.py",
        'globalParameters = {}\nglobalParameters["NumElementsToValidate"] = 128\n'
        'validParameters = {"MatrixInstruction": -1, "KernelLanguage": ["Assembly"], "DepthU": [32, 64],\n'
        '  "GlobalSplitU": [1, 2], "SourceSwap": [False, True]}\n'
        'defaultBenchmarkCommonParameters = [{"DepthU": [32]}]\n',
    )
    return "old/Tensile"
