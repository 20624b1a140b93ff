"""The files of a TensileLite package that yamlcheck reads. Several have moved, so each has its places, newest first."""

import ast
import glob
import os
import warnings

from ..files import read_bytes

Sources = tuple[tuple[str, str], ...]  # names below the package, with their text

TABLE_FILES = ("Common/ValidParameters.py", "Common/GlobalParameters.py", "Common/Common.py", "Common.py")
SOLUTION_FILES = ("SolutionStructs/Solution.py", "SolutionStructs.py")
PROBLEM_FILES = ("SolutionStructs/Problem.py", "SolutionStructs.py", *TABLE_FILES)
GPU_FILES = ("Common/Architectures.py", *TABLE_FILES)
DATA_TYPE_FILES = ("Common/DataType.py", "TensileInstructions/DataType.py")
_HEADER_FOLDERS = ("../include/Tensile", "Source/lib/include/Tensile")
DAT_READERS = tuple(f"{folder}/ContractionSolution.hpp" for folder in _HEADER_FOLDERS)
PREDICATE_FILES = tuple(f"{folder}/ContractionProblemPredicates.hpp" for folder in _HEADER_FOLDERS)
VERSION_FILE = "__init__.py"
DAT_WRITER = "Contractions.py"
NEVER_IMPORTED = ("Tests", "CustomKernels")  # the large folders of a package
LOADER = "LibraryIO.py"
KERNEL_LOADER = "CustomKernels.py"
GATES = ("TensileLogic/Run.py", "TensileLogic.py")
CHIP_ID_GATE = "TensileLogic/ValidChipId.py"
SIBLING_GATE = "TensileLogic/ValidCorpusConsistency.py"

# Modules outside SolutionStructs that exist for the derivation.
_DERIVATION_HELPERS = (
    "ExecutionPolicy.py",
    "Common/LdsPaddingLimits.py",
    "Common/MxScaleLayout.py",
    "Common/ScaleAlphaVec.py",
    "Components/DecouplePGR.py",
    "Components/TDMFuse.py",
)

_FIXED_NAMES = frozenset(
    (
        *SOLUTION_FILES,
        *PROBLEM_FILES,
        *GPU_FILES,
        *DAT_READERS,
        *PREDICATE_FILES,
        *GATES,
        *_DERIVATION_HELPERS,
        *DATA_TYPE_FILES,
        *(VERSION_FILE, DAT_WRITER, LOADER, KERNEL_LOADER, CHIP_ID_GATE, SIBLING_GATE),
    )
)


def is_derivation(name: str) -> bool:
    """Whether all of a file of the package belongs to the derivation."""
    return (name.startswith("SolutionStructs") and name.endswith(".py")) or name in _DERIVATION_HELPERS


def source_names(package: str) -> list[str]:
    """The files that a result can depend on, whether or not they exist."""
    found = glob.glob("SolutionStructs/**/*.py", root_dir=package, recursive=True)
    return sorted(_FIXED_NAMES.union(name.replace(os.sep, "/") for name in found))


def text_of(source: bytes) -> str:
    return source.decode("utf-8-sig", "replace")


def parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def read_sources(package: str) -> Sources:
    sources = []
    for name in source_names(package):
        try:
            sources.append((name, text_of(read_bytes(os.path.join(package, name)))))
        except OSError:
            continue
    return tuple(sources)
