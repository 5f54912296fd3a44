"""The ratios that Scytale means to reach, and those that a run reached."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.harness.results import Results

_AGAINST_PEERS = [
    ("rotation", "tfhe-rs", 2),
    ("multiply_16", "tfhe-rs", 7),
    ("multiply_32", "tfhe-rs", 13),
    ("multiply_64", "tfhe-rs", 20),
    ("compare_and_swap_32", "tfhe-rs", 3.5),
    ("add_64", "tfhe-rs", 1.4),
    ("greater_than_64", "tfhe-rs", 1),
    ("multiply_64", "heir-2", 60),
    ("sort5_32", "heir-2", 6),
    ("multiply_32", "parasol", 8),
]
_ON_TWO = [
    ("multiply_64", "thread", 1.85),
    ("aes", "thread", 1.85),
    ("cluster_rows", "worker", 1.7),
    ("cluster_aes", "worker", 1.5),
]


class Target(NamedTuple):
    program: str
    comparison: str
    wanted: float
    reached: float


def measured_targets(results: Results) -> Iterator[Target]:
    for program, peer, wanted in _AGAINST_PEERS:
        if reached := results.advantage(program, peer):
            yield Target(program, f"against {peer}", wanted, reached)
    for program, unit, wanted in _ON_TWO:
        if reached := results.speed_up(program, 2):
            yield Target(program, f"two {unit}s against one", wanted, reached)
