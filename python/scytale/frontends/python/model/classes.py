"""Answers questions about classes, and about the known objects that have them."""

import dataclasses
import enum
import functools
import sys
from types import FunctionType, ModuleType
from typing import Any

from scytale.frontends.python.model.intrinsics import OneOf, Optional, StandIn
from scytale.frontends.python.model.symbols import ABSENT, SYMBOLS, Record, Value

_LIBRARIES = (*sys.stdlib_module_names, "numpy", "pandas", "scipy", "scytale")


def package_of(code: Any) -> str:
    return str(getattr(code, "__module__", None) or "builtins").partition(".")[0]


def is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


@functools.lru_cache(maxsize=1024)
def is_users(code: type | FunctionType) -> bool:
    """Whether a class or a function is the user's own, and so is compiled from its source."""
    # `make_dataclass` leaves the name of a standard module on its classes.
    is_made = package_of(code) == "types" and dataclasses.is_dataclass(code)
    return is_made or package_of(code) not in _LIBRARIES


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def is_frozen(cls: type) -> bool:
    return issubclass(cls, StandIn) or getattr(_dataclass_options(cls), "frozen", False)


def _dataclass_options(cls: type) -> Any:
    return getattr(cls, "__dataclass_params__", None)


def is_generated(function: Any) -> bool:
    """Whether a method was written by `dataclass` or `namedtuple`, and so has no source."""
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return code is not None and code.co_filename == "<string>"


def has_own_state(cls: type) -> bool:
    """Whether all that an object of a class holds is in its attributes."""
    bases = cls.__mro__[:-1]
    is_plain = all(is_users(x) or package_of(x) in ("abc", "typing") for x in bases)
    return is_plain and bool(bases) and not issubclass(cls, enum.Enum)


def attribute_names(value: Any) -> list[str] | None:
    """Those that a known object of the user's holds. None for any other value."""
    cls: type = type(value)
    if isinstance(value, type | ModuleType) or not has_own_state(cls):
        return None
    slots = [getattr(base, "__slots__", ()) for base in cls.__mro__]
    named = [name for each in slots for name in ([each] if isinstance(each, str) else each)]
    names = [name for name in named if not name.startswith("__") and hasattr(value, name)]
    return [*names, *getattr(value, "__dict__", ())]


def lift(value: Value, like: Record | None = None) -> Value:
    """A known value as the Record that stands for its type, if there is one. Else it stays."""
    if like and like.cls is Optional:
        return as_optional(value)
    if isinstance(value, SYMBOLS):
        return value
    for stand_in in StandIn.every:
        if (record := stand_in.lift(value, like)) is not None:
            return record
    return value


def is_optional(value: Value) -> bool:
    return isinstance(value, Record) and value.cls is Optional


def as_optional(value: Value) -> Value:
    if is_optional(value):
        return value
    fields = (False, ABSENT) if value is None else (True, value)
    return Record(Optional, dict(zip(("present", "value"), fields, strict=True)))


def is_one_of(value: Value) -> bool:
    return isinstance(value, Record) and value.cls is OneOf


def alternatives(function: Value) -> tuple[Value, tuple[Value, ...]]:
    """Which of some functions it is, and those."""
    if is_one_of(function):
        return function.fields["number"], function.fields["functions"]
    return 0, (function,)


def make_tuple(cls: type, items: Any) -> Value:
    """A tuple, or a named one."""
    return tuple.__new__(cls, items) if is_named_tuple(cls) else tuple(items)
