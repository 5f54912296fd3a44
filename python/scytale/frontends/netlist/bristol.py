"""Reads Bristol Fashion, and the older Bristol format.

A header gives the numbers of gates and wires, and the widths of the inputs and of the outputs. The
inputs are the first wires and the outputs the last, each with its lowest bit first. Gates follow in
the order in which they run. Yosys has no reader for this, and there is nothing for it to elaborate.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

from scytale.frontends.netlist.netlist import ONE, ZERO, Bit, Netlist, Port
from scytale.frontends.position import Position
from scytale.support import files
from scytale.support.errors import abridge, count

_MAX_PORT_BITS = 1 << 20
_OPS = {"XOR": "xori", "AND": "andi", "MAND": "andi", "OR": "ori"}
_UNARY = ("INV", "NOT", "EQ", "EQW")


class _Line(NamedTuple):
    words: list[str]
    place: Position


def read(path: Path) -> Netlist:
    lines = _read_lines(path)
    header = [line for _, line in zip(range(3), lines, strict=False)]
    if len(header) < 3 or len(header[0].words) != 2:
        raise Position(path, 1).error(
            "this is not Bristol Fashion, which begins with the numbers of gates and of wires, "
            "then a line for the inputs and one for the outputs"
        )
    sizes, inputs, outputs = header
    gate_count, wire_count = _numbers(sizes.words, sizes.place)
    if outputs.words[-1].isalpha() and len(inputs.words) == 3:
        # The older format has two inputs and one output, all on one line.
        *input_widths, output_width = _numbers(inputs.words, inputs.place)
        lines, outputs, output_widths = chain([outputs], lines), inputs, [output_width]
    else:
        input_widths, output_widths = _widths(inputs), _widths(outputs)
    for line, widths in ((inputs, input_widths), (outputs, output_widths)):
        if sum(widths) > (most := min(wire_count, _MAX_PORT_BITS)):
            raise line.place.error(f"these are {sum(widths):,} bits, and the limit is {most:,}")

    netlist = Netlist(path.stem, sizes.place)
    wires = dict(enumerate(netlist.nets(sum(input_widths))))
    _add_ports(netlist, wires, 0, input_widths, inputs.place, is_input=True)
    found = 0
    for line in lines:
        found += 1
        _add_gate(netlist, wires, wire_count, line)
    if found != gate_count:
        raise sizes.place.error(f"this announces {count(gate_count, 'gate')}, but {found:,} follow")
    first = wire_count - sum(output_widths)
    _add_ports(netlist, wires, first, output_widths, outputs.place, is_input=False)
    return netlist


def _read_lines(path: Path) -> Iterator[_Line]:
    for number, line in enumerate(files.read_text(path).split("\n"), start=1):
        if words := line.partition("#")[0].split():
            yield _Line(words, Position(path, number))


def _numbers(words: Sequence[str], place: Position) -> list[int]:
    for word in words:
        if not (word.isascii() and word.isdigit() and len(word) < 19):
            raise place.error(f"expected a number, but found {abridge(word)!r}")
    return list(map(int, words))


def _widths(line: _Line) -> list[int]:
    announced, *widths = _numbers(line.words, line.place)
    if announced != len(widths):
        raise line.place.error(
            f"this announces {count(announced, 'value')}, but gives {count(len(widths), 'width')}"
        )
    return widths


def _read_wire(wires: dict[int, Bit], number: int, place: Position) -> Bit:
    if number not in wires:
        raise place.error(f"the wire {number} is read before any gate sets it")
    return wires[number]


def _add_ports(
    netlist: Netlist,
    wires: dict[int, Bit],
    first: int,
    widths: Sequence[int],
    place: Position,
    *,
    is_input: bool,
) -> None:
    for number, (width, end) in enumerate(zip(widths, accumulate(widths), strict=True)):
        if bits := tuple(_read_wire(wires, first + x, place) for x in range(end - width, end)):
            name = f"i{number}" if is_input else f"o{number}"
            netlist.ports.append(Port(name, is_input, [bits], "i" if is_input else "ui", place))


def _add_gate(netlist: Netlist, wires: dict[int, Bit], wire_count: int, line: _Line) -> None:
    netlist.here = place = line.place
    gate = line.words[-1].upper()
    if gate not in _OPS and gate not in _UNARY:
        known = ", ".join([*_OPS, *_UNARY])
        raise place.error(f"there is no gate {abridge(line.words[-1])!r}; the gates are {known}")
    numbers = _numbers(line.words[:-1], place)
    width = max((len(numbers) - 2) // 3, 1) if gate == "MAND" else 1
    arity = width if gate in _UNARY else 2 * width
    if numbers[:2] != [arity, width] or len(numbers) != 2 + arity + width:
        raise place.error(f"expected `{arity} {width}`, {arity + width} wires, and then {gate}")
    sources, targets = numbers[2:-width], numbers[-width:]
    if max(targets) >= wire_count:
        raise place.error(f"there is no wire {max(targets)}, since the header has {wire_count:,}")

    if gate == "EQ":
        if sources[0] not in (ZERO, ONE):
            raise place.error(f"EQ takes the constant 0 or 1, not {sources[0]}")
        wires[targets[0]] = sources[0]
        return
    bits = [(_read_wire(wires, number, place),) for number in sources]
    for number, target in enumerate(targets):
        if gate in _OPS:
            (wires[target],) = netlist.binary(_OPS[gate], bits[number], bits[width + number])
        else:
            (wires[target],) = bits[0] if gate == "EQW" else netlist.invert(bits[0])
