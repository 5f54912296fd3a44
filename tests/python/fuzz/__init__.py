"""Seeded random MLIR programs, compared with upstream MLIR's own execution. See `./dev fuzz -h`."""
