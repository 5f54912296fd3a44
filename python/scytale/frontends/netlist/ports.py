"""Gathers ports named `a[0]`, `a[1]`, ... into words, and words into arrays."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from scytale.frontends.netlist.netlist import MAX_PORT_WIDTH, ZERO, Netlist, Port

_INDEXED = re.compile(r"(.+)\[(-?[0-9]{1,9})\]")


def group_ports(netlist: Netlist) -> None:
    """A group stands where its first member did. Its lowest index is bit 0, or element 0."""

    def word(name: str, members: dict[int, Port]) -> Port | None:
        indices = range(min(members), max(members) + 1)
        if len(indices) > MAX_PORT_WIDTH or any(len(port.bits) != 1 for port in members.values()):
            return None
        first = members[indices[0]]
        bits = [
            members[i].bits[0] if i in members else netlist.nets(1)[0] if first.is_input else ZERO
            for i in indices
        ]
        return replace(first, name=name, words=[tuple(bits)])

    ports = _group(netlist.ports, word)
    while (arrays := _group(ports, _array)) != ports:
        ports = arrays
    netlist.ports = ports


def _array(name: str, members: dict[int, Port]) -> Port | None:
    indices = sorted(members)
    if indices[-1] - indices[0] >= len(indices):
        return None
    return stack(name, [members[index] for index in indices])


def stack(name: str, rows: Sequence[Port]) -> Port | None:
    """One array of these ports, if they are alike."""
    if len({(row.shape, row.kind, len(row.words[0])) for row in rows}) != 1:
        return None
    words = [word for row in rows for word in row.words]
    return replace(rows[0], name=name, words=words, shape=(len(rows), *rows[0].shape))


def _group(
    ports: Sequence[Port], merge: Callable[[str, dict[int, Port]], Port | None]
) -> list[Port]:
    groups: dict[tuple[str, bool] | int, dict[int, Port]] = {}
    for position, port in enumerate(ports):
        found = _INDEXED.fullmatch(port.name)
        if found and int(found[2]) not in groups.setdefault((found[1], port.is_input), {}):
            groups[found[1], port.is_input][int(found[2])] = port
        else:
            groups[position] = {0: port}
    grouped: list[Port] = []
    for key, members in groups.items():
        merged = merge(key[0], members) if isinstance(key, tuple) else None
        grouped += [merged] if merged else members.values()
    return grouped
