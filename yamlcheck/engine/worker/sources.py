"""Tells the host of each file that the checkout's code is about to depend on, so that it can cache by them.

A file is announced before it runs. So code that lies about what it reads is itself among what was announced.
"""

from __future__ import annotations

import builtins
import hashlib
import io
import marshal
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType
from typing import Any, ClassVar


class FromSource(SourceFileLoader):
    """Bytecode that lies in a checkout could differ from the source that was announced. The host keeps ours."""

    compiled: ClassVar[dict[bytes, bytes]] = {}  # by the digest of the source

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        digest = hashlib.sha256(os.fsencode(self.path) + source).digest()
        if digest not in self.compiled:
            self.compiled[digest] = marshal.dumps(compile(source, self.path, "exec", dont_inherit=True))
        code: CodeType = marshal.loads(self.compiled[digest])
        return code


def announce_reads(package: str, announce: Callable[[str], None]) -> None:
    """Paths in and beside the package are given relative to it."""
    around, announced, plain_open = os.path.join(os.path.dirname(package), ""), set(), builtins.open
    installed = tuple(os.path.join(folder, "") for folder in sys.path if not package.startswith(folder))

    def note(path: str, *, anywhere: bool = False) -> bool:
        is_near = path.startswith(around) and not path.startswith(installed)
        if (is_near or anywhere) and path not in announced:
            announced.add(path)
            announce(os.path.relpath(path, package) if is_near else path)
        return is_near

    def noting_open(file: Any, *arguments: Any, **named: Any) -> Any:
        # The host knows which solutions depend on a hand-written kernel.
        if isinstance(file, (str, os.PathLike)) and not str(file).endswith(".s"):
            path = os.path.abspath(file)
            if not path.startswith(os.getcwd()):
                note(path)
        return plain_open(file, *arguments, **named)

    class Finder(PathFinder):
        @classmethod
        def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
            spec = super().find_spec(name, path, target)
            is_near = spec and spec.origin and note(spec.origin, anywhere=name.partition(".")[0] == "rocisa")
            if spec and is_near and isinstance(spec.loader, SourceFileLoader):
                spec.loader = FromSource(name, spec.loader.path)
            return spec

    builtins.open = io.open = partial(noting_open)  # 3.10's pathlib would make a method of a function
    sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
