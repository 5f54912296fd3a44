"""The Python frontend: lowers an annotated function to MLIR, by interpreting its syntax tree.

What is known when compiling is an ordinary Python object, and Python computes with it. The other
values are symbols, and work on them becomes MLIR. The meaning to match is that of the function run
on NumPy values, so whatever has no exact match is refused.

Each subpackage imports only those before it: `model`, `source`, `emission`, `operations`,
`control`, `prelude`, `library` and `interpreter`. `lowering` drives them.
"""
