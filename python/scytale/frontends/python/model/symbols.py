"""The values that are not known when compiling, and the state that holds them."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.intrinsics import StandIn
from scytale.frontends.python.model.kinds import Interval, Kind

Value: TypeAlias = Any
"""A symbol, a tuple of values, or any Python object that is known when compiling."""


@dataclass(frozen=True)
class Offset:
    """How far a value lies from one that a loop carries."""

    distance: Interval
    otherwise: Interval | None = None
    """Its range on the paths where it does not follow that one, as when a counter is reset."""
    limits: Interval | None = None
    """What `min` and `max` have held it to. It is a guess at its range, and proves nothing."""

    def __add__(self, step: Interval) -> Offset:
        ranges = (self.otherwise, self.limits)
        return Offset(self.distance + step, *(span and span + step for span in ranges))

    def __or__(self, other: Offset) -> Offset:
        joined = replace(self, distance=self.distance | other.distance)
        return joined.or_within(other.otherwise).held_to(other.limits)

    def or_within(self, span: Interval | None) -> Offset:
        return replace(self, otherwise=span | (self.otherwise or span)) if span else self

    def held_to(self, span: Interval | None) -> Offset:
        return replace(self, limits=span | (self.limits or span)) if span else self


Drift: TypeAlias = Mapping[str, Offset]
"""A value's offsets from some of those that loops carry, by their labels. It bounds counters."""


def join_drifts(first: Drift, second: Drift) -> Drift:
    return {origin: first[origin] | second[origin] for origin in first.keys() & second.keys()}


def drift_of_either(first: tuple[Kind, Drift], second: tuple[Kind, Drift]) -> Drift:
    """Like `join_drifts`. An int has no other bound, so it keeps what either side follows."""
    joined = dict(join_drifts(first[1], second[1]))
    if first[0].tags == second[0].tags == [int]:
        for (_, drift), (other, _) in ((first, second), (second, first)):
            joined = {origin: x.or_within(other.span) for origin, x in drift.items()} | joined
    return joined


@dataclass(frozen=True)
class Scalar:
    name: str
    kind: Kind
    drift: Drift = field(default_factory=dict, compare=False)
    is_typed: str | None = None
    """For a mixed kind, the i1 that says which it is. Only Python's ints raise for `// 0`."""
    formula: tuple[str, Value, Value] | None = field(default=None, compare=False, repr=False)
    """The operation and the operands of which it is the exact result, for `distances`."""


CONSTANT_ROOT = 0


@dataclass(eq=False)
class Cell:
    """A list, an object, or an array's memory. Its contents are in the state.

    A cell that stands for one of several others, as after `a if c else b`, has all their roots.
    Cells with a root in common may be the same memory, so a write to one spoils the rest.
    """

    roots: frozenset[int]
    write_back: Callable[[Value], None] | None = field(default=None, init=False, repr=False)
    """For a copy of the one that an index picked, stores new contents in that one too."""


@dataclass(eq=False)
class List(Cell):
    """Holds a tuple of values, a Packed or Columns; or if its length varies, Slots or a Partial."""


@dataclass(frozen=True, eq=False)
class Record:
    """An object that never changes: one of a frozen dataclass, or of a `StandIn`."""

    cls: type
    fields: Mapping[str, Value]


@dataclass(eq=False)
class Instance(Cell):
    """An object whose attributes can be set. Holds a Record."""

    cls: type


@dataclass(eq=False)
class Table(Cell):
    """Many objects whose attributes can be set. Holds a Record with a column for each field."""

    cls: type


@dataclass(frozen=True)
class Row:
    """One of several objects. It is no copy, so setting an attribute changes that object."""

    cls: type
    among: Table | tuple[Instance, ...]
    at: int | Scalar


@dataclass(eq=False)
class Buffer(Cell):
    """Holds a Block."""

    type: IntegerType
    shape: tuple[int, ...]
    constant: Block | None = None
    """The contents of an array from outside the function, which never change."""
    order: tuple[int, ...] | None = None
    """How NumPy would lay its axes out in memory, the outermost first, if not row by row."""


@dataclass(eq=False)
class Block:
    """The elements of a buffer: known ones, a tensor, or both."""

    type: IntegerType
    shape: tuple[int, ...]
    name: str | None = None
    values: NDArray[Any] | None = None
    """In the type's `storage`."""
    limits: Kind | None = None
    """The kind of a tensor's elements, if more is known than their type."""
    drift: Drift = field(default_factory=dict)
    """That of each element. From an array that a loop carries, it counts from any element."""
    on_read: Callable[[Interval], None] | None = None
    """For a tensor that is computed only where it is read. Takes places along its last axis."""
    original: Block | None = None
    """A large block with the same numbers in another type. Readers that can, read that one."""

    @cached_property
    def kind(self) -> Kind:
        if self.values is not None and self.values.size:
            return Kind.of(self.type, Interval(int(self.values.min()), int(self.values.max())))
        return self.limits or Kind.of(self.type)


class Axis(NamedTuple):
    size: int
    source: int | None
    """The buffer's axis that this one runs along, if any."""
    step: int = 1


@dataclass(frozen=True)
class Array:
    """A view of a buffer, whose first element is at `origin`."""

    buffer: Buffer
    origin: tuple[int | Scalar, ...]
    axes: tuple[Axis, ...]

    @staticmethod
    def whole(buffer: Buffer) -> Array:
        axes = tuple(Axis(size, number) for number, size in enumerate(buffer.shape))
        return Array(buffer, (0,) * len(axes), axes)

    @property
    def type(self) -> IntegerType:
        return self.buffer.type

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True, eq=False)
class Packed:
    """The items of a long list, in a tensor. They have one kind, and rows cannot be changed."""

    values: Array
    kind: Kind
    flags: Array | None
    """For a mixed kind, `Scalar.is_typed` of each element."""
    depth: int = 1
    """How many axes are lists. Any others are those of arrays, which have the values' type."""

    def __len__(self) -> int:
        return self.values.shape[0]

    @property
    def has_scalars(self) -> bool:
        return len(self.values.shape) == 1

    @property
    def has_arrays(self) -> bool:
        return self.depth < len(self.values.shape)


@dataclass(frozen=True, eq=False)
class Columns:
    """The items of a long list of tuples or objects."""

    tree: Value
    """Has the structure of one item, with a Packed for each scalar or array in it."""
    length: int
    order: Array | None = None
    """Which row of the tree each item is, once the list has been sorted or sliced."""

    def __len__(self) -> int:
        return self.length


@dataclass(frozen=True, eq=False)
class Slots:
    """The items of a list whose length is not known, each with whether it is there."""

    pairs: tuple[tuple[bool | Scalar, Value], ...]
    limit: int | None = None
    """How many slots it will come to, if a loop keeps adding to it and that is known."""


@dataclass(frozen=True, eq=False)
class Partial:
    """Like Slots, for many items. Those that are there meet all of the conditions."""

    items: tuple[Value, ...] | Packed | Columns
    bound: int | Scalar
    """They lie before this place, which is public, so that a loop can stop there."""
    length: Scalar | None = None
    """They are the first so many."""
    present: Packed | None = None
    """Their flags are set."""


@dataclass(frozen=True)
class Guarded:
    """Among the items for a list, one that is there only if a test holds."""

    present: bool | Scalar
    item: Value


@dataclass(eq=False)
class Earlier:
    """In a kept loop, leads the items of a growing list, and stands for all before this round's."""

    last: Variable
    """Holds the last of them."""
    is_read: bool = False


def is_growing(contents: Value) -> bool:
    if isinstance(contents, Slots):
        return bool(contents.pairs) and isinstance(contents.pairs[0][1], Earlier)
    return isinstance(contents, tuple) and bool(contents) and isinstance(contents[0], Earlier)


@dataclass(eq=False)
class Rounds:
    """Something to loop over, whose items can be had in any order."""

    count: int | Scalar
    item: Callable[[int | Scalar], Value]
    is_iterator: bool = True
    """Python would use it up. That is not modelled, so it must be read where it is made."""
    checks_ahead: bool = False
    """Whether all items were checked at once, though Python makes each only when it is needed."""
    length: Scalar | None = None
    """If it is given, only the first so many places have an item. It may be secret."""
    present: Callable[[int | Scalar], bool | Scalar] | None = None
    """If it is given, only the places for which it holds have an item."""
    dense: Callable[[], Rounds] | None = None
    """Gives the same items with no place free between them, if it knows a cheap way."""
    is_ordered: bool = True
    """A set's order depends on its items' hashes, which is not modelled."""


Visit: TypeAlias = Callable[[Value], None]
Each: TypeAlias = Callable[[Rounds, Visit], None]
"""Visits each item of some rounds."""
Guard: TypeAlias = Callable[[bool | Scalar, Callable[[], None]], None]
"""Runs the code that makes an item, which counts only if a test holds."""


@dataclass(eq=False)
class Generator:
    """A generator expression, which must also be read where it is made."""

    run: Callable[[Each, Visit, Guard], None]
    """Takes how to loop, what to do with each item, and how to apply a filter."""


@dataclass(eq=False)
class Closure:
    """A function that is defined inside the compiled one."""

    node: ast.FunctionDef | ast.Lambda
    frame: Frame
    defaults: dict[str, Value]
    cached_reads: set[Hashable] | None = None
    """Under `lru_cache`, what its calls have found in the variables around it."""


@dataclass(eq=False)
class Method:
    receiver: Value
    name: str
    function: Value = None
    """What the receiver's class has under that name, unless the class is a built-in one."""


@dataclass(frozen=True)
class Unusable:
    """What a variable or a cell holds when no one value can stand for it. Reading it is refused."""

    reason: str


ABSENT = Unusable("has no value yet")
"""Holds the place of a value that will be set before it is read."""

OBJECTS = (Record, Instance, Row)
SYMBOLS = (
    *(Scalar, Cell, Array, Record, Row, Packed, Columns, Slots, Partial, Guarded),
    *(Rounds, Generator, Closure, Method),
)


@dataclass(eq=False)
class Frame:
    """One call or comprehension. Its variables are in the state."""

    function: FunctionType
    names: frozenset[str]
    parent: Frame | None = None
    max_iter: int | None = None
    is_captured: bool = False

    @cached_property
    def is_prelude(self) -> bool:
        """Whether the code is the frontend's own, which stands in for a part of Python."""
        return str(self.function.__module__).startswith("scytale.")


class Variable(NamedTuple):
    frame: Frame | None
    name: str


Key: TypeAlias = Variable | Cell
Path: TypeAlias = tuple[tuple[str, bool], ...]


@dataclass(eq=False)
class State:
    """All variables and memory, as they are if each condition of `path` has the given truth."""

    slots: dict[Key, Value] = field(default_factory=dict)
    path: Path = ()

    def fork(self, *conditions: tuple[str, bool]) -> State:
        return State(dict(self.slots), self.path + conditions)


@dataclass
class Flow:
    """The states in which control leaves some statements, by the way that it leaves."""

    onward: list[State] = field(default_factory=list)
    continues: list[State] = field(default_factory=list)
    breaks: list[State] = field(default_factory=list)
    returns: list[State] = field(default_factory=list)

    def add_exits(self, other: Flow) -> None:
        self.continues += other.continues
        self.breaks += other.breaks
        self.returns += other.returns

    @property
    def has_exits(self) -> bool:
        return bool(self.continues or self.breaks or self.returns)


def describe(value: Value) -> str:
    """Names a value's type for a message."""
    if isinstance(value, Scalar):
        return f"a value of type {value.kind}".replace("of type a", "that is a")
    if isinstance(value, Array | Block):
        return f"a Tensor[{list(value.shape)}, {value.type}]"
    if isinstance(value, List):
        return "a list"
    if isinstance(value, Record) and issubclass(value.cls, StandIn):
        return value.cls.describe(value)
    if isinstance(value, OBJECTS):
        return f"a value of type {value.cls.__name__}"
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}"
    if isinstance(value, SYMBOLS):
        return "a function" if isinstance(value, Closure) else "an iterator or a method"
    return "None" if value is None else f"a value of type {type(value).__name__}"
