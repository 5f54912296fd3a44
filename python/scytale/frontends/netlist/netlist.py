"""A word-level netlist, and the ways to build one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from scytale.frontends.position import Position
from scytale.support.errors import abridge

Bit = int
"""A constant, or the number of a net. Nets start from 2, as in Yosys's JSON."""
Signal = tuple[Bit, ...]
"""Lowest bit first."""

ZERO, ONE = 0, 1
UNKNOWN = -1
"""An x, for which any value will do."""
FLOATING = -2
"""A z. Only Yosys's cells have it, until `four_state` has resolved them."""


class Message(NamedTuple):
    place: Position
    text: str


class Failure(NamedTuple):
    """What a simulator reports, such as a failed assertion."""

    kind: str
    message: str
    place: Position
    detail: str = ""
    """What quotes the source, and so stays out of result files."""


class Check(NamedTuple):
    fails: Bit
    failure: Failure


class Memory(NamedTuple):
    width: int
    words: Sequence[int]


@dataclass(eq=False, slots=True)
class Node:
    """An `arith` op, by its name there, or one of these.

    | Op | Operands | Gives |
    |---|---|---|
    | `eq`, `ult`, `slt` | two words | a comparison |
    | `select` | a bit, the word if it is set, the word if not | |
    | `blend` | a mask and two words | a select for each bit |
    | `choose` | an index, then the choices | past the end, the last choice |
    | `truth_table` | bits, lowest first | that bit of `detail` |
    | `memory` | none | one net, which stands for the contents in `detail` |
    | `read` | contents, address | a word |
    | `write` | contents, address, word, enable | new contents |
    """

    op: str
    operands: tuple[Signal, ...]
    output: Signal
    place: Position
    detail: int | Memory | None = None


class Clock(NamedTuple):
    net: Bit | None
    """None for the implicit clock of BLIF and AIGER."""
    rising: bool = True


@dataclass(eq=False)
class Register:
    """Takes `next` at every edge. Enables and resets are selects in front of it."""

    state: Signal
    next: Signal
    initial: Signal
    clock: Clock
    place: Position
    load: Signal = ()
    """What an asynchronous load takes."""


@dataclass(frozen=True)
class Port:
    name: str
    is_input: bool
    words: Sequence[Signal]
    """In row-major order."""
    kind: Literal["i", "si", "ui"]
    place: Position
    shape: tuple[int, ...] = ()

    @property
    def bits(self) -> Signal:
        return join(self.words)


@dataclass
class Netlist:
    """Readers number their own nets below `net_count`, and `assign` what they build to them."""

    name: str
    place: Position
    net_count: int = 2
    ports: list[Port] = field(default_factory=list)
    registers: list[Register] = field(default_factory=list)
    clocks: list[Bit] = field(default_factory=list)
    """Inputs that the source declares as clocks, whether or not a register has them."""
    checks: list[Check] = field(default_factory=list)
    """They hold before each clock edge, and after the last."""
    warnings: list[Message] = field(default_factory=list)
    drivers: dict[Bit, Node] = field(default_factory=dict)
    wires: dict[Bit, Bit] = field(default_factory=dict)
    """What each assigned net copies."""
    faults: dict[Bit, tuple[Position, str]] = field(default_factory=dict)
    """Errors that count only if an output needs the net. `{}` stands for its name."""
    labels: dict[Bit, tuple[str, Position]] = field(default_factory=dict)
    """The names that the source has for nets."""
    on_loops: set[Node] = field(default_factory=set)
    """The nodes of the cells that Yosys has found on loops."""

    def __post_init__(self) -> None:
        self.here = self.place
        """The place of what is being built."""
        self.is_on_loop = False

    def nets(self, width: int) -> Signal:
        self.net_count += width
        return tuple(range(self.net_count - width, self.net_count))

    def describe(self, net: Bit) -> str:
        return f"'{abridge(self.labels[net][0])}'" if net in self.labels else "a net"

    def assign(self, targets: Signal, sources: Signal) -> None:
        for target, source in zip(targets, sources, strict=True):
            if target in self.wires:
                self.refuse([target], "{} has multiple drivers")
            elif target > ONE:
                self.wires[target] = source

    def source_of(self, bit: Bit) -> Bit:
        """Follows wires back, whatever faults are on the way."""
        seen = set()
        while bit in self.wires and bit not in seen:
            seen.add(bit)
            bit = self.wires[bit]
        return bit

    def refuse(self, nets: Iterable[Bit], message: str) -> None:
        self.faults.update(dict.fromkeys(nets, (self.here, message)))

    def add(
        self, op: str, operands: Sequence[Signal], width: int, detail: int | Memory | None = None
    ) -> Signal:
        node = Node(op, tuple(operands), self.nets(width), self.here, detail)
        if self.is_on_loop:
            self.on_loops.add(node)
        return self.insert(node)

    def insert(self, node: Node) -> Signal:
        self.drivers.update(dict.fromkeys(node.output, node))
        return node.output

    def binary(self, op: str, lhs: Signal, rhs: Signal) -> Signal:
        return self.add(op, [lhs, rhs], len(lhs))

    def invert(self, word: Signal) -> Signal:
        return self.binary("xori", word, (ONE,) * len(word))

    def negate(self, word: Signal) -> Signal:
        return self.binary("subi", constant(0, len(word)), word)

    def select(self, condition: Signal, if_set: Signal, if_clear: Signal) -> Signal:
        if is_unknown(if_set) or condition == (ZERO,):
            return if_clear
        if is_unknown(if_clear) or condition == (ONE,):
            return if_set
        return self.add("select", [condition, if_set, if_clear], len(if_set))

    def choose(self, index: Signal, choices: Sequence[Signal]) -> Signal:
        known = [number for number, choice in enumerate(choices) if not is_unknown(choice)]
        if len(known) <= 1:
            return choices[known[0] if known else 0]
        index = index[: known[-1].bit_length()]
        return self.add("choose", [index, *choices[: known[-1] + 1]], len(choices[0]))

    def equal(self, lhs: Signal, rhs: Signal) -> Signal:
        if len(lhs) <= MAX_WIDTH:
            return self.add("eq", [lhs, rhs], 1) if lhs else (ONE,)
        pairs = zip(pieces(lhs, MAX_WIDTH), pieces(rhs, MAX_WIDTH), strict=True)
        return self.all_set(join(self.equal(*pair) for pair in pairs))

    def all_set(self, bits: Signal) -> Signal:
        return bits if len(bits) == 1 else self.equal(bits, (ONE,) * len(bits))

    def any_set(self, bits: Signal) -> Signal:
        bits = tuple(bit for bit in bits if bit != ZERO) or (ZERO,)
        return bits if len(bits) == 1 else self.invert(self.equal(bits, (ZERO,) * len(bits)))

    def fold(self, op: str, bits: Signal) -> Signal:
        """Reduces one or more bits by a balanced tree of gates."""
        while half := len(bits) // 2:
            bits = self.binary(op, bits[:half], bits[half : 2 * half]) + bits[2 * half :]
        return bits

    def cover(self, inputs: Signal, cubes: Sequence[str]) -> Signal:
        """A sum of products. Each cube has a 1, 0 or - for each input."""
        if len(inputs) <= _MAX_TABULATED_COVER:
            table = 0
            for cube in cubes:
                table |= _rows_of(cube)
            return self.truth_table(inputs, table)
        literals = {"1": inputs, "0": self.invert(inputs)}
        terms = (tuple(literals[x][i] for i, x in enumerate(cube) if x != "-") for cube in cubes)
        return self.fold("ori", join(self.fold("andi", x or (ONE,)) for x in terms) or (ZERO,))

    def truth_table(self, inputs: Signal, table: int) -> Signal:
        if not inputs:
            return (table,)
        if len(inputs) == 1 and table == 0b10:
            return inputs
        return self.add("truth_table", [(bit,) for bit in inputs], 1, table)


MAX_WIDTH = 4096
"""Of an integer that the compiler computes with."""
MAX_PORT_WIDTH = 65_536
# As a table, a small cover shows its XORs. A large one would lose its own structure.
_MAX_TABULATED_COVER = 6


def _rows_of(cube: str) -> int:
    rows = 1
    for position, literal in enumerate(cube):
        rows = (rows if literal != "1" else 0) | (rows << (1 << position) if literal != "0" else 0)
    return rows


def constant(value: int, width: int) -> Signal:
    return tuple((value >> position) & 1 for position in range(width))


def value_of(word: Signal) -> int:
    """The constant bits of a word, with zeros for the rest."""
    return sum(1 << position for position, bit in enumerate(word) if bit == ONE)


def is_constant(word: Signal) -> bool:
    return max(word, default=ZERO) <= ONE


def is_unknown(word: Signal) -> bool:
    return max(word, default=ZERO) == UNKNOWN


def resize(word: Signal, width: int, signed: bool = False) -> Signal:
    return word[:width] + (word[-1] if signed and word else ZERO,) * (width - len(word))


def join(words: Iterable[Signal]) -> Signal:
    return tuple(bit for word in words for bit in word)


def pieces(word: Signal, width: int) -> list[Signal]:
    return [word[low : low + width] for low in range(0, len(word), width)]


def runs(keys: Iterable[object]) -> list[slice]:
    """The stretches of equal neighbours."""
    found: list[slice] = []
    for _, run in groupby(keys):
        start = found[-1].stop if found else 0
        found.append(slice(start, start + len(list(run))))
    return found
