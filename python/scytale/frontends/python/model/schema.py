"""The types of arguments and results, the ports that carry them, and their values in Python."""

import dataclasses
import datetime
import enum
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from scytale.frontends.python.model import formats
from scytale.frontends.python.model.integers import BOOL, IntegerType, from_dtype
from scytale.frontends.python.model.kinds import Interval
from scytale.frontends.python.model.types import TensorType, holds_numbers
from scytale.values import classes, encodings
from scytale.values.annotations import DATE_WIDTH, TextType
from scytale.values.fixed import FixedType
from scytale.values.perfect_hash import slot_bits
from scytale.values.signature import Port

BYTE = IntegerType(8, signed=False)
ROW_COUNT = IntegerType(32, signed=False)

Declared: TypeAlias = Any
"""A leaf, a TensorType or a RecordType; or for several results, a tuple of these.

A leaf is an IntegerType, a real type, a TextType, `datetime.date` or an enum.
"""


class Field(NamedTuple):
    name: str
    type: Declared
    secret: bool = False


@dataclass(frozen=True)
class RecordType:
    cls: Any
    """A dataclass, a named tuple, `tuple`, `dict`, or a structured dtype."""
    fields: tuple[Field, ...]

    def __repr__(self) -> str:
        return str(self.cls) if self.is_structured else self.name

    @property
    def is_structured(self) -> bool:
        return isinstance(self.cls, np.dtype)

    @property
    def name(self) -> str:
        return classes.STRUCTURED if self.is_structured else self.cls.__name__


@dataclass(frozen=True, repr=False)
class TableType(RecordType):
    """A dict, as the arrays of `values.hash_table`."""

    key: Declared
    value: Declared
    capacity: int

    @classmethod
    def of(cls, key: Declared, value: Declared, capacity: int) -> "TableType":
        index = IntegerType(slot_bits(capacity), signed=False)
        ports = (carrier.port for carrier in carriers("", key, secret=False))
        key_bytes = sum((port.width + 7) // 8 * math.prod(port.shape) for port in ports)
        slot = RecordType(tuple, (Field("used", BOOL), Field("key", key), Field("value", value)))
        fields = (
            Field("size", ROW_COUNT),
            Field("weights", TensorType((key_bytes,), IntegerType(64, signed=False))),
            Field("displacements", TensorType((1 << index.width,), index)),
            Field("slots", TensorType((1 << index.width,), slot)),
        )
        return cls(dict, fields, key, value, capacity)

    @property
    def name(self) -> str:
        return f"{classes.TABLE}[{self.capacity}]"


def name_of(declared: Declared) -> str:
    real = formats.as_real_type(declared)
    return formats.name_of(real) if real else str(getattr(declared, "__name__", declared))


def members(cls: Any) -> list[Any]:
    """Those of an enum, without their aliases."""
    return list(dict.fromkeys(cls.__members__.values()))


def codes(cls: Any) -> list[int]:
    """What stands for each member: its value if it computes as that, or else its place."""
    return [int(x) if isinstance(x, int) else at for at, x in enumerate(members(cls))]


def storage(leaf: Declared) -> tuple[IntegerType, tuple[int, ...]]:
    """The integers that hold one value of a leaf, and their shape."""
    if isinstance(leaf, TextType):
        return BYTE, (leaf.size,)
    if isinstance(leaf, enum.EnumMeta):
        return Interval.around(codes(leaf)).narrowest, ()
    if leaf is datetime.date:
        return IntegerType(DATE_WIDTH, signed=False), ()
    return leaf if isinstance(leaf, IntegerType) else formats.bits_type(leaf), ()


def _encoding(leaf: Declared) -> encodings.Encoding | None:
    if isinstance(leaf, IntegerType):
        return None
    if isinstance(leaf, TextType):
        return (encodings.Text if leaf.is_text else encodings.Binary)(leaf.capacity)
    if isinstance(leaf, FixedType):
        return encodings.FixedPoint(leaf.fraction_bits)
    if not isinstance(leaf, enum.EnumMeta):
        return encodings.Date() if leaf is datetime.date else encodings.Float()
    names = tuple(x.name for x in members(leaf))
    if issubclass(leaf, int):
        return encodings.Enumeration(leaf.__name__, names, codes=tuple(codes(leaf)))
    are_texts = all(isinstance(x.value, str | int) for x in members(leaf))
    values = tuple(str(x.value) for x in members(leaf)) if are_texts else ()
    return encodings.Enumeration(leaf.__name__, names, values=values)


class Carrier(NamedTuple):
    """A port, and the leaf whose values it holds."""

    port: Port
    leaf: Declared


def carriers(name: str, declared: Declared, *, secret: bool) -> list[Carrier]:
    """A port for each leaf, in order. A table's row count comes first."""

    def walk(type: Declared, at: Port) -> Iterator[Carrier]:
        if isinstance(type, TensorType):
            steps = len(type.shape) if isinstance(type.element, RecordType) else type.is_bounded
            label, path = at.name + "[]" * steps, at.path + (None,) * steps
            inner = dataclasses.replace(at, name=label, path=path, shape=at.shape + type.shape)
            yield from walk(type.element, inner)
        elif isinstance(type, RecordType):
            for field in type.fields:
                inner = dataclasses.replace(
                    at,
                    name=f"{at.name}.{field.name}",
                    path=(*at.path, field.name),
                    records=(*at.records, type.name),
                    secret=at.secret or field.secret,
                )
                yield from walk(field.type, inner)
        else:
            element, shape = storage(type)
            sign: Literal["signed", "unsigned"] = "signed" if element.signed else "unsigned"
            path = at.path if len(at.path) > 1 else ()
            port = Port(
                at.name,
                element.width,
                sign,
                at.shape + shape,
                at.secret,
                path,
                _encoding(type),
                at.records,
            )
            yield Carrier(port, type)

    found = list(walk(declared, Port(name, 0, "unsigned", (), secret, (name,))))
    if not is_bounded(declared):
        return found
    count = Port(
        f"len({name})", ROW_COUNT.width, "unsigned", (), False, (name,), encodings.RowCount()
    )
    return [Carrier(count, ROW_COUNT), *found]


def is_bounded(declared: Declared) -> bool:
    return isinstance(declared, TensorType) and declared.is_bounded


def several(declared: Declared) -> list[Declared]:
    """The results that a return annotation stands for."""
    return (
        [x for each in declared for x in several(each)] if type(declared) is tuple else [declared]
    )


def cast(declared: Declared, value: Any) -> Any:
    """A copy of a value in plain Python, in which every number has its declared type."""
    if type(declared) is tuple:
        if not isinstance(value, tuple) or len(value) != len(declared):
            raise TypeError(f"expected a tuple of {len(declared)}")
        return tuple(map(cast, declared, value))
    if isinstance(declared, TableType):
        return {key: cast(declared.value, each) for key, each in value.items()}
    if isinstance(declared, TensorType):
        return _cast_tensor(declared, value)
    if isinstance(declared, RecordType):
        return _cast_record(declared, value)
    if declared is datetime.date or isinstance(declared, enum.EnumMeta):
        value = value.item() if isinstance(value, np.datetime64) else value
        if not isinstance(value, declared):
            raise TypeError(f"expected a {declared.__name__}, not {type(value).__name__}")
        return value
    return declared(value)


def _cast_tensor(declared: TensorType, value: Any) -> Any:
    (rows, *inner), element = declared.shape, declared.element
    if holds_numbers(declared) and not declared.is_bounded and not isinstance(value, list):
        return declared(value)
    if len(value) > rows or (len(value) < rows and not declared.is_bounded):
        raise ValueError(f"{len(value)} rows do not fit {declared}")
    if holds_numbers(declared):
        return TensorType((len(value), *inner), element)(value if len(value) else 0)
    if isinstance(element, RecordType) and element.is_structured:
        if not isinstance(value, np.ndarray):
            row = TensorType(tuple(inner), element) if inner else element
            value = [cast(row, each) for each in value]
        return np.array(value, element.cls).reshape(len(value), *inner)
    return [cast(TensorType(tuple(inner), element) if inner else element, row) for row in value]


def _cast_record(declared: RecordType, value: Any) -> Any:
    cls, names = declared.cls, [field.name for field in declared.fields]
    if isinstance(value, Mapping):
        given = [value[name] for name in names]
    elif isinstance(value, tuple | list | np.void):
        given = list(value)  # type: ignore[arg-type]
    else:
        given = [getattr(value, name) for name in names]
    parts = [cast(field.type, x) for field, x in zip(declared.fields, given, strict=True)]
    if declared.is_structured:
        return np.array(tuple(parts), cls)[()]
    if cls is dict:
        return dict(zip(names, parts, strict=True))
    if issubclass(cls, tuple):
        return tuple.__new__(cls, parts)
    return classes.restore(cls, names, parts)


def of_dtype(dtype: np.dtype[Any]) -> Declared | None:
    """None if it holds what no port can."""
    if dtype.subdtype:
        element = of_dtype(dtype.subdtype[0])
        return element and TensorType(dtype.subdtype[1], element)
    if dtype.names:
        fields = tuple(Field(name, of_dtype(dtype[name])) for name in dtype.names)
        return RecordType(dtype, fields) if all(field.type for field in fields) else None
    if dtype.kind in "SU" and dtype.itemsize:
        is_text = dtype.kind == "U"
        return TextType(dtype.itemsize // np.dtype(f"{dtype.kind}1").itemsize, is_text)
    if dtype == np.dtype("datetime64[D]"):
        return datetime.date
    return from_dtype(dtype) or formats.as_real_type(dtype)
