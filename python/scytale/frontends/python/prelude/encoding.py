"""Turns a value of a leaf type into the integers that a port holds, and back."""

import datetime
import enum
import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes, schema
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.schema import BYTE, Declared
from scytale.frontends.python.model.symbols import Array, Packed, Record, Scalar, Value, describe
from scytale.frontends.python.operations import (
    arrays,
    indexing,
    objects,
    packing,
    real_values,
    reals,
    scalars,
    tensors,
    wrapping,
)
from scytale.frontends.python.prelude import byte_arrays, dates, enums, text
from scytale.values.annotations import TextType


def is_number(leaf: Declared) -> bool:
    """Whether NumPy has arrays of it to compute with."""
    return not isinstance(leaf, TextType | enum.EnumMeta) and leaf is not datetime.date


def decode(cx: Context, leaf: Declared, held: Value) -> Value:
    """One value, or an array of numbers, which shares its memory."""
    if is_number(leaf):
        return held if isinstance(leaf, IntegerType) else real_values.make(leaf, held)
    if not isinstance(leaf, TextType):
        return _decode(leaf, held, functools.partial(_with_kind, cx))
    frozen = arrays.read_only(arrays.contents(cx, held))
    size = _with_kind(cx, _size(cx, leaf, frozen), _size_kind(leaf))
    return text.make(indexing.select_view(cx, frozen, slice(leaf.capacity)), size, _kind_of(leaf))


def decode_column(cx: Context, leaf: Declared, array: Array) -> Value:
    """The tree that Columns have for the rows of an array."""
    block = arrays.contents(cx, array)
    packed = packing.of_blocks(block, block.kind)

    def column(held: Array, kind: Kind) -> Packed:
        return packing.of_blocks(arrays.contents(cx, held), kind)

    def constant(value: Value) -> Packed:
        kind = scalars.kind_of(value)
        return packing.of_blocks(
            tensors.splat(cx, value, kind.span.narrowest, array.shape[:1]), kind
        )

    if isinstance(leaf, IntegerType):
        return packed
    if is_number(leaf):
        return real_values.make(leaf, packed, constant(real_values.Origin.TYPED))
    if not isinstance(leaf, TextType):
        return _decode(leaf, array, column)
    data = indexing.select_view(cx, packed.values, (..., slice(leaf.capacity)))
    size = column(_size(cx, leaf, packed.values), _size_kind(leaf))
    return text.make(replace(packed, values=data), size, _kind_of(leaf), constant(False))


def _decode(leaf: Declared, held: Value, give_kind: Callable[[Value, Kind], Value]) -> Value:
    if leaf is not datetime.date:
        return enums.from_code(leaf, give_kind(held, enums.kind_of_codes(leaf)))
    packed = give_kind(held, Kind.of(int, Interval(dates.FIRST, dates.LAST)))
    return Record(dates.Date, {"_packed": packed})


def _with_kind(cx: Context, value: Value, kind: Kind) -> Value:
    if not isinstance(value, Scalar):
        return kind.tags[0](int(value))
    return Scalar(scalars.raw(cx, value, kind.carrier), kind)


def _kind_of(leaf: TextType) -> type:
    return str if leaf.is_text else bytes


def _size_kind(leaf: TextType) -> Kind:
    return Kind.of(int, Interval(0, leaf.capacity))


def _size(cx: Context, leaf: TextType, held: Array) -> Value:
    def at(place: int) -> Value:
        view = indexing.select_view(cx, held, (..., place))
        return view if view.axes else arrays.read(cx, view, ())

    def join(*parts: Value) -> Value:
        ints = [scalars.to_int(cx, part) for part in reversed(parts)]
        return functools.reduce(lambda high, low: scalars.affine(cx, low, 256, high), ints)

    parts = list(map(at, range(leaf.capacity, leaf.size)))
    return arrays.mapped(cx, parts, _size_kind(leaf).span.narrowest, join)


def encode(cx: Context, leaf: Declared, value: Value) -> Value:
    """Converts as an annotation does. Numbers may come as an array, or as nested lists."""
    value = objects.present(cx, value)
    if isinstance(leaf, IntegerType):
        return wrapping.accept(cx, arrays.cast(cx, value, leaf))
    if is_number(leaf):
        return real_values.bits_of(cx, reals.convert(cx, value, leaf))
    if isinstance(leaf, TextType):
        fitting = classes.lift(cx.call(leaf, [value], {}))
        return arrays.view(cx, cx.call(_laid_out, [fitting, leaf.capacity, leaf.length_bytes], {}))
    lifted = classes.lift(value)
    if leaf is datetime.date and objects.python_type(lifted) is leaf:
        return scalars.cast(cx, lifted.fields["_packed"], schema.storage(leaf)[0])
    if enums.enum_of(value) is leaf:
        return scalars.cast(cx, enums.code_of(value), schema.storage(leaf)[0])
    raise Refusal(f"expected a value of type {schema.name_of(leaf)}, not {describe(value)}")


def _laid_out(value: text.Text, capacity: int, length_bytes: int) -> Value:
    size = np.array([BYTE(value._size >> 8 * at) for at in range(length_bytes)])
    return np.concatenate([byte_arrays.fit(value._data, capacity), size])
