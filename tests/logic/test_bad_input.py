"""Bad input is an error at its line that names the cause, and the other files are still checked."""

import os

import pytest

from yamlcheck.files import MAX_FILE_BYTES

from ..support import EQUALITY, FIXTURES, LISTED

BAD = "library/bad.yaml"
GOOD = (FIXTURES / LISTED).read_text()
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))


def line_of(text):
    return GOOD[: GOOD.index(text)].count("\n") + 1


def depth(value):
    return GOOD.replace("DepthU: 128", f"DepthU: {value}")


DEPTH = line_of("DepthU")
CASES = {
    "empty": ("", "broken-skeleton", 1, "empty"),
    "only a comment": ("# nothing\n", "broken-skeleton", 1, "empty"),
    "plain text": ("404 Not Found", "broken-skeleton", 1, "plain text"),
    "cut between lines": (GOOD[: GOOD.index("    DepthU")], "broken-skeleton", DEPTH - 1, "6 items"),
    "cut in a flow": (GOOD[: GOOD.index("MIBlock") + 14], "syntax-error", line_of("MIBlock"), "invalid YAML"),
    "binary": (b"\x7fELF\x02\n\x00\xff", "unreadable-file", 2, "binary"),
    "latin-1": (b"a: 1\n# gr\xf6\xdfe\n", "unreadable-file", 2, "UTF-8"),
    "utf-16": (GOOD.encode("utf-16"), "unreadable-file", 1, "UTF-16"),
    "lfs": ("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "unreadable-file", 1, "LFS"),
    "alias bomb": (BOMB, "limit-exceeded", 7, "aliases"),
    "deep flow": ("a: " + "[" * 100_000, "limit-exceeded", 1, "nesting"),
    "deep block": ("- " * 5_000 + "1", "limit-exceeded", 1, "nesting"),
    "endless list": (depth("[" + "1," * 400_001 + "]"), "limit-exceeded", DEPTH, "items"),
    "long scalar": (depth("x" * 100_000), "limit-exceeded", DEPTH, "length"),
    "endless scalar": (depth("x" * 3_000_000), "limit-exceeded", DEPTH, "length"),
    "huge number": (depth(10**40), "limit-exceeded", DEPTH, "too large"),
    "huge size": (GOOD.replace("[4096,", f"[{10**40},"), "limit-exceeded", line_of("[4096,"), "too large"),
    "large number": (depth(2**62), "derivation-crash", DEPTH, "DepthU"),
    "two signs": (depth("+-1"), "unsupported-yaml", DEPTH, "integer"),
    "control character": (depth("\x1b[2J"), "syntax-error", DEPTH, "control"),
    "tab": (GOOD.replace("    DepthU", "\tDepthU"), "syntax-error", DEPTH, "invalid YAML"),
    "no colon": (GOOD.replace("DepthU:", "DepthU"), "syntax-error", DEPTH, "invalid YAML"),
    "null key": (GOOD.replace("DepthU:", "null:"), "unsupported-yaml", DEPTH, "key"),
    "second document": (GOOD + "---\n- 1\n", "unsupported-yaml", GOOD.count("\n") + 1, "second"),
    "text for a number": (depth("many"), "wrong-type", DEPTH, "str"),
    "null solution": (
        GOOD.replace("- [2, 3, 0, 1]", "  - null\n- [2, 3, 0, 1]"),
        "broken-skeleton",
        line_of("[2, 3,"),
        "solution",
    ),
    "text for a size": (GOOD.replace("[4096,", "[big,"), "malformed-row", line_of("[4096,"), "whole numbers"),
}


def only_error(tree):
    report = tree.report()
    (finding,) = (f for f in report.findings() if f.severity == "error")
    assert (report.exit_code, report.summary.files, finding.location.path) == (1, 6, BAD)
    return finding


@pytest.mark.parametrize("name", CASES)
def test_bad_content(tree, name):
    content, rule, line, cause = CASES[name]
    tree.write(BAD, content)
    finding = only_error(tree)
    assert (finding.rule, finding.location.line) == (rule, line)
    assert cause in finding.message


@pytest.mark.parametrize(("value", "rule"), [("[1", "syntax-error"), ("*a", "unsupported-yaml"), ("!!int 128", None)])
def test_a_large_file_is_judged_as_a_small_one(tree, value, rule):
    start, end = GOOD.index("    SolutionNameMin"), GOOD.index("- [2, 3, 0, 1]")
    solutions = [f"  - SolutionIndex: {at}\n{GOOD[start:end]}" for at in range(1, 400)]
    solutions[300] = solutions[300].replace("DepthU: 128", f"DepthU: {value}")
    tree.write(BAD, GOOD[:end] + "".join(solutions) + GOOD[end:])
    report = tree.report(BAD)
    errors = [(f.rule, f.location.source.strip()) for f in report.findings() if f.severity == "error"]
    assert (errors, report.summary.solutions) == (([(rule, f"DepthU: {value}")], 0) if rule else ([], 400))


@pytest.mark.parametrize(("rest", "rule"), [("  -", "broken-skeleton"), ("  - - [1]\n{}", "malformed-row")])
def test_a_fault_late_in_a_large_table_is_at_its_line(tree, rest, rule):
    end = GOOD.index("- null")
    sound = GOOD[:end] + "".join(f"  - - [{m}, 64, 1, 128]\n    - [0, 1.0]\n" for m in range(1, 8000))
    tree.write(BAD, sound + rest.format(GOOD[end:]))
    finding = only_error(tree)
    assert (finding.rule, finding.location.line) == (rule, sound.count("\n") + 1)


def sparse_file(path):
    with open(path, "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links in the file system")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: os.mkfifo(path), "FIFO"),
        (lambda path: os.symlink("bad.yaml", path), "symlink loop"),
        (lambda path: os.symlink("gone.yaml", path), "No such file"),
        (lambda path: os.symlink("/dev/zero", path), "not a regular file"),
        (sparse_file, "limit"),
    ],
)
def test_what_is_not_a_readable_file(tree, make, cause):
    make(BAD)
    assert cause in only_error(tree).message


def test_a_file_without_permission(tree, monkeypatch):
    def refusing(path, *arguments):
        if path == EQUALITY:
            raise PermissionError(13, "Permission denied")
        return open(path, *arguments)

    monkeypatch.setattr("yamlcheck.files.open", refusing, raising=False)
    assert [(f.rule, f.message) for f in tree.findings(cache=False)] == [
        ("unreadable-file", "the file cannot be read: Permission denied")
    ]


def test_huge_junk_is_judged_by_its_start(tree):
    junk = "- [1]\n" * 400_000
    assert tree.found(tree.write("other.yaml", junk)) == []
    assert [rule for rule, *_ in tree.found(tree.write("a_Cijk_Ailk.yaml", junk))] == ["broken-skeleton"]
    assert [rule for rule, *_ in tree.found(tree.write("other.yaml", f"]{junk}"))] == ["syntax-error"]
