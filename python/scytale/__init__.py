"""Scytale, an optimizing compiler for TFHE."""

import importlib.util
import re
from typing import TYPE_CHECKING, Any

from scytale.client.batch_file import BatchFile
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.encrypted import Encrypted
from scytale.client.interface import Interface
from scytale.client.keys import ClientKey, Evaluator, PublicKey, ServerKey
from scytale.support.errors import (
    CheckError,
    CompileError,
    DamagedFileError,
    InputError,
    InternalError,
    RangeWarning,
    ScytaleError,
    ServerError,
    WrongKeyError,
)
from scytale.support.parts import import_part
from scytale.support.version import __version__ as __version__
from scytale.values.annotations import Bytes, Str, Table, UpTo
from scytale.values.prepared import PreparedTable

if TYPE_CHECKING:
    from scytale import cluster
    from scytale.client.connection import Connection, connect
    from scytale.compiler.driver import compile_file
    from scytale.decorator.function import CompiledFunction, compile
    from scytale.frontends.options import CompileOptions
    from scytale.frontends.python.model.types import Bool, Int, Secret, Tensor, UInt
    from scytale.frontends.python.source.bounds import max_iter

    # These need an extra, so `import *` must not load them.
    from scytale.models.model import Model as Model
    from scytale.models.model import compile_model as compile_model
    from scytale.server.program import Program
    from scytale.server.runner import Runner
    from scytale.values.fixed import Fixed, sigmoid

    F16: Any
    F32: Any
    F64: Any
    I8: Any
    I16: Any
    I32: Any
    I64: Any
    U8: Any
    U16: Any
    U32: Any
    U64: Any

__all__ = ["CompileError", "CompileOptions", "Program", "Runner", "ScytaleError", "compile_file"]
__all__ += ["Ciphertexts", "ClientKey", "Encrypted", "Interface", "PublicKey", "ServerKey"]
__all__ += ["BatchFile", "CheckError", "Evaluator", "cluster"]
__all__ += ["Connection", "ServerError", "connect"]
__all__ += ["DamagedFileError", "InputError", "InternalError", "WrongKeyError"]
__all__ += ["Bool", "CompiledFunction", "Int", "Secret", "Tensor", "UInt", "compile", "max_iter"]
__all__ += ["PreparedTable"]
__all__ += ["Fixed", "sigmoid"]
__all__ += ["I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64"]
__all__ += ["F16", "F32", "F64", "Bytes", "RangeWarning", "Str", "Table", "UpTo"]

# The client's wheel has this file too, so whatever it lacks must be imported only here.
_LAZY = {
    "compile_file": "compiler.driver",
    **dict.fromkeys(("Model", "compile_model"), "models.model"),
    "CompileOptions": "frontends.options",
    "Program": "server.program",
    "Runner": "server.runner",
    **dict.fromkeys(("Connection", "connect"), "client.connection"),
    **dict.fromkeys(("Bool", "Int", "Secret", "Tensor", "UInt"), "frontends.python.model.types"),
    **dict.fromkeys(("CompiledFunction", "compile"), "decorator.function"),
    "max_iter": "frontends.python.source.bounds",
    **dict.fromkeys(("Fixed", "sigmoid"), "values.fixed"),
}


def __getattr__(name: str) -> Any:
    """Loads the compiler, the server and NumPy only when asked. `U12` and `I5` name any width."""
    if width := re.fullmatch("([IU])([1-9][0-9]*)", name):
        return __getattr__("Int" if width[1] == "I" else "UInt")[int(width[2])]
    if name in ("F16", "F32", "F64"):
        return getattr(importlib.import_module("numpy"), f"float{name[1:]}")
    if name == "cluster":
        return import_part(name, "scytale.cluster")
    if name not in _LAZY:
        raise AttributeError(f"module 'scytale' has no attribute {name!r}")
    return getattr(import_part(_LAZY[name], f"scytale.{name}"), name)


def __dir__() -> list[str]:
    """`help` asks for each of these, so the client's wheel lists only what it has."""
    is_full = importlib.util.find_spec("scytale.compiler")
    return sorted({*globals(), *(__all__ if is_full else ("Connection", "connect"))})
