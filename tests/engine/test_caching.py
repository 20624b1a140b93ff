"""Which edits make the checkout's code derive again."""

import pytest

from yamlcheck.engine.derivation import Derivation

from ..support import EQUALITY
from .conftest import PACKAGE, REJECT, REJECTED


@pytest.fixture
def derived(checkout, monkeypatch):
    """How many solutions a run derives, beside the one with which it tries the file's table."""
    counts = []
    load = Derivation._load
    monkeypatch.setattr(
        Derivation, "_load", lambda self, frame, some: counts.append(len(some)) or load(self, frame, some)
    )

    def count():
        counts.clear()
        checkout.report().summary  # noqa: B018
        return sum(counts)

    return count


def test_only_what_has_changed_is_derived(checkout, derived):
    checkout.tree.write(f"{PACKAGE}/KernelWriter.py", "")
    assert (derived(), derived()) == (2, 0)
    checkout.tree.edit(EQUALITY, "DepthU: 32", "DepthU: 16")
    assert derived() == 1
    checkout.tree.edit(EQUALITY, "612.0", "613.0")
    checkout.tree.write(f"{PACKAGE}/KernelWriter.py", "edited = True")
    checkout.tree.write(f"{PACKAGE}/Another.py", "")
    assert derived() == 0
    checkout.begin_with("edited = True", f"{PACKAGE}/Common/DataType.py")
    assert derived() == 2


@pytest.mark.parametrize(
    ("file", "condition"),
    [
        ("Late.py", '__import__("tensilelite.Late").Late.DEPTH'),
        ("limit.txt", 'int(__import__("pathlib").Path(__file__).parents[1].joinpath("limit.txt").read_text()[8:])'),
    ],
)
def test_what_is_read_only_while_deriving_counts_too(checkout, file, condition):
    checkout.plant(REJECT, f'state["DepthU"] == {condition}')
    checkout.tree.write(f"{PACKAGE}/{file}", "DEPTH = 16")
    assert checkout.found() == checkout.found() == []
    checkout.tree.write(f"{PACKAGE}/{file}", "DEPTH = 32")
    assert checkout.found() == checkout.found() == [REJECTED]


def test_a_new_module_that_an_import_now_finds_counts(checkout):
    checkout.plant(REJECT, 'state["DepthU"] == DEPTH')
    checkout.begin_with("DEPTH = 0; exec('try: from ..Limits import DEPTH\\nexcept ImportError: pass')")
    assert checkout.found() == []
    checkout.tree.write(f"{PACKAGE}/Limits.py", "DEPTH = 32")
    assert [found[:2] for found in checkout.found()] == [REJECTED[:2]]


def test_the_judges_keep_their_verdicts_apart(checkout):
    checkout.plant(REJECT)
    assert (checkout.found(), checkout.found(engine="builtin"), checkout.found()) == ([REJECTED], [], [REJECTED])
