"""Turns the way a derivation stopped into a Failure: its wording, and the inputs to blame."""

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any

from ..model import Stop
from ..model.outcome import Culprit, Failure
from ..model.sources import for_operand
from ..model.values import as_written
from .tracer import Tracer, spell


def explain(stop: Stop, tracer: Tracer, suspects: Sequence[str], spellings: Mapping[str, Sequence[str]]) -> Failure:
    """`suspects` are keys to blame besides those that the stop and its reason name."""
    reason = stop.reason

    def own(text: str) -> str:
        return for_operand(text, stop.operand.name, stop.operand.side) if stop.operand else text

    named = [str(stop.numbers[field]) for field in ("key", "other_key") if field in stop.numbers]
    listed = [own(key) for key in reason.keys if "@" not in key or tracer.knows(own(key))]
    culprits, arithmetic = tracer.trace([*named, *listed, *suspects])
    values = ChainMap({name: as_written(value) for name, value in stop.numbers.items()}, tracer.values)
    return Failure(
        reason.id,
        fill(own(reason.message), values),
        fill(own(reason.help), values),
        _as_written(culprits, spellings),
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
    reason = stop.reason
    return Failure(reason.id, fill(reason.message, stop.numbers), fill(reason.help, stop.numbers), culprits)


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Fill in the `{Key}` fields. One that has no value stays as it is."""
    return re.sub(r"{(\w+)}", lambda field: spell(values[field[1]]) if field[1] in values else field[0], template)
