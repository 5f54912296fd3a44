"""The Python classes of records and enums, of which a signature has only the names."""

import collections
import dataclasses
import enum
import functools
import keyword
from collections.abc import Callable, Sequence
from typing import Any

TUPLE = "tuple"
DICT = "dict"
STRUCTURED = "numpy.void"
"""The type names of the records that have no class of their own."""
TABLE = "scytale.Table"
"""That of a `Table`, before its capacity in brackets."""

_Key = tuple[str, tuple[str, ...]]
_registered: dict[_Key, Any] = {}


def register(cls: Any) -> None:
    """Has results of this dataclass, named tuple or enum come back as it.

    It replaces an earlier class that has the same name and the same fields or members.
    """
    if issubclass(cls, enum.Enum):
        names = [member.name for member in cls]
    elif dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
    else:
        names = cls._fields
    _registered[cls.__name__, tuple(names)] = cls


def member_of(name: str, members: Sequence[str]) -> Callable[[str], Any]:
    """What turns a name into an enum's member. It stays a name if the class is unknown here."""
    cls = _registered.get((name, tuple(members)))
    return cls.__members__.__getitem__ if cls and issubclass(cls, enum.Enum) else str


def record_of(name: str, fields: Sequence[str]) -> Callable[[Sequence[Any]], Any]:
    """What makes a record of its fields' values: a named tuple, if the class is unknown here."""
    if name == TUPLE:
        return tuple
    if name == DICT:
        return lambda values: dict(zip(fields, values, strict=True))
    cls = _registered.get((name, tuple(fields)))
    if cls is None or issubclass(cls, enum.Enum):
        return functools.partial(_stand_in, name, tuple(fields))
    if dataclasses.is_dataclass(cls):
        return functools.partial(restore, cls, fields)
    return functools.partial(tuple.__new__, cls)


def restore(cls: Any, fields: Sequence[str], values: Sequence[Any]) -> Any:
    """As in unpickling, and as in a circuit, `__post_init__` does not run again."""
    record = object.__new__(cls)
    for field, value in zip(fields, values, strict=True):
        object.__setattr__(record, field, value)
    return record


def _stand_in(name: str, fields: tuple[str, ...], values: Sequence[Any]) -> Any:
    return _stand_in_class(name, fields)(*values)


@functools.cache
def _stand_in_class(name: str, fields: tuple[str, ...]) -> Any:
    title = name if name.isidentifier() and not keyword.iskeyword(name) else "Record"
    base = collections.namedtuple(title, fields, rename=True)  # type: ignore[misc]

    def reduce(record: tuple[Any, ...]) -> tuple[Any, ...]:
        return _stand_in, (name, fields, tuple(record))

    return type(title, (base,), {"__slots__": (), "__reduce__": reduce})
