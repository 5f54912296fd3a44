"""The errors that Scytale reports to its user."""

import copyreg
import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scytale import _runtime


class ScytaleError(Exception):
    """A failure whose message names its cause."""


class CompileError(ScytaleError):
    """The compiler refused a program. The message is its diagnostics, in `FILE:LINE:` form."""


class InputError(ScytaleError):
    """A value, an option or a kind of file is not what the call takes."""


class WrongKeyError(ScytaleError):
    """A ciphertext or a program does not go with the key."""


class DamagedFileError(ScytaleError):
    """A file is not whole and sound."""


class InternalError(ScytaleError):
    """A bug in Scytale."""


class ServerError(ScytaleError):
    """A server refused a request, or could not be reached."""

    def __init__(self, message: str, code: str = "unknown", status: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        """Such as "queue_full", "deadline" or "unreachable"."""
        self.status = status
        """HTTP's, if there was a reply."""


class RangeWarning(UserWarning):
    """An argument of a model was outside the range of its encoding, and was clipped."""


_CLASSES: dict[type[Exception], type[ScytaleError]] = {
    _runtime.Error: InputError,
    _runtime.WrongKey: WrongKeyError,
    _runtime.DamagedFile: DamagedFileError,
    _runtime.Internal: InternalError,
}


class CheckError(ScytaleError):
    """A call failed where its source would raise or abort."""

    def __init__(
        self,
        kind: str,
        message: str,
        file: str | None = None,
        line: int | None = None,
        public_message: str | None = None,
    ) -> None:
        self.kind = kind
        """Such as "assertion", "index" or "loop_bound"."""
        self.message = message
        self.public_message = message if public_message is None else public_message
        """What a result file says. It leaves out what `message` may quote of the source."""
        self.file = file
        """None where the program is not at hand, like `line`."""
        self.line = line
        self.results: Any = None
        """The `Ciphertexts` that a file holds for it, if a server found it in the clear."""
        super().__init__(str(self.to_runtime()))

    @classmethod
    def from_runtime(cls, check: _runtime.Check) -> "CheckError":
        return cls(check.kind, check.text, check.file, check.line, check.message)

    def to_runtime(self) -> _runtime.Check:
        detail = None if self.message == self.public_message else self.message
        return _runtime.Check(self.kind, self.public_message, self.file, self.line, detail)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, self.message, self.file, self.line, self.public_message)


# Once Dask is loaded, pickling an error also pickles the runtime's error behind it.
copyreg.pickle(
    _runtime.Check,
    lambda check: (_runtime.Check, (check.kind, check.message, check.file, check.line, check.text)),
)


@contextmanager
def reporting(where: object = None) -> Iterator[None]:
    """Turns the system's and the runtime's errors into ours, and says where they happened."""
    try:
        yield
    except (BrokenPipeError, CheckError):
        raise
    except _runtime.CheckFailed as error:
        raise CheckError.from_runtime(error.args[0]) from None
    except (ScytaleError, OSError, _runtime.Error) as error:
        if from_signal_handler(error):
            raise
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        own_class = type(error) if type(error) in _CLASSES.values() else ScytaleError
        kind = _CLASSES.get(type(error), own_class)
        raise kind(cause if where is None else f"{where}: {cause}") from None


def from_signal_handler(error: BaseException) -> bool:
    """Whether an exception is not about the work that it interrupted, such as an alarm's.

    Python passes a handler the frame that it interrupts, which is also the handler's caller.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        names, rest, _keywords, values = inspect.getargvalues(frame)
        arguments = [values.get(name) for name in names]
        if rest and isinstance(values.get(rest), tuple):
            arguments += values[rest]
        if frame.f_back and any(argument is frame.f_back for argument in arguments):
            return True
    return False


def abridge(text: str, limit: int = 100) -> str:
    """Shortens a user's text for quoting in a message."""
    return text if len(text) <= limit else f"{text[: limit - 20]}...{text[-17:]}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
