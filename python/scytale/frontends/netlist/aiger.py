"""Reads AIGER 1.9, binary or ASCII.

Yosys's reader sorts the ports by name and keeps no lines, so it is not used.
"""

import codecs
import io
import re
from pathlib import Path

from scytale.frontends.netlist.netlist import ONE, ZERO, Clock, Netlist, Port, Register, Signal
from scytale.frontends.position import Position
from scytale.support.errors import CompileError, abridge, reporting

_SYMBOL = re.compile(r"([ilobcjf])([0-9]{1,18}) (.+)")
_MAX_INPUTS = 1 << 20


def read(path: Path) -> Netlist:
    with reporting(path):
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    return _Reader(path, data).read()


class _Reader:
    """A literal is twice a variable's number, plus one if it is negated."""

    def __init__(self, path: Path, data: bytes) -> None:
        self._file = io.BytesIO(data)
        self._netlist = Netlist(path.stem, Position(path, 1))
        self._place = Position(path, 0)
        self._most = 0
        self._defined: dict[int, Signal] = {0: (ZERO,)}
        self._signals: dict[int, Signal] = {1: (ONE,)}
        self._gates: dict[int, tuple[int, int, Position]] = {}

    def read(self) -> Netlist:
        magic, _, header = self._line().partition(" ")
        if magic not in ("aag", "aig"):
            raise self._error("this is not AIGER, which begins with 'aag' or 'aig'")
        is_binary = magic == "aig"
        self._most, inputs, latches, outputs, gates, *properties = self._numbers(header, 5, 9)
        if any(properties[1:]):
            raise self._error("constraints, justice and fairness properties are not supported")
        if inputs > _MAX_INPUTS:
            raise self._error(f"{inputs:,} inputs are too many; the limit is {_MAX_INPUTS:,}")

        ports: dict[str, list[tuple[int, Position]]] = {"i": [], "o": [], "b": []}
        for number in range(1, inputs + 1):
            (literal,) = [2 * number] if is_binary else self._numbers(self._line(), 1, 1)
            ports["i"].append((self._define(literal), self._place))
        registers = []
        for number in range(inputs + 1, inputs + latches + 1):
            line = f"{2 * number} {self._line()}" if is_binary else self._line()
            literal, following, reset, *_ = *self._numbers(line, 2, 3), 0
            if reset not in (0, 1, literal):
                raise self._error(f"a latch starts from 0, 1 or its own literal, not {reset}")
            registers.append((self._define(literal), following, int(reset == 1), self._place))
        # Bad states are outputs too, as they were before version 1.9.
        for kind, count in zip("ob", [outputs, *properties], strict=False):
            ports[kind] = [
                (self._numbers(self._line(), 1, 1)[0], self._place) for _ in range(count)
            ]
        for number in range(inputs + latches + 1, inputs + latches + gates + 1):
            literal, lhs, rhs = self._binary_gate(2 * number) if is_binary else self._gate()
            self._gates[self._define(literal)] = lhs, rhs, self._place
        names = self._symbols()

        netlist = self._netlist
        for literal, (lhs, rhs, netlist.here) in self._gates.items():
            netlist.assign(self._defined[literal], self._build_gate(lhs, rhs))
        for literal, following, start, netlist.here in registers:
            state, following_bit = self._defined[literal], self._signal(following)
            netlist.registers.append(
                Register(state, following_bit, (start,), Clock(None), netlist.here)
            )
        for kind, literals in ports.items():
            for number, (literal, netlist.here) in enumerate(literals):
                name = names.get((kind, number), f"{kind}{number}")
                words, is_input = [self._signal(literal)], kind == "i"
                netlist.ports.append(
                    Port(name, is_input, words, "i" if is_input else "ui", netlist.here)
                )
        return netlist

    def _error(self, message: str) -> CompileError:
        return self._place.error(message)

    def _line(self) -> str:
        self._place = self._place._replace(line=self._place.line + 1)
        if not (line := self._file.readline()):
            raise self._error("the file ends before all that its header announces")
        return line.decode(errors="replace").strip()

    def _numbers(self, line: str, least: int, most: int) -> list[int]:
        words = line.split()
        if not least <= len(words) <= most or not all(
            re.fullmatch("[0-9]{1,18}", x) for x in words
        ):
            wanted = f"{least} to {most} numbers" if least < most else f"{least} number(s)"
            raise self._error(f"expected {wanted}, but found {abridge(line)!r}")
        return [int(word) for word in words]

    def _gate(self) -> list[int]:
        return self._numbers(self._line(), 3, 3)

    def _binary_gate(self, literal: int) -> list[int]:
        lhs = literal - self._delta()
        rhs = lhs - self._delta()
        if rhs < 0:
            raise self._error(f"the gate {literal} has an input below 0")
        return [literal, lhs, rhs]

    def _delta(self) -> int:
        value = 0
        for shift in range(0, 64, 7):
            if not (byte := self._file.read(1)):
                raise self._error("the file ends in the middle of its gates")
            value |= (byte[0] & 0x7F) << shift
            if byte[0] < 0x80:
                break
        return value

    def _symbols(self) -> dict[tuple[str, int], str]:
        names = {}
        for data in self._file:
            self._place = self._place._replace(line=self._place.line + 1)
            line = data.decode(errors="replace").strip()
            if found := _SYMBOL.fullmatch(line):
                names[found[1], int(found[2])] = found[3]
            elif line.startswith("c"):
                break
            elif line:
                raise self._error(f"expected a symbol or a comment, but found {abridge(line)!r}")
        return names

    def _define(self, literal: int) -> int:
        if literal % 2 or not 0 < literal <= 2 * self._most:
            raise self._error(f"expected an even literal from 2 to {2 * self._most}, not {literal}")
        if literal in self._defined:
            raise self._error(f"the literal {literal} has multiple drivers")
        self._defined[literal] = self._netlist.nets(1)
        self._netlist.labels[self._defined[literal][0]] = str(literal), self._place
        return literal

    def _signal(self, literal: int) -> Signal:
        if literal not in self._signals:
            if literal & ~1 not in self._defined:
                raise self._netlist.here.error(f"nothing drives the literal {literal}")
            plain = self._defined[literal & ~1]
            self._signals[literal] = self._netlist.invert(plain) if literal & 1 else plain
        return self._signals[literal]

    def _build_gate(self, lhs: int, rhs: int) -> Signal:
        """Finds the XORs, which take three gates here and no bootstrap when encrypted."""
        left, right = self._gates.get(lhs ^ 1), self._gates.get(rhs ^ 1)
        if left and right and {left[0] ^ 1, left[1] ^ 1} == {right[0], right[1]}:
            return self._netlist.binary("xori", self._signal(left[0]), self._signal(left[1]))
        return self._netlist.binary("andi", self._signal(lhs), self._signal(rhs))
