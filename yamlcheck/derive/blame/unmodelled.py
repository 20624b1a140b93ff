"""The parameters of a revision, and the new values of old ones, whose effect on the derivation is not known."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...schema.parameters import NO_DEFAULT, Parameter
from ...schema.revisions import CHANGES, Revision, base_revision, latest_revision
from ...schema.tables import table

# A parameter with no more values than this chooses among modes, so a new value is a new mode. A longer list is sizes.
_MOST_MODES = 5


class Unmodelled(NamedTuple):
    neutral: dict[str, Any]  # each parameter's default, at which it is taken to change nothing
    problem_neutral: dict[str, Any]
    new_modes: dict[str, list[Any]]

    def in_solution(self, solution: Mapping[str, Any], defaults: Mapping[str, Any]) -> str | None:
        for key, neutral in self.neutral.items():
            if solution.get(key, defaults.get(key, neutral)) != neutral:
                return key
        for key, modes in self.new_modes.items():
            if solution.get(key, defaults.get(key, NO_DEFAULT)) in modes:
                return key
        return None

    def in_problem(self, problem_type: Mapping[str, Any]) -> str | None:
        return next((key for key, value in self.problem_neutral.items() if problem_type.get(key, value) != value), None)


@lru_cache(maxsize=64)
def unmodelled(revision: Revision) -> Unmodelled:
    if revision.guessed and not revision.changes:  # guessed so because the file has none of these keys
        return Unmodelled({}, {}, {})
    base = base_revision()
    modelled = {
        *table("latest")["passive"],
        *(key for change in revision.changes for key in CHANGES[change].get("parameters", ())),
    }

    def others(parameters: Mapping[str, Parameter], known: Mapping[str, Parameter]) -> dict[str, Any]:
        return {key: row.default for key, row in parameters.items() if key not in known and key not in modelled}

    return Unmodelled(
        others(revision.parameters, base.parameters),
        others(revision.problem_parameters, base.problem_parameters),
        _new_modes(revision),
    )


def _new_modes(revision: Revision) -> dict[str, list[Any]]:
    found = {}
    for key, known in latest_revision().parameters.items():
        row = revision.parameters.get(key, known)
        if row.values in (None, known.values) or not 0 < len(known.choices()) <= _MOST_MODES:
            continue
        if modes := [value for value in row.choices() if not known.allows(value)]:
            found[key] = modes
    return found
