"""Subscripts of arrays, lists and tuples, to read and to write."""

import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context, changes_constant
from scytale.frontends.python.model.integers import BOOL, INT64, IntegerType, type_of
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import Array, Axis, Block, List, Scalar, Value, describe
from scytale.frontends.python.operations import arrays, constants, merging, scalars, storing


def position(cx: Context, index: Value, size: int) -> int | Scalar:
    """An index counted from the start. The call fails if it is out of range."""
    kind = scalars.kind_of(index)
    if BOOL in kind.tags:
        raise Refusal("NumPy does not take a Bool as an index; write int(...)")
    is_in_range = size > 0 and scalars.within(cx, index, Interval(-size, size - 1))
    shown = "the index" if isinstance(index, Scalar) else f"index {int(index)}"
    detail = f"{shown} is out of range for a length of {size}"
    checks.require(cx, is_in_range, "index", "index out of range", detail)
    if not isinstance(index, Scalar):
        return int(index) % size
    if kind.span.low >= 0:
        return Scalar(
            scalars.raw(cx, index, INT64), Kind.of(int, kind.span & Interval(0, size - 1))
        )
    index = Scalar(scalars.raw(cx, index, INT64), Kind.of(int, Interval(-size, size - 1)))
    if size.bit_count() == 1:
        index = scalars.binary(cx, "bitwise_and", index, size - 1)
    else:
        is_negative = scalars.compare(cx, "less", index, 0)
        index = scalars.binary(cx, "add", index, scalars.select(cx, is_negative, size, 0))
    return Scalar(index.name, Kind.of(int, Interval(0, size - 1)))


def _known_slice(cx: Context, key: slice) -> slice:
    bounds = (key.start, key.stop, key.step)
    return slice(*constants.require(cx, bounds, "the bounds of a slice"))


def _parts(key: Value) -> tuple[Value, ...]:
    return key if isinstance(key, tuple) else (key,)


def _is_advanced(part: Value) -> bool:
    return arrays.is_array(part) or arrays.is_sequence(part)


def select_view(cx: Context, array: Array, key: Value) -> Array:
    """Indexing by integers, slices, None and `...`, which shares the array's memory."""
    parts = list(_parts(key))
    given = sum(part is not None and part is not Ellipsis for part in parts)
    gaps = [number for number, part in enumerate(parts) if part is Ellipsis] or [len(parts)]
    if given > len(array.axes) or len(gaps) > 1:
        raise Refusal(f"too many indices for {describe(array)}")
    parts[gaps[0] : gaps[0] + 1] = [slice(None)] * (len(array.axes) - given)

    origin, axes, remaining = list(array.origin), [], iter(array.axes)
    for part in parts:
        if part is None:
            axes.append(Axis(1, None))
            continue
        axis = next(remaining)
        start: int | Scalar
        if isinstance(part, slice):
            kept = range(*attempt(_known_slice(cx, part).indices, axis.size))
            start = kept.start if kept else 0
            axes.append(Axis(len(kept), axis.source, axis.step * kept.step))
        elif bool in scalars.kind_of(part).tags:
            raise Refusal("NumPy does not take a bool as an index; write int(...)")
        else:
            start = position(cx, part, axis.size)
        if axis.source is not None:
            origin[axis.source] = scalars.affine(cx, origin[axis.source], axis.step, start)
    return Array(array.buffer, tuple(origin), tuple(axes))


def _is_table(value: Value) -> bool:
    """Whether this is a rectangle of Python ints from outside the function."""
    return (
        isinstance(value, list | tuple)
        and all(isinstance(row, list | tuple) and len(row) == len(value[0]) for row in value)
        and {type(entry) for row in value for entry in row} == {int}
    )


def get_twice(cx: Context, table: Value, row: Value, column: Callable[[], Value]) -> Value:
    """`table[row][column]`, which for a table of constants is one look-up."""
    if not isinstance(row, Scalar) or not _is_table(table):
        return get(cx, get(cx, table, row), column())
    entries, shape = [entry for each in table for entry in each], (len(table), len(table[0]))
    row = position(cx, row, shape[0])
    if not scalars.is_scalar(key := column()):
        return get(cx, get(cx, table, row), key)
    span = Interval.around(entries)
    at = (row, position(cx, key, shape[1]))
    name = arrays.extract(cx, arrays.pack(cx, shape, span.narrowest, entries), at)
    return scalars.scalar(cx, name, span.narrowest, Kind.of(int, span))


def get(cx: Context, container: Value, key: Value) -> Value:
    if isinstance(container, List | tuple | list) or (
        isinstance(container, range | bytes | bytearray) and isinstance(key, Scalar)
    ):
        return _get_item(cx, container, key)
    if isinstance(container, Array) or (arrays.is_array(container) and not cx.is_known(key)):
        return _get_element(cx, arrays.view(cx, container), key)
    if not cx.is_known(container):
        raise Refusal(f"{describe(container)} cannot be indexed")
    if not cx.is_known(key):
        raise Refusal(
            f"{describe(container)} cannot be indexed by a value that depends on an "
            "argument; use a list or an array of integers"
        )
    if isinstance(container, dict):
        return constants.ask(cx, operator.getitem, container, constants.require(cx, key, "a key"))
    return constants.compute(cx, operator.getitem, container, key)


def _get_item(cx: Context, sequence: Value, key: Value) -> Value:
    items = cx.load(sequence) if isinstance(sequence, List) else sequence
    if isinstance(key, slice):
        part = tuple(attempt(items.__getitem__, _known_slice(cx, key)))
        return part if isinstance(sequence, tuple) else cx.new_list(part)
    at = position(cx, key, len(items))
    if isinstance(at, int):
        return items[at]
    return merging.usable(merging.choose(cx, at, items[: at.kind.span.high + 1]), "this item")


def _get_element(cx: Context, array: Array, key: Value) -> Value:
    parts = _parts(key)
    if not any(map(_is_advanced, parts)):
        part = select_view(cx, array, key)
        if not part.axes and any(x is Ellipsis for x in parts):
            raise Refusal("this '...' makes a view of no axes; leave it out")
        return part if part.axes else arrays.read(cx, part, ())
    if cx.is_known(key):
        known = constants.require(cx, key, "this index")
        return rearrange(cx, [array], lambda places: places[known])
    if len(parts) > len(array.axes) or any(isinstance(x, slice) or x is None for x in parts):
        raise Refusal("an array of indices cannot be mixed with slices here; slice first")
    indices = [arrays.operand(cx, part) for part in parts]
    if any(arrays.element_kind(index).is_truth for index in indices):
        raise Refusal("the size of this result would depend on the mask; use np.where")
    outer = arrays.broadcast(*map(arrays.shape_of, indices))

    def element(at: arrays.Index) -> Value:
        chosen = [
            position(cx, arrays.read(cx, index, at[: len(outer)]), size)
            for index, size in zip(indices, array.shape, strict=False)
        ]
        return arrays.read(cx, array, (*chosen, *at[len(outer) :]))

    return arrays.generate(cx, outer + array.shape[len(parts) :], array.type, element)


def check_changeable(target: Value) -> None:
    """Refuses the mutable objects that are not in the state."""
    if isinstance(target, np.ndarray) and type_of(target) is None:
        raise Refusal(f"this is an array of {target.dtype}; give it an integer dtype, such as U8")
    is_outer_array = arrays.is_array(target) and not isinstance(target, Array)
    if is_outer_array or isinstance(target, list | dict | set | bytearray):
        raise changes_constant()


def put(cx: Context, container: Value, key: Value, value: Value) -> None:
    if isinstance(container, List):
        _put_item(cx, container, key, value)
    elif isinstance(container, Array):
        _put_element(cx, container, key, value)
    else:
        check_changeable(container)
        raise Refusal(f"the items of {describe(container)} cannot be assigned")


def _put_item(cx: Context, cell: List, key: Value, value: Value) -> None:
    items = list(cx.load(cell))
    if isinstance(key, slice):
        if not arrays.is_sequence(value):
            raise Refusal("a slice of a list takes a list or a tuple")
        new = cx.load(value) if isinstance(value, List) else value
        attempt(items.__setitem__, _known_slice(cx, key), new)
    elif isinstance(at := position(cx, key, len(items)), int):
        items[at] = value
    elif cx.can_unroll:
        raise Refusal("this write touches every item of the list unless the loop is unrolled")
    else:
        for number, old in enumerate(items):
            hit = scalars.compare(cx, "equal", at, number)
            chosen = merging.branch(cx, hit, lambda: value, lambda old=old: old)  # type: ignore[misc]
            items[number] = merging.usable(chosen, "an item of this list")
    cx.store(cell, tuple(items))


def pop(cx: Context, cell: List, index: Value = -1, /) -> Value:
    items = cx.load(cell)
    at = position(cx, index, len(items))
    if isinstance(at, int):
        cx.store(cell, items[:at] + items[at + 1 :])
        return items[at]
    kept = []
    for number, (own, following) in enumerate(itertools.pairwise(items)):
        stays = scalars.compare(cx, "greater", at, number)
        chosen = merging.branch(cx, stays, lambda x=own: x, lambda x=following: x)  # type: ignore[misc]
        kept.append(merging.usable(chosen, "an item of this list"))
    popped = get(cx, cell, at)
    cx.store(cell, tuple(kept))
    return popped


def _put_element(cx: Context, array: Array, key: Value, value: Value) -> None:
    if not any(map(_is_advanced, _parts(key))):
        target = select_view(cx, array, key)
        if scalars.is_scalar(value):
            arrays.check_fits(value, array.type)
        storing.check_scalar(cx, value, array.type, is_element=not target.axes)
        storing.check_items(cx, value, array.type)
        arrays.assign(cx, target, value)
        return
    storing.check_items(cx, value, array.type)
    value = arrays.operand(cx, value)
    arrays.check_fits(value, array.type)
    if cx.is_known(key):
        places = np.arange(array.size).reshape(array.shape)
        chosen = attempt(places.__getitem__, constants.require(cx, key, "this index"))
        arrays.check_broadcast(arrays.shape_of(value), chosen.shape)
        for place, element in [
            (chosen[at], arrays.read(cx, value, at)) for at in np.ndindex(chosen.shape)
        ]:
            at = tuple(map(int, np.unravel_index(place, array.shape)))
            arrays.assign(cx, select_view(cx, array, at), element)
    elif isinstance(key, Array) and (key.type, key.shape) == (BOOL, array.shape):
        if isinstance(value, Array):
            raise Refusal("only a scalar can be assigned through this mask; use np.where")
        new = scalars.cast(cx, value, array.type)
        arrays.fill(
            cx,
            array,
            lambda at: scalars.select(
                cx, arrays.read(cx, key, at), new, arrays.read(cx, array, at)
            ),
        )
    else:
        raise Refusal("to assign through these indices, loop over them")


def reshaped(cx: Context, array: Array, shape: arrays.Shape) -> Block:
    block = arrays.contents(cx, array)
    if block.values is not None:
        return Block(block.type, shape, values=block.values.reshape(shape))
    sizes = cx.builder.table(np.array(shape, dtype=object), INT64)
    types = f"({spell(block.type, block.shape)}, {spell(INT64, [len(shape)])})"
    op = f"tensor.reshape {block.name}({sizes}) : {types} -> {spell(block.type, shape)}"
    return replace(block, shape=shape, name=cx.builder.emit(op))


def rearrange(
    cx: Context,
    sources: Sequence[Array],
    function: Callable[..., Any],
    type: IntegerType | None = None,
) -> Value:
    """Applies a function that only moves elements, by letting NumPy move their places.

    Place 0 holds a zero, for the functions that pad.
    """
    type = type or sources[0].type
    starts = np.cumsum([1, *(source.size for source in sources)]).tolist()
    places = [
        np.arange(start, start + source.size).reshape(source.shape)
        for start, source in zip(starts, sources, strict=False)
    ]
    moved = attempt(function, *places)
    pool = arrays.zeros(cx, type, (starts[-1],))
    for start, source in zip(starts, sources, strict=False):
        flat = arrays.allocate(cx, reshaped(cx, source, (source.size,)))
        arrays.assign(cx, select_view(cx, pool, slice(start, start + source.size)), flat)

    def gather(table: Any) -> Value:
        if not np.ndim(table):
            return arrays.read(cx, pool, (int(table),))
        lookup = arrays.view(cx, table)
        result = arrays.generate(
            cx,
            table.shape,
            type,
            lambda at: arrays.read(cx, pool, (scalars.to_int(cx, arrays.read(cx, lookup, at)),)),
        )
        shared = sources[0].buffer.roots if np.may_share_memory(table, places[0]) else frozenset()
        return arrays.allocate(cx, arrays.contents(cx, result), shared)

    return cx.new_list(tuple(map(gather, moved))) if isinstance(moved, list) else gather(moved)
