`include "constants.vh"

module arithmetic(input [5:0] a, input [3:0] b, input signed [5:0] c, input signed [3:0] d,
                  output [7:0] sum, difference, product, negated, output [2:0] quotient,
                  output [7:0] remainder, output signed [7:0] mixed, signed_sum, signed_product,
                  signed_quotient, signed_remainder, by_four, by_minus_three,
                  output [7:0] square, power, two_to_the, output signed [7:0] signed_power,
                  output [11:0] comparisons, output [1:0] high);
  assign sum = a + b + 1'b1, difference = b - a, product = a * b, negated = -b;
  assign quotient = a / b, remainder = a % b;
  assign mixed = c * b, signed_sum = c + d, signed_product = c * d;
  assign signed_quotient = c / d, signed_remainder = c % d;
  assign by_four = c / 4 + c % 4, by_minus_three = c / -3;
  assign square = a ** 2, power = b ** a[1:0], two_to_the = 2 ** b;
  assign signed_power = d ** $signed(c[2:0]);
  assign comparisons = {a < b, a <= b, a > b, a >= b, a == b, a != b,
                        c < d, c <= d, c > b, c >= -3, c === d, c !== d};
  assign high = (a * 10'd13) >> 8;
endmodule

module bits(input [7:0] a, input [4:0] b, input signed [3:0] c,
            output [7:0] gates, extended, rotated, reversed, output [9:0] reductions,
            output [11:0] joined, output [8:0] carries, output [7:0] binary,
            output [3:0] constant, output [7:0] same);
  assign gates = (a & b) | (~a ^ (b ~^ `MASK)), extended = c ^ ~c[1:0];
  assign rotated = {a[2:0], a[7:3]};
  genvar i;
  for (i = 0; i < 8; i = i + 1) assign reversed[i] = a[7 - i];
  assign reductions = {&b, |b, ^a, ~&b, ~|b, ~^b, !b, a && c, b || c, c ? a[0] : b[0]};
  assign joined = {2'b11, {3{b[1]}}, c, 1'b1, 2'b0};
  // Each of these words reads itself, though no bit does.
  assign carries = {(a & b) | ((a ^ b) & carries[7:0]), c[0]};
  assign binary = a ^ (binary >> 1);
  assign constant = 4'd9, same = a;
endmodule

module shifts(input [23:0] word, input signed [7:0] number, input [2:0] i, input [9:0] far,
              input signed [3:0] offset, output [11:0] left, right, arithmetic, far_right,
              output [7:0] far_arithmetic, output [3:0] nibble, falling, sliding, signed_part,
              output [5:0] sixth, output one_bit, rising_bit, far_bit, output reg [23:0] replaced,
              output reg [7:0] one_hot);
  wire [0:7] rising = number;
  wire [11:-4] centred = word;
  assign left = number << i, right = number >> i, arithmetic = number >>> i;
  assign far_right = word >> far, far_arithmetic = number >>> far;
  assign nibble = word[4 * i +: 4], falling = word[23 - 4 * i -: 4], sliding = word[i +: 4];
  assign signed_part = centred[offset +: 4], sixth = word[6 * i[1:0] +: 6];
  assign one_bit = word[i + 3], rising_bit = rising[i], far_bit = word[far];
  always @* begin
    replaced = word;
    replaced[3 * i +: 3] = number;
    one_hot = 0;
    one_hot[i] = 1;
  end
endmodule

module cases(input [3:0] op, input [5:0] a, b, output reg [5:0] alu, sparse, hot, partial, wild,
             output reg [2:0] first, output reg [6:0] segments, output [5:0] bus, driven,
             output is_x, output [2:0] ones);
  always @* case (op[2:0])
    0: alu = a + b;
    1, 5: alu = a - b;
    2: alu = a & b;
    3: alu = a;
    6: alu = 6'd42;
    default: alu = b;
  endcase
  always @* case (a) 3: sparse = b; 63: sparse = ~b; 0: sparse = 1; default: sparse = op; endcase
  always @* case (1'b1) op[2]: hot = a; op[0]: hot = b; op[3]: hot = 7; default: hot = 0; endcase
  always @* case (op[1:0]) 0: partial = a; 2: partial = b; default: partial = 6'bx; endcase
  always @* casez (op) 4'b00?1: wild = a; 4'b1010: wild = b; 4'b11??: wild = 5; default: wild = 9; endcase
  always @* casez (op)
    4'b1???: first = 4;
    4'b?1??: first = 3;
    4'b??1?: first = 2;
    4'b???1: first = 1;
    default: first = 0;
  endcase
  always @* case (op)
    0: segments = 7'h3f; 1: segments = 7'h06; 2: segments = 7'h5b; 3: segments = 7'h4f;
    4: segments = 7'h66; 5: segments = 7'h6d; 6: segments = 7'h7d; 7: segments = 7'h07;
    8: segments = 7'h7f; 9: segments = 7'h6f; default: segments = 0;
  endcase
  wire [5:0] shared;
  assign shared = op[0] ? a : 6'bz;
  assign shared = !op[0] ? b : 6'bz;
  assign bus = shared + 1'b1, driven = op[1] ? a : 6'bz, is_x = a === 6'b1x0000;
  function [2:0] count(input [5:0] word);
    integer i;
    begin
      count = 0;
      for (i = 0; i < 6; i = i + 1) if (word[i]) count = count + 1;
    end
  endfunction
  assign ones = count(a);
endmodule

module tables(input [3:0] i, j, input [7:0] a, output [7:0] loaded, twice, computed, element, raised,
              output reg [7:0] scratch);
  reg [7:0] rom [0:11];
  initial $readmemh("table.hex", rom);
  reg [7:0] squares [0:15];
  reg [7:0] upper [4:9];
  reg [7:0] pad [0:3];
  integer k, l, m;
  initial for (k = 0; k < 16; k = k + 1) squares[k] = k * k;
  initial for (l = 4; l < 10; l = l + 1) upper[l] = 7 * l;
  wire [7:0] multiples [0:2][0:1];
  genvar row;
  for (row = 0; row < 6; row = row + 1) assign multiples[row / 2][row % 2] = a * row;
  always @(i, j, a) begin
    for (m = 0; m < 4; m = m + 1) pad[m] = m;
    pad[i[1:0]] = a;
    scratch = pad[j[1:0]];
  end
  assign loaded = rom[i], twice = rom[rom[j][2:0]], computed = squares[j], raised = upper[i];
  assign element = multiples[i[1:0]][j[0]];
endmodule

module full_adder(input a, b, c, output sum, carry);
  wire half, both, either;
  xor (half, a, b), (sum, half, c);
  and (both, a, b), (either, half, c);
  or (carry, both, either);
endmodule

(* keep_hierarchy *)
module ripple #(parameter WIDTH = 1) (input [WIDTH-1:0] a, b, output [WIDTH:0] sum);
  wire [WIDTH:0] carry;
  assign carry[0] = 0, sum[WIDTH] = carry[WIDTH];
  full_adder stage [WIDTH-1:0] (a, b, carry[WIDTH-1:0], sum[WIDTH-1:0], carry[WIDTH:1]);
endmodule

module hierarchy(total, b, a, c);
  input [3:0] a, b;
  input [4:0] c;
  output [5:0] total;
  wire [4:0] partial;
  ripple #(4) first(a, b, partial);
  ripple #(.WIDTH(5)) second(.a(partial), .b(c), .sum(total));
endmodule
