"""Finds where inlining a function or a task, as both readers do, changes what it computes."""

import math
from collections.abc import Iterator

from scytale.frontends.netlist.netlist import Message
from scytale.frontends.netlist.verilog.syntax_tree import (
    NAMES,
    Node,
    Tree,
    children,
    name_of,
    symbol_of,
    targets,
    walk,
)
from scytale.frontends.netlist.yosys_json import check_number
from scytale.frontends.position import Position

_TABLE_WORDS, _TABLE_BITS = 8, 256


def check(tree: Tree) -> list[Message]:
    """Returns the warnings."""
    for node, place in tree.nodes:
        if node.get("isNonBlocking") and targets(node["left"]) & tree.locals:
            raise place.error("a task's own variables cannot be assigned with `<=`; use `=`")
    for subroutine, place in _guarded(tree):
        assignments = (x for x in walk(subroutine) if x.get("kind") == "Assignment")
        for symbol in sorted(set().union(*(targets(x["left"]) for x in assignments)) - tree.locals):
            raise place.error(
                f"{subroutine['name']} assigns '{name_of(symbol)}', so it cannot be called where "
                "`?:`, `&&` or `||` may skip it; use an `if`"
            )
    return [
        Message(
            place,
            f"{node['name']} may use '{name_of(symbol)}' unassigned; a simulator then takes its "
            "value from the last call, and Scytale any value",
        )
        for node, place in tree.nodes
        if node["kind"] == "Subroutine"
        for symbol in _kept_between_calls(node)
    ]


def has_table(tree: Tree) -> bool:
    """Whether a function or a task has an array, or a vector as long as one, of its own."""
    for node in (x for subroutine in tree.subroutines.values() for x in walk(subroutine)):
        if node.get("kind") == "Variable":
            bounds, _ = tree.unpack(node["type"])
            length = math.prod(abs(left - right) + 1 for left, right in bounds)
            if length >= _TABLE_WORDS or (tree.width(node["type"]) or 0) >= _TABLE_BITS:
                return True
    return False


def guarded_checks(tree: Tree) -> set[int]:
    """The checks that Yosys would make even where a simulator does not reach them."""
    literals = (x.get("literal", "") for subroutine, _ in _guarded(tree) for x in walk(subroutine))
    return {number for number in map(check_number, literals) if number is not None}


def _guarded(tree: Tree) -> Iterator[tuple[Node, Position]]:
    """Both readers run a function even if `?:`, `&&` or `||` skips it."""
    uncalled = dict(tree.subroutines)
    seen: set[int] = set()
    for node, place in tree.nodes if uncalled else ():
        if id(node) in seen:
            continue
        waiting = [node["left"], node["right"]] if node["kind"] == "ConditionalOp" else []
        waiting += [node["right"]] if node.get("op") in ("LogicalAnd", "LogicalOr") else []
        while waiting:
            for inner in walk(waiting.pop()):
                seen.add(id(inner))
                if "constant" not in inner and (
                    found := uncalled.pop(inner.get("subroutine", ""), None)
                ):
                    waiting.append(found)
                    yield found, place


def _kept_between_calls(subroutine: Node) -> list[str]:
    """Static variables that only one arm of an `if` assigns before they are used."""
    nodes = list(walk(subroutine))
    static = {
        x["name"]: symbol_of(x)
        for x in nodes
        if x.get("kind") == "Variable" and x["lifetime"] == "Static"
    }
    used: set[str] = set()

    def follow(node: Node, unassigned: set[str]) -> set[str]:
        kind = node.get("kind")
        if kind == "Assignment":
            return follow(node["right"], unassigned) - targets(node["left"])
        if kind == "Return":
            follow(node.get("expr", {}), unassigned)
            return set()
        if kind == "Conditional" and "constant" not in node["conditions"][0]["expr"]:
            follow(node["conditions"][0], unassigned)
            return follow(node["ifTrue"], unassigned) | follow(node.get("ifFalse", {}), unassigned)
        if kind in NAMES and node["symbol"] in unassigned:
            used.add(node["symbol"])
        before = unassigned
        for child in children(node):
            unassigned = follow(child, unassigned)
        if kind == "Case" or str(kind).endswith("Loop"):
            # Whether some arm or round assigns is beyond this, so it gets the benefit of the doubt.
            written = (targets(x["left"]) for x in walk(node) if x.get("kind") == "Assignment")
            return before.difference(*written)
        return unassigned

    initialized = {
        symbol_of(x) for x in nodes if x.get("kind") == "Variable" and "initializer" in x
    }
    left = follow(subroutine["body"], set(static.values()) - initialized)
    return sorted(used | left & {static.get(subroutine["name"], "")})
