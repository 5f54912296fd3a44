"""A whole integer model, and the search for its cheapest widths."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scytale.frontends.onnx.graph.affine import Affine, Values
from scytale.frontends.onnx.integer.features import Encoded
from scytale.frontends.onnx.integer.quantizer import Quantizer, Scaled, Widths

_WIDEST = (Widths(12, 12, 10), Widths(16, 16, 14))
"""Where the search starts, or if that is too coarse, where it starts again."""
_NARROWEST = Widths(1, 3, 2)
_LEAST_AGREEMENT = 0.995
_MOST_SCORE_ERROR = 0.04
"""A model is surer of the rows that it was trained on than of others, so its scores count too."""
_MOST_OUTPUT_ERROR = 0.005


@dataclass(frozen=True)
class Fidelity:
    """How near the integer model comes to the float one, on the sample rows."""

    agreement: float | None
    """The share of rows with the same classes. None, if the output is no class."""
    error: float
    """The root mean square of the errors in the scores, over that of the scores' own spread."""

    @property
    def is_enough(self) -> bool:
        if self.agreement is None:
            return self.error <= _MOST_OUTPUT_ERROR
        return self.agreement >= _LEAST_AGREEMENT and self.error <= _MOST_SCORE_ERROR


@dataclass(frozen=True)
class Network:
    encoded: Encoded
    output: Scaled
    widths: Widths
    fidelity: Fidelity | None


def build(
    quantizer: Quantizer, encoded: Encoded, widths: Widths, output: Affine, values: Values | None
) -> Network:
    scaled = quantizer.quantize_output(output)
    if values is None or quantizer.samples is None:
        return Network(encoded, scaled, widths, None)
    samples = quantizer.samples

    def error(exact: Affine, rounded: Scaled) -> float:
        wanted = exact.evaluate(values)
        spread = np.sqrt(wanted.var(axis=0).mean()) or 1
        return float(np.sqrt(((rounded.reals(samples) - wanted) ** 2).mean()) / spread)

    fidelity = Fidelity(None, error(output, scaled))
    if output.is_integer:
        agrees = (scaled.reals(samples) == np.rint(output.evaluate(values))).all(axis=1)
        errors = [error(*each) for each in quantizer.ranked if not each[0].is_integer]
        fidelity = Fidelity(float(agrees.mean()), max(errors, default=0))
    return Network(encoded, scaled, widths, fidelity)


def search(build_with: Callable[[Widths], Network]) -> Network:
    """Narrows each width in turn, for as long as the model stays faithful."""

    def is_enough(network: Network) -> bool:
        return network.fidelity is not None and network.fidelity.is_enough

    best = build_with(_WIDEST[0])
    if best.fidelity is None:
        return best
    if not is_enough(best):
        best = build_with(_WIDEST[1])
    # Activations cost the most, since each digit of one is bootstrapped.
    open_widths = ["activations", "features", "weights"] if is_enough(best) else []
    while open_widths:
        name = open_widths.pop(0)
        narrower = getattr(best.widths, name) - 1
        if narrower >= getattr(_NARROWEST, name):
            network = build_with(best.widths._replace(**{name: narrower}))
            if is_enough(network):
                best = network
                open_widths.append(name)
    return best
