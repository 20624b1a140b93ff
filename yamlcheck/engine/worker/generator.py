"""Takes a solution through the checkout's kernel generator and the assembler, as create-library does."""

from __future__ import annotations

import contextlib
import inspect
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from .checkout import Checkout, Unsupported
from .logic import LogicLoader
from .observer import Observer
from .toolchain import Toolchain, isa_of

_SOURCE, _OBJECT, _LINKED = "kernel.s", "kernel.o", "kernel.co"
_NEEDS_ROCISA = "it needs the real rocisa; build that, and name its interpreter with --engine-python"


class Generator:
    def __init__(self, checkout: Checkout, toolchain: Toolchain, observer: Observer, loader: LogicLoader) -> None:
        try:
            checkout.import_any("KernelWriterAssembly", "Toolchain.Component")
        finally:  # the stand-in may well be why the import fails
            if "rocisa" in sys.modules and not toolchain.has_rocisa:
                raise Unsupported(_NEEDS_ROCISA)
        if not checkout.find("KernelWriterAssembly"):
            raise Unsupported("it has no KernelWriterAssembly")
        self._checkout, self._toolchain, self._observer, self._loader = checkout, toolchain, observer, loader
        self._assembler: Any = toolchain.assembler
        if checkout.find("Assembler", within="Toolchain"):
            self._assembler = checkout.find("Assembler", within="Toolchain")(toolchain.assembler, "4")
        self._arguments = {"assembler": self._assembler, "cxxCompiler": toolchain.assembler}
        if checkout.find("DebugConfig"):
            self._arguments["debugConfig"] = checkout.find("DebugConfig")()
        self._writer_for([])  # to find out now whether it can be called
        toolchain.settings.update(WorkingPath=os.getcwd(), **_versions(str(toolchain.assembler)))

    def probe(self, target: str) -> Iterator[dict[str, Any]]:
        isa = isa_of(target)
        obstacle = self._toolchain.obstacle(isa)
        yield {"obstacle": obstacle} if obstacle else {"found": self._toolchain.probe(isa) or {}}

    def generate(self, frame: bytes, target: str, solution: bytes, found: Any, wants_text: bool) -> Iterator[Any]:
        """`found` is what `probe` has found for the GPU."""
        self._use(isa_of(target), found)
        ((derived, _),) = self._loader.attempts(frame, target, [solution])
        outcome, _, (message, file, line) = derived.end()
        if outcome != "accepted":
            yield {"stage": "derivation", "message": message, "file": file, "line": line}
            return
        kernel, writer = derived.solution, self._writer_for([derived.solution])
        kernel.duplicate = False
        built: dict[str, Any] = {}
        attempt = self._observer.run(lambda: built.update(text=self._source(writer, kernel)))
        if attempt.unanswered:
            built.update(stage="derivation", message=attempt.unanswered)
        elif attempt.crash:
            built.update(zip(("message", "file", "line"), attempt.crash), stage="generator")  # noqa: B905
        else:
            built.update(self._assembled(writer, kernel, target, built["text"]))
        built.update(_resources(writer, kernel, built.get("text", "")))
        yield {**built, "text": built.get("text", "") if wants_text else ""}

    def _use(self, isa: tuple[int, ...], found: Any) -> None:
        """The generator reads the capabilities from the probe's own object, which is spared its hundreds of trials."""
        for module in self._checkout.modules() if found else ():
            if "_initAsmCaps" in vars(module):
                vars(module)["_initAsmCaps"] = lambda *arguments, **named: dict(found["asmCaps"])
        if isa not in self._toolchain.probed or not self._toolchain.has_rocisa:
            self._toolchain.probed[isa] = self._toolchain.probe(isa)

    def _writer_for(self, kernels: list[Any]) -> Any:
        """A new one for each kernel, since one that has failed is left in any state."""
        find, solution, named = self._checkout.find, self._checkout.solution_class, dict(self._arguments)
        for parameter, function in (("kernelMinNaming", "getMinNaming"), ("kernelSerialNaming", "getSerialNaming")):
            naming = getattr(solution, function, None) or find(function)
            named[parameter] = naming(kernels) if naming and kernels else {}
        writer = self._checkout.bound(find("KernelWriterAssembly"), given=0, **named)()
        if hasattr(writer, "setTensileInstructions") and find("TensileInstructions"):
            writer.setTensileInstructions(find("TensileInstructions")())
        elif hasattr(writer, "setRocIsa"):
            instance = sys.modules["rocisa"].rocIsa.getInstance()
            takes_options = len(inspect.signature(writer.setRocIsa).parameters) > 1
            writer.setRocIsa(instance.getData(), *([instance.getOutputOptions()] if takes_options else []))
        return writer

    def _source(self, writer: Any, kernel: Any) -> str:
        state = kernel._state
        if not (state.get("CustomKernelName") or (state.get("CustomKernel") or {}).get("name")):
            return str(writer._getKernelSource(kernel))
        if hasattr(writer, "getCompileArgs") or not hasattr(writer, "_getCustomKernelSource"):
            return str(self._checkout.find("getCustomKernelContents")(state["CustomKernelName"]))
        return str(writer.getSourceFileString(kernel)[1])

    def _assembled(self, writer: Any, kernel: Any, target: str, text: str) -> dict[str, Any]:
        """Nothing, or why the assembler or the linker refuses the text."""
        with open(_SOURCE, "w", encoding="utf-8") as file:
            file.write(text)
        isa, wave = isa_of(target), kernel["WavefrontSize"]
        link = [self._toolchain.assembler, "-target", "amdgcn-amd-amdhsa", "-o", _LINKED, _OBJECT]
        try:
            if callable(self._assembler):
                self._assembler(target, wave, _SOURCE, _OBJECT)
            else:
                known = {"isa": isa, "wavefrontSize": wave}
                _run(self._checkout.bound(writer.getCompileArgs, given=2, **known)(_SOURCE, _OBJECT))
            _run(link)
        except RuntimeError as refusal:
            return _refusal(str(refusal), text)
        finally:
            for name in os.listdir():
                shutil.rmtree(name) if os.path.isdir(name) else os.unlink(name)
        return {}


def _versions(assembler: str) -> dict[str, str]:
    """A build asks hipcc for these, and spells some instructions to suit them."""
    said = subprocess.run([assembler, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"clang version ((\d+)[.\d]*)", said)
    if not found:
        return {}
    return {"AMDClangVersion": found[1], **({"HipClangVersion": "5.7.0"} if int(found[2]) < 18 else {})}


def _run(command: list[Any]) -> None:
    """The output goes to a file, since an assembler may refuse each of 100,000 lines."""
    with open("output", "w+", errors="replace") as output:
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode:
            output.seek(0)
            raise RuntimeError(output.read(100_000))


def _refusal(output: str, text: str) -> dict[str, Any]:
    found = re.search(r"(?:%s:(\d+):\d+: )?error: (.*?)(?:\n|\\n|$)" % re.escape(_SOURCE), output)  # noqa: UP031
    line = int(found[1] or 0) if found else 0
    instruction = re.split(r"//|/\*|;", "".join(text.split("\n")[line - 1 : line]))[0] if line else ""
    message = found[2] if found else output.strip().partition("\n")[0] or "it fails without a message"
    return {"stage": "assembler", "message": message[:300], "instruction": " ".join(instruction.split())[:200]}


def _resources(writer: Any, kernel: Any, text: str) -> dict[str, int]:
    """As far as the generator got. A hand-written kernel states its own."""
    pools = {"vgprs": "vgprPool", "agprs": "agprPool", "sgprs": "sgprPool"}
    found = {name: getattr(writer, pool).size() for name, pool in pools.items() if getattr(writer, pool, None)}
    for name, key in (("vgprs", "vgpr_count"), ("sgprs", "sgpr_count"), ("lds", "group_segment_fixed_size")):
        stated = re.search(rf"\.{key}:\s+(\d+)", text)
        if stated and name not in found:
            found[name] = int(stated[1])
    states = getattr(writer, "states", None)
    limits = getattr(states, "regCaps", None) or {}
    found["most_vgprs"] = limits.get("MaxVgpr", getattr(getattr(writer, "consts", None), "maxVgprs", 256))
    found["most_sgprs"] = limits.get("MaxSgpr", getattr(getattr(writer, "consts", None), "maxSgprs", 102))
    found["refusal"] = int(getattr(states, "overflowedResources", 0))
    with contextlib.suppress(Exception):  # its arguments vary, and no verdict depends on it
        found["lds"] = int(writer.getLdsSize(kernel))
        known = {"numThreads": kernel["NumThreads"], "ldsSize": found["lds"], "accvgprs": found.get("agprs", 0)}
        known.update(vgprs=found["vgprs"], sgprs=found["sgprs"], doubleVgpr=getattr(states, "doubleVgpr", False))
        wanted = inspect.signature(writer.getOccupancy).parameters
        found["occupancy"] = int(writer.getOccupancy(**{name: known[name] for name in wanted if name in known}))
    return found
