"""What every request must pass: its origin, its host, its token and its size."""

import asyncio
import hmac
import re
from collections.abc import AsyncIterator
from urllib.parse import urlsplit

from aiohttp import hdrs, web

from scytale.client.protocol import CREDENTIAL_HEADER, SOCKET_OPTIONS, is_loopback
from scytale.serving.key_store import owner_of
from scytale.serving.refusals import Cause, RefusalError
from scytale.serving.settings import Access
from scytale.support.errors import abridge

_SILENCE_SECONDS = 30
_CHUNK_BYTES = 1 << 18

# The page runs only its own scripts, talks only to its own server, and cannot be framed.
_CONTENT_POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)


def check_origin(request: web.Request, access: Access) -> None:
    """Keeps other sites' pages from using a visitor's browser to reach the server."""
    host = request.headers.get(hdrs.HOST, "localhost").lower()
    # A site can point a name of its own at loopback, and so share an origin with the server.
    is_named = any(host == urlsplit(origin).netloc for origin in access.origins)
    if not (access.token or is_named or is_loopback(re.sub(r":[0-9]*\Z", "", host))):
        message = f"with no token, the server answers only as loopback, not as {abridge(host)!r}"
        raise RefusalError(Cause.FOREIGN_ORIGIN, message)
    # A proxy may have taken TLS off.
    allowed = {None, f"https://{host}", f"{request.scheme}://{host}", *access.origins}
    if (origin := request.headers.get(hdrs.ORIGIN)) not in allowed:
        message = f"the origin {abridge(str(origin))!r} is not one that --allow-origin names"
        raise RefusalError(Cause.FOREIGN_ORIGIN, message)


def check_token(request: web.Request, access: Access) -> None:
    if access.token is None:
        return
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    if scheme.lower() != "bearer":
        raise RefusalError(Cause.UNAUTHORIZED, "this server needs a token")
    if not hmac.compare_digest(token.strip().encode(errors="replace"), access.token.encode()):
        raise RefusalError(Cause.UNAUTHORIZED, "the token is wrong")


def reply_headers(request: web.Request, access: Access) -> dict[str, str]:
    headers = {
        "Cache-Control": "no-cache",
        "Content-Security-Policy": _CONTENT_POLICY,
        "Referrer-Policy": "same-origin",
        "Server": "scytale",
        "Vary": "Origin",
        "X-Content-Type-Options": "nosniff",
    }
    if (origin := request.headers.get(hdrs.ORIGIN)) in access.origins:
        headers |= {
            "Access-Control-Allow-Origin": str(origin),
            "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
            "Access-Control-Allow-Headers": f"Authorization, Content-Type, {CREDENTIAL_HEADER}",
            "Access-Control-Max-Age": "600",
        }
    return headers


def owner(request: web.Request) -> str:
    credential = request.headers.get(CREDENTIAL_HEADER, "")
    if not re.fullmatch("[0-9a-fA-F]{64}", credential):
        message = f"expected a {CREDENTIAL_HEADER} header of 64 hexadecimal digits"
        raise RefusalError(Cause.BAD_REQUEST, message)
    return owner_of(bytes.fromhex(credential))


def probe_client(request: web.Request) -> None:
    """Has the connection end if the client drops off the network, as a phone does."""
    if request.transport and (connection := request.transport.get_extra_info("socket")):
        for option in SOCKET_OPTIONS:
            connection.setsockopt(*option)


def body_size(request: web.Request, limit: int, what: str) -> int:
    """The parser delivers no more than this."""
    size = request.content_length
    if size is None:
        raise RefusalError(Cause.LENGTH_REQUIRED, "the request needs a Content-Length")
    if size > limit:
        raise RefusalError(Cause.TOO_LARGE, f"{what} may have {limit:,} bytes, not {size:,}")
    if request.headers.get(hdrs.CONTENT_ENCODING, "identity") != "identity":
        raise RefusalError(Cause.BAD_REQUEST, "the body may have no Content-Encoding")
    return size


async def body_chunks(request: web.Request) -> AsyncIterator[bytes]:
    try:
        while chunk := await asyncio.wait_for(request.content.read(_CHUNK_BYTES), _SILENCE_SECONDS):
            yield chunk
    except asyncio.TimeoutError:
        message = f"no more of the body came for {_SILENCE_SECONDS} seconds"
        raise RefusalError(Cause.TOO_SLOW, message) from None
