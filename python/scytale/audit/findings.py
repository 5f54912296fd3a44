"""Turns the noise of an audit's calls into aggregates, and judges them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scytale import _runtime
from scytale.audit.chance import chance_of_failures, chance_of_ratios
from scytale.server.program import Program

FALSE_ALARMS = 1e-6
"""The chance that an audit fails although every prediction is true."""

# Predictions are averages over keys, and an audit has one. Its noise is off by some 0.02 bit.
_KEY_SPREAD = 2**0.1
# A digit's variance is a difference of two figures, and a program file rounds one by up to this.
_ROUNDING = 2.0**-19
_LOG2_FLOOR = -1000.0


@dataclass(frozen=True)
class Finding:
    """The noise at one place or a group of them, over all calls on one kind of inputs."""

    inputs: str
    stage: str
    """`digit` on arrival at a bootstrap, `switched` as its rotation reads it, `sum` for a digit
    of a wide sum that is being taken apart, or `result`."""
    sites: list[int]
    """Bootstraps by their order in the program file, or results by position; a status is last."""
    samples: int
    predicted_log2_variance: float
    measured_log2_variance: float
    exceeded: bool
    """Whether the measurement is above the prediction by more than chance allows."""


@dataclass(frozen=True)
class Report:
    program: str
    params: str
    calls: int
    summary: list[Finding]
    """Digits in groups of like prediction, all switched digits together, and each result."""
    bootstraps: list[Finding]
    """The digit at each bootstrap."""
    wrong_calls: int
    too_many_wrong: bool
    passed: bool


class _Sample(NamedTuple):
    call: int
    site: int
    errors: int
    predicted: float
    measured: float


_Group = tuple[str, str, list[_Sample]]


def assess(program: Program, runs: Mapping[str, Sequence[_runtime.CallNoise]]) -> Report:
    """`runs` has the calls on each kind of inputs."""
    switching = 2 ** program.report["switching_log2_variance"]
    groups: list[_Group] = []
    singles: list[_Group] = []
    for inputs, calls in runs.items():
        digits = list(_samples([call.digits for call in calls], without=switching))
        switched = list(_samples([call.switched for call in calls]))
        results = list(_samples([call.results for call in calls]))
        sums = list(_samples([call.sums for call in calls]))
        groups += _split(inputs, "digit", digits, list(map(_loudness, digits)))
        groups += _split(inputs, "sum", sums, list(map(_loudness, sums)))
        groups += _split(inputs, "switched", switched, [0] * len(switched))
        groups += _split(inputs, "result", results, [sample.site for sample in results])
        singles += _split(inputs, "digit", digits, [sample.site for sample in digits])

    limit = FALSE_ALARMS / (len(groups) + len(singles) + 1)
    summary = [_judge(*group, limit) for group in groups]
    bootstraps = [_judge(*single, limit) for single in singles]

    every_call = [call for calls in runs.values() for call in calls]
    wrong = sum(not call.correct for call in every_call)
    too_many_wrong = chance_of_failures(wrong, sum(map(_risk, every_call))) < limit
    return Report(
        program=program.signature.name,
        params=program.parameters.name,
        calls=len(every_call),
        summary=summary,
        bootstraps=bootstraps,
        wrong_calls=wrong,
        too_many_wrong=too_many_wrong,
        passed=not too_many_wrong and not any(each.exceeded for each in summary + bootstraps),
    )


def _samples(
    calls: Sequence[Sequence[_runtime.SiteNoise]], without: float = 0.0
) -> Iterator[_Sample]:
    for call, sites in enumerate(calls):
        for noise in sites:
            whole = 2 ** min(0.0, max(noise.log2_variance, _LOG2_FLOOR))
            predicted = max(0.0, whole - without) + whole * _ROUNDING
            yield _Sample(call, noise.site, noise.count, predicted, noise.mean_square)


def _loudness(sample: _Sample) -> int:
    return -round(math.log2(sample.predicted))


def _split(inputs: str, stage: str, samples: list[_Sample], keys: list[int]) -> list[_Group]:
    by_key = defaultdict(list)
    for key, sample in zip(keys, samples, strict=True):
        by_key[key].append(sample)
    return [(inputs, stage, by_key[key]) for key in sorted(by_key)]


def _judge(inputs: str, stage: str, samples: list[_Sample], limit: float) -> Finding:
    by_call = defaultdict(list)
    for sample in samples:
        by_call[sample.call].append(sample)
    ratios = [
        _mean(call, [sample.measured / sample.predicted for sample in call]) / _KEY_SPREAD
        for call in by_call.values()
    ]
    return Finding(
        inputs=inputs,
        stage=stage,
        sites=[] if stage == "sum" else sorted({sample.site for sample in samples}),
        samples=sum(sample.errors for sample in samples),
        predicted_log2_variance=_log2(_mean(samples, [sample.predicted for sample in samples])),
        measured_log2_variance=_log2(_mean(samples, [sample.measured for sample in samples])),
        exceeded=chance_of_ratios(ratios) < limit,
    )


def _mean(samples: Sequence[_Sample], values: Sequence[float]) -> float:
    total = sum(sample.errors * value for sample, value in zip(samples, values, strict=True))
    return total / sum(sample.errors for sample in samples)


def _log2(variance: float) -> float:
    return round(math.log2(max(variance, 2**_LOG2_FLOOR)), 2)


def _risk(call: _runtime.CallNoise) -> float:
    """The predicted chance that this call goes wrong."""
    risks = [(site.count, site.log2_failure) for site in call.digits]
    risks += [(1, result.log2_failure) for result in call.results]
    return min(1.0, sum(count * 2 ** min(0.0, log2) for count, log2 in risks))
