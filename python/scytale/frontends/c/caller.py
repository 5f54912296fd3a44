"""Writes the function that calls the entry on arguments in globals."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scytale.frontends.c.declarations import Function, Parameter
from scytale.frontends.c.tokens import Token, spell, walk
from scytale.frontends.position import Position
from scytale.values.literals import Value

_IGNORED = {"register", "restrict", "__restrict", "__restrict__"}
_IN_BRACKETS = _IGNORED | {"static", "const", "volatile"}
_LONGEST = 1 << 30


@dataclass(frozen=True)
class Choices:
    """What the flags say of the entry, and of its parameters by name."""

    name: str
    secret: set[str]
    shape: Mapping[str, int]
    bind: Mapping[str, Value]


def line_directive(file: str, line: int) -> str:
    return f"#line {line} {_literal(file)}\n"


def write_c_caller(entry: Function, choices: Choices) -> str:
    globals_, descriptions, arguments = [], [], []
    for number, parameter in enumerate(entry.parameters):
        alias, storage = f"__scytale_type{number}", f"__scytale_storage{number}"
        declaration = f"typedef {_declare(parameter, alias, entry, choices)};"
        if length := _read_shape(parameter, choices):
            declaration += f" __SCYTALE_SHAPED_STORAGE({alias}, {storage}, {length})"
            kind = "__SCYTALE_ARRAY"
        else:
            declaration += f" __SCYTALE_STORAGE({alias}, {storage})"
            kind = f"__SCYTALE_KIND({alias})"
        globals_.append(_at(parameter.name.place, declaration))
        descriptions.append(_describe(parameter, storage, kind, choices))
        if value := _spell_bound(parameter, choices):
            arguments.append(f"__SCYTALE_PASS_BOUND({alias}, {storage}, {value})")
        else:
            arguments.append(f"__SCYTALE_PASS({alias}, {storage})")
    call = f"({entry.name.text})({', '.join(arguments)})"
    return "".join([*globals_, _define_caller(entry, descriptions, call, choices)])


def write_cpp_caller(entry: Function, choices: Choices) -> str:
    """Types are read in the entry's own scope: its namespaces, and a class derived from its own."""
    place, owner = entry.name.place, "::".join(entry.scope.classes)
    aliases, globals_, descriptions, arguments = [], [], [], []
    for number, parameter in enumerate(entry.parameters):
        alias, storage = f"__scytale_type{number}", f"__scytale_storage{number}"
        argument, at = f"__scytale_argument{number}", parameter.name.place
        aliases.append(_at(at, f"typedef {_declare(parameter, alias, entry, choices)};"))
        declared, length = f"__scytale_scope::{alias}", _read_shape(parameter, choices)
        globals_.append(_at(at, f"__SCYTALE_STORAGE({declared}, {length}, {argument}, {storage})"))
        descriptions.append(_describe(parameter, storage, f"{argument}::__kind", choices))
        if value := _spell_bound(parameter, choices):
            arguments.append(f"__SCYTALE_PASS_BOUND({declared}, {argument}, {storage}, {value})")
        else:
            arguments.append(f"{argument}::__pass({storage})")
    callee = f"{owner}::{entry.name.text}" if owner else f"({entry.name.text})"
    if entry.is_method:
        callee = f"{arguments.pop(0)}.{callee}"
    call = f"{callee}({', '.join(arguments)})"
    return "".join(
        [
            *(f"namespace {name} {{\n" for name in entry.scope.namespaces),
            _at(place, f"struct __scytale_scope {owner and f': {owner}'} {{"),
            *aliases,
            "};\n",
            *globals_,
            _define_caller(entry, descriptions, call, choices),
            "}" * len(entry.scope.namespaces),
        ]
    )


def _define_caller(
    entry: Function, descriptions: Sequence[str], call: str, choices: Choices
) -> str:
    place = entry.name.place
    return "".join(
        [
            _at(place, f"__SCYTALE_RESULT_STORAGE(({call}))"),
            _at(place, "__SCYTALE_CALLER {"),
            _at(place, f"__scytale_entry({_literal(choices.name)});"),
            _at(place, f"__SCYTALE_DESCRIBE_RESULT(({call}))"),
            *descriptions,
            _at(place, f"__SCYTALE_CALL(({call})) }}"),
        ]
    )


def _read_shape(parameter: Parameter, choices: Choices) -> int:
    """0 if there is none."""
    name = parameter.name
    length = choices.shape.get(name.text, 0)
    if length > _LONGEST:
        raise name.place.error(f"--shape {name.text}={length} passes the limit of {_LONGEST:,}")
    return length


def _spell_bound(parameter: Parameter, choices: Choices) -> str | None:
    """A bound integer is passed as a constant, so that it can size an array."""
    value = choices.bind.get(parameter.name.text)
    return f"{value:d}LL" if isinstance(value, int) and abs(value) < 1 << 63 else None


def _describe(parameter: Parameter, storage: str, kind: str, choices: Choices) -> str:
    name = parameter.name
    is_secret = int(parameter.is_secret or name.text in choices.secret)
    return _at(
        name.place, f"__scytale_parameter(&{storage}, {_literal(name.text)}, {kind}, {is_secret});"
    )


def _declare(parameter: Parameter, alias: str, entry: Function, choices: Choices) -> str:
    """The parameter's declaration under another name, as a typedef can take it."""
    names = {each.name.text for each in entry.parameters}
    own = parameter.name
    if any(token.text == "..." for token in parameter.declaration):
        raise own.place.error("each parameter of the entry needs a type and a name")
    if any(token.text == "(" for token in parameter.declaration[-1:]):
        raise own.place.error(f"'{own.text}' is a function; the entry takes only data")

    def is_open(length: Sequence[Token]) -> bool:
        return not length or any(token.text in names for token in walk(length))

    def fill_in(tokens: Sequence[Token]) -> list[Token]:
        """Puts in the bound parameters that a length mentions."""
        return [
            replace(token, text=f"{choices.bind[token.text]:d}")
            if isinstance(choices.bind.get(token.text), int)
            else replace(token, inside=fill_in(token.inside))
            for token in tokens
            if token.text not in _IN_BRACKETS
        ]

    def rewrite(tokens: Sequence[Token]) -> str:
        words: list[str] = []
        for token in tokens:
            if token is own:
                words.append(alias)
            elif token.text == "[":
                length = fill_in(token.inside)
                if not is_open(length):
                    words.append(f"[{spell(length)}]")
                elif words[-1] == alias:
                    words[-1] = f"(*{alias})"
                else:
                    raise token.place.error(
                        f"the rows of '{own.text}' need a fixed length; give it with --bind"
                    )
            elif token.text == "(":
                words.append(f"({rewrite(token.inside)})")
            elif token.text not in _IGNORED:
                # What a `void *` points to crosses the interface as bytes.
                words.append("unsigned char" if token.text == "void" else str(token))
        return " ".join(words)

    return rewrite(parameter.declaration)


def _at(place: Position, code: str) -> str:
    """Code that errors and counts will charge to the user's line."""
    return f"{line_directive(str(place.file), place.line)}{' ' * (place.column - 1)}{code}\n"


def _literal(text: str) -> str:
    """A C string."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'
