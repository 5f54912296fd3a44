"""The Python frontend: lowers an annotated function to MLIR, from its syntax tree.

`lowering` interprets the tree. What is known when compiling is an ordinary Python object, and
Python computes with it; the rest are the `symbols`, and work on them becomes MLIR. The meaning to
match is that of the function run on NumPy values, so whatever has no exact match is refused.
"""
