"""Finds out whether x or z can change a result, as when an `if` takes its `else` on x.

This goes by whole variables and errs on the side of yes. A yes costs little: `four_state` then
follows each bit, and adds logic only where it is needed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scytale.frontends.netlist.four_state import Needs
from scytale.frontends.netlist.netlist import Message
from scytale.frontends.netlist.verilog.indices import overrun, written_selects
from scytale.frontends.netlist.verilog.processes import port_assignment
from scytale.frontends.netlist.verilog.syntax_tree import (
    NAMES,
    SELECTS,
    Node,
    Tree,
    children,
    integer,
    name_of,
    symbol_of,
    targets,
    walk,
)
from scytale.frontends.position import Position

# These stand beside symbols among the origins of a value.
_X, _Z = "x", "z"
_QUOTIENT = "division by zero"
_OVERRUN, _ZERO = "overrun", "two-state overrun"
_DIGITS = re.compile(r"'s?[bodh]([0-9a-fxzXZ]+)")
_SWITCHES = re.compile(r"(buf|not)if[01]|r?[npc]mos")
_TWO_STATE = re.compile(r"(bit|byte|shortint|int|longint)\b.*")
_IDENTITIES = ("CaseEquality", "CaseInequality")
_WIRED = ("wand", "wor", "triand", "trior")


class Unknowns(NamedTuple):
    needs: Needs
    overruns_matter: bool
    """Whether the result of a read out of range does."""
    tests_for_z: bool
    cases: list[Node]
    """Those whose default a simulator takes on x."""
    warnings: list[Message]


def find_unknowns(tree: Tree) -> Unknowns:
    flows = _Flows(tree)
    floating, overruns = flows.reach(_Z), flows.reach(_OVERRUN)
    unknown = floating | overruns | flows.reach(_X)
    quotients = flows.reach(_QUOTIENT)
    tested: set[str] = set()
    tests_for_z = False
    cases = []
    warnings: list[Message] = []
    for node, place in tree.nodes:
        origins = set().union(*map(flows.origins, _conditions(node)))
        tested |= origins
        tests_for_z |= node.get("op") in _IDENTITIES and bool(origins & floating)
        if node["kind"] == "Case":
            warnings += _check_case(node, place, flows, unknown, floating)
            takes_default = node["condition"] == "Normal" and "defaultCase" in node
            if takes_default and (origins & unknown or origins & quotients):
                cases.append(node)
        elif node.get("netType", {}).get("name") in _WIRED and symbol_of(node) in floating:
            raise place.error(
                f"the {node['netType']['name']} net '{node['name']}' has a driver that can be z, "
                "which is not supported; have it drive 1 or 0 instead"
            )
    follow = bool(tested & (unknown | quotients)) or len(floating) > 1
    zeros = list(_zeros(tree, flows, unknown))
    for place, is_plain, made in zeros:
        if not is_plain or (follow and tested & made):
            text = "a two-state type makes 0 of an x here, which Scytale cannot follow; use `logic`"
            warnings.append(Message(place, text))
    return Unknowns(
        Needs(follow, bool(zeros)), bool(tested & overruns or zeros), tests_for_z, cases, warnings
    )


def _zeros(
    tree: Tree, flows: "_Flows", unknown: set[str]
) -> Iterator[tuple[Position, bool, set[str]]]:
    """Where types such as `int` give 0 for x.

    With each place: whether the x comes straight from a read or a constant, and what gets the 0.
    """
    made = flows.reach(_ZERO)
    for node, place in tree.nodes:
        if node["kind"] in SELECTS and flows.origin_of(node) == _ZERO:
            yield place, True, made
        elif node["kind"] == "Assignment" and _is_two_state(tree, node["type"]):
            value = node["right"]
            if flows.origins(value) & unknown:
                while value["kind"] == "Conversion":
                    value = value["operand"]
                is_plain = "constant" in value or (
                    value["kind"] in SELECTS and not flows.origins(value) & unknown - {_OVERRUN}
                )
                yield place, is_plain, set().union(*map(flows.reach, targets(node["left"])))


def _is_two_state(tree: Tree, type_: str) -> bool:
    return bool(_TWO_STATE.fullmatch(tree.unpack(type_)[1]))


def _conditions(node: Node) -> list[Node]:
    """The expressions in which this node tells x from both 0 and 1."""
    kind = node["kind"]
    if kind == "Conditional":
        return [x["expr"] for x in node["conditions"]]
    if kind == "Case":
        items = (x for item in node.get("items", ()) for x in item["expressions"])
        return [node["expr"], *(x for x in items if "constant" not in x)]
    if kind == "BinaryOp" and node["op"] in _IDENTITIES:
        return [x for x in (node["left"], node["right"]) if "constant" not in x]
    if kind == "Assignment":
        return [x["selector"] for x in walk(node["left"]) if "selector" in x]
    return [node["stopExpr"]] if "stopExpr" in node else []


def _check_case(
    node: Node, place: Position, flows: "_Flows", unknown: set[str], floating: set[str]
) -> Iterator[Message]:
    """Yosys never matches an x or a z of the selector."""
    origins = flows.origins(node["expr"])
    wild = {"WildcardXOrZ": unknown, "WildcardJustZ": floating}.get(node["condition"], set())
    if origins & wild & {_X, _Z}:
        raise place.error("x or z in what a case selects on is not supported; put it in the items")
    items = (x for item in node.get("items", ()) for x in item["expressions"])
    if node["condition"] == "Normal" and any(_unknown_digits(x) for x in items):
        wild = unknown
    for symbol in sorted(origins & wild)[:1]:
        name = f"'{name_of(symbol)}'" if name_of(symbol) else "the selector"
        yield Message(
            place, f"{name} can be x or z; a simulator may then match an item, and Scytale will not"
        )


def _unknown_digits(constant: Node) -> set[str]:
    return {_X, _Z} & set("".join(_DIGITS.findall(constant.get("constant", ""))).lower())


class _Flows:
    """Which variables take their values from which."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._targets: defaultdict[str, set[str]] = defaultdict(set)
        self._written = set(map(id, written_selects(tree)))
        for node, _ in tree.nodes:
            kind = node["kind"]
            if kind == "Assignment":
                self._assign(node)
            elif kind in ("Net", "Variable") and "initializer" in node:
                self._add({symbol_of(node)}, self.origins(node["initializer"]))
            elif kind == "Instance":
                for assignment in filter(None, map(port_assignment, node.get("connections", ()))):
                    self._assign(assignment)
            elif kind == "PrimitiveInstance" and node["ports"]:
                floats = {_Z} if _SWITCHES.fullmatch(name_of(node["primitiveType"])) else set()
                self._add(targets(node["ports"][0]), self.origins(node) | floats)
            elif kind == "Subroutine":
                self._add({symbol_of(node)}, self.origins(node["body"]))
            elif kind == "Call" and (subroutine := tree.subroutines.get(node["subroutine"])):
                formals = set(map(symbol_of, subroutine.get("arguments", ())))
                self._add(formals, self.origins(node))

    def _assign(self, assignment: Node) -> None:
        self._add(targets(assignment["left"]), self.origins(assignment["right"]))

    def _add(self, symbols: set[str], origins: set[str]) -> None:
        for origin in origins:
            self._targets[origin] |= symbols

    def origins(self, expression: Node) -> set[str]:
        found: set[str] = set()
        waiting = [expression]
        while waiting:
            node = waiting.pop()
            kind = node.get("kind")
            if "constant" in node:
                found |= _unknown_digits(node)
                continue
            if kind in NAMES:
                found.add(node["symbol"])
            elif node.get("op") in ("Divide", "Mod") and not integer(node["right"]):
                found.add(_QUOTIENT)
            elif kind == "Call":
                found.add(node["subroutine"])
            elif kind in SELECTS and (origin := self.origin_of(node)):
                found.add(origin)
            # In a pattern, x and z are wildcards.
            patterns = [*node.get("expressions", ()), *node.get("rangeList", ())]
            if node.get("op") in ("WildcardEquality", "WildcardInequality", *_IDENTITIES):
                patterns += [node["left"], node["right"]]
            skipped = {id(x) for x in patterns if "constant" in x}
            waiting += [child for child in children(node) if id(child) not in skipped]
        return found

    def origin_of(self, select: Node) -> str | None:
        """What a read gives out of range, if it can be."""
        if id(select) in self._written or not overrun(self._tree, select):
            return None
        return _ZERO if _is_two_state(self._tree, select["value"]["type"]) else _OVERRUN

    def reach(self, source: str) -> set[str]:
        reached, waiting = {source}, [source]
        while waiting:
            fresh = self._targets.get(waiting.pop(), set()) - reached
            reached |= fresh
            waiting += fresh
        return reached
