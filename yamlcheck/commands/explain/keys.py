"""All that one revision's tables say about each key of a solution or a ProblemType, in words and as JSON Schema."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from ...findings import either, shown
from ...schema.data_types import DATA_TYPES
from ...schema.keys import Scope, known_keys
from ...schema.parameters import NO_DEFAULT, Parameter
from ...schema.revisions import Revision
from ...schema.tables import table

Topic = Literal["solution", "problem_type", "support", "section"]
# A build replaces this ProblemType default by another key's value, so it is not worth showing.
_FALLS_BACK = 0
# What a build reads as a list, although no table says so.
_LISTS = ("MatrixInstruction", "MIBlock", "MIWaveGroup", "MIWaveTile")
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


class Key(NamedTuple):
    name: str
    scope: Scope
    parameter: Parameter
    is_parameter: bool  # or else tools store it beside the parameters

    @property
    def description(self) -> str:
        return description(self.scope, self.name)

    @property
    def names_types(self) -> bool:
        """Whether it holds a data type, or a list of them."""
        return self.scope == "problem_type" and ("DataType" in self.name or self.name == "F32XdlMathOp")


def keys_of(revision: Revision, scope: Scope) -> dict[str, Key]:
    parameters = revision.parameters if scope == "solution" else revision.problem_parameters
    # A checkout's other keys are only names that its code uses, of either scope.
    stored = known_keys(revision.but(revision.name, other_keys=()), scope)
    keys = [Key(name, scope, parameters.get(name, Parameter()), name in parameters) for name in sorted(stored)]
    return {key.name: key._replace(parameter=_completed(key, revision)) for key in keys}


def _completed(key: Key, revision: Revision) -> Parameter:
    row, grades = key.parameter, table("value_grades")
    if key.scope == "solution":
        is_list = key.name in _LISTS or isinstance(row.default, list) or key.name == "ISA"
        return row._replace(types=(list,)) if is_list and not row.types else row
    if key.names_types:
        return row._replace(default=NO_DEFAULT) if row.default == _FALLS_BACK else row
    if key.name == "ActivationType":
        return Parameter((str,), grades["activation_types"], "none")
    if key.name in grades["problem_type"]:
        return row._replace(values=[*grades["problem_type"][key.name], *revision.newer_values(key.name)])
    return row._replace(values=table("tuner")["problem_values"].get(key.name)) if row.types == (str,) else row


def type_spellings(revision: Revision) -> list[tuple[int, str, str]]:
    """The number, letters and name of each data type, as this revision's build numbers them."""
    names: dict[str, Any] = {kind.letters: kind.name for kind in DATA_TYPES}
    letters = revision.build.type_letters or names
    return [(number, each, names.get(each, each)) for number, each in enumerate(letters)]


def description(topic: Topic, key: str) -> str:
    """One sentence on what a key means. Empty if it has none, as when only a checkout knows the key."""
    return _descriptions(topic).get(key, "")


@cache
def _descriptions(topic: Topic) -> dict[str, str]:
    """In `descriptions.json`, `@` stands for a tensor and `#` for a side, 0 or 1."""
    written: dict[str, str] = table("descriptions")[topic]
    meanings = {"@": table("descriptions")["tensors"], "#": {"0": "M", "1": "N"}}
    twins = {
        key.replace(mark, suffix): text.replace(mark, meaning)
        for key, text in written.items()
        for mark in meanings
        if mark in key
        for suffix, meaning in meanings[mark].items()
    }
    return twins | written


def types_in_words(types: tuple[type, ...]) -> str:
    return " or ".join(_TYPES[kind][1] for kind in types if kind in _TYPES)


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
    types, choices = [_TYPES[kind][0] for kind in parameter.types if kind in _TYPES], parameter.choices()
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
    """A rule of `domains.py`. JSON Schema cannot state a product, so a schema may take more than its rule."""
    limits = table("parameters")["value_rules"].get(name, {})
    words, item = _numbers(limits.get("threads") or limits.get("side") or limits.get("item"))
    most = limits.get("max_length")
    match name:
        case "isa":
            return "the three numbers of a GPU", list_of({"type": "integer"}, 3, 3)
        case "hundredths":
            least, most = (limits["numerator"][0][end] / 100 for end in ("min", "max"))
            return f"{least} to {most} in steps of 0.01", _schema({"min": least, "max": most})
        case "work_group":
            words = f"three numbers whose product is {words}, the third being {either(limits['z'])}"
            return words, list_of({"type": "integer", "minimum": 1}, 3, 3)
        case "thread_tile" | "macro_tile":
            return f"two numbers, each {words}", list_of(item, 2, 2)
        case "cluster":
            return f"two numbers whose product is {words}", list_of(item, 2, 2)
        case "space_filling_levels":
            return f"up to {most} numbers, each {words}", list_of(item, most=most)
        case "space_filling_grids":
            return f"up to {most} pairs of numbers, each {words}", list_of(list_of(item, 2, 2), most=most)
    raise LookupError(name)


def _numbers(values: list[Any] | None) -> tuple[str, Schema]:
    parameter = Parameter((int,), values)
    return values_in_words(parameter), {"anyOf": value_schemas(parameter)}
