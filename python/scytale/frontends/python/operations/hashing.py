"""Finds the one slot that can hold a run-time key, by the hash of `values.perfect_hash`."""

import ast
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.intrinsics import StandIn
from scytale.frontends.python.model.schema import BYTE
from scytale.frontends.python.model.symbols import Array, Record, Scalar, Value
from scytale.frontends.python.operations import (
    arrays,
    indexing,
    objects,
    operators,
    scalars,
    tensors,
)
from scytale.frontends.python.operations.sequences import Truth
from scytale.values.annotations import TextType
from scytale.values.perfect_hash import DROPPED_BITS, PerfectHash, slot_bits

WEIGHT = IntegerType(64, signed=False)


def bytes_of(cx: Context, value: Value, width: int) -> list[Value]:
    """The low bits of an integer, as little-endian bytes."""
    bits = scalars.cast(cx, value, IntegerType(width, signed=False))
    return [_field(cx, bits, low, BYTE) for low in range(0, width, BYTE.width)]


def bytes_of_text(cx: Context, text: Record, capacity: int) -> list[Value]:
    """As a port holds them. Of a longer text, they are the first."""
    data = arrays.view(cx, text.fields["_data"])
    own = [arrays.read(cx, data, (at,)) for at in range(min(data.size, capacity))]
    size = bytes_of(cx, text.fields["_size"], 8 * TextType(capacity, is_text=False).length_bytes)
    return [*own, *[BYTE(0)] * (capacity - len(own)), *size]


def slot_of(cx: Context, key: Sequence[Value], weights: Array, displacements: Array) -> Value:
    """For the bytes of a key."""
    index = IntegerType(slot_bits(displacements.size), signed=False)
    total = operators.apply(cx, ast.MatMult, weights, arrays.cast(cx, _array(cx, key), WEIGHT))
    bucket, place = (_field(cx, total, DROPPED_BITS + low, index) for low in (0, index.width))
    return operators.apply(cx, ast.BitXor, place, indexing.get(cx, displacements, bucket))


class Hashed(NamedTuple):
    is_found: Truth
    slot: Value
    places: list[int]
    """For each slot, the place among the constants of the key that it holds."""


def among_constants(cx: Context, keys: Sequence[Value], key: Value) -> Hashed | None:
    """None unless the key is made of integers and text, and the constants are like it."""
    spelling = _spell(cx, key)
    if spelling is None:
        return None
    try:
        spelled = [spelling.of_constant(each) for each in keys]
    except _UnlikeError:
        return None
    places = {data: place for place, data in reversed(list(enumerate(spelled))) if data}
    if not places:
        return None
    rows = np.frombuffer(b"".join(places), np.uint8).reshape(len(places), -1)
    function, slots = PerfectHash.build(rows, len(rows))
    # A free slot repeats the first key. That has its own slot, and so never matches there.
    order = np.zeros(len(function.displacements), np.int64)
    order[slots] = range(len(slots))

    index = IntegerType(slot_bits(len(order)), signed=False)
    tables = (WEIGHT(function.weights), index(function.displacements), *rows[order].T)
    weights, displacements, *columns = (arrays.read_only(arrays.known_block(x)) for x in tables)
    slot = slot_of(cx, spelling.data, weights, displacements)
    stored = [indexing.get(cx, column, slot) for column in columns]
    is_found = cx.call(np.array_equal, [_array(cx, stored), _array(cx, spelling.data)], {})
    return Hashed(operators.truth(cx, is_found), slot, np.array([*places.values()])[order].tolist())


class _UnlikeError(Exception):
    """A constant is of another type than the key, and so its bytes cannot tell."""


class _Spelling(NamedTuple):
    """Bytes that are the same just if two keys are equal."""

    data: list[Value]
    of_constant: Callable[[Any], bytes | None]
    """None if the key can never be that constant."""


def _spell(cx: Context, key: Value) -> _Spelling | None:
    if isinstance(key, tuple):
        parts = [part for each in key if (part := _spell(cx, each))]
        return _spell_tuple(parts) if len(parts) == len(key) else None
    if scalars.is_scalar(key):
        return _spell_integer(cx, key)
    key = classes.lift(key)
    if not isinstance(key, Record) or not issubclass(key.cls, StandIn):
        return None
    kind, name = objects.python_type(key), key.cls.key
    if kind in (str, bytes):
        return _spell_text(cx, key, kind)
    if name is None:
        return None
    inner = _spell_integer(cx, key.fields[name])

    def of_constant(constant: Any) -> bytes | None:
        _require(type(constant) is kind)
        return inner.of_constant(classes.lift(constant).fields[name])

    return _Spelling(inner.data, of_constant)


def _spell_integer(cx: Context, key: Value) -> _Spelling:
    span = scalars.kind_of(key).span
    width = span.narrowest.width

    def of_constant(constant: Any) -> bytes | None:
        _require(scalars.is_scalar(constant) and not isinstance(constant, Scalar))
        if not span.low <= int(constant) <= span.high:
            return None
        return int(int(constant) % (1 << width)).to_bytes((width + 7) // 8, "little")

    return _Spelling(bytes_of(cx, key, width), of_constant)


def _spell_text(cx: Context, key: Record, kind: type) -> _Spelling:
    capacity = arrays.view(cx, key.fields["_data"]).size

    def of_constant(constant: Any) -> bytes | None:
        _require(type(constant) is kind)
        data: bytes = constant.encode(errors="surrogatepass") if kind is str else constant
        return TextType(capacity, is_text=False).pack(data) if len(data) <= capacity else None

    return _Spelling(bytes_of_text(cx, key, capacity), of_constant)


def _spell_tuple(parts: list[_Spelling]) -> _Spelling:
    def of_constant(constant: Any) -> bytes | None:
        _require(isinstance(constant, tuple) and len(constant) == len(parts))
        own = [part.of_constant(each) for part, each in zip(parts, constant, strict=True)]
        return None if None in own else b"".join(each or b"" for each in own)

    return _Spelling([byte for part in parts for byte in part.data], of_constant)


def _require(is_alike: bool) -> None:
    if not is_alike:
        raise _UnlikeError


def _field(cx: Context, value: Value, low: int, type: IntegerType) -> Value:
    return scalars.cast(cx, operators.apply(cx, ast.RShift, value, low) if low else value, type)


def _array(cx: Context, data: Sequence[Value]) -> Array:
    return arrays.read_only(tensors.from_elements(cx, (len(data),), BYTE, data))
