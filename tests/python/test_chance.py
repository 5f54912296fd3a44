"""The statistics behind `scytale audit` and `./dev noise`."""

import math
import random

import pytest

from devtools.noise.intervals import Estimate, rate_interval, student_quantile
from scytale.audit.chance import chance_of_failures, chance_of_ratios


@pytest.mark.parametrize(
    ("confidence", "freedom", "quantile"),
    [(0.95, 1, 12.706), (0.95, 2, 4.303), (0.95, 7, 2.365), (0.999, 5, 6.869), (0.99, 30, 2.750)],
)
def test_students_quantiles_are_those_of_the_tables(confidence, freedom, quantile):
    assert student_quantile(confidence, freedom) == pytest.approx(quantile, abs=1e-3)


def mean_squares(rng, errors, *, heavy, variance=1.0, calls=16):
    """With `heavy`, one Gaussian scales all of a call's errors, as a reused selector's does."""
    scales = (rng.gauss(0, 1) ** 2 if heavy else 1 for _ in range(calls))
    return [variance * scale * rng.gammavariate(errors / 2, 2) / errors for scale in scales]


@pytest.mark.parametrize("heavy", [False, True])
@pytest.mark.parametrize("errors", [1, 30, 1000])
def test_a_true_prediction_is_seldom_doubted(errors, heavy):
    rng = random.Random(1)
    chances = [chance_of_ratios(mean_squares(rng, errors, heavy=heavy)) for _ in range(4000)]
    assert sum(chance < 0.005 for chance in chances) <= 20


@pytest.mark.parametrize(("errors", "variance"), [(1, 64), (30, 3), (1000, 1.25)])
def test_a_false_one_is_refuted(errors, variance):
    rng = random.Random(1)
    for _ in range(20):
        assert chance_of_ratios(mean_squares(rng, errors, heavy=False, variance=variance)) < 1e-8


def test_one_error_that_cannot_be_chance_is_enough():
    assert chance_of_ratios([0.0] * 15 + [40.0**2]) < 1e-8
    assert chance_of_ratios([0.0] * 15 + [5.0**2]) == 1


def test_wrong_results_are_chance_only_where_some_are_expected():
    assert chance_of_failures(0, 0.0) == chance_of_failures(3, 4.0) == 1
    assert chance_of_failures(1, 2.0**-120) < 2.0**-118
    assert chance_of_failures(30, 4.0) < 1e-8 < chance_of_failures(9, 4.0)


def test_an_interval_covers_the_mean_as_often_as_it_claims():
    rng = random.Random(1)
    estimates = [Estimate([rng.gauss(1, 0.1) for _ in range(8)]) for _ in range(400)]
    covered = sum(abs(each.mean - 1) < each.radius(0.95) for each in estimates)
    assert 368 <= covered <= 392


def test_failures_that_come_in_bursts_widen_the_interval():
    even, bursts = [10] * 32, [80] * 4 + [0] * 28
    (low, high), (far_low, far_high) = (rate_interval(each, 1000, 0.95) for each in (even, bursts))
    assert far_low < low < 0.32 < high < far_high
    assert high - low == pytest.approx(2 * 2.04 * math.sqrt(320) / 1000, rel=0.02)
    assert far_high - far_low > 8 * (high - low)
