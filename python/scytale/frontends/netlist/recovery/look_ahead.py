"""Finds where the carry of a look-ahead adder can be proved: where it meets the carry before."""

import heapq
from collections.abc import Sequence

from scytale.frontends.netlist.recovery.graph import Graph, Literal
from scytale.frontends.netlist.recovery.proofs import prove_majority
from scytale.frontends.netlist.recovery.words import majority

_MAX_CARRY_GATES = 2_000
# A synthesis tool may have rebuilt this many levels of what two carries share.
_MAX_SHARED_LEVELS = 2
# What a guess may cost, in vertices visited: all that fail together take time linear in the graph.
_PATIENCE, _PATIENCE_PER_VERTEX, _FAILED_PROOF = 200_000, 10, 20_000


class CarrySearch:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._patience = _PATIENCE + _PATIENCE_PER_VERTEX * len(graph.kinds)

    def find_cut(self, inputs: Sequence[Literal], carry: Literal) -> tuple[int, ...]:
        """Vertices over which `carry` is the majority of the inputs; or none."""
        graph, before = self._graph, self._patience
        vertices = {literal >> 1 for literal in inputs} - {0}
        for depth in range(_MAX_SHARED_LEVELS + 1):
            for carry_in in sorted(filter(graph.is_gate, vertices - {carry >> 1}), reverse=True):
                cut = self._find_shared(carry >> 1, carry_in, vertices - {carry_in}, depth)
                if not cut:
                    continue
                values = graph.simulate([*cut, *graph.list_cone([carry, *inputs], cut)], cut)
                if values[carry] != majority(*(values[x] for x in inputs)):
                    continue
                ordered = tuple(sorted(cut, key=self._get_column, reverse=True))
                if prove_majority(graph, inputs, carry, ordered):
                    self._patience = before
                    return ordered
                self._patience -= _FAILED_PROOF
        return ()

    def _find_shared(self, carry: int, carry_in: int, operands: set[int], depth: int) -> set[int]:
        """Walks back from two carries until they meet, and then `depth` gates further."""
        graph = self._graph
        # A bit for each carry that reaches a vertex, and how many shared gates are above it.
        reached = {carry: (1, 0), carry_in: (2, 0)}
        waiting, cut = sorted([-carry, -carry_in]), set(operands)
        while waiting:
            self._patience -= 1
            if len(reached) > _MAX_CARRY_GATES or self._patience < 0:
                return set()
            vertex = -heapq.heappop(waiting)
            sides, below = reached[vertex]
            if vertex in operands or not graph.is_gate(vertex) or (sides == 3 and below >= depth):
                cut.add(vertex)
                continue
            for source in (operand >> 1 for operand in graph.operands[vertex]):
                if source not in reached:
                    heapq.heappush(waiting, -source)
                others, deepest = reached.get(source, (0, 0))
                reached[source] = (others | sides, max(deepest, below + (sides == 3)))
        return cut

    def _get_column(self, vertex: int) -> tuple[int, int]:
        """A diagram is small only if the two signals of a column are neighbours in its order."""
        if self._graph.is_gate(vertex):
            return self._graph.operands[vertex][0] >> 1, vertex
        return self._graph.positions[vertex][1], vertex
