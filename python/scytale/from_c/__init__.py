"""The C frontend. Stock clang compiles the source, with a generated caller of the entry, to
LLVM IR, and `scytale-translate --import-c` makes source MLIR of that."""

from pathlib import Path

INCLUDE = Path(__file__).with_name("include")
"""The folder of `scytale.h`."""
