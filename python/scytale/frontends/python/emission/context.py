"""All that changes while one function is lowered."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from scytale.frontends.position import Position
from scytale.frontends.python.emission.builder import Builder
from scytale.frontends.python.model.intrinsics import StandIn
from scytale.frontends.python.model.refusal import Refusal, TooLarge
from scytale.frontends.python.model.symbols import (
    CONSTANT_ROOT,
    SYMBOLS,
    Array,
    Buffer,
    Cell,
    Columns,
    Frame,
    Instance,
    List,
    Partial,
    Path,
    Record,
    Slots,
    State,
    Table,
    Unusable,
    Value,
    Variable,
    is_growing,
)
from scytale.frontends.python.source.outside import Outside

Call: TypeAlias = Callable[["Context", Value, Sequence[Value], dict[str, Value]], Value]
Unpack: TypeAlias = Callable[["Context", Columns], tuple[Value, ...]]

_MAX_STEPS = 3_000_000
_SPOILED = Unusable(
    "may share memory with another array, list or object, which has been changed since; "
    "take a .copy() where they part"
)


class Context:
    def __init__(self, frame: Frame, position: Position, call: Call, unpack: Unpack) -> None:
        self.call = functools.partial(call, self)
        """Calls any value. Built-ins such as `map` call back into the interpreter through it."""
        self._unpack = functools.partial(unpack, self)
        self.builder = Builder(position)
        self.state = State()
        self.frame = frame
        self.outside = Outside()
        self.prefers_unrolling = False
        self.has_rolled = False
        self.may_pack = True
        self.has_packed = False
        self.rounds = 1
        """How often the loops that are being kept run the current code."""
        self.can_unroll = False
        """Whether a refusal now would only make an enclosing loop unroll."""
        self.call_depth = 0
        self.lengths: set[str] = set()
        """The values that are the lengths of texts, which may be secret but have a capacity."""
        self.recursions: dict[Hashable, Any] = {}
        """What is remembered for each recursive function that is running."""
        self.warnings: dict[Position, str] = {}
        """Replaced and never changed, so that a checkpoint need not copy it."""
        self.computed_path: tuple[Path, str] = ((), "")
        """A path, and the i1 that says whether it is taken."""
        self.next_root = CONSTANT_ROOT + 1
        self.constant_arrays: dict[int, tuple[Any, Array]] = {}
        self.derivations: dict[Hashable, Any] = {}
        """How integers were computed, for `derivations`."""
        self.tables = 0
        self.real_operations = 0
        self.float_operations = 0
        """Those of the former that are IEEE arithmetic, which costs far more than a table."""
        self._shared_roots: set[int] = set()
        self._steps = 0

    @contextmanager
    def at(self, node: ast.expr | ast.stmt | ast.arg | ast.pattern) -> Iterator[None]:
        """Attributes ops and refusals to a node. In the prelude, they stay with the user's."""
        here = outer = self.builder.position
        if not self.frame.is_prelude:
            file = self.frame.function.__code__.co_filename
            here = self.builder.position = Position(file, node.lineno, node.col_offset + 1)
        self._steps += 1
        try:
            if self._steps > _MAX_STEPS:
                raise TooLarge(f"the function takes more than {_MAX_STEPS:,} steps to unroll")
            yield
        except Refusal as refusal:
            refusal.position = refusal.position or here
            raise
        finally:
            self.builder.position = outer

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer

    def forget(self, frame: Frame, state: State) -> None:
        """Drops a finished frame's variables, unless a closure may still read them."""
        if not frame.is_captured:
            for name in frame.names:
                state.slots.pop(Variable(frame, name), None)

    def hidden_variable(self) -> Variable:
        return Variable(None, self.builder.fresh())

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function that undoes all that happens from now."""
        state, lines, work = self.state.fork(), self.builder.lines, self.builder.work
        length, next_root, warnings = len(lines), self.next_root, self.warnings

        def restore() -> None:
            self.state, self.builder.work, self.next_root = state.fork(), work, next_root
            self.warnings = warnings
            del lines[length:]

        return restore

    def roots(self, shared_with: frozenset[int] = frozenset()) -> frozenset[int]:
        """The roots of a new cell."""
        if shared_with:
            self._shared_roots |= shared_with
            return shared_with
        self.next_root += 1
        return frozenset([self.next_root])

    def new_list(self, contents: Value, shared_with: frozenset[int] = frozenset()) -> List:
        cell = List(self.roots(shared_with))
        self.state.slots[cell] = contents
        return cell

    def new_object(
        self,
        record: Record,
        shared_with: frozenset[int] = frozenset(),
        kind: type[Instance | Table] = Instance,
    ) -> Value:
        cell = kind(self.roots(shared_with), record.cls)
        self.state.slots[cell] = record
        return cell

    def is_known(self, value: Value) -> bool:
        """Whether a value is known when compiling, in all its parts."""
        if isinstance(value, Array):
            fixed = all(isinstance(start, int) for start in value.origin)
            return fixed and self.load(value.buffer).values is not None
        if isinstance(value, List):
            return self.is_known(self.held(value))
        if isinstance(value, slice):
            return self.is_known((value.start, value.stop, value.step))
        if isinstance(value, tuple):
            return all(self.is_known(item) for item in value)
        if isinstance(value, Record) and issubclass(value.cls, StandIn) and value.cls.can_be_known:
            return self.is_known(tuple(value.fields.values()))
        return not isinstance(value, SYMBOLS)

    def load(self, cell: Cell) -> Value:
        """A cell's contents. Those of a list are a tuple or a Packed."""
        contents = self.held(cell)
        if isinstance(contents, Slots | Partial):
            raise varying_length()
        return self._unpack(contents) if isinstance(contents, Columns) else contents

    def held(self, cell: Cell) -> Value:
        """A cell's contents, in whichever way they are kept."""
        contents = self.peek(cell, self.state)
        if isinstance(contents, Unusable):
            noun = "list" if isinstance(cell, List) else "object"
            raise Refusal(f"this {'array' if isinstance(cell, Buffer) else noun} {contents.reason}")
        if is_growing(contents):
            raise Refusal("a list that grows in a long loop can only be read at [-1] there")
        return contents

    @staticmethod
    def peek(cell: Cell, state: State) -> Value:
        if isinstance(cell, Buffer) and cell.constant:
            return cell.constant
        return state.slots.get(cell, Unusable("does not exist on every path that leads here"))

    def store(self, cell: Cell, contents: Value) -> None:
        if CONSTANT_ROOT in cell.roots:
            raise changes_constant()
        if cell.write_back and not isinstance(contents, Unusable):
            cell.write_back(contents)
        elif cell.roots & self._shared_roots:
            for other in self.state.slots:
                if isinstance(other, Cell) and other.roots & cell.roots:
                    self.state.slots[other] = _SPOILED
        self.state.slots[cell] = contents


def varying_length() -> Refusal:
    return Refusal(
        "the number of items would depend on an argument, and here it must be known; "
        "write `a if test else b` for each item"
    )


def changes_constant() -> Refusal:
    return Refusal("a compiled function cannot change what lies outside it; work on a .copy()")
