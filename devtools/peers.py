"""Builds the crate of the benchmarks' peers, in a target folder apart from the product's."""

import functools
from pathlib import Path

from devtools import toolchain
from devtools.paths import ROOT, STATE, short_hash
from devtools.process import Command, run

CRATE = ROOT / "benchmarks" / "peers"
_TARGET = STATE / "peers"
_RELEASE = _TARGET / "release"


def environment() -> dict[str, str]:
    return toolchain.environment() | {"CARGO_TARGET_DIR": str(_TARGET)}


@functools.cache
def built() -> Path:
    """The folder of the peers' executables."""
    run(["cargo", "build", "--release", "--locked"], "building the peers", environment(), CRATE)
    return _RELEASE


def compile_server(source: str) -> Path:
    """Compiles a generated `main.rs` against the crate, unless that has been done."""
    library = built() / "libscytale_peers.rlib"
    name = short_hash(source.encode() + library.read_bytes())
    executable = _TARGET / "generated" / f"server_{name}"
    if not executable.exists():
        executable.parent.mkdir(exist_ok=True)
        main = executable.with_suffix(".rs")
        main.write_text(source)
        flags = ["--edition=2024", "--cap-lints=allow", "-Cpanic=abort", "-Cstrip=symbols"]
        crates = [f"--extern=scytale_peers={library}", f"-Ldependency={_RELEASE / 'deps'}"]
        command: Command = ["rustc", main, *flags, *crates, "-o", executable]
        run(command, "compiling a peer's generated code", environment())
    return executable
