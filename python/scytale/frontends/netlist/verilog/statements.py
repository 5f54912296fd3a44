"""Rewrites the statements that Yosys reads otherwise than a simulator does, or not at all.

`unique` and `priority` are dropped, since Yosys takes them as leave to compute anything. So are
tasks that only print. Where a simulator would stop or report an error, a `$display` of a marker is
left, which both readers make a cell with the condition under which it runs.
"""

import re
from typing import NamedTuple

from scytale.frontends.netlist.netlist import Failure
from scytale.frontends.netlist.verilog.tokens import Tokens
from scytale.frontends.netlist.yosys_json import CHECK_MARKER
from scytale.frontends.position import Position

_PROCESSES = {"always", "always_comb", "always_ff", "always_latch", "initial", "final"}
_CASES = {"case", "casez", "casex"}
_STOPS = {"$error": "assertion", "$fatal": "abort", "$finish": "abort", "$stop": "abort"}
_PRINTS = re.compile(
    r"\$(f?(display|write|strobe|monitor)[bho]?|monitor(on|off)|info|warning|dump\w+|writemem[bh]"
    r"|fflush|fclose|timeformat|printtimescale)"
)
# Other items that the lints may have to point at.
_ITEMS = re.compile(
    r"assign|wire|reg|logic|wand|wor|tri\w*|pull(up|down)|r?tran(if[01])?|(buf|not)if[01]"
    r"|n?and|x?n?or|buf|not"
)
_LABEL = re.compile(r"(?!default$)[A-Za-z_\\].*")
_BEFORE_ITEMS = {";", "begin", "end", "generate", "endgenerate", "endfunction", "endtask"}


class Statements(NamedTuple):
    starts: list[int]
    """The first tokens of statements and of the module items that matter."""
    failures: list[Failure]
    """What each marker stands for, by its number."""
    unchecked: list[Position]
    """Concurrent assertions."""
    items: dict[int, range]
    """The first expression in the items of each `case`."""


def rewrite(tokens: Tokens, with_checks: bool) -> Statements:
    return _Rewriter(tokens, with_checks).run()


def keep_default(tokens: Tokens, case: int, item: range) -> None:
    """Yosys drops the default of a `case` whose items cover every number, but x takes it.

    So one item is made to look variable.
    """
    selector = tokens.spell(case + 1, tokens.skip(case + 1))
    value = tokens.spell(item.start, item.stop)
    tokens.replace(item.start, item.stop, f"({selector} !== {selector} ? ({value} ) : ({value} ))")


def stop_time(tokens: Tokens) -> None:
    """For a design in which the time is known to change no result."""
    for at, text in enumerate(tokens.texts):
        if text in ("$time", "$stime", "$realtime") and tokens[at + 1] != "(":
            tokens.replace(at, at + 1, "0")


class _Rewriter:
    """Each method for a construct takes its first token, and returns the one after its last."""

    def __init__(self, tokens: Tokens, with_checks: bool) -> None:
        self._tokens = tokens
        self._with_checks = with_checks
        self._found = Statements([], [], [], {})
        # In plain Verilog, these are names like any other.
        self._has_properties = not {"endproperty", "endsequence"}.isdisjoint(tokens.texts)
        tasks = {tokens[at + 1] for at, text in enumerate(tokens.texts) if text == "task"}
        self._assertions = {"assert", "assume", "cover"} - tasks

    def run(self) -> Statements:
        tokens = self._tokens
        for at, text in enumerate(tokens.texts):
            if text == "$isunknown" and tokens[at + 1] == "(":
                tokens.replace(at, at + 1, "(^")
                tokens.texts[tokens.skip(at + 1) - 1] += " === 1'bx)"
        at = 0
        while at < len(tokens):
            at = self._item(at)
        return self._found

    def _item(self, at: int) -> int:
        tokens, text = self._tokens, self._tokens[at]
        if text in _PROCESSES:
            self._found.starts.append(at)
            return self._statement(at + 1)
        if text in ("import", "export", "extern", "modport", "pure"):
            return tokens.find(at, ";") + 1
        if text in ("property", "sequence") and self._has_properties:
            stop = self._label(tokens.find(at, f"end{text}") + 1)
            tokens.replace(at, stop)
            return stop
        if text in ("function", "task"):
            if tokens[at - 1] in _BEFORE_ITEMS:
                self._found.starts.append(at)
            return self._sequence(tokens.find(at, ";") + 1, f"end{text}", "endmodule")
        if text in self._assertions and self._is_assertion(at):
            if tokens[at - 1] == ":" and _LABEL.fullmatch(tokens[at - 2]):
                tokens.replace(at - 2, at)
            return self._assertion(at, "always @* ")
        if tokens[at - 1] in _BEFORE_ITEMS and _ITEMS.fullmatch(text):
            self._found.starts.append(at)
        return at + 1 if text != "{" else tokens.skip(at)

    def _sequence(self, at: int, *ends: str) -> int:
        while at < len(self._tokens) and self._tokens[at] not in ends:
            at = self._statement(at)
        return self._label(at + 1)

    def _label(self, at: int) -> int:
        return at + 2 if self._tokens[at] == ":" else at

    def _statement(self, at: int) -> int:
        tokens = self._tokens
        # A loop, and not recursion, follows prefixes and long chains of `else if`.
        while at < len(tokens):
            text = tokens[at]
            if text in ("unique", "unique0", "priority") and tokens[at + 1] in {*_CASES, "if"}:
                tokens.replace(at, at + 1)
                at += 1
            elif tokens[at + 1] == ":" and text not in ("begin", "fork"):
                if self._is_assertion(at + 2):
                    tokens.replace(at, at + 2)
                at += 2
            elif text in ("@", "#"):
                at = tokens.skip(at + 1)
            elif text == "forever":
                at += 1
            elif text in ("for", "while", "repeat", "foreach", "wait") and tokens[at + 1] == "(":
                at = tokens.skip(at + 1)
            elif text == "if":
                self._found.starts.append(at)
                at = self._statement(tokens.skip(at + 1))
                if tokens[at] != "else":
                    return at
                at += 1
            else:
                return self._last(at)
        return at

    def _last(self, at: int) -> int:
        tokens, text = self._tokens, self._tokens[at]
        if text in ("begin", "fork"):
            ends = ["end"] if text == "begin" else ["join", "join_any", "join_none"]
            return self._sequence(self._label(at + 1), *ends, "endmodule")
        if self._is_assertion(at):
            return self._assertion(at)
        self._found.starts.append(at)
        if text in _CASES:
            return self._case(at)
        stop = tokens.find(self._statement(at + 1) if text == "do" else at, ";") + 1
        if text in _STOPS:
            strings = (x for x in tokens.texts[at:stop] if x.startswith('"'))
            message = _unquote(next(strings, "")) or f"{text} is reached"
            tokens.replace(at, stop, self._fail(at, _STOPS[text], message))
        elif _PRINTS.fullmatch(text):
            tokens.replace(at, stop, "begin end ")
        return stop

    def _case(self, at: int) -> int:
        tokens = self._tokens
        case, at = at, tokens.skip(at + 1)
        while at < len(tokens) and tokens[at] not in ("endcase", "endmodule"):
            if tokens[at] == "default":
                at += 1 + (tokens[at + 1] == ":")
            else:
                start, colons = at, 1
                while colons and at < len(tokens):
                    at = tokens.find(at, "?", ":") + 1
                    colons += 1 if tokens[at - 1] == "?" else -1
                self._found.items.setdefault(
                    case, range(start, min(at - 1, tokens.find(start, ",", ";")))
                )
            at = self._statement(at)
        return at + 1

    def _is_assertion(self, at: int) -> bool:
        tokens = self._tokens
        follows = tokens[at + 1] in ("(", "#", "final", "property", "sequence")
        return tokens[at] in self._assertions and follows and tokens[at - 1] != "."

    def _assertion(self, at: int, process: str = "") -> int:
        """An immediate assertion becomes an `if`."""
        tokens, keyword = self._tokens, self._tokens[at]
        condition = tokens.find(at, "(")
        actions = tokens.skip(condition)
        if tokens[at + 1] in ("property", "sequence"):
            failures, starts = len(self._found.failures), len(self._found.starts)
            if keyword != "cover":
                self._found.unchecked.append(tokens.place(at))
            stop = actions if tokens[actions] == "else" else self._statement(actions)
            if tokens[stop] == "else" and tokens[actions] != ";":
                stop = self._statement(stop + 1)
            del self._found.failures[failures:], self._found.starts[starts:]
            tokens.replace(at, stop, "" if process else "begin end ")
            return stop
        text = " ".join(_decode(tokens.spell(condition + 1, actions - 1)).split())
        tokens.replace(at, condition, f"{process}if")
        if tokens[actions] == "else":
            stop = self._statement(actions + 1)
            tokens.texts[actions] = "begin end else"
            return stop
        stop = self._statement(actions)
        if tokens[stop] == "else" and tokens[actions] != ";":
            return self._statement(stop + 1)
        failure = "begin end "
        if keyword != "cover":
            failure = self._fail(at, "assertion", "the assertion does not hold", text)
        tokens.gaps[actions] += " begin "
        tokens.texts[min(stop, len(tokens)) - 1] += f" end else {failure}"
        return stop

    def _fail(self, at: int, kind: str, message: str, detail: str = "") -> str:
        failures = self._found.failures
        failures.append(Failure(kind, message, self._tokens.place(at), detail))
        marker = f'$display("{CHECK_MARKER}{len(failures) - 1}");'
        return marker if self._with_checks else "begin end "


def _decode(text: str) -> str:
    return text.encode("latin-1").decode(errors="replace")


def _unquote(string: str) -> str:
    return _decode(
        re.sub(r"\\([\s\S])", lambda x: " " if x[1] in "nt\n" else x[1], string[1:-1])
    ).strip()
