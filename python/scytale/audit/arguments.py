"""Generates the arguments of an audit's calls: random ones, and worst-case ones."""

import math
import random
from collections.abc import Callable, Sequence

from scytale.server.program import Program
from scytale.values.literals import Value
from scytale.values.prepared import Elements, draw, listed, shares
from scytale.values.signature import Port, check_disjoint

_MOST_ROUNDS = 4


class Arguments:
    """Each row has the elements of every argument, as bit patterns."""

    def __init__(self, program: Program, fixed: Sequence[tuple[str, Value]]) -> None:
        self._ports = program.signature.arguments
        self.keeps_public_small = bool(program.report["run_time_loops"])
        """Whether a public value may be a number of rounds."""
        self._fixed: list[tuple[Port, tuple[int, ...], Elements]] = []
        for name, value in fixed:
            argument, index = program.signature.find(name)
            own = zip(argument.ports, shares(argument, index, value), strict=True)
            self._fixed += [(port, index, elements) for port, elements in own]
        check_disjoint([(port.name, index) for port, index, _ in self._fixed])

    def random(self) -> list[Elements]:
        return self._row(random.getrandbits)

    def extreme(self, turn: int) -> list[Elements]:
        """A CMUX is loudest under a selector of 1, and which values set the most depends on the
        program. So these take turns: each extreme throughout, any one value throughout, and a mix.
        """
        seed = random.random()
        choices: list[Callable[[int], int]] = [
            *_EXTREMES,
            lambda width: random.Random(seed).getrandbits(width),
            lambda width: random.choice(_EXTREMES)(width),
        ]
        return self._row(choices[turn % len(choices)])

    def _row(self, of_width: Callable[[int], int]) -> list[Elements]:
        of_public = _small if self.keeps_public_small else of_width
        row = {port: draw(port, of_width if port.secret else of_public) for port in self._ports}
        for port, index, elements in self._fixed:
            if index:
                start = sum(at * math.prod(port.shape[axis + 1 :]) for axis, at in enumerate(index))
                whole = listed(port, row[port])
                row[port] = [*whole[:start], *elements, *whole[start + len(elements) :]]
            else:
                row[port] = elements
        return list(row.values())


def _small(width: int) -> int:
    return random.randint(1, _MOST_ROUNDS) & _ones(width)


def _ones(width: int) -> int:
    return (1 << width) - 1


def _alternating(width: int) -> int:
    return _ones(width + width % 2) // 3


_EXTREMES: list[Callable[[int], int]] = [
    _ones,
    lambda width: _ones(width - 1),
    lambda width: 1 << (width - 1),
    _alternating,
    lambda width: _ones(width) ^ _alternating(width),
    lambda _: 0,
]
