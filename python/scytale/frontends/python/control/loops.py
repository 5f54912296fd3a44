"""Unrolls a loop, or keeps it.

The compiler unrolls what is short, and knows the costs, so most loops are kept for it. Unrolling
here serves the bodies that need their counter known, as for a slice or a list that grows.
"""

from scytale.frontends.python.control import rolling
from scytale.frontends.python.control.rolling import Loop
from scytale.frontends.python.emission import checks, paths
from scytale.frontends.python.emission.builder import MAX_OPS
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.refusal import Failure, Refusal, TooLarge
from scytale.frontends.python.model.symbols import Flow, Scalar
from scytale.frontends.python.operations import merging, scalars
from scytale.frontends.python.source.bounds import too_many_rounds

_UNROLLED_WORK = 100
# Unrolled, early exits need no flag that says whether the loop still runs.
_UNROLLED_WORK_WITH_EXITS = 1_000
# Only running a `while` tells how many rounds it makes, and so what range its counters have.
_UNROLLED_WORK_OF_KNOWN_WHILE = 5_000
_ALWAYS_UNROLLED_ROUNDS = 3
_MAX_KNOWN_ROUNDS = 100_000
_CHEAPLY_UNROLLED_ROUNDS = 4096


def run(cx: Context, loop: Loop) -> Flow:
    """The flow goes onward where the loop ends by itself."""
    if loop.most_rounds == 0 and not loop.test:
        return Flow([cx.state])
    if isinstance(loop.count, Scalar):
        return rolling.roll(cx, loop)
    restore = cx.checkpoint()
    if flow := _unroll(cx, loop, may_give_up=True):
        return flow
    restore()
    can_unroll = cx.can_unroll
    try:
        cx.can_unroll = loop.most_rounds <= _CHEAPLY_UNROLLED_ROUNDS
        return rolling.roll(cx, loop)
    except Refusal as refusal:
        if isinstance(refusal, TooLarge) or loop.most_rounds > MAX_OPS:
            raise
        why_not_rolled = refusal
    finally:
        cx.can_unroll = can_unroll
    restore()
    try:
        flow = _unroll(cx, loop, may_give_up=False)
    except TooLarge:
        raise TooLarge(str(why_not_rolled), why_not_rolled.position) from None
    assert flow is not None
    return flow


def _unroll(cx: Context, loop: Loop, *, may_give_up: bool) -> Flow | None:
    flow = Flow()
    with paths.scope(cx), checks.beside(cx, flow):
        if not _run_rounds(cx, loop, flow, may_give_up=may_give_up):
            return None
    return flow


def _run_rounds(cx: Context, loop: Loop, flow: Flow, *, may_give_up: bool) -> bool:
    """Adds the ways out of the loop to a flow. Returns False if it gave up."""
    start, is_open = cx.builder.work, False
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
        if loop.test and not is_open:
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
