"""Scytale, an optimizing compiler for TFHE."""

from scytale.compiler import CompileOptions, compile_file
from scytale.errors import CompileError, ScytaleError
from scytale.program import Program
from scytale.runner import Runner

__version__ = "0.1.0"

__all__ = ["CompileError", "CompileOptions", "Program", "Runner", "ScytaleError", "compile_file"]
