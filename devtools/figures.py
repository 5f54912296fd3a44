"""Tables and charts for the manual."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """In Markdown."""
    lines = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


@contextmanager
def chart(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Saves what the block draws. Text stays text, and the same data give the same file."""
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "scytale"}):
        yield (figure := Figure(figsize=(width, height), layout="constrained"))
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
