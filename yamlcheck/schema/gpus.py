"""The GPUs that TensileLite builds for, and what each can do."""

import re
from functools import lru_cache
from typing import Any

from .tables import table


class Gpu:
    """One row of `gpus.json`."""

    def __init__(self, name: str, row: dict[str, Any]) -> None:
        self.name = name
        self.isa: tuple[int, ...] = tuple(row["isa"])
        self.schedule: str = row["schedule"]
        self.lds_bytes: int = row["lds_bytes"]
        self.retired: bool = row.get("retired", False)
        self.fp8: str | None = row.get("fp8")
        self.mx_blocks: list[int] = row.get("mx_blocks", [])
        # Only a GPU that selects libraries by chip id has these. The first is the default.
        self.chip_ids: list[str] = row.get("chip_ids", [])
        self.cu_count: int | None = row.get("cu_count")  # of the full chip
        self.caps: dict[str, bool] = dict.fromkeys(table("gpus")["capabilities"], False)
        self.caps.update(dict.fromkeys(row["has"], True))


GPUS = {name: Gpu(name, row) for name, row in table("gpus")["gpus"].items()}
GPU_BY_ISA = {gpu.isa: gpu for gpu in GPUS.values()}


@lru_cache(maxsize=256)
def gfx_name(text: str) -> str | None:
    """The `gfxNNN` in an architecture field. A build ignores the text around it."""
    found = re.search(r"gfx[0-9a-fA-F]{3,}", text)
    return found[0].lower() if found else None


def gpu_named(text: str) -> Gpu | None:
    return GPUS.get(gfx_name(text) or "")
