"""Where synthesis and simulation differ, a design gives the simulator's result or is refused."""

import re

import pytest
from hardware import assert_agrees_with_icarus, build, needs, simulate

from scytale import CheckError, ScytaleError
from scytale.frontends.netlist import verilog

HEAD = "module m(input [2:0] s, t, input [3:0] a, b, output {} [7:0] y{});\n"
FILL = "integer i; initial for (i = 0; i < {}; i = i + 1) w[i] = i + 1;"

REGISTER_FILE = """\
module top(input clk, rst, input [2:0] wa, input [1:0] ra, input [7:0] d, output [7:0] y);
  reg [7:0] m [0:3];
  integer i;
  always @(posedge clk or posedge rst)
    if (rst) for (i = 0; i < 4; i = i + 1) m[i] <= 0;
    else m[wa] <= d;
  assign y = m[ra];
endmodule
"""


@pytest.fixture
def design(tmp_path):
    """Builds a module's body, which starts on line 2. It runs for two cycles if it names `clk`."""

    def write_and_build(body, name="m.v", **options):
        is_clocked = "clk" in body
        head = HEAD.format("" if "assign y" in body else "reg", ", input clk" * is_clocked)
        (tmp_path / name).write_text(f"{head}{body}\nendmodule\n")
        return build(tmp_path / name, cycles=2 if is_clocked else None, **options)

    return write_and_build


def agrees(design, body, folder):
    cycles = 2 if "clk" in body else None
    assert_agrees_with_icarus(design(body), folder / "m.v", "m", folder, cycles, count=96)


BOTH_READERS = {
    "full_case": "always @* begin y = 0; case (s) // synopsys full_case parallel_case\n"
    "0: y = a; 1: y = b; endcase end",
    "attributes": "always @* begin y = 0; (* full_case, parallel_case *) case (1'b1)"
    "s[0]: y[3:0] = a; s[1]: y[7:4] = b; endcase end",
    "unique": "always @* begin y = 0; unique case (s) 0: y[3:0] = a; 1: y[3:0] = b; endcase "
    "priority casez (t) 3'b1??: y[7:4] = a; 3'b?1?: y[7:4] = b; endcase end",
    "translate_off": "always @* begin y = a;\n// synthesis translate_off\n"
    'y = y + b; if ($time > 0) $display("%t", $time);\n// synthesis translate_on\nend',
    "ifdef": "`ifdef SYNTHESIS\nassign y = a;\n`elsif YOSYS\nassign y = 1;\n`else\n"
    "assign y = b;\n`endif",
    "memory": f"reg [3:0] w [0:4]; {FILL.format(5)} always @(posedge clk) w[a] <= b;"
    "assign y = w[t];",
    "part": "reg [9:2] r; always @* begin r = 0; r[a +: 3] = b; r[s] = 1; y = r; end",
    "wired": "wand [3:0] u; wor [3:0] v; assign u = a, u = b, v = a, v = b; assign y = {u, v};",
    "bus": "wire [3:0] u, w; assign u = s[0] ? a : 4'bz, w = s[1] ? u : 4'bz;"
    "assign w = s[1] & s[0] ? 4'bz : b; assign y = {w, 2'b0, u[0] === 1'b0, u[1] !== 1'b1};",
    "inout": "wire [3:0] w; pad u(s[0], a, w, y[3:0]), v(!s[0], b, w, y[7:4]); // assign y\n"
    "endmodule module pad(input e, input [3:0] d, inout [3:0] p, output [3:0] q);"
    "assign p = e ? d : 4'bz, q = ~p;",
    "identity": "wire u = a[s], v = s[0] ? a[0] : 1'bx;"
    "assign y = {u === 1'bx, u === 1'b0, v === 1'bx, v !== 1'b1, $isunknown(u)};",
    "if on x": f"reg [3:0] w [0:4]; {FILL.format(5)} always @* if (!(w[s] > 2) && t[0]) y = 1;"
    "else if (w[t] == 1 || a[0]) y = 2; else if (~(a[s] ? b[0] : b[1])) y = 3;"
    "else if (s == 3'b1x0) y = 4; else y = 5;",
    "case on x": "always @* case (a[s +: 2]) 0: y = 1; 1: y = 2; 2: y = 7; 3: y = 9;"
    "default: y = 4; endcase",
    "stored x": "reg q = 0; always @(posedge clk, posedge t[0]) if (t[0]) q <= 1; else q <= a[s];"
    "always @(posedge clk) if (!q) y <= 1; else if (q) y <= 2; else y <= 3;",
    "write at x": "reg [3:0] w [0:1]; initial {w[0], w[1]} = 0; reg [1:0] r;"
    "always @(posedge clk) w[a[s]] <= b; always @* begin r = 0; r[b[t]] = 1; end "
    "assign y = {w[0], w[1]} ^ r;",
    "division by zero": "always @* if (a / b > 1) y = 1; else if (s % t != 0) y = 2; else y = 3;",
    "two states": "int v; always @* begin v = a[s]; y = v + 1; end",
    "wildcards": "always @* begin casex (s) 3'b1x0: y = a; 3'b0z1: y = b; default: y = 9; endcase "
    "casez (t) 3'b1x0: y = 1; 3'b0?1: y = ~y; endcase end",
    "defparam": "part u(a, y); defparam u.P = 3; // assign y\nendmodule "
    "module part(input [3:0] a, output [7:0] y); parameter P = 1; assign y = a + P;",
    "blocking": "reg [3:0] u = 1; always @(posedge clk) begin u = u + a; y <= #0 u; end",
}
# Yosys's own reader gets these wrong, so they must go to slang.
MISREAD = {
    "registers": "reg [3:0] w [2:5]; integer i; always @* begin "
    "for (i = 2; i < 6; i = i + 1) w[i] = i; w[a] = b; y = w[t]; end",
    "constant read": "reg [3:0] w [0:1]; always @* begin w[0] = 1; w[1] = 1; w[s] = a; end "
    "assign y = w[0];",
    "index below 0": "reg [3:0] w [0:3]; integer i; always @* begin "
    "for (i = 0; i < 4; i = i + 1) w[i] = i; w[s - 1] = b; y = w[t[1:0]]; end",
    "signed index": f"reg [3:0] w [0:7]; {FILL.format(8)}"
    "always @(posedge clk) w[$signed(s)] <= a; assign y = w[t];",
    "falling part": "always @* begin y = 0; y[s -: 3] = b; end",
    "rising range": "reg [0:7] r; always @* begin r = 0; r[a -: 3] = b; y = r; end",
    "in a function": "function [3:0] f(input [2:0] i); reg [3:0] w [0:1]; begin "
    "w[0] = 1; w[1] = 2; w[i] = 7; f = w[0]; end endfunction assign y = f(s);",
    "first of two": "reg [3:0] w [0:1][0:1]; always @* begin w[0][0] = 1; w[0][1] = 1; w[1][0] = 1;"
    "w[1][1] = 1; w[s][0] = 7; end assign y = w[0][0];",
    "former counter": "reg [3:0] w [0:1]; integer k; always @* begin "
    "for (k = 0; k < 2; k = k + 1) w[k] = k; k = s; w[k] = a; y = w[0]; end",
    "notif0": "wire w; bufif1 (w, a[0], s[0]); notif0 (w, b[0], s[0]); assign y = w;",
}


@needs("iverilog")
@pytest.mark.parametrize("reader", ["own", "slang"])
@pytest.mark.parametrize("name", BOTH_READERS)
def test_each_reader_agrees_with_icarus(design, name, reader, tmp_path, monkeypatch):
    monkeypatch.setattr(
        verilog, "READERS", verilog.READERS[:2] if reader == "own" else [verilog.SLANG]
    )
    agrees(design, BOTH_READERS[name], tmp_path)


@needs("iverilog")
@pytest.mark.parametrize("name", MISREAD)
def test_a_reader_that_would_misread_is_passed_over(design, name, tmp_path):
    agrees(design, MISREAD[name], tmp_path)


def test_a_write_outside_a_register_file_does_nothing(shell):
    shell.write("regfile.v", REGISTER_FILE)
    run = ["run", "regfile.v", "--cycles", 2, "--public", "rst", "--shape", "rst=2"]
    run += ["--bind", "rst=[1,0]", "--simulate"]
    assert [shell.succeeds(*run, address, 1, 77) for address in (5, 1)] == ["0\n", "77\n"]


def test_a_write_outside_a_row_does_not_reach_the_next(design):
    """So says the standard. Icarus 11 writes to the next row."""
    program = design(
        "logic [3:0] w [2][2]; always_comb begin w[0][0] = 0; w[0][1] = 0; w[1][0] = 0;"
        "w[1][1] = 0; w[s][t] = a; y = {w[1][0], w[0][1]}; end",
        "m.sv",
    )
    assert [simulate(program, 0, column, 9, 0) for column in (1, 2)] == [[9], [0]]


def test_an_array_of_a_two_state_type_gives_0_out_of_range(design):
    program = design(f"int w [5]; {FILL.format(5)} assign y = w[s] + 1;", "m.sv")
    assert [simulate(program, s, 0, 0, 0) for s in (4, 5, 7)] == [[6], [1], [1]]


def test_the_synthesis_macro_leaves_out_simulation_code(design):
    body = "always @* begin y = a;\n// pragma translate_off\ny = $random;\n// pragma translate_on\n"
    body += "`ifdef SYNTHESIS\ny = y + 1;\n`endif\nend"
    with pytest.raises(ScytaleError, match=r"(?s)m.v:4: error: \$random .*--define SYNTHESIS=1"):
        design(body)
    assert simulate(design(body, define={"SYNTHESIS": "1"}), 0, 0, 5, 0) == [6]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("wire w;\npullup(w); assign w = s[0] ? a[0] : 1'bz; assign y = ~w;", "pullup is not"),
        ("\ntri0 w; assign w = s[0] ? a[0] : 1'bz; assign y = w;", "tri0 is not"),
        ("wire w;\nassign (weak1, weak0) w = b[0]; assign y = w;", "strengths"),
        ("\nwand w; assign w = s[0] ? a[0] : 1'bz, w = b[0]; assign y = w;", "can be z"),
        ("wire [3:0] w = a;\ninitial force w = b; assign y = w;", "force"),
        ("\nalways @(s) y = s + a;", "'a' is read here, but is not in the sensitivity list"),
        ("\nalways @(a[0]) y = a;", "sensitivity list"),
        ("reg [3:0] u; always @* begin\ny = u;\nu = a; end", "'u' is read before"),
        ("initial y = 1;\nalways @* y = 5;", "never runs"),
        (
            "reg [3:0] r; always @(posedge clk) r <= a; function [3:0] f(input p); f = r + p;"
            "endfunction\nassign y = f(s[0]);",
            "a function reads 'r'",
        ),
        ("reg u;\nalways @(posedge clk) u = a[0];\nalways @(posedge clk) y <= u;", "races with"),
        ("reg u; always @(posedge clk) u <= a[0];\nalways @(posedge clk) #1 y <= u;", "a delay"),
        ("always @(posedge clk) begin y <= a;\ny = b; end", "`<=` and then with `=`"),
        ("\nalways begin y = a; @(posedge clk) y = b; end", "only at its start"),
        ("\ninitial if (a) y = 1; else y = 2;", "runs once"),
        ("reg u; initial begin u = 1;\n#9 u = 0; end assign y = u + a;", "after a delay"),
        ("\nalways @* casex ({s, 1'bx}) 1: y = a; default: y = b; endcase", "x or z in what"),
        (
            "reg [3:0] u; always @* begin u = a; y = 0;\nwhile (u) begin u >>= 1; y++; end end",
            "loop",
        ),
        ("reg w [0:1]; always @* begin w[0] = 1; w[1] = 1;\nw[s]++; y = w[0]; end", "out of range"),
        ("\nalways @* y = a + $time;", "needs a simulator"),
        (
            "reg k; function f(input p); begin k = 1; f = p; end endfunction\n"
            "always @* begin k = 0; y = s[0] && f(a[0]); y[1] = k; end",
            "may skip it",
        ),
        (
            "reg [3:0] c; always @(posedge clk) c <= c + 1;\n"
            "always @(posedge clk, posedge s[0]) if (s[0]) y <= c; else y <= a;",
            "asynchronously",
        ),
    ],
)
def test_what_no_circuit_does_is_refused(design, body, cause):
    with pytest.raises(ScytaleError) as error:
        design(body)
    assert re.match(rf"\S*m\.v:3: error: .*{re.escape(cause)}", str(error.value))


@pytest.mark.parametrize("reader", [verilog.OWN, verilog.SLANG])
def test_ordinary_designs_get_no_warning(design, reader, monkeypatch, capsys):
    monkeypatch.setattr(verilog, "READERS", [reader])
    program = design(
        f"""reg [3:0] w [0:7], word, turned; {FILL.format(8)} integer k; localparam K = 1;
        always @(s) word = w[s] + K;
        always @(a[0] or a[3:1]) for (k = 0; k < 4; k = k + 1) turned[k] = a[3 - k];
        reg [2:0] c; always @* c[0] = t[0];
        genvar g; for (g = 0; g < 2; g = g + 1) always @* c[g + 1] = c[g] ^ b[g];
        assign y = {{word, turned}} + c;
        endmodule
        module bench; reg [3:0] a; tri1 w; m copy(.a(a)); initial #5 a = $random;"""
    )
    assert simulate(program, 2, 1, 1, 0) == [0x48 + 7]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("reader", [verilog.OWN, verilog.SLANG])
@pytest.mark.parametrize(
    ("statement", "word"),
    [
        ("assign totl = a + b; assign y = totl;", "totl"),
        ("assign y = a + 4'd20;", "5 bit"),
        ("assign y = a[5:2];", "[5:2]"),
        ("wire [1:0] w; wide u(w, a); assign y = w;", "4 "),
    ],
)
def test_warnings_reach_the_user_once(tmp_path, reader, statement, word, monkeypatch, capsys):
    monkeypatch.setattr(verilog, "READERS", [reader])
    (tmp_path / "part.vh").write_text(f"// Two instances have this line.\n{statement}\n")
    (tmp_path / "m.v").write_text(
        """module m(input [3:0] a, b, output [7:0] y, z);
             part #(1) u(a, b, y); part #(2) v(b, a, z);
           endmodule
           module wide(output [3:0] y, input [3:0] a); assign y = a; endmodule
           module part #(parameter P = 0) (input [3:0] a, b, output [7:0] y); `include "part.vh"
           endmodule"""
    )
    build(tmp_path / "m.v", entry="m")
    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.startswith(f"{tmp_path}/part.vh:2: warning: ")
    assert word in warning


@pytest.mark.parametrize("reader", [verilog.OWN, verilog.SLANG])
def test_what_stops_a_simulator_fails_the_call(design, reader, monkeypatch):
    monkeypatch.setattr(verilog, "READERS", [reader])
    program = design(
        """always_comb begin y = a;
             seven: assert (s != 7);
             if (s == 6) $fatal(1, "six");
             assert (s != 5) y = b; else $error("five");
             assert (s != 4) else $warning("four");
             case (s) 3: $finish; endcase
           end
           always @(posedge clk, posedge t[0]) if (t[0]) begin end else assert (s != 2);""",
        "m.sv",
    )
    assert [simulate(program, s, t, 1, 9) for s, t in [(0, 0), (4, 0), (2, 1)]] == [[9]] * 3
    expected = {7: ("assertion", "s != 7", 3), 6: ("abort", "six", 4), 5: ("assertion", "five", 5)}
    expected |= {3: ("abort", "$finish is reached", 7), 2: ("assertion", "s != 2", 9)}
    for s, failure in expected.items():
        with pytest.raises(CheckError) as error:
            simulate(program, s, 0, 1, 9)
        assert (error.value.kind, error.value.message, error.value.line) == failure


def test_a_secret_assertion_in_an_early_cycle_encrypted(tmp_path, encrypted):
    (tmp_path / "m.sv").write_text(
        """module m(input clk, input [1:0] d, output logic [1:0] q);
             always_ff @(posedge clk) begin assert (d != 3) else $error("full"); q <= d; end
           endmodule"""
    )
    program = build(tmp_path / "m.sv", cycles=2, shape={"d": 2})
    assert encrypted(program).call(program, [2, 1]) == [1]
    with pytest.raises(CheckError, match="full"):
        encrypted(program).call(program, [3, 1])
    unchecked = build(tmp_path / "m.sv", cycles=2, shape={"d": 2}, unchecked=True)
    assert simulate(unchecked, [3, 1]) == [1]


@pytest.mark.parametrize(
    "check",
    [
        "sequence q; a; endsequence named: assert property (@(posedge clk) s != 7 |=> a != 0);",
        "always @(posedge clk) assert ($countones(s) < $urandom);",
        "function f(input p); assert (p); f = p; endfunction wire w = s[0] ? f(s[0]) : 0;",
    ],
)
def test_an_assertion_out_of_reach_is_a_warning(design, check, capsys):
    program = design(f"always @(posedge clk) y <= a;\n{check}", "m.sv")
    assert simulate(program, 0, 0, 5, 0) == [5]
    assert "m.sv:3: warning: a simulator would check this" in capsys.readouterr().err
