"""Arguments and results: from the integers of their ports to values, and back."""

import datetime
import enum
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes, schema
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.schema import Declared, Field, RecordType
from scytale.frontends.python.model.symbols import (
    OBJECTS,
    Array,
    Columns,
    List,
    Packed,
    Partial,
    Record,
    Table,
    Value,
    describe,
)
from scytale.frontends.python.model.types import TensorType, holds_numbers
from scytale.frontends.python.operations import (
    arrays,
    columns,
    forms,
    indexing,
    masks,
    merging,
    objects,
    ordering,
    packing,
    real_values,
    scalars,
    sequences,
    tensors,
)
from scytale.frontends.python.prelude import encoding, enums, mappings, structured
from scytale.frontends.python.source import annotations
from scytale.values.annotations import TextType

# If it must, a table of up to so many rows becomes a plain list, whose rows can change in any way.
_MAX_UNPACKED_ROWS = 256


def _row_type(declared: TensorType) -> Declared:
    inner = declared.shape[1:]
    return TensorType(inner, declared.element) if inner else declared.element


def _is_structured(declared: Declared) -> bool:
    return isinstance(declared, RecordType) and declared.is_structured


def _take(declared: Declared, held: Iterator[Value]) -> tuple[Value, ...]:
    row = _row_type(declared) if isinstance(declared, TensorType) else declared
    return tuple(next(held) for _ in schema.carriers("", row, secret=False))


def decode(cx: Context, declared: Declared, held: Iterator[Value]) -> Value:
    """The value whose ports hold the next scalars and arrays."""
    if _is_structured(declared):
        return structured.single(cx, declared, _take(declared, held))
    if isinstance(declared, RecordType):
        fields = {field.name: decode(cx, field.type, held) for field in declared.fields}
        if declared.cls is dict:
            return cx.call(dict, [], fields)
        record = _record(declared, fields)
        return cx.new_object(record) if _is_mutable(record) else record
    if not isinstance(declared, TensorType):
        return encoding.decode(cx, declared, next(held))
    rows, row = declared.shape[0], _row_type(declared)
    count = sequences.clamped(cx, next(held), 0, rows) if declared.is_bounded else None
    own = _take(declared, held)
    if holds_numbers(declared) or _is_structured(declared.element):
        mask = count and arrays.generate(
            cx, (rows,), BOOL, lambda at: sequences.is_below(cx, at[0], count)
        )
        if not holds_numbers(declared):
            return structured.make(row, own, mask, count)
        array = encoding.decode(cx, declared.element, own[0])
        return masks.make(array, mask, count) if mask else array
    items: tuple[Value, ...] | Packed | Columns
    if (cx.may_pack or rows > _MAX_UNPACKED_ROWS) and _has_columns(row):
        items = columns.from_tree(_decode_tree(cx, row, iter(own)), rows)
    else:
        items = tuple(decode(cx, row, (indexing.get(cx, x, at) for x in own)) for at in range(rows))
    return packing.new_list(cx, Partial(items, count) if count else items)


def _record(declared: RecordType, fields: dict[str, Value]) -> Value:
    if issubclass(declared.cls, tuple):
        return classes.make_tuple(declared.cls, fields.values())
    return Record(declared.cls, fields)


def _is_mutable(record: Value) -> bool:
    return isinstance(record, Record) and not classes.is_frozen(record.cls)


def _has_columns(row: Declared) -> bool:
    """Whether Columns can hold it. They hold no dict, and no list but of numbers."""
    if isinstance(row, TensorType):
        return holds_numbers(row)
    if not isinstance(row, RecordType):
        return True
    is_plain = row.cls is not dict and not row.is_structured
    return is_plain and all(_has_columns(field.type) for field in row.fields)


def _decode_tree(cx: Context, row: Declared, held: Iterator[Array]) -> Value:
    if not isinstance(row, RecordType):
        leaf = row.element if isinstance(row, TensorType) else row
        return encoding.decode_column(cx, leaf, next(held))
    record = _record(row, {field.name: _decode_tree(cx, field.type, held) for field in row.fields})
    return cx.new_object(record, kind=Table) if _is_mutable(record) else record


def encode(cx: Context, declared: Declared, value: Value) -> list[Value]:
    """Converts a value as an annotation does, to what its ports hold."""
    value = objects.present(cx, value)
    if type(declared) is tuple:
        if not isinstance(value, tuple) or len(value) != len(declared):
            raise Refusal(f"expected a tuple of {len(declared)}, not {describe(value)}")
        return [x for pair in zip(declared, value, strict=True) for x in encode(cx, *pair)]
    if isinstance(declared, RecordType):
        pairs = zip(declared.fields, field_values(cx, declared, value), strict=True)
        return [x for field, part in pairs for x in encode(cx, field.type, part)]
    is_tensor = isinstance(declared, TensorType)
    if is_tensor and (declared.is_bounded or not holds_numbers(declared) or _varies(cx, value)):
        return _encode_rows(cx, declared, value)
    leaf, shape = (declared.element, declared.shape) if is_tensor else (declared, ())
    held = encoding.encode(cx, leaf, value)
    if arrays.shape_of(held) != shape + schema.storage(leaf)[1]:
        found = describe(encoding.decode(cx, leaf, held))
        raise Refusal(f"the result should be {schema.name_of(declared)}, but is {found}")
    return [held]


def _varies(cx: Context, value: Value) -> bool:
    """Whether the number of rows depends on an argument."""
    if isinstance(value, Record) and value.cls is structured.Rows:
        return value.fields["_mask"] is not None
    return masks.is_selection(value) or isinstance(sequences.held(cx, value), sequences.Varying)


def field_values(cx: Context, declared: RecordType, value: Value) -> Sequence[Value]:
    names, cls = [field.name for field in declared.fields], objects.python_type(value)
    if isinstance(value, tuple) and len(value) == len(names):
        return value
    if issubclass(cls, dict | np.void):
        return [indexing.get(cx, value, name) for name in names]
    if declared.is_structured or not issubclass(cls, declared.cls) or isinstance(value, tuple):
        raise Refusal(f"expected a value of type {declared}, not {describe(value)}")
    return [cx.call(getattr, [value, name], {}) for name in names]


def _encode_rows(cx: Context, declared: TensorType, value: Value) -> list[Value]:
    rows, row, source = declared.shape[0], _row_type(declared), iteration.rounds(cx, value)
    encoded = iteration.transform(source, lambda at: tuple(encode(cx, row, source.item(at))))
    found = ordering.sort(cx, iteration.gather(cx, encoded), [])
    length, items = sequences.length(cx, found), sequences.places(found)
    fits = scalars.compare(cx, "less_equal" if declared.is_bounded else "equal", length, rows)
    checks.require(cx, fits, "value", f"the number of rows does not fit {declared}")
    held: list[Value] = []
    kept = min(rows, len(items))
    tree = ()
    if kept:
        part = (
            items[:kept]
            if isinstance(items, Sequence)
            else (columns.part(cx, items, 0, kept, 1) if kept < len(items) else items,)
        )
        tree = columns.tree_of(cx, columns.pack(cx, part))
    for number, (port, leaf) in enumerate(schema.carriers("", row, secret=False)):
        type, shape = schema.storage(leaf)[0], (rows, *port.shape)
        if not kept:
            held.append(arrays.allocate(cx, tensors.splat(cx, 0, type, shape)))
            continue
        block = tensors.convert(cx, arrays.contents(cx, tree[number].values), type)
        if declared.is_bounded:
            block = _cleared(cx, arrays.read_only(block), length)
        held.append(
            arrays.allocate(
                cx, tensors.pad(cx, block, (0,) * len(shape), shape) if kept < rows else block
            )
        )
    return [scalars.cast(cx, length, schema.ROW_COUNT), *held] if declared.is_bounded else held


def _cleared(cx: Context, array: Array, length: Value) -> Value:
    """The rows past the length reach the client too, so they must tell nothing."""

    def element(value: Value) -> Value:
        is_used = sequences.is_below(cx, tensors.counter(cx, 0, array.shape[0]), length)
        return scalars.select(cx, is_used, value, array.type(0))

    return arrays.contents(cx, arrays.mapped(cx, [array], array.type, element))


def convert(cx: Context, declared: Declared | None, value: Value) -> Value:
    """What an annotation makes of a value, where one compiled function calls another."""
    if type(declared) is tuple:
        encode(cx, declared, value)
        return tuple(
            convert(cx, *pair) for pair in zip(declared, objects.present(cx, value), strict=True)
        )
    if declared is None or isinstance(declared, schema.TableType):
        return value
    if schema.is_bounded(declared) and not holds_numbers(declared):
        rows = iteration.rounds(cx, value)
        converted = iteration.transform(
            rows, lambda at: convert(cx, _row_type(declared), rows.item(at))
        )
        return value if _is_structured(declared.element) else cx.call(list, [converted], {})
    return decode(cx, declared, iter(encode(cx, declared, value)))


def infer(cx: Context, value: Value) -> Declared:
    """The narrowest types that hold some results on every path."""
    value = objects.present(cx, value)
    return tuple(infer(cx, x) for x in value) if type(value) is tuple else _infer(cx, value, True)


def _infer(cx: Context, value: Value, is_whole: bool = False) -> Declared:
    value = classes.lift(objects.present(cx, value))
    cls = objects.python_type(value)
    if real := real_values.type_of(value):
        shape = real_values.shape_of(value)
        return TensorType(shape, real) if shape else real
    if members := enums.enum_of(value):
        return (
            annotations.registered(members)
            if not issubclass(members, enum.IntFlag)
            else _infer_integers(cx, value)
        )
    if cls is datetime.date:
        return cls
    if cls in (str, bytes):
        return TextType(value.fields["_data"].size, cls is str)
    if cls is np.void:
        return value.fields["_rows"].fields["_type"]
    if fields := _fields(cx, value):
        kind = (
            dict if issubclass(cls, dict) else cls if cls is tuple else annotations.registered(cls)
        )
        return RecordType(kind, tuple(Field(name, _infer(cx, x)) for name, x in fields.items()))
    if _varies(cx, value) and not is_whole:
        raise Refusal("a list whose length depends on an argument must be a result of its own")
    if cls is np.ndarray and isinstance(value, Record):
        return _infer_array(cx, value)
    if isinstance(value, OBJECTS) or value is None:
        advice = (
            "return its .days" if cls is datetime.timedelta else "return its parts, or a dataclass"
        )
        raise Refusal(f"{describe(value)} cannot be a result; {advice}")
    if isinstance(value, List | list) and (_varies(cx, value) or not _are_integers(cx, value)):
        return _infer_list(cx, value)
    return _infer_integers(cx, value)


def _fields(cx: Context, value: Value) -> dict[str, Value] | None:
    if type(value) is tuple:
        return {str(number): item for number, item in enumerate(value)}
    if isinstance(value, Record) and value.cls is mappings.Dict:
        held = sequences.held(cx, value.fields["_entries"])
        if not isinstance(held, Sequence) or not all(isinstance(key, str) for key, _ in held):
            raise Refusal("a dict can be a result only if its keys are known, and are text")
        return dict(held)
    is_own = classes.is_users(cls := objects.python_type(value))
    return {
        name: cx.call(getattr, [value, name], {}) for name in annotations.field_names(cls) if is_own
    }


def _tensor(rows: int, row: Declared, *, is_bounded: bool) -> TensorType:
    if isinstance(row, TensorType):
        return TensorType((rows, *row.shape), row.element, is_bounded)
    return TensorType((rows,), row, is_bounded)


def _infer_array(cx: Context, value: Record) -> TensorType:
    if masks.is_selection(value):
        whole = _infer(cx, value.fields["rows"])
        return TensorType(whole.shape, whole.element, is_bounded=True)
    rows = value.fields["_held"][0].shape[0]
    return _tensor(rows, value.fields["_type"], is_bounded=_varies(cx, value))


def _are_integers(cx: Context, value: Value) -> bool:
    """Whether nested lists and plain tuples hold only integers, and so make an array."""
    found = sequences.held(cx, value)
    if isinstance(found, Columns):
        return _are_integers(cx, found.tree)
    if isinstance(found, Packed):
        return not any(isinstance(tag, enum.EnumMeta) for tag in found.kind.tags)
    if isinstance(found, list | range) or type(found) is tuple:
        return all(_are_integers(cx, item) for item in found)
    return arrays.is_array(value) or (scalars.is_scalar(value) and not enums.enum_of(value))


def _infer_list(cx: Context, value: Value) -> TensorType:
    found = sequences.held(cx, value)
    items = sequences.places(found)
    form = (
        forms.Fixed(packing.item(cx, items, 0), cx.state)
        if isinstance(items, columns.Long)
        else forms.join_all([forms.Fixed(item, cx.state) for item in items])
    )
    # Only the kinds of this item are read, so its leaves need no values.
    restore = cx.checkpoint()
    sample = merging.usable(merging.rebuild(cx, form, itertools.repeat("")), "an item of this list")
    row = _infer_integers(cx, sample) if _are_integers(cx, sample) else _infer(cx, sample)
    restore()
    return _tensor(len(items), row, is_bounded=_varies(cx, value))


def _infer_integers(cx: Context, value: Value) -> IntegerType | TensorType:
    if arrays.is_array(value):
        array = arrays.view(cx, value)
        shape, kind = array.shape, Kind.of(array.type)
    else:
        shape, found = arrays.survey(cx, value)
        kind = Kind.union(case for each in found for case in each.cases)
    if 0 in shape:
        raise Refusal("a result cannot be empty")
    element = BOOL if kind.is_truth else kind.span.narrowest if kind.tags == [int] else kind.carrier
    return TensorType(shape, element) if shape else element
