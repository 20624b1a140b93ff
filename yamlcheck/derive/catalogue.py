"""Every reason for which a derivation stops, gathered from the modules that declare them."""

import pkgutil
from functools import cache
from importlib import import_module

from .model.reject import Reason


@cache
def reasons() -> dict[str, Reason]:
    """By id, in the order of the subjects."""
    package = import_module(__name__.rpartition(".")[0])
    names = [module.name for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    declared = (value for name in names for value in vars(import_module(name)).values())
    return {reason.id: reason for reason in declared if isinstance(reason, Reason)}
