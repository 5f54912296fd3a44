"""A cell of Yosys, as its JSON describes one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scytale.frontends.netlist.netlist import ONE, UNKNOWN, ZERO, Netlist, Signal, resize, value_of
from scytale.frontends.position import Position

OUTPUT_PORTS = ("Y", "Q", "RD_DATA")

_BITS = {"0": ZERO, "1": ONE}


def parse_bits(text: str) -> Signal:
    """Reads a constant of Yosys, which has its highest bit first."""
    return tuple(_BITS.get(character, UNKNOWN) for character in reversed(text))


@dataclass(eq=False)
class Cell:
    type: str
    ports: Mapping[str, Signal]
    place: Position
    parameters: Mapping[str, str] = field(default_factory=dict)
    is_statement: bool = False
    """For a multiplexer: that it is an `if` or a `case`, and not a `?:`."""
    is_on_loop: bool = False

    def begin(self, net: Netlist) -> None:
        """Makes the nodes that are built next this cell's."""
        net.here, net.is_on_loop = self.place, self.is_on_loop

    def __getitem__(self, port: str) -> Signal:
        return self.ports[port]

    def bits(self, parameter: str) -> Signal:
        return parse_bits(self.parameters.get(parameter, ""))

    def number(self, parameter: str) -> int:
        return value_of(self.bits(parameter))

    def is_signed(self, port: str) -> bool:
        return bool(self.number(f"{port}_SIGNED"))

    def operand(self, port: str, width: int) -> Signal:
        return resize(self[port], width, self.is_signed(port))

    @property
    def width(self) -> int:
        return len(self["Y"])
