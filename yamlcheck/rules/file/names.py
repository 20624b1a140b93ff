"""The ProblemType against the file's name."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import Any

from ...analysis.checked_file import CheckedFile
from ...derive import Problem
from ...findings import WARNING, Defect, Spot, both, shown
from ...schema.data_types import DataType
from ...schema.tables import table
from ..registry import rule

_TYPE = r"(?:[FB]8|[FB]6|F4|I8|[SDCZHBI])"
# Older names run the letters for beta and high-precision accumulation into the types, as in `SB` and `I8BH`.
_GLUED = ("", "B", "H", "BH")
# hipSPARSELt has named only the dimensions of its vectors, as in `FDMN`.
_ANNOUNCING_A_VECTOR = ("SAV", "FD")

# The key that the name is wrong about, and how.
Fault = tuple[str, str]


@lru_cache(maxsize=256)
def _faults(name: str, problem: Problem) -> tuple[Fault, ...]:
    parts = name.rpartition(".")[0].partition("Cijk_")[2].split("_")  # a name without `Cijk_` makes no promises
    return (*_feature_faults(parts, problem.values), *_type_faults(parts, problem.values))


@rule("name-promise", WARNING, follows=["wrong-type"])
def name_promise(file: CheckedFile) -> Iterator[Defect]:
    """The file's name contradicts its ProblemType.

    A build goes by the ProblemType alone, while people go by the name. If the name promises other data types,
    or a feature that the ProblemType lacks, the problems that it seems to cover find no kernel here. A name
    that leaves out `SAV` hides that the kernels take an alpha vector.

    Bad:  UseBias: 0
    Good: UseBias: 1
    """
    for key, message in _faults(file.name, file.problem) if file.problem else ():
        follows = file.blamed_by(None, [key], ("wrong-type",))
        help = "rename the file, or correct the ProblemType"
        yield Defect(message, Spot(("ProblemType", key)), help, key, follows=follows)


def _feature_faults(parts: list[str], problem: Mapping[str, Any]) -> Iterator[Fault]:
    promises = {at: part for part in reversed(parts) for at in _features_named_by(part)}
    for at, part in sorted(promises.items()):
        feature = table("name_features")[at]
        key = feature["key"]
        if not _keeps(feature, value := problem.get(key)):
            yield key, f"`{part}` in the file's name promises {feature['promise']}, but {key} is {shown(value)}"
    vector = problem["UseScaleAlphaVec"]
    if vector and _type_parts(parts, problem) and not any(part.startswith(_ANNOUNCING_A_VECTOR) for part in parts):
        yield "UseScaleAlphaVec", f"UseScaleAlphaVec is {shown(vector)}, but the file's name has no `SAV`"


@lru_cache(maxsize=256)
def _features_named_by(part: str) -> list[int]:
    return [at for at, feature in enumerate(table("name_features")) if re.fullmatch(feature["part"], part)]


def _keeps(feature: dict[str, Any], value: Any) -> bool:
    value = value.name if isinstance(value, DataType) else value
    return bool(value == feature["is"]) if "is" in feature else bool(value)


def _type_parts(parts: list[str], problem: Mapping[str, Any]) -> list[str]:
    """The parts that spell types: `HHS`, or `F8H` and `HHS` where A and B are converted before they are multiplied."""
    after = next((at + 1 for at, part in enumerate(parts) if re.fullmatch("B(?:ljk|jlk)C?", part)), len(parts))
    following = parts[after:]
    if problem["ComplexConjugateB"] and following[:1] == ["C"]:
        following = following[1:]
    first, second, *_ = (*map(_without_flavour, following), "", "")
    if re.fullmatch(f"{_TYPE}{{2}}", first) and re.fullmatch(f"{_TYPE}{{3,4}}", second) and second != "SCD":
        return following[:2]
    return following[:1] if re.fullmatch(f"{_TYPE}{{1,6}}", first) else []


def _without_flavour(letters: str) -> str:
    """Most names spell the fnuz flavour of FP8 like the other one."""
    return letters.replace("8N", "8")


def _letters(*kinds: DataType) -> str:
    return _without_flavour("".join(kind.letters for kind in kinds))


def _type_faults(parts: list[str], problem: Mapping[str, Any]) -> Iterator[Fault]:
    written = _type_parts(parts, problem)
    if not written:
        return
    *prefix, main = map(_without_flavour, written)
    a, b, d, computed = (problem[key] for key in ("DataTypeA", "DataTypeB", "DestDataType", "ComputeDataType"))
    stored, multiplied = _letters(a, b), _letters(problem["MacDataTypeA"], problem["MacDataTypeB"])
    inputs = {_letters(problem["DataType"]), multiplied, stored}
    output, compute = _letters(d), _letters(computed)
    # Some names give the input alone, and then never spell one type twice.
    stems = [letters + output + compute for letters in inputs] + list(inputs - {_letters(a, a)})
    if main in map("".join, product(stems, _GLUED)):
        if prefix == [stored] or (not prefix and (stored == multiplied or main.startswith(stored))):
            return
        key = "DataTypeB" if (prefix or [multiplied])[0].startswith(_letters(a)) else "DataTypeA"
    elif not prefix and main == stored:
        return  # the first of two parts, of which the second is a short one
    elif not any(re.fullmatch(f"{letters}{_TYPE}{{2}}", main) for letters in inputs):
        key = "DataType"
    else:
        key = "DestDataType" if main.endswith(compute) else "ComputeDataType"
    types = f"takes {a} and {b} to {d}, computing in {computed}"
    yield key, f"`{'_'.join(written)}` in the file's name spells other types than the ProblemType, which {types}"


@rule("bias-types", WARNING)
def bias_types(file: CheckedFile) -> Iterator[Defect]:
    """BiasDataTypeList lacks the type of the output.

    A caller's bias has the type of D unless the caller says otherwise, and such a call finds no kernel in this
    file. The rule passes a file whose name says `BiasS`, which is meant for an fp32 bias only. It also passes
    8-bit outputs and integer arithmetic, where the bias has a wider type.

    Bad:  UseBias: 1 ⏎ BiasDataTypeList: [0, 7]
    Good: UseBias: 1
    """
    problem = file.problem
    if problem is None or not problem.values["UseBias"] or problem.dest_type in problem.bias_types:
        return
    output = problem.dest_type
    if output.bytes <= 1 or problem.compute_type.is_int32 or re.search(r"_Bias_?S[_.]", file.name):
        return
    listed = both([str(kind) for kind in problem.bias_types]) or "no type"
    yield Defect(
        f"the kernels take a bias of {listed}, but a caller's bias has the output type, {output}, by default",
        Spot(("ProblemType", "BiasDataTypeList")),
        f"add {file.revision.build.number_of(output)} to the list",
        "BiasDataTypeList",
        related=(Spot(("ProblemType", "DestDataType"), "the output type"),),
        subject=shown([kind.number for kind in problem.bias_types]),
    )
