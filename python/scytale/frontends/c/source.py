"""Takes C and C++ files to MLIR."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from scytale.frontends.c import INTERNAL
from scytale.frontends.c.caller import Choices, line_directive, write_c_caller, write_cpp_caller
from scytale.frontends.c.clang import CPP, C, Clang, Folders
from scytale.frontends.c.declarations import Function, Scope, scan
from scytale.frontends.c.entry import Found, choose_entry
from scytale.frontends.c.tokens import Files, read_tokens
from scytale.frontends.options import CompileOptions
from scytale.frontends.source import Source
from scytale.support.errors import ScytaleError, abridge, reporting
from scytale.toolchain.tools import Scratch
from scytale.values.encodings import Float
from scytale.values.literals import Value
from scytale.values.signature import Port, group

_T = TypeVar("_T")
_Originals = dict[str, tuple[Path, str]]

_LIMIT = "give the most rounds that it can make, with SCYTALE_MAX_ITER(N) before it or --max-iter N"
_ADVICE = {
    "unbounded-for": _LIMIT,
    "unbounded-while": _LIMIT,
    "inexact-function": "compute it from integers or a _Float16 of at most 16 bits in all, fix "
    "public arguments with --bind, or write it as a polynomial",
}
_ARGUMENTS = "scytale-arguments.json"
_IMPORT_FLAGS = (
    *("--import-c", f"--c-arguments={_ARGUMENTS}", "--mlir-print-op-on-diagnostic=false"),
    # MLIR cannot read back the custom form of every `cf.switch`, and cuts its labels to 64 bits.
    *("--mlir-print-op-generic", "--mlir-print-debuginfo"),
)


class _File:
    """A translation unit."""

    def __init__(
        self, path: Path, others: Sequence[Path], options: CompileOptions, scratch: Scratch
    ) -> None:
        self._is_cpp = path.suffix == ".C" or path.suffix.lower() != ".c"
        self._text = _read_file(path)
        self._clang = Clang(
            scratch,
            CPP if self._is_cpp else C,
            _list_folders(path, others, options),
            options.define,
        )
        self.functions: list[Function] = []
        self.included = Files()

    def scan(self) -> None:
        tokens, self.included = read_tokens(self._clang.preprocess(self._text))
        self.functions = list(scan(tokens, Scope(), is_cpp=self._is_cpp))

    def settle(self) -> bool:
        return self._clang.settle(self._text)

    def compile(self, entry: Function | None, choices: Choices) -> str:
        text = self._text
        if not self._is_cpp:
            # An `inline` function has a body in each file that includes it, and the linker keeps
            # one.
            shared = {each.name.text for each in self.functions if each.is_inline and each.has_body}
            shared -= {each.name.text for each in self.functions if each.is_static}
            text = os.fsencode("".join(f"#pragma weak {name}\n" for name in sorted(shared))) + text
        if entry and self._is_cpp:
            text = b"#include <scytale_cpp_caller.h>\n" + text
            text += os.fsencode(write_cpp_caller(entry, choices))
        elif entry:
            text = b"#include <scytale_c_caller.h>\n" + text
            text += os.fsencode(write_c_caller(entry, choices))
        return self._clang.compile(text)


def read(paths: Sequence[Path], options: CompileOptions) -> Source:
    """The files are compiled apart, and linked."""
    with Scratch() as scratch:
        files = [_File(path, paths, options, scratch) for path in paths]
        try:
            entry, choices, ir = _compile(files, options, paths[0])
        except ScytaleError:
            # Clang's own error comes first. To ask for it at the start would read each file twice.
            if not sum(file.settle() for file in files):
                raise
            entry, choices, ir = _compile(files, options, paths[0])
        ir += Clang(scratch, C).compile((INTERNAL / "library.c").read_bytes())

        users = {name for file in files for name in file.included.users}
        system = {name for file in files for name in file.included.system} - users
        names, originals = _name_files([*map(str, paths), *sorted(users)])
        for name, (path, contents) in originals.items():
            scratch.add(name, contents, path)
        flags = [
            *_IMPORT_FLAGS,
            *(f"--c-file-name={name}={path}" for path, name in names.items()),
            *(f"--c-system-file={path}" for path in sorted(system - set(names))),
        ]
        mlir = scratch.run("scytale-translate", flags, ir.encode()).decode()
        arguments = json.loads((scratch.folder / _ARGUMENTS).read_bytes())
    ports = list(map(_read_port, arguments))
    return Source(paths[0], mlir, originals, _ADVICE, bind=_bind_ports(entry, choices.bind, ports))


def _compile(
    files: Sequence[_File], options: CompileOptions, path: Path
) -> tuple[Function, Choices, str]:
    """Gives the entry, what the flags say of it, and the LLVM IR of every file."""
    for file in files:
        file.scan()
    declared = [Found(number, each) for number, file in enumerate(files) for each in file.functions]
    home, entry = choose_entry(declared, options.entry, path)
    choices = _read_choices(entry, options)
    modules = [file.compile(entry if file is files[home] else None, choices) for file in files]
    return entry, choices, "".join(f"{module}\n" for module in modules)


def _list_folders(path: Path, others: Sequence[Path], options: CompileOptions) -> Folders:
    """`#include "..."` looks beside the file, then where -I says, then beside the other files."""
    given = [Path(folder) for folder in options.include]
    quoted = dict.fromkeys([path.parent, *given, *(other.parent for other in others)])
    return Folders(list(quoted), given)


def _read_file(path: Path) -> bytes:
    with reporting(path):
        contents = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if b"\0" in contents:
        raise ScytaleError(f"{path}:1: this is not UTF-8; save the file as UTF-8")
    return line_directive(str(path), 1).encode() + contents + b"\n\n"


def _read_choices(entry: Function, options: CompileOptions) -> Choices:
    names = [parameter.name.text for parameter in entry.parameters]
    known = {str(position): name for position, name in enumerate(names)}
    known |= {name: name for name in names}

    def resolve(text: str) -> str:
        if text not in known:
            listed = f"its parameters, numbered from 0, are: {', '.join(names)}"
            raise entry.name.place.error(
                f"'{entry.name.text}' has no parameter {abridge(text)!r}; "
                + (abridge(listed, 400) if names else "it takes none")
            )
        return known[text]

    def by_name(flag: str, given: Mapping[str, _T]) -> dict[str, _T]:
        resolved = {resolve(text): value for text, value in given.items()}
        if len(resolved) < len(given):
            raise ScytaleError(f"{flag} gives a parameter twice, by name and by position")
        return resolved

    choices = Choices(
        options.entry or entry.name.text,
        set(map(resolve, options.secret)),
        by_name("--shape", options.shape),
        by_name("--bind", options.bind),
    )
    for parameter in entry.parameters:
        name = parameter.name.text
        if name in choices.bind and (parameter.is_secret or name in choices.secret):
            raise parameter.name.place.error(
                f"cannot bind '{name}': it is secret, and only public arguments can be fixed "
                "when compiling"
            )
    return choices


def _name_files(users_files: Iterable[str]) -> tuple[dict[str, str], _Originals]:
    """A plain and distinct name for each path, by which the program will know that file."""
    originals: _Originals = {}
    by_file: dict[str, str] = {}
    names = {}
    for spelling in filter(os.path.isfile, users_files):
        path, file = Path(spelling), os.path.abspath(spelling)
        if file not in by_file:
            name = re.sub(r"[^\w.+ -]|^-", "_", os.fsencode(path.name).decode(errors="replace"))
            while name in originals:
                name = f"_{name}"
            by_file[file] = name
            with reporting(path):
                originals[name] = (path, path.read_text(encoding="utf-8-sig", errors="replace"))
        names[spelling] = by_file[file]
    return names, originals


def _read_port(listed: Mapping[str, Any]) -> Port:
    return Port(
        listed["name"],
        listed["width"],
        "signless" if listed["float"] else listed["signedness"],
        tuple(listed["shape"]),
        secret=False,
        path=tuple(listed["path"]),
        encoding=Float() if listed["float"] else None,
    )


def _bind_ports(
    entry: Function, values: Mapping[str, Value], ports: Sequence[Port]
) -> dict[str, Value]:
    """The pipeline knows a struct as its fields, so it gets a value for each, by position."""
    arguments = {each.name: each for each in group(ports)}
    bound = {}
    for parameter in entry.parameters:
        name = parameter.name.text
        if name not in values:
            continue
        if name not in arguments:
            raise parameter.name.place.error(f"cannot bind '{name}': it is only written")
        try:
            for port, value in arguments[name].split((), values[name]):
                bound[str(ports.index(port))] = value
        except ScytaleError as error:
            raise parameter.name.place.error(f"cannot bind '{name}': {error}") from None
    return bound
