"""An error is true for the checkout around the file, whatever its age and wherever its TensileLite lies."""

import json
from pathlib import Path

import pytest

from yamlcheck.schema.build import Build
from yamlcheck.schema.data_types import DATA_TYPES
from yamlcheck.schema.revisions import base_revision
from yamlcheck.upstream import checkout, survey

from ..check.test_selection import commit_all, git
from ..support import EQUALITY, GFX950, GRID, LISTED

OLD_LETTERS = ("S", "D", "C", "Z", "H", "4xi8", "I", "B", "I8", "I64", "X", "F8", "B8", "F8B8", "B8F8")
PARAMETERS = """
open("ran", "w")
validParameters = {"SourceSwap": [False, True], "ActivationFused": [False, True], "Bygone": [0, 1]}
"""
GLOBALS = """
globalParameters = OrderedDict()
globalParameters["SupportedISA"] = [(9, 4, 0), (9, 4, 1), (9, 4, 2), (12, 0, 0)]
defaultInternalSupportParams = {"KernArgsVersion": 2}
defaultBenchmarkCommonParameters = [{"Bygone": [0]}]
"""
PROBLEM = """
defaultProblemType = {"DataType": 0}
validGEMMTypes = [("H", "H", "S"), ("F8", "H", "S")]
"""
DERIVATION = "class Solution:\n  def assignDerivedParameters(state):\n    pass\n"
DATA_TYPE = f"class DataType:\n  properties = {[{'char': letters} for letters in OLD_LETTERS]}"
EVERY_LAYOUT = {
    "__init__.py": '__version__ = "5.0.0"',
    "Contractions.py": 'fields = ("ActivationFused", "GlobalSplitU", "WorkgroupMappingXCCCheck")',
    "Source/lib/include/Tensile/ContractionSolution.hpp": "struct SizeMapping { size_t globalSplitU = 0; };",
}
FLAT = {
    **EVERY_LAYOUT,
    "Common.py": PARAMETERS + GLOBALS + PROBLEM,
    "SolutionStructs.py": DERIVATION,
    "TensileInstructions/DataType.py": DATA_TYPE,
}
LAYOUTS = {
    "flat": FLAT,
    "half split": {
        **EVERY_LAYOUT,
        "Common/GlobalParameters.py": PARAMETERS + GLOBALS + PROBLEM,
        "SolutionStructs.py": DERIVATION,
        "TensileInstructions/DataType.py": DATA_TYPE,
    },
    "split": {
        **EVERY_LAYOUT,
        "Common/ValidParameters.py": PARAMETERS
        + f"validParameters.update({dict.fromkeys(list(base_revision().defaults)[::-1][:150], -1)})\n"
        + PARAMETERS.replace("validParameters = ", "validParameters.update(").replace("]}", "]})"),
        "Common/GlobalParameters.py": GLOBALS,
        "Common/Architectures.py": "SUPPORTED_ISA = [IsaVersion(9, 4, 0), IsaVersion(9, 4, 1), IsaVersion(9, 4, 2)]",
        "Common/DataType.py": DATA_TYPE,
        "SolutionStructs/Problem.py": PROBLEM,
        "SolutionStructs/Solution.py": DERIVATION,
    },
}
TO_GFX940 = ("gfx942", "gfx940", *("[9, 4, 2]", "[9, 4, 0]") * 2)


def write_package(tree, folder="tensilelite/Tensile", sources=FLAT):
    for name, text in sources.items():
        tree.write(f"{folder}/{name}", text)


def logic(tree, *edits, path="logic/a.yaml"):
    return tree.edit(tree.write(path, tree.text(EQUALITY)), *edits)


def verdicts(tree, path, **settings):
    return [(rule, severity) for rule, severity, _ in tree.found(path, **settings)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (("SourceSwap: true", "SourceSwap: 1"), []),
        (("SourceSwap: true", "ActivationFused: 1"), [("wrong-type", "error")]),
        (("SourceSwap: true", "Bygone: 0"), []),
        (TO_GFX940, []),
        (("XCC: 1", "XCC: 304"), [("xcc-mapping", "error")]),
        (("[4096, 4096, 1, 4096]", "[4096, 4096, 1, 4100]"), [("dead-row", "error")]),
        (("gfx942", "'{Architecture: gfx942, CUCount: 80}'"), [("header-value", "error")]),
        (("MIWaveTile: [4, 4]", "MIWaveTile: [3, 4]"), [("unconfirmed", "error")]),
        (("  DataType: 4", "  DataType: 15"), [("derivation-crash", "error")]),
        (("  Valid: true\n", ""), []),
        (("Valid: true", "Valid: false"), [("stored-invalid", "warning")]),
        (("[9, 4, 2]", "[9, 4, 1]"), [("solution-isa", "warning")]),
    ],
)
def test_only_what_holds_for_an_old_checkout_is_an_error(tree, layout, edits, expected):
    write_package(tree, sources=LAYOUTS[layout])
    assert verdicts(tree, logic(tree, *edits)) == expected
    assert not Path("ran").exists()


def test_latest_tells_what_porting_would_take(tree):
    write_package(tree)
    path = logic(tree, "SourceSwap: true", "SourceSwap: 1", *TO_GFX940)
    assert verdicts(tree, path, revision="latest") == [("retired-gpu", "error"), ("wrong-type", "error")]


def test_a_gpu_that_only_the_checkout_knows_may_be_asked_for(tree, cli):
    write_package(tree)
    tree.edit("tensilelite/Tensile/Common.py", "(12, 0, 0)", "(13, 0, 10)")
    assert [cli(logic(tree), "--architecture", f"gfx942;{gpu}").code for gpu in ("gfx130a", "gfx130b")] == [0, 2]


def test_the_report_says_what_the_checkout_lacks_and_how_to_settle_a_reject(tree):
    write_package(tree)
    report = tree.report(logic(tree, "MIWaveTile: [4, 4]", "MIWaveTile: [3, 4]"))
    (finding,) = report.findings()
    assert report.revisions == ["before 2026-07, from the checkout at tensilelite/Tensile"]
    lacks, stood_in = report.notices
    assert "no type check and no gate" in lacks and "the built-in model stood in" in stood_in
    assert "only the checkout's own code can tell" in finding.help


def test_with_two_checkouts_each_remark_names_its_own(tree):
    for top in "ab":
        write_package(tree, f"{top}/tensilelite/Tensile")
    report = tree.report(logic(tree, path="a/a.yaml"), logic(tree, path="b/b.yaml"))
    assert {notice.partition(":")[0] for notice in report.notices[:-1]} == {
        "a/tensilelite/Tensile",
        "b/tensilelite/Tensile",
    }


def test_a_gpu_that_the_checkout_does_not_list_is_an_error_without_advice_to_delete(tree):
    write_package(tree)
    (finding,) = (each for each in tree.findings(GFX950) if each.rule == "retired-gpu")
    assert (finding.severity, "delete" in finding.help) == ("error", False)


def test_a_dat_field_has_the_type_that_the_checkouts_reader_gives_it(tree):
    path = logic(tree, "GlobalSplitU: 1", "GlobalSplitU: 40000")
    assert ("unloadable-value", "error") in verdicts(tree, path)
    write_package(tree)
    assert ("unloadable-value", "error") not in verdicts(tree, path)


def test_a_value_that_an_old_list_leaves_out_and_todays_has_is_only_a_warning(tree):
    listed = '\nvalidParameters["GlobalSplitUAlgorithm"] = ["SingleBuffer"]'
    write_package(tree, sources={**FLAT, "Common.py": FLAT["Common.py"] + listed})
    for value, severity in (("MultipleBuffer", "warning"), ("NoBuffer", "error")):
        path = logic(tree, "SourceSwap: true", f"GlobalSplitUAlgorithm: {value}")
        assert ("disallowed-value", severity) in verdicts(tree, path)


def test_siblings_may_differ_where_no_gate_compares_them(tree):
    tree.edit(GRID, ", Device 0050", "")
    assert ("sibling-devices", "error") in verdicts(tree, EQUALITY)
    write_package(tree)
    assert verdicts(tree, EQUALITY) == []


def test_what_an_old_loader_does_not_read(tree):
    stray = tree.write("logic/b.yaml", tree.text(LISTED).replace("gfx1250", "gfx1200").rstrip() + "\n- Equality\n")
    assert ("broken-skeleton", "error") in verdicts(tree, stray)
    write_package(tree, sources={**FLAT, "LibraryIO.py": "def parse(data): return data[:12]"})
    assert ("broken-skeleton", "error") not in verdicts(tree, stray)
    assert verdicts(tree, logic(tree)) == [("header-value", "error")]


def test_the_library_type_stands_where_the_checkouts_loader_reads_it(tree):
    usual = tree.write("logic/a.yaml", tree.text(LISTED))
    *items, library_type = tree.text(LISTED).splitlines(keepends=True)
    late = tree.write("logic/b.yaml", "".join([*items, "- null\n", library_type]))
    for loader, refused in (("keys = []", late), ('keys = ["Fp16AltImpl"]', usual)):
        write_package(tree, sources={**FLAT, "LibraryIO.py": loader})
        assert [f.location.path for f in tree.findings(usual, late) if f.rule == "shifted-list"] == [refused]


def test_an_old_kernel_config_may_have_an_instruction_of_nine_numbers(tree):
    path = logic(tree, "  DepthU: 64", "  CustomKernelName: Custom_Gemm\n  DepthU: 64")
    config = "custom.config:\n  MatrixInstruction: [16, 16, 16, 1, 1, 4, 4, 2, 2]\n"
    support = "  InternalSupportParams: {KernArgsVersion: 0}\n"
    tree.write("kernels/Custom_Gemm.s", f"Custom_Gemm:\n---\n{config}{support}...\n")
    assert ("custom-kernel", "error") in verdicts(tree, path, custom_kernels="kernels")
    write_package(tree)
    assert verdicts(tree, path, custom_kernels="kernels") == []


@pytest.mark.parametrize(("gpu", "numbers"), [("gfx942", [11, 0, 12]), ("gfx1200", [15, 0, 16])])
def test_the_one_fp8_of_an_old_checkout_is_the_gpus_own(gpu, numbers):
    build = Build(type_letters=OLD_LETTERS)
    written = {"DataType": 11, "UseBias": 11, "BiasDataTypeList": [0, "b8"]}
    expected = {"DataType": numbers[0], "UseBias": 11, "BiasDataTypeList": numbers[1:]}
    assert build.todays_problem_type(written, gpu) == expected
    assert build.number_of(DATA_TYPES[numbers[0]]) == 11


def test_advice_names_the_checkouts_type_numbers(tree):
    letters = (*OLD_LETTERS, "F8N", "B8N", "F8B8N", "B8F8N")
    types = f"class DataType:\n  properties = {[{'char': each} for each in letters]}"
    write_package(tree, sources={**FLAT, "TensileInstructions/DataType.py": types})
    (finding,) = (
        f for f in tree.findings(logic(tree, "  DataType: 4", "  DataType: 11")) if f.rule == "gpu-capability"
    )
    assert (finding.message.startswith("type 11 is Float8,"), "type 15" in finding.help) == (True, True)


def test_a_type_that_only_the_checkout_knows_is_unconfirmed(tree):
    write_package(tree, sources={**FLAT, "TensileInstructions/DataType.py": DATA_TYPE[:-1] + ", {'char': 'I2'}]"})
    assert verdicts(tree, logic(tree, "  DataType: 4", "  DataType: 15")) == [("unconfirmed", "error")]


def hipsparselt(tree, pin="0123456789abcdef"):
    tree.write("sparse/tensilelite_tag.txt", f"{pin}\r\n")
    tree.write("sparse/CMakeLists.txt", 'set(TARGETS "gfx940;gfx942")\nfile(STRINGS "tensilelite_tag.txt" tag)')
    return logic(tree, "SourceSwap: true", "SourceSwap: 1\n  Bygone: 0", *TO_GFX940, path="sparse/library/a.yaml")


def test_hipsparselt_is_held_against_what_its_build_has_installed(tree):
    write_package(tree, "sparse/build/release/virtualenv/lib/python3.10/site-packages/Tensile")
    assert tree.findings(hipsparselt(tree)) == []


def test_hipsparselt_is_held_against_the_pinned_commit_of_a_clone_beside_it(tree, monkeypatch):
    write_package(tree, "hipBLASLt-clone/tensilelite/Tensile")
    with monkeypatch.context() as patch:
        patch.chdir("hipBLASLt-clone")
        commit_all()
        git("tag", "pinned")
        tree.edit("tensilelite/Tensile/Common.py", "(9, 4, 0), ", "")
    report = tree.report(hipsparselt(tree, "pinned"))
    assert (list(report.findings()), "which hipSPARSELt pins" in report.revisions[0]) == ([], True)


def test_hipsparselt_alone_is_still_an_old_checkout(tree):
    report = tree.report(hipsparselt(tree))
    assert [finding.rule for finding in report.findings()] == ["unknown-key"]
    assert "hipBLASLt 0123456789ab, which was not found" in report.revisions[0]


def test_a_tag_file_that_the_build_does_not_read_counts_for_nothing(tree):
    path = hipsparselt(tree)
    tree.write("sparse/CMakeLists.txt", "add_subdirectory(library)")
    assert ("wrong-type", "error") in verdicts(tree, path)


def test_derive_follows_the_checkout(tree, cli):
    write_package(tree)
    path = logic(tree, "MIWaveTile: [4, 4]", "MIWaveTile: [3, 4]")
    lines = cli("derive", "--format", "json", path).out.splitlines()
    assert [json.loads(line)["outcome"] for line in lines] == ["unconfirmed", "accepted"]


def test_the_sources_are_parsed_once_for_all_runs(tree, monkeypatch):
    write_package(tree)
    monkeypatch.setattr(checkout, "_known", {})
    first = tree.report(logic(tree)).revisions
    monkeypatch.setattr(checkout, "_known", {})
    monkeypatch.setattr(survey, "survey", pytest.fail)
    assert tree.report(logic(tree, "XCC: 1", "XCC: 2")).revisions == first
