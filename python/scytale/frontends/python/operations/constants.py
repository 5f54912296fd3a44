"""Work on values that are known when compiling, which Python itself does."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes, formats
from scytale.frontends.python.model.integers import OddWidth
from scytale.frontends.python.model.refusal import Failure, Refusal, attempt
from scytale.frontends.python.model.symbols import (
    Array,
    List,
    Record,
    Rounds,
    Value,
)
from scytale.frontends.python.operations import arrays, layouts, real_values, tensors


def require(cx: Context, value: Value, what: str) -> Any:
    """A value that must be known, as a Python object."""
    if not cx.is_known(value):
        raise Refusal(f"{what} must be known when compiling, so it cannot depend on an argument")
    for part in _parts(cx, value):
        if cx.outside.is_opaque(part):
            cx.outside.watch_whole(part)
    return _freeze(cx, value, [])


def _parts(cx: Context, value: Value) -> Iterator[Any]:
    """The Python objects that a known value is made of."""
    if isinstance(value, List) or type(value) is tuple:
        for item in cx.load(value) if isinstance(value, List) else value:
            yield from _parts(cx, item)
    elif not isinstance(value, Array | Record):
        yield value


def _may_change(cx: Context, arguments: tuple[Value, ...]) -> bool:
    """Whether the same arguments could give another result later. A string may name a file."""
    return any(isinstance(x, str) or cx.outside.is_opaque(x) for x in _parts(cx, arguments))


def ask(cx: Context, function: Callable[..., Any], /, *given: Any) -> Any:
    """Like `compute`, for Python objects, and with a result that stays outside the state."""
    if _may_change(cx, given):
        return attempt(cx.outside.ask, function, *given)
    return attempt(function, *given)


def _freeze(cx: Context, value: Value, frozen: list[tuple[Array, Any]]) -> Any:
    if isinstance(value, Array):
        frozen.append((value, value.type(arrays.known_elements(cx, value))))
        return frozen[-1][1]
    if isinstance(value, Record):
        fields = {name: _freeze(cx, field, frozen) for name, field in value.fields.items()}
        return _freeze(cx, real_values.restore(**fields), frozen)
    if isinstance(value, List):
        return [_freeze(cx, item, frozen) for item in cx.load(value)]
    if type(value) is tuple or classes.is_named_tuple(type(value)):
        return classes.make_tuple(type(value), [_freeze(cx, item, frozen) for item in value])
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


def compute(cx: Context, function: Callable[..., Any], /, *given: Value, **options: Value) -> Value:
    """Calls a function without side effects on known values."""
    frozen: list[tuple[Array, Any]] = []
    arguments = [_freeze(cx, value, frozen) for value in given]
    keywords = {name: _freeze(cx, value, frozen) for name, value in options.items()}
    for _, copy in frozen:
        _elements(copy).flags.writeable = False
    if _may_change(cx, (*given, *options.values())):
        function = functools.partial(cx.outside.ask, function)
    try:
        result = attempt(function, *arguments, **keywords)
    except Refusal as refusal:
        # For arrays, it means a wrong shape, or a write to the read-only copy.
        has_array = any(map(real_values.shape_of, (*given, *options.values())))
        if isinstance(refusal.__cause__, ValueError) and not has_array:
            raise Failure("value", str(refusal)) from None
        raise
    return _adopt(cx, result, frozen)


def _elements(array: Any) -> Any:
    return array.raw if isinstance(array, OddWidth) else array


def _adopt(cx: Context, result: Any, frozen: list[tuple[Array, Any]]) -> Value:
    """Moves the new lists and arrays of a result into the state."""
    if isinstance(result, Iterator):
        items: list[Any] = attempt(list, result)
        return Rounds(len(items), lambda at: _adopt(cx, items[require(cx, at, "this index")], []))
    if type(result) in (list, tuple):
        adopted = tuple(_adopt(cx, item, frozen) for item in result)
        return adopted if isinstance(result, tuple) else cx.new_list(adopted)
    if (real := formats.real_type_of(result)) and np.ndim(result):
        bits = _adopt(cx, formats.to_bits(result, real), frozen)
        return real_values.make(real, bits) if isinstance(bits, Array) else result
    if isinstance(result, np.ndarray) and result.dtype.names and result.flags.writeable:
        rows = classes.lift(result)
        if isinstance(rows, Record):
            held = tuple(arrays.allocate(cx, arrays.known_block(x)) for x in rows.fields["_held"])
            return Record(rows.cls, {**rows.fields, "_held": held})
    if not arrays.is_array(result):
        return result
    tensors.check_size(result.size)
    viewed = [old for old, copy in frozen if np.shares_memory(_elements(result), _elements(copy))]
    if not viewed and not _elements(result).flags.writeable:
        return result
    shared = frozenset(root for old in viewed for root in old.buffer.roots)
    return layouts.follow(arrays.allocate(cx, arrays.known_block(result), shared), [result])
