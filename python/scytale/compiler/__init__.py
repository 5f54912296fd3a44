"""Compiles a frontend's MLIR to a program or a crate."""
