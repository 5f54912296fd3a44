"""What the harness and the tests need to know of a program."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scytale import CompileOptions

DrawWord = Callable[[], int]


@dataclass(frozen=True)
class Benchmark:
    name: str
    family: str
    """What the peers know it by."""
    width: int
    source: Path
    arguments: Callable[[DrawWord], list[Any]]
    """Makes one call's arguments out of words of that width."""
    results: Callable[..., list[Any]]
    options: CompileOptions = field(default_factory=CompileOptions)

    def draw(self, rng: random.Random, *, corners: bool = False) -> list[Any]:
        """One call's arguments: uniform, or mostly from the ends and middle of the range."""
        half = 1 << (self.width - 1)

        def word() -> int:
            uniform = rng.getrandbits(self.width)
            return rng.choice([0, 1, half - 1, half, 2 * half - 1, uniform]) if corners else uniform

        return self.arguments(word)

    def expected(self, arguments: list[Any]) -> list[Any]:
        """The results, as unsigned bit patterns."""
        return self.results(*arguments)
