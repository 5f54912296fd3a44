"""Picks the frontend for a source file, by the file's extension."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scytale.frontends import mlir_text
from scytale.frontends.options import CompileOptions
from scytale.frontends.source import Source
from scytale.support import files
from scytale.support.errors import ScytaleError


@dataclass(frozen=True)
class _Frontend:
    language: str
    extensions: tuple[str, ...]
    read: Callable[[Sequence[Path], CompileOptions], Source]
    options: tuple[str, ...] = ()
    """Those of `_LANGUAGE_OPTIONS` that it reads."""
    several_files: bool = False


def _read_mlir(paths: Sequence[Path], _options: CompileOptions) -> Source:
    text = files.read_text(paths[0])
    mlir_text.check_nesting(text, paths[0])
    return Source(paths[0], text)


def _read_python(paths: Sequence[Path], options: CompileOptions) -> Source:
    # Imported late, since NumPy takes longer to load than a small program does to run.
    from scytale.frontends.python import script

    return script.read(paths[0], options.entry)


def _read_hardware(language: str) -> Callable[[Sequence[Path], CompileOptions], Source]:
    def read(paths: Sequence[Path], options: CompileOptions) -> Source:
        from scytale.frontends.netlist import design

        return design.lower(design.READERS[language](paths, options), options)

    return read


def _read_c(paths: Sequence[Path], options: CompileOptions) -> Source:
    from scytale.frontends.c import source

    return source.read(paths, options)


def _read_onnx(paths: Sequence[Path], options: CompileOptions) -> Source:
    from scytale.frontends.onnx import source

    return source.read(paths[0], options)


_PORT_OPTIONS = ("shape", "public", "cycles")
_VERILOG_OPTIONS = (*_PORT_OPTIONS, "define", "include")
_MODEL_OPTIONS = ("calibration", "bits", "predict")
_LANGUAGE_OPTIONS = (*_VERILOG_OPTIONS, *_MODEL_OPTIONS)
_BRISTOL_START = re.compile(rb"(\xef\xbb\xbf)?\s*\d+[ \t]+\d+[ \t]*[\r\n]\s*\d+[ \t]+\d+")
_START_SIZE = 256
_C_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx", ".c++")
_BRISTOL = _Frontend(
    "Bristol Fashion", (".bristol",), _read_hardware("Bristol Fashion"), ("public",)
)
_FRONTENDS = (
    _Frontend("MLIR", (".mlir",), _read_mlir),
    _Frontend("Python", (".py",), _read_python),
    _Frontend("Verilog", (".v", ".sv"), _read_hardware("Verilog"), _VERILOG_OPTIONS, True),
    _Frontend("BLIF", (".blif",), _read_hardware("BLIF"), _PORT_OPTIONS, True),
    _Frontend("AIGER", (".aig", ".aag"), _read_hardware("AIGER"), _PORT_OPTIONS),
    _BRISTOL,
    _Frontend("Haskell", (".hs",), _read_hardware("Haskell"), _PORT_OPTIONS, True),
    _Frontend("C or C++", _C_EXTENSIONS, _read_c, ("shape", "define", "include"), True),
    _Frontend("ONNX", (".onnx",), _read_onnx, _MODEL_OPTIONS),
)
EXTENSIONS = {extension: frontend for frontend in _FRONTENDS for extension in frontend.extensions}


def is_source(path: Path) -> bool:
    return path.suffix.lower() in EXTENSIONS or _is_bristol(path)


def _is_bristol(path: Path) -> bool:
    """The published circuits end in `.txt`, so only their first lines tell."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return bool(_BRISTOL_START.match(file.read(_START_SIZE)))
    except OSError:
        return False


def describe_sources() -> str:
    *most, last = EXTENSIONS
    return f"a source file's name must end in {', '.join(most)} or {last}"


def read_source(paths: Sequence[Path], options: CompileOptions) -> Source:
    if not paths:
        raise ScytaleError("there is no source file to compile")
    frontend, *others = map(_frontend, paths)
    for path, other in zip(paths[1:], others, strict=True):
        if other != frontend:
            raise ScytaleError(f"{path}: {other.language} cannot be mixed with {frontend.language}")
    if others and not frontend.several_files:
        raise ScytaleError(f"{paths[1]}: {frontend.language} is compiled one file at a time")
    for option in _LANGUAGE_OPTIONS:
        if option not in frontend.options and getattr(options, option) not in (None, (), [], {}):
            raise ScytaleError(f"{paths[0]}: --{option} does not apply to {frontend.language}")
    for folder in options.include:
        if not Path(folder).is_dir():
            raise ScytaleError(f"-I {folder}: there is no such folder")
    return frontend.read(paths, options)


def _frontend(path: Path) -> _Frontend:
    if not is_source(path):
        raise ScytaleError(f"{path}: {describe_sources()}")
    return EXTENSIONS.get(path.suffix.lower(), _BRISTOL)
