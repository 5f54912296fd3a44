"""Finds the indices that can be out of range, and which of them each reader gets wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from scytale.frontends.netlist.netlist import Message
from scytale.frontends.netlist.verilog.syntax_tree import (
    INCREMENTS,
    SELECTS,
    Node,
    Tree,
    extremes,
    integer,
    is_short,
    name_of,
)
from scytale.frontends.position import Position

_ADVICE = "give the index an unsigned type that holds no value outside the range"


class Overrun(NamedTuple):
    """How a select can leave its variable."""

    is_negative: bool
    """The index is narrow and signed, so that a negative value has the bits of a valid one."""
    wraps: bool
    """Cut to the bits that the highest valid index needs, it can look like a valid one."""
    straddles: bool
    """A part-select, other than `+:` on a falling range, can be partly inside."""


def overrun(tree: Tree, select: Node) -> Overrun | None:
    """None if it stays in range, or if the readers know its index and so can warn."""
    index, direction = select.get("selector") or select["left"], select.get("selectionKind")
    if direction == "Simple" or tree.is_static(index):
        return None
    bounds, values = tree.dimension(select["value"]["type"]), tree.values(index)
    if bounds is None or values is None:
        return Overrun(is_negative=False, wraps=True, straddles=False)
    low, high = sorted(bounds)
    reach = (integer(select["right"]) or 1) - 1 if direction else 0
    inside = (
        range(low + reach, high + 1) if direction == "IndexedDown" else range(low, high - reach + 1)
    )
    least, most = extremes(values)
    if least in inside and most in inside:
        return None
    shift = reach if direction == "IndexedDown" else 0
    edges = [*range(low - reach, low), *range(high - reach + 1, high + 1)]
    is_plain = direction == "IndexedUp" and bounds[0] >= bounds[1]
    return Overrun(
        is_negative=least < 0 <= low and is_short(values),
        wraps=least < 0 or most >> high.bit_length() > 0,
        straddles=not is_plain and any(lowest + shift in values for lowest in edges),
    )


@dataclass
class Misreadings:
    """Where a reader would compute something else than a simulator."""

    own: list[Message] = field(default_factory=list)
    slang: list[Message] = field(default_factory=list)
    own_registers: dict[str, Message] = field(default_factory=dict)
    """By an array's name. Wrong only if Yosys's own reader makes registers of that array."""
    slang_memories: list[Message] = field(default_factory=list)
    """Wrong only if slang makes a memory of an array."""


def find_misreadings(tree: Tree, reads_matter: bool) -> Misreadings:
    """`reads_matter` if the design can tell the x of a read out of range from a number."""
    found = Misreadings()
    written = {id(select) for select in written_selects(tree)}
    for select, place in _narrow_indices(tree):
        message = Message(place, "Yosys widens this index in this design; put it in a wire")
        found.own_registers.setdefault(name_of(select["value"].get("symbol", "")), message)
    for select, place in tree.nodes:
        if select["kind"] not in SELECTS or not (leaves := overrun(tree, select)):
            continue
        if leaves.straddles:
            found.own.append(_message(place, "a part-select that can be partly out of range"))
        if id(select) not in written and not reads_matter:
            continue
        rank = len(tree.unpack(select["value"]["type"])[0])
        is_array = rank > 0
        message = _message(place, "an index that can be out of range")
        inner = select["value"]
        is_word = inner["kind"] == "ElementSelect" and tree.unpack(inner["value"]["type"])[0]
        if rank > 1 or (inner["kind"] in SELECTS and (is_array or not is_word)):
            found.own.append(message)
        if is_array and leaves.is_negative:
            found.own.append(message)
            found.slang_memories.append(message)
        elif is_array and leaves.wraps:
            found.own_registers.setdefault(name_of(inner.get("symbol", "")), message)
    return found


def check(tree: Tree) -> list[Message]:
    """Returns the warnings."""
    return [
        Message(
            place,
            f"this index is cut to {tree.width(select['selector']['type'])} bits, as the standard "
            "says, but some simulators keep its carry; widen an operand",
        )
        for select, place in _narrow_indices(tree)
        if select["selector"].get("op") in ("Add", "Multiply", "LogicalShiftLeft")
    ]


def _narrow_indices(tree: Tree) -> Iterator[tuple[Node, Position]]:
    """Array reads and writes whose index is computed in fewer bits than the array needs."""
    for select, place in tree.nodes:
        if "op" in (index := select.get("selector", {})) and "constant" not in index:
            bounds, _ = tree.unpack(select["value"]["type"])
            if bounds and max(bounds[0]) >> (tree.width(index["type"]) or 64) > 0:
                yield select, place


def written_selects(tree: Tree) -> Iterator[Node]:
    targets = [node["left"] for node, _ in tree.nodes if node["kind"] == "Assignment"]
    targets += [node["operand"] for node, _ in tree.nodes if node.get("op") in INCREMENTS]
    while targets:
        target = targets.pop()
        targets += target.get("operands", ())
        if isinstance(target.get("value"), dict):
            targets.append(target["value"])
            yield target


def _message(place: Position, what: str) -> Message:
    return Message(place, f"Yosys misreads {what} in this design; {_ADVICE}")
