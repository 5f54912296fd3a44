"""Turns a flat module in Yosys's JSON into a netlist."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from scytale.frontends.netlist import four_state, logic, storage
from scytale.frontends.netlist.cell import OUTPUT_PORTS, Cell, parse_bits
from scytale.frontends.netlist.netlist import (
    FLOATING,
    ONE,
    UNKNOWN,
    ZERO,
    Bit,
    Check,
    Clock,
    Failure,
    Netlist,
    Port,
    Register,
    Signal,
    join,
    resize,
)
from scytale.frontends.netlist.selection import Selections
from scytale.frontends.netlist.yosys_driver import CONTROL, ON_LOOP
from scytale.frontends.position import Position

CHECK_MARKER = "scytale-check-"
"""With a number, what a design prints where a check fails."""

_CHECK = re.compile(rf"{CHECK_MARKER}(\d+)\s*")
_CONSTANTS: dict[str | int, Bit] = {"0": ZERO, "1": ONE, "x": UNKNOWN, "z": FLOATING}


def check_number(text: str) -> int | None:
    return int(found[1]) if (found := _CHECK.fullmatch(text)) else None


def read_module(
    module: Any,
    name: str,
    locate: Callable[[str], Position | None],
    fallback: Position,
    failures: Mapping[int, Failure] = {},
    unknowns: four_state.Needs = four_state.TWO_STATES,
) -> Netlist:
    """`failures` has what the numbers of the checks stand for."""

    def place(item: Any) -> Position | None:
        return locate(item.get("attributes", {}).get("src", ""))

    top = place(module) or fallback
    neighbours = _places_of_nets(module["cells"].values(), place)

    def near(bits: Iterable[Any]) -> Position:
        return next(filter(None, map(neighbours.get, bits)), top)

    wires = module["netnames"]
    signals = {name: signal(wire["bits"]) for name, wire in wires.items()}
    net_count = max((max(word, default=ONE) for word in signals.values()), default=ONE) + 1
    netlist = Netlist(name, top, max(net_count, 2))
    _label_nets(netlist, wires, signals, lambda wire: place(wire) or near(wire["bits"]))
    for name, port in module["ports"].items():
        at = place(wires[name]) or top
        if port["direction"] == "inout":
            raise at.error(f"'{name}' is an inout port; split it into an input and an output")
        if signals[name]:
            is_input, kind = port["direction"] == "input", port.get("signed")
            word = tuple(ZERO if bit == FLOATING else bit for bit in signals[name])
            netlist.ports.append(Port(name, is_input, [word], "si" if kind else "ui", at))

    initial = {
        net: value
        for name, wire in wires.items()
        for net, value in zip(
            signals[name], parse_bits(wire["attributes"].get("init", "")), strict=False
        )
        if value != UNKNOWN
    }
    cells = []
    for cell_name, cell in module["cells"].items():
        ports = {port: signal(bits) for port, bits in cell["connections"].items()}
        outputs = [ports[x][0] for x in OUTPUT_PORTS if ports.get(x)]
        if outputs or cell["type"] == "$print":
            label = netlist.labels.get(outputs[0]) if outputs else None
            named = place(wires[label[0]]) if label else None
            at = place(cell) or named or near(join(ports.values()))
            is_statement = "$procmux$" in cell_name or CONTROL in cell["attributes"]
            on_loop = ON_LOOP in cell["attributes"]
            cells.append(Cell(cell["type"], ports, at, cell["parameters"], is_statement, on_loop))
    cells = four_state.resolve(netlist, cells, unknowns)
    _add_cells(netlist, [cell for cell in cells if cell.type != "$print"], initial)
    prints = [(check_number(x.parameters["FORMAT"]), x) for x in cells if x.type == "$print"]
    for number, cell in sorted((x for x in prints if x[0] in failures), key=lambda x: x[0] or 0):
        _add_check(netlist, cell, failures[number or 0])
    return netlist


def signal(bits: Sequence[Any]) -> Signal:
    return tuple(map(_CONSTANTS.get, bits, bits))


def _places_of_nets(
    cells: Iterable[Any], place: Callable[[Any], Position | None]
) -> dict[Bit, Position]:
    """That of a net's driver, or else of a reader. They serve what has no place of its own."""
    places: dict[Bit, Position] = {}
    for cell in cells:
        if at := place(cell):
            for port, bits in cell["connections"].items():
                nets = (bit for bit in bits if isinstance(bit, int))
                places.update(
                    {net: at for net in nets if port in OUTPUT_PORTS or net not in places}
                )
    return places


def _label_nets(
    netlist: Netlist, wires: Any, signals: Mapping[str, Signal], place: Callable[[Any], Position]
) -> None:
    """Of a net's names, the one nearest to the top module."""
    visible = [name for name, wire in wires.items() if not wire["hide_name"]]
    for name in sorted(visible, key=lambda name: name.count(".")):
        if unnamed := [net for net in signals[name] if net > ONE and net not in netlist.labels]:
            netlist.labels.update(dict.fromkeys(unnamed, (name, place(wires[name]))))


def _add_cells(netlist: Netlist, cells: Sequence[Cell], initial: Mapping[Bit, Bit]) -> None:
    drivers = {bit: cell for cell in cells for bit in cell.ports.get("Y", ())}
    rules = logic.RULES | Selections(drivers).rules
    for cell in cells:
        cell.begin(netlist)
        if cell.type in rules:
            netlist.assign(cell["Y"], resize(rules[cell.type](netlist, cell), cell.width))
        elif not storage.add_storage(netlist, cell, initial):
            outputs = join(cell.ports.get(name, ()) for name in OUTPUT_PORTS)
            netlist.refuse(outputs, f"Yosys's cell {cell.type} is not supported")
    netlist.is_on_loop = False
    for port in netlist.ports:
        if port.is_input and any(bit in netlist.wires for bit in port.bits):
            raise port.place.error(f"the input '{port.name}' has multiple drivers: it is assigned")


def _add_check(netlist: Netlist, cell: Cell, failure: Failure) -> None:
    """One that is made on a clock edge is stored, and so fails in the next cycle."""
    netlist.here, fails = failure.place, cell["EN"]
    polarities = (bit == ONE for bit in cell.bits("TRG_POLARITY"))
    if edges := [Clock(*edge) for edge in zip(cell["TRG"], polarities, strict=False)]:
        clocks = {register.clock for register in netlist.registers}
        clock = next(filter(clocks.__contains__, edges), edges[0])
        # The other edges are asynchronous resets, and Yosys has assumed that they are off.
        for reset, is_rising in zip(cell["TRG"], (x.rising for x in edges), strict=True):
            if reset != clock.net:
                is_off = netlist.invert((reset,)) if is_rising else (reset,)
                fails = netlist.binary("andi", fails, is_off)
        netlist.registers.append(Register(netlist.nets(1), fails, (ZERO,), clock, failure.place))
        fails = netlist.registers[-1].state
    netlist.checks.append(Check(fails[0], failure))
