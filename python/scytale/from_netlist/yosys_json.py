"""Turns a flat module in Yosys's JSON into a netlist."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from scytale.from_netlist import logic, storage
from scytale.from_netlist.cell import Cell, parse_bits
from scytale.from_netlist.netlist import (
    ONE,
    UNKNOWN,
    ZERO,
    Bit,
    Netlist,
    Place,
    Port,
    Signal,
    join,
    resize,
)
from scytale.from_netlist.selection import Selections
from scytale.from_netlist.yosys_driver import DRIVER_CELL

_CONSTANTS: dict[str | int, Bit] = {"0": ZERO, "1": ONE, "x": UNKNOWN, "z": UNKNOWN}
_OUTPUT_PORTS = ("Y", "Q", "RD_DATA")


def read_module(module: Any, locate: Callable[[str], Place | None], fallback: Place) -> Netlist:
    def place(item: Any, default: Place) -> Place:
        return locate(item.get("attributes", {}).get("src", "")) or default

    top = place(module, fallback)
    wires = module["netnames"]
    signals = {name: _signal(wire["bits"]) for name, wire in wires.items()}
    net_count = max((max(signal, default=ONE) for signal in signals.values()), default=ONE) + 1
    netlist = Netlist(module["attributes"]["scytale_name"].strip(), top, max(net_count, 2))
    _label_nets(netlist, wires, signals, lambda wire: place(wire, top))
    for name, port in module["ports"].items():
        at = place(wires[name], top)
        if port["direction"] == "inout":
            raise at.error(f"'{name}' is an inout port; split it into an input and an output")
        if signals[name]:
            is_input, kind = port["direction"] == "input", port.get("signed")
            netlist.ports.append(Port(name, is_input, [signals[name]], "si" if kind else "ui", at))

    initial = {
        net: value
        for name, wire in wires.items()
        for net, value in zip(
            signals[name], parse_bits(wire["attributes"].get("init", "")), strict=False
        )
        if value != UNKNOWN
    }
    cells = []
    for cell in module["cells"].values():
        ports = {port: _signal(bits) for port, bits in cell["connections"].items()}
        labels = [netlist.labels.get(ports[x][0]) for x in _OUTPUT_PORTS if ports.get(x)]
        if labels:
            at = place(cell, labels[0][1] if labels[0] else top)
            cells.append(Cell(cell["type"], ports, at, cell["parameters"]))
    _add_cells(netlist, cells, initial)
    return netlist


def _signal(bits: Sequence[Any]) -> Signal:
    return tuple(map(_CONSTANTS.get, bits, bits))


def _label_nets(
    netlist: Netlist, wires: Any, signals: Mapping[str, Signal], place: Callable[[Any], Place]
) -> None:
    """Of a net's names, the one nearest to the top module."""
    visible = [name for name, wire in wires.items() if not wire["hide_name"]]
    for name in sorted(visible, key=lambda name: name.count(".")):
        if unnamed := [net for net in signals[name] if net > ONE and net not in netlist.labels]:
            netlist.labels.update(dict.fromkeys(unnamed, (name, place(wires[name]))))


def _add_cells(netlist: Netlist, cells: Sequence[Cell], initial: Mapping[Bit, Bit]) -> None:
    inputs = {bit for port in netlist.ports if port.is_input for bit in port.bits}
    assignments = [cell for cell in cells if cell.type == DRIVER_CELL]
    drivers = {bit: cell for cell in cells for bit in cell.ports.get("Y", ())}
    rules = logic.RULES | Selections(drivers).rules
    for cell in cells:
        netlist.here = cell.place
        if cell.type in rules:
            netlist.assign(cell["Y"], resize(rules[cell.type](netlist, cell), cell.width))
        elif cell.type != DRIVER_CELL and not storage.add_storage(netlist, cell, initial):
            outputs = join(cell.ports.get(name, ()) for name in _OUTPUT_PORTS)
            netlist.refuse(outputs, f"Yosys's cell {cell.type} is not supported")
    # What is left of a tri-state bus's drivers are assignments of nets that nothing drives.
    driven = inputs | {ZERO, ONE, *drivers, *netlist.wires, *netlist.faults}
    for cell in assignments:
        if cell["A"][0] in driven:
            netlist.here = cell.place
            netlist.assign(cell["Y"], cell["A"])
    for port in netlist.ports:
        if port.is_input and any(bit in netlist.wires for bit in port.bits):
            raise port.place.error(f"the input '{port.name}' has multiple drivers: it is assigned")
