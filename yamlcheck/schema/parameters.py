"""The types, allowed values and default of a solution or ProblemType key."""

from collections.abc import Mapping
from typing import Any, Final, NamedTuple

from .domains import among as among
from .domains import span

NO_DEFAULT: Final = object()
TYPES_BY_NAME: Final = {kind.__name__: kind for kind in (bool, int, float, str, list, dict, type(None))}


class Parameter(NamedTuple):
    """`types` is empty where a build checks none, and `values` is None where any will do.

    An item of `values` is a literal, an inclusive `{min, max, step}`, or a `{rule}` of `parameters.json`.
    """

    types: tuple[type, ...] = ()
    values: list[Any] | None = None
    default: Any = NO_DEFAULT

    def allows(self, value: object) -> bool:
        return among(self.values, value)

    def choices(self) -> list[Any]:
        """The allowed values that can be listed: literals and ranges."""
        listed: list[Any] = []
        for item in self.values or ():
            if not isinstance(item, dict):
                listed.append(item)
            elif "min" in item:
                listed += span(item)
        return listed


def read_parameters(rows: Mapping[str, Mapping[str, Any]]) -> dict[str, Parameter]:
    return {
        key: Parameter(
            tuple(TYPES_BY_NAME[name] for name in row.get("types", ())),
            row.get("values"),
            row.get("default", NO_DEFAULT),
        )
        for key, row in rows.items()
    }
