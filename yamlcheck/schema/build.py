"""What the build of one checkout checks, which GPUs it knows, how it numbers data types, and what its C++ can read."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from .data_types import DATA_TYPES, DataType, data_type
from .gpus import Gpu, gpu_named
from .tables import table

Feature = Literal[
    "type check",  # create-library refuses a parameter of another type
    "gate",  # TensileLogic exists
    "chip id gate",  # the gate reads the header
    "sibling gate",  # the gate compares files with each other
    "XCC check",  # the runtime tests WorkGroupMappingXCC
    "file defaults",  # the loader reads DefaultSolution
    "library type in item 12",  # of the list layout, and not in item 13
    "kernel versions",  # a hand-written kernel must state its KernArgsVersion
]

_TODAYS_LETTERS = tuple(kind.letters for kind in DATA_TYPES)
# msgpack's first byte says what a value is on the wire, and that is all the reader goes by.
_WIRE_KINDS = (
    ("bool", (0xC2, 0xC3)),
    ("float", (0xCA, 0xCB)),
    ("int", (*range(0x80), *range(0xCC, 0xD4), *range(0xE0, 0x100))),
    ("str", (*range(0xA0, 0xC0), 0xD9, 0xDA, 0xDB)),
)


class Build(NamedTuple):
    """The defaults describe upstream's build of today."""

    is_older: bool = False  # than the oldest revision whose derivation is modelled
    is_seen: bool = True  # or else only known to be older, and taken to lack whatever it may
    lacks: frozenset[Feature] = frozenset()
    isas: frozenset[tuple[int, ...]] | None = None
    type_letters: tuple[str, ...] = ()  # by number
    wire: Mapping[str, Mapping[str, str]] | None = None
    listed_parameters: frozenset[str] | None = None  # the keys of its own validParameters

    def has(self, feature: Feature | None) -> bool:
        return feature not in self.lacks

    def supports(self, gpu: Gpu) -> bool:
        return not gpu.retired if self.isas is None else gpu.isa in self.isas

    def wire_fields(self, scope: str) -> Mapping[str, str]:
        return wire_fields(scope) if self.wire is None else self.wire[scope]

    def type_spelt(self, letters: str, *, fnuz: bool) -> DataType | None:
        """Before FP8 had a type for each flavour, it meant the GPU's own."""
        one_flavour = self.type_letters and "F8N" not in self.type_letters
        if fnuz and one_flavour and f"{letters}N" in _TODAYS_LETTERS:
            letters += "N"
        return data_type(letters) if letters in _TODAYS_LETTERS else None

    def number_of(self, kind: DataType) -> int:
        """What a logic file of this build writes for a type."""
        for letters in (kind.letters, kind.letters.removesuffix("N")):
            if letters in self.type_letters:
                return self.type_letters.index(letters)
        return kind.number

    def unknown_type_key(self, problem_type: Mapping[Any, Any]) -> str | None:
        """A key that holds a type which this build has and yamlcheck does not."""
        new = [number for number, letters in enumerate(self.type_letters) if letters not in _TODAYS_LETTERS]
        spellings = [*new, *(self.type_letters[number] for number in new)]
        for key, value in problem_type.items():
            if _names_types(key) and any(item in spellings for item in (value if isinstance(value, list) else [value])):
                return str(key)
        return None

    def todays_problem_type(self, problem_type: Mapping[Any, Any], architecture: str) -> Mapping[Any, Any]:
        """A file's ProblemType, with its data types numbered as `data_types.py` numbers them."""
        if self.type_letters in ((), _TODAYS_LETTERS):
            return problem_type
        gpu = gpu_named(architecture)
        fnuz = gpu is None or gpu.fp8 != "ocp"

        def translated(written: Any) -> Any:
            if isinstance(written, list):
                return list(map(translated, written))
            if isinstance(written, int) and -len(self.type_letters) <= written < len(self.type_letters):
                letters = self.type_letters[written]
            elif isinstance(written, str) and written.upper() in self.type_letters:
                letters = written.upper()
            else:
                # As text, a number that this build lacks does not pass for one of today's.
                return str(written) if isinstance(written, int) else written
            kind = self.type_spelt(letters, fnuz=fnuz)
            return kind.number if kind else letters

        return {key: translated(value) if _names_types(key) else value for key, value in problem_type.items()}


TODAYS_BUILD = Build()


def _names_types(key: Any) -> bool:
    return isinstance(key, str) and ("DataType" in key or key == "F32XdlMathOp")


def wire_fields(scope: str) -> Mapping[str, str]:
    """Key -> C++ type, for keys of "solution", "support" or "problem_type" that are written unconverted."""
    fields: Mapping[str, str] = table("wire_types")[scope]
    return fields


def loads_as(cpp_type: str, value: Any) -> bool:
    """False if reading the packed value into `cpp_type` throws std::bad_cast."""
    array = re.fullmatch(r"(\w+)\[\d*\]", cpp_type)
    if array:
        return isinstance(value, list) and all(loads_as(array[1], item) for item in value)
    import msgpack

    try:
        first_byte = msgpack.packb(value)[0]
    except OverflowError:
        return False
    kind = next((kind for kind, first_bytes in _WIRE_KINDS if first_byte in first_bytes), None)
    accepted = table("wire_types")["accepts"][cpp_type]
    return kind in accepted["types"] and ("min" not in accepted or accepted["min"] <= value <= accepted["max"])
