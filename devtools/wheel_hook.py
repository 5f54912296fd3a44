"""Hatchling's build hook: compiles the tools and the runtime, and adds them to the wheel."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Hatchling loads this file by its path.
sys.path.insert(0, str(Path(__file__).parents[1]))

from devtools import bazel, build, notices, toolchain
from devtools.paths import CARGO_WORKSPACE, PACKAGE, ROOT, STATE, TOOLCHAIN
from devtools.process import DevError, run

_TAG = "cp310-abi3-manylinux_2_28_x86_64"
_RUST_SOURCES = ("Cargo.toml", "Cargo.lock", "*/Cargo.toml", "*/src/**/*.rs")


class Hook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [] if toolchain.is_installed() else [toolchain.RATTLER]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("scytale has no editable install; in a checkout, use `./dev exec python`")
        try:
            toolchain.set_up()
            try:
                build.refresh_all()
            finally:
                # pip is about to delete the checkout.
                run(bazel.command(["shutdown"]), "stopping Bazel", bazel.environment())
            files = _stripped_binaries() | _data() | _notices()
        except DevError as error:
            sys.exit(f"scytale: {error}")
        build_data.update(pure_python=False, tag=_TAG)
        build_data["force_include"] |= {str(file): f"scytale/{to}" for file, to in files.items()}


def _stripped_binaries() -> dict[Path, str]:
    folder = STATE / "stripped"
    folder.mkdir(exist_ok=True)
    files = {}
    for binary in (*build.COMPILER.installs.values(), *build.RUNTIME.installs.values()):
        stripped = folder / binary.name
        run([TOOLCHAIN / "bin" / "llvm-strip", binary, "-o", stripped], f"stripping {binary.name}")
        files[stripped] = str(binary.relative_to(PACKAGE))
    return files


def _notices() -> dict[Path, str]:
    file = STATE / "THIRD_PARTY_NOTICES.txt"
    file.write_text(notices.text())
    return {file: file.name}


def _data() -> dict[Path, str]:
    """What the package reaches through links in a checkout. Emitted crates need the Rust."""
    rust = (file for pattern in _RUST_SOURCES for file in CARGO_WORKSPACE.glob(pattern))
    files = {file: f"rust/{file.relative_to(CARGO_WORKSPACE)}" for file in rust}
    return files | {file: f"params/{file.name}" for file in (ROOT / "params").glob("*.json")}
