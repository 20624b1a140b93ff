"""Which files serve a device, and in what order."""

import re
from typing import NamedTuple

from ..results import Header
from ..schema.gpus import OVERLAY, gfx_name, gpu_named

FALLBACK = "fallback"


class Device(NamedTuple):
    architecture: str
    cu_count: int | None
    chip_id: str | None

    @property
    def is_partial(self) -> bool:
        """Whether it has fewer or more compute units than the full chip."""
        gpu = gpu_named(self.architecture)
        return bool(gpu and gpu.cu_count and self.cu_count != gpu.cu_count)

    def __str__(self) -> str:
        count, chip = f", {self.cu_count} CUs", f", chip {self.chip_id}"
        return self.architecture + count * bool(self.cu_count) + chip * bool(self.chip_id)


def device_of(architecture: str, cu_count: int | None = None, chip_id: str | None = None) -> Device:
    """What is not given is that of the full, default chip."""
    gpu = gpu_named(architecture)
    if gpu is None:
        return Device(architecture, cu_count, chip_id)
    return Device(architecture, cu_count or gpu.cu_count, chip_id or next(iter(gpu.chip_ids), None))


class Hardware(NamedTuple):
    """The first level of a library: the devices that a file is for."""

    architecture: str
    cu_count: int | None
    chip_ids: tuple[str, ...]

    def fits(self, device: Device) -> bool:
        if self.architecture == FALLBACK:
            return True
        return (
            self.architecture == device.architecture
            and self.cu_count in (None, device.cu_count)
            and (not self.chip_ids or device.chip_id in self.chip_ids or self._default_chip in self.chip_ids)
        )

    @property
    def _default_chip(self) -> str | None:
        return device_of(self.architecture).chip_id

    @property
    def rank(self) -> tuple[object, ...]:
        """Lower is asked first."""
        own = sorted(-int(chip, 16) for chip in self.chip_ids if chip != self._default_chip)
        chips = (not self.chip_ids, not own, len(self.chip_ids), [*own, 0])
        return self.architecture == FALLBACK, chips, -(self.cu_count or 0)


def chip_ids(devices: tuple[str, ...]) -> list[str]:
    return [found[1].lower() for device in devices if (found := re.fullmatch(r"Device +([0-9a-fA-F]+)", device))]


def hardware_of(header: Header) -> Hardware:
    """A build drops the chip ids that it does not know. The overlay counts as an architecture of its own."""
    gpu = gpu_named(header.architecture)
    known = sorted(set(chip_ids(header.devices)).intersection(gpu.chip_ids if gpu else ()))
    architecture = OVERLAY if header.schedule == OVERLAY else architecture_named(header.architecture)
    return Hardware(architecture, header.cu_count or None, tuple(known))


def architecture_named(text: str) -> str:
    """Without target features such as `:xnack+`. Some old headers hold a mapping written as text."""
    return (text.startswith("{") and gfx_name(text)) or text.partition(":")[0].lower()
