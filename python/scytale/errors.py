"""The errors that Scytale reports to its user."""

from collections.abc import Iterator
from contextlib import contextmanager

from scytale import _runtime


class ScytaleError(Exception):
    """A failure whose message names its cause."""


class CompileError(ScytaleError):
    """The compiler refused a program. The message is its diagnostics, in `FILE:LINE:` form."""


@contextmanager
def reporting(where: object = None) -> Iterator[None]:
    """Turns the system's and the runtime's errors into ours, and says where they happened."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (ScytaleError, OSError, _runtime.Error) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        raise ScytaleError(cause if where is None else f"{where}: {cause}") from None


def abridge(text: str, limit: int = 100) -> str:
    """Shortens a user's text for quoting in a message."""
    return text if len(text) <= limit else f"{text[: limit - 20]}...{text[-17:]}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
