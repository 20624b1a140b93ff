"""Turns the way a derivation stopped into a Failure: its wording, and the inputs to blame."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .catalogue import reasons
from .inputs import SPELLINGS
from .outcome import Culprit, Failure
from .sources import Tracer, spell
from .state import Stop


def explain(stop: Stop, tracer: Tracer, suspects: Sequence[str] = ()) -> Failure:
    """`suspects` are keys to blame besides those that the stop and the catalogue name."""
    reason = reasons()[stop.reason]

    def for_operand(text: str) -> str:
        return text.replace("@", stop.operand.name).replace("#", str(stop.operand.side)) if stop.operand else text

    named = [str(stop.numbers[field]) for field in ("key", "other_key") if field in stop.numbers]
    listed = [for_operand(key) for key in reason.keys if "@" not in key or tracer.knows(for_operand(key))]
    culprits, arithmetic = tracer.trace([*named, *listed, *suspects])
    values = {**tracer.values, **stop.numbers}
    return Failure(
        stop.reason,
        fill(for_operand(reason.message), values),
        fill(for_operand(reason.help), values),
        _as_written(culprits, tracer.state.get(SPELLINGS, {})),
        arithmetic,
    )


def _as_written(culprits: tuple[Culprit, ...], spellings: Mapping[str, Sequence[str]]) -> tuple[Culprit, ...]:
    """Blame the keys that the solution has, not the older ones that they were translated to."""
    found: dict[str, Culprit] = {}
    for culprit in culprits:
        for written in [Culprit(key) for key in spellings.get(culprit.key, ())] or [culprit]:
            found.setdefault(written.key, written)
    return tuple(found.values())


def without_state(stop: Stop, culprits: tuple[Culprit, ...]) -> Failure:
    """The failure of a derivation that could not begin."""
    reason = reasons()[stop.reason]
    return Failure(stop.reason, fill(reason.message, stop.numbers), fill(reason.help, stop.numbers), culprits)


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Fill in the `{Key}` fields. One that has no value stays as it is."""
    return re.sub(r"{(\w+)}", lambda field: spell(values[field[1]]) if field[1] in values else field[0], template)
