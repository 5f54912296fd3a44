"""Confidence intervals from independent repetitions, however correlated each is inside."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from scipy import stats

from scytale.audit.chance import standard_error

CONFIDENCE = 0.95
"""Of the intervals that are shown."""
CHECK_CONFIDENCE = 0.999
"""Of those that a quick check takes, since there are over a hundred."""


@dataclass(frozen=True)
class Estimate:
    """The mean of one value from each repetition."""

    values: Sequence[float]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    def radius(self, confidence: float) -> float:
        return student_quantile(confidence, len(self.values) - 1) * standard_error(self.values)

    def log2_radius(self, confidence: float) -> float:
        """That of the mean's logarithm, which is nearer to Gaussian than a mean of squares is."""
        return self.radius(confidence) / self.mean / math.log(2)


def student_quantile(confidence: float, freedom: int) -> float:
    """The t for which P(|T| < t) is `confidence`."""
    return float(stats.t.ppf((1 + confidence) / 2, freedom))


def rate_interval(failures: Sequence[int], trials: int, confidence: float) -> tuple[float, float]:
    """For a rare event, from its count under each key and the trials under all.

    This is the score interval of a Poisson count, widened by how much more the keys' counts differ
    than independent trials would make them.
    """
    total = sum(failures)
    clustering = max(1.0, statistics.variance(failures) * len(failures) / total) if total else 1.0
    width = student_quantile(confidence, len(failures) - 1) ** 2 * clustering
    radius = math.sqrt(width * total + width**2 / 4)
    return max(0.0, total + width / 2 - radius) / trials, (total + width / 2 + radius) / trials
