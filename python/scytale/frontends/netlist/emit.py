"""Writes a scheduled netlist as an MLIR function. Its cycles are an `scf.for`."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scytale.frontends.mlir_writer import Writer, quote, shaped
from scytale.frontends.netlist.netlist import (
    MAX_WIDTH,
    ONE,
    ZERO,
    Bit,
    Check,
    Memory,
    Node,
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


class Block:
    """One cycle's logic. It knows which value holds each net."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._words: dict[Signal, Value] = {}
        self._homes: dict[Bit, tuple[Signal, int]] = {}
        self._written: dict[str, str] = {}

    def op(self, op: str, type_: str, results: int = 1) -> Value:
        if op not in self._written:
            self._written[op] = self._writer.emit(op, results)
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
        for node in nodes:
            with self._writer.at(node.place):
                self.bind(node.output, self._node(node, [self.word(x) for x in node.operands]))

    def _node(self, node: Node, operands: list[Value]) -> Value:
        type_ = f"i{len(node.output)}"
        if isinstance(node.detail, Memory):
            words = ", ".join(map(hex, node.detail.words))
            type_ = shaped(f"i{node.detail.width}", [len(node.detail.words)])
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
        writer, types = self._writer, [contents.type]
        target = f"{contents.name}[{self._position(address)}]"
        with writer.region() as written:
            changed = writer.emit(f"tensor.insert {word.name} into {target} : {contents.type}")
            writer.terminate("scf.yield", [changed], types)
        with writer.region() as kept:
            writer.terminate("scf.yield", [contents.name], types)
        return Value(writer.branch(enable.name, [written, kept], types)[0], contents.type)

    def tensor(self, elements: Sequence[Value], shape: Sequence[int]) -> Value:
        type_ = shaped(elements[0].type, shape)
        return self.op(f"tensor.from_elements {_names(elements)} : {type_}", type_)

    def extract(self, tensor: Value, indices: Sequence[str], type_: str) -> Value:
        return self.op(f"tensor.extract {tensor.name}[{', '.join(indices)}] : {tensor.type}", type_)

    def reinterpret(self, value: Value, shape: Sequence[int], element: str) -> Value:
        op = "tensor.bitcast" if shape else "builtin.unrealized_conversion_cast"
        return self.cast(op, value, shaped(element, shape))

    def add_arguments(self, arguments: Sequence[Argument], cycle: str) -> None:
        for number, argument in enumerate(arguments):
            port, signless = argument.port, f"i{len(argument.port.words[0])}"
            given = Value(f"%arg{number}", shaped(_element_type(port), argument.shape))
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
        for fails, (kind, message, place, detail) in checks:
            operands = _names([self.word((fails,)), self.word((ONE,))])
            holds = self.op(f"arith.xori {operands} : i1", "i1")
            with self._writer.at(place):
                self._writer.check(holds.name, kind, message, detail)

    def result(self, port: Port) -> Value:
        words = [self.word(word) for word in port.words]
        whole = self.tensor(words, port.shape) if port.shape else words[0]
        return self.reinterpret(whole, port.shape, _element_type(port))


def write_function(
    writer: Writer, name: str, arguments: Sequence[Argument], schedule: Schedule, cycles: int
) -> str:
    """The results are the outputs after the last clock edge."""
    declarations = []
    for number, argument in enumerate(arguments):
        port = argument.port
        with writer.at(port.place):
            type_ = shaped(_element_type(port), argument.shape)
            declarations.append(
                writer.argument(f"%arg{number}", type_, port.name, secret=argument.is_secret)
            )
    block = Block(writer)
    if schedule.registers:
        _write_cycles(writer, block, arguments, schedule, cycles)
    block.add_arguments(arguments, block.index(cycles))
    block.add_nodes(schedule.nodes_for([*(x.bits for x in schedule.results), schedule.failures]))
    block.add_checks(schedule.checks)
    results = [block.result(port) for port in schedule.results]
    writer.terminate("return", [x.name for x in results], [x.type for x in results])
    named = zip(results, schedule.results, strict=True)
    return writer.finish(
        name, declarations, [f"{x.type} {{scytale.name = {quote(port.name)}}}" for x, port in named]
    )


def _write_cycles(
    writer: Writer, block: Block, arguments: Sequence[Argument], schedule: Schedule, cycles: int
) -> None:
    registers = schedule.registers
    block.add_nodes(schedule.nodes_for(register.initial for register in registers))
    initial = [block.word(register.initial) for register in registers]
    types, count = [start.type for start in initial], block.index(cycles)
    carried = [(writer.fresh(), start.name) for start in initial]
    with writer.region() as lines:
        body = Block(writer)
        for register, (state, _), type_ in zip(registers, carried, types, strict=True):
            body.bind(register.state, Value(state, type_))
        body.add_arguments(arguments, "%cycle")
        body.add_nodes(schedule.nodes_for([*(x.next for x in registers), schedule.failures]))
        body.add_checks(schedule.checks)
        writer.terminate("scf.yield", [body.word(x.next).name for x in registers], types)
    last = writer.counted_loop("%cycle", count, carried, types, lines, "index")
    for register, state, type_ in zip(registers, last, types, strict=True):
        block.bind(register.state, Value(state, type_))


def _names(values: Sequence[Value]) -> str:
    return ", ".join(value.name for value in values)


def _element_type(port: Port) -> str:
    width = len(port.words[0])
    return "i1" if (port.kind, width) == ("ui", 1) else f"{port.kind}{width}"
