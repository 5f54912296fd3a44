"""Compiles MLIR to the `cggi` dialect, and that to a program or to Rust."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scytale.compiler import binding
from scytale.frontends.languages import read_source
from scytale.frontends.options import CompileOptions
from scytale.frontends.source import Source
from scytale.parameters import probability_text, stage_parameters
from scytale.server.program import Program
from scytale.support.errors import CompileError, ScytaleError
from scytale.toolchain.tools import Scratch

_GENERATED_MLIR = "scytale-generated.mlir"
_BOUND_VALUES = "scytale-bound-values.txt"
_SHORT_DIAGNOSTICS = "--mlir-print-op-on-diagnostic=false"


class Module:
    """A compiled module, held as MLIR bytecode.

    `candidates` are the texts of parameter files, of which the fastest is taken.
    """

    def __init__(
        self, source: Source, options: CompileOptions, candidates: Sequence[str] = ()
    ) -> None:
        options = replace(options, unchecked=options.unchecked or source.unchecked)
        if source.bind is not None:
            options = replace(options, secret=(), bind=source.bind)
        elif source.ports:
            options = replace(options, bind=binding.encode(source, options.bind))
        # The program records only the file's name, so it is the same wherever it is compiled.
        # LLVM reads a leading `-` or `@` as an option or a file of options.
        name = re.sub("^(?=[-@])", "./", os.fsencode(source.path.name).decode(errors="replace"))
        with Scratch() as scratch:
            for copy, (original, text) in source.originals.items():
                scratch.add(copy, text, original)
            name = _GENERATED_MLIR if source.originals else name
            scratch.add(name, source.mlir, source.path)
            pipeline = f"--mlir-to-cggi-cbs={_pipeline_options(options, candidates, scratch)}"
            arguments = [name, pipeline, "--emit-bytecode", _SHORT_DIAGNOSTICS]
            try:
                self._bytecode = scratch.run("scytale-opt", arguments)
                self.warnings = scratch.warnings
                """What the compiler has warned of on stderr, for whoever keeps the program."""
            except CompileError as error:
                raise CompileError(source.advise(str(error))) from None

    def program_file(self) -> bytes:
        return self._convert("scytale-translate", "--emit-program")

    def program(self) -> Program:
        return Program(self.program_file())

    def rust(self) -> bytes:
        return self._convert("scytale-translate", "--emit-tfhe-rust")

    def mlir(self) -> bytes:
        return self._convert("scytale-opt")

    def _convert(self, tool: str, *arguments: str) -> bytes:
        with Scratch() as scratch:
            return scratch.run(tool, [*arguments, _SHORT_DIAGNOSTICS], self._bytecode)


def compile_file(
    path: str | Path | Sequence[str | Path], options: CompileOptions | None = None
) -> Program:
    """Compiles a source file, or the several files of one design."""
    options = options or CompileOptions()
    paths = [path] if isinstance(path, str | os.PathLike) else path
    return Module(read_source([Path(path) for path in paths], options), options).program()


def _pipeline_options(options: CompileOptions, candidates: Sequence[str], scratch: Scratch) -> str:
    limit = options.max_failure
    settings: list[tuple[str, object]] = [
        ("entry", None if options.entry is None else _name(options.entry.removeprefix("@"))),
        ("unchecked", "true" if options.unchecked else None),
        ("unroll-limit", options.unroll_limit),
        ("max-iter", options.max_iter),
        ("mapper", options.mapper),
        ("lut-width", options.lut_width),
        ("cores", options.cores),
        ("params", None if options.params is None else stage_parameters(options.params, scratch)),
        ("max-failure", None if limit is None else probability_text(limit)),
        ("allow-insecure-parameters", "true" if options.allow_insecure_parameters else None),
    ]
    for index, text in enumerate(candidates):
        name = f"scytale-candidate-{index}.json"
        scratch.add(name, text, Path(name))
        settings.append(("candidates", name))
    settings += [("secret", _argument(argument)) for argument in options.secret]
    if options.bind:
        # Other users can read a command line, and its length is limited.
        lines = (
            f"{_argument(name)}={binding.spell(name, x)}\n" for name, x in options.bind.items()
        )
        scratch.add(_BOUND_VALUES, "".join(lines), Path(_BOUND_VALUES))
        settings.append(("bind-file", _BOUND_VALUES))
    return " ".join(f"{key}={{{value}}}" for key, value in settings if value is not None)


def _name(text: str, reserved: str = "") -> str:
    """Checks that text can stand between braces in a pass option, which has no escapes."""
    if not text.strip():
        raise ScytaleError("a name cannot be empty")
    for character in text:
        if character in "{}\"'" + reserved or not character.isprintable():
            raise ScytaleError(f"the name {text!r} cannot be used: it contains {character!r}")
    return text


def _argument(text: str) -> str:
    return _name(text.removeprefix("%"), reserved=",=[]()")
