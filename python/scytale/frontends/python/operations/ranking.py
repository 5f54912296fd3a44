"""Stable sorts by keys.

Each row becomes one word: its keys, then its number, which breaks ties, then its payload. The
network of `sorting` compares words without their payloads.
"""

import functools
from collections.abc import Sequence
from dataclasses import replace

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import INT64, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Array, Block, Scalar, Value
from scytale.frontends.python.model.types import MAX_WIDTH
from scytale.frontends.python.operations import arrays, scalars, sorting, tensors


def _field(cx: Context, array: Array) -> IntegerType:
    return arrays.held_kind(cx, array).span.narrowest


def _number_width(length: int) -> int:
    """Rows count from 1, so that none ties with the padding, which is all zeros or all ones."""
    return (length + 1).bit_length()


def _sort_words(cx: Context, keys: Sequence[Array], payload: Sequence[Array]) -> Block:
    shape = keys[0].shape
    number_type = IntegerType(_number_width(shape[-1]), signed=False)
    fields = [*(_field(cx, x) for x in keys), number_type, *(_field(cx, x) for x in payload)]
    word = IntegerType(sum(field.width for field in fields), signed=False)
    op = functools.partial(scalars.op, cx)

    def join(*columns: Value) -> Value:
        number = scalars.affine(cx, 1, 1, tensors.counter(cx, len(shape) - 1, shape[-1]))
        values, name = [*columns[: len(keys)], number, *columns[len(keys) :]], ""
        for place, (value, field) in enumerate(zip(values, fields, strict=True)):
            bits = scalars.raw(cx, value, field)
            if field.signed and place < len(keys):
                bits = op("xori", field, bits, cx.builder.constant(field.low, field))
            bits = scalars.resize(cx, bits, replace(field, signed=False), word)
            if name:
                shifted = op("shli", word, name, cx.builder.constant(field.width, word))
                bits = op("ori", word, shifted, bits)
            name = bits
        return Scalar(name, Kind.of(word))

    words = arrays.mapped(cx, [*keys, *payload], word, join)
    return sorting.sort(cx, words, ignored=sum(x.width for x in fields[len(keys) + 1 :]))


def _bits(cx: Context, word: Value, start: int, field: IntegerType) -> Value:
    return scalars.cast(cx, scalars.binary(cx, "right_shift", word, start), field)


def order(cx: Context, keys: Sequence[Array]) -> Block:
    """The places that sort along the last axis, by the first key and then by the next."""
    length = keys[0].shape[-1]
    field = IntegerType(_number_width(length), signed=False)

    def place(word: Value) -> Value:
        return scalars.affine(cx, -1, 1, scalars.to_int(cx, _bits(cx, word, 0, field)))

    block = sorting.map_sorted(cx, _sort_words(cx, keys, []), INT64, place)
    return replace(block, limits=Kind.of(INT64, Interval(0, max(0, length - 1))))


def sort_rows(cx: Context, keys: Sequence[Array], payload: Sequence[Array]) -> list[Block]:
    """Each column of the payload, in the `order` of the keys. All have one shape."""
    if not payload:
        return []
    widths = [_field(cx, column).width for column in payload]
    room = MAX_WIDTH - sum(_field(cx, key).width for key in keys) - _number_width(keys[0].shape[-1])
    if sum(widths) > room:
        if len(payload) == 1:
            raise Refusal(f"these keys and values need more than {MAX_WIDTH:,} bits to be sorted")
        half = len(payload) // 2
        return sort_rows(cx, keys, payload[:half]) + sort_rows(cx, keys, payload[half:])
    words, columns = _sort_words(cx, keys, payload), []
    for number, column in enumerate(payload):
        read = functools.partial(
            _bits, cx, start=sum(widths[number + 1 :]), field=_field(cx, column)
        )
        block = sorting.map_sorted(cx, words, column.type, read)
        columns.append(replace(block, limits=arrays.held_kind(cx, column)))
    return columns
