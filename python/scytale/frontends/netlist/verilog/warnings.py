"""Picks, from what Yosys's readers warn of, what a user can act on."""

import re
from collections.abc import Iterator, Sequence

from scytale.frontends.netlist.netlist import Message
from scytale.frontends.netlist.verilog.tokens import Tokens
from scytale.frontends.netlist.yosys import Report
from scytale.frontends.position import Position

SLANG_FLAGS = ["-Wnone"] + [
    f"-W{name}"
    for name in (
        *("implicit-net", "index-oob", "range-oob", "range-width-oob", "vector-overflow"),
        *("port-width-expand", "port-width-trunc", "port-coercion"),
    )
]

# What these say is about Yosys's inner workings, or is dealt with later.
_IDLE = re.compile(
    r"Replacing memory|Yosys has only limited support for tri-state|Latch inferred"
    r"|Complex async reset|Async reset value|Driver-driver conflict|converting real value"
    r"|non-edge sensitivity"
)
_RESIZED = re.compile(
    r"Resizing cell port .*?\.(?:.*\.)?([^.]+)\.([^. ]+) from (\d+) bits to (\d+)"
)
# Yosys marks the user's names with a backslash, and quotes them `so'.
_NAME = re.compile(r"[`'](?:\\)?([^\s`']+)['`]|\\(\S+?)(?=[.,]?(?:\s|$))")


def for_user(reports: Sequence[Report], tokens: Tokens, start: Position) -> Iterator[Message]:
    instances = (
        {tokens[at - 1]: at - 1 for at, x in enumerate(tokens.texts) if x == "("} if reports else {}
    )
    for place, text in reports:
        if resized := _RESIZED.match(text):
            instance, port, given, wanted = resized.groups()
            place = tokens.place(instances[instance]) if instance in instances else None
            text = (
                f"the port '{port}' of '{instance}' has {wanted} bits, and is connected to {given}"
            )
        if not _IDLE.match(text):
            yield Message(place or start, _NAME.sub(lambda x: f"'{x[1] or x[2]}'", text))
