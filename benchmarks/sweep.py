"""A sweep beside upstream's derivation of the same candidates, of which it should take a twentieth of the time."""

import itertools
import math
import random
import sys
import time
from pathlib import Path
from typing import Any

import timing
import yaml

GPU = "gfx950"
SAMPLE = 3_000  # candidates that upstream's code derives; its time is scaled up from them
PROBLEM = {
    "OperationType": "GEMM",
    "DataType": "b",
    "DestDataType": "b",
    "ComputeDataType": "s",
    "HighPrecisionAccumulate": True,
    "TransposeA": True,
    "TransposeB": False,
    "Batched": True,
}
TILES = ((2, 2, 2, 2), (4, 4, 2, 2), (8, 8, 2, 2), (4, 16, 4, 1), (14, 4, 1, 4), (16, 4, 1, 4))
# The axes that real searches vary, with 73,728 candidates.
SEARCH: dict[str, list[Any]] = {
    "MatrixInstruction": [
        *([16, 16, 32, 1, 1, *tile] for tile in TILES),
        *([32, 32, 16, 1, 1, tile[0] // 2, tile[1] // 2, *tile[2:]] for tile in TILES),
    ],
    "DepthU": [32, 64],
    "PrefetchGlobalRead": [2],
    "TransposeLDS": [0, 1],
    "DirectToLds": [0, 1],
    "1LDSBuffer": [0, 1],
    "ClusterLocalRead": [0, 1],
    "NonTemporalB": [0, 1],
    "NonTemporalD": [0, 4],
    "StaggerU": [0, 8, 16],
    "StaggerUStride": [0, 64, 128, 256],
    "WorkGroupMappingXCC": [1, 8],
    "GlobalSplitU": [0],
    "StreamK": [0, 3],
    "SourceSwap": [True],
}
UNREAD = {"NonTemporalA": list(range(8)), "NonTemporalC": list(range(8)), "WorkGroupMapping": [1, 8]}
ABSURD = {key: list(range(1, 65)) for key in ("NumLoadsCoalescedA", "NumLoadsCoalescedB", "PrefetchLocalRead")}


def measure(tree: Path, scratch: Path) -> None:
    """Needs no tree, since the configs are made here."""
    ours = _sweep(scratch, SEARCH)
    theirs = _upstreams_seconds(SEARCH) if timing.REFERENCE.exists() else None
    remark = f"1/{theirs / ours.seconds:.0f} of upstream's derivation ({theirs:.0f} s)" if theirs else ""
    timing.show(f"sweep, {_count(SEARCH):,} candidates", ours, remark)
    wider = SEARCH | UNREAD
    timing.show(f"sweep, {_count(wider):,} candidates", _sweep(scratch, wider), "the same, times three unread axes")
    timing.show("sweep, an absurd product", _sweep(scratch, SEARCH | ABSURD), "refused")
    timing.show("sweep, an endless range", _sweep(scratch, SEARCH, {"Range": [[64, 0, 128]]}), "refused")
    bomb: list[Any] = ["x"] * 9
    for _ in range(9):
        bomb = [bomb] * 9
    timing.show("sweep, an alias bomb", _sweep(scratch, {"DepthU": bomb}), "refused")


def _count(search: dict[str, list[Any]]) -> int:
    return math.prod(map(len, search.values()))


def _sweep(scratch: Path, search: dict[str, list[Any]], size: object = None) -> timing.Cost:
    group = {
        "ForkParameters": [{key: values} for key, values in search.items()],
        "BenchmarkFinalParameters": [{"ProblemSizes": [size or {"Exact": [4096, 4096, 1, 4096]}]}],
    }
    config = scratch / "sweep.yaml"
    config.write_text(yaml.safe_dump({"BenchmarkProblems": [[PROBLEM, group]]}))
    return timing.measure(
        *timing.YAMLCHECK, "sweep", config, "--architecture", GPU, "--revision", "2026-07", "--jobs", 1
    )


def _upstreams_seconds(search: dict[str, list[Any]]) -> float:
    from yamlcheck.analysis.judge import deriver_for
    from yamlcheck.analysis.matrix_units import instruction_keys
    from yamlcheck.schema.revisions import base_revision

    sys.dont_write_bytecode = True
    sys.path.insert(0, str(timing.REFERENCE.parent))
    import reference

    deriver = deriver_for(PROBLEM, GPU, base_revision())
    sample = random.Random(0).sample(list(itertools.product(*search.values())), SAMPLE)
    candidates = [dict(zip(search, values, strict=True)) for values in sample]
    solutions = [each | instruction_keys(each["MatrixInstruction"], each, deriver) for each in candidates]
    started = time.perf_counter()
    for solution in solutions:
        reference.derive(solution, PROBLEM, GPU)
    return (time.perf_counter() - started) * _count(search) / SAMPLE
