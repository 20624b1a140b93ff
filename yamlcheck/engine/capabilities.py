"""What a build would learn from the assembler and from rocisa, for every GPU that we know."""

import json
import os
from typing import Any

from ..schema.gpus import GPU_BY_ISA, GPUS, Gpu

STINKYTOFU_GPUS = ("gfx1250",)


def capability_tables() -> dict[tuple[int, ...] | str, tuple[str, dict[str, Any]]]:
    """For each ISA, and for each stepping by its name, the GPU's name and its groups of capabilities."""
    with open(os.path.join(os.path.dirname(__file__), "capabilities.json"), encoding="utf-8") as file:
        groups = json.load(file)
    tables: dict[tuple[int, ...] | str, tuple[str, dict[str, Any]]] = {}
    for gpu in GPUS.values():
        own = {group: {key: _value(gpu, key, cell) for key, cell in rows.items()} for group, rows in groups.items()}
        own["archCaps"]["DeviceLDS"] = gpu.lds_bytes
        tables[gpu.isa if GPU_BY_ISA[gpu.isa] is gpu else gpu.name] = gpu.name, own
    # Kernels that are not assembly have this ISA in the old layout. The assembler takes nothing for it.
    tables[0, 0, 0] = "no GPU", {group: dict.fromkeys(rows, False) for group, rows in groups.items()}
    return tables


def _value(gpu: Gpu, key: str, cell: Any) -> Any:
    """A cell is null if gpus.json has it, else the GPUs that have it, a value for all, or values by GPU."""
    number = gpu.model.removeprefix("gfx")
    if key in gpu.caps:
        return gpu.caps[key]
    if isinstance(cell, str):
        return number in cell.split()
    if isinstance(cell, dict):
        return next((value for numbers, value in cell.items() if number in numbers.split()), cell["others"])
    return cell
