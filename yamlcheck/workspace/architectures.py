"""`--architecture`: the files whose header names one of some GPUs."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from ..findings import UsageError, either
from ..logic.outline import read_header
from ..schema.gpus import GPUS, OVERLAY, gfx_name
from ..spelling import nearest
from ..upstream.checkout import checkout_of
from ..upstream.sources import read_sources
from ..yaml.errors import ReadError
from ..yaml.text import read_source
from .job import Job

_KNOWN = (*GPUS, "all")


def requested_architectures(request: str | None) -> set[str]:
    """As upstream's gate: whole names, after `[...]` and `:xnack+` are cut from the request."""
    bare = re.sub(r"\[.*?\]|:(?!gfx)[^;,:\s]*|-xnack[+-]", "", (request or "all").lower())
    names = re.findall(r"[^;,:\s]+", bare)
    # The overlay is a folder and a schedule name. Its headers name the GPU itself.
    return {str(gfx_name(name)) if name == OVERLAY else name for name in names}


def for_architectures(jobs: Sequence[Job], request: str | None, every_path: Iterable[str]) -> list[Job]:
    wanted = requested_architectures(request)
    if unknown := wanted.difference(_KNOWN):
        _refuse_unknown(unknown.difference(_gpus_of_checkouts(jobs)), every_path)
    if "all" in wanted or not jobs:
        return list(jobs)
    chosen = [job for job in jobs if is_for(job, wanted)]
    if not chosen:
        raise UsageError(f"no logic file is for the architecture {request}")
    return chosen


def is_for(job: Job, wanted: Collection[str]) -> bool:
    name = _architecture(job.path)
    if name == "" and job.may_be_config:
        from ..tuning.recognise import resembles_config

        return resembles_config(read_source(job.path))
    return name is None or name in wanted


def _gpus_of_checkouts(jobs: Sequence[Job]) -> Iterator[str]:
    """A newer checkout builds for GPUs that yamlcheck has not heard of, and need have no logic for them."""
    for package in {job.package for job in jobs if job.package}:
        revision = checkout_of(read_sources(package)).revision
        for isa in (revision and revision.build.isas) or ():
            yield "gfx" + "".join(map(format, isa, "ddx"))


def _refuse_unknown(names: set[str], paths: Iterable[str]) -> None:
    """A misspelt name among good ones would leave its GPU unchecked."""
    if unknown := sorted(names and names.difference(map(_architecture, paths))):
        swapped = (name for name in _KNOWN if sorted(name) == sorted(unknown[0]))
        best = next(swapped, None) or nearest(unknown[0], _KNOWN)
        raise UsageError(
            f"--architecture: no known GPU is called {either(unknown)}, and no logic file is for it"
            + (f"; did you mean {best}?" if best else "")
        )


def _architecture(path: str) -> str | None:
    """Empty for a file that is not logic. None for one that is too broken to say, and so must be reported."""
    try:
        header = read_header(path)
    except ReadError:
        return None
    name = header.architecture.lower() if header else ""
    if header and gfx_name(name) is None:
        return None
    return gfx_name(name) if name.startswith("{") else name.partition(":")[0]
