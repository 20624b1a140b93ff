"""`yamlcheck CONFIG`: what is reported, where, and for which files."""

import pytest
import yaml

from yamlcheck.tuning.nodes import read_nodes
from yamlcheck.tuning.sizes import Steps

from .conftest import SIZE, forks

E, W = "error", "warning"
FINAL = "      BenchmarkFinalParameters:\n"
BATCHED = "      Batched: true\n"
NINE = "[16, 16, 16, 1, 1, 2, 2, 2, 2]"
GLOBAL = "NumElementsToValidate: 0"
FOR_GFX950 = GLOBAL + "\nLibraryLogic:\n  ArchitectureName: gfx950\n  DeviceNames: {}"

# (the edit, the rule, the severity, the text that is pointed at)
CASES = [
    (forks("SourceSwap: [1]"), "wrong-type", E, "1"),
    (forks("SourceSwap: ['true']"), "config-value", E, "'true'"),
    (forks("SourceSwap: [yes]"), "config-value", E, "yes"),
    (forks("SourceSwap:"), "config-structure", E, "SourceSwap"),
    (forks("WorkGroup: [[16, 15, 3]]"), "config-value", E, "[16, 15, 3]"),
    (forks("VectorWidth: [2]"), "config-unknown-key", E, "VectorWidth"),
    (forks("KernelLanguage: [Assembly]"), "config-repeated", W, "KernelLanguage"),
    (forks("StaggerU: [8, 8]"), "config-repeated", W, "8"),
    (forks("WorkGroup: [[16, 16, 1]]"), "config-overridden", W, "WorkGroup"),
    (forks("Groups: [[{DepthU: 32}, {DepthU: 64}]]"), "config-overridden", W, "DepthU"),
    (forks("Groups: [[{StaggerU: 3}]]"), "config-value", E, "3"),
    (forks("Groups: [[{StaggerU: [0, 3]}]]"), "config-value", E, "3"),
    (forks("Groups: [[{StaggerU: []}]]"), "config-structure", E, "[]"),
    (forks("Groups: [{StaggerU: 0}]"), "config-structure", E, "{StaggerU: 0}"),
    ((NINE, "[16, 16, 16, 1]"), "config-value", W, "[16, 16, 16, 1]"),
    ((NINE, "[7, 7, 7, 1, 1, 1, 1, 1, 1]"), "config-value", W, "[7, 7, 7, 1, 1, 1, 1, 1, 1]"),
    (("ForkParameters", "ForkParamters"), "config-structure", E, "ForkParamters"),
    (("BenchmarkCommonParameters", "BenchmarkCommonParams"), "config-ignored", W, "BenchmarkCommonParams"),
    (("BenchmarkProblems", "BenchmarkProblem"), "config-ignored", W, "BenchmarkProblem"),
    (
        (FINAL, f"      InternalSupportParams: {{UseSFC: true}}\n{FINAL}"),
        "config-structure",
        E,
        "InternalSupportParams",
    ),
    ((FINAL, f"      CustomKernels: [Custom_Gemm]\n{FINAL}"), "unconfirmed", E, "[Custom_Gemm]"),
    (("TransposeA: false", "TransposeA: 0"), "wrong-type", E, "0"),
    (("DestDataType: h", "DestDataType: d"), "config-value", E, "h"),
    ((BATCHED, f"{BATCHED}      UseBias: 1\n"), "config-structure", E, "BenchmarkFinalParameters"),
    ((BATCHED, f"{BATCHED}      ActivationType: all\n"), "config-ignored", W, "all"),
    ((BATCHED, f"{BATCHED}      Activation: true\n"), "config-ignored", W, "true"),
    ((GLOBAL, f"{GLOBAL}\nLibraryLogic: {{ArchitectureName: gfx950}}"), "chip-id", E, "gfx950"),
    ((GLOBAL, FOR_GFX950.format("[Device 0049]")), "chip-id", E, "[Device 0049]"),
    ((GLOBAL, "NumElementsToValdate: 0"), "config-unknown-key", E, "NumElementsToValdate"),
    ((GLOBAL, f"# {GLOBAL}"), "config-structure", E, "GlobalParameters"),
    ((GLOBAL, "KernelTime: 1"), "wrong-type", E, "1"),
    ((GLOBAL, "MinimumRequiredVersion: 4.33.0"), "config-value", E, "4.33.0"),
    ((GLOBAL, f"{GLOBAL}\n  NumElementsToValidate: 1"), "config-repeated", W, "NumElementsToValidate"),
    ((GLOBAL, f"{GLOBAL}\nLibraryLogic: {{DeviceNames: 49}}"), "wrong-type", E, "49"),
    ((SIZE, f"{SIZE}\n        - ProblemSizes: []"), "config-ignored", W, "ProblemSizes"),
    ((SIZE, "Exact: [512, -1, 1, 256]"), "config-size", E, "[512, -1, 1, 256]"),
    ((SIZE, "Exact: {sizes: [1, 1, 1, 1], stride: [1]}"), "config-size", E, "stride"),
    ((SIZE, "Exact: [512, 512, 1, 256, 512, 512, 8, 256]"), "config-odd-size", W, "8"),
    ((SIZE, "Exakt: [512, 512, 1, 256]"), "config-size", E, "Exakt"),
    ((SIZE, "Range: [[64], 128, [1], 0]"), "config-size", E, "128"),
    ((SIZE, "Range: [[64], [64]]"), "config-odd-size", W, "[[64], [64]]"),
    ((SIZE, "Range: [[64, 0, 128], 0, [1], 0]"), "config-size", E, "[64, 0, 128]"),
    ((SIZE, "Range: [[1, 8, -1, 99], 0, [1], 0]"), "config-size", E, "[1, 8, -1, 99]"),
    ((SIZE, "Range: [[1, 1, 10000000000000]]"), "limit-exceeded", E, "[[1, 1, 10000000000000]]"),
    ((GLOBAL, "CEqualD: true", "256]", "256, 512, 600, 512, 256]"), "config-size", E, None),
]


def pointed_at(finding):
    at = finding.location
    return at.source[at.column - 1 : at.end_column - 1]


@pytest.mark.parametrize(("edit", "rule", "severity", "text"), CASES)
def test_one_mistake_gives_one_finding_at_its_place(tree, config, edit, rule, severity, text):
    findings = tree.findings(config(*edit))
    (finding,) = [each for each in findings if each.rule == rule] if rule == "limit-exceeded" else findings
    assert (finding.rule, finding.severity) == (rule, severity)
    assert text in (None, pointed_at(finding))


@pytest.mark.parametrize(
    "edit",
    [
        forks("WorkGroup: [[16, 16, 1], [16, 16, 2]]"),
        forks("Groups: [[{StaggerU: [0, 8], WorkGroup: [16, 16, 2]}, {DepthU: 32}]]"),
        (SIZE, "Range: [[16, 16, 8, 100], [64, 256], [1], 1]"),
        (SIZE, "Exact: {sizes: [64, 64, 1, 64], count: 2}"),
        (FINAL, f"      JoinParameters:\n{FINAL}"),
        ("GlobalParameters:", "shared: &types {DataType: h}\nGlobalParameters:", "  DataType: h\n", "  <<: *types\n"),
    ],
)
def test_what_the_tuner_takes_is_clean(tree, config, edit):
    assert tree.findings(config(*edit)) == []


def test_a_misspelt_name_gets_the_nearest(tree, config):
    assert [each.help for each in tree.findings(config("DepthU", "DepthV"))] == ["did you mean DepthU?"]


def test_an_empty_group_stops_the_tuner_on_any_gpu(tree, config):
    found = {rule: severity for rule, severity, _ in tree.found(config(*forks("Groups: [[]]")))}
    assert found == {"config-empty": W, "config-no-survivor": E}


def test_candidates_are_derived_only_for_a_named_gpu(tree, config):
    path = config("GlobalSplitU: [1]", "GlobalSplitU: [0]")
    assert tree.found(path) == []
    assert "--architecture" in tree.report(path).notices[0]
    assert tree.found(path, architecture="gfx942") == [("config-no-survivor", E, "ForkParameters:")]


def test_a_group_too_large_to_derive_does_not_pass_in_silence(tree, config):
    axes = forks(
        *(f"{key}: {list(range(1, 41))}" for key in ("PrefetchLocalRead", "NumLoadsCoalescedA", "NumLoadsCoalescedB"))
    )
    path = config(*axes, "GlobalSplitU: [1]", "GlobalSplitU: [0]")
    assert tree.found(path, architecture="gfx942") == [("unconfirmed", E, "ForkParameters:")]


def test_in_a_folder_a_config_is_checked_only_on_request(tree, config):
    path = config("DepthU", "DepthV", name="library/tune.yaml")
    tree.write("library/other.yaml", "jobs:\n  GlobalParameters: 1\n")
    for _ in range(2):  # the second time from the cache
        assert (tree.report().summary.skipped, tree.report().exit_code) == (2, 0)
        assert (tree.report(configs=True).summary.skipped, tree.report(configs=True).exit_code) == (1, 1)
        assert tree.report(path).exit_code == 1
        assert tree.report("library/other.yaml").summary.skipped == 1


def test_a_config_may_be_named_like_logic(tree, config):
    assert tree.found(config(name="Cijk_Ailk_Bljk_HHS.yaml")) == []


def test_the_alternate_form_is_read(tree):
    path = tree.write("tune.yaml", "ProblemType: {DataType: s}\nForkParameters:\n- DepthU: [7000]\n")
    assert tree.found(path) == [("config-value", E, "- DepthU: [7000]")]


def test_settings_and_baselines_apply(tree, config, cli):
    path = config("DepthU", "DepthV")
    assert cli(path, "--ignore", "config-unknown-key").code == 0
    assert cli(path, "--write-baseline", "baseline.json").code == 0
    assert cli(path, "--baseline", "baseline.json").code == 0
    tree.edit(path, "GlobalSplitU", "GlobalSplitV")
    assert cli(path, "--baseline", "baseline.json").code == 1


def test_fix_repairs_types_and_nothing_else(tree, config):
    edits = (*forks("SourceSwap: [0, 1]  # both"), "TransposeA: false", "TransposeA: 0", GLOBAL, "KernelTime: 1")
    wanted = tree.text(config(*forks("SourceSwap: [false, true]  # both"), GLOBAL, "KernelTime: true"))
    path = tree.write("tune.yaml", "\ufeff" + tree.text(config(*edits)).replace("\n", "\r\n"))
    assert tree.report(path, fix=True).summary.fixed == 4
    assert tree.text(path) == "\ufeff" + wanted.replace("\n", "\r\n")


def test_fix_leaves_a_value_that_another_key_shares(tree, config):
    before = tree.text(config(*forks("SourceSwap: &both [0, 1]", "1LDSBuffer: *both")))
    assert tree.report("tune.yaml", fix=True).summary.fixed == 0
    assert tree.text("tune.yaml") == before


def test_an_old_checkout_has_its_own_tuner(tree, config, old_checkout):
    def found(*edit):
        return [each[:2] for each in tree.found(config(*edit), tensile_root=old_checkout)]

    assert found(*forks("SourceSwap: [1, no]"), "TransposeA: false", "TransposeA: 0") == []
    assert found(GLOBAL, "MinimumRequiredVersion: 4.14.0\n  Nonsense: 1")[-1] == ("config-ignored", W)
    assert found(*forks("StreamK: [0]")) == [("config-unknown-key", E)]
    assert found(NINE, "[16, 16, 16, 1]") == [("config-value", E)]


def test_custom_kernels_must_exist_and_fit(tree, config):
    stated = "{DataType: h, ComputeDataType: s, HighPrecisionAccumulate: true, Batched: true, TransposeB: %s}"
    for name, transposed in (("Fits", "false"), ("Other", "true")):
        block = f"ProblemType: {stated % transposed}, MatrixInstruction: {NINE}, DepthU: 32"
        tree.write(
            f"kernels/{name}.s",
            f"---\ncustom.config: {{{block}, InternalSupportParams: {{KernArgsVersion: 2}}}}\n...\n",
        )

    def messages(names):
        path = config(FINAL, f"      CustomKernels: {names}\n{FINAL}")
        return [each.message for each in tree.findings(path, custom_kernels="kernels", architecture="gfx942")]

    assert messages("[Fits]") == messages("['*']") == []
    assert messages("[Other]") == ["the kernel Other was written for TransposeB true, not false"]
    assert "no readable .s file" in messages("[Missing]")[0]


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1]\n"
        + "".join(f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)),
        "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40)),
        "BenchmarkProblems:\n- [{DataType: s}, " + "{}, " * 2001 + "]\n",
        "BenchmarkProblems:\n- - {DataType: s}\n  - ForkParameters:\n    - Groups: [[{"
        + ", ".join(f"NonTemporal{x}: [0, 1, 2, 3, 4, 5, 6, 7]" for x in ("A", "B", "C", "D", "E", "WS"))
        + "}]]\n",
    ],
    ids=["aliases", "depth", "groups", "entries"],
)
def test_bombs_are_refused(tree, text):
    path = tree.write("tune.yaml", f"GlobalParameters: {{}}\n{text}")
    assert [each.rule for each in tree.findings(path)] == ["limit-exceeded"]


def test_values_are_typed_as_pyyaml_types_them():
    text = "[010, 0x1F, 0b11, 1_000, 09, 1e3, 1.5e+3, .5, -1., '4', yes, Off, TRUE, y, ~, None, 4.33.0, !!str 5,\n"
    text += "&m {a: 1, b: 2}, {<<: [*m, {b: 3, c: 4}], a: 5, a: 6}]"
    assert repr(read_nodes(text, old_booleans=True).value[:-1]) == repr(yaml.safe_load(text)[:-1])
    assert read_nodes(text, old_booleans=True).value[-1] == yaml.safe_load(text)[-1]


def test_a_tag_makes_a_boolean_of_a_word_that_is_text_without_it():
    values = read_nodes("[yes, !!bool yes, !!bool oFF, !!bool TRUE]", old_booleans=False).value
    assert repr(values) == "['yes', True, False, True]"


def test_a_range_is_counted_as_stepping_through_it_would():
    for steps in (Steps(a, s, g, z) for a in (0, 16) for s in (-3, 0, 5) for g in (-2, 0, 1) for z in (3, 20, 90)):
        count, value, step = 0, steps.start, steps.step
        while value <= steps.end and count < 500:
            count, value, step = count + 1, value + step, step + steps.growth
        assert steps.length() == (None if count == 500 else max(count, 1)), steps


def test_a_chip_id_is_asked_for_only_where_a_gate_reads_it(tree, config, old_checkout):
    assert tree.found(config(GLOBAL, FOR_GFX950.format("[Device 75a0]"))) == []
    assert tree.found(config(GLOBAL, FOR_GFX950.format("[Device 0049]")), tensile_root=old_checkout) == []


def test_the_help_names_a_default_only_if_the_parameter_has_one(config, cli):
    without, with_one = (cli(config(*forks(f"{name}: [[1, 1, 99]]"))).out for name in ("ISA", "WorkGroup"))
    assert "ISA cannot be [1, 1, 99]" in without and "its default" not in without
    assert "its default is [16, 16, 1]" in with_one
