"""The 32-byte record of a secret key, among 100,000 that the server gives at run time."""

from scytale import U64, Bytes, Secret, Table

N = 100_000


def main(key: Secret[U64], records: Table[U64, Bytes[32], N]) -> Bytes[32]:
    return records.get(key, b"")


def _example(rng):
    keys = rng.integers(0, 2**63, N).tolist()
    return [keys[0] ^ int(rng.integers(0, 4) == 0), {key: rng.bytes(32) for key in keys}]
