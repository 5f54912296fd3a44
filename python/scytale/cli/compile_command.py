"""compile a source file"""

import argparse
from collections.abc import Callable

from scytale.cli.compile_flags import add_compile_options, compile_options
from scytale.cli.parser import Parser
from scytale.compiler.crate import write_crate
from scytale.compiler.driver import Module
from scytale.frontends.languages import EXTENSIONS, read_source
from scytale.support import files

_SINGLE_FILES: dict[str, Callable[[Module], bytes]] = {
    "program": lambda module: module.program().data,
    "signature": lambda module: module.program().interface.to_bytes(),
    "mlir": Module.mlir,
}


def add_arguments(parser: Parser) -> None:
    kinds = f"a file, or the several of one design: {' '.join(EXTENSIONS)}"
    parser.add_path("sources", kinds, "SOURCE", nargs="+")
    parser.add_path(
        "-o --output", "the file or, for rust, the folder to write; mlir defaults to stdout"
    )
    parser.add_argument(
        "--emit",
        choices=("program", "signature", "rust", "mlir"),
        default="program",
        help="a program file (the default), its signature, a Rust crate, or the cggi dialect",
    )
    add_compile_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    output = given.output or files.STANDARD_STREAM
    if given.emit == "rust" and output == files.STANDARD_STREAM:
        parser.error("--emit rust needs -o FOLDER")
    if given.emit == "program" and given.output is None:
        parser.error("the program needs a file to go to: add -o FILE.scy")
    if given.emit == "signature" and given.output is None:
        parser.error("the signature needs a file to go to: add -o FILE.sig")
    parser.refuse_overwrite(output, *given.sources, given.params)
    options = compile_options(parser, given)
    source = read_source(given.sources, options)
    if given.emit == "rust":
        write_crate(output, Module(source, options).rust())
    else:
        with files.output(output) as write:
            write(_SINGLE_FILES[given.emit](Module(source, options)))
