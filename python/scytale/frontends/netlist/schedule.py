"""Finds what a netlist's outputs need, checks it, and puts it in order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from scytale.frontends.netlist.netlist import (
    MAX_WIDTH,
    ONE,
    UNKNOWN,
    Bit,
    Message,
    Netlist,
    Node,
    Register,
    Signal,
    join,
    runs,
)
from scytale.frontends.netlist.storage import LATCH
from scytale.support.errors import CompileError

# For ops that work on each bit alone: how many operands come before those that are cut with it.
_SHARED_OPERANDS = {"andi": 0, "ori": 0, "xori": 0, "blend": 0, "select": 1, "choose": 1}
# Ops in which no bit depends on a higher one.
_CARRYING = ("addi", "subi", "muli")


class Schedule:
    """Changes the netlist: nodes come to read their drivers directly, and some are split."""

    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self._inputs = {bit for port in netlist.ports if port.is_input for bit in port.bits}
        self._states = {bit: register for register in netlist.registers for bit in register.state}
        self._resolved: dict[Bit, Bit] = {}
        self._undriven: dict[str, Bit] = {}
        self.results = [
            replace(port, words=[self.resolve(word) for word in port.words])
            for port in netlist.ports
            if not port.is_input
        ]
        self.checks = [x._replace(fails=self.resolve((x.fails,))[0]) for x in netlist.checks]
        self.checks = [check for check in self.checks if check.fails >= ONE]
        self.failures = tuple(check.fails for check in self.checks)
        self.registers: list[Register] = []
        self.used_inputs: set[Bit] = set()
        self._nodes: dict[Node, None] = {}
        self._collect(join(x.bits for x in self.results) + self.failures)
        self._check_for_loops()
        self._check_loads()
        self._warn_of_undriven()

    @property
    def roots(self) -> Signal:
        """What one cycle computes."""
        states = join(register.next + register.initial for register in self.registers)
        return join(port.bits for port in self.results) + self.failures + states

    def resolve(self, word: Signal) -> Signal:
        """Follows wires back to what drives them."""
        known = self._resolved
        return tuple(known[bit] if bit in known else self._follow(bit) for bit in word)

    def _follow(self, bit: Bit) -> Bit:
        netlist = self._netlist
        path: dict[Bit, None] = {}
        while bit not in self._resolved:
            if bit in path:
                raise self._loop_error(list(path), [])
            path[bit] = None
            if bit in netlist.faults:
                place, message = netlist.faults[bit]
                raise place.error(message.replace("{}", netlist.describe(bit)))
            if bit in netlist.wires:
                bit = netlist.wires[bit]
            elif bit <= ONE or bit in netlist.drivers or bit in self._inputs or bit in self._states:
                self._resolved[bit] = bit
            else:
                self._undriven.setdefault(netlist.describe(bit).partition("[")[0], bit)
                self._resolved[bit] = UNKNOWN
        self._resolved.update(dict.fromkeys(path, self._resolved[bit]))
        return self._resolved[bit]

    def _collect(self, roots: Signal) -> None:
        live: set[Register] = set()
        wanted = list(roots)
        while wanted:
            bit = wanted.pop()
            if bit in self._inputs:
                self.used_inputs.add(bit)
            elif (node := self._netlist.drivers.get(bit)) and node not in self._nodes:
                self._nodes[node] = None
                node.operands = tuple(map(self.resolve, node.operands))
                wanted += dict.fromkeys(join(node.operands))
            elif (register := self._states.get(bit)) and register not in live:
                live.add(register)
                register.next = self.resolve(register.next)
                wanted += register.next + register.initial
        # A memory with several clocks is a register for each.
        self.registers = [x for x in self._netlist.registers if self._states[x.state[0]] in live]

    def _sources(self, words: Iterable[Signal]) -> list[Node]:
        drivers = self._netlist.drivers
        return list(dict.fromkeys(drivers[bit] for word in words for bit in word if bit in drivers))

    def _check_for_loops(self) -> None:
        """A word may feed itself, as a vector of carries does, as long as no bit does.

        So the loops that Yosys has found are cut into bits, which must then have an order.
        """
        for node in [node for node in self._nodes if node in self._netlist.on_loops]:
            self._split(node, [slice(low, low + 1) for low in range(len(node.output))])
        try:
            TopologicalSorter({x: self._sources(x.operands) for x in self._nodes}).prepare()
        except CycleError as error:
            nodes: list[Node] = error.args[1]
            on_loop = set(join(node.output for node in nodes))
            nets = [net for net, source in self._resolved.items() if source in on_loop]
            raise self._loop_error(nets, nodes) from None

    def _loop_error(self, nets: Sequence[Bit], nodes: Sequence[Node]) -> CompileError:
        netlist = self._netlist
        named = [net for net in nets if net in netlist.labels]
        places = [x.place for x in nodes] or [netlist.labels[net][1] for net in named]
        names = list(dict.fromkeys(map(netlist.describe, named)))[:5]
        through = ", ".join(names) or "this logic"
        place = min(places, default=netlist.place)
        only_selects = nodes and all(node.op in ("select", "choose") for node in nodes)
        if only_selects and set(nodes).isdisjoint(self._sources(x.operands[0] for x in nodes)):
            latch = LATCH.replace("{}", names[0] if names else through)
            return place.error(f"{latch} (as it stands, it is a combinational loop)")
        return place.error(f"a combinational loop runs through {through}; break it with a register")

    def _check_loads(self) -> None:
        """Hardware follows a value while it is being loaded, and a simulator only samples it."""
        for register in filter(lambda x: x.load, self.registers):
            load = self.resolve(register.load)
            sources = load + join(join(node.operands) for node in self.nodes_for([load]))
            if any(
                self._states[x].next != self._states[x].state for x in sources if x in self._states
            ):
                raise register.place.error(
                    "this register loads another's value asynchronously, which a simulator and "
                    "hardware do differently; load it on the clock edge"
                )

    def _warn_of_undriven(self) -> None:
        netlist = self._netlist
        for net in self._undriven.values():
            place = netlist.labels[net][1] if net in netlist.labels else netlist.place
            name = netlist.describe(net)
            netlist.warnings.append(Message(place, f"nothing drives {name}, so it is x"))

    def _split(self, node: Node, parts: Sequence[slice]) -> None:
        if len(parts) == 1 or (node.op not in _SHARED_OPERANDS and node.op not in _CARRYING):
            return
        del self._nodes[node]
        for part in parts:
            if node.op in _CARRYING:
                operands = tuple(word[: part.stop] for word in node.operands)
                output = self._netlist.nets(part.start) + node.output[part]
            else:
                shared = _SHARED_OPERANDS[node.op]
                operands = node.operands[:shared] + tuple(x[part] for x in node.operands[shared:])
                output = node.output[part]
            piece = replace(node, operands=operands, output=output)
            self._netlist.insert(piece)
            self._nodes[piece] = None

    def fit_to_compiler(self, secret_inputs: Signal) -> None:
        """The compiler's words are secret as a whole, and no wider than `MAX_WIDTH`.

        So a word is split where it holds a public counter beside secret data, for example.
        """
        secret = self._find_secrets(secret_inputs)

        def parts(word: Signal, mask: Signal | None = None) -> list[slice]:
            return runs(
                (bit in secret, position // MAX_WIDTH, mask and mask[position])
                for position, bit in enumerate(word)
            )

        for node in list(self._nodes):
            if node.op in _SHARED_OPERANDS and len(node.output) > 1:
                self._split(
                    node, parts(node.output, node.operands[0] if node.op == "blend" else ())
                )
        self.registers = [
            replace(x, state=x.state[part], next=x.next[part], initial=x.initial[part])
            for x in self.registers
            for part in parts(x.state)
        ]

    def _find_secrets(self, secret_inputs: Signal) -> set[Bit]:
        readers: defaultdict[Bit | Node, list[Bit | Node]] = defaultdict(list)
        for node in self._nodes:
            shared = _SHARED_OPERANDS.get(node.op, len(node.operands))
            for word in node.operands[shared:]:
                for bit, result in zip(word, node.output, strict=True):
                    if bit > ONE:
                        readers[bit].append(result)
            if shared:
                readers[node] += node.output
                for bit in join(node.operands[:shared]):
                    readers[bit].append(node)
        for register in self.registers:
            for bit, state in zip(register.next, register.state, strict=True):
                readers[bit].append(state)
        reached: set[Bit | Node] = set()
        wanted: list[Bit | Node] = list(secret_inputs)
        while wanted:
            if (item := wanted.pop()) not in reached:
                reached.add(item)
                wanted += readers.get(item, ())
        return {item for item in reached if isinstance(item, int)}

    def nodes_for(self, words: Iterable[Signal]) -> list[Node]:
        """What these words need within one cycle, each node after those that it reads."""
        order: list[Node] = []
        seen: set[Node] = set()
        stack = [(node, False) for node in reversed(self._sources(words))]
        while stack:
            node, is_ready = stack.pop()
            if is_ready:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                stack += [(source, False) for source in reversed(self._sources(node.operands))]
        return order
