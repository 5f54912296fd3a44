"""The variance and the mean of each stage, beside the model's variance."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from devtools.noise.intervals import CHECK_CONFIDENCE, CONFIDENCE, Estimate
from devtools.noise.predictions import stage_variances
from devtools.noise.sampler import ParameterSet, sample
from devtools.process import DevError

# The bits by which the model may be above the measurement. The switches take most of the budget.
_MARGINS = {"keyswitch": 0.1, "modulus_switch": 0.1}
_OTHER_MARGIN = 1.0
# Circuits are predicted by the bound on a CMUX, and centered rounding keeps the kernel below it.
# Windows are predicted for the worst weights, and measured under random ones.
_CIRCUITS = ("chain", "expanded_chain", "sum", "decryption", "packed", "window")
_CIRCUIT_MARGIN = 2.0
# In standard deviations. A mean this large would move a failure rate of 2^-128 by 0.4 bit.
_LARGEST_MEAN = 0.02
# Every true mean is close to that limit, so here chance has the most tries at a false alarm.
_MEAN_CONFIDENCE = 0.9999
# Compression is too slow for one key's rounds, and not every set has public keys.
_NOT_ALWAYS_MEASURED = {"packing", "public_key", "window_fresh", "window_fresh_rounded"}

_Round = Mapping[str, Mapping[str, float]]


class Measurement(TypedDict):
    """One stage. The lists have a value for each repetition."""

    samples: int
    log2_mean_squares: list[float]
    means: list[float]


Measurements = dict[str, Measurement]


@dataclass(frozen=True)
class Stage:
    name: str
    predicted: float
    """The log2 of a variance."""
    mean_square: Estimate
    mean: Estimate
    """In standard deviations."""
    samples: int

    @property
    def measured(self) -> float:
        return math.log2(self.mean_square.mean)

    @property
    def radius(self) -> float:
        return self.mean_square.log2_radius(CONFIDENCE)

    def faults(self, *, allow_chance: bool) -> Iterator[str]:
        """With `allow_chance`, only what the whole of an interval shows."""
        excess = self.predicted - self.measured
        chance = self.mean_square.log2_radius(CHECK_CONFIDENCE) if allow_chance else 0
        is_circuit = self.name.startswith(_CIRCUITS)
        margin = _MARGINS.get(self.name, _CIRCUIT_MARGIN if is_circuit else _OTHER_MARGIN)
        if excess + chance < 0:
            yield f"{self.name}: the model is {-excess:.3f} bit below the measurement"
        if excess - chance > margin:
            yield f"{self.name}: the model is {excess:.3f} bit above the measurement, not {margin}"
        if abs(self.mean.mean) - self.mean.radius(_MEAN_CONFIDENCE) > _LARGEST_MEAN:
            yield f"{self.name}: the mean is {self.mean.mean:.3f} standard deviations"


def measure(fields: ParameterSet, seeds: range, rounds: int) -> Measurements:
    """Each key is a repetition. With only one, each round is, and the result is for that key."""
    keys = sample(fields, seeds, "stages", rounds=rounds, packing=len(seeds) > 1)
    repetitions = keys if len(seeds) > 1 else [[each] for each in keys[0]]
    return {name: _summarize(name, repetitions) for name in keys[0][0]}


def compare(measurements: Measurements, fields: ParameterSet) -> list[Stage]:
    """Sets the model's variances for `fields` beside the measurements."""
    predicted = stage_variances(fields)
    if unmeasured := predicted.keys() - measurements.keys() - _NOT_ALWAYS_MEASURED:
        raise DevError(f"the model has stages that are not measured: {sorted(unmeasured)}")
    return [
        Stage(
            name,
            predicted[name],
            Estimate([2**log2 for log2 in found["log2_mean_squares"]]),
            Estimate(found["means"]),
            found["samples"],
        )
        for name, found in measurements.items()
    ]


def _summarize(name: str, repetitions: Sequence[Sequence[_Round]]) -> Measurement:
    counts, sums, squares = (
        [sum(each[name][moment] for each in rounds if name in each) for rounds in repetitions]
        for moment in ("count", "sum", "squares")
    )
    std_dev = math.sqrt(sum(squares) / sum(counts))
    return {
        "samples": round(sum(counts)),
        "log2_mean_squares": [round(math.log2(total / counts[0]), 4) for total in squares],
        "means": [round(total / counts[0] / std_dev, 4) for total in sums],
    }
