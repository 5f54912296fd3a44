// CRC-8 with the polynomial x^8 + x^2 + x + 1, a byte each cycle.
module crc8(input clk, input [7:0] data, output reg [7:0] crc = 0);
  function [7:0] advance(input [7:0] state);
    integer i;
    begin
      advance = state;
      for (i = 0; i < 8; i = i + 1) advance = (advance << 1) ^ (advance[7] ? 8'h07 : 8'h00);
    end
  endfunction

  always @(posedge clk) crc <= advance(crc ^ data);
endmodule
