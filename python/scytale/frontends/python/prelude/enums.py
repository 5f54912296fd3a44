"""The members of enums. One of an `IntEnum` is a Scalar, whose kind has the enum as its tag."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.intrinsics import StandIn, intrinsic
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.schema import codes, members
from scytale.frontends.python.model.symbols import ABSENT, Record, Scalar, Value
from scytale.frontends.python.operations import lookups, objects, scalars, sequences
from scytale.frontends.python.operations.sequences import Truth


def kind_of_codes(cls: Any) -> Kind:
    return Kind.of(cls if issubclass(cls, int) else int, Interval.around(codes(cls)))


def from_code(cls: Any, code: Value) -> Value:
    """The code has `kind_of_codes`."""
    return code if issubclass(cls, int) else Record(Member, {"_enum": cls, "_code": code})


def enum_of(value: Value) -> Any:
    """The enum of which a value is a member on every path, or None."""
    if isinstance(value, Scalar):
        cls: Any = value.kind.tags[0] if len(value.kind.tags) == 1 else None
    else:
        cls = objects.python_type(value)
    return cls if isinstance(cls, enum.EnumMeta) else None


def code_of(value: Value) -> Value:
    value = classes.lift(value)
    return value.fields["_code"] if isinstance(value, Record) else value


def is_identical(cx: Context, a: Value, b: Value) -> Truth:
    if enum_of(a) is not enum_of(b):
        return False
    return sequences.as_truth(cx, scalars.compare(cx, "equal", code_of(a), code_of(b)))


def attribute(cx: Context, member: Value, name: str) -> Value:
    cls = enum_of(member)
    found = objects.find(cx, list(filter(classes.is_users, cls.__mro__)), name)
    if objects.is_function(found) or type(found) in (property, staticmethod, classmethod):
        return objects.bind(cx, found, cls if isinstance(found, classmethod) else member, name)
    if issubclass(cls, str) and hasattr(str, name):
        return cx.call(getattr, [attribute(cx, member, "value"), name], {})
    values = [getattr(x, name, ABSENT) for x in members(cls)]
    if any(x is ABSENT or callable(x) for x in values):
        raise Refusal(f"'.{name}' is not supported on a member of {cls.__name__}")
    return lookups.get(cx, codes(cls), values, code_of(member))[1]


def from_value(cx: Context, cls: Any, value: Value, /) -> Value:
    """`cls(value)`"""
    if enum_of(value) is cls:
        return value
    if issubclass(cls, enum.Flag) or classes.is_users(cls._missing_.__func__):
        raise Refusal(f"{cls.__name__} makes members of its own, so this value must be known")
    found, member = lookups.get(cx, [x.value for x in members(cls)], members(cls), value)
    checks.require(cx, found, "value", f"the value is not a valid {cls.__name__}")
    return member


_attribute = intrinsic(attribute)


@dataclass(frozen=True, eq=False)
class Member(StandIn):
    _enum: Any
    _code: int

    key = "_code"

    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        if not isinstance(value, enum.Enum) or isinstance(value, int):
            return None
        every = members(type(value))
        if value not in every:
            raise Refusal(f"{value} joins flags, which only an IntFlag can do here")
        return Record(cls, {"_enum": type(value), "_code": every.index(value)})

    @classmethod
    def python_type(cls, record: Record) -> type:
        found = record.fields["_enum"]
        return found if isinstance(found, type) else enum.Enum

    def __getattr__(self, name: str) -> Any:
        return _attribute(self, name)

    def _is_mixed(self) -> bool:
        """Whether it is also a value of some type, as a member of a `StrEnum` is."""
        return self._enum._member_type_ is not object

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, Member) and other._enum is self._enum:
            return self._code == other._code
        return self.value == other if self._is_mixed() else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self.value < other if self._is_mixed() else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return self.value > other if self._is_mixed() else NotImplemented

    def __bool__(self) -> bool:
        return [bool(member) for member in _members(self._enum)][self._code]


_members = intrinsic(lambda cx, cls: tuple(members(cls)))
