"""Fetches the pinned toolchain and Python packages, and describes how to use them."""

import importlib.util
import os
import platform
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from devtools.paths import (
    CACHE,
    CHECKOUTS,
    LINTER,
    LINTER_PINS,
    PACKAGE,
    PYTHON,
    PYTHON_PINS,
    ROOT,
    STATE,
    TOOLCHAIN,
    TOOLCHAIN_PINS,
    VENV,
)
from devtools.process import DevError, exclusive, run, say

# -P keeps a scytale.py in the working folder from standing in for the package.
SCYTALE = (str(PYTHON), "-P", "-m", "scytale")

RATTLER_VERSION = "0.30.0"
INSTALLER = CACHE / f"rattler-{RATTLER_VERSION}"
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--no-deps")
# These are meant for the host's Python. Ours takes half a second to start without bytecode.
_HOST_ONLY = ("PYTHONHOME", "PYTHONDONTWRITEBYTECODE")
_QUIET_PIP = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}


def set_up() -> None:
    """Installs whatever is missing. An interrupted run keeps its downloads."""
    _create_once(TOOLCHAIN, _install_toolchain)
    _create_once(VENV, _install_python_packages)
    _create_once(STATE, _register_checkout)


def set_up_linter() -> None:
    _create_once(LINTER, lambda: _run_conda("install", LINTER_PINS, LINTER))


def repin() -> None:
    for pins in (TOOLCHAIN_PINS, LINTER_PINS):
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
    }


def _create_once(folder: Path, create: Callable[[], None]) -> None:
    # These folders record their own paths, so they cannot be built aside and renamed.
    complete = folder / ".complete"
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
    package = f"py-rattler=={RATTLER_VERSION}"
    run(
        [python, *PIP_INSTALL, "--target", INSTALLER / "lib", package],
        f"installing {package}",
        os.environ | _QUIET_PIP,
    )


def _run_conda(action: str, pins: Path, *arguments: Path) -> None:
    _create_once(INSTALLER, _install_rattler)
    script = ROOT / "devtools" / "conda.py"
    run(
        [sys.executable, script, action, pins, CACHE / "downloads", *arguments],
        f"`{action}` of the {pins.stem}",
        env=os.environ | {"PYTHONPATH": str(INSTALLER / "lib")},
    )


def _install_toolchain() -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise DevError("the pinned toolchain is for Linux on x86-64")
    say(f"installing the toolchain (about 1 GB to fetch) into {TOOLCHAIN}")
    _run_conda("install", TOOLCHAIN_PINS, TOOLCHAIN)
    # Cargo's build scripts look for these names, and the host need not have them.
    for name, tool in {"cc": "gcc", "c++": "g++"}.items():
        link = TOOLCHAIN / "bin" / name
        link.unlink(missing_ok=True)
        link.symlink_to(f"x86_64-conda-linux-gnu-{tool}")


def _install_python_packages() -> None:
    say(f"installing Python packages into {VENV}")
    env = environment() | _QUIET_PIP
    run([TOOLCHAIN / "bin" / "python", "-m", "venv", VENV], "creating an environment", env)
    run([PYTHON, *PIP_INSTALL, "-r", PYTHON_PINS], "installing Python packages", env)


def _register_checkout() -> None:
    """Claims this checkout's state folder, and frees those of deleted checkouts."""
    for link in CHECKOUTS.glob("*/checkout"):
        if not link.exists():
            shutil.rmtree(link.parent, ignore_errors=True)
    STATE.mkdir(parents=True)
    (STATE / "checkout").symlink_to(ROOT)
