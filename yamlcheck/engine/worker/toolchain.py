"""What a build learns from the assembler, in the places where it puts that: from our tables, or from its own probe."""

from __future__ import annotations

import os
import re
import subprocess
from collections import namedtuple
from functools import partial
from types import SimpleNamespace
from typing import Any

from .checkout import Checkout
from .gaps import Capabilities, Questions

NO_GPU = (0, 0, 0)
_Version = namedtuple("_Version", "major minor patch")
_Info = namedtuple("_Info", "asmCaps archCaps regCaps asmBugs")


class _Assembler(SimpleNamespace):
    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            Questions.give_up(f"the assembler's {name}")
        raise AttributeError(name)


class Toolchain:
    """`tables` pairs each ISA, and the name of each stepping, with the GPU's name and groups of capabilities."""

    def __init__(self, checkout: Checkout, tables: list[Any], assembler: str | None, *, has_rocisa: bool) -> None:
        self.assembler = assembler
        self.has_rocisa = has_rocisa
        self.infos: dict[Any, Any] = {}
        self.probed: dict[tuple[int, ...], dict[str, Any] | None] = {}  # where it is set, it overrules the tables
        self._checkout = checkout
        self._tables: dict[Any, Any] = {key if isinstance(key, str) else tuple(key): row for key, row in tables}
        self._found: dict[tuple[int, ...], dict[str, Any] | None] = {}
        self._isa_class = _class_or(checkout.find("IsaVersion"), lambda *numbers: numbers)
        self._info_class = _class_or(checkout.find("IsaInfo"), _Info)
        self._own_arch_caps = checkout.find("_initArchCaps")
        self._apply_stepping = checkout.find("applyArchCapOverrides")
        self.settings = checkout.find("globalParameters") or {}
        rocm = os.environ["ROCM_VERSION"]
        version = _class_or(checkout.find("SemanticVersion"), _Version)(*map(int, rocm.split(".")))
        stand_in = _Assembler(code_object_version="4", rocm_version=version, path="amdclang++")
        checkout.arguments.update(assembler=stand_in, isaInfoMap=self.infos)
        self.settings.update(HipClangVersion=rocm, AssemblerPath=assembler)

    def aim_at(self, target: str, *, installed: bool) -> None:
        """Prepare for a name such as gfx942 or gfx1250-strict. The tuner has that GPU `installed`."""
        isa = isa_of(target)
        self.isa = self._isa_class(*isa)
        groups = self._groups(isa, target)
        self.infos.clear()
        self.infos[self.isa] = self._info_class(*groups)
        if self._apply_stepping and isa != NO_GPU:
            self._apply_stepping(self.infos, [target])
        # The old layout keeps them in globals, and there a build machine's own GPU decides three rules.
        for name, own, none in zip(_Info._fields, groups, self._groups(NO_GPU)):  # noqa: B905
            self.settings[name[0].upper() + name[1:]] = {NO_GPU: none, isa: own}
        self.settings["CurrentISA"] = self.isa if installed else self._isa_class(*NO_GPU)

    def _groups(self, isa: tuple[int, ...], target: str = "") -> list[Any]:
        if known := self.probed.get(isa):
            return [dict(known[group]) for group in _Info._fields]
        row: Any = self._tables.get(target) or self._tables.get(isa) or (name_of(isa), {})
        name, groups = row
        if self._own_arch_caps:
            groups = {**groups, "archCaps": self._own_arch_caps(isa)}

        def probed(group: str) -> dict[str, Any] | None:
            if isa not in self._found:
                self._found[isa] = None if self.obstacle(isa) else self.probe(isa)
            return (self._found[isa] or {}).get(group)

        return [
            Capabilities(f"the {group} of {name}", groups.get(group, {}), partial(probed, group))
            for group in _Info._fields
        ]

    def obstacle(self, isa: tuple[int, ...]) -> str | None:
        """Why the assembler cannot build for a GPU. A checkout's probes would fail in silence."""
        if not self.assembler:
            return "there is none"
        command = [self.assembler, "-x", "assembler", "-target", "amdgcn-amd-amdhsa", f"-mcpu={name_of(isa)}", "-"]
        try:
            ran = subprocess.run(command, input=b"s_endpgm", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        except OSError as error:
            return f"it cannot be started: {error.strerror}"
        said = ran.stdout.decode(errors="replace").strip().partition("\n")[0]
        return said[:300] or (f"it exits with {ran.returncode}" if ran.returncode else None)

    def probe(self, isa: tuple[int, ...]) -> dict[str, Any] | None:
        """The groups of capabilities, if the checkout has a probe that can run here."""
        find = self._checkout.find
        if find("makeIsaInfoMap") and (self.has_rocisa or find("TensileInstructions")):
            (info,) = find("makeIsaInfoMap")([self._isa_class(*isa)], self.assembler).values()
        elif find("TensileInstructions"):
            instructions = find("TensileInstructions")()
            instructions.init(isa, self.assembler)
            getters = {
                group: getattr(instructions, f"get{group[0].upper()}{group[1:]}", dict) for group in _Info._fields
            }
            info = _Info(**{group: get() for group, get in getters.items()})
        else:
            return None
        return {group: dict(getattr(info, group)) for group in _Info._fields}


def isa_of(target: str) -> tuple[int, ...]:
    digits = re.search(r"gfx([0-9]+)([0-9])([0-9a-f])", target.lower())
    return (int(digits[1]), int(digits[2]), int(digits[3], 16)) if digits else NO_GPU


def name_of(isa: tuple[int, ...]) -> str:
    return "gfx{}{}{:x}".format(*isa)


def _class_or(found: Any, otherwise: Any) -> Any:
    """In some checkouts the name is a mere alias of a tuple type."""
    return found if isinstance(found, type) and found.__module__ not in ("builtins", "typing") else otherwise
