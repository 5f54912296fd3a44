"""Builds the Rust crates for 64-bit Arm, and runs their tests under QEMU."""

import os
import subprocess
from collections.abc import Sequence

from devtools import toolchain
from devtools.paths import ARM_PINS, ARM_TOOLS, CARGO_WORKSPACE, STATE

_TARGET = "aarch64-unknown-linux-gnu"
_CRATES = ("scytale-client", "scytale-kernel", "scytale-runtime")
_QUICK_TESTS = ("--lib", "--test=emitted", "--test=files", "--", "--skip=fuzz::")


def _environment() -> dict[str, str]:
    tools, setting = ARM_TOOLS / "bin", f"CARGO_TARGET_{_TARGET.upper().replace('-', '_')}"
    environment = toolchain.environment()
    (gcc_libraries,) = (ARM_TOOLS / "lib" / "gcc" / "aarch64-conda-linux-gnu").iterdir()
    return environment | {
        "PATH": f"{tools}{os.pathsep}{environment['PATH']}",
        "CARGO_TARGET_DIR": str(STATE / "cargo-arm"),
        f"{setting}_LINKER": str(tools / "aarch64-conda-linux-gnu-gcc"),
        f"{setting}_RUNNER": "qemu-execve-aarch64",
        "QEMU_LD_PREFIX": str(ARM_TOOLS / "aarch64-conda-linux-gnu" / "sysroot"),
        "QEMU_SET_ENV": f"LD_LIBRARY_PATH={gcc_libraries}",
    }


def test(arguments: Sequence[str]) -> bool:
    """Runs `cargo test` with these further arguments."""
    toolchain.set_up_extra(ARM_PINS, ARM_TOOLS)
    command = [str(ARM_TOOLS / "bin" / "cargo"), "test", "--release", "--locked"]
    command += [f"--target={_TARGET}", *(f"--package={crate}" for crate in _CRATES), *arguments]
    done = subprocess.run(
        command, cwd=CARGO_WORKSPACE, env=_environment(), stdin=subprocess.DEVNULL, check=False
    )
    return done.returncode == 0


def check() -> bool:
    """Emulation makes a bootstrap a hundred times slower, so this leaves out the tests of many."""
    return test(["--quiet", "--no-fail-fast", *_QUICK_TESTS])
