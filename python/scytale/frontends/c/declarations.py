"""Finds the functions and their parameters in preprocessed C that clang has accepted.

LLVM IR has neither Parasol's attributes, which stock clang ignores, nor the declared length of an
array parameter. A parameter's declaration is only cut out here: clang gives it its meaning.
"""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from scytale.frontends.position import Position

_PROGRAM, _SECRET = "fhe_program", "encrypted"
_LINE_MARKER = re.compile(r'# (\d+) "(.*)"((?: \d)*)')
_TOKEN = re.compile(
    r"""(?:u8|[uUL])?(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\d[\w.']*|[\w$]+"""
    r"|\.\.\.|->|<<|>>|&&|\|\||[<>=!]=|\S"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class Token:
    """A word or a sign; or a bracket, with all that is inside it."""

    text: str
    place: Position
    inside: Sequence["Token"] = ()

    @property
    def is_name(self) -> bool:
        return self.text.replace("$", "_").isidentifier()

    def __str__(self) -> str:
        return self.text + spell(self.inside) + _CLOSERS.get(self.text, "")


@dataclass(frozen=True)
class Parameter:
    name: Token
    declaration: Sequence[Token]
    """Without its attributes."""
    is_secret: bool


@dataclass(frozen=True)
class Function:
    name: Token
    parameters: Sequence[Parameter]
    is_static: bool
    is_inline: bool
    is_marked: bool


@dataclass
class Unit:
    functions: dict[str, Function] = field(default_factory=dict)
    """Those that the user's files define."""
    prototypes: dict[str, Function] = field(default_factory=dict)
    """Those that they declare or define."""
    files: set[str] = field(default_factory=set)
    """The user's files, as clang names them."""


def spell(tokens: Sequence[Token]) -> str:
    return " ".join(map(str, tokens))


def walk(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from walk(token.inside)


def scan(preprocessed: str) -> Unit:
    unit = Unit()
    pending: list[Token] = []
    for token in _read_tokens(preprocessed, unit.files):
        if token.text not in (";", "{"):
            pending.append(token)
            continue
        function = _read_function(pending)
        if function:
            function = merge(function, unit.prototypes.get(function.name.text))
            unit.prototypes[function.name.text] = function
            if token.text == "{":
                unit.functions[function.name.text] = function
        elif token.text == "{":
            pending.append(token)
            continue
        else:
            _refuse_marks(pending)
        pending = []
    return unit


def _read_tokens(text: str, files: set[str]) -> list[Token]:
    """Those outside system headers."""
    levels: list[list[Token]] = [[]]
    file, line, is_users = "", 0, False
    for source in text.split("\n"):
        line += 1
        if marker := _LINE_MARKER.fullmatch(source):
            file = os.fsdecode(codecs.escape_decode(os.fsencode(marker[2]))[0])
            line, is_users = int(marker[1]) - 1, "3" not in marker[3]
        elif is_users and source.strip() and not source.lstrip().startswith("#"):
            files.add(file)
            for found in _TOKEN.finditer(source):
                if found[0] in _CLOSERS.values():
                    levels = levels[:-1] or levels
                    continue
                inside: list[Token] = []
                place = Position(file.removeprefix("./"), line, found.start() + 1)
                levels[-1].append(Token(found[0], place, inside))
                if found[0] in _CLOSERS:
                    levels.append(inside)
    return levels[0]


def _take_attributes(tokens: Sequence[Token]) -> tuple[list[Token], list[Token]]:
    """The tokens that are not attributes, and the names in those that are."""
    rest, attributes = [], []
    for before, token in zip([None, *tokens], tokens, strict=False):
        is_standard = token.text == "[" and [each.text for each in token.inside] == ["["]
        if is_standard or (before and before.text == "__attribute__"):
            attributes += [each for each in walk(token.inside) if each.is_name]
        elif token.text != "__attribute__":
            rest.append(token)
    return rest, attributes


def _has(attributes: Sequence[Token], name: str) -> bool:
    return any(attribute.text.strip("_") == name for attribute in attributes)


def _read_function(tokens: Sequence[Token]) -> Function | None:
    rest, attributes = _take_attributes(tokens)
    words = {token.text for token in rest}
    if len(rest) < 2 or rest[-1].text != "(" or not rest[-2].is_name or words & {"=", "typedef"}:
        return None
    groups: list[list[Token]] = [[]]
    for token in rest[-1].inside:
        if token.text == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    parameters = [_read_parameter(group) for group in groups if spell(group) not in ("", "void")]
    is_inline = bool(words & {"inline", "__inline", "__inline__"})
    return Function(rest[-2], parameters, "static" in words, is_inline, _has(attributes, _PROGRAM))


def _read_parameter(tokens: Sequence[Token]) -> Parameter:
    rest, attributes = _take_attributes(tokens)
    for attribute in attributes:
        # A misspelt mark would leave a secret in the clear.
        if re.search("crypt|secret", attribute.text, re.I) and not _has([attribute], _SECRET):
            raise attribute.place.error(
                f"there is no attribute '{attribute.text}'; write [[clang::{_SECRET}]]"
            )
    return Parameter(_find_name(rest), rest, _has(attributes, _SECRET))


def _find_name(declaration: Sequence[Token]) -> Token:
    """In `int (*rows)[4]` it is inside the parentheses, and otherwise the last word."""
    for token in declaration:
        if token.text == "(" and token.inside and token.inside[0].text == "*":
            return _find_name(token.inside)
    return next((token for token in reversed(declaration) if token.is_name), declaration[-1])


def merge(function: Function, earlier: Function | None) -> Function:
    """A mark on a prototype holds for the definition."""
    if not earlier:
        return function
    secrets = {number for number, each in enumerate(earlier.parameters) if each.is_secret}
    return Function(
        function.name,
        [
            replace(each, is_secret=each.is_secret or number in secrets)
            for number, each in enumerate(function.parameters)
        ],
        function.is_static or earlier.is_static,
        function.is_inline,
        function.is_marked or earlier.is_marked,
    )


def _refuse_marks(tokens: Sequence[Token]) -> None:
    """Ignoring a mark on a type, a field or a global would leave a secret in the clear."""
    rest, attributes = _take_attributes(tokens)
    for attribute in attributes:
        if _has([attribute], _SECRET):
            raise attribute.place.error(
                "only a function's parameter can be marked as encrypted; move the mark there"
            )
    for token in rest:
        if token.text == "{":
            _refuse_marks(token.inside)
