"""The licences of the code that the wheel's binaries contain, which ask to travel with it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from devtools import cargo
from devtools.paths import CARGO_WORKSPACE, TOOLCHAIN
from devtools.process import DevError, output_of

# Linked statically. So are GCC's libraries, whose exception asks for no notice.
_CONDA_PACKAGES = ("llvmdev", "mlir", "rust", "zlib", "zstd-static")
_BINDING = "scytale-python"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def text() -> str:
    sections = [*_conda_sections(), *_crate_sections()]
    return "\n".join(["Scytale's binaries contain the following software.\n", *sections])


def _section(name: str, version: str, licence: str, files: list[Path]) -> str:
    rule = "=" * 80
    texts = (file.read_text(errors="replace") for file in sorted(files) if file.is_file())
    return "\n".join([rule, f"{name} {version}: {licence}", rule, "", *texts])


def _conda_sections() -> Iterator[str]:
    for name in _CONDA_PACKAGES:
        (file,) = (TOOLCHAIN / "conda-meta").glob(f"{name}-[0-9]*.json")
        record = json.loads(file.read_text())
        folder = Path(record["extracted_package_dir"], "info", "licenses")
        if not folder.is_dir():
            raise DevError(f"{folder} is gone; delete {TOOLCHAIN} to have it fetched again")
        yield _section(name, record["version"], record["license"], list(folder.rglob("*")))


def _crate_sections() -> Iterator[str]:
    """A crate that is published without its licence's text gets the licence's name alone."""
    for crate in sorted(_linked_crates(), key=lambda crate: crate["id"]):
        folder = Path(crate["manifest_path"]).parent
        files = [file for file in folder.iterdir() if _LICENCE_FILE.match(file.name)]
        yield _section(crate["name"], crate["version"], crate["license"], files)


def _linked_crates() -> list[dict[str, Any]]:
    """Other people's crates that the binding depends on, but for those of tests and builds."""
    command = [
        str(TOOLCHAIN / "bin" / "cargo"),
        *("metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"),
        f"--manifest-path={CARGO_WORKSPACE / 'Cargo.toml'}",
    ]
    metadata = json.loads(output_of(command, "listing the crates", cargo.environment()))
    crates = {crate["id"]: crate for crate in metadata["packages"]}
    needs = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    pending = [key for key, crate in crates.items() if crate["name"] == _BINDING]
    linked = set()
    while pending:
        for need in needs[pending.pop()]:
            if need["pkg"] not in linked and any(not use["kind"] for use in need["dep_kinds"]):
                linked.add(need["pkg"])
                pending.append(need["pkg"])
    return [crates[key] for key in linked if crates[key]["source"]]
