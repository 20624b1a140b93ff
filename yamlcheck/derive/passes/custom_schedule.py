"""Main loops that upstream has scheduled by hand, for particular tiles on gfx950."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from ...schema.gpus import Gpu
from ...schema.tables import table
from ..problem import Problem
from ..state import Rejected, State
from .hardware import GFX950

_Entry = Mapping[str, Any]


def custom_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """A hand-made schedule is used if one fits: -1 takes it if there is one, and 1 insists."""
    s["~UsePLRPack"] = s["UsePLRPack"]
    request = s["UseCustomMainLoopSchedule"]
    if request not in (-1, 1):
        return
    s["SwapGlobalReadOrder"] = s["UsePLRPack"] = 0
    found = gpu.isa == GFX950 and _adopt_schedule(s, p)
    if request == 1 and not found:
        raise Rejected("custom-schedule-missing", why=_why_none(s, p, gpu), key=_nearest_miss(s, p, gpu))
    s["UseCustomMainLoopSchedule"] = int(found)


def custom_schedule_features(s: State, p: Problem, gpu: Gpu) -> None:
    """A hand-made schedule is a whole main loop, so nothing else may reshape that loop."""
    if s["UseCustomMainLoopSchedule"] != 1:
        return
    if s["TailloopInNll"]:
        raise Rejected("custom-schedule-merged-tail")
    if s["UseSubtileImpl"]:
        raise Rejected("custom-schedule-subtile")
    if s["PrefetchAcrossPersistent"]:
        raise Rejected("custom-schedule-persistent-prefetch")


@cache
def _by_tile() -> dict[tuple[int, ...], list[_Entry]]:
    entries: dict[tuple[int, ...], list[_Entry]] = {}
    for entry in table("custom_schedules")["tiles"]:
        entries.setdefault(_tile(entry["when"]), []).append(entry)
    return entries


def _tile(values: Mapping[str, Any]) -> tuple[int, ...]:
    return values["MacroTile0"], values["MacroTile1"], values["DepthU"]


def _layout(p: Problem) -> str:
    return ("N" if p.a.tlu else "T") + ("T" if p.b.tlu else "N")


def _candidates(s: State, p: Problem) -> list[_Entry]:
    """The schedules for this tile and class of input type."""
    entries = _by_tile().get(_tile(s))
    if not entries or not s["EnableMatrixInstruction"] or p.a.data_type.bytes != p.b.data_type.bytes:
        return []
    kind = p.data_type
    fits = {
        "16bit": kind.is_half or kind.is_bfloat16,
        "8bit": kind.is_int8 or kind.is_8bit_float,
        "TF32": s["UseF32XEmulation"],
    }
    return [entry for entry in entries if fits[entry["dtype"]]]


def _unmet(s: State, wanted: _Entry) -> dict[str, Any]:
    return {key: value for key, value in wanted.items() if (bool(s[key]) if key == "LDSTrInst" else s[key]) != value}


def _adopt_schedule(s: State, p: Problem) -> bool:
    """The first entry that fits decides, and sets its values even if it has no variant for this layout."""
    if s["UnrollLoopSwapGlobalReadOrder"]:
        return False
    for entry in _candidates(s, p):
        if not _unmet(s, entry["when"]):
            s.update(entry["sets"])
            for variant in entry["variants"]:
                if variant["layout"] == _layout(p) and not _unmet(s, variant["when"]):
                    s.update(variant["sets"])
                    return True
            break
    return False


def _near_misses(s: State, p: Problem, gpu: Gpu) -> Iterator[dict[str, Any]]:
    for entry in _candidates(s, p) if gpu.isa == GFX950 else ():
        for variant in entry["variants"]:
            if variant["layout"] == _layout(p):
                yield _unmet(s, {**entry["when"], **variant["when"], "UnrollLoopSwapGlobalReadOrder": 0})


def _nearest_miss(s: State, p: Problem, gpu: Gpu) -> str:
    """The first key that stands between the solution and the schedule that is most like it."""
    return next(iter(min(_near_misses(s, p, gpu), key=len, default=())), "UseCustomMainLoopSchedule")


def _why_none(s: State, p: Problem, gpu: Gpu) -> str:
    if gpu.isa != GFX950:
        return "only gfx950 has any"
    if needs := min(_near_misses(s, p, gpu), key=len, default=None):
        return "the nearest needs " + ", ".join(f"{key} {str(value).lower()}" for key, value in needs.items())
    return f"none is for this tile with {_layout(p)} {p.data_type} inputs"
