"""From arguments to jobs: which files, and under which revision."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..files import read_or_empty
from ..findings import UsageError, either
from ..logic.discovery import Found, discover, is_experimental, names_experimental, yaml_files
from ..logic.outline import read_header
from ..schema.gpus import GPUS, OVERLAY, gfx_name
from ..schema.revisions import BASE, LATEST
from ..spelling import nearest
from ..upstream.checkout import checkout_of
from ..upstream.finding import package_around, package_in
from ..upstream.sources import read_sources
from ..yaml.errors import ReadError
from ..yaml.text import read_source
from .patterns import matches_any
from .settings import Job, Settings, StrPath
from .settings_file import Configs

REVISIONS = ("auto", BASE, LATEST)
# From the package. In rocm-libraries, hipSPARSELt builds with hipBLASLt's TensileLite.
_LIBRARIES = ("../../library", "../../../hipsparselt/library")
_KNOWN_GPUS = (*GPUS, "all")


class Selection(NamedTuple):
    jobs: list[Job]
    found: list[Found]  # with those that are left out
    notices: list[str]


def select(paths: Iterable[StrPath], settings: Settings, configs: Configs) -> Selection:
    names = [os.fspath(path) for path in paths]
    unused: list[str] = []
    if sources := list(filter(is_kernel_source, names)):
        folder = kernel_folder(sources, os.fspath(settings.custom_kernels or ""))
        settings, (users, unused) = replace(settings, custom_kernels=folder), logic_naming(sources)
        names = [*(name for name in names if name not in sources), *users]
    dangling: list[str] = []
    found = discover(names, dangling)
    wanted = [file for file in found if not is_left_out(file, settings, configs)]
    left_out = set(found).difference(wanted)
    jobs = jobs_for(wanted, {os.path.abspath(name) for name in names}, settings, configs)
    jobs = _for_architectures(jobs, settings.architecture, (file.path for file in found))
    notices = [f"{link} is a link to nothing, so whatever it stood for is unchecked" for link in dangling]
    if not settings.experimental and any(is_experimental(*file) for file in left_out):
        notices.append("files in a folder called Experimental are left out without --experimental")
    if not settings.experimental and any(map(names_experimental, {os.path.dirname(job.path) for job in jobs})):
        notices.append(
            "a folder above this tree is called experimental: its files were checked, but a build skips them"
        )
    return Selection(jobs, found, [*unused, *notices])


def is_left_out(file: Found, settings: Settings, configs: Configs) -> bool:
    return (
        (not settings.experimental and is_experimental(*file))
        or configs.of(file.path).excludes(file.path)
        or matches_any(file.path, os.curdir, settings.exclude)
    )


def jobs_for(files: Sequence[Found], named: Collection[str], settings: Settings, configs: Configs) -> list[Job]:
    if settings.revision not in (None, *REVISIONS):
        raise UsageError(f"--revision takes {either(REVISIONS)}, not {settings.revision}")
    named_package = None
    if settings.tensile_root is not None:
        named_package = package_in(os.fspath(settings.tensile_root), named_by_user=True)
        if named_package is None:
            raise UsageError(f"--tensile-root: no TensileLite package in or below {settings.tensile_root}")
    if settings.custom_kernels is not None and not os.path.isdir(settings.custom_kernels):
        raise UsageError(f"--custom-kernels: no such folder: {settings.custom_kernels}")
    packages: dict[str, str | None] = {}
    gpus = tuple(sorted(names)) if "all" not in (names := _requested_architectures(settings.architecture)) else ()
    models: dict[str, Job] = {}  # the files of a folder differ in little
    jobs = []
    for path, folder in files:
        if (parent := os.path.dirname(path)) not in models:
            package = named_package or package_around(os.path.abspath(parent), packages)
            kernels = os.fspath(settings.custom_kernels) if settings.custom_kernels else _kernels_of(package)
            revision = settings.revision or configs.of(path).content.get("revision", "auto")
            engine = settings.engine or configs.of(path).content.get("engine", "auto")
            models[parent] = Job("", 0, None, revision, package, kernels, False, gpus, engine)
        may_be_config = settings.configs or folder is None or os.path.abspath(path) in named
        jobs.append(models[parent]._replace(path=path, size=_size(path), folder=folder, may_be_config=may_be_config))
    return jobs


def _kernels_of(package: str | None) -> str | None:
    folder = package and os.path.join(package, "CustomKernels")
    return folder if folder and os.path.isdir(folder) else None


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def shard_of(jobs: list[Job], index: int, count: int) -> list[Job]:
    """Dealt largest first to the lightest shard, so that shards take equally long."""
    if not 1 <= index <= count:
        raise UsageError(f"--shard takes I/N with I from 1 to N, not {index}/{count}")
    loads = [0] * min(count, len(jobs))
    mine = set()
    for job in sorted(jobs, key=lambda job: (-job.size, job.path)):
        lightest = loads.index(min(loads))
        loads[lightest] += job.size + 1
        if lightest == index - 1:
            mine.add(job)
    return [job for job in jobs if job in mine]


def is_kernel_source(path: str) -> bool:
    """Given as an argument, a hand-written kernel's source stands for the logic files that name the kernel."""
    return path.endswith(".s") and os.path.isfile(path)


def kernel_folder(sources: Sequence[str], named: str) -> str | None:
    """What `--custom-kernels` has to be for a check to read these very files. Raises UsageError."""
    package = package_around(os.path.dirname(os.path.abspath(sources[0])), {})
    own = os.path.join(package, "CustomKernels") if package else os.path.dirname(sources[0]) or os.curdir
    folder = Path(named or own).resolve()
    if stray := next((path for path in sources if folder not in Path(path).resolve().parents), None):
        raise UsageError(f"{stray} is not in {named or own}, where kernels are looked up; pass --custom-kernels")
    return named or (None if package else own)


def logic_naming(sources: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files, and a notice for each kernel that none of them names."""
    words = {source: Path(source).stem.encode(errors="replace") for source in sources}
    naming = re.compile(rb"(?:CustomKernelName|\bname)[\"']? *:\s*[\"']?([^\s\"',}]+)")
    libraries = dict.fromkeys(library for source in sources for library in _libraries_around(source))
    files, named = [], set()
    for path in (path for library in libraries for path in yaml_files(library)):
        text = read_or_empty(path)
        if any(word in text for word in words.values()) and (own := {*words.values()} & {*naming.findall(text)}):
            files.append(os.path.normpath(path))
            named |= own
    unused = (source for source, word in words.items() if word not in named)
    return files, [f"{source} is unchecked, since no logic in {' or '.join(libraries)} names it" for source in unused]


def _libraries_around(source: str) -> list[str]:
    """The nearest `library` folder with hipSPARSELt's, which takes the same kernels, or else the current folder."""
    project = next((above for above in Path(os.path.abspath(source)).parents if (above / "library").is_dir()), None)
    if project is None:
        return [os.curdir]
    siblings = [project.parent / "hipsparselt"] if project.parent.name == "projects" else []
    return [os.path.relpath(each / "library") for each in (project, *siblings) if (each / "library").is_dir()]


def libraries_of(folders: Iterable[str]) -> list[str]:
    """`--libraries`: from a repository to the logic that its TensileLite builds."""
    libraries = []
    for folder in folders:
        package = package_in(folder, named_by_user=True)
        if package is None:
            raise UsageError(f"--libraries: there is no TensileLite in {folder}")
        found = [path for each in _LIBRARIES if os.path.isdir(path := os.path.normpath(os.path.join(package, each)))]
        if not found:
            raise UsageError(f"--libraries: the project of {package} has no folder called library")
        libraries += found
    return libraries


def _requested_architectures(request: str | None) -> set[str]:
    """As upstream's gate: whole names, after `[...]` and `:xnack+` are cut from the request."""
    bare = re.sub(r"\[.*?\]|:(?!gfx)[^;,:\s]*|-xnack[+-]", "", (request or "all").lower())
    names = re.findall(r"[^;,:\s]+", bare)
    # The overlay is a folder and a schedule name. Its headers name the GPU itself.
    return {str(gfx_name(name)) if name == OVERLAY else name for name in names}


def _for_architectures(jobs: Sequence[Job], request: str | None, every_path: Iterable[str]) -> list[Job]:
    """`--architecture`: the files whose header names one of some GPUs."""
    wanted = _requested_architectures(request)
    if unknown := wanted.difference(_KNOWN_GPUS):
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
        swapped = (name for name in _KNOWN_GPUS if sorted(name) == sorted(unknown[0]))
        best = next(swapped, None) or nearest(unknown[0], _KNOWN_GPUS)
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
