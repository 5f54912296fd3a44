"""From a design's files to MLIR: its clock, its arguments, and the options that concern them."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from scytale.frontends.mlir_writer import Writer
from scytale.frontends.netlist import aiger, blif, bristol, clash, verilog
from scytale.frontends.netlist.emit import Argument, write_function
from scytale.frontends.netlist.netlist import MAX_PORT_WIDTH, ONE, Bit, Message, Netlist, Port
from scytale.frontends.netlist.ports import group_ports
from scytale.frontends.netlist.recovery import recover
from scytale.frontends.netlist.schedule import Schedule
from scytale.frontends.options import CompileOptions
from scytale.frontends.source import Source
from scytale.support.errors import ScytaleError, abridge, count, reporting

_MAX_WARNINGS = 20
_ADVICE = {"bound-secret": "name it in --public too"}

READERS: dict[str, Callable[[Sequence[Path], CompileOptions], Netlist]] = {
    "Verilog": lambda paths, options: verilog.read(
        paths, options.entry, options.define, options.include
    ),
    "BLIF": lambda paths, options: blif.read(paths, options.entry),
    "AIGER": lambda paths, _: aiger.read(paths[0]),
    "Bristol Fashion": lambda paths, _: bristol.read(paths[0]),
    "Haskell": lambda paths, options: clash.read(paths, options.entry),
}


def lower(netlist: Netlist, options: CompileOptions) -> Source:
    group_ports(netlist)
    _check_ports(netlist)
    if options.unchecked:
        netlist.checks.clear()  # so that logic which only they need is not refused
    schedule = Schedule(netlist)
    inputs = _without_clocks(netlist, schedule)
    _check_cycles(netlist, schedule, options.cycles)
    arguments = _arguments(netlist, inputs, options)
    roots = schedule.roots
    # ABC would only turn the words back into gates.
    if options.mapper != "lut" and recover(netlist, schedule.nodes_for([roots]), roots):
        schedule = Schedule(netlist)
    schedule.fit_to_compiler(tuple(bit for x in arguments if x.is_secret for bit in x.port.bits))
    _print_warnings(netlist.warnings)
    name = options.entry or netlist.name
    writer = Writer(netlist.place)
    text = write_function(writer, name, arguments, schedule, options.cycles or 1)
    paths = {alias: Path(path) for path, alias in writer.files.items()}
    originals = {alias: (path, _read_for_excerpts(path)) for alias, path in paths.items()}
    return Source(Path(netlist.place.file), text, originals, _ADVICE)


def _print_warnings(warnings: Sequence[Message]) -> None:
    """Each once, though its module has many instances."""
    lines = list(dict.fromkeys(x.place.report("warning", x.text) for x in warnings))
    if len(lines) > _MAX_WARNINGS + 1:
        lines[_MAX_WARNINGS:] = [
            f"scytale: note: there are {len(lines) - _MAX_WARNINGS:,} more warnings"
        ]
    for line in lines:
        print(line, file=sys.stderr)


def _read_for_excerpts(path: Path) -> str:
    # A `line directive may name a file that is not there.
    with reporting(path):
        return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def _check_ports(netlist: Netlist) -> None:
    if all(port.is_input for port in netlist.ports):
        raise netlist.place.error(f"{netlist.name} has no outputs")
    for port in netlist.ports:
        if (width := len(port.words[0])) > MAX_PORT_WIDTH:
            raise port.place.error(
                f"the port '{port.name}' has {width:,} bits, and the limit is {MAX_PORT_WIDTH:,}; "
                "make it an array of words"
            )


def _without_clocks(netlist: Netlist, schedule: Schedule) -> list[Port]:
    """Checks that there is one clock, and returns the other inputs."""
    inputs = [port for port in netlist.ports if port.is_input]
    pins = {port.bits[0]: port for port in inputs if len(port.bits) == 1}
    edges: dict[tuple[Bit, bool], None] = {}
    for register in schedule.registers:
        if register.clock.net is None:
            continue
        (pin,) = schedule.resolve((register.clock.net,))
        if pin not in pins:
            name = "a constant" if pin <= ONE else netlist.describe(register.clock.net)
            raise register.place.error(
                f"this register's clock is {name}, but a design may have only one clock, a one-bit "
                "input port; in place of a gated or divided clock, use an enable"
            )
        if pin in schedule.used_inputs:
            raise pins[pin].place.error(f"the clock '{pins[pin].name}' is also used as data")
        edges[pin, register.clock.rising] = None
        if len(edges) > 1:
            both = (f"{'posedge' if up else 'negedge'} {pins[pin].name}" for pin, up in edges)
            raise register.place.error(
                f"the design has several clocks, {' and '.join(both)}, but only one is supported"
            )
    # A register that no output needs still shows which input is the clock.
    clocks = {netlist.source_of(x.clock.net) for x in netlist.registers if x.clock.net is not None}
    if any(register.clock.net is None for register in netlist.registers):
        clocks |= {pin for pin, port in pins.items() if port.name.lower() in ("clk", "clock")}
    unused = (clocks & pins.keys() | {*netlist.clocks}) - schedule.used_inputs
    return [port for port in inputs if port.bits[0] not in unused]


def _check_cycles(netlist: Netlist, schedule: Schedule, cycles: int | None) -> None:
    if schedule.registers and cycles is None:
        raise schedule.registers[0].place.error(
            "this design is clocked, so it needs --cycles N, the number of clock cycles to run for"
        )
    if cycles is not None and cycles < 1:
        raise ScytaleError(f"--cycles must be 1 or more, not {cycles}")
    if cycles is not None and not schedule.registers:
        message = f"no output of {netlist.name} depends on a register, so --cycles changes nothing"
        netlist.warnings.append(Message(netlist.place, message))


def _arguments(netlist: Netlist, inputs: list[Port], options: CompileOptions) -> list[Argument]:
    positions = {str(position): position for position in range(len(inputs))}
    positions |= {port.name: position for position, port in enumerate(inputs)}

    def find(flag: str, text: str) -> int:
        if text in positions:
            return positions[text]
        is_clock = any(port.is_input and port.name == text for port in netlist.ports)
        problem = "that is the clock" if is_clock else "there is no such input port"
        names = abridge(", ".join(port.name for port in inputs), 400) or "none"
        raise netlist.place.error(f"{flag} {abridge(text)}: {problem}; the arguments are: {names}")

    public = {find("--public", text) for text in options.public}
    for text in options.secret:
        if find("--secret", text) in public:
            raise ScytaleError(f"{text} cannot be both --public and --secret")
    steps = {find("--shape", text): number for text, number in options.shape.items()}
    for text, number in options.shape.items():
        if not 1 <= number <= (options.cycles or 0):
            raise ScytaleError(
                f"--shape {text}={number} gives a port one value a cycle, "
                f"for {count(number, 'cycle')}, so it needs --cycles {number} or more"
            )
    return [
        Argument(port, position not in public, steps.get(position))
        for position, port in enumerate(inputs)
    ]
