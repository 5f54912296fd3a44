"""Loops over ranges, sequences, arrays and generators."""

import ast
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from scytale.frontends.python import (
    arrays,
    checks,
    constants,
    expressions,
    indexing,
    loops,
    merging,
    operators,
    scalars,
    statements,
    syntax,
)
from scytale.frontends.python.context import Context
from scytale.frontends.python.kinds import Interval, Kind
from scytale.frontends.python.refusal import Failure, Refusal, TooLarge, attempt
from scytale.frontends.python.rolling import Loop
from scytale.frontends.python.symbols import (
    SYMBOLS,
    Flow,
    Frame,
    Generator,
    List,
    Rounds,
    Scalar,
    Value,
)
from scytale.frontends.python.types import INT64, MAX_ELEMENTS

_Visit: TypeAlias = Callable[[Value], None]
_Each: TypeAlias = Callable[[Rounds, _Visit], None]
"""Visits each item of some rounds."""


def rounds(cx: Context, iterable: Value) -> Rounds:
    if isinstance(iterable, Rounds):
        return iterable
    if isinstance(iterable, Generator):
        raise Refusal("a generator cannot be used here; make it a list, with [...]")
    if isinstance(iterable, range):
        if iterable[INT64.high :]:
            raise Refusal(f"a range can have at most {INT64.high:,} items")
        count = len(iterable)
        return Rounds(count, lambda at: scalars.affine(cx, iterable.start, iterable.step, at))
    if isinstance(iterable, List):
        count = len(cx.load(iterable))

        def item(at: int | Scalar) -> Value:
            check_length(cx, iterable, count)
            return indexing.get(cx, iterable, at)

        return Rounds(count, item)
    if arrays.is_array(iterable):
        return Rounds(iterable.shape[0], lambda at: indexing.get(cx, iterable, at))
    if isinstance(iterable, (*SYMBOLS, Iterator)) or not hasattr(iterable, "__len__"):
        raise Refusal(f"{constants.describe(iterable)} cannot be looped over")
    items = constants.ask(cx, tuple, iterable)
    return Rounds(len(items), lambda at: indexing.get(cx, items, at))


def check_length(cx: Context, cell: List, length: int) -> None:
    if len(cx.load(cell)) != length:
        raise Refusal("a list cannot change its length while a loop goes over it")


def range_(cx: Context, first: Value, stop: Value = None, step: Value = 1, /) -> Rounds:
    start, stop = (scalars.to_int(cx, x) for x in ((0, first) if stop is None else (first, stop)))
    step = attempt(range, 0, 0, constants.require(cx, step, "the step of a range")).step
    length = (
        scalars.affine(cx, stop, -1, start) if step > 0 else scalars.affine(cx, start, -1, stop)
    )
    count = scalars.extreme(cx, "maximum", length, 0)
    if abs(step) > 1:
        count = operators.apply(cx, ast.Add, count, abs(step) - 1)
        count = operators.apply(cx, ast.FloorDiv, count, abs(step))
    ends = scalars.kind_of(start).span, scalars.kind_of(stop).span
    if step > 0:
        span = Interval(ends[0].low, ends[1].high - 1)
    else:
        span = Interval(ends[1].low + 1, ends[0].high)

    def item(at: int | Scalar) -> Value:
        value = scalars.affine(cx, start, step, at)
        if not isinstance(value, Scalar):
            return value
        return scalars.scalar(
            cx, value.name, value.kind.carrier, Kind.of(int, span & value.kind.span)
        )

    return Rounds(count, item, is_iterator=False)


def enumerate_(cx: Context, iterable: Value, start: Value = 0) -> Rounds:
    inner, first = rounds(cx, iterable), scalars.to_int(cx, start)
    return Rounds(inner.count, lambda at: (scalars.affine(cx, first, 1, at), inner.item(at)))


def zip_(cx: Context, /, *iterables: Value, strict: Value = False) -> Rounds:
    inner = [rounds(cx, iterable) for iterable in iterables]
    counts: list[Value] = [each.count for each in inner] or [0]
    if constants.require(cx, strict, "'strict'") and len(set(counts)) > 1:
        raise Refusal("the arguments of this zip differ in length")
    count = functools.reduce(functools.partial(scalars.extreme, cx, "minimum"), counts)
    return Rounds(count, lambda at: tuple(each.item(at) for each in inner))


def reversed_(cx: Context, sequence: Value, /) -> Rounds:
    if isinstance(sequence, Rounds) and sequence.is_iterator:
        raise Refusal("an iterator cannot be reversed; make it a list first")
    inner = rounds(cx, sequence)
    last = scalars.affine(cx, -1, 1, inner.count)
    return Rounds(inner.count, lambda at: inner.item(scalars.affine(cx, last, -1, at)))


def collect(cx: Context, iterable: Value) -> tuple[Value, ...]:
    """All the items, whose number must be known."""
    items: list[Value] = []

    def each(source: Rounds, visit: _Visit) -> None:
        count = constants.require(cx, source.count, "the number of these items")
        if count > MAX_ELEMENTS:
            raise TooLarge(f"these are {count:,} items, and the limit is {MAX_ELEMENTS:,}")
        for number in range(count):
            visit(source.item(number))

    if isinstance(iterable, Generator):
        _generate(cx, iterable, each, items.append, may_filter=False)
    else:
        each(rounds(cx, iterable), items.append)
    return tuple(items)


def accumulate(
    cx: Context,
    iterable: Value,
    start: Value,
    step: Callable[[Value, Value], Value],
    *,
    while_is: bool | None = None,
) -> Value:
    """`functools.reduce`, as a loop that may stay rolled and whose filters may be secret.

    With `while_is`, Python stops once the total has the other truth, and further steps keep it so.
    """
    total = cx.hidden_variable()
    cx.state.slots[total] = start

    def visit(item: Value) -> None:
        value = step(merging.usable(cx.state.slots[total], "this total"), item)
        cx.state.slots[total] = value

    def each(source: Rounds, visit: _Visit) -> None:
        def body(at: int | Scalar) -> Flow:
            if while_is is None:
                visit(source.item(at))
            else:
                _speculate(cx, cx.state.slots[total], while_is, lambda: visit(source.item(at)))
            return Flow([cx.state])

        (cx.state,) = loops.run(cx, Loop(body, source.count)).onward

    if isinstance(iterable, Generator):
        _generate(cx, iterable, each, visit, may_filter=True)
    else:
        each(rounds(cx, iterable), visit)
    return merging.usable(cx.state.slots.pop(total), "this total")


def _speculate(cx: Context, test: bool | Scalar, truth: bool, run: Callable[[], None]) -> None:
    """Runs code whatever a test gives, and lets it fail only if the test has the given truth."""
    if not isinstance(test, Scalar):
        if test == truth:
            run()
        return
    before = cx.state
    cx.state = before.fork((test.name, truth))
    try:
        run()
    except Failure as failure:
        checks.record(cx, failure)
        cx.state = before
    cx.state.path = before.path


def _generate(
    cx: Context, generator: Generator, each: _Each, visit: _Visit, *, may_filter: bool
) -> None:
    node = generator.node
    names = syntax.bound_names([clause.target for clause in node.generators])
    frame = Frame(generator.frame.function, names, generator.frame)

    def loop(clauses: Sequence[ast.comprehension], iterable: Value) -> None:
        def round(item: Value) -> None:
            statements.assign(cx, clauses[0].target, item)
            sift(clauses[0].ifs, clauses[1:])

        each(rounds(cx, iterable), round)

    def sift(tests: Sequence[ast.expr], clauses: Sequence[ast.comprehension]) -> None:
        if tests:
            test = expressions.test(cx, tests[0])
            if not may_filter and isinstance(test, Scalar):
                with cx.at(tests[0]):
                    raise Refusal(
                        "the number of items would depend on an argument; filter only inside "
                        "sum, any or all, or write `a if test else b` for each item"
                    )
            merging.branch(cx, test, lambda: sift(tests[1:], clauses), lambda: None)
        elif clauses:
            loop(clauses, expressions.evaluate_iterable(cx, clauses[0].iter))
        else:
            visit(expressions.evaluate(cx, node.elt))

    with cx.inside(generator.frame):
        outermost = expressions.evaluate_iterable(cx, node.generators[0].iter)
    with cx.inside(frame):
        loop(node.generators, outermost)
    cx.forget(frame, cx.state)
