"""The conditions under which code runs.

Code after an early exit is not put in an `scf.if`. It runs on every call, and its results are
selected afterwards, so whatever must not happen on the other paths asks for its condition here.
"""

import functools
from collections.abc import Iterator
from contextlib import contextmanager

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import BOOL
from scytale.frontends.python.model.symbols import Path


def holds(cx: Context, path: Path) -> str:
    """The i1 that says whether a path is the one taken."""
    builder, (prefix, known) = cx.builder, cx.computed_path
    if prefix and path[: len(prefix)] == prefix:
        path = ((known, True), *path[len(prefix) :])
    one = builder.constant(1, BOOL)
    names = [x if truth else builder.emit(f"arith.xori {x}, {one} : i1") for x, truth in path]
    return functools.reduce(lambda a, b: builder.emit(f"arith.andi {a}, {b} : i1"), names or [one])


def remember(cx: Context) -> None:
    """Computes the current path's condition for longer paths to start from, until `scope` ends."""
    if cx.state.path:
        cx.computed_path = cx.state.path, holds(cx, cx.state.path)


@contextmanager
def scope(cx: Context) -> Iterator[None]:
    outer = cx.computed_path
    try:
        yield
    finally:
        cx.computed_path = outer
