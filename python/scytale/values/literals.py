"""Values as users write them: integers, nested lists and any other JSON."""

import json
import re
from collections import Counter
from decimal import Decimal
from typing import Any, TypeAlias

from scytale.support.errors import InputError, abridge
from scytale.values.layout import Layout

Value: TypeAlias = Any
"""An argument or a result. What it may be depends on its type, which the client crate checks."""


class Written(str):
    """Text from a file or a command line. Its type decides whether it is a number, or a date."""

    __slots__ = ()
    is_written = True


_INTEGER = re.compile(r"([+-]?)(?:0[xX]([0-9a-fA-F]+)|([0-9]+))")
_DECIMAL = re.compile(r"[+-]?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?[0-9]{1,4})?")
_THOUSAND_OR_UNIT = re.compile(r"([+-]?[1-9][0-9]{0,2})[.,]000")
_HEXADECIMAL_OR_STRING = re.compile(
    r'"(?:[^"\\]|\\.)*"|(?<=[\[,:\s-])(0[xX][0-9a-fA-F]+)(?=[\]},\s])'
)
# Twice the digits of the widest integer; converting longer ones takes quadratic time.
_TOO_MANY_DIGITS = re.compile(r"(?<![0-9a-fA-F])[0-9a-fA-F]{40000}")


def parse_value(text: str, *, decimal_comma: bool = False) -> Value:
    """Reads a whole number, in decimal or `0x` form, or a nested JSON list of them."""
    text = text.strip()
    if text.startswith("["):
        return from_json(parse_json(text), Layout("integer"))
    _check_length(text)
    if text.lower() in ("true", "false"):
        return int(text.lower() == "true")
    if found := _THOUSAND_OR_UNIT.fullmatch(text):
        raise InputError(
            f"{text!r} may mean {found[1]} or {found[1]}000; write it without the separator"
        )
    return _parse_integer(text, decimal_comma)


def parse_typed(text: str, layout: Layout | None) -> Value:
    """Reads a value of this type, or of one that is not known yet. A string needs no quotes."""
    if layout.is_integers if layout else _THOUSAND_OR_UNIT.fullmatch(text.strip()):
        return parse_value(text)
    openings = '"' if layout and layout.kind in ("text", "enum") else '"[{'
    if text.lstrip().startswith(tuple(openings)):
        return from_json(parse_json(text.strip()), layout)
    if layout and layout.is_string:
        return Written(text)
    truth = {"true": 1, "false": 0}.get(text.strip().lower())
    return Written(text.strip()) if layout or truth is None else truth


def parse_json(text: str) -> Any:
    """JSON, in which integers may have `0x` form. Other numbers stay text, and lose no digit."""
    _check_length(text)
    decimal = _HEXADECIMAL_OR_STRING.sub(
        lambda found: str(int(found[1], 16)) if found[1] else found[0], text
    )
    try:
        return json.loads(decimal, parse_float=str, parse_constant=str, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        kind = {"[": "a JSON list", "{": "a JSON object"}.get(text.lstrip()[:1], "JSON")
        line = f" on line {error.lineno}" if "\n" in text.strip() else ""
        raise InputError(f"{abridge(text)!r} is not {kind}: {error.msg.lower()}{line}") from None
    except RecursionError:
        raise InputError(f"{abridge(text)!r} is nested too deeply") from None


def from_json(item: object, layout: Layout | None) -> Value:
    """The value of what `parse_json` returned, for this type or for one that is not known yet."""
    try:
        return _convert(item) if layout and layout.is_integers else _mark(item)
    except RecursionError:
        raise InputError("the list is nested too deeply") from None


def _mark(item: object) -> Value:
    if isinstance(item, list):
        return list(map(_mark, item))
    if isinstance(item, dict):
        return {name: _mark(each) for name, each in item.items()}
    return Written(item) if isinstance(item, str) else item


def _convert(item: object) -> Value:
    if isinstance(item, list):
        return [_convert(element) for element in item]
    if isinstance(item, int):
        return int(item)
    # Writers whose numbers are doubles can give a 64-bit integer only as a string.
    return _parse_integer(item if isinstance(item, str) else json.dumps(item))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, times in Counter(name for name, _ in pairs).items():
        if times > 1:
            raise InputError(f"{abridge(name)!r} is given twice")
    return dict(pairs)


def _check_length(text: str) -> None:
    if _TOO_MANY_DIGITS.search(text):
        raise InputError(f"{abridge(text)!r} has too many digits")


def _parse_integer(text: str, decimal_comma: bool = False) -> int:
    if found := _INTEGER.fullmatch(text):
        sign, hexadecimal, decimal = found.groups()
        return int(sign + hexadecimal, 16) if hexadecimal else int(sign + decimal)
    pointed = text.replace(",", ".") if decimal_comma else text
    if not _DECIMAL.fullmatch(pointed) or (number := Decimal(pointed)) != int(number):
        raise InputError(f"{abridge(text)!r} is not an integer or a list of integers")
    # A spreadsheet saves 123456789012 as 1.23457E+11.
    if int(number.as_tuple().exponent) > 0:
        raise InputError(f"{abridge(text)!r} may have been rounded; write all of its digits")
    return int(number)
