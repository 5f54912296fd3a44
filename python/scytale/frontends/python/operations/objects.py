"""The attributes and the special methods of objects, found as Python finds them."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Sequence
from types import FunctionType, MemberDescriptorType
from typing import Any

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context, changes_constant
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.intrinsics import Intrinsic, Optional, StandIn
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import (
    ABSENT,
    CONSTANT_ROOT,
    OBJECTS,
    SYMBOLS,
    Array,
    Instance,
    Method,
    Record,
    Row,
    Scalar,
    Table,
    Value,
    describe,
)
from scytale.frontends.python.operations import columns, merging, packing, scalars, sequences
from scytale.frontends.python.operations.sequences import Truth
from scytale.frontends.python.source.bounds import Bounded

CACHED = type(functools.lru_cache(len))
_REFLECTED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


def class_of(value: Value) -> type | None:
    """The class of a value whose methods are compiled: the user's own, or a stand-in."""
    if isinstance(value, OBJECTS):
        return value.cls
    cls: type = type(value)
    return cls if classes.is_users(cls) else None


def python_type(value: Value) -> type:
    cls = class_of(value) or type(value)
    return cls.python_type(value) if isinstance(value, Record) and issubclass(cls, StandIn) else cls


def present(cx: Context, value: Value) -> Value:
    """A value that is used as more than None. The call fails if it is None."""
    if not classes.is_optional(value):
        return value
    checks.require(cx, value.fields["present"], "value", "a value that is used here is None")
    return value.fields["value"]


def find(cx: Context, bases: Sequence[type], name: str) -> Value:
    """What the first of some classes to have a name has under it, or ABSENT."""
    for base in bases:
        if name in vars(base):
            if not classes.is_users(base):
                return vars(base)[name]
            return cx.outside.read(bases[0], f"{base.__qualname__}.{name}", _getter(base, name))
    return ABSENT


def _getter(cls: type, name: str) -> Callable[[], Any]:
    return lambda: vars(cls)[name]


def _look_up(cx: Context, value: Value, name: str) -> Value:
    cls = class_of(value)
    if cls is None:
        return ABSENT
    if issubclass(cls, StandIn):
        # An enum may have methods of its own.
        found = find(cx, list(filter(classes.is_users, python_type(value).__mro__)), name)
        function = getattr(found, "fget", None) or getattr(found, "__func__", found)
        if isinstance(function, FunctionType) and classes.is_users(function):
            return found
    return find(cx, cls.__mro__, name)


def is_function(value: Value) -> bool:
    return isinstance(value, FunctionType | Intrinsic | Bounded | CACHED)


def bind(cx: Context, found: Value, owner: Value, name: str) -> Value:
    """What an attribute of a class is for one of its objects."""
    if isinstance(found, staticmethod):
        return found.__func__
    if isinstance(found, classmethod):
        return Method(
            owner if isinstance(owner, type) else python_type(owner), name, found.__func__
        )
    if isinstance(found, property):
        return cx.call(found.fget, [owner], {})
    if isinstance(found, functools.cached_property):
        value = cx.call(found.func, [owner], {})
        if not isinstance(owner, Record):
            set_field(cx, owner, name, value)
        return value
    if is_function(found):
        return Method(owner, name, found)
    if hasattr(type(found), "__get__"):
        raise Refusal(f"'.{name}' is not supported on {describe(owner)}")
    return found


def method(cx: Context, value: Value, name: str) -> Method | None:
    """One that is compiled, as those of built-in classes are not."""
    found = _look_up(cx, value, name)
    if classes.is_generated(found):
        found = _GENERATED.get(name)
    return Method(value, name, found) if is_function(found) else None


def compared_fields(cx: Context, value: Value) -> tuple[Value, ...]:
    """Those by which a dataclass compares."""
    declared = dataclasses.fields(python_type(value))
    return tuple(attribute(cx, value, field.name) for field in declared if field.compare)


def _comparison(function: Callable[[Any, Any], Any]) -> Intrinsic:
    def compare(cx: Context, a: Value, b: Value) -> Value:
        if python_type(a) is not python_type(b):
            return NotImplemented
        return cx.call(function, [compared_fields(cx, x) for x in (a, b)], {})

    return Intrinsic(compare)


_GENERATED = {f"__{name}__": _comparison(getattr(operator, name)) for name in _REFLECTED}


def _field(cx: Context, owner: Value, name: str) -> Value:
    if isinstance(owner, tuple):
        names: Sequence[str] = getattr(owner, "_fields", ())
        return owner[names.index(name)] if name in names else ABSENT
    if not isinstance(owner, Row):
        fields = columns.fields_of(cx, owner) or {}
        return fields.get(name, ABSENT)
    if isinstance(owner.among, Table):
        return packing.row_of(cx, cx.held(owner.among).fields.get(name, ABSENT), owner.at)
    every = [_field(cx, each, name) for each in owner.among]
    if any(value is ABSENT for value in every):
        return ABSENT
    return merging.usable(merging.choose(cx, owner.at, every), f"'.{name}'")


def attribute(cx: Context, owner: Value, name: str) -> Value:
    found = _look_up(cx, owner, name)
    if not isinstance(found, property) and (value := _field(cx, owner, name)) is not ABSENT:
        return value
    if name == "__class__":
        return python_type(owner)
    if found is not ABSENT and not isinstance(found, MemberDescriptorType):
        return bind(cx, found, owner, name)
    if fallback := method(cx, owner, "__getattr__"):
        return cx.call(fallback, [name], {})
    if classes.is_users(python_type(owner)):
        raise Refusal(f"{describe(owner)} has no attribute '{name}'")
    raise Refusal(f"'.{name}' is not supported on {describe(owner)}")


def set_attribute(cx: Context, owner: Value, name: str, value: Value) -> None:
    found = _look_up(cx, owner, name)
    if isinstance(found, property) and found.fset:
        cx.call(found.fset, [owner, value], {})
    elif not isinstance(owner, (*SYMBOLS, tuple)):
        raise changes_constant()
    elif (
        isinstance(found, property)
        or not isinstance(owner, Instance | Row)
        or (classes.is_frozen(owner.cls) and not issubclass(owner.cls, StandIn))
    ):
        raise Refusal(f"'.{name}' of {describe(owner)} cannot be set")
    elif setter := method(cx, owner, "__setattr__"):
        cx.call(setter, [name, value], {})
    else:
        set_field(cx, owner, name, value)


def set_field(cx: Context, owner: Value, name: str, value: Value) -> None:
    if not isinstance(owner, Instance | Row):
        raise changes_constant()
    if isinstance(owner, Instance):
        cx.store(owner, Record(owner.cls, {**cx.held(owner).fields, name: value}))
    elif _field(cx, owner, name) is ABSENT:
        raise Refusal(f"this is one of several objects, which cannot gain an attribute '{name}'")
    elif isinstance(owner.among, Table):
        fields = cx.held(owner.among).fields
        column = columns.put_field(cx, fields[name], owner.at, value)
        cx.store(owner.among, Record(owner.cls, {**fields, name: column}))
    else:
        for number, each in enumerate(owner.among):
            hit = sequences.as_truth(cx, scalars.compare(cx, "equal", owner.at, number))
            old = _field(cx, each, name)
            set_field(cx, each, name, merging.either(cx, hit, value, old, f"'.{name}'"))


def truth(cx: Context, value: Value) -> Truth | None:
    """`bool(value)`, or None for what has no say in that."""
    if classes.is_optional(value):
        inner = functools.partial(cx.call, bool, [value.fields["value"]], {})
        test = sequences.as_truth(cx, value.fields["present"])
        return sequences.as_truth(cx, merging.branch(cx, test, inner, lambda: False))
    if found := method(cx, value, "__bool__") or method(cx, value, "__len__"):
        return sequences.as_truth(cx, cx.call(found, [], {}))
    return True if isinstance(value, OBJECTS) else None


def operate(cx: Context, function: Callable[..., Any], operands: Sequence[Value]) -> Value:
    """An operator, by the operands' special methods. NotImplemented if they have none."""
    if all(isinstance(x, Scalar | Array | int) for x in operands) or cx.is_known(tuple(operands)):
        return NotImplemented
    name = function.__name__.rstrip("_")
    if any(map(classes.is_optional, operands)):
        if name in ("eq", "ne"):
            equal = _optional_equals(cx, *operands)
            return equal if name == "eq" else sequences.negated(cx, equal)
        return cx.call(function, [present(cx, x) for x in operands], {})
    lifted = [classes.lift(x) for x in operands]
    result = _dispatch(cx, name, lifted)
    if result is NotImplemented and name == "ne":
        result = _dispatch(cx, "eq", lifted)
        if result is not NotImplemented:
            return sequences.negated(cx, cx.call(bool, [result], {}))
    is_foreign = any(isinstance(x, OBJECTS) or x is None for x in lifted)
    if result is not NotImplemented or not is_foreign:
        return result
    if name in ("eq", "ne") and not any(isinstance(x, Array) for x in operands):
        identical = is_identical(cx, *operands)
        return identical if name == "eq" else sequences.negated(cx, identical)
    raise Refusal(f"__{name}__ is not supported for {' and '.join(map(describe, lifted))}")


def _dispatch(cx: Context, name: str, operands: Sequence[Value]) -> Value:
    tries = [(name, operands)]
    if len(operands) == 2:
        tries.append((_REFLECTED.get(name, f"r{name}"), operands[::-1]))
        first, second = map(class_of, operands)
        if first and second and first is not second and issubclass(second, first):
            own = [_look_up(cx, x, f"__{tries[1][0]}__") for x in operands]
            if name in _REFLECTED or own[0] is not own[1]:
                tries.reverse()
    for special, (receiver, *rest) in tries:
        found = method(cx, receiver, f"__{special}__")
        if found and (result := cx.call(found, rest, {})) is not NotImplemented:
            return result
    return NotImplemented


def _optional_equals(cx: Context, a: Value, b: Value) -> Value:
    if not classes.is_optional(a):
        a, b = b, a

    def equals(value: Value) -> Value:
        return cx.call(bool, [cx.call(operator.eq, [value, b], {})], {})

    test = sequences.as_truth(cx, a.fields["present"])
    return merging.branch(cx, test, lambda: equals(a.fields["value"]), lambda: equals(None))


def is_identical(cx: Context, a: Value, b: Value) -> Truth:
    """`a is b`, where Python's answer does not depend on how it allocates."""
    for own, other in ((a, b), (b, a)):
        if classes.is_optional(own) and other is None:
            return sequences.negated(cx, own.fields["present"])
    if any(x is None or x is NotImplemented or x is ... or isinstance(x, type) for x in (a, b)):
        return a is b
    first, second = (python_type(classes.lift(x)) for x in (a, b))
    is_object = any(class_of(classes.lift(x)) for x in (a, b))
    if is_object and first is not second and Optional not in (first, second):
        return False
    if cx.is_known((a, b)) and (is_object or first is second is bool):
        return a is b
    if isinstance(a, Instance) and isinstance(b, Instance) and (a is b or not a.roots & b.roots):
        return a is b
    if isinstance(a, Row) and isinstance(b, Row) and a.among == b.among and _are_distinct(a.among):
        return sequences.as_truth(cx, scalars.compare(cx, "equal", a.at, b.at))
    raise Refusal("which object this is cannot be told here; compare values, with '=='")


def _are_distinct(among: Table | tuple[Instance, ...]) -> bool:
    if isinstance(among, Table):
        return CONSTANT_ROOT not in among.roots
    roots = [root for each in among for root in each.roots]
    return len(set(roots)) == len(roots)
