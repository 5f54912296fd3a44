"""Attributes, and calls of methods."""

import datetime
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from types import BuiltinMethodType, MethodType, MethodWrapperType
from typing import Any

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission.context import Context, changes_constant
from scytale.frontends.python.library import instances, lists, numeric, numpy_calls, purity
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import (
    OBJECTS,
    SYMBOLS,
    Array,
    List,
    Method,
    Record,
    Scalar,
    Value,
    describe,
)
from scytale.frontends.python.operations import (
    arrays,
    constants,
    masks,
    objects,
    real_values,
    scalars,
)
from scytale.frontends.python.prelude import enums


def attribute(cx: Context, owner: Value, name: str) -> Value:
    owner = objects.present(cx, owner)
    if isinstance(owner, Array) and name in numpy_calls.ARRAY_ATTRIBUTES:
        return numpy_calls.ARRAY_ATTRIBUTES[name](cx, owner)
    if real_values.is_real(owner) or masks.is_selection(owner):
        return numeric.attribute(cx, owner, name)
    if isinstance(owner, Record) and owner.cls is instances.Super:
        return instances.inherited(cx, owner, name)
    if isinstance(owner, OBJECTS):
        return objects.attribute(cx, owner, name)
    if classes.is_named_tuple(type(owner)) and name not in lists.TUPLE_METHODS:
        if name in instances.NAMED_TUPLE_METHODS:
            return Method(owner, name, instances.NAMED_TUPLE_METHODS[name])
        return objects.attribute(cx, owner, name)
    if isinstance(owner, slice) and name in ("start", "stop", "step"):
        return getattr(owner, name)
    if isinstance(owner, Scalar) and enums.enum_of(owner) and not hasattr(int, name):
        return enums.attribute(cx, owner, name)
    if isinstance(owner, SYMBOLS):
        is_supported = name in _methods(owner)
        if not is_supported and not (isinstance(owner, Array) and cx.is_known(owner)):
            raise Refusal(f"'.{name}' is not supported on {describe(owner)}")
        return Method(owner, name)
    if name not in getattr(owner, "__dict__", ()) and not isinstance(owner, type):
        own = objects.method(cx, owner, name)
        if own and classes.is_users(own.function):
            return own
    if isinstance(owner, (*purity.IMMUTABLE, *purity.CONTAINERS)):
        found = attempt(getattr, owner, name)
        if isinstance(
            found, BuiltinMethodType | MethodType | MethodWrapperType | functools.partial
        ):
            return Method(owner, name)
        if not cx.outside.is_opaque(owner):
            return found
    return attempt(cx.outside.attribute, owner, name)


def _methods(receiver: Value) -> Mapping[str, Callable[..., Value]]:
    if arrays.is_array(receiver):
        return numpy_calls.ARRAY_METHODS
    if isinstance(receiver, List | list):
        return lists.METHODS
    if isinstance(receiver, tuple):
        return lists.TUPLE_METHODS
    return numpy_calls.SCALAR_METHODS if scalars.is_scalar(receiver) else {}


def call_method(
    cx: Context, method: Method, given: Sequence[Value], options: dict[str, Value]
) -> Value:
    receiver, name = method.receiver, method.name
    if method.function is not None:
        return cx.call(method.function, [receiver, *given], options)
    if (result := numeric.call_method(cx, receiver, name, given, options)) is not NotImplemented:
        return result
    handler = _methods(receiver).get(name)
    if isinstance(receiver, purity.CONTAINERS) and purity.changes_container(name):
        raise changes_constant()
    if isinstance(receiver, datetime.date) and name in ("now", "today", "utcnow"):
        raise Refusal(f"'.{name}' reads the clock; pass the date as an argument")
    keeps_identity = isinstance(receiver, List | list) and name not in lists.TUPLE_METHODS
    keeps_identity |= name == "transpose" and handler is not None
    keeps_identity |= name == "copy" and isinstance(receiver, dict | set)
    if not handler:
        given = listed(cx, given)
    if not keeps_identity and cx.is_known((receiver, *given, *options.values())):
        return constants.compute(cx, _unbound(name), receiver, *given, **options)
    if handler is None:
        if isinstance(lifted := classes.lift(receiver), Record):
            return cx.call(objects.attribute(cx, lifted, name), given, options)
        raise Refusal(f"'.{name}' is not supported on values that depend on an argument")
    if isinstance(receiver, Scalar) and name != "bit_count" and int in receiver.kind.tags:
        raise Refusal(f"this may be a Python int, which has no '.{name}'; cast it")
    return handle(cx, f"'.{name}'", handler, [receiver, *given], options)


def listed(cx: Context, given: Sequence[Value]) -> list[Value]:
    """Makes lists of iterators, whose items may turn out to be known."""
    return [lists.list_(cx, x) if iteration.is_iterator(x) else x for x in given]


@functools.cache
def _unbound(method: str) -> Callable[..., Any]:
    return lambda owner, /, *given, **options: getattr(owner, method)(*given, **options)


def handle(
    cx: Context,
    name: str,
    handler: Callable[..., Value],
    given: Sequence[Value],
    options: dict[str, Value],
) -> Value:
    """Calls what stands in for a built-in function, if it takes these arguments."""
    try:
        _signature(handler).bind(cx, *given, **options)
    except TypeError as error:
        raise Refusal(f"{name} is not supported with these arguments: {error}") from None
    return handler(cx, *given, **options)


_signature = functools.lru_cache(maxsize=256)(inspect.signature)
