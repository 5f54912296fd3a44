"""What the operator of a server decides."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

MEGABYTE = 1_000_000
DEFAULT_PORT = 8700
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def default_key_folder() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(state, "scytale", "server-keys")


def default_memory() -> int:
    """Half of what the machine or the container has."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits) // 2


@dataclass(frozen=True)
class Access:
    """Who may reach the server."""

    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    token: str | None = field(default=None, repr=False)
    origins: frozenset[str] = frozenset()
    """Those of other sites whose pages may call it."""
    certificate: Path | None = None
    private_key: Path | None = None


@dataclass(frozen=True)
class Limits:
    """What its clients may use, in bytes and seconds."""

    threads: int = field(default_factory=lambda: len(os.sched_getaffinity(0)))
    memory: int = field(default_factory=default_memory)
    """Of the whole process."""
    key_disk: int = 10_000 * MEGABYTE
    queue: int = 256
    """The calls that may be waiting or running."""
    call_bytes: int = 64 * MEGABYTE
    deadline: float = 600
