"""Yosys's cells that pick by an index: case statements, array reads, part-selects and shifts.

A table moves digits and bootstraps only its index, so each becomes one where it can. Yosys hides
the index behind comparisons and offset arithmetic, which are undone here.
"""

import operator
from collections.abc import Callable, Mapping
from typing import NamedTuple

from scytale.frontends.netlist.cell import Cell
from scytale.frontends.netlist.logic import Rule
from scytale.frontends.netlist.netlist import (
    ONE,
    UNKNOWN,
    ZERO,
    Bit,
    Netlist,
    Signal,
    constant,
    is_constant,
    join,
    pieces,
    resize,
    value_of,
)

_MAX_INDEX_BITS = 16
_MAX_DEPTH = 8
# A table this short is always worth it. A longer one must not be mostly padding.
_SHORT_TABLE = 16
_MAX_PADDING = 4

_ARITHMETIC: dict[str, Callable[..., int]] = {
    "$add": operator.add,
    "$sub": operator.sub,
    "$mul": operator.mul,
    "$neg": operator.neg,
    "$not": operator.invert,
}


class Tabulated(NamedTuple):
    """A signal's value for each value of an index."""

    nets: Signal
    values: list[int]


class Matches(NamedTuple):
    """A bit that is set when some nets spell one of these values."""

    nets: Signal
    values: list[int]


class Selections:
    def __init__(self, drivers: Mapping[Bit, Cell]) -> None:
        self._drivers = drivers
        self.rules: dict[str, Rule] = {
            "$pmux": self._case,
            "$bmux": self._array_read,
            "$demux": _spread,
            "$shl": lambda net, cell: _shift(net, "shli", _shifted_word(cell), cell["B"]),
            "$sshl": lambda net, cell: _shift(net, "shli", _shifted_word(cell), cell["B"]),
            "$shr": lambda net, cell: _shift(net, "shrui", _shifted_word(cell), cell["B"]),
            "$sshr": lambda net, cell: _shift(
                net, "shrsi" if cell.is_signed("A") else "shrui", _shifted_word(cell), cell["B"]
            ),
            "$shift": self._part_select,
            "$shiftx": self._part_select,
        }

    def _case(self, net: Netlist, cell: Cell) -> Signal:
        """Of several selects that are set, the last wins: it is the first in the source."""
        arms = pieces(cell["B"], cell.width)
        matches = self._match_all(cell["S"], depth=0)
        if matches:
            index = matches[0].nets
            listed = sum(len(match.values) for match in matches)
            if 1 << len(index) <= max(_SHORT_TABLE, _MAX_PADDING * listed):
                choices = [cell["A"]] * (1 << len(index))
                for match, arm in zip(matches, arms, strict=True):
                    for value in match.values:
                        choices[value] = arm
                return net.choose(index, choices)
        result = cell["A"]
        for bit, arm in zip(cell["S"], arms, strict=True):
            result = net.select((bit,), arm, result)
        return result

    def _match_all(self, bits: Signal, depth: int) -> list[Matches]:
        """Empty unless all the bits test the same nets."""
        found: list[Matches] = []
        for bit in bits:
            if bit == ZERO:
                found.append(Matches((), []))
            elif match := self._match(bit, depth):
                found.append(match)
            else:
                return []
        # A casez arm leaves out the nets that it does not care about.
        nets = max((match.nets for match in found), key=len, default=())
        if len(nets) > _MAX_INDEX_BITS or any(not {*match.nets} <= {*nets} for match in found):
            return []
        return [_widen(match, nets) for match in found]

    def _match(self, bit: Bit, depth: int) -> Matches | None:
        cell = self._drivers.get(bit)
        if cell is None or cell["Y"][0] != bit or depth > _MAX_DEPTH:
            return None
        if cell.type == "$logic_not":
            return _match_pattern(cell["A"], (ZERO,) * len(cell["A"]))
        if cell.type == "$eq":
            width = max(len(cell["A"]), len(cell["B"]))
            word, pattern = sorted((cell.operand(port, width) for port in "AB"), key=is_constant)
            return _match_pattern(word, pattern) if is_constant(pattern) else None
        if cell.type == "$reduce_or" and (parts := self._match_all(cell["A"], depth + 1)):
            return Matches(parts[0].nets, [value for part in parts for value in part.values])
        return None

    def _array_read(self, net: Netlist, cell: Cell) -> Signal:
        words = pieces(cell["A"], cell.width)
        table = self._tabulate(cell["S"], signed=False)
        if table is None:
            return net.choose(cell["S"], words)
        return net.choose(table.nets, [words[value] for value in table.values])

    def _part_select(self, net: Netlist, cell: Cell) -> Signal:
        """A shift right, or left by a negative amount. `$shiftx` brings in x."""
        is_x = cell.type == "$shiftx"
        word = cell["A"] if is_x else _shifted_word(cell)
        amount, signed = cell["B"], cell.is_signed("B") and cell["B"][-1] != ZERO
        if is_x and not signed:
            amount = amount[: (len(word) - 1).bit_length()]
        table = self._tabulate(amount, signed)
        most = max(_SHORT_TABLE, _MAX_PADDING * len(word) // cell.width)
        if table and len(table.values) <= most:
            fill = UNKNOWN if is_x else ZERO
            windows = [
                tuple(word[i] if 0 <= i < len(word) else fill for i in range(low, low + cell.width))
                for low in table.values
            ]
            return net.choose(table.nets, windows)
        word = resize(word, max(len(word), cell.width))
        right = _shift(net, "shrui", word, amount)
        if not signed:
            return right
        return net.select(amount[-1:], _shift(net, "shli", word, net.negate(amount)), right)

    def _tabulate(self, word: Signal, signed: bool, depth: int = 0) -> Tabulated | None:
        """Looks through arithmetic with constants, as long as the index gets no wider."""
        nets = tuple(dict.fromkeys(bit for bit in word if bit > ONE))
        table = self._tabulate_driver(nets, depth) if depth < _MAX_DEPTH else None
        if table and len(table.nets) <= len(nets) + 1:
            source = self._drivers[nets[0]]["Y"]
        elif len(nets) <= _MAX_INDEX_BITS:
            source, table = nets, Tabulated(nets, list(range(1 << len(nets))))
        else:
            return None
        weights = dict.fromkeys([*source, ZERO, ONE, UNKNOWN], 0)
        for position, bit in enumerate(word):
            weights[bit] += (-1 if signed and position == len(word) - 1 else 1) << position
        terms = [(position, weights[bit]) for position, bit in enumerate(source) if weights[bit]]
        values = [
            weights[ONE] + sum(weight for position, weight in terms if value >> position & 1)
            for value in table.values
        ]
        return Tabulated(table.nets, values)

    def _tabulate_driver(self, nets: Signal, depth: int) -> Tabulated | None:
        cells = {self._drivers.get(net) for net in nets}
        if len(cells) != 1 or (cell := cells.pop()) is None or cell.type not in _ARITHMETIC:
            return None
        operands = [cell.operand(port, cell.width) for port in "AB" if port in cell.ports]
        varying = [word for word in operands if not is_constant(word)]
        table = self._tabulate(varying[0], False, depth + 1) if len(varying) == 1 else None
        if table is None:
            return None
        columns = [
            [value_of(word)] * len(table.values) if is_constant(word) else table.values
            for word in operands
        ]
        return Tabulated(table.nets, list(map(_ARITHMETIC[cell.type], *columns)))


def _match_pattern(word: Signal, pattern: Signal) -> Matches:
    wanted = {ZERO: ZERO, ONE: ONE}
    # Every net is recorded, even past a contradiction.
    agrees = [
        wanted.setdefault(bit, value) == value for bit, value in zip(word, pattern, strict=True)
    ]
    nets = tuple(bit for bit in wanted if bit > ONE)
    is_possible = all(agrees) and UNKNOWN not in word + pattern
    return Matches(nets, [value_of(tuple(map(wanted.__getitem__, nets)))] if is_possible else [])


def _widen(match: Matches, nets: Signal) -> Matches:
    if match.nets == nets:
        return match
    positions = [nets.index(net) for net in match.nets]
    values = [
        sum((value >> source & 1) << target for source, target in enumerate(positions))
        for value in match.values
    ]
    for free in set(range(len(nets))) - set(positions):
        values += [value | 1 << free for value in values]
    return Matches(nets, values)


def _shifted_word(cell: Cell) -> Signal:
    return cell.operand("A", max(len(cell["A"]), cell.width))


def _shift(net: Netlist, op: str, word: Signal, amount: Signal) -> Signal:
    width = len(word)
    shifted = net.binary(op, word, resize(amount, width))
    fill = word[-1] if op == "shrsi" else ZERO
    return net.select(net.any_set(amount[width:]), (fill,) * width, shifted)


def _spread(net: Netlist, cell: Cell) -> Signal:
    """`$demux`: the word at the position that an index names, and zeros elsewhere."""
    word, index = cell["A"], cell["S"]
    hits = [net.equal(index, constant(value, len(index))) for value in range(1 << len(index))]
    if is_constant(word):
        return tuple(hit if bit == ONE else ZERO for (hit,) in hits for bit in word)
    return join(net.select(hit, word, (ZERO,) * len(word)) for hit in hits)
