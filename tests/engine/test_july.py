"""Upstream's real Solution.py, among the reference's stand-ins for its neighbours."""

import shutil
from collections import Counter

from yamlcheck import Settings
from yamlcheck.commands.derive.solutions import derive_all


def test_both_engines_agree_with_the_reference(shared, reference, unpack, tmp_path):
    shutil.copytree(shared / "reference", tmp_path / "july")
    shutil.copy(shared / "seeds" / "Solution.py", tmp_path / "july/Tensile/SolutionStructs")
    folder = unpack("mutants", lambda number, member: number % 25 == 0)
    settings = Settings(engine="both", tensile_root=tmp_path / "july", revision="2026-07")
    expected = {str(path): list(reference.derive_logic(reference.load_logic(path))) for path in folder.rglob("*.yaml")}
    outcomes = Counter()
    for derived in derive_all([folder], settings, (), {}):
        truth = expected[derived.path][derived.solution]
        if not truth.overlay_skipped:
            is_sound = truth.valid and not (truth.fatal_reject or truth.suppressed_rejects)
            assert (derived.outcome == "accepted") == is_sound, (derived.path, derived.solution, derived.failure)
            assert not [text for text in derived.disagreements if "but the built-in engine accepts" in text]
            assert not is_sound or derived.disagreements == []
            outcomes[derived.outcome] += 1
    assert min(outcomes["accepted"], outcomes["rejected"]) > 10
