"""Gives Clash's ports the shapes and names that they have in Haskell.

Clash makes a port of each element of a vector and each field of a tuple, and its first and last
assignments put them together. Here a vector becomes an array again. Fields stay apart, so a vector
of tuples is one array for each field.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from scytale.frontends.netlist.netlist import Port
from scytale.frontends.netlist.ports import stack

_PIECE = re.compile(r".+_[0-9]+")
_GATHERING = re.compile(r"assign [\w$]+ = ('?\{[^;]*);")
_TOKEN = re.compile(r"'?\{|\}|[\w$:]+\(|[^\s,){}]+")
_SCATTERING = re.compile(r"assign ([\w$]+) = (?:[\w$:]+\()*([\w$]+)(\[[0-9]+\]|\.\w+)\)*;")
_CONTROL = re.compile(r"input .* ([\w$]+) +// (clock|reset|enable)")
_MADE_UP = re.compile(r"c\$.*|r_.*|_\$.*|(eta|ds|w)[0-9B_]*")
_CONSTRAINT = "$d"
_VARIABLE = re.compile(r"[a-z][\w']*")

Fields = list[Port]


def regroup(ports: Sequence[Port], text: str, parameters: Sequence[str]) -> list[Port]:
    """`text` is Clash's SystemVerilog, and `parameters` the patterns in the Haskell equation."""
    arguments = _gather([port for port in ports if port.is_input], text)
    inputs = _name(arguments, parameters, dict(_CONTROL.findall(text)))
    return inputs + _scatter([port for port in ports if not port.is_input], text)


def _vector(elements: Sequence[Fields]) -> Fields:
    flat = [port for fields in elements for port in fields]
    if len({len(fields) for fields in elements}) != 1:
        return flat
    columns = list(zip(*elements, strict=True))
    name = _stem(elements[0][0].name) if len(columns) == 1 else ""
    arrays = [stack(name or column[0].name, column) for column in columns]
    return [array for array in arrays if array] if all(arrays) else flat


def _stem(name: str) -> str:
    return name.rpartition("_")[0] if _PIECE.fullmatch(name) else name


def _gather(inputs: Sequence[Port], text: str) -> list[Fields]:
    """The ports of each Haskell argument, from such as `assign v = '{{v_0_0, v_0_1}, ...}`."""
    positions = {port.name: position for position, port in enumerate(inputs)}
    arguments = {position: [port] for position, port in enumerate(inputs)}
    pieces = {name for name in positions if _PIECE.fullmatch(name)}
    for expression in _GATHERING.findall(text):
        tokens = [token for token in _TOKEN.findall(expression) if not token.endswith("(")]
        names = [token for token in tokens if token not in ("'{", "{", "}")]
        if not names or not pieces.issuperset(names):
            continue
        first = positions[names[0]]
        if [positions[name] for name in names] != list(range(first, first + len(names))):
            continue
        pieces -= set(names)
        open_braces: list[tuple[str, list[Fields]]] = [("", [])]
        for token in tokens:
            if token.endswith("{"):
                open_braces.append((token, []))
            elif token == "}":
                brace, items = open_braces.pop()
                open_braces[-1][1].append(_vector(items) if brace == "'{" else _tuple(items))
            else:
                open_braces[-1][1].append(arguments.pop(positions[token]))
        arguments[first] = _tuple(open_braces[0][1])
    return [arguments[position] for position in sorted(arguments)]


def _tuple(items: Sequence[Fields]) -> Fields:
    return [port for fields in items for port in fields]


def _scatter(outputs: Sequence[Port], text: str) -> Fields:
    """The results, from such as `assign result_0 = result[0]`."""
    parents = {
        child: (parent, selector.startswith("["))
        for child, parent, selector in _SCATTERING.findall(text)
        if child.startswith(f"{parent}_") and _PIECE.fullmatch(child)
    }

    def ancestors(name: str) -> list[tuple[str, bool]]:
        return [*ancestors(parents[name][0]), parents[name]] if name in parents else []

    def build(members: Sequence[tuple[Port, list[tuple[str, bool]]]], depth: int) -> list[Fields]:
        children: dict[tuple[str, bool] | str, list[tuple[Port, list[tuple[str, bool]]]]] = {}
        for port, path in members:
            children.setdefault(path[depth] if depth < len(path) else port.name, []).append(
                (port, path)
            )
        return [
            [group[0][0]]
            if isinstance(key, str)
            else (_vector if key[1] else _tuple)(build(group, depth + 1))
            for key, group in children.items()
        ]

    return _tuple(build([(port, ancestors(port.name)) for port in outputs], 0))


def _name(arguments: list[Fields], parameters: Sequence[str], controls: dict[str, str]) -> Fields:
    """GHC often loses an argument's name. A hidden reset or enable never had one."""
    written = [fields for fields in arguments if _CONSTRAINT not in fields[0].name]
    for fields, pattern in zip(written, parameters, strict=False):
        names = _VARIABLE.findall(pattern)
        if len(parameters) > len(written) or not _MADE_UP.fullmatch(fields[0].name):
            continue
        if len(names) == 1 < len(fields):
            names = [f"{names[0]}_{number}" for number in range(len(fields))]
        if len(names) == len(fields):
            fields[:] = [replace(x, name=name) for x, name in zip(fields, names, strict=True)]
    return [
        replace(port, name=controls.get(port.name, port.name))
        if _MADE_UP.fullmatch(port.name)
        else port
        for port in _tuple(arguments)
    ]
