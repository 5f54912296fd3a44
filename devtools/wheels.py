"""What goes into each wheel, by its place in the package.

The client's wheel has some of the full one's files, unchanged. So either may be installed over the
other.
"""

from collections.abc import Iterable
from pathlib import Path

from devtools import bazel, build, notices, web
from devtools.paths import CARGO_WORKSPACE, PACKAGE, ROOT, STATE, TOOLCHAIN
from devtools.process import run

_RUST_SOURCES = ("Cargo.toml", "Cargo.lock", "*/Cargo.toml", "*/src/**/*.rs")
_CLIENT_SOURCES = (
    *("__init__.py", "__main__.py", "_runtime.pyi", "parameters.py", "py.typed"),
    *("client/**/*.py", "support/**/*.py", "values/**/*.py"),
    *(f"toolchain/{name}.py" for name in ("__init__", "diagnostics", "tools")),
    *(f"cli/{name}.py" for name in ("__init__", "parser", "rows", "seconds")),
    *(f"cli/{name}_command.py" for name in ("call", "decrypt", "encrypt", "keygen")),
)


def full_files() -> dict[Path, str]:
    """All but the Python sources, which Hatchling finds. Emitted crates need the Rust."""
    try:
        build.refresh_all()
    finally:
        # pip is about to delete the checkout.
        run(bazel.command(["shutdown"]), "stopping Bazel", bazel.environment())
    web.refresh()
    rust = (file for pattern in _RUST_SOURCES for file in CARGO_WORKSPACE.glob(pattern))
    return (
        _common_files()
        | _stripped(build.COMPILER.installs.values())
        | _in_place(file for file in web.PAGE.rglob("*") if file.is_file())
        | {file: f"rust/{file.relative_to(CARGO_WORKSPACE)}" for file in rust}
    )


def client_files() -> dict[Path, str]:
    build.RUNTIME.refresh()
    sources = (file for pattern in _CLIENT_SOURCES for file in PACKAGE.glob(pattern))
    return _common_files() | _in_place(sources)


def _common_files() -> dict[Path, str]:
    licences = STATE / notices.FILE_NAME
    licences.write_text(notices.text())
    sets = {file: f"params/{file.name}" for file in (ROOT / "params").glob("*.json")}
    return _stripped(build.RUNTIME.installs.values()) | sets | {licences: licences.name}


def _in_place(files: Iterable[Path]) -> dict[Path, str]:
    return {file: str(file.relative_to(PACKAGE)) for file in files}


def _stripped(binaries: Iterable[Path]) -> dict[Path, str]:
    folder = STATE / "stripped"
    folder.mkdir(exist_ok=True)
    files = {}
    for binary in binaries:
        stripped = folder / binary.name
        run([TOOLCHAIN / "bin" / "llvm-strip", binary, "-o", stripped], f"stripping {binary.name}")
        files[stripped] = str(binary.relative_to(PACKAGE))
    return files
