"""What the folders around a file say that it is for."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from ..schema.gpus import GPUS, gfx_name
from ..schema.tables import TYPE_OF_FOLDER

_GPU_FOLDER = re.compile(r"gfx[0-9a-f]{3,4}(?:v\d+|-strict)?(?:_\d+cu|_(?:id)?[0-9a-f]+)?", re.IGNORECASE)
_CU_FOLDER = re.compile(r"(?:.*_)?(\d{1,6})cu", re.IGNORECASE)
_MOST_LEVELS_BELOW = 3
_FAMILIES = {gpu.schedule for gpu in GPUS.values()}


class Place(NamedTuple):
    """Only `cu_folder` is looked for on the whole path; the rest is empty outside a recognisable tree."""

    cu_folder: str | None = None  # gfx942_80cu, 104CU
    hardware_folders: tuple[str, ...] = ()  # outermost first: aquavanjaram, gfx942_80cu
    type_folder: str | None = None

    @property
    def cu_count(self) -> int | None:
        found = _CU_FOLDER.fullmatch(self.cu_folder or "")
        return int(found[1]) if found else None

    @property
    def gpu_folders(self) -> list[str]:
        """Those that name a GPU or a family, innermost first."""
        return [name for name in reversed(self.hardware_folders) if gfx_name(name) or name in _FAMILIES]

    @property
    def gpu_folder(self) -> str | None:
        return next(iter(self.gpu_folders), None)


class Surroundings(NamedTuple):
    place: Place
    family: str | None  # the folder under which files of the same name are siblings


@lru_cache(maxsize=4096)
def surroundings(folder: str) -> Surroundings:
    """For an absolute folder. A tree is `<family>/[<variant>/]<type>/`, perhaps with a few more levels."""
    parts = folder.split(os.sep)
    cu_folder = next((name for name in reversed(parts) if _CU_FOLDER.fullmatch(name)), None)
    near = range(len(parts) - 1, max(len(parts) - 2 - _MOST_LEVELS_BELOW, 0), -1)
    end = next((at + 1 for at in near if _names_hardware(parts[at])), 0)
    kinds = [at for at in near if at >= end and parts[at].lower() in TYPE_OF_FOLDER]
    start = end
    while start > 1 and end - start < 3 and _names_hardware(parts[start - 1]):
        start -= 1
    hardware = tuple(parts[start:end])
    # One folder called gfx942, somewhere above, may be anybody's.
    if hardware and (end in (len(parts), *kinds) or len(hardware) > 1 or "_" in hardware[0]):
        place = Place(cu_folder, hardware, parts[kinds[0]] if kinds else None)
        return Surroundings(place, os.sep.join(parts[: start + 1]))
    return Surroundings(Place(cu_folder), (os.sep.join(parts[: kinds[0]]) or None) if kinds else None)


def surroundings_of(path: str) -> Surroundings:
    return surroundings(os.path.dirname(placed_path(path)))


def placed_path(path: str) -> str:
    """The absolute path that gives a file its place: a link has its own only if it stands in a tree itself."""
    spelt = os.path.abspath(path)
    if surroundings(os.path.dirname(spelt)).place.hardware_folders:
        return spelt
    real = os.path.realpath(path)
    return real if surroundings(os.path.dirname(real)).place.hardware_folders else spelt


def _names_hardware(name: str) -> bool:
    return name in _FAMILIES or bool(_GPU_FOLDER.fullmatch(name) or re.fullmatch(r"\d{1,6}CU", name, re.IGNORECASE))
