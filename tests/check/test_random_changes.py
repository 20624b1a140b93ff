"""Random changes to a small repository: `--new-since` and the hooks against two full checks.

CHANGE_SEEDS=2000 runs more than the usual few.
"""

import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

import yamlcheck

from ..support import EQUALITY, FIXTURES, GFX950, GRID, KERNELS, LISTED, RANGE
from .test_selection import commit_all, git

PACKAGE = "tensilelite/tensilelite"
FOLDERS = [*map(os.path.dirname, (EQUALITY, GRID, GFX950, RANGE, LISTED)), "library/gfx950/Experimental", "drafts"]
# Each is made or undone, wherever it fits.
EDITS = [
    ("SourceSwap: true", "SourceSwap: 1"),
    ("Valid: true", "Valid: false"),
    ("DepthU: 64", "DepthU: 4096"),
    ("Device 0049, Device 0050", "Device 0050, Device 0051"),
    ("TransposeB: false", "TransposeB: true"),
    ("UseBeta: true", "UseBeta: false"),
    ("[4096, 4096, 1, 4096]", "[64, 64, 1, 64]"),
    ("0uDemoSecond", "0uShared"),
    ("- SolutionIndex: 0\n", "- SolutionIndex: 0\n  SolutionUID: 0uShared\n"),
    ("- SolutionIndex: 0\n", "- SolutionIndex: 0\n  CustomKernelName: Custom_Gemm\n"),
    ("\nSolutions:", "\n=======\nSolutions:"),
    ("\nScheduleName:", "\n<<<<<<< ours\nScheduleName:"),
]
CODE = [
    ("Common/ValidParameters.py", "[16, 32, 64,", "[16, 64,"),
    ("SolutionStructs/Solution.py", "< 4 * state", "< 2 * state"),
    ("Activation.py", "DEEPEST = 9999", "DEEPEST = 32"),
]
CLASHES = ("duplicate-uid", "joined-duplicate-size")
SETTINGS = ["ignore: [wrong-type]", "exclude: [GridBased]", "severity: {no-fallback: error}", ""]


class Repository:
    """`origins` has, for each logic file, what it was called at the last commit."""

    def __init__(self, tree, rng):
        self.tree, self.rng, self.origins = tree, rng, {}
        shutil.rmtree("faulty")
        shutil.copytree(FIXTURES / "checkout/tensilelite", "tensilelite")
        tree.write(f"{PACKAGE}/Activation.py", "DEEPEST = 9999\n")
        rule = '    if state["DepthU"] > DEEPEST:\n        reject(state, isLoud, "too deep")\n    staged ='
        source = f"{PACKAGE}/SolutionStructs/Solution.py"
        tree.edit(source, "    staged =", rule, "from .Problem", "from ..Activation import DEEPEST\nfrom .Problem")
        shutil.copytree(KERNELS, f"{PACKAGE}/CustomKernels")

    def any_file(self):
        return self.rng.choice(sorted(str(path) for top in ("library", "drafts") for path in Path(top).rglob("*.y*ml")))

    def any_place(self, like):
        name = self.rng.choice([os.path.basename(like), "a.yaml", "z.yaml", "a.yml"])
        path = os.path.join(self.rng.choice([os.path.dirname(like), *FOLDERS]), name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return None if os.path.lexists(path) or path in self.origins.values() else path

    def toggle(self, path, one, other):
        if os.path.exists(path):
            text = self.tree.text(path)
            self.tree.write(path, text.replace(other, one, 1) if other in text else text.replace(one, other, 1))

    def edit(self):
        self.toggle(self.any_file(), *self.rng.choice(EDITS))

    def move(self):
        old = self.any_file()
        if (new := self.any_place(old)) and not os.path.islink(old):
            os.rename(old, new)
            self.origins[new] = self.origins.pop(old, None)

    def copy(self):
        old = self.any_file()
        if (new := self.any_place(old)) and os.path.exists(old):
            self.tree.write(new, f"{self.tree.text(old)}# {self.rng.random()}\n")

    def link(self):
        target = self.any_file()
        if new := self.any_place(target):
            os.symlink(os.path.relpath(target, os.path.dirname(new)), new)

    def link_folder(self):
        link = "library/gfx950/gfx950/GridBased"
        if os.path.islink(link):
            os.unlink(link)
        else:
            os.symlink(os.path.relpath(self.rng.choice(FOLDERS[:2]), os.path.dirname(link)), link)

    def delete(self):
        if len(list(Path("library").rglob("*.yaml"))) > 3:
            os.unlink(path := self.any_file())
            self.origins.pop(path, None)

    def kernel(self):
        path = f"{PACKAGE}/CustomKernels/Custom_Gemm.s"
        if not os.path.exists(path):
            shutil.copy(KERNELS / "Custom_Gemm.s", path)
        elif self.rng.random() < 0.6:
            os.unlink(path)
        else:
            self.toggle(path, "UseBias: 1", "UseBias: 0")

    def code(self):
        name, *texts = self.rng.choice(CODE)
        self.toggle(f"{PACKAGE}/{name}", *texts)

    def settings(self):
        self.tree.write(".yamlcheck.yaml", self.rng.choice(SETTINGS))

    def change(self, times):
        kinds = {"edit": 8, "move": 4, "copy": 2, "link": 2, "link_folder": 1, "delete": 2, "kernel": 3, "code": 2}
        for kind in self.rng.choices([*kinds, "settings"], [*kinds.values(), 1], k=times):
            getattr(self, kind)()


def described(report, origin=lambda path: path):
    """Which of two clashing files is blamed makes no difference."""
    found = Counter()
    for f in report.findings():
        path = origin(f.location.path)
        if f.rule in CLASHES:
            found[None, f.rule, f.severity, None, f.message.partition(" (and")[0].partition(";")[0]] += 1
        elif f.rule != "derivation-changed":  # which no full check has
            # Another wrong folder is another mistake, and so is any edit of a file that cannot be read.
            detail = os.path.dirname(f.location.path) if f.rule.startswith("folder-") else f.solution
            detail = hash(Path(f.location.path).read_bytes()) if f.rule in ("merge-marker", "syntax-error") else detail
            # A solution that keeps its reject is no worse for another line of the checkout that refuses it too.
            found[path, f.rule, f.severity, detail, f.message.partition("; the checkout rejects")[0]] += 1
    return found


def clashes(report, origin=lambda path: path):
    """Who clashes with whom."""
    findings = (f for f in report.findings() if f.rule in CLASHES)
    return {(f.rule, frozenset(origin(place.path) for place in (f.location, *f.related))) for f in findings}


def is_built(path):
    return path.startswith("library/") and path.endswith(".yaml") and "Experimental" not in path


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHANGE_SEEDS", 12))))
def test_a_gate_reports_what_a_full_check_finds_now_and_did_not_before(tree, seed, monkeypatch):
    rng = random.Random(seed)
    repository = Repository(tree, rng)
    options = {"engine": {0: "checkout", 10: "auto"}.get(seed % 20, "builtin"), "jobs": 1}
    repository.change(rng.randint(0, 8))
    commit_all()
    report = tree.report(**options)
    before, olds = described(report), {file.path for file in report.files}
    old_clashes, old_messages = clashes(report), {f.message for f in report.findings()}
    repository.origins = {path: path for path in olds}
    repository.change(rng.randint(1, 4))
    if options["engine"] != "builtin":
        repository.code()
    report = tree.report(**options)
    news = {file.path for file in report.files}
    gone, added = olds - news, news - olds

    def origin(path):
        old = repository.origins.get(path)
        return old if path in added and old in gone and (is_built(old) or not is_built(path)) else path

    now = described(report, origin)
    brought = now - before
    # A file that goes and one that comes may be too alike, or too unlike, to tell whether one became the other.
    left = {key[1::3] for key in before if key[0] in gone}
    is_plain_rename = len(gone) == len(added) == 1 and {*map(origin, added)} == gone
    doubtful = {key for key in now if key[1::3] in left and key[0] in gone | added and not is_plain_rename}

    # One clash may have gone and another like it come.
    replaced = {key for key in now if key[1] in {rule for rule, _ in clashes(report, origin) - old_clashes}}
    # Where the checkout now gives another reason for the same reject, either answer is right.
    reworded = {
        f.message.partition("; the checkout rejects")[0] for f in report.findings() if f.message not in old_messages
    }
    replaced |= {key for key in now if key[1] == "rejected-solution" and key[4] in reworded}

    def check(report, but=()):
        reported = described(report, origin)
        missed, surplus = (set(side) - doubtful for side in (brought - reported, reported - brought))
        assert (missed, surplus.difference(but, replaced)) == (set(), set())

    check(tree.report(new_since="HEAD", **options))
    tree.write("README", "so that there is something to commit")
    git("add", "-A")
    if seed % 3:
        git("commit", "-m", "the change")
    if seed % 3 == 2:
        git("commit", "--allow-empty", "-m", "another")
        monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~2")
    hooked = yamlcheck.check([], yamlcheck.Settings(hook="all" if seed % 4 == 3 else "new", **options))
    check(hooked, but=now if seed % 4 == 3 else ())
