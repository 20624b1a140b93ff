"""YAML that looks like TensileLite's logic and is not."""

import re
from typing import Any

from ..findings import Spot
from ..yaml.errors import ReadError
from ..yaml.text import decode_for_display

_HEAD_BYTES = 8192
_BENCHMARK_START = re.compile(
    r"^ *- +\{?MinimumRequiredVersion:.*\n(?: *(?:#.*)?\n)* *- +\{?ProblemSizes:", re.MULTILINE
)
_CLASSIC_KEYS = frozenset(("AggressivePerfMode", "AssertMinApproxSize", "CheckDimOverflow", "DisableKernelPieces"))
# TensileLite's first files still had some of the keys above, but always with these in the ProblemType.
_EPILOGUE_KEYS = frozenset(("UseBias", "Activation"))


def is_benchmark_data(source: bytes) -> bool:
    """A tuner's list of sizes and candidates. It can be huge, so only its start is read."""
    head = source[:_HEAD_BYTES]
    return b"ProblemSizes:" in head and bool(_BENCHMARK_START.search(decode_for_display(head)))


def refuse_classic(sections: dict[str, Any]) -> None:
    """Raises ReadError for the logic of classic Tensile, whose parameters and derivation are different ones."""
    problem, solutions = sections.get("ProblemType"), sections.get("Solutions")
    if not isinstance(problem, dict) or not _EPILOGUE_KEYS.isdisjoint(problem) or not isinstance(solutions, list):
        return
    written = [part for part in (sections.get("DefaultSolution"), *solutions[:1]) if isinstance(part, dict)]
    if sum(len(_CLASSIC_KEYS.intersection(part)) for part in written) > 1:
        raise ReadError(
            "broken-skeleton",
            "this is logic for classic Tensile, as rocBLAS uses it, which yamlcheck does not support",
            Spot(line=1),
            "leave it out with --exclude; yamlcheck checks TensileLite's logic, for hipBLASLt and hipSPARSELt",
        )
