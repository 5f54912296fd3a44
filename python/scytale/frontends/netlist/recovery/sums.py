"""Gathers adders into sums.

A sum grows from its last output downward, and its outputs always equal the total of its terms. Each
step undoes one adder: its carry, which is a term, gives way to its inputs in the column below. The
adder's sum either is a term of that column too, and cancels, or becomes that column's output. So
ripple chains, arrays and Wallace trees need no cases of their own.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from scytale.frontends.netlist.recovery.graph import FALSE, TRUE, Graph, Kind, Literal
from scytale.frontends.netlist.recovery.words import Adder, Sum

# Any logic has a few adders by chance, and the mapper does as well with those as gates.
_MIN_ADDERS = 5
# An adder's sum is fewer gates than this above its inputs.
_ADDER_DEPTH = 8
_MAX_LOOSE_SHARE = 1 / 8


def find_sums(graph: Graph, adders: Mapping[int, Sequence[Adder]]) -> list[Sum]:
    search = _Search(graph, adders)
    tops = sorted(search.levels, key=search.levels.__getitem__, reverse=True)
    words = [word for word in map(search.grow, tops) if word]

    # A piece of a tree that is otherwise gates costs more as a sum than it did.
    full = [x for found in adders.values() for x in found if x.sum and x.inputs[2] > TRUE]
    loose = {literal >> 1 for adder in full for literal in (adder.carry, adder.sum or FALSE)}
    loose -= {output >> 1 for word in words for output in word.outputs if output}
    kept = []
    for word in reversed(words):
        terms = [term >> 1 for term in word.inputs if term > TRUE]
        if sum(term in loose for term in terms) <= _MAX_LOOSE_SHARE * len(terms):
            kept.append(word)
        else:
            loose |= {output >> 1 for output in word.outputs if output}
    return kept


def _find_levels(graph: Graph, adders: Mapping[int, Sequence[Adder]]) -> dict[int, int]:
    """A carry is put above its adder's sum, so a chain's last output comes last of all."""
    levels: dict[int, int] = {}
    for start in range(len(graph.kinds)):
        stack = [start]
        while stack:
            vertex = stack[-1]
            sources = [(operand >> 1, 1) for operand in graph.operands[vertex]]
            for adder in adders.get(vertex, ()):
                sources += [(literal >> 1, _ADDER_DEPTH) for literal in adder.inputs]
            levels.setdefault(vertex, 0)
            if missing := [source for source, _ in sources if source not in levels]:
                stack.append(missing[0])
            else:
                levels[stack.pop()] = max((levels[x] + step for x, step in sources), default=0)
    return levels


class _Search:
    def __init__(self, graph: Graph, adders: Mapping[int, Sequence[Adder]]) -> None:
        self._graph, self._adders = graph, adders
        self.levels = _find_levels(graph, adders) if len(adders) >= _MIN_ADDERS else {}
        self._readers = graph.count_readers()
        """A sum's term counts as a reader, and the gates that a sum replaces do not."""
        self._replaced: set[int] = set()
        self._changes: list[tuple[int, int]] = []
        """To `_readers`, so that they can be taken back."""
        self._adds_carries: set[int] = set()
        """The XORs that have a carry among their operands, or another such XOR."""
        for vertex, kind in enumerate(graph.kinds):
            sources = (operand >> 1 for operand in graph.operands[vertex])
            if kind is Kind.XOR and any(x in adders or x in self._adds_carries for x in sources):
                self._adds_carries.add(vertex)

    def grow(self, top: int) -> Sum | None:
        has_sum = any(adder.sum is not None for adder in self._adders.get(top, ()))
        if not self._is_free(top) or not (has_sum or top in self._adds_carries):
            return None
        self._changes.clear()
        # Until it is whole, its columns are listed from the top.
        word = Sum([2 * top], [[]])
        self._replaced.add(top)
        self._add_top_terms(word, top, has_sum)
        while self._add_column(word):
            pass

        if sum(adder.sum is not None for _, adder in word.adders) < _MIN_ADDERS:
            self._replaced -= {output >> 1 for output in word.outputs if output}
            self._take_back(0)
            return None
        last = len(word.outputs) - 1
        adders = [(last - column, adder) for column, adder in word.adders]
        return Sum(word.outputs[::-1], word.terms[::-1], adders, word.top_xors)

    def _is_free(self, vertex: int) -> bool:
        return self._readers[vertex] > 0 and vertex not in self._replaced

    def _is_only_term(self, vertex: int) -> bool:
        return self._readers[vertex] == 1 and vertex not in self._replaced

    def _change(self, vertex: int, step: int) -> None:
        self._readers[vertex] += step
        self._changes.append((vertex, step))

    def _take_back(self, kept: int) -> None:
        while len(self._changes) > kept:
            vertex, step = self._changes.pop()
            self._readers[vertex] -= step

    def _release(self, literals: Sequence[Literal]) -> None:
        waiting = list(literals)
        while waiting:
            vertex = waiting.pop() >> 1
            self._change(vertex, -1)
            is_dead = self._readers[vertex] == 0 and vertex not in self._replaced
            if is_dead and self._graph.is_gate(vertex):
                waiting += self._graph.operands[vertex]

    def _add_top_terms(self, word: Sum, top: int, is_carry: bool) -> None:
        """A term takes over the reading that its XOR did."""
        if is_carry:
            word.terms[0].append(2 * top)
            return
        word.top_xors.append(top)
        for xor in word.top_xors:
            for operand in self._graph.operands[xor]:
                vertex = operand >> 1
                is_inner = vertex in self._adds_carries and vertex not in self._adders
                if is_inner and self._is_only_term(vertex):
                    word.top_xors.append(vertex)
                    self._change(vertex, -1)
                else:
                    word.terms[0].append(operand)

    def _list_adders(self, word: Sum) -> Iterator[tuple[Literal, Adder]]:
        """Each term of the lowest column with each adder that it is the carry of."""
        for term in word.terms[-1]:
            is_output = term == word.outputs[0]
            for adder in (
                self._adders.get(term >> 1, ()) if is_output or self._is_free(term >> 1) else ()
            ):
                yield term, adder.negated() if term & 1 else adder
                # Where carries are dropped, to negate a term is to add 1.
                if len(word.terms) == 1 and not is_output:
                    yield term, adder if term & 1 else adder.negated()

    def _add_column(self, word: Sum) -> bool:
        candidates = list(self._list_adders(word))
        held = {term >> 1 for column in word.terms[-2:] for term in column}
        lasts = [
            (term, adder)
            for term, adder in candidates
            if adder.sum is None or (self._is_free(adder.sum >> 1) and adder.sum >> 1 not in held)
        ]
        if not lasts:
            return False
        upper, terms = Counter(word.terms[-1]), []
        waiting: list[Literal] = []

        def exchange(term: Literal, adder: Adder) -> None:
            for literal in adder.inputs:
                self._change(literal >> 1, 1)
            self._release(self._graph.operands[term >> 1] if term == word.outputs[0] else [term])

        def record(term: Literal, adder: Adder) -> None:
            upper[term] -= 1
            upper[TRUE] += term != adder.carry
            word.adders.append((len(word.terms), adder))
            waiting.extend(adder.inputs)

        # The column's other adders feed the one that gives its output.
        term, last = max(lasts, key=lambda each: self.levels[each[0] >> 1])
        exchange(term, last)
        record(term, last)
        if last.sum is not None and self._is_free(last.sum >> 1):
            self._replaced.add(last.sum >> 1)
            self._release(self._graph.operands[last.sum >> 1])
        # To add 1 to a bit takes no gate: the carry is that bit, and the sum its negation.
        bits = (x for x in upper if x > TRUE and x != word.outputs[0])
        candidates += ((x, Adder((x, TRUE, FALSE), x ^ 1, x)) for x in bits)
        by_sum = {adder.sum: (term, adder) for term, adder in reversed(candidates)}
        while waiting:
            literal, kept = waiting.pop(), len(self._changes)
            if literal in by_sum and upper[by_sum[literal][0]] > 0:
                # A carry may be made from its own sum, so it goes before the readers are counted.
                exchange(*by_sum[literal])
                if self._is_only_term(literal >> 1) or by_sum[literal][0] == literal ^ 1:
                    record(*by_sum[literal])
                    self._release([literal])
                    continue
                self._take_back(kept)
            if literal != FALSE:
                terms.append(literal)
        word.terms[-1:] = list(upper.elements()), terms
        word.outputs.append(last.sum)
        return True
