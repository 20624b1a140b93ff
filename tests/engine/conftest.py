import shutil
from pathlib import Path

import pytest

from ..support import EQUALITY, FIXTURES

PACKAGE = "tensilelite/tensilelite"
SOLUTION = f"{PACKAGE}/SolutionStructs/Solution.py"
RULE = """\
    if state["DepthU"] < 4 * state["MatrixInstK"]:
        reject(state, isLoud, "the loop needs four iterations")
"""


PLACE = "SolutionStructs/Solution.py:30"
REJECT = 'reject(state, isLoud, "too shallow")'
REJECTED = ("rejected-solution", 1, f"the checkout rejects it at {PLACE}: too shallow")
TOO_DEEP = ("DepthU: 64", "DepthU: 256")


class Checkout:
    """The toy of today's layout beside `library/`, without its rule that rejects solution 1."""

    def __init__(self, tree):
        self.tree = tree
        shutil.copytree(FIXTURES / "checkout" / "tensilelite", "tensilelite")
        tree.edit(SOLUTION, RULE, "    # planted\n")

    def plant(self, statement, condition='state["DepthU"] == 32'):
        """The statement stands on line 30."""
        self.tree.edit(SOLUTION, "    # planted\n", f"    if {condition}:\n        {statement}\n")

    def begin_with(self, statement, file=SOLUTION):
        self.tree.write(file, f"{statement}\n{self.tree.text(file)}")

    def report(self, *paths, **settings):
        return self.tree.report(*(paths or [EQUALITY]), **settings)

    def found(self, *paths, **settings):
        return [(f.rule, f.solution, f.message) for f in self.report(*paths, **settings).findings()]


@pytest.fixture
def checkout(tree, confinable):
    return Checkout(tree)


@pytest.fixture
def old_checkout(tree, confinable):
    shutil.copytree(Path(__file__).parent / "old_layout", "tensilelite")
    return tree
