"""Cargo, with a target folder for each checkout.

Cargo judges a workspace's own crates by modification time, so checkouts that shared a target
folder could be handed each other's code. Instead a new checkout starts from a seed: a snapshot
of another's third-party crates, which never change. That way tfhe is built once.
"""

import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from devtools import toolchain
from devtools.paths import CACHE, CARGO_WORKSPACE, PYTHON, STATE, TOOLCHAIN, short_hash
from devtools.process import DevError, exclusive

TARGET = STATE / "cargo"
RELEASE = TARGET / "release"
SEEDS = CACHE / f"cargo-seeds-{TOOLCHAIN.name}"

_SEEDS_KEPT = 4
_LOCK_FILE = CARGO_WORKSPACE / "Cargo.lock"

# Cargo unifies features over the crates selected, so another selection may rebuild tfhe.
EVERYTHING = ("--release", "--locked", "--workspace")


def environment() -> dict[str, str]:
    # Left to search PATH for its interpreter, PyO3 is rebuilt whenever PATH differs.
    return toolchain.environment() | {"CARGO_TARGET_DIR": str(TARGET), "PYO3_PYTHON": str(PYTHON)}


def call(arguments: Sequence[str], stdout: TextIO = sys.stdout) -> int:
    """Runs cargo in the workspace and returns its exit status."""
    _plant_seed()
    command = [str(TOOLCHAIN / "bin" / "cargo"), *arguments]
    status = subprocess.call(
        command, cwd=CARGO_WORKSPACE, env=environment(), stdin=subprocess.DEVNULL, stdout=stdout
    )
    if status == 0:
        _save_seed()
    return status


@functools.cache
def build_example(name: str) -> Path:
    if call(["build", *EVERYTHING, "--quiet", "--example", name], sys.stderr) != 0:
        raise DevError(f"building {name} failed")
    return RELEASE / "examples" / name


def _seed() -> Path:
    return SEEDS / short_hash(_LOCK_FILE.read_bytes())


def _seeds_by_age() -> list[Path]:
    seeds = (seed for seed in SEEDS.glob("*") if not seed.suffix)
    return sorted(seeds, key=lambda seed: seed.stat().st_mtime)


def _plant_seed() -> None:
    if not RELEASE.exists():
        with exclusive(SEEDS):
            # A seed for other versions still has most of the crates.
            candidates = [_seed()] if _seed().exists() else _seeds_by_age()
            if candidates and not RELEASE.exists():
                _snapshot(candidates[-1], RELEASE)


def _save_seed() -> None:
    # A seed is replaced whole, so that its crates were built against each other.
    if _third_party_units(RELEASE) > _third_party_units(_seed()):
        with exclusive(SEEDS):
            _snapshot(RELEASE, _seed())
            for old in _seeds_by_age()[:-_SEEDS_KEPT]:
                shutil.rmtree(old)


def _third_party_units(profile: Path) -> set[str]:
    """Cargo's names for what it built of the registry's crates, each `CRATE-HASH`."""
    lock = _LOCK_FILE.read_text()
    crates = set(re.findall(r'name = "(.*)"\nversion = .*\nsource = ', lock))
    units = (unit.name for unit in (profile / ".fingerprint").glob("*"))
    return {unit for unit in units if unit.rpartition("-")[0] in crates}


def _snapshot(source: Path, destination: Path) -> None:
    partial = destination.with_name(destination.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    # A unit's files are all named NAME-HASH or NAME-HASH.EXTENSION.
    hashes = {unit.rpartition("-")[2] for unit in _third_party_units(source)}
    # Fingerprints go first: a unit that finishes meanwhile is then rebuilt, never half copied.
    for part in (".fingerprint", "build", "deps"):
        (partial / part).mkdir(parents=True)
        for entry in (source / part).glob("*"):
            if entry.stem.rpartition("-")[2] in hashes:
                _copy(entry, partial / part / entry.name)
    shutil.rmtree(destination, ignore_errors=True)
    partial.rename(destination)


def _copy(source: Path, destination: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, destination)
    elif source.suffix in (".rlib", ".rmeta"):
        # rustc replaces a library whole, whereas Cargo rewrites its small files in place.
        os.link(source, destination)
    else:
        shutil.copy2(source, destination)
