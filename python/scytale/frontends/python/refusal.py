"""Errors that point at a line of Python."""

import linecache
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from scytale.support.errors import CompileError, abridge, from_signal_handler

_T = TypeVar("_T")
_MAX_CALLERS = 3
_MAX_EXCERPT = 200

CheckKind: TypeAlias = Literal[
    "assertion", "raise", "index", "division", "value", "overflow", "loop_bound"
]
# Other exceptions, such as a TypeError, are mistakes in the function whatever path it takes.
_FAILURES: dict[type[Exception], CheckKind] = {
    LookupError: "index",
    ZeroDivisionError: "division",
    OverflowError: "overflow",
}


class Location(NamedTuple):
    file: str
    line: int
    offset: int
    """In bytes of UTF-8, as the syntax tree counts."""

    def report(self, severity: str, message: str) -> str:
        text = linecache.getline(self.file, self.line).rstrip()
        before = text.encode()[: self.offset].decode(errors="ignore")
        heading = f"{self.file}:{self.line}:{len(before) + 1}: {severity}: {message}"
        if not text or len(text) > _MAX_EXCERPT:
            return heading
        return f"{heading}\n{text.expandtabs()}\n{' ' * len(before.expandtabs())}^"


class Refusal(Exception):  # noqa: N818 - it is often caught, to try another way
    """The function cannot be compiled so. The innermost syntax node fills in the location."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.location = location
        self.callers: list[Location] = []

    def as_error(self, fallback: Location) -> CompileError:
        callers = list(dict.fromkeys(self.callers))[:_MAX_CALLERS]
        lines = [(self.location or fallback).report("error", abridge(self.summary, 400))]
        return CompileError("\n".join(lines + [at.report("note", "called here") for at in callers]))

    @property
    def summary(self) -> str:
        return str(self)


class Failure(Refusal):
    """Python raises whenever it comes here. `checks` says what becomes of that."""

    def __init__(self, kind: CheckKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind

    @property
    def summary(self) -> str:
        return f"every call fails: {self}"


class TooLarge(Refusal):
    """Trying another way would only take longer."""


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
        kind = next((kind for base, kind in _FAILURES.items() if isinstance(error, base)), None)
        raise (Failure(kind, message) if kind else Refusal(message)) from error
