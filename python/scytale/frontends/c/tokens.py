"""Cuts the user's part of preprocessed C or C++ into tokens, nested by their brackets."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scytale.frontends.position import Position

HLS_TOP = "#pragma hls_top"
"""The text of the one directive that is kept."""

_LINE_MARKER = re.compile(r'# (\d+) "(.*)"((?: \d)*)')
_HLS_TOP = re.compile(r"\s*#\s*pragma\s+(hls_top|hls_design\s+top)\b")
_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_NUMBER = r"\d[\w.']*"
# The other branches step over what could be taken for the start of a raw string.
_RAW_STRING = re.compile(rf'\b(?:u8|[uUL])?R"([^(\s]*)\((?s:.*?)\)\1"|{_LITERAL}|\b{_NUMBER}')
_TOKEN = re.compile(
    rf"(?:u8|[uUL])?(?:{_LITERAL})|{_NUMBER}|[\w$]+|\.\.\.|::|->|<<|>>|&&|\|\||[<>=!]=|\S"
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


@dataclass
class Files:
    """Those that a unit includes, as clang names them."""

    users: set[str] = field(default_factory=set)
    system: set[str] = field(default_factory=set)


def spell(tokens: Sequence[Token]) -> str:
    return " ".join(map(str, tokens))


def walk(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from walk(token.inside)


def outside_angles(tokens: Sequence[Token]) -> list[int]:
    """The positions of the tokens that are no part of a template's `<...>`.

    Only a compiler can tell those from comparisons. A `<` counts if it follows a name and a `>`
    closes it.
    """
    kept: list[int] = []
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if token.text == "<" and position and tokens[position - 1].is_name:
            opened.append(len(kept))
        kept.append(position)
        for _ in range({">": 1, ">>": 2}.get(token.text, 0)):
            if opened:
                del kept[opened.pop() :]
    return kept


def split_commas(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    commas = [position for position in outside_angles(tokens) if tokens[position].text == ","]
    edges = zip([-1, *commas], [*commas, len(tokens)], strict=True)
    return [tokens[before + 1 : end] for before, end in edges]


def read_tokens(preprocessed: str) -> tuple[list[Token], Files]:
    """Those outside system headers."""
    levels: list[list[Token]] = [[]]
    files = Files()
    for start, source in _list_users_lines(preprocessed, files):
        if _HLS_TOP.match(source):
            levels[-1].append(Token(HLS_TOP, start._replace(column=1)))
        if source.lstrip().startswith("#"):
            continue
        for found in _TOKEN.finditer(source):
            if found[0] in _CLOSERS.values():
                levels = levels[:-1] or levels
                continue
            inside: list[Token] = []
            levels[-1].append(Token(found[0], start._replace(column=found.start() + 1), inside))
            if found[0] in _CLOSERS:
                levels.append(inside)
    return levels[0], files


def _list_users_lines(text: str, files: Files) -> Iterator[tuple[Position, str]]:
    if 'R"' in text:
        text = _RAW_STRING.sub(
            lambda found: found[0] if found[1] is None else '""' + "\n" * found[0].count("\n"), text
        )
    file, line, is_users = "", 0, False
    for source in text.split("\n"):
        line += 1
        if marker := _LINE_MARKER.fullmatch(source):
            file = os.fsdecode(codecs.escape_decode(os.fsencode(marker[2]))[0])
            line, is_users = int(marker[1]) - 1, "3" not in marker[3]
            if not is_users:
                files.system.add(file)
        elif is_users and source.strip():
            files.users.add(file)
            yield Position(file.removeprefix("./"), line), source
