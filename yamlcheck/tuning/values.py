"""What the tuner demands of one parameter's name and values."""

from collections.abc import Sequence
from typing import Any

from ..analysis.matrix_units import is_instruction
from ..findings import ERROR, WARNING, Severity, either, shown
from ..schema.keys import retired_keys
from ..schema.parameters import Parameter
from ..schema.tables import table
from .nodes import Node
from .reading import Reading, name_help

INSTRUCTION = "MatrixInstruction"
_MOST_LISTED = 16
_OLD_MOST_TILE = 32
_OLD_WAVES = (1, 2, 4)


def is_nine_numbers(value: object) -> bool:
    return is_instruction(value, 9)


def check_name(reading: Reading, key: Node) -> bool:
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


def check_value(reading: Reading, name: str, node: Node) -> None:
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
        return f"its default is {shown(parameter.default)}" if name in table("parameters")["parameters"] else ""
    if len(choices) <= _MOST_LISTED:
        return f"use {either(choices)}"
    numbers = [choice for choice in choices if isinstance(choice, int | float)]
    if isinstance(value, int | float) and numbers:
        return f"the nearest allowed value is {min(numbers, key=lambda number: abs(number - value))}"
    return f"use a value such as {either(choices[:3])}"


def check_instructions(reading: Reading, written: Sequence[tuple[Node, Any]], *, always_given: bool) -> None:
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
    if not is_nine_numbers(value):
        help = "write [M, N, K, blocks, blocks along M, wave tile M, wave tile N, waves along M, waves along N]"
        return f"{INSTRUCTION} {shown(value)} is not nine positive integers", help
    if value[:4] not in table("matrix_instructions")["any_type"]:
        return f"no GPU has the matrix instruction {shown(value[:4])}", "pick one that exists"
    blocks, along_m = value[3:5]
    if is_old and (blocks % along_m or max(value[5:7]) > _OLD_MOST_TILE or not set(value[7:]) <= set(_OLD_WAVES)):
        help = f"use wave tiles up to {_OLD_MOST_TILE}, {either(_OLD_WAVES)} waves a side, and a divisor of the blocks"
        return f"{INSTRUCTION} {shown(value)} is not in this release's list", help
    return None
