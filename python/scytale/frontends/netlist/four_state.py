"""Gives x and z their meaning in Yosys's cells, and leaves cells that know only 0 and 1.

Each net that can be x or z gets a second net that says when it is, and one that can be z gets a
third. They decide who drives a bus, which way an `if` goes, and what `===` says. Logic that nothing
of that kind reads is never scheduled. A net's own value is 0 while it is z, and any while it is x.
Flip-flops store these flags too, and start without them. Memories store only values.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scytale.frontends.netlist import logic
from scytale.frontends.netlist.cell import OUTPUT_PORTS, Cell
from scytale.frontends.netlist.netlist import (
    FLOATING,
    ONE,
    UNKNOWN,
    ZERO,
    Bit,
    Netlist,
    Signal,
    constant,
    join,
    pieces,
    resize,
)
from scytale.frontends.netlist.selection import Selections
from scytale.frontends.netlist.storage import FLIP_FLOPS
from scytale.frontends.netlist.yosys_driver import DRIVER_CELL

# Cells whose output bits are bits of these ports, picked by the other ports.
_MOVED = {
    **dict.fromkeys(["$mux", "$pmux", "$bwmux", "$concat"], "AB"),
    **dict.fromkeys(["$buf", "$pos", "$slice", "$bmux", "$demux", "$tribuf"], "A"),
    **dict.fromkeys(["$shl", "$shr", "$sshl", "$sshr", "$shift", "$shiftx"], "A"),
}
_ONE_BIT = ("$lt", "$le", "$gt", "$ge", "$reduce_xor", "$reduce_xnor")


class Needs(NamedTuple):
    flags: bool = False
    """The design has a z, or may test an x."""
    zeros: bool = False
    """An x constant and a read out of range must be 0, as they are in two-state types."""


TWO_STATES = Needs()


def resolve(net: Netlist, cells: Sequence[Cell], needs: Needs) -> list[Cell]:
    cells = list(map(_widen, cells))
    states = _States(net, cells, needs.flags)
    states.resolve_buses()
    cells = [states.resolve(cell) for cell in cells if cell.type != DRIVER_CELL]
    cells += states.flip_flops
    return [_with_zeros(net, cell) for cell in cells] if needs.zeros else cells


def _with_zeros(net: Netlist, cell: Cell) -> Cell:
    cell.begin(net)
    ports = {x: tuple(max(bit, ZERO) for bit in word) for x, word in cell.ports.items()}
    if cell.type == "$shiftx":
        return replace(
            cell, type="$shift", ports=ports, parameters={**cell.parameters, "A_SIGNED": "0"}
        )
    if cell.type == "$mem_v2":
        ports["RD_DATA"] = net.nets(len(cell["RD_DATA"]))
        reads = zip(
            pieces(ports["RD_DATA"], cell.number("WIDTH")), _outside(net, cell), strict=True
        )
        kept = (net.binary("andi", word, net.invert(flag * len(word))) for word, flag in reads)
        net.assign(cell["RD_DATA"], join(kept))
    return replace(cell, ports=ports)


def _outside(net: Netlist, memory: Cell) -> list[Signal]:
    """For each read port, whether its address is out of range. One may feed another."""
    bits, size = memory.number("ABITS"), memory.number("SIZE")
    if size >= 1 << bits:
        return [(ZERO,)] * memory.number("RD_PORTS")
    offset, limit = constant(memory.number("OFFSET"), bits), constant(size, bits)
    addresses = (net.binary("subi", x, offset) for x in pieces(_value(memory["RD_ADDR"]), bits))
    return [net.invert(net.add("ult", [address, limit], 1)) for address in addresses]


def _widen(cell: Cell) -> Cell:
    if cell.type != "$_TBUF_":
        return cell
    return replace(cell, type="$tribuf", ports={"A": cell["A"], "EN": cell["E"], "Y": cell["Y"]})


def _value(word: Signal) -> Signal:
    return tuple(ZERO if bit == FLOATING else bit for bit in word) if FLOATING in word else word


def _outputs(cell: Cell) -> Signal:
    return join(cell.ports.get(port, ()) for port in OUTPUT_PORTS)


def _lanes(cell: Cell) -> list[tuple[Signal, Signal]]:
    """Pairs of some inputs and the outputs that they can make x."""
    if cell.type in ("$mux", "$pmux", "$tribuf"):
        words = [cell["A"], *pieces(cell.ports.get("B", ()), cell.width)]
        control = () if cell.is_statement else cell.ports.get("S") or cell["EN"]
        return [
            (control, cell["Y"]),
            *((bits, (y,)) for y, bits in zip(cell["Y"], zip(*words, strict=True), strict=True)),
        ]
    if cell.type == "$mem_v2":
        return [(cell["RD_ADDR"], cell["RD_DATA"])]
    if cell.type in FLIP_FLOPS:
        return [((d,), (q,)) for d, q in zip(cell["D"], cell["Q"], strict=True)]
    if cell.type in ("$eqx", "$nex") or "Y" not in cell.ports:
        return []
    return [(join(word for port, word in cell.ports.items() if port != "Y"), cell["Y"])]


def _spread(sources: Iterable[Bit], lanes: Iterable[tuple[Signal, Signal]]) -> set[Bit]:
    readers: defaultdict[Bit, list[list[Bit]]] = defaultdict(list)
    for inputs, outputs in lanes:
        unreached = list(outputs)
        for bit in inputs:
            readers[bit].append(unreached)
    reached = set(sources)
    waiting = list(reached)
    while waiting:
        for unreached in readers.pop(waiting.pop(), ()):
            fresh = [bit for bit in unreached if bit > ONE and bit not in reached]
            reached.update(fresh)
            waiting += fresh
            unreached.clear()
    return reached


class _States:
    def __init__(self, net: Netlist, cells: Sequence[Cell], follow_unknowns: bool) -> None:
        self._net, self._follow_unknowns = net, follow_unknowns
        self.flip_flops: list[Cell] = []
        """Those that store flags."""
        self._buses: defaultdict[Bit, list[Cell]] = defaultdict(list)
        for cell in cells:
            if cell.type == DRIVER_CELL:
                self._buses[cell["Y"][0]].append(cell)
        inputs = join(port.bits for port in net.ports if port.is_input)
        self._driven = {*inputs, *join(map(_outputs, cells)), ZERO, ONE, UNKNOWN}
        self._rules = (
            logic.RULES | Selections({b: x for x in cells for b in x.ports.get("Y", ())}).rules
        )
        floating: set[Bit] = set()
        unknown: set[Bit] = set()
        if follow_unknowns:
            movers = [x for x in cells if x.type in (*_MOVED, *FLIP_FLOPS, DRIVER_CELL)]
            floating = {FLOATING, *join(x["Y"] for x in cells if x.type == "$tribuf")}
            floating = _spread(floating, (lane for x in movers for lane in _data_lanes(x)))
            partial = (x for x in cells if x.type in ("$shiftx", "$mem_v2", "$div", "$mod"))
            unknown = {UNKNOWN, *floating, *self._buses, *join(map(_outputs, partial))}
            unknown = _spread(unknown, (lane for cell in cells for lane in _lanes(cell)))
        self._is_z, self._is_x = self._flags(floating), self._flags(unknown)

    def _flags(self, bits: set[Bit]) -> dict[Bit, Bit]:
        return {bit: self._net.nets(1)[0] if bit > ONE else ONE for bit in sorted(bits)}

    def x(self, word: Signal) -> Signal:
        """For each bit, whether it is x or z."""
        return tuple(self._is_x.get(bit, ZERO) for bit in word)

    def z(self, word: Signal) -> Signal:
        return tuple(self._is_z.get(bit, ZERO) for bit in word)

    def _set(self, flags: Mapping[Bit, Bit], word: Signal, values: Signal) -> None:
        for bit, value in zip(word, resize(values, len(word)), strict=True):
            if bit in flags:
                self._net.assign((flags[bit],), (value,))

    def _or(self, *words: Signal) -> Signal:
        first, *others = [word for word in words if any(word)] or words[:1]
        for word in others:
            first = self._net.binary("ori", first, word)
        return first

    def _unless(self, word: Signal, mask: Signal) -> Signal:
        return self._net.binary("andi", word, self._net.invert(mask)) if any(mask) else word

    def _ones(self, word: Signal) -> Signal:
        """For each bit, whether it is 1, and not 0, x or z."""
        pairs = zip(_value(word), self.x(word), strict=True)
        return join(self._unless((bit,), (is_x,)) for bit, is_x in pairs)

    def _zeros(self, word: Signal) -> Signal:
        return self._net.invert(self._or(_value(word), self.x(word)))

    def _any_x(self, *words: Signal) -> Signal:
        return self._net.any_set(self.x(join(words)))

    def resolve_buses(self) -> None:
        """Only drivers that can let go may share a net."""
        net = self._net
        for bus, cells in self._buses.items():
            cells[0].begin(net)
            drivers = tuple(x["A"][0] for x in cells if x["A"][0] in self._driven) or cells[0]["A"]
            if len(drivers) > 1 and not all(self.z(drivers)):
                net.refuse([bus], "{} has multiple drivers")
                drivers = drivers[:1]
            net.assign((bus,), net.any_set(_value(drivers)))
            if self._follow_unknowns:
                floats = net.all_set(self.z(drivers))
                levels = net.any_set(self._ones(drivers)), net.any_set(self._zeros(drivers))
                drives_x = net.any_set(self._unless(self.x(drivers), self.z(drivers)))
                self._set(self._is_z, (bus,), floats)
                self._set(
                    self._is_x, (bus,), self._or(floats, drives_x, net.binary("andi", *levels))
                )

    def resolve(self, cell: Cell) -> Cell:
        """Also builds the flags of its outputs."""
        ports = {port: _value(word) for port, word in cell.ports.items()}
        if not self._follow_unknowns:
            return replace(cell, ports=ports)
        cell.begin(self._net)
        if cell.type in ("$eqx", "$nex") and any(self.x(cell["A"] + cell["B"])):
            return self._identical(cell)
        if cell.is_statement and cell.type in ("$mux", "$pmux"):
            ports["S"] = self._ones(cell["S"])
            cell = replace(cell, ports={**cell.ports, "S": ports["S"]})
        elif cell.type == "$mem_v2":
            ports["WR_EN"] = self._write_enables(cell)
        elif cell.type in ("$shift", "$shl", "$demux") and any(lost := self._controls(cell)):
            # These make the mask of a write to a part, which does nothing at an unknown index.
            ports["A"] = self._unless(ports["A"], lost[:1] * len(ports["A"]))
        elif "EN" in ports and cell.type != "$tribuf":
            ports["EN"] = self._ones(cell["EN"])
        outputs = _outputs(cell)
        for flags, flag, compute in [
            (self._is_x, self.x, self._unknown_outputs),
            (self._is_z, self.z, self._floating_outputs),
        ]:
            if any(flag(outputs)):
                is_stored = cell.type in FLIP_FLOPS
                self._set(
                    flags, outputs, self._store(cell, ports, flag) if is_stored else compute(cell)
                )
        return replace(cell, ports=ports)

    def _store(
        self, cell: Cell, ports: Mapping[str, Signal], flag: Callable[[Signal], Signal]
    ) -> Signal:
        stored = self._net.nets(len(cell["Q"]))
        self.flip_flops.append(replace(cell, ports={**ports, "D": flag(cell["D"]), "Q": stored}))
        return stored

    def _identical(self, cell: Cell) -> Cell:
        sides = [self._ones(x) + self.x(x) + self.z(x) for x in logic.sides(cell)]
        ports = {"A": sides[0], "B": sides[1], "Y": cell["Y"]}
        return Cell(cell.type.removesuffix("x"), ports, cell.place)

    def _write_enables(self, cell: Cell) -> Signal:
        """A write to an unknown address does nothing."""
        if not any(self.x(cell["WR_ADDR"] + cell["WR_EN"])):
            return cell["WR_EN"]
        addresses = pieces(cell["WR_ADDR"], cell.number("ABITS"))
        result: list[Bit] = []
        for address, mask in zip(
            addresses, pieces(cell["WR_EN"], cell.number("WIDTH")), strict=True
        ):
            lost = self._any_x(address)
            enables = {
                bit: self._unless(self._ones((bit,)), lost)[0] for bit in dict.fromkeys(mask)
            }
            result += map(enables.__getitem__, mask)
        return tuple(result)

    def _move(self, cell: Cell, flag: Callable[[Signal], Signal], type_: str = "") -> Signal:
        """Moves flags as the cell moves bits."""
        moved = _MOVED[cell.type]
        ports = {x: flag(word) if x in moved else _value(word) for x, word in cell.ports.items()}
        copy = replace(cell, type=type_ or cell.type, ports=ports)
        return resize(self._rules[copy.type](self._net, copy), cell.width)

    def _controls(self, cell: Cell) -> Signal:
        """For each output bit, whether what picks it is unknown."""
        others = (x for port, x in cell.ports.items() if port not in (*_MOVED[cell.type], "Y"))
        return self._any_x(*others) * cell.width

    def _floating_outputs(self, cell: Cell) -> Signal:
        moved = self._move(cell, self.z)
        if cell.type == "$tribuf":
            moved = self._or(moved, self._net.invert(_value(cell["EN"])) * cell.width)
        return self._unless(moved, self._controls(cell))

    def _unknown_outputs(self, cell: Cell) -> Signal:
        net, kind = self._net, cell.type
        if kind == "$mem_v2":
            addresses = pieces(cell["RD_ADDR"], max(cell.number("ABITS"), 1))
            lost = map(self._or, _outside(net, cell), map(self._any_x, addresses))
            return join(flag * cell.number("WIDTH") for flag in lost)
        if kind == "$shiftx":
            unsigned = replace(cell, parameters={**cell.parameters, "A_SIGNED": "0"})
            known = self._move(unsigned, lambda word: net.invert(self.x(word)), "$shift")
            return self._or(net.invert(known), self._controls(cell))
        if kind == "$mux" and any(self.x(cell["S"])):
            # `?:` keeps the bits on which its two sides agree.
            a, b = cell["A"], cell["B"]
            either = self._or(self.x(a), self.x(b), net.binary("xori", _value(a), _value(b)))
            return net.select(self.x(cell["S"]), either, self._move(cell, self.x))
        if kind in _MOVED:
            off = self._floating_outputs(cell) if kind == "$tribuf" else (ZERO,) * cell.width
            return self._or(self._move(cell, self.x), self._controls(cell), off)
        if kind in ("$not", "$and", "$or", "$xor", "$xnor"):
            words = [cell.operand(port, cell.width) for port in "AB" if port in cell.ports]
            decide = {"$and": self._zeros, "$or": self._ones}.get(kind)
            some = self._or(*map(self.x, words))
            return self._unless(some, self._or(*map(decide, words))) if decide else some
        some = self._any_x(*(word for port, word in cell.ports.items() if port != "Y"))
        if kind in ("$div", "$mod"):
            some = self._or(some, net.invert(net.any_set(_value(cell["B"]))))
        if decided := self._decides(cell):
            return self._unless(some, decided)
        return some if kind in _ONE_BIT else some * cell.width

    def _decides(self, cell: Cell) -> Signal:
        """For a test with a one-bit answer: whether the known bits of its operands are enough."""
        net, kind = self._net, cell.type
        if kind in ("$eq", "$ne"):
            a, b = logic.sides(cell)
            differ = net.binary("xori", _value(a), _value(b))
            return net.any_set(self._unless(differ, self._or(self.x(a), self.x(b))))
        if kind == "$reduce_and":
            return net.any_set(self._zeros(cell["A"]))
        if kind in ("$reduce_or", "$reduce_bool", "$logic_not", "$logic_or"):
            return net.any_set(self._ones(cell["A"] + cell.ports.get("B", ())))
        if kind == "$logic_and":
            return self._or(*(net.all_set(self._zeros(cell[port])) for port in "AB"))
        return ()


def _data_lanes(cell: Cell) -> list[tuple[Signal, Signal]]:
    """As `_lanes`, for the inputs that can make outputs z."""
    if cell.type in ("$mux", "$pmux", "$tribuf"):
        return _lanes(cell)[1:]
    if cell.type in FLIP_FLOPS:
        return _lanes(cell)
    return [(join(cell[port] for port in _MOVED.get(cell.type, "A")), cell["Y"])]
