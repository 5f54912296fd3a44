"""Requests to a server: TLS, the token, retries, and refusals as errors."""

import json
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import urllib3
from urllib3 import exceptions

from scytale.client.protocol import FILE_TYPE, SOCKET_OPTIONS, check_token, is_loopback
from scytale.support.errors import InputError, ServerError, abridge, reporting

Progress = Callable[[int, int], object]
"""Is told how many bytes have been sent, and of how many."""

_CONNECT_SECONDS = 15
_REPLY_SECONDS = 120
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 8
_CHUNK_BYTES = 1 << 18
# A proxy answers 502 while the server behind it restarts.
_PASSING_STATUSES = (429, 502, 503)
_IDLE_CONNECTIONS = 32


class Transport:
    def __init__(
        self, url: str, token: str | None, ca_file: str | Path | None, retries: int
    ) -> None:
        parts = _parse_url(url)
        self.url = parts.url.rstrip("/")
        self.host = str(parts.host)
        self._retries = retries
        self._has_answered = False
        self._headers = {} if token is None else {"Authorization": f"Bearer {check_token(token)}"}
        if ca_file is not None:
            with reporting(ca_file):
                Path(ca_file).open().close()
        options: dict[str, Any] = {
            "ca_certs": None if ca_file is None else str(ca_file),
            "maxsize": _IDLE_CONNECTIONS,
            "socket_options": SOCKET_OPTIONS,
        }
        proxy = urllib.request.getproxies().get(str(parts.scheme))
        if not proxy or is_loopback(self.host) or urllib.request.proxy_bypass(self.host):
            self._pool = urllib3.PoolManager(**options)
        else:
            login = urllib3.make_headers(proxy_basic_auth=urllib3.util.parse_url(proxy).auth)
            self._pool = urllib3.ProxyManager(proxy, proxy_headers=login, **options)

    def close(self) -> None:
        self._pool.clear()

    def request(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        *,
        patience: float | None = _REPLY_SECONDS,
        progress: Progress | None = None,
    ) -> bytes:
        """Tries again if the server is busy, or has answered before and is now gone.

        That is safe, since no request does anything new when it is repeated.
        """
        headers = {**self._headers, **(headers or {})}
        if body is not None:
            headers |= {"Content-Type": FILE_TYPE, "Content-Length": str(len(body))}
        attempt = 0
        while True:
            try:
                chunks = None if body is None else _chunks(body, progress)
                return self._send(method, self.url + path, headers, chunks, patience)
            except ServerError as error:
                is_gone = error.code == "unreachable" and self._has_answered
                if attempt >= self._retries or not (is_gone or error.status in _PASSING_STATUSES):
                    raise
            time.sleep(min(_FIRST_PAUSE_SECONDS * 2**attempt, _LONGEST_PAUSE_SECONDS))
            attempt += 1

    def _send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        chunks: Iterator[bytes] | None,
        patience: float | None,
    ) -> bytes:
        timeout = urllib3.Timeout(connect=_CONNECT_SECONDS, read=patience)
        try:
            # A redirect is not followed, since the credential is for this host alone.
            reply = self._pool.request(
                method, url, chunks, headers=headers, timeout=timeout, retries=False, redirect=False
            )
        except exceptions.SSLError as error:
            raise ServerError(f"{self.url}: TLS failed: {error}", "tls") from None
        except exceptions.ReadTimeoutError:
            raise ServerError(f"{self.url}: no reply came in time", "timeout") from None
        except exceptions.HTTPError as error:
            cause = getattr(error.__cause__, "strerror", None) or error.args[-1]
            message = f"{self.url}: cannot reach the server: {cause}"
            raise ServerError(message, "unreachable") from None
        self._has_answered = True
        if reply.status < 300:
            return reply.data
        code, text = "unknown", f"the reply is HTTP {reply.status}, and not one of Scytale's"
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            refusal = json.loads(reply.data)
            code, text = str(refusal["code"]), str(refusal["error"])
        printable = "".join(each if each.isprintable() else " " for each in abridge(text, 1000))
        raise ServerError(f"{self.url}: {printable}", code, reply.status)


def _parse_url(url: str) -> urllib3.util.Url:
    with suppress(exceptions.LocationParseError):
        parts = urllib3.util.parse_url(url.strip())
        if parts.auth:
            raise InputError("a server's URL takes no user or password; give its token apart")
        if parts.scheme in ("http", "https") and parts.host and not (parts.query or parts.fragment):
            return parts
    raise InputError(f"expected a URL such as http://127.0.0.1:8700, not {abridge(url)!r}")


def _chunks(body: bytes, progress: Progress | None) -> Iterator[bytes]:
    for start in range(0, len(body), _CHUNK_BYTES):
        yield body[start : start + _CHUNK_BYTES]
        if progress:
            progress(min(start + _CHUNK_BYTES, len(body)), len(body))
