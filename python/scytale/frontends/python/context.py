"""All that changes while one function is lowered."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from scytale.frontends.python.builder import Builder
from scytale.frontends.python.outside import Outside
from scytale.frontends.python.refusal import Location, Refusal, TooLarge
from scytale.frontends.python.symbols import (
    CONSTANT_ROOT,
    Array,
    Buffer,
    Cell,
    Frame,
    List,
    Path,
    State,
    Unusable,
    Value,
    Variable,
)

_MAX_STEPS = 3_000_000
_SPOILED = Unusable(
    "may share memory with another array or list, which has been changed since; "
    "take a .copy() where they part"
)


class Context:
    def __init__(self, frame: Frame, location: Location, *, prefers_unrolling: bool) -> None:
        self.builder = Builder(location)
        self.state = State()
        self.frame = frame
        self.outside = Outside()
        self.prefers_unrolling = prefers_unrolling
        self.has_rolled = False
        self.can_unroll = False
        """Whether a refusal now would only make an enclosing loop unroll."""
        self.call_depth = 0
        self.warnings: dict[Location, str] = {}
        """Replaced and never changed, so that a checkpoint need not copy it."""
        self.computed_path: tuple[Path, str] = ((), "")
        """A path, and the i1 that says whether it is taken."""
        self.next_root = CONSTANT_ROOT + 1
        self.constant_arrays: dict[int, tuple[Any, Array]] = {}
        self._shared_roots: set[int] = set()
        self._steps = 0

    @contextmanager
    def at(self, node: ast.expr | ast.stmt | ast.arg) -> Iterator[None]:
        """Attributes ops and refusals to a node."""
        outer = self.builder.location
        here = Location(self.frame.function.__code__.co_filename, node.lineno, node.col_offset)
        self.builder.location = here
        self._steps += 1
        try:
            if self._steps > _MAX_STEPS:
                raise TooLarge(f"the function takes more than {_MAX_STEPS:,} steps to unroll")
            yield
        except Refusal as refusal:
            refusal.location = refusal.location or here
            raise
        finally:
            self.builder.location = outer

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

    def new_list(self, items: tuple[Value, ...], shared_with: frozenset[int] = frozenset()) -> List:
        cell = List(self.roots(shared_with))
        self.state.slots[cell] = items
        return cell

    def load(self, cell: Cell) -> Value:
        contents = self.peek(cell, self.state)
        if isinstance(contents, Unusable):
            raise Refusal(f"this {'list' if isinstance(cell, List) else 'array'} {contents.reason}")
        return contents

    @staticmethod
    def peek(cell: Cell, state: State) -> Value:
        if isinstance(cell, Buffer) and cell.constant:
            return cell.constant
        return state.slots.get(cell, Unusable("does not exist on every path that leads here"))

    def store(self, cell: Cell, contents: Value) -> None:
        if CONSTANT_ROOT in cell.roots:
            raise changes_constant()
        slots = self.state.slots
        if cell.roots & self._shared_roots:
            for other in slots:
                if isinstance(other, Cell) and other.roots & cell.roots:
                    slots[other] = _SPOILED
        slots[cell] = contents


def changes_constant() -> Refusal:
    return Refusal("a compiled function cannot change what lies outside it; work on a .copy()")
