"""Ordinary numeric programs, as a user would first write them."""

import math

import numpy as np
import pytest
from numeric import assert_same

import scytale
from scytale import F16, F32, I8, U2, U4, U8, U16, Bool, Fixed, Secret, Tensor

PROGRAMS = []
RNG = np.random.default_rng(0)
W, BIAS = RNG.normal(size=3), 0.25
CENTRES = RNG.integers(0, 16, (5, 2))
LABELS = np.array([0, 1, 1, 2, 0])
Money = Fixed[12, 4]


def program(function):
    PROGRAMS.append(compiled := scytale.compile(function))
    return compiled


@program
def body_mass(kilograms: Secret[U8], centimetres: Secret[U4]) -> U8:
    bmi = kilograms / ((150 + 3 * int(centimetres)) / 100) ** 2
    if bmi < 18.5:
        return 0
    return 1 if bmi < 25 else 2


@program
def logistic(x: Secret[Tensor[[3], Fixed[4, 6]]]) -> Bool:
    z = np.dot(x, Fixed[4, 6](W)) + BIAS
    return 1 / (1 + np.exp(-z)) > 0.5


@program
def nearest_neighbours(point: Secret[Tensor[[2], U4]]):
    distances = ((CENTRES - point) ** 2).sum(axis=1)
    return np.bincount(LABELS[np.argsort(distances, kind="stable")[:3]]).argmax()


@program
def interest(balance: Secret[Money], years: Secret[U2]) -> Money:
    for _ in range(years):
        balance += balance * 0.035
    return balance


@program
def income_tax(income: Secret[Money]) -> Money:
    tax = 0
    for low, high, rate in [(100, 500, 0.2), (500, 2000, 0.4)]:
        if income > low:
            tax += (min(income, high) - low) * rate
    return tax


@program
def grey(image: Secret[Tensor[[2, 2, 3], U2]]):
    level = 0.299 * image[..., 0] + 0.587 * image[..., 1] + 0.114 * image[..., 2]
    return (255 * (level / 3) ** 2.2).astype(np.uint8)


@program
def moving_average(xs: Secret[Tensor[[5], U4]]):
    return np.convolve(xs, np.ones(3, dtype=int), mode="valid") / 3


@program
def outliers(xs: Secret[Tensor[[4], U4]]):
    return np.count_nonzero(np.abs(xs - np.median(xs)) > 2)


@program
def z_score(xs: Secret[Tensor[[2], F32]]):
    return (xs[0] - xs.mean()) / (xs.std() + 1e-3)


@program
def softmax(scores: Secret[Tensor[[3], Fixed[4, 6]]]):
    e = np.exp(scores - np.max(scores))
    return e / e.sum()


@program
def distance(a: Secret[Tensor[[2], U4]], b: Secret[Tensor[[2], U4]]) -> U8:
    return int(math.sqrt(sum((int(p) - int(q)) ** 2 for p, q in zip(a, b, strict=True))))


@program
def smoothing(readings: Secret[Tensor[[300], Money]]):
    level, history = readings[0], []
    for reading in readings:
        level = 0.75 * level + 0.25 * reading
        history.append(level)
    return history[-1], max(history)


@program
def quantized_layer(x: Secret[Tensor[[2], I8]]):
    hidden = np.tanh(CENTRES @ (x >> 4) * 0.02)
    return np.clip(np.round(hidden * 127), -100, 100).astype(I8)


@program
def mean_of_positive(xs: Secret[Tensor[[70], U2]]):
    total = count = 0
    for x in xs:
        if x > 0:
            total += int(x)
            count += 1
    return total / count if count else 0.0


@program
def entropy(counts: Secret[Tensor[[3], U4]]) -> F32:
    shares = counts / max(1, counts.sum())
    return -sum(p * math.log2(p) for p in shares if p > 0)


@program
def cheapest(prices: Secret[Tensor[[3], F16]], stock: Secret[Tensor[[3], U16]]):
    best, place = float("inf"), -1
    for number, (price, left) in enumerate(zip(prices, stock, strict=True)):
        if left > 0 and price < best:
            best, place = price, number
    return place, best


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert assert_same(function, calls=20, corners=0.1) > 10
