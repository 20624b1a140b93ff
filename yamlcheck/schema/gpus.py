"""The GPUs that TensileLite builds for, and what each can do.

A new GPU is one row of `data/gpus.json`. A row that is `like` an earlier one states only what differs: other fields,
and the capabilities that it `has` or `lacks`.
"""

import re
from functools import lru_cache
from typing import Any

from .tables import table


class Gpu:
    """One row, completed from the row that it is like."""

    def __init__(self, name: str, own: dict[str, Any], like: "Gpu | None") -> None:
        self.row: dict[str, Any] = {**(like.row if like else {}), **own}
        row = self.row
        self.name = name
        self.model: str = like.model if like else name  # whose row stands by itself
        self.isa: tuple[int, ...] = tuple(row["isa"])
        self.schedule: str = row["schedule"]
        self.lds_bytes: int = row["lds_bytes"]
        self.registers_of_a_simd: int = row.get("registers_of_a_simd", 0)  # from gfx11 on
        self.retired: bool = row.get("retired", False)
        self.fp8: str | None = row.get("fp8")
        self.mx_blocks: list[int] = row.get("mx_blocks", [])
        self.matrix_unit: str | None = row.get("matrix_unit")  # in `matrix_instructions.json`
        # Only a GPU that selects libraries by chip id has these. The first is the default.
        self.chip_ids: list[str] = row.get("chip_ids", [])
        self.cu_count: int | None = row.get("cu_count")  # of the full chip
        self.caps: dict[str, bool] = {
            **(like.caps if like else _USUAL_CAPABILITIES),
            **dict.fromkeys(own.get("has", ()), True),
            **dict.fromkeys(own.get("lacks", ()), False),
        }


_USUAL_CAPABILITIES = {
    **dict.fromkeys(table("gpus")["capabilities"], False),
    **dict.fromkeys(table("gpus")["unless_lacking"], True),
}
GPUS: dict[str, Gpu] = {}
for _name, _row in table("gpus")["gpus"].items():
    GPUS[_name] = Gpu(_name, _row, GPUS[_row["like"]] if "like" in _row else None)
# The steppings of a GPU share its ISA, and stand after it.
GPU_BY_ISA = {gpu.isa: gpu for gpu in reversed(GPUS.values())}
# Before it became the architecture gfx1250-strict, that stepping had headers for gfx1250 with this schedule name.
OVERLAY = "gfx1250v0"


@lru_cache(maxsize=256)
def gfx_name(text: str) -> str | None:
    """The architecture in a header's field or a folder's name, such as gfx942 or gfx1250-strict."""
    found = re.search(r"gfx[0-9a-fA-F]{3,}(?:-(?!xnack|sramecc)[a-z]+)?", text)
    return found[0].lower() if found else None


def gpu_named(text: str) -> Gpu | None:
    return GPUS.get(text) or GPUS.get(gfx_name(text) or "")
