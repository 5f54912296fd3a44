"""Keeps compiled programs on disk, under a hash of all that they were made from."""

import contextlib
import hashlib
import os
import sys
from pathlib import Path

from scytale.compiler.driver import Module
from scytale.frontends.options import CompileOptions
from scytale.frontends.source import Source
from scytale.server.program import Program
from scytale.support import files
from scytale.support.errors import ScytaleError
from scytale.toolchain import tools

_FOLDER_VARIABLE = "SCYTALE_PROGRAM_CACHE"
_MAX_BYTES = 512 << 20


def compile_source(source: Source, options: CompileOptions) -> Program:
    """A cache that is damaged or cannot be written only costs time."""
    folder = _folder()
    if folder is None:
        return Module(source, options).program()
    path = folder / f"{_key(source, options)}.scy"
    with contextlib.suppress(ScytaleError):
        program, warnings = Program.load(path), files.read_text(_warnings_of(path))
        with contextlib.suppress(OSError):
            path.touch()
        if warnings:
            print(warnings, file=sys.stderr)
        return program
    module = Module(source, options)
    program = module.program()
    with contextlib.suppress(ScytaleError, OSError):
        # A program holds its constants, which may be a model's weights.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with files.output(_warnings_of(path)) as write:
            write(module.warnings.encode(errors="replace"))
        with files.output(path) as write:
            write(program.data)
        _trim(folder)
    return program


def _warnings_of(program: Path) -> Path:
    """Holds what the compiler warned of, which is shown again when the program is used again."""
    return program.with_suffix(".warnings")


def _folder() -> Path | None:
    chosen = os.environ.get(_FOLDER_VARIABLE)
    if chosen:
        return None if chosen == "off" else Path(chosen)
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(caches, "scytale", "programs")


def _key(source: Source, options: CompileOptions) -> str:
    is_file = options.params is not None and os.path.isfile(options.params)
    parameters = files.read_text(Path(str(options.params))) if is_file else None
    # The warnings name the source files by these paths.
    paths = [path for path, _ in source.originals.values()]
    inputs = (source.mlir, paths, options, parameters, tools.identity())
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def _trim(folder: Path) -> None:
    """Drops the programs that were used longest ago."""
    entries = [(path.stat(), path) for path in folder.glob(f"{'[0-9a-f]' * 64}.scy")]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > _MAX_BYTES:
            path.unlink()
            _warnings_of(path).unlink(missing_ok=True)
