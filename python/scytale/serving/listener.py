"""Runs the server until a signal stops it."""

import asyncio
import logging
import os
import signal
import ssl
from collections.abc import Callable
from typing import NoReturn

from aiohttp import web

from scytale.serving import log
from scytale.serving.api import Api
from scytale.serving.settings import Access
from scytale.support.errors import InputError, ScytaleError, reporting

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_IDLE_CONNECTION_SECONDS = 75
# Once no call is left, replies that are still being sent have so long.
_LAST_REPLY_SECONDS = 5
_POLL_SECONDS = 0.05


async def serve(api: Api, access: Access, announce: Callable[[str], None]) -> None:
    """Tells `announce` its URL. One signal lets the calls in the queue finish, and two do not."""
    tls = _tls_context(access)
    # aiohttp would log a malformed request's own text, which may hold a token.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
    runner = web.AppRunner(
        api.application(),
        access_log=None,
        auto_decompress=False,
        handler_cancellation=True,
        keepalive_timeout=_IDLE_CONNECTION_SECONDS,
        shutdown_timeout=_LAST_REPLY_SECONDS,
    )
    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)

    await runner.setup()
    try:
        host = f"[{access.host}]" if ":" in access.host else access.host
        try:
            await web.TCPSite(runner, access.host, access.port, ssl_context=tls).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise ScytaleError(f"cannot listen on {host}:{access.port}: {cause}") from None
        announce(f"{'https' if tls else 'http'}://{host}:{runner.addresses[0][1]}")

        await signals.get()
        api.is_stopping = True
        log.write("stopping", {"calls": api.scheduler.calls})
        while api.scheduler.calls and signals.empty():
            await asyncio.sleep(_POLL_SECONDS)
    finally:
        await runner.cleanup()
        await api.scheduler.close()


def _tls_context(access: Access) -> ssl.SSLContext | None:
    if access.certificate is None:
        return None
    for file in filter(None, (access.certificate, access.private_key)):
        with reporting(file):
            file.open().close()

    def refuse_password() -> NoReturn:
        raise InputError("the private key for TLS has a password; give one that has none")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(access.certificate, access.private_key, refuse_password)
    except ssl.SSLError as error:
        cause = f" ({error.reason})" if error.reason else ""
        raise InputError(
            f"{access.certificate}: expected a certificate and its private key, in PEM{cause}"
        ) from None
    return context
