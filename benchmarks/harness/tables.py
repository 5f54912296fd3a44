"""Results as Markdown."""

import statistics
from collections.abc import Iterator, Sequence

from benchmarks.harness.results import Outcome, Race, Results
from devtools import figures

_LEGEND = (
    "Times are in seconds: the median, ± half the range as a share of it, and the number of runs. "
    "`scytale` has fresh arguments, and `digits` has them as results are. "
    "A peer's time is the same for both. "
    "Each ratio is a contestant's time over that of the one named, on one thread. "
    "Predicted is `scytale info --cores N` for each number of threads."
)


def document(results: Results) -> str:
    parts = [f"# Benchmark results\n\n{results.processor}, {results.cores} cores. {_LEGEND}"]
    parts += [race_table(results, program) for program in results.races]
    return "\n\n".join(parts) + "\n"


def race_table(results: Results, program: str) -> str:
    race = results.races[program]
    unit = "worker" if program.startswith("cluster") else "thread"
    columns = {"Contestant": list(race), "Set": [each.parameters or "" for each in race.values()]}
    for count in sorted({count for outcome in race.values() for count in outcome.seconds}):
        heading = f"{count} {unit}{'s' if count > 1 else ''}"
        columns[heading] = [_times(outcome.seconds.get(count)) for outcome in race.values()]
    for ours in ("scytale", "digits"):
        columns[f"Over {ours}"] = [
            "" if name in ("scytale", ours) else _figure(results.advantage(program, name, ours))
            for name in race
        ]
    columns["Nominal"] = [_figure(results.nominal_seconds(program, name)) for name in race]
    columns |= dict(_facts(race))
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    return f"## {program}\n\n{figures.table(list(filled), zip(*filled.values(), strict=True))}"


def _facts(race: Race) -> Iterator[tuple[str, list[str]]]:
    outcomes = race.values()
    yield "Stopped", [outcome.stopped or "" for outcome in outcomes]
    yield "Ceiling", [_figure(outcome.ceiling_seconds) for outcome in outcomes]
    yield "Accuracy", [_share(outcome.accuracy) for outcome in outcomes]
    yield "Agreement", [_share(outcome.agreement) for outcome in outcomes]
    yield "Scaled by", [_figure(outcome.scaled_by) for outcome in outcomes]
    yield "Predicted", [_predictions(outcome) for outcome in outcomes]
    yield "Rotations", [_count(outcome.blind_rotations) for outcome in outcomes]
    yield "Products", [_count(outcome.external_products) for outcome in outcomes]
    yield "Peak MB", [_count(outcome.peak_bytes, 1e6) for outcome in outcomes]
    yield "Key MB", [_count(outcome.key_bytes, 1e6) for outcome in outcomes]
    yield "Compile", [_figure(outcome.compile_seconds) for outcome in outcomes]


def _predictions(outcome: Outcome) -> str:
    return " / ".join(map(_figure, outcome.predicted_seconds.values()))


def _times(times: Sequence[float] | None) -> str:
    if not times:
        return ""
    median = statistics.median(times)
    spread = f" ±{(max(times) - min(times)) / 2 / median:.0%}" if len(times) > 1 else ""
    return f"{_figure(median)}{spread} ({len(times)})"


def _figure(value: float | None) -> str:
    """Three significant digits."""
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.1%}"


def _count(value: int | None, unit: float = 1) -> str:
    return "" if value is None else f"{value / unit:,.0f}"
