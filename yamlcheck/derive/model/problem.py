"""The ProblemType as a build completes it: once for a file, shared by all its solutions."""

from collections.abc import Mapping
from typing import Any

from ...schema.data_types import DataType, data_type
from ...schema.revisions import Revision
from .operands import Operand
from .values import Flag, number

_WIDER_ACCUMULATOR = {"H": "S", "B": "S", "I8": "I"}


class ProblemError(Exception):
    """A ProblemType that a build cannot construct. `keys` are the ones to look at, the likeliest first."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.message = message
        self.keys = keys


class Problem:
    """`values` has upstream's keys; the attributes are what the passes ask for most."""

    def __init__(self, written: Mapping[str, Any], revision: Revision) -> None:
        self._written = written
        self.values: dict[str, Any] = {key: written.get(key, value) for key, value in revision.problem_defaults.items()}
        self.values.update({key: written[key] for key in revision.problem_parameters if key in written})
        values = self.values
        if values["OperationType"] != "GEMM":
            raise ProblemError(f"OperationType is {values['OperationType']}; only GEMM can be built", "OperationType")
        if "DataType" not in written:
            raise ProblemError("the ProblemType has no DataType", "DataType")

        if "MXBlockFreeA" in values:
            self._split_mx_blocks()
        self.sparse: Flag = values["Sparse"]
        self.has_mx = bool(values["MXBlockA"] or values["MXBlockB"])
        self.high_precision_accumulate = bool(values["HighPrecisionAccumulate"])
        self.data_type = self._type("DataType", data_type("S"))
        self.dest_type = self._type("DestDataType", self.data_type)
        self.compute_type = self._type("ComputeDataType", self.dest_type)
        self.amax_type = self._type("DataTypeAmaxD", self.compute_type)
        self.xf32 = not self._type("F32XdlMathOp", data_type("S")).is_single and self.data_type.is_single
        self._type("DataTypeE", self.dest_type)
        if self.high_precision_accumulate and self.compute_type is self.data_type:
            letters = self.data_type.letters
            values["ComputeDataType"] = self.compute_type = data_type(_WIDER_ACCUMULATOR.get(letters, letters))

        self.a = self._operand("A", 0, tlu=not values["TransposeA"])
        self.b = self._operand("B", 1, tlu=bool(values["TransposeB"]))
        self.ab = (self.a, self.b)
        self.mxsa, self.mxsb = self._scales(self.a), self._scales(self.b)
        # With Sparse 0 the metadata still exists, as that of A; upstream's arithmetic assumes the same.
        self.metadata = _follower("Metadata", int(self.sparse == 2), bool(values["MetadataLayout"]), data_type("I8"))
        self._check_type_combination(revision)
        self._check_indices()
        self.bias_types = self._bias_types()
        self._settle_epilogue()

        self.ActivationType: Flag = values["ActivationType"]
        self.Batched: Flag = values["Batched"]
        self.BiasSrc: Flag = values["BiasSrc"]
        self.Gradient: Flag = values["Gradient"]
        self.GroupedGemm: Flag = values["GroupedGemm"]
        self.MetadataLayout: Flag = values["MetadataLayout"]
        self.OutputAmaxD: Flag = values["OutputAmaxD"]
        self.StridedBatched: Flag = values["StridedBatched"]
        self.UseBias: Flag = values["UseBias"]
        self.UseE: Flag = values["UseE"]
        self.UseGateResidual: Flag = values["UseGateResidual"]
        self.UseInitialStridesAB: Flag = values["UseInitialStridesAB"]
        self.UseInitialStridesCD: Flag = values["UseInitialStridesCD"]
        self.UseScaleAB: Flag = values["UseScaleAB"]
        self.UseScaleCD: Flag = values["UseScaleCD"]
        self.FusedGemmA2A: Flag = values.get("FusedGemmA2A")
        self.FusedA2A: Flag = values.get("FusedA2A", "Disabled")
        self.OutputPeerD: Flag = values.get("OutputPeerD")
        self.UseScaleAlphaVec = number("UseScaleAlphaVec", values["UseScaleAlphaVec"])

    def _type(self, key: str, fallback: DataType, half: str | None = None) -> DataType:
        kind = _known_type(self._written[key], key) if key in self._written else fallback
        self.values[key] = kind = kind.half_for(half) if half else kind
        return kind

    def _split_mx_blocks(self) -> None:
        """An MXBlock may be written as [K] or as [rows, K]."""
        for name in "AB":
            block = self.values[f"MXBlock{name}"]
            if isinstance(block, list) and len(block) in (1, 2):
                self.values[f"MXBlockFree{name}"], self.values[f"MXBlock{name}"] = [1, *block][-2:]

    def _operand(self, name: str, side: int, *, tlu: bool) -> Operand:
        values = self.values
        mac_type = self._type(f"MacDataType{name}", self.data_type, name)
        values[f"TLU{name}"] = tlu
        return Operand(
            name,
            is_matrix=True,
            side=side,
            tlu=tlu,
            data_type=self._type(f"DataType{name}", mac_type, name),
            mac_type=mac_type,
            mx_block=number(f"MXBlock{name}", values[f"MXBlock{name}"]),
            mx_rows=number(f"MXBlockFree{name}", values.get(f"MXBlockFree{name}", 1)),
            swizzled=bool(values[f"SwizzleTensor{name}"]),
            sparse=self.sparse == side + 1,
        )

    def _scales(self, x: Operand) -> Operand:
        return _follower(f"MXS{x.name}", x.side, x.tlu, self._type(f"DataTypeMXS{x.name}", data_type("E8")))

    def _check_type_combination(self, revision: Revision) -> None:
        kinds = (self.a.mac_type, self.b.mac_type, self.dest_type, self.compute_type)
        if " ".join(kind.letters for kind in kinds) not in revision.gemm_types:
            raise ProblemError(
                "no GEMM multiplies {} by {} into {}, computing in {}".format(*kinds),
                *("DataType", "MacDataTypeA", "MacDataTypeB", "DestDataType", "ComputeDataType"),
            )

    def _check_indices(self) -> None:
        leading = self.values["IndexAssignmentsLD"]
        if not isinstance(leading, list) or not leading:
            raise ProblemError("IndexAssignmentsLD must be a list of at least one index", "IndexAssignmentsLD")
        for x in self.ab:
            key = f"SetConstStride{x.name}"
            indices = [x.side, 2, 3] if self.values["Batched"] else [x.side, 2]
            pairs = self.values[key]
            if not isinstance(pairs, list) or not all(
                isinstance(pair, list) and len(pair) > 1 and pair[0] in indices for pair in pairs
            ):
                raise ProblemError(f"{key} must hold [index, stride] pairs with an index among {indices}", key)

    def _type_list(self, key: str, fallback: list[DataType]) -> list[DataType]:
        written = self._written.get(key)
        if key in self._written and not isinstance(written, list):
            raise ProblemError(f"{key} must be a list of data types", key)
        kinds = set(fallback) if written is None else {_known_type(item, key) for item in written}
        self.values[key] = ordered = sorted(kinds, key=lambda kind: kind.number)
        return ordered

    def _bias_types(self) -> list[DataType]:
        if self.values["UseGateResidual"]:
            self._type_list("GateResidualDataTypeList", [self.data_type, self.compute_type])
        if "UseBias" not in self._written:
            return []
        if self.compute_type is self.dest_type and not isinstance(self.values["UseBias"], int | float):
            raise ProblemError("UseBias must be a number", "UseBias")
        wide = [kind for kind in (self.data_type, self.dest_type, self.compute_type) if kind.bytes > 1]
        return self._type_list("BiasDataTypeList", wide)

    def _settle_epilogue(self) -> None:
        values = self.values
        # A build looks at whether Activation is there, not at what it says.
        kind = self._written.get("ActivationType") if "Activation" in self._written else None
        activated = kind in ("all", "hipblaslt_all")
        values["ActivationType"] = kind if activated else "none"
        self._type("ActivationComputeDataType", self.compute_type)
        if values["UseE"] and not activated:
            values["UseE"] = False
        if not values["Gradient"]:
            values["BiasSrc"] = "D"
        elif values["BiasSrc"] not in ("A", "B", "D"):
            raise ProblemError(f"BiasSrc is {values['BiasSrc']}; a gradient takes A, B or D", "BiasSrc", "Gradient")
        elif activated and values["UseE"] == 0:
            values["UseE"] = True
        if values["ActivationNoGuard"] and not (activated and values["Gradient"]):
            values["ActivationNoGuard"] = False


def _follower(name: str, side: int, tlu: bool, kind: DataType) -> Operand:
    return Operand(name, False, side, tlu, kind, kind, mx_block=0, mx_rows=1, swizzled=False, sparse=False)


def _known_type(written: object, key: str) -> DataType:
    try:
        return data_type(written)
    except LookupError:
        raise ProblemError(f"{key} holds {written!r}, which is no data type", key) from None
