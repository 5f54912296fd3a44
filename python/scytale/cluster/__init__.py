"""Evaluation on the workers of a Dask cluster. docs/reference/scaling.md explains it.

Dask is an extra of the package, so this module imports it only when it is needed.
"""

import ipaddress
import math
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from scytale.support.errors import ScytaleError, abridge
from scytale.support.parts import require_extra

if TYPE_CHECKING:
    from distributed import Client

_MAX_LOCAL_WORKERS = 256
_LOCAL = re.compile(r"local:([0-9]{1,9})")
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})")
_TIMEOUT_VARIABLE = "SCYTALE_CLUSTER_TIMEOUT"


def require_dask(*others: str) -> None:
    require_extra("cluster", "a cluster", "distributed", *others)


def timeout() -> float:
    """The seconds after which a silent scheduler or worker counts as lost."""
    text = os.environ.get(_TIMEOUT_VARIABLE, "15")
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise ScytaleError(f"{_TIMEOUT_VARIABLE} must be a number of seconds, not {abridge(text)!r}")


def check_target(target: str) -> str:
    """Returns what `connect` takes, and refuses anything else."""
    if target.partition(":")[0] == "local":
        if not (found := _LOCAL.fullmatch(target)) or not 1 <= int(found[1]) <= _MAX_LOCAL_WORKERS:
            raise ScytaleError(
                f"expected local:N for 1 to {_MAX_LOCAL_WORKERS} workers, not {abridge(target)!r}"
            )
    elif not (found := _ADDRESS.fullmatch(target)) or not 1 <= int(found[1]) <= 65535:
        raise ScytaleError(
            f"expected tcp://HOST:PORT, tls://HOST:PORT or local:N, not {abridge(target)!r}"
        )
    return target


def with_scheme(address: str) -> str:
    """An address that names no scheme is plain TCP on loopback, and TLS anywhere else."""
    if "://" in address:
        return address
    host = address.rpartition(":")[0].strip("[]")
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        # No other name is looked up, since it might resolve otherwise when Dask connects.
        is_loopback = host.lower() == "localhost"
    return f"{'tcp' if is_loopback else 'tls'}://{address}"


@contextmanager
def connect(target: str, *, threads: int | None = None) -> Iterator["Client"]:
    """A Dask client of the scheduler at an address, or for `local:N` of N new processes.

    Those listen on loopback only, and end with the block. Each has `threads` threads, or by
    default an equal part of the cores.
    """
    local = _LOCAL.fullmatch(check_target(target))
    require_dask(*(["cryptography"] if local else []))
    from scytale.cluster.client import open_client
    from scytale.cluster.local import local_cluster

    with ExitStack() as stack:
        if local:
            address, security = stack.enter_context(local_cluster(int(local[1]), threads))
        else:
            address, security = with_scheme(target), None
        # Elsewhere, only the scheduler is sure to be within reach.
        yield stack.enter_context(open_client(address, security, timeout(), direct=bool(local)))
