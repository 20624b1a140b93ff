"""Upstream's own files from after July derive to what they store."""

from collections import Counter

import pytest

from yamlcheck.derive import Deriver
from yamlcheck.schema.revisions import latest_revision, revision_from_evidence

LAUNCH = ("MacroTile0", "MacroTile1", "NumThreads")
GENERATED = (*LAUNCH, "NumLoadsA", "NumLoadsB", "LdsNumBytes")


@pytest.fixture(scope="module")
def logics(shared, upstream):
    import reference

    return {path.name: reference.load_logic(path) for path in sorted((shared / "corpus" / "2026").rglob("*.yaml"))}


def guess(*mappings):
    return revision_from_evidence(entry for mapping in mappings for entry in mapping.items())


@pytest.mark.parametrize("guessed", [False, True])
def test_newer_solutions_are_accepted_with_their_stored_values(logics, guessed):
    seen = Counter()
    for name, logic in logics.items():
        revision = guess(logic.problem_type, logic.defaults, *logic.solutions) if guessed else latest_revision()
        deriver = Deriver(logic.problem_type, logic.arch, logic.defaults, revision)
        for solution in logic.solutions:
            if not guess(logic.defaults, solution).changes:
                continue
            derived = deriver.derive(solution)
            seen[derived.failure.reason if derived.failure else derived.outcome, derived.hand_written] += 1
            if derived.outcome == "accepted":
                keys = [key for key in (LAUNCH if derived.hand_written else GENERATED) if key in solution]
                assert [derived.state[key] for key in keys] == [solution[key] for key in keys], name
    assert seen == {("accepted", False): 17, ("accepted", True): 8, ("custom-kernel-source", True): 2}
