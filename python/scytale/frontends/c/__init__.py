"""The C and C++ frontend. Stock clang compiles each file to LLVM IR, one of them with a generated
caller of the entry, and `scytale-translate --import-c` links them and makes source MLIR."""

from pathlib import Path

INCLUDE = Path(__file__).with_name("include")
"""The folder of `scytale.h`."""
INTERNAL = Path(__file__).with_name("internal")
"""The folder of what only Scytale's own runs of clang read."""
