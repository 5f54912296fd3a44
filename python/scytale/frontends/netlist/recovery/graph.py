"""A netlist's gates as a graph of two-input ANDs and XORs, in which equal gates are one."""

import random
from collections.abc import Container, Iterable, Sequence
from enum import Enum, auto

from scytale.frontends.netlist.netlist import ONE, UNKNOWN, ZERO, Bit, Netlist, Node, Signal, join
from scytale.frontends.position import Position

Literal = int
"""Twice a vertex's number, plus one if it is negated."""
FALSE, TRUE = 0, 1

_MAX_TABLE_INPUTS = 4
_SIMULATED_INPUTS = 1024


class Kind(Enum):
    BIT = auto()
    """A constant, or a bit of a port, of a register or of a cell."""
    CELL = auto()
    """A node that is no gate."""
    AND = auto()
    XOR = auto()


class Graph:
    """Each vertex comes after its operands."""

    def __init__(self, netlist: Netlist, nodes: Sequence[Node], roots: Signal) -> None:
        self.kinds: list[Kind] = []
        self.operands: list[tuple[Literal, ...]] = []
        self.places: list[Position] = []
        self.nets: dict[int, Bit] = {}
        """Those of the vertices that are bits."""
        self.positions: dict[int, tuple[int, int]] = {}
        """The number of a bit's word, and its place in that."""
        self.plain: dict[int, Literal] = {}
        """Of a vertex's two literals, the one that needs no inverter."""
        self._gates: dict[tuple[Kind, Literal, Literal], Literal] = {}
        self._here = netlist.place
        self._add(Kind.BIT, ())
        self._literals = {ZERO: FALSE, ONE: TRUE, UNKNOWN: FALSE}
        for word in (word for port in netlist.ports if port.is_input for word in port.words):
            self._add_bits(word, ())
        for register in netlist.registers:
            self._add_bits(register.state, ())

        read = list(roots)
        for node in nodes:
            self._here = node.place
            operands = [[self._literals[bit] for bit in word] for word in node.operands]
            if (results := self._read_gates(node, operands)) is None:
                read += join(node.operands)
                self._add_bits(node.output, (self._add(Kind.CELL, join(map(tuple, operands))),))
                continue
            for net, literal in zip(node.output, results, strict=True):
                self._literals[net] = literal
                self.plain.setdefault(literal >> 1, literal)
        self.roots = [self._literals[bit] for bit in roots]
        self.results = {
            net: self._literals[net]
            for net in read
            if net > ONE and self.nets.get(self._literals[net] >> 1) != net
        }
        """The outputs of gates that anything but a gate reads."""

    def is_gate(self, vertex: int) -> bool:
        return self.kinds[vertex] in (Kind.AND, Kind.XOR)

    def is_plain(self, literal: Literal) -> bool:
        return self.plain.get(literal >> 1, literal & ~1) == literal

    def count_readers(self) -> list[int]:
        """By vertex. Those that no root needs have none, and count for nothing."""
        counts = [0] * len(self.kinds)
        for literal in self.roots:
            counts[literal >> 1] += 1
        for vertex in reversed(range(len(counts))):
            for operand in self.operands[vertex] if counts[vertex] else ():
                counts[operand >> 1] += 1
        return counts

    def list_cone(self, literals: Iterable[Literal], cut: Container[int]) -> list[int]:
        """The vertices that gates lead back to, short of the cut, in order."""
        cone, waiting = set(), [literal >> 1 for literal in literals]
        while waiting:
            if (vertex := waiting.pop()) not in cut and vertex not in cone:
                cone.add(vertex)
                waiting += (x >> 1 for x in self.operands[vertex] if self.is_gate(vertex))
        return sorted(cone)

    def simulate(self, cone: Iterable[int], cut: Container[int] = ()) -> dict[Literal, int]:
        """Each literal's values on the same random inputs, one in each bit."""
        generator, ones = random.Random(0), (1 << _SIMULATED_INPUTS) - 1
        values = {FALSE: 0, TRUE: ones}
        for vertex in filter(None, cone):
            if vertex in cut or not self.is_gate(vertex):
                value = generator.getrandbits(_SIMULATED_INPUTS)
            else:
                lhs, rhs = (values[operand] for operand in self.operands[vertex])
                value = lhs & rhs if self.kinds[vertex] is Kind.AND else lhs ^ rhs
            values[2 * vertex], values[2 * vertex + 1] = value, value ^ ones
        return values

    def _add(self, kind: Kind, operands: tuple[Literal, ...]) -> Literal:
        self.kinds.append(kind)
        self.operands.append(operands)
        self.places.append(self._here)
        return 2 * (len(self.kinds) - 1)

    def _add_bits(self, word: Signal, operands: tuple[Literal, ...]) -> None:
        number = len(self.kinds)
        for position, net in enumerate(word):
            literal = self._literals[net] = self._add(Kind.BIT, operands)
            self.nets[literal >> 1], self.plain[literal >> 1] = net, literal
            self.positions[literal >> 1] = number, position

    def _read_gates(self, node: Node, operands: list[list[Literal]]) -> list[Literal] | None:
        if node.op in ("andi", "xori"):
            return list(map(self._and if node.op == "andi" else self._xor, *operands))
        if node.op == "ori":
            return [self._and(a ^ 1, b ^ 1) ^ 1 for a, b in zip(*operands, strict=True)]
        if node.op == "select" and len(node.output) == 1:
            return [self._select(*(word[0] for word in operands))]
        is_table = node.op == "truth_table" and len(operands) <= _MAX_TABLE_INPUTS
        if is_table and isinstance(node.detail, int):
            return [self._table([word[0] for word in operands], node.detail)]
        return None

    def _gate(self, kind: Kind, lhs: Literal, rhs: Literal) -> Literal:
        if (kind, lhs, rhs) not in self._gates:
            self._gates[kind, lhs, rhs] = self._add(kind, (lhs, rhs))
        return self._gates[kind, lhs, rhs]

    def _and(self, lhs: Literal, rhs: Literal) -> Literal:
        lhs, rhs = min(lhs, rhs), max(lhs, rhs)
        if lhs in (FALSE, rhs ^ 1):
            return FALSE
        if lhs in (TRUE, rhs):
            return rhs
        if lhs & rhs & 1 and self.kinds[lhs >> 1] is self.kinds[rhs >> 1] is Kind.AND:
            first, second = self.operands[lhs >> 1]
            if self.operands[rhs >> 1] == (first ^ 1, second ^ 1):
                return self._xor(first, second)
        return self._gate(Kind.AND, lhs, rhs)

    def _xor(self, lhs: Literal, rhs: Literal) -> Literal:
        negated = (lhs ^ rhs) & 1
        lhs, rhs = min(lhs, rhs) & ~1, max(lhs, rhs) & ~1
        if lhs in (FALSE, rhs):
            return lhs ^ rhs ^ negated
        return self._gate(Kind.XOR, lhs, rhs) ^ negated

    def _select(self, condition: Literal, if_set: Literal, if_clear: Literal) -> Literal:
        if if_set == if_clear:
            return if_set
        if if_set == if_clear ^ 1:
            return self._xor(condition, if_clear)
        if if_set == TRUE:
            return self._and(condition ^ 1, if_clear ^ 1) ^ 1
        if if_clear == TRUE:
            return self._and(condition, if_set ^ 1) ^ 1
        return (
            self._and(self._and(condition, if_set) ^ 1, self._and(condition ^ 1, if_clear) ^ 1) ^ 1
        )

    def _table(self, inputs: Sequence[Literal], table: int) -> Literal:
        if not inputs:
            return table & 1
        *rest, last = inputs
        return self._select(
            last, self._table(rest, table >> (1 << len(rest))), self._table(rest, table)
        )
