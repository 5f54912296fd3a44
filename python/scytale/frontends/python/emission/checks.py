"""Makes a call fail wherever Python would raise.

A failure that depends on run-time values is a `cf.assert`. One that is certain where it stands
is raised as a `Failure`, which ends the current path and unwinds to where another path goes on.
There it becomes a `cf.assert` too, and if there is no such place, it is a compile error.

A call reports its first failure, so the code after a check may run as if the check had passed.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from scytale.frontends.python.emission import paths
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.refusal import CheckKind, Failure
from scytale.frontends.python.model.symbols import Flow, Scalar, Value


def require(cx: Context, holds: Value, kind: CheckKind, message: str, detail: str = "") -> None:
    """Fails the call if it comes here and a truth value is false.

    A client can read `message`, so one that tells of the program's body goes in `detail`.
    """
    if isinstance(holds, Scalar):
        _emit(cx, holds.name, kind, message, detail)
    elif not holds:
        raise Failure(kind, message, detail)


def record(cx: Context, failure: Failure) -> None:
    """Fails the calls that take the current path."""
    with cx.builder.at(failure.position or cx.builder.position):
        _emit(cx, cx.builder.truth(False), failure.kind, failure.message, failure.detail)


@contextmanager
def beside(cx: Context, others: Flow) -> Iterator[None]:
    """Records a failure in the block if by then other paths go on. Otherwise it unwinds further."""
    try:
        yield
    except Failure as failure:
        if not others.onward and not others.has_exits:
            raise
        record(cx, failure)


def _emit(cx: Context, condition: str, kind: CheckKind, message: str, detail: str) -> None:
    builder = cx.builder
    if not cx.state.path:
        builder.check(condition, kind, message, detail)
        return
    taken = paths.holds(cx, cx.state.path)
    with builder.region() as lines:
        builder.check(condition, kind, message, detail)
    builder.when(taken, lines)
