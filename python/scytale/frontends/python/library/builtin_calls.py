"""Python's built-in functions."""

import ast
import functools
import itertools
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from scytale.frontends.mlir_writer import Region
from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import attributes, instances, lists, python_sums
from scytale.frontends.python.model import kinds
from scytale.frontends.python.model.intrinsics import Intrinsic
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import (
    ABSENT,
    SYMBOLS,
    Closure,
    Each,
    Generator,
    Guard,
    List,
    Rounds,
    Value,
    Variable,
    Visit,
    describe,
)
from scytale.frontends.python.operations import (
    arrays,
    constants,
    forms,
    indexing,
    merging,
    objects,
    operators,
    scalars,
    sequences,
    wrapping,
)
from scytale.frontends.python.prelude import dates, mappings, standard, text

Handler = Callable[..., Value]


def _len(cx: Context, sized: Value, /) -> Value:
    if isinstance(sized, Rounds) and sized.is_iterator:
        raise Refusal("an iterator has no length")
    if scalars.is_scalar(sized):
        raise Refusal(f"{describe(sized)} has no length")
    if isinstance(sized, List):
        return sequences.length(cx, cx.held(sized))
    return iteration.length(cx, iteration.rounds(cx, sized))


def _abs(cx: Context, x: Value, /) -> Value:
    if arrays.is_array(x):
        return operators.elementwise(cx, "absolute", x)
    return scalars.unary(cx, "absolute", x)


def _int(cx: Context, x: Value, /) -> Value:
    wrapping.convert_to_int(cx, scalars.kind_of(x))
    return scalars.to_int(cx, x)


def _sum(cx: Context, iterable: Value, /, start: Value = 0) -> Value:
    step = functools.partial(python_sums.add, cx)
    so_far = iteration.accumulate(cx, iterable, (start, 0.0), step, in_any_order=True)
    return python_sums.finish(cx, so_far)


def _prod(cx: Context, iterable: Value, /, *, start: Value = 1) -> Value:
    return iteration.accumulate(
        cx, iterable, start, lambda a, b: operators.apply(cx, ast.Mult, a, b), in_any_order=True
    )


def _quantifier(operator: type[ast.AST], start: bool) -> Handler:
    def quantify(cx: Context, iterable: Value, /) -> Value:
        def step(so_far: Value, item: Value) -> Value:
            return operators.apply(cx, operator, so_far, operators.truth(cx, item))

        before = dict(cx.state.slots)
        result = iteration.accumulate(
            cx, iterable, start, step, goes_on=lambda total: (total, start), in_any_order=True
        )
        for key, value in cx.state.slots.items():
            is_visible = key in before or (isinstance(key, Variable) and key.frame is cx.frame)
            if is_visible and not forms.same(before.get(key, ABSENT), value):
                raise Refusal("any and all read every item here, so the items can have no effects")
        return result

    return quantify


def _next(cx: Context, iterator: Value, default: Value = ABSENT, /) -> Value:
    if not iteration.is_iterator(iterator):
        raise Refusal(f"{describe(iterator)} is not an iterator")

    def step(first: Value, item: Value) -> Value:
        found, value = first
        return True, merging.either(cx, found, value, item, "this item")

    found, value = iteration.accumulate(
        cx, iterator, (False, ABSENT), step, goes_on=lambda first: (first[0], False)
    )
    if default is not ABSENT:
        return merging.either(cx, found, value, default, "this item")
    checks.require(cx, found, "value", "there is no next item")
    return value


def _iter(cx: Context, iterable: Value, /) -> Value:
    if iteration.is_iterator(iterable):
        return iterable
    return replace(iteration.rounds(cx, iterable), is_iterator=True)


def _filter(cx: Context, test: Value, iterable: Value, /) -> Generator:
    def run(each: Each, visit: Visit, guard: Guard) -> None:
        def sift(item: Value) -> None:
            passes = operators.truth(cx, item if test is None else cx.call(test, [item], {}))
            guard(passes, lambda: visit(item))

        iteration.visit_all(cx, iterable, each, sift, guard)

    return Generator(run)


def _getattr(cx: Context, owner: Value, name: Value, default: Value = ABSENT, /) -> Value:
    if default is not ABSENT and not _hasattr(cx, owner, name):
        return default
    return attributes.attribute(cx, owner, constants.require(cx, name, "an attribute's name"))


def _hasattr(cx: Context, owner: Value, name: Value, /) -> bool:
    name, owner = constants.require(cx, name, "an attribute's name"), objects.present(cx, owner)
    if not isinstance(owner, SYMBOLS):
        return bool(constants.ask(cx, hasattr, owner, name))
    answers = {hasattr(cls, name) for cls in instances.python_types(owner)}
    if len(answers) > 1:
        raise kinds.ambiguity(scalars.kind_of(owner))
    return answers.pop() or name in (merging.fields_of(cx, owner) or ())


def _cache(
    cx: Context, function: Value = None, /, maxsize: Value = None, typed: Value = False
) -> Value:
    """`lru_cache` on an inner function, with or without arguments."""
    if isinstance(function, Closure):
        return replace(function, cached_reads=set())
    return function if callable(function) else Intrinsic(_cache)


def _map(cx: Context, function: Value, /, *iterables: Value) -> Rounds:
    inner = iteration.zip_(cx, *iterables)
    return iteration.transform(inner, lambda at: cx.call(function, inner.item(at), {}))


def _reduce(cx: Context, function: Value, iterable: Value, initial: Value = ABSENT, /) -> Value:
    if initial is ABSENT:
        items = lists.list_(cx, iterable)
        if not sequences.capacity(cx.held(items)):
            raise Refusal("an empty sequence cannot be reduced without a first value")
        initial, iterable = (indexing.get(cx, items, key) for key in (0, slice(1, None)))
    return iteration.accumulate(cx, iterable, initial, lambda *pair: cx.call(function, pair, {}))


def _operator(node: type[ast.AST]) -> Handler:
    if issubclass(node, ast.unaryop):
        return lambda cx, a, /: operators.apply(cx, node, a)
    return lambda cx, a, b, /: operators.apply(cx, node, a, b)


def _listing(function: Callable[..., Any], iterables: int | None) -> Handler:
    """A function of itertools, which moves items without looking at them."""

    def handle(cx: Context, /, *given: Value, **options: Value) -> Rounds:
        count = len(given) if iterables is None else iterables
        rest = constants.require(cx, (given[count:], tuple(options.items())), "this number")
        lines = Region()
        try:
            with cx.builder.region(lines):
                inputs = [iteration.collect(cx, iterable) for iterable in given[:count]]
        finally:
            cx.builder.inline(lines)
        items = attempt(lambda: tuple(function(*inputs, *rest[0], **dict(rest[1]))))
        can_fail = lines.can_fail or any(isinstance(x, Rounds) and x.checks_ahead for x in given)
        is_lazy = function in (itertools.chain, itertools.pairwise)
        return replace(iteration.rounds(cx, items), checks_ahead=is_lazy and can_fail)

    return handle


FUNCTIONS: dict[Any, Handler] = {
    **{function: _operator(node) for node, (_, function) in operators.OPERATORS.items()},
    **instances.FUNCTIONS,
    **mappings.FUNCTIONS,
    **dates.FUNCTIONS,
    **standard.FUNCTIONS,
    **text.FUNCTIONS,
    functools.reduce: _reduce,
    functools.cache: _cache,
    functools.lru_cache: _cache,
    operator.getitem: indexing.get,
    operator.setitem: indexing.put,
    operator.contains: lists.contains,
    operator.not_: operators.logical_not,
    getattr: _getattr,
    hasattr: _hasattr,
    setattr: objects.set_attribute,
    iter: _iter,
    next: _next,
    filter: _filter,
    range: iteration.range_,
    enumerate: iteration.enumerate_,
    zip: iteration.zip_,
    reversed: iteration.reversed_,
    map: _map,
    len: _len,
    abs: _abs,
    sum: _sum,
    math.prod: _prod,
    any: _quantifier(ast.BitOr, start=False),
    all: _quantifier(ast.BitAnd, start=True),
    min: lists.extreme("minimum", ast.Lt),
    max: lists.extreme("maximum", ast.Gt),
    sorted: lists.sorted_,
    divmod: lambda cx, a, b, /: tuple(
        operators.apply(cx, op, a, b) for op in (ast.FloorDiv, ast.Mod)
    ),
    pow: lambda cx, base, exp: operators.apply(cx, ast.Pow, base, exp),
    int: _int,
    bool: lambda cx, x, /: operators.truth(cx, x),
    tuple: lambda cx, iterable=(), /: iteration.collect(cx, iterable),
    list: lists.list_,
    itertools.chain: _listing(itertools.chain, None),
    itertools.product: _listing(itertools.product, None),
    itertools.pairwise: _listing(itertools.pairwise, 1),
    itertools.combinations: _listing(itertools.combinations, 1),
    itertools.permutations: _listing(itertools.permutations, 1),
}

MOVE_ITEMS = (
    *(enumerate, zip, reversed, map, tuple, list, min, max, sum, functools.reduce, itertools.chain),
    *(itertools.product, itertools.pairwise, itertools.combinations, itertools.permutations),
    *(
        iter,
        next,
        filter,
        getattr,
        setattr,
        operator.getitem,
        operator.setitem,
        functools.cache,
        functools.lru_cache,
    ),
    *instances.FUNCTIONS,
    *mappings.FUNCTIONS,
    *standard.FUNCTIONS,
)
"""These hand on the very lists and arrays that they are given, or make what can be changed."""

SPECIAL_METHODS: dict[Any, tuple[str, ...]] = {
    **{x: (f"__{x.__name__}__",) for x in (len, abs, round, divmod, reversed, str, bytes)},
    **{x: (f"__{x.__name__}__",) for x in (math.floor, math.ceil, math.trunc, operator.index)},
    int: ("__int__", "__index__"),
    float: ("__float__",),
}
"""The methods of its first argument to which a function leaves its work."""

TAKE_NONE = (bool, isinstance, operator.eq, operator.ne, operator.not_, setattr, getattr, next)
