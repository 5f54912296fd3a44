"""The formatters."""

import subprocess
from collections.abc import Sequence

from devtools import cargo, peers, sources, web
from devtools.paths import CARGO_WORKSPACE, ROOT


def _succeeds(command: Sequence[str], files: Sequence[str]) -> bool:
    return not files or subprocess.call([*command, *files], cwd=ROOT, env=cargo.environment()) == 0


def clang_format(*, fix: bool) -> bool:
    mode = ["-i"] if fix else ["--dry-run", "--Werror"]
    return _succeeds(["clang-format", *mode], sources.matching(sources.CPP))


def buildifier(*, fix: bool) -> bool:
    mode = "-mode=fix" if fix else "-mode=check"
    return _succeeds(["buildifier", mode], sources.matching(sources.STARLARK))


def rustfmt(*, fix: bool) -> bool:
    command = ["cargo", "fmt", "--all", *([] if fix else ["--check"])]
    folders = (CARGO_WORKSPACE, peers.CRATE)
    statuses = [subprocess.call(command, cwd=cwd, env=cargo.environment()) for cwd in folders]
    return not any(statuses)


def ruff_format(*, fix: bool) -> bool:
    mode = [] if fix else ["--check"]
    return _succeeds(["ruff", "format", "--quiet", *mode], sources.matching(sources.PYTHON))


def fix_all() -> bool:
    formatters = (clang_format, buildifier, rustfmt, ruff_format, web.biome)
    results = [formatter(fix=True) for formatter in formatters]
    return all(results)
