"""Preprocessed Verilog as a list of tokens that can be edited, and that know their source lines.

No edit adds or removes a line. So a row of the text that Yosys reads is a row of the preprocessor's
output, and one table gives its place in the user's files.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from scytale.frontends.position import Position

_STRING = r'"(?:[^"\\\n]|\\[\s\S])*"'
_PIECE = re.compile(
    rf"""(?P<space>\s+)
    |(?P<comment>/\*[\s\S]*?\*/|//.*|\xef\xbb\xbf)
    |(?P<unclosed>/\*)
    |(?P<attribute>\(\*(?!\s*\))(?:{_STRING}|[^"])*?\*\))
    |(?P<directive>`(?:file_push|file_pop|file_notfound|line)\b.*)
    |{_STRING}|\\\S+|[0-9][\w.]*|'[sS]?[bodhBODH][\w?]+|[`\w$]+|::|.""",
    re.VERBOSE | re.ASCII,
)
_TRANSLATE = re.compile(r"\W*(?:synopsys|synthesis|pragma)\s+translate_(on|off)\b")
_LINE = re.compile(r'`line\s+([0-9]{1,9})\s+"(.*)"')
# The other attributes mean nothing to a simulator, and some make Yosys compute something else.
_KEPT_ATTRIBUTE = re.compile(r"(?:^|,)\s*((?:top|blackbox|init)\b[^,]*)")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Tokens:
    """`text` is the output of Yosys's preprocessor, decoded as Latin-1.

    `original` gives the user's path for a file that it names. Comments are dropped, and with them
    Yosys's pragmas. Only `for_synthesis` leaves out what stands between `translate_off` and `_on`.
    """

    def __init__(self, text: str, original: Callable[[str], Path], for_synthesis: bool) -> None:
        self.texts: list[str] = []
        self.gaps: list[str] = []
        """What stands before each token: white space, and attributes."""
        self.rows: list[int] = []
        self.starts: list[int] = []
        """The first token of each file that the user named."""
        self._original = original
        self._places = [Position(Path(), 1)]
        self._includers: list[Position] = []
        self._next = Position(Path(), 1)
        gap, is_off = "", False
        for found in _PIECE.finditer(text):
            piece, kind = found[0], found.lastgroup
            if kind is None and not is_off:
                self.texts.append(piece)
                self.gaps.append(gap)
                self.rows.append(len(self._places) - 1)
                gap = ""
            elif kind == "space":
                gap += piece
            elif kind == "directive":
                self._follow(piece)
            elif kind == "unclosed":
                raise self._places[-1].error("this comment is never closed")
            else:
                gap += _blank(piece) if is_off or kind == "comment" else _attribute(piece)
                if for_synthesis and kind == "comment" and (pragma := _TRANSLATE.match(piece)):
                    is_off = pragma[1] == "off"
            for _ in range(piece.count("\n")):
                self._places.append(self._next)
                self._next = Position(self._next.file, self._next.line + 1)

    def _follow(self, directive: str) -> None:
        keyword, _, name = directive.partition(" ")
        if keyword == "`file_push":
            # The first file only includes the user's.
            if len(self._includers) == 1:
                self.starts.append(len(self.texts))
            self._includers.append(self._places[-1])
            self._next = Position(self._original(name.strip('"')), 1)
        elif keyword == "`file_pop":
            self._next = self._includers.pop()
        elif keyword == "`file_notfound":
            raise self._places[-1].error(f"cannot find the file {name} to include")
        elif line := _LINE.match(directive):
            self._next = Position(self._original(line[2]), int(line[1]))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def place(self, index: int) -> Position:
        return self.place_of_row(self.rows[index])

    def place_of_row(self, row: int) -> Position:
        return self._places[min(row, len(self._places) - 1)]

    def skip(self, index: int) -> int:
        """The index after a token, or after the brackets that it opens."""
        if (closer := _CLOSERS.get(opener := self[index])) is None:
            return index + 1
        depth = 0
        for position in range(index, len(self)):
            depth += (self.texts[position] == opener) - (self.texts[position] == closer)
            if depth == 0:
                return position + 1
        return len(self)

    def find(self, index: int, *wanted: str) -> int:
        """The next of these tokens outside brackets, or the end."""
        while index < len(self) and self.texts[index] not in wanted:
            index = self.skip(index)
        return index

    def spell(self, start: int, stop: int) -> str:
        """Some tokens as they are written, on one line."""
        text = "".join(self.gaps[i] + self.texts[i] for i in range(start, min(stop, len(self))))
        return text.replace("\n", " ")

    def replace(self, start: int, stop: int, text: str = "") -> None:
        for index in range(start, min(stop, len(self))):
            self.texts[index] = _blank(self.texts[index])
            if index > start or not text:
                self.gaps[index] = _blank(self.gaps[index])
        self.texts[start] = text + self.texts[start][len(text) :] if text else self.texts[start]

    def files(self, prefixes: Mapping[int, str]) -> Iterator[str]:
        """The text for each of the user's files, with `prefixes` before some tokens."""
        for start, stop in zip(self.starts, [*self.starts[1:], len(self)], strict=True):
            pieces = [
                self.gaps[i] + prefixes.get(i, "") + self.texts[i] for i in range(start, stop)
            ]
            rows_before = self.rows[start] - self.gaps[start].count("\n") if pieces else 1
            yield "\n" * (rows_before - 1) + "".join(pieces).removeprefix("\n" * (not rows_before))


def _blank(text: str) -> str:
    return re.sub(".", " ", text)


def _attribute(text: str) -> str:
    kept = _KEPT_ATTRIBUTE.findall(re.sub(_STRING, "0", text[2:-2]).replace("\n", " "))
    return f"(* {', '.join(kept)} *)" + "\n" * text.count("\n") if kept else _blank(text)
