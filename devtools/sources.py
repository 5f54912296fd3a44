"""The checkout's own files, by language."""

from devtools.paths import ROOT
from devtools.process import output_of

CPP = ("*.cpp", "*.cc", "*.h")
STARLARK = ("BUILD", "*/BUILD", "*.BUILD", "WORKSPACE", "*.bzl")
PYTHON = ("*.py", "*.pyi", "dev")


def matching(patterns: tuple[str, ...]) -> list[str]:
    """Files that git tracks or would track, relative to the root."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = output_of(command, "listing the sources").split("\0")
    return sorted({name for name in names if (ROOT / name).is_file()})
