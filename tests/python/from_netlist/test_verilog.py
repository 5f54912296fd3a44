"""Verilog means what Icarus Verilog says, and costs what the same program does in MLIR."""

import pytest
from hardware import DESIGNS, assert_agrees_with_icarus, build, needs, simulate

from conftest import ROOT
from scytale.frontends.netlist import verilog

COMBINATIONAL = DESIGNS / "combinational.v"
CLOCKED = DESIGNS / "clocked.v"
EXAMPLES = ROOT / "examples" / "verilog"


@pytest.fixture(params=["own", "slang"])
def _each_reader(request, monkeypatch):
    reader = verilog.OWN if request.param == "own" else verilog.SLANG
    monkeypatch.setattr(verilog, "READERS", [reader])


@pytest.fixture
def design(tmp_path):
    def write_and_build(text, name="design.v", **options):
        (tmp_path / name).write_text(text)
        return build(tmp_path / name, **options)

    return write_and_build


@needs("iverilog")
@pytest.mark.usefixtures("_each_reader")
@pytest.mark.parametrize("top", ["arithmetic", "bits", "shifts", "cases", "tables", "hierarchy"])
def test_combinational_designs(top, tmp_path):
    assert_agrees_with_icarus(build(COMBINATIONAL, entry=top), COMBINATIONAL, top, tmp_path)


@needs("iverilog")
@pytest.mark.parametrize(
    ("top", "public"), [("shifts", ["i", "far", "offset"]), ("bits", ["b"]), ("cases", ["op"])]
)
def test_public_ports(top, public, tmp_path):
    program = build(COMBINATIONAL, entry=top, public=public)
    assert [port.name for port in program.signature.arguments if not port.secret] == public
    assert_agrees_with_icarus(program, COMBINATIONAL, top, tmp_path)


@needs("iverilog")
@pytest.mark.usefixtures("_each_reader")
@pytest.mark.parametrize(
    ("top", "streams"),
    [
        ("registers", {"d": 5, "reset": 4, "reset_n": 5}),
        ("memories", {"write": 5, "to": 5, "d": 5, "halves": 3}),
        ("machine", {"d": 5}),
    ],
)
def test_clocked_designs(top, streams, tmp_path):
    program = build(CLOCKED, entry=top, cycles=5, shape=streams)
    assert_agrees_with_icarus(program, CLOCKED, top, tmp_path, cycles=5)


@needs("iverilog")
@pytest.mark.parametrize(("top", "streams"), [("machine", {"d": 9}), ("memories", {"d": 300})])
def test_rolled_cycles(top, streams, tmp_path):
    program = build(CLOCKED, entry=top, cycles=301, shape=streams)
    assert_agrees_with_icarus(program, CLOCKED, top, tmp_path, cycles=301, count=6)


def test_a_long_run_stays_rolled(design):
    text = """module total(input clk, input [7:0] step, output reg [7:0] sum = 1);
                always @(negedge clk) sum <= sum + step;
              endmodule"""
    short, long = (design(text, cycles=cycles) for cycles in (1_000_001, 100_000_001))
    assert str(short.signature) == "total(step: secret ui8) -> secret ui8"
    assert simulate(short, 7) == [(1 + 7 * 1_000_001) % 256]
    assert len(long.data) < 2 * len(short.data)


def test_a_counter_stays_public_inside_a_secret_register(design):
    program = design(
        """module m(input clk, input [7:0] d, output [7:0] ticks, sum);
             reg [15:0] state;
             always @(posedge clk) state <= {ticks + 8'd1, sum + d};
             assign {ticks, sum} = state;
           endmodule""",
        cycles=3,
    )
    assert [port.secret for port in program.signature.results] == [False, True]
    assert simulate(program, 100) == [3, 44]


def test_a_sum_may_read_its_own_lower_bits(design):
    text = "module m(input [3:0] a, input [7:0] b, output [7:0] y); assign y = {y[3:0], a} + b;"
    assert simulate(design(f"{text} endmodule"), 9, 0x28) == [0x19 + 0x28]


def test_system_verilog():
    program = build(DESIGNS / "records.sv", define={"BIAS": "-2"})
    assert [port.describe_type() for port in program.signature.arguments] == [
        *("secret si6[3]", "secret ui2", "secret ui2", "secret ui8", "secret ui4[2][3]")
    ]
    grid = [[1, 2, 3], [4, 5, 6]]
    assert simulate(program, [-7, 9, 20], 0, 0, 0x58, grid) == [-9, [1, 4], 1, 6, 0x63]
    assert simulate(program, [-7, 9, 20], 2, 1, 0xF4, grid) == [-20, [3, 6], 0, 0, 0x77]


@pytest.mark.parametrize(
    ("ports", "body", "twin"),
    [
        ("input [31:0] a, b, output [31:0] y", "assign y = a * b;", "multiply_32"),
        ("input [63:0] a, b, output [63:0] y", "assign y = a + b;", "add_64"),
        (
            "input [63:0] a, b, output [63:0] low, high",
            "assign {low, high} = a > b ? {b, a} : {a, b};",
            "compare_and_swap_64",
        ),
        (
            "input [63:0] a, output reg [63:0] y",
            "integer i; always @* begin y = 0; for (i = 0; i < 64; i = i + 1) y = y + a[i]; end",
            "population_count_64",
        ),
    ],
)
def test_costs_no_more_than_mlir(design, ports, body, twin):
    program = design(f"module m({ports}); {body} endmodule")
    from_mlir = build(ROOT / "benchmarks" / f"{twin}.mlir")
    assert (
        program.report["fed_back"]["blind_rotations"]
        <= from_mlir.report["fed_back"]["blind_rotations"]
    )


@pytest.mark.parametrize(
    "body",
    [
        "assign y = words[12 * i +: 12];",
        "assign y = words[191 - 12 * i -: 12];",
        "wire [11:0] w [0:15]; for (genvar k = 0; k < 16; k++) assign w[k] = words[12 * k +: 12];"
        "assign y = w[i];",
    ],
)
def test_a_read_bootstraps_only_its_index(design, body):
    text = f"module m(input [191:0] words, input [3:0] i, output [11:0] y); {body} endmodule"
    assert design(text, "read.sv").report["fed_back"]["blind_rotations"] == 2


def test_ports_wider_than_the_compilers_integers(design):
    program = design(
        """module m(input [5119:0] words, input [7:0] i, output [31:0] y, output [5119:0] turned);
             assign y = words[32 * i +: 32], turned = {words[31:0], words[5119:32]};
           endmodule"""
    )
    words = [number * 0x01010101 for number in range(160)]
    packed = [sum(x << 32 * i for i, x in enumerate(row)) for row in (words, words[1:] + words[:1])]
    assert simulate(program, packed[0], 159) == [words[159], packed[1]]
    assert program.report["fed_back"]["blind_rotations"] == 4


def test_parameters_and_macros(design):
    text = """module m #(parameter WIDTH = 0, SCALE = 1, MODE = "sum")
                        (input signed [WIDTH-1:0] a, output signed [15:0] y);
              `ifdef HALVE
                assign y = MODE == "ratio" ? a / SCALE / 2 : `HALVE;
              `endif
              endmodule"""
    define = {"WIDTH": "0x8", "SCALE": "-3", "MODE": '"ratio"', "HALVE": "5'sh0f"}
    assert simulate(design(text, define=define), -120) == [20]
    assert simulate(design(text, define=define | {"MODE": '"other"'}), -120) == [15]


def test_indexed_names_are_gathered(design):
    program = design(
        r"""module m(input \a[2] , \b , \a[1] , input [1:0] \v[1] , \v[0] , output \y[1] , \y[0] );
              assign {\y[1] , \y[0] } = \b ? {\a[2] , \a[1] } : \v[0] ;
            endmodule"""
    )
    assert (
        str(program.signature) == "m(a: secret ui2, b: secret i1, v: secret ui2[2]) -> secret ui2"
    )
    assert [simulate(program, 1, b, [2, 3]) for b in (1, 0)] == [[1], [2]]


def test_several_files_with_odd_names(shell):
    (shell.folder / "my rtl; [x]").mkdir()
    shell.write("my rtl; [x]/k.vh", "`define K 8'd3\n")
    shell.write("my rtl; [x]/k.hex", "10 20\n")
    part = shell.write(
        'my rtl; [x]/-p "*" | é.v',
        b'\xef\xbb\xbf`include "k.vh"\r\n// caf\xe9\r\n'
        b"module part(input [7:0] x, output [7:0] y); reg [7:0] k [0:1];\r\n"
        b'initial $readmemh("k.hex", k); assign y = x * `K + k[x[0]]; endmodule',
    )
    top = shell.write(
        "top.sv",
        r"""module bench; logic [7:0] a, y; \top;! dut(a, 0, y); endmodule
            module \top;! (input logic [7:0] \a"%$b , \k;shell , output logic [7:0] y);
              part p(\a"%$b + \k;shell , y);
            endmodule""",
    )
    options = ["--simulate", "--public", "k;shell", "--bind", "k;shell=2"]
    assert shell.succeeds("run", top, part, 5, *options) == f"{7 * 3 + 0x20}\n"


def test_costs_have_source_lines(shell):
    shell.write(
        "m.v", "module m(input [15:0] a, b, output [15:0] y);\n\nassign y = a * b;\nendmodule"
    )
    assert "m.v:3" in shell.succeeds("info", "m.v")


def test_examples_run_encrypted(encrypted):
    program = build(EXAMPLES / "gcd.v", cycles=4, define={"WIDTH": "4"})
    assert encrypted(program).call(program, 12, 8) == [4, 1]
    program = build(EXAMPLES / "crc8.v", cycles=9, shape={"data": 9})
    assert simulate(program, list(b"123456789")) == [0xF4]


def test_results_keep_their_names(design):
    sources = {
        "m.v": "module m(input a, output same, output [1:0] both); assign same = a, both = {2{a}};"
        "endmodule",
        "m.blif": ".inputs a\n.outputs same both[0] both[1]\n.conn a same\n.conn a both[0]\n"
        ".conn a both[1]\n",
        "m.aag": "aag 1 1 0 3 0\n2\n2\n2\n2\no0 same\no1 both[0]\no2 both[1]\n",
    }
    for name, text in sources.items():
        assert [port.name for port in design(text, name).signature.results] == ["same", "both"]


@needs("iverilog")
@pytest.mark.parametrize(
    "body",
    [
        # Through a memory, which Yosys does not take for logic.
        "assign y = {rom[y[1:0]], a[3:0]} ^ a;",
        # One read gives the address of the next, and both may be out of range.
        "wire [3:0] p = rom[a[2:0]], q = rom[p[2:0]]; assign y = {p === 4'bx, q === 4'bx};",
        # Through a net that has two drivers.
        "wire w = a[0] ? y[0] : 1'bz; assign w = a[0] ? 1'bz : a[1]; assign y = {w, a[2]} + a;",
    ],
)
def test_a_word_may_feed_itself_if_no_bit_does(body, design, tmp_path):
    rom = (
        "reg [3:0] rom [0:4]; integer i; initial for (i = 0; i < 5; i = i + 1) rom[i] = 5 * i + 1;"
    )
    program = design(f"module top(input [7:0] a, output [7:0] y);\n{rom}\n{body}\nendmodule")
    assert_agrees_with_icarus(program, tmp_path / "design.v", "top", tmp_path)
