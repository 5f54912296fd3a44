"""Takes C files to MLIR."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from scytale import _runtime
from scytale.frontends.c.caller import Choices, line_directive, write_caller
from scytale.frontends.c.clang import Clang
from scytale.frontends.c.declarations import Function, merge, scan
from scytale.frontends.options import CompileOptions
from scytale.frontends.source import Source
from scytale.support.errors import ScytaleError, abridge, reporting
from scytale.toolchain.tools import Scratch
from scytale.values.literals import Value
from scytale.values.signature import Port, group

_T = TypeVar("_T")
_Originals = dict[str, tuple[Path, str]]

_COUNTER = "count its rounds, as in `for (int i = 0; i < 32 && x != 0; i++)`"
_ADVICE = {
    "unbounded-for": "test one too, as in `for (int i = 0; i < 32 && i < n; i++)`",
    "unbounded-while": _COUNTER,
}
_CALLER_HEADER = b"#include <scytale_caller.h>\n"
_ARGUMENTS = "scytale-arguments.json"
_IMPORT_FLAGS = (
    *("--import-c", f"--c-arguments={_ARGUMENTS}", "--mlir-print-op-on-diagnostic=false"),
    # MLIR cannot read back the custom form of every `cf.switch`, and cuts its labels to 64 bits.
    *("--mlir-print-op-generic", "--mlir-print-debuginfo"),
)


class _File:
    """A translation unit."""

    def __init__(self, path: Path, clang: Clang) -> None:
        self._text, self._clang = _read_file(path), clang
        self.unit = scan(clang.preprocess(self._text))

    def compile(self, caller: str | None) -> str:
        # An `inline` function has a body in each file that includes it, and the linker keeps one.
        weak = "".join(
            f"#pragma weak {name}\n"
            for name, function in self.unit.functions.items()
            if function.is_inline and not function.is_static
        )
        text = os.fsencode(weak) + self._text
        return self._clang.compile(_CALLER_HEADER + text + os.fsencode(caller) if caller else text)


def read(paths: Sequence[Path], options: CompileOptions) -> Source:
    """The files are compiled apart, and linked."""
    with Scratch() as scratch:
        files = [
            _File(path, Clang(scratch, _list_folders([path, *paths]), options.define))
            for path in paths
        ]
        home, entry = _choose_entry(files, options.entry, paths[0])
        choices = _read_choices(entry, options)
        caller = write_caller(entry, choices)
        ir = "\n".join(file.compile(caller if file is home else None) for file in files)

        included = sorted({name for file in files for name in file.unit.files})
        names, originals = _name_files([*map(str, paths), *included])
        for name, (path, contents) in originals.items():
            scratch.add(name, contents, path)
        flags = [*_IMPORT_FLAGS, *(f"--c-file-name={name}={path}" for path, name in names.items())]
        mlir = scratch.run("scytale-translate", flags, ir.encode()).decode()
        arguments = json.loads((scratch.folder / _ARGUMENTS).read_bytes())
    ports = [Port.from_runtime(_runtime.Port(**each, secret=False)) for each in arguments]
    return Source(paths[0], mlir, originals, _ADVICE, bind=_bind_ports(entry, choices.bind, ports))


def _list_folders(paths: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(path.parent for path in paths))


def _read_file(path: Path) -> bytes:
    with reporting(path):
        contents = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if b"\0" in contents:
        raise ScytaleError(f"{path}:1: this is not UTF-8; save the file as UTF-8")
    return line_directive(str(path), 1).encode() + contents + b"\n\n"


def _list_functions(files: Sequence[_File]) -> Iterator[tuple[_File, Function]]:
    """Each definition once, with the marks of its prototypes in every file."""
    shared = set()
    for file in files:
        for name, function in file.unit.functions.items():
            if not function.is_static:
                for other in files:
                    prototype = other.unit.prototypes.get(name)
                    if prototype and not prototype.is_static:
                        function = merge(function, prototype)
            # A header's function is in each file that includes it. Linking refuses other repeats.
            place = function.name.place
            key = (name, os.path.realpath(place.file), place.line) if function.is_static else name
            if key not in shared:
                shared.add(key)
                yield file, function


def _choose_entry(files: Sequence[_File], wanted: str | None, path: Path) -> tuple[_File, Function]:
    functions = list(_list_functions(files))
    if not functions:
        raise ScytaleError(f"{path}: there is no function with a body to compile")

    def keep(
        among: list[tuple[_File, Function]], test: Callable[[Function], bool]
    ) -> list[tuple[_File, Function]]:
        return [(file, function) for file, function in among if test(function)]

    def prefer(among: list[tuple[_File, Function]]) -> list[tuple[_File, Function]]:
        marked = keep(among, lambda function: function.is_marked)
        return marked or keep(among, lambda function: not function.is_static) or among

    candidates = functions if wanted is not None else prefer(functions)
    if wanted is None and len(candidates) == 1:
        return candidates[0]
    name = "main" if wanted is None else wanted
    named = prefer(keep(candidates, lambda function: function.name.text == name))
    if len(named) == 1:
        return named[0]
    if named:
        first, second = (function.name.place for _, function in named[:2])
        raise second.error(
            f"both this '{name}' and the one at {first.file}:{first.line} could be the entry; "
            "rename one of them"
        )
    problem = "several functions could be the entry"
    if wanted is not None:
        problem = f"there is no function named {abridge(wanted)!r}"
    names = abridge(", ".join(function.name.text for _, function in candidates), 400)
    raise candidates[0][1].name.place.error(f"{problem}; choose one with --entry: {names}")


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
