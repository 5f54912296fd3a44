"""How a client encodes each feature, and the layers that read them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scytale.frontends.onnx.graph.affine import Integers, Reals, UnsupportedError
from scytale.frontends.onnx.graph.stages import Feature, Grid
from scytale.frontends.onnx.integer.emitter import Emitter, Tensor
from scytale.frontends.onnx.integer.layers import Layer, Samples, Tensors
from scytale.values.encodings import Enumeration, Float, Quantized
from scytale.values.signature import Port

ARGUMENT = "x"
MOST_FIELDS = 256
"""More features than this, or an image's, are one array with one scale, unless they have names."""


@dataclass(frozen=True)
class Encoded:
    """The arguments: a record with a port for each feature, or one array."""

    ports: list[Port]
    grid: Grid
    """What the integer of each feature stands for. A float has no integer."""
    least: Integers
    most: Integers


def fit_integer(least: int, most: int) -> Port:
    """The narrowest secret scalar that holds a range."""
    if least >= 0:
        return Port("", max(most.bit_length(), 1), "unsigned", (), secret=True)
    return Port("", max((~least).bit_length(), max(most, 0).bit_length()) + 1, "signed", (), True)


def _calibrate(values: Reals, bits: int) -> Grid:
    least, most = float(values.min()), float(values.max())
    top = 2**bits - 1
    if (most - least <= top and np.array_equal(values, np.rint(values))) or least == most:
        return Grid(1.0, least, 0, 2 ** max(int(most - least).bit_length(), 1) - 1)
    return Grid((most - least) / top, least, 0, top)


def _port_of(feature: Feature, grid: Grid | None, float_width: int) -> Port:
    if feature.is_text and feature.categories:
        names = tuple(map(str, feature.categories))
        return replace(fit_integer(0, len(names) - 1), encoding=Enumeration(feature.name, names))
    if feature.categories:
        return fit_integer(int(min(feature.categories)), int(max(feature.categories)))
    if grid is None:
        return Port("", float_width, "signless", (), secret=True, encoding=Float())
    encoding = Quantized(float(grid.scale), float(grid.offset))
    return replace(fit_integer(grid.least, grid.most), encoding=encoding)


def encode(
    features: Sequence[Feature],
    *,
    array_shape: tuple[int, ...] | None,
    summed: Collection[int],
    float_width: int | None,
    rows: Reals | None,
    bits: int,
) -> Encoded:
    """Linear parts read the features in `summed`. With a `float_width`, trees read the rest."""

    def grid_of(numbers: Sequence[int]) -> Grid | None:
        first = features[numbers[0]]
        if first.grid and all(features[number].grid == first.grid for number in numbers):
            return first.grid
        if first.categories or (float_width and not any(n in summed for n in numbers)):
            return None
        if rows is None:
            raise UnsupportedError(
                "it must be calibrated: give some typical rows of features, with --calibration"
            )
        values = rows[:, list(numbers)]
        if not np.isfinite(values).any():
            raise UnsupportedError(f"the feature {first.name!r} is missing in every sample row")
        return _calibrate(values[np.isfinite(values)], bits)

    groups = [range(len(features))] if array_shape else [[n] for n in range(len(features))]
    ports, scales, offsets, leasts, mosts = [], [], [], [], []
    for numbers in groups:
        feature, grid = features[numbers[0]], grid_of(numbers)
        port = _port_of(feature, grid, float_width or 0)
        if array_shape:
            ports.append(replace(port, name=ARGUMENT, shape=array_shape))
        else:
            path = (ARGUMENT, feature.name)
            ports.append(
                replace(port, name=f"{ARGUMENT}.{feature.name}", path=path, records=("Features",))
            )
        least, most = (0, 0) if isinstance(port.encoding, Float) else port.bounds
        scales += [grid.scale if grid else 1.0] * len(numbers)
        offsets += [grid.offset if grid else 0.0] * len(numbers)
        leasts += [least] * len(numbers)
        mosts += [most] * len(numbers)
    return Encoded(
        ports, Grid(np.array(scales), np.array(offsets), 0, 0), np.array(leasts), np.array(mosts)
    )


def choose_array(
    features: Sequence[Feature], shape: tuple[int, ...], *, are_named: bool
) -> tuple[int, ...] | None:
    """The shape of the one array that holds them all, if they are not to be a record."""
    if any(feature.categories for feature in features) or math.prod(shape) != len(features):
        return None
    return shape if len(shape) > 1 or (len(features) > MOST_FIELDS and not are_named) else None


@dataclass(eq=False)
class Features(Layer):
    encoded: Encoded

    def __post_init__(self) -> None:
        self._bound(self.encoded.least, self.encoded.most, len(self.encoded.least))

    def run(self, samples: Samples) -> Integers:
        grid = self.encoded.grid
        steps = np.rint(np.nan_to_num((samples.features - grid.offset) / grid.scale))
        return np.clip(steps, self.least, self.most).astype(np.int64)

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        if isinstance(tensors.features, Tensor):
            return tensors.features
        return emitter.gather(
            [
                emitter.number(0)
                if each.element.startswith("f")
                else emitter.widen(each.name, each.element, is_signed=each.is_signed)
                for each in tensors.features
            ]
        )


@dataclass(eq=False)
class Matches(Layer):
    """Whether a feature is each of its categories."""

    feature: int
    codes: list[int]

    def __post_init__(self) -> None:
        self._bound(0, 1, len(self.codes))

    def run(self, samples: Samples) -> Integers:
        result: Integers = (samples.features[:, [self.feature]] == self.codes).astype(np.int64)
        return result

    def emit(self, emitter: Emitter, tensors: Tensors) -> Tensor:
        port = tensors.feature(self.feature)
        code = emitter.widen(port.name, port.element, is_signed=port.is_signed)
        tests = [emitter.op("cmpi eq", code, each) for each in self.codes]
        return emitter.gather([emitter.widen(test, "i1", is_signed=False) for test in tests])
