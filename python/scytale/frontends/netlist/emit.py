"""Writes a scheduled netlist as an MLIR function. Its cycles are an `scf.for`."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scytale.frontends.netlist.netlist import (
    MAX_WIDTH,
    ONE,
    ZERO,
    Bit,
    Check,
    Memory,
    Node,
    Place,
    Port,
    Signal,
    is_constant,
    value_of,
)
from scytale.frontends.netlist.schedule import Schedule

_COMPARISONS = ("eq", "ult", "slt")
# A slice is a shift of its whole word, unless many such shifts would take long to compile.
_MAX_SHIFTED_WIDTH = 256


@dataclass(frozen=True)
class Argument:
    port: Port
    is_secret: bool
    steps: int | None
    """How many values it has, one a cycle. None for one value that is held."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.port.shape if self.steps is None else (self.steps, *self.port.shape)


class Value(NamedTuple):
    name: str
    type: str


class Text:
    """The function so far."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.files: dict[Path, str] = {}
        """The name that the locations use for each source file."""
        self._numbers = itertools.count()
        self._locations: dict[Place, str] = {}

    def fresh(self) -> str:
        return f"%{next(self._numbers)}"

    def location(self, place: Place) -> str:
        if place not in self._locations:
            if place.file not in self.files:
                # Without its folder, a program is the same wherever it is compiled.
                name = os.fsencode(place.file.name).decode(errors="replace")
                while name in self.files.values():
                    name = f"_{name}"
                self.files[place.file] = name
            file = _quoted(self.files[place.file])
            self._locations[place] = f"loc({file}:{place.line}:{place.column})"
        return self._locations[place]


class Block:
    """One cycle's logic. It knows which value holds each net."""

    def __init__(self, text: Text, place: Place) -> None:
        self._text = text
        self._place = place
        self._words: dict[Signal, Value] = {}
        self._homes: dict[Bit, tuple[Signal, int]] = {}
        self._written: dict[str, str] = {}

    def op(self, op: str, type_: str, results: int = 1) -> Value:
        if op not in self._written:
            name = self._written[op] = self._text.fresh()
            count = f":{results}" if results > 1 else ""
            self._text.lines.append(f"  {name}{count} = {op} {self._text.location(self._place)}")
        return Value(self._written[op], type_)

    def index(self, number: int) -> str:
        return self.op(f"arith.constant {number} : index", "index").name

    def cast(self, op: str, value: Value, type_: str) -> Value:
        if value.type == type_:
            return value
        return self.op(f"{op} {value.name} : {value.type} to {type_}", type_)

    def bind(self, word: Signal, value: Value) -> None:
        self._words[word] = value
        for position, bit in enumerate(word):
            self._homes[bit] = word, position

    def word(self, word: Signal) -> Value:
        if word not in self._words:
            self._words[word] = self._assemble(word)
        return self._words[word]

    def _assemble(self, word: Signal) -> Value:
        """Extensions, shifts and slices are written as such, since sums are seen through them."""
        width, type_ = len(word), f"i{len(word)}"
        if width > MAX_WIDTH:
            return self._pack(word)
        if is_constant(word):
            return self._constant(value_of(word), width)
        low = next(i for i, bit in enumerate(word) if bit >= ONE)
        high = next(i for i in range(width, 0, -1) if word[i - 1] >= ONE)
        if high < width:
            return self.cast("arith.extui", self.word(word[:high]), type_)
        if low > 0:
            return self._shift("shli", self.word(word[low:] + (ZERO,) * low), low, width)
        while high > 1 and word[high - 1] == word[high - 2]:
            high -= 1
        if high < width:
            return self.cast("arith.extsi", self.word(word[:high]), type_)
        home, start = self._homes.get(word[0], ((), 0))
        if width == 1:
            whole = self.word(home)
            bits = self.op(f"netlist.unpack {whole.name} : {whole.type}", type_, len(home))
            return Value(f"{bits.name}#{start}", type_)
        if len(home) <= _MAX_SHIFTED_WIDTH and home[start : start + width] == word:
            lowered = self._shift("shrui", self.word(home), start, len(home))
            return self.cast("arith.trunci", lowered, type_)
        return self._pack(word)

    def _pack(self, word: Signal) -> Value:
        bits, type_ = _names([self.word((bit,)) for bit in word]), f"i{len(word)}"
        return self.op(f"netlist.pack {bits} : {type_}", type_)

    def _constant(self, number: int, width: int) -> Value:
        return self.op(f"arith.constant {number:#x} : i{width}", f"i{width}")

    def _shift(self, op: str, value: Value, distance: int, width: int) -> Value:
        if distance == 0:
            return value
        operands = _names([value, self._constant(distance, width)])
        return self.op(f"arith.{op} {operands} : {value.type}", value.type)

    def add_nodes(self, nodes: Sequence[Node]) -> None:
        outer = self._place
        for node in nodes:
            self._place = node.place
            self.bind(node.output, self._node(node, [self.word(x) for x in node.operands]))
        self._place = outer

    def _node(self, node: Node, operands: list[Value]) -> Value:
        type_ = f"i{len(node.output)}"
        if isinstance(node.detail, Memory):
            words = ", ".join(map(hex, node.detail.words))
            type_ = _type([len(node.detail.words)], f"i{node.detail.width}")
            return self.op(f"arith.constant dense<[{words}]> : {type_}", type_)
        if node.op == "truth_table":
            table = f"{node.detail:#x} : ui{1 << len(operands)}"
            return self.op(f"comb.truth_table {_names(operands[::-1])} -> {table}", type_)
        if node.op in _COMPARISONS:
            return self.op(f"arith.cmpi {node.op}, {_names(operands)} : {operands[0].type}", type_)
        if node.op in ("select", "blend"):
            # By now, a blend's mask is all one bit.
            operands[0] = self.word(node.operands[0][:1])
            return self.op(f"arith.select {_names(operands)} : {type_}", type_)
        if node.op == "choose":
            choices = self.tensor(operands[1:], [len(operands) - 1])
            return self.extract(choices, [self._position(operands[0])], type_)
        if node.op == "read":
            return self.extract(operands[0], [self._position(operands[1])], type_)
        if node.op == "write":
            return self._write(*operands)
        return self.op(f"arith.{node.op} {_names(operands)} : {type_}", type_)

    def _position(self, address: Value) -> str:
        return self.cast("arith.index_castui", address, "index").name

    def _write(self, contents: Value, address: Value, word: Value, enable: Value) -> Value:
        written, type_ = self._text.fresh(), contents.type
        target = f"{contents.name}[{self._position(address)}]"
        here = self._text.location(self._place)
        return self.op(
            f"scf.if {enable.name} -> {type_} {{\n"
            f"    {written} = tensor.insert {word.name} into {target} : {type_} {here}\n"
            f"    scf.yield {written} : {type_} {here}\n"
            f"  }} else {{\n"
            f"    scf.yield {contents.name} : {type_} {here}\n"
            f"  }}",
            type_,
        )

    def tensor(self, elements: Sequence[Value], shape: Sequence[int]) -> Value:
        type_ = _type(shape, elements[0].type)
        return self.op(f"tensor.from_elements {_names(elements)} : {type_}", type_)

    def extract(self, tensor: Value, indices: Sequence[str], type_: str) -> Value:
        return self.op(f"tensor.extract {tensor.name}[{', '.join(indices)}] : {tensor.type}", type_)

    def reinterpret(self, value: Value, shape: Sequence[int], element: str) -> Value:
        op = "tensor.bitcast" if shape else "builtin.unrealized_conversion_cast"
        return self.cast(op, value, _type(shape, element))

    def add_arguments(self, arguments: Sequence[Argument], cycle: str) -> None:
        for number, argument in enumerate(arguments):
            port, signless = argument.port, f"i{len(argument.port.words[0])}"
            given = Value(f"%arg{number}", _type(argument.shape, _element_type(port)))
            value = self.reinterpret(given, argument.shape, signless)
            step = []
            if argument.steps is not None:
                last = self.index(argument.steps - 1)
                step = [self.op(f"arith.minui {cycle}, {last} : index", "index").name]
            positions = itertools.product(*map(range, port.shape))
            for word, position in zip(port.words, positions, strict=True):
                indices = step + [self.index(i) for i in position]
                self.bind(word, self.extract(value, indices, signless) if indices else value)

    def add_checks(self, checks: Sequence[Check]) -> None:
        for fails, (kind, message, place) in checks:
            operands = _names([self.word((fails,)), self.word((ONE,))])
            holds = self.op(f"arith.xori {operands} : i1", "i1")
            self._text.lines.append(
                f'  cf.assert {holds.name}, {_quoted(message)} {{scytale.check = "{kind}"}} '
                f"{self._text.location(place)}"
            )

    def result(self, port: Port) -> Value:
        words = [self.word(word) for word in port.words]
        whole = self.tensor(words, port.shape) if port.shape else words[0]
        return self.reinterpret(whole, port.shape, _element_type(port))


def write_function(
    name: str, place: Place, arguments: Sequence[Argument], schedule: Schedule, cycles: int
) -> Text:
    """The results are the outputs after the last clock edge."""
    text = Text()
    here = text.location(place)
    declarations = [
        f"%arg{number}: {_type(argument.shape, _element_type(argument.port))} "
        f"{{{'secret.secret, ' * argument.is_secret}scytale.name = {_quoted(argument.port.name)}}} "
        f"{text.location(argument.port.place)}"
        for number, argument in enumerate(arguments)
    ]
    types = ", ".join(_type(port.shape, _element_type(port)) for port in schedule.results)
    named = ", ".join(
        f"{_type(port.shape, _element_type(port))} {{scytale.name = {_quoted(port.name)}}}"
        for port in schedule.results
    )
    text.lines.append(f"func.func @{_quoted(name)}({', '.join(declarations)}) -> ({named}) {{")
    block = Block(text, place)
    if schedule.registers:
        _write_cycles(text, block, place, arguments, schedule, cycles)
    block.add_arguments(arguments, block.index(cycles))
    block.add_nodes(schedule.nodes_for([*(x.bits for x in schedule.results), schedule.failures]))
    block.add_checks(schedule.checks)
    results = [block.result(port) for port in schedule.results]
    text.lines += [f"  return {_names(results)} : {types} {here}", f"}} {here}"]
    return text


def _write_cycles(
    text: Text,
    block: Block,
    place: Place,
    arguments: Sequence[Argument],
    schedule: Schedule,
    cycles: int,
) -> None:
    registers = schedule.registers
    block.add_nodes(schedule.nodes_for(register.initial for register in registers))
    initial = [block.word(register.initial) for register in registers]
    bounds = f"{block.index(0)} to {block.index(cycles)} step {block.index(1)}"
    body = Block(text, place)
    carried = []
    for number, (register, start) in enumerate(zip(registers, initial, strict=True)):
        carried.append(f"%state{number} = {start.name}")
        body.bind(register.state, Value(f"%state{number}", start.type))
        block.bind(register.state, Value(f"%last#{number}", start.type))
    types = ", ".join(start.type for start in initial)
    text.lines.append(
        f"  %last:{len(registers)} = scf.for %cycle = {bounds} "
        f"iter_args({', '.join(carried)}) -> ({types}) {{"
    )
    body.add_arguments(arguments, "%cycle")
    body.add_nodes(schedule.nodes_for([*(x.next for x in registers), schedule.failures]))
    body.add_checks(schedule.checks)
    following = _names([body.word(register.next) for register in registers])
    here = text.location(place)
    text.lines += [f"  scf.yield {following} : {types} {here}", f"  }} {here}"]


def _names(values: Sequence[Value]) -> str:
    return ", ".join(value.name for value in values)


def _element_type(port: Port) -> str:
    width = len(port.words[0])
    return "i1" if (port.kind, width) == ("ui", 1) else f"{port.kind}{width}"


def _type(shape: Sequence[int], element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>" if shape else element


def _quoted(text: str) -> str:
    data = text.encode(errors="replace")
    plain = (chr(x) if 32 <= x < 127 and chr(x) not in '"\\' else f"\\{x:02X}" for x in data)
    return f'"{"".join(plain)}"'
