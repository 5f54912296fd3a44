"""A Dask client that fails with a clear error, and never waits long to close."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distributed import Client, Security

from scytale.support.errors import ScytaleError, abridge, from_signal_handler

_CLOSING_SECONDS = 2


class _Client(Client):  # type: ignore[misc]
    def __init__(self, address: str, **options: Any) -> None:
        try:
            super().__init__(address, set_as_default=False, **options)
        except BaseException:
            self.close_soon()
            raise

    def close_soon(self) -> None:
        # A lost scheduler never answers the goodbye.
        try:
            self.close(timeout=_CLOSING_SECONDS)
        except Exception as error:
            if from_signal_handler(error):
                raise

    def __del__(self) -> None:
        """Dask's would try to close again as Python exits, and print a traceback."""


@contextmanager
def open_client(
    address: str, security: Security | None, timeout: float, *, direct: bool
) -> Iterator[Client]:
    """With no `security`, Dask's configuration gives it. `direct` data bypasses the scheduler."""
    try:
        if address.startswith("tls://") and not (security or Security()).tls_ca_file:
            plain = address.replace("tls", "tcp", 1)
            raise ScytaleError(
                "Dask's configuration has no distributed.comm.tls.ca-file; set up TLS, "
                f"or give {plain} to connect with no encryption or authentication"
            )
        client = _Client(address, security=security, timeout=timeout, direct_to_workers=direct)
    except Exception as error:
        if from_signal_handler(error):
            raise
        cause = abridge(str(error.__cause__ or error) or "it does not answer", 400)
        raise ScytaleError(f"cannot reach a Dask scheduler at {address}: {cause}") from None
    try:
        yield client
    finally:
        client.close_soon()
