"""Checks the files of `$readmemh` and `$readmemb`, and gives Yosys plain copies of them.

Yosys takes any word for a number, and stops at the memory's end even if an address follows.
"""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scytale.frontends.netlist.netlist import Message
from scytale.frontends.netlist.verilog.syntax_tree import Node, Tree, integer, position_of
from scytale.frontends.netlist.verilog.tokens import Tokens
from scytale.frontends.netlist.yosys import Yosys
from scytale.frontends.position import Position
from scytale.support.errors import abridge, count, reporting

_WORD = re.compile(r"//.*|/\*[\s\S]*?\*/|((?:[^\s/]|/(?![/*]))+|/\*)")
_ADDRESS = re.compile(r"@[0-9a-f]{1,16}")
_PREFIXED = re.compile(r"0x[0-9a-f]+")
_FORMATS = {
    "$readmemh": ("hexadecimal", re.compile("[0-9a-fxz]+")),
    "$readmemb": ("binary", re.compile("[01xz]+")),
}


class Load(NamedTuple):
    """A call of `$readmemh` or `$readmemb`."""

    task: str
    place: Position
    position: int
    """Of its first token."""
    name: str
    memory: Node
    addresses: range
    """In the order in which they are filled."""
    width: int | None
    is_flat: bool


def find_loads(tree: Tree) -> Iterator[Load]:
    for node, place in tree.nodes:
        call = node["expr"] if node["kind"] == "ExpressionStatement" else {}
        if call.get("subroutine") not in _FORMATS or len(call["arguments"]) < 2:
            continue
        name, memory, *ends = call["arguments"]
        bounds, _ = tree.unpack(memory["type"])
        if not bounds or "constant" not in name or (position := position_of(node)) is None:
            continue
        low = min(bounds[0])
        high = low + math.prod(abs(left - right) + 1 for left, right in bounds) - 1
        given = [end for end in map(integer, ends) if end is not None]
        first, last = [*given, *[low, high][len(given) :]][:2]
        if not low <= min(first, last) <= max(first, last) <= high:
            raise place.error(f"the addresses {first} to {last} are not all in the memory")
        if len(bounds) > 1 and (ends or any(left > right for left, right in bounds)):
            raise place.error(
                "a memory with several dimensions can be loaded only whole, and if its ranges rise"
            )
        addresses = range(first, last + 1) or range(first, last - 1, -1)
        width, target = tree.width(memory["type"]), memory.get("left", memory)
        yield Load(
            call["subroutine"],
            place,
            position,
            _text(name),
            target,
            addresses,
            width,
            not bounds[1:],
        )


def _text(constant: Node) -> str:
    if (number := integer(constant)) is None:
        return str(constant["constant"]).strip('"')
    return os.fsdecode(
        number.to_bytes(number.bit_length() // 8 + 1, "big", signed=True).strip(b"\0")
    )


def stage(
    loads: Sequence[Load], tokens: Tokens, folders: Sequence[Path], yosys: Yosys
) -> list[Message]:
    """Makes each call read its copy, and returns the warnings.

    Yosys reports a missing file, since only it knows whether the call runs.
    """
    warnings: list[Message] = []
    copies: defaultdict[int, dict[str, Path]] = defaultdict(dict)
    texts: dict[Path, str] = {}
    for load in loads:
        if (copy := copies[load.position].get(load.name)) is None:
            copy = copies[load.position][load.name] = yosys.stand_in(Path(load.name))
        candidates = (x / load.name for x in (Path(), Path(load.place.file).parent, *folders))
        if path := next(filter(os.path.isfile, candidates), None):
            text = _plain_copy(path, load, warnings)
            if texts.setdefault(copy, text) != text:
                raise load.place.error(f"{path} has addresses, and fills memories that differ")
            yosys.write(copy, text.encode())
    for position, by_name in copies.items():
        start, stop = position + 2, tokens.find(position + 2, ",")
        name = tokens.spell(start, stop)
        # A parameter may name another file in each instance.
        *others, (_, last) = by_name.items()
        choices = "".join(f"({name}) == {_literal(x)} ? {_literal(copy)} : " for x, copy in others)
        tokens.replace(start, stop, choices + _literal(last))
    return warnings


def _literal(path: str | Path) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'


class _Word(NamedTuple):
    digits: str
    """Or `@` and an address."""
    place: Position


def _read_words(path: Path, load: Load) -> Iterator[_Word]:
    with reporting(path):
        text = path.read_text("utf-8-sig", errors="replace")
    base, numbers = _FORMATS[load.task]
    line, counted = 1, 0
    for found in filter(lambda x: x[1], _WORD.finditer(text)):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        word, place = found[1].lower().replace("_", ""), Position(path, line)
        if _PREFIXED.fullmatch(word):
            raise place.error(f"write {abridge(found[1])} without 0x, as x is a digit here")
        if not numbers.fullmatch(word) and not _ADDRESS.fullmatch(word):
            problem = f"{abridge(found[1])!r} is not a {base} number"
            raise place.error(f"{problem}, as {load.task} at {load.place} needs")
        yield _Word(word, place)


def _plain_copy(path: Path, load: Load, warnings: list[Message]) -> str:
    """Each word on a line, in the order of the addresses."""
    radix, code = (16, "x") if load.task == "$readmemh" else (2, "b")
    words: dict[int, str] = {}
    address, has_addresses = load.addresses.start, False
    problems: dict[str, Position] = {}
    for word, place in _read_words(path, load):
        if word.startswith("@"):
            address, has_addresses = int(word[1:], 16), True
            if not load.is_flat:
                raise place.error("an address needs a memory with one dimension")
            if address not in load.addresses:
                ends = f"{load.addresses[0]:x} to {load.addresses[-1]:x}"
                raise place.error(f"the address {word} is outside the memory's, {ends}")
        elif address not in load.addresses:
            problems.setdefault("the memory is full, so this word and the rest are left out", place)
        else:
            number = int(re.sub("[xz]", "0", word), radix)
            if load.width and number >> load.width:
                problems.setdefault(f"this word is cut to {count(load.width, 'bit')}", place)
                number %= 1 << load.width
            words[address] = format(number, code)
            address += load.addresses.step
    warnings += [Message(place, problem) for problem, place in problems.items()]
    if has_addresses:
        in_order = sorted(words, reverse=load.addresses.step < 0)
        return "".join(f"@{address:x} {words[address]}\n" for address in in_order)
    if len(words) < len(load.addresses):
        size = f"{count(len(words), 'word')}, and the memory takes {len(load.addresses):,}"
        warnings.append(Message(load.place, f"{path} has only {size}"))
    return "".join(f"{word}\n" for word in words.values())
