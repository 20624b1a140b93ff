"""Element types, numbered as in logic files."""

from typing import Any

from .tables import table


class DataType:
    """One element type. There is one instance of each, so `is` and `==` agree."""

    def __init__(self, number: int, row: dict[str, Any]) -> None:
        self.number = number
        self.name: str = row["name"]
        self.letters: str = row["char"]
        # An int from four bytes up and a float below, as upstream: the type carries into derived values.
        self.bytes: float = row["bytes"]
        self.registers: float = row["registers"]
        self.accumulates_as: str = row["mi_output"]
        self.is_single = self.name == "Float"
        self.is_double = self.name == "Double"
        self.is_single_complex = self.name == "ComplexFloat"
        self.is_double_complex = self.name == "ComplexDouble"
        self.is_half = self.name == "Half"
        self.is_bfloat16 = self.name == "BFloat16"
        self.is_int8 = self.name == "Int8"
        self.is_int32 = self.name == "Int32"
        self.is_float4 = self.name == "Float4"
        self.is_complex = "complex" in row["groups"]
        self.is_e4m3 = "float8" in row["groups"]
        self.is_8bit_float = "bits8" in row["groups"]
        self.is_6bit_float = "bits6" in row["groups"]
        self.is_fnuz = "fnuz" in row["groups"]
        self._halves: dict[str, str] = row.get("operands", {})

    def half_for(self, operand: str) -> "DataType":
        """What operand "A" or "B" holds of a mixed type such as F8B8."""
        return data_type(self._halves[operand]) if self._halves else self

    def __str__(self) -> str:
        return self.name


DATA_TYPES = tuple(DataType(number, row) for number, row in enumerate(table("data_types")))
_BY_SPELLING = {spelling.lower(): kind for kind in DATA_TYPES for spelling in (kind.name, kind.letters)}


def data_type(written: object) -> DataType:
    """The type that a number, a name or its letters stand for. Raises LookupError if there is none."""
    if isinstance(written, int):
        return DATA_TYPES[written]
    if isinstance(written, str):
        return _BY_SPELLING[written.lower()]
    raise LookupError(written)
