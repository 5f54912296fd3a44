"""`--define NAME=VALUE`, which sets a parameter of the top module or a macro."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from scytale.frontends.position import Position
from scytale.support.errors import ScytaleError, abridge, reporting
from scytale.values.literals import parse_value

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_SIZED = re.compile(r"([1-9][0-9]{0,4})'(s?)([bodh])([0-9a-f][0-9a-f_]{0,4000})")
_STRING = re.compile(r'"([ -~]+)"')
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}
_INTEGER_WIDTH = 32
_MACRO_USE = re.compile(r"`(?:(?:ifn?def|elsif)\s+)?([\w$]+)")
INCLUDE = re.compile(r'`include\s*"([^"\0]+)"')


class Setting(NamedTuple):
    """A value, written afresh, so that no text of the user's becomes Verilog."""

    text: str
    bits: str
    signed: bool = False
    is_string: bool = False


def parse(name: str, text: str) -> Setting:
    if not _NAME.fullmatch(name):
        raise ScytaleError(f"--define: {abridge(name)!r} is not a Verilog name")
    if (string := _STRING.fullmatch(text)) and not set(string[1]) & set('"\\`'):
        bits = "".join(f"{byte:08b}" for byte in string[1].encode())
        return Setting(text, bits, is_string=True)
    try:
        if sized := _SIZED.fullmatch(text.lower()):
            value, width = int(sized[4].replace("_", ""), _BASES[sized[3]]), int(sized[1])
            if value >> width == 0:
                return _number(value, width, signed=bool(sized[2]))
        elif isinstance(integer := parse_value(text), int):
            width = max(_INTEGER_WIDTH, integer.bit_length() + 1)
            plain = _number(integer, width, signed=True)
            # As a macro, a plain number may also be the width in `WIDTH'd0.
            return (
                plain._replace(text=str(integer)) if integer >> _INTEGER_WIDTH - 1 == 0 else plain
            )
    except (ValueError, ScytaleError):
        pass
    raise ScytaleError(
        f"--define {name}: {abridge(text)!r} is not an integer, a sized number such as 8'hff, "
        "or a plain string in double quotes"
    )


def _number(value: int, width: int, signed: bool) -> Setting:
    bits = f"{value % (1 << width):0{width}b}"
    return Setting(f"{width}'{'s' * signed}b{bits}", bits, signed)


def check_used(
    names: Iterable[str],
    top: str,
    place: Position,
    parameters: Collection[str],
    paths: Sequence[Path],
) -> None:
    for name in names:
        if name not in (*parameters, "SYNTHESIS") and name not in _macros_in(paths):
            known = abridge(", ".join(parameters), 400) or "none"
            raise place.error(
                f"--define {name}: {top} has no such parameter, and no such macro is used; "
                f"its parameters are: {known}"
            )


def _macros_in(paths: Sequence[Path]) -> set[str]:
    folders = [Path(), *(path.parent for path in paths)]
    macros: set[str] = set()
    seen: set[Path] = set()
    waiting = list(paths)
    while waiting:
        path = waiting.pop()
        with reporting(path):
            if path.is_file() and path.resolve() not in seen:
                seen.add(path.resolve())
                text = path.read_text("utf-8-sig", errors="surrogateescape")
                macros.update(_MACRO_USE.findall(text))
                for name in INCLUDE.findall(text):
                    waiting += [x / name for x in (path.parent, *folders)]
    return macros
