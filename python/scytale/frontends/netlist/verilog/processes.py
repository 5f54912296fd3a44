"""Lists what each process reads and writes, in the order in which a simulator would do it."""

import itertools
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scytale.frontends.netlist.verilog.syntax_tree import (
    INCREMENTS,
    NAMES,
    SELECTS,
    Node,
    Tree,
    children,
    symbol_of,
    walk,
)
from scytale.frontends.position import Position

Kind = Literal["initial", "initializer", "clocked", "combinational", "continuous"]


class Context(NamedTuple):
    """Where in its process an access stands."""

    place: Position
    branches: tuple[tuple[int, int], ...] = ()
    """For each `if` and `case` around it, that statement's identity and the number of the arm."""
    loop: int | None = None
    """The identity of the outermost loop around it."""
    in_function: bool = False


class Access(NamedTuple):
    symbol: str
    expression: Node
    """The name, with any selects."""
    context: Context
    order: int
    is_after_delay: bool
    is_deferred: bool = False
    """For a write: that it is nonblocking, or has a delay of its own."""

    def excludes(self, other: "Access") -> bool:
        """Whether the two stand in different arms of one statement."""
        pairs = zip(self.context.branches, other.context.branches, strict=False)
        return any(mine[0] == theirs[0] and mine != theirs for mine, theirs in pairs)


@dataclass(eq=False)
class Process:
    kind: Kind
    place: Position
    sensitivity: list[Node] | None = None
    """The expressions in an explicit list without edges."""
    sees_into_functions: bool = False
    """Only `always_comb` is woken by what its functions read."""
    writes: dict[str, list[Access]] = field(default_factory=dict)
    reads: list[Access] = field(default_factory=list)
    """Those that no blocking write to the same variable precedes."""
    waits: list[Position] = field(default_factory=list)
    """Where it waits for an event, other than at its start."""


def find_processes(tree: Tree) -> list[Process]:
    found: list[Process] = []

    def add(process: Process, body: Node) -> None:
        _Scanner(tree, process).scan(body, Context(process.place))
        found.append(process)

    for node, place in tree.nodes:
        kind = node["kind"]
        if kind == "ProceduralBlock" and node["procedureKind"] != "Final":
            add(*_block(node, place))
        elif kind == "ContinuousAssign":
            add(Process("continuous", place), node["assignment"])
        elif kind == "PrimitiveInstance":
            add(Process("continuous", place), {"ports": node["ports"]})
        elif kind in ("Net", "Variable") and "initializer" in node:
            if node.get("lifetime") != "Automatic" and symbol_of(node) not in tree.locals:
                process = Process("continuous" if kind == "Net" else "initializer", place)
                add(process, _assignment(_name(symbol_of(node)), node["initializer"]))
        elif kind == "Instance":
            for connection in node.get("connections", ()):
                if assignment := port_assignment(connection):
                    add(Process("continuous", place), assignment)
    return found


def port_assignment(connection: Node) -> Node | None:
    """A port's connection, as an assignment in the port's direction."""
    inside, outside = connection["port"].get("internalSymbol"), connection.get("expr")
    if not inside or not outside:
        return None
    if outside["kind"] == "Assignment":
        return _assignment(outside["left"], _name(inside))
    return _assignment(_name(inside), outside)


def _name(symbol: str) -> Node:
    return {"kind": "NamedValue", "symbol": symbol}


def _assignment(left: Node, right: Node) -> Node:
    return {"kind": "Assignment", "left": left, "right": right, "isNonBlocking": False}


def _block(node: Node, place: Position) -> tuple[Process, Node]:
    body = node["body"]
    while body["kind"] == "Invalid" and "child" in body:
        body = body["child"]
    if node["procedureKind"] == "Initial":
        return Process("initial", place), body
    if body["kind"] != "Timed" or body["timing"]["kind"] == "Delay":
        return Process("combinational", place, sees_into_functions=True), body
    events = [x for x in walk(body["timing"]) if x.get("kind") == "SignalEvent"]
    if any(event["edge"] != "None" for event in events):
        return Process("clocked", place), body["stmt"]
    return Process("combinational", place, [x["expr"] for x in events] or None), body["stmt"]


class _Scanner:
    def __init__(self, tree: Tree, process: Process) -> None:
        self._tree, self._process = tree, process
        self._assigned: set[str] = set()
        self._order = itertools.count()
        self._called: set[str] = set()
        self._is_after_delay = False

    def scan(self, node: Node, context: Context) -> None:
        kind = node.get("kind", "")
        if "place" in node:
            context = context._replace(place=node["place"])
        if kind.endswith("Loop") and context.loop is None:
            context = context._replace(loop=id(node))
        if "constant" in node:
            return
        if kind in (*NAMES, *SELECTS, "MemberAccess"):
            self._access(node, context, None)
        elif kind == "Assignment":
            self._assignment(node, context)
        elif kind in ("Conditional", "Case"):
            for number, child in enumerate(children(node)):
                is_condition = child is node.get("expr") or child in node.get("conditions", ())
                arm = () if is_condition else ((id(node), number),)
                self.scan(child, context._replace(branches=context.branches + arm))
        elif kind == "Delay":
            self._is_after_delay = True
        elif kind in ("SignalEvent", "EventList", "ImplicitEvent", "Wait"):
            self._process.waits.append(context.place)
        else:
            for child in children(node):
                self.scan(child, context)
            if kind == "UnaryOp" and node["op"] in INCREMENTS:
                self._access(node["operand"], context, False)
            elif kind == "VariableDeclaration" and node["symbol"] in self._tree.loop_counters:
                self._assigned.add(node["symbol"])
            elif kind == "Call":
                self._call(node["subroutine"], context)

    def _assignment(self, node: Node, context: Context) -> None:
        self.scan(node["right"], context)
        if "op" in node:
            self.scan(node["left"], context)
        timing = node.get("timingControl")
        if timing and (timing["kind"] != "Delay" or not node["isNonBlocking"]):
            self.scan(timing, context)
        self._access(node["left"], context, node["isNonBlocking"] or timing is not None)

    def _call(self, symbol: str, context: Context) -> None:
        if symbol in self._tree.subroutines and symbol not in self._called:
            self._called.add(symbol)
            self.scan(self._tree.subroutines[symbol]["body"], context._replace(in_function=True))

    def _access(self, node: Node, context: Context, is_deferred: bool | None) -> None:
        """A read if `is_deferred` is None, and otherwise a write."""
        root = node
        while root.get("kind") in (*SELECTS, "MemberAccess"):
            for index in (root[key] for key in ("selector", "left", "right") if key in root):
                self.scan(index, context)
            root = root["value"]
        if root.get("kind") not in NAMES:
            if is_deferred is None:
                self.scan(root, context)
            else:  # a concatenation of targets
                for part in children(root):
                    self._access(part, context, is_deferred)
            return
        symbol = root["symbol"]
        if symbol in self._tree.locals or "constant" in root:
            return
        access = Access(
            symbol, node, context, next(self._order), self._is_after_delay, bool(is_deferred)
        )
        if is_deferred is not None:
            self._process.writes.setdefault(symbol, []).append(access)
            if not is_deferred:
                self._assigned.add(symbol)
        elif symbol not in self._assigned:
            self._process.reads.append(access)
