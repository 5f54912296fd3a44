"""Long lists of tuples and objects, which are kept as a packed list for each field."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import (
    ABSENT,
    CONSTANT_ROOT,
    Array,
    Columns,
    Instance,
    List,
    Packed,
    Record,
    Row,
    Scalar,
    Table,
    Value,
)
from scytale.frontends.python.operations import arrays, forms, packing, scalars, tensors

Long = Packed | Columns
_Leaf = Callable[[Sequence[Value]], Packed]
"""Makes a column of what several trees have in one place: columns, or the values of one row."""


def from_tree(tree: Value, length: int) -> Long:
    return tree if isinstance(tree, Packed) else Columns(tree, length)


def tree_of(cx: Context, found: Long) -> Value:
    """The columns, with their rows in the list's order."""
    if isinstance(found, Packed):
        return found
    order = found.order
    return _zip(cx, [found.tree], lambda x: _take(cx, x[0], order)) if order else found.tree


def pack(cx: Context, segments: Sequence[Value]) -> Long:
    """Copies some items into one list. A Packed or Columns among them stands for its own items."""
    length = sum(len(x) if isinstance(x, Long) else 1 for x in segments)
    trees = [tree_of(cx, x) if isinstance(x, Long) else x for x in segments]
    return from_tree(_zip(cx, trees, lambda leaves: packing.pack(cx, leaves)), length)


def put(cx: Context, old: Long | None, length: int, at: int | Scalar, value: Value) -> Long:
    """Copies a value to one place of a list. The other items of a new list mean nothing."""

    def leaf(leaves: Sequence[Value]) -> Packed:
        return packing.put(cx, leaves[0] if old else None, length, at, leaves[-1])

    return from_tree(_zip(cx, [tree_of(cx, old), value] if old else [value], leaf), length)


def put_field(cx: Context, column: Value, at: int | Scalar, value: Value) -> Value:
    """Like `put`, for one field of a Table."""
    return _zip(cx, [column, value], lambda x: packing.put(cx, x[0], len(x[0]), at, x[1]))


def stack(cx: Context, old: Long | None, rounds: int, at: int | Scalar, part: Long) -> Long:
    """Like `put`, for a list of lists that `unstack` then joins."""

    def leaf(leaves: Sequence[Value]) -> Packed:
        return packing.put(cx, leaves[0] if old else None, rounds, at, leaves[-1])

    trees = [tree_of(cx, x) for x in (old, part) if x]
    return from_tree(_zip(cx, trees, leaf), rounds * len(part))


def unstack(cx: Context, found: Long) -> Long:
    def leaf(leaves: Sequence[Value]) -> Packed:
        rounds, each, *_ = leaves[0].values.shape
        return packing.reshaped(cx, leaves[0], (rounds * each,), 2)

    tree = _zip(cx, [tree_of(cx, found)], leaf)
    return from_tree(tree, len(found))


def part(cx: Context, found: Long, start: int | Scalar, length: int, step: int) -> Long:
    if isinstance(found, Packed):
        return packing.part(cx, found, start, length, step)
    order = packing.of_array(cx, found.order or places(len(found)))
    return Columns(found.tree, length, packing.part(cx, order, start, length, step).values)


def places(length: int) -> Array:
    """The numbers of some rows, in order."""
    type = IntegerType(max(1, (length - 1).bit_length()), signed=False)
    return arrays.read_only(arrays.known_block(type(np.arange(length))))


def reordered(cx: Context, found: Long, order: Array) -> Long:
    """Only the rows and the fields that are then read cost anything."""
    if isinstance(found, Packed):
        return _take(cx, found, order)
    if found.order:
        order = _take(cx, packing.of_array(cx, found.order), order).values
    return Columns(found.tree, order.size, order)


def _take(cx: Context, packed: Packed, order: Array) -> Packed:
    def take(array: Array) -> Array:
        def element(at: tensors.Index) -> Value:
            row = scalars.to_int(cx, arrays.read(cx, order, at[:1]))
            return arrays.read(cx, array, (row, *at[1:]))

        taken = arrays.generate(cx, (order.size, *array.shape[1:]), array.type, element)
        return arrays.read_only(arrays.contents(cx, taken))

    return replace(packed, values=take(packed.values), flags=packed.flags and take(packed.flags))


def fields_of(cx: Context, value: Value) -> Mapping[str, Value] | None:
    """What an object or a Table holds. None for any other value."""
    if isinstance(value, Instance | Table):
        value = cx.held(value)
    if isinstance(value, Record):
        return value.fields
    if isinstance(value, Row) and isinstance(value.among, Table):
        fields = cx.held(value.among).fields
        return {name: packing.row_of(cx, column, value.at) for name, column in fields.items()}
    names = classes.attribute_names(value)
    return None if names is None else {name: cx.outside.attribute(value, name) for name in names}


def _zip(cx: Context, trees: Sequence[Value], leaf: _Leaf) -> Value:
    """Makes one tree of several that have the same structure."""
    like = next((x for x in trees if isinstance(x, Record) and not classes.is_optional(x)), None)
    trees = [x if not like and scalars.is_scalar(x) else classes.lift(x, like) for x in trees]
    first = trees[0]
    if all(isinstance(x, Packed | List | list) or _is_number(x) for x in trees):
        return leaf(trees)
    if all(type(x) is type(first) and isinstance(x, tuple) and len(x) == len(first) for x in trees):
        zipped = (_zip(cx, column, leaf) for column in zip(*trees, strict=True))
        return classes.make_tuple(type(first), zipped)
    every = [fields for x in trees if (fields := fields_of(cx, x)) is not None]
    found = {getattr(x, "cls", type(x)) for x in trees}
    if len(every) == len(trees) and len(found) == 1 and len(set(map(frozenset, every))) == 1:
        return _zip_objects(cx, found.pop(), trees, every, leaf)
    if cx.is_known(first) and first is not ABSENT and all(forms.same(first, x) for x in trees):
        return first
    raise Refusal("the items of a long list must all have one shape and one type")


def _is_number(value: Value) -> bool:
    return scalars.is_scalar(value) or arrays.is_array(value)


def _zip_objects(
    cx: Context,
    cls: type,
    objects: Sequence[Value],
    every: Sequence[Mapping[str, Value]],
    leaf: _Leaf,
) -> Value:
    fields = {}
    for name in every[0]:
        column = [each[name] for each in every]
        is_padded = name in getattr(cls, "padded", ()) and classes.is_frozen(cls)
        fields[name] = _zip(cx, _padded(cx, column) if is_padded else column, leaf)
    if classes.is_frozen(cls):
        return Record(cls, fields)
    # These are copies. They cannot be changed, and a change to what they copy spoils them.
    cells = [x.among if isinstance(x, Row) else x for x in objects]
    roots = {root for x in cells if isinstance(x, Instance | Table) for root in x.roots}
    return cx.new_object(Record(cls, fields), frozenset([CONSTANT_ROOT, *roots]), Table)


def _padded(cx: Context, leaves: Sequence[Value]) -> list[Value]:
    size = max((x.values if isinstance(x, Packed) else x).shape[-1] for x in leaves)

    def lengthen(leaf: Value) -> Value:
        if not isinstance(leaf, Packed):
            return pad(cx, leaf, size)
        return replace(packing.of_array(cx, pad(cx, leaf.values, size)), depth=leaf.depth)

    return list(map(lengthen, leaves))


def pad(cx: Context, array: Value, size: int) -> Value:
    """An array with zeros at the end of its last axis, up to a size."""
    *outer, own = array.shape
    if own == size:
        return array
    if isinstance(array, np.ndarray):
        return np.pad(array, [*[(0, 0)] * len(outer), (0, size - own)])
    before = (0,) * len(array.shape)
    return arrays.read_only(tensors.pad(cx, arrays.contents(cx, array), before, (*outer, size)))
