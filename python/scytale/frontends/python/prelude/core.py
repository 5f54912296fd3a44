"""What the prelude can ask of the frontend."""

import operator
from collections.abc import Callable
from typing import Any

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes, symbols
from scytale.frontends.python.model.intrinsics import StandIn, intrinsic
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.operations import scalars, sequences


@intrinsic
def is_known(cx: Context, value: Value) -> bool:
    return cx.is_known(value)


@intrinsic
def is_integer(cx: Context, value: Value) -> bool:
    """Whether a value is an integer or a truth value, of any type."""
    return scalars.is_scalar(value)


@intrinsic
def lift(cx: Context, value: Value) -> Value:
    """A known str, date or dict as the Record that stands for it."""
    return classes.lift(value)


@intrinsic
def describe(cx: Context, value: Value) -> str:
    return symbols.describe(value)


@intrinsic
def most(cx: Context, value: Value) -> int:
    """The greatest value that an integer can have."""
    return scalars.kind_of(value).span.high


@intrinsic
def least(cx: Context, value: Value) -> int:
    return scalars.kind_of(value).span.low


@intrinsic
def assume(cx: Context, value: Value, low: int, high: int) -> Value:
    """An integer that is sure to lie in a range, as an int that takes no more bits than that."""
    return sequences.clamped(cx, value, low, high)


class Compared(StandIn):
    """Leaves its comparisons to `_compare`, which is given the operator."""

    def _compare(self, test: Callable[[Any, Any], Any], other: Any) -> Any:
        raise NotImplementedError

    def __eq__(self, other: Any) -> Any:
        return self._compare(operator.eq, other)

    def __lt__(self, other: Any) -> Any:
        return self._compare(operator.lt, other)

    def __le__(self, other: Any) -> Any:
        return self._compare(operator.le, other)

    def __gt__(self, other: Any) -> Any:
        return self._compare(operator.gt, other)

    def __ge__(self, other: Any) -> Any:
        return self._compare(operator.ge, other)
