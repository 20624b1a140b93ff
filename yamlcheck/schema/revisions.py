"""Revisions of TensileLite: the tables in force, and which of upstream's changes are in."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from .build import TODAYS_BUILD, Build
from .parameters import NO_DEFAULT, Parameter, read_parameters
from .tables import table

BASE = "2026-07"
LATEST = "latest"
CHANGES: Mapping[str, Mapping[str, Any]] = table("changes")
# An old ProblemType key, a change that gives it more values, and those values.
_NEWER_VALUES = [(key, name, values) for name in CHANGES for key, values in CHANGES[name].get("values", {}).items()]


class Revision:
    """`changes` are applied. Of those in `unsure`, applied or not, nobody knows whether upstream has them."""

    def __init__(
        self,
        name: str,
        *,
        parameters: Mapping[str, Parameter],
        problem_parameters: Mapping[str, Parameter],
        support_defaults: Mapping[str, Any],
        gemm_types: Iterable[str],
        changes: Iterable[str] = (),
        unsure: Iterable[str] = (),
        guessed: bool = False,
        other_keys: Iterable[str] = (),
        version: str = "5.0.0",
        metrics: Iterable[str] = tuple(table("library")["perf_metrics"]),
        build: Build = TODAYS_BUILD,
    ) -> None:
        self.name = name
        self.parameters = parameters
        self.problem_parameters = problem_parameters
        self.support_defaults = support_defaults
        self.gemm_types = frozenset(gemm_types)
        self.changes = frozenset(changes)
        self.unsure = frozenset(unsure)
        # True when neither a flag nor a checkout names the revision, so the tables may not be upstream's.
        self.guessed = guessed
        self.other_keys = frozenset(other_keys)  # names that a checkout's code uses, parameters or not
        self.version = version  # what a file's MinimumRequiredVersion is held against
        self.metrics = tuple(metrics)  # the values of PerfMetric that the library's reader knows
        self.build = build
        self.defaults = _defaults(parameters)
        self.problem_defaults = _defaults(problem_parameters)

    def surely_has(self, change: str) -> bool:
        return change in self.changes and change not in self.unsure

    def newer_values(self, key: str) -> list[Any]:
        """The values of an old ProblemType key that come with a change which is in, or may be."""
        possible = self.changes | self.unsure
        return [value for each, name, values in _NEWER_VALUES if each == key and name in possible for value in values]

    def but(self, name: str, **replaced: Any) -> "Revision":
        """A copy with some constructor arguments replaced."""
        kept = {key: value for key, value in vars(self).items() if key not in ("name", "defaults", "problem_defaults")}
        return Revision(name, **{**kept, **replaced})


def _defaults(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    return {key: parameter.default for key, parameter in parameters.items() if parameter.default is not NO_DEFAULT}


@cache
def base_revision() -> Revision:
    return Revision(
        BASE,
        parameters=read_parameters(table("parameters")["parameters"]),
        problem_parameters=read_parameters(table("problem_type")["parameters"]),
        support_defaults=table("parameters")["support"],
        gemm_types=table("problem_type")["gemm_types"],
    )


@cache
def latest_revision() -> Revision:
    base, newer = base_revision(), table("latest")
    return base.but(
        LATEST,
        parameters={**base.parameters, **read_parameters(newer["parameters"])},
        problem_parameters={**base.problem_parameters, **read_parameters(newer["problem_parameters"])},
        support_defaults={**base.support_defaults, **newer["support"]},
        gemm_types=[*base.gemm_types, *newer.get("gemm_types", ())],
        changes=CHANGES,
        metrics=[metric for metric in base.metrics if metric != "ExperimentalDTree"],
    )


def named_revision(name: str) -> Revision:
    return {BASE: base_revision, LATEST: latest_revision}[name]()


@cache
def newer_keys() -> frozenset[str]:
    """Solution and ProblemType keys that only a revision after the base writes."""
    base, latest = base_revision(), latest_revision()
    added = {*latest.parameters, *(latest.problem_parameters.keys() - base.problem_parameters.keys())}
    # An old parameter among the evidence counts only with a value of a new type.
    return frozenset(added.union(*(change["evidence"] for change in CHANGES.values())) - base.parameters.keys())


def revision_from_evidence(entries: Iterable[tuple[Any, Any]]) -> Revision:
    """The best guess for a file outside any checkout, from its distinct (key, value) pairs."""
    newer = newer_keys()
    retyped, widened = _newer_types(), {key: values for key, _, values in _NEWER_VALUES}
    telling = newer.union(widened, (key for key, _ in retyped))
    return _guess(
        frozenset(
            key
            for key, value in entries
            if key in telling
            if key in newer or (key, type(value)) in retyped or (key in widened and value in widened[key])
        )
    )


@cache
def _newer_types() -> frozenset[tuple[str, type]]:
    latest = latest_revision().parameters
    return frozenset(
        (key, kind)
        for key, old in base_revision().parameters.items()
        for kind in latest[key].types
        if kind not in old.types
    )


@cache
def _guess(evidence: frozenset[str]) -> Revision:
    latest = latest_revision()
    proved = {name for name, change in CHANGES.items() if evidence.intersection(change["evidence"])}
    proved.update(name for key, name, _ in _NEWER_VALUES if key in evidence)
    for name in reversed(list(CHANGES)):  # each stands after those that it builds on
        if name in proved:
            proved.update(CHANGES[name].get("builds_on", ()))
    unsure = CHANGES.keys() - proved
    support = {**latest.support_defaults, **base_revision().support_defaults}
    if evidence:
        return latest.but(LATEST, support_defaults=support, unsure=unsure, guessed=True)
    # The newer tables only widen types and values, so they accept whatever either revision does.
    defaults = base_revision().defaults
    parameters = {key: row._replace(default=defaults.get(key, NO_DEFAULT)) for key, row in latest.parameters.items()}
    older = latest.but(BASE, parameters=parameters, support_defaults=support, metrics=base_revision().metrics)
    return older.but(BASE, changes=(), unsure=unsure, guessed=True)
