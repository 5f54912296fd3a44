"""Compares what a simulator would do with a design to what Yosys will, from slang's syntax tree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scytale.frontends.netlist import four_state
from scytale.frontends.netlist.netlist import Message
from scytale.frontends.netlist.verilog import indices, memory_files, subroutines, timing, unknowns
from scytale.frontends.netlist.verilog.processes import Process, find_processes
from scytale.frontends.netlist.verilog.syntax_tree import (
    Node,
    Tree,
    counters,
    name_of,
    position_of,
    targets,
    walk,
)

_PULLED = "give the net a driver that is on when the others are off"
_UNSUPPORTED = {
    **dict.fromkeys(["pullup", "pulldown", "tri0", "tri1"], _PULLED),
    **dict.fromkeys(
        ["tran", "tranif0", "tranif1", "rtran", "rtranif0", "rtranif1"], "use `assign`"
    ),
    "trireg": "store the value on a clock edge",
}
_FROM_OUTSIDE = (
    *("$time", "$stime", "$realtime", "$random", "$urandom", "$urandom_range"),
    *("$test$plusargs", "$value$plusargs", "$fopen", "$fgetc", "$fgets", "$fscanf", "$fread"),
)


@dataclass
class Review:
    warnings: list[Message] = field(default_factory=list)
    misreadings: indices.Misreadings = field(default_factory=indices.Misreadings)
    unknowns: four_state.Needs = four_state.TWO_STATES
    tests_for_z: bool = False
    loads: list[memory_files.Load] = field(default_factory=list)
    inexact_checks: set[int] = field(default_factory=set)
    """Those that Yosys would make even where a simulator does not reach them."""
    has_open_loop: bool = False
    """Whether the number of a loop's rounds may depend on data."""
    cases: set[int] = field(default_factory=set)
    """The positions of those whose default a simulator takes on x."""
    has_local_table: bool = False
    """Whether a function fills a table. Yosys's own reader then takes more than quadratic time in
    the number of calls, so slang goes first."""


def review(tree: Tree) -> Review:
    """Raises for what no reader gets right."""
    _check_drivers(tree)
    processes = find_processes(tree)
    _check_inputs(tree)
    warnings = timing.check(tree, processes) + subroutines.check(tree) + indices.check(tree)
    found = unknowns.find_unknowns(tree)
    loads = list(memory_files.find_loads(tree))
    misreadings = indices.find_misreadings(tree, found.overruns_matter)
    misreadings.own.extend(
        [*_overwritten(processes), *_reloaded(loads, processes), *_own_faults(tree)]
    )
    misreadings.slang.extend(
        Message(place, "slang does not know supply nets; assign a constant to a wire")
        for node, place in tree.nodes
        if node["kind"] == "Net" and node["netType"]["name"].startswith("supply")
    )
    misreadings.slang.extend(
        Message(load.place, "slang cannot load a memory with several dimensions; give it one")
        for load in loads
        if not load.is_flat
    )
    cases = set(filter(None, map(position_of, found.cases)))
    return Review(
        warnings + found.warnings,
        misreadings,
        found.needs,
        found.tests_for_z,
        loads,
        subroutines.guarded_checks(tree),
        any(_is_open(tree, node) for node, _ in tree.nodes),
        cases,
        subroutines.has_table(tree),
    )


def _is_open(tree: Tree, node: Node) -> bool:
    if node["kind"] == "ForLoop":
        return "stopExpr" not in node or not tree.is_static(node["stopExpr"])
    return node["kind"] in ("WhileLoop", "DoWhileLoop", "ForeverLoop")


def _check_drivers(tree: Tree) -> None:
    for node, place in tree.nodes:
        kind = (
            node["netType"]["name"]
            if node["kind"] == "Net"
            else name_of(node.get("primitiveType", ""))
        )
        if kind in _UNSUPPORTED:
            raise place.error(f"{kind} is not supported; {_UNSUPPORTED[kind]}")
        if node["kind"] in ("ProceduralAssign", "ProceduralDeassign"):
            raise place.error(
                "force, release and procedural `assign` are not supported; use an `if`"
            )
        if {node.get("driveStrength0"), node.get("driveStrength1")} - {None, "Strong"}:
            raise place.error(f"drive strengths are not supported; {_PULLED}")


def _check_inputs(tree: Tree) -> None:
    """A condition that only guards printing does no harm."""
    harmless = {
        id(x)
        for node, _ in tree.nodes
        if node["kind"] == "Conditional"
        and _is_idle(node.get("ifTrue"))
        and _is_idle(node.get("ifFalse"))
        for x in walk(node)
    }
    for node, place in tree.nodes:
        if node.get("subroutine") in _FROM_OUTSIDE and id(node) not in harmless:
            raise place.error(f"{node['subroutine']} needs a simulator; take the value as an input")


def _is_idle(statement: Node | None) -> bool:
    return not any(x.get("kind") == "ExpressionStatement" for x in walk(statement or {}))


def _overwritten(processes: Sequence[Process]) -> Iterator[Message]:
    """A nonblocking assignment lands after a blocking one, whatever their order."""
    for process in processes:
        for symbol, writes in process.writes.items() if process.kind != "initial" else ():
            earlier = []
            for write in writes:
                if write.is_deferred:
                    earlier.append(write)
                elif not all(map(write.excludes, earlier)):
                    text = f"'{name_of(symbol)}' is assigned with `<=` and then with `=`; use one"
                    yield Message(write.context.place, text)
                    break


def _reloaded(
    loads: Sequence[memory_files.Load], processes: Sequence[Process]
) -> Iterator[Message]:
    """Yosys's own reader lets a loop that clears a memory win over a later `$readmemh`."""
    loaded = Counter(load.memory.get("symbol") for load in loads)
    writes: Counter[str | None] = Counter()
    for process in filter(lambda x: x.kind == "initial", processes):
        writes.update({symbol: len(each) for symbol, each in process.writes.items()})
    for load in loads:
        if writes[symbol := load.memory.get("symbol")] > loaded[symbol]:
            text = f"Yosys misorders {load.task} and assignments in this design; use only the file"
            yield Message(load.place, text)


def _own_faults(tree: Tree) -> Iterator[Message]:
    for node, place in tree.nodes:
        if name_of(node.get("primitiveType", "")) == "notif0":
            yield Message(place, "Yosys takes notif0 for notif1 in this design; use `assign`")
        elif node["kind"] == "Assignment" and "operands" in node["left"]:
            selectors = (x["selector"] for x in walk(node["left"]) if "selector" in x)
            if targets(node["left"]) & {x.get("symbol") for each in selectors for x in walk(each)}:
                yield Message(place, "this assigns one of its own indices; split it in two")
        elif node["kind"] == "ForLoop":
            assigned = (x["left"] for x in walk(node["body"]) if x.get("kind") == "Assignment")
            if counters(node).intersection(set().union(*map(targets, assigned))):
                yield Message(place, "only a loop's step may assign its counter")
