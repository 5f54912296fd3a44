"""Proves a recovered word equal to the gates that it replaces, with no trust in the search.

A SAT solver cannot compare two multipliers of any size, but algebra can (Kaufmann, Biere and
Kauers, 2019). Each adder is proved on decision diagrams. Its equation is then weighted by its
column, and all of them must add up to the sum's own.
"""

from collections import Counter
from collections.abc import Sequence

from scytale.frontends.netlist.recovery.diagrams import Diagrams, TooLargeError
from scytale.frontends.netlist.recovery.graph import Graph, Kind, Literal
from scytale.frontends.netlist.recovery.words import Adder, Select, Sum

_MAX_XORS = 1_000


def prove_select(graph: Graph, select: Select) -> bool:
    for bit in select.bits:
        diagrams = Diagrams(graph, {literal >> 1 for literal in bit[1:]})
        output, *inputs = diagrams.of(bit)
        if output != diagrams.choose(*inputs) or bit.condition != select.bits[0].condition:
            return False
    return True


def prove_sum(graph: Graph, word: Sum) -> bool:
    # What is left of `outputs - terms`: a factor for each vertex, where vertex 0 stands for 1.
    rest: Counter[int] = Counter()

    def add(literal: Literal, weight: int) -> None:
        rest[0] += weight * (literal & 1)
        if literal >> 1:
            rest[literal >> 1] += -weight if literal & 1 else weight

    for column, (output, terms) in enumerate(zip(word.outputs, word.terms, strict=True)):
        add(output or 0, 1 << column)
        for term in terms:
            add(term, -1 << column)
    for column, adder in word.adders:
        add(adder.sum or 0, -1 << column)
        add(adder.carry, -2 << column)
        for literal in adder.inputs:
            add(literal, 1 << column)
    modulus = 1 << len(word.outputs)
    for vertex in word.top_xors:
        for literal in (2 * vertex, *graph.operands[vertex]):
            add(literal, modulus // 2)

    # A sum that no gate computes is still a bit. It must be the output of its column.
    unwanted = [column for column, adder in word.adders if adder.sum is None]
    return (
        not any(factor % modulus for factor in rest.values())
        and sorted(unwanted) == [at for at, output in enumerate(word.outputs) if output is None]
        and all(graph.kinds[vertex] is Kind.XOR for vertex in word.top_xors)
        and all(_prove_adder(graph, adder) for _, adder in word.adders)
    )


def _cancel(graph: Graph, literals: Sequence[Literal]) -> bool:
    """Whether their XOR is 0, however its gates are grouped."""
    vertices: set[int] = set()
    is_odd = 0
    for _ in range(_MAX_XORS):
        for literal in literals:
            vertices ^= {literal >> 1} - {0}
            is_odd ^= literal & 1
        if not vertices or graph.kinds[last := max(vertices)] is not Kind.XOR:
            break
        literals = (2 * last, *graph.operands[last])
    return not vertices and not is_odd


def _prove_adder(graph: Graph, adder: Adder) -> bool:
    leaves = {literal >> 1 for literal in adder.inputs}
    if adder.sum is not None and not _cancel(graph, [adder.sum, *adder.inputs]):
        try:
            diagrams = Diagrams(graph, leaves)
            total, a, b, c = diagrams.of([adder.sum, *adder.inputs])
        except TooLargeError:
            return False
        if total != diagrams.xor(diagrams.xor(a, b), c):
            return False
    return prove_majority(graph, adder.inputs, adder.carry, adder.cut or sorted(leaves))


def prove_majority(
    graph: Graph, inputs: Sequence[Literal], carry: Literal, cut: Sequence[int]
) -> bool:
    try:
        diagrams = Diagrams(graph, cut)
        result, a, b, c = diagrams.of([carry, *inputs])
        return result == diagrams.choose(diagrams.xor(a, b), c, a)
    except TooLargeError:
        return False
