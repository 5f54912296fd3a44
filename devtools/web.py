"""Builds and checks the JavaScript package, with its WebAssembly module and its page."""

import os
import shutil
import subprocess
import sys

from devtools import build, cargo, notices, toolchain
from devtools.paths import (
    CARGO_WORKSPACE,
    PACKAGE,
    STATE,
    WEB_CLIENT,
    WEB_PINS,
    WEB_TOOLS,
    short_hash,
)
from devtools.process import Command, DevError, exclusive, run

DIST = WEB_CLIENT / "dist"
PAGE = PACKAGE / "serving" / "page"
"""The server's copy of `DIST`."""

_TARGET = "wasm32-unknown-unknown"
_CRATE = "scytale-wasm"
_EXPORTS = ("push", "perform", "reply", "reply_length", "clear")
_FOR_MODULE = (
    *("--release", "--locked", f"--package={_CRATE}", f"--target={_TARGET}"),
    f"--config=target.{_TARGET}.rustflags="
    + repr([f"--sysroot={WEB_TOOLS}", '--cfg=getrandom_backend="custom"', "-Cstrip=symbols"]),
)


def environment() -> dict[str, str]:
    """With Node, and the package's own tools."""
    toolchain.set_up_extra(WEB_PINS, WEB_TOOLS)
    inherited = toolchain.environment()
    folders = [WEB_CLIENT / "node_modules" / ".bin", WEB_TOOLS / "bin", inherited["PATH"]]
    return inherited | {"PATH": os.pathsep.join(map(str, folders))}


def refresh() -> None:
    _PART.refresh()


def biome(*, fix: bool) -> bool:
    """Formats and lints."""
    _install_packages()
    command = ["biome", "check", "--error-on-warnings", *(["--write"] if fix else [])]
    return subprocess.call(command, cwd=WEB_CLIENT, env=environment()) == 0


def check() -> bool:
    """The build checks the types. pytest runs the package and the page."""
    refresh()
    return biome(fix=False)


def _install_packages() -> None:
    stamp = WEB_CLIENT / "node_modules" / ".installed"
    version = short_hash((WEB_CLIENT / "package-lock.json").read_bytes())
    with exclusive(STATE / "npm"):
        if not stamp.exists() or stamp.read_text() != version:
            run(
                ["npm", "ci", "--loglevel=error"],
                "installing npm packages",
                environment(),
                WEB_CLIENT,
            )
            stamp.write_text(version)


def _build_module() -> None:
    """Links it here, since rustc would also export all of wasm-bindgen, which tfhe depends on."""
    if cargo.call(["rustc", *_FOR_MODULE, "--crate-type=staticlib"], stdout=sys.stderr) != 0:
        raise DevError("compiling the WebAssembly module failed")
    library = cargo.TARGET / _TARGET / "release" / "libscytale_wasm.a"
    flags = ["--no-entry", "--strip-all", "--stack-first", "-z", "stack-size=1048576"]
    flags += [f"--export={name}" for name in _EXPORTS]
    command: Command = ["wasm-ld", *flags, library, "-o", DIST / "scytale.wasm"]
    run(command, "linking the WebAssembly module", environment())


def _build() -> None:
    _install_packages()
    shutil.rmtree(DIST, ignore_errors=True)
    shutil.copytree(WEB_CLIENT / "static", DIST)
    run(["tsc"], "compiling the TypeScript", environment(), WEB_CLIENT)
    _build_module()
    (DIST / notices.FILE_NAME).write_text(notices.of_module(_CRATE, _TARGET))
    shutil.rmtree(PAGE, ignore_errors=True)
    shutil.copytree(DIST, PAGE, ignore=shutil.ignore_patterns("*.d.ts"))


_PART = build.Part(
    name="web",
    sources=[
        *(CARGO_WORKSPACE / name for name in ("Cargo.lock", "Cargo.toml", "client", "wasm")),
        *(WEB_CLIENT / name for name in ("package-lock.json", "src", "static", "tsconfig.json")),
        WEB_PINS,
    ],
    build=_build,
    installs={DIST / "scytale.wasm": PAGE / "scytale.wasm"},
)
