"""Which keys are in memory, under a budget. It has no clock and no threads.

Loading a key costs as much as many small calls. If more clients take turns than fit, evicting the
least recently used key would load one for every call. So a key that was loaded has a lease: while
its client keeps it busy, it stays until it has done many times the work of loading it.
"""

from collections.abc import Container, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

# A lease's length, over the time of loading. More wastes less, and makes other clients wait longer.
LEASE_FACTOR = 25
# The seconds that a client may take between a reply and its next call, and still count as busy.
LINGER = 0.5

_Name = TypeVar("_Name", bound=Hashable)
_Key = TypeVar("_Key")


@dataclass
class Entry(Generic[_Key]):
    size: int
    key: _Key
    users: int = 0
    lease: float = 0.0
    """The seconds of evaluation that it still has."""
    last_used: float = 0.0


class KeyCache(Generic[_Name, _Key]):
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self.entries: dict[_Name, Entry[_Key]] = {}

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries.values())

    def make_room(self, size: int, wanted: Container[_Name], now: float) -> bool:
        """Evicts keys until one more fits, or none if it cannot. Calls wait for those `wanted`."""

        def is_spare(name: _Name, entry: Entry[_Key]) -> bool:
            is_busy = name in wanted or now - entry.last_used < LINGER
            return not entry.users and not (is_busy and entry.lease > 0)

        spare = [name for name, entry in self.entries.items() if is_spare(name, entry)]
        spare.sort(key=lambda name: (name in wanted, self.entries[name].last_used), reverse=True)
        if self.size - sum(self.entries[name].size for name in spare) + size > self._budget:
            return False
        while self.size + size > self._budget:
            del self.entries[spare.pop()]
        return True

    def forget(self, name: _Name) -> None:
        """Frees a key's memory, unless it is in use."""
        if name in self.entries and not self.entries[name].users:
            del self.entries[name]
