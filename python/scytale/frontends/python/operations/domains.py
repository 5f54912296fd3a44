"""All the values that some operands can take together, when they depend on few bits."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.symbols import Array, Axis, Block, Scalar, Value
from scytale.frontends.python.model.types import MAX_ELEMENTS
from scytale.frontends.python.operations import arrays, derivations, scalars, tensors
from scytale.frontends.python.operations.derivations import Derivation
from scytale.frontends.python.operations.tensors import Shape

MAX_BITS = 16
# How far back to look for fewer bits. It bounds the time that each operation takes to compile.
_MAX_STEPS = 64
_INDEX = IntegerType(MAX_BITS, signed=False)


def _span(cx: Context, source: Value) -> Interval:
    return arrays.held_kind(cx, source).span


def _width(span: Interval) -> int:
    """So many low bits tell the values of a range apart."""
    return (span.high - span.low).bit_length()


def _through(cx: Context, operand: Value, view: Array) -> Value:
    """The elements of an operand that go into a view of the result."""
    if not isinstance(operand, Array):
        return operand
    extra = len(view.buffer.shape) - len(operand.axes)

    def follow(axis: Axis) -> Axis:
        if axis.source is None or axis.source < extra or operand.shape[axis.source - extra] == 1:
            return Axis(1, None)
        own = operand.axes[axis.source - extra]
        return Axis(axis.size, own.source, own.step * axis.step)

    origin = arrays.locate(cx, operand, view.origin)
    return Array(operand.buffer, origin, tuple(map(follow, view.axes)))


def _derivation(cx: Context, value: Scalar | Array) -> Derivation | None:
    whole = Array.whole(value.buffer) if isinstance(value, Array) else value
    found: Derivation | None = cx.derivations.get(derivations.key(cx, whole))
    if found is None or whole == value or not isinstance(value, Array):
        return found
    return found._replace(operands=tuple(_through(cx, x, value) for x in found.operands))


def note_reshaped(cx: Context, result: Array, source: Array) -> None:
    """Gives an array the derivation of one that has the same elements in another shape."""

    def reshaped(operand: Value) -> Value:
        if not isinstance(operand, Array) or operand.size == 1:
            return arrays.read(cx, operand, ())
        if cx.is_known(operand):
            values = np.broadcast_to(arrays.known_elements(cx, operand), source.shape)
            block = Block(operand.type, source.shape, values=values)
        else:
            block = arrays.spread(cx, operand, operand.type, source.shape)
        return arrays.read_only(tensors.reshape(cx, block, result.shape))

    if step := _derivation(cx, derivations.snapshot(cx, source)):
        derivations.note(cx, result, step.function, *map(reshaped, step.operands))


class Domain:
    """Each entry is one value of each source. Tables have the entries on their last axis."""

    def __init__(
        self, cx: Context, sources: dict[Hashable, Value], steps: dict[Hashable, Derivation]
    ) -> None:
        self.cx, self.sources, self._steps = cx, list(sources.values()), steps
        self._widths = [_width(_span(cx, source)) for source in self.sources]
        self.size = 1 << sum(self._widths)
        self._values: dict[Hashable, NDArray[Any]] = {}
        entries: NDArray[Any] = np.arange(self.size)
        for (key, source), width in zip(sources.items(), self._widths, strict=True):
            span = _span(cx, source)
            above = (entries - span.low % (1 << width)) % (1 << width)
            self._values[key] = np.minimum(above, span.high - span.low).astype(object) + span.low
            entries = entries >> width

    def values(self, operand: Value) -> NDArray[Any]:
        """Those of an integer operand. Known arrays put their own axes before the entries."""
        cx = self.cx
        if not isinstance(operand, Scalar | Array):
            return np.array([int(operand)], dtype=object)
        if cx.is_known(operand):
            return arrays.known_elements(cx, operand)[..., None]  # type: ignore[arg-type]
        key = derivations.key(cx, operand)
        if key not in self._values:
            step = self._steps[key]
            self._values[key] = step.function(*map(self.values, step.operands))
        return self._values[key]

    def look_up(
        self, table: NDArray[Any], type: IntegerType, shape: Shape, *, is_lazy: bool = False
    ) -> Value:
        """The scalar or the Array with a table's values. One that `is_lazy` may go unwritten."""
        cx, widths = self.cx, self._widths
        rows = table.shape[:-1]
        flat = type.stored(np.broadcast_to(table, (*rows, self.size))).reshape(-1, self.size)
        block = Block(type, flat.shape, values=flat)
        row: Value = 0
        if len(flat) == 1:
            block = Block(type, (self.size,), values=flat[0])
        else:
            row = arrays.read_only(arrays.known_block(np.arange(len(flat)).reshape(rows)))
        work, cx.tables = cx.builder.work, cx.tables + 1
        inputs = [self._written(source) for source in self.sources]

        def element(row: Value, *values: Value) -> Value:
            at = self._entry(values)
            return tensors.extract(cx, block, (at,) if len(flat) == 1 else (row, at))

        def write() -> str:
            found = arrays.mapped(cx, [row, *inputs], type, element, shape)
            return tensors.name_of(cx, arrays.contents(cx, found)) if shape else found.name

        def entry(row: Any, *values: Any) -> Any:
            index: Any = 0
            for value, width in zip(reversed(values), reversed(widths), strict=True):
                index = index << width | (integers.exact(value) % (1 << width)).astype(np.int64)
            return flat[row.astype(np.int64), index]

        name = cx.builder.on_demand(type, shape, write) if is_lazy else write()
        if is_lazy:
            cx.builder.work = work + flat.size // (1 << MAX_BITS)
        if shape:
            result: Value = arrays.allocate(cx, Block(type, shape, name, limits=block.kind))
        else:
            result = Scalar(name, block.kind)
        return derivations.note(cx, result, entry, row, *self.sources)

    def _written(self, source: Value) -> Value:
        """A source whose ops are all in place, since a lazy look-up is written last."""
        cx = self.cx
        if isinstance(source, Array) and source.axes:
            block = arrays.contents(cx, source)
            return arrays.read_only(replace(block, name=tensors.name_of(cx, block), on_read=None))
        scalar = arrays.read(cx, source, ())
        cx.builder.demand(scalar.name)
        return scalar

    def _entry(self, values: Sequence[Value]) -> int | Scalar:
        cx, name = self.cx, ""
        for value, width in zip(reversed(values), reversed(self._widths), strict=True):
            if width:
                low = IntegerType(width, signed=False)
                bits = scalars.resize(cx, scalars.raw(cx, value, low), low, _INDEX)
                if name:
                    moved = scalars.op(cx, "shli", _INDEX, name, cx.builder.constant(width, _INDEX))
                    bits = scalars.op(cx, "ori", _INDEX, moved, bits)
                name = bits
        return Scalar(name, Kind.of(_INDEX, Interval(0, self.size - 1))) if name else 0


def find(cx: Context, operands: Sequence[Value], rows: Shape = ()) -> Domain | None:
    """The smallest domain of some integer operands, if one is small enough.

    `rows` is the shape of other known arrays, each of whose elements needs its own table.
    """
    frontier: dict[Hashable, tuple[Value, Derivation | None]] = {}
    steps: dict[Hashable, Derivation] = {}
    best, fewest = None, MAX_ELEMENTS + 1
    operands = [derivations.snapshot(cx, x) for x in operands]
    for _ in range(_MAX_STEPS):
        for operand in operands:
            if cx.is_known(operand):
                rows = np.broadcast_shapes(rows, arrays.shape_of(operand))
            elif (key := derivations.key(cx, operand)) not in frontier:
                frontier[key] = operand, _derivation(cx, operand)
        bits = sum(_width(_span(cx, source)) for source, _ in frontier.values())
        if bits <= MAX_BITS and math.prod(rows) << bits < fewest:
            best, fewest = {key: x for key, (x, _) in frontier.items()}, math.prod(rows) << bits
        derived = {key: step for key, (_, step) in frontier.items() if step}
        if not derived:
            break
        # The latest goes first, so that whatever two operands share is reached from both.
        key = max(derived, key=lambda key: derived[key].number)
        steps[key], operands = derived[key], derived[key].operands
        del frontier[key]
    return None if best is None else Domain(cx, best, steps)
