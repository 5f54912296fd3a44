"""The order, shapes and signs of ports, which slang's netlist loses and its syntax tree keeps."""

import itertools
import json
import math
import re
from dataclasses import replace
from typing import Any

from scytale.from_netlist.netlist import Netlist, Port, pieces

_TREE = re.compile(r'(?m)^\{\n  "name": "\$root"')
_UNPACKED = re.compile(r"(.*)\$((?:\[-?\d+:-?\d+\])+)")
_ALIAS = re.compile(r"(\d+) [^\[\]]+")
_SIGNED = re.compile(
    r"(logic|bit|reg) signed.*|byte|shortint|int|longint|integer|(struct|union) packed signed.*"
)


def find_tree(log: str) -> Any:
    found = _TREE.search(log)
    return found and json.JSONDecoder(strict=False).raw_decode(log, found.start())[0]


def restore(netlist: Netlist, tree: Any) -> list[str]:
    """Also returns the names of the top module's parameters."""
    aliases: dict[str, str] = {}
    _find_aliases(tree, aliases)
    top = next(x for x in tree["members"] if (x["kind"], x["name"]) == ("Instance", netlist.name))
    members = top["body"]["members"]
    flat = {port.name: port for port in netlist.ports}
    netlist.ports = [
        _with_type(flat.pop(member["name"]), member["type"], aliases)
        for member in members
        if member["kind"] == "Port" and member["name"] in flat
    ]
    netlist.ports += flat.values()
    return [x["name"] for x in members if x["kind"] == "Parameter" and not x["isLocal"]]


def _find_aliases(scope: Any, aliases: dict[str, str]) -> None:
    for member in scope.get("members", ()):
        if member["kind"] == "TypeAlias":
            aliases[str(member["addr"])] = member["target"]
        elif member["kind"] == "TypeParameter":
            aliases[str(member["addr"])] = member["type"]
        body = member.get("body")
        _find_aliases(body if isinstance(body, dict) else member, aliases)


def _with_type(port: Port, type_: str, aliases: dict[str, str]) -> Port:
    """Elements go by rising index. In the flat port, the leftmost one is highest."""
    bounds: list[tuple[int, int]] = []
    while True:
        if unpacked := _UNPACKED.fullmatch(type_):
            type_ = unpacked[1]
            bounds += [(int(a), int(b)) for a, b in re.findall(r"(-?\d+):(-?\d+)", unpacked[2])]
        elif (alias := _ALIAS.fullmatch(type_)) and alias[1] in aliases:
            type_ = aliases[alias[1]]
        else:
            break
    shape = tuple(abs(left - right) + 1 for left, right in bounds)
    stored = pieces(port.bits, len(port.bits) // math.prod(shape))
    from_lowest = (range(right, left + 1) or range(right, left - 1, -1) for left, right in bounds)
    words = [word for _, word in sorted(zip(itertools.product(*from_lowest), stored, strict=True))]
    return replace(port, words=words, shape=shape, kind="si" if _SIGNED.fullmatch(type_) else "ui")
