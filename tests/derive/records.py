"""The files under recorded/: edits of the fixture kernels, each with what it derives to.

`recorded/latest/tdm.txt` edits fixtures/kernels/tdm.yaml under that revision. A line in braces is an edit, written as
in `rejects.json`. The indented words below it are its result. An accepted kernel lists the keys that come out neither
as the edit wrote them nor as in the unedited fixture. Any other has its reason, and the facts that its message names.
"""

import json
import re
import textwrap
from functools import cache
from pathlib import Path

from yamlcheck.derive import plain_state, reasons
from yamlcheck.derive.registers import register_budget
from yamlcheck.schema.revisions import BASE

from .kernels import edited_kernel

FOLDER = Path(__file__).parent / "recorded"
ABSENT = "absent"
REGISTERS = "registers"  # not a key of upstream's: the vector registers that we count, and their limit
_spell = json.JSONEncoder(separators=(",", ":")).encode


def spelled(state):
    """Each value as one word, in which 1, 1.0 and true differ."""
    return {key: _spell(value).replace(" ", "\\u0020") for key, value in state.items()}


def _state(kernel, derived):
    budget = None if derived.hand_written else register_budget(derived.state, kernel.deriver())
    return spelled(plain_state(derived.state) | {REGISTERS: budget and [budget.needed, budget.limit]})


@cache
def _unedited(fixture, revision):
    kernel = edited_kernel(fixture, revision=revision)
    return _state(kernel, kernel.derive())


def unlisted(case):
    """The state of an accepted case, but for the keys that its record lists. test_families.py pins July's fixtures."""
    is_edited = case.keys() - {"fixture", "revision"}
    written = {**case.get("defaults", {}), **case.get("set", {})}
    return _unedited(case["fixture"], case["revision"] if is_edited else BASE) | spelled(written)


def _facts(failure):
    """The words that were filled in, so that rewording a message seldom changes a record."""
    reason = reasons()[failure.reason]
    fixed = re.findall(r"[-\w.]+", f"{reason.message} {reason.help}")
    return ",".join(word for word in re.findall(r"[-\w.]+", f"{failure.message} {failure.help}") if word not in fixed)


def result(case):
    kernel = edited_kernel(**case)
    derived = kernel.derive()
    if failure := derived.failure:
        found = {derived.outcome: failure.reason, "facts": _facts(failure), "survives": failure.survives_with_depth}
        return {key: str(value) for key, value in found.items() if value}
    state, usual = _state(kernel, derived), unlisted(case)
    differing = sorted(key for key in state | usual if state.get(key) != usual.get(key))
    return {"accepted": "true"} | {key: state.get(key, ABSENT) for key in differing}


def files(revision="*"):
    return sorted(FOLDER.glob(f"{revision}/*.txt"))


def edit_of(case):
    return json.dumps({part: value for part, value in case.items() if part not in ("fixture", "revision")})


def read(path):
    """Each case of a file, with its recorded result."""
    for edit, words in re.findall(r"^({.*)\n?((?: .*\n?)*)", path.read_text("utf-8"), re.MULTILINE):
        case = {"fixture": path.stem, "revision": path.parent.name, **json.loads(edit)}
        yield case, dict(word.split("=", 1) for word in words.split())


def write(cases):
    """Replaces the files of these cases."""
    texts = {}
    for case in cases:
        words = " ".join(f"{key}={value}" for key, value in result(case).items())
        lines = textwrap.wrap(words, 118, break_long_words=False, break_on_hyphens=False)
        path = FOLDER / case["revision"] / f"{case['fixture']}.txt"
        texts.setdefault(path, {})[edit_of(case)] = "\n  ".join([edit_of(case), *lines]) + "\n"
    for path, records in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(records.values()), "utf-8", newline="\n")
