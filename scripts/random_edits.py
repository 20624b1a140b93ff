"""Random edits of a case, with values that upstream's tables allow. A case is the arguments of `edited_kernel`."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, partial
from random import Random
from typing import Any

from tests.derive.kernels import edited_kernel
from yamlcheck.schema.data_types import data_type
from yamlcheck.schema.gpus import GPUS
from yamlcheck.schema.revisions import BASE, CHANGES, LATEST, named_revision, newer_keys
from yamlcheck.schema.tables import table

Case = dict[str, Any]

SIDES = (1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 8, 12, 14, 16)
ROUND = {*range(-2, 9), 12, 24, 48, 96, 192, 384, *(2**power for power in range(19))}
PAIRS = [[a, b] for a in SIDES for b in SIDES]
# For keys whose tables list no values, or too many.
SOLUTION_VALUES = {
    "MIWaveTile": PAIRS,
    "ThreadTile": PAIRS,
    "DepthU": [-1, 1, 2, 4, 8, 16, 16, 24, 32, 32, 48, 64, 64, 96, 128, 128, 192, 256, 256, 384, 512, 1024],
    "WorkGroup": [[a, b, c] for a in (1, 4, 8, 16, 32, 64) for b in (1, 2, 4, 6, 8, 16) for c in (1, 1, 2, 4)],
    "ClusterDim": [[1, 1], [2, 1], [1, 2], [2, 2], [3, 1], [1, 3], [4, 4], [8, 1], [8, 4], [16, 1], [1, 16]],
    "SpaceFillingAlgo": [[], [1], [1, 2]],
    "MaxLDS": [-1, 16384, 32768, 65536, 131072, 163840, 327680],
    "EnableMatrixInstruction": [False, True],
    **{f"MIInputPerThread{name}": [1, 2, 4, 8, 16, 32, 64] for name in ("", "A", "B", "MXSA", "MXSB", "Metadata")},
}
PROBLEM_VALUES = {
    **dict.fromkeys(["MXBlockA", "MXBlockB"], (0, 16, 32, 32, 128)),
    **dict.fromkeys(["MXBlockFreeA", "MXBlockFreeB"], (1, 32, 128, 128)),
    **dict.fromkeys(["DataTypeA", "DataTypeB"], (0, 4, 7, 8, 11, 15)),
    **dict.fromkeys(["DataTypeMXSA", "DataTypeMXSB"], tuple(data_type(name).number for name in ("E8", "E5M3", "F8"))),
    **dict.fromkeys(["MacDataTypeA", "MacDataTypeB"], tuple(data_type(name).number for name in ("F8", "F6", "F4"))),
    "Sparse": (0, 1, 2),
    "MetadataLayout": (0, 1),
    "UseBias": (0, 1, 2, 3),
    "UseScaleAlphaVec": (0, 1, 2, 3, 4, 5, 6, 7),
    "UseScaleAB": ("", "Scalar", "Vector"),
    "BiasSrc": ("A", "B", "D"),
    "F32XdlMathOp": (0, 10),
    "ActivationType": ("none", "all", "hipblaslt_all"),
    "FusedA2A": ("Disabled", "GemmA2A", "A2AGemm"),
}
# What the passes call the inputs that they know by another name.
ALIASES = {
    "tlu": "Transpose",
    "mx_block": "MXBlock",
    "mx_rows": "MXBlockFree",
    "swizzled": "SwizzleTensor",
    "sparse": "Sparse",
    "OneLDSBuffer": "1LDSBuffer",
    **dict.fromkeys(["MacroTile", "MacroTile0", "MacroTile1"], "MIWaveTile"),
    **dict.fromkeys(["ThreadTile0", "ThreadTile1"], "ThreadTile"),
    **dict.fromkeys(["has_mx", "scales"], "MXBlock"),
    **dict.fromkeys(["LoopIters", "LoopUnroll"], "DepthU"),
    "enableLDSTr": "LDSTrInst",
    "enableTDM": "TDMInst",
    "UnrollMajorLDS": "TransposeLDS",
    "AssertFreeElementMultiple": "AssertFree",
    "high_precision_accumulate": "HighPrecisionAccumulate",
}


@cache
def choices(revision: str) -> dict[str, tuple[str, Sequence[object]]]:
    """By key: the part of a case that holds it, and its values."""
    tables, found = named_revision(revision), {}
    for key, row in tables.parameters.items():
        values = row.choices()
        values = [value for value in values if type(value) is int and value in ROUND] if len(values) > 20 else values
        if len(values) > 1 and key not in table("latest")["passive"] and key not in ("ISA", "MatrixInstruction"):
            found[key] = ("set", values)
    for key, row in tables.problem_parameters.items():
        if key in PROBLEM_VALUES or type(row.default) is bool:
            found[key] = ("problem", PROBLEM_VALUES.get(key, (False, True)))
    return found | {key: ("set", values) for key, values in SOLUTION_VALUES.items()}


def _one_key(key: str, case: Case, random: Random) -> None:
    known = choices(case["revision"])
    part, values = known[key]
    value = random.choice(values)
    twin = key[:-1] + {"A": "B", "B": "A"}.get(key[-1], key[-1])
    for each in (key, twin) if twin in known and random.random() < 0.4 else (key,):
        case.setdefault(part, {})[each] = value


def _lanes(case: Case) -> int:
    return 32 if edited_kernel(**case).solution.get("WavefrontSize") == 32 else 64


def _waves(case: Case, random: Random) -> None:
    solution = edited_kernel(**case).solution
    rows, columns = random.choice([1, 1, 2, 2, 3, 4, 8]), random.choice([1, 1, 2, 2, 4, 8])
    lanes, split = 32 if solution.get("MatrixInstM") == 32 else 16, random.choice([1, 1, 1, 2, 4])
    group = [lanes * rows, max(_lanes(case) // lanes, 1) * columns, split]
    case.setdefault("set", {}).update(MIWaveGroup=[rows, columns], WorkGroup=group)


def _instruction(case: Case, random: Random) -> None:
    shapes = random.choice([shapes for shapes in table("matrix_instructions")["mfma"].values() if shapes])
    wide = [[16, 16, depth, 1] for depth in (4, 16, 32, 64, 128)] + [[32, 16, 128, 1], [32, 32, 64, 1]]
    m, n, k, blocks = shape = random.choice(shapes + wide)
    inputs = max(m * k * blocks // _lanes(case), 1)
    written = case.setdefault("set", {})
    written.update(MatrixInstruction=shape, MIBlock=[*shape, blocks, 1], MIInputPerThread=inputs)
    written.update(MatrixInstM=m, MatrixInstN=n, MatrixInstK=k, MatrixInstB=blocks, MatrixInstBM=blocks)


def _types(case: Case, random: Random) -> None:
    combinations = sorted(named_revision(case["revision"]).gemm_types)
    if random.random() < 0.7:
        combinations = [kinds for kinds in combinations if kinds.split()[0] == kinds.split()[1]]
    a, b, dest, compute = (data_type(letters).number for letters in random.choice(combinations).split())
    problem = case.setdefault("problem", {})
    for key in ("MacDataTypeA", "MacDataTypeB", "DataTypeA", "DataTypeB"):
        problem.pop(key, None)
    problem.update(DataType=a, DestDataType=dest, ComputeDataType=compute, HighPrecisionAccumulate=a != compute)
    if a != b:
        problem["MacDataTypeB"] = b
    if random.random() < 0.5:
        _instruction(case, random)


def _gpu(case: Case, random: Random) -> None:
    case["gpu"] = random.choice([*GPUS, "gfx942", "gfx950", "gfx1250"])


def _revision(case: Case, random: Random) -> None:
    if case["revision"] != LATEST:
        case["revision"] = LATEST
    elif random.random() < 0.2:
        case["without"] = [random.choice(list(CHANGES))]
    else:
        case.pop("without", None)
        case["revision"] = BASE
        for part in ("set", "problem", "defaults"):
            newer = choices(LATEST).keys() - choices(BASE).keys()
            case[part] = {key: value for key, value in case.get(part, {}).items() if key not in newer}


def _inherit(case: Case, random: Random) -> None:
    if written := case.get("set"):
        key = random.choice(list(written))
        case.setdefault("defaults", {})[key] = written.pop(key)


def _undo(case: Case, random: Random) -> None:
    if written := case.get(random.choice(["set", "set", "problem"])):
        del written[random.choice(list(written))]


@cache
def _ways_to_change(name: str, revision: str) -> list[Callable[[Case, Random], None]]:
    """For a name that the passes read."""
    name = ALIASES.get(name, name).lstrip("_")
    for way, starts in (
        (_types, ("is_", "data_type", "mac_type", "compute_type", "dest_type", "DataType", "MacDataType")),
        (_gpu, ("caps", "isa")),
        (_waves, ("NumWaves", "NumThreads", "MIWaveGroup", "LocalSplitU")),
        (_instruction, ("MatrixInst", "MIBlock")),
    ):
        if name.startswith(starts):
            return [way]
    return [partial(_one_key, key) for key in choices(revision) if len(name) > 2 and key.startswith(name)]


def edited(case: Case, random: Random, names: list[str], other: Case | None = None) -> Case:
    """A copy with one more edit, most likely of one of `names`, or else with the edits of an `other` case."""
    case, revision = {part: copy(value) for part, value in case.items()}, case["revision"]
    draw = random.random()
    near = [ways for name in names if (ways := _ways_to_change(name, revision))]
    if draw < 0.7 and near:
        random.choice(random.choice(near))(case, random)
    elif draw < 0.8 and other and other["revision"] in (BASE, revision):
        for part in ("set", "problem"):
            case.setdefault(part, {}).update(other.get(part, {}))
    elif draw < 0.85:
        _one_key(random.choice(["MIWaveTile", "DepthU", "TransposeA", "TransposeB", "VectorWidthA"]), case, random)
    elif draw < 0.88:
        _one_key(random.choice(list(choices(revision))), case, random)
    else:
        ways = (_waves, _instruction, _types, _gpu, _revision, _undo, _inherit)
        random.choices(ways, (3, 2, 5, 2, 3, 6, 0.5))[0](case, random)
    return {part: value for part, value in case.items() if value}


def edits_of(case: Case) -> list[tuple[str, str | None]]:
    """Each edit, as the part that holds it and its key, or None for the whole part."""
    parts = [(part, None) for part in ("without", "drop", "gpu", "problem", "defaults") if part in case]
    return parts + [(part, key) for part in ("problem", "defaults", "set") for key in case.get(part, ())]


def without(case: Case, part: str, key: str | None) -> Case:
    rest = key and {name: value for name, value in case.get(part, {}).items() if name != key}
    return {name: value for name, value in {**case, part: rest}.items() if value}


def is_fit(case: Case) -> bool:
    """Custom kernels and guessed revisions have tests of their own, and July's code gets only what July knows."""
    written = {**case.get("defaults", {}), **case.get("set", {}), **case.get("problem", {})}
    if "custom" in case or "CustomKernelName" in written:
        return False
    if case["revision"] != BASE:
        return case["revision"] == LATEST
    rows = named_revision(BASE).parameters
    return (
        not written.keys() & newer_keys()
        and type(written.get("SwInstructionPrefetch")) is not int
        and not re.search(r"\d{7}", str(written))  # upstream may never finish with such a size
        and all(rows[key].allows(value) for key, value in written.items() if key in rows and isinstance(value, str))
    )
