"""A checkout's tables as plain data, in whichever of their files they stand."""

import ast
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .sources import DATA_TYPE_FILES, GPU_FILES, PROBLEM_FILES, TABLE_FILES, VERSION_FILE, parse
from .static_values import StaticModule, Unreadable

Reader = Callable[[StaticModule, ast.expr], Any]


def read_tables(sources: Mapping[str, str]) -> dict[str, Any]:
    """A table that cannot be read is None. In a table by key, a value is `[value]`, or `[]` if code makes it."""
    modules: dict[str, StaticModule | None] = {}

    def read(files: Iterable[str], reader: Reader, names: Iterable[str]) -> Any:
        for file in files:
            for name in names:
                if name.partition(".")[0] not in sources.get(file, ""):
                    continue
                if file not in modules:
                    tree = parse(sources[file])
                    modules[file] = StaticModule(tree) if tree else None
                try:
                    if module := modules[file]:
                        return reader(module, module.expression(name))
                except (Unreadable, LookupError, AttributeError, TypeError):
                    continue
        return None

    return {key: read(*place) for key, place in _TABLES.items()}


def _boxed(module: StaticModule, node: ast.expr) -> list[Any]:
    try:
        return [module.value(node)]
    except Unreadable:
        return []


def _by_key(module: StaticModule, node: ast.expr) -> dict[str, list[Any]]:
    return {key: _boxed(module, value) for key, value in module.entries(node).items()}


def _first_values(module: StaticModule, node: Any) -> dict[str, list[Any]]:
    lists: dict[str, Any] = {key: values for item in node.elts for key, values in module.entries(item).items()}
    return {key: _boxed(module, values.elts[0]) for key, values in lists.items()}


def _texts(module: StaticModule, node: ast.expr) -> list[str]:
    return list(map(str, module.value(node)))


def _rows_of_letters(module: StaticModule, node: ast.expr) -> list[list[str]]:
    return [list(map(str, row)) for row in module.value(node)]


def _type_letters(module: StaticModule, node: Any) -> list[str]:
    return [str(module.value(module.entries(row)["char"])) for row in node.elts]


def _isas(module: StaticModule, node: ast.expr) -> list[list[int]]:
    isas = module.value(module.entries(node)["SupportedISA"] if isinstance(node, ast.Dict) else node)
    if not all(isinstance(number, int) for isa in isas for number in isa):
        raise Unreadable
    return list(isas)


_TABLES: dict[str, tuple[Iterable[str], Reader, list[str]]] = {
    "parameters": (TABLE_FILES, _by_key, ["validParameters"]),
    "unchecked": (TABLE_FILES, _texts, ["_skipTypeCheck"]),
    "defaults": (TABLE_FILES, _first_values, ["defaultBenchmarkCommonParameters"]),
    "support": (TABLE_FILES, _by_key, ["defaultInternalSupportParams"]),
    "problem": (PROBLEM_FILES, _by_key, ["_defaultProblemType", "defaultProblemType"]),
    "gemm_types": (PROBLEM_FILES, _rows_of_letters, ["_validGEMMTypes", "validGEMMTypes"]),
    "type_letters": (DATA_TYPE_FILES, _type_letters, ["DataType.properties"]),
    "isas": (GPU_FILES, _isas, ["SUPPORTED_ISA", "globalParameters"]),
    "version": ([VERSION_FILE], lambda module, node: str(module.value(node)), ["__version__"]),
}
