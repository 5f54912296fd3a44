// Both flows keep a design's meaning, by SAT. `defined` spells out the results
// that Verilog leaves undefined, and takes none of our passes.

// DEFINE: %{prove} = %run_yosys "read_verilog -DFLOW %s"
// DEFINE: %{against} = "read_verilog %s" "miter -equiv -flatten -make_assert flow defined miter" \
// DEFINE:   "techmap t:$alu t:$macc_v2" "sat -verify -prove-asserts miter"
// RUN: %{prove} scytale_elaborate %{against} | FileCheck %s
// RUN: %{prove} "scytale_map_tables -width 12" %{against} | FileCheck %s
// RUN: %{prove} "scytale_map_tables -width 3" %{against} | FileCheck %s
// CHECK: SAT proof finished - no model found: SUCCESS!

`ifdef FLOW
`define NAME flow
`define DIV(x, y) (x / y)
`define MOD(x, y) (x % y)
`else
`define NAME defined
`define DIV(x, y) (y == 0 ? -1 : x / y)
`define MOD(x, y) (y == 0 ? x : x % y)
`endif

module `NAME(input [5:0] a, b, output [5:0] uq, ur, sq, sr, nq, nr, wq, wr,
             cq, cr, zq, zr, left, right, fill, mac, output less);
  wire signed [5:0] sa = a, sb = b, minus_three = -3;
  wire signed [5:0] narrow_signed = $signed(b[2:0]);
  wire [5:0] narrow = b[2:0], zero = 0;

  assign uq = `DIV(a, b), ur = `MOD(a, b);
  assign sq = `DIV(sa, sb), sr = `MOD(sa, sb);
  assign nq = `DIV(a, narrow) ^ `DIV(narrow, a), nr = `MOD(a, narrow);
  assign wq = `DIV(sa, narrow_signed), wr = `MOD(sa, narrow_signed);
  assign cq = `DIV(sa, minus_three), cr = `MOD(sa, minus_three);
  assign zq = `DIV(a, zero), zr = `MOD(a, zero);
  assign left = a << b, right = a >> b, fill = sa >>> b;
  assign mac = a * b - narrow + a[0];
  assign less = sa < sb;
endmodule
