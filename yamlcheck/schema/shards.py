"""The name of the `.dat` file into which a build puts a logic file's solutions."""

from collections.abc import Mapping, Sequence
from typing import Any

_ACTIVATIONS = {"all": "_A", "hipblaslt_all": "_HA"}
_SCALES = {"Scalar": "_SAB", "Vector": "_SABV"}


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
