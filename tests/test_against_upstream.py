"""yamlcheck against upstream's own code and real files. All of it skips where those are absent."""

import shlex
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from yamlcheck import Settings, check
from yamlcheck.yaml.general import parse_general
from yamlcheck.yaml.shaped import parse_shaped

from .fuzzing import exactly
from .support import COMMAND


@pytest.fixture(scope="module")
def sample_2025(unpack):
    return unpack("2025", lambda number, member: number % 20 == 0 and member.size < 400_000)


@pytest.fixture(scope="module")
def mutants(unpack):
    return unpack("mutants")


def harness(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-B", script, *arguments, "--command", shlex.join(COMMAND)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def mismatches_by(reference, folder):
    counts = Counter()
    for path in folder.rglob("*.yaml"):
        outcomes = list(reference.derive_logic(reference.load_logic(path)))
        counts.update(m[:3] for outcome in outcomes for m in outcome.type_mismatches if m.scope != "problem_type")
        counts.update(m[:3] for m in outcomes[0].type_mismatches if m.scope == "problem_type")
    return counts


def test_derivation_agrees_on_the_mutants(shared, mutants):
    assert "4335 of 4335" in harness(shared / "reference" / "compare.py", mutants)


def test_derivation_agrees_on_real_files(shared, sample_2025):
    assert "solutions agree" in harness(shared / "reference" / "compare.py", sample_2025, shared / "corpus" / "2026")


@pytest.mark.skipif(sys.version_info < (3, 11), reason="the fault runner needs tomllib")
@pytest.mark.parametrize("cases", ["cases.toml", "further-cases.toml"])
def test_every_reported_fault_is_caught(shared, cases):
    assert "cases hold" in harness(shared / "faults" / "run.py", "--cases", shared / "faults" / cases)


def test_both_readers_agree_on_real_files(shared, sample_2025):
    for path in (*sample_2025.rglob("*.yaml"), *(shared / "corpus" / "2026").rglob("*.yaml")):
        text = path.read_text()
        assert exactly([parse_shaped(text).value]) == exactly(parse_general(text).documents), path


def test_mismatch_counts_equal_upstreams_and_fix_removes_them(reference, sample_2025, tmp_path):
    counted = {(row.scope, row.key, row.found): row.count for row in check(sample_2025).mismatches}
    assert counted == mismatches_by(reference, sample_2025)
    copy = shutil.copytree(sample_2025, tmp_path / "copy")
    check(copy, Settings(fix=True))
    assert not mismatches_by(reference, copy)


def test_upstream_accepts_every_suggestion(reference, mutants):
    offered = 0
    for path in sorted(mutants.rglob("*.yaml"))[::8]:
        logic = reference.load_logic(path)
        for finding in check(path, Settings(select=["rejected-solution"])).findings():
            for key, value in finding.suggestions:
                outcome = reference.derive(
                    {**logic.solutions[finding.solution], key: value}, logic.problem_type, logic.arch
                )
                assert outcome.valid and not outcome.rejects, (path, finding.solution, key, value)
                offered += 1
    assert offered > 100
