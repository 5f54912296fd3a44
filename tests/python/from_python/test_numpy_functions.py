"""Sorting, searching, counting, masks and sums of products on integers, against NumPy."""

import math

import numpy as np
import pytest
from numeric import assert_same
from numpy.lib.stride_tricks import sliding_window_view

import scytale
from scytale import I3, I4, I8, I16, I24, U2, U3, U4, U8, U16, U20, U32, Secret, Tensor, UInt

PROGRAMS = []
KERNEL = np.array([[1, -1], [2, 0]])
EDGES = np.array([-5, 0, 0, 3, 90])
PRIME = 2**128 - 159


def program(function):
    PROGRAMS.append(compiled := scytale.compile(function))
    return compiled


@program
def count_votes(votes: Secret[Tensor[[5], U8]]) -> U8:
    return np.bincount(votes & 3, minlength=4).argmax()


@program
def pivot(m: Secret[Tensor[[3, 2], U8]]) -> Tensor[[3, 2], U8]:
    work = m.copy()
    row = np.argmax(work[:, 0])
    work[[0, row]] = work[[row, 0]]
    return work


@program
def edges(img: Secret[Tensor[[3, 3], U8]]) -> Tensor[[2, 2], I16]:
    return np.einsum("ijkl,kl->ij", sliding_window_view(img, (2, 2)), KERNEL)


@program
def ranks(v: Secret[Tensor[[5], I3]], m: Secret[Tensor[[2, 3], U2]]):
    order, own = np.argsort(m, axis=0, kind="stable"), m.copy()
    own.sort(axis=0)
    return (
        np.argsort(v, kind="stable")[:3],
        order,
        np.take_along_axis(m, order, 0),
        own,
        np.sort(m, axis=None),
        np.partition(v, 2)[2],
        v[np.argpartition(v, -2)[-2]],
        np.lexsort((m[0], m[1])),
    )


@program
def searches(v: Secret[Tensor[[3], I8]], w: Secret[Tensor[[4], I4]]):
    ordered = np.sort(w)
    return (
        np.searchsorted(EDGES, v),
        np.searchsorted(ordered, v[0], side="right"),
        np.digitize(v, [9, 2, -7]),
        np.isin(v, EDGES),
        np.isin(v[0], w, invert=True),
        np.histogram(v, bins=[-9, 0, 3, 127])[0],
    )


@program
def counts(v: Secret[Tensor[[5], U2]], w: Secret[Tensor[[5], I3]]):
    tally = np.zeros(4, dtype=I8)
    np.add.at(tally, v, w)
    np.put(tally, v[:2], 7)
    values, times = np.unique(w, return_counts=True)
    return (
        values[times.argmax()],
        tally,
        np.bincount(v).argmax(),
        len(np.bincount(v)),
        len(np.unique(w)),
        np.unique(w)[-1],
    )


@program
def averages(m: Secret[Tensor[[2, 3], I4]]):
    return (
        m.mean(),
        np.mean(m, axis=0),
        np.median(m),
        np.median(m, axis=1),
        np.percentile(m, 30),
        np.average(m[0], weights=[1, 2, 5]),
        np.linalg.norm(m[1]),
        np.bincount(m[0] & 1, weights=m[1], minlength=2),
    )


@program
def masks_reduced(v: Secret[Tensor[[5], I4]], m: Secret[Tensor[[5, 2], U3]]):
    keep = v > 0
    return (
        v[keep].sum(),
        len(v[v < 0]),
        m[keep].sum(axis=0),
        (U8(m[keep, 1]) * 9 + 1).sum(),
        m[m > 2].size,
        v[keep].mean(),
        np.median(v[keep]),
        (v[keep] > 2).all(),
        sum(int(x) for x in v[keep][:2]),
        m[np.nonzero(keep)[0], 0].sum(),
    )


@program
def masks_that_may_be_empty(v: Secret[Tensor[[4], I4]]):
    return v[v > 0].min(), v[v != 1].argmax(), np.flatnonzero(v > 0)[0], v[v < 5][-1]


@program
def masks_assigned(v: Secret[Tensor[[4], I4]], m: Secret[Tensor[[4, 2], I4]]):
    a, b, c, d = v.copy(), m.copy(), m.T.copy(), v.copy()
    a[a > 2] += 3
    a[v < 0] = m[v < 0, 0] - v[v < 0]
    b[v == 0] = [1, 2]
    b[v > 0, 1] = 0
    c[:, v > 0] = 7
    d[np.argsort(v, kind="stable") < 2] = m[0]
    return a, b, c, d


@program
def products(m: Secret[Tensor[[2, 3], I3]], v: Secret[Tensor[[3], U2]], k: Tensor[[2], I8]):
    return (
        np.einsum("ij,j,i", m, v, k),
        np.einsum("...j->...", m),
        np.einsum("ii", m[:, :2]),
        np.einsum("ij,kj->ki", m, m),
        np.tensordot(KERNEL, m, axes=(0, 0)),
        np.tensordot(m, m),
        np.inner(m, v),
        np.trace(m),
    )


@program
def convolutions(v: Secret[Tensor[[5], I3]], k: Tensor[[4], I8]):
    pairs = [(v, k), (k, v), (v, k[:3]), (k[:3], v)]
    modes = ("full", "same", "valid")
    return tuple(
        f(a, b, mode) for f in (np.convolve, np.correlate) for a, b in pairs for mode in modes
    )


@program
def pieces(v: Secret[Tensor[[5], U3]], at: Secret[U2]):
    first, second = np.split(work := v.copy(), [2])
    first[0] = second[-1]
    return (
        work,
        *np.array_split(v, 3),
        np.append(v, 200),
        np.append(v[None], [v], axis=0),
        np.column_stack([v, v]),
        np.delete(v, at),
        sliding_window_view(v, 3).max(axis=-1),
        np.maximum.accumulate(v),
        np.bitwise_xor.reduce(np.array(v)),
        np.diff(v, 2),
    )


@program
def odd_dtypes(v: Secret[Tensor[[3], U3]]):
    out = np.zeros(3, dtype=U4)
    out[:] = v
    return out + 1, v.astype(U2), np.array([v[0], 1], dtype=U4), v.sum(dtype=U4)


@program
def small_facts(n: Secret[U16], a: Secret[U8], b: Secret[U4]):
    return math.isqrt(n), math.gcd(a, b), pow(int(a), int(b), 251), math.comb(b, 3)


@program
def wide_facts(n: Secret[I24], a: Secret[U20], b: Secret[U4]):
    return math.isqrt(a), math.gcd(n >> 10, b), int(n).bit_length(), math.lcm(b, 12)


@program
def modular_powers(base: Secret[I16], exponent: Secret[I3], modulus: Secret[I4]):
    return pow(int(base), int(exponent), int(modulus))


@program
def wide_remainder(x: Secret[UInt[256]]) -> UInt[128]:
    return int(x) % PRIME


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert assert_same(function, corners=0.5) > 5


def test_bincount_with_a_minlength_has_no_other_bins():
    @scytale.compile
    def tally(v: Secret[Tensor[[2], U8]]):
        return np.bincount(v, minlength=3)

    assert tally.simulate([2, 2]).tolist() == [0, 0, 2]
    with pytest.raises(scytale.CheckError, match="only minlength bins"):
        tally.simulate([2, 3])


def test_a_long_argsort_is_stable():
    @scytale.compile
    def order(v: Secret[Tensor[[128], U2]]):
        return np.argsort(v, kind="stable"), np.argsort(v, kind="stable")[-3:]

    assert assert_same(order, calls=4) == 4


@pytest.mark.parametrize(
    "function",
    [
        lambda v: np.convolve(v, EDGES),
        lambda v: np.argsort(v)[:3],
        lambda v: v[v > 3].sum(),
        lambda v: np.bincount(v & 7, minlength=8),
        lambda v: np.searchsorted(EDGES, v),
        lambda v: np.rint(np.tanh(v / 50) * 7).astype(I8),
        lambda v: (v / 3).sum(),
    ],
)
def test_arrays_stay_arrays(function):
    def lines(size):
        @scytale.compile
        def main(v: Secret[Tensor[[size], U8]]):
            return function(v)

        return main.mlir.count("\n")

    assert lines(100_000) < 3 * lines(1_000)


def test_a_row_of_a_large_table_is_one_slice():
    @scytale.compile
    def look_up(row: Secret[U32], table: Tensor[[1 << 25, 32], U8]):
        return table[row]

    assert look_up.mlir.count("tensor.extract") == 1
    assert len(look_up.mlir) < 3_000

    @scytale.compile
    def too_large(row: Secret[U32], table: Tensor[[1 << 25, 32], U16]):
        return table[row]

    with pytest.raises(scytale.CompileError, match="2,147,483,648 bytes"):
        too_large.mlir  # noqa: B018
