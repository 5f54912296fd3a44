"""Chooses the top module, and drops the modules that it does not use, such as test benches."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scytale.frontends.netlist.verilog.tokens import Tokens
from scytale.frontends.position import Position

_PLAIN_NAME = re.compile(r"[A-Za-z_][\w$]*", re.ASCII)
_RENAMED_TOP = "scytale_top"


class Module(NamedTuple):
    name: str
    place: Position
    span: range
    """Its tokens."""
    name_at: int


class Top(NamedTuple):
    name: str
    place: Position
    identifier: str
    """Its name in the text that Yosys reads."""


def keep_top(tokens: Tokens, wanted: str | None, start: Position) -> Top:
    modules = _find_modules(tokens)
    top = _choose(tokens, modules, wanted, start)
    bodies = {module.name: _names(tokens, module.span) for module in modules}
    stops = [0, *(module.span.stop for module in modules)]
    starts = [*(module.span.start for module in modules), len(tokens)]
    used: set[str] = set()
    waiting = {top.name}.union(*(_names(tokens, x) for x in map(range, stops, starts)))
    while waiting := waiting & bodies.keys() - used:
        used |= waiting
        waiting = set().union(*(bodies[name] for name in waiting))
    for module in modules:
        if module.name not in used:
            tokens.replace(module.span.start, module.span.stop)
    if _PLAIN_NAME.fullmatch(top.name):
        return Top(top.name, top.place, top.name)
    # slang reads punctuation in `--top` as a list, or as a library's name.
    tokens.replace(top.name_at, top.name_at + 1, _RENAMED_TOP)
    return Top(top.name, top.place, _RENAMED_TOP)


def _name(token: str) -> str:
    return token.removeprefix("\\").encode("latin-1").decode(errors="replace")


def _names(tokens: Tokens, span: range) -> set[str]:
    return set(map(_name, set(tokens.texts[span.start : span.stop])))


def _find_modules(tokens: Tokens) -> list[Module]:
    """A module that never ends runs to the end of the text, and Yosys reports it."""
    modules = []
    depth = 0
    for index, text in enumerate(tokens.texts):
        if text in ("module", "macromodule") and tokens[index - 1] != "extern":
            if depth == 0:
                at = index + 1 + (tokens[index + 1] in ("automatic", "static"))
                span = range(index, len(tokens))
                modules.append(Module(_name(tokens[at]), tokens.place(index), span, at))
            depth += 1
        elif text == "endmodule" and depth:
            depth -= 1
            if depth == 0:
                stop = index + (3 if tokens[index + 1] == ":" else 1)
                modules[-1] = modules[-1]._replace(span=range(modules[-1].span.start, stop))
    return modules


def _choose(
    tokens: Tokens, modules: Sequence[Module], wanted: str | None, start: Position
) -> Module:
    by_name = {module.name: module for module in modules}
    if not modules:
        raise start.error("there is no module here, in Verilog saved as UTF-8")
    if wanted in by_name:
        return by_name[wanted]
    if wanted:
        problem, candidates = f"there is no module named '{wanted}'", sorted(by_name)
    else:
        marked = [x.name for x in modules if re.search(r"\btop\b", tokens.gaps[x.span.start])]
        candidates = list(by_name) if len(by_name) == 1 else marked or _roots(tokens, modules)
        if len(candidates) == 1:
            return by_name[candidates[0]]
        if "main" in by_name:
            return by_name["main"]
        problem, candidates = "several modules could be the top", candidates or sorted(by_name)
    raise by_name[candidates[0]].place.error(
        f"{problem}; choose one with --entry: {', '.join(candidates)}"
    )


def _roots(tokens: Tokens, modules: Sequence[Module]) -> list[str]:
    """The modules that none instantiates. A test bench, which has no ports, does not count."""
    with_ports = [module for module in modules if _has_ports(tokens, module)]
    used = set()
    for module in with_ports:
        types = {tokens[i] for i in module.span if _is_instance(tokens, i)}
        used |= set(map(_name, types)) - {module.name}
    return list(dict.fromkeys(module.name for module in with_ports if module.name not in used))


def _has_ports(tokens: Tokens, module: Module) -> bool:
    at = module.name_at + 1
    while tokens[at] == "import":
        at = tokens.find(at, ";") + 1
    if tokens[at] == "#":
        at = tokens.skip(at + 1)
    return tokens[at] == "(" and tokens[at + 1] != ")"


def _is_instance(tokens: Tokens, index: int) -> bool:
    """Whether the token is followed as a type is in `adder #(8) sum(...)` or `adder sum(...)`."""
    following = tokens[index + 1]
    if following != "#" and tokens[index + 2] not in ("(", "["):
        return False
    return following == "#" or following[0] == "\\" or bool(_PLAIN_NAME.fullmatch(following))
