"""Random edits of a case, with values that upstream's tables allow. A case is the arguments of `edited_kernel`."""

from copy import copy
from functools import cache

from tests.derive.kernels import edited_kernel
from yamlcheck.schema.data_types import data_type
from yamlcheck.schema.gpus import GPUS
from yamlcheck.schema.revisions import BASE, CHANGES, LATEST, named_revision, newer_keys
from yamlcheck.schema.tables import table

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
    "MacroTile": "MIWaveTile",
    "MacroTile0": "MIWaveTile",
    "MacroTile1": "MIWaveTile",
    "enableLDSTr": "LDSTrInst",
    "enableTDM": "TDMInst",
    "UnrollMajorLDS": "TransposeLDS",
    "AssertFreeElementMultiple": "AssertFree",
    "high_precision_accumulate": "HighPrecisionAccumulate",
}


@cache
def choices(revision):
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


@cache
def _keys_called(name, revision):
    return [key for key in choices(revision) if key.startswith(ALIASES.get(name, name))] if len(name) > 2 else []


def _one_key(case, random, key):
    known = choices(case["revision"])
    part, values = known[key]
    value = random.choice(values)
    twin = key[:-1] + {"A": "B", "B": "A"}.get(key[-1], key[-1])
    for each in (key, twin) if twin in known and random.random() < 0.4 else (key,):
        case.setdefault(part, {})[each] = value


def _waves(case, random):
    solution = edited_kernel(**case).solution
    rows, columns = random.choice([1, 1, 2, 2, 3, 4, 8]), random.choice([1, 1, 2, 2, 4, 8])
    lanes, split = solution.get("MatrixInstM") or 16, random.choice([1, 1, 1, 2, 4])
    group = [lanes * rows, max(solution["WavefrontSize"] // lanes, 1) * columns, split]
    case.setdefault("set", {}).update(MIWaveGroup=[rows, columns], WorkGroup=group)


def _instruction(case, random):
    shapes = random.choice([shapes for shapes in table("matrix_instructions")["mfma"].values() if shapes])
    wide = [[16, 16, depth, 1] for depth in (4, 16, 32, 64, 128)] + [[32, 16, 128, 1], [32, 32, 64, 1]]
    m, n, k, blocks = shape = random.choice(shapes + wide)
    inputs = max(m * k * blocks // edited_kernel(**case).solution["WavefrontSize"], 1)
    written = case.setdefault("set", {})
    written.update(MatrixInstruction=shape, MIBlock=[*shape, blocks, 1], MIInputPerThread=inputs)
    written.update(MatrixInstM=m, MatrixInstN=n, MatrixInstK=k, MatrixInstB=blocks, MatrixInstBM=blocks)


def _types(case, random):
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


def _gpu(case, random):
    case["gpu"] = random.choice([*GPUS, "gfx942", "gfx950", "gfx1250"])


def _revision(case, random):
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


def _inherit(case, random):
    if written := case.get("set"):
        key = random.choice(list(written))
        case.setdefault("defaults", {})[key] = written.pop(key)


def _undo(case, random):
    if written := case.get(random.choice(["set", "set", "problem"])):
        del written[random.choice(list(written))]


def edited(case, random, names, other=None):
    """A copy with one more edit, most likely of a key among `names`, or else with the edits of an `other` case."""
    case, revision = {part: copy(value) for part, value in case.items()}, case["revision"]
    draw = random.random()
    near = [keys for name in names if (keys := _keys_called(name, revision))]
    if draw < 0.55 and near:
        _one_key(case, random, random.choice(random.choice(near)))
    elif draw < 0.65 and other and other["revision"] in (BASE, revision):
        for part in ("set", "problem"):
            case.setdefault(part, {}).update(other.get(part, {}))
    elif draw < 0.72:
        _one_key(case, random, random.choice(["MIWaveTile", "DepthU", "TransposeA", "TransposeB", "VectorWidthA"]))
    elif draw < 0.8:
        _one_key(case, random, random.choice(list(choices(revision))))
    else:
        ways = (_waves, _instruction, _types, _gpu, _revision, _undo, _inherit)
        random.choices(ways, (3, 2, 5, 2, 3, 3, 0.5))[0](case, random)
    return {part: value for part, value in case.items() if value}


def edits_of(case):
    """Each edit, as the part that holds it and its key, or None for the whole part."""
    parts = [(part, None) for part in ("without", "drop", "gpu", "problem", "defaults") if part in case]
    return parts + [(part, key) for part in ("problem", "defaults", "set") for key in case.get(part, ())]


def without(case, part, key):
    rest = key and {name: value for name, value in case.get(part, {}).items() if name != key}
    return {name: value for name, value in {**case, part: rest}.items() if value}


def is_fit(case):
    """Custom kernels and guessed revisions have tests of their own, and July's code gets only what July knows."""
    if case["revision"] != BASE or "custom" in case:
        return case["revision"] == LATEST and "custom" not in case
    written = {**case.get("defaults", {}), **case.get("set", {}), **case.get("problem", {})}
    rows = named_revision(BASE).parameters
    return (
        not written.keys() & newer_keys()
        and type(written.get("SwInstructionPrefetch")) is not int
        and all(rows[key].allows(value) for key, value in written.items() if key in rows and isinstance(value, str))
    )
