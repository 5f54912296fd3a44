"""Finds clang, and runs it on a translation unit."""

import importlib.util
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scytale.frontends.c import INCLUDE, INTERNAL
from scytale.support.errors import CompileError, ScytaleError, abridge, reporting
from scytale.toolchain import diagnostics
from scytale.toolchain.tools import Scratch, describe_death

_VARIABLE = "SCYTALE_CLANG"
_OLDEST, _NEWEST = 14, 22
_UNIT = "scytale-unit"
_INSTALL = "pip install 'scytale[c]'"

_FLAGS = (
    # Unoptimized, with the types. Overflow wraps, and each float operation rounds by itself.
    *("-O0", "-g", "-fwrapv", "-ffp-contract=off", "-fno-stack-protector"),
    # Debug information then names each file as the preprocessor does.
    "-fdebug-compilation-dir=.",
    *("-D__SCYTALE__=1", "-D__NO_CTYPE", "-U_FORTIFY_SOURCE"),
    # Libraries then take their portable code, and not vectors.
    *("-U__MMX__", "-U__SSE__", "-U__SSE2__"),
    *("-fno-color-diagnostics", "-ferror-limit=5", "-fmacro-backtrace-limit=1", "-Wno-everything"),
    # Clang would make something of these, but not what was meant.
    *("-Werror=division-by-zero", "-Werror=shift-count-negative", "-Werror=shift-count-overflow"),
    *("-Werror=implicit-function-declaration", "-Werror=int-conversion"),
)
# Zig leaves libc++'s `__config_site` out, and defines its macros when it runs clang.
_LIBCXX_SETTINGS = (
    *("ABI_VERSION=1", "ABI_NAMESPACE=__1", "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE"),
    *("HAS_THREADS=1", "HAS_MONOTONIC_CLOCK=1", "HAS_TERMINAL=1", "HAS_MUSL_LIBC=1"),
    *("HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0", "HAS_FILESYSTEM=1", "HAS_RANDOM_DEVICE=1"),
    *("HAS_LOCALIZATION=1", "HAS_UNICODE=1", "HAS_WIDE_CHARACTERS=1", "HAS_NO_STD_MODULES=1"),
    *("PSTL_BACKEND_SERIAL=1", "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE"),
)
# A clang that is newer than our LLVM writes function attributes and a field of debug information
# that our parser refuses, in bitcode too. No flag leaves them out, and the importer needs neither.
_ATTRIBUTE_GROUP = re.compile(r"(?m)^(attributes #\d+ = )\{.*\}$")
_DATA_SIZE = re.compile(r"(?m)^(!\d+ = !DIBasicType.*), dataSize: \d+")
_OUR_ASSERTION = re.compile(r"static.assert(?:ion)? failed.*?\"?scytale: ([^\"\n]*)\"?")
_MISSING_HEADER = re.compile(r"error: '[a-z_]+' file not found")


class Language(NamedTuple):
    flags: Sequence[str]
    standards: Sequence[str]
    """Each is tried in turn. Old C may have its own `bool`, and old C++ a `concept`."""


# Every `inline` function gets a body.
C = Language(("-xc", "-fgnu89-inline"), ("gnu2x", "gnu17"))
CPP = Language(
    (
        *("-xc++", "-fno-threadsafe-statics", "-fno-c++-static-destructors"),
        # The importer reads the members of every class in the signature.
        "-fstandalone-debug",
        # This keeps libc++'s algorithms from using vectors.
        "-D__OPTIMIZE_SIZE__",
    ),
    ("gnu++20", "gnu++2b", "gnu++17", "gnu++11"),
)


class Folders(NamedTuple):
    """Where `#include` looks."""

    quoted: Sequence[Path]
    angled: Sequence[Path]


_NO_FOLDERS = Folders((), ())


class Clang:
    """Compiles one file."""

    def __init__(
        self,
        scratch: Scratch,
        language: Language,
        folders: Folders = _NO_FOLDERS,
        macros: Mapping[str, str] = {},
    ) -> None:
        self._scratch, self._language = scratch, language
        self._program = _find(language)
        self._flags = [*_FLAGS, *language.flags, f"-isystem{INCLUDE}", f"-isystem{INTERNAL}"]
        self._flags += [f"-iquote{folder}" for folder in folders.quoted]
        self._flags += [f"-I{folder}" for folder in folders.angled]
        for name, value in macros.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", name) or "\n" in value or "\r" in value:
                raise ScytaleError(f"--define {abridge(name)}: a macro is a name and one line")
            self._flags.append(f"-D{name}={value}")
        self._dialect = [f"-std={language.standards[0]}"]

    def preprocess(self, unit: bytes) -> str:
        return os.fsdecode(self._run(unit, "-E"))

    def compile(self, unit: bytes) -> str:
        """Gives LLVM IR that our LLVM can read."""
        ir = self._run(unit, "-S", "-emit-llvm").decode(errors="replace")
        return _DATA_SIZE.sub(r"\1", _ATTRIBUTE_GROUP.sub(r"\1{ nounwind }", ir))

    def settle(self, unit: bytes) -> bool:
        """Finds a standard, and headers, with which the unit is valid, or else raises its errors.

        Returns whether that took a change.
        """
        error = self._check(unit)
        if not error:
            return False
        version = int(self._run(b"__clang_major__", "-E", "-P"))
        if version < _OLDEST:
            raise ScytaleError(f"clang {version} is too old; {_OLDEST} is needed")
        if self._language is CPP and _MISSING_HEADER.search(str(error)):
            if not self._check(b"#include <cstddef>"):
                raise error
            zig = _find_zig(CPP)
            if not zig or zig == self._program or os.environ.get(_VARIABLE):
                raise ScytaleError(
                    f"{self._program[0]} finds no C++ library headers; install g++ or libc++, "
                    f"or use the clang that has its own: {_INSTALL}"
                )
            self._program = zig
            self.settle(unit)
            return True
        for standard in self._language.standards[1:]:
            self._dialect = [f"-std={standard}"]
            # Before version 17, `[[...]]` in C17 needs a flag, which later ones lack.
            if version < 17:
                self._dialect.append("-fdouble-square-bracket-attributes")
            if not self._check(unit):
                return True
        raise error from None

    def _check(self, unit: bytes) -> CompileError | None:
        try:
            self._run(unit, "-fsyntax-only")
        except CompileError as error:
            return error
        return None

    def _run(self, unit: bytes, *flags: str) -> bytes:
        path = self._scratch.folder / _UNIT
        with reporting("writing a temporary file"):
            path.write_bytes(unit)
        command = [*self._program, *self._flags, *self._dialect, *flags, str(path), "-o", "-"]
        with reporting(f"running {command[0]}"):
            done = self._scratch.execute(command)
        log = done.stderr.decode(errors="replace")
        if done.returncode == 0:
            return done.stdout
        if done.returncode != 1 or "error: " not in log:
            raise ScytaleError(describe_death("clang", done.returncode, log))
        raise CompileError(_tidy(log, path))


def _tidy(log: str, unit: Path) -> str:
    """Drops what speaks of generated code, and lays the rest out as our own errors are."""
    kept, skipping = [], False
    for line in log.replace("fatal error: ", "error: ").splitlines():
        if re.match(r"\S.*: (error|note|warning): |In file included|\d+ errors? generated", line):
            # An error in a template comes with the lines that use it.
            is_wanted = "error: " in line or line.endswith("requested here")
            skipping = not is_wanted or "too many errors" in line
            line = _OUR_ASSERTION.sub(r"\1", re.sub(r" \[-W[^\]]*\]$", "", line))
        skipping |= "__SCYTALE_" in line or "__scytale" in line
        if not skipping:
            kept.append(re.sub(r"^ *\d* \| ", "", line.removeprefix("./")))
    return diagnostics.tidy("\n".join(kept) or log, {str(unit): "the generated caller"})


def _find(language: Language) -> list[str]:
    chosen = os.environ.get(_VARIABLE)
    if chosen and chosen != "ziglang":
        if found := shutil.which(chosen):
            return [found]
        raise ScytaleError(f"{_VARIABLE} is {abridge(chosen)!r}, but there is no such program")
    names = ("clang", *(f"clang-{version}" for version in range(_NEWEST, _OLDEST - 1, -1)))
    for name in () if chosen else names:
        if found := shutil.which(name):
            return [found]
    if zig := _find_zig(language):
        return zig
    raise ScytaleError(
        f"compiling C or C++ needs clang {_OLDEST} or later on PATH; or install one: {_INSTALL}"
    )


def _find_zig(language: Language) -> list[str] | None:
    """Zig's own clang driver, with the headers that it brings. `zig cc` would keep a cache."""
    package = importlib.util.find_spec("ziglang")
    if not package or not package.origin:
        return None
    home = Path(package.origin).parent
    libc = home / "lib" / "libc" / "include"
    headers = [home / "lib" / "include", libc / "x86_64-linux-musl", libc / "generic-musl"]
    command = [str(home / "zig"), "clang", "--target=x86_64-linux-musl", "-nostdinc"]
    if language is CPP:
        headers = [home / "lib" / name / "include" for name in ("libcxx", "libcxxabi")] + headers
        command += [f"-D_LIBCPP_{setting}" for setting in _LIBCXX_SETTINGS]
    return command + [f"-idirafter{folder}" for folder in headers]
