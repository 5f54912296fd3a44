"""Reads BLIF: covers, latches, subcircuits, and the gates and flip-flops that Yosys writes.

Yosys's reader sorts the ports by name and keeps no lines, so it is not used.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scytale.frontends.netlist import logic, storage
from scytale.frontends.netlist.cell import Cell
from scytale.frontends.netlist.netlist import ONE, ZERO, Clock, Netlist, Port, Register, Signal
from scytale.frontends.position import Position
from scytale.support import files
from scytale.support.errors import abridge

# Timing, and Yosys's names and attributes.
_IGNORED = re.compile(
    r"\.(area|delay|wire(_load_slope)?|cycle|clock_event|cname|attr|param|latch_order"
    r"|(default_)?(input_(arrival|drive)|output_(required|load)|max_input_load))"
)
_LOGIC = (".names", ".latch", ".subckt", ".gate", ".conn", ".barbuf", ".blackbox")
_CONSTANTS = {"$false": ZERO, "$true": ONE, "$undef": ZERO}
_MAX_NESTING = 200
_MAX_NETS = 4_000_000


@dataclass
class _Statement:
    words: list[str]
    place: Position
    rows: list["_Statement"] = field(default_factory=list)


@dataclass
class _Model:
    name: str
    place: Position
    inputs: dict[str, Position] = field(default_factory=dict)
    outputs: dict[str, Position] = field(default_factory=dict)
    body: list[_Statement] = field(default_factory=list)


def read(paths: Sequence[Path], top: str | None) -> Netlist:
    models: dict[str, _Model] = {}
    for path in {path.resolve(): path for path in paths}.values():
        for model in _parse(path):
            if (other := models.setdefault(model.name, model)) is not model:
                raise model.place.error(
                    f"the model {model.name} is already defined at {other.place}"
                )
    model = _choose_top(models, top, Position(paths[0], 1))
    netlist = Netlist(model.name, model.place)
    instance = _Instance(netlist, models, model, {}, ())
    for name, place in model.inputs.items():
        netlist.ports.append(Port(name, True, [instance.net(name)], "i", place))
    for name, place in model.outputs.items():
        netlist.ports.append(Port(name, False, [instance.net(name)], "ui", place))
    return netlist


def _statements(path: Path) -> Iterator[_Statement]:
    words: list[str] = []
    start = 0
    for number, line in enumerate([*files.read_text(path).split("\n"), ""], start=1):
        text = line.partition("#")[0].rstrip()
        start = start if words else number
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):
            yield _Statement(words, Position(path, start))
            words = []


def _parse(path: Path) -> list[_Model]:
    models: list[_Model] = []
    is_open = in_dont_cares = False
    for statement in _statements(path):
        (keyword, *names), place = statement.words, statement.place
        if keyword in (".model", ".end"):
            is_open = in_dont_cares = False
        if keyword == ".end" or in_dont_cares:
            continue
        if not is_open:
            name = names[0] if keyword == ".model" and names else path.stem
            models.append(_Model(name, place))
            is_open = True
        model = models[-1]
        if keyword in (".inputs", ".clock"):
            model.inputs.update(dict.fromkeys(names, place))
        elif keyword == ".outputs":
            model.outputs.update(dict.fromkeys(names, place))
        elif keyword in _LOGIC:
            model.body.append(statement)
        elif keyword == ".exdc":
            in_dont_cares = True
        elif not keyword.startswith("."):
            if not model.body or model.body[-1].words[0] != ".names":
                raise place.error(f"syntax error: expected a command, not {abridge(keyword)!r}")
            model.body[-1].rows.append(statement)
        elif keyword != ".model" and not _IGNORED.fullmatch(keyword):
            raise place.error(f"the command {abridge(keyword)} is not supported")
    return models


def _choose_top(models: dict[str, _Model], top: str | None, start: Position) -> _Model:
    """By BLIF's rule it is the first, but Yosys does not always write it first."""
    if not models:
        raise start.error("there is no model here")
    if top is not None and top not in models:
        names = ", ".join(models)
        raise start.error(f"there is no model named '{top}'; choose one with --entry: {names}")
    body = [statement.words for model in models.values() for statement in model.body]
    used = {name for words in body if words[0] in (".subckt", ".gate") for name in words[1:2]}
    return models[top or next((name for name in models if name not in used), next(iter(models)))]


class _Instance:
    """Adds a copy of a model to the netlist. `inputs` has the nets that a parent gives it."""

    def __init__(
        self,
        netlist: Netlist,
        models: dict[str, _Model],
        model: _Model,
        inputs: dict[str, Signal],
        parents: tuple[str, ...],
    ) -> None:
        self._netlist, self._models, self._model = netlist, models, model
        self._path = (*parents, model.name)
        self._nets = inputs
        self._driven = set(inputs if parents else model.inputs)
        for name, netlist.here in (model.outputs | model.inputs).items():
            self.net(name)
        for statement in model.body:
            netlist.here = statement.place
            self._add(statement)
        for name in self._nets.keys() - self._driven:
            netlist.here = netlist.labels[self._nets[name][0]][1]
            if name in _CONSTANTS:
                netlist.assign(self._nets[name], (_CONSTANTS[name],))
            else:
                netlist.refuse(self._nets[name], "nothing drives {}")

    def net(self, name: str) -> Signal:
        if name not in self._nets:
            (net,) = self._nets[name] = self._netlist.nets(1)
            self._netlist.labels[net] = name, self._netlist.here
        return self._nets[name]

    def _output(self, name: str) -> Signal:
        if name in self._driven:
            raise self._netlist.here.error(f"'{name}' has multiple drivers")
        self._driven.add(name)
        return self.net(name)

    def _add(self, statement: _Statement) -> None:
        keyword, *words = statement.words
        if keyword == ".names" and words:
            self._add_cover(words, statement.rows)
        elif keyword == ".latch" and 2 <= len(words) <= 5:
            self._add_latch(*words)
        elif keyword in (".conn", ".barbuf") and len(words) == 2:
            self._netlist.assign(self._output(words[1]), self.net(words[0]))
        elif keyword in (".subckt", ".gate") and words and all("=" in x for x in words[1:]):
            self._add_instance(words[0], dict(word.split("=", 1) for word in words[1:]))
        elif keyword == ".blackbox":
            raise statement.place.error(f"the model {self._model.name} is a black box")
        else:
            raise statement.place.error(f"syntax error in the operands of {keyword}")

    def _add_cover(self, names: list[str], rows: list[_Statement]) -> None:
        *inputs, output = names
        cubes = []
        for row in rows:
            cube, value = "".join(row.words[:-1]), row.words[-1]
            if len(cube) != len(inputs) or cube.strip("01-") or value not in ("0", "1"):
                raise row.place.error(
                    f"syntax error: expected {len(inputs)} of 0, 1 or -, and then 0 or 1, "
                    f"but found {abridge(' '.join(row.words))!r}"
                )
            if value != rows[0].words[-1]:
                raise row.place.error("the rows of one cover must all end in 1, or all in 0")
            cubes.append(cube)
        result = self._netlist.cover(tuple(self.net(name)[0] for name in inputs), cubes)
        if rows and rows[0].words[-1] == "0":
            result = self._netlist.invert(result)
        self._netlist.assign(self._output(output), result)

    def _add_latch(self, following: str, state: str, *details: str) -> None:
        here = self._netlist.here
        kind, control = details[:2] if len(details) >= 2 else ("re", "NIL")
        start = details[-1] if len(details) % 2 else "3"
        if kind not in ("re", "fe", "ah", "al", "as") or start not in ("0", "1", "2", "3"):
            raise here.error("syntax error: expected .latch INPUT OUTPUT [TYPE CLOCK] [0|1|2|3]")
        if kind not in ("re", "fe"):
            self._netlist.refuse(self._output(state), storage.LATCH)
            return
        clock = Clock(None if control == "NIL" else self.net(control)[0], kind == "re")
        initial = (ONE if start == "1" else ZERO,)
        register = Register(self._output(state), self.net(following), initial, clock, here)
        self._netlist.registers.append(register)

    def _add_instance(self, name: str, connections: dict[str, str]) -> None:
        netlist, here = self._netlist, self._netlist.here
        if name not in self._models:
            self._add_yosys_cell(name, connections)
            return
        model = self._models[name]
        if name in self._path:
            raise here.error(f"the model {name} contains itself")
        if len(self._path) > _MAX_NESTING or netlist.net_count > _MAX_NETS:
            raise here.error(f"the limits are {_MAX_NESTING} levels and {_MAX_NETS:,} nets")
        for port in connections:
            if port not in model.inputs and port not in model.outputs:
                raise here.error(f"the model {name} has no port '{port}'")
        inputs = {port: self.net(net) for port, net in connections.items() if port in model.inputs}
        outputs = {
            port: self._output(net) for port, net in connections.items() if port not in inputs
        }
        child = _Instance(netlist, self._models, model, inputs, self._path)
        for port, net in outputs.items():
            netlist.assign(net, child.net(port))

    def _add_yosys_cell(self, name: str, connections: dict[str, str]) -> None:
        netlist = self._netlist
        ports = {
            port: self._output(net) if port in ("Y", "Q") else self.net(net)
            for port, net in connections.items()
        }
        cell = Cell(name, ports, netlist.here)
        is_one_bit_cell = name.startswith("$_")
        if is_one_bit_cell and name in logic.RULES:
            netlist.assign(cell["Y"], logic.RULES[name](netlist, cell))
        elif not (is_one_bit_cell and storage.add_storage(netlist, cell, {})):
            raise cell.place.error(f"the model {name} is not defined, so it is a black box")
