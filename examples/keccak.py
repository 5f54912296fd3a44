"""Keccak-f[1600], and the hashes SHA3-256 (FIPS 202) and Keccak-256 of a secret message.

The state is 25 lanes of 64 bits, and lane (x, y) is at x + 5 * y. The two hashes differ only in
the first byte of their padding.
"""

import numpy as np

import scytale
from scytale import U8, U64, Secret, Tensor

RATE = 136  # the bytes of a block
SHA3_PADDING = 0x06
KECCAK_PADDING = 0x01

ROUND_CONSTANTS = np.array([
    0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000,
    0x000000000000808B, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
    0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800A, 0x800000008000000A,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
], dtype=U64)  # fmt: skip

ROTATIONS = [
    0, 1, 62, 28, 27,
    36, 44, 6, 55, 20,
    3, 10, 43, 25, 39,
    41, 45, 15, 21, 8,
    18, 2, 61, 56, 14,
]  # fmt: skip


def rotate_left(lane, amount):
    return (lane << amount) | (lane >> (64 - amount))


def apply_round(a, constant):
    # theta
    c = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
    d = [c[(x - 1) % 5] ^ rotate_left(c[(x + 1) % 5], 1) for x in range(5)]
    # rho and pi
    b = np.zeros((5, 5), dtype=U64)
    for y in range(5):
        for x in range(5):
            b[(2 * x + 3 * y) % 5, y] = rotate_left(a[x + 5 * y] ^ d[x], ROTATIONS[x + 5 * y])
    # chi and iota
    a = (b ^ (~np.roll(b, -1, axis=1) & np.roll(b, -2, axis=1))).flatten()
    a[0] ^= constant
    return a


def permute(state):
    for constant in ROUND_CONSTANTS:
        state = apply_round(state, constant)
    return state


def sponge(message, padding):
    padded = np.zeros((len(message) // RATE + 1) * RATE, dtype=U8)
    padded[: len(message)] = message
    padded[len(message)] ^= padding
    padded[-1] ^= 0x80
    state = np.zeros(25, dtype=U64)
    for block in padded.reshape(-1, RATE):
        for i in range(RATE):
            state[i // 8] ^= U64(block[i]) << (8 * (i % 8))
        state = permute(state)
    return np.array([U8(state[i // 8] >> (8 * (i % 8))) for i in range(32)])


@scytale.compile
def keccak_round(state: Secret[Tensor[[25], U64]]):
    return apply_round(state, ROUND_CONSTANTS[0])


@scytale.compile
def keccak_f(state: Secret[Tensor[[25], U64]]):
    return permute(state)


@scytale.compile
def sha3_256(message: Secret[Tensor[[135], U8]]):
    return sponge(message, SHA3_PADDING)


@scytale.compile
def keccak_256(message: Secret[Tensor[[135], U8]]):
    return sponge(message, KECCAK_PADDING)


@scytale.compile
def sha3_256_of_three_blocks(message: Secret[Tensor[[300], U8]]):
    return sponge(message, SHA3_PADDING)
