"""Errors that point at a line of Python."""

import linecache
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeVar

from scytale.frontends.position import Position
from scytale.support.errors import CompileError, from_signal_handler

_T = TypeVar("_T")
_MAX_CALLERS = 3

CheckKind: TypeAlias = Literal[
    "assertion", "raise", "index", "division", "value", "overflow", "loop_bound"
]
# Other exceptions, such as a TypeError, are mistakes in the function whatever path it takes.
FAILURES: dict[type[Exception], CheckKind] = {
    LookupError: "index",
    ZeroDivisionError: "division",
    OverflowError: "overflow",
}


def report(position: Position, severity: str, message: str) -> str:
    """A diagnostic that shows its line of Python."""
    return position.report(severity, message, linecache.getline(str(position.file), position.line))


class Refusal(Exception):  # noqa: N818 - it is often caught, to try another way
    """The function cannot be compiled so. The innermost syntax node fills in the position."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message)
        self.position = position
        self.callers: list[Position] = []

    def as_error(self, fallback: Position) -> CompileError:
        callers = list(dict.fromkeys(self.callers))[:_MAX_CALLERS]
        lines = [report(self.position or fallback, "error", self.summary)]
        return CompileError(
            "\n".join(lines + [report(at, "note", "called here") for at in callers])
        )

    @property
    def summary(self) -> str:
        return str(self)


class Failure(Refusal):
    """Python raises whenever it comes here. `checks` says what becomes of that."""

    def __init__(self, kind: CheckKind, message: str, detail: str = "") -> None:
        super().__init__(detail or message)
        self.kind, self.message, self.detail = kind, message, detail

    @property
    def summary(self) -> str:
        return f"every call fails: {self}"


class VaryingSlice(Refusal):
    """It may yet have one length in most rounds of a loop."""

    def __init__(self) -> None:
        super().__init__(
            "the bounds of a slice must be known when compiling, or else stay inside the array "
            "and a fixed distance apart, as in xs[i : i + 3]"
        )


class TooLarge(Refusal):
    """Trying another way would only take longer."""


def kind_of_failure(raised: Any) -> CheckKind | None:
    return next((kind for base, kind in FAILURES.items() if issubclass(raised, base)), None)


def attempt(function: Callable[..., _T], /, *arguments: Any, **options: Any) -> _T:
    """Does a piece of the user's work while compiling, and makes its failure theirs."""
    try:
        return function(*arguments, **options)
    except (Refusal, RecursionError):
        raise
    except Exception as error:
        if from_signal_handler(error):
            raise
        message = f"{type(error).__name__}: {error}"
        kind = kind_of_failure(type(error))
        raise (Failure(kind, message) if kind else Refusal(message)) from error
