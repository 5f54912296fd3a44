"""Errors that point at a line of Python."""

import linecache
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from scytale.errors import CompileError, abridge

_T = TypeVar("_T")
_MAX_CALLERS = 3
_MAX_EXCERPT = 200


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
        lines = [(self.location or fallback).report("error", abridge(str(self), 400))]
        return CompileError("\n".join(lines + [at.report("note", "called here") for at in callers]))


class TooLarge(Refusal):
    """Trying another way would only take longer."""


def attempt(function: Callable[..., _T], /, *arguments: Any, **options: Any) -> _T:
    """Does a piece of the user's work while compiling, and makes its failure theirs."""
    try:
        return function(*arguments, **options)
    except (Refusal, RecursionError):
        raise
    except Exception as error:
        raise Refusal(f"{type(error).__name__}: {error}") from None
