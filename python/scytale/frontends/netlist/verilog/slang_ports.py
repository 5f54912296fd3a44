"""The order, shapes and signs of ports, which slang's netlist loses and its syntax tree keeps."""

import itertools
import math
from dataclasses import replace

from scytale.frontends.netlist.netlist import Netlist, Port, pieces
from scytale.frontends.netlist.verilog.syntax_tree import Tree


def restore(netlist: Netlist, tree: Tree) -> list[str]:
    """Also returns the names of the top module's parameters."""
    members = tree.top["body"]["members"]
    flat = {port.name: port for port in netlist.ports}
    netlist.ports = [
        _with_type(flat.pop(member["name"]), member["type"], tree)
        for member in members
        if member["kind"] == "Port" and member["name"] in flat
    ]
    netlist.ports += flat.values()
    return [x["name"] for x in members if x["kind"] == "Parameter" and not x["isLocal"]]


def _with_type(port: Port, type_: str, tree: Tree) -> Port:
    """Elements go by rising index. In the flat port, the leftmost one is highest."""
    bounds, _ = tree.unpack(type_)
    shape = tuple(abs(left - right) + 1 for left, right in bounds)
    stored = pieces(port.bits, len(port.bits) // math.prod(shape))
    from_lowest = (range(right, left + 1) or range(right, left - 1, -1) for left, right in bounds)
    words = [word for _, word in sorted(zip(itertools.product(*from_lowest), stored, strict=True))]
    return replace(port, words=words, shape=shape, kind="si" if tree.is_signed(type_) else "ui")
