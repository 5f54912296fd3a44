module registers(input [3:0] d, input clk, enable, reset, reset_n,
                 output reg [3:0] plain, enabled, synchronous, asynchronous, active_low,
                 output reg [11:0] shifted = 12'habc, output [4:0] after);
  initial {plain, enabled, synchronous, asynchronous, active_low} = 20'h53127;
  always @(posedge clk) plain <= plain + d;
  always @(posedge clk) if (enable) enabled <= enabled ^ plain;
  always @(posedge clk) if (reset) synchronous <= 9; else synchronous <= synchronous + enabled;
  always @(posedge clk, posedge reset)
    if (reset) asynchronous <= 6; else if (enable) asynchronous <= asynchronous - d;
  always @(posedge clk, negedge reset_n)
    if (!reset_n) active_low <= 12; else active_low <= active_low + asynchronous;
  always @(posedge clk) shifted <= {shifted[7:0], active_low};
  assign after = plain + d;
endmodule

module memories(input clk, write, input [2:0] to, from, input [1:0] halves, input [5:0] d,
                output [5:0] now, masked, output reg [5:0] delayed = 0, output [5:0] oldest);
  reg [5:0] words [0:5];
  reg [5:0] parts [2:5];
  reg [5:0] ring [0:3];
  reg [1:0] head = 0;
  integer i;
  initial for (i = 0; i < 6; i = i + 1) words[i] = 9 * i;
  initial for (i = 0; i < 4; i = i + 1) parts[i + 2] = i;
  always @(posedge clk) begin
    if (write) words[to] <= d;
    if (halves == 3) words[from] <= ~d;
    delayed <= words[from];
    if (halves[0]) parts[to][2:0] <= d[2:0];
    if (halves[1]) parts[to][5:3] <= d[5:3];
    ring[head] <= d;
    head <= head + 1;
  end
  assign now = words[from], masked = parts[from], oldest = ring[head];
endmodule

// Two blocks share a loop variable, which so has two drivers and no reader.
module machine(input clk, input [3:0] d, output found, output reg [3:0] left, right);
  initial {left, right} = 0;
  localparam IDLE = 0, ONE = 1, TWO = 2, DONE = 3;
  reg [1:0] state = IDLE;
  integer i;
  always @(posedge clk) case (state)
    IDLE: if (d[0]) state <= ONE;
    ONE: state <= d[1] ? TWO : IDLE;
    TWO: state <= d[2] ? DONE : ONE;
  endcase
  always @(posedge clk) if (d[3]) for (i = 0; i < 4; i = i + 1) left[i] <= d[3 - i] ^ left[i];
  always @(posedge clk) for (i = 0; i < 3; i = i + 1) right[i] <= right[i + 1] ^ d[i];
  assign found = state == DONE;
endmodule
