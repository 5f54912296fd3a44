"""Loops over ranges, sequences, arrays and generators."""

import ast
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from scytale.frontends.python.control import loops
from scytale.frontends.python.control.rolling import Loop
from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context, varying_length
from scytale.frontends.python.model.integers import INT64
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Failure, Refusal, TooLarge, attempt
from scytale.frontends.python.model.symbols import (
    SYMBOLS,
    Array,
    Each,
    Flow,
    Generator,
    Guard,
    Guarded,
    List,
    Partial,
    Rounds,
    Scalar,
    Slots,
    Value,
    Variable,
    Visit,
    describe,
)
from scytale.frontends.python.model.types import MAX_ELEMENTS
from scytale.frontends.python.operations import (
    arrays,
    constants,
    distances,
    forms,
    indexing,
    merging,
    objects,
    operators,
    ordering,
    packing,
    reductions,
    scalars,
    sequences,
)
from scytale.frontends.python.operations.sequences import Truth

_MAX_WRITTEN_OUT = 4096
# The compiler takes a secret count up to this. A longer range over a text visits every place.
_MAX_SECRET_ROUNDS = 100


def rounds(cx: Context, iterable: Value) -> Rounds:
    iterable = objects.present(cx, iterable)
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
        return _list_rounds(cx, iterable)
    if own := objects.method(cx, iterable, "__iter__"):
        return rounds(cx, cx.call(own, [], {}))
    if objects.method(cx, iterable, "__getitem__") and objects.method(cx, iterable, "__len__"):
        size = scalars.to_int(cx, cx.call(len, [iterable], {}))
        return Rounds(size, lambda at: indexing.get(cx, iterable, at))
    if arrays.is_array(iterable):
        return Rounds(iterable.shape[0], lambda at: indexing.get(cx, iterable, at))
    if isinstance(iterable, (*SYMBOLS, Iterator)) or not hasattr(iterable, "__len__"):
        raise Refusal(f"{describe(iterable)} cannot be looped over")
    items = iterable if isinstance(iterable, tuple) else constants.ask(cx, tuple, iterable)
    return Rounds(len(items), lambda at: indexing.get(cx, items, at))


def is_iterator(value: Value) -> bool:
    return isinstance(value, Generator) or (isinstance(value, Rounds) and value.is_iterator)


def _list_rounds(cx: Context, cell: List) -> Rounds:
    start = cx.held(cell)

    def item(at: int | Scalar) -> Value:
        check_length(cx, cell, start)
        return sequences.at_place(cx, cx.held(cell), at)

    if isinstance(start, Partial) and not start.present:
        return Rounds(start.bound, item, length=start.length)
    count = start.bound if isinstance(start, Partial) else sequences.capacity(start)
    is_taken = functools.partial(sequences.is_taken, cx, start)
    return Rounds(count, item, present=is_taken if sequences.has_gaps(start) else None)


def check_may_stop(items: Rounds) -> None:
    """For a loop that may not take every item."""
    if items.checks_ahead:
        raise Refusal(
            "this may stop early, but itertools' functions make all their items first, and one of "
            "those can fail; give them a list, or loop over the items by index"
        )


def check_length(cx: Context, cell: List, start: packing.Held) -> None:
    """Refuses a list in which other places are taken than were at the start."""

    def places(found: packing.Held) -> Value:
        if isinstance(found, Slots):
            return tuple(present for present, _ in found.pairs)
        return (
            (found.bound, found.length, found.present) if isinstance(found, Partial) else len(found)
        )

    if (now := cx.held(cell)) is not start and not forms.same(places(now), places(start)):
        raise Refusal("a list cannot change its length while a loop goes over it")


def range_(cx: Context, first: Value, stop: Value = None, step: Value = 1, /) -> Rounds:
    start, stop = (scalars.to_int(cx, x) for x in ((0, first) if stop is None else (first, stop)))
    step = attempt(range, 0, 0, constants.require(cx, step, "the step of a range")).step
    low, high = (start, stop) if step > 0 else (stop, start)
    length: int | Scalar | None = distances.between(low, high)
    if length is None:
        length = scalars.affine(cx, high, -1, low)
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
        kind = Kind.of(int, span & value.kind.span)
        name = scalars.resize(cx, value.name, value.kind.carrier, kind.carrier)
        return Scalar(name, kind, formula=value.formula)

    most = scalars.kind_of(count).span.high
    if (
        isinstance(count, Scalar)
        and _MAX_SECRET_ROUNDS < most <= MAX_ELEMENTS
        and _follows_length(cx, length)
    ):
        return Rounds(most, item, is_iterator=False, length=count)
    return Rounds(count, item, is_iterator=False)


def _follows_length(cx: Context, value: Value, depth: int = 8) -> bool:
    if not isinstance(value, Scalar):
        return False
    operands = value.formula[1:] if value.formula and depth else ()
    return value.name in cx.lengths or any(_follows_length(cx, x, depth - 1) for x in operands)


def transform(inner: Rounds, item: Callable[[int | Scalar], Value]) -> Rounds:
    return replace(inner, item=item, is_iterator=True, dense=None)


def is_there(cx: Context, source: Rounds, at: int | Scalar) -> Truth:
    """Whether a place has an item."""
    there = source.length is None or sequences.is_below(cx, at, source.length)
    return sequences.both(cx, there, source.present(at)) if source.present else there


def length(cx: Context, source: Rounds) -> int | Scalar:
    if source.present:
        return scalars.to_int(cx, reductions.sum_(cx, _flags(cx, source)))
    return source.length or source.count


def _flags(cx: Context, source: Rounds) -> Array:
    def test(at: int | Scalar) -> Truth:
        return sequences.both(
            cx, sequences.is_below(cx, at, source.count), is_there(cx, source, at)
        )

    return sequences.flags(cx, scalars.kind_of(source.count).span.high, test)


def in_order(source: Rounds) -> Rounds:
    if not source.is_ordered:
        raise Refusal("the order of this set depends on its items; loop over sorted(...) of it")
    return source


def without_gaps(cx: Context, source: Rounds) -> Rounds:
    """The same items, in the first places."""
    if not in_order(source).present:
        return source
    if source.dense:
        return source.dense()
    marks = _flags(cx, source)
    order = ordering.stable_order(cx, [operators.elementwise(cx, "logical_not", marks)])

    def item(at: int | Scalar) -> Value:
        return source.item(scalars.to_int(cx, arrays.read(cx, order, (at,))))

    taken = scalars.to_int(cx, reductions.sum_(cx, marks))
    assert isinstance(taken, Scalar)
    return replace(source, item=item, length=taken, present=None)


def enumerate_(cx: Context, iterable: Value, start: Value = 0) -> Rounds:
    inner, first = in_order(rounds(cx, iterable)), scalars.to_int(cx, start)
    ranks = reductions.cumsum(cx, _flags(cx, inner)) if inner.present else None

    def item(at: int | Scalar) -> Value:
        number = at
        if ranks:
            rank = sequences.clamped(cx, arrays.read(cx, ranks, (at,)), 1, ranks.size)
            number = scalars.affine(cx, -1, 1, rank)
        return scalars.affine(cx, first, 1, number), inner.item(at)

    return transform(inner, item)


def zip_(cx: Context, /, *iterables: Value, strict: Value = False) -> Rounds:
    inner = [rounds(cx, iterable) for iterable in iterables]
    if len(inner) == 1:
        return transform(inner[0], lambda at: (inner[0].item(at),))
    inner = [without_gaps(cx, each) for each in inner]
    least = functools.partial(scalars.extreme, cx, "minimum")
    if constants.require(cx, strict, "'strict'"):
        for pair in itertools.pairwise(length(cx, each) for each in inner):
            if not forms.same(*pair):
                is_equal = scalars.compare(cx, "equal", *pair)
                checks.require(cx, is_equal, "value", "the arguments of this zip differ in length")
    count = functools.reduce(least, dict.fromkeys(each.count for each in inner) or [0])
    lengths: list[Value] = list(dict.fromkeys(each.length for each in inner if each.length))
    for each in inner:
        if each.count != count or lengths:
            check_may_stop(each)
    shortest = functools.reduce(least, [*lengths, count])
    return Rounds(
        count,
        lambda at: tuple(each.item(at) for each in inner),
        checks_ahead=any(each.checks_ahead for each in inner),
        length=shortest if lengths and isinstance(shortest, Scalar) else None,
    )


def reversed_(cx: Context, sequence: Value, /) -> Rounds:
    if isinstance(sequence, Rounds) and sequence.is_iterator:
        raise Refusal("an iterator cannot be reversed; make it a list first")
    inner = in_order(rounds(cx, sequence))
    last = scalars.affine(cx, -1, 1, inner.count)

    def mirrored(at: int | Scalar) -> int | Scalar:
        place = scalars.affine(cx, last, -1, at)
        return (
            sequences.clamped(cx, place, 0, scalars.kind_of(last).span.high)
            if isinstance(last, Scalar)
            else place
        )

    def present(at: int | Scalar) -> Truth:
        return is_there(cx, inner, mirrored(at))

    is_full = inner.length is None and inner.present is None
    return Rounds(
        inner.count, lambda at: inner.item(mirrored(at)), present=None if is_full else present
    )


def collect(cx: Context, iterable: Value) -> tuple[Value, ...]:
    """All the items, one by one. Their number must be known."""
    items: list[Value] = []

    def each(source: Rounds, visit: Visit) -> None:
        if in_order(source).length or source.present:
            raise varying_length()
        for number in range(_known_count(cx, source)):
            visit(source.item(number))

    visit_all(cx, iterable, each, items.append, _known_filter)
    return tuple(items)


def _known_count(cx: Context, source: Rounds) -> int:
    count: int = constants.require(cx, source.count, "the number of these items")
    if count > MAX_ELEMENTS:
        raise TooLarge(f"these are {count:,} items, and the limit is {MAX_ELEMENTS:,}")
    return count


def _known_filter(test: Truth, run: Callable[[], None]) -> None:
    if isinstance(test, Scalar):
        raise varying_length()
    if test:
        run()


def sample(cx: Context, iterable: Value) -> tuple[int | None, list[Value]]:
    """About how many items there are, and the first, unless a filter drops it.

    The number is None if it depends on an argument.
    """
    counts: list[int] = []
    items: list[Value] = []

    def each(source: Rounds, visit: Visit) -> None:
        if isinstance(source.count, Scalar) or source.length or source.present:
            raise _VaryingError
        counts.append(source.count)
        if source.count:
            visit(source.item(0))

    def guard(test: Truth, run: Callable[[], None]) -> None:
        if isinstance(test, Scalar):
            raise _VaryingError
        _known_filter(test, run)

    try:
        visit_all(cx, iterable, each, items.append, guard)
    except _VaryingError:
        return None, []
    return math.prod(counts), items


class _VaryingError(Exception):
    pass


def visit_all(cx: Context, iterable: Value, each: Each, visit: Visit, guard: Guard) -> None:
    if isinstance(iterable, Generator):
        iterable.run(each, visit, guard)
    else:
        each(rounds(cx, iterable), visit)


def gather(cx: Context, iterable: Value, *, in_any_order: bool = False) -> packing.Held:
    """Like `collect`, but many items are packed, and their number need not be known."""
    if isinstance(iterable, List):
        return sequences.held(cx, iterable)
    is_line = isinstance(iterable, Array) and len(iterable.shape) == 1
    if is_line and packing.is_long(cx, iterable.size) and not cx.is_known(iterable):
        return packing.of_array(cx, iterable)
    segments: list[Value] = []
    conditions: list[Scalar] = []
    sources: list[Rounds] = []
    filters: list[Truth] = []

    def add(item: Value) -> None:
        present = sequences.all_of(cx, conditions)
        segments.append(item if present is True else Guarded(present, item))

    def under(test: Truth, run: Callable[[], None]) -> None:
        if not isinstance(test, Scalar):
            return _known_filter(test, run)
        before = dict(cx.state.slots)
        conditions.append(test)
        try:
            _speculate(cx, test, True, run)
        finally:
            conditions.pop()
        for key, value in before.items():
            is_own = isinstance(key, Variable) and key.frame is cx.frame
            if not is_own and not forms.same(value, cx.state.slots.get(key)):
                raise Refusal("every item is made here, kept or not, so none can have an effect")
        return None

    def guard(test: Truth, run: Callable[[], None]) -> None:
        filters.append(test)
        under(test, run)

    def each(source: Rounds, visit: Visit) -> None:
        sources.append(source if in_any_order else in_order(source))
        count, first = source.count, source.count
        if isinstance(count, int):
            _known_count(cx, source)
        elif not cx.may_pack:
            count = count.kind.span.high
            if count > _MAX_WRITTEN_OUT:
                raise varying_length()

        def body(at: int | Scalar) -> Flow:
            there = is_there(cx, source, at)
            if count is not first:
                there = sequences.both(cx, there, sequences.is_below(cx, at, first))
            under(there, lambda: visit(source.item(at)))
            return Flow([cx.state])

        if cx.may_pack:
            (cx.state,) = loops.run(cx, Loop(body, count, sink=segments)).onward
        else:
            assert isinstance(count, int)
            for number in range(count):
                body(number)

    visit_all(cx, iterable, each, add, guard)
    found = sequences.joined(cx, segments)
    match sources:
        case [Rounds(count=int(count), length=Scalar() as size, present=None)] if not filters:
            if sequences.capacity(found) == count:
                return sequences.dense(sequences.places(found), count, size)
    return found


def accumulate(
    cx: Context,
    iterable: Value,
    start: Value,
    step: Callable[[Value, Value], Value],
    *,
    goes_on: Callable[[Value], tuple[Truth, bool]] | None = None,
    in_any_order: bool = False,
) -> Value:
    """`functools.reduce`, as a loop that may stay rolled and whose filters may be secret.

    `goes_on` gives a test of the total, and the truth at which Python takes another item. Further
    steps must keep the total as it is.
    """
    total = cx.hidden_variable()
    cx.state.slots[total] = start

    def visit(item: Value) -> None:
        value = step(merging.usable(cx.state.slots[total], "this total"), item)
        cx.state.slots[total] = value

    def guard(test: Truth, run: Callable[[], None]) -> None:
        merging.branch(cx, test, run, lambda: None)

    def each(source: Rounds, visit: Visit) -> None:
        if not in_any_order:
            in_order(source)
        if goes_on:
            check_may_stop(source)

        def body(at: int | Scalar) -> Flow:
            def run() -> None:
                guard(is_there(cx, source, at), lambda: visit(source.item(at)))

            if goes_on:
                _speculate(cx, *goes_on(cx.state.slots[total]), run)
            else:
                run()
            return Flow([cx.state])

        (cx.state,) = loops.run(cx, Loop(body, source.count)).onward

    visit_all(cx, iterable, each, visit, guard)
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
