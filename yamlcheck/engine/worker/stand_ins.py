"""Modules of ours in the place of rocisa, which needs ROCm to build, and of joblib."""

from __future__ import annotations

import ast
import enum
import glob
import importlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .gaps import Questions

MARK = "stand-in for "  # in the name of each class, and so in the message of an exception that one has caused


def _refusal(neutral: Any) -> Callable[..., Any]:
    def refuse(self: Any, *arguments: Any) -> Any:
        Questions.give_up(f"the value of {self._origin}")
        return neutral

    return refuse


class _OpaqueKind(type):
    def __getattr__(cls, name: str) -> Any:
        """A static function, or a member of an enum."""
        if name.startswith("_"):
            raise AttributeError(name)
        member = _Opaque(_origin=f"{cls._origin}.{name}", _is_named=True)
        setattr(cls, name, member)
        return member


class _Opaque(metaclass=_OpaqueKind):
    """Can be made, stored, called and passed on. To look at its value is to ask what we cannot answer."""

    _origin = "rocisa"
    _is_named = False  # members of an enum differ by name, but one that is made from a number could be any of them

    def __init__(self, *arguments: Any, **fields: Any) -> None:
        vars(self).update(fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Opaque(_origin=f"{self._origin}.{name}")

    def __call__(self, *arguments: Any, **fields: Any) -> Any:
        return _Opaque(_origin=self._origin)

    def __eq__(self, other: object) -> bool:
        if self is not other and other is not None and not (self._is_named and getattr(other, "_is_named", False)):
            Questions.give_up(f"the value of {self._origin}")
        return self is other

    def __repr__(self) -> str:
        return MARK + self._origin

    __hash__ = MARK.__hash__  # the same for all, so that a look-up in a table has to compare
    __str__ = __format__ = _refusal("")
    __float__ = _refusal(0.0)
    __bool__ = __contains__ = __lt__ = __le__ = __gt__ = __ge__ = _refusal(False)
    __len__ = __int__ = __index__ = __getitem__ = _refusal(0)
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __and__ = __or__ = _refusal(0)
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rand__ = __ror__ = _refusal(0)
    __iter__ = _refusal(iter(()))


_Opaque.__name__ = f"{MARK}rocisa"
_OpaqueKind.__name__ = f"{MARK}a class of rocisa"


class _Rocisa:
    """Finds `rocisa` and any module below it. Each has every name that is asked of it, as a class."""

    def __init__(self, answers: dict[str, dict[str, Any]]) -> None:
        self._answers = answers

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name.partition(".")[0] == "rocisa" else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        def make(name: str) -> Any:
            if name.startswith("__"):
                raise AttributeError(name)
            origin = f"{module.__name__}.{name}"
            if origin in self._answers:
                return importlib.import_module(origin)
            return vars(module).setdefault(
                name, _OpaqueKind(MARK + name, (_Opaque,), {"_origin": origin, "__module__": module.__name__})
            )

        vars(module).update(self._answers.get(module.__name__, {}), __getattr__=make)


def real_rocisa() -> bool:
    """Whether this interpreter can import it. Its unbuilt sources do not count."""
    try:
        file = getattr(importlib.import_module("rocisa"), "__file__", None)
    except ImportError:
        file = None
    if file is None:
        for name in [name for name in sys.modules if name.partition(".")[0] == "rocisa"]:
            del sys.modules[name]
    return file is not None


def stand_in_for_rocisa(package: str, data_types: Sequence[str], stinkytofu: dict[tuple[int, ...], str]) -> None:
    names = dict.fromkeys([*_listed_data_types(package), *_bound_data_types(package)] or data_types)
    # No GPU has been probed, which the checkout's validators take as a reason not to ask for mnemonics.
    instance = _Opaque(_origin="rocisa.rocIsa", getData=dict)
    answers: dict[str, dict[str, Any]] = {
        "rocisa": {
            "rocIsa": _OpaqueKind("rocIsa", (_Opaque,), {"getInstance": staticmethod(lambda: instance)}),
            "hasStinkyTofuBackend": lambda: True,
            "isSupportedByStinkyTofu": lambda isa: tuple(isa) in stinkytofu,
            "isMnemonicSupportedByStinkyTofu": lambda mnemonic, isa: True,
            "parseRegisterAllocationConfig": _register_allocation,
            "getRegisteredArchKeys": lambda: list(stinkytofu.values()),
        },
        "rocisa.enum": {"DataTypeEnum": enum.Enum("DataTypeEnum", list(names), start=0, module="rocisa.enum")},
    }
    sys.meta_path.insert(0, _Rocisa(answers))


def _register_allocation(value: Any) -> tuple[str, int]:
    """Only StinkyTofu can read more than a bare mode."""
    if str(value) not in ("0", "1", "2", "3"):
        Questions.give_up(f"what rocisa makes of the register allocation {value!r}")
    return str(value), int(value)


def _listed_data_types(package: str) -> list[str]:
    """The rows of the checkout's type table, whose order gives the numbers. It has moved, and changed its form."""
    paths = sorted(glob.glob(os.path.join(glob.escape(package), "*", "DataType*.py")))
    tables = (_row_names(node) for path in paths for node in ast.walk(ast.parse(_text(path), path)))
    return max((names for names in tables if names[:2] == ["Float", "Double"]), key=len, default=[])


def _row_names(table: ast.AST) -> list[str]:
    if isinstance(table, ast.Dict):
        return [str(key.value) for key in table.keys if isinstance(key, ast.Constant)]
    cells = (cell for row in getattr(table, "elts", ()) for cell in ast.walk(row) if isinstance(cell, ast.Attribute))
    return [cell.attr for cell in cells if getattr(cell.value, "id", "") == "DataTypeEnum"]


def _bound_data_types(package: str) -> list[str]:
    """What the sources of rocisa beside the package export. They are listed in the order of their numbers."""
    sources = glob.glob(os.path.join(glob.escape(os.path.dirname(package)), "rocisa", "*", "src", "enum.cpp"))
    return re.findall(r'\.value\(\s*"(\w+)",\s*(?:rocisa::)?DataType::', "".join(map(_text, sources[:1])))


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def stand_in_for_joblib() -> None:
    """Even where it is installed: what other processes derived would not be seen."""
    module = sys.modules["joblib"] = ModuleType("joblib")
    vars(module).update(
        __version__="1.4.0",
        cpu_count=lambda: 1,
        delayed=lambda function: lambda *arguments, **named: partial(function, *arguments, **named),
        Parallel=lambda *arguments, **options: lambda calls: [call() for call in calls],
    )
