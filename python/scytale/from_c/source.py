"""Takes C files to MLIR."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from scytale.errors import ScytaleError, abridge, reporting
from scytale.from_c.caller import Choices, line_directive, write_caller
from scytale.from_c.clang import Clang
from scytale.from_c.declarations import Function, Unit, scan
from scytale.frontends import Source
from scytale.options import CompileOptions
from scytale.signature import Port, Signature
from scytale.tools import Scratch
from scytale.values import Value

_T = TypeVar("_T")
_Originals = dict[str, tuple[Path, str]]

_COUNTER = "count its rounds, as in `for (int i = 0; i < 32 && x != 0; i++)`"
_ADVICE = {
    "add {max_iter = N}, the most rounds that it can make": (
        "test one too, as in `for (int i = 0; i < 32 && i < n; i++)`"
    ),
    "add `attributes {max_iter = N}`, the most rounds that it can make, to the scf.while or to "
    "its function": _COUNTER,
}
_DEBUG_FILE = re.compile(r'!DIFile\(filename: "([^"]*)", directory: "([^"]*)".*\)')
_ARGUMENT = re.compile(r'%arg\d+: tensor<((?:\d+x)*)([su])i(\d+)> \{scytale\.name = "([^"]*)"')


def read(paths: Sequence[Path], options: CompileOptions) -> Source:
    """Several files are compiled as one, in their order."""
    text = b"#include <scytale_caller.h>\n" + b"".join(map(_read_file, paths))
    with Scratch() as scratch:
        clang = Clang(scratch, list(dict.fromkeys(path.parent for path in paths)), options.define)
        unit = scan(clang.preprocess(text))
        entry = _choose_entry(unit, options.entry, paths[0])
        choices = _read_choices(entry, options)
        ir = clang.compile(text + os.fsencode(write_caller(entry, choices)))

        ir, originals = _rename_files(ir, [*map(str, paths), *sorted(unit.files)])
        for name, (path, contents) in originals.items():
            scratch.add(name, contents, path)
        flags = ["--import-c", "--mlir-print-debuginfo", "--mlir-print-op-on-diagnostic=false"]
        mlir = scratch.run("scytale-translate", flags, ir.encode()).decode()
    return Source(paths[0], mlir, originals, _ADVICE, bind=_bind_ports(entry, choices.bind, mlir))


def _read_file(path: Path) -> bytes:
    with reporting(path):
        contents = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if b"\0" in contents:
        raise ScytaleError(f"{path}:1: this is not UTF-8; save the file as UTF-8")
    return line_directive(str(path), 1).encode() + contents + b"\n\n"


def _choose_entry(unit: Unit, wanted: str | None, path: Path) -> Function:
    functions = list(unit.functions.values())
    if not functions:
        raise ScytaleError(f"{path}: there is no function with a body to compile")
    marked = [function for function in functions if function.is_marked]
    public = [function for function in functions if not function.is_static]
    candidates = functions if wanted is not None else marked or public or functions
    if wanted is None and len(candidates) == 1:
        return candidates[0]
    for function in candidates:
        if function.name.text == ("main" if wanted is None else wanted):
            return function
    problem = "several functions could be the entry"
    if wanted is not None:
        problem = f"there is no function named {abridge(wanted)!r}"
    names = abridge(", ".join(function.name.text for function in candidates), 400)
    raise candidates[0].name.place.error(f"{problem}; choose one with --entry: {names}")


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


def _rename_files(ir: str, users_files: Iterable[str]) -> tuple[str, _Originals]:
    """A program records only a file's name, so that it is the same wherever it is compiled."""
    originals: _Originals = {}
    names: dict[str, str] = {}
    for path in map(Path, users_files):
        if os.path.abspath(path) in names or not path.is_file():
            continue
        name = re.sub(r"[^\w.+ -]|^-", "_", os.fsencode(path.name).decode(errors="replace"))
        while name in originals:
            name = f"_{name}"
        names[os.path.abspath(path)] = name
        with reporting(path):
            originals[name] = (path, path.read_text(encoding="utf-8-sig", errors="replace"))

    def rename(found: re.Match[str]) -> str:
        path = os.path.abspath(os.path.join(_unescape(found[2]), _unescape(found[1])))
        name = names.get(path, found[1].rpartition("/")[2])
        return f'!DIFile(filename: "{name}", directory: "")'

    return _DEBUG_FILE.sub(rename, ir), originals


def _unescape(text: str) -> str:
    """Reads a string of LLVM's or MLIR's."""
    escape = re.compile(rb"\\(?:([0-9A-F]{2})|\\)")
    return os.fsdecode(escape.sub(lambda at: bytes([int(at[1] or b"5C", 16)]), text.encode()))


def _bind_ports(entry: Function, values: Mapping[str, Value], mlir: str) -> dict[str, Value]:
    """The pipeline knows a struct as its fields, so it gets a value for each, by position."""
    ports = tuple(
        Port(
            _unescape(name),
            int(width),
            "signed" if sign == "s" else "unsigned",
            tuple(map(int, sizes.split("x")[:-1])),
            secret=False,
        )
        for sizes, sign, width, name in _ARGUMENT.findall(mlir)
    )
    arguments = {each.name: each for each in Signature(entry.name.text, ports, ()).parameters}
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
