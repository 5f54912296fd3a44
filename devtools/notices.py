"""The licences of the code that the wheel's binaries contain, which ask to travel with it."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from devtools import cargo
from devtools.paths import CARGO_WORKSPACE, TOOLCHAIN
from devtools.process import DevError, output_of

FILE_NAME = "THIRD_PARTY_NOTICES.txt"

# Linked statically. So are GCC's libraries, whose exception asks for no notice.
_CONDA_PACKAGES = ("llvmdev", "mlir", "rust", "zlib", "zstd-static")
_BINDING = "scytale-python"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)


class _Section(NamedTuple):
    name: str
    version: str
    licence: str
    files: list[Path]


def text() -> str:
    sections = [*_conda_sections(_CONDA_PACKAGES), *_crate_sections(_BINDING, "host-tuple")]
    return _join(sections, abridged=False)


def of_module(crate: str, target: str) -> str:
    """For the JavaScript package, which must stay small: a text that repeats is given once."""
    return _join([*_conda_sections(["rust"]), *_crate_sections(crate, target)], abridged=True)


def _join(sections: list[_Section], *, abridged: bool) -> str:
    lines, rule = ["Scytale's binaries contain the following software.\n"], "=" * 80
    first_seen: dict[str, str] = {}
    for name, version, licence, files in sections:
        lines += [rule, f"{name} {version}: {licence}", rule, ""]
        for file in filter(Path.is_file, sorted(files)):
            contents, here = file.read_text(errors="replace"), f"{file.name} of {name} {version}"
            first = first_seen.setdefault(" ".join(contents.split()), here)
            lines.append(f"{file.name}: as {first}.\n" if abridged and first != here else contents)
    return "\n".join(lines)


def _conda_sections(names: Iterable[str]) -> Iterator[_Section]:
    for name in names:
        (file,) = (TOOLCHAIN / "conda-meta").glob(f"{name}-[0-9]*.json")
        record = json.loads(file.read_text())
        folder = Path(record["extracted_package_dir"], "info", "licenses")
        if not folder.is_dir():
            raise DevError(f"{folder} is gone; delete {TOOLCHAIN} to have it fetched again")
        yield _Section(name, record["version"], record["license"], list(folder.rglob("*")))


def _crate_sections(root: str, target: str) -> Iterator[_Section]:
    """A crate that is published without its licence's text gets the licence's name alone."""
    for crate in sorted(_linked_crates(root, target), key=lambda crate: crate["id"]):
        folder = Path(crate["manifest_path"]).parent
        files = [file for file in folder.iterdir() if _LICENCE_FILE.match(file.name)]
        yield _Section(crate["name"], crate["version"], crate["license"], files)


def _linked_crates(root: str, target: str) -> list[dict[str, Any]]:
    """Other people's crates that `root` depends on, but for those of tests and builds."""
    command = [
        str(TOOLCHAIN / "bin" / "cargo"),
        *("metadata", "--locked", "--format-version=1", f"--filter-platform={target}"),
        f"--manifest-path={CARGO_WORKSPACE / 'Cargo.toml'}",
    ]
    metadata = json.loads(output_of(command, "listing the crates", cargo.environment()))
    crates = {crate["id"]: crate for crate in metadata["packages"]}
    needs = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    pending = [key for key, crate in crates.items() if crate["name"] == root]
    linked = set()
    while pending:
        for need in needs[pending.pop()]:
            if need["pkg"] not in linked and any(not use["kind"] for use in need["dep_kinds"]):
                linked.add(need["pkg"])
                pending.append(need["pkg"])
    return [crates[key] for key in linked if crates[key]["source"]]
