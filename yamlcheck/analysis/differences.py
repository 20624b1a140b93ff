"""How two kernels differ, in the terms of the person who chose them."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..findings import shown
from ..logic.kernels import KernelFolder
from .identity import Kernel, plain_value

SOURCE = "hand-written source"  # a setting of a kernel whose .s file was edited
# These follow from MatrixInstruction, MIWaveTile and MIWaveGroup, or from the tile.
_CONSEQUENCES = re.compile(r"MIBlock|MIInputPerThread|ThreadTile|WorkGroup|Lds(BlockSizePer)?Pad.*|NumLoadsCoalesced.")
_FIRST = ("CustomKernelName", "MatrixInstruction", "MIWaveTile", "MIWaveGroup", "DepthU", "GlobalSplitU", "StreamK")
_NOT_CODE = re.compile(rb"^custom\.config:.*?(?=^\S)|/\*.*?\*/|(?://|;)[^\n]*", re.MULTILINE | re.DOTALL)


class Difference(NamedTuple):
    key: str
    before: Any  # None where the key is absent and has no default
    after: Any

    def __str__(self) -> str:
        before, after = ("none" if value is None else shown(value) for value in (self.before, self.after))
        return f"{shown(self.key)} {before} -> {after}"


def differences(before: Mapping[str, Any], after: Mapping[str, Any], defaults: Mapping[str, Any]) -> list[Difference]:
    keys = sorted({*before, *after})
    pairs = (Difference(key, before.get(key, defaults.get(key)), after.get(key, defaults.get(key))) for key in keys)
    return [pair for pair in pairs if pair.before != pair.after]


def chosen_differences(before: Kernel, after: Kernel, defaults: Mapping[str, Any]) -> list[Difference]:
    """The shape comes first, and what follows from a new shape is left out."""
    found = differences(dict(before - after), dict(after - before), defaults)
    shape = [each for key in _FIRST for each in found if each.key == key]
    has_new_tile = any(each.key.startswith(("Matrix", "MI")) for each in shape)
    return shape + [
        each for each in found if each not in shape and not (has_new_tile and _CONSEQUENCES.fullmatch(each.key))
    ]


def listed(found: Sequence[Difference], most: int | None = None) -> str:
    rest = len(found) - len(found[:most])
    return ", ".join(map(str, found[:most])) + f" and {rest} more" * bool(rest)


@lru_cache(maxsize=256)
def parts_of(folder: KernelFolder | None, name: str) -> tuple[dict[str, Any], str | None]:
    """A hand-written kernel's config, and a digest of its code without comments and spacing."""
    source = folder.source(name) if folder else None
    if folder is None or source is None:
        return {}, None
    config: dict[str, Any] = {}
    for key, value in (folder.kernel(name).config or {}).items():
        members = {f"{key}.{name}": item for name, item in value.items()} if isinstance(value, dict) else {key: value}
        config |= {str(member): plain_value(item) for member, item in members.items()}
    return config, hashlib.sha256(b" ".join(_NOT_CODE.sub(b"", source).split())).hexdigest()


def source_of(folder: KernelFolder | None, name: str) -> str:
    config, code = parts_of(folder, name)
    return hashlib.sha256(ascii((sorted(config.items()), code)).encode()).hexdigest()[:8]
