"""`--libraries`: from a repository to the logic that its TensileLite builds."""

import os
from collections.abc import Iterable

from ..findings import UsageError
from ..upstream.finding import package_in

# From the package. In rocm-libraries, hipSPARSELt builds with hipBLASLt's TensileLite.
_LIBRARIES = ("../../library", "../../../hipsparselt/library")


def libraries_of(folders: Iterable[str]) -> list[str]:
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
