"""Calls and attributes. Every helper function is inlined."""

import ast
import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from scytale.frontends.python import (
    arrays,
    builtin_calls,
    constants,
    merging,
    numpy_calls,
    scalars,
    sources,
    statements,
    storing,
    syntax,
    types,
    wrapping,
)
from scytale.frontends.python.annotations import Declaration, Declared, parts
from scytale.frontends.python.bounds import Bounded
from scytale.frontends.python.context import Context, changes_constant
from scytale.frontends.python.odd_widths import OddWidth
from scytale.frontends.python.refusal import Refusal, TooLarge, attempt
from scytale.frontends.python.symbols import (
    ABSENT,
    SYMBOLS,
    Array,
    Closure,
    Frame,
    Generator,
    List,
    Method,
    Rounds,
    Scalar,
    Value,
    Variable,
)
from scytale.frontends.python.types import IntegerType, TensorType

_MAX_CALL_DEPTH = 100
_PURE_BUILTINS = (round, float, str, ord, chr, bin, hex, bytes, slice, frozenset, dict)
_IMPURE_NUMPY = (np.empty, np.empty_like, np.ndarray, np.load, np.save, np.seterr)
_READ_ONLY_METHODS = ("get", "items", "keys", "values", "index", "count")
_IMMUTABLE = (int, float, str, bytes, tuple, range, frozenset, np.generic, np.ndarray, OddWidth)


def attribute(cx: Context, owner: Value, name: str) -> Value:
    if isinstance(owner, Array) and name in numpy_calls.ARRAY_ATTRIBUTES:
        return numpy_calls.ARRAY_ATTRIBUTES[name](cx, owner)
    if isinstance(owner, SYMBOLS):
        is_supported = name in _methods(owner)
        if not is_supported and not (isinstance(owner, Array) and constants.is_known(cx, owner)):
            raise Refusal(f"'.{name}' is not supported on {constants.describe(owner)}")
        return Method(owner, name)
    if isinstance(owner, (*_IMMUTABLE, list, dict)):
        found = attempt(getattr, owner, name)
        if callable(found) and name != "dtype":
            return Method(owner, name)
        if not cx.outside.is_opaque(owner):
            return found
    return attempt(cx.outside.attribute, owner, name)


def _methods(receiver: Value) -> Mapping[str, Callable[..., Value]]:
    if arrays.is_array(receiver):
        return numpy_calls.ARRAY_METHODS
    if isinstance(receiver, List | list):
        return builtin_calls.LIST_METHODS
    return numpy_calls.SCALAR_METHODS if scalars.is_scalar(receiver) else {}


def call(cx: Context, callee: Value, given: Sequence[Value], options: dict[str, Value]) -> Value:
    if isinstance(callee, Method):
        return _call_method(cx, callee, given, options)
    if isinstance(callee, Closure):
        return _inline(cx, callee, given, options)
    if not callable(callee) or type(callee).__hash__ is None:
        raise Refusal(f"{constants.describe(callee)} cannot be called")
    name = _name(callee)
    is_known = constants.is_known(cx, (*given, *options.values()))
    if isinstance(callee, IntegerType | TensorType) or (
        callee is not bool and types.as_integer_type(callee)
    ):
        if is_known:
            return constants.compute(cx, callee, *given, **options)
        return _handle(cx, name, functools.partial(_cast, callee), given, options)

    handler = builtin_calls.FUNCTIONS.get(callee) or numpy_calls.FUNCTIONS.get(callee)
    keeps_identity = callee in builtin_calls.MOVE_ITEMS or (
        callee in numpy_calls.SHARE_MEMORY and any(isinstance(x, Array) for x in given)
    )
    if is_known and (handler or _is_pure(callee)) and not keeps_identity:
        return constants.compute(cx, callee, *given, **options)
    if handler:
        return _handle(cx, name, handler, given, options)
    if isinstance(callee, functools.partial):
        keywords = cx.outside.attribute(callee, "keywords") | options
        return call(cx, callee.func, (*cx.outside.attribute(callee, "args"), *given), keywords)
    if _is_pure(callee):
        raise Refusal(f"{name} is not supported on values that depend on an argument")
    if isinstance(callee, Bounded):
        cx.outside.watch_definition(callee.function)
        closure = closure_of(callee.function, cx.outside.attribute(callee, "max_iter"))
        return _inline(cx, closure, given, options, callee.declaration)
    if isinstance(callee, FunctionType) and not callee.__module__.startswith("numpy"):
        cx.outside.watch_definition(callee)
        return _inline(cx, closure_of(callee, None), given, options)
    raise Refusal(f"{name} cannot be called in a compiled function")


def _name(callee: Any) -> str:
    name = getattr(callee, "__name__", None) or repr(callee)
    return f"np.{name}" if getattr(np, name, None) is callee else name


def _is_pure(callee: Any) -> bool:
    """Whether a function can be run once, when compiling, in place of each call."""
    name = getattr(callee, "__name__", "")
    if callee in _PURE_BUILTINS or getattr(math, name, None) is callee:
        return True
    return getattr(np, name, None) is callee and callee not in _IMPURE_NUMPY


def _cast(callee: Any, cx: Context, value: Value, /) -> Value:
    if isinstance(callee, TensorType):
        source = wrapping.accept(cx, arrays.cast(cx, value, callee.element))
        arrays.check_broadcast(arrays.shape_of(source), callee.shape)
        if arrays.shape_of(source) == callee.shape:
            return source
        return arrays.generate(
            cx, callee.shape, callee.element, lambda at: arrays.read(cx, source, at)
        )
    type = types.as_integer_type(callee)
    assert type is not None
    if callee is not type and isinstance(value, Scalar):
        arrays.check_fits(value, type)
    if callee is not type:
        storing.check_items(cx, value, type)
    return wrapping.accept(cx, arrays.cast(cx, value, type))


def _handle(
    cx: Context,
    name: str,
    handler: Callable[..., Value],
    given: Sequence[Value],
    options: dict[str, Value],
) -> Value:
    try:
        _signature(handler).bind(cx, *given, **options)
    except TypeError as error:
        raise Refusal(f"{name} is not supported with these arguments: {error}") from None
    return handler(cx, *given, **options)


_signature = functools.lru_cache(maxsize=256)(inspect.signature)


def _call_method(
    cx: Context, method: Method, given: Sequence[Value], options: dict[str, Value]
) -> Value:
    receiver, name = method.receiver, method.name
    handler = _methods(receiver).get(name)
    if isinstance(receiver, list | dict) and name not in (*_READ_ONLY_METHODS, "copy"):
        raise changes_constant()
    keeps_identity = isinstance(receiver, List | list) or name == "transpose"
    if not (handler and keeps_identity) and constants.is_known(
        cx, (receiver, *given, *options.values())
    ):
        return constants.compute(cx, _unbound(name), receiver, *given, **options)
    if handler is None:
        raise Refusal(f"'.{name}' is not supported on values that depend on an argument")
    if isinstance(receiver, Scalar) and name != "bit_count" and int in receiver.kind.tags:
        raise Refusal(f"this may be a Python int, which has no '.{name}'; cast it")
    return _handle(cx, f"'.{name}'", handler, [receiver, *given], options)


@functools.cache
def _unbound(method: str) -> Callable[..., Any]:
    return lambda owner, /, *given, **options: getattr(owner, method)(*given, **options)


def closure_of(function: FunctionType, max_iter: int | None) -> Closure:
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    return Closure(sources.find(function), Frame(function, frozenset(), None, max_iter), defaults)


def _inline(
    cx: Context,
    callee: Closure,
    given: Sequence[Value],
    options: dict[str, Value],
    declaration: Declaration | None = None,
) -> Value:
    for value in (*given, *options.values()):
        if isinstance(value, Generator) or (isinstance(value, Rounds) and value.is_iterator):
            raise Refusal("an iterator cannot be passed to a helper; make it a list")
    if cx.call_depth >= _MAX_CALL_DEPTH:
        raise TooLarge(
            f"calls nest more than {_MAX_CALL_DEPTH} deep; recursion must end by values that are "
            "known when compiling, so write this as a loop"
        )
    bound = attempt(syntax.signature(callee.node, callee.defaults).bind, *given, **options)
    bound.apply_defaults()
    for parameter in declaration.parameters if declaration else ():
        bound.arguments[parameter.name] = _cast(parameter.type, cx, bound.arguments[parameter.name])
    call_site = cx.builder.location
    cx.call_depth += 1
    try:
        result = run_function(cx, callee, bound.arguments)
        return convert_result(cx, result, declaration.result if declaration else None)
    except Refusal as refusal:
        if refusal.location:
            refusal.callers.append(call_site)
        raise
    finally:
        cx.call_depth -= 1


def convert_result(cx: Context, value: Value, declared: "Declared | None") -> Value:
    if declared is None:
        return value
    if isinstance(declared, tuple):
        if not isinstance(value, tuple) or len(value) != len(declared):
            raise Refusal(f"expected a tuple of {len(declared)}, not {constants.describe(value)}")
        return tuple(convert_result(cx, *pair) for pair in zip(value, declared, strict=True))
    element, shape = parts(declared)
    converted = wrapping.accept(cx, arrays.cast(cx, value, element))
    if arrays.shape_of(converted) != shape:
        raise Refusal(f"the result should be {declared}, but is {constants.describe(converted)}")
    return converted


def run_function(cx: Context, callee: Closure, arguments: Mapping[str, Value]) -> Value:
    node, outer = callee.node, callee.frame
    frame = Frame(outer.function, syntax.local_names(node), outer, outer.max_iter)
    with cx.inside(frame), cx.at(node):
        if node.args.kwarg:
            raise Refusal(f"'**{node.args.kwarg.arg}' is not supported")
        cx.state.slots |= {Variable(frame, name): value for name, value in arguments.items()}
        cx.state.slots[merging.result_of(cx)] = ABSENT
        body = node.body
        if isinstance(body, ast.expr):
            body = [ast.copy_location(ast.Return(body), body)]
        result = statements.run_body(cx, body)
        cx.state.slots.pop(merging.result_of(cx), None)
        cx.forget(frame, cx.state)
        return merging.usable(result, "what this function returns")
