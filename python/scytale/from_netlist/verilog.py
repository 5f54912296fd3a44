"""Reads Verilog and SystemVerilog with Yosys, which has two readers.

Its own is lenient, and knows part of SystemVerilog. The other, slang, knows nearly all of it and is
strict. A design goes to the second if the first fails.
"""

import codecs
import json
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from scytale.errors import CompileError, ScytaleError, abridge, reporting
from scytale.from_netlist import defines, slang_ports, yosys_driver, yosys_json
from scytale.from_netlist.netlist import Netlist, Place
from scytale.tools import Scratch, describe_death

_POSITION = r"(?P<file>.+?):(?P<line>\d+)(?:[.:](?P<column>\d+))?"
_SOURCE_RANGE = re.compile(rf"{_POSITION}(?:-[\d.]+)?(?:\||$)")
_ERROR = re.compile(rf"(?m)^(?:{_POSITION}(?:-[\d.]+)?: )?(?:ERROR|error): (?P<message>.*)")
_OWN_FILE = re.compile(r".*scytale-(?:source-(\d+)\.s?v|folder-(\d+)/(.*))")
_PLAIN_NAME = re.compile(r"[\w$]+")
# Yosys's own reader goes on without these.
_MISREAD = re.compile(
    rf"(?m)^{_POSITION}: Warning: (Identifier `\\\S+\.\S+' is implicitly declared)"
)


class Reader(NamedTuple):
    name: Literal["verilog", "slang"]
    all_system_verilog: bool = False


OWN, SLANG = Reader("verilog"), Reader("slang")
READERS = (OWN, Reader("verilog", all_system_verilog=True), SLANG)


class _File(NamedTuple):
    """The names under which Yosys gets a source, so that the user's own can be anything."""

    copy: str
    """For Yosys's own reader, which takes no byte-order mark."""
    link: str
    """For slang, which looks for data files beside the real source."""
    folder: str
    is_system_verilog: bool


class Failure(NamedTuple):
    place: Place | None
    message: str


def read(paths: Sequence[Path], top: str | None, define: Mapping[str, str]) -> Netlist:
    settings = {name: defines.parse(name, str(text)) for name, text in define.items()}
    with Scratch() as scratch:
        yosys = Yosys(scratch, paths, top, settings)
        module, log = yosys.elaborate(READERS, describe_ports=True)
        netlist = yosys_json.read_module(module, yosys.locate, Place(paths[0], 1))
    parameters = list(module.get("parameter_default_values", ()))
    if tree := slang_ports.find_tree(log):
        parameters = slang_ports.restore(netlist, tree)
    defines.check_used(settings, netlist.name, netlist.place, parameters, paths)
    return netlist


class Yosys:
    def __init__(
        self,
        scratch: Scratch,
        paths: Sequence[Path],
        top: str | None,
        settings: Mapping[str, defines.Setting],
    ) -> None:
        self._scratch = scratch
        self._by_real_path = {os.path.realpath(path): path for path in paths}
        self._paths = list(self._by_real_path.values())
        self._top = top
        self._settings = settings
        self._files = [self._copy(number, path) for number, path in enumerate(self._paths)]
        self._original = cache(self._find_original)
        self.locate: Callable[[str], Place | None] = cache(self._locate)
        """The first place in a `src` attribute."""

    def _copy(self, number: int, path: Path) -> _File:
        with reporting(path):
            data = path.read_bytes()
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ScytaleError(f"{path}:1: this is not UTF-8; save the file as UTF-8")
        copy = self._scratch.folder / f"scytale-source-{number}{path.suffix.lower()}"
        folder = self._scratch.folder / f"scytale-folder-{number}"
        link = copy.with_stem(f"link-{number}")
        # `$readmemh` looks beside the file that the directive names.
        directive = f'`line 1 "{folder / copy.name}" 0\n'.encode(errors="surrogateescape")
        lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
        with reporting("writing a temporary file"):
            folder.symlink_to(path.absolute().parent)
            link.symlink_to(path.absolute())
            copy.write_bytes(directive + b"\n".join(lines) + b"\n")
        return _File(str(copy), str(link), str(folder), copy.suffix == ".sv")

    def elaborate(self, readers: Sequence[Reader], describe_ports: bool) -> tuple[Any, str]:
        """The flattened top module's JSON and the log, from the first reader that succeeds."""
        failures: dict[str, Failure] = {}
        for reader in readers:
            if reader.all_system_verilog and all(x.is_system_verilog for x in self._files):
                continue
            if reader.name == "slang" and not _PLAIN_NAME.fullmatch(self._top or "top"):
                continue
            outcome = self._run(reader, describe_ports)
            if not isinstance(outcome, Failure):
                return outcome
            failures[reader.name] = _further(failures.get(reader.name), outcome)
        raise self._explain(failures)

    def _run(self, reader: Reader, describe_ports: bool) -> tuple[Any, str] | Failure:
        output = self._scratch.folder / f"design-{reader.name}-{reader.all_system_verilog}.json"
        dialect = {"is_system_verilog": True} if reader.all_system_verilog else {}
        job = {
            "reader": reader.name,
            "files": [file._asdict() | dialect for file in self._files],
            "top": self._top,
            "defines": {name: setting._asdict() for name, setting in self._settings.items()},
            "describe_ports": describe_ports,
            "output": str(output),
        }
        with reporting("running Yosys"):
            (job_file := self._scratch.folder / "job.json").write_text(json.dumps(job))
            done = self._scratch.execute([sys.executable, yosys_driver.__file__, job_file])
        log, errors = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        if done.returncode == yosys_driver.REFUSED:
            message, source = json.loads(output.read_text())
            raise (self.locate(source) or Place(self._paths[0], 1)).error(message)
        if misread := _MISREAD.search(f"{errors}\n{log}"):
            return Failure(self._place(misread), misread[4])
        if done.returncode == 0:
            modules = json.loads(output.read_text(errors="replace"))["modules"].values()
            return next(x for x in modules if "scytale_name" in x["attributes"]), log
        found = list(_ERROR.finditer(f"{log}\n{errors}"))
        if not found:
            last_line = errors.rstrip().rpartition("\n")[2]
            return Failure(None, describe_death("Yosys", done.returncode, last_line))
        first = next((error for error in found if error["file"]), found[0])
        message = re.sub(
            r"[^\s`'\"]*scytale-(source|folder)-[^\s`'\":]*", self._rename, first["message"]
        )
        return Failure(self._place(first), message)

    def _explain(self, failures: Mapping[str, Failure]) -> CompileError:
        """Yosys's own reader takes much that is valid SystemVerilog for a syntax error."""
        own, strict = failures.get("verilog"), failures.get("slang")
        order = [own, strict]
        if own and "syntax error" in own.message and any(x.is_system_verilog for x in self._files):
            order.reverse()
        first, *others = sorted(filter(None, order), key=lambda failure: failure.place is None)
        lines = [str((first.place or Place(self._paths[0], 1)).error(first.message))]
        lines += [
            f"{other.place}: note: Yosys's other reader says: {abridge(other.message, 400)}"
            for other in others
            if other.place
        ]
        return CompileError("\n".join(lines))

    def _locate(self, source: str) -> Place | None:
        return next(filter(None, map(self._place, _SOURCE_RANGE.finditer(source))), None)

    def _place(self, found: re.Match[str]) -> Place | None:
        if not found["file"] or found["line"] == "0":
            return None
        return Place(self._original(found["file"]), int(found["line"]), int(found["column"] or 1))

    def _rename(self, found: re.Match[str]) -> str:
        return str(self._original(found[0]))

    def _find_original(self, name: str) -> Path:
        if not (found := _OWN_FILE.fullmatch(name)):
            return self._by_real_path.get(os.path.realpath(name), Path(name))
        return (
            self._paths[int(found[1])] if found[1] else self._paths[int(found[2])].parent / found[3]
        )


def _further(earlier: Failure | None, later: Failure) -> Failure:
    """Of the failures as Verilog and as SystemVerilog, the one that read more of the file."""
    if earlier is None or "syntax error" not in earlier.message:
        return earlier or later
    if "syntax error" in later.message and earlier.place and later.place:
        return later if later.place > earlier.place else earlier
    return later
