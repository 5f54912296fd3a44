"""The MLIR ops on tensors. Each works on whole blocks, and the compiler fuses and tiles them."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from scytale.frontends.mlir_writer import Operand, tensor_of
from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import INT64, IntegerType
from scytale.frontends.python.model.kinds import ZERO, Interval, Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Block, Scalar, Value, join_drifts
from scytale.frontends.python.model.types import MAX_ELEMENTS
from scytale.frontends.python.operations import scalars

Shape: TypeAlias = tuple[int, ...]
Index: TypeAlias = tuple[int | Scalar, ...]

MAX_STORED_BYTES = 1 << 30
_TOO_LARGE_TO_COPY = 1 << 12
"""The elements of a table that `convert` leaves to its readers, where they can."""


class Access(NamedTuple):
    """A block that an op reads, with an affine expression for each axis, as `Operand` has."""

    block: Block
    indices: Sequence[str]


class Window(NamedTuple):
    """Evenly spaced elements of a block. Its `shape` is `sizes` without some of the ones."""

    offsets: Index
    sizes: Shape
    strides: Shape
    shape: Shape


def check_size(size: int) -> None:
    if size > MAX_ELEMENTS:
        raise Refusal(f"this array has {size:,} elements, and the limit is {MAX_ELEMENTS:,}")


def check_stored(type: IntegerType, shape: Shape) -> None:
    """An argument or a constant may be far larger than a computed array, since it is only data."""
    size = math.prod(shape) * -(-type.width // 8)
    if size > MAX_STORED_BYTES:
        raise Refusal(f"this array has {size:,} bytes, and the limit is {MAX_STORED_BYTES:,}")


def along(loops: Sequence[int]) -> list[str]:
    """The indices of a block whose axes follow these loops."""
    return [f"d{number}" for number in loops]


def broadcast(block: Block, loops: Sequence[int], sizes: Shape) -> Access:
    """Reads a block along the last of some loops. An axis shorter than its loop follows none."""
    pairs = zip(loops[len(loops) - len(block.shape) :], block.shape, strict=True)
    return Access(block, [f"d{loop}" if size == sizes[loop] else "0" for loop, size in pairs])


def name_of(cx: Context, block: Block, places: Interval | None = None) -> str:
    """A block's MLIR value. `places` bounds those that will be read along its last axis."""
    if block.on_read:
        block.on_read(places or Interval(0, block.shape[-1] - 1))
    if block.name is None:
        if block.original:
            check_size(math.prod(block.shape))
        assert block.values is not None
        block.name = cx.builder.table(block.values, block.type)
    return cx.builder.demand(block.name)


def _type_of(block: Block) -> str:
    return tensor_of(spell(block.type), block.shape)


def _as_index(cx: Context, at: int | Scalar) -> str:
    if isinstance(at, int):
        return cx.builder.hoist(f"arith.constant {at} : index")
    return cx.builder.emit(f"arith.index_cast {scalars.raw(cx, at, INT64)} : i64 to index")


def _subscript(cx: Context, name: str, position: Index, block: Block) -> str:
    return f"{name}[{', '.join(_as_index(cx, at) for at in position)}] : {_type_of(block)}"


def extract(cx: Context, block: Block, position: Index) -> Scalar:
    if block.original:
        name = extract(cx, block.original, position).name
        name = scalars.resize(cx, name, block.original.type, block.type)
        return Scalar(name, block.kind, block.drift)
    name = name_of(cx, block, scalars.kind_of(position[-1]).span if position else None)
    element = cx.builder.emit(f"tensor.extract {_subscript(cx, name, position, block)}")
    return Scalar(element, block.kind, block.drift)


def _holding(type: IntegerType, shape: Shape, name: str, sample: Value) -> Block:
    """A block of elements that are all like one scalar."""
    drift = sample.drift if isinstance(sample, Scalar) else {}
    return Block(type, shape, name, limits=scalars.kind_of(sample), drift=drift)


def _changed(block: Block, part: Block, name: str) -> Block:
    """What a block is once some of its elements are those of another."""
    if math.prod(part.shape) == math.prod(block.shape):
        return Block(block.type, block.shape, name, limits=part.kind, drift=part.drift)
    drift = join_drifts(block.drift, part.drift)
    return Block(block.type, block.shape, name, limits=block.kind | part.kind, drift=drift)


def insert(cx: Context, block: Block, position: Index, value: Value) -> Block:
    value = scalars.cast(cx, value, block.type)
    place = _subscript(cx, name_of(cx, block), position, block)
    name = cx.builder.emit(f"tensor.insert {scalars.raw(cx, value, block.type)} into {place}")
    return _changed(block, _holding(block.type, (), name, value), name)


def _bounds(cx: Context, window: Window) -> str:
    offsets = [at if isinstance(at, int) else _as_index(cx, at) for at in window.offsets]
    rows = (offsets, window.sizes, window.strides)
    return " ".join(f"[{', '.join(map(str, row))}]" for row in rows)


def extract_window(cx: Context, block: Block, window: Window) -> Block:
    if window.shape == block.shape:
        return block
    if block.original:
        return convert(cx, extract_window(cx, block.original, window), block.type)
    reach = Interval(0, (window.sizes[-1] - 1) * window.strides[-1])
    whole = name_of(cx, block, scalars.kind_of(window.offsets[-1]).span + reach)
    types = f"{_type_of(block)} to {spell(block.type, window.shape)}"
    name = cx.builder.emit(f"tensor.extract_slice {whole}{_bounds(cx, window)} : {types}")
    cx.builder.work += math.prod(window.shape)
    return Block(block.type, window.shape, name, limits=block.kind, drift=block.drift)


def insert_window(cx: Context, block: Block, window: Window, part: Block) -> Block:
    if window.shape == block.shape:
        return part
    place = f"{name_of(cx, block)}{_bounds(cx, window)} : {_type_of(part)} into {_type_of(block)}"
    name = cx.builder.emit(f"tensor.insert_slice {name_of(cx, part)} into {place}")
    cx.builder.work += math.prod(window.shape)
    return _changed(block, part, name)


def empty(type: IntegerType, shape: Shape) -> Block:
    """A block that has no elements."""
    return Block(type, shape, values=np.empty(shape, dtype=type.storage))


def splat(cx: Context, value: Value, type: IntegerType, shape: Shape) -> Block:
    check_size(math.prod(shape))
    if 0 in shape:
        return empty(type, shape)
    value = scalars.cast(cx, value, type)
    if isinstance(value, Scalar):
        name = cx.builder.emit(f"tensor.splat {value.name} : {tensor_of(spell(type), shape)}")
    else:
        name = cx.builder.splat(int(value), type, shape)
    return _holding(type, shape, name, value)


def from_elements(cx: Context, shape: Shape, type: IntegerType, elements: Sequence[Value]) -> Block:
    if not any(isinstance(x, Scalar) for x in elements):
        values = type.stored(np.array(list(map(int, elements)), dtype=object))
        return Block(type, shape, values=values.reshape(shape))
    converted = [scalars.cast(cx, x, type) for x in elements]
    names = ", ".join(scalars.raw(cx, x, type) for x in converted)
    name = cx.builder.emit(f"tensor.from_elements {names} : {spell(type, shape)}")
    limits = functools.reduce(operator.or_, map(scalars.kind_of, converted))
    return Block(type, shape, name, limits=limits)


def reshape(cx: Context, block: Block, shape: Shape) -> Block:
    if block.values is not None:
        return Block(block.type, shape, values=block.values.reshape(shape))
    if shape == block.shape:
        return block
    sizes = cx.builder.table(np.array(shape), INT64)
    types = f"({_type_of(block)}, {spell(INT64, [len(shape)])}) -> {spell(block.type, shape)}"
    name = cx.builder.emit(f"tensor.reshape {name_of(cx, block)}({sizes}) : {types}")
    return Block(block.type, shape, name, limits=block.kind, drift=block.drift)


def concatenate(cx: Context, parts: Sequence[Block], axis: int) -> Block:
    """The parts have one type, and differ only along the axis."""
    type, sizes = parts[0].type, list(parts[0].shape)
    sizes[axis] = sum(part.shape[axis] for part in parts)
    check_size(math.prod(sizes))
    known = [part.values for part in parts if part.values is not None]
    if len(known) == len(parts):
        return Block(type, tuple(sizes), values=np.concatenate(known, axis))
    parts = [part for part in parts if part.shape[axis]]
    if len(parts) == 1:
        return parts[0]
    names = ", ".join(name_of(cx, part) for part in parts)
    types = f"({', '.join(map(_type_of, parts))}) -> {spell(type, sizes)}"
    name = cx.builder.emit(f"tensor.concat dim({axis}) {names} : {types}")
    cx.builder.work += math.prod(sizes)
    kind = functools.reduce(operator.or_, (part.kind for part in parts))
    return Block(type, tuple(sizes), name, limits=kind)


def pad(cx: Context, block: Block, before: Shape, shape: Shape) -> Block:
    """Puts zeros around a block, up to a shape."""
    if 0 in block.shape:
        return splat(cx, 0, block.type, shape)
    after = [size - own - low for size, own, low in zip(shape, block.shape, before, strict=True)]
    builder, zero = cx.builder, cx.builder.constant(0, block.type)
    counters = ", ".join(f"{builder.fresh()}: index" for _ in shape)
    name = builder.emit(
        f"tensor.pad {name_of(cx, block)} low{list(before)} high{after} "
        f"{{ ^element({counters}): tensor.yield {zero} : {spell(block.type)} }} "
        f": {_type_of(block)} to {spell(block.type, shape)}"
    )
    builder.work += math.prod(shape)
    return Block(block.type, shape, name, limits=block.kind | Kind.of(block.type, ZERO))


def _generic(
    cx: Context,
    sizes: Shape,
    kept: Sequence[int],
    inputs: Sequence[Access],
    starts: Sequence[tuple[str, IntegerType]],
    body: Callable[[list[Scalar], list[str]], Sequence[str]],
) -> list[str]:
    """Loops over `sizes`, and gives tensors whose axes follow the `kept` loops.

    `body` takes an element of each input, and one of each result so far.
    """
    builder, work, shape = cx.builder, cx.builder.work, [sizes[number] for number in kept]
    sources = [block.original or block for block, _ in inputs]
    ins = [
        Operand(name_of(cx, source), spell(source.type), source.shape, indices, builder.fresh())
        for source, (_, indices) in zip(sources, inputs, strict=True)
    ]
    outs = [Operand(x, spell(type), shape, along(kept), builder.fresh()) for x, type in starts]
    with builder.region() as lines:
        elements = [
            Scalar(scalars.resize(cx, x.argument, source.type, block.type), block.kind, block.drift)
            for x, source, (block, _) in zip(ins, sources, inputs, strict=True)
        ]
        names = body(elements, [x.argument for x in outs])
        builder.terminate("linalg.yield", names, [x.element for x in outs])
    builder.work += (builder.work - work) * (math.prod(sizes) - 1)
    return builder.generic(len(sizes), set(range(len(sizes))) - set(kept), ins, outs, lines)


def counter(cx: Context, loop: int, size: int) -> int | Scalar:
    """Where the body of `compute` or `reduce` is in one of its loops."""
    if size == 1:
        return 0
    at = cx.builder.emit(f"linalg.index {loop} : index")
    name = cx.builder.emit(f"arith.index_cast {at} : index to i64")
    return Scalar(name, Kind.of(int, Interval(0, size - 1)))


def compute(
    cx: Context,
    shape: Shape,
    type: IntegerType,
    inputs: Sequence[Access],
    element: Callable[[list[Scalar]], Value],
) -> Block:
    """A block whose every element comes from one of each input."""
    check_size(math.prod(shape))
    if 0 in shape:
        return empty(type, shape)
    made: list[Value] = []

    def body(elements: list[Scalar], _: list[str]) -> list[str]:
        made.append(scalars.cast(cx, element(elements), type))
        return [scalars.raw(cx, made[0], type)]

    blank = cx.builder.hoist(f"tensor.empty() : {spell(type, shape)}")
    (name,) = _generic(cx, shape, range(len(shape)), inputs, [(blank, type)], body)
    return _holding(type, shape, name, made[0])


def convert(cx: Context, block: Block, type: IntegerType) -> Block:
    if block.type == type:
        return block
    if block.values is not None:
        return Block(type, block.shape, values=type.stored(block.values))
    size, span = math.prod(block.shape), block.kind.span
    is_plain = not (block.on_read or block.drift or block.kind.wrap)
    is_view = size >= _TOO_LARGE_TO_COPY and is_plain and span.fits(type)
    if is_view and size > MAX_ELEMENTS:
        return Block(
            type, block.shape, limits=Kind.of(type, span), original=block.original or block
        )
    whole = Access(block, along(range(len(block.shape))))
    copy = compute(cx, block.shape, type, [whole], operator.itemgetter(0))
    # The compiler drops a copy that nothing reads.
    return replace(copy, original=block.original or block) if is_view else copy


def reduce(
    cx: Context,
    sizes: Shape,
    kept: Sequence[int],
    inputs: Sequence[Access],
    starts: Sequence[tuple[int, IntegerType] | Block],
    step: Callable[[list[Scalar], list[str]], Sequence[str]],
) -> list[Block]:
    """Folds away the loops that are not `kept`. `step` takes elements, and the totals so far."""
    shape = tuple(sizes[number] for number in kept)
    totals = [x if isinstance(x, Block) else splat(cx, *x, shape) for x in starts]
    if 0 in sizes:
        return totals
    names = _generic(cx, sizes, kept, inputs, [(name_of(cx, x), x.type) for x in totals], step)
    return [Block(x.type, shape, name) for x, name in zip(totals, names, strict=True)]


def fold(
    cx: Context,
    shape: Shape,
    starts: Sequence[str],
    types: Sequence[str],
    step: Callable[[Index, Sequence[str]], Sequence[str]],
    *,
    stays_rolled: bool = False,
) -> Sequence[str]:
    """Carries MLIR values through nested loops over a shape, for rounds that must keep order."""
    if not shape:
        return step((), starts)
    if 0 in shape:
        return starts

    def run_round(at: int | Scalar, names: Sequence[str]) -> Sequence[str]:
        return fold(cx, shape[1:], names, types, lambda inner, x: step((at, *inner), x))

    if shape[0] == 1:
        return run_round(0, starts)
    builder, work = cx.builder, cx.builder.work
    at, carried = builder.fresh(), [builder.fresh() for _ in starts]
    with builder.region() as body:
        ends = run_round(Scalar(at, Kind.of(int, Interval(0, shape[0] - 1))), carried)
        builder.terminate("scf.yield", ends, types)
    builder.work += (builder.work - work) * (shape[0] - 1)
    pairs, count = list(zip(carried, starts, strict=True)), builder.constant(shape[0], INT64)
    return builder.counted_loop(at, count, pairs, types, body, stays_rolled=stays_rolled)


def update(
    cx: Context,
    block: Block,
    shape: Shape,
    step: Callable[[Index, Block], Block],
    *,
    stays_rolled: bool = False,
) -> Block:
    """Changes a block once for each place in a shape, in order.

    `step` is lowered once, so it must not make the kind of the elements that it reads any wider.
    """
    changed = [block]

    def carry(at: Index, names: Sequence[str]) -> list[str]:
        so_far = Block(block.type, block.shape, names[0], limits=block.kind, drift=block.drift)
        changed[0] = step(at, so_far)
        return [name_of(cx, changed[0])]

    if 0 in shape:
        return block
    (name,) = fold(
        cx, shape, [name_of(cx, block)], [_type_of(block)], carry, stays_rolled=stays_rolled
    )
    return Block(block.type, block.shape, name, limits=changed[0].kind, drift=changed[0].drift)
