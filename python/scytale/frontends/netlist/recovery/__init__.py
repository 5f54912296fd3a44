"""Recovers sums and selects from gates, since the mapper does far better with those.

Yosys's `extract_fa` and ABC's `&atree` stop at single adders, or print what they find. Neither
gives the word that a tree of adders computes, and gates that pass through ABC lose their lines.
"""

from collections.abc import Sequence

from scytale.frontends.netlist.netlist import Netlist, Node, Signal
from scytale.frontends.netlist.recovery import proofs
from scytale.frontends.netlist.recovery.adders import find_adders
from scytale.frontends.netlist.recovery.graph import Graph
from scytale.frontends.netlist.recovery.rewriting import Rewriting
from scytale.frontends.netlist.recovery.selects import find_selects
from scytale.frontends.netlist.recovery.sums import find_sums


def recover(netlist: Netlist, nodes: Sequence[Node], roots: Signal) -> bool:
    """Drives `roots` anew, if any word is found. Each node comes after those that it reads."""
    graph = Graph(netlist, nodes, roots)
    rewriting = Rewriting(graph)
    sums = find_sums(graph, find_adders(graph))
    rewriting.add([each for each in sums if proofs.prove_sum(graph, each)])
    selects = find_selects(graph, rewriting.order, rewriting.homes)
    rewriting.add([each for each in selects if proofs.prove_select(graph, each)])
    if rewriting.homes:
        rewriting.apply(netlist)
    return bool(rewriting.homes)
