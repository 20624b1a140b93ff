"""Our tables, in the places where a build puts what it has learnt from the assembler."""

from __future__ import annotations

import os
import re
from collections import namedtuple
from types import SimpleNamespace
from typing import Any

from .checkout import Checkout
from .gaps import Capabilities, Questions

_NO_GPU = (0, 0, 0)
_Version = namedtuple("_Version", "major minor patch")
_Info = namedtuple("_Info", "asmCaps archCaps regCaps asmBugs")


class _Assembler(SimpleNamespace):
    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            Questions.give_up(f"the assembler's {name}")
        raise AttributeError(name)


class Toolchain:
    """`tables` has, for each ISA, the GPU's name and its groups of capabilities."""

    def __init__(self, checkout: Checkout, tables: dict[tuple[int, ...], tuple[str, dict[str, Any]]]) -> None:
        self._tables = tables
        self._isa_class = checkout.find("IsaVersion") or (lambda *numbers: numbers)
        self._info_class = checkout.find("IsaInfo") or _Info
        self._own_arch_caps = checkout.find("_initArchCaps")
        self._apply_stepping = checkout.find("applyArchCapOverrides")
        self._globals = checkout.find("globalParameters") or {}
        self.infos: dict[Any, Any] = {}
        rocm = os.environ["ROCM_VERSION"]
        version = (checkout.find("SemanticVersion") or _Version)(*map(int, rocm.split(".")))
        assembler = _Assembler(code_object_version="4", rocm_version=version, path="amdclang++")
        checkout.arguments.update(assembler=assembler, isaInfoMap=self.infos)
        self._globals["HipClangVersion"] = rocm

    def aim_at(self, target: str, *, installed: bool) -> Any:
        """Prepare for a name such as gfx942 or gfx1250-strict, and give its ISA. The tuner has that GPU `installed`."""
        digits = re.search(r"gfx([0-9]+)([0-9])([0-9a-f])", target.lower())
        isa = self._isa_class(*((int(digits[1]), int(digits[2]), int(digits[3], 16)) if digits else _NO_GPU))
        groups = self._groups(tuple(isa))
        self.infos.clear()
        self.infos[isa] = self._info_class(*groups)
        if self._apply_stepping and digits:
            self._apply_stepping(self.infos, [target])
        # The old layout keeps them in globals, and there a build machine's own GPU decides three rules.
        for name, own, none in zip(_Info._fields, groups, self._groups(_NO_GPU)):  # noqa: B905
            self._globals[name[0].upper() + name[1:]] = {_NO_GPU: none, tuple(isa): own}
        self._globals["CurrentISA"] = isa if installed else self._isa_class(*_NO_GPU)
        return isa

    def _groups(self, isa: tuple[int, ...]) -> list[Capabilities]:
        name, groups = self._tables.get(isa) or ("gfx{}{}{:x}".format(*isa), {})
        if self._own_arch_caps:
            groups = {**groups, "archCaps": self._own_arch_caps(isa)}
        return [Capabilities(f"the {group} of {name}", groups.get(group, {})) for group in _Info._fields]
