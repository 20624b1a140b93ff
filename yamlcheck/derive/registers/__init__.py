"""The vector registers that the code generator is sure to allocate for a derived solution."""

from .budget import Budget, register_budget
from .limits import limits_of

__all__ = ["Budget", "limits_of", "register_budget"]
