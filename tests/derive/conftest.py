"""Shared by the derivation's tests: the fixture kernels, and upstream's own code where a copy is at hand."""

import pytest

from .kernels import FAMILIES, edited_kernel


@pytest.fixture(scope="session")
def kernel():
    """`kernel("mfma", set={...}, problem={...}, drop=[...], gpu="gfx950", revision="latest")` is an edited fixture."""
    return edited_kernel


@pytest.fixture(scope="session")
def families():
    return FAMILIES


@pytest.fixture(scope="session")
def upstream(reference):
    """Runs upstream's Solution.py on a Kernel."""
    return lambda kernel: reference.derive(kernel.solution, kernel.problem, kernel.gpu, defaults=kernel.defaults)


@pytest.fixture
def latest(kernel):
    """`latest("tdm", {...}, {...})` is the state of an edited fixture, which the latest revision must accept."""

    def state(fixture, written=None, problem=None, **more):
        derived = kernel(fixture, set=written, problem=problem, revision="latest", **more).derive()
        assert derived.outcome == "accepted", derived.failure
        return derived.state

    return state
