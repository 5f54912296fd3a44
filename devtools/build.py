"""Builds the compiled parts of the Python package, and skips that when nothing changed."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from devtools import bazel, cargo
from devtools.paths import CARGO_WORKSPACE, PACKAGE, ROOT, STATE, VENV, short_hash
from devtools.process import DevError, exclusive, run

_COMPILER_TARGETS = (
    "tools:scytale-opt",
    "tools:scytale-params",
    "tools:scytale-translate",
    "yosys_passes:scytale.so",
)
_COMPILER_SOURCES = (".bazelrc", "WORKSPACE", "bazel", "include", "lib", "params", "tools")


@dataclass(frozen=True)
class Part:
    """Files that one build tool makes, each with its place in the package."""

    name: str
    sources: Sequence[Path]
    build: Callable[[], None]
    installs: dict[Path, Path]

    def refresh(self) -> None:
        stamp = STATE / f"{self.name}.stamp"
        if self._is_current(stamp):
            return
        with exclusive(stamp):
            if self._is_current(stamp):
                return
            # Taken first, so that an edit during the build leaves the part stale.
            sources = _fingerprint(self.sources)
            self.build()
            for built, installed in self.installs.items():
                _install(built, installed)
            stamp.write_text(sources + self._installed())

    def _installed(self) -> str:
        return _fingerprint(list(self.installs.values()))

    def _is_current(self, stamp: Path) -> bool:
        expected = _fingerprint(self.sources) + self._installed()
        return stamp.exists() and stamp.read_text() == expected


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and path.name not in {"target", "__pycache__"}:
        for child in sorted(path.iterdir()):
            yield from _files(child)


def _fingerprint(paths: Sequence[Path]) -> str:
    lines = [str(VENV)]
    for file in (file for path in paths for file in _files(path)):
        status = file.stat()
        lines.append(f"{file} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return short_hash(os.fsencode("\n".join(lines)))


def _install(built: Path, installed: Path) -> None:
    # A rename leaves alone any process that is running the old file.
    installed.parent.mkdir(exist_ok=True)
    partial = installed.with_name(installed.name + ".partial")
    shutil.copyfile(built, partial)
    partial.chmod(0o755)
    partial.replace(installed)


def _build_compiler() -> None:
    labels = [f"//{target}" for target in _COMPILER_TARGETS]
    run(bazel.command(["build", *labels]), "building the compiler", bazel.environment())


def _build_runtime() -> None:
    if cargo.call(["build", *cargo.EVERYTHING], stdout=sys.stderr) != 0:
        raise DevError("building the runtime failed")


COMPILER = Part(
    name="compiler",
    sources=[ROOT / name for name in (*_COMPILER_SOURCES, "yosys_passes")],
    build=_build_compiler,
    installs={
        bazel.BINARIES / folder / name: PACKAGE / "bin" / name
        for folder, name in (target.split(":") for target in _COMPILER_TARGETS)
    },
)

RUNTIME = Part(
    name="runtime",
    sources=[CARGO_WORKSPACE, ROOT / "params"],
    build=_build_runtime,
    installs={cargo.RELEASE / "libscytale_python.so": PACKAGE / "_runtime.abi3.so"},
)


def refresh_all() -> None:
    COMPILER.refresh()
    RUNTIME.refresh()
