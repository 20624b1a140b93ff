import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from yamlcheck.commands.drop import edits as drop

from ..support import FIXTURES, GFX950
from .support import NEW, as_list, dumped, load


def commented(text):
    return text.replace("\n- SolutionIndex", "\n\n# between\n- # on the dash\n  SolutionIndex").replace(
        "  DepthU: 32\n", "  DepthU: 32  # beside\n# within\n"
    )


def with_solutions_last(sections):
    return dumped({**{key: value for key, value in sections.items() if key != "Solutions"}, **sections}).rstrip()


FORMS = {
    "mapping": dumped,
    "list": lambda sections: dumped(as_list(sections)),
    "indented": lambda sections: dumped(as_list(sections), indent=4),
    "block rows": lambda sections: dumped(as_list(sections), default_flow_style=False),
    "json": lambda sections: json.dumps(sections, indent=1),
    "comments": lambda sections: commented(dumped(sections)),
    "windows": lambda sections: "\ufeff" + dumped(as_list(sections)).replace("\n", "\r\n"),
    "open end": with_solutions_last,
}


def without(sections, dropped, rows_to):
    kept = [at for at in range(len(sections["Solutions"])) if at not in dropped]
    return sections | {
        "Solutions": [sections["Solutions"][old] | {"SolutionIndex": new} for new, old in enumerate(kept)],
        "ExactLogic": [
            [size, [kept.index(rows_to if at in dropped else at), speed]]
            for size, (at, speed) in sections["ExactLogic"]
        ],
    }


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("dropped", "rows_to"), [([0], 2), ([0, 1, 3], 2), ([2, 3], 1)])
def test_the_result_is_the_file_as_it_would_have_been_written(tree, cli, form, dropped, rows_to):
    sections = load(NEW)
    original = FORMS[form](sections)
    tree.write("a.yaml", original)
    flags = ["--rows-to", rows_to, *(f"--solution={at}" for at in dropped)]
    patch = cli("drop", "a.yaml", *flags, "--diff").out
    assert tree.text("a.yaml") == original
    assert cli("drop", "a.yaml", *flags).code == 0
    result, expected = tree.text("a.yaml"), FORMS[form](without(sections, dropped, rows_to))
    if form == "comments":  # those between solutions stay
        assert result.count("# between") == 4
        result, expected = (text.replace("\n# between\n", "") for text in (result, expected))
    assert result.rstrip() == expected.rstrip()
    if form != "windows":  # the report spells out the byte order mark
        tree.write("patched/a.yaml", original)
        subprocess.run(["git", "apply", "-p0"], input=patch.encode(), cwd="patched", check=True)
        assert tree.text("patched/a.yaml") == tree.text("a.yaml")


def test_a_negative_row_and_a_repeated_index_are_renumbered(tree, cli):
    shutil.copy(NEW, "a.yaml")
    tree.edit("a.yaml", "[0, 389.0]", "[-4, 389.0]", "- SolutionIndex: 2\n", "- SolutionIndex: 2\n  SolutionIndex: 2\n")
    assert cli("drop", "a.yaml", "--unused").code == 0
    assert "[0, 389.0]" in tree.text("a.yaml")
    assert "- SolutionIndex: 1\n  SolutionIndex: 1\n" in tree.text("a.yaml")


@pytest.mark.parametrize("library_type", ["FreeSize", "Prediction"])
def test_a_library_without_rows_uses_every_solution(tree, cli, library_type):
    tree.write("a.yaml", dumped(load(NEW) | {"LibraryType": library_type, "IndexOrder": None, "ExactLogic": None}))
    assert cli("drop", "a.yaml", "--unused").out.startswith("Nothing to drop")
    assert cli("drop", "a.yaml", "--solution", 0).code == 0
    assert [solution["SolutionIndex"] for solution in load("a.yaml")["Solutions"]] == [0, 1, 2]


def test_a_network_keeps_the_solutions_that_it_ranks(tree, cli):
    tree.write("a.yaml", dumped(load(NEW) | {"LibraryType": "MLPClassification", "Library": {"table": [1, 2]}}))
    assert cli("drop", "a.yaml", "--solution", 1).code == 2
    assert cli("drop", "a.yaml", "--unused").out.startswith("Dropped 2 solutions (0, 3)")
    assert load("a.yaml")["Library"] == {"table": [0, 2]}


def test_a_row_that_its_new_solution_refuses_is_warned_of(tree, cli):
    tree.edit(GFX950, "[1024, 1024, 1, 1024]", "[1024, 1024, 1, 1000]")
    ran = cli("drop", GFX950, "--solution", 1, "--rows-to", 0)
    assert (ran.code, "warning" in ran.err, "1000" in ran.err) == (0, True, True)


@pytest.mark.parametrize(
    ("edit", "flags", "code", "said"),
    [
        ((), [], 2, "say what to drop"),
        ((), ["--solution", 1], 2, "serves the size [1024, 1024, 1, 1024] in row 1"),
        ((), ["--solution", 2], 2, "no solution 2"),
        ((), ["--solution=-1"], 2, "no solution -1"),
        ((), ["--solution", 1, "--rows-to", 5], 2, "no solution 5"),
        ((), ["--solution", 1, "--rows-to", 1], 2, "being dropped"),
        (("ExactLogic:", "ExactLogic: []\nRest:"), ["--unused"], 2, "would leave no solution"),
        (("[1, 410.5]", "[2, 410.5]"), ["--unused"], 2, "row 1 points at solution 2"),
        (("[1, 410.5]", "[1.0, 410.5]"), ["--unused"], 2, "no position"),
        (("Type: Equality", "Type: Equalty"), ["--solution", 0], 2, "no library type"),
        (("Solutions:", "Solutions: ["), ["--unused"], 1, f"{GFX950}:"),
    ],
)
def test_a_refusal_leaves_the_file_alone(tree, cli, edit, flags, code, said):
    original = tree.text(tree.edit(GFX950, *edit))
    ran = cli("drop", GFX950, *flags)
    assert (ran.code, said in ran.err, tree.text(GFX950)) == (code, True, original), ran.err


def test_a_wrong_edit_is_our_fault_and_is_not_written(tree, cli, monkeypatch):
    shutil.copy(NEW, "a.yaml")
    monkeypatch.setattr(drop, "_renumbering", lambda *_: ())
    assert (cli("drop", "a.yaml", "--unused").code, tree.text("a.yaml")) == (3, NEW.read_text())


def test_mode_and_links_are_kept(tree, cli):
    os.chmod(GFX950, 0o640)
    os.link(GFX950, "twin.yaml")
    assert "hard links" in cli("drop", GFX950, "--solution", 0, "--rows-to", 1).err
    os.remove("twin.yaml")
    os.symlink(GFX950, "link.yaml")
    assert cli("drop", "link.yaml", "--solution", 0, "--rows-to", 1).code == 0
    assert (Path("link.yaml").is_symlink(), os.stat(GFX950).st_mode & 0o777) == (True, 0o640)
    assert len(load(GFX950)["Solutions"]) == 1


def test_a_file_whose_indices_are_in_doubt_is_left_alone(tree, cli):
    document = load(NEW)
    del document["Solutions"][1]  # by hand, so that the rows of solution 2 now select solution 3
    document["ExactLogic"] = [row for row in document["ExactLogic"] if row[1][0] < 3]
    before = tree.text(tree.write("a.yaml", dumped(document)))
    ran = cli("drop", "a.yaml", "--unused")
    assert (ran.code, "solution 1 has the SolutionIndex 2" in ran.err, tree.text("a.yaml")) == (2, True, before)


BUGS = """version: 1
skips:
  # the first
  - {path: a.yaml, solution_index: 0}
  - path: a.yaml
    solution_index: 1
  - path: a.yaml
    solution_index: 3  # why
  - {path: b.yaml, solution_index: 3}
"""
FOLLOWED = BUGS.replace("  - path: a.yaml\n    solution_index: 1\n", "").replace("3  #", "2  #")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("source", ["flag", "settings", "checkout"])
def test_known_bugs_stay_with_their_solutions(tree, cli, source, end):
    shutil.copy(NEW, "a.yaml")
    if source == "checkout":
        shutil.copytree(FIXTURES / "checkout/tensilelite", "tensilelite")
    bugs = tree.write("tensilelite/tensilelite/TensileLogic/known_bugs.yaml", BUGS.replace("\n", end))
    tree.write(".yamlcheck.yaml", f"known-bugs: {bugs}" * (source == "settings"))
    arguments = ("drop", "a.yaml", "--unused", *["--known-bugs", bugs] * (source == "flag"))
    assert "+    solution_index: 2  # why" in cli(*arguments, "--diff").out
    assert f"Updated {bugs}" in cli(*arguments).out
    assert tree.text(bugs) == FOLLOWED.replace("\n", end)


@pytest.mark.parametrize(
    "skips", ["\n- path: a.yaml\n  solution_index: 1\n", " [{path: a.yaml, solution_index: '1'}]\n"]
)
def test_the_last_known_bug_leaves_an_empty_list(tree, cli, skips):
    shutil.copy(NEW, "a.yaml")
    assert (
        cli("drop", "a.yaml", "--unused", "--known-bugs", tree.write("k.yaml", f"skips:{skips}version: 1\n")).code == 0
    )
    assert tree.text("k.yaml") == "skips: []\nversion: 1\n"


def test_nothing_is_dropped_if_the_known_bugs_cannot_follow(tree, cli):
    shutil.copy(NEW, "a.yaml")
    os.link(tree.write("k.yaml", BUGS), "twin.yaml")
    assert cli("drop", "a.yaml", "--unused", "--known-bugs", "k.yaml").code == 2
    assert (tree.text("a.yaml"), tree.text("k.yaml")) == (tree.text(NEW), BUGS)
