"""Values as users write them: integers and nested lists."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from scytale import files
from scytale.errors import ScytaleError, abridge, reporting

Value: TypeAlias = "int | list[Value]"

_INTEGER = re.compile(r"([+-]?)(?:0[xX]([0-9a-fA-F]+)|([0-9]+))")
_HEXADECIMAL_ELEMENT = re.compile(r"(?<=[\[,\s-])0[xX][0-9a-fA-F]+(?=[\],\s])")
# Twice the digits of the widest integer; converting longer ones takes quadratic time.
_TOO_MANY_DIGITS = re.compile(r"(?<![0-9a-fA-F])[0-9a-fA-F]{40000}")


def parse_value(text: str) -> Value:
    """Reads an integer, in decimal or `0x` form, or a nested JSON list of them."""
    text = text.strip()
    if _TOO_MANY_DIGITS.search(text):
        raise ScytaleError(f"{abridge(text)!r} has too many digits")
    if text in ("true", "false"):
        return int(text == "true")
    if not text.startswith("["):
        return _parse_integer(text)
    try:
        decimal = _HEXADECIMAL_ELEMENT.sub(lambda found: str(int(found[0], 16)), text)
        # Keeping other numbers as text lets the error quote them as written.
        return _from_json(json.loads(decimal, parse_float=str, parse_constant=str))
    except json.JSONDecodeError as error:
        raise ScytaleError(f"{abridge(text)!r} is not a JSON list: {error.msg.lower()}") from None
    except RecursionError:
        raise ScytaleError(f"{abridge(text)!r} is nested too deeply") from None


def read_rows(path: Path) -> Iterator[tuple[str, list[Value]]]:
    """Reads JSON Lines of arguments. Yields each row after its `FILE:LINE`."""
    text = files.read_text(path)
    if not text.strip():
        raise ScytaleError(f"{path}: the file is empty; give one JSON array of arguments a line")
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        where = f"{path}:{number}"
        with reporting(where):
            row = parse_value(line) if line.lstrip().startswith("[") else None
            if not isinstance(row, list):
                raise ScytaleError(f"expected a JSON array of arguments, not {abridge(line)!r}")
        yield where, row


def _parse_integer(text: str) -> int:
    found = _INTEGER.fullmatch(text)
    if not found:
        raise ScytaleError(f"{abridge(text)!r} is not an integer or a list of integers")
    sign, hexadecimal, decimal = found.groups()
    return int(sign + hexadecimal, 16) if hexadecimal else int(sign + decimal)


def _from_json(item: object) -> Value:
    if isinstance(item, list):
        return [_from_json(element) for element in item]
    if isinstance(item, int):
        return int(item)
    # Writers whose numbers are doubles can give a 64-bit integer only as a string.
    return _parse_integer(item if isinstance(item, str) else json.dumps(item))
