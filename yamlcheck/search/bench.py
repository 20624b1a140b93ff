"""The `hipblaslt-bench` command lines that hipBLASLt logs, as the calls that they stand for."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ..findings import UsageError, either, shown
from ..logic.table import Size
from ..lookup.hardware import Device
from ..lookup.predicates import Strides
from ..lookup.problems import Gemm
from ..schema.data_types import DataType, data_type
from ..schema.gpus import gpu_named
from ..schema.tables import table
from ..spelling import nearest
from .calls import Call

PROGRAM = "hipblaslt-bench"
_FACTS = table("bench")
_KNOWN = frozenset((*_FACTS["read"], *_FACTS["ignored"]))
_SCALES = {"1": "Scalar", "2": "Vector"}
_FLAG = re.compile(r"--?([A-Za-z]\w*)(?:=(.*))?")
# A command from a script may go on with a comment, a redirection or another command.
COMMAND_END = re.compile(r" #| [0-9]?>|[|&;]")
_STRIDE_FLAGS = {f"{prefix}{x.lower()}": (x, index) for x in "ABCD" for prefix, index in (("ld", 1), ("stride_", 2))}


class _Flags:
    """The text that follows each flag, each time that it is given. A grouped GEMM repeats its sizes."""

    def __init__(self, command: str) -> None:
        arguments = COMMAND_END.split(command.rpartition(PROGRAM)[2], maxsplit=1)[0]
        words = [word.strip("'\"") for word in arguments.split() if word != "\\"]
        self.values: dict[str, list[str]] = defaultdict(list)
        current, has_value = None, False
        for word in words:
            if flag := _FLAG.fullmatch(word):
                current = self.values[_FACTS["short"].get(flag[1], flag[1])]
                has_value = flag[2] is not None
                current += [flag[2]] * has_value
            elif current is None:
                raise UsageError(f"expected a flag such as -m, found {shown(word)}")
            else:
                current.append(f"{current.pop()} {word}" if has_value else word)
                has_value = True
        self.values = dict(self.values)

    def text(self, flag: str, default: str | None = None) -> str | None:
        if self.values.get(flag) == []:
            raise UsageError(f"{_spelt(flag)} has no value")
        return self.values[flag][-1] if flag in self.values else default

    def choice(self, flag: str, choices: Mapping[str, Any], default: str) -> Any:
        text = str(self.text(flag, default))
        if text not in choices:
            raise UsageError(f"{_spelt(flag)} takes {either(list(choices))}, not {shown(text)}")
        return choices[text]

    def numbers(self, flag: str) -> list[int]:
        self.text(flag)
        for text in self.values.get(flag, ()):
            if not re.fullmatch(r"[0-9]{1,18}", text):
                raise UsageError(f"{_spelt(flag)} takes a whole number from 0 up, not {shown(text)}")
        return list(map(int, self.values.get(flag, ())))

    def is_zero(self, flag: str, default: str) -> bool:
        try:
            return float(str(self.text(flag, default))) == 0 and float(str(self.text(f"{flag}i", "0"))) == 0
        except ValueError:
            raise UsageError(f"--{flag} takes a number, not {shown(self.text(flag))}") from None

    def mode(self, flag: str) -> str:
        """Older releases write a bare flag where newer ones write a number."""
        text = (self.values[flag] or ["1"])[-1] if flag in self.values else "0"
        if not (text.isdecimal() or text in ("true", "false")):
            raise UsageError(f"--{flag} takes a number, not {shown(text)}")
        return {"true": "1", "false": "0"}.get(text, text)

    def is_on(self, flag: str) -> bool:
        return self.mode(flag) != "0"


def _spelt(flag: str) -> str:
    return f"-{flag}" if len(flag) == 1 else f"--{flag}"


def parse_bench(command: str, device: Device) -> Call:
    """`f8_r` stands for the device's flavour of FP8. Raises UsageError."""
    flags, gpu = _Flags(command), gpu_named(device.architecture)
    if "yaml" in flags.values:
        raise UsageError("--yaml takes the calls from another file, which yamlcheck does not read")
    unknown = [flag for flag in flags.values if flag not in _KNOWN]
    # A line that the library wrote has no slips in it, only flags that are newer than yamlcheck.
    if unknown and not {"api_method", "solution_index"} <= flags.values.keys():
        meant = nearest(unknown[0], _KNOWN)
        help = f"; did you mean {_spelt(meant)}?" if meant else ""
        raise UsageError(f"{_spelt(unknown[0])} is no flag of {PROGRAM} that yamlcheck reads{help}")
    (size, strides), *group = _problems(flags)
    gemm = _with_scales(_gemm(flags, gpu.fp8 if gpu else None), flags)
    notes = [f"yamlcheck does not know the flag {_spelt(flag)}, and answers as if it were absent" for flag in unknown]
    if flags.is_on("batch_mode"):
        notes.append("the batch is an array of pointers, and is looked up as if it were strided")
    if gemm.MXBlockA or gemm.MXBlockB:
        notes.append("a hipBLASLt built with rocRoller may serve MX types without the logic files")
    return Call(size, gemm, strides, tuple(group), unmodelled=_unmodelled(flags), notes=tuple(notes))


def bench_call(command: str, device: Device) -> Call:
    try:
        return parse_bench(command, device)
    except UsageError as error:
        raise UsageError(f"--bench: {error}") from None


def _unmodelled(flags: _Flags) -> str:
    """Why a sound line has no answer, if it has none."""
    if flags.text("a_type") == "i4_r":  # which the table of types reads as I8, for want of a type of its own
        return "yamlcheck does not know how kernels for 4-bit integers are picked"
    for flag in "scaleA", "scaleB":
        if flags.mode(flag) not in ("0", *_SCALES, *_FACTS["mx_scales"]):
            return f"yamlcheck does not know what --{flag} {flags.mode(flag)} asks of the library"
    if len({flags.choice(flag, _FACTS["types"], "") for flag in ("c_type", "d_type") if flag in flags.values}) > 1:
        return "C and D differ in type, which a logic file cannot express"
    return ""


def _problems(flags: _Flags) -> list[tuple[Size, Strides]]:
    columns = {
        flag: numbers for flag in ("m", "n", "k", "batch_count", *_STRIDE_FLAGS) if (numbers := flags.numbers(flag))
    }
    for flag in "mnk":
        if flag not in columns:
            raise UsageError(f"-{flag} is missing")
    count = max(map(len, columns.values())) if flags.is_on("grouped_gemm") else 1
    no_product = flags.is_zero("alpha", "1")
    problems: list[tuple[Size, Strides]] = []
    for at in range(count):
        own = {flag: numbers[at if len(numbers) == count else -1] for flag, numbers in columns.items()}
        size = own["m"], own["n"], own.get("batch_count", 1), 0 if no_product else own["k"]
        problems.append((size, tuple((place, own[flag]) for flag, place in _STRIDE_FLAGS.items() if flag in own)))
    return problems


def _gemm(flags: _Flags, fp8: str | None) -> Gemm:
    def type_of(flag: str, default: str = "precision") -> DataType:
        kind = data_type(flags.choice(flag if flag in flags.values else default, _FACTS["types"], "f16_r"))
        return data_type(f"{kind.letters}N") if fp8 == "fnuz" and kind.is_8bit_float and not kind.is_fnuz else kind

    a, b, d = map(type_of, ("a_type", "b_type", "d_type"))
    computing = flags.choice("compute_type", _FACTS["compute_types"], "f32_r")
    compute = a if a.is_complex else data_type(computing["type"])
    narrower = b if b.bytes < a.bytes else a
    multiplied = [
        type_of(flag).letters
        if flag in flags.values
        else computing.get("inputs") or (own if own.is_8bit_float or own.bytes < 1 else narrower).letters
        for flag, own in (("compute_input_typeA", a), ("compute_input_typeB", b))
    ]
    turn_a, turn_b = (flags.choice(flag, _FACTS["transposes"], "N") for flag in ("transA", "transB"))
    activated = flags.choice("activation_type", _FACTS["activations"], "none")
    switches: dict[str, Any] = {key: flags.is_on(flag) for flag, keys in _FACTS["switches"].items() for key in keys}
    gemm = Gemm(
        a.letters,
        b.letters,
        multiplied[0],
        multiplied[1],
        d.letters,
        compute.letters,
        HighPrecisionAccumulate=compute.bytes > a.bytes,
        TransposeA=turn_a != "N",
        TransposeB=turn_b != "N",
        ComplexConjugateA=turn_a == "C" and a.is_complex,
        ComplexConjugateB=turn_b == "C" and b.is_complex,
        F32XdlMathOp=computing.get("xf32", False),
        ActivationType="hipblaslt_all" if activated else "",
        ActivationComputeDataType=compute.letters if activated else "",
        DataTypeE=type_of("aux_type").letters if flags.is_on("use_e") and "aux_type" in flags.values else "",
        UseScaleCD=flags.is_on("scaleC") or flags.is_on("scaleD"),
        UseScaleAlphaVec=int(flags.is_on("scaleAlpha_vector")),
        UseBeta=not flags.is_zero("beta", "0"),
        **switches,
    )
    if not flags.is_on("bias_vector"):
        return gemm
    usual = compute if compute.is_int32 else data_type("H") if d.is_8bit_float else d
    bias = usual if flags.text("bias_type", "default") == "default" else type_of("bias_type")
    source = flags.choice("bias_source", {letter: letter.upper() for letter in "abd"}, "d")
    return gemm._replace(UseBias=1, BiasSrc=source, BiasDataTypeList=(bias.letters,))


def _with_scales(gemm: Gemm, flags: _Flags) -> Gemm:
    scales: dict[str, Any] = {}
    for x in "AB":
        mode = flags.mode(f"scale{x}")
        if mode in _FACTS["mx_scales"]:
            scales[f"DataTypeMXS{x}"], scales[f"MXBlock{x}"] = _FACTS["mx_scales"][mode]
        elif mode in _SCALES and scales.get("UseScaleAB") != "Vector":
            scales["UseScaleAB"] = _SCALES[mode]
    return gemm._replace(**scales)
