"""Which field of the state holds which of upstream's keys."""

from dataclasses import fields
from sys import intern
from typing import Any, Final

from .fields import DerivedKeys, WrittenFlags, WrittenLists, WrittenNumbers
from .tensor import SPELLINGS, Tensor, TensorFlags, TensorNumbers

TENSORS: Final = ("A", "MXSA", "MXSB", "Metadata", "B")  # as in `State.tensors`, which is their order in LDS
WHOLE: Final = -1  # in place of a tensor's position, for a field of the state itself


def _declared(kind: Any, *, after: Any = None) -> list[str]:
    """The fields that a class adds to its parent, but for our working values."""
    names = [field.name for field in fields(kind)][len(fields(after)) if after else 0 :]
    return [name for name in names if name != name.lower()]


def _keyed(names: list[str], tensor: str = "") -> list[tuple[str, str]]:
    """Each field with its key, which is interned so that looking it up compares no text."""
    if not tensor:
        return [(name, "1LDSBuffer" if name == "OneLDSBuffer" else name) for name in names]
    keys = [(name, SPELLINGS.get(name, f"{name}@").replace("@", tensor)) for name in names]
    side = {"A": "0", "B": "1"}.get(tensor)
    return [(name, intern(key.replace("#", side or ""))) for name, key in keys if side or "#" not in key]


NUMBERS: Final = _keyed(_declared(WrittenNumbers))
LISTS: Final = _keyed(_declared(WrittenLists, after=WrittenNumbers))
FLAGS: Final = _keyed(_declared(WrittenFlags, after=WrittenLists))
TENSOR_NUMBERS: Final = [_keyed(_declared(TensorNumbers), tensor) for tensor in TENSORS]
TENSOR_FLAGS: Final = [_keyed(_declared(TensorFlags, after=TensorNumbers), tensor) for tensor in TENSORS]

PLACES: Final = {key: (WHOLE, name) for name, key in _keyed(_declared(DerivedKeys))} | {
    key: (at, name) for at, tensor in enumerate(TENSORS) for name, key in _keyed(_declared(Tensor), tensor)
}
NUMBER_KEYS: Final = frozenset(key for keyed in (NUMBERS, *TENSOR_NUMBERS) for _, key in keyed)
