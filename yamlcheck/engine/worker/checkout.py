"""A TensileLite package, imported without ROCm and called whatever its age."""

from __future__ import annotations

import ast
import copy
import importlib
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

import yaml

_OPTIONAL = ("LibraryIO", "SolutionStructs.Validators.MatrixInstruction", "Common.Capabilities")
_WANTS_AN_INSTALLATION = re.compile(r"importlib\.metadata|\b_runtime\b")
# What create-library passes, by the name of the parameter.
_ARGUMENTS = {
    "cxxCompiler": "amdclang++",
    "customizedLoader": True,
    "lazyLibraryLoading": True,
    "printIndexAssignmentInfo": False,
    "printSolutionRejectionReason": True,
    "splitGSU": False,
}
SCALARS = frozenset((bool, int, float, str, type(None)))
_deepcopy = copy.deepcopy


class Unsupported(Exception):
    """The checkout imports, but we do not know how to call it."""


def _quick_deepcopy(value: Any, memo: Any = None) -> Any:
    """A constructor copies each of its hundreds of scalars one by one."""
    if type(value) in SCALARS:
        return value
    if memo is None and type(value) is list and SCALARS.issuperset(map(type, value)):
        return value[:]
    return _deepcopy(value, memo)


class Checkout:
    def __init__(self, folder: str, kernels: str | None) -> None:
        self.folder = folder
        self._name = os.path.basename(folder)
        sys.path.append(os.path.dirname(folder))
        vars(copy)["deepcopy"] = _quick_deepcopy
        vars(yaml)["safe_load"] = partial(yaml.load, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._import_top()
        self.import_any("SolutionStructs", "SolutionStructs.Solution", *_OPTIONAL)
        self.loader = sys.modules.get(f"{self._name}.LibraryIO")
        self.solution_class = self.find("Solution", within="SolutionStructs")
        self.problem_class = self.find("ProblemType", within="SolutionStructs")
        if not (self.solution_class and self.problem_class):
            raise Unsupported("SolutionStructs has no Solution or no ProblemType")
        self.arguments: dict[str, Any] = dict(_ARGUMENTS)
        if self.find("DepthUConfig"):
            self.arguments["depthUConfig"] = self.find("DepthUConfig")()
        if kernels:
            self._look_for_kernels_in(kernels)
        for module in self.modules("CustomKernels"):
            if "readCustomKernelConfig" in vars(module):
                vars(module)["readCustomKernelConfig"] = _remembering(module.readCustomKernelConfig)
        if hasattr(self.solution_class, "initHelperKernelObjects"):  # nine tenths of a constructor, and no verdict
            self.solution_class.initHelperKernelObjects = lambda solution: None

    def import_any(self, *modules: str) -> None:
        """Those that the package has."""
        for module in modules:
            path = os.path.join(self.folder, *module.split("."))
            if os.path.isfile(f"{path}.py") or os.path.isdir(path):
                importlib.import_module(f"{self._name}.{module}")

    def _import_top(self) -> None:
        """By its path, so that an installed TensileLite of the same name is never taken for it."""
        path = os.path.join(self.folder, "__init__.py")
        spec = importlib.util.spec_from_file_location(self._name, path, submodule_search_locations=[self.folder])
        assert spec
        top = sys.modules[self._name] = importlib.util.module_from_spec(spec)
        if not os.path.isfile(path):
            return
        with open(path, "rb") as file:
            source = importlib.util.decode_source(file.read())
        # Some versions stop unless they are installed, with ROCm. They still define what the loader imports.
        is_coupled = _WANTS_AN_INSTALLATION.search(source)
        for statement in ast.parse(source, path).body:
            try:
                exec(compile(ast.Module([statement], []), path, "exec", dont_inherit=True), vars(top))
            except (Exception, SystemExit):
                if not is_coupled:
                    raise
        if is_coupled:
            vars(top).setdefault("__version__", vars(top).get("GENERATOR_VERSION", "0.0.0"))

    def modules(self, within: str = "") -> Iterator[ModuleType]:
        prefix = f"{self._name}.{within}".rstrip(".") + "."
        return (module for name, module in list(sys.modules.items()) if module and f"{name}.".startswith(prefix))

    def find(self, name: str, within: str = "") -> Any:
        """A class, function or table of the package. They have all moved between modules."""
        found = (vars(module).get(name) for module in self.modules(within))
        return next((each for each in found if each is not None and not isinstance(each, ModuleType)), None)

    def _look_for_kernels_in(self, folder: str) -> None:
        for module in self.modules("CustomKernels"):
            for function in filter(inspect.isfunction, vars(module).values()):
                optional = [row for row in inspect.signature(function).parameters.values() if row.default != row.empty]
                defaults = [folder if row.name == "directory" else row.default for row in optional]
                function.__defaults__ = tuple(defaults[: len(function.__defaults__ or ())])

    def bound(self, function: Callable[..., Any], given: int = 1, **preferred: Any) -> Callable[..., Any]:
        """The function with all but its first `given` parameters filled in."""
        named, known = {}, {**self.arguments, **preferred}
        for row in list(inspect.signature(function).parameters.values())[given:]:
            if row.name in known:
                named[row.name] = known[row.name]
            elif row.default is row.empty and row.name.startswith("print"):
                named[row.name] = False
            elif row.default is row.empty and row.kind not in (row.VAR_POSITIONAL, row.VAR_KEYWORD):
                raise Unsupported(f"{function.__name__} takes `{row.name}`, and yamlcheck does not know what to pass")
        return partial(function, **named)

    def lacks_a_dependency(self, error: BaseException) -> bool:
        return isinstance(error, ModuleNotFoundError) and str(error.name).partition(".")[0] != self._name


def _remembering(read: Callable[..., Any]) -> Callable[..., Any]:
    """A loader reads a kernel's source, of megabytes, again for each solution that names it."""
    once = lru_cache(maxsize=None)(read)
    return lambda *arguments, **named: _deepcopy(once(*arguments, **named))
