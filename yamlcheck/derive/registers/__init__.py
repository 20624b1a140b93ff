"""The vector registers that the code generator is sure to allocate for a derived solution."""

from .budget import Budget, register_budget

__all__ = ["Budget", "register_budget"]
