"""The frontend for hardware: Verilog, BLIF, AIGER, and Haskell by way of Clash.

Each reader makes a word-level `Netlist`. `schedule` checks and orders what its outputs need, and
`emit` writes that as plain MLIR, so secrecy, folding and rolling are left to the common pipeline.
"""
