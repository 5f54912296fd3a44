// DEFINE: %{yosys} = not %run_yosys "read_verilog %s"

// RUN: %{yosys} "scytale_map_tables -width 1" 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: Expected -width, and 2 or more inputs.

// RUN: %{yosys} "hierarchy -top loop" scytale_elaborate write_scytale 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: A combinational loop runs through
module loop(input a, b, output y);
  assign y = (y & a) ^ b;
endmodule

// RUN: %{yosys} "hierarchy -top power" scytale_elaborate write_scytale 2>&1 | FileCheck %s --check-prefix=CELL
// CELL: Scytale has no op for a cell of type $pow.
module power(input [3:0] a, b, output [3:0] y);
  assign y = a ** b;
endmodule

// RUN: %{yosys} "hierarchy -top undriven" write_scytale 2>&1 | FileCheck %s --check-prefix=UNDRIVEN
// UNDRIVEN: Nothing drives \y.
module undriven(input a, output x, y);
  assign x = a;
endmodule
