"""From an ONNX model and sample rows to MLIR."""

import functools
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray

from scytale.frontends.onnx import files, rows
from scytale.frontends.onnx.graph import stages
from scytale.frontends.onnx.graph.affine import Affine, Integers, Reals, UnsupportedError, Values
from scytale.frontends.onnx.graph.conditions import Prefix, find_conditions
from scytale.frontends.onnx.graph.context import Labels
from scytale.frontends.onnx.graph.ranking_rules import ends_in_softmax, rank
from scytale.frontends.onnx.graph.reader import Graph
from scytale.frontends.onnx.graph.trees import Forest, Split, replace_splits
from scytale.frontends.onnx.integer import features, network, program
from scytale.frontends.onnx.integer.network import Network
from scytale.frontends.onnx.integer.quantizer import Quantizer, Widths, find_fine_stages
from scytale.frontends.options import CompileOptions
from scytale.frontends.source import Source
from scytale.support.errors import CompileError, InputError
from scytale.support.files import warn

Prediction = Literal["class", "scores"]
BITS = range(2, 17)
_MOST_ROWS = 2000
_MOST_SAMPLED_VALUES = 1 << 24
"""Calibration takes evenly spaced rows: at most so many, and so many values of all stages."""


class Ensemble(NamedTuple):
    """The trees of one node, as their library runs them."""

    splits: Sequence[Split]
    prefix: Prefix


class Text(NamedTuple):
    """The fields of a `Feature` that is text."""

    categories: list[str]
    missing: str
    unknown: str | None


_UNREAD = Text([stages.MISSING], stages.MISSING, stages.MISSING)
"""A column that a pipeline drops may hold any text."""


@dataclass(frozen=True)
class Library:
    """What the library that trained a model knows better than its ONNX form."""

    names: Sequence[str] | None = None
    texts: Mapping[int, Text] = field(default_factory=dict)
    """By position. The categories start with those of the graph's encoder, if it has one."""
    has_doubles: bool = False
    """Whether its trees, or the steps before them, take features as 64-bit floats."""
    list_ensembles: Callable[[Sequence[stages.Feature]], Mapping[str, Ensemble]] | None = None
    """Gives them by the names of their nodes."""


@dataclass(frozen=True)
class Lowered:
    source: Source
    prediction: Prediction
    features: list[stages.Feature]
    are_named: bool
    classes: tuple[str, ...] | None
    """Set if they are strings, for which the network gives positions."""
    network: Network
    is_quantized: bool
    """False if no width matters, as for trees."""
    has_activations: bool
    samples: Reals | None
    dtype: type[Any]
    """Of the features that trees read."""
    conditions: list[Split]
    """The trees' tests of the features."""
    evaluate: Callable[[Reals], tuple[Reals, NDArray[np.bool_]]]
    """The float model, as it was read. It also tells the rows whose classes are tied."""

    def describe(self) -> str:
        widths, fidelity = self.network.widths, self.network.fidelity
        text = f"{widths.features}-bit features, {widths.weights}-bit weights"
        if self.has_activations:
            text += f", {widths.activations}-bit activations"
        if fidelity is None:
            return text
        if fidelity.agreement is None:
            return f"{text}; on the sample rows, the error is {fidelity.error:.2%} of the spread"
        return f"{text}; {fidelity.agreement:.1%} of the sample rows keep their class"


def _is_class(declared: onnx.ValueInfoProto) -> bool:
    whole = (onnx.TensorProto.INT32, onnx.TensorProto.INT64, onnx.TensorProto.STRING)
    return declared.type.tensor_type.elem_type in whole


def _choose_output(graph: Graph, wanted: Prediction | None) -> tuple[Prediction, Affine | Labels]:
    """A classifier has an output of classes, or ends in a softmax."""
    classes = [each.name for each in graph.proto.output if _is_class(each)]
    scores = [each.name for each in graph.proto.output if not _is_class(each)]
    if classes and wanted != "scores":
        return "class", graph.read(classes[0])
    if not scores:
        raise CompileError(f"{graph.label}: the model gives no scores")
    output = graph.read(scores[0])
    if isinstance(output, Labels):
        return "class", output
    if wanted == "scores" or not (wanted or ends_in_softmax(output)):
        return "scores", output
    if output.shape[-1] == 1:
        is_probability = any(getattr(each, "order", None) == "Sigmoid" for each in output.terms)
        output = output * np.array([-1.0, 1.0]) + np.array([float(is_probability), 0.0])
    return "class", rank(output)


def find_prediction(model: onnx.ModelProto, label: str) -> Prediction:
    """What a model's program gives, unless the user says."""
    return _choose_output(Graph(model, label), None)[0]


def lower(
    model: onnx.ModelProto,
    path: Path,
    samples: Any,
    *,
    bits: int | None = None,
    predict: Prediction | None = None,
    library: Library | None = None,
) -> Lowered:
    """`path` names the model in messages."""
    if bits is not None and bits not in BITS:
        raise InputError(f"bits must be from {BITS[0]} to {BITS[-1]}, not {bits}")
    files.check_self_contained(model, str(path))
    try:
        return _lower(Graph(model, str(path)), path, samples, bits, predict, library or Library())
    except UnsupportedError as error:
        raise CompileError(f"{path}: {error}") from None
    except RecursionError:
        raise CompileError(f"{path}: the model has too many layers") from None


def _name_features(graph: Graph, names: Sequence[str] | None) -> bool:
    """Returns whether they have names that a user would know."""
    listed = graph.features.features
    if names and len(names) == len(listed):
        for feature, name in zip(listed, names, strict=True):
            feature.name = name
        return True
    return len(graph.inputs) == len(listed) > 1


def _lower(
    graph: Graph,
    path: Path,
    samples: Any,
    bits: int | None,
    wanted: Prediction | None,
    library: Library,
) -> Lowered:
    inputs = graph.features
    for position in library.texts:
        inputs.features[position].is_text = True
    are_named = _name_features(graph, library.names)
    samples = rows.load(samples, inputs.features, by_name=are_named)
    are_named = are_named or _name_features(graph, rows.names_of(samples))
    prediction, result = _choose_output(graph, wanted)
    for position, feature in enumerate(inputs.features):
        unread = _UNREAD if feature.is_text and not feature.categories else None
        if text := library.texts.get(position, unread):
            feature.categories, feature.missing, feature.unknown = text
    output = result.index if isinstance(result, Labels) else result
    used = stages.list_stages(output)
    tensors = [output, *(operand for stage in used for operand in stage.operands)]
    summed = {int(n) for x in tensors if inputs in x.terms for n in x.terms[inputs].indices}
    for number in summed:
        if inputs.features[number].categories == [] or inputs.features[number].is_text:
            raise UnsupportedError(
                f"only a one-hot encoder can read {inputs.features[number].name!r}"
            )

    forests = [stage for stage in used if isinstance(stage, Forest)]
    is_double = library.has_doubles or any(each.dtype == np.float64 for each in graph.inputs)
    dtype = np.float64 if is_double else np.float32
    _find_splits(graph, forests, dtype, library, summed)

    def evaluate(numbers: Reals) -> tuple[Reals, NDArray[np.bool_]]:
        values = Values({inputs: numbers.astype(dtype).astype(np.float64) if forests else numbers})
        ties = [each.find_ties(values) for each in used if isinstance(each, stages.Ranking)]
        return output.evaluate(values), np.any([np.zeros(len(numbers), bool), *ties], axis=0)

    is_quantized = any(inputs.features[n].grid is None for n in summed) or any(
        isinstance(each, stages.Clip) and each.grid is None for each in used
    )
    is_quantized |= not forests and any(isinstance(each, stages.OneHot) for each in used)
    given = (
        None if samples is None else rows.to_numbers(samples, inputs.features, by_name=are_named)
    )
    numbers = _choose_rows(given, summed, sum(each.size for each in used)) if is_quantized else None
    values = None if numbers is None else Values({inputs: numbers})
    array_shape = features.choose_array(
        inputs.features, graph.inputs[0].shape[1:], are_named=are_named
    )
    fine = find_fine_stages(output)

    def build(widths: Widths) -> Network:
        encoded = features.encode(
            inputs.features,
            array_shape=array_shape,
            summed=summed,
            float_width=8 * np.dtype(dtype).itemsize if forests or not is_quantized else None,
            rows=numbers,
            bits=widths.features,
        )
        return network.build(
            Quantizer(encoded, widths, values, numbers, fine), encoded, widths, output, values
        )

    chosen = build(Widths(bits, bits, bits)) if bits else network.search(build)
    shape = tuple(size for size in output.shape if size != 1)
    classes = result.classes if isinstance(result, Labels) else None
    port = program.describe_result(chosen, prediction, shape, classes, is_integer=output.is_integer)
    source = program.write(chosen, port, path)
    has_activations = any(
        isinstance(each, stages.Clip | stages.Activation) and not each.is_integer
        for each in set(used) - fine
    )
    return Lowered(
        source,
        prediction,
        inputs.features,
        are_named,
        classes,
        chosen,
        is_quantized,
        has_activations,
        given,
        dtype,
        [condition for forest in forests for condition in forest.conditions.values()],
        evaluate,
    )


def _find_splits(
    graph: Graph, forests: Sequence[Forest], dtype: type[Any], library: Library, summed: set[int]
) -> None:
    ensembles = library.list_ensembles(graph.features.features) if library.list_ensembles else {}
    for forest in forests:
        prefix: Prefix = functools.partial(graph.evaluate, forest.node.input[0])
        try:
            if ensemble := ensembles.get(forest.node.name):
                if len(ensemble.splits) != len(forest.splits):
                    raise UnsupportedError("the converter has changed the shape of its trees")
                prefix, splits = ensemble.prefix, iter(ensemble.splits)
                forest.trees = [replace_splits(tree, splits) for tree in forest.trees]
            with np.errstate(all="ignore"):
                find_conditions(forest, graph.features, prefix, dtype)
            if any(condition.column in summed for condition in forest.conditions.values()):
                raise UnsupportedError("trees and a linear part cannot read the same feature")
        except UnsupportedError as error:
            raise graph.error(forest.node, str(error)) from None


def _choose_rows(numbers: Reals | None, summed: set[int], values_per_row: int) -> Reals | None:
    if numbers is None:
        return None
    # A quantized feature cannot be missing, so such rows say nothing of its use.
    whole: Reals = numbers[np.isfinite(numbers[:, sorted(summed)]).all(axis=1)]
    if len(whole) < 2:
        raise InputError("calibration needs at least two rows with no missing or infinite feature")
    most = max(100, min(_MOST_ROWS, _MOST_SAMPLED_VALUES // values_per_row))
    taken: Integers = np.arange(0, len(whole), math.ceil(len(whole) / most))
    if whole.shape[1] <= features.MOST_FIELDS:
        # No row of the sample is then clipped.
        extremes = [end(np.nan_to_num(whole), axis=0) for end in (np.argmin, np.argmax)]
        taken = np.unique(np.concatenate([taken, *extremes]))
    chosen: Reals = whole[taken]
    return chosen


def warn_of_loss(lowered: Lowered) -> None:
    if (fidelity := lowered.network.fidelity) and not fidelity.is_enough:
        warn(lowered.source.path, f"quantizing changes the model: {lowered.describe()}")


def read(path: Path, options: CompileOptions) -> Source:
    model = files.read_model(path)
    lowered = lower(model, path, options.calibration, bits=options.bits, predict=options.predict)
    warn_of_loss(lowered)
    if lowered.is_quantized and options.bits is None:
        print(f"{path}: {lowered.describe()}", file=sys.stderr)
    return lowered.source
