"""The sets of values that parameters take: literals, ranges, and the named rules of `parameters.json`."""

import math
from collections.abc import Container, Mapping
from typing import Any

from .gpus import GPU_BY_ISA
from .tables import table


def among(values: list[Any] | None, value: object) -> bool:
    """None stands for any value. Python's equality decides, so `true` and `1.0` are both a 1."""
    if values is None:
        return True
    return any(_is_described(item, value) if isinstance(item, dict) else item == value for item in values)


def span(item: Mapping[str, int]) -> range:
    return range(item["min"], item["max"] + 1, item.get("step", 1))


def _is_described(item: Mapping[str, Any], value: object) -> bool:
    if name := item.get("rule"):
        return _keeps(name, table("parameters")["value_rules"].get(name, {}), value)
    return isinstance(value, int | float) and value % 1 == 0 and int(value) in span(item)


def _is_list_of(value: Any, lengths: Container[int], items: list[Any] | None) -> bool:
    return isinstance(value, list) and len(value) in lengths and all(among(items, item) for item in value)


def _keeps(rule: str, limits: Mapping[str, Any], value: Any) -> bool:
    match rule:
        case "isa":
            return isinstance(value, list) and among([[0, 0, 0], *map(list, GPU_BY_ISA)], value)
        case "hundredths":
            (steps,) = limits["numerator"]
            is_in_range = isinstance(value, int | float) and steps["min"] / 100 <= value <= steps["max"] / 100
            return is_in_range and round(value, 2) == value
        case "work_group":
            (threads,) = limits["threads"]
            has_sides = _is_list_of(value, [3], [{"min": 1, "max": threads["max"]}])
            return has_sides and value[-1] in limits["z"] and math.prod(value) in span(threads)
        case "thread_tile" | "macro_tile":
            return _is_list_of(value, [2], limits["side"])
        case "cluster":  # all its workgroups together are no more than one side may have
            return _is_list_of(value, [2], limits["side"]) and among(limits["side"], value[0] * value[1])
        case "space_filling_levels":
            return _is_list_of(value, range(limits["max_length"] + 1), limits["item"])
        case "space_filling_grids":
            is_short = _is_list_of(value, range(limits["max_length"] + 1), None)
            return is_short and all(_is_list_of(grid, [2], limits["item"]) for grid in value)
    raise LookupError(rule)
