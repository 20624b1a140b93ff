"""A size group's funnel, as text and as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ...findings import ERROR, counted
from ...report.terminal import Line, Terminal, wrap
from ...results import FileReport
from ...tuning.funnel import Funnel, Reject, cause, setting, value_of
from ...tuning.parameters import GROUPS
from ...tuning.waste import Waste

_MOST_COMBINATIONS = 3  # of one reject, unless everything is asked for
_TOLD_BY_THE_COUNTS = ("config-no-survivor", "unconfirmed")


def print_funnels(file: FileReport, funnels: list[Funnel], out: Terminal, format: str, *, everything: bool) -> None:
    errors = sum(defect.severity == ERROR and defect.rule not in _TOLD_BY_THE_COUNTS for defect in file.defects)
    for funnel in funnels:
        if format == "json":
            out.print(_as_json(file.path, funnel, errors))
        else:
            out.print_lines([*_as_lines(file.path, funnel, out.width, everything=everything), []])


def _as_lines(path: str, funnel: Funnel, width: int, *, everything: bool) -> Iterator[Line]:
    group, figures = funnel.group, len(f"{funnel.candidates:,}") + 2
    yield [(f"{path}:{group.node.line}", "bold"), f": problem {group.problem}, group {group.group}, on {funnel.gpu}"]
    yield []
    for count, what, whole in (
        (funnel.candidates, "candidates", 0),
        (funnel.accepted, "pass the derivation", funnel.candidates),
        (funnel.unconfirmed or None, "could not be judged", funnel.candidates),
        (funnel.distinct, "are distinct", funnel.candidates),
        (funnel.register_overflows or None, "of those are sure to run out of registers", 0),
    ):
        if count is not None:
            yield [(f"{count:>{figures},}", "bold"), f" {what}", f" ({count / whole:.0%})" if whole else ""]
    for title, rejects in (
        ("Rejected", [reject for reject in funnel.rejects if not reject.loss.is_unconfirmed]),
        ("Not judged", [reject for reject in funnel.rejects if reject.loss.is_unconfirmed]),
        ("Out of registers", [funnel.overflow] if funnel.overflow else []),
    ):
        yield from [[], [(title, "bold")]] if rejects else []
        for reject in rejects:
            yield [f"{reject.candidates:>{figures},} ", (reject.loss.reason, "yellow")]
            for text in _details(reject, everything=everything):
                yield from _wrapped(text, figures + 1, width)
    if funnel.has_no_kernel:
        return
    yield from _waste_lines("No survivor has", [waste for waste in funnel.waste if waste.reasons], width)
    yield from _waste_lines("Changes nothing", [waste for waste in funnel.waste if not waste.reasons], width)
    yield from _waste_lines("Adds only solutions that run out of registers", funnel.overflowing, width)


def _details(reject: Reject, *, everything: bool) -> Iterator[str]:
    listed = reject.combinations if everything else reject.combinations[:_MOST_COMBINATIONS]
    for combination in listed:
        yield f"with {text}" if (text := cause(reject, combination, in_full=everything)) else "with any values"
    if more := len(reject.combinations) - len(listed):
        yield f"and with {counted(more, 'more combination')}, which --all lists"
    yield f"for example: {reject.loss.message}"


def _waste_lines(title: str, wastes: Sequence[Waste], width: int) -> Iterator[Line]:
    alike = defaultdict(list)
    for key, choice, reasons in wastes:
        alike[choice.nodes[0].line, key, reasons[:1]].append(choice)
    yield from [[], [(title, "bold")]] if wastes else []
    for (line, key, reasons), choices in alike.items():
        because = "".join(f" ({reason})" for reason in reasons)
        yield from _wrapped(f"line {line}: {setting(key, choices)}{because}", 2, width)


def _wrapped(text: str, indent: int, width: int) -> list[Line]:
    return wrap([" " * indent + text], width, " " * (indent + 2))


def _as_json(path: str, funnel: Funnel, errors: int) -> str:
    rejects = [reject for reject in funnel.rejects if not reject.loss.is_unconfirmed]
    record = {
        "path": path,
        "problem": funnel.group.problem,
        "group": funnel.group.group,
        "line": funnel.group.node.line,
        "architecture": funnel.gpu,
        "errors": errors,
        "candidates": funnel.candidates,
        "accepted": funnel.accepted,
        "unconfirmed": funnel.unconfirmed,
        "distinct": funnel.distinct,
        "register_overflows": funnel.register_overflows,
        "rejects": {reject.loss.reason: reject.candidates for reject in rejects},
        "causes": {reject.loss.reason: _causes(reject) for reject in rejects},
        "dead_values": _dead_values(funnel),
        "idle_values": [_value(waste) for waste in funnel.waste if not waste.reasons],
        "overflow_causes": _causes(funnel.overflow) if funnel.overflow else [],
        "overflow_values": list(map(_value, funnel.overflowing)),
    }
    return json.dumps(record, default=str)


def _causes(reject: Reject) -> list[list[dict[str, Any]]]:
    constants = [{"key": key, "values": [value]} for key, value in reject.constants.items()]
    return [
        [{"key": key, "values": [value_of(key, choice) for choice in choices]} for key, choices in each] + constants
        for each in reject.combinations
    ]


def _value(waste: Waste) -> dict[str, Any]:
    return {"key": waste.key, "value": value_of(waste.key, waste.choice)}


def _dead_values(funnel: Funnel) -> list[dict[str, Any]]:
    """A dead entry of a group counts with each of its values that no other choice has."""
    dead = [waste for waste in funnel.waste if waste.reasons]
    lost = {id(waste.choice) for waste in dead}
    others = (choice for choice in funnel.group.parameters.choices() if id(choice) not in lost)
    living = {repr(pair) for choice in others for pair in choice.settings.items()}
    pairs = [
        pair
        for key, choice, _ in dead
        for pair in (choice.settings.items() if key == GROUPS else [(key, value_of(key, choice))])
    ]
    unique = {repr(pair): pair for pair in pairs if repr(pair) not in living}
    return [{"key": key, "value": value} for key, value in unique.values()]
