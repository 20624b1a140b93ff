"""No flag destroys a file."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from ..support import COMMAND, EQUALITY, FAULTY, FIXTURES, KERNELS, LISTED

PRECIOUS = {
    "mapping.yaml": lambda tree: tree.text(EQUALITY),
    "list.yaml.orig": lambda tree: tree.text(LISTED),
    "saved.txt": lambda tree: "\ufeff" + tree.text(EQUALITY).replace("\n", "\r\n"),
    "as.json": lambda tree: json.dumps(yaml.safe_load(tree.text(LISTED))),
    "conflict.yaml": lambda tree: "<<<<<<< HEAD\n[",
    "tune.cfg": lambda tree: "# a sweep\nGlobalParameters:\n  NumWarmups: 1\n",
    ".yamlcheck.yaml": lambda tree: "ignore: [dead-row]\n",
}


@pytest.mark.parametrize("flag", ["--output", "--write-baseline"])
@pytest.mark.parametrize("name", PRECIOUS)
def test_a_forgotten_name_costs_no_file(tree, cli, flag, name):
    content = PRECIOUS[name](tree)
    ran = cli("--format", "json", flag, tree.write(name, content), FAULTY)
    assert (ran.code, name in ran.err, tree.text(name)) == (2, True, content)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_a_checked_file_is_refused_before_anything_is_repaired(tree, cli, link):
    link(tree.write("empty.txt", ""), "out")
    before = tree.text(FAULTY)
    assert cli("--fix", "-o", "out", "empty.txt", FAULTY).code == 2
    assert (tree.text("empty.txt"), tree.text(FAULTY)) == ("", before)


@pytest.mark.parametrize("format", ["text", "json", "sarif", "github", "junit", "markdown"])
def test_a_report_replaces_a_report(tree, cli, format):
    tree.edit(FAULTY, "MinimumRequiredVersion: ", "MinimumRequiredVersion: x")
    assert [cli("--format", format, "-o", "out", FAULTY).code for _ in range(2)] == [1, 1]


def test_a_report_does_not_replace_a_baseline(tree, cli):
    assert cli("faulty", "--write-baseline", "b.json", "-o", "./b.json").code == 2
    assert cli("faulty", "--write-baseline", "b.json").code == 0
    assert "which is a baseline" in cli("faulty", "-o", "b.json").err
    tree.write("b.json", json.dumps(json.loads(tree.text("b.json")), sort_keys=True))
    assert "which is a baseline" in cli("faulty", "-o", "b.json").err


@pytest.mark.parametrize("name", ["kernels/Custom_Gemm.s", "tensilelite/tensilelite/SolutionStructs/Solution.py"])
def test_a_report_does_not_replace_a_source_that_the_run_reads(tree, cli, name):
    shutil.copytree(KERNELS, "kernels")
    shutil.copytree(FIXTURES / "checkout" / "tensilelite", "tensilelite")
    before = tree.text(name)
    assert (cli("faulty", "--custom-kernels", "kernels", "-o", name).code, tree.text(name)) == (2, before)


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a file away")
def test_fix_keeps_the_owner_and_the_mode(tree):
    os.chown(FAULTY, 1234, 5678)
    os.chmod(FAULTY, 0o640)
    os.utime(FAULTY, (0, 0))
    assert tree.report(FAULTY, fix=True).summary.fixed == 2
    status = os.stat(FAULTY)
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777, status.st_mtime > 0) == (1234, 5678, 0o640, True)


def test_fix_leaves_hard_links_together_and_says_so(tree):
    os.link(FAULTY, "twin.yaml")
    report = tree.report(FAULTY, fix=True)
    assert (report.summary.fixed, Path("twin.yaml").samefile(FAULTY)) == (0, True)
    assert "2 hard links" in report.notices[0]


@pytest.mark.parametrize(("path", "code"), [(EQUALITY, 0), ("missing.yaml", 2)])
def test_a_closed_standard_error_does_not_change_the_exit_code(tree, path, code):
    ran = subprocess.run(["sh", "-c", '"$@" 2>&-', "sh", *COMMAND, path], capture_output=True, timeout=300)
    assert (ran.returncode, b"missing" in ran.stdout) == (code, False)


def test_derive_needs_a_solution(tree, cli):
    document = yaml.safe_load(tree.text(EQUALITY)) | {"Solutions": [], "ExactLogic": []}
    for path in (tree.write("none.yaml", yaml.dump(document)), tree.write("other.yaml", "a: 1")):
        assert cli("derive", path)[::2] == (2, "yamlcheck: there is no solution to derive\n")


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "saved",
    [
        lambda content: json.dumps({"$schema": "baseline.schema.json", **content}),
        lambda content: yaml.dump(content),
        lambda content: "# accepted\n" + yaml.dump(content, default_flow_style=True),
    ],
)
def test_a_report_does_not_replace_the_baseline_in_use_however_it_is_saved(tree, cli, saved, named):
    tree.report("faulty", write_baseline="b.json")
    before = tree.text(tree.write("b.json", saved(json.loads(tree.text("b.json")))))
    tree.write(".yamlcheck.yaml", "" if named else "baseline: b.json")
    assert (cli("faulty", "-o", "b.json", *["--baseline", "b.json"] * named).code, tree.text("b.json")) == (2, before)
