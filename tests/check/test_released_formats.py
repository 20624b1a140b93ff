"""What yamlcheck 384f8d0 (format 1) and e1b8e63 (format 2) wrote or read goes on working.

`released/` holds their real output on the tree that `spoil` makes. Never write those files again.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from ..support import EQUALITY, FAULTY, FIXTURES, GFX950, GRID, KERNELS, LISTED, RANGE
from .test_selection import git

RELEASED = Path(__file__).parent / "released"
BASELINE = RELEASED / "baseline-1.json"
_ADD = "  GlobalSplitU: 1\n"

# A folder of its own for each mistake: the fixture, then pairs of old and new text.
MISTAKES = {
    "type": (EQUALITY, "SourceSwap: true", "SourceSwap: 1"),
    "problem-type": (EQUALITY, "UseBeta: true", "UseBeta: 1"),
    "value": (EQUALITY, _ADD, f"{_ADD}  StaggerU: 3\n"),
    "unloadable": (EQUALITY, _ADD, f"{_ADD}  AssertFree0ElementMultiple: -4\n"),
    "workgroup": (EQUALITY, "WorkGroup: [32, 8, 1]", "WorkGroup: [5, 3, 1]"),
    "hidden-reject": ("kernels/mac.yaml", "WorkGroup: [16, 16, 1]", "WorkGroup: [5, 3, 1]"),
    "wavefront": (EQUALITY, "WavefrontSize: 64", "WavefrontSize: 32"),
    "reject": (EQUALITY, "MIWaveTile: [4, 4]", "MIWaveTile: [3, 4]"),
    "crash": (EQUALITY, "MIWaveGroup: [2, 2]", "MIWaveGroup: [0, 2]"),
    "policy": (EQUALITY, _ADD, f"{_ADD}  StreamK: 3\n  TileProcessingStrategy: None\n"),
    "gate-key": (EQUALITY, "Valid: true", "IsValid: true"),
    "invalid": (EQUALITY, "Valid: true", "Valid: false"),
    "isa": (EQUALITY, "ISA: [9, 4, 2]", "ISA: [9, 5, 0]"),
    "instruction": (EQUALITY, "MIInputPerThread: 4", "MIInputPerThread: 8"),
    "instruction-by-hand": (EQUALITY, "MatrixInstruction: [16, 16, 16, 1]", "MatrixInstruction: [32, 32, 8, 1]"),
    "key-twice": (EQUALITY, _ADD, f"{_ADD}{_ADD}  DepthU: 32\n"),
    "assertion": (EQUALITY, _ADD, f"{_ADD}  AssertRowsDivisible: 4\n"),
    "misspelt": (EQUALITY, "PrefetchLocalRead", "PrefechLocalRead"),
    "no-kernel": (EQUALITY, _ADD, f"{_ADD}  CustomKernelName: Custom_Gone\n"),
    "other-kernel": (EQUALITY, _ADD, f"{_ADD}  CustomKernelName: Custom_NoBias\n"),
    "no_1gpu": (EQUALITY, "ArchitectureName: gfx942", "ArchitectureName: gfx999"),
    "retired": (EQUALITY, "ArchitectureName: gfx942", "ArchitectureName: gfx940"),
    "capability": (EQUALITY, "ArchitectureName: gfx942", "ArchitectureName: gfx906"),
    "schedule": (EQUALITY, "ScheduleName: aquavanjaram", "ScheduleName: aldebaran"),
    "library-type": (EQUALITY, "LibraryType: Equality", "LibraryType: GridBased"),
    "no-library-type": (EQUALITY, "LibraryType: Equality", "LibraryType: Equalty"),
    "metric": (EQUALITY, "PerfMetric: DeviceEfficiency", "PerfMetric: Fastest"),
    "cu-count": (FAULTY, "CUCount: 38", "CUCount: 80"),
    "promise": (EQUALITY, "UseBias: 1", "UseBias: 0"),
    "chip": (GFX950, "Device 75a0", "Device 0049"),
    "layout": (LISTED, "- {Min", "# tuned\n- {Min"),
    "index": (EQUALITY, "SolutionIndex: 1", "SolutionIndex: 5"),
    "uid": (EQUALITY, "0uDemoSecond", "0uDemoFirst0"),
    "rows-dead": (EQUALITY, "[4096, 4096, 1, 4096]", "[4096, 4096, 1, 4100]"),
    "rows-short": (EQUALITY, "[1024, 1024, 1, 1024]", "[1024, 1024, 1]"),
    "rows-twice": (EQUALITY, "[1024, 1024, 1, 1024]", "[4096, 4096, 1, 4096]"),
    "rows-astray": (EQUALITY, "[1, 410.5]", "[2, 410.5]"),
    "rows-empty": (RANGE, "[257, 512,", "[512, 256,"),
    "devices": (GRID, ", Device 0050", ""),
    "range": (RANGE, "UseBeta: true", "UseBeta: false"),
}
NEIGHBOURS = {"devices": EQUALITY, "range": GFX950}


def spoil(tree):
    def copy(source, folder):
        return tree.write(f"spoilt/{folder}/{source.partition('/')[2]}", (FIXTURES / source).read_text())

    for folder, (source, *edits) in MISTAKES.items():
        tree.edit(copy(source, folder), *edits)
    for folder, source in NEIGHBOURS.items():
        copy(source, folder)
    copy(FAULTY, "faulty")
    tree.write("spoilt/broken-syntax/a.yaml", "Solutions: [")
    tree.write("spoilt/broken-merge/a.yaml", "Solutions:\n=======\n")
    joined = copy(GFX950, "joined")
    shutil.copy(joined, joined.replace(".yaml", "_more.yaml"))


@pytest.fixture
def spoilt(tree):
    spoil(tree)
    return tree


def left_of_its_rules(tree, baseline):
    """Newer rules may find more. For the rules and files that the baseline lists, nothing may be left."""
    listed = {
        (path, finding.split()[0])
        for path, groups in json.loads(BASELINE.read_text())["files"].items()
        for group in groups
        for finding in group["findings"]
    }
    assert len({rule for _, rule in listed}) > 30
    listed.add(("spoilt/hidden-reject/mac.yaml", "rejected-solution"))
    findings = tree.findings("spoilt", baseline=baseline, custom_kernels=KERNELS)
    return [
        (f.location.path, f.message)
        for f in findings
        if f.severity != "note" and ((f.location.path, f.rule) in listed or f.rule == "stale-waiver")
    ]


def test_a_baseline_of_format_1_waives_what_it_was_written_for_also_once_converted(spoilt):
    assert left_of_its_rules(spoilt, BASELINE) == []
    shutil.copy(BASELINE, "converted.json")
    spoilt.report("spoilt", baseline="converted.json", prune_baseline=True, custom_kernels=KERNELS)
    assert "format-1" not in spoilt.text("converted.json")
    assert left_of_its_rules(spoilt, "converted.json") == []


def test_entries_of_format_1_outlive_a_baseline_written_for_one_file(spoilt):
    shutil.copy(BASELINE, "b.json")
    for path in (f"spoilt/{folder}/{MISTAKES[folder][0].partition('/')[2]}" for folder in ("type", "uid")):
        spoilt.report(path, write_baseline="b.json")
    assert left_of_its_rules(spoilt, "b.json") == []


def test_format_1_does_not_waive_a_new_mistake(spoilt):
    path = spoilt.edit(f"spoilt/type/{EQUALITY.partition('/')[2]}", "SourceSwap: true", "SourceSwap: 1")
    assert [(f.rule, f.solution) for f in spoilt.findings(path, baseline=BASELINE, select=["wrong-type"])] == [
        ("wrong-type", 1)
    ]


def test_an_entry_of_format_1_for_a_whole_file_waives_one_finding(spoilt):
    other = spoilt.write(f"spoilt/joined/{GFX950.partition('/')[2]}".replace(".yaml", "_a.yaml"), spoilt.text(GFX950))
    more = other.replace("_a.yaml", "_more.yaml")
    spoilt.edit(other, "[4096, 4096, 1, 4096]", "[64, 64, 1, 64]", "[1024, 1024, 1, 1024]", "[32, 32, 1, 32]")
    spoilt.edit(more, "[4096, 4096, 1, 4096]", "[64, 64, 1, 64]")
    found = spoilt.findings("spoilt/joined", baseline=BASELINE, select=["joined-duplicate-size"])
    assert [f.location.path for f in found] == [more]


def test_format_1_within_format_2_still_waives(spoilt):
    assert left_of_its_rules(spoilt, RELEASED / "baseline-2-with-1.json") == []


@pytest.mark.parametrize("edit", ["", "# so that the checksums of solutions and values have to match\n"])
def test_a_baseline_of_format_2_waives_what_it_was_written_for_also_once_converted(spoilt, edit):
    for name in ("wasteful.yaml", "mistaken.yaml"):
        shutil.copy(FIXTURES / "tuning" / name, "spoilt")
    files = json.loads(Path(shutil.copy(RELEASED / "baseline-2.json", "b.json")).read_text())["files"]
    listed = {
        (path, finding.split()[1])
        for path, entry in files.items()
        for group in entry["accepted"]
        for finding in group["findings"]
    }
    assert len({rule for _, rule in listed}) > 35
    for path in (path for path in files if "broken" not in path):
        spoilt.write(path, spoilt.text(path) + edit)
    for prune in (False, True, False):
        found = spoilt.findings("spoilt", baseline="b.json", prune_baseline=prune, custom_kernels=KERNELS)
        found += spoilt.findings(
            "spoilt/wasteful.yaml", "spoilt/mistaken.yaml", baseline="b.json", architecture="gfx942"
        )
        left = [f for f in found if f.severity != "note" and (f.location.path, f.rule) in listed]
        assert [(f.location.path, f.message) for f in left] == []


FOREIGN_FP8 = ("  DataType: 4\n", "  DataType: 11\n  DataTypeE: 11\n")


def test_a_finding_that_now_points_at_more_keys_is_still_waived(tree):
    tree.write(GFX950, tree.text(tree.edit(GFX950, *FOREIGN_FP8)) + "# edited\n")
    assert len(tree.found(GFX950, select=["gpu-capability"])) == 1
    assert tree.found(GFX950, select=["gpu-capability"], baseline=RELEASED / "baseline-2-fp8.json") == []


@pytest.mark.parametrize("is_in_git", [True, False])
@pytest.mark.parametrize("name", ["baseline-1-in-ci.json", "baseline-2-in-ci.json"])
def test_an_old_entry_without_a_root_is_for_one_file_and_is_never_lost(tree, name, is_in_git):
    """These were written for `a/library`, and their names start there."""
    os.renames("faulty", "a/library")
    os.renames("library", "b/library")
    baseline = tree.write("ci/b.json", (RELEASED / name).read_text())
    if is_in_git:
        git("init")
        git("add", ".")
    tree.report("b/library", baseline=baseline, prune_baseline=True)
    shutil.copytree("a", "c")
    assert tree.report("a", "c", baseline=baseline).summary[2:7:4] == (5, 5)


def test_settings_of_format_1_give_the_same_report_with_every_field(spoilt, cli):
    shutil.copy(RELEASED / "settings-1.yaml", ".yamlcheck.yaml")
    shutil.copy(RELEASED / "known_bugs.yaml", ".")
    spoilt.write("baseline.json", '{"version": 1, "files": {}}')
    then = json.loads((RELEASED / "report-1.json").read_text())
    now = json.loads(cli("--format", "json", "--custom-kernels", KERNELS, "spoilt").out)
    assert now["version"] == then["version"] and now.keys() >= then.keys()
    assert {name: type(value) for name, value in then["summary"].items()}.items() <= {
        name: type(value) for name, value in now["summary"].items()
    }.items()
    for old, new in zip(then["mismatches"], now["mismatches"], strict=True):
        assert old.items() <= new.items()
    fields = ("rule", "severity", "path", "solution", "key")
    for old, new in zip(then["findings"], now["findings"], strict=True):
        assert ([new[name] for name in fields], new.keys() >= old.keys()) == ([old[name] for name in fields], True)
