"""`yamlcheck sweep`, held against deriving every candidate, and against the real tuner's counts."""

import itertools
import json
import pickle
import random
import re
import shutil
import tarfile
from collections import Counter
from types import SimpleNamespace

import pytest
import yaml

from yamlcheck.analysis.judge import deriver_for
from yamlcheck.analysis.matrix_units import instruction_keys, nine_numbers
from yamlcheck.commands.sweep import sweeper as sweeping
from yamlcheck.derive.registers import register_budget
from yamlcheck.engine.derivation import Verdict
from yamlcheck.schema.revisions import named_revision
from yamlcheck.tuning.judges import Jury, Survivor, jury_for

from ..support import FIXTURES
from .conftest import SIZE, forks

WASTEFUL = FIXTURES / "tuning" / "wasteful.yaml"
HALF = {"DataType": "h", "ComputeDataType": "s", "HighPrecisionAccumulate": True, "Batched": True, "TransposeB": False}
VALUES = {
    "DepthU": [16, 32, 64, 128],
    "StreamK": [0, 3],
    "GlobalSplitU": [0, 1, 2],
    "StaggerU": [0, 8, 32],
    "StaggerUStride": [0, 64, 256],
    "WorkGroupMappingXCC": [-1, 1, 8],
    "WorkGroupMapping": [-2, -1, 8],
    "NonTemporalD": [0, 4, 5],
    "NonTemporal": [-1, 4],
    "BufferLoad": [False, True],
    "StoreSyncOpt": [0, 1],
    "1LDSBuffer": [0, 1],
}
INSTRUCTIONS = [[16, 16, 16, 1, 1, 2, 2, 2, 2], [16, 16, 32, 1, 1, 4, 4, 2, 2], [32, 32, 8, 1, 1, 4, 4, 2, 2]]


def every_candidate(fork):
    lists = {name: values for item in fork for name, values in item.items()}
    for entries in itertools.product(*lists.pop("Groups", ())):
        fixed = {name: value for entry in entries for name, value in entry.items()}
        free = {name: values for name, values in lists.items() if name not in fixed}
        yield from (dict(zip(free, values, strict=True)) | fixed for values in itertools.product(*free.values()))


def derive_all(fork, gpu, revision):
    candidates = list(every_candidate(fork))
    return list(zip(candidates, Jury(HALF, gpu, named_revision(revision))(candidates), strict=True))


def kernels(verdicts):
    """The names of the survivors that may fit their registers."""
    survivors = (each for _, each in verdicts if isinstance(each, Survivor))
    return {each.name for each in survivors if not register_budget(each.state, each.deriver).surely_overflows}


@pytest.mark.parametrize("seed", range(14))
def test_a_sweep_agrees_with_deriving_every_candidate(tree, swept, seed):
    pick = random.Random(seed)
    gpu, revision = pick.choice(["gfx90a", "gfx942", "gfx950", "gfx1250"]), pick.choice(["2026-07", "latest"])
    names = pick.sample(sorted(VALUES), 6)
    fork = [{"MatrixInstruction": INSTRUCTIONS[: pick.choice([2, 3])]}]
    fork += [{name: pick.choices(VALUES[name], k=pick.choice([2, 3]))} for name in names[:4]]
    if seed % 2:
        fork.append({"Groups": [[{name: pick.choice(VALUES[name])} for name in pick.sample(names[2:], 3)]]})
    text = yaml.safe_dump({"BenchmarkProblems": [[HALF, {"ForkParameters": fork}]]}, default_flow_style=seed % 3 == 0)
    (line,) = swept(tree.write("tune.yaml", text), "--revision", revision, "--write-pruned", "pruned.yaml", gpu=gpu)

    verdicts = derive_all(fork, gpu, revision)
    survivors = [(candidate, each.name) for candidate, each in verdicts if isinstance(each, Survivor)]
    solutions = {name for _, name in survivors}
    assert (line["candidates"], line["accepted"], line["distinct"]) == (len(verdicts), len(survivors), len(solutions))
    assert line["rejects"] == Counter(each.reason for _, each in verdicts if not isinstance(each, Survivor))
    for dead in line["dead_values"]:
        assert not any(candidate.get(dead["key"]) == dead["value"] for candidate, _ in survivors)
    for cause in itertools.chain(*line["causes"].values()):
        if all(part["key"] != "Groups" for part in cause):
            assert not any(all(each.get(part["key"]) in part["values"] for part in cause) for each, _ in survivors)
    fitting = [candidate for candidate, each in verdicts if kernels([(candidate, each)])]
    for cause in line["overflow_causes"]:
        if all(part["key"] != "Groups" for part in cause):
            assert not any(all(each.get(part["key"]) in part["values"] for part in cause) for each in fitting)
    pruned = yaml.safe_load(tree.text("pruned.yaml"))["BenchmarkProblems"][0][1]["ForkParameters"]
    assert kernels(derive_all(pruned, gpu, revision)) == kernels(verdicts)
    (again,) = swept("pruned.yaml", "--revision", revision, gpu=gpu)
    assert not survivors or again["idle_values"] == []


def test_the_cause_of_a_reject_and_the_wasted_values_are_named(swept):
    (line,) = swept(WASTEFUL)
    assert line["causes"]["split-u-zero"] == [
        [{"key": "StreamK", "values": [0]}, {"key": "GlobalSplitU", "values": [0]}]
    ]
    assert line["dead_values"] == [{"key": "StreamK", "value": 0}]
    assert line["idle_values"] == [{"key": "StaggerUStride", "value": 64}]


def test_the_tuner_searches_for_a_depth_that_the_config_does_not_give(config, swept, cli):
    path = config("DepthU: [32, 64]", "DirectToLds: [0, 1]")
    (line,) = swept(path)
    assert (line["candidates"], line["accepted"], line["unconfirmed"], line["dead_values"]) == (4, 2, 2, [])
    for command in ("check", "sweep"):
        ran = cli(command, path, "--architecture", "gfx942")
        assert ran.code == 1 and "error[unconfirmed]: 2 candidates" in ran.out + ran.err


def test_a_search_for_the_depth_ends_where_upstreams_does(reference):
    pick, seen = random.Random(0), set()
    deriver, judge = (make(HALF, "gfx942", named_revision("2026-07")) for make in (deriver_for, Jury))
    for _ in range(60):
        candidate = {name: pick.choice(VALUES[name]) for name in pick.sample(sorted(VALUES), 3)}
        candidate |= {"MatrixInstruction": pick.choice(INSTRUCTIONS[::2]), "DepthU": -1}
        (ours,) = judge([candidate])
        solution = candidate | instruction_keys(candidate["MatrixInstruction"], candidate, deriver)
        theirs = reference.derive(solution, {**HALF, "OperationType": "GEMM"}, "gfx942")
        depth = ours.state["DepthU"] if isinstance(ours, Survivor) else None
        assert depth == (theirs.state["DepthU"] if theirs.valid else None), candidate
        seen.add(depth)
    assert seen >= {None, 64}


def test_kernels_that_cannot_fit_their_registers_are_counted(config, swept):
    (line,) = swept(config("[32, 32, 8, 1, 1, 1, 1, 2, 2]", "[32, 32, 8, 1, 1, 6, 6, 1, 1]", "[32, 64]", "[32]"))
    assert (line["distinct"], line["register_overflows"]) == (2, 1)


@pytest.mark.parametrize(
    ("edit", "code", "lines"),
    [
        (("GlobalSplitU: [1]", "GlobalSplitU: [0]"), 1, 1),
        (forks("SourceSwap: [1]"), 1, 1),
        (("NumElementsToValidate", "MergeFiles"), 1, 1),
        (forks("SourceSwop: [true]"), 1, 1),
        ((SIZE, "Range: [[0, 64]]"), 1, 0),
        (("NumElementsToValidate: 0", "[]"), 1, 0),
        (
            forks(
                *(
                    f"{key}: {list(range(1, 65))}"
                    for key in (
                        "PrefetchLocalRead",
                        "NumLoadsCoalescedA",
                        "NumLoadsCoalescedB",
                        "NumElementsPerBatchStore",
                    )
                )
            ),
            1,
            0,
        ),
        (forks("Groups: [" + "[{StaggerU: 0}, {StaggerU: 8}], " * 200 + "]"), 1, 0),
    ],
)
def test_what_fails_a_sweep_and_what_refuses_it(config, cli, edit, code, lines):
    ran = cli("sweep", config(*edit), "--architecture", "gfx942", "--format", "json")
    assert (ran.code, len(ran.out.splitlines())) == (code, lines)
    assert "error[" in ran.err


def test_settings_decide_which_errors_fail_a_sweep(config, cli, tree):
    tree.write(".yamlcheck.yaml", "ignore: [wrong-type, config-size]\n")
    assert cli("sweep", config(*forks("SourceSwap: [1]")), "--architecture", "gfx942").code == 0
    refused = cli("sweep", config(SIZE, "Range: [[0, 64]]"), "--architecture", "gfx942")
    assert refused.code == 1 and "error[config-size]" in refused.err and "not swept" in refused.err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_config_in_utf_16_is_not_skipped_in_a_folder(config, cli, tree, encoding):
    tree.write("configs/wide.yaml", tree.text(config(name="configs/tune.yaml")).encode(encoding))
    for arguments in (("sweep", "configs", "--architecture", "gfx942"), ("--configs", "configs")):
        ran = cli(*arguments)
        assert ran.code == 1 and "error[unreadable-file]" in ran.err + ran.out


HUGE = [16, 16, 16, 1, 1, 12, 12, 1, 1]


def test_the_values_behind_register_overflows_are_named_and_pruned(config, swept, cli, tree):
    path = config("[16, 16, 16, 1, 1, 2, 2, 2, 2]", f"[16, 16, 16, 1, 1, 2, 2, 2, 2]\n            - {HUGE}")
    (before,) = swept(path, "--write-pruned", "pruned.yaml")
    assert before["overflow_causes"] == [[{"key": "MatrixInstruction", "values": [HUGE]}]]
    assert before["overflow_values"] == [{"key": "MatrixInstruction", "value": HUGE}]
    assert (before["dead_values"], before["idle_values"]) == ([], [])
    (after,) = swept("pruned.yaml")
    assert (after["distinct"], after["register_overflows"]) == (before["distinct"] - before["register_overflows"], 0)
    assert f"with MatrixInstruction: {HUGE}" in cli("sweep", path, "--architecture", "gfx942").out


def test_a_value_stays_if_one_of_its_kernels_fits(config, swept, tree):
    tall = [16, 16, 16, 1, 1, 8, 8, 2, 2]
    edits = "[16, 16, 16, 1, 1, 2, 2, 2, 2]", f"[16, 16, 16, 1, 1, 2, 2, 2, 2]\n            - {tall}"
    path = config(*edits, *forks("MIArchVgpr: [false, true]", "1LDSBuffer: [1]"))
    (line,) = swept(path, "--write-pruned", "pruned.yaml")
    assert line["register_overflows"] and not line["overflow_values"]
    assert {"key": "MIArchVgpr", "values": [True]} in line["overflow_causes"][0]
    assert tree.text("pruned.yaml") == tree.text(path)


def test_a_group_whose_kernels_all_overflow_fails(config, cli):
    edits = (
        "[16, 16, 16, 1, 1, 2, 2, 2, 2]",
        str(HUGE),
        "[32, 32, 8, 1, 1, 1, 1, 2, 2]",
        "[32, 32, 8, 1, 1, 6, 6, 1, 1]",
    )
    ran = cli("sweep", config(*edits), "--architecture", "gfx942")
    assert ran.code == 1 and "error[config-no-survivor]" in ran.err and "register-overflow" in ran.err


def test_bad_usage(config, cli, tree):
    path = config()
    for arguments in (
        (path,),
        (path, "--architecture", "gfx9999"),
        ("library", "--architecture", "gfx942"),
        (tree.write("other.yaml", "a: 1\n"), "--architecture", "gfx942"),
        (path, "--architecture", "gfx942", "--write-pruned", path),
    ):
        assert cli("sweep", *arguments).code == 2


def test_an_old_tuner_multiplies_an_axis_that_an_entry_names(config, swept, old_checkout):
    path = config(*forks("Groups: [[{DepthU: 32}, {SourceSwap: true}]]"))
    assert swept(path)[0]["candidates"] == 2 * (1 + 2)
    assert swept(path, "--tensile-root", old_checkout)[0]["candidates"] == 2 * 2 * 2


def test_workers_change_nothing(swept, monkeypatch):
    alone = swept(WASTEFUL, "--jobs", 1)
    monkeypatch.setattr(sweeping, "_DERIVATIONS_WORTH_A_WORKER", 1)
    monkeypatch.setattr("yamlcheck.tuning.plan._POINTS_A_PIECE", 20)
    assert swept(WASTEFUL, "--jobs", 2) == alone
    run_all = sweeping.run_all  # as where workers are spawned
    monkeypatch.setattr(sweeping, "run_all", lambda work, items, _: run_all(pickle.loads(pickle.dumps(work)), items, 1))
    assert swept(WASTEFUL) == alone


@pytest.mark.parametrize(
    ("written", "pruned"),
    [
        ("[0, 1, 2]  # note", "[1, 2]  # note"),
        ("[1, 2, 0]", "[1, 2]"),
        ("[1, 0, 0,]", "[1,]"),
        ("[\n          0,  # off\n          1]", "[\n            # off\n          1]"),
        ("\n          - 0\n          # why\n          - 1", "\n          # why\n          - 1"),
        ("\n          - 1\n          - 0 # off", "\n          - 1\n           # off"),
        ("[&off 0, 1]", "[&off 0, 1]"),
    ],
)
def test_pruning_keeps_comments_and_line_ends(tree, config, swept, written, pruned):
    before, after = (
        tree.text(config("GlobalSplitU: [1]", f"GlobalSplitU: {form}")).replace("\n", "\r\n")
        for form in (written, pruned)
    )
    swept(tree.write("tune.yaml", before), "--write-pruned", "pruned.yaml")
    assert tree.text("pruned.yaml") == after


@pytest.mark.parametrize("comment", ["", "  # why"])
def test_pruning_takes_a_long_entry_from_the_line_of_its_groups_dash(tree, config, swept, comment):
    lines = ("Groups:", "- - StreamK: 0", f"    GlobalSplitU: 0{comment}", "  - GlobalSplitU: 2")
    swept(config("GlobalSplitU: [1]", "\n          ".join(lines)), "--write-pruned", "pruned.yaml")
    pruned = tree.text("pruned.yaml")
    assert yaml.safe_load(pruned)["BenchmarkProblems"][0][1]["ForkParameters"][-1] == {
        "Groups": [[{"GlobalSplitU": 2}]]
    }
    assert comment.strip() in pruned


def test_pruning_keeps_a_shared_value_that_another_group_needs(tree, config, swept):
    other = f"    - ForkParameters: [MatrixInstruction: [{INSTRUCTIONS[0]}], StreamK: [3], GlobalSplitU: *splits]\n"
    path = config("GlobalSplitU: [1]", "GlobalSplitU: &splits [0, 1]", f"{SIZE}\n", f"{SIZE}\n{other}")
    first, _ = swept(path, "--write-pruned", "pruned.yaml")
    assert first["dead_values"] == [{"key": "GlobalSplitU", "value": 0}]
    assert "&splits [0, 1]" in tree.text("pruned.yaml")


def test_a_pruned_config_with_other_survivors_is_not_written(config, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(
        sweeping, "removable", lambda funnels: {funnels[0].group.parameters.lists["DepthU"].choices[0].nodes[0]}
    )
    assert cli("sweep", config(), "--architecture", "gfx942", "--write-pruned", "pruned.yaml").code == 3
    assert not (tmp_path / "pruned.yaml").exists()


def test_nine_numbers_become_the_keys_of_a_logic_file():
    deriver = deriver_for({**HALF, "Sparse": 1}, "gfx942", named_revision("2026-07"))
    keys = instruction_keys([16, 16, 32, 1, 1, 2, 3, 4, 1], {"WorkGroup": [16, 16, 2]}, deriver)
    assert (keys["WorkGroup"], keys["MIWaveGroup"], keys["MIBlock"]) == ([64, 4, 2], [4, 1], [16, 16, 32, 1, 1, 1])
    assert [keys[f"MIInputPerThread{x}"] for x in ("", "A", "B", "Metadata")] == [8, 4, 8, 1]
    assert nine_numbers([32, 32, 16, 1], keys) == [32, 32, 16, 1, 1, 2, 3, 4, 1]


def test_the_counts_are_the_real_tuners(shared, tree, swept):
    with tarfile.open(shared / "corpus" / "tuning.tar.xz") as archive:
        texts = {
            re.sub(".*/", "", each.name): archive.extractfile(each).read()
            for each in archive
            if "runs" in each.name and each.isfile()
        }
    runs = {run["file"]: run for run in map(json.loads, texts["runs.jsonl"].splitlines())}
    for name in ("bf16_NN_03.yaml", "bf16_TN_21.yaml"):
        (line,) = swept(tree.write(name, texts[name]), "--revision", "2026-07", "--jobs", 1, gpu="gfx950")
        assert all(line[count] == runs[name][count] for count in ("candidates", "accepted", "distinct"))
        assert line["register_overflows"] <= runs[name]["distinct"] - runs[name]["generated"]


def test_nothing_is_pruned_on_the_strength_of_a_candidate_that_was_not_judged(config, swept, tree):
    known = dict.fromkeys(("MatrixInstruction", "KernelLanguage", "DepthU", "GlobalSplitU", "WorkGroupMapping"), -1)
    tree.write("newer/Common/ValidParameters.py", f"validParameters = {known | {'Novel': [0, 1]}}")
    path = config(*forks("Novel: [1]", "WorkGroupMapping: [1, 8]"))
    (line,) = swept(path, "--tensile-root", "newer", "--write-pruned", "pruned.yaml")
    assert (line["unconfirmed"], line["idle_values"], line["dead_values"]) == (8, [], [])
    assert tree.text("pruned.yaml") == tree.text(path)


def test_the_checkouts_own_code_decides_under_its_engine(tree, config, swept):
    shutil.copytree(FIXTURES / "checkout" / "tensilelite", "tensilelite")
    toy = "tensilelite/tensilelite/SolutionStructs/Solution.py"
    tree.edit(toy, 'state["MatrixInstruction"][side] * waves * tiles', 'state["MatrixInstruction"][side]')
    tree.edit(toy, 'waves, tiles = state["MIWaveGroup"][side], state["MIWaveTile"][side]', "pass")
    tree.edit(toy, 'state["MatrixInstK"]', 'state["MatrixInstruction"][2]')
    others = dict.fromkeys(("MatrixInstruction", "KernelLanguage", "GlobalSplitU", "WorkGroupMapping"), -1)
    tree.edit("tensilelite/tensilelite/Common/ValidParameters.py", "{", f"{str(others)[:-1]}, ")
    path = config(*forks("WorkGroupMapping: [1, 8]"), "DataType: h", "DataType: 4")
    (line,) = swept(path, "--engine", "checkout")
    assert (line["candidates"], line["accepted"], line["distinct"]) == (8, 6, 3)
    assert line["rejects"] == {"checkout-reject SolutionStructs/Solution.py:30": 2}
    assert line["idle_values"] == [{"key": "WorkGroupMapping", "value": 8}]  # the toy leaves it out of its names
    assert "config-idle-value" in {each[0] for each in tree.found(path, engine="checkout", architecture="gfx942")}


def jury_of_a_checkout(problem_type, gpu, verdict):
    """One whose code says the same of every candidate."""
    derivation = SimpleNamespace(tune=lambda problem_type, gpu, candidates: [verdict] * len(candidates))
    judge = SimpleNamespace(is_the_checkouts=True, derivation=derivation)
    return jury_for(judge, problem_type, gpu, named_revision("latest"))


def test_an_instruction_that_the_gpu_lacks_is_lost_though_the_tuner_accepts_it():
    jury = jury_of_a_checkout({**HALF, "DataType": "F4", "DestDataType": "s"}, "gfx1250", Verdict("accepted"))
    lost, kept = jury([{"MatrixInstruction": [16, 16, k, 1, 1, 1, 1, 1, 1]} for k in (64, 128)])
    assert lost.reason == "matrix-instruction" and isinstance(kept, Survivor)


def test_a_sweep_says_where_the_model_stood_in_for_the_checkout(config, cli, monkeypatch):
    silent = Verdict("unanswered", message="needs a compiler")
    monkeypatch.setattr("yamlcheck.tuning.plan.jury_for", lambda _, *given: jury_of_a_checkout(*given[:2], silent))
    ran = cli("sweep", config(), "--architecture", "gfx942")
    assert ran.code == 0 and "stood in because the checkout's code needs a compiler" in ran.err
