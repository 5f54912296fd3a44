"""Lowers a recursive call once for each set of arguments, as `lru_cache` runs it.

A call may be in one side of a branch, and the next like it in the other. So its ops go before the
outermost call, where all can reach them. That is right if the call reads only what was there by
then, changes nothing and cannot fail. Any other call is lowered in its place.
"""

import ast
import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from scytale.frontends.mlir_writer import Region
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import type_of
from scytale.frontends.python.model.refusal import Failure, Refusal
from scytale.frontends.python.model.symbols import (
    ABSENT,
    SYMBOLS,
    Array,
    Block,
    Cell,
    Closure,
    Frame,
    Method,
    Packed,
    Path,
    Row,
    Scalar,
    Value,
    Variable,
)
from scytale.frontends.python.operations import forms, scalars, sequences
from scytale.frontends.python.source.syntax import Definition

_Run: TypeAlias = Callable[[Context, Closure, Mapping[str, Value]], Value]


class _Reads:
    """All that a call can read, as a key that is equal only if all of it is."""

    def __init__(self, cx: Context, callee: Closure, arguments: Mapping[str, Value]) -> None:
        self.cx = cx
        self.sources: set[Hashable] = set()
        """The run-time values among it."""
        self._seen: dict[int, tuple[int, Any]] = {}
        self.around = self._variables(callee)
        self.key = self.around, tuple(map(self._describe, arguments.values()))

    def _variables(self, function: Closure) -> Hashable:
        self._seen[id(function)] = len(self._seen), function
        found = []
        frame: Frame | None = function.frame
        while frame:
            for name in sorted(frame.names & _names(function.node)):
                found.append(self._describe(self.cx.state.slots.get(Variable(frame, name), ABSENT)))
            frame = frame.parent
        return tuple(found)

    def _describe(self, value: Value) -> Any:
        if isinstance(value, Scalar):
            self.sources.add(value.name)
            return value.name, value.kind, value.is_typed
        if scalars.is_scalar(value):
            return type_of(value) or type(value), int(value)
        if isinstance(value, Closure | Cell) and id(value) in self._seen:
            return "again", self._seen[id(value)][0]
        if isinstance(value, Closure):
            return _Identity(value), self._variables(value)
        if isinstance(value, Cell):
            self._seen[id(value)] = len(self._seen), value
            return type(value), self._describe(self.cx.peek(value, self.cx.state))
        if parts := forms.take_apart(value):
            return parts[0], *map(self._describe, parts[1])
        match value:
            case Array(buffer, origin, axes):
                return self._describe((buffer, origin)), axes
            case Packed(values, kind, flags, depth):
                return self._describe((values, flags)), kind, depth
            case Row(_, among, at):
                return Row, self._describe((among, at))
            case Method(receiver, name, function):
                return Method, self._describe((receiver, name, function))
            case str() | bytes() | None:
                return type(value), value
        if isinstance(value, SYMBOLS) or (isinstance(value, Block) and value.values is None):
            self.sources.add(_Identity(value))
        return _Identity(value)


@dataclass(frozen=True, eq=False)
class _Identity:
    value: Any

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and self.value is other.value


@functools.lru_cache(maxsize=1024)
def _names(node: Definition) -> frozenset[str]:
    parts = list(ast.walk(node))
    names = {x.id for x in parts if isinstance(x, ast.Name)}
    return frozenset(names | {f".{x.attr}" for x in parts if isinstance(x, ast.Attribute)})


@dataclass
class _Outermost:
    """The first call of a function that is still running."""

    sources: set[Hashable]
    known: set[str]
    """The arguments that are known."""
    path: Path
    rounds: int
    is_sharing: bool
    """Without `lru_cache`, it starts to once a call is made for the second time."""
    has_given_up: bool = False
    prologue: Region = field(default_factory=Region)
    results: dict[Hashable, Value] = field(default_factory=dict)


def run(cx: Context, callee: Closure, arguments: Mapping[str, Value], lower: _Run) -> Value:
    name, is_cached = getattr(callee.node, "name", ""), callee.cached_reads is not None
    if callee.frame.is_prelude or not (is_cached or {name, f".{name}"} & _names(callee.node)):
        return lower(cx, callee, arguments)
    reads = _Reads(cx, callee, arguments)
    if callee.cached_reads is not None:
        callee.cached_reads.add(reads.around)
        if len(callee.cached_reads) > 1:
            raise Refusal(f"{name} is cached, but what it reads has changed since its first call")
    identity = callee.node, callee.frame.function
    known = {name for name, value in arguments.items() if cx.is_known(value)}
    if (outermost := cx.recursions.get(identity)) is None:
        outermost = _Outermost(reads.sources, known, cx.state.path, cx.rounds, is_cached)
        cx.recursions[identity], lines, start = outermost, cx.builder.lines, len(cx.builder.lines)
        try:
            result = lower(cx, callee, arguments)
        finally:
            del cx.recursions[identity]
            lines[start:start] = outermost.prologue
    elif cx.can_unroll and cx.rounds > outermost.rounds and outermost.known - known:
        raise Refusal("this recursion ends only if the loop around it is written out")
    else:
        result = _share(cx, outermost, reads, callee, arguments, lower)
    if is_cached and _Reads(cx, callee, arguments).key != reads.key:
        raise Refusal(f"{name} is cached, so it cannot change anything")
    return result


def _share(
    cx: Context,
    outermost: _Outermost,
    reads: _Reads,
    callee: Closure,
    arguments: Mapping[str, Value],
    lower: _Run,
) -> Value:
    if (result := outermost.results.get(reads.key, ABSENT)) is not ABSENT:
        return result
    outermost.is_sharing |= reads.key in outermost.results
    outermost.results[reads.key] = ABSENT
    if outermost.is_sharing and not outermost.has_given_up and reads.sources <= outermost.sources:
        restore, state = cx.checkpoint(), cx.state
        saved = cx.computed_path, cx.rounds, cx.can_unroll
        cx.state = state.fork()
        cx.state.path, cx.computed_path = outermost.path, ((), "")
        cx.rounds, cx.can_unroll = outermost.rounds, False
        try:
            with cx.builder.region() as lines:
                result = lower(cx, callee, arguments)
            is_pure = _Reads(cx, callee, arguments).key == reads.key
            if is_pure and not lines.can_fail and sequences.is_value(result):
                outermost.prologue.extend(lines)
                outermost.results[reads.key], cx.state = result, state
                return result
        except Failure:
            pass
        finally:
            cx.computed_path, cx.rounds, cx.can_unroll = saved
        restore()
        outermost.has_given_up = True
    return lower(cx, callee, arguments)
