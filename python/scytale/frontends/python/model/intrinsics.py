"""How the prelude, which is Python that the frontend compiles, meets the frontend itself."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ClassVar


class Intrinsic:
    """A function of the frontend, which takes the context first. Compiled code can call it."""

    def __init__(self, handler: Callable[..., Any]) -> None:
        functools.update_wrapper(self, handler)
        self.handler = handler

    def __call__(self, /, *given: Any, **options: Any) -> Any:
        raise TypeError(f"only compiled code can call {self.handler.__name__}")


def intrinsic(handler: Callable[..., Any]) -> Any:
    """As a decorator. To its callers the function has no context, so its type is left open."""
    return Intrinsic(handler)


def written(function: Callable[..., Any]) -> Callable[..., Any]:
    """The reverse: a function of the prelude, as one that the frontend calls with the context."""
    return lambda cx, /, *given, **options: cx.call(function, given, options)


def calling(function: Callable[..., Any]) -> Any:
    """A method that leaves its work to whatever handles a function, such as `len`."""
    return Intrinsic(written(function))


class StandIn:
    """The base of the prelude's classes, whose Records stand for run-time values of Python's own.

    The methods here are run as they are. All others are compiled, or are intrinsics.
    """

    every: ClassVar[list[type[StandIn]]] = []
    padded: ClassVar[tuple[str, ...]] = ()
    """The fields that are arrays which mean the same with more zeros at their end."""
    can_be_known: ClassVar[bool] = False
    """Whether a Record whose fields are all known counts as known."""
    key: ClassVar[str | None] = None
    """The field, if there is one, that is an integer and alone decides whether two are equal."""

    def __init_subclass__(cls) -> None:
        StandIn.every.append(cls)

    @classmethod
    def lift(cls, value: Any, like: Any) -> Any:
        """A known value as a Record, or None. `like` is the Record that it meets, if any."""
        return None

    @classmethod
    def python_type(cls, record: Any) -> type:
        return cls

    @classmethod
    def describe(cls, record: Any) -> str:
        return f"a value of type {cls.python_type(record).__name__}"


class Optional(StandIn):
    """A value that is None on some paths. Its fields are `present` and `value`."""

    @classmethod
    def describe(cls, record: Any) -> str:
        return "a value that may be None"


class OneOf(StandIn):
    """A function that depends on the path. Its fields are the `functions`, and its `number`."""

    @classmethod
    def describe(cls, record: Any) -> str:
        return "a function"
