"""The parameters of a size group: its lists of values and its Groups, and what the tuner demands of them."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from ..analysis.matrix_units import is_instruction
from ..findings import ERROR, WARNING, Severity, either, shown
from ..schema.keys import retired_keys
from ..schema.parameters import NO_DEFAULT, Parameter
from ..schema.tables import table
from .nodes import Node
from .reading import Reading, name_help

GROUPS = "Groups"
MOST_ENTRIES = 50_000  # of one config's groups, once their lists are expanded
INSTRUCTION = "MatrixInstruction"
_MOST_LISTED = 16
_OLD_MOST_TILE = 32
_OLD_WAVES = (1, 2, 4)


class Choice(NamedTuple):
    """A value of a list, or an entry of a group. `nodes` are the list items that it is written as."""

    settings: dict[str, Any]
    nodes: tuple[Node, ...]


class Axis(NamedTuple):
    key: Node  # a parameter's name, or Groups
    choices: list[Choice]


class Parameters(NamedTuple):
    lists: dict[str, Axis]
    groups: list[Axis]

    def choices(self) -> Iterator[Choice]:
        return (choice for axis in (*self.lists.values(), *self.groups) for choice in axis.choices)

    def values_by_name(self) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        for choice in self.choices():
            for name, value in choice.settings.items():
                found.setdefault(name, []).append(value)
        return found

    def named_by_entries(self) -> set[str]:
        return {name for group in self.groups for choice in group.choices for name in choice.settings}


def read_parameters(reading: Reading, common: Node | None, fork: Node | None) -> Parameters:
    return reading.once(fork, ("beside", common and id(common.items)), partial(_parameters, reading, common, fork))


def _parameters(reading: Reading, common: Node | None, fork: Node | None) -> Parameters:
    shared, forked = _items(reading, common, "BenchmarkCommonParameters"), _items(reading, fork, "ForkParameters")
    groups = list(_groups(reading, *forked.pop(GROUPS))) if GROUPS in forked else []
    for name in shared.keys() & forked.keys():
        reading.replaced(shared[name][0], forked[name][0])
        if not reading.tuner.is_old:
            _axis(reading, *shared[name])
    axes = [_axis(reading, *entry) for entry in (shared | forked).values()]
    parameters = Parameters({axis.key.value: axis for axis in axes if axis}, groups)
    choices = (choice for choice in parameters.choices() if INSTRUCTION in choice.settings)
    instructions = [(choice.nodes[-1], choice.settings[INSTRUCTION]) for choice in choices]
    always_given = INSTRUCTION in parameters.lists or _always_named(parameters, INSTRUCTION) is not None
    _check_instructions(reading, instructions, always_given=always_given)
    _check_overridden(reading, parameters)
    if always_given and instructions and all(is_instruction(value, 9) for _, value in instructions):
        _check_beside_nine_numbers(reading, parameters)
    return parameters


def _items(reading: Reading, section: Node | None, title: str) -> dict[Any, tuple[Node, Node]]:
    found: dict[Any, tuple[Node, Node]] = {}
    for item in reading.list_of(section, title):
        for name, entry in reading.mapping(item, f"an item of {title}").items():
            if name in found:
                reading.replaced(found[name][0], entry[0])
            found[name] = entry
    return found


def _axis(reading: Reading, key: Node, values: Node) -> Axis | None:
    name = key.value
    if not _check_name(reading, key):
        return None
    if not isinstance(values.value, list):
        found = "nothing" if values.value is None else f"the bare value {shown(values.value)}"
        help = "give it a value, or remove it" if values.value is None else f"write [{shown(values.value)}]"
        reading.report("config-structure", values, f"{name} takes a list of values, not {found}", help, key=name)
        return None
    if not values.items:
        message = f"{name} has an empty list, so it is not tuned and has no default from the tuner"
        reading.report("config-empty", values, message, "give it a value, or remove it", key=name)
    return Axis(key, reading.once(values, name, partial(_choices, reading, name, values)))


def _choices(reading: Reading, name: str, values: Node) -> list[Choice]:
    seen: dict[str, Node] = {}
    for item in values.items:
        _check_value(reading, name, item)
        first = seen.setdefault(repr(item.value), item)
        if first is not item and not (name == INSTRUCTION and isinstance(item.value, int)):
            message = f"{name} lists {shown(item.value)} again, which only repeats candidates"
            reading.report("config-repeated", item, message, "remove it", key=name, other=(first, "first here"))
    return [Choice({name: item.value}, (item,)) for item in values.items]


def _groups(reading: Reading, key: Node, section: Node) -> Iterator[Axis]:
    for group in reading.list_of(section, GROUPS):
        entries = reading.list_of(group, "a group of Groups")
        if group.value == []:
            message = "this group has no entry, so the tuner makes no candidate at all"
            reading.report("config-empty", group, message, "give it an entry, or remove it", key=GROUPS)
        yield Axis(key, [choice for entry in entries for choice in _entry(reading, entry)])


def _entry(reading: Reading, entry: Node) -> Iterator[Choice]:
    fields = reading.mapping(entry, "an entry of a group")
    options = {name: _options(reading, name, node) for name, (key, node) in fields.items() if _check_name(reading, key)}
    count = math.prod(map(len, options.values()))
    reading.entries += count
    if reading.entries > MOST_ENTRIES:
        message = f"the groups pass the limit of {MOST_ENTRIES:,} entries, with the lists in them expanded"
        raise reading.beyond_limit(entry, message)
    for nodes in product(*options.values()):
        listed = [node for name, node in zip(options, nodes, strict=True) if node is not fields[name][1]]
        yield Choice({name: node.value for name, node in zip(options, nodes, strict=True)}, (entry, *listed))


def _options(reading: Reading, name: str, node: Node) -> list[Node]:
    parameter, nodes = reading.revision.parameters[name], [node]
    if reading.tuner.expands_entries and isinstance(node.value, list):
        if not node.items:
            reading.report(
                "config-structure", node, f"{name} has an empty list in a group", "give it a value", key=name
            )
        elif name == INSTRUCTION:
            nodes = node.items if any(isinstance(item, list) for item in node.value) else nodes
        elif not (parameter.types and parameter.allows(node.value) and parameter.values is not None):
            nodes = node.items
    for each in nodes if node.value != [] or not reading.tuner.expands_entries else ():
        _check_value(reading, name, each)
    return nodes


def _always_named(parameters: Parameters, name: str) -> Axis | None:
    groups = (group for group in parameters.groups if group.choices)
    return next((group for group in groups if all(name in choice.settings for choice in group.choices)), None)


def _check_overridden(reading: Reading, parameters: Parameters) -> None:
    for name, axis in parameters.lists.items():
        if axis.choices and (group := _always_named(parameters, name)):
            message = f"every entry of a group sets {name}, so this list is never used"
            other = group.choices[0].nodes[0], "the group's first entry"
            reading.report("config-overridden", axis.key, message, "remove it", key=name, other=other)


def _check_beside_nine_numbers(reading: Reading, parameters: Parameters) -> None:
    if tile := parameters.lists.get("ThreadTile"):
        message = "a MatrixInstruction of nine numbers replaces ThreadTile"
        reading.report("config-overridden", tile.key, message, "remove it", key="ThreadTile")
    if group := parameters.lists.get("WorkGroup"):
        shapes = [choice.settings["WorkGroup"] for choice in group.choices]
        splits = [repr(shape[2:]) for shape in shapes if isinstance(shape, list)]
        if len(set(splits)) < len(splits) or splits == ["[1]"]:
            message = "beside a MatrixInstruction of nine numbers, only the third number of WorkGroup counts"
            help = "keep one value for each LocalSplitU that you want; 1 is the default"
            reading.report("config-overridden", group.key, message, help, key="WorkGroup")


def _check_name(reading: Reading, key: Node) -> bool:
    """Whether the name is that of a parameter."""
    name, names = key.value, reading.parameter_names
    if name in names:
        return True
    if name == "ProblemSizes" or (name == "InternalSupportParams" and reading.tuner.is_old):
        reading.report("config-ignored", key, f"the tuner ignores {name} among the parameters", "remove it", key=name)
        return False
    help = name_help(name, [*names, "Groups"])
    if name == "Groups":
        help = "only ForkParameters can have Groups"
    elif name in retired_keys("solution"):
        successor = retired_keys("solution")[name]
        help = f"upstream has replaced it by {successor}" if successor else "upstream has retired it: remove it"
    reading.report("config-unknown-key", key, f"{shown(name)} is no parameter, which stops the tuner", help, key=name)
    return False


def _check_value(reading: Reading, name: str, node: Node) -> None:
    parameter, value = reading.revision.parameters[name], node.value
    if name == INSTRUCTION:
        return
    if not parameter.allows(value):
        reading.report(
            "config-value", node, f"{name} cannot be {shown(value)}", _allowed(name, parameter, value), key=name
        )
    elif reading.check_type(name, node, parameter.types, "solution") and parameter.types == (dict,):
        pairs = value.items() if isinstance(value, dict) else ()
        if not all(type(index) is int and index >= 0 and type(bound) is int for index, bound in pairs):
            message = f"{name} must map indices, from 0, to integers"
            reading.report("config-value", node, message, "write it like {0: 128}", key=name)


def _allowed(name: str, parameter: Parameter, value: Any) -> str:
    choices = parameter.choices()
    if isinstance(value, str) and choices and all(isinstance(choice, str) for choice in choices):
        return name_help(value, choices, f"use {either(choices)}")
    if list in parameter.types and not isinstance(value, list):
        return f"each value of {name} is a list itself, so write two pairs of brackets"
    if any(isinstance(item, dict) and "rule" in item for item in parameter.values or ()):
        has_default = name in table("parameters")["parameters"] and parameter.default is not NO_DEFAULT
        return f"its default is {shown(parameter.default)}" if has_default else ""
    if len(choices) <= _MOST_LISTED:
        return f"use {either(choices)}"
    numbers = [choice for choice in choices if isinstance(choice, int | float)]
    if isinstance(value, int | float) and numbers:
        return f"the nearest allowed value is {min(numbers, key=lambda number: abs(number - value))}"
    return f"use a value such as {either(choices[:3])}"


def _check_instructions(reading: Reading, written: Sequence[tuple[Node, Any]], *, always_given: bool) -> None:
    """Today's tuner drops a candidate with an unusable instruction, and stops only if none is left."""
    is_old = reading.tuner.is_old
    faults = [(node, fault) for node, value in written if (fault := _instruction_fault(value, is_old=is_old))]
    stops = is_old or (always_given and len(faults) == len(written))
    if faults and all(isinstance(value, int) for _, value in written):  # one mistake: the outer brackets
        faults = faults[:1]
    for node, (what, help) in faults:
        effect = "which stops the tuner" if stops else "so the tuner drops every candidate with it"
        severity: Severity = ERROR if stops else WARNING
        reading.report("config-value", node, f"{what}, {effect}", help, key=INSTRUCTION, severity=severity)


def _instruction_fault(value: Any, *, is_old: bool) -> tuple[str, str] | None:
    if value == [] or (is_old and value == [-1]):
        return None
    if not isinstance(value, list):
        return f"{INSTRUCTION} has the value {shown(value)}", "each value is a list itself: write [[...]]"
    if not is_instruction(value, 9):
        help = "write [M, N, K, blocks, blocks along M, wave tile M, wave tile N, waves along M, waves along N]"
        return f"{INSTRUCTION} {shown(value)} is not nine positive integers", help
    if value[:4] not in table("matrix_instructions")["any_type"]:
        return f"no GPU has the matrix instruction {shown(value[:4])}", "pick one that exists"
    blocks, along_m = value[3:5]
    if is_old and (blocks % along_m or max(value[5:7]) > _OLD_MOST_TILE or not set(value[7:]) <= set(_OLD_WAVES)):
        help = f"use wave tiles up to {_OLD_MOST_TILE}, {either(_OLD_WAVES)} waves a side, and a divisor of the blocks"
        return f"{INSTRUCTION} {shown(value)} is not in this release's list", help
    return None
