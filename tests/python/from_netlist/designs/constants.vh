`define MASK 5'b10110
