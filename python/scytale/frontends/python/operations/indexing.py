"""Subscripts of arrays, lists and tuples, to read and to write."""

import enum
import itertools
import operator
from collections.abc import Callable
from types import EllipsisType, NoneType
from typing import NamedTuple

import numpy as np

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context, changes_constant
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import BOOL, INT64
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal, VaryingSlice, attempt
from scytale.frontends.python.model.symbols import (
    SYMBOLS,
    Array,
    Axis,
    Block,
    Columns,
    List,
    Packed,
    Partial,
    Scalar,
    Slots,
    Value,
    describe,
    is_growing,
)
from scytale.frontends.python.operations import (
    arrays,
    columns,
    constants,
    distances,
    layouts,
    masks,
    merging,
    objects,
    packing,
    real_values,
    reals,
    scalars,
    sequences,
    storing,
    tensors,
)
from scytale.frontends.python.operations.tensors import Index, Shape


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


def extent(cx: Context, key: slice, size: int) -> tuple[int | Scalar, int, int]:
    """A slice's first place, its length and its step. Only the first may be a run-time value."""
    if cx.is_known(key):
        kept = range(*attempt(_known_slice(cx, key).indices, size))
        return kept.start if kept else 0, len(kept), kept.step
    step = constants.require(cx, key.step, "the step of a slice")
    first, last, step = attempt(slice(None, None, step).indices, size)
    limits = Interval.around([first, last])
    start = first if key.start is None else _bound(cx, key.start, size, limits)
    stop = last if key.stop is None else _bound(cx, key.stop, size, limits)
    distance = distances.between(start, stop)
    if distance is None:
        raise VaryingSlice
    length = len(range(0, distance, step))
    return start if length else 0, length, step


def _bound(cx: Context, bound: Value, size: int, limits: Interval) -> int | Scalar:
    """Counts a slice's bound from the start, and clamps it, if that is the same on every call."""
    if BOOL in scalars.kind_of(bound).tags:
        raise Refusal("NumPy does not take a Bool as an index; write int(...)")
    place = scalars.to_int(cx, bound)
    if scalars.kind_of(place).span.high < 0:
        place = scalars.affine(cx, size, 1, place)
    elif scalars.kind_of(place).span.low < 0:
        raise VaryingSlice
    span = scalars.kind_of(place).span
    if span.high <= limits.low or span.low >= limits.high:
        return limits.low if span.high <= limits.low else limits.high
    if span | limits != limits:
        raise VaryingSlice
    return place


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
            start, length, step = extent(cx, part, axis.size)
            axes.append(Axis(length, axis.source, axis.step * step))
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
    table = packing.reshaped(cx, packing.of_scalars(cx, entries), shape, 1)
    return packing.element(cx, table, (row, position(cx, key, shape[1])))


def special(cx: Context, container: Value, name: str, key: Value) -> Value:
    """The method that does a subscript's work, if the container's class has one."""
    if real_values.is_real(container):
        return objects.method(cx, container, name)
    if isinstance(container, Array | List) or (
        cx.is_known((container, key)) and name == "__getitem__"
    ):
        return None
    is_table = isinstance(container, bytes) and not isinstance(key, slice)
    return objects.method(cx, container if is_table else classes.lift(container), name)


def get(cx: Context, container: Value, key: Value) -> Value:
    container = objects.present(cx, container)
    if isinstance(container, enum.EnumMeta):
        container = container.__members__
    if own := special(cx, container, "__getitem__", key):
        return cx.call(own, [key], {})
    key = objects.present(cx, key)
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
    tail = cx.peek(sequence, cx.state) if isinstance(sequence, List) else ()
    if is_growing(tail) and type(key) is int and key == -1:
        return merging.usable(sequences.last(cx, sequences.as_segments(tail)), "this item")
    items = sequences.held(cx, sequence)
    if isinstance(items, Slots | Partial):
        if isinstance(key, slice):
            return packing.new_list(cx, sequences.sliced(cx, items, key))
        return sequences.at_place(cx, items, sequences.locate(cx, items, key))
    if isinstance(key, slice):
        try:
            part = _slice_items(cx, items, key)
        except VaryingSlice:
            # In a loop that is kept, the bounds may yet be known once it is written out.
            if cx.rounds > 1 or not isinstance(sequence, List | list) or not items:
                raise
            whole = Partial(tuple(items) if isinstance(items, list) else items, len(items))  # type: ignore[arg-type]
            return packing.new_list(cx, sequences.sliced(cx, whole, key))
        return (
            packing.items(cx, part) if isinstance(sequence, tuple) else packing.new_list(cx, part)
        )
    return sequences.at_place(cx, items, position(cx, key, len(items)))


def _slice_items(cx: Context, items: packing.Contents | Columns, key: slice) -> packing.Held:
    start, length, step = extent(cx, key, len(items))
    if not isinstance(items, Packed | Columns):
        if isinstance(start, int):
            return [items[start + number * step] for number in range(length)]
        if not cx.may_pack or not packing.has_scalars(items):
            raise Refusal("the bounds of a slice of these items must be known when compiling")
        items, cx.has_packed = packing.of_scalars(cx, items), True
    part = columns.part(cx, items, start, length, step)
    return part if packing.is_long(cx, length) else packing.items(cx, part)


def _get_element(cx: Context, array: Array, key: Value) -> Value:
    parts = _parts(key)
    if masked := _under_mask(cx, array, parts):
        if parts[0] is not masked[1]:
            raise Refusal("a mask that depends on an argument must come first; use np.where")
        return masks.select(cx, *masked)
    if any(map(masks.is_selection, parts)):
        return _get_selected(cx, array, parts)
    if not any(map(_is_advanced, parts)):
        part = select_view(cx, array, key)
        if not part.axes and any(x is Ellipsis for x in parts):
            raise Refusal("this '...' makes a view of no axes; leave it out")
        return part if part.axes else arrays.read(cx, part, ())
    picked = _pick(cx, array, key)
    result = arrays.generate(
        cx, picked.shape, array.type, lambda at: arrays.read(cx, picked.view, picked.locate(at))
    )
    if isinstance(result, Array):
        layouts.arrange(result, picked.order)
    return result


def _under_mask(cx: Context, array: Array, parts: tuple[Value, ...]) -> tuple[Array, Array] | None:
    """For a key with a run-time mask: the view whose first axes the mask covers, and the mask."""
    number = next((n for n, part in enumerate(parts) if masks.is_mask(cx, part)), None)
    if number is None:
        return None
    mask, before, after = parts[number], parts[:number], parts[number + 1 :]
    if any(map(_is_advanced, before + after)) or any(x is Ellipsis for x in before):
        raise Refusal("a mask that depends on an argument goes only with integers and slices")
    view = select_view(cx, array, (*before, *[slice(None)] * len(mask.shape), *after))
    start = sum(part is None or isinstance(part, slice) for part in before)
    stop = start + len(mask.shape)
    axes = view.axes[start:stop] + view.axes[:start] + view.axes[stop:]
    return Array(view.buffer, view.origin, axes), mask


def _get_selected(cx: Context, array: Array, parts: tuple[Value, ...]) -> Value:
    """By masked arrays of indices, as from `np.nonzero`."""
    first, *others = filter(masks.is_selection, parts)
    if parts[0] is not first or any(map(_is_advanced, parts)):
        raise Refusal(f"{describe(first)} must come first, and with no whole array")
    mask = first.fields["mask"]
    for other in others:
        masks.require_same(cx, mask, other.fields["mask"])
    # A row that is dropped must not be out of range.
    key = [
        cx.call(np.where, [mask, x.fields["rows"], 0], {}) if masks.is_selection(x) else x
        for x in parts
    ]
    return masks.make(_get_element(cx, array, tuple(key)), mask)


class _Picked(NamedTuple):
    """The elements that a key with arrays of indices picks, and where in a view each one is."""

    shape: Shape
    view: Array
    locate: Callable[[Index], Index]
    order: list[int]
    """NumPy's copy of them has the indices' own axes outermost in memory."""


def _pick(cx: Context, array: Array, key: Value) -> _Picked:
    if cx.is_known(key):
        # NumPy says what is wrong with it.
        stand_in = np.broadcast_to(False, array.shape)
        attempt(stand_in.__getitem__, constants.require(cx, key, "this index"))
    parts = [each for part in _parts(key) for each in _without_mask(cx, part)]
    numbers = [n for n, x in enumerate(parts) if not isinstance(x, slice | NoneType | EllipsisType)]
    indices = [arrays.operand(cx, parts[number]) for number in numbers]
    if any(arrays.element_kind(index).is_truth for index in indices):
        raise Refusal("the size of this result would depend on the mask; use np.where")
    basic = tuple(slice(None) if n in numbers else part for n, part in enumerate(parts))
    view = select_view(cx, array, basic)
    gap = next((n for n, part in enumerate(parts) if part is Ellipsis), len(parts))
    axes = [n if n < gap else n + len(view.axes) - len(parts) for n in numbers]
    # The indices' own axes take the place of those that they index if these adjoin, or else lead.
    first = axes[0] if numbers[-1] - numbers[0] == len(numbers) - 1 else 0
    own = arrays.broadcast(*map(arrays.shape_of, indices))
    others = [size for axis, size in enumerate(view.shape) if axis not in axes]

    def locate(at: Index) -> Index:
        place, inner = [*at[:first], *at[first + len(own) :]], at[first : first + len(own)]
        for axis, index in zip(axes, indices, strict=True):
            place.insert(axis, position(cx, arrays.read(cx, index, inner), view.shape[axis]))
        return tuple(place)

    shape = (*others[:first], *own, *others[first:])
    order = sorted(range(len(shape)), key=lambda n: not first <= n < first + len(own))
    return _Picked(shape, view, locate, order)


def _without_mask(cx: Context, part: Value) -> list[Value]:
    """A known mask is an array of indices for each of its axes."""
    if not _is_advanced(part) or not cx.is_known(part):
        return [part]
    known = np.asarray(constants.require(cx, part, "this index"))
    if known.dtype == bool:
        return list(known.nonzero())
    return [part if known.size else known.astype(int)]


def check_changeable(target: Value) -> None:
    """Refuses the mutable objects that are not in the state."""
    if isinstance(target, np.ndarray) and not real_values.is_number(target):
        raise Refusal(f"this is an array of {target.dtype}; give it a dtype such as U8 or F32")
    is_outer_array = real_values.shape_of(target) and not isinstance(target, SYMBOLS)
    if is_outer_array or isinstance(target, list | dict | set | bytearray):
        raise changes_constant()


def put(cx: Context, container: Value, key: Value, value: Value) -> None:
    container = objects.present(cx, container)
    if own := special(cx, container, "__setitem__", key):
        cx.call(own, [key, value], {})
    elif isinstance(container, List):
        _put_item(cx, container, objects.present(cx, key), value)
    elif isinstance(container, Array):
        _put_element(cx, container, objects.present(cx, key), objects.present(cx, value))
    else:
        check_changeable(container)
        raise Refusal(f"the items of {describe(container)} cannot be assigned")


def _put_item(cx: Context, cell: List, key: Value, value: Value) -> None:
    found = cx.held(cell)
    if isinstance(found, Slots | Partial) and not isinstance(key, slice):
        sequences.put(cx, cell, found, key, value)
        return
    if isinstance(found, Columns) and not isinstance(key, slice):
        cx.store(cell, columns.put(cx, found, len(found), position(cx, key, len(found)), value))
        return
    found = cx.load(cell)
    # Unpacked, a write at a run-time index is a select for each item, in each round.
    is_touched_often = isinstance(key, Scalar) and packing.is_long(cx, len(found) * cx.rounds)
    is_packable = scalars.is_scalar(key) and scalars.is_scalar(value)
    if (
        (isinstance(found, Packed) or is_touched_often)
        and is_packable
        and packing.has_scalars(found)
    ):
        at = position(cx, key, len(found))
        cx.store(cell, packing.put(cx, packing.of_scalars(cx, found), len(found), at, value))
        return
    items = list(packing.items(cx, cell))
    if isinstance(key, slice):
        if not arrays.is_sequence(value):
            raise Refusal("a slice of a list takes a list or a tuple")
        attempt(items.__setitem__, _known_slice(cx, key), packing.items(cx, value))
    elif isinstance(at := position(cx, key, len(items)), int):
        items[at] = value
    elif cx.can_unroll:
        raise Refusal("this write touches every item of the list unless the loop is unrolled")
    else:
        for number, old in enumerate(items):
            hit = scalars.compare(cx, "equal", at, number)
            items[number] = merging.either(cx, hit, value, old, "an item of this list")
    cx.store(cell, tuple(items))


def pop(cx: Context, cell: List, index: Value = -1, /) -> Value:
    if isinstance(found := cx.held(cell), Slots | Partial):
        return sequences.pop(cx, cell, found, index)
    items = packing.items(cx, cell)
    at = position(cx, index, len(items))
    if isinstance(at, int):
        cx.store(cell, items[:at] + items[at + 1 :])
        return items[at]
    kept = []
    for number, (own, following) in enumerate(itertools.pairwise(items)):
        stays = scalars.compare(cx, "greater", at, number)
        kept.append(merging.either(cx, stays, own, following, "an item of this list"))
    popped = get(cx, cell, at)
    cx.store(cell, tuple(kept))
    return popped


def _put_element(cx: Context, array: Array, key: Value, value: Value) -> None:
    if masks.is_selection(value):
        _put_selection(cx, array, key, value)
        return
    if real_values.type_of(value):
        value = reals.for_element(cx, value, array.type)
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
    if masked := _under_mask(cx, array, _parts(key)):
        if isinstance(value, Array) and _parts(key)[0] is not masked[1]:
            raise Refusal("a mask that is not the first index takes only a scalar; use np.where")
        masks.assign(cx, *masked, arrays.cast(cx, value, array.type))
        return
    picked = _pick(cx, array, key)
    arrays.check_broadcast(arrays.shape_of(value), picked.shape)
    if cx.is_known((array, key, value)):
        arrays.assign_known(cx, array, constants.require(cx, key, "this index"), value)
        return

    def write(at: Index, block: Block) -> Block:
        place = arrays.locate(cx, picked.view, picked.locate(at))
        return tensors.insert(cx, block, place, arrays.read(cx, value, at))

    cx.store(array.buffer, tensors.update(cx, cx.load(array.buffer), picked.shape, write))


def _put_selection(cx: Context, array: Array, key: Value, value: Value) -> None:
    masked = _under_mask(cx, array, _parts(key))
    if not masked or _parts(key)[0] is not masked[1]:
        raise Refusal(f"{describe(value)} can only be assigned through that mask")
    masks.assign(cx, *masked, cx.call(array.type, [value], {}))
