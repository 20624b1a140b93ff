"""Problem types as the runtime compares them: a file serves a problem that asks for no more than it offers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..derive import Problem
from ..findings import shown
from ..schema.data_types import DataType

DEFAULT_METRIC = "DeviceEfficiency"


class Gemm(NamedTuple):
    """What a file offers or a call asks for, by the ProblemType's keys. Data types are their letters."""

    DataTypeA: str
    DataTypeB: str
    MacDataTypeA: str
    MacDataTypeB: str
    DestDataType: str
    ComputeDataType: str
    HighPrecisionAccumulate: bool
    TransposeA: bool
    TransposeB: bool
    ComplexConjugateA: bool = False
    ComplexConjugateB: bool = False
    Batched: bool = True
    StridedBatched: bool = True
    GroupedGemm: bool = False
    F32XdlMathOp: bool = False
    Sparse: int = 0
    SwizzleTensorA: bool = False
    SwizzleTensorB: bool = False
    MXBlockA: int = 0
    MXBlockB: int = 0
    DataTypeMXSA: str = ""
    DataTypeMXSB: str = ""
    Gradient: bool = False
    UseE: bool = False
    ActivationNoGuard: bool = False
    UseGateResidual: bool = False
    FusedGemmA2A: bool = False
    OutputAmaxD: bool = False
    # A call that leaves one of the following empty is served whatever the file has.
    UseBias: int = 0
    BiasSrc: str = ""
    BiasDataTypeList: tuple[str, ...] = ()
    ActivationType: str = ""
    ActivationComputeDataType: str = ""
    DataTypeE: str = ""
    UseScaleAB: str = ""
    UseScaleCD: bool = False
    UseScaleAlphaVec: int = 0
    SupportUserArgs: bool = False
    UseBeta: bool = False

    @property
    def transposes(self) -> str:
        """As BLAS spells them: TN."""
        sides = (self.TransposeA, self.ComplexConjugateA), (self.TransposeB, self.ComplexConjugateB)
        return "".join(
            ("C" if conjugated else "T") if turned else "N" + "*" * conjugated for turned, conjugated in sides
        )

    @property
    def name(self) -> str:
        """The types and features, abbreviated as in the names of logic files."""
        stored, multiplied = (self.DataTypeA, self.DataTypeB), (self.MacDataTypeA, self.MacDataTypeB)
        converted = "".join(stored) + "_" if stored != multiplied else ""
        types = converted + "".join(dict.fromkeys(multiplied)) + self.DestDataType + self.ComputeDataType
        features = {
            "xf32": self.F32XdlMathOp,
            f"MXA{self.DataTypeMXSA}B{self.MXBlockA}": self.MXBlockA,
            f"MXB{self.DataTypeMXSB}B{self.MXBlockB}": self.MXBlockB,
            "SPA" if self.Sparse == 1 else "SPB": self.Sparse,
            "STA": self.SwizzleTensorA,
            "STB": self.SwizzleTensorB,
            "GG": self.GroupedGemm,
            "GB": not self.StridedBatched,
            "Unbatched": not self.Batched,
            "Grad": self.Gradient,
            "Aux": self.UseE,
            "NoGuard": self.ActivationNoGuard,
            "GateRes": self.UseGateResidual,
            "A2A": self.FusedGemmA2A,
            "AmaxD": self.OutputAmaxD,
            "Bias" if self.BiasSrc == "D" else f"BiasSrc{self.BiasSrc}": self.UseBias,
            "A" if self.ActivationType == "all" else "HA": self.ActivationType,
            "SABV" if self.UseScaleAB == "Vector" else "SAB": self.UseScaleAB,
            "SCD": self.UseScaleCD,
            "SAV": self.UseScaleAlphaVec,
        }
        return " ".join([types, *(feature for feature, has in features.items() if has)])

    def __str__(self) -> str:
        return f"{self.transposes} {self.name}"

    def as_call(self) -> "Gemm":
        """A call that uses each feature of this file, with beta 0 and any type of bias."""
        return self._replace(
            BiasDataTypeList=(), UseBeta=False, SupportUserArgs=self.GroupedGemm and self.SupportUserArgs
        )

    def as_plain_call(self) -> "Gemm":
        """One that uses none of the optional features."""
        return Gemm(*self[:_FIRST_OPTIONAL])  # type: ignore[arg-type]


_FIRST_OPTIONAL = Gemm._fields.index("UseBias")
_NOT_COMPARED = ("ComputeDataType",)
# Tested for each solution, so a file that fails only these is searched, and its rows are passed over.
SOLUTION_KEYS = frozenset({"OutputAmaxD", "BiasSrc", "BiasDataTypeList", "UseBeta"})


def gemm_of(problem: Problem) -> Gemm:
    values = problem.values
    activated = values["ActivationType"] != "none"
    settled = {
        "F32XdlMathOp": problem.xf32,
        "FusedGemmA2A": values.get("FusedGemmA2A") or values.get("FusedA2A", "Disabled") != "Disabled",
        "ActivationType": activated and values["ActivationType"],
        "ActivationComputeDataType": activated and values["ActivationComputeDataType"],
        "DataTypeE": values["UseE"] and values["DataTypeE"],
        "BiasSrc": values["UseBias"] and values["BiasSrc"],
        "BiasDataTypeList": values["UseBias"] and problem.bias_types,
        **{f"DataTypeMXS{x}": values[f"MXBlock{x}"] and values[f"DataTypeMXS{x}"] for x in "AB"},
    }
    return Gemm._make(_plain(settled.get(key, values.get(key)), Gemm._field_defaults.get(key)) for key in Gemm._fields)


def _plain(value: Any, default: Any) -> Any:
    """In the type of its field, since old files write 1 for true and false for no text."""
    if isinstance(value, DataType):
        return value.letters
    if isinstance(default, tuple):
        return tuple(kind.letters for kind in value or ())
    if isinstance(default, str):
        return str(value or "")
    return int(value) if type(default) is int and isinstance(value, int | float) and abs(value) < 2**31 else bool(value)


def differences(offered: Gemm, asked: Gemm) -> Iterator[str]:
    """The keys in which a file fails a call."""
    for at, (key, has, wants) in enumerate(zip(Gemm._fields, offered, asked, strict=True)):
        if has != wants and key not in _NOT_COMPARED and (at < _FIRST_OPTIONAL or not _covers(key, has, wants)):
            yield key


def _covers(key: str, has: Any, wants: Any) -> bool:
    if not wants:
        return True
    if key == "BiasDataTypeList":
        return set(wants) <= set(has)
    if key == "UseScaleAlphaVec":
        return bool(has & wants)
    return bool(has) if key == "UseBias" else key == "ActivationType" and has == "all"


def told(key: str, offered: Gemm, asked: Gemm) -> str:
    has, wants = (shown(getattr(gemm, key)) if getattr(gemm, key) != "" else "none" for gemm in (offered, asked))
    return f"{key} is {has}, but the call needs {wants}"
