"""The MLIR written so far, the state of the variables, and checks."""
