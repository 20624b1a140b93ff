"""The kernels of fixtures/kernels, and edits of them."""

from functools import cache
from typing import NamedTuple

import yaml

from yamlcheck.derive import Deriver
from yamlcheck.schema.revisions import BASE, latest_revision, named_revision, revision_from_evidence

from ..support import FIXTURES

FOLDER = FIXTURES / "kernels"
FAMILIES = sorted(path.stem for path in FOLDER.glob("*.yaml"))


class Kernel(NamedTuple):
    gpu: str
    problem: dict
    solution: dict
    revision: str  # a name, or "guessed" for what the kernel's keys suggest
    without: tuple = ()  # changes that are left out of the latest revision
    custom: dict | None = None  # the settings in the assembly of a custom kernel
    defaults: dict | None = None  # the file's DefaultSolution

    def deriver(self, defaults=None):
        defaults = defaults or self.defaults or {}
        return Deriver(self.problem, self.gpu, defaults, self._revision(defaults))

    def derive(self, custom_kernel=None, defaults=None):
        return self.deriver(defaults).derive(self.solution, self.custom if custom_kernel is None else custom_kernel)

    def _revision(self, defaults):
        if self.revision == "guessed":
            return revision_from_evidence([*self.problem.items(), *defaults.items(), *self.solution.items()])
        if self.without:
            return _latest_without(frozenset(self.without))
        return named_revision(self.revision)


@cache
def _latest_without(changes):
    return latest_revision().but("partial", changes=latest_revision().changes - changes)


@cache
def _document(fixture):
    return yaml.safe_load((FOLDER / f"{fixture}.yaml").read_text(encoding="utf-8"))


def edited_kernel(fixture, set=None, problem=None, drop=(), gpu=None, revision=BASE, **more):
    document = _document(fixture)
    solution = {key: value for key, value in {**document["Solutions"][0], **(set or {})}.items() if key not in drop}
    return Kernel(
        gpu or document["ArchitectureName"], {**document["ProblemType"], **(problem or {})}, solution, revision, **more
    )
