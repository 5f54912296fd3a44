"""Wraps emitted Rust in a crate that Cargo can build."""

import json
import re
from pathlib import Path

from scytale.support import files
from scytale.support.errors import ScytaleError, reporting

_RUNTIME_WORKSPACE = (Path(__file__).parents[1] / "rust").resolve()
_MARK = "# Written by `scytale compile --emit rust`, which replaces this file and src/lib.rs.\n"
_MANIFEST = """{mark}
[package]
name = "{name}"
version = "0.1.0"
edition = "2024"
publish = false

[dependencies]
scytale-runtime = {{ path = {runtime} }}
"""


def write_crate(folder: Path, library: bytes) -> None:
    """Writes a crate named after its folder. Other files in the folder are left alone."""
    with reporting("the runtime's sources"):
        # The same versions as the runtime was tested with.
        lock = (_RUNTIME_WORKSPACE / "Cargo.lock").read_bytes()
    manifest = _MANIFEST.format(
        mark=_MARK,
        name=_crate_name(folder),
        runtime=json.dumps(str(_RUNTIME_WORKSPACE / "runtime"), ensure_ascii=False),
    )
    with reporting(folder):
        _refuse_foreign_crate(folder)
        (folder / "src").mkdir(parents=True, exist_ok=True)
    contents = {"Cargo.toml": manifest.encode(), "Cargo.lock": lock, "src/lib.rs": library}
    for name, data in contents.items():
        with files.output(folder / name) as write:
            write(data)


def _crate_name(folder: Path) -> str:
    name = "_".join(re.findall("[a-z0-9]+", folder.resolve().name.lower()))
    return name if name[:1].isalpha() else f"program_{name}".rstrip("_")


def _refuse_foreign_crate(folder: Path) -> None:
    manifest = folder / "Cargo.toml"
    ours = manifest.exists() and manifest.read_bytes().startswith(_MARK.encode())
    if not ours and (manifest.exists() or (folder / "src" / "lib.rs").exists()):
        raise ScytaleError("this folder holds a crate that Scytale did not write")
