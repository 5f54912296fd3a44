"""Finds half and full adders: an XOR and a majority of the same two or three vertices.

Most show in the truth tables of small cuts, whatever gates they are made of. The carries of a
look-ahead adder do not. Simulation suggests those, and `proofs` decides.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import product
from operator import xor

from scytale.frontends.netlist.recovery.graph import FALSE, TRUE, Graph, Kind, Literal
from scytale.frontends.netlist.recovery.look_ahead import CarrySearch
from scytale.frontends.netlist.recovery.words import Adder, majority

_Leaves = tuple[int, ...]
_Cuts = dict[_Leaves, int]
"""A vertex's truth table, of eight rows, over each set of leaves."""

_VARIABLES = (0xAA, 0xCC, 0xF0)
_MAX_CUTS = 12
_HASH_BITS = 96
# More vertices than this that simulate alike are nearly constant, and no carries.
_MAX_LOOKALIKES = 8


def _list_majorities() -> Iterator[tuple[tuple[int, int], tuple[int, ...]]]:
    """By the number of leaves and the table: which inputs are negated."""
    for signs in product((0, 1), repeat=3):
        for tables in (_VARIABLES, (*_VARIABLES[:2], 0)):
            inputs = (table ^ 0xFF * sign for table, sign in zip(tables, signs, strict=True))
            yield (3 if tables[2] else 2, majority(*inputs)), signs


_MAJORITIES = dict(_list_majorities())
_SIGNS = list(product((0,), (0, 1), (0, 1)))
_XORS = {(2, 0x66): 0, (2, 0x99): 1, (3, 0x96): 0, (3, 0x69): 1}


def find_adders(graph: Graph) -> dict[int, list[Adder]]:
    """By the vertex of their carry, with the full adders first."""
    readers = graph.count_readers()
    xors: defaultdict[_Leaves, list[Literal]] = defaultdict(list)
    majorities: list[tuple[int, _Leaves, tuple[int, ...]]] = []
    for vertex, cuts in _list_cuts(graph, readers):
        for leaves, table in cuts.items():
            if (key := (len(leaves), table)) in _XORS:
                xors[leaves].append(2 * vertex + _XORS[key])
            elif key in _MAJORITIES:
                majorities.append((vertex, leaves, _MAJORITIES[key]))

    known = {vertex for vertex, leaves, _ in majorities if leaves in xors}
    lacking = [
        leaves for vertex, leaves, _ in majorities if len(leaves) == 3 and vertex not in known
    ]
    xors |= _find_regrouped(graph, readers, lacking)

    adders: defaultdict[int, list[Adder]] = defaultdict(list)
    chained = {vertex for vertex, leaves, _ in majorities if len(leaves) == 3 or leaves in xors}
    for vertex, leaves, signs in majorities:
        inputs = _sign(leaves, signs)
        if leaves in xors:
            adders[vertex] += (Adder(inputs, x ^ sum(signs) & 1, 2 * vertex) for x in xors[leaves])
        elif len(leaves) == 3 and not chained.isdisjoint(leaves):
            # It is in a chain of carries whose low sums are not wanted.
            adders[vertex].append(Adder(inputs, None, 2 * vertex))
    for _, leaves, _ in majorities:
        xors.pop(leaves, None)
    for adder in _find_look_ahead(graph, readers, xors, known):
        adders[adder.carry >> 1].append(adder.negated() if adder.carry & 1 else adder)
    for found in adders.values():
        found.sort(key=lambda adder: (adder.sum is None, adder.inputs[2] <= TRUE))
    return dict(adders)


def _sign(leaves: _Leaves, signs: Sequence[int]) -> tuple[Literal, ...]:
    return tuple(2 * leaf + sign for leaf, sign in zip((*leaves, FALSE), signs, strict=False))


@cache
def _spread(table: int, places: tuple[int, ...]) -> int:
    """The same function, with its variables moved to these places."""
    rows = (sum((row >> to & 1) << at for at, to in enumerate(places)) for row in range(8))
    return sum((table >> old & 1) << new for new, old in enumerate(rows))


def _list_cuts(graph: Graph, readers: Sequence[int]) -> Iterator[tuple[int, _Cuts]]:
    known: dict[int, _Cuts] = {}
    for vertex, kind in enumerate(graph.kinds):
        cuts: _Cuts = {}
        if readers[vertex] and graph.is_gate(vertex):
            lhs, rhs = graph.operands[vertex]
            for (left, first), (right, second) in product(
                *(known[x >> 1].items() for x in (lhs, rhs))
            ):
                if len(union := {*left, *right}) > 3 or len(cuts) == _MAX_CUTS:
                    continue
                leaves = tuple(sorted(union))
                a = _spread(first, tuple(map(leaves.index, left))) ^ 0xFF * (lhs & 1)
                b = _spread(second, tuple(map(leaves.index, right))) ^ 0xFF * (rhs & 1)
                cuts.setdefault(leaves, a & b if kind is Kind.AND else a ^ b)
            yield vertex, cuts
        known[vertex] = {(vertex,): _VARIABLES[0], **cuts}


def _find_regrouped(
    graph: Graph, readers: Sequence[int], wanted: Sequence[_Leaves]
) -> dict[_Leaves, list[Literal]]:
    """Synthesis regroups XORs, so a sum may be made of its leaves' operands and not of them."""
    generator = random.Random(0)
    hashes: list[int] = []
    by_hash: dict[int, list[Literal]] = {}
    for vertex, (kind, operands) in enumerate(zip(graph.kinds, graph.operands, strict=True)):
        if kind is not Kind.XOR:
            hashes.append(generator.getrandbits(_HASH_BITS))
            continue
        hashes.append(hashes[operands[0] >> 1] ^ hashes[operands[1] >> 1])
        if readers[vertex]:
            by_hash.setdefault(hashes[vertex], []).append(2 * vertex)
    sums = {leaves: reduce(xor, (hashes[leaf] for leaf in leaves)) for leaves in wanted}
    return {leaves: by_hash[key] for leaves, key in sums.items() if key in by_hash}


def _find_look_ahead(
    graph: Graph, readers: Sequence[int], xors: Mapping[_Leaves, Sequence[Literal]], known: set[int]
) -> Iterator[Adder]:
    """`xors` are those with no majority of their own leaves, and `known` are carries already."""
    values = graph.simulate(range(len(graph.kinds)))
    # A carry goes into the next column's XOR, or out of the gates.
    summed = [
        x
        for vertex, kind in enumerate(graph.kinds)
        if kind is Kind.XOR and readers[vertex]
        for x in graph.operands[vertex]
    ]
    lookalikes: defaultdict[int, list[Literal]] = defaultdict(list)
    for vertex in sorted({literal >> 1 for literal in (*summed, *graph.results.values())} - known):
        for literal in (2 * vertex, 2 * vertex + 1) if graph.is_gate(vertex) else ():
            lookalikes[values[literal]].append(literal)

    search = CarrySearch(graph)
    for leaves, sums in xors.items():
        a, b, c = _sign(leaves, (0, 0, 0))
        for signs in _SIGNS:
            inputs = a, b + signs[1], c + signs[2]
            carries = lookalikes.get(majority(values[a], values[inputs[1]], values[inputs[2]]), [])
            for carry in carries if len(carries) <= _MAX_LOOKALIKES else ():
                if cut := search.find_cut(inputs, carry):
                    yield from (Adder(inputs, x ^ sum(signs) & 1, carry, cut) for x in sums)
