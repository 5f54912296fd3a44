"""The formatters."""

from collections.abc import Sequence

from devtools import cargo, peers, sources, web
from devtools.paths import CARGO_WORKSPACE
from devtools.process import succeeds


def _on_files(command: Sequence[str], files: Sequence[str]) -> bool:
    return not files or succeeds([*command, *files], cargo.environment())


def clang_format(*, fix: bool) -> bool:
    mode = ["-i"] if fix else ["--dry-run", "--Werror"]
    return _on_files(["clang-format", *mode], sources.matching(sources.CPP))


def buildifier(*, fix: bool) -> bool:
    mode = "-mode=fix" if fix else "-mode=check"
    return _on_files(["buildifier", mode], sources.matching(sources.STARLARK))


def rustfmt(*, fix: bool) -> bool:
    command = ["cargo", "fmt", "--all", *([] if fix else ["--check"])]
    folders = (CARGO_WORKSPACE, peers.CRATE)
    results = [succeeds(command, cargo.environment(), cwd) for cwd in folders]
    return all(results)


def ruff_format(*, fix: bool) -> bool:
    mode = [] if fix else ["--check"]
    return _on_files(["ruff", "format", "--quiet", *mode], sources.matching(sources.PYTHON))


def fix_all() -> bool:
    formatters = (clang_format, buildifier, rustfmt, ruff_format, web.biome)
    results = [formatter(fix=True) for formatter in formatters]
    return all(results)
