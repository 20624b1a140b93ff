"""Every reason for which a derivation stops, with its wording, from `rejects/*.json`."""

import json
import os
from functools import cache
from typing import NamedTuple

POLICY_PREFIX = "policy-"  # these stops come before any other parameter is looked at


class Reason(NamedTuple):
    """In `message`, `help` and `keys`, `@` stands for the operand's name and `#` for its side, 0 or 1.

    `{Key}` is the value of a state key, a ProblemType key or one of the stop's numbers; `{gpu}` is the GPU.
    """

    id: str
    topic: str
    rule: str  # one sentence that holds for every kernel, without numbers
    message: str
    help: str
    keys: list[str]  # what the rule reads, the likeliest culprit first
    lines: list[int]  # where the July 2026 Solution.py has it; empty for a later rule
    change: str | None  # the entry of changes.json that brought a later rule


@cache
def reasons() -> dict[str, Reason]:
    folder = os.path.join(os.path.dirname(__file__), "rejects")
    found = {}
    for name in sorted(os.listdir(folder)):
        with open(os.path.join(folder, name), encoding="utf-8") as file:
            for reason, row in json.load(file).items():
                found[reason] = Reason(reason, name.removesuffix(".json"), **{"lines": [], "change": None, **row})
    return found
