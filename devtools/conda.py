"""Installs or re-pins the conda-forge toolchain. This script alone needs py-rattler."""

import asyncio
import sys
from pathlib import Path

import rattler

_TOOLCHAIN = (
    "bazel=7.7.1",
    "buildifier",
    "clang=21.1.8",
    "clang-tools=21.1.8",
    "gmock",
    "gtest",
    "gxx_linux-64=14",
    "lit",
    "lld=21.1.8",
    "llvmdev=21.1.8",
    "mlir=21.1.8",
    "python=3.12",
    "rust=1.96",
    "sysroot_linux-64=2.28",
    "zlib",
    "zstd-static",
)

# By the name of the pins file. All but the first are installed only when a command needs them.
REQUESTS = {
    "toolchain": _TOOLCHAIN,
    # clang-tidy 22 skips system headers, which makes it five times as fast on MLIR code, but it
    # cannot be installed beside LLVM 21.
    "linter": ("clang-tools=22", "clang-22"),
    "web": ("nodejs=24", "rust-std-wasm32-unknown-unknown=1.96"),
    # The library for Arm must have its compiler's version, and there is none for 1.96.
    "arm": (
        "gcc_impl_linux-64=14",
        "gcc_impl_linux-aarch64=14",
        "qemu-execve-aarch64",
        "rust=1.94",
        "rust-std-aarch64-unknown-linux-gnu=1.94",
        "sysroot_linux-64=2.28",
        "sysroot_linux-aarch64=2.28",
    ),
}

# Solving for the oldest supported system gives pins that hold on every newer one.
OLDEST_SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}

PINS_HEADER = """\
# Every conda-forge package of the toolchain: name, version, build.
# Written by `./dev pin` from the requests in devtools/conda.py.
"""


async def solve(specs: list[str], downloads: Path) -> list[rattler.RepoDataRecord]:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in OLDEST_SYSTEM.items()
    ]
    gateway = rattler.Gateway(cache_dir=downloads / "index")
    return list(
        await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=system)
    )


async def pin(pins: Path, downloads: Path) -> None:
    records = await solve(list(REQUESTS[pins.stem]), downloads)
    lines = sorted(f"{r.name.normalized} {r.version} {r.build}\n" for r in records)
    pins.write_text(PINS_HEADER + "".join(lines))


async def install(pins: Path, downloads: Path, prefix: Path) -> None:
    rows = [line.split() for line in pins.read_text().splitlines() if not line.startswith("#")]
    specs = [f"{name} =={version} {build}" for name, version, build in rows]
    await rattler.install(
        await solve(specs, downloads),
        target_prefix=prefix,
        cache_dir=downloads / "packages",
        show_progress=sys.stderr.isatty(),
    )


if __name__ == "__main__":
    action, *paths = sys.argv[1:]
    try:
        asyncio.run((pin if action == "pin" else install)(*map(Path, paths)))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # py-rattler's errors share no narrower base
        sys.exit(f"conda-forge: {error}")
