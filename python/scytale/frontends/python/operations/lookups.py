"""Looks a run-time key up among constant ones: in a dict, a set or a list from outside."""

import ast
from collections.abc import Sequence

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.intrinsics import StandIn
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import SYMBOLS, Array, Record, Scalar, Value
from scytale.frontends.python.operations import (
    arrays,
    columns,
    hashing,
    merging,
    objects,
    operators,
    packing,
    reductions,
    scalars,
    sequences,
)
from scytale.frontends.python.operations.sequences import Truth

# A key with at most so many possible values, or so many for each entry, indexes a table.
_MAX_TABLE, _MAX_TABLE_PER_ENTRY = 256, 16
# In a set of so many constants, a hash is cheaper than a comparison with each. A dict gains
# sooner, since it would have to bootstrap each comparison.
_LEAST_HASHED_INTEGERS, _LEAST_HASHED_OTHERS = 1536, 384


def contains(cx: Context, keys: Sequence[Value], key: Value) -> Truth:
    """`key in keys`"""
    keys, key = _as_integers(keys, key)
    if pays_to_hash(keys, key) and (hashed := hashing.among_constants(cx, keys, key)):
        return hashed.is_found
    if len(keys) > packing.LONG:
        return operators.truth(cx, reductions.any_(cx, _matches(cx, keys, key)))
    return sequences.any_of(cx, [equal(cx, key, each) for each in keys])


def get(
    cx: Context, keys: Sequence[Value], values: Sequence[Value], key: Value
) -> tuple[Truth, Value]:
    """Whether one of some distinct keys equals `key`, and if so, its value."""
    keys, key = _as_integers(keys, key)
    if not isinstance(key, SYMBOLS) and key in keys:
        return True, values[keys.index(key)]
    if isinstance(key, Scalar) and packing.has_scalars(keys) and sequences.is_value(tuple(values)):
        span = key.kind.span
        if span.high - span.low < max(_MAX_TABLE, _MAX_TABLE_PER_ENTRY * len(keys)):
            table = dict(zip(map(int, keys), values, strict=True))
            every = range(span.low, span.high + 1)
            at = scalars.affine(cx, -span.low, 1, scalars.to_int(cx, key))
            found = merging.choose(cx, at, [x in table for x in every])
            value = merging.choose(cx, at, [table.get(x, values[0]) for x in every])
            return sequences.as_truth(cx, found), merging.usable(value, "this value")
    if len(keys) > packing.LONG and (hashed := hashing.among_constants(cx, keys, key)):
        # A client can read the results of a call that has failed, so a missing key has one slot.
        slot = merging.either(cx, hashed.is_found, scalars.to_int(cx, hashed.slot), 0, "this slot")
        value = merging.choose(cx, slot, [values[place] for place in hashed.places])
        return hashed.is_found, merging.usable(value, "this value")
    return pick(cx, _matches(cx, keys, key), values)


def pick(cx: Context, hits: Array, values: Sequence[Value]) -> tuple[Truth, Value]:
    """Whether a flag is set, of which at most one is, and the value in its place."""
    numbers = columns.places(len(values))
    marked = arrays.mapped(
        cx, [hits, numbers], numbers.type, lambda x, n: scalars.select(cx, x, n, numbers.type(0))
    )
    at = sequences.clamped(cx, reductions.sum_(cx, marked), 0, len(values) - 1)
    found = operators.truth(cx, reductions.any_(cx, hits))
    return found, merging.usable(merging.choose(cx, at, values), "this value")


def equal(cx: Context, a: Value, b: Value) -> Truth:
    return operators.truth(cx, operators.apply(cx, ast.Eq, a, b))


def pays_to_hash(keys: Sequence[Value], key: Value) -> bool:
    """For a set. Comparisons with keys that are dense in their range share nearly all work."""
    if not isinstance(key, Scalar):
        return len(keys) >= _LEAST_HASHED_OTHERS
    span = key.kind.span
    return _LEAST_HASHED_INTEGERS <= len(keys) < (span.high - span.low) // _MAX_TABLE_PER_ENTRY


def _as_integers(keys: Sequence[Value], key: Value) -> tuple[Sequence[Value], Value]:
    """Dates and the members of an enum are equal if the integers that stand for them are."""
    name = key.cls.key if isinstance(key, Record) and issubclass(key.cls, StandIn) else None
    if name:
        lifted = list(map(classes.lift, keys))
        if all(objects.python_type(x) is objects.python_type(key) for x in lifted):
            return [x.fields[name] for x in lifted], key.fields[name]
    return keys, key


def _matches(cx: Context, keys: Sequence[Value], key: Value) -> Array:
    if packing.is_long(cx, len(keys)) and not packing.has_scalars(keys):
        restore = cx.checkpoint()
        try:
            rows = columns.pack(cx, keys)
            return sequences.flags(
                cx, len(keys), lambda at: equal(cx, key, packing.item(cx, rows, at))
            )
        except Refusal:
            restore()
    hits: Array = operators.matches(cx, keys, key)
    return hits
