"""Which keys are in memory. It has no clock and no threads.

Loading a key costs as much as many small calls. If more clients take turns than fit, evicting the
least recently used key would load one for every call. So an idle key may go at any time, but busy
keys go one at a time, at an interval, and the one that has been in memory longest goes first.
"""

from collections.abc import Container, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

# The seconds that a client may take between a reply and its next call, and still count as busy.
LINGER = 0.5

_Name = TypeVar("_Name", bound=Hashable)
_Key = TypeVar("_Key")


@dataclass
class Entry(Generic[_Key]):
    size: int
    key: _Key
    users: int = 0
    last_used: float = 0.0


class KeyCache(Generic[_Name, _Key]):
    def __init__(self) -> None:
        self.entries: dict[_Name, Entry[_Key]] = {}
        """In the order that they came."""
        self.swap_interval = 0.0
        self.next_swap = 0.0
        """When a busy key may next be evicted."""

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries.values())

    def make_room(self, limit: int, keep: _Name, wanted: Container[_Name], now: float) -> bool:
        """Evicts keys until the rest take at most `limit`, or none if it cannot.

        Calls are waiting for those that are `wanted`.
        """
        if (excess := self.size - limit) <= 0:
            return True
        unused = {name: x for name, x in self.entries.items() if not x.users and name != keep}
        busy = [name for name, x in unused.items() if name in wanted or now - x.last_used < LINGER]
        idle = sorted(unused.keys() - busy, key=lambda name: unused[name].last_used)
        victims = []
        for name in idle + (busy if now >= self.next_swap else []):
            if excess > 0:
                victims.append(name)
                excess -= unused[name].size
        if excess > 0:
            return False
        if victims[-1] in busy:
            self.next_swap = now + self.swap_interval
        for name in victims:
            del self.entries[name]
        return True

    def evict_one(self) -> bool:
        """The least recently used, busy or not. False if all are in use."""
        unused = [name for name, entry in self.entries.items() if not entry.users]
        if unused:
            del self.entries[min(unused, key=lambda name: self.entries[name].last_used)]
        return bool(unused)

    def forget(self, name: _Name) -> None:
        """Frees a key's memory, unless it is in use."""
        if name in self.entries and not self.entries[name].users:
            del self.entries[name]
