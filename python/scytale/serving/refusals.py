"""The ways in which a request fails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import TypeVar

from scytale.support.errors import (
    CheckError,
    DamagedFileError,
    InputError,
    InternalError,
    WrongKeyError,
    reporting,
)

_Result = TypeVar("_Result")


class Cause(Enum):
    """A status and its meaning. In a reply, the code is the name in lower case."""

    BAD_REQUEST = 400, "A header, an option or the arguments are not what the request takes."
    DAMAGED_FILE = 400, "The body is not a whole and sound file."
    WRONG_KEY = 400, "The key, the ciphertexts and the program do not go together."
    UNAUTHORIZED = 401, "The token is missing or wrong."
    FOREIGN_ORIGIN = 403, "The request comes from a site, or names a host, that is not allowed."
    NOT_FOUND = 404, "There is no such path or program."
    NO_KEY = 404, "No server key is stored under this credential."
    WRONG_METHOD = 405, "The path does not take this method."
    TOO_SLOW = 408, "The body stopped arriving."
    KEY_EXISTS = 409, "A server key is already stored under this credential."
    LENGTH_REQUIRED = 411, "The request has no Content-Length."
    TOO_LARGE = 413, "The body is past a limit."
    CALL_FAILED = 422, "The program could not be evaluated on these arguments."
    TOO_MANY_CALLS = 429, "This key has its share of the queue. Try again."
    INTERNAL = 500, "The server's disk failed, or Scytale has a bug."
    QUEUE_FULL = 503, "The queue or the memory is full. Try again."
    STOPPING = 503, "The server is shutting down. Try again."
    DEADLINE = 504, "The call did not finish by its deadline."
    DISK_FULL = 507, "There is no room for another key."
    OUT_OF_MEMORY = 507, "The call needs more memory than the server may use."

    def __init__(self, status: int, meaning: str) -> None:
        self.status = status
        self.meaning = meaning

    @property
    def code(self) -> str:
        return self.name.lower()


class RefusalError(Exception):
    """Becomes a reply. Its message goes to the client alone, and never to the log."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


@contextmanager
def blaming_client() -> Iterator[None]:
    """For work whose only unchecked input is a request."""
    try:
        with reporting():
            yield
    except DamagedFileError as error:
        raise RefusalError(Cause.DAMAGED_FILE, str(error)) from None
    except WrongKeyError as error:
        raise RefusalError(Cause.WRONG_KEY, str(error)) from None
    except (InputError, CheckError) as error:
        raise RefusalError(Cause.BAD_REQUEST, str(error)) from None


def contained(work: Callable[[], _Result]) -> _Result:
    """For work on another thread. A panic in Rust is no `Exception`, so no handler would see it."""
    try:
        return work()
    except Exception:
        raise
    except BaseException as panic:
        raise InternalError("the runtime panicked") from panic
