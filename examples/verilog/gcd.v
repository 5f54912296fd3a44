// Euclid's algorithm by subtraction. The first cycle loads the operands, and each later one is a step.
module gcd #(parameter WIDTH = 8) (
  input clk,
  input [WIDTH-1:0] a, b,
  output [WIDTH-1:0] result,
  output done
);
  reg loaded = 0;
  reg [WIDTH-1:0] x, y;

  always @(posedge clk) begin
    loaded <= 1;
    if (!loaded) begin
      x <= a;
      y <= b;
    end else if (x > y) x <= x - y;
    else y <= y - x;
  end

  assign result = x | y;
  assign done = x == 0 || y == 0;
endmodule
