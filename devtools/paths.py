"""Where the sources and the caches are."""

import hashlib
import os
from pathlib import Path


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _cache() -> Path:
    if chosen := os.environ.get("SCYTALE_CACHE"):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "scytale"


ROOT = Path(__file__).resolve().parent.parent
CARGO_WORKSPACE = ROOT / "backends" / "tfhe_rs"
PACKAGE = ROOT / "python" / "scytale"
WEB_CLIENT = ROOT / "clients" / "web"
TOOLCHAIN_PINS = ROOT / "devtools" / "toolchain.pins"
LINTER_PINS = ROOT / "devtools" / "linter.pins"
WEB_PINS = ROOT / "devtools" / "web.pins"
ARM_PINS = ROOT / "devtools" / "arm.pins"
PYTHON_PINS = ROOT / "devtools" / "requirements.txt"

CACHE = _cache()
# Bazel does not track the toolchain's files, so new pins must mean a new path.
TOOLCHAIN = CACHE / f"toolchain-{short_hash(TOOLCHAIN_PINS.read_bytes())}"
LINTER = CACHE / f"linter-{short_hash(LINTER_PINS.read_bytes())}"
WEB_TOOLS = CACHE / f"web-{short_hash(WEB_PINS.read_bytes())}"
ARM_TOOLS = CACHE / f"arm-{short_hash(ARM_PINS.read_bytes())}"
VENV = CACHE / f"python-{short_hash(TOOLCHAIN_PINS.read_bytes() + PYTHON_PINS.read_bytes())}"
PYTHON = VENV / "bin" / "python"
# The pinned packages as they were fetched, so that tests can install them offline.
WHEELS = VENV / "wheels"

CHECKOUTS = CACHE / "checkouts"
# Build state that no other checkout may touch.
STATE = CHECKOUTS / short_hash(os.fsencode(ROOT))
