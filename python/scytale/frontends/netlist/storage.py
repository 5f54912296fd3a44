"""Yosys's flip-flops, latches and memories, as registers and nodes."""

import re
from collections.abc import Mapping

from scytale.frontends.netlist.cell import Cell
from scytale.frontends.netlist.netlist import (
    ONE,
    ZERO,
    Bit,
    Clock,
    Memory,
    Netlist,
    Register,
    Signal,
    constant,
    join,
    pieces,
    resize,
    runs,
    value_of,
)

LATCH = (
    "{} is a latch, which is not supported: "
    "give it a value in every branch, or store it on a clock edge"
)

_FLIP_FLOP = re.compile(r"\$(ff|(s|a|al)?dffe?|sdffce|dffsre?)")
_LATCH = re.compile(r"\$(sr|a?dlatch|dlatchsr|_(SR|DLATCH|DLATCHSR)_\w+)")
_ONE_BIT_FLIP_FLOP = re.compile(r"\$_(FF|S?DFFE?|SDFFCE|ALDFFE?|DFFSRE?)_(?:([NP01]+)_)?")
# What the letters in a one-bit flip-flop's name stand for: a pin's polarity, or V for a value.
_LETTERS = {
    ("FF", 0): "",
    ("DFF", 1): "C",
    ("DFF", 3): "CRV",
    ("DFFE", 2): "CE",
    ("DFFE", 4): "CRVE",
    ("SDFF", 3): "CRV",
    ("SDFFE", 4): "CRVE",
    ("SDFFCE", 4): "CRVE",
    ("ALDFF", 2): "CL",
    ("ALDFFE", 3): "CLE",
    ("DFFSR", 3): "CSR",
    ("DFFSRE", 4): "CSRE",
}


def add_storage(net: Netlist, cell: Cell, initial: Mapping[Bit, Bit]) -> bool:
    """False if the cell stores nothing. `initial` has the first values of some nets."""
    cell = _as_word_cell(cell)
    if _FLIP_FLOP.fullmatch(cell.type):
        _add_flip_flop(net, cell, tuple(initial.get(bit, ZERO) for bit in cell["Q"]))
    elif _LATCH.fullmatch(cell.type):
        net.refuse(cell["Q"], LATCH)
    elif cell.type == "$mem_v2":
        _add_memory(net, cell)
    else:
        return False
    return True


def _as_word_cell(cell: Cell) -> Cell:
    found = _ONE_BIT_FLIP_FLOP.fullmatch(cell.type)
    if not found:
        return cell
    family, letters = found[1], found[2] or ""
    if (meanings := _LETTERS.get((family, len(letters)))) is None:
        return cell
    reset = "CLR" if "SR" in family else "SRST" if family.startswith("S") else "ARST"
    names = {"C": "CLK", "E": "EN", "L": "ALOAD", "S": "SET", "R": reset}
    parameters = {
        f"{reset}_VALUE" if pin == "V" else f"{names[pin]}_POLARITY": "1" if letter in "P1" else "0"
        for pin, letter in zip(meanings, letters, strict=True)
    }
    pins = [*meanings.replace("V", ""), "D", "Q", *(["AD"] if "L" in meanings else [])]
    ports = {names.get(pin, pin): cell[pin] for pin in pins}
    return Cell(f"${family.lower()}", ports, cell.place, parameters)


def _add_flip_flop(net: Netlist, cell: Cell, initial: Signal) -> None:
    width = len(initial)

    def active(pin: str) -> Signal:
        return cell[pin] if cell.number(f"{pin}_POLARITY") else net.invert(cell[pin])

    def where(pin: str, forced: Signal, word: Signal) -> Signal:
        return net.select(active(pin), forced, word) if pin in cell.ports else word

    def value(pin: str) -> Signal:
        return constant(cell.number(f"{pin}_VALUE"), width)

    def asynchronously(word: Signal) -> Signal:
        word = where("ALOAD", cell.ports.get("AD", word), where("ARST", value("ARST"), word))
        if "SET" in cell.ports:
            word = net.binary("ori", word, active("SET"))
            word = net.binary("andi", word, net.invert(active("CLR")))
        return word

    state = net.nets(width)
    resets_when_enabled = cell.type == "$sdffce"
    following = where("SRST", value("SRST"), cell["D"]) if resets_when_enabled else cell["D"]
    if "EN" in cell.ports:
        following = net.select(active("EN"), following, state)
    if not resets_when_enabled:
        following = where("SRST", value("SRST"), following)
    clock = Clock(None)
    if "CLK" in cell.ports:
        clock = Clock(cell["CLK"][0], bool(cell.number("CLK_POLARITY")))
    load = cell.ports.get("AD", ())
    net.registers.append(
        Register(state, asynchronously(following), initial, clock, cell.place, load)
    )
    # These controls act between edges too.
    net.assign(cell["Q"], asynchronously(state))


def _add_memory(net: Netlist, cell: Cell) -> None:
    """Every port is one word wide, and reads have no clock. A later write wins."""
    width, size = cell.number("WIDTH"), cell.number("SIZE")
    words = [value_of(word) for word in pieces(resize(cell.bits("INIT"), width * size), width)]
    contents = initial = net.add("memory", [], 1, Memory(width, words))

    def addresses(port: str, count: int) -> list[Signal]:
        bits = cell.number("ABITS")
        offset = constant(cell.number("OFFSET"), bits)
        given = pieces(cell[port], bits) if bits else [(ZERO,)] * count
        return [net.binary("subi", word, offset) if ONE in offset else word for word in given]

    if count := cell.number("WR_PORTS"):
        if cell.number("WR_CLK_ENABLE") != (1 << count) - 1:
            net.refuse(cell["RD_DATA"], "{} reads a memory of latches: write it on a clock edge")
            return
        written = contents = net.nets(1)
        data, enables = pieces(cell["WR_DATA"], width), pieces(cell["WR_EN"], width)
        for port in zip(addresses("WR_ADDR", count), data, enables, strict=True):
            written = _write(net, written, size, *port)
        # One register for each clock, so that a second one is reported.
        edges = zip(cell["WR_CLK"], cell.bits("WR_CLK_POLARITY"), strict=False)
        for clock in dict.fromkeys(Clock(bit, rising == ONE) for bit, rising in edges):
            net.registers.append(Register(contents, written, initial, clock, cell.place))
    reads = addresses("RD_ADDR", cell.number("RD_PORTS"))
    net.assign(cell["RD_DATA"], join(_read(net, contents, size, word, width) for word in reads))


def _within(address: Signal, size: int) -> Signal:
    return address[: max((size - 1).bit_length(), 1)]


def _read(net: Netlist, contents: Signal, size: int, address: Signal, width: int) -> Signal:
    return net.add("read", [contents, _within(address, size)], width)


def _write(
    net: Netlist, contents: Signal, size: int, address: Signal, word: Signal, mask: Signal
) -> Signal:
    enable = mask[:1]
    if len(runs(mask)) > 1:
        old = _read(net, contents, size, address, len(word))
        word, enable = net.add("blend", [mask, word, old], len(word)), (ONE,)
    if size < 1 << len(address):
        exists = net.add("ult", [address, constant(size, len(address))], 1)
        enable = net.binary("andi", enable, exists)
    return net.add("write", [contents, _within(address, size), word, enable], 1)
