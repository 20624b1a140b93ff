"""The interpreter and the assembler that a checkout's code runs with. The user chooses both, so they are trusted."""

import ast
import contextlib
import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

from ..findings import UsageError

# What an interpreter may need in order to start at all.
STARTING_VARIABLES = ("LD_LIBRARY_PATH", "SYSTEMROOT")
GET_AN_ASSEMBLER = (
    "install ROCm, or a clang and lld that know the GPU (on Debian, clang-19 and lld-19), or pass --assembler"
)
_QUESTION = "from sys import *; print(ascii((version, executable, prefix, base_prefix, path)))"
_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")


class Program(NamedTuple):
    path: str
    readable: tuple[str, ...]  # what it needs in order to run
    identity: str  # changes when it is replaced, or a package of its is installed


def interpreter(name: str | None) -> Program:
    """Raises UsageError."""
    # Not resolved further: the link in a virtual environment is what selects that environment.
    path = shutil.which(name or sys.executable)
    if path is None:
        raise UsageError(f"--engine-python: there is no program {name}")
    try:
        said = subprocess.run([path, "-I", "-c", _QUESTION], capture_output=True, stdin=subprocess.DEVNULL, timeout=30)
        version, executable, prefix, base, folders = ast.literal_eval(said.stdout.decode().splitlines()[-1])
    except (OSError, IndexError, SyntaxError, TypeError, ValueError, subprocess.TimeoutExpired):
        raise UsageError(f"--engine-python: {name} does not run as Python 3.8 or later") from None
    folders += search_path(name)
    installed = [sorted(os.listdir(folder)) for folder in folders if os.path.isdir(folder)]
    libraries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    readable = (*_below(prefix), *_below(base), executable, *folders, *filter(os.path.isabs, libraries))
    return Program(executable, readable, ascii((version, installed)))


def search_path(python: str | None) -> list[str]:
    """A build environment finds its rocisa through PYTHONPATH, so that goes with an interpreter that the user names."""
    return [os.path.abspath(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each and python]


def assembler(name: str | None, *, is_needed: bool = False) -> Program | None:
    """The one that is named, or else ROCm's, or else the newest clang on the path. Raises UsageError."""
    if name:
        path = shutil.which(name)
        if path is None:
            raise UsageError(f"--assembler: there is no program {name}")
    else:
        rocm = os.environ.get("ROCM_PATH", "/opt/rocm")
        # A relative folder on the path may be the checkout itself.
        folders = list(filter(os.path.isabs, (f"{rocm}/bin", f"{rocm}/llvm/bin", *os.get_exec_path())))
        found = (shutil.which(each, path=os.pathsep.join(folders)) for each in ("amdclang++", *_clangs(folders)))
        path = next(filter(None, found), None)
        if path is None:
            if is_needed:
                raise UsageError(f"--generate found no assembler: {GET_AN_ASSEMBLER}")
            return None
    real = os.path.realpath(path)
    status = os.stat(real)
    readable = (real, *_below(os.path.dirname(os.path.dirname(real))))
    return Program(os.path.abspath(path), readable, f"{real} {status.st_size} {status.st_mtime_ns}")


def _clangs(folders: list[str]) -> list[str]:
    versions: set[int] = set()
    for folder in folders:
        with contextlib.suppress(OSError):
            versions.update(int(name[6:]) for name in os.listdir(folder) if re.fullmatch(r"clang-\d+", name))
    return [*(f"clang-{version}" for version in sorted(versions, reverse=True)), "clang"]


def _below(prefix: str) -> list[str]:
    return [os.path.join(prefix, name) for name in _OF_A_PREFIX]
