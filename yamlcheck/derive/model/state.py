"""What a pass is, and what it works on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...schema.gpus import Gpu
from .fields import LIST_LENGTHS, DerivedKeys
from .places import NUMBER_KEYS, PLACES, WHOLE
from .plan import Plan
from .problem import Problem
from .tensor import Tensor
from .values import ABSENT, Flag, Number, Numbers, number, numbers


@dataclass(slots=True, init=False, eq=False, repr=False)
class State(DerivedKeys):
    """A solution while it is derived. Its keys are declared in `fields.py`; these are our own working values.

    Lists and mappings in it are shared with other solutions, so a pass replaces them and never changes them in place.
    """

    changes: frozenset[str]
    own: dict[str, Any]  # the solution, under its custom kernel's config
    inherited: dict[str, Any]  # the defaults of its file and of the revision
    others: dict[str, Any]  # what has been set of the keys that have no field
    has_floats: bool  # false if no number or list holds a Decimal
    file_defaults: Mapping[str, Any]  # these three are the layers as written
    solution: Mapping[str, Any]
    kernel_config: Mapping[str, Any] | None

    a: Tensor
    b: Tensor
    mxsa: Tensor
    mxsb: Tensor
    metadata: Tensor
    sparse_operand: Tensor  # A, in a dense problem
    ab: list[Tensor]
    scales: list[Tensor]  # those that the problem has
    tensors: list[Tensor]  # all five, in their order in LDS

    spellings: dict[str, tuple[str, ...]] | None  # for a key that the passes read, those that the solution says it with
    searches_depth: bool
    buffer_load: bool
    has_unequal_buffers: bool  # A and B have different numbers of LDS buffers
    odd_load: tuple[Tensor, int] | None  # a tensor and a width for which there is no load instruction
    auto_iterate_mode: bool
    pack_request: Flag
    interleave: Plan
    interleave_request: Flag
    interleave_undecided: bool
    lds_tile_bytes: int
    lds_reduction_bytes: int
    lds_epilogue_bytes: int
    lds_store_bytes: int
    lds_floor: int
    lds_bytes: int

    def __init__(self, p: Problem, changes: frozenset[str], own: dict[str, Any], inherited: dict[str, Any]) -> None:
        self.changes = changes
        self.own = own
        self.inherited = inherited
        self.others = {}
        self.has_floats = False
        self.a, self.b, self.metadata = Tensor(p.a), Tensor(p.b), Tensor(p.metadata)
        self.mxsa, self.mxsb = Tensor(p.mxsa), Tensor(p.mxsb)
        self.ab = [self.a, self.b]
        self.tensors = [self.a, self.mxsa, self.mxsb, self.metadata, self.b]
        self.sparse_operand = self.ab[self.metadata.side]
        self.scales = []
        for x in self.ab:
            if x.mx_block:
                x.scales = self.scales_of(x)
                self.scales.append(x.scales)
        self.spellings = None
        self.searches_depth = False
        self.odd_load = None
        self.has_unequal_buffers = False
        self.lds_store_bytes = 0

    def has(self, change: str) -> bool:
        """Whether the revision has this entry of `changes.json`."""
        return change in self.changes

    def scales_of(self, x: Tensor) -> Tensor:
        """The keys of an operand's MX scales, some of which a build reads whether or not it has any."""
        return self.mxsb if x.side else self.mxsa

    def instruction_size(self, x: Tensor) -> Number:
        return self.MatrixInstN if x.side else self.MatrixInstM

    def instruction_blocks(self, x: Tensor) -> Number:
        return self.MatrixInstBN if x.side else self.MatrixInstBM

    def set_support(self, key: str, value: object) -> None:
        self.InternalSupportParams = {**self.InternalSupportParams, key: value}

    def judged(self, key: str, value: object) -> Number:
        """For a value that may be no int."""
        self.has_floats = self.has_floats or isinstance(value, float)
        return number(key, value)

    def judged_list(self, key: str, value: object, least: int) -> Numbers:
        if type(value) is list and len(value) >= least:
            for item in value:
                if type(item) is not int:
                    break
            else:
                return value
            self.has_floats = True
        return numbers(key, value, least)

    def stored(self, key: Any) -> Any:
        """A key without a field, or what the solution stores for one that is derived. ABSENT if there is none."""
        if key in self.others:
            return self.others[key]
        return self.own[key] if key in self.own else self.inherited.get(key, ABSENT)

    def value(self, key: Any) -> Any:
        """By upstream's name, for keys that come from a table. Until a key is derived, this is what is stored."""
        place = PLACES.get(key)
        if place is None:
            return self.stored(key)
        at, name = place
        value = getattr(self if at == WHOLE else self.tensors[at], name, self)
        return self.stored(key) if value is self else value

    def is_set(self, key: str) -> bool:
        """Whether the field of such a key has been filled or derived."""
        at, name = PLACES[key]
        return hasattr(self if at == WHOLE else self.tensors[at], name)

    def assign(self, key: str, value: object) -> None:
        place = PLACES.get(key)
        if place is None:
            self.others[key] = value
        else:
            at, name = place
            judged: object = value
            if key in NUMBER_KEYS:
                judged = self.judged(key, value)
            elif key in LIST_LENGTHS:
                judged = self.judged_list(key, value, LIST_LENGTHS[key])
            setattr(self if at == WHOLE else self.tensors[at], name, judged)


Pass = Callable[[State, Problem, Gpu], None]
