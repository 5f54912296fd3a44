"""The tables of docs/reference/security.md, and those that `./dev noise` prints."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from devtools import figures
from devtools.noise.failures import Count
from devtools.noise.intervals import CONFIDENCE
from devtools.noise.stages import Stage
from devtools.process import DevError

_SETS_PER_TABLE = 3
_SWITCHES = ("keyswitch", "modulus_switch")
# In the order in which a digit meets them. A stage's name may end in a bit's depth.
_ORDER = (
    "fresh",
    "public_key",
    *_SWITCHES,
    "fft",
    "blind_rotation",
    "extraction",
    "trace",
    "trace_unsplit",
    "trace_split",
    "shared_trace",
    "expansion_trace",
    "scheme_switch",
    "cmux",
    "cmux_clear",
    "cmux_expanded",
    "cmux_expanded_clear",
    "chain_distinct",
    "chain_reused",
    "expanded_chain_distinct",
    "expanded_chain_reused",
    "sum_independent",
    "sum_shared",
    "decryption",
    "packed_lookup",
    "packed_store",
    "window_fresh",
    "window_fresh_rounded",
    "window_rotated",
    "window_rotated_rounded",
    "packing",
)


def one_set(stages: Sequence[Stage]) -> str:
    by_name = {stage.name: stage for stage in stages}
    rows = (
        [
            stage.name,
            f"{stage.samples:,}",
            f"{stage.predicted:.2f}",
            f"{stage.measured:.3f} ± {stage.radius:.3f}",
            f"{stage.predicted - stage.measured:.3f}",
            _mean(stage),
        ]
        for stage in map(by_name.__getitem__, _in_order(by_name))
    )
    return figures.table(["Stage", "Samples", "Predicted", "Measured", "Margin", "Mean"], rows)


def all_sets(sets: Mapping[str, Sequence[Stage]]) -> str:
    names = list(sets)
    groups = [names[at : at + _SETS_PER_TABLE] for at in range(0, len(names), _SETS_PER_TABLE)]
    return "\n\n".join(_some_sets({name: sets[name] for name in group}) for group in groups)


def _some_sets(sets: Mapping[str, Sequence[Stage]]) -> str:
    columns = [{stage.name: stage for stage in stages} for stages in sets.values()]

    def variance(stage: Stage | None) -> str:
        return f"{stage.predicted:.2f} / {stage.measured:.2f} ± {stage.radius:.2f}" if stage else ""

    rows = [
        [f"`{name}`", *(variance(column.get(name)) for column in columns)]
        for name in _in_order({name for column in columns for name in column})
    ]
    rows += [[f"mean of `{name}`", *(_mean(each[name]) for each in columns)] for name in _SWITCHES]
    others = ([each for each in stages if each.name not in _SWITCHES] for stages in sets.values())
    largest = (max(stages, key=lambda stage: abs(stage.mean.mean)) for stages in others)
    rows.append(["largest other mean", *map(_mean, largest)])
    return figures.table(["Predicted / measured", *(f"`{name}`" for name in sets)], rows)


def failures(counts: Sequence[Count]) -> str:
    def row(count: Count) -> list[str]:
        low, high = count.interval()
        return [
            count.step,
            f"`{count.parameters['name']}`",
            count.source if count.uses else "",
            count.label,
            f"{sum(count.failures):,} of {count.trials:,}",
            f"{count.predicted:.2f}",
            f"{count.observed:.2f} ({low:.2f} to {high:.2f})",
            f"{replace(count, uses=1).predicted:.2f}" if count.uses > 1 else "",
        ]

    headings = ["Step", "Set", "Selectors from", "After", "Failures", "Predicted", "Observed"]
    headings.append("Ignoring reuse")
    return figures.table(headings, map(row, counts))


def rarest_failures(counts: Sequence[Count]) -> str:
    """Only the lowest rate of each kind of count."""
    lowest: dict[tuple[str, str, str, int], Count] = {}
    for count in counts:
        kind = (count.step, count.parameters["name"], count.source, count.uses)
        if count.predicted < (lowest[kind].predicted if kind in lowest else math.inf):
            lowest[kind] = count
    return failures(list(lowest.values()))


def replace_section(page: str, name: str, text: str) -> str:
    """Puts `text` between the comments that mark a section of a page."""
    pattern = rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)"
    page, found = re.subn(pattern, lambda marks: f"{marks[1]}\n{text}\n\n{marks[2]}", page)
    if found != 1:
        raise DevError(f"the page needs one section that starts with <!-- {name} -->")
    return page


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (_ORDER.index(re.sub(r"_\d+$", "", name)), name))


def _mean(stage: Stage) -> str:
    return f"{stage.mean.mean:.3f} ± {stage.mean.radius(CONFIDENCE):.3f}"
