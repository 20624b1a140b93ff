"""Which files of a package its derivation imports, as far as that shows without running any."""

import ast
import glob
import os
import posixpath
from collections.abc import Iterator, Mapping

from ..files import read_bytes
from .finding import PACKAGE_NAMES
from .sources import LOADER, parse, text_of

_ENTRY_POINTS = (
    "__init__.py",
    LOADER,
    "SolutionStructs.py",
    "SolutionStructs/__init__.py",
    "SolutionStructs/Solution.py",
)


def edited_code(old_package: str, package: str, *also: str) -> list[str]:
    """The files that differ among those that the derivation, and `also`, import. Comments and layout do not count."""
    before, after = _sources(old_package), _sources(package)
    edited = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    edited = {name for name in edited if _meaning(before.get(name, "")) != _meaning(after.get(name, ""))}
    return sorted(edited & _imported({**before, **after}, [*_ENTRY_POINTS, *also])) if edited else []


def _sources(package: str) -> dict[str, str]:
    names = (name.replace(os.sep, "/") for name in glob.glob("**/*.py", root_dir=package, recursive=True))
    paths = {name: os.path.join(package, name) for name in names if not name.startswith("Tests/")}
    return {name: text_of(read_bytes(path)) for name, path in paths.items() if os.path.isfile(path)}


def _meaning(text: str) -> str:
    tree = parse(text)
    return ast.dump(tree) if tree else text


def _imported(sources: Mapping[str, str], pending: list[str]) -> set[str]:
    found: set[str] = set()
    while pending:
        if (name := pending.pop()) in sources and name not in found:
            found.add(name)
            for parts in _modules_named_in(name, sources):
                above = ("/".join(parts[:length]) for length in range(1, len(parts) + 1))
                pending += (module + ending for module in above for ending in (".py", "/__init__.py"))
    return found


def _modules_named_in(name: str, sources: Mapping[str, str]) -> Iterator[list[str]]:
    for node in ast.walk(parse(sources[name]) or ast.Pass()):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        module, level = (node.module or "", node.level) if isinstance(node, ast.ImportFrom) else ("", 0)
        for alias in node.names:
            parts = list(filter(None, f"{module}.{alias.name}".split(".")))
            if not level and parts[0] not in PACKAGE_NAMES:
                continue
            parts = [*name.split("/")[:-level], *parts] if level else parts[1:]
            yield parts
            if alias.name == "*":  # of a folder, that may be any of its modules
                folder = "/".join(parts[:-1])
                yield from (each[:-3].split("/") for each in sources if folder and posixpath.dirname(each) == folder)
