"""Bench lines and logs."""

import json

import pytest

from yamlcheck import UsageError
from yamlcheck.lookup.hardware import device_of
from yamlcheck.search import bench

from ..support import EQUALITY, GRID

SIZE = "hipblaslt-bench -m 8 -n 16 -k 32"
LOGGED = (
    "hipblaslt-bench --api_method c -m {} -n {} -k {} --lda {} --alpha 1.000000 --beta 0.000000 --transA T --transB N "
    "--batch_count 1 --scaleA 0 --scaleB 0   --a_type f16_r --b_type f16_r --c_type f16_r --d_type f16_r "
    "--scale_type f32_r --bias_type non-supported type --compute_type f32_r --algo_method index --solution_index -1 "
    "--activation_type none --any_stride --rotating 0"
)


def parse_bench(command, fp8):
    return bench.parse_bench(command, device_of("gfx942" if fp8 == "fnuz" else "gfx950"))


def logged(m, n, k):
    return LOGGED.format(m, n, k, k)


@pytest.mark.parametrize(
    ("flags", "fp8", "name"),
    [
        ("", None, "NN HHS"),
        ("--transA=T --transB c -r f32_c", None, "TC CCC"),
        ("--transA C -r bf16_r --d_type f32_r", None, "TN BSS"),
        ("-r f32_r --compute_type xf32_r", None, "NN SSS xf32"),
        ("-r i8_r --d_type i32_r --compute_type i32_r", None, "NN I8II"),
        ("--a_type f8_r --b_type bf8_r --scaleA --scaleB", "fnuz", "NN F8NB8NHS SAB"),
        ("--a_type f8_fnuz_r --b_type f8_fnuz_r --scaleA 2 --scaleB 1 --scaleC 0", "fnuz", "NN F8NHS SABV"),
        ("--a_type f8_r --b_type f8_r --scaleA 3 --scaleB 6 --scaleD", "ocp", "NN F8HS MXAE8B32 MXBF8B16 SCD"),
        ("--a_type f8_r --compute_type f32_f16_r", "fnuz", "NN F8NH_HHS"),
        ("--compute_input_typeA f8_r --compute_input_typeB f8_r", "ocp", "NN HH_F8HS"),
        ("--gradient --bias_vector --bias_source b --swizzleA", None, "NN HHS STA Grad BiasSrcB"),
        ("--use_e --activation_type gelu --scaleAlpha_vector", None, "NN HHS Aux HA SAV"),
    ],
)
def test_the_problem_type_of_a_line(flags, fp8, name):
    gemm = parse_bench(f"{SIZE} {flags}", fp8).gemm
    assert f"{gemm.transposes} {gemm.name}" == name


def test_alpha_0_leaves_nothing_to_multiply():
    assert parse_bench(f"{SIZE} --alpha 0 --batch_count 4", None).size == (8, 16, 4, 0)


def test_every_problem_of_a_group_must_be_accepted(ask, tree):
    tree.edit(GRID, "UseBeta: true", "GroupedGemm: true")
    line = "--grouped_gemm -m 2048 -n 2048 -k 2048 -m 64 -n 0 -k {} --transA T"
    assert [ask(GRID, "--bench", line.format(k))["chosen"]["row"] for k in (64, 65)] == [0, 1]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("what is this", "expected a flag"),
        ("hipblaslt-bench -m 8 -n 8", "-k is missing"),
        ("hipblaslt-bench -m 8 -n 8 -k", "-k has no value"),
        (f"{SIZE} -m -8", "-m takes a whole number"),
        (f"{SIZE} --a_type f17_r", "--a_type takes"),
        (f"{SIZE} --transA X", "--transA takes"),
        (f"{SIZE} --transA N T", "--transA takes"),
        (f"{SIZE} 64", "-k takes a whole number"),
        (f"{SIZE} --beta much", "--beta takes a number"),
        (f"{SIZE} --scaleA x", "--scaleA takes a number"),
        (f"{SIZE} --gradient maybe", "--gradient takes a number"),
        (f"{SIZE} --transa T", "did you mean --transA?"),
    ],
)
def test_a_bad_line(line, told):
    with pytest.raises(UsageError, match=told.replace("?", r"\?")):
        parse_bench(line, None)


def test_what_is_newer_than_yamlcheck_in_a_logged_line_is_told(ask):
    answer = ask(EQUALITY, "--bench", f"{logged(4096, 4096, 4096)} --novelty 3")
    assert (answer["chosen"]["row"], "--novelty" in answer["notes"][0]) == (0, True)
    for flags in "--scaleA 1007", "--a_type i4_r":
        assert ask(EQUALITY, "--bench", f"{logged(4096, 4096, 4096)} {flags}")["outcome"] == "unknown"


def test_a_log_is_summed_up(tree, cli):
    lines = [
        "epoch 1",
        f"[rank 0] {logged(1024, 1024, 1024)}",
        f"      7 {logged(5, 5, 5)}",
        logged(1024, 1024, 1024),
        SIZE,
    ]
    arguments = "which", "library/aquavanjaram", "--bench-log", tree.write("run.log", "\r\n".join(lines))
    ran = cli(*arguments)
    told = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert told[1:4] == ["2 20.0% hit a tuned size", "7 70.0% go to a grid", "1 10.0% find no kernel"]
    assert ran.code == 1
    answers = map(json.loads, cli(*arguments, "--format", "json").out.splitlines())
    assert [(a["outcome"], a["calls"]) for a in answers] == [("tuned", 1), ("grid", 7), ("tuned", 1), ("nothing", 1)]


@pytest.mark.parametrize("rest", [" # not --transA N", " > out.log", " 2>&1 | grep -m 1 us", "; sleep 1", " &"])
def test_a_command_ends_where_the_shell_ends_it(rest):
    assert parse_bench(f"{SIZE} --transA T{rest}", None) == parse_bench(f"{SIZE} --transA T", None)


@pytest.mark.parametrize("before", ["-m", "--transA"])
def test_a_command_of_a_script_goes_on_after_a_backslash(tree, cli, before):
    script = logged(1024, 1024, 1024).replace(f" {before} ", f" \\\r\n  {before} ")
    ran = cli("which", EQUALITY, "--bench-log", tree.write("run.sh", f"{script}\n{SIZE} \\"), "--format", "json")
    assert [json.loads(line)["outcome"] for line in ran.out.splitlines()] == ["tuned", "nothing"]


WORKLOAD = [logged(4096, 4096, 4096)] * 3 + [logged(2000, 2000, 100)] * 2 + [logged(1024, 1024, 1024)]


def counted(prefix, width=7):
    return [f"{WORKLOAD.count(line):{width}} {prefix}{line}" for line in dict.fromkeys(WORKLOAD)]


def summary(tree, cli, lines):
    return cli("which", "library/aquavanjaram", "--bench-log", tree.write("run.log", "\n".join(lines) + "\n"))


@pytest.mark.parametrize(
    "lines",
    [
        *(
            [form.format(at=at, line=line) for at, line in enumerate(WORKLOAD, 1)]
            for form in (
                "176700000{at} {line}",
                "176700000{at}.25 {line}",
                "20260101 12:00:0{at} {line}",
                "2026-01-01 12:00:0{at} INFO ./build/{line}",
                "{at:6}\t{line}",
                "{at}: {line}",
                "48213 {line}",
                "\x1b[36m(pid=7)\x1b[0m {line}\x1b[0m",
                "{line}\x1b[K",
                "{line} Epoch {at} done",
                " 40%|####  | 4/10\r{line}",
                '{{"log":"{line}\\n","stream":"stdout"}}',
                '{at},"{line}"',
            )
        ),
        [f"{at % 2} {line}" for at, line in enumerate(WORKLOAD)],
        *(counted(prefix, width) for prefix in ("", "[rank0]: ", "12:00:01 ") for width in (7, 4)),
        *([glue.join(WORKLOAD[2:4]), *WORKLOAD[:2], *WORKLOAD[4:]] for glue in ("", " ", "[rank1]: ", "; ")),
    ],
)
def test_a_log_as_programs_write_it_gives_the_same_result(tree, cli, lines):
    clean = summary(tree, cli, WORKLOAD)
    assert clean.out.startswith("6 calls")
    assert summary(tree, cli, lines) == clean


def test_a_count_may_fill_its_column(tree, cli):
    assert summary(tree, cli, [f"12345678 {WORKLOAD[0]}", f"      2 {WORKLOAD[3]}"]).out.startswith("12,345,680 calls")


@pytest.mark.parametrize(
    ("line", "told"),
    [
        (WORKLOAD[0].partition("96 --lda")[0], "the command is cut off"),
        (WORKLOAD[0].partition(" --activation_type")[0], "the command is cut off"),
        (WORKLOAD[0][60:], "the command is cut off"),
        ("hipblaslt-bench --yaml sizes.yaml", "--yaml takes the calls from another file"),
        (SIZE[:-3], "-k has no value"),
    ],
)
def test_a_line_that_cannot_be_read_is_named_and_the_rest_is_answered(tree, cli, line, told):
    ran = summary(tree, cli, [WORKLOAD[0], line, *WORKLOAD[1:]])
    assert ran[:2] == summary(tree, cli, WORKLOAD)[:2]
    assert (f"run.log:2: {told}" in ran.err, "on 1 line of run.log" in ran.err) == (True, True)


@pytest.mark.parametrize(
    ("log", "told"),
    [
        ("\n".join(counted("", 1)).encode(), "run.log:1: 3 may be a count of calls"),
        ("\n".join(WORKLOAD).encode("utf-16"), "UTF-16"),
    ],
)
def test_a_log_that_is_ambiguous_or_unreadable_names_the_cause(tree, cli, log, told):
    ran = cli("which", EQUALITY, "--bench-log", tree.write("run.log", log))
    assert (ran.code, ran.out, told in ran.err) == (2, "", True)
