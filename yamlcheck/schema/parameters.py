"""The types, allowed values and default of a solution or ProblemType key."""

import math
from collections.abc import Mapping
from typing import Any, Final, NamedTuple

from .tables import table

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
                listed += _span(item)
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


def among(values: list[Any] | None, value: object) -> bool:
    """Membership by `==`, as upstream tests it: `true` and `1.0` both count as 1."""
    return values is None or any(_matches(item, value) for item in values)


def _span(item: Mapping[str, int]) -> range:
    return range(item["min"], item["max"] + 1, item.get("step", 1))


def _whole(value: object) -> int | None:
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return None


def _matches(item: object, value: object) -> bool:
    if not isinstance(item, dict):
        return item == value
    if "rule" in item:
        return _follows(item["rule"], value)
    number = _whole(value)
    return number is not None and number in _span(item)


def _follows(name: str, value: Any) -> bool:
    if name == "isa":
        return value == [0, 0, 0] or any(value == row["isa"] for row in table("gpus")["gpus"].values())
    rule = table("parameters")["value_rules"][name]
    if name == "hundredths":
        if not isinstance(value, int | float) or not abs(value) < 1e9:
            return False
        return round(value * 100) / 100 == value and among(rule["numerator"], round(value * 100))
    if not isinstance(value, list):
        return False
    if name == "work_group":
        sides = len(value) == 3 and all((_whole(side) or 0) > 0 for side in value)
        return sides and among(rule["z"], value[2]) and among(rule["threads"], math.prod(value))
    if "side" in rule:
        sides = len(value) == 2 and all(among(rule["side"], side) for side in value)
        return sides and (name != "cluster" or among(rule["side"], math.prod(value)))
    numbers = value
    if name == "space_filling_grids":
        if not all(isinstance(grid, list) and len(grid) == 2 for grid in value):
            return False
        numbers = [side for grid in value for side in grid]
    return len(value) <= rule["max_length"] and all(among(rule["item"], number) for number in numbers)
