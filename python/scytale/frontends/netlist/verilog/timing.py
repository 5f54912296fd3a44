"""Refuses processes whose results depend on when a simulator runs them. No circuit does that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from scytale.frontends.netlist.netlist import Message
from scytale.frontends.netlist.verilog.processes import Access, Process
from scytale.frontends.netlist.verilog.syntax_tree import NAMES, Node, Tree, integer, name_of, walk

_AT_START = ("initial", "initializer")


def check(tree: Tree, processes: Sequence[Process]) -> list[Message]:
    """Returns the warnings."""
    return list(_Timing(tree, processes).check())


class _Timing:
    def __init__(self, tree: Tree, processes: Sequence[Process]) -> None:
        self._tree, self._processes = tree, processes
        self._followers: defaultdict[str, list[str]] = defaultdict(list)
        """The nets that continuous assignments compute from each signal."""
        self._writers: defaultdict[str, list[Process]] = defaultdict(list)
        for process in processes:
            for symbol in process.writes:
                self._writers[symbol].append(process)
            for read in process.reads if process.kind == "continuous" else ():
                self._followers[read.symbol] += process.writes
        self._initialized = _written(x for x in processes if x.kind in _AT_START)
        blocks = (x for x in processes if x.kind in ("clocked", "combinational") and x.reads)
        self._computed = self._reach(
            _written(blocks) | _written(x for x in processes if x.kind == "clocked")
        )
        """What changes after the inputs do, or with the clock."""
        ports = (x for x in tree.top["body"].get("members", ()) if x["kind"] == "Port")
        inputs = {x.get("internalSymbol") for x in ports if x["direction"] != "Out"}
        self._changing = self._computed | self._reach(inputs)

    def _reach(self, symbols: set[str]) -> set[str]:
        waiting = list(symbols)
        while waiting:
            fresh = set(self._followers.get(waiting.pop(), ())) - symbols
            symbols |= fresh
            waiting += fresh
        return symbols

    def check(self) -> Iterator[Message]:
        for process in self._processes:
            if process.waits:
                raise process.waits[0].error(
                    "a process can wait for an event only at its start; write a state machine"
                )
            reads = [read for read in process.reads if read.symbol in self._changing]
            if not process.writes:
                continue
            if process.kind == "initial":
                self._check_initial(process, reads)
            elif process.kind == "clocked":
                self._check_delays(process, reads)
            elif process.kind == "combinational":
                self._check_order(process)
                self._check_that_it_runs(process)
            elif process.kind == "initializer" and reads:
                text = f"a simulator reads {_quote(reads[0])} here only once; use `assign`"
                yield Message(process.place, text)
            if process.kind in ("combinational", "continuous") and not process.sees_into_functions:
                yield from self._check_sensitivity(process, reads)
        self._check_races()

    def _check_initial(self, process: Process, reads: Sequence[Access]) -> None:
        for read in reads:
            if read.symbol not in self._initialized:
                raise read.context.place.error(
                    f"an initial block runs once, before {_quote(read)} has its value; "
                    "use `always @*` or `assign`"
                )
        for symbol, writes in process.writes.items():
            is_only_write = len(writes) == 1 and len(self._writers[symbol]) == 1
            for write in writes:
                if write.is_after_delay and not is_only_write:
                    raise write.context.place.error(
                        f"{_quote(write)} changes after a delay, but a circuit has no time; "
                        "make it an input, and give that a list with --shape"
                    )

    def _check_delays(self, process: Process, reads: Sequence[Access]) -> None:
        for read in reads:
            own = process.writes.get(read.symbol)
            changes_later = own and all(write.is_after_delay for write in own)
            if read.is_after_delay and read.symbol in self._computed and not changes_later:
                raise read.context.place.error(
                    f"after a delay, a simulator sees what {_quote(read)} became at this edge; "
                    "remove the delay, or write it as in `q <= #1 d`"
                )

    def _check_order(self, process: Process) -> None:
        """A block's own blocking assignments do not wake it again."""
        for read in process.reads:
            is_alone = len(self._writers[read.symbol]) == 1
            for write in process.writes.get(read.symbol, ()):
                loop = read.context.loop
                if (
                    write.is_deferred
                    or read.excludes(write)
                    or (loop and loop == write.context.loop)
                ):
                    continue
                overlaps = is_alone and _covers(read.expression, write.expression)
                if overlaps or _covers(write.expression, read.expression):
                    raise read.context.place.error(
                        f"{_quote(read)} is read before this block assigns it, so it is a latch "
                        "or a combinational loop; assign it first, or store it on a clock edge"
                    )

    def _check_that_it_runs(self, process: Process) -> None:
        """Without an initial value, the variables of a block that never runs are merely x."""
        kept = process.writes.keys() & self._initialized - self._tree.loop_counters
        if kept and not (process.reads or process.sees_into_functions or process.sensitivity):
            raise process.place.error(
                "this block reads no signal, so a simulator never runs it, and "
                f"'{name_of(min(kept))}' keeps its initial value; use `assign`"
            )

    def _check_sensitivity(self, process: Process, reads: Sequence[Access]) -> Iterator[Message]:
        reads = [x for x in reads if all(y.is_deferred for y in process.writes.get(x.symbol, ()))]
        if process.sensitivity is not None:
            listed: defaultdict[str, list[Node]] = defaultdict(list)
            for part in (y for x in process.sensitivity for y in x.get("operands", [x])):
                for name in (x for x in walk(part) if x.get("kind") in NAMES):
                    listed[name["symbol"]].append(part if _root(part) is name else name)
            for read in reads:
                if not self._is_listed(read, listed[read.symbol]):
                    raise process.place.error(
                        f"{_quote(read)} is read here, but is not in the sensitivity list, "
                        "so a simulator would miss its changes; write `always @*`"
                    )
            return
        seen = {read.symbol for read in reads if not read.context.in_function}
        for read in (x for x in reads if x.symbol not in seen):
            problem = (
                f"a function reads {_quote(read)}, and a simulator would not call it again when "
                "that changes; pass it as an argument"
            )
            if read.symbol in self._computed:
                raise process.place.error(problem)
            # It follows from the inputs alone, which change together.
            yield Message(process.place, problem)

    def _is_listed(self, read: Access, listed: Sequence[Node]) -> bool:
        if any(_covers(part, read.expression) for part in listed):
            return True
        # A list may name every element or bit by itself.
        root = _root(read.expression)
        wanted = _indices(read.expression) or _span(self._tree.dimension(root["type"]))
        return bool(wanted) and {*wanted} <= {i for part in listed for i in _indices(part)}

    def _check_races(self) -> None:
        clocked = [process for process in self._processes if process.kind == "clocked"]
        readers: defaultdict[str, list[tuple[Process, Access]]] = defaultdict(list)
        for process in clocked:
            for read in process.reads if process.writes else ():
                readers[read.symbol].append((process, read))
        for process in clocked:
            for symbol, writes in process.writes.items():
                blocking = [x for x in writes if not x.is_deferred and not x.is_after_delay]
                for reached in sorted(self._reach({symbol})) if blocking else ():
                    for reader, read in readers.get(reached, ()):
                        if reached == symbol and symbol in reader.writes:
                            continue
                        if reader is process and all(
                            read.order < x.order or read.excludes(x) for x in blocking
                        ):
                            continue
                        raise blocking[0].context.place.error(
                            f"{_quote(blocking[0])} is assigned with `=` on a clock edge, which "
                            f"races with the read at {read.context.place}; assign it with `<=`"
                        )


def _written(processes: Iterable[Process]) -> set[str]:
    return {symbol for process in processes for symbol in process.writes}


def _quote(access: Access) -> str:
    return f"'{name_of(access.symbol)}'"


def _root(expression: Node) -> Node:
    while isinstance(expression.get("value"), dict):
        expression = expression["value"]
    return expression


def _covers(outer: Node, inner: Node) -> bool:
    """Of two parts of one variable: whether the first is the whole, or the second is part of it."""
    while outer != inner and isinstance(inner.get("value"), dict):
        inner = inner["value"]
    return outer == inner or outer["kind"] in NAMES


def _span(bounds: tuple[int | None, int | None] | None) -> range:
    left, right = bounds or (None, None)
    return (
        range(0) if left is None or right is None else range(min(left, right), max(left, right) + 1)
    )


def _indices(expression: Node) -> range:
    """What a constant select takes of a variable's first dimension."""
    while isinstance(expression.get("value"), dict) and expression["value"]["kind"] not in NAMES:
        expression = expression["value"]
    if expression["kind"] == "ElementSelect":
        return _span((integer(expression["selector"]),) * 2)
    if expression.get("selectionKind") == "Simple":
        return _span((integer(expression["left"]), integer(expression["right"])))
    return range(0)
