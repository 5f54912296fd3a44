"""`./dev test`: every check, or those named."""

import argparse
import time
from collections.abc import Callable
from functools import partial

from devtools import (
    arm,
    bazel,
    build,
    cargo,
    clang_tidy,
    formatting,
    peers,
    reference,
    sources,
    web,
)
from devtools.paths import PYTHON
from devtools.process import DevError, core_count, say, succeeds

_MOST_PYTEST_WORKERS = 8
# Cargo has no time limits of its own, so each binary of tests runs under `timeout`.
_CARGO_TIME_LIMIT = "target.'cfg(unix)'.runner = 'timeout --foreground --verbose 30m'"


def _python(*arguments: str) -> bool:
    return succeeds([PYTHON, "-m", *arguments], cargo.environment())


def build_site() -> bool:
    return _python("mkdocs", "build")


def _bazel() -> bool:
    return succeeds(bazel.command(["test", "--keep_going", "//..."]), bazel.environment())


def _cargo() -> bool:
    options = ["--no-fail-fast", "--quiet", "--config", _CARGO_TIME_LIMIT]
    return cargo.call(["test", *cargo.EVERYTHING, *options]) == 0


def _clippy() -> bool:
    command = ["clippy", *cargo.EVERYTHING, "--all-targets", "--", "-Dwarnings"]
    passed = cargo.call(command) == 0
    peers.cargo(command, "linting the peers")
    return passed


def _pytest() -> bool:
    build.refresh_all()
    # Whole files go to a worker, since the tests of one share compiled programs.
    workers = min(core_count(), _MOST_PYTEST_WORKERS)
    return _python("pytest", "--quiet", f"--numprocesses={workers}", "--dist=loadfile")


# Quickest first, so that a slip shows early.
STEPS: dict[str, Callable[[], bool]] = {
    "clang-format": partial(formatting.clang_format, fix=False),
    "buildifier": partial(formatting.buildifier, fix=False),
    "rustfmt": partial(formatting.rustfmt, fix=False),
    "ruff-format": partial(formatting.ruff_format, fix=False),
    "ruff": lambda: _python("ruff", "check", *sources.matching(sources.PYTHON)),
    "mypy": lambda: _python("mypy"),
    "reference": reference.is_current,
    "site": build_site,
    "bazel": _bazel,
    "cargo": _cargo,
    "web": web.check,
    "pytest": _pytest,
    "arm": arm.check,
    "clippy": _clippy,
    "clang-tidy": clang_tidy.check,
}


def main(arguments: list[str]) -> bool:
    parser = argparse.ArgumentParser("./dev test", description=__doc__)
    parser.add_argument("steps", metavar="STEP", nargs="*", help=", ".join(STEPS))
    chosen = parser.parse_args(arguments).steps or list(STEPS)
    for name in chosen:
        if name not in STEPS:
            parser.error(f"unknown step {name!r}; choose from {', '.join(STEPS)}")

    outcomes = {name: _timed(name) for name in chosen}
    print()
    for name, (passed, seconds) in outcomes.items():
        print(f"{'ok' if passed else 'FAILED':8}{name:14}{seconds:6.0f} s")
    return all(passed for passed, _ in outcomes.values())


def _timed(name: str) -> tuple[bool, float]:
    print(f"\n=== {name}", flush=True)
    start = time.monotonic()
    try:
        passed = STEPS[name]()
    except DevError as error:
        say(str(error))
        passed = False
    return passed, time.monotonic() - start
