"""Arrays: their memory, the views of it, and their elements."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers, kinds
from scytale.frontends.python.model.formats import real_type_of
from scytale.frontends.python.model.integers import INT64, IntegerType, type_of
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import (
    CONSTANT_ROOT,
    Array,
    Block,
    Buffer,
    List,
    Packed,
    Record,
    Value,
    describe,
)
from scytale.frontends.python.operations import derivations, layouts, scalars, tensors, wrapping
from scytale.frontends.python.operations.tensors import Access, Index, Shape, Window


def is_array(value: Value) -> bool:
    return isinstance(value, Array) or (type_of(value) is not None and bool(value.shape))


def is_sequence(value: Value) -> bool:
    return isinstance(value, List | list | tuple | range)


def known_block(array: Any) -> Block:
    type = type_of(array)
    assert type is not None
    tensors.check_stored(type, array.shape)
    return Block(type, array.shape, values=type.stored(array))


def allocate(cx: Context, block: Block, shared_with: frozenset[int] = frozenset()) -> Array:
    tensors.check_stored(block.type, block.shape)
    buffer = Buffer(cx.roots(shared_with), block.type, block.shape)
    cx.state.slots[buffer] = block
    return Array.whole(buffer)


def read_only(block: Block) -> Array:
    """An array that needs no place in the state, since it never changes."""
    return Array.whole(Buffer(frozenset([CONSTANT_ROOT]), block.type, block.shape, block))


def view(cx: Context, array: Value) -> Array:
    """An array of the state, or one from outside, as an Array."""
    if isinstance(array, Array):
        return array
    if id(array) not in cx.constant_arrays:
        cx.constant_arrays[id(array)] = (array, read_only(known_block(array)))
    return cx.constant_arrays[id(array)][1]


def operand(cx: Context, value: Value) -> Value:
    """A scalar or an Array, as NumPy would take a value."""
    if is_sequence(value):
        return from_nested(cx, value, None)
    if is_array(value):
        return view(cx, value)
    scalars.kind_of(value)
    return value


def as_array(cx: Context, value: Value) -> Array:
    array = operand(cx, value)
    if not isinstance(array, Array):
        raise Refusal(f"expected an array here, not {describe(array)}")
    return array


def shape_of(operand: Value) -> Shape:
    return operand.shape if isinstance(operand, Array) else ()


def element_kind(operand: Value) -> Kind:
    return Kind.of(operand.type) if isinstance(operand, Array) else scalars.kind_of(operand)


def held_kind(cx: Context, operand: Value) -> Kind:
    """Like `element_kind`, with the range of what an array holds now."""
    return cx.load(operand.buffer).kind if isinstance(operand, Array) else scalars.kind_of(operand)


def known_view(values: NDArray[Any], array: Array) -> NDArray[Any]:
    """NumPy's own view of some values, as an Array with a known origin is of its buffer."""
    if array.size == 0:
        return np.empty(array.shape, dtype=values.dtype)
    key: list[Any] = [*array.origin, ...]
    for size, source, step in array.axes:
        if source is not None:
            stop = key[source] + size * step
            key[source] = slice(key[source], stop if stop >= 0 else None, step)
    sources = [axis.source for axis in array.axes if axis.source is not None]
    part = values[tuple(key)].transpose([sorted(sources).index(x) for x in sources])
    return np.expand_dims(part, [n for n, axis in enumerate(array.axes) if axis.source is None])


def known_elements(cx: Context, array: Array) -> NDArray[Any]:
    return known_view(cx.load(array.buffer).values, array)


def _window(cx: Context, array: Array) -> tuple[Window, list[int]]:
    """The elements of a view in its buffer's order, and the view's axis along each of theirs."""
    offsets, sizes, strides = list(array.origin), [1] * len(array.origin), [1] * len(array.origin)
    order = {}
    for number, (size, source, step) in enumerate(array.axes):
        if source is not None:
            order[source], sizes[source] = number, size
            strides[source] = abs(step) if size > 1 else 1
            offsets[source] = scalars.affine(cx, offsets[source], min(step, 0), size - 1)
    shape = tuple(sizes[source] for source in sorted(order))
    window = Window(tuple(offsets), tuple(sizes), tuple(strides), shape)
    return window, [order[source] for source in sorted(order)]


def _is_in_order(array: Array, order: list[int]) -> bool:
    return order == list(range(len(array.axes))) and all(axis.step > 0 for axis in array.axes)


def _running(array: Array, axis: int, loop: int) -> str:
    """The index that follows a loop, from the far end if the view's axis is reversed."""
    size, _, step = array.axes[axis]
    return f"d{loop}" if step > 0 else f"{size - 1} - d{loop}"


def contents(cx: Context, array: Array) -> Block:
    """A view's elements, as a block of their own."""
    block: Block = cx.load(array.buffer)
    if array == Array.whole(array.buffer):
        return block
    if array.size == 0:
        return tensors.empty(array.type, array.shape)
    if cx.is_known(array):
        return Block(array.type, array.shape, values=known_elements(cx, array))
    window, order = _window(cx, array)
    if not order:
        return tensors.splat(cx, read(cx, array, ()), array.type, array.shape)
    part = tensors.extract_window(cx, block, window)
    if _is_in_order(array, order):
        return part
    source = Access(part, [_running(array, axis, axis) for axis in order])
    return tensors.compute(cx, array.shape, array.type, [source], operator.itemgetter(0))


def flattened(cx: Context, array: Array) -> Array:
    """A copy with one axis."""
    return allocate(cx, tensors.reshape(cx, contents(cx, array), (array.size,)))


def _overwrite(cx: Context, target: Array, new: Block) -> None:
    """Sets a view to a block of its type and shape."""
    block = cx.load(target.buffer)
    window, order = _window(cx, target)
    if not _is_in_order(target, order):
        indices = [
            _running(target, axis, order.index(axis)) if axis in order else "0"
            for axis in range(len(target.axes))
        ]
        source = Access(new, indices)
        new = tensors.compute(cx, window.shape, new.type, [source], operator.itemgetter(0))
    cx.store(target.buffer, tensors.insert_window(cx, block, window, new))


def locate(cx: Context, array: Array, index: Index) -> Index:
    """The place in its buffer of a view's element. The view is broadcast to fit the index."""
    position = list(array.origin)
    for axis, at in zip(reversed(array.axes), reversed(index), strict=False):
        if axis.source is not None and axis.size > 1:
            position[axis.source] = scalars.affine(cx, position[axis.source], axis.step, at)
    return tuple(position)


def part_of_lines(cx: Context, array: Array, start: int, stop: int) -> Array:
    """`array[..., start:stop]`"""
    *outer, last = array.axes
    origin = locate(cx, array, (*[0] * len(outer), start))
    return Array(array.buffer, origin, (*outer, last._replace(size=stop - start)))


def read(cx: Context, operand: Value, index: Index) -> Value:
    """An element of an Array. A scalar is its own element."""
    if not isinstance(operand, Array):
        return operand
    block, position = cx.load(operand.buffer), locate(cx, operand, index)
    if block.values is not None and all(isinstance(at, int) for at in position):
        return block.type(block.values[position])
    element = Array(operand.buffer, position, ())
    return derivations.note_exact(cx, tensors.extract(cx, block, position), "positive", element)


def generate(
    cx: Context, shape: Shape, type: IntegerType, element: Callable[[Index], Value]
) -> Value:
    """A new array with the given element at each index; or for no axes, the one element."""
    if not shape:
        return scalars.cast(cx, element(()), type)

    def at_counters(_: object) -> Value:
        return element(tuple(tensors.counter(cx, *loop) for loop in enumerate(shape)))

    return allocate(cx, tensors.compute(cx, shape, type, [], at_counters))


def mapped(
    cx: Context,
    operands: Sequence[Value],
    type: IntegerType,
    function: Callable[..., Value],
    shape: Shape = (),
) -> Value:
    """Applies a function to the elements of Arrays and scalars, broadcast with a shape."""
    shape = broadcast(shape, *map(shape_of, operands))
    if not shape:
        return scalars.cast(cx, function(*operands), type)
    loops = range(len(shape))
    blocks = [contents(cx, x) for x in operands if isinstance(x, Array)]
    inputs = [tensors.broadcast(block, loops, shape) for block in blocks]

    def element(elements: Sequence[Value]) -> Value:
        remaining = iter(elements)
        return function(*(next(remaining) if isinstance(x, Array) else x for x in operands))

    return layouts.follow(allocate(cx, tensors.compute(cx, shape, type, inputs, element)), operands)


def spread(cx: Context, operand: Value, type: IntegerType, shape: Shape) -> Block:
    """An Array or a scalar, converted and broadcast."""
    check_broadcast(shape_of(operand), shape)
    if not isinstance(operand, Array):
        return tensors.splat(cx, operand, type, shape)
    if operand.shape == shape:
        return tensors.convert(cx, contents(cx, operand), type)
    return contents(cx, mapped(cx, [operand], type, lambda x: x, shape))


def assign(cx: Context, target: Array, value: Value) -> None:
    """`target[...] = value`"""
    value = from_nested(cx, value, target.type) if is_sequence(value) else operand(cx, value)
    check_broadcast(shape_of(value), target.shape)
    check_fits(value, target.type)
    if target.size == 0:
        return
    if cx.is_known((target, value)):
        assign_known(cx, target, ..., value)
    elif target.size == 1:
        element = read(cx, value, ())
        cx.store(target.buffer, tensors.insert(cx, cx.load(target.buffer), target.origin, element))
    else:
        _overwrite(cx, target, spread(cx, value, target.type, target.shape))


def assign_known(cx: Context, target: Array, key: Any, value: Value) -> None:
    """`target[key] = value`, where all three are known."""
    values = cx.load(target.buffer).values.copy()
    new = target.type.stored(known_elements(cx, value) if isinstance(value, Array) else value)
    known_view(values, target)[key] = new[()]
    cx.store(target.buffer, Block(target.type, values.shape, values=values))


def check_fits(value: Value, type: IntegerType) -> None:
    """NumPy wraps what it stores, unless that is a Python int."""
    for tag, span in element_kind(value).cases:
        if tag is int and not type.boolean and not span.fits(type):
            raise Refusal(f"{kinds.describe_misfit(span, type)}; to wrap it, write {type}(...)")


def broadcast(*shapes: Shape) -> Shape:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(str(list(shape)) for shape in shapes if shape)
        raise Refusal(f"the shapes {listed} do not broadcast together") from None


def check_broadcast(source: Shape, target: Shape) -> None:
    if broadcast(source, target) != target:
        raise Refusal(f"a value of shape {list(source)} does not fit the shape {list(target)}")


def cast(cx: Context, value: Value, type: IntegerType) -> Value:
    """A copy of a scalar, an array or nested lists, in another type."""
    if isinstance(value, Record) or real_type_of(value):
        return cx.call(type, [value], {})
    if is_sequence(value):
        return from_nested(cx, value, type)
    value = operand(cx, value)
    if not isinstance(value, Array):
        return scalars.cast(cx, value, type)
    copy = layouts.follow(allocate(cx, tensors.convert(cx, contents(cx, value), type)), [value])
    return derivations.note_exact(cx, copy, "positive", value)


def _packed(cx: Context, value: Value) -> Packed | None:
    found = cx.load(value) if isinstance(value, List) else None
    return found if isinstance(found, Packed) else None


def _rows(cx: Context, sequence: Value) -> Sequence[Value]:
    rows: Sequence[Value] = cx.load(sequence) if isinstance(sequence, List) else sequence
    return rows


def survey(cx: Context, value: Value) -> tuple[Shape, set[Kind]]:
    """The shape of nested lists and arrays, and the kinds of their scalars."""
    if is_array(value):
        array = view(cx, value)
        return array.shape, {held_kind(cx, array)} if array.size else set()
    if packed := _packed(cx, value):
        return packed.values.shape, {packed.kind}
    if not is_sequence(value):
        return (), {scalars.kind_of(value)}
    rows = [survey(cx, row) for row in _rows(cx, value)]
    if len({shape for shape, _ in rows}) > 1:
        raise Refusal("the rows of an array must all have the same shape")
    return (len(rows), *(rows[0][0] if rows else ())), {x for _, found in rows for x in found}


def _pieces(cx: Context, value: Value) -> list[Value]:
    """The scalars and the Arrays in nested lists, in row-major order."""
    if packed := _packed(cx, value):
        return [packed.values]
    if is_sequence(value):
        return [piece for row in _rows(cx, value) for piece in _pieces(cx, row)]
    return [operand(cx, value)]


def _gather(cx: Context, value: Value, shape: Shape, type: IntegerType) -> Block:
    if is_array(value):
        return tensors.convert(cx, contents(cx, view(cx, value)), type)
    if packed := _packed(cx, value):
        wrap = wrapping.convert(cx, packed.kind, type)
        block = tensors.convert(cx, contents(cx, packed.values), type)
        return replace(block, limits=replace(block.kind, wrap=wrap))
    pieces = _pieces(cx, value)
    if not any(isinstance(piece, Array) for piece in pieces):
        return tensors.from_elements(cx, shape, type, pieces)
    rows = [_gather(cx, row, shape[1:], type) for row in _rows(cx, value)]
    return tensors.concatenate(cx, [tensors.reshape(cx, row, (1, *shape[1:])) for row in rows], 0)


def from_nested(cx: Context, value: Value, type: IntegerType | None) -> Array:
    shape, found = survey(cx, value)
    return allocate(cx, _gather(cx, value, shape, type or inferred_type(found)))


def inferred_type(distinct: set[Kind]) -> IntegerType:
    """The dtype that `np.array` gives such scalars. There, a Python int counts as an I64."""
    if not all(kind.span.fits(INT64) for kind in distinct if int in kind.tags):
        raise Refusal("an int here may not fit in I64; cast the list, as in U64([...])")
    dtypes = {np.dtype(bool)}
    for kind in distinct:
        own = [tag.storage if isinstance(tag, IntegerType) else np.dtype(tag) for tag in kind.tags]
        dtypes = {attempt(np.promote_types, a, b) for a in dtypes for b in own}
    if len(dtypes) > 1:
        raise kinds.ambiguity(*distinct)
    type = integers.from_dtype(dtypes.pop()) if distinct else None
    if type is None:
        raise Refusal("NumPy finds no integer type for these; cast the list, as in U64([...])")
    return type
