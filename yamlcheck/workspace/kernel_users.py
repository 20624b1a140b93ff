"""A hand-written kernel's source, given as an argument, stands for the logic files that name the kernel."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..files import read_bytes
from ..findings import UsageError
from ..logic.discovery import yaml_files
from ..upstream.finding import package_around


def is_kernel_source(path: str) -> bool:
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
        with contextlib.suppress(OSError):  # checking its folder reports it
            text = read_bytes(path)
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
