// Arithmetic that is written as gates.

module rows #(parameter W = 16) (input [W-1:0] a, b, output reg [2*W-1:0] p);
  integer i, j;
  reg carry, term, old;
  always @* begin
    p = 0;
    for (i = 0; i < W; i = i + 1) begin
      carry = 0;
      for (j = 0; j < W; j = j + 1) begin
        term = a[j] & b[i];
        old = p[i+j];
        p[i+j] = old ^ term ^ carry;
        carry = old & term | carry & (old ^ term);
      end
      p[i+W] = carry;
    end
  end
endmodule

module ripple(input [15:0] a, b, output [15:0] s);
  wire [15:0] c = {a[14:0] & b[14:0] | c[14:0] & (a[14:0] | b[14:0]), 1'b0};
  assign s = a ^ b ^ c;
endmodule

module carry_save(input [15:0] a, b, output [15:0] p);
  reg [15:0] s, c, row, old;
  integer i;
  always @* begin
    s = 0;
    c = 0;
    for (i = 0; i < 16; i = i + 1) begin
      row = (a << i) & {16{b[i]}};
      old = s;
      s = old ^ c ^ row;
      c = (old & c | old & row | c & row) << 1;
    end
  end
  ripple last(s, c, p);
endmodule

// No gate is the XOR of an adder's own three inputs.
module regrouped(input [15:0] a, b, d, output [15:0] s);
  wire [15:0] x = a ^ d;
  wire [15:0] c = {x[14:0] & b[14:0] | c[14:0] & (x[14:0] | b[14:0]), 1'b0};
  assign s = (a ^ b) ^ (d ^ c);
endmodule

// As one word, this sum would be its own operand.
module feeds_itself(input [15:0] a, input [7:0] b, output [15:0] s);
  ripple only(a, {s[7:0] & a[7:0], b}, s);
endmodule

module product(input [15:0] a, b, output [31:0] p);
  assign p = a * b;
endmodule

// A table that is filled again on each call.
module scrambled #(parameter CALLS = 48) (input [8*CALLS-1:0] x, output reg [8*CALLS-1:0] y);
  function [7:0] scramble(input [7:0] at);
    reg [7:0] rom [0:255];
    integer k;
    begin
      for (k = 0; k < 256; k = k + 1) rom[k] = k * k + 3 * k + 7;
      scramble = rom[at];
    end
  endfunction
  integer i;
  always @* for (i = 0; i < CALLS; i = i + 1) y[8*i+:8] = scramble(x[8*i+:8]);
endmodule
