"""Main loops that upstream has scheduled by hand, for particular tiles on gfx950."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Final

from ...schema.gpus import Gpu
from ...schema.tables import table
from ..compute.hardware import GFX950, GFX1250
from ..model import Number, Problem, Reject, State

_Entry = Mapping[str, Any]

CUSTOM_SCHEDULE_MISSING: Final = Reject(
    "custom-schedule-missing",
    rule="UseCustomMainLoopSchedule 1 needs a hand-made schedule for exactly this kernel.",
    message="no hand-made schedule fits this {MacroTile0}x{MacroTile1}x{DepthU} kernel: {why}",
    help="set UseCustomMainLoopSchedule to 0, or to -1 to use a schedule only if one fits",
    keys=["UseCustomMainLoopSchedule", "DepthU", "MacroTile0", "MacroTile1", "TransposeA", "TransposeB"],
)


def custom_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """A hand-made schedule is used if one fits: -1 takes it if there is one, and 1 insists."""
    s.pack_request = s.UsePLRPack
    request = s.UseCustomMainLoopSchedule
    guards_infinities = s.UseF32XEmulation and gpu.isa == GFX1250 and s.has("xf32-infinity-guard")
    if guards_infinities or (s.UseSubtileImpl and request == -1 and s.has("subtile-own-schedule")):
        s.UseCustomMainLoopSchedule = 0
        return
    if request not in (-1, 1):
        return
    s.SwapGlobalReadOrder = s.UsePLRPack = 0
    found = gpu.isa == GFX950 and _adopt_schedule(s, p)
    if request == 1 and not found:
        raise CUSTOM_SCHEDULE_MISSING(why=_why_none(s, p, gpu), key=_nearest_miss(s, p, gpu))
    s.UseCustomMainLoopSchedule = int(found)


CUSTOM_SCHEDULE_MERGED_TAIL: Final = Reject(
    "custom-schedule-merged-tail",
    rule="UseCustomMainLoopSchedule cannot be used with TailloopInNll.",
    message="TailloopInNll is on in a kernel with a hand-made schedule",
    help="set TailloopInNll to false, or UseCustomMainLoopSchedule to 0",
    keys=["TailloopInNll", "UseCustomMainLoopSchedule"],
)
CUSTOM_SCHEDULE_SUBTILE: Final = Reject(
    "custom-schedule-subtile",
    rule="UseCustomMainLoopSchedule cannot be used with UseSubtileImpl.",
    message="a hand-made schedule applies to this subtile kernel",
    help="set UseCustomMainLoopSchedule to 0",
    keys=["UseSubtileImpl", "UseCustomMainLoopSchedule"],
)
CUSTOM_SCHEDULE_PERSISTENT_PREFETCH: Final = Reject(
    "custom-schedule-persistent-prefetch",
    rule="UseCustomMainLoopSchedule cannot be used with PrefetchAcrossPersistent.",
    message="PrefetchAcrossPersistent is on in a kernel with a hand-made schedule",
    help="set PrefetchAcrossPersistent or UseCustomMainLoopSchedule to 0",
    keys=["PrefetchAcrossPersistent", "UseCustomMainLoopSchedule", "StreamK"],
)


def custom_schedule_features(s: State, p: Problem, gpu: Gpu) -> None:
    """A hand-made schedule is a whole main loop, so nothing else may reshape that loop."""
    if s.UseCustomMainLoopSchedule != 1:
        return
    if s.TailloopInNll:
        raise CUSTOM_SCHEDULE_MERGED_TAIL()
    if s.UseSubtileImpl:
        raise CUSTOM_SCHEDULE_SUBTILE()
    if s.PrefetchAcrossPersistent:
        raise CUSTOM_SCHEDULE_PERSISTENT_PREFETCH()


@cache
def _by_tile() -> dict[tuple[Number, ...], list[_Entry]]:
    entries: dict[tuple[Number, ...], list[_Entry]] = {}
    for entry in table("custom_schedules")["tiles"]:
        when = entry["when"]
        entries.setdefault((when["MacroTile0"], when["MacroTile1"], when["DepthU"]), []).append(entry)
    return entries


def _layout(p: Problem) -> str:
    return ("N" if p.a.tlu else "T") + ("T" if p.b.tlu else "N")


def _candidates(s: State, p: Problem) -> list[_Entry]:
    """The schedules for this tile and class of input type."""
    entries = _by_tile().get((s.MacroTile0, s.MacroTile1, s.DepthU))
    if not entries or not s.EnableMatrixInstruction or s.a.data_type.bytes != s.b.data_type.bytes:
        return []
    kind = p.data_type
    fits = {
        "16bit": kind.is_half or kind.is_bfloat16,
        "8bit": kind.is_int8 or kind.is_8bit_float,
        "TF32": s.UseF32XEmulation,
    }
    return [entry for entry in entries if fits[entry["dtype"]]]


def _unmet(s: State, wanted: _Entry) -> dict[str, Any]:
    found = {key: bool(s.LDSTrInst) if key == "LDSTrInst" else s.value(key) for key in wanted}
    return {key: value for key, value in wanted.items() if found[key] != value}


def _assign_all(s: State, values: _Entry) -> None:
    for key, value in values.items():
        s.assign(key, value)


def _adopt_schedule(s: State, p: Problem) -> bool:
    """The first entry that fits decides, and sets its values even if it has no variant for this layout."""
    if s.UnrollLoopSwapGlobalReadOrder:
        return False
    for entry in _candidates(s, p):
        if not _unmet(s, entry["when"]):
            _assign_all(s, entry["sets"])
            for variant in entry["variants"]:
                if variant["layout"] == _layout(p) and not _unmet(s, variant["when"]):
                    _assign_all(s, variant["sets"])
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
