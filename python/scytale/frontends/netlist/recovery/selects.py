"""Gathers multiplexers with one condition into selects, which can move digits with no bootstrap."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from scytale.frontends.netlist.recovery.graph import FALSE, TRUE, Graph, Kind, Literal
from scytale.frontends.netlist.recovery.words import Multiplexer, Select, Word

# A condition that chooses fewer bits is most likely control logic.
_MIN_BITS = 4


def find_selects(
    graph: Graph, order: Sequence[int | Word], homes: Mapping[int, Word]
) -> Iterator[Select]:
    """`order` has the vertices and the words so far, each after those that it reads."""
    gates = [x for x in order if isinstance(x, int) and graph.is_gate(x) and x not in homes]
    found = {vertex: list(_match(graph, vertex)) for vertex in gates}
    uses = Counter(bit.condition >> 1 for bits in found.values() for bit in bits)
    inner = {x >> 1 for vertex, bits in found.items() if bits for x in graph.operands[vertex]}
    for vertex in gates:
        # A shifter's last bits choose between a bit and 0.
        if not found[vertex] and vertex not in inner and graph.kinds[vertex] is Kind.AND:
            pairs = permutations(graph.operands[vertex])
            found[vertex] = [Multiplexer(2 * vertex, test, bit, FALSE) for test, bit in pairs]

    # Multiplexers with equally many others before them cannot depend on each other.
    ranks: dict[int | Word, int] = {}
    groups: defaultdict[tuple[int, Literal], list[Multiplexer]] = defaultdict(list)
    stored = set(homes)
    for item in order:
        if not isinstance(item, int):
            ranks[item] = max((ranks[x >> 1] for x in item.inputs), default=0)
            continue
        sources = [homes[item]] if item in homes else [x >> 1 for x in graph.operands[item]]
        ranks[item] = max((ranks[source] for source in sources), default=0)
        for bit in found.get(item, ()):
            # The results of gates are in no digits yet, so there is nothing to move.
            is_stored = all(x >> 1 in stored or not graph.is_gate(x >> 1) for x in bit[2:])
            if is_stored and uses[bit.condition >> 1] >= _MIN_BITS:
                ranks[item] = 1 + max(ranks.get(literal >> 1, 0) for literal in bit[1:])
                groups[ranks[item], bit.condition & ~1].append(_normalize(graph, bit))
                stored.add(item)
                break

    kept = [bits for _, bits in sorted(groups.items()) if len(bits) >= _MIN_BITS]
    while len(useful := _keep_untested(graph, order, homes, kept)) < len(kept):
        kept = useful
    return (_line_up(graph, bits) for bits in kept)


def _keep_untested(
    graph: Graph,
    order: Sequence[int | Word],
    homes: Mapping[int, Word],
    groups: Sequence[list[Multiplexer]],
) -> list[list[Multiplexer]]:
    """A select whose result goes to gates saves nothing, since those need its bits bootstrapped."""
    by_output = {bit.output >> 1: bit for bits in groups for bit in bits}
    needed, tested = {literal >> 1 for literal in graph.roots}, set[int]()
    for item in reversed(order):
        if not isinstance(item, int):
            needed.update(literal >> 1 for literal in item.inputs)
        elif item in needed and item not in homes:
            sources = by_output[item][1:] if item in by_output else graph.operands[item]
            needed.update(literal >> 1 for literal in sources)
            if graph.is_gate(item) and item not in by_output:
                tested.update(literal >> 1 for literal in sources)
    return [bits for bits in groups if 2 * sum(x.output >> 1 in tested for x in bits) <= len(bits)]


def _match(graph: Graph, vertex: int) -> Iterator[Multiplexer]:
    def get_operands(literal: Literal, kind: Kind) -> Iterator[tuple[Literal, ...]]:
        return permutations(
            graph.operands[literal >> 1] if graph.kinds[literal >> 1] is kind else (), 2
        )

    is_xor = graph.kinds[vertex] is Kind.XOR
    lhs, rhs = graph.operands[vertex]
    # (s & a) | (~s & b), or the same with ^
    if is_xor or lhs & rhs & 1:
        for test, if_set in get_operands(lhs, Kind.AND):
            for other, if_clear in get_operands(rhs, Kind.AND):
                if other == test ^ 1:
                    yield Multiplexer(2 * vertex + (not is_xor), test, if_set, if_clear)
    # b ^ (s & (a ^ b)), which has only one AND
    for if_clear, change in permutations((lhs, rhs)) if is_xor else ():
        for test, difference in get_operands(change, Kind.AND):
            for same, if_set in get_operands(difference, Kind.XOR):
                if same == if_clear:
                    yield Multiplexer(2 * vertex, test, if_set ^ difference & 1, if_clear)


def _normalize(graph: Graph, bit: Multiplexer) -> Multiplexer:
    """Takes the inverters from its inputs, as far as that can be done."""
    output, condition, if_set, if_clear = bit
    if condition & 1:
        if_set, if_clear = if_clear, if_set
    flip = not graph.is_plain(if_clear if if_clear > TRUE else if_set)
    graph.plain[output >> 1] = output ^ flip
    return Multiplexer(output ^ flip, condition & ~1, if_set ^ flip, if_clear ^ flip)


def _line_up(graph: Graph, bits: list[Multiplexer]) -> Select:
    """Puts the bits in the order that they have in the words that they come from."""
    is_clear_whole = sum(x.if_clear > TRUE for x in bits) >= sum(x.if_set > TRUE for x in bits)

    def get_position(bit: Multiplexer) -> tuple[int, int]:
        return graph.positions.get((bit.if_clear if is_clear_whole else bit.if_set) >> 1, (0, 0))

    bits.sort(key=get_position)
    for position, bit in enumerate(bits):
        graph.positions[bit.output >> 1] = bits[0].output >> 1, position
    return Select(bits)
