"""Long lists, whose items are kept in tensors so that a loop over them can be kept too."""

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from scytale.frontends.python.emission.context import Context, varying_length
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import (
    CONSTANT_ROOT,
    Array,
    Axis,
    Block,
    Columns,
    List,
    Packed,
    Partial,
    Record,
    Row,
    Scalar,
    Slots,
    Table,
    Value,
)
from scytale.frontends.python.operations import arrays, scalars, tensors, wrapping
from scytale.frontends.python.operations.tensors import Index, Window

Contents: TypeAlias = Sequence[Value] | Packed
Held: TypeAlias = Contents | Columns | Slots | Partial

LONG = 64
"""A list of at most so many items keeps what is known of each."""


def is_long(cx: Context, length: int) -> bool:
    return cx.may_pack and length > LONG


def contents(cx: Context, sequence: Value) -> Contents:
    if isinstance(sequence, Slots | Partial):
        raise varying_length()
    if isinstance(sequence, Columns):
        return unpack(cx, sequence)
    found: Contents = cx.load(sequence) if isinstance(sequence, List) else sequence
    return found


def unpack(cx: Context, found: Packed | Columns) -> tuple[Value, ...]:
    return tuple(item(cx, found, at) for at in range(len(found)))


def items(cx: Context, sequence: Value) -> tuple[Value, ...]:
    """The items of a sequence, one by one."""
    found = contents(cx, sequence)
    return unpack(cx, found) if isinstance(found, Packed) else tuple(found)


def new_list(cx: Context, found: Held) -> List:
    cx.has_packed |= isinstance(found, Packed | Columns | Partial)
    return cx.new_list(tuple(found) if isinstance(found, Sequence) else found)


def has_scalars(found: Held) -> bool:
    if not isinstance(found, Sequence):
        return isinstance(found, Packed) and found.has_scalars
    return bool(found) and (_are_ints(found) or all(map(scalars.is_scalar, found)))


def _are_ints(found: Sequence[Value]) -> bool:
    """A table may have millions, so they take a short cut."""
    return set(map(type, found)) == {int}


def common_kind(found: Sequence[Value]) -> Kind:
    if _are_ints(found):
        return Kind.of(int, Interval(min(found), max(found)))
    return functools.reduce(operator.or_, map(scalars.kind_of, found))


def of_blocks(values: Block, kind: Kind, flags: Block | None = None, depth: int = 1) -> Packed:
    return Packed(arrays.read_only(values), kind, arrays.read_only(flags) if flags else None, depth)


def of_array(cx: Context, array: Array) -> Packed:
    """A list of copies of an array's rows."""
    block = arrays.contents(cx, array)
    return of_blocks(block, block.kind)


def of_scalars(cx: Context, found: Contents) -> Packed:
    if isinstance(found, Packed):
        return found
    kind, shape = common_kind(found), (len(found),)
    plain = found if _are_ints(found) else [wrapping.accept(cx, x) for x in found]
    values, flags = tensors.from_elements(cx, shape, kind.span.narrowest, plain), None
    if kind.is_mixed:
        flags = tensors.from_elements(cx, shape, BOOL, [_flag(cx, x) for x in found])
    return of_blocks(values, kind, flags)


def _flag(cx: Context, value: Value) -> Value:
    """Whether a scalar has one of our types."""
    kind = scalars.kind_of(value)
    if kind.is_mixed:
        return Scalar(scalars.is_typed(cx, value), Kind.of(BOOL))
    return kind.python_span is None


def blocks(cx: Context, packed: Packed, type: IntegerType, *, with_flags: bool) -> list[Block]:
    """The values in a type that holds them, and the flags if they are wanted."""
    values = tensors.convert(cx, arrays.contents(cx, packed.values), type)
    if not with_flags:
        return [values]
    if packed.flags:
        return [values, arrays.contents(cx, packed.flags)]
    return [values, tensors.splat(cx, packed.kind.python_span is None, BOOL, values.shape)]


def _changed(packed: Packed, change: Callable[[Array], Array]) -> Packed:
    return replace(
        packed, values=change(packed.values), flags=packed.flags and change(packed.flags)
    )


def _from(cx: Context, array: Array, start: int | Scalar, first: tuple[Axis, ...]) -> Array:
    """A view that starts further along the first axis, and has others in its place."""
    zeros = (0,) * (len(array.axes) - 1)
    origin = arrays.locate(cx, array, (start, *zeros))
    return Array(array.buffer, origin, first + array.axes[1:])


def part(cx: Context, packed: Packed, start: int | Scalar, length: int, step: int) -> Packed:
    def narrow(array: Array) -> Array:
        _, source, own = array.axes[0]
        return _from(cx, array, start, (Axis(length, source, own * step),))

    return _changed(packed, narrow)


def reshaped(cx: Context, packed: Packed, first: tuple[int, ...], axes: int) -> Packed:
    """Puts lists of other lengths in the place of the first few axes."""

    def reshape(array: Array) -> Array:
        shape = first + array.shape[axes:]
        return arrays.read_only(tensors.reshape(cx, arrays.contents(cx, array), shape))

    return replace(_changed(packed, reshape), depth=packed.depth + len(first) - axes)


def with_kind(cx: Context, packed: Packed, element: Value, flag: Value = None) -> Scalar:
    """Makes an item of one of the values."""
    name = scalars.raw(cx, element, packed.kind.carrier)
    drift = element.drift if isinstance(element, Scalar) else {}
    is_typed = None if flag is None else scalars.condition(cx, flag)
    return Scalar(name, packed.kind, drift, is_typed)


def element(cx: Context, packed: Packed, at: Index) -> Scalar:
    flag = packed.flags and arrays.read(cx, packed.flags, at)
    return with_kind(cx, packed, arrays.read(cx, packed.values, at), flag)


def item(cx: Context, packed: Packed | Columns, at: int | Scalar) -> Value:
    if isinstance(packed, Columns):
        at = scalars.to_int(cx, arrays.read(cx, packed.order, (at,))) if packed.order else at
        return row_of(cx, packed.tree, at)
    if packed.has_scalars:
        return element(cx, packed, (at,))
    row = _changed(packed, lambda array: _from(cx, array, at, ()))
    if packed.depth == 1:
        return row.values
    return cx.new_list(replace(row, depth=packed.depth - 1), frozenset([CONSTANT_ROOT]))


def row_of(cx: Context, tree: Value, at: int | Scalar) -> Value:
    """One row of the tree that Columns have."""
    if isinstance(tree, Packed):
        return item(cx, tree, at)
    if isinstance(tree, Table):
        return Row(tree.cls, tree, at)
    if isinstance(tree, Record):
        return Record(tree.cls, {name: row_of(cx, x, at) for name, x in tree.fields.items()})
    if isinstance(tree, tuple):
        return classes.make_tuple(type(tree), (row_of(cx, x, at) for x in tree))
    return tree


def _as_row(cx: Context, value: Value) -> Packed:
    """A list of just one list or array."""
    if arrays.is_array(value):
        return reshaped(cx, replace(of_array(cx, arrays.view(cx, value)), depth=0), (1,), 0)
    if isinstance(value, Packed):
        return reshaped(cx, value, (1,), 0)
    if not isinstance(value, List | list) or not (found := contents(cx, value)):
        raise Refusal("only scalars, arrays and lists of them can be the items of a long list")
    return _as_row(cx, found if isinstance(found, Packed) else pack(cx, found))


def _storage(parts: Sequence[Packed], kind: Kind) -> IntegerType:
    """The type of the values of a list that has the items of all these."""
    first = parts[0]
    layouts = {(x.depth, x.values.shape[1:], x.has_arrays and x.values.type) for x in parts}
    if len(layouts) > 1 or first.values.size == 0:
        raise Refusal("the items of a long list must all have one shape and one type")
    is_kept = first.has_arrays or kind.span.fits(first.values.type)
    return first.values.type if is_kept else kind.span.narrowest


def pack(cx: Context, segments: Sequence[Value]) -> Packed:
    """Copies some items into one Packed. A Packed among them stands for its own items."""
    parts = []
    for are_scalars, group in itertools.groupby(segments, scalars.is_scalar):
        if are_scalars:
            parts.append(of_scalars(cx, list(group)))
        else:
            parts += [x if isinstance(x, Packed) else _as_row(cx, x) for x in group]
    kind = functools.reduce(operator.or_, (x.kind for x in parts))
    type = _storage(parts, kind)
    columns = zip(*(blocks(cx, x, type, with_flags=kind.is_mixed) for x in parts), strict=True)
    values, *flags = (tensors.concatenate(cx, column, 0) for column in columns)
    return of_blocks(values, kind, flags[0] if flags else None, parts[0].depth)


def put(cx: Context, packed: Packed | None, length: int, at: int | Scalar, value: Value) -> Packed:
    """Copies a value to one place of a list. The other items of a new list mean nothing."""
    if scalars.is_scalar(value):
        row, kind = None, scalars.kind_of(value)
        like = of_blocks(Block(kind.span.narrowest, (1,)), kind)
    else:
        row = like = _as_row(cx, value)
    kind, inner = (packed or like).kind | like.kind, like.values.shape[1:]
    type = _storage([packed or like, like], kind)
    if packed:
        old = blocks(cx, packed, type, with_flags=kind.is_mixed)
    else:
        old = [tensors.splat(cx, kind.span.low, x, (length, *inner)) for x in (type, BOOL)]
    if row:
        sizes = (1, *inner)
        window = Window((at, *(0 for _ in inner)), sizes, (1,) * len(sizes), sizes)
        pairs = zip(old, blocks(cx, row, type, with_flags=kind.is_mixed), strict=False)
        new = [tensors.insert_window(cx, block, window, x) for block, x in pairs]
    else:
        elements = [wrapping.accept(cx, value), _flag(cx, value)][: 1 + kind.is_mixed]
        new = [tensors.insert(cx, block, (at,), x) for block, x in zip(old, elements, strict=False)]
    cx.has_packed = True
    return of_blocks(new[0], kind, new[1] if kind.is_mixed else None, like.depth)
