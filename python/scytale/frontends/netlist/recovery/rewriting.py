"""Writes the graph back into the netlist, with words in the place of their gates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial, reduce

from scytale.frontends.netlist.netlist import (
    MAX_WIDTH,
    ONE,
    ZERO,
    Bit,
    Netlist,
    Signal,
    constant,
    resize,
)
from scytale.frontends.netlist.recovery.graph import FALSE, TRUE, Graph, Kind, Literal
from scytale.frontends.netlist.recovery.words import Select, Sum, Word

_Row = tuple[Literal, int, int]
"""What the terms of a row share: a factor, the word that they come from, and its shift."""


class Rewriting:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.homes: dict[int, Word] = {}
        """The word that each replaced vertex is a bit of."""
        self.order: list[int | Word] = []
        """What the roots need, each after all that it reads."""
        self._negated: set[Sum] = set()
        """The sums that are written with every term and output negated."""
        self._nets = {FALSE: ZERO, TRUE: ONE}

    def add(self, words: Sequence[Word]) -> None:
        """Leaves out a word that would read itself, as when its low bits decide its high terms."""
        new = {word for word in words if isinstance(word, Select) or len(word.outputs) <= MAX_WIDTH}
        self.homes |= {x >> 1: word for word in words if word in new for x in word.outputs if x}
        while on_cycles := self._sort():
            self.homes = {x: word for x, word in self.homes.items() if word not in on_cycles}
        for item in self.order:
            if isinstance(item, Sum) and item in new:
                self._orient(item)

    def _list_sources(self, item: int | Word) -> Iterator[int | Word]:
        if not isinstance(item, int):
            return (literal >> 1 for literal in item.inputs)
        if item in self.homes:
            return iter([self.homes[item]])
        return (literal >> 1 for literal in self._graph.operands[item])

    def _sort(self) -> set[Word]:
        """Returns a word from each cycle that it meets."""
        self.order = []
        on_cycles: set[Word] = set()
        is_done: dict[int | Word, bool] = {}
        path: list[int | Word] = []
        stack: list[Iterator[int | Word]] = [(literal >> 1 for literal in self._graph.roots)]
        while stack:
            if (source := next(stack[-1], None)) is None:
                stack.pop()
                if path:
                    is_done[path[-1]] = True
                    self.order.append(path.pop())
            elif source not in is_done:
                is_done[source] = False
                path.append(source)
                stack.append(self._list_sources(source))
            elif not is_done[source]:
                on_cycles.add(next(x for x in reversed(path) if not isinstance(x, int)))
        return on_cycles

    def _orient(self, word: Sum) -> None:
        """Adders work the same on negated bits, so the search may have found either form."""
        graph = self._graph
        terms = [x for column in word.terms[:-1] for x in column if x > TRUE]
        is_negated = 2 * sum(map(self._is_plain_term, terms)) < len(terms)
        if is_negated:
            self._negated.add(word)
        outputs = {position: x for position, x in enumerate(word.outputs) if x}
        for position, output in outputs.items():
            graph.plain[output >> 1] = output ^ is_negated
            graph.positions[output >> 1] = outputs[len(word.outputs) - 1] >> 1, position

    def _is_product(self, vertex: int) -> bool:
        return self._graph.kinds[vertex] is Kind.AND and vertex not in self.homes

    def _is_plain_term(self, term: Literal) -> bool:
        return not term & 1 if self._is_product(term >> 1) else self._graph.is_plain(term)

    def apply(self, netlist: Netlist) -> None:
        graph = self._graph
        self._nets |= {2 * vertex: net for vertex, net in graph.nets.items()}
        for item in self.order:
            if isinstance(item, int):
                if graph.is_gate(item) and item not in self.homes:
                    netlist.here = graph.places[item]
                    op = "andi" if graph.kinds[item] is Kind.AND else "xori"
                    lhs, rhs = ((self._net(netlist, x),) for x in graph.operands[item])
                    (self._nets[2 * item],) = netlist.binary(op, lhs, rhs)
                continue
            netlist.here = graph.places[(item.outputs[-1] or 0) >> 1]
            if isinstance(item, Sum):
                nets = self._write_sum(netlist, item)
            else:
                nets = self._write_select(netlist, item)
            for output, net in zip(item.outputs, nets, strict=True):
                if output:
                    self._nets[output ^ (item in self._negated)] = net
        for net, literal in graph.results.items():
            if literal in self._nets or literal ^ 1 in self._nets:
                netlist.wires[net] = self._net(netlist, literal)

    def _net(self, netlist: Netlist, literal: Literal) -> Bit:
        if literal not in self._nets:
            (self._nets[literal],) = netlist.invert((self._nets[literal ^ 1],))
        return self._nets[literal]

    def _write_select(self, netlist: Netlist, word: Select) -> Signal:
        _, conditions, if_set, if_clear = zip(*word.bits, strict=True)
        operands = (conditions[:1], if_set, if_clear)
        return netlist.select(*(tuple(self._net(netlist, x) for x in each) for each in operands))

    def _write_sum(self, netlist: Netlist, word: Sum) -> Signal:
        """As rows: whole words where the terms come from such, and words times one bit."""
        graph, width, is_negated = self._graph, len(word.outputs), word in self._negated
        total = -is_negated
        terms: list[tuple[int, Literal]] = []
        for column, term in ((at, x) for at, literals in enumerate(word.terms) for x in literals):
            if term > TRUE and (
                not self._is_plain_term(term) if column == width - 1 else is_negated
            ):
                total, term = total - (1 << column), term ^ 1
            if term > TRUE:
                terms.append((column, term))
            else:
                total += (-term if is_negated else term) << column

        factors = {
            x: graph.operands[x >> 1] for _, x in terms if self._is_product(x >> 1) and not x & 1
        }
        uses = Counter(factor for pair in factors.values() for factor in pair)
        rows: defaultdict[tuple[_Row, int], dict[int, Literal]] = defaultdict(dict)
        heights: Counter[tuple[_Row, int]] = Counter()
        for column, term in terms:
            bit, factor = sorted(
                factors.get(term, (term, TRUE)), key=lambda x: (x == TRUE, uses[x])
            )
            home, position = graph.positions.get(bit >> 1, (0, column))
            row = (factor, home, column - position)
            rows[row, heights[row, column]][column] = bit
            heights[row, column] += 1

        addends = [constant(total, width)] if total % (1 << width) else []
        for ((factor, _, _), _), bits in rows.items():
            addend = tuple(self._net(netlist, bits.get(column, FALSE)) for column in range(width))
            if factor != TRUE:
                addend = netlist.binary(
                    "muli", addend, resize((self._net(netlist, factor),), width)
                )
            addends.append(addend)
        return reduce(partial(netlist.binary, "addi"), addends or [constant(0, width)])
