"""The solutions behind a name that a profiler prints. A build makes each name afresh, so the stored one may differ."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from ...analysis.checked_file import CheckedFile
from ...findings import UsageError, shown
from ...lookup.problems import Gemm
from ...search.catalogue import Catalogue
from ...search.files import Version
from ...workspace.settings import Job
from ...workspace.workspace import Workspace
from ...yaml.errors import ReadError
from ...yaml.text import read_source

_GENERATED = re.compile(
    r"Cijk_A(ilk|lik)(?:_?C(?=_B))?_B(ljk|jlk)(?:_?C(?=_[CZ]))?_(\w+?)_MT(\d+x\d+x\d+)(?:_MI(\d+x\d+))?\w*?(?:_SN_(\w+))?$",
    re.ASCII,
)
_NUMERIC = re.compile(r"([A-Z]+)n?[0-9]\w*")
# The host passes these to the kernel, so solutions that differ in them share it.
_ARGUMENTS = frozenset(("GSU", "GSUC", "GSUWGMRR", "SU", "SUM", "SUS", "WGM", "WGMXCC", "WGMXCCG"))
_FEATURES = ("Bias", "SAB", "SABV", "SCD", "SAV", "AmaxD", "STA", "STB")


def solutions_named(printed: str, jobs: Sequence[Job], workspace: Workspace) -> dict[Job, list[int]]:
    """By a stored name if one is equal, and else by the parameters that the name spells out."""
    name = KernelName(printed)

    def search(jobs: Sequence[Job], holding: str, fits: Callable[[CheckedFile, int], bool]) -> dict[Job, list[int]]:
        found = {}
        for job in jobs:
            with contextlib.suppress(ReadError):
                source = read_source(job.path)
                if holding.encode() in source and (file := workspace.open(job, source)):
                    found[job] = [at for at in range(len(file.logic.solutions)) if fits(file, at)]
        return {job: positions for job, positions in found.items() if positions}

    def is_stored(file: CheckedFile, at: int) -> bool:
        names = file.kernel_names.get(at), file.value(at, "KernelNameMin"), file.value(at, "SolutionNameMin")
        return name.text in names

    def is_spelt(file: CheckedFile, at: int) -> bool:
        stored = {**file.logic.defaults, **file.logic.solutions[at]}
        return at not in file.kernel_names and name.fits_solution(stored, file.derived[at].state)

    found = search(jobs, name.text, is_stored) if name.text else {}
    if not found:
        entries = Catalogue(map(Version, jobs), workspace).entries()
        paths = {entry.path for entry in entries if name.fits_problem(entry.gemm)}
        found = search([job for job in jobs if job.path in paths], "", is_spelt)
    if not found:
        raise UsageError(f"--kernel: no solution has the name {shown(name.text)} or the parameters that it spells")
    return found


class KernelName:
    def __init__(self, printed: str) -> None:
        """Quotes, `.kd` and `[clone .kd]` are dropped, and so is the last part of a name that ends in dots."""
        whole = re.sub(r"_[A-Za-z][A-Za-z0-9]*(?:_n?[0-9]*)*(?:\.\.\.|…)", "", printed)
        self.text = max(re.findall(r"\w+", whole), key=len, default="")
        self._parts = _GENERATED.match(self.text)

    def fits_problem(self, gemm: Gemm) -> bool:
        if self._parts is None:
            return False
        a, b, problem = self._parts.group(1, 2, 3)
        types, *features = gemm.name.split()
        # The output and compute types are left out where they say nothing new.
        results = gemm.DestDataType.replace("N", "") + gemm.ComputeDataType
        spelt = re.escape(types.replace("N", "")).removesuffix(results)
        plain = gemm.MacDataTypeA == gemm.DestDataType or not gemm.HighPrecisionAccumulate
        ends = f"(?:{results}){'?' * plain}"
        return (
            (a == "lik", b == "jlk") == (gemm.TransposeA, gemm.TransposeB)
            and bool(re.match(rf"{spelt}{ends}(?:B?H?_|B?H?$)", problem.replace("8N", "8")))
            and _features(problem.split("_")) == _features(features)
        )

    def fits_solution(self, *states: Mapping[str, Any]) -> bool:
        """Each part must fit one of the states. Arguments, and parameters that they lack, are not held against it."""
        if self._parts is None:
            return False
        tile, instruction, parameters = self._parts.group(4, 5, 6)
        shape = (instruction or "").replace("x", "_")
        if not any(
            tile == "x".join(str(state.get(key)) for key in ("MacroTile0", "MacroTile1", "DepthU"))
            for state in states
            if _spelt("", state.get("MatrixInstruction")).startswith(shape)
        ):
            return False
        spellings, texts = defaultdict(set), set()
        for key, value in (entry for state in states for entry in state.items()):
            initials = _capitals(str(key))
            spellings[initials].add(initials + _spelt(key, value))
            texts |= {initials} if isinstance(value, str) else set()
        for part in re.split(r"_(?=1?[A-Z])", parameters or ""):
            numeric = _NUMERIC.fullmatch(part)
            keys = [numeric[1]] if numeric else [key for key in texts if part.startswith(key) and len(key) > 2]
            known = [key for key in keys if key in spellings and key not in _ARGUMENTS]
            if known and not any(part in spellings[key] for key in known):
                return False
        return True


def _features(parts: list[str]) -> set[str]:
    return {"Bias" if part.startswith("Bias") else part for part in parts}.intersection(_FEATURES)


@cache
def _capitals(text: str) -> str:
    return "".join(filter(str.isupper, text))


def _spelt(key: str, value: Any) -> str:
    if key == "ISA" and isinstance(value, list | tuple):
        return "".join(f"{part:x}" if at == 2 and isinstance(part, int) else str(part) for at, part in enumerate(value))
    if isinstance(value, list | tuple):
        return "_".join(_spelt(key, item) for item in value)
    if isinstance(value, int | float) and abs(value) < 2**63:
        hundredths = round(abs(value) * 100) % 100
        return f"{'n' * (value < 0)}{int(abs(value))}" + (f"p{hundredths:02}" if hundredths else "")
    return _capitals(str(value))
