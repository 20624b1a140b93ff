"""A baseline loses no entry, and hides nothing that was not accepted."""

import json
import os
import random
import re
import shutil
from collections import Counter

import pytest
import yaml

from yamlcheck import UsageError

from ..fuzzing import WRONG_VALUES, Dumper, random_path
from ..support import EQUALITY, FAULTY, FIXTURES, GFX950, GRID, KERNELS, RANGE
from .test_selection import git

B = "b.json"
ADD = "  GlobalSplitU: 1\n"


def rules_after(tree, path, before, after):
    """The rules that a second edit brings, with a baseline written after the first."""
    tree.edit(path, *before)
    assert tree.report(write_baseline=B).summary.waived
    assert tree.found(baseline=B) == []
    tree.edit(path, *after)
    return [(f.rule, f.solution) for f in tree.findings(baseline=B) if f.severity != "note" and f.location.path == path]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((ADD, ADD * 2), (ADD, "  GlobalSplitU: 2\n"), ("duplicate-key", 0)),
        ((ADD, f"  GlobalSplitU: 2\n{ADD}"), ("GlobalSplitU: 2", "GlobalSplitU: 3"), ("duplicate-key", 0)),
        (
            ("[1024, 1024, 1, 1024]", "[4096, 4096, 1, 4096]", "[1, 410.5]", "[0, 410.5]"),
            ("[0, 410.5]", "[1, 410.5]"),
            ("duplicate-size", None),
        ),
        (("  MIBlock:", "  #MIBlock:"), ("  Valid: true\n", ""), ("missing-gate-key", 0)),
        (("SolutionIndex: 1", "SolutionIndex: 5"), ("SolutionIndex: 5", "SolutionIndex: x"), ("solution-index", 1)),
        (("ISA: [9, 4, 2]", "ISA: [9, 5, 0]"), ("ISA: [9, 4, 2]", "ISA: [9, 5, 0]"), ("solution-isa", 1)),
        (("Valid: true", "Odd: 1\n  Valid: yes"), ("Valid: true", "Odd: 1\n  Valid: true"), ("unknown-key", 1)),
        (
            ("  DepthU: 64", "  CustomKernelName: K\n  DepthU: 64"),
            ("  DepthU: 32", "  CustomKernelName: K\n  DepthU: 32"),
            ("unconfirmed", 1),
        ),
        ((", Device 0050", ""), ("Device 0049", "Device 0051"), ("sibling-devices", None)),
        (("SourceSwap: true", "SourceSwap: 1"), ("SourceSwap: 1", "SourceSwap: 1.0"), ("wrong-type", 0)),
        (("DepthU: 64", "DepthU: 512"), ("DepthU: 512", "DepthU: 1024"), ("rejected-solution", 0)),
        (("[1, 410.5]", "[2, 410.5]"), ("[2, 410.5]", "[-1, 410.5]"), ("row-out-of-range", None)),
    ],
)
def test_a_worse_or_further_mistake_is_reported(tree, before, after, expected):
    assert expected in rules_after(tree, EQUALITY, before, after)


def test_a_further_mistake_across_files_is_reported(tree):
    copy = tree.write(GFX950.replace(".yaml", "_more.yaml"), tree.text(GFX950))
    tree.edit(copy, "[4096, 4096, 1, 4096]", "[64, 64, 1, 64]")
    tree.edit(RANGE, "UseBeta: true", "UseBeta: false")
    tree.edit(EQUALITY, ", Device 0050", "")
    tree.report(write_baseline=B)
    tree.edit(copy, "[64, 64, 1, 64]", "[4096, 4096, 1, 4096]")
    tree.edit(RANGE, "UseBias: 1", "UseBias: 0")
    tree.edit(EQUALITY, "Device 0049", "Device 0051")
    found = {(f.rule, f.location.path) for f in tree.findings(baseline=B)}
    assert {("joined-duplicate-size", copy), ("sibling-range", GFX950), ("sibling-devices", GRID)} <= found


def test_a_waived_cause_does_not_hide_what_follows(tree):
    path = tree.write("library/mac.yaml", (FIXTURES / "kernels/mac.yaml").read_text())
    tree.edit(path, "WorkGroup: [16, 16, 1]", "WorkGroup: [5, 3, 1]")
    bugs = tree.write("bugs.yaml", "skips: [{path: mac.yaml, solution_index: 0}]")
    assert [rule for rule, *_ in tree.found(path)] == ["workgroup-size"]
    assert [rule for rule, *_ in tree.found(path, known_bugs=bugs)] == ["rejected-solution"]
    assert tree.report(path, write_baseline=B).summary.waived == 1
    assert tree.found(path, baseline=B) == []


def test_a_waived_cause_does_not_hide_a_later_mistake(tree):
    before = ("ArchitectureName: gfx942", "ArchitectureName: gfx906")
    after = ("MIInputPerThread: 4", "MIInputPerThread: 8")
    assert ("matrix-instruction", 0) in rules_after(tree, EQUALITY, before, after)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: re.sub(r"SolutionIndex: (\d)", r"\g<0>\n    SolutionUID: 0uAdded\1", text),
        lambda text: text.replace("Demo_", "Renamed_"),
        lambda text: text.replace("Valid: true", "Valid: true\n    StaggerU: 8"),
    ],
)
@pytest.mark.parametrize("name", ["gemm.yaml", "renamed.yaml"])
def test_harmless_changes_bring_nothing_back(tree, change, name):
    tree.report("faulty", write_baseline=B)
    text = change(tree.text(FAULTY))
    os.unlink(FAULTY)
    path = tree.write(FAULTY.replace("gemm.yaml", name), text)
    assert (tree.found("faulty", baseline=B), tree.found(path, baseline=B)) == ([], [])
    tree.report("faulty", baseline=B, prune_baseline=True)
    assert (list(json.loads(tree.text(B))["files"]), tree.found("faulty", baseline=B)) == ([path], [])


def test_a_copy_is_not_a_rename(tree):
    tree.report("faulty", write_baseline=B)
    for copy in (FAULTY.replace("gemm", "copy"), f"other/{FAULTY}"):
        assert tree.report(tree.write(copy, tree.text(FAULTY)), baseline=B).summary.errors == 5


def test_a_move_to_another_wrong_folder_is_reported(tree):
    moved = tree.move(GFX950, "aquavanjaram/gfx942/Equality")
    tree.report(write_baseline=B)
    tree.move(moved, "gfx1250/Equality")
    assert "folder-architecture" in [rule for rule, *_ in tree.found(baseline=B)]


def test_a_solution_that_inherits_an_accepted_line_is_no_new_mistake(tree):
    document = yaml.safe_load(tree.text(GRID))
    document["DefaultSolution"]["BufferStore"] = 1
    tree.report(tree.write(GRID, yaml.dump(document, Dumper=Dumper)), write_baseline=B)
    document["Solutions"][0] |= {"SolutionNameMin": "Another", "StaggerU": 8}
    assert tree.found(tree.write(GRID, yaml.dump(document, Dumper=Dumper)), baseline=B) == []


@pytest.mark.parametrize(
    ("paths", "settings"),
    [
        ([FAULTY], {}),
        ([RANGE], {}),
        ([GFX950], {}),
        (["library", "faulty"], {"architecture": "gfx950"}),
        (["library", "faulty"], {"exclude": ["*"]}),
        (["library", "faulty"], {"select": ["dead-row"]}),
        (["library", "faulty"], {"only_custom_kernels": True}),
    ],
)
@pytest.mark.parametrize("home", ["", "ci/"])
def test_a_narrower_run_keeps_the_other_entries(tree, paths, settings, home):
    os.mkdir("ci")
    tree.edit(GFX950, "  DepthU: 64", "  DepthU: 64\n  SolutionUID: 0uDemoFirst0")
    tree.report("library", "faulty", write_baseline=home + B)
    before = tree.text(home + B)
    tree.report(*paths, write_baseline=home + B, **settings)
    assert tree.text(home + B) == before
    for path in (FAULTY, GFX950):
        tree.write(path, tree.text(path) + "# edited\n")
    tree.report(*paths, write_baseline=home + B, **settings)
    assert tree.found("library", "faulty", baseline=home + B) == []


def test_a_file_that_is_broken_for_now_keeps_its_entries(tree):
    tree.report("faulty", write_baseline=B)
    text = tree.text(FAULTY)
    tree.report(tree.write(FAULTY, text + "=======\n"), write_baseline=B)
    assert tree.report(tree.write(FAULTY, text), baseline=B).exit_code == 0


def test_pruning_drops_only_what_is_stale_and_accepts_nothing(tree, cli):
    tree.edit(FAULTY, "SourceSwap: true", "SourceSwap: 1")
    gone = tree.write(FAULTY.replace("gemm", "gone"), "a: [")
    tree.report("faulty", write_baseline=B)
    os.unlink(gone)
    tree.edit(FAULTY, "SourceSwap: 1", "SourceSwap: true", "Valid: true", "Valid: false")
    assert "--prune-baseline" in cli("faulty", "--baseline", B).out
    ran = cli("faulty", "--baseline", B, "--prune-baseline")
    assert (ran.code, "dropped 2 stale findings from b.json" in ran.out) == (1, True)
    assert [rule for rule, *_ in tree.found("faulty", baseline=B)] == ["stored-invalid"]
    tree.edit(FAULTY, "SourceSwap: true", "SourceSwap: 1")
    assert [f.solution for f in tree.findings("faulty", baseline=B, select=["wrong-type"])] == [0]


def test_pruning_needs_a_baseline(tree):
    with pytest.raises(UsageError, match="needs a baseline"):
        tree.report(prune_baseline=True)


@pytest.mark.parametrize("content", ["notes", '{"version": 1, "summary": {}}', '{"version": 9, "files": {}}'])
def test_a_baseline_replaces_only_a_baseline(tree, content):
    with pytest.raises(UsageError, match=r"would overwrite b\.json"):
        tree.report(write_baseline=tree.write(B, content))
    assert tree.text(B) == content
    assert tree.report("faulty", write_baseline=tree.write(B, "")).exit_code == 0


def edit_at_random(document, rng):
    """A wrong or a nearby value, a lost key, or a mistake copied from one solution to another."""
    solutions = document["Solutions"] if isinstance(document, dict) else document[5]
    solution, roll = rng.choice(solutions), rng.random()
    key = rng.choice([key for key in solution if key != "SolutionNameMin"])
    if roll < 0.2:
        solutions[-1][key] = solution[key]
    elif roll < 0.3:
        del solution[key]
    elif roll < 0.55 and type(solution[key]) is int:
        solution[key] = rng.choice([solution[key] * 2, solution[key] * 16, solution[key] + 1, 0])
    elif roll < 0.75:
        solution[key] = rng.choice(WRONG_VALUES)
    else:
        *route, last = random_path(document, rng)
        for step in route:
            document = document[step]
        if document[last] is not solutions and document is not solutions:
            document[last] = rng.choice([0, 1, 3, 100, 4096, True, 1.5, "text", None])


def errors(findings):
    return Counter((f.rule, f.solution, f.message) for f in findings if f.severity == "error")


def hidden_errors(tree, seed):
    """(errors that the edit brought, those of them that the baseline hid)."""
    rng = random.Random(seed)
    path = rng.choice([FAULTY, EQUALITY, GRID, RANGE])
    document = yaml.load((FIXTURES / path).read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    def edited(times):
        for _ in range(times):
            edit_at_random(document, rng)
        return tree.write(path, yaml.dump(document, Dumper=Dumper, default_flow_style=None, sort_keys=False))

    before = errors(tree.findings(edited(rng.randint(1, 4)), cache=False))
    tree.report(path, write_baseline=tree.write(B, ""), cache=False)
    brought = errors(tree.findings(edited(1), cache=False)) - before
    hidden = brought - errors(tree.findings(path, baseline=B, cache=False))
    shutil.copy(FIXTURES / path, path)
    return brought, hidden


def test_every_error_that_an_edit_brings_is_still_reported(tree):
    outcomes = {seed: hidden_errors(tree, seed) for seed in range(50)}
    assert {seed: hidden for seed, (_, hidden) in outcomes.items() if hidden} == {}
    assert sum(bool(brought) for brought, _ in outcomes.values()) > 15


def test_rewriting_names_the_files_whose_entries_it_drops(tree):
    tree.report(".", write_baseline="b.json")
    os.remove(FAULTY)
    assert tree.report(".", write_baseline="b.json").notices[-1].endswith(f"not found: {FAULTY}")


@pytest.fixture
def two_libraries(tree):
    os.mkdir("ci")
    os.renames("faulty", "a/library")
    shutil.copytree("library", "b/library")
    tree.edit(f"b/{EQUALITY}", "Valid: true", "Valid: false")
    git("init")
    git("add", ".")
    return tree


def test_two_libraries_share_a_baseline_and_a_copy_gets_nothing(two_libraries):
    tree = two_libraries
    for library in ("a/library", "b/library"):
        tree.report(library, write_baseline="ci/b.json")
    before = tree.text("ci/b.json")
    assert tree.found("b/library", baseline="ci/b.json") == []
    tree.report("b/library", baseline="ci/b.json", prune_baseline=True)
    assert tree.text("ci/b.json") == before
    shutil.copytree("a", "c")
    assert tree.report("a", "c", baseline="ci/b.json").summary[2:7:4] == (5, 5)
    assert tree.report("c", baseline="ci/b.json").summary.errors == 5


def test_pruning_keeps_the_findings_on_configs_that_the_run_did_not_judge(tree):
    config = shutil.copy(FIXTURES / "tuning/wasteful.yaml", "tune.yaml")
    tree.report(config, architecture="gfx942", write_baseline=B)
    before = tree.text(B)
    assert "config-dead-value" in before
    for architecture in (None, "gfx950"):
        assert tree.findings(config, architecture=architecture, baseline=B, select=["stale-waiver"]) == []
        tree.report(config, architecture=architecture, baseline=B, prune_baseline=True)
        assert tree.text(B) == before
    shutil.copy(FIXTURES / "tuning/sound.yaml", config)
    tree.report(config, architecture="gfx942", baseline=B, prune_baseline=True)
    assert json.loads(tree.text(B))["files"] == {}


def test_pruning_keeps_what_needs_a_kernel_folder(tree):
    tree.edit(EQUALITY, ADD, f"{ADD}  CustomKernelName: Custom_Gone\n")
    tree.report(write_baseline=B, custom_kernels=KERNELS)
    tree.report(baseline=B, prune_baseline=True)
    tree.write(EQUALITY, tree.text(EQUALITY) + "# edited\n")
    assert tree.found(baseline=B, custom_kernels=KERNELS) == []
