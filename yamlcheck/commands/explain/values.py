"""A parameter's types and values, in words and as JSON Schema."""

from collections.abc import Callable, Mapping
from typing import Any

from ...findings import either, shown
from ...schema.domains import Limits
from ...schema.parameters import Parameter
from ...schema.tables import table

Schema = dict[str, Any]

_MOST_IN_AN_ENUM = 70  # an editor offers each of them
_LEAST_IN_A_RUN = 6
_TYPES: Mapping[type, tuple[str, str]] = {
    bool: ("boolean", "a boolean"),
    int: ("integer", "an integer"),
    float: ("number", "a float"),
    str: ("string", "a string"),
    list: ("array", "a list"),
    dict: ("object", "a mapping"),
    type(None): ("null", "null"),
}


def types_in_words(types: tuple[type, ...]) -> str:
    return " or ".join(_TYPES[kind][1] for kind in types if kind in _TYPES)


def json_types(types: tuple[type, ...]) -> list[str]:
    return [_TYPES[kind][0] for kind in types if kind in _TYPES]


def list_of(items: Schema, least: int = 0, most: int | None = None) -> Schema:
    lengths = {"minItems": least, "maxItems": most}
    return {"type": "array", "items": items, **{name: length for name, length in lengths.items() if length}}


def values_in_words(parameter: Parameter) -> str:
    """Empty if any value of the right type will do."""
    if parameter.types == (bool,) and len(parameter.choices()) == 2:
        return ""
    words = [_item_in_words(item) for item in _compact(parameter.values or [])]
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def value_schemas(parameter: Parameter) -> list[Schema]:
    """A value is allowed if one of them takes it. There are none if every value is."""
    types, choices = json_types(parameter.types), parameter.choices()
    typed = {"type": types[0] if len(types) == 1 else types} if types else {}
    if not parameter.values:
        return [typed] if typed else []
    items = _compact(parameter.values)
    if len(choices) <= _MOST_IN_AN_ENUM and not any(isinstance(item, dict) and "min" not in item for item in items):
        return [{**typed, "enum": choices}]
    literals = [item for item in items if not isinstance(item, dict)]
    return [*([{**typed, "enum": literals}] if literals else []), *(_schema(x) for x in items if isinstance(x, dict))]


def _compact(values: list[Any]) -> list[Any]:
    """A checkout's tables spell out every value. Long runs become ranges, and long lists of shapes their lengths."""
    if len(values) > _MOST_IN_AN_ENUM and all(isinstance(value, list) for value in values):
        return [{"lengths": sorted(set(map(len, values)))}]
    floats = [value for value in values if type(value) is float]
    if len(floats) > _MOST_IN_AN_ENUM:
        return [*(value for value in values if type(value) is not float), {"min": min(floats), "max": max(floats)}]
    numbers = sorted({value for value in values if type(value) is int})
    if len(numbers) < len(values):
        return values
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return [item for run in runs for item in (run if len(run) < _LEAST_IN_A_RUN else [{"min": run[0], "max": run[-1]}])]


def _item_in_words(item: Any) -> str:
    if not isinstance(item, dict):
        return shown(item)
    if "rule" in item:
        return _rule(item["rule"])[0]
    if "lengths" in item:
        return f"certain lists of {either(item['lengths'])} integers"
    return f"{item['min']} to {item['max']}" + (f" in steps of {item['step']}" if "step" in item else "")


def _schema(item: Mapping[str, Any]) -> Schema:
    if "rule" in item:
        return _rule(item["rule"])[1]
    if "lengths" in item:
        return list_of({"type": "integer"}, min(item["lengths"]), max(item["lengths"]))
    schema = {"type": _TYPES[type(item["min"])][0], "minimum": item["min"], "maximum": item["max"]}
    return {**schema, "multipleOf": item["step"]} if "step" in item and item["min"] % item["step"] == 0 else schema


def _rule(name: str) -> tuple[str, Schema]:
    return _RULES[name](table("parameters")["value_rules"].get(name, {}))


def _numbers(values: list[Any]) -> tuple[str, Schema]:
    parameter = Parameter((int,), values)
    return values_in_words(parameter), {"anyOf": value_schemas(parameter)}


def _hundredths(limits: Limits) -> tuple[str, Schema]:
    least, most = (limits["numerator"][0][end] / 100 for end in ("min", "max"))
    return f"{least} to {most} in steps of 0.01", _schema({"min": least, "max": most})


def _work_group(limits: Limits) -> tuple[str, Schema]:
    words = f"three numbers whose product is {_numbers(limits['threads'])[0]}, the third being {either(limits['z'])}"
    return words, list_of({"type": "integer", "minimum": 1}, 3, 3)


def _tile(limits: Limits) -> tuple[str, Schema]:
    words, side = _numbers(limits["side"])
    return f"two numbers, each {words}", list_of(side, 2, 2)


def _cluster(limits: Limits) -> tuple[str, Schema]:
    return f"two numbers whose product is {_numbers(limits['side'])[0]}", _tile(limits)[1]


def _levels(limits: Limits) -> tuple[str, Schema]:
    words, item = _numbers(limits["item"])
    return f"up to {limits['max_length']} numbers, each {words}", list_of(item, most=limits["max_length"])


def _grids(limits: Limits) -> tuple[str, Schema]:
    words, item = _numbers(limits["item"])
    pairs = list_of(list_of(item, 2, 2), most=limits["max_length"])
    return f"up to {limits['max_length']} pairs of numbers, each {words}", pairs


# The rules of `domains.py`. JSON Schema cannot state a product, so a schema may take more than its rule.
_RULES: Mapping[str, Callable[[Limits], tuple[str, Schema]]] = {
    "isa": lambda _: ("the three numbers of a GPU", list_of({"type": "integer"}, 3, 3)),
    "hundredths": _hundredths,
    "work_group": _work_group,
    "thread_tile": _tile,
    "macro_tile": _tile,
    "cluster": _cluster,
    "space_filling_levels": _levels,
    "space_filling_grids": _grids,
}
