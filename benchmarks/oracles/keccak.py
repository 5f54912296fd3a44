"""Keccak in the clear, from the definitions in FIPS 202. `hashlib` has SHA-3, but neither the bare
permutation nor the earlier padding of Keccak-256."""

from collections.abc import Iterator, Sequence

_RATE = 136


def _rotate(lane: int, amount: int) -> int:
    amount %= 64
    return (lane << amount | lane >> (64 - amount)) % 2**64


def _round_constants() -> Iterator[int]:
    register = 1
    while True:
        constant = 0
        for j in range(7):
            constant |= (register & 1) << (2**j - 1)
            register = register << 1 ^ (0x171 if register & 0x80 else 0)
        yield constant


def keccak_f(lanes: Sequence[int], rounds: int = 24) -> list[int]:
    """The first `rounds` rounds. Lane (x, y) is at x + 5 * y."""
    a = list(lanes)
    for _, constant in zip(range(rounds), _round_constants(), strict=False):
        c = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
        a = [lane ^ c[(i - 1) % 5] ^ _rotate(c[(i + 1) % 5], 1) for i, lane in enumerate(a)]
        b = a.copy()
        x, y = 1, 0
        for t in range(24):
            lane = _rotate(a[x + 5 * y], (t + 1) * (t + 2) // 2)
            x, y = y, (2 * x + 3 * y) % 5
            b[x + 5 * y] = lane
        rows = [b[start : start + 5] for start in range(0, 25, 5)]
        a = [row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]) for row in rows for x in range(5)]
        a[0] ^= constant
    return a


def sponge(message: bytes, padding: int, rounds: int = 24) -> bytes:
    """SHA3-256 with a padding of 6, and Keccak-256 with one of 1."""
    padded = bytearray(message) + bytes(_RATE - len(message) % _RATE)
    padded[len(message)] ^= padding
    padded[-1] ^= 0x80
    state = [0] * 25
    for start in range(0, len(padded), _RATE):
        for i in range(_RATE // 8):
            state[i] ^= int.from_bytes(padded[start + 8 * i :][:8], "little")
        state = keccak_f(state, rounds)
    return b"".join(lane.to_bytes(8, "little") for lane in state[:4])


def keccak_256(message: bytes) -> bytes:
    return sponge(message, 0x01)
