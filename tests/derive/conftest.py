"""Shared by the derivation's tests: the fixture kernels, and upstream's own code where a copy is at hand."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from yamlcheck.derive import Deriver
from yamlcheck.schema.revisions import BASE, latest_revision, named_revision, revision_from_evidence

REPOSITORY = Path(__file__).resolve().parents[2]
KERNELS = REPOSITORY / "fixtures" / "kernels"


class Kernel(NamedTuple):
    gpu: str
    problem: dict
    solution: dict
    revision: str  # a name, or "guessed" for what the kernel's keys suggest
    without: tuple = ()  # changes that are left out of the latest revision
    custom: dict | None = None  # the settings in the assembly of a custom kernel

    def derive(self, custom_kernel=None, defaults=None):
        deriver = Deriver(self.problem, self.gpu, defaults or {}, self._revision(defaults or {}))
        return deriver.derive(self.solution, self.custom if custom_kernel is None else custom_kernel)

    def _revision(self, defaults):
        if self.revision == "guessed":
            return revision_from_evidence([*self.problem.items(), *defaults.items(), *self.solution.items()])
        if self.without:
            return latest_revision().but("partial", changes=latest_revision().changes - {*self.without})
        return named_revision(self.revision)


@cache
def _document(fixture):
    return yaml.safe_load((KERNELS / f"{fixture}.yaml").read_text(encoding="utf-8"))


def _kernel(fixture, set=None, problem=None, drop=(), gpu=None, revision=BASE, **more):
    document = _document(fixture)
    solution = {key: value for key, value in {**document["Solutions"][0], **(set or {})}.items() if key not in drop}
    return Kernel(
        gpu or document["ArchitectureName"], {**document["ProblemType"], **(problem or {})}, solution, revision, **more
    )


@pytest.fixture(scope="session")
def kernel():
    """`kernel("mfma", set={...}, problem={...}, drop=[...], gpu="gfx950", revision="latest")` is an edited fixture."""
    return _kernel


@pytest.fixture(scope="session")
def families():
    return sorted(path.stem for path in KERNELS.glob("*.yaml"))


@pytest.fixture(scope="session")
def upstream(reference):
    """Runs upstream's Solution.py on a Kernel."""
    return lambda kernel: reference.derive(kernel.solution, kernel.problem, kernel.gpu)


@pytest.fixture
def latest(kernel):
    """`latest("tdm", {...}, {...})` is the state of an edited fixture, which the latest revision must accept."""

    def state(fixture, written=None, problem=None, **more):
        derived = kernel(fixture, set=written, problem=problem, revision="latest", **more).derive()
        assert derived.outcome == "accepted", derived.failure
        return derived.state

    return state
