"""The headline chart: each contestant's time on one thread, at a failure rate near 2^-128."""

from pathlib import Path

from matplotlib.ticker import StrMethodFormatter

from benchmarks.harness.results import Results
from devtools import figures

_HEADLINE = {
    "multiply_16": "multiply, 16 bits",
    "multiply_32": "multiply, 32 bits",
    "multiply_64": "multiply, 64 bits",
    "compare_and_swap_32": "compare-and-swap, 32 bits",
    "sort5_32": "sort of five, 32 bits",
    "add_64": "add, 64 bits",
    "greater_than_64": "greater-than, 64 bits",
    "divide_32": "divide, 32 bits",
}
# Shapes differ as well as colours, for readers who can't tell the colours apart.
_SERIES = {
    "scytale": ("Scytale, fresh arguments", "#0072b2", "o"),
    "digits": ("Scytale, digits", "#56b4e9", "v"),
    "tfhe-rs": ("tfhe-rs", "#e69f00", "s"),
    "parasol": ("Parasol", "#009e73", "D"),
    "heir-2": ("HEIR", "#cc79a7", "^"),
}


def draw(results: Results, path: Path) -> None:
    """Draws the headline programs if any of them ran, and else all."""
    rows = {name: label for name, label in _HEADLINE.items() if name in results.races}
    rows = rows or {name: name for name in results.races}
    with figures.chart(path, 8, 1.3 + 0.42 * len(rows)) as figure:
        axes = figure.add_subplot(xscale="log", ylim=(len(rows) - 0.5, -0.7))
        for contestant, (label, colour, marker) in _SERIES.items():
            times = {row: results.median(name, contestant) for row, name in enumerate(rows)}
            points = {row: seconds for row, seconds in times.items() if seconds}
            if points:
                axes.scatter(
                    list(points.values()), list(points), 55, colour, marker=marker, label=label
                )
        for row, name in enumerate(rows):
            if (seconds := results.median(name, "scytale")) is not None:
                axes.annotate(
                    f"{seconds:.2g} s",
                    (seconds, row),
                    (-8, 0),
                    textcoords="offset points",
                    ha="right",
                    va="center",
                )
        axes.margins(x=0.12)
        axes.set_yticks(range(len(rows)), list(rows.values()))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.set_xlabel(f"Seconds on one thread ({results.processor}), on a log scale")
        axes.tick_params(which="both", length=0)
        axes.grid(color="#e4e4e4")
        axes.set_axisbelow(True)
        axes.spines[:].set_visible(False)
        figure.legend(loc="outside upper right", ncols=len(_SERIES), frameon=False)
