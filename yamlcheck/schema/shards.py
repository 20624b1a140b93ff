"""How a build files a ProblemType: under which shard's name, and for which problems."""

from collections.abc import Mapping, Sequence
from typing import Any

_ACTIVATIONS = {"all": "_A", "hipblaslt_all": "_HA"}
_SCALES = {"Scalar": "_SAB", "Vector": "_SABV"}
_MUST_BE_EQUAL = (
    *("TransposeA", "TransposeB", "ComplexConjugateA", "ComplexConjugateB"),
    *("DataTypeA", "DataTypeB", "MacDataTypeA", "MacDataTypeB", "DestDataType", "F32XdlMathOp"),
    *("HighPrecisionAccumulate", "Gradient", "UseE", "ActivationNoGuard", "StridedBatched", "GroupedGemm", "Sparse"),
    *("SwizzleTensorA", "SwizzleTensorB", "MXBlockA", "MXBlockB", "DataTypeMXSA", "DataTypeMXSB"),
)
_MAY_GO_UNUSED = ("UseBias", "UseScaleCD", "UseScaleAlphaVec", "UseGateResidual")


def shard_name(
    values: Mapping[str, Any], metric: str, architecture: str, cu_count: int | None, chips: Sequence[str]
) -> str:
    """The name of the lazily loaded file, for a completed ProblemType. Files with one name have their tables joined."""

    def flag(key: str, part: str) -> str:
        return part if values.get(key) else ""

    a, b, d, mac_a, mac_b = (
        values[key].letters for key in ("DataTypeA", "DataTypeB", "DestDataType", "MacDataTypeA", "MacDataTypeB")
    )
    math = values["F32XdlMathOp"]
    batch = "k" if values["Batched"] else ""
    a_indices = ("li" if values["TransposeA"] else "il") + batch + flag("ComplexConjugateA", "C")
    b_indices = ("jl" if values["TransposeB"] else "lj") + batch + flag("ComplexConjugateB", "C")
    parts = (
        f"TensileLibrary_{a}{b}_{d}{mac_a}{'' if mac_a == mac_b else mac_b}",
        _ACTIVATIONS.get(values["ActivationType"], ""),
        *(flag(f"MXBlock{x}", f"_MX{x}{values[f'DataTypeMXS{x}'].letters}B{values[f'MXBlock{x}']}") for x in "AB"),
        flag("SwizzleTensorA", "_STA"),
        flag("SwizzleTensorB", "_STB"),
        flag("UseBias", "_Bias"),
        flag("UseE", "_Grad" if values["Gradient"] else "_Aux"),
        flag("GroupedGemm", "_GG") or ("" if values["StridedBatched"] else "_GB"),
        _SCALES.get(str(values["UseScaleAB"]), ""),
        flag("UseScaleCD", "_SCD"),
        flag("UseScaleAlphaVec", "_SAV"),
        flag("Sparse", f"_SP{'B' if values['Sparse'] == 2 else 'A'}ML{values['MetadataLayout']}"),
        f"_M{math.letters}" if mac_a == "S" and not math.is_single else "",
        flag("SupportUserArgs", "_UA"),
        flag("UseGateResidual", "_GateRes"),
        f"_Type_{a}{d}",
        flag("HighPrecisionAccumulate", "_HPA"),
        "" if metric == "DeviceEfficiency" else f"_{metric}",
        f"_Contraction_l_A{a_indices}_B{b_indices}_Cij{batch}_Dij{batch}",
        f"_CU{cu_count}" if cu_count else "",
        f"_ID{'-'.join(chips)}" if chips else "",
        f"_{architecture}",
    )
    return "".join(parts)


def serves(offered: Mapping[str, Any], asked: Mapping[str, Any]) -> bool:
    """Whether one ProblemType takes every problem that another does. Keys at their default may be left out."""
    if any(offered.get(key) != asked.get(key) for key in _MUST_BE_EQUAL):
        return False
    if any(asked.get(key) and not offered.get(key) for key in _MAY_GO_UNUSED):
        return False
    activates = asked.get("ActivationType") not in _ACTIVATIONS or offered.get("ActivationType") in _ACTIVATIONS
    return activates and asked.get("UseScaleAB") in (None, "", offered.get("UseScaleAB"))
