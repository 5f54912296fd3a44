"""The plot of observed against predicted failure rates."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes

from devtools import figures
from devtools.noise.failures import Count
from devtools.noise.sampler import default_set

# By the uses of a selector. Shapes differ too, for readers who can't tell the colours apart.
_STYLES = {0: ("#555555", "D"), 1: ("#0072b2", "o"), 4: ("#009e73", "^"), 16: ("#d55e00", "s")}
# By step and source.
_PANELS = {
    ("bootstrap", "bootstrap"): "Wrong bootstraps on weakened sets",
    ("decryption", "bootstrap"): "Wrong decryptions, under bootstrapped selectors",
    ("decryption", "expansion"): "Wrong decryptions, under expanded selectors",
}
_PREDICTED = (-15, -3)
_OBSERVED = (-21.5, -3)


def draw(counts: Sequence[Count], path: Path) -> None:
    with figures.chart(path, 12, 4.6) as figure:
        panels = figure.subplots(ncols=len(_PANELS), sharey=True)
        default = default_set()["name"]
        for axes, (kind, title) in zip(panels, _PANELS.items(), strict=True):
            own = [count for count in counts if (count.step, count.source) == kind]
            if kind[0] == "decryption":
                own = [count for count in own if count.parameters["name"] == default]
            _draw_panel(axes, own, title)
        panels[0].set_ylabel("log2 of the observed rate, with its 95% interval")


def _draw_panel(axes: Axes, counts: Sequence[Count], title: str) -> None:
    axes.fill_between(_PREDICTED, _PREDICTED, _OBSERVED[1], color="#f3f3f3")
    axes.plot(_PREDICTED, _PREDICTED, color="black", linewidth=1)
    axes.text(0.04, 0.95, "worse than predicted", transform=axes.transAxes, va="top", color="#555")
    for uses, group in itertools.groupby(counts, key=lambda count: count.uses):
        series = list(group)
        colour, marker = _STYLES[uses]
        rates = [count.predicted for count in series]
        observed = [count.observed for count in series]
        axes.plot(rates, observed, color=colour, marker=marker, ms=5, lw=1, label=series[0].label)
        lows, highs = zip(*(count.interval() for count in series), strict=True)
        axes.vlines(rates, [max(low, _OBSERVED[0]) for low in lows], highs, color=colour, lw=1)

    axes.set(xlim=_PREDICTED, ylim=_OBSERVED, xlabel="log2 of the predicted rate")
    axes.set_title(title, fontsize="medium")
    axes.set_yticks(range(-20, -3, 2))
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", framealpha=1, edgecolor="none")
