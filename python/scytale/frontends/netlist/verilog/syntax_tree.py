"""slang's elaborated syntax tree, as JSON: ways to walk it, and to read its types and constants.

A node is a dict with a `kind`. A symbol is referred to by the string `ADDRESS NAME`.
"""

import operator
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from scytale.frontends.position import Position

Node = dict[str, Any]
POSITION = "scytale_position"
"""The tree has no positions, so statements get this attribute, with the index of a token."""
NAMES = ("NamedValue", "HierarchicalValue")
INCREMENTS = ("Preincrement", "Postincrement", "Predecrement", "Postdecrement")
SELECTS = ("ElementSelect", "RangeSelect")

_VARIABLES = ("Variable", "FormalArgument", "Iterator")
_ALIAS = re.compile(r"(\d+) [^\[\]]+")
_RANGE = re.compile(r"\[(-?\d+):(-?\d+)\]")
_UNPACKED = re.compile(r"(.*)\$((?:\[-?\d+:-?\d+\])+)")
_PACKED = re.compile(r"(.*?)((?:\[-?\d+:-?\d+\])*)")
_SIGNED = re.compile(
    r"(logic|bit|reg) signed.*|byte|shortint|int|longint|integer|(struct|union) packed signed.*"
)
_WIDTHS = {
    "logic": 1,
    "reg": 1,
    "bit": 1,
    "byte": 8,
    "shortint": 16,
    "int": 32,
    "integer": 32,
    "longint": 64,
}
_NUMBER = re.compile(r"(-?)(?:(\d+)'(s?)([bodh]))?([0-9a-f]+)")
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16, None: 10}
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "LogicalShiftLeft": lambda a, b: a << min(abs(b), 64),
}
_MAX_LISTED_BITS = 16


def children(node: Node) -> Iterator[Node]:
    """Without the code that a parameter switches off."""
    if node.get("isUninstantiated"):
        return
    if node.get("kind") == "Conditional":
        known = integer(node["conditions"][0]["expr"])
        if known is not None:
            yield from filter(None, [node.get("ifTrue" if known else "ifFalse")])
            return
    for key, value in node.items():
        if isinstance(value, dict):
            yield value
        elif isinstance(value, list) and key != "attributes":
            yield from (item for item in value if isinstance(item, dict))


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(list(children(node)))


def symbol_of(declaration: Node) -> str:
    return f"{declaration['addr']} {declaration['name']}"


def name_of(symbol: str) -> str:
    return symbol.partition(" ")[2]


def targets(left: Node) -> set[str]:
    """The variables on the left of an assignment, without those in its indices."""
    if left.get("kind") in NAMES:
        return {left["symbol"]}
    parts = [left["value"]] if isinstance(left.get("value"), dict) else children(left)
    return set().union(*map(targets, parts))


def counters(loop: Node) -> set[str]:
    stepped = (step.get("left") or step.get("operand") or {} for step in loop.get("steps", ()))
    return set().union(*map(targets, stepped))


def position_of(node: Node) -> int | None:
    marks = (x["value"] for x in node.get("attributes", ()) if x["name"] == POSITION)
    return next(map(int, marks), None)


def integer(expression: Node) -> int | None:
    """The value of a constant without x or z."""
    found = _NUMBER.fullmatch(expression.get("constant", ""))
    if not found or (found[4] in ("d", None) and len(found[5]) > 100):
        return None
    value = int(found[1] + found[5], _BASES[found[4]])
    is_negative = found[3] and value >> int(found[2]) - 1 == 1
    return value - (1 << int(found[2])) if is_negative else value


class Tree:
    def __init__(
        self, root: Node, top: Node, start: Position, place: Callable[[int], Position]
    ) -> None:
        self.top = top
        self._aliases: dict[str, str] = {}
        self.subroutines: dict[str, Node] = {}
        self.locals: set[str] = set()
        """The variables of functions and tasks."""
        self.loop_counters: set[str] = set()
        self.nodes: list[tuple[Node, Position]] = []
        """Every declaration, statement and expression, with the nearest known place."""
        self.dimension = cache(self._dimension)
        waiting = [(root, start)]
        while waiting:
            node, here = waiting.pop()
            if "attributes" in node and (position := position_of(node)) is not None:
                here = node["place"] = place(position)
            if kind := node.get("kind"):
                self.nodes.append((node, here))
                self._index(kind, node)
            waiting += [(child, here) for child in children(node)][::-1]
        self._static = self.loop_counters.copy()
        for node, _ in self.nodes if self.loop_counters else ():
            if node["kind"] == "Assignment":
                assigned, value = targets(node["left"]), node["right"]
            elif node["kind"] == "Variable" and "initializer" in node:
                assigned, value = {symbol_of(node)}, node["initializer"]
            else:
                continue
            if not assigned.isdisjoint(self._static) and not self.is_static(value):
                self._static -= assigned

    def _index(self, kind: str, node: Node) -> None:
        if kind in ("TypeAlias", "TypeParameter"):
            self._aliases[str(node["addr"])] = node.get("target") or node["type"]
        elif kind == "Subroutine":
            self.subroutines[symbol_of(node)] = node
            self.locals.update(symbol_of(x) for x in walk(node) if x.get("kind") in _VARIABLES)
        elif kind == "Iterator":
            self.loop_counters.add(symbol_of(node))
        elif kind == "ForLoop":
            self.loop_counters |= counters(node)

    def unpack(self, type_: str) -> tuple[list[tuple[int, int]], str]:
        """The left and right bounds of a type's unpacked dimensions, and the type of an element."""
        bounds: list[tuple[int, int]] = []
        while True:
            if unpacked := _UNPACKED.fullmatch(type_):
                type_ = unpacked[1]
                bounds += [(int(a), int(b)) for a, b in _RANGE.findall(unpacked[2])]
            elif (alias := _ALIAS.fullmatch(type_)) and alias[1] in self._aliases:
                type_ = self._aliases[alias[1]]
            else:
                return bounds, type_

    def is_signed(self, type_: str) -> bool:
        return bool(_SIGNED.fullmatch(self.unpack(type_)[1]))

    def width(self, type_: str) -> int | None:
        """Of an element. None for a struct or an enumeration."""
        packed = _PACKED.fullmatch(self.unpack(type_)[1])
        if not packed:
            return None
        base = packed[1].removesuffix(" signed").removesuffix(" unsigned")
        width = _WIDTHS.get(base) or (self.width(base) if packed[2] else None) or 0
        for left, right in _RANGE.findall(packed[2]):
            width *= abs(int(left) - int(right)) + 1
        return width or None

    def _dimension(self, type_: str) -> tuple[int, int] | None:
        """The bounds that an index into this type has."""
        bounds, element = self.unpack(type_)
        if bounds:
            return bounds[0]
        if (packed := _PACKED.fullmatch(element)) and (first := _RANGE.match(packed[2])):
            return int(first[1]), int(first[2])
        width = self.width(element)
        return (width - 1, 0) if width else None

    def is_static(self, expression: Node) -> bool:
        """Whether it is a constant once the loops are unrolled."""
        if "constant" in expression:
            return True
        if expression.get("kind") in NAMES:
            return expression["symbol"] in self._static
        return all(map(self.is_static, children(expression)))

    def values(self, index: Node) -> range | set[int] | None:
        """What an index can be, or more. None if its type is not understood."""
        if (known := integer(index)) is not None:
            return {known}
        if (width := self.width(index["type"])) is None:
            return None
        low = -(1 << width - 1) if self.is_signed(index["type"]) else 0
        found: Any = None
        if index["kind"] == "Conversion":
            found = self.values(index["operand"])
        elif index["kind"] == "BinaryOp":
            found = self._combine(index["op"], self.values(index["left"]), integer(index["right"]))
            if found is None and index["op"] in ("Add", "Subtract", "Multiply"):
                left, right = integer(index["left"]), self.values(index["right"])
                if left is not None and right is not None and is_short(right):
                    found = {_OPERATORS[index["op"]](left, x) for x in right}
        if found is None or not is_short(found):
            return range(low, low + (1 << width))
        return {(value - low) % (1 << width) + low for value in found}

    def _combine(self, op: str, left: range | set[int] | None, right: int | None) -> Any:
        if right is None or left is None:
            return None
        if op in _OPERATORS and is_short(left):
            return {_OPERATORS[op](x, right) for x in left}
        if op == "BinaryAnd" and right >= 0:
            return range(right + 1)
        return range(right) if op == "Mod" and right > 0 and extremes(left)[0] >= 0 else None


def is_short(values: range | set[int]) -> bool:
    return isinstance(values, set) or values.stop - values.start <= 1 << _MAX_LISTED_BITS


def extremes(values: range | set[int]) -> tuple[int, int]:
    return (values[0], values[-1]) if isinstance(values, range) else (min(values), max(values))
