"""Ordered binary decision diagrams of a few gates, which are equal just if their functions are."""

from collections.abc import Collection, Sequence

from scytale.frontends.netlist.recovery.graph import Graph, Kind, Literal

Diagram = int
"""0 and 1 are the constants."""

_MAX_STEPS = 30_000
# `choose` recurses once for each variable.
MAX_VARIABLES = 600


class TooLargeError(Exception):
    pass


class Diagrams:
    """Gives literals as functions of the vertices of a cut, and of any other inputs they have."""

    def __init__(self, graph: Graph, cut: Collection[int]) -> None:
        self._graph = graph
        self._nodes = [(MAX_VARIABLES, 0, 0), (MAX_VARIABLES, 1, 1)]
        self._numbers: dict[tuple[int, Diagram, Diagram], Diagram] = {}
        self._chosen: dict[tuple[Diagram, Diagram, Diagram], Diagram] = {}
        self._vertices = {0: 0}
        for vertex in filter(None, cut):
            self._add_variable(vertex)

    def of(self, literals: Sequence[Literal]) -> list[Diagram]:
        graph, known = self._graph, self._vertices
        for vertex in graph.list_cone(literals, known):
            if not graph.is_gate(vertex):
                self._add_variable(vertex)
                continue
            lhs, rhs = map(self._read, graph.operands[vertex])
            is_and = graph.kinds[vertex] is Kind.AND
            known[vertex] = self.choose(lhs, rhs, 0) if is_and else self.xor(lhs, rhs)
        return list(map(self._read, literals))

    def xor(self, lhs: Diagram, rhs: Diagram) -> Diagram:
        return self.choose(lhs, self.choose(rhs, 0, 1), rhs)

    def choose(self, condition: Diagram, if_set: Diagram, if_clear: Diagram) -> Diagram:
        if condition <= 1 or if_set == if_clear:
            return if_set if condition else if_clear
        key = (condition, if_set, if_clear)
        if key not in self._chosen:
            if len(self._chosen) > _MAX_STEPS:
                raise TooLargeError
            nodes = [self._nodes[each] for each in key]
            top = min(nodes)[0]
            sides = [
                x[1:] if x[0] == top else (each, each) for each, x in zip(key, nodes, strict=True)
            ]
            high, low = zip(*sides, strict=True)
            self._chosen[key] = self._node(top, self.choose(*high), self.choose(*low))
        return self._chosen[key]

    def _read(self, literal: Literal) -> Diagram:
        diagram = self._vertices[literal >> 1]
        return self.choose(diagram, 0, 1) if literal & 1 else diagram

    def _add_variable(self, vertex: int) -> None:
        if len(self._vertices) >= MAX_VARIABLES:
            raise TooLargeError
        self._vertices[vertex] = self._node(len(self._vertices), 1, 0)

    def _node(self, variable: int, high: Diagram, low: Diagram) -> Diagram:
        if high == low:
            return high
        number = self._numbers.setdefault((variable, high, low), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((variable, high, low))
        return number
