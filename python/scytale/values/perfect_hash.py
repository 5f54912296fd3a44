"""A hash function that gives each key a slot of its own, so that a lookup compares only one key.

It is "hash and displace" (Pagh, 1999). A key's bytes have a weighted sum, some of whose bits are
a bucket and a place. The key's slot is that place XOR its bucket's displacement. A program computes
the sum by additions, and reads the displacement and the slot by packed lookups.
"""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DROPPED_BITS = 8
"""Two bytes may differ in their top bit alone, which leaves 7 of a sum's bits the same. One more
starts the bucket at a whole digit."""

Bytes = NDArray[np.uint8]
"""A row for each key."""
Integers = NDArray[np.int64]

_FREE = -1
_MAX_ATTEMPTS = 256


def slot_bits(capacity: int) -> int:
    """There are 2^this slots, and as many buckets."""
    return max(1, (capacity - 1).bit_length())


@dataclass
class PerfectHash:
    weights: NDArray[np.uint64]
    displacements: Integers
    digests: Integers
    """That of the key in each slot, or -1."""

    @classmethod
    def build(cls, keys: Bytes, capacity: int) -> "tuple[PerfectHash, Integers]":
        """The function for distinct keys, and the slot of each.

        The weights follow from all of the keys. So they repeat from run to run, and yet nobody
        can choose keys that collide. Most attempts succeed.
        """
        size = 1 << slot_bits(capacity)
        fingerprint = hashlib.sha256(keys.tobytes()).digest()
        for attempt in range(_MAX_ATTEMPTS):
            stream = hashlib.shake_128(fingerprint + attempt.to_bytes(8, "little"))
            weights = np.frombuffer(stream.digest(8 * keys.shape[1]), "<u8")
            made = cls(weights, np.zeros(size, np.int64), np.full(size, _FREE))
            digests = made._digests(keys)
            if made._fill(digests):
                return made, made._slots(digests)
        raise ValueError("the keys are not distinct")

    def slot(self, key: Bytes) -> int:
        """Where a key is, if it is anywhere."""
        return int(self._slots(self._digests(key)))

    def remove(self, slot: int) -> None:
        self.digests[slot] = _FREE

    def insert(self, key: Bytes) -> tuple[int, Integers, Integers] | None:
        """Places a new key. None, with nothing changed, if that takes a new function.

        Returns its bucket, and the old and new slots of the other keys of that bucket.
        """
        digest = self._digests(key)
        bucket = int(digest) >> self._bits
        old = np.flatnonzero(self.digests >> self._bits == bucket)
        members = self.digests[old]
        self.digests[old] = _FREE
        if digest in members or not self._place(np.append(members, digest)):
            self.digests[old] = members
            return None
        return bucket, old, self._slots(members)

    @property
    def _bits(self) -> int:
        return slot_bits(len(self.digests))

    def _digests(self, keys: Bytes) -> Integers:
        sums = np.einsum("...i,i->...", keys, self.weights) >> np.uint64(DROPPED_BITS)
        # A sum is taken apart from below, so the displacement is read while the place comes off.
        place, bucket = np.divmod(np.asarray(sums).astype(np.int64), len(self.digests))
        return np.asarray(bucket << self._bits | place % len(self.digests))

    def _slots(self, digests: Integers) -> Integers:
        slots: Integers = (digests % len(self.digests)) ^ self.displacements[digests >> self._bits]
        return slots

    def _fill(self, digests: Integers) -> bool:
        """Places the largest buckets first. A lone key can then take any slot that is left."""
        ordered = np.sort(digests)
        if np.any(ordered[1:] == ordered[:-1]):
            return False
        buckets, starts, sizes = np.unique(
            ordered >> self._bits, return_index=True, return_counts=True
        )
        for at in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]:
            if not self._place(ordered[starts[at] : starts[at] + sizes[at]]):
                return False
        lone = ordered[starts[sizes == 1]]
        free = np.flatnonzero(self.digests == _FREE)[: len(lone)]
        self.displacements[buckets[sizes == 1]] = (lone % len(self.digests)) ^ free
        self.digests[free] = lone
        return True

    def _place(self, members: Integers) -> bool:
        """Finds a displacement that takes all keys of a bucket to free slots."""
        size, tried = len(self.digests), 0
        places = members % size
        while tried < size:
            # The first few nearly always hold one, until the table is almost full.
            trials = np.arange(tried, min(size, 16 * tried + 32))
            fits = (self.digests[trials[:, None] ^ places] == _FREE).all(axis=1)
            if fits.any():
                displacement = trials[fits.argmax()]
                self.displacements[members[0] >> self._bits] = displacement
                self.digests[places ^ displacement] = members
                return True
            tried += len(trials)
        return False
