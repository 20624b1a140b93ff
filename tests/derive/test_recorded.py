"""Edits of the fixtures derive to what is recorded for them. They were chosen to notice small mistakes in the passes.

The outcomes and states under recorded/2026-07 are upstream's: the second test holds them against its own code. Those
under recorded/latest are only pinned results of our port, which test_newer_corpus.py checks against model-labelled
verdicts. So are, in both, the facts of a message and the count of registers.
"""

import json
from pathlib import Path

import pytest

from yamlcheck.schema.revisions import BASE, base_revision

from . import records
from .test_families import FROM_THE_FILE

SITES = json.loads((Path(__file__).parent / "july_lines.json").read_text("utf-8"))["reasons"]
MOST_SHOWN = 10


def name(path):
    return f"{path.parent.name}/{path.stem}"


def changes(case, recorded):
    try:
        found = records.result(case)
    except Exception as error:
        raise AssertionError(f"{case['fixture']} with {records.edit_of(case)} raises") from error
    if found == recorded:
        return []
    usual = records.unlisted(case) if "accepted" in found and "accepted" in recorded else {}
    old, new = usual | recorded, usual | found
    keys = [key for key in recorded | found if recorded.get(key) != found.get(key)][:MOST_SHOWN]
    lines = [f"    {key} was {old.get(key, records.ABSENT)} and is {new.get(key, records.ABSENT)}" for key in keys]
    return ["\n".join([f"{case['fixture']} with {records.edit_of(case)}", *lines])]


@pytest.mark.parametrize("path", records.files(), ids=name)
def test_each_edit_derives_to_its_record(path):
    if changed := [text for case, recorded in records.read(path) for text in changes(case, recorded)]:
        advice = f"{len(changed)} changed. If that is meant, run scripts/record_derivation.py and read the diff."
        pytest.fail("\n".join([*changed[:MOST_SHOWN], advice]), pytrace=False)


def disagreements(case, recorded, theirs):
    """Upstream's side of whatever differs."""
    rejects = theirs.suppressed_rejects or theirs.rejects
    if rejects or theirs.crash or not theirs.valid:
        reason = recorded.get("crashed" if theirs.crash and not rejects else "rejected")
        is_same = reason and (not rejects or rejects[0].line in SITES.get(reason, ()))
        return {} if is_same else {"stop": rejects[:1] or theirs.crash}
    if "accepted" not in recorded:
        return {"stop": None}
    words = records.unlisted(case) | recorded
    ours = {key: json.loads(word) for key, word in words.items() if word != records.ABSENT}
    typed = {key for key, parameter in base_revision().parameters.items() if parameter.types}
    return {
        key: value
        for key, value in theirs.state.items()
        if key not in FROM_THE_FILE
        and (ours.get(key, records.ABSENT) != value or (key in typed and type(ours[key]) is not type(value)))
    }


@pytest.mark.parametrize("path", records.files(BASE), ids=name)
def test_the_records_of_july_are_upstreams(kernel, upstream, path):
    for case, recorded in records.read(path):
        assert disagreements(case, recorded, upstream(kernel(**case))) == {}, records.edit_of(case)
