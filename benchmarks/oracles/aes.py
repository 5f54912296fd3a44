"""The client's side of AES-128 (FIPS 197): the key expansion, and the standard's examples."""

from typing import NamedTuple


class Example(NamedTuple):
    key: bytes
    plaintext: bytes
    ciphertext: bytes


EXAMPLES = [
    Example(*map(bytes.fromhex, texts))
    for texts in [
        (
            "000102030405060708090a0b0c0d0e0f",
            "00112233445566778899aabbccddeeff",
            "69c4e0d86a7b0430d8cdb78070b4c55a",
        ),
        (
            "2b7e151628aed2a6abf7158809cf4f3c",
            "3243f6a8885a308d313198a2e0370734",
            "3925841d02dc09fbdc118597196a0b32",
        ),
    ]
]


def _double(byte: int) -> int:
    return byte << 1 ^ (0x11B if byte & 0x80 else 0)


def _make_s_box() -> list[int]:
    """Inverts in GF(2^8) by the powers of 3, then applies the affine map."""
    powers = [1]
    while len(powers) < 255:
        powers.append(powers[-1] ^ _double(powers[-1]))
    box = [0x63] * 256
    for exponent, power in enumerate(powers):
        inverse = powers[-exponent]
        for turn in range(5):
            box[power] ^= (inverse << turn | inverse >> 8 - turn) & 0xFF
    return box


S_BOX = _make_s_box()


def round_keys(key: bytes) -> list[list[int]]:
    """Eleven keys of sixteen bytes."""
    keys = [list(key)]
    constant = 1
    for _ in range(10):
        last = keys[-1]
        following = [S_BOX[last[position]] for position in (13, 14, 15, 12)]
        following[0] ^= constant
        for byte in last:
            following.append(byte ^ following[-4])
        keys.append(following[4:])
        constant = _double(constant)
    return keys
