"""Types, launch shape, derivation and the gate's checks: one mistake, one finding, at its line."""

import pytest

from ..support import EQUALITY, FAULTY, FIXTURES, KERNELS, LISTED

SHAPE = "WorkGroup: [32, 8, 1]"
XCC = "WorkGroupMappingXCC: 1"
LAST = "  GlobalSplitU: 1"


def added(*lines):
    return LAST, "\n  ".join([LAST, *lines])


@pytest.mark.parametrize(
    ("edit", "rule", "severity"),
    [
        (("SourceSwap: true", "SourceSwap: 1"), "wrong-type", "error"),
        (added("GlobalReadPerMfma: 1"), "wrong-type", "error"),
        (("UseBeta: true", "UseBeta: null"), "wrong-type", "error"),
        (("UseBias: 1", "UseBias: ''"), "wrong-type", "error"),
        (("DepthU: 64", "DepthU: null"), "wrong-type", "error"),
        (added("InternalSupportParams: {SupportUserGSU: 1}"), "unloadable-value", "error"),
        (added("ThreadTile: [4, true]"), "unloadable-value", "error"),
        (added("StaggerU: -4"), "unloadable-value", "error"),
        ((XCC, "WorkGroupMappingXCC: 0"), "xcc-mapping", "error"),
        ((XCC, "WorkGroupMappingXCC: 86"), "xcc-mapping", "error"),
        ((XCC, "WorkGroupMappingXCC: -1"), "rejected-solution", "error"),
        ((SHAPE, "WorkGroup: [8, 0, 1]"), "workgroup-size", "error"),
        ((SHAPE, "WorkGroup: [a, 8, 1]"), "unloadable-value", "error"),
        (added("DirectToVgprB: no"), "wrong-type", "error"),
        (("MatrixInstK: 16", "MatrixInstK: null"), "matrix-instruction", "error"),
        (added("InternalSupportParams: {KernArgVersion: 2}"), "unknown-key", "error"),
        (("UseBeta: true", "UseBeta: true\n  ActivationType: hipblastl_all"), "disallowed-value", "error"),
        (("  TransposeLDS: 1", "  TransposeLDS: 1\n  UseCustomMainLoopSchedule: 1"), "rejected-solution", "error"),
        ((SHAPE, "WorkGroup: [32, 8]"), "workgroup-size", "error"),
        ((SHAPE, "WorkGroup: [64, 32, 1]"), "workgroup-size", "error"),
        (("WavefrontSize: 64", "WavefrontSize: 16"), "wavefront-size", "error"),
        (("WavefrontSize: 64", "WavefrontSize: 32"), "wavefront-size", "error"),
        (("DepthU: 64", "DepthU: 1024"), "rejected-solution", "error"),
        (added("UseCustomMainLoopSchedule: 1"), "rejected-solution", "error"),
        (("DestDataType: 4", "DestDataType: 99"), "derivation-crash", "error"),
        (added("AssertRowsDivisible: 4"), "unknown-assertion", "error"),
        (added("RowMultiple: 4"), "unknown-assertion", "error"),
        (added("AssertFree0ElementMultiple: 0"), "disallowed-value", "error"),
        (added("MagicDivAlg: 7"), "disallowed-value", "warning"),
        (added("GlobalSplitU: 1"), "duplicate-key", "warning"),
        (added("InternalSupportParams: {UseSFC: true, UseSFC: false}"), "duplicate-key", "error"),
        (("ISA: [9, 4, 2]", "ISA: [9, 0, 10]"), "solution-isa", "warning"),
        (("ISA: [9, 4, 2]", "ISA: [9, 4, 1]"), "solution-isa", "error"),
        (("MatrixInstK: 16", "MatrixInstK: 8"), "matrix-instruction", "error"),
        (("MatrixInstBM: 1", "MatrixInstBM: 2"), "matrix-instruction", "error"),
        (("MIBlock: [16, 16, 16, 1, 1, 1]", "MIBlock: [16, 16, 16, 2, 1, 1]"), "matrix-instruction", "error"),
        (("Instruction: [16, 16, 16, 1]", "Instruction: [16, 16, 12, 1]"), "matrix-instruction", "error"),
        (added("MIInputPerThreadMetadata: 2"), "matrix-instruction", "error"),
    ],
)
def test_one_mistake_gives_one_finding_on_its_line(tree, edit, rule, severity):
    ((found_rule, found_severity, line),) = tree.found(tree.edit(EQUALITY, *edit))
    assert (found_rule, found_severity) == (rule, severity)
    assert line.endswith(edit[1].splitlines()[-1].strip())


@pytest.mark.parametrize(
    "edit",
    [
        ("DepthU: 64", "DepthU: '64'"),
        (XCC, "WorkGroupMappingXCC: 32"),
        ("WavefrontSize: 64", "WavefrontSize: -1"),
        added("StaggerUStride: 4096"),
        added("SwInstructionPrefetch: 1"),
        added("SwInstructionPrefetch: true"),
        added("LdsNumBytes: 1", "_DepthU: 7"),
    ],
)
def test_no_false_alarm(tree, edit):
    assert tree.found(tree.edit(EQUALITY, *edit)) == []


def test_every_kernel_family_is_clean(tree):
    assert tree.findings(FIXTURES / "kernels") == []


def test_a_non_square_instruction_may_be_stored_swapped(tree):
    square = "[16, 16, 32, 1]\n    MatrixInstM: 16\n    MatrixInstN: 16\n    MatrixInstK: 32"
    swapped = "[32, 16, 128, 1]\n    MatrixInstM: 16\n    MatrixInstN: 32\n    MatrixInstK: 128"
    tree.edit(LISTED, "DataType: 7", "DataType: 21")
    tree.edit(LISTED, square, swapped, "[16, 16, 32, 1, 1", "[32, 16, 128, 1, 1", "PerThread: 16", "PerThread: 128")
    assert [f.key for f in tree.findings(LISTED, select=["matrix-instruction"])] == ["MatrixInstM"]
    tree.edit(LISTED, "    DepthU", "    SourceSwap: true\n    DepthU")
    assert tree.findings(LISTED, select=["matrix-instruction"]) == []


@pytest.mark.parametrize(
    ("edit", "breaks_load"),
    [
        (added("UseCustomMainLoopSchedule: false"), True),
        (added("GlobalSplitUCoalesced: 0"), True),
        (("UseBias: 1", "UseBias: true"), True),
        (added("UseCustomMainLoopSchedule: -1.0"), False),  # the derivation replaces it
        (added("AssertFree0ElementMultiple: true"), False),  # a multiple of 1 is not written
        (added("DirectToVgprA: 0"), False),
        (("TransposeA: true", "TransposeA: 1"), False),
    ],
)
def test_the_grade_of_a_mismatch(tree, edit, breaks_load):
    (finding,) = tree.findings(tree.edit(EQUALITY, *edit))
    assert (finding.breaks_load, "std::bad_cast" in finding.message) == (breaks_load, breaks_load)


def test_an_inherited_mismatch_is_shown_once_and_counted_for_each_solution(tree):
    report = tree.report(tree.edit(EQUALITY, "TransposeLDS: 1", "TransposeLDS: true"))
    assert [(f.location.line, f.solution) for f in report.findings()] == [(19, None)]
    assert [row[:7] for row in report.mismatches] == [("solution", "TransposeLDS", "bool", ("int",), 2, 1, ("True",))]


def test_a_default_that_no_solution_inherits_is_only_a_warning(tree):
    tree.edit(EQUALITY, "  TransposeLDS: 1", "  TransposeLDS: 1\n  SourceSwap: 0")
    assert tree.found(EQUALITY) == [("wrong-type", "warning", "SourceSwap: 0")]


def test_types_are_checked_again_after_derivation(tree):
    tree.edit(EQUALITY, "MIInputPerThread: 4", "MIInputPerThread: 4.0", "LocalReadVectorWidth: 8", "TransposeLDS: 0")
    assert "after derivation, LocalReadVectorWidthA takes int" in tree.findings(EQUALITY)[0].message


@pytest.mark.parametrize("folder", ["aldebaran/38CU/Equality", "gfx942_38cu/a/b/c/d"])
def test_the_cu_count_of_a_folder_holds_for_a_run_on_one_file(tree, folder, monkeypatch):
    path = tree.move(tree.edit(EQUALITY, XCC, "WorkGroupMappingXCC: 4"), folder)
    monkeypatch.chdir(path.rpartition("/")[0])
    (finding,) = tree.findings(path.rpartition("/")[2], select=["xcc-mapping"])
    assert finding.help == "legal here: 1 or 2"


def test_xcc_must_divide_its_group(tree):
    (finding,) = tree.findings(tree.edit(EQUALITY, XCC, "WorkGroupMappingXCC: 8\n  WorkGroupMappingXCCGroup: 76"))
    assert (finding.related[0].source.strip(), finding.help) == (
        "WorkGroupMappingXCCGroup: 76",
        "legal here: 1, 2 or 4",
    )


@pytest.mark.parametrize(
    ("edit", "silence"),
    [
        ((), None),
        (added("NoReject: true"), "NoReject"),
        (("- SolutionIndex: 0\n ", "-"), "without a SolutionIndex"),
    ],
)
def test_a_silent_reject_is_an_error_that_says_so(tree, edit, silence):
    (finding,) = tree.findings(tree.edit(EQUALITY, "DepthU: 64", "DepthU: 1024", *edit))
    assert (finding.severity, finding.reject) == ("error", "lds-limit")
    assert (silence in finding.message.partition("(silent: ")[2]) if silence else "silent" not in finding.message


def test_a_depth_search_that_recovers_is_no_error(tree):
    (indexed,) = tree.findings(tree.edit(EQUALITY, "DepthU: 64", "DepthU: -1"))
    (unindexed,) = tree.findings(tree.edit(EQUALITY, "- SolutionIndex: 0\n ", "-"))
    assert (indexed.severity, unindexed.severity) == ("error", "warning")
    assert "write DepthU: 64" in indexed.help


def test_a_reject_offers_values_that_the_derivation_accepts(tree):
    (finding,) = tree.findings(FAULTY, select=["lds-limit"])
    assert finding.suggestions == (("DepthU", 64), ("DepthU", 128))
    assert finding.help.endswith("accepted with DepthU: 64 or 128")


def test_a_consequence_is_reported_when_its_cause_is_switched_off(tree):
    tree.edit(EQUALITY, "DepthU: 64", "DepthU: null")
    assert [rule for rule, *_ in tree.found(EQUALITY, ignore=["wrong-type"])] == ["derivation-crash"]


def test_a_misspelt_key_gets_the_nearest_name(tree):
    (finding,) = tree.findings(tree.edit(EQUALITY, *added("StagerUMapping: 1")))
    assert finding.help == "did you mean StaggerUMapping?"


def test_a_newer_key_is_unknown_to_the_july_revision(tree):
    tree.edit(LISTED, "    DepthU", "    TDMPlusLdsBuf: 0\n    DepthU")
    assert (tree.found(LISTED), tree.found(LISTED, revision="2026-07")[0][0]) == ([], "unknown-key")


def test_unconfirmed_solutions_are_one_error_for_each_cause(tree):
    report = tree.report(
        tree.write("a.yaml", tree.text(EQUALITY).replace("gfx942", "gfx1399").replace("9, 4, 2", "13, 9, 9"))
    )
    assert [(f.rule, f.location.line) for f in report.findings()] == [("unconfirmed", 3)]
    assert (report.summary.unconfirmed, report.exit_code) == (2, 1)


@pytest.mark.parametrize(("revision", "lines"), [("latest", 1), ("2026-07", 0), ("auto", 0)])
def test_a_pinned_argument_layout_is_wrong_only_under_a_known_newer_revision(tree, revision, lines):
    tree.edit(EQUALITY, "  TransposeLDS: 1", "  TransposeLDS: 1\n  InternalSupportParams: {KernArgsVersion: 2}")
    assert [f.rule for f in tree.findings(EQUALITY, revision=revision)] == ["stale-argument-layout"] * lines


@pytest.mark.parametrize(
    ("old", "new", "rule", "told"),
    [
        ("StaggerU: 0", "StaggerU: 3", "custom-kernel", "not allowed"),
        ("StaggerU: 0", "NoReject: 1", "custom-kernel", "type bool"),
        ("StaggerU: 0", "MatrixInstruction: [16, 16, 16, 1, 1, 4, 4, 2, 2]", "custom-kernel", "four entries"),
        ("StaggerU: 0", "StaggerU: [", "custom-kernel", "cannot be read"),
        ("StaggerU: 0", "StaggerU: !!python/name:os.system", "custom-kernel", "cannot be read"),
        ("{KernArgsVersion: 2}", "{}", "custom-kernel", "KernArgsVersion"),
        ("Version: 2}", "Version: 2, SupportUserGSU: 1}", "custom-kernel", "fails to load"),
        ("custom.config", "other", "custom-kernel", "no custom.config"),
        ("DataType: h", "DataType: b", "custom-kernel-problem", "DataType b, not Half"),
        ("StaggerU: 0", "DepthU: 1024", "rejected-solution", "LDS"),
    ],
)
def test_a_kernels_config_is_checked_and_laid_over_its_solution(tree, old, new, rule, told):
    tree.write("kernels/deep/Custom_Gemm.s", (KERNELS / "Custom_Gemm.s").read_text().replace(old, new))
    (finding,) = tree.findings(
        tree.edit(EQUALITY, *added("CustomKernelName: Custom_Gemm")), custom_kernels="kernels", revision="2026-07"
    )
    assert (finding.rule, finding.location.source.strip()) == (rule, "CustomKernelName: Custom_Gemm")
    assert told in finding.message


def test_a_broken_problem_type_is_the_only_error_of_a_sparse_file(tree):
    tree.write("a.yaml", (FIXTURES / "kernels" / "sparse.yaml").read_text())
    assert tree.found(tree.edit("a.yaml", "GEMM\n", "GEM\n")) == [("derivation-crash", "error", "OperationType: GEM")]


def test_a_retired_isa_is_an_error_under_an_unknown_gpu(tree):
    tree.write("a.yaml", tree.text(LISTED).replace("gfx1250", "gfx1399").replace("12, 5, 0", "9, 4, 0"))
    assert ("solution-isa", "error", "ISA: [9, 4, 0]") in tree.found("a.yaml")


@pytest.mark.parametrize(("threads", "rules"), [(16, []), (64, ["workgroup-size"])])
def test_a_described_kernel_must_fit_a_workgroup(tree, threads, rules):
    mapping = (
        f"{{name: K, macrotile: [128, 128, 64], threads: [64, {threads}, 1], grid: [TilesX, TilesY, Batch], args: []}}"
    )
    assert [f.rule for f in tree.findings(tree.edit(EQUALITY, *added(f"CustomKernel: {mapping}")))] == rules
