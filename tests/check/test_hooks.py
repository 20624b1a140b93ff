"""The hooks of `.pre-commit-hooks.yaml`, run by pre-commit itself."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from ..support import COMMAND, EQUALITY, FAULTY, FIXTURES, GRID, KERNELS, REPOSITORY
from .test_selection import commit_all, git

HOOKS = {hook["id"]: hook for hook in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())}
PACKAGE = "tensilelite/tensilelite"
KERNEL = f"{PACKAGE}/CustomKernels/Custom_Gemm.s"
MISTAKE = ("Valid: true", "Valid: false")
GATES = ["yamlcheck", "yamlcheck-new"]


def configure(tree, id, *, exclude="^$", **overrides):
    """The hook as it is published, but that it runs this yamlcheck and installs none."""
    entry = shlex.join([*COMMAND, *HOOKS[id]["entry"].split()[1:]])
    hook = HOOKS[id] | {"entry": entry, "language": "system", "additional_dependencies": []} | overrides
    tree.write(
        ".pre-commit-config.yaml", yaml.dump({"exclude": exclude, "repos": [{"repo": "local", "hooks": [hook]}]})
    )


@pytest.fixture
def pre_commit(tree, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))

    def run(*arguments):
        done = subprocess.run([sys.executable, "-m", "pre_commit", *arguments], capture_output=True, text=True)
        return done.stdout if done.returncode else ""

    return run


def with_a_kernel(tree):
    shutil.copytree(FIXTURES / "checkout/tensilelite", "tensilelite")
    shutil.copytree(KERNELS, os.path.dirname(KERNEL))
    tree.edit(EQUALITY, "  Valid:", "  CustomKernelName: Custom_Gemm\n  Valid:")


@pytest.mark.parametrize("id", GATES)
def test_a_deleted_kernel_fails_the_commit(tree, pre_commit, id):
    with_a_kernel(tree)
    configure(tree, id)
    commit_all()
    git("rm", KERNEL)
    assert "error[custom-kernel]" in pre_commit("run")


@pytest.mark.parametrize("id", GATES)
def test_logic_that_pre_commit_excludes_is_judged_here_and_in_ci(tree, pre_commit, id):
    path = tree.write(f"projects/hipsparselt/{EQUALITY}", tree.text(EQUALITY))
    tree.write("projects/rocblas/library/src/blas3/Tensile/Logic/a.yaml", "classic")
    configure(tree, id, exclude="projects/hipsparselt/.*")
    commit_all()
    tree.edit(path, *MISTAKE)
    git("add", path)
    assert "stored-invalid" in pre_commit("run")
    git("commit", "-m", "bad")
    assert "stored-invalid" in pre_commit("run", "--all-files")
    tree.write("projects/rocblas/library/src/blas3/Tensile/Logic/a.yaml", "[")
    git("commit", "-am", "not ours")
    assert pre_commit("run") == ""
    assert "stored-invalid" in pre_commit("run", "--from-ref", "HEAD~2", "--to-ref", "HEAD")


@pytest.mark.parametrize(("id", "arguments"), [("yamlcheck-derivation", []), ("yamlcheck-new", ["--engine=checkout"])])
def test_an_edit_of_any_module_that_the_derivation_imports_is_judged(tree, pre_commit, id, arguments):
    shutil.copytree(FIXTURES / "checkout/tensilelite", "tensilelite")
    module = tree.write(f"{PACKAGE}/Activation.py", "LEAST = 0\n")
    imported = "from ..Activation import LEAST\nfrom .Problem"
    tree.edit(f"{PACKAGE}/SolutionStructs/Solution.py", "from .Problem", imported, "< 4 *", "< LEAST *")
    configure(tree, id, args=arguments)
    commit_all()
    git("add", tree.write(module, "LEAST = 4\n"))
    assert "the loop needs four iterations" in pre_commit("run")


def test_git_commit_judges_what_it_commits_and_nothing_else(tree, pre_commit):
    configure(tree, "yamlcheck-new")
    commit_all()
    assert pre_commit("install") == ""
    git("add", tree.write("library/staged.yaml", tree.text(FAULTY)))
    tree.write("library/untracked.yaml", tree.text(FAULTY))
    git("commit", "-m", "good", tree.edit(GRID, "0.0", "1.0"))
    with pytest.raises(subprocess.CalledProcessError) as failed:
        git("commit", "-m", "bad")
    assert (b"staged.yaml" in failed.value.stderr, b"untracked" in failed.value.stderr) == (True, False)


def test_an_entry_that_chooses_its_own_files_still_does(tree, pre_commit):
    configure(tree, "yamlcheck", pass_filenames=False, args=["--changed-since", "HEAD", "faulty"])
    commit_all()
    assert pre_commit("run") == ""
    git("add", tree.edit(FAULTY, *MISTAKE))
    assert "xcc-mapping" in pre_commit("run")


def test_only_the_hook_for_all_findings_reports_the_old_ones_of_an_edited_file(tree, cli):
    path = tree.move(FAULTY, "aquavanjaram/gfx942_38cu/Equality")
    commit_all()
    git("add", tree.edit(GRID, "0.0", "1.0"))
    assert cli("--hook", "all").code == 0
    git("add", tree.write(path, tree.text(path) + "# edited\n"))
    assert (cli("--hook", "all").code, cli("--hook", "new").code) == (1, 0)


def test_fixing_touches_only_the_edited_files(tree, cli):
    with_a_kernel(tree)
    tree.edit(EQUALITY, "UseBeta: true", "UseBeta: 1", "  Valid: true", "  Valid: true\n  Valid: true")
    commit_all()
    before = tree.text(EQUALITY), tree.text(GRID)
    tree.edit(GRID, "  Valid: true", "  Valid: true\n  Valid: true")
    tree.write(KERNEL, tree.text(KERNEL) + "// edited\n")
    cli("--hook", "all", "--fix")
    assert (tree.text(EQUALITY), tree.text(GRID)) == before


def test_a_kernel_that_is_not_added_does_not_count(tree, cli):
    with_a_kernel(tree)
    commit_all()
    git("rm", "--cached", KERNEL)
    ran = cli("--hook", "new")
    assert (ran.code, f"needs {KERNEL}, which is not added to git" in ran.err) == (2, True)


def test_a_range_that_is_not_checked_out_is_refused(tree, cli, monkeypatch):
    commit_all()
    tree.edit(EQUALITY, *MISTAKE)
    git("commit", "-am", "bad")
    git("tag", "pushed")
    git("checkout", "HEAD^")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "pushed")
    assert cli("--hook", "new").code == 2
