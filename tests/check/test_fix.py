import os
import shutil
import subprocess

import pytest

from yamlcheck.commands.check import fix as fixing

from ..support import EQUALITY, FAULTY, LISTED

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
    monkeypatch.setattr("yamlcheck.rules.file.types.same_meaning", lambda *_: "false")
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
