"""Fetches the pinned toolchain and Python packages, and describes how to use them."""

import importlib.util
import os
import platform
import shlex
import shutil
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from devtools.paths import (
    ARM_PINS,
    CACHE,
    CHECKOUTS,
    LINTER_PINS,
    PACKAGE,
    PYTHON,
    PYTHON_PINS,
    ROOT,
    STATE,
    TOOLCHAIN,
    TOOLCHAIN_PINS,
    VENV,
    WEB_PINS,
    WHEELS,
)
from devtools.process import Command, DevError, exclusive, run, say

# -P keeps a scytale.py in the working folder from standing in for the package.
SCYTALE = (str(PYTHON), "-P", "-m", "scytale")

_RATTLER_VERSION = "0.30.0"
RATTLER = f"py-rattler=={_RATTLER_VERSION}"
INSTALLER = CACHE / f"rattler-{_RATTLER_VERSION}"
# These are meant for the host's Python. Ours takes half a second to start without bytecode.
_HOST_ONLY = ("PYTHONHOME", "PYTHONDONTWRITEBYTECODE")
_COMPLETE = ".complete"
_QUIET_PIP = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}


def set_up() -> None:
    """Installs whatever is missing. An interrupted run keeps its downloads."""
    _create_once(TOOLCHAIN, _install_toolchain)
    _create_once(VENV, _install_python_packages)
    _create_once(STATE, _register_checkout)


def is_installed() -> bool:
    return (TOOLCHAIN / _COMPLETE).exists()


def set_up_extra(pins: Path, folder: Path) -> None:
    """Installs tools that only some commands need."""
    _create_once(folder, lambda: _run_conda("install", pins, folder))


def repin() -> None:
    for pins in (TOOLCHAIN_PINS, LINTER_PINS, WEB_PINS, ARM_PINS):
        _run_conda("pin", pins)


def environment() -> dict[str, str]:
    """The environment of every command that `./dev` starts."""
    folders = [PACKAGE / "bin", VENV / "bin", TOOLCHAIN / "bin", TOOLCHAIN / "libexec" / "llvm"]
    inherited = {name: value for name, value in os.environ.items() if name not in _HOST_ONLY}
    return inherited | {
        "PATH": os.pathsep.join([*map(str, folders), os.environ.get("PATH", os.defpath)]),
        "PYTHONPATH": str(PACKAGE.parent),
        "SCYTALE_PYTHON": str(PYTHON),
        "SCYTALE_YOSYS_PLUGIN": str(PACKAGE / "bin" / "scytale.so"),
        "SCYTALE_YOSYS_LAUNCHER": str(PACKAGE / "toolchain" / "run_yosys.py"),
    }


def _create_once(folder: Path, create: Callable[[], None]) -> None:
    # These folders record their own paths, so they cannot be built aside and renamed.
    complete = folder / _COMPLETE
    if complete.exists():
        return
    with exclusive(folder):
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            create()
            complete.touch()


def _install_rattler() -> None:
    python = Path(sys.executable)
    if importlib.util.find_spec("pip") is None:
        if importlib.util.find_spec("ensurepip") is None:
            raise DevError(f"{python} has neither pip nor ensurepip; install one of them")
        run([python, "-m", "venv", INSTALLER / "pip"], "creating an environment with pip")
        python = INSTALLER / "pip" / "bin" / "python"
    command: Command = [python, "-m", "pip", "--quiet", "install", "--target", INSTALLER / "lib"]
    run([*command, RATTLER], f"installing {RATTLER}", os.environ | _QUIET_PIP)


def _has_rattler() -> bool:
    """True in the environment where pip builds the wheel."""
    return any(d.version == _RATTLER_VERSION for d in metadata.distributions(name="py-rattler"))


def _run_conda(action: str, pins: Path, *arguments: Path) -> None:
    env = dict(os.environ)
    if not _has_rattler():
        _create_once(INSTALLER, _install_rattler)
        env["PYTHONPATH"] = str(INSTALLER / "lib")
    script = ROOT / "devtools" / "conda.py"
    command: Command = [sys.executable, script, action, pins, CACHE / "downloads", *arguments]
    run(command, f"`{action}` of the {pins.stem}", env)


def _install_toolchain() -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise DevError("the pinned toolchain is for Linux on x86-64")
    say(f"installing the toolchain (about 1 GB to fetch) into {TOOLCHAIN}")
    _run_conda("install", TOOLCHAIN_PINS, TOOLCHAIN)


def _install_python_packages() -> None:
    say(f"installing Python packages into {VENV}")
    env = environment() | _QUIET_PIP
    pip: Command = [PYTHON, "-m", "pip", "--quiet"]
    pins: Command = ["--no-deps", "-r", PYTHON_PINS]
    run([TOOLCHAIN / "bin" / "python", "-m", "venv", VENV], "creating an environment", env)
    run([*pip, "download", "--dest", WHEELS, *pins], "fetching Python packages", env)
    run([*pip, "install", "--no-index", "-f", WHEELS, *pins], "installing Python packages", env)
    _write_linker(VENV / "bin" / "cc")


def _write_linker(script: Path) -> None:
    """Rust links with `cc`. The host may have none, and conda-forge's adds an RPATH."""
    command = [
        str(TOOLCHAIN / "bin" / "clang"),
        "--no-default-config",
        f"--sysroot={TOOLCHAIN / 'x86_64-conda-linux-gnu' / 'sysroot'}",
        f"--gcc-toolchain={TOOLCHAIN}",
    ]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)


def _register_checkout() -> None:
    """Claims this checkout's state folder, and frees those of deleted checkouts."""
    for link in CHECKOUTS.glob("*/checkout"):
        if not link.exists():
            shutil.rmtree(link.parent, ignore_errors=True)
    STATE.mkdir(parents=True)
    (STATE / "checkout").symlink_to(ROOT)
