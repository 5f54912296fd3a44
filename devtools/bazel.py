"""Bazel, pointed at the pinned toolchain and the shared cache."""

from collections.abc import Sequence
from pathlib import Path

from devtools import toolchain
from devtools.paths import CACHE, STATE, TOOLCHAIN, VENV

OUTPUT_BASE = STATE / "bazel"
EXECUTION_ROOT = OUTPUT_BASE / "execroot" / "scytale"
BINARIES = EXECUTION_ROOT / "bazel-out" / "k8-fastbuild" / "bin"

_VERBS_THAT_BUILD = {"aquery", "build", "cquery", "info", "run", "test"}


def command(arguments: Sequence[str]) -> list[str | Path]:
    # conda-forge's `bazel` script splits arguments on spaces, so this does its job. The
    # user root must stay in the toolchain: Bazel's helpers find their libraries from there.
    start_up: list[str | Path] = [
        TOOLCHAIN / "bin" / "bazel-real",
        f"--output_user_root={TOOLCHAIN / 'share' / 'bazel'}",
        f"--output_base={OUTPUT_BASE}",
    ]
    if arguments and arguments[0] in _VERBS_THAT_BUILD:
        return [*start_up, arguments[0], f"--disk_cache={CACHE / 'bazel'}", *arguments[1:]]
    return [*start_up, *arguments]


def environment() -> dict[str, str]:
    return toolchain.environment() | {
        "JAVA_HOME": str(TOOLCHAIN / "lib" / "jvm"),
        "SCYTALE_TOOLCHAIN": str(TOOLCHAIN),
        "SCYTALE_VENV": str(VENV),
    }
