"""Results by content, in msgpack. Whatever goes wrong with the cache costs only time."""

import contextlib
import hashlib
import os
import sys
import zlib
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from ..files import read_bytes
from ..findings import SOLUTIONS_FIELD, Defect, Spot, TypeClash, but_solutions
from ..results import FileFacts, FileResult, Header

MAX_BYTES = 256 * 2**20
_SUFFIX = ".result"
_CHECKSUM_BYTES = 4


@cache
def _own_digest() -> str:
    """Of our code and tables, which an editable install changes without a new version."""
    digest = hashlib.sha256(sys.version.encode())
    for folder, subfolders, names in os.walk(Path(__file__).parents[1]):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith(tuple(EXTENSION_SUFFIXES)):
                digest.update(name.encode())  # megabytes, compiled from sources that are read here too
                continue
            with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb") as file:
                digest.update(file.read())
    return digest.hexdigest()


class Cache:
    """Keys are tuples of plain values, which must hold everything that the stored value depends on."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._own_digest = _own_digest()

    def is_empty(self) -> bool:
        with contextlib.suppress(OSError), os.scandir(self.folder) as listing:
            return next(listing, None) is None
        return True

    def _name(self, key: tuple[Any, ...]) -> str:
        return hashlib.sha256(ascii((self._own_digest, key)).encode()).hexdigest()[:40] + _SUFFIX

    def get(self, key: tuple[Any, ...]) -> Any:
        import msgpack

        name = self._name(key)
        try:
            stored = read_bytes(os.path.join(self.folder, name))
            body = stored[_CHECKSUM_BYTES:]
            return msgpack.unpackb(body, use_list=False) if stored[:_CHECKSUM_BYTES] == _checksum(name, body) else None
        except (OSError, ValueError):
            return None

    def put(self, key: tuple[Any, ...], value: Any) -> None:
        import msgpack

        name = self._name(key)
        with contextlib.suppress(OSError, ValueError, OverflowError):
            body = msgpack.packb(value)
            os.makedirs(self.folder, exist_ok=True)
            path = os.path.join(self.folder, name)
            if os.path.lexists(path):
                os.unlink(path)  # damaged, or out of date; whatever it is, never write through it
            with open(path, "xb") as file:  # to another run, half an entry is a damaged one
                file.write(_checksum(name, body) + body)

    def prune(self) -> None:
        """Drop the oldest entries beyond the bound."""
        entries = []
        with contextlib.suppress(OSError), os.scandir(self.folder) as listing:
            for entry in listing:
                with contextlib.suppress(OSError):
                    if entry.name.endswith(_SUFFIX):
                        entries.append((entry.stat().st_mtime, max(entry.stat().st_size, 4096), entry.path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > MAX_BYTES:
                with contextlib.suppress(OSError):
                    os.unlink(path)


def _checksum(name: str, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_BYTES, "big")


class Restorer:
    """Gives tuples their names back. A tree repeats its defects, so equal ones become one object."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], tuple[tuple[Any, ...], tuple[Any, ...]]] = {}
        self._solutions: dict[tuple[int, ...], tuple[int, ...]] = {}

    def result(self, stored: tuple[Any, ...]) -> FileResult:
        result = FileResult._make(stored)
        facts = FileFacts(Header._make(result.facts[0]), *result.facts[1:]) if result.facts else None
        return result._replace(defects=list(map(self.defect, result.defects)), facts=facts)

    def defect(self, fields: tuple[Any, ...]) -> Defect:
        at, shared = SOLUTIONS_FIELD, but_solutions(fields)
        known = self._known.get(shared)
        if known is None:
            raw = Defect._make(fields)
            clash = TypeClash._make(raw.clash) if raw.clash else None
            named = raw._replace(at=Spot._make(raw.at), related=tuple(map(Spot._make, raw.related)), clash=clash)
            known = self._known[shared] = named[:at], named[at + 1 :]
        before, after = known
        return Defect._make((*before, self._solutions.setdefault(fields[at], fields[at]), *after))
