"""Unrolls a loop, or keeps it.

The compiler unrolls what is short, and knows the costs, so most loops are kept for it. Unrolling
here serves the bodies that need their counter known, as for a slice whose length varies. Often
only the first or the last rounds are special, and the others are kept.
"""

from collections.abc import Callable
from dataclasses import replace

from scytale.frontends.python.control import collecting, rolling
from scytale.frontends.python.control.collecting import Growth
from scytale.frontends.python.control.rolling import Loop
from scytale.frontends.python.emission import checks, paths
from scytale.frontends.python.emission.builder import MAX_OPS
from scytale.frontends.python.emission.context import Context, varying_length
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Failure, Refusal, TooLarge, VaryingSlice
from scytale.frontends.python.model.symbols import Flow, Scalar
from scytale.frontends.python.model.types import MAX_ELEMENTS
from scytale.frontends.python.operations import merging, scalars, sequences
from scytale.frontends.python.source.bounds import too_many_rounds

_UNROLLED_WORK = 100
# Unrolled, early exits need no flag that says whether the loop still runs.
_UNROLLED_WORK_WITH_EXITS = 1_000
# Only running a `while` tells how many rounds it makes, and so what range its counters have.
_UNROLLED_WORK_OF_KNOWN_WHILE = 5_000
_ALWAYS_UNROLLED_ROUNDS = 3
_MAX_KNOWN_ROUNDS = 100_000
_CHEAPLY_UNROLLED_ROUNDS = 4096
# A loop is worth packing its lists, or peeling, if it has more rounds and would write more lines.
_SHORT_ROUNDS, _SHORT_LINES = 8, 1_000
# The rounds to peel off each end. A slice is often cut short at the borders of its array.
_PEELED_ROUNDS = ((0, 0), (1, 0), (1, 1), (2, 2), (4, 4), (8, 8), (16, 16))


def run(cx: Context, loop: Loop) -> Flow:
    """The flow goes onward where the loop ends by itself."""
    if loop.most_rounds == 0 and not loop.test:
        return Flow([cx.state])
    if isinstance(loop.count, Scalar):
        return _run_counted(cx, loop, loop.count)
    undo, before, sink = cx.checkpoint(), cx.state.fork(), [] if loop.sink is None else loop.sink
    mark, lines, tried = len(sink), len(cx.builder.lines), []

    def restore() -> None:
        undo()
        del sink[mark:]

    def try_round(at: int | Scalar) -> Flow:
        tried.append(at)
        return loop.body(at)

    if flow := _unroll(cx, replace(loop, body=try_round), may_give_up=True):
        return flow
    is_long = not loop.test and _is_long(
        len(cx.builder.lines) - lines, len(tried), loop.most_rounds
    )
    growing = collecting.observe(before, cx.state, sink[mark:])
    if not (is_long and cx.may_pack):
        growing = growing._replace(cells=())
    why_not_rolled = None
    most_peeled = loop.most_rounds // 2 if is_long else 0
    for first, last in (ends for ends in _PEELED_ROUNDS if sum(ends) <= most_peeled):
        restore()
        try:
            return _roll_middle(cx, loop, first, last, growing)
        except TooLarge:
            raise
        except Refusal as refusal:
            why_not_rolled = why_not_rolled or refusal
            if first and not isinstance(refusal, VaryingSlice):
                break
    assert why_not_rolled is not None
    if loop.most_rounds > MAX_OPS:
        raise why_not_rolled
    restore()
    try:
        flow = _unroll(cx, loop, may_give_up=False)
    except TooLarge:
        raise TooLarge(str(why_not_rolled), why_not_rolled.position) from None
    assert flow is not None
    return flow


def _run_counted(cx: Context, loop: Loop, count: Scalar) -> Flow:
    """For a count that is not known. A loop that cannot be kept makes every round that it may."""
    undo, sink = cx.checkpoint(), [] if loop.sink is None else loop.sink
    mark = len(sink)
    refusals: list[Refusal] = []

    def collect() -> Flow:
        before = cx.state.fork()
        flow = loop.body(
            Scalar(cx.builder.fresh(), Kind.of(int, Interval(0, loop.most_rounds - 1)))
        )
        merging.merge(cx, flow.continues + flow.onward or [cx.state])
        growth = collecting.observe(before, cx.state, sink[mark:])
        if not growth.cells and loop.sink is None:
            raise refusals[0]
        undo()
        del sink[mark:]
        return collecting.roll(cx, loop, growth)

    def write_out() -> Flow:
        def body(at: int | Scalar) -> Flow:
            return guarded(cx, sequences.is_below(cx, at, count), lambda: loop.body(at))

        flow = _unroll(cx, Loop(body, loop.most_rounds), may_give_up=False)
        assert flow is not None
        return flow

    ways: list[Callable[[], Flow]] = [lambda: rolling.roll(cx, loop)] if loop.sink is None else []
    ways += [collect] * (loop.most_rounds <= MAX_ELEMENTS)
    ways += [write_out] * (
        loop.sink is None and loop.most_rounds <= _CHEAPLY_UNROLLED_ROUNDS and not cx.can_unroll
    )
    for way in ways:
        try:
            return way()
        except TooLarge:
            if not refusals:
                raise
            raise TooLarge(str(refusals[0]), refusals[0].position) from None
        except Refusal as refusal:
            refusals.append(refusal)
            undo()
            del sink[mark:]
    raise refusals[0] if refusals else varying_length()


def guarded(cx: Context, test: bool | Scalar, body: Callable[[], Flow]) -> Flow:
    """A round that is made only if a test holds."""
    if not isinstance(test, Scalar):
        return body() if test else Flow([cx.state])
    before = cx.state
    cx.state, skipped = before.fork((test.name, True)), before.fork((test.name, False))
    try:
        flow = body()
    except Failure as failure:
        checks.record(cx, failure)
        return Flow([before])
    return replace(flow, onward=[*flow.onward, skipped])


def _is_long(lines: int, done: int, total: int) -> bool:
    return total > _SHORT_ROUNDS and lines * total > done * _SHORT_LINES


def _roll_middle(cx: Context, loop: Loop, first: int, last: int, growing: Growth) -> Flow:
    """Keeps a loop, but for some rounds at each end."""

    def keep(part: Loop) -> Flow:
        can_unroll, cx.can_unroll = cx.can_unroll, part.most_rounds <= _CHEAPLY_UNROLLED_ROUNDS
        try:
            return collecting.roll(cx, part, growing)
        finally:
            cx.can_unroll = can_unroll

    def rounds(start: int, count: int) -> Loop:
        return replace(
            loop, body=lambda at: loop.body(scalars.affine(cx, start, 1, at)), count=count
        )

    if not first:
        return keep(loop)
    end, flow = loop.most_rounds - last, Flow()
    with checks.beside(cx, flow):
        for start, stop in ((0, first), (first, end), (end, loop.most_rounds)):
            part = rounds(start, stop - start)
            ended = keep(part) if start == first else _unroll(cx, part, may_give_up=False)
            assert ended is not None
            flow.add_exits(ended)
            if not ended.onward:
                return flow
            merging.merge(cx, ended.onward)
        flow.onward.append(cx.state)
    return flow


def _unroll(cx: Context, loop: Loop, *, may_give_up: bool) -> Flow | None:
    flow = Flow()
    with paths.scope(cx), checks.beside(cx, flow):
        if not _run_rounds(cx, loop, flow, may_give_up=may_give_up):
            return None
    return flow


def _run_rounds(cx: Context, loop: Loop, flow: Flow, *, may_give_up: bool) -> bool:
    """Adds the ways out of the loop to a flow. Returns False if it gave up."""
    start, lines, is_open = cx.builder.work, len(cx.builder.lines), False
    for done in range(loop.most_rounds):
        if cx.builder.lines.can_fail:
            # Each exit lengthens the path, which each round's checks would compute anew.
            paths.remember(cx)
        if loop.test:
            test = loop.test()
            if test is False:
                break
            if isinstance(test, Scalar):
                flow.onward.append(cx.state.fork((test.name, False)))
                cx.state.path += ((test.name, True),)
            is_open = bool(flow.onward or flow.has_exits)
        work = cx.builder.work - start
        if loop.sink is not None:
            is_too_long = _is_long(len(cx.builder.lines) - lines, done, loop.most_rounds)
            is_too_long &= done > 0
        elif loop.test and not is_open:
            is_too_long = done > _CHEAPLY_UNROLLED_ROUNDS or work > _UNROLLED_WORK_OF_KNOWN_WHILE
        else:
            is_too_long = _is_too_long(cx, work, done, loop.most_rounds, flow)
        if may_give_up and is_too_long:
            return False
        ended = loop.body(done)
        flow.breaks += ended.breaks
        flow.returns += ended.returns
        if not ended.continues and not ended.onward:
            return True
        merging.merge(cx, ended.continues + ended.onward)
    else:
        if loop.test:
            ended = scalars.compare(cx, "equal", _test_at_limit(cx, loop), False)
            checks.require(cx, ended, "loop_bound", too_many_rounds(loop.most_rounds))
    flow.onward.append(cx.state)
    return True


def _test_at_limit(cx: Context, loop: Loop) -> bool | Scalar:
    """The last test of a `while`. The loop cannot end here by a test that cannot be made."""
    assert loop.test is not None
    restore = cx.checkpoint()
    try:
        return loop.test()
    except (TooLarge, Failure):
        raise
    except Refusal:
        restore()
        return True


def _is_too_long(cx: Context, work: int, done: int, total: int, flow: Flow) -> bool:
    if done == 0 or total <= _ALWAYS_UNROLLED_ROUNDS:
        return False
    if total > _MAX_KNOWN_ROUNDS:
        return True
    if cx.prefers_unrolling:
        return total > _CHEAPLY_UNROLLED_ROUNDS
    has_exits = flow.has_exits or flow.onward
    return work * total > done * (_UNROLLED_WORK_WITH_EXITS if has_exits else _UNROLLED_WORK)
