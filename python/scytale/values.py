"""Values as users write them: integers and nested lists."""

import json
import re
from typing import TypeAlias

from scytale.errors import ScytaleError, abridge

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
    if text.lower() in ("true", "false"):
        return int(text.lower() == "true")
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
