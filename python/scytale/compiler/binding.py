"""Writes the values of --bind as the compiler reads them."""

import math
from collections.abc import Mapping, Sequence

from scytale.frontends.source import Source
from scytale.support.errors import InputError, abridge, reporting
from scytale.values import arrays
from scytale.values.literals import Value, parse_value
from scytale.values.signature import Encoded, Signature


def encode(source: Source, values: Mapping[str, Value]) -> dict[str, Value]:
    """Each port's share of the values, by its position among the source's."""
    signature, bound = Signature(source.path.stem, tuple(source.ports), ()), {}
    for name, value in values.items():
        with reporting(f"cannot bind '{name}'"):
            for port, index, share in signature.find_ports(name, value):
                position = str(source.ports.index(port))
                if index or position in bound:
                    raise InputError("bind a whole argument, once")
                bound[position] = Encoded(port.flatten(share), port.shape)
    return bound


def spell(name: str, value: Value) -> str:
    if isinstance(value, Encoded):
        return f"bits {_nest(value.elements, value.shape)}"
    with reporting(f"--bind {name}"):
        return _spell(arrays.from_python(value))


def _nest(elements: Sequence[int], shape: Sequence[int]) -> str:
    if not shape:
        return hex(elements[0])
    size = math.prod(shape[1:])
    rows = (_nest(elements[at * size : (at + 1) * size], shape[1:]) for at in range(shape[0]))
    return f"[{', '.join(rows)}]"


def _spell(value: Value) -> str:
    """A number that is whole is an integer, which a float argument takes too."""
    if isinstance(value, list | bytes):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, int):
        return f"{value:d}"
    text = str(value).strip()
    try:
        # The sign of a zero matters to a float.
        return str(parse_value(f'["{text}"]')[0] or "-" * text.startswith("-") + "0")
    except InputError:
        try:
            float(text)
        except ValueError:
            raise InputError(f"{abridge(text)!r} is not a number or a list of numbers") from None
        return text
