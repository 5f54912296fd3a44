"""Each program in programs/ must agree with its own native build.

The comment above an entry may hold `shape ARG=N`, `bind ARG=VALUE`, `range PORT=LOW..HIGH` for the
values to try, `takes N` arguments, and `rotations N` or `unchecked N`, the most that it may need
with or without checks. `fails KIND,...` lists the ways in which some of those calls fail, and
`no status` says that no check is encrypted.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from native import check_against_native

from scytale import CompileOptions, compile_file

ENTRY = re.compile(r"((?://.*\n)*)SCYTALE_PROGRAM[^(]*?(\w+)\(")
CASES = [
    pytest.param(path, entry, notes, id=f"{path.stem}-{entry}")
    for path in sorted(Path(__file__).with_name("programs").glob("*.c*"))
    for notes, entry in ENTRY.findall(path.read_text())
]


@pytest.mark.parametrize(("path", "entry", "notes"), CASES)
def test_agrees_with_its_native_build(path, entry, notes, tmp_path):
    def settings(word):
        return dict(re.findall(rf"\b{word} (\S+)=(\S+)", notes))

    options = CompileOptions(
        entry=entry,
        shape={name: int(length) for name, length in settings("shape").items()},
        bind={name: json.loads(value) for name, value in settings("bind").items()},
    )
    ranges = {name: tuple(map(int, ends.split(".."))) for name, ends in settings("range").items()}
    program = compile_file(path, options)
    fails = re.search(r"\bfails (\S+)", notes)
    kinds = fails[1].split(",") if fails else ()
    check_against_native(path, program, options, tmp_path, ranges, kinds)
    if "no status" in notes:
        assert len(program.report["results"]) == len(program.signature.results)
    if most := re.search(r"\brotations (\d+)", notes):
        assert program.report["fed_back"]["blind_rotations"] <= int(most[1])
    if most := re.search(r"\bunchecked (\d+)", notes):
        unchecked = compile_file(path, replace(options, unchecked=True))
        assert unchecked.report["fed_back"]["blind_rotations"] <= int(most[1])
    if takes := re.search(r"\btakes (\d+)", notes):
        assert len(program.signature.parameters) == int(takes[1])
