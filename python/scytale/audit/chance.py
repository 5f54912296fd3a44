"""How far chance alone can take a measurement of noise.

Errors within a ciphertext or a call share selectors, and are far from independent. So every
function here takes one number for each independent repetition, and never single errors.
"""

import math
import statistics
from collections.abc import Sequence

# Large tilts find a few loud errors, and small ones many that are a little loud.
_TILTS = (0.1, 0.3, 0.5, 0.7, 0.9)
_QUIETEST_RATIO = 2.0**-20


def chance_of_ratios(ratios: Sequence[float]) -> float:
    """How often a true prediction gives mean squares this far above it, one for each call."""
    return min(1.0, 2 * min(_chance_of_size(ratios), _chance_of_agreement(ratios)))


def _chance_of_size(ratios: Sequence[float]) -> float:
    """The heaviest tails that the model allows are those of a product of two Gaussians, for which
    E cosh(s·x) = 1/√(1 - s²). That holds of a root mean square too, by convexity and however its
    terms are correlated. The rest is Markov's inequality.
    """

    def log_evidence(tilt: float) -> float:
        norm = math.log1p(-tilt * tilt) / 2
        return sum(_log_cosh(tilt * math.sqrt(ratio)) + norm for ratio in ratios)

    return len(_TILTS) * math.exp(-max(0.0, *map(log_evidence, _TILTS)))


def _chance_of_agreement(ratios: Sequence[float]) -> float:
    """Student's test, which finds a small excess when the calls agree on it."""
    if len(ratios) < 2:
        return 1.0
    logarithms = [math.log(max(ratio, _QUIETEST_RATIO)) for ratio in ratios]
    mean, error = statistics.fmean(logarithms), standard_error(logarithms)
    if mean <= 0:
        return 1.0
    return student_tail(mean / error, len(ratios) - 1) if error else 0.0


def chance_of_failures(observed: int, expected: float) -> float:
    """A bound on the chance that so many calls or more go wrong, when `expected` should."""
    if observed <= expected:
        return 1.0
    if expected == 0:
        return 0.0
    return math.exp(observed - expected - observed * math.log(observed / expected))


def standard_error(values: Sequence[float]) -> float:
    mean, count = statistics.fmean(values), len(values)
    return math.sqrt(sum((value - mean) ** 2 for value in values) / (count - 1) / count)


def student_tail(threshold: float, freedom: int) -> float:
    """P(T > threshold), by the finite series for whole degrees of freedom."""
    angle = math.atan(threshold / math.sqrt(freedom))
    odd = freedom % 2
    series, term = 0.0, math.cos(angle) ** odd
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    series *= math.sin(angle)
    within = (angle + series) * 2 / math.pi if odd else series
    return max(0.0, (1 - within) / 2)


def _log_cosh(value: float) -> float:
    return value + math.log1p(math.exp(-2 * value)) - math.log(2)
