import os
import shutil

import pytest

from yamlcheck.commands.check import scheduler
from yamlcheck.workspace import cache

from ..support import EQUALITY, FAULTY, GRID, KERNELS
from ..upstream.test_checkout import LOGIC, PACKAGE, checkout


@pytest.fixture
def checked(monkeypatch):
    """The paths that were really checked."""
    paths, real = [], scheduler.check_job
    monkeypatch.setattr(scheduler, "check_job", lambda self, job: paths.append(job.path) or real(self, job))
    return paths


def test_a_fresh_checkout_is_served_from_the_cache(tree, checked):
    cold = tree.findings("library", "faulty")
    os.utime(FAULTY, (0, 0))
    checked.clear()
    assert (tree.findings("library", "faulty"), checked) == (cold, [])


def custom(tree):
    shutil.copytree(KERNELS, f"{PACKAGE}/CustomKernels")
    return checkout(tree, "CustomKernelName: Custom_Gemm", "Tomorrow: 0")


CHANGES = {
    "content": lambda tree: tree.edit(LOGIC, "XCC: 1", "XCC: 3"),
    "tables": lambda tree: tree.edit(f"{PACKAGE}/Common/ValidParameters.py", "[0, 1, 2]", "[False, True]"),
    "kernel": lambda tree: tree.edit(f"{PACKAGE}/CustomKernels/Custom_Gemm.s", "UseBias: 1", "UseBias: 0"),
    "kernel gone": lambda tree: os.unlink(f"{PACKAGE}/CustomKernels/Custom_Gemm.s"),
    "place": lambda tree: shutil.move(LOGIC, tree.write("projects/gfx950/Equality/a.yaml", "")),
    "name": lambda tree: os.rename(LOGIC, LOGIC.replace("a.yaml", "a_Cijk_SAV.yaml")),
    "revision": lambda tree: tree.write(".yamlcheck.yaml", "revision: 2026-07"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_each_kind_of_change_invalidates_it(tree, change):
    custom(tree)
    assert tree.findings("projects") == []
    CHANGES[change](tree)
    assert tree.findings("projects") == tree.findings("projects", cache=False) != []


def test_another_version_of_yamlcheck_invalidates_it(tree, checked, monkeypatch):
    tree.report(FAULTY)
    monkeypatch.setattr(cache, "_own_digest", lambda: "another")
    tree.report(FAULTY)
    assert checked == [FAULTY, FAULTY]


def test_settings_apply_to_cached_results(tree):
    tree.report(FAULTY)
    tree.write(".yamlcheck.yaml", "select: [dead-row]")
    assert [f.rule for f in tree.findings(FAULTY)] == ["dead-row"]


def test_rules_across_files_see_a_changed_sibling(tree):
    more = tree.write(EQUALITY.replace(".yaml", "_more.yaml"), tree.text(GRID).replace("GridBased", "Equality"))
    assert tree.findings() == []
    tree.edit(GRID, "Device 0050", "Device 0051")
    tree.edit(more, "[256, 256, 1, 256]", "[1024, 1024, 1, 1024]")
    assert [f.rule for f in tree.findings(EQUALITY)] == ["sibling-devices"]
    assert "joined-duplicate-size" in [f.rule for f in tree.findings()]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data.replace(b"error", b"errop"), lambda _: b""]
)
def test_a_damaged_entry_costs_only_time(tree, cache_folder, damage):
    cold = tree.findings(FAULTY)
    (entry,) = cache_folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert tree.findings(FAULTY) == cold


def test_a_cache_that_cannot_be_written_costs_only_time(tree, monkeypatch):
    monkeypatch.setenv("YAMLCHECK_CACHE_DIR", f"{FAULTY}/cache")
    assert tree.report(FAULTY).summary.errors == 5


def test_its_size_is_bounded_and_other_files_are_left_alone(tree, cache_folder, monkeypatch):
    (cache_folder / "precious").write_bytes(b"x" * 20_000)
    monkeypatch.setattr(cache, "MAX_BYTES", 2 * 4096)
    tree.report()
    assert sorted(entry.suffix for entry in cache_folder.iterdir()) == ["", ".result", ".result"]


def test_only_the_package_itself_goes_into_the_key(tmp_path, monkeypatch):
    own = tmp_path / "site-packages/yamlcheck/workspace/cache.py"
    own.parent.mkdir(parents=True)
    monkeypatch.setattr(cache, "__file__", str(own))
    digest = cache._own_digest.__wrapped__
    before = digest()
    (own.parents[2] / "another_package.py").write_text("a = 1")
    assert digest() == before
    (own.parents[1] / "rules.py").write_text("a = 1")
    assert digest() != before
