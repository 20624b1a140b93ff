"""What stands in for a written value of the wrong kind.

A build carries a bad value along until it computes with it, and often never does. So a value is judged once, as the
state is filled, and a bad one is replaced by a stand-in that stops the derivation at just that point. This module is
not compiled, so compiled code treats a Number as any object, and leaves its operators to these classes.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sized
from typing import Any, Final, NoReturn, cast

from .reject import Crash

UNUSABLE_VALUE: Final = Crash(
    "value-unusable",
    rule="Each parameter must have a value that the build can compute with, so not text or null in place of a number, "
    "for example.",
    message="a build cannot compute with {key}: {value}",
    help="give {key} one of its documented values",
)
HUGE_VALUE: Final = Crash(
    "value-too-large",
    rule="Sizes such as DepthU and the entries of WorkGroup must be finite and no more than about a million.",
    message="{key} holds {value}, which no kernel can have; a build refuses it or never finishes",
    help="write a realistic {key}",
)
MISSING_KEY: Final = Crash(
    "missing-key",
    rule="A solution must store every key that the build reads and has no default for.",
    message="a build reads {key}, which this solution neither stores nor derives",
    help="restore {key}, or regenerate the solution",
)


Operation = Callable[[Any, Any], Any]


def _method(operation: Operation, *, swapped: bool = False) -> "Callable[[Unusable, object], NoReturn]":
    """Typed as never returning, so that to mypy a sum of Numbers is an int, and a product with a float a float."""
    return cast("Callable[[Unusable, object], NoReturn]", lambda self, other: self.compute(operation, other, swapped))


class Unusable:
    """Text, null, a mapping or a list where something else belongs. It can be tested and compared for equality."""

    def __init__(self, key: str, value: object) -> None:
        self.key = key
        self.value = value

    def crash(self) -> NoReturn:
        raise UNUSABLE_VALUE(key=self.key, value=self.value)

    def _refuse(self, *operands: object) -> NoReturn:
        self.crash()

    def compute(self, operation: Operation, other: object, swapped: bool) -> Any:
        self.crash()

    __and__ = __rand__ = __rshift__ = __getitem__ = _refuse
    __lt__ = _method(operator.lt)
    __le__ = _method(operator.le)
    __gt__ = _method(operator.gt)
    __ge__ = _method(operator.ge)
    __add__ = __radd__ = _method(operator.add)
    __mul__ = __rmul__ = _method(operator.mul)
    __sub__ = _method(operator.sub)
    __rsub__ = _method(operator.sub, swapped=True)
    __mod__ = _method(operator.mod)
    __rmod__ = _method(operator.mod, swapped=True)
    __floordiv__ = _method(operator.floordiv)
    __rfloordiv__ = _method(operator.floordiv, swapped=True)
    __truediv__ = _method(operator.truediv)
    __rtruediv__ = _method(operator.truediv, swapped=True)

    def __int__(self) -> int:
        return self + 0

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return self.value == other

    def __hash__(self) -> int:
        return hash(self.value) if isinstance(self.value, float) else 0

    def __len__(self) -> int:
        return len(self.value) if isinstance(self.value, Sized) else self.crash()

    def __iter__(self) -> Iterator[int]:
        self.crash()

    def __repr__(self) -> str:
        return str(self.value)


class Decimal(Unusable):
    """A float for an integer. A build computes with it, and so do we, rounding any fraction of the result up."""

    def compute(self, operation: Operation, other: object, swapped: bool) -> Any:
        result = operation(other, self.value) if swapped else operation(self.value, other)
        if not isinstance(result, float):
            return result
        if not abs(result) < 2**128:
            raise HUGE_VALUE(key=self.key, value=self.value)
        return result if isinstance(other, float) or operation is operator.truediv else math.ceil(result)


class Missing(Unusable):
    """A key without a default that the solution does not store. Any use of it stops a build."""

    def crash(self) -> NoReturn:
        raise MISSING_KEY(key=self.key)

    def __bool__(self) -> bool:
        self.crash()

    def __eq__(self, other: object) -> bool:
        self.crash()

    def __hash__(self) -> int:
        self.crash()
