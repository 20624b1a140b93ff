"""`--generate`, with a toy generator and a real assembler."""

import json
import os

import pytest

from yamlcheck.engine import programs
from yamlcheck.engine.generation import Generation

from ..check.test_selection import commit_all
from ..support import EQUALITY

WRITER = "tensilelite/Tensile/KernelWriterAssembly.py"
PLACE = "KernelWriterAssembly.py:19"
ONLY = {"generate": True, "jobs": 1, "select": ["generation-failed"]}


@pytest.fixture
def toy(old_checkout):
    """Both solutions pass its derivation."""
    if programs.assembler(None) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no assembler: install clang-19 and lld-19")
    old_checkout.edit(EQUALITY, "DepthU: 32", "DepthU: 16")
    return old_checkout


@pytest.fixture
def generated(monkeypatch):
    """The keys of the kernels that were really generated."""
    keys, build = [], Generation.build
    monkeypatch.setattr(Generation, "build", lambda self, key, *a, **k: keys.append(key) or build(self, key, *a, **k))
    return keys


def failures(tree, **settings):
    return [(finding.solution, finding.message) for finding in tree.findings(EQUALITY, **ONLY | settings)]


def plant(tree, statement, condition='kernel["DepthU"] == 16'):
    tree.edit(WRITER, "# planted", f"if {condition}: {statement}")


def test_sound_kernels_pass_and_are_generated_once(toy, generated):
    toy.write("library/copy.yaml", toy.text(EQUALITY).replace("Demo_MT", "Other_MT"))
    for _ in range(2):
        report = toy.report(EQUALITY, "library/copy.yaml", **ONLY)
        assert (report.exit_code, len(generated)) == (0, 2)
        assert any(notice.startswith("generated: 2 distinct kernels, assembled with ") for notice in report.notices)
    plant(toy, "pass")
    assert (failures(toy), len(generated)) == ([], 4)


def test_too_many_registers(toy):
    toy.edit(EQUALITY, "MIWaveTile: [4, 4]", "MIWaveTile: [12, 6]")
    assert failures(toy) == [(0, "the generator gives up: the kernel needs 288 vector registers, and a thread has 256")]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("1 // 0", f"the generator fails at {PLACE}: ZeroDivisionError: "),
        ('raise RuntimeError("total vgpr: 299 not in [0, 256]")', "needs 299 vector registers, and a thread has 256"),
        ('lines.append("v_dream v0 // why")', "the assembler refuses `v_dream v0`: invalid instruction"),
        ('lines += ["v_dream v0"] * 50_000', "the assembler refuses `v_dream v0`: invalid instruction"),
        ('[__import__("time").sleep(60)]', f"the generator fails: it passed the time limit of 3 s at {PLACE}"),
        ('[print("x" * 10**6) for _ in iter(int, 1)]', "it passed the time limit of 3 s"),
        ('__import__("os")._exit(4)', "the generator fails: it ended its process with status 4"),
    ],
)
def test_a_failure_says_which_stage_and_why(toy, statement, message):
    plant(toy, statement)
    ((solution, said),) = failures(toy, engine_timeout=3 if "time limit" in message else None)
    assert (solution, message in said) == (1, True), said


def test_the_generator_is_told_the_assemblers_version(toy):
    plant(toy, 'assert int(__import__("Tensile.Common").Common.globalParameters["AMDClangVersion"][:2]) > 9')
    assert failures(toy) == []


def test_a_generator_that_only_prints_a_lot_passes(toy):
    plant(toy, '[print("x" * 10**6) or __import__("os").write(1, bytes(10**6)) for _ in range(200)]')
    assert failures(toy) == []


def test_one_cause_is_one_finding(toy):
    plant(toy, "1 // 0", "True")
    (finding,) = toy.findings(EQUALITY, **ONLY)
    assert (finding.solution, len(finding.related), finding.message.endswith("(and 1 more like it)")) == (0, 1, True)


def test_a_hand_written_kernel_is_assembled_as_it_is(toy):
    source = "/*\n---\ncustom.config: {}\n...\n*/\ns_endpgm\n"
    kernel = toy.write("tensilelite/Tensile/CustomKernels/Mine.s", source)
    toy.edit(EQUALITY, "  DepthU: 16", "  DepthU: 16\n  CustomKernelName: Mine")
    assert failures(toy) == []
    toy.edit(kernel, "s_endpgm", "s_dream")
    (finding,) = toy.findings(EQUALITY, **ONLY)
    assert (finding.location.source.strip(), "`s_dream`" in finding.message) == ("CustomKernelName: Mine", True)


def test_a_change_generates_its_own_kernels_and_is_blamed_by_parameter(toy, generated):
    plant(toy, "1 // 0")  # an old failure
    commit_all()
    toy.edit(EQUALITY, "MIWaveTile: [4, 4]", "MIWaveTile: [12, 6]")
    (finding,) = toy.findings(EQUALITY, **ONLY, new_since="HEAD")
    assert (finding.solution, finding.location.source.strip(), len(generated)) == (0, "MIWaveTile: [12, 6]", 1)


def test_a_change_of_the_generator_is_blamed_only_for_what_it_breaks(toy, generated):
    plant(toy, "1 // 0")
    commit_all()
    toy.write("tensilelite/Tensile/Tuner.py", "unrelated = True")
    assert (failures(toy, new_since="HEAD"), generated) == ([], [])
    toy.edit(WRITER, '"s_endpgm"', '"s_dream"')
    assert [solution for solution, _ in failures(toy, new_since="HEAD")] == [0]


def test_derive_shows_the_real_registers_and_writes_the_assembly(toy, cli):
    command = "derive", EQUALITY, "--generate", "--solution", 0
    ran = cli(*command, "--set", "MIWaveTile=[4, 2]", "--format", "json", "--assembly", "kernel.s")
    kernel = json.loads(ran.out)["generated"]
    assert (kernel["outcome"], kernel["vgprs"], kernel["sgprs"]) == ("built", 32, 16)
    assert toy.text("kernel.s").endswith("v_mov_b32 v31, 0\ns_endpgm\n")
    assert "built    64 vector registers, 16 scalar registers" in cli(*command).out
    assert cli(*command, "--assembly", EQUALITY).code == 2
    plant(toy, "1 // 0", "True")
    assert cli(*command).code == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--assembler", "absent"], "there is no program absent"),
        (["--assembler", "false"], "cannot build for gfx942 (it exits with 1); install ROCm"),
        (["--engine", "builtin"], "needs the checkout's code, which was not run"),
    ],
)
def test_what_is_missing_is_bad_usage(old_checkout, cli, flags, cause):
    ran = cli(EQUALITY, "--generate", *flags)
    assert (ran.code, cause in ran.err, ran.out) == (2, True, ""), ran.err


def test_without_an_assembler(old_checkout, cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("ROCM_PATH", os.getcwd())
    ran = cli(EQUALITY, "--generate")
    assert (ran.code, "found no assembler" in ran.err, "clang-19 and lld-19" in ran.err) == (2, True, True)


def test_an_assembler_that_does_not_know_the_gpu(toy, cli):
    toy.edit("tensilelite/Tensile/LibraryIO.py", '"gfx1250": (12, 5, 0)', '"gfx1370": (9, 4, 2)')
    toy.edit("tensilelite/Tensile/SolutionStructs.py", 'globalParameters["AsmCaps"][state["ISA"]]["HasMFMA"]', "True")
    ran = cli(toy.edit(EQUALITY, "gfx942", "gfx1370"), "--generate")
    assert (ran.code, "cannot build for gfx1370" in ran.err) == (2, True), ran.err


def test_without_a_checkout_or_its_rocisa(tree, cli, request):
    assert "--generate needs a checkout" in cli(EQUALITY, "--generate").err
    request.getfixturevalue("checkout")
    ran = cli(EQUALITY, "--generate")
    assert (ran.code, "needs the real rocisa" in ran.err, "--engine-python" in ran.err) == (2, True, True)


def test_no_settings_file_names_a_program(old_checkout, cli):
    old_checkout.write(".yamlcheck.yaml", "assembler: ./evil\n")
    assert cli(EQUALITY).code == 2
