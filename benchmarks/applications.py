"""The applications in `examples/`, as benchmarks."""

import hashlib
from pathlib import Path
from typing import Any

from benchmarks.benchmark import Benchmark, DrawWord
from benchmarks.oracles import aes, keccak
from scytale import CompileOptions

_EXAMPLES = Path(__file__).parents[1] / "examples"
_ONE_BIT = "one-bit-128"


def _words(count: int, word: DrawWord) -> list[int]:
    return [word() for _ in range(count)]


def _auction(bidders: int) -> Benchmark:
    return Benchmark(
        f"auction_{bidders}",
        "auction",
        16,
        _EXAMPLES / "auction.c",
        lambda word: [_words(bidders, word)],
        lambda bids: [list(max(zip(bids, range(bidders), strict=True)))],
        CompileOptions(shape={"bids": bidders}, bind={"len": bidders}),
    )


def _member(length: int) -> Benchmark:
    def arguments(word: DrawWord) -> list[Any]:
        database = _words(length, word)
        return [database, database[word() % length] ^ word() % 2]

    source = _EXAMPLES / "haskell" / f"Member{length}.hs"
    return Benchmark(
        f"member_{length}", "member", 32, source, arguments, lambda words, x: [int(x in words)]
    )


def _aes() -> Benchmark:
    def arguments(word: DrawWord) -> list[Any]:
        example = aes.EXAMPLES[word() % len(aes.EXAMPLES)]
        return [aes.round_keys(example.key), list(example.plaintext)]

    def results(_round_keys: list[list[int]], plaintext: list[int]) -> list[Any]:
        return [list(e.ciphertext) for e in aes.EXAMPLES if e.plaintext == bytes(plaintext)]

    source = _EXAMPLES / "haskell" / "Aes.hs"
    return Benchmark("aes", "aes", 8, source, arguments, results, CompileOptions(params=_ONE_BIT))


APPLICATIONS = [
    _auction(2),
    _auction(32),
    _aes(),
    _member(100),
    _member(500),
    Benchmark(
        "retrieve_500",
        "retrieve",
        32,
        _EXAMPLES / "haskell" / "Retrieve.hs",
        lambda word: [_words(500, word), word() % 500],
        lambda words, position: [words[position]],
    ),
    Benchmark(
        "sha256",
        "sha256",
        8,
        _EXAMPLES / "sha256.c",
        lambda word: [_words(55, word)],
        lambda message: [list(hashlib.sha256(bytes(message)).digest())],
        CompileOptions(entry="sha256", shape={"message": 55}, bind={"length": 55}),
    ),
    Benchmark(
        "keccak_f",
        "keccak",
        64,
        _EXAMPLES / "keccak.py",
        lambda word: [_words(25, word)],
        lambda lanes: [keccak.keccak_f(lanes)],
        CompileOptions(entry="keccak_f", params=_ONE_BIT),
    ),
    Benchmark(
        "sha3_256",
        "keccak",
        8,
        _EXAMPLES / "keccak.py",
        lambda word: [_words(135, word)],
        lambda message: [list(hashlib.sha3_256(bytes(message)).digest())],
        CompileOptions(entry="sha3_256", params=_ONE_BIT),
    ),
    Benchmark(
        "keccak_256_two_blocks",
        "keccak",
        8,
        _EXAMPLES / "keccak.c",
        lambda word: [_words(200, word)],
        lambda message: [list(keccak.keccak_256(bytes(message)))],
        CompileOptions(
            entry="keccak_256", shape={"message": 200}, bind={"length": 200}, params=_ONE_BIT
        ),
    ),
]
