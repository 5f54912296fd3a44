"""Turns a source in any language into MLIR."""
