"""BLIF and AIGER, as written by hand and by Yosys."""

import itertools

import pytest
from hardware import DESIGNS, assert_agrees_with_icarus, build, needs, run_yosys, simulate

TO_AIGER = "async2sync; dffunmap; aigmap; opt_clean; write_aiger -symbols"

ADDER = r"""# The top model comes first.
.model adder
.inputs b[1] b[0] \
        a[0] a[1]  # continued
.outputs sum[2] sum[1] sum[0] one wide a[0]
.default_input_arrival 0 0
.subckt full x=a[0] y=b[0] z=zero s=sum[0] c=carry
.subckt full x=a[1] y=b[1] z=carry s=sum[1] c=sum[2]
.names zero
.names one
1
.names a[0] a[1] b[0] b[1] one zero one wide
1111101 1
00--1-1 1
.exdc
.names one
.end

.model full
.inputs x y z
.outputs s c
.names x y z s
100 1
010 1
001 1
111 1
.names x y z c
00- 0
0-0 0
-00 0
.end
"""

# A two-bit counter with an enable, which starts from 1.
COUNTER = b"""aag 10 1 2 2 7
2
4 12 1
6 18
4
6
8 4 2
10 5 3
12 9 11
14 6 8
16 7 9
18 15 17
20 2 2
i0 count up
o0 n[0]
o1 n[1]
c
any comment
"""


def written(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_blif(tmp_path, line_end):
    program = build(written(tmp_path, "adder.blif", ADDER.replace("\n", line_end).encode()))
    assert [(port.name, port.width) for port in program.signature.arguments] == [("b", 2), ("a", 2)]
    for a in range(4):
        for b in range(4):
            assert simulate(program, b, a) == [a + b, 1, int(a == 0 or a == b == 3), a & 1]


def test_blif_models_in_several_files(tmp_path):
    top, _, part = ADDER.partition(".model full")
    paths = [
        written(tmp_path, "full.blif", part.encode()),
        written(tmp_path, "a.blif", top.encode()),
    ]
    assert simulate(build(paths), 3, 2)[0] == 5
    assert simulate(build(paths, entry="full"), 1, 1, 0) == [0, 1]


def test_blif_names_and_covers_that_yosys_would_misread(tmp_path):
    text = r""".inputs $in \\a; a.b
.outputs $out never always held same
.subckt $_AND_ A=$in B=$true Y=x=y
.subckt $_XOR_ A=x=y B=\\a; Y=$out
.names a.b never
.subckt pass through=a.b one=always
.latch always held re NIL 0
.conn a.b same
.model $_XOR_
.inputs A B
.outputs Y
.names A B Y
1 0 1
.model pass
.inputs through unconnected
.outputs through one
.names through one
- 1
"""
    program = build(written(tmp_path, "odd.blif", text.encode()), cycles=1)
    assert [port.name for port in program.signature.arguments] == ["$in", "\\\\a;", "a.b"]
    for a, b, c in itertools.product((0, 1), repeat=3):
        assert simulate(program, a, b, c) == [a & ~b & 1, 0, 1, 1, c]


def test_aiger_bad_states_follow_the_outputs(tmp_path):
    data = b"aag 3 2 0 2 1 2\n4\n2\n6\n2\n2\n7\n6 2 5\nb1 late\no0 y\ni1 y\n"
    program = build(written(tmp_path, "bad.aag", data))
    assert [port.name for port in program.signature.results] == ["y", "o1", "b0", "late"]
    assert [simulate(program, 0, 1), simulate(program, 1, 1)] == [[1, 1, 1, 0], [0, 1, 1, 1]]


def test_aiger_xors_are_found(tmp_path):
    """The parity of 64 bits costs the same from gates as from its source."""
    lines, last = [], 2
    for number, gate in zip(range(2, 65), itertools.count(130, 6), strict=False):
        lines += [f"{gate} {last} {2 * number}", f"{gate + 2} {last ^ 1} {2 * number + 1}"]
        lines += [f"{gate + 4} {gate + 1} {gate + 3}"]
        last = gate + 4
    lines[:0] = ["aag 253 64 0 1 189", *map(str, range(2, 130, 2)), str(last)]
    lines += [f"i{number} a[{number}]" for number in range(64)]
    program = build(written(tmp_path, "parity.aag", "\n".join(lines).encode()))
    source = b"module m(input [63:0] a, output y); assign y = ^a; endmodule"
    expected = build(written(tmp_path, "parity.v", source)).report
    assert program.report["blind_rotations"] == expected["blind_rotations"]
    assert [simulate(program, value) for value in (7, 5 << 60)] == [[1], [0]]


def test_aiger_latches(tmp_path):
    program = build(written(tmp_path, "counter.aag", COUNTER), cycles=2)
    assert str(program.signature) == "counter(count up: secret i1) -> secret ui2"
    assert simulate(program, 0) == [1]
    assert simulate(program, 1) == [3]


def test_aiger_without_symbols(tmp_path):
    program = build(written(tmp_path, "gate.aig", b"aig 3 2 0 2 1\n6\n1\n\x01\x03"))
    assert [simulate(program, *bits) for bits in [(1, 0), (0, 1)]] == [[1, 1], [0, 1]]


@needs("iverilog")
@pytest.mark.parametrize(
    ("source", "top", "cycles", "name", "writer"),
    [
        ("combinational.v", "hierarchy", None, "out.blif", "abc -lut 4; write_blif"),
        ("combinational.v", "hierarchy", None, "out.blif", "write_blif -icells -conn"),
        ("combinational.v", "hierarchy", None, "out.aig", TO_AIGER),
        ("clocked.v", "registers", 3, "out.blif", "zinit -all; write_blif"),
        ("clocked.v", "machine", 4, "out.blif", "dffunmap; write_blif"),
        ("clocked.v", "registers", 3, "out.aig", f"{TO_AIGER} -ascii"),
        ("clocked.v", "registers", 3, "out.aig", TO_AIGER),
    ],
)
def test_what_yosys_writes(tmp_path, source, top, cycles, name, writer):
    script = [f"read_verilog -sv -defer designs/{source}", f"hierarchy -top {top}"]
    script += ["setattr -mod -unset keep_hierarchy", f"synth -flatten -noabc -nofsm -top {top}"]
    script.append(f"{writer} {name}")
    run_yosys(script, tmp_path)
    program = build(tmp_path / name, cycles=cycles)
    assert_agrees_with_icarus(program, DESIGNS / source, top, tmp_path, cycles, count=24)
