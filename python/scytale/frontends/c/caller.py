"""Writes the C function that calls the entry on arguments in globals."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scytale.frontends.c.declarations import Function, Parameter, Token, spell, walk
from scytale.frontends.position import Position
from scytale.values.literals import Value

_IGNORED = {"register", "restrict", "__restrict", "__restrict__"}
_IN_BRACKETS = _IGNORED | {"static", "const", "volatile"}
_LONGEST = 1 << 24


@dataclass(frozen=True)
class Choices:
    """What the flags say of the parameters, by name."""

    secret: set[str]
    shape: Mapping[str, int]
    bind: Mapping[str, Value]


def line_directive(file: str, line: int) -> str:
    return f"#line {line} {_literal(file)}\n"


def write_caller(entry: Function, choices: Choices) -> str:
    globals_, descriptions, arguments = [], [], []
    for number, parameter in enumerate(entry.parameters):
        name, place = parameter.name.text, parameter.name.place
        alias, storage = f"__scytale_type{number}", f"__scytale_storage{number}"
        declaration = f"typedef {_declare(parameter, alias, entry, choices)};"
        if length := choices.shape.get(name):
            if length > _LONGEST:
                raise place.error(f"--shape {name}={length} passes the limit of {_LONGEST:,}")
            declaration += f" __SCYTALE_SHAPED_STORAGE({alias}, {storage}, {length})"
            kind = "__SCYTALE_ARRAY"
        else:
            declaration += f" __SCYTALE_STORAGE({alias}, {storage})"
            kind = f"__SCYTALE_KIND({alias})"
        globals_.append(_at(place, declaration))

        is_secret = int(parameter.is_secret or name in choices.secret)
        description = f"__scytale_parameter(&{storage}, {_literal(name)}, {kind}, {is_secret});"
        descriptions.append(_at(place, description))
        value = choices.bind.get(name)
        if isinstance(value, int) and abs(value) < 1 << 63:
            arguments.append(f"__SCYTALE_PASS_BOUND({alias}, {storage}, {value:d}LL)")
        else:
            arguments.append(f"__SCYTALE_PASS({alias}, {storage})")

    place = entry.name.place
    call = f"({entry.name.text})({', '.join(arguments)})"
    return "".join(
        [
            *globals_,
            _at(place, f"__SCYTALE_RESULT_STORAGE({call})"),
            _at(place, "void __scytale_caller(void) {"),
            _at(place, f"__scytale_entry({_literal(entry.name.text)});"),
            _at(place, f"__SCYTALE_DESCRIBE_RESULT({call})"),
            *descriptions,
            _at(place, f"__SCYTALE_CALL({call}) }}"),
        ]
    )


def _declare(parameter: Parameter, alias: str, entry: Function, choices: Choices) -> str:
    """The parameter's declaration under another name, as a typedef can take it."""
    names = {each.name.text for each in entry.parameters}
    own = parameter.name
    if not own.is_name or len(parameter.declaration) < 2:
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
