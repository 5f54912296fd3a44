"""A line of JSON on stderr for each call and each change to the stored keys."""

import asyncio
import errno
import json
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from typing import Any

from prometheus_client import Counter

from scytale.serving.refusals import Cause, RefusalError

Fields = dict[str, Any]


def write(event: str, fields: Fields) -> None:
    now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    with suppress(OSError):
        print(json.dumps({"time": now, "event": event, **fields}), file=sys.stderr, flush=True)


def as_refusal(error: Exception) -> RefusalError:
    """Logs where an unforeseen error came from. Its message might hold a value, and is left out."""
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return RefusalError(Cause.DISK_FULL, "the server's disk is full")
    frames = traceback.extract_tb(error.__traceback__)
    fields: Fields = {"type": type(error).__name__, "system": getattr(error, "strerror", None)}
    write("error", fields | {"at": [f"{frame.filename}:{frame.lineno}" for frame in frames[-4:]]})
    return RefusalError(Cause.INTERNAL, "the server failed, and its log says where")


@contextmanager
def recording(event: str, counter: Counter | None = None, *labels: str) -> Iterator[Fields]:
    """Yields the fields of a line, which it writes when the block ends, however that is."""
    fields: Fields = {}
    start, outcome = time.monotonic(), "ok"
    try:
        yield fields
    except (asyncio.CancelledError, ConnectionError):
        outcome = "abandoned"
        raise
    except Exception as error:
        refusal = as_refusal(error)
        outcome = refusal.cause.code
        raise refusal from None
    finally:
        if counter:
            counter.labels(*labels, outcome).inc()
        write(event, fields | {"outcome": outcome, "seconds": round(time.monotonic() - start, 3)})
