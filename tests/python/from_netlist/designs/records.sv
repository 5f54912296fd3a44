package shapes;
  typedef logic signed [5:0] coordinate_t;
  typedef struct packed { logic [3:0] tag; logic [3:0] weight; } label_t;
  typedef enum logic [1:0] { KEEP, NEGATE, CLEAR } action_t;
endpackage

interface channel;
  logic [3:0] data;
endinterface

module sender(channel link, input logic [3:0] value);
  assign link.data = value + 1;
endmodule

module records import shapes::*; #(parameter int BIAS = 0) (
  input coordinate_t points [3],
  input logic [1:0] which,
  input action_t action,
  input label_t label,
  input logic [3:0] grid [1:0][0:2],
  output coordinate_t picked,
  output logic [3:0] column [2],
  output logic is_small,
  output logic [3:0] sent,
  output logic [7:0] loaded
);
  logic [7:0] rom [12];
  initial $readmemh("table.hex", rom);
  channel link();
  sender source(link, label.tag);
  always_comb
    unique case (action)
      KEEP: picked = points[which] + BIAS;
      NEGATE: picked = -points[which];
      default: picked = '0;
    endcase
  always_comb foreach (column[row]) column[row] = grid[row][which];
  assign is_small = label.weight inside {[1:3], 8}, sent = link.data, loaded = rom[which];
endmodule
