"""Calls. Every helper function is inlined."""

import ast
import enum
import functools
import inspect
import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.interpreter import recursion, statements
from scytale.frontends.python.library import (
    attributes,
    builtin_calls,
    instances,
    numeric,
    numpy_calls,
    ports,
    purity,
    screening,
    tabulating,
)
from scytale.frontends.python.model import classes, schema, types
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.intrinsics import Intrinsic, StandIn
from scytale.frontends.python.model.refusal import Refusal, TooLarge, attempt
from scytale.frontends.python.model.symbols import (
    ABSENT,
    Array,
    Closure,
    Frame,
    Method,
    Record,
    Scalar,
    Value,
    Variable,
    describe,
)
from scytale.frontends.python.model.types import TensorType
from scytale.frontends.python.operations import (
    arrays,
    constants,
    indexing,
    merging,
    objects,
    sequences,
    storing,
    wrapping,
)
from scytale.frontends.python.prelude import encoding, enums, mappings, text
from scytale.frontends.python.source import definitions, syntax
from scytale.frontends.python.source.annotations import Declaration
from scytale.frontends.python.source.bounds import Bounded
from scytale.values.annotations import TextType

_MAX_CALL_DEPTH = 300


def call(cx: Context, callee: Value, given: Sequence[Value], options: dict[str, Value]) -> Value:
    callee = objects.present(cx, callee)
    if classes.is_one_of(callee):
        number, functions = classes.alternatives(callee)
        given = attributes.listed(cx, given)
        chosen = merging.each_way(
            cx, number, len(functions), lambda at: call(cx, functions[at], given, options)
        )
        return merging.usable(chosen, "what these functions return")
    if isinstance(callee, Method):
        return attributes.call_method(cx, callee, given, options)
    if isinstance(callee, Closure):
        return _inline(cx, callee, given, options)
    if isinstance(callee, Intrinsic):
        return attributes.handle(cx, _name(callee), callee.handler, given, options)
    if own := objects.method(cx, callee, "__call__"):
        return call(cx, own, given, options)
    if not callable(callee) or type(callee).__hash__ is None:
        raise Refusal(f"{describe(callee)} cannot be called")
    if isinstance(callee, enum.EnumMeta):
        if cx.is_known(tuple(given)):
            return constants.compute(cx, callee, *given, **options)
        return attributes.handle(cx, _name(callee), enums.from_value, [callee, *given], options)
    if isinstance(callee, TextType):
        kind = str if callee.is_text else bytes
        return call(cx, text.checked, [*given, callee.capacity, kind, str(callee)], options)
    if isinstance(callee, type) and (classes.is_users(callee) or issubclass(callee, StandIn)):
        return instances.construct(cx, callee, given, options)
    if (result := _call_library(cx, callee, given, options)) is not NotImplemented:
        return result
    if isinstance(callee, functools.partial):
        keywords = cx.outside.attribute(callee, "keywords") | options
        return call(cx, callee.func, (*cx.outside.attribute(callee, "args"), *given), keywords)
    if isinstance(callee, MethodType) and classes.is_users(callee.__func__):
        return call(cx, callee.__func__, (callee.__self__, *given), options)
    if isinstance(callee, Bounded):
        cx.outside.watch_definition(callee.function)
        closure = closure_of(callee.function, cx.outside.attribute(callee, "max_iter"))
        return _inline(cx, closure, given, options, callee.declaration)
    if isinstance(callee, objects.CACHED):
        return _call_cached(cx, callee, given, options)
    if isinstance(callee, FunctionType) and classes.package_of(callee) == "scytale":
        return _inline(cx, _prelude_closure(callee), given, options)
    if isinstance(callee, FunctionType) and classes.package_of(callee) != "numpy":
        cx.outside.watch_definition(callee)
        return _inline(cx, closure_of(callee, None), given, options)
    raise Refusal(f"{_name(callee)} cannot be called in a compiled function")


def _call_library(
    cx: Context, callee: Any, given: Sequence[Value], options: dict[str, Value]
) -> Value:
    """NotImplemented for what is neither a type, nor has a handler, nor is pure."""
    name = _name(callee)
    if callee not in builtin_calls.TAKE_NONE and numeric.may_take(callee):
        given = [objects.present(cx, value) for value in given]
    if own := numeric.find(cx, callee, given, options):
        return attributes.handle(cx, name, own, given, options)
    is_cast = isinstance(callee, IntegerType | TensorType) or (
        callee is not bool and types.as_integer_type(callee)
    )
    handler = builtin_calls.FUNCTIONS.get(callee) or numpy_calls.FUNCTIONS.get(callee)
    if isinstance(callee, operator.itemgetter | operator.attrgetter):
        return _get_parts(cx, callee, *given)
    if not is_cast and not handler:
        is_vectorized = isinstance(callee, np.vectorize) and screening.is_safe(cx, callee)
        if not purity.is_pure(callee) and not is_vectorized:
            return NotImplemented
        given = attributes.listed(cx, given)
    if callee not in builtin_calls.TAKE_NONE:
        given = [objects.present(cx, value) for value in given]
    is_known = cx.is_known((*given, *options.values()))
    if not is_known and (result := _ask_objects(cx, callee, given, options)) is not NotImplemented:
        return result
    keeps_identity = callee in builtin_calls.MOVE_ITEMS or (
        callee in numpy_calls.SHARE_MEMORY and any(isinstance(x, Array) for x in given)
    )
    if is_known and not keeps_identity:
        return constants.compute(cx, callee, *given, **options)
    if is_cast:
        return attributes.handle(cx, name, functools.partial(_cast, callee), given, options)
    if handler:
        return attributes.handle(cx, name, handler, given, options)
    owner = getattr(callee, "__objclass__", None)
    if owner and given and instances.is_instance(cx, given[0], owner) is True:
        # As in `key=str.lower`.
        return call(cx, attributes.attribute(cx, given[0], name), given[1:], options)
    return tabulating.call_library(cx, callee, name, given, options)


def _ask_objects(
    cx: Context, callee: Any, given: Sequence[Value], options: dict[str, Value]
) -> Value:
    """Lets the arguments do a function's work, as Python and NumPy do."""
    for special in builtin_calls.SPECIAL_METHODS.get(callee, ()) if given else ():
        own = objects.method(cx, given[0], special)
        if own and (result := call(cx, own, given[1:], options)) is not NotImplemented:
            return result
    if not isinstance(callee, np.ufunc) and classes.package_of(callee) != "numpy":
        return NotImplemented
    for value in (*given, *options.values()):
        for part in value if type(value) is tuple else [value]:
            if own := objects.method(cx, part, "__array_function__"):
                named = options if isinstance(own.function, Intrinsic) else _as_dict(cx, options)
                result = call(cx, own, [callee, tuple(given), named], {})
                if result is not NotImplemented:
                    return result
    return NotImplemented


def _as_dict(cx: Context, options: Mapping[str, Value]) -> Value:
    fields = {"_entries": cx.new_list(tuple(options.items())), "_type": dict}
    return Record(mappings.Dict, fields | {"default_factory": None})


def _get_parts(cx: Context, getter: Any, value: Value) -> Value:
    """Calls an `itemgetter` or an `attrgetter`."""

    def get(key: Any) -> Value:
        if isinstance(getter, operator.itemgetter):
            return indexing.get(cx, value, key)
        return functools.reduce(functools.partial(attributes.attribute, cx), key.split("."), value)

    parts = tuple(map(get, getter.__reduce__()[1]))
    return parts if len(parts) > 1 else parts[0]


def _call_cached(
    cx: Context, callee: Any, given: Sequence[Value], options: dict[str, Value]
) -> Value:
    """A function under `lru_cache`."""
    if not isinstance(function := callee.__wrapped__, FunctionType):
        return call(cx, function, given, options)
    cx.outside.watch_definition(function)
    values = (*given, *options.values())
    if cx.is_known(values) and sequences.is_value(values):
        return attempt(cx.outside.ask, callee, *given, **options)
    return _inline(cx, replace(closure_of(function, None), cached_reads=set()), given, options)


def _name(callee: Any) -> str:
    name = getattr(callee, "__name__", None) or repr(callee)
    return f"np.{name}" if vars(np).get(name) is callee else name


def _cast(callee: Any, cx: Context, value: Value, /) -> Value:
    if classes.is_users(objects.python_type(value)) and objects.method(cx, value, "__int__"):
        value = call(cx, int, [value], {})
    if isinstance(callee, TensorType) and (callee.is_bounded or not types.holds_numbers(callee)):
        raise Refusal(f"{callee} is only an annotation, and makes no array")
    if isinstance(callee, TensorType) and not isinstance(callee.element, IntegerType):
        bits = encoding.encode(cx, callee.element, value)
        filled = arrays.spread(cx, bits, schema.storage(callee.element)[0], callee.shape)
        return encoding.decode(cx, callee.element, arrays.allocate(cx, filled))
    if isinstance(callee, TensorType):
        source = wrapping.accept(cx, arrays.cast(cx, value, callee.element))
        return arrays.allocate(cx, arrays.spread(cx, source, callee.element, callee.shape))
    type = types.as_integer_type(callee)
    assert type is not None
    if callee is not type and isinstance(value, Scalar):
        arrays.check_fits(value, type)
    if callee is not type:
        storing.check_items(cx, value, type)
    return wrapping.accept(cx, arrays.cast(cx, value, type))


def closure_of(function: FunctionType, max_iter: int | None) -> Closure:
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    return Closure(
        definitions.find(function), Frame(function, frozenset(), None, max_iter), defaults
    )


@functools.cache
def _prelude_closure(function: FunctionType) -> Closure:
    return closure_of(function, None)


def _inline(
    cx: Context,
    callee: Closure,
    given: Sequence[Value],
    options: dict[str, Value],
    declaration: Declaration | None = None,
) -> Value:
    if callee.frame.is_prelude:
        given = attributes.listed(cx, given)
    if any(map(iteration.is_iterator, (*given, *options.values()))):
        raise Refusal("an iterator cannot be passed to a helper; make it a list")
    if cx.call_depth >= _MAX_CALL_DEPTH:
        raise TooLarge(
            f"calls nest more than {_MAX_CALL_DEPTH} deep; recursion must end by values that are "
            "known when compiling, so write this as a loop"
        )
    bound = attempt(syntax.signature(callee.node, callee.defaults).bind, *given, **options)
    bound.apply_defaults()
    if rest := callee.node.args.kwarg:
        bound.arguments[rest.arg] = _as_dict(cx, bound.arguments[rest.arg])
    for parameter in declaration.parameters if declaration else ():
        value, type = bound.arguments[parameter.name], parameter.type
        is_integers = isinstance(
            getattr(type, "element", type), IntegerType
        ) and not schema.is_bounded(type)
        bound.arguments[parameter.name] = (
            _cast(type, cx, value) if is_integers else ports.convert(cx, type, value)
        )
    call_site = cx.builder.position
    cx.call_depth += 1
    try:
        result = recursion.run(cx, callee, bound.arguments, run_function)
        return ports.convert(cx, declaration.result if declaration else None, result)
    except Refusal as refusal:
        if refusal.position and not callee.frame.is_prelude:
            refusal.callers.append(call_site)
        raise
    finally:
        cx.call_depth -= 1


def run_function(cx: Context, callee: Closure, arguments: Mapping[str, Value]) -> Value:
    frame, lower = callee.frame, functools.partial(_run_body, cx, callee, arguments)
    if frame.parent or frame.is_prelude:
        return lower()
    return tabulating.call_function(cx, frame.function, frame.max_iter, arguments, lower)


def _run_body(cx: Context, callee: Closure, arguments: Mapping[str, Value]) -> Value:
    node, outer = callee.node, callee.frame
    frame = Frame(outer.function, syntax.local_names(node), outer, outer.max_iter)
    with cx.inside(frame), cx.at(node):
        cx.state.slots |= {Variable(frame, name): value for name, value in arguments.items()}
        cx.state.slots[merging.result_of(cx)] = ABSENT
        body = node.body
        if isinstance(body, ast.expr):
            body = [ast.copy_location(ast.Return(body), body)]
        result = statements.run_body(cx, body)
        cx.state.slots.pop(merging.result_of(cx), None)
        cx.forget(frame, cx.state)
        if result is statements.NO_RESULT and not syntax.returns_value(node):
            return None
        return merging.usable(result, "what this function returns")
