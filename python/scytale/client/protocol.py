"""What `scytale serve` and its clients agree on."""

import ipaddress
import re
import socket
from pathlib import Path

from scytale.support import files
from scytale.support.errors import InputError, reporting

CREDENTIAL_HEADER = "Scytale-Credential"
FILE_TYPE = "application/octet-stream"
# A long call is silent. Probes keep routers from forgetting it, and find a peer that is gone.
SOCKET_OPTIONS = [
    (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    (socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 20),
    (socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 5),
]


def is_loopback(host: str) -> bool:
    """No name is looked up, since it might resolve otherwise the next time."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_token(text: str) -> str:
    """Returns the token, less the space around it. An error never quotes it."""
    if not re.fullmatch("[!-~]{1,1024}", token := text.strip()):
        raise InputError("expected a token: one word of up to 1,024 printable ASCII characters")
    return token


def read_token(path: Path) -> str:
    text = files.read_text(path)
    with reporting(path):
        return check_token(text)
