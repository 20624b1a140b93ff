"""The ProblemType at the head of each item of BenchmarkProblems."""

from typing import Any

from ..analysis.judge import deriver_for
from ..findings import either, shown
from ..schema.keys import known_keys, retired_keys, settable_keys
from ..schema.tables import table
from .nodes import Node
from .reading import Reading, name_help

_BLOCKS = ("MXBlockA", "MXBlockB")


def read_problem_type(reading: Reading, node: Node) -> dict[str, Any]:
    """The mapping to derive with."""
    revision, written = reading.revision, {}
    names = settable_keys(revision, "problem_type")
    fields = reading.mapping(node, "a ProblemType")
    for name, (key, value) in fields.items():
        if name in _BLOCKS and isinstance(value.value, list) and len(value.value) in (1, 2) and revision.changes:
            *free, written[name] = value.value
            written.update({f"MXBlockFree{name[-1]}": side for side in free})
        elif name in names:
            written[name] = value.value
            _check_value(reading, name, value)
        elif name not in known_keys(revision, "problem_type"):  # as copied from a logic file, and harmless
            is_retired = name in retired_keys("problem_type")
            help = "upstream has retired it: remove it" if is_retired else name_help(name, names)
            message = f"{shown(name)} is no key of a ProblemType, so the tuner ignores it"
            reading.report("config-ignored", key, message, help, key=name)
    _check_activation(reading, node)
    error = deriver_for(written, "", revision).problem_error if isinstance(node.value, dict) else None
    if error and not revision.build.unknown_type_key(written):
        name = next((key for key in error.keys if key in fields), None)
        reading.report("config-value", fields[name][1] if name else node, error.message, key=name or error.keys[0])
    return written


def _check_value(reading: Reading, name: str, node: Node) -> None:
    parameter, allowed = reading.revision.problem_parameters.get(name), table("tuner")["problem_values"].get(name)
    typed = reading.check_type(name, node, parameter.types if parameter else (), "problem_type")
    if typed and allowed and reading.revision.changes and node.value not in allowed:
        message = f"{name} cannot be {shown(node.value)}"
        reading.report("config-value", node, message, f"use {either(allowed)}", key=name)


def _check_activation(reading: Reading, node: Node) -> None:
    kind, switch = node.get("ActivationType"), node.get("Activation")
    kinds = table("value_grades")["activation_types"]
    if kind and kind.value not in kinds:
        message = f"the tuner takes the ActivationType {shown(kind.value)} for none"
        reading.report("config-ignored", kind, message, f"use {either(kinds)}", key="ActivationType")
    elif kind and kind.value != "none" and "Activation" not in node.fields:
        message = "without the key Activation, the tuner ignores ActivationType"
        reading.report("config-ignored", kind, message, "add Activation: true", key="ActivationType")
    elif kind and kind.value != "none" and switch and not switch.value:
        message = f"the tuner ignores the value of Activation, and builds the ActivationType {kind.value}"
        reading.report("config-ignored", switch, message, "to turn it off, remove both keys", key="Activation")
    elif not kind and switch and switch.value:
        message = "without an ActivationType, the tuner builds kernels with no activation"
        reading.report("config-ignored", switch, message, "add ActivationType: hipblaslt_all", key="Activation")
