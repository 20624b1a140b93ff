import os
import re
import shutil
import subprocess

import pytest

from yamlcheck.commands.check import fix as fixing

from ..support import EQUALITY, FAULTY, FIXTURES, LISTED, run_command

KEY = "  GlobalSplitU: 1\n"


@pytest.mark.parametrize(
    ("old", "broken", "repaired"),
    [
        ("SourceSwap: true", "SourceSwap:   '1'  # größe", "SourceSwap:   true  # größe"),
        ("TransposeLDS: 1", "TransposeLDS: True", "TransposeLDS: 1"),
        ("TransposeB: false", "TransposeB: 0", "TransposeB: false"),
        ("DepthU: 64", "DepthU: 64.0", "DepthU: 64"),
        ("[32, 8, 1]", "[32.0, 8.0, true]", "[32, 8, 1]"),
        ("  UseBias", "  UseScaleAB: false\n  UseBias", "  UseScaleAB: ''\n  UseBias"),
        (
            KEY,
            KEY + "  GlobalReadPerMfma: 2\n  PrefetchGlobalRead: 1\n",
            KEY + "  GlobalReadPerMfma: 2.0\n  PrefetchGlobalRead: 1\n",
        ),
        (
            KEY,
            KEY + "  InternalSupportParams: {UseSFC: 1,\n    UseSFC: 1}\n",
            KEY + "  InternalSupportParams: {UseSFC: true}\n",
        ),
        (KEY, KEY * 3, KEY),
        (KEY, KEY + "  GlobalSplitU: 1 # why\n", KEY + "  # why\n"),
        ("  SourceSwap: true\n", "  SourceSwap: 1\n" * 2, "  SourceSwap: true\n"),
    ],
)
@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: "%YAML 1.1\n---\n" + text]
)
def test_only_the_value_changes(tree, old, broken, repaired, saved):
    text = tree.text(EQUALITY)
    os.chmod(tree.write(EQUALITY, saved(text.replace(old, broken, 1))), 0o640)
    assert tree.report(EQUALITY, fix=True).exit_code == 0
    assert tree.text(EQUALITY) == saved(text.replace(old, repaired, 1))
    assert os.stat(EQUALITY).st_mode & 0o777 == 0o640
    assert tree.report(EQUALITY, fix=True).summary.fixed == 0


@pytest.mark.parametrize(
    "new", ["SourceSwap: 2", "SourceSwap: 'no'", "SourceSwap: null", "SourceSwap: true\n  SourceSwap: false"]
)
def test_what_is_not_certain_is_left(tree, new):
    before = tree.text(tree.edit(EQUALITY, "SourceSwap: true", new))
    assert (tree.report(EQUALITY, fix=True).exit_code, tree.text(EQUALITY)) == (1, before)


def test_what_changes_a_kernel_or_its_selection_is_left(tree):
    report = tree.report(FAULTY, fix=True)
    assert (report.summary.fixed, [f.rule for f in report.findings()]) == (
        2,
        ["xcc-mapping", "rejected-solution", "dead-row"],
    )


def test_a_repair_that_would_change_the_kernel_is_not_written(tree, monkeypatch):
    monkeypatch.setattr("yamlcheck.rules.file.types._same_meaning", lambda *_: "false")
    before = tree.text(tree.edit(EQUALITY, "SourceSwap: true", "SourceSwap: 1"))
    report = tree.report(EQUALITY, fix=True)
    assert (tree.text(EQUALITY), report.notices[0][:12]) == (before, "not repaired")


def test_a_file_that_changed_meanwhile_is_not_overwritten(tree, monkeypatch):
    real = fixing.apply_repairs
    newer = tree.text(FAULTY) + "# edited meanwhile\n"
    monkeypatch.setattr(fixing, "apply_repairs", lambda *given: tree.write(FAULTY, newer) and real(*given))
    assert "changed while" in tree.report(FAULTY, fix=True).notices[0]
    assert tree.text(FAULTY) == newer


def test_a_link_stays_a_link(tree):
    os.symlink(tree.edit(LISTED, "MIArchVgpr: true", "MIArchVgpr: 1"), "link.yaml")
    tree.report("link.yaml", fix=True)
    assert os.path.islink("link.yaml") and "MIArchVgpr: true" in tree.text(LISTED)


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_diff_changes_nothing_and_applies_as_fix_would(tree, cli, line_end):
    before = tree.text(FAULTY).replace("    DepthU: 64\n", "    DepthU: 64\n" * 2).replace("\n", line_end)
    before = before.replace("SourceSwap: 1", "SourceSwap: 1 # a\xa0b")
    ran = cli("--diff", os.path.abspath(tree.write("a b.yaml", before)))
    assert (ran.code, tree.text("a b.yaml")) == (1, before)
    tree.report(tree.write("copy.yaml", before), fix=True)
    subprocess.run(["patch", "--binary", "-p0"], input=ran.out.encode(), check=True, capture_output=True)
    assert tree.text("a b.yaml") == tree.text("copy.yaml") != before


def test_an_old_file_is_ported_only_to_a_revision_that_is_known(tree):
    text = (FIXTURES / "kernels" / "wmma_gfx12.yaml").read_text()
    new = text.replace("- SolutionIndex: 0\n", "- SolutionIndex: 0\n  InternalSupportParams: {KernArgsVersion: 3}\n")
    new = re.sub(r"  DataType: \d+\n", "  DataType: 15\n  DataTypeA: 15\n  DataTypeB: 15\n", new)
    old = (
        new.replace(": 15\n", ": 11\n")
        .replace("5.0.0", "4.33.0")
        .replace("{KernArgsVersion: 3", "{Old: 1, KernArgsVersion: 2")
    )
    old = old.replace("- SolutionIndex", "- MaxVgprNumber: 256\n  AssertKRingShiftTailWrapOnly: 0\n  SolutionIndex")
    path = tree.write("gemm.yaml", old)
    tree.report(path, fix=True)
    assert tree.text(path) == old
    assert tree.findings(path, fix=True, revision="latest") == []
    assert tree.text(path) == new


@pytest.mark.parametrize("line", ["LdsBlockSizePerPad: 128", "DeptU: 32", "AssertRowsDivisible: 4", "TDMFuse: 0"])
def test_a_key_that_may_hold_a_wish_is_not_removed(tree, line):
    path = tree.edit(EQUALITY, "  DepthU: 64", f"  DepthU: 64\n  {line}")
    assert tree.findings(path, fix=True, revision="2026-07")
    assert line in tree.text(path)


def test_the_summary_never_offers_to_ignore_an_error(tree):
    for number in range(12):
        tree.write(f"many/{number}.yaml", tree.text(EQUALITY).replace("XCC: 1", "XCC: 3"))
    output = run_command("many", "--ignore", "duplicate-uid,joined-duplicate-size").stdout
    assert "--select xcc-mapping --all" in output and "--ignore xcc-mapping" not in output
