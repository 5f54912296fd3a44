"""Puts the items of a list in the order of their keys."""

import dataclasses
import math
from collections.abc import Sequence

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.symbols import Array, Packed, Partial, Record, Value
from scytale.frontends.python.operations import (
    arrays,
    columns,
    fixed_point,
    merging,
    objects,
    operators,
    packing,
    ranking,
    real_values,
    reals,
    scalars,
    sequences,
)
from scytale.frontends.python.operations.columns import Long
from scytale.frontends.python.operations.packing import Held


def as_integers(cx: Context, key: Value) -> tuple[Value, ...] | None:
    """Integers that order as a key does, the first foremost. None if only its `<` can tell."""
    key = classes.lift(key)
    if scalars.is_scalar(key):
        return (key,)
    if real_values.is_real(key) and not real_values.shape_of(key):
        return (reals.sort_key(cx, key),) if _keeps_order(key) else None
    if own := objects.method(cx, key, "__lt__"):
        cls = objects.python_type(key)
        if dataclasses.is_dataclass(cls) and classes.is_generated(cls.__lt__):  # type: ignore[operator]
            return as_integers(cx, objects.compared_fields(cx, key))
        words = objects.method(cx, key, "__sort_key__")
        is_replaced = classes.is_users(getattr(own.function, "handler", own.function))
        return as_integers(cx, cx.call(words, [], {})) if words and not is_replaced else None
    if not arrays.is_sequence(key):
        return None
    parts = [as_integers(cx, part) for part in packing.items(cx, key)]
    return None if None in parts else tuple(x for part in parts for x in part or ())


def _keeps_order(key: Record) -> bool:
    """Whether the literals that a real number may be still order as in Python, once rounded."""
    literals = {x for x in real_values.origins(key) if isinstance(x, float) and not math.isnan(x)}
    rounded = {float(key.fields["type"](x)) for x in literals}
    # A Fixed compares with the literal itself, and one of NumPy's floats with the rounded one.
    return rounded == literals if fixed_point.is_fixed(key) else len(rounded) == len(literals)


def stable_order(cx: Context, keys: Sequence[Array]) -> Array:
    return arrays.read_only(ranking.order(cx, keys))


def descending(cx: Context, key: Array) -> Array:
    """A key that orders the other way."""
    name = "logical_not" if key.type.boolean else "invert"
    inverted: Array = operators.elementwise(cx, name, key)
    return inverted


def sort(cx: Context, found: Held, keys: Sequence[Array]) -> Held:
    """There is a key for each place. Without any, it only closes the gaps."""
    items, size = sequences.places(found), sequences.capacity(found)
    if not isinstance(found, sequences.Varying):
        return _arranged(cx, items, keys)
    length = sequences.length(cx, found)
    if not keys and not sequences.has_gaps(found):
        return found
    moved = _arranged(cx, items, [descending(cx, sequences.taken(cx, found)), *keys])
    if isinstance(found, Partial) and not found.length and not found.present:
        return sequences.dense(moved, length, None)
    return sequences.dense(moved, found.bound if isinstance(found, Partial) else size, length)


def _arranged(
    cx: Context, items: Sequence[Value] | Long, keys: Sequence[Array]
) -> Sequence[Value] | Long:
    if len(items) < 2 or not keys:
        return items
    if (
        not isinstance(items, Long)
        and packing.is_long(cx, len(items))
        and all(map(sequences.is_value, items))
    ):
        items = columns.pack(cx, items)
        cx.has_packed = True
    if isinstance(items, Packed) and items.has_scalars and not items.flags:
        return packing.of_blocks(ranking.sort_rows(cx, keys, [items.values])[0], items.kind)
    # A look-up needs no bootstrap, so it is cheaper than to carry the items through the network.
    order = stable_order(cx, keys)
    if isinstance(items, Long):
        return columns.reordered(cx, items, order)
    places = (scalars.to_int(cx, arrays.read(cx, order, (n,))) for n in range(len(items)))
    return [merging.usable(merging.choose(cx, at, items), "an item here") for at in places]
