"""The sources of hand-written kernels: their `custom.config` blocks, and what they declare."""

import hashlib
import os
import re
from functools import cached_property
from typing import Any, NamedTuple

from ..files import read_bytes
from ..yaml.errors import ReadError
from ..yaml.text import decode_for_display

_METADATA = re.compile(r"^---\n(.*?)(?:^\.\.\.$|\Z)", re.MULTILINE | re.DOTALL)
_DESCRIPTOR = re.compile(r"^[ \t]*\.amdhsa_kernel[ \t]+\"?([^\s\";/]+)", re.MULTILINE)
_TARGET = re.compile(r"\.amdgcn_target[ \t]+\"[-\w]*?--(gfx[^\":]+)")
# Only a plain number counts. An expression takes an assembler.
_DIRECTIVE = r"\.amdhsa_{}[ \t]+([1-9]\d{{0,17}})[ \t]*(?:$|//|/\*|;)"


class Kernel(NamedTuple):
    """Either `config` or `fault` is set."""

    config: dict[str, Any] | None = None
    fault: str = ""
    max_threads: int | None = None
    names: tuple[str, ...] = ()  # what the host can ask the code object for; empty if the source does not say
    missing_descriptor: str = ""  # a symbol that the metadata names and the assembly does not define
    lds_bytes: int = 0
    registers: int = 0  # vector registers of a thread, of both kinds
    wave: int | None = None
    target: str = ""


class KernelFolder:
    """Kernels by name, anywhere below a folder. A name is only ever looked up, never joined to a path."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._kernels: dict[str, Kernel] = {}
        self._digests: dict[str, str] = {}

    @cached_property
    def _paths(self) -> dict[str, str]:
        found = [(name[:-2], os.path.join(at, name)) for at, _, names in os.walk(self._folder) for name in names]
        return {name: path for name, path in sorted(found, reverse=True) if path.endswith(".s")}

    def names(self) -> list[str]:
        return sorted(self._paths)

    def digest(self, name: str) -> str:
        """Changes whenever `kernel(name)` could."""
        if name not in self._digests:
            source = self.source(name)
            self._digests[name] = "" if source is None else hashlib.sha256(source).hexdigest()
        return self._digests[name]

    def kernel(self, name: str) -> Kernel:
        if name not in self._kernels:
            source = self.source(name)
            missing = Kernel(fault="has no readable .s file among the custom kernels")
            self._kernels[name] = missing if source is None else _parse(decode_for_display(source))
        return self._kernels[name]

    def source(self, name: str) -> bytes | None:
        try:
            return read_bytes(self._paths[name])
        except (KeyError, OSError):
            return None


def _parse(assembly: str) -> Kernel:
    from ..yaml.plain_yaml import load_plain_yaml

    try:
        metadata = load_plain_yaml("".join(_METADATA.findall(assembly)), as_upstream=True)
    except ReadError as error:
        return Kernel(fault=f"has metadata that cannot be read: {error.message}")
    config = metadata.get("custom.config") if isinstance(metadata, dict) else None
    if not isinstance(config, dict):
        return Kernel(fault="has no custom.config mapping between `---` and `...`")
    listed = metadata.get("amdhsa.kernels")
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    defined = _DESCRIPTOR.findall(assembly)
    if any("\\" in name for name in defined):  # a macro's argument, which only an assembler can resolve
        defined = []
    names = [str(entry[".name"]) for entry in entries if ".name" in entry] or defined
    symbols = [str(entry[".symbol"]) for entry in entries if ".symbol" in entry and defined]
    missing = next((symbol for symbol in symbols if symbol.removesuffix(".kd") not in defined), "")
    first = {key: value for key, value in (entries[0] if entries else {}).items() if type(value) is int}
    return Kernel(
        config,
        max_threads=first.get(".max_flat_workgroup_size"),
        names=tuple(names),
        missing_descriptor=missing,
        lds_bytes=max(first.get(".group_segment_fixed_size", 0), _number("group_segment_fixed_size", assembly)),
        registers=_number("next_free_vgpr", assembly),
        wave=first.get(".wavefront_size"),
        target=_stated(_TARGET, assembly),
    )


def _number(directive: str, assembly: str) -> int:
    return int(_stated(re.compile(_DIRECTIVE.format(directive), re.MULTILINE), assembly) or 0)


def _stated(directive: re.Pattern[str], assembly: str) -> str:
    """Empty unless it begins exactly one line: of several, conditions or macros choose."""
    values = [
        found[1]
        for found in directive.finditer(assembly)
        if not assembly[assembly.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
    ]
    return values[0] if len(values) == 1 else ""
