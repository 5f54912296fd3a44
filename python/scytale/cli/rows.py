"""Prints each call's results, and reports the calls that failed a check."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from scytale.support.errors import CheckError, ScytaleError, count
from scytale.values.signature import Results

_MAX_LISTED = 10

_Results = TypeVar("_Results")


class Failures:
    """Lets the other rows go on after one has failed, and fails the command at the end."""

    def __init__(self, *, is_batch: bool) -> None:
        self._is_batch = is_batch
        self._rows = self._failed = 0
        self._listed: list[str] = []

    def watch(self, rows: Iterable[_Results | CheckError]) -> Iterator[_Results | CheckError]:
        """Passes all of a batch's rows on. The failure of a single call is raised at once."""
        for row in rows:
            self._rows += 1
            if isinstance(row, CheckError):
                if not self._is_batch:
                    raise ScytaleError(one_line(str(row)))
                self._failed += 1
                if len(self._listed) < _MAX_LISTED:
                    self._listed.append(f"  row {self._rows}: {one_line(str(row))}")
            yield row

    def check(self) -> None:
        if self._failed:
            lines = [f"{self._failed:,} of {count(self._rows, 'row')} failed", *self._listed]
            if unlisted := self._failed - len(self._listed):
                lines.append(f"  and {unlisted:,} more")
            raise ScytaleError("\n".join(lines))


def print_rows(
    rows: Iterable[Results | CheckError],
    *,
    as_json: bool,
    show: Callable[[str], None] = print,
) -> None:
    """A line for each row, failed or not, so that line N always answers row N."""
    for row in rows:
        if isinstance(row, CheckError):
            show(json.dumps({"error": str(row)}) if as_json else f"error: {one_line(str(row))}")
        else:
            texts = list(map(_for_stdout, row.to_json()))
            show(f"[{', '.join(texts)}]" if as_json else " ".join(texts))


def _for_stdout(text: str) -> str:
    """The stream's own escapes, for what its encoding lacks, would not be JSON."""
    if (sys.stdout.encoding or "utf-8").lower() == "utf-8":
        return text
    return "".join(each if each.isascii() else json.dumps(each)[1:-1] for each in text)


def one_line(text: str) -> str:
    """Escapes line breaks and a terminal's controls, in text that came from someone's file."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def power_of_two(log2: float) -> str:
    return f"2^{round(log2, 1):g}"
