"""Quantization after training: a layer of integers for each stage, with scales from sample rows."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from scytale.frontends.onnx.graph import stages
from scytale.frontends.onnx.graph.affine import (
    Affine,
    Matrix,
    Reals,
    Stage,
    UnsupportedError,
    Values,
)
from scytale.frontends.onnx.graph.trees import Forest
from scytale.frontends.onnx.integer import layers
from scytale.frontends.onnx.integer.features import Encoded, Features, Matches
from scytale.frontends.onnx.integer.layers import Layer, Samples
from scytale.frontends.onnx.integer.trees import Trees, choose_step

_FINE_BITS = 14
"""Of the tables, weights and quotients that make a model's scores into probabilities."""
_EXACT_BITS = 16
"""Of the widest table on whole numbers, and of weights that were quantized by the model."""


class Widths(NamedTuple):
    """In bits."""

    features: int
    weights: int
    activations: int


@dataclass(frozen=True)
class Scaled:
    """A layer whose integers stand for `offset + scale * n`."""

    layer: Layer
    scale: Reals
    offset: Reals

    @staticmethod
    def of(layer: Layer, scale: Any = 1.0, offset: Any = 0.0) -> "Scaled":
        return Scaled(
            layer, np.broadcast_to(scale, layer.size), np.broadcast_to(offset, layer.size)
        )

    def reals(self, samples: Samples) -> Reals:
        return self.offset + self.scale * samples[self.layer]


@dataclass(frozen=True)
class _Sum:
    """An affine tensor as weights on the integers of layers."""

    terms: list[tuple[Layer, Matrix]]
    bias: Reals

    @property
    def magnitudes(self) -> Reals:
        sizes: Reals = np.abs(np.concatenate([[], *(matrix.data for _, matrix in self.terms)]))
        return sizes

    @property
    def unit(self) -> float | None:
        """The magnitude of its weights, if they all have one."""
        sizes = self.magnitudes
        return float(sizes.max()) if sizes.size and np.allclose(sizes, sizes[0], 1e-9, 0) else None

    def bounds(self) -> tuple[float, float]:
        least, most = self.bias.copy(), self.bias.copy()
        for layer, matrix in self.terms:
            least += matrix.maximum(0) @ layer.least + matrix.minimum(0) @ layer.most
            most += matrix.maximum(0) @ layer.most + matrix.minimum(0) @ layer.least
        return float(least.min()), float(most.max())


def find_fine_stages(output: Affine) -> set[Stage]:
    """Those that no later layer mixes, but for a softmax, so that their rounding shows."""
    fine: set[Stage] = set()
    pending = [output]
    while pending:
        for stage, matrix in pending.pop().terms.items():
            is_unmixed = np.diff(matrix.indptr).max() == 1 or getattr(stage, "order", "") == "Exp"
            if is_unmixed and stage not in fine and not stage.is_integer:
                fine.add(stage)
                pending += stage.operands
    return fine


class Quantizer:
    def __init__(
        self,
        encoded: Encoded,
        widths: Widths,
        values: Values | None,
        rows: Reals | None,
        fine: Collection[Stage],
    ) -> None:
        """`values` are the stages' on `rows`."""
        self._encoded, self._widths, self._values, self._fine = encoded, widths, values, fine
        self.samples = None if rows is None else Samples(rows)
        self._scaled: dict[Stage, Scaled] = {}
        self.ranked: list[tuple[Affine, Scaled]] = []
        """The scores of each ranking, with what stands for them."""

    def quantize_output(self, output: Affine) -> Scaled:
        if output.is_integer:
            return Scaled.of(self._add_up(self._sum_of(output), 1.0, 0.0, 0)[0])
        return self._at_one_scale(output, self._widths.weights)

    def _quantize(self, stage: Stage) -> Scaled:
        match stage:
            case stages.Inputs():
                grid = self._encoded.grid
                return Scaled.of(Features(self._encoded), grid.scale, grid.offset)
            case stages.OneHot():
                return Scaled.of(Matches(stage.feature, stage.codes))
            case Forest():
                step = choose_step(stage)
                return Scaled.of(Trees(stage, step), step)
            case stages.Clip():
                return self._clip(stage, by_channel=True)
            case stages.Activation():
                return self._activate(stage)
            case stages.Maximum():
                return self._pool(stage)
            case stages.Ranking():
                return self._rank(stage)
            case stages.Quotient():
                step = self._sum_of(stage.operand).magnitudes.min()
                part, total = (
                    self._add_up(self._sum_of(x), step, 0.0, 0)[0] for x in stage.operands
                )
                return Scaled.of(layers.Share(part, total, _FINE_BITS - 1), 2.0 ** (1 - _FINE_BITS))
        raise UnsupportedError("distances can only be ranked, so neighbours must weigh the same")

    def _sum_of(self, x: Affine) -> _Sum:
        terms, bias = [], x.bias.copy()
        for stage, matrix in x.terms.items():
            if stage not in self._scaled:
                self._scaled[stage] = self._quantize(stage)
            scaled = self._scaled[stage]
            terms.append((scaled.layer, (matrix @ sparse.diags_array(scaled.scale)).tocsr()))
            bias += matrix @ scaled.offset
        return _Sum(terms, bias)

    def _add_up(self, x: _Sum, step: Any, zero: Any, bits: int) -> tuple[Layer, int]:
        """About (x - zero) / step, with low bits added until a usual row's weights have `bits`.

        Half of those is added already, so that dropping them rounds. Also gives their number.
        """
        per_step = sparse.diags_array(1 / np.broadcast_to(step, x.bias.shape))
        terms = [(layer, (per_step @ matrix).tocsr()) for layer, matrix in x.terms]
        shift = 0
        if bits and terms:
            largest = _find_largest_weights(terms)
            usual = np.median(largest[largest > 0]) if largest.any() else 1
            enough = max(0, round(math.log2((2 ** (bits - 1) - 0.5) / usual)))
            weights = np.concatenate([matrix.data for _, matrix in terms])
            exact = (
                n
                for n in range(enough)
                if np.allclose(weights * 2**n, np.rint(weights * 2**n), 0, 1e-9)
            )
            shift = next(exact, enough)

        bias = (x.bias - zero) / step * 2.0**shift + (2**shift >> 1)
        rounded = []
        for layer, matrix in terms:
            whole = (matrix * 2.0**shift).rint()
            # The bias makes up for what the rounding of the weights does to a mean row.
            if self.samples is not None:
                bias += (matrix * 2.0**shift - whole) @ self.samples[layer].mean(axis=0)
            whole.eliminate_zeros()
            if whole.nnz:
                rounded.append((layer, whole))
        if max([np.abs(bias).max(), *(np.abs(each.data).max() for _, each in rounded)]) > 2.0**60:
            raise UnsupportedError("a sum would need more than 63 bits; rescale its weights")
        terms = [(layer, whole.astype(np.int64)) for layer, whole in rounded]
        return layers.Linear(terms, np.rint(bias).astype(np.int64)), shift

    def _at_one_scale(self, x: Affine, bits: int) -> Scaled:
        total = self._sum_of(x)
        if x.is_integer:
            step = 1.0
        elif total.unit:
            step = total.unit
        else:
            # A power of two, since the signature shows it.
            largest = _find_largest_weights(total.terms).max() if total.terms else 0
            bits = bits if self.samples is not None else _EXACT_BITS
            step = 2.0 ** math.floor(math.log2((largest or 1) / 2 ** (bits - 2)))
        return Scaled.of(self._add_up(total, step, 0.0, 0)[0], step)

    def _observe(self, x: Affine) -> Reals:
        if self._values is None:
            raise UnsupportedError(
                "it must be calibrated: give some typical rows of features, with --calibration"
            )
        return x.evaluate(self._values)

    def _clip(self, stage: stages.Clip, *, by_channel: bool) -> Scaled:
        is_fine = stage in self._fine
        if grid := stage.grid:
            floor, ceiling = (grid.round(np.array(end)) for end in (stage.least, stage.most))
            if np.ptp(floor) or np.ptp(ceiling):
                raise UnsupportedError("an activation must have one scale for all its channels")
            step, zero, bits = grid.scale, grid.offset, _EXACT_BITS
            ends = int(floor.min()), int(ceiling.max())
        else:
            top = 2 ** (_FINE_BITS if is_fine else self._widths.activations) - 1
            seen = np.clip(self._observe(stage.operand), stage.least, stage.most)
            shape = stage.operand.shape
            channels = shape[1] if by_channel and len(shape) > 1 and shape[0] == 1 else 1
            least, most = _choose_ranges(seen.reshape(len(seen), channels, -1), top)
            step, zero = (
                np.repeat(x, stage.size // channels) for x in ((most - least) / top, least)
            )
            bits, ends = self._widths.weights, (0, top)
        total, shift = self._add_up(self._sum_of(stage.operand), step, zero, bits)
        return Scaled.of(layers.Shift(total, shift, *ends), step, zero)

    def _activate(self, stage: stages.Activation) -> Scaled:
        x, is_fine = self._sum_of(stage.operand), stage in self._fine
        bits = _FINE_BITS if is_fine else self._widths.activations + 1
        if stage.operand.is_integer or stage.grid:
            bits = _EXACT_BITS if stage.operand.is_integer else 10
        least, most = np.clip(x.bounds(), *stage.domain)
        is_whole_range = x.unit is not None and most - least < x.unit * 2**bits
        if (
            self._values is not None
            and not is_whole_range
            and not (is_fine and np.isfinite(stage.domain).all())
        ):
            seen = self._observe(stage.operand)
            margin = np.ptp(seen) / 4 * is_fine
            least, most = np.clip([seen.min() - margin, seen.max() + margin], least, most)
        step = (most - least) / (2**bits - 1) or 1.0
        if x.unit:
            # Then the index is just the upper bits of the operand.
            step = x.unit * 2.0 ** max(0, math.ceil(math.log2(step / x.unit)))
        weight_bits = _EXACT_BITS if is_fine or stage.grid or x.unit else self._widths.weights
        total, shift = self._add_up(x, step, least, weight_bits)
        last = round((most - least) / step)
        index = layers.Shift(total, shift, 0, last)

        with np.errstate(all="ignore"):
            table = stage.function(least + step * np.arange(last + 1))
        if not np.isfinite(table).all():
            raise UnsupportedError("an activation is not finite on the range of its input")
        if stage.is_integer:
            scale, offset = 1.0, 0.0
        elif stage.grid:
            scale, offset = float(np.max(stage.grid.scale)), float(np.max(stage.grid.offset))
            table = np.clip(
                table, offset + scale * stage.grid.least, offset + scale * stage.grid.most
            )
        else:
            top = 2 ** (_FINE_BITS + 1 if is_fine else self._widths.activations) - 1
            scale, offset = float(np.ptp(table) / top or 1), float(table.min())
        entries = np.rint((table - offset) / scale).astype(np.int64)
        return Scaled.of(layers.Lookup(index, entries), scale, offset)

    def _pool(self, stage: stages.Maximum) -> Scaled:
        """The integers themselves can be compared, if each window has one scale."""
        self._sum_of(stage.operand)
        if len(stage.operand.terms) == 1 and (picks := stage.operand.selection()):
            scaled = self._scaled[picks[0][0]]
            windows = np.array([position for _, position in picks])[stage.windows]
            if not any(
                np.ptp(each[windows], axis=1).any() for each in (scaled.scale, scaled.offset)
            ):
                first = windows[:, 0]
                return Scaled(
                    layers.Pool(scaled.layer, windows), scaled.scale[first], scaled.offset[first]
                )
        scaled = self._clip(stages.Clip(stage.operand), by_channel=False)
        return Scaled.of(
            layers.Pool(scaled.layer, stage.windows), scaled.scale[0], scaled.offset[0]
        )

    def _rank(self, stage: stages.Ranking) -> Scaled:
        x = stage.operand
        is_pair = x.shape[1] == 2 and stage.count == 1
        if is_pair:
            x = x.combine(x.positions(), np.array([-1.0, 1.0]))
        scores = self._at_one_scale(x, self._widths.weights)
        self.ranked.append((x, scores))
        if is_pair:
            return Scaled.of(layers.IsPositive(scores.layer))
        return Scaled.of(layers.Best(scores.layer, x.shape[1], stage.count))


def _find_largest_weights(terms: list[tuple[Layer, Matrix]]) -> Reals:
    """Of each row, as if all that it reads had the widest range among them.

    A category has a range of 1, and its large weight must not cost the others their precision.
    """
    spans = [(layer.most - layer.least).astype(np.float64) for layer, _ in terms]
    matrix = abs(sparse.hstack([matrix for _, matrix in terms], format="csr"))
    span = np.concatenate(spans)
    shares = sparse.diags_array(span / max(span[matrix.indices].max(initial=1), 1))
    largest: Reals = (matrix @ shares).max(axis=1).toarray().ravel()
    return largest


def _choose_ranges(seen: Reals, top: int) -> tuple[Reals, Reals]:
    """For each channel, along axis 1: the range whose rounding and clipping lose the least."""
    least, most = seen.min(axis=(0, 2)), seen.max(axis=(0, 2))
    # A channel that is quiet on these rows may not be on others.
    spans = np.maximum(most - least, (most - least).max() / 8 or 1)
    shares = np.array([1, 0.85, 0.7, 0.55, 0.4])
    errors = []
    for share in shares:
        steps = (seen - least[:, None]) / (share * spans[:, None] / top)
        errors.append((((np.minimum(np.rint(steps), top) - steps) * share) ** 2).sum(axis=(0, 2)))
    return least, least + spans * shares[np.argmin(errors, axis=0)]
