"""Bristol Fashion, and the sums and selects that are recovered from gates."""

import random

import pytest
from hardware import (
    DESIGNS,
    assert_agrees_with_icarus,
    build,
    needs,
    random_calls,
    run_yosys,
    simulate,
)

from scytale import CompileError, Runner
from scytale.frontends.netlist import bristol, verilog
from scytale.frontends.netlist.recovery import proofs
from scytale.frontends.netlist.recovery.adders import find_adders
from scytale.frontends.netlist.recovery.graph import Graph
from scytale.frontends.netlist.recovery.sums import find_sums
from scytale.frontends.netlist.recovery.words import Multiplexer, Select
from scytale.frontends.netlist.schedule import Schedule

ARITHMETIC = DESIGNS / "arithmetic.v"


def rotations(program):
    return program.report["fed_back"]["blind_rotations"]


def assert_computes(program, function):
    calls = random_calls(program, 40)
    runner = Runner(program.parameters, simulate=True, threads=1)
    widths = [port.width for port in program.signature.arguments]
    for call, results in zip(calls, runner.map(program, calls, unsigned=True), strict=True):
        assert results == function(*(x % 2**width for x, width in zip(call, widths, strict=True)))


class Circuit:
    """Writes Bristol Fashion as its published circuits are: with one AND for each adder."""

    def __init__(self, *widths):
        self.widths, self.gates, self.size = widths, [], sum(widths)
        wires = iter(range(self.size))
        self.inputs = [[next(wires) for _ in range(width)] for width in widths]

    def gate(self, op, *sources):
        self.gates.append(f"{len(sources)} 1 {' '.join(map(str, sources))} {self.size} {op}")
        self.size += 1
        return self.size - 1

    def constant(self, value, width):
        return [self.gate("EQ", value >> bit & 1) for bit in range(width)]

    def each(self, op, *words):
        return [self.gate(op, *bits) for bits in zip(*words, strict=False)]

    def add(self, *words, carry=0):
        total = words[0]
        for word in words[1:]:
            ripple, bits = self.gate("EQ", carry), []
            for a, b in zip(total, word, strict=False):
                x, y = self.gate("XOR", a, ripple), self.gate("XOR", b, ripple)
                bits.append(self.gate("XOR", x, b))
                ripple = self.gate("XOR", ripple, self.gate("AND", x, y))
            total = bits
        return total

    def multiply(self, a, b):
        total = self.each("AND", a, b[:1] * len(a))
        for at in range(1, len(a)):
            total[at:] = self.add(total[at:], self.each("AND", a, [b[at]] * len(a)))
        return total

    def select(self, test, if_set, if_clear):
        change = self.each("AND", self.each("XOR", if_set, if_clear), [test] * len(if_set))
        return self.each("XOR", if_clear, change)

    def save(self, path, *outputs):
        for word in outputs:
            self.each("EQW", word)
        ports = [" ".join(map(str, [len(x), *x])) for x in (self.widths, list(map(len, outputs)))]
        path.write_text("\n".join([f"{len(self.gates)} {self.size}", *ports, "", *self.gates, ""]))
        return path


EVERY_GATE = """6 11
2 2 2
2 1 3

4 2 0 1 2 3 4 5 MAND
1 1 1 6 EQ
2 1 4 6 7 XOR
1 1 5 8 INV
1 1 0 9 EQW
2 1 0 3 10 AND
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [("c.bristol", EVERY_GATE), ("c.txt", "\ufeff" + EVERY_GATE.replace("\n", " \r\n").rstrip())],
)
def test_bristol_fashion(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    program = build(tmp_path / name, public=["i1"])
    assert str(program.signature) == "c(i0: secret i2, i1: i2) -> (secret i1, secret ui3)"
    assert_computes(
        program,
        lambda a, b: [~(a & b) & 1, ~(a & b) >> 1 & 1 | (a & 1) << 1 | (a & b >> 1 & 1) << 2],
    )


def test_the_older_bristol_format(shell):
    shell.write("old.txt", "2 5\n2 1 2\n\n2 1 0 2 3 XOR\n2 1 1 2 4 AND\n")
    assert shell.succeeds("run", "old.txt", 2, 1, "--simulate") == "3\n"


def test_a_file_of_an_unknown_kind_gets_the_known_ones(shell):
    message = shell.fails("info", shell.write("notes.txt", "fn main() {}"))
    assert all(f"{extension}," in message for extension in (".py", ".c", ".cpp", ".bristol"))


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("6 11", "7 11", ":1: error: this announces 7 gates, but 6 follow"),
        ("2 2 2", "3 2 2", ":2: error: this announces 3 values, but gives 2 widths"),
        ("2 2 2", "2 2 99999999999", ":2: error: these are 100,000,000,001 bits"),
        ("4 6 7 XOR", "4 8 7 XOR", ":7: error: the wire 8 is read before"),
        ("4 6 7 XOR", "4 6 11 XOR", ":7: error: there is no wire 11"),
        ("4 6 7 XOR", "4 7 XOR", ":7: error: expected `2 1`, 3 wires, and then XOR"),
        ("4 6 7 XOR", "4 six 7 XOR", ":7: error: expected a number, but found 'six'"),
        ("INV", "NAND", ":8: error: there is no gate 'NAND'"),
        ("1 6 EQ", "2 6 EQ", ":6: error: EQ takes the constant 0 or 1"),
        ("3 10 AND", "3 9 AND", ":3: error: the wire 10 is read before"),
        (EVERY_GATE, "", ":1: error: this is not Bristol Fashion"),
    ],
)
def test_a_bad_circuit_is_refused_at_its_line(tmp_path, old, new, error):
    (tmp_path / "c.bristol").write_text(EVERY_GATE.replace(old, new))
    with pytest.raises(CompileError, match=error):
        build(tmp_path / "c.bristol")


def test_a_multiplier_costs_about_what_a_product_does(tmp_path):
    circuit = Circuit(32, 32)
    program = build(circuit.save(tmp_path / "c.txt", circuit.multiply(*circuit.inputs)))
    assert_computes(program, lambda a, b: [a * b % 2**32])
    assert rotations(program) <= 54  # `*` takes 45


def test_a_tree_of_selects_bootstraps_only_its_index(tmp_path):
    circuit = Circuit(3, *[16] * 8)
    index, *words = circuit.inputs
    for test in index:
        words = [circuit.select(test, *pair) for pair in zip(words[1::2], words[::2], strict=True)]
    program = build(circuit.save(tmp_path / "c.txt", *words))
    assert_computes(program, lambda at, *values: [values[at]])
    assert rotations(program) == 2


@pytest.mark.parametrize("seed", range(8))
def test_random_arithmetic_in_gates(tmp_path, seed):
    generator, width = random.Random(seed), 8
    circuit, mask = Circuit(width, width, width), 2**width - 1
    words, steps = list(circuit.inputs), []

    def add_step():
        i, j, k = (generator.randrange(len(words)) for _ in range(3))
        n, i = generator.randrange(1, 256), generator.choice([i, len(words) - 1])
        a, b, turn = words[i], words[j], n % width
        make, meaning = generator.choice(
            [
                (lambda: circuit.add(a, b), "{a} + {b}"),
                (lambda: circuit.add(a, circuit.constant(n, width), b), "{a} + {n} + {b}"),
                (lambda: circuit.add(a, circuit.each("INV", b), carry=1), "{a} - {b}"),
                (lambda: circuit.multiply(a, b), "{a} * {b}"),
                (lambda: circuit.each("XOR", a[turn:] + a[:turn], b), "{a} * 257 >> {n} % 8 ^ {b}"),
                (
                    lambda: circuit.select(words[k][turn], a, b),
                    "{a} if {c} >> {n} % 8 & 1 else {b}",
                ),
            ]
        )
        words.append(make())
        steps.append(meaning.format(a=f"x[{i}]", b=f"x[{j}]", c=f"x[{k}]", n=n))

    for _ in range(7):
        add_step()

    def compute(*x):
        for step in steps:
            x += (eval(step, {"x": x}) & mask,)
        return [x[-1], x[-3] >> 3]

    path = circuit.save(tmp_path / "c.txt", words[-1], words[-3][3:])
    assert_computes(build(path), compute)


@needs("iverilog")
@pytest.mark.parametrize(
    ("top", "most"), [("rows", 31), ("carry_save", 23), ("regrouped", 24), ("feeds_itself", 12)]
)
def test_adders_in_verilog(tmp_path, top, most):
    program = build(ARITHMETIC, entry=top)
    assert_agrees_with_icarus(program, ARITHMETIC, top, tmp_path)
    assert rotations(program) <= most


@pytest.mark.parametrize(("flags", "most"), [("-noabc", 31), ("", 36)])
def test_a_wallace_tree_with_a_look_ahead_adder(tmp_path, flags, most):
    script = ["read_verilog -defer designs/arithmetic.v", f"synth {flags} -top product"]
    run_yosys([*script, "write_blif out.blif"], tmp_path)
    program = build(tmp_path / "out.blif")
    assert_computes(program, lambda a, b: [a * b])
    assert rotations(program) <= most


def test_a_function_that_fills_a_table_goes_to_the_reader_that_takes_linear_time(monkeypatch):
    monkeypatch.delattr(verilog._Reading, "_run_own")
    program = build(ARITHMETIC, entry="scrambled")
    data = bytes(range(100, 148))
    (result,) = simulate(program, int.from_bytes(data, "little"))
    assert result.to_bytes(48, "little") == bytes((k * k + 3 * k + 7) % 256 for k in data)


def test_included_files_are_found_where_the_flag_says(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "k.vh").write_text("`define K 3\n")
    (tmp_path / "m.v").write_text(
        '`include "k.vh"\nmodule m(input [3:0] a, output [3:0] y); assign y = a + `K; endmodule'
    )
    assert simulate(build(tmp_path / "m.v", include=[tmp_path / "include"]), 4) == [7]


def test_a_wrong_word_is_not_proved(tmp_path):
    circuit = Circuit(8, 8)
    netlist = bristol.read(circuit.save(tmp_path / "c.txt", circuit.multiply(*circuit.inputs)))
    schedule = Schedule(netlist)
    graph = Graph(netlist, schedule.nodes_for([schedule.roots]), schedule.roots)
    (word,) = find_sums(graph, find_adders(graph))
    assert proofs.prove_sum(graph, word)

    def is_proved_with(container, key, wrong):
        right, container[key] = container[key], wrong
        is_proved = proofs.prove_sum(graph, word)
        container[key] = right
        return is_proved

    assert not is_proved_with(word.outputs, 2, word.outputs[2] ^ 1)
    assert not is_proved_with(word.terms, 3, word.terms[3][1:])
    for _, adder in word.adders:
        for vertex in (adder.carry >> 1, adder.sum >> 1):
            lhs, rhs = graph.operands[vertex]
            assert not is_proved_with(graph.operands, vertex, (lhs ^ 1, rhs))

    product = next(x for x in word.terms[0] if x > 1)
    test, bit = graph.operands[product >> 1]
    assert proofs.prove_select(graph, Select([Multiplexer(product, test, bit, 0)]))
    assert not proofs.prove_select(graph, Select([Multiplexer(product, test, 0, bit)]))
