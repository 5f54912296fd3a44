"""Arrays: their memory, their elements, and loops over them."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers, kinds
from scytale.frontends.python.model.integers import INT64, Exact, IntegerType, exact, type_of
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import (
    CONSTANT_ROOT,
    Array,
    Block,
    Buffer,
    List,
    Scalar,
    Value,
    join_drifts,
)
from scytale.frontends.python.model.types import MAX_ELEMENTS
from scytale.frontends.python.operations import scalars

Shape: TypeAlias = tuple[int, ...]
Index: TypeAlias = tuple[int | Scalar, ...]


def is_array(value: Value) -> bool:
    return isinstance(value, Array) or (type_of(value) is not None and bool(value.shape))


def is_sequence(value: Value) -> bool:
    return isinstance(value, List | list | tuple | range)


def too_many_elements(size: int) -> Refusal:
    return Refusal(f"this array has {size:,} elements, and the limit is {MAX_ELEMENTS:,}")


def known_block(array: Any) -> Block:
    type = type_of(array)
    assert type is not None
    return Block(type, array.shape, values=exact(array).copy())


def allocate(cx: Context, block: Block, shared_with: frozenset[int] = frozenset()) -> Array:
    if math.prod(block.shape) > MAX_ELEMENTS:
        raise too_many_elements(math.prod(block.shape))
    buffer = Buffer(cx.roots(shared_with), block.type, block.shape)
    cx.state.slots[buffer] = block
    return Array.whole(buffer)


def view(cx: Context, array: Value) -> Array:
    """An array of the state, or one from outside, as an Array."""
    if isinstance(array, Array):
        return array
    if id(array) not in cx.constant_arrays:
        block = known_block(array)
        buffer = Buffer(frozenset([CONSTANT_ROOT]), block.type, block.shape, block)
        cx.constant_arrays[id(array)] = (array, Array.whole(buffer))
    return cx.constant_arrays[id(array)][1]


def operand(cx: Context, value: Value) -> Value:
    """A scalar or an Array, as NumPy would take a value."""
    if is_sequence(value):
        return from_nested(cx, value, None)
    if is_array(value):
        return view(cx, value)
    scalars.kind_of(value)
    return value


def shape_of(operand: Value) -> Shape:
    return operand.shape if isinstance(operand, Array) else ()


def element_kind(operand: Value) -> Kind:
    return Kind.of(operand.type) if isinstance(operand, Array) else scalars.kind_of(operand)


def held_kind(cx: Context, operand: Value) -> Kind:
    """Like `element_kind`, with the range of what an array holds now."""
    return cx.load(operand.buffer).kind if isinstance(operand, Array) else scalars.kind_of(operand)


def zeros(cx: Context, type: IntegerType, shape: Shape) -> Array:
    limits = Kind.of(type, kinds.ZERO)
    return allocate(cx, Block(type, shape, cx.builder.zero(type, shape), limits=limits))


def tensor(cx: Context, block: Block) -> str:
    if block.name is None:
        assert block.values is not None
        block.name = cx.builder.table(block.values, block.type)
    return block.name


def known_elements(cx: Context, array: Array) -> Exact:
    grids = np.indices(array.shape, sparse=True)
    position: list[Any] = [np.broadcast_to(np.array(x), array.shape) for x in array.origin]
    for axis, grid in zip(array.axes, grids, strict=True):
        if axis.source is not None:
            position[axis.source] = position[axis.source] + axis.step * grid
    return np.asarray(cx.load(array.buffer).values[tuple(position)], dtype=object)


def contents(cx: Context, array: Array) -> Block:
    """A view's elements, as a block of their own."""
    block: Block
    if array == Array.whole(array.buffer):
        block = cx.load(array.buffer)
    elif cx.is_known(array):
        block = Block(array.type, array.shape, values=known_elements(cx, array))
    else:
        block = cx.load(
            generate(cx, array.shape, array.type, lambda at: read(cx, array, at)).buffer
        )
    return block


def locate(cx: Context, array: Array, index: Index) -> Index:
    """The place in its buffer of a view's element. The view is broadcast to fit the index."""
    position = list(array.origin)
    for axis, at in zip(reversed(array.axes), reversed(index), strict=False):
        if axis.source is not None and axis.size > 1:
            position[axis.source] = scalars.affine(cx, position[axis.source], axis.step, at)
    return tuple(position)


def _subscript(cx: Context, name: str, position: Index, block: Block) -> str:
    indices = [
        cx.builder.emit(f"arith.index_cast {scalars.raw(cx, at, INT64)} : i64 to index")
        for at in position
    ]
    return f"{name}[{', '.join(indices)}] : {spell(block.type, block.shape)}"


def extract(cx: Context, block: Block, position: Index) -> str:
    return cx.builder.emit(f"tensor.extract {_subscript(cx, tensor(cx, block), position, block)}")


def read(cx: Context, operand: Value, index: Index) -> Value:
    """An element of an Array. A scalar is its own element."""
    if not isinstance(operand, Array):
        return operand
    block, position = cx.load(operand.buffer), locate(cx, operand, index)
    if block.values is not None and all(isinstance(at, int) for at in position):
        return block.type(block.values[position])
    return Scalar(extract(cx, block, position), block.kind, block.drift)


def fold(
    cx: Context,
    shape: Shape,
    starts: Sequence[str],
    types: Sequence[str],
    step: Callable[[Index, Sequence[str]], Sequence[str]],
    outer: Index = (),
) -> Sequence[str]:
    """Carries MLIR values through nested loops over a shape. The compiler unrolls short ones."""
    if not shape:
        return step(outer, starts)
    if 0 in shape:
        return starts
    if shape[0] == 1:
        return fold(cx, shape[1:], starts, types, step, (*outer, 0))
    builder, work = cx.builder, cx.builder.work
    counter = Scalar(builder.fresh(), Kind.of(int, Interval(0, shape[0] - 1)))
    carried = [builder.fresh() for _ in starts]
    with builder.region() as body:
        ends = fold(cx, shape[1:], carried, types, step, (*outer, counter))
        builder.terminate("scf.yield", ends, types)
    builder.work += (builder.work - work) * (shape[0] - 1)
    pairs = list(zip(carried, starts, strict=True))
    return builder.counted_loop(counter.name, builder.constant(shape[0], INT64), pairs, types, body)


def generate(
    cx: Context, shape: Shape, type: IntegerType, element: Callable[[Index], Value]
) -> Value:
    """A new array with the given elements; or for no axes, the one element."""
    if not shape:
        return scalars.cast(cx, element(()), type)
    if 0 in shape:
        return allocate(cx, Block(type, shape, values=np.empty(shape, dtype=object)))
    array = zeros(cx, type, shape)
    fill(cx, array, element)
    return array


def fill(cx: Context, target: Array, element: Callable[[Index], Value]) -> None:
    """Sets each element of a view. `element` sees memory as it was before."""
    block = cx.load(target.buffer)
    if target.size == 0:
        return
    written: list[Value] = []

    def insert(at: Index, names: Sequence[str]) -> list[str]:
        position = locate(cx, target, at)
        written.append(scalars.cast(cx, element(at), block.type))
        value = scalars.raw(cx, written[0], block.type)
        place = _subscript(cx, names[0], position, block)
        return [cx.builder.emit(f"tensor.insert {value} into {place}")]

    (name,) = fold(cx, target.shape, [tensor(cx, block)], [spell(block.type, block.shape)], insert)
    (new,) = written
    kind, drift = scalars.kind_of(new), new.drift if isinstance(new, Scalar) else {}
    if target.size < math.prod(block.shape):
        kind, drift = block.kind | kind, join_drifts(block.drift, drift)
    cx.store(target.buffer, Block(block.type, block.shape, name, limits=kind, drift=drift))


def assign(cx: Context, target: Array, value: Value) -> None:
    """`target[...] = value`"""
    value = from_nested(cx, value, target.type) if is_sequence(value) else operand(cx, value)
    check_broadcast(shape_of(value), target.shape)
    check_fits(value, target.type)
    if not target.shape and cx.is_known((target, value)):
        values = cx.load(target.buffer).values.copy()
        values[target.origin] = target.type.wrap(int(value))
        cx.store(target.buffer, Block(target.type, values.shape, values=values))
    else:
        fill(cx, target, lambda at: read(cx, value, at))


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
    if is_sequence(value):
        return from_nested(cx, value, type)
    value = operand(cx, value)
    if isinstance(value, Array) and value.type == type:
        return allocate(cx, contents(cx, value))
    return generate(cx, shape_of(value), type, lambda at: read(cx, value, at))


def leaves(cx: Context, value: Value) -> tuple[Shape, list[Value]]:
    """The shape of nested lists and arrays, and their scalars in row-major order."""
    if is_array(value):
        array = view(cx, value)
        return array.shape, [read(cx, array, at) for at in np.ndindex(array.shape)]
    if not is_sequence(value):
        scalars.kind_of(value)
        return (), [value]
    rows = [leaves(cx, row) for row in (cx.load(value) if isinstance(value, List) else value)]
    if len({shape for shape, _ in rows}) > 1:
        raise Refusal("the rows of an array must all have the same shape")
    return (len(rows), *(rows[0][0] if rows else ())), [x for _, row in rows for x in row]


def pack(cx: Context, shape: Shape, type: IntegerType, elements: Sequence[Value]) -> Block:
    if not any(isinstance(x, Scalar) for x in elements):
        values = np.array([type.wrap(int(x)) for x in elements], dtype=object)
        return Block(type, shape, values=values.reshape(shape))
    converted = [scalars.cast(cx, x, type) for x in elements]
    names = ", ".join(scalars.raw(cx, x, type) for x in converted)
    name = cx.builder.emit(f"tensor.from_elements {names} : {spell(type, shape)}")
    limits = functools.reduce(operator.or_, map(scalars.kind_of, converted))
    return Block(type, shape, name, limits=limits)


def from_nested(cx: Context, value: Value, type: IntegerType | None) -> Array:
    shape, elements = leaves(cx, value)
    return allocate(cx, pack(cx, shape, type or inferred_type(elements), elements))


def inferred_type(elements: Sequence[Value]) -> IntegerType:
    """The dtype that `np.array` gives these. There, a Python int counts as an I64."""
    distinct = {scalars.kind_of(x) for x in elements}
    if not all(kind.span.fits(INT64) for kind in distinct if int in kind.tags):
        raise Refusal("an int here may not fit in I64; cast the list, as in U64([...])")
    dtypes = {np.dtype(bool)}
    for kind in distinct:
        own = [tag.storage if isinstance(tag, IntegerType) else np.dtype(tag) for tag in kind.tags]
        dtypes = {attempt(np.promote_types, a, b) for a in dtypes for b in own}
    if len(dtypes) > 1:
        raise kinds.ambiguity(*distinct)
    type = integers.from_dtype(dtypes.pop()) if elements else None
    if type is None:
        raise Refusal("NumPy finds no integer type for these; cast the list, as in U64([...])")
    return type
