"""Follows a graph from its inputs to the output that is wanted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from scytale.frontends.onnx.graph import (  # noqa: F401 (each adds its rules)
    elementwise_rules,
    estimator_rules,
    linear_rules,
    quantized_rules,
    ranking_rules,
)
from scytale.frontends.onnx.graph.affine import Affine, Reals, UnsupportedError, check_size
from scytale.frontends.onnx.graph.context import RULES, Labels, Node, Value, run_nodes
from scytale.frontends.onnx.graph.stages import Feature, Inputs
from scytale.support.errors import CompileError, abridge

_DOMAINS = ("", "ai.onnx", "ai.onnx.ml", "com.microsoft")
_ON_CONSTANTS = (
    *("Constant", "ConstantOfShape", "Range", "Size", "Not", "And", "Or"),
    *("Floor", "Ceil", "Round", "Mod", "Reciprocal", "ReduceProd"),
)
"""Operators with no rule for secrets, which exporters use for shapes and weights."""
MOST_FEATURES = 1 << 18


@dataclass(frozen=True)
class Input:
    name: str
    shape: tuple[int, ...]
    """With a batch of one."""
    dtype: Any
    start: int
    """The position of its first feature."""


class Graph:
    def __init__(self, model: onnx.ModelProto, label: str) -> None:
        self.proto, self.label = model.graph, label
        self.opsets = {each.domain: each.version for each in model.opset_import}
        self.opsets.setdefault("", self.opsets.get("ai.onnx", onnx.defs.onnx_opset_version()))
        self._constants = {each.name: each for each in self.proto.initializer}
        self._makers = {name: node for node in self.proto.node for name in node.output}
        self.inputs: list[Input] = []
        features: list[Feature] = []
        for each in self.proto.input:
            if each.name not in self._constants:
                self.inputs.append(self._read_input(each, len(features)))
                features += _list_features(self.inputs[-1], len(self.proto.input) == 1)
        if not features or not self.proto.output:
            raise CompileError(f"{label}: the model has no input, or no output")
        self.features = Inputs(features)
        whole = Affine.of(self.features, (len(features),))
        self._values: dict[str, Value] = {
            x.name: whole.take(x.start + np.arange(math.prod(x.shape)).reshape(x.shape))
            for x in self.inputs
        }

    def _read_input(self, declared: onnx.ValueInfoProto, start: int) -> Input:
        tensor = declared.type.tensor_type
        sizes = [each.dim_value for each in tensor.shape.dim]
        # The first axis is the batch, unless it is the only one and has a size.
        shape = tuple(sizes) if len(sizes) == 1 and sizes[0] else (1, *sizes[1:])
        where = f"{self.label}: the input {abridge(declared.name)!r}"
        if not tensor.elem_type or not sizes or min(shape) < 1:
            raise CompileError(f"{where} must be a tensor, with a size for each axis but the batch")
        if start + math.prod(shape) > MOST_FEATURES:
            raise CompileError(f"{where} is too large: the limit is {MOST_FEATURES:,} features")
        try:
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        except KeyError:
            raise CompileError(f"{where} has an unknown type") from None
        return Input(declared.name, shape, dtype, start)

    def _list_needed(self, name: str) -> list[onnx.NodeProto]:
        """The nodes that lead to a value. A sound graph has each after its inputs' makers."""
        wanted, needed = {name}, []
        for node in reversed(self.proto.node):
            if wanted.intersection(node.output):
                wanted.update(filter(None, node.input))
                needed.append(node)
        return needed[::-1]

    def read(self, name: str) -> Affine | Labels:
        for node in self._list_needed(name):
            if not all(output in self._values for output in node.output if output):
                self._visit(node)
        value = self._values.get(name)
        if not isinstance(value, Affine | Labels):
            raise CompileError(
                f"{self.label}: the output {abridge(name)!r} depends on no feature, or is not one "
                "that can be computed"
            )
        return value

    def _visit(self, proto: onnx.NodeProto) -> None:
        try:
            node = Node(proto, list(map(self._get, proto.input)), self.opsets, self.features)
            with np.errstate(all="ignore"):
                results = _apply(node)
        except UnsupportedError as error:
            raise self.error(proto, str(error)) from None
        # ONNX's own implementations raise what they like on a node that is not sound.
        except Exception as error:
            raise self.error(proto, f"it is not valid: {abridge(str(error), 200)}") from None
        outputs = results if isinstance(results, tuple) else (results,)
        self._values |= dict.fromkeys(proto.output) | dict(zip(proto.output, outputs, strict=False))

    def _get(self, name: str) -> Value:
        if name in self._constants and name not in self._values:
            self._values[name] = onnx.numpy_helper.to_array(self._constants[name])
        if name and self._values.get(name) is None:
            maker = self._makers.get(name)
            what = f"this output of {maker.op_type}" if name in self._values and maker else "it"
            cause = "is not supported" if name in self._values else "is not defined before"
            raise UnsupportedError(f"it reads {abridge(name)!r}, but {what} {cause}")
        return self._values.get(name) if name else None

    def error(self, node: onnx.NodeProto, cause: str) -> CompileError:
        name = abridge(node.name or next(iter(node.output), ""))
        return CompileError(f"{self.label}: node {name!r} ({abridge(node.op_type)}): {cause}")

    def evaluate(self, name: str, rows: Reals) -> Reals:
        """A value that has been read, for rows of features, in the graph's own arithmetic."""
        feeds: dict[str, Any] = {
            key: value for key, value in self._values.items() if key in self._constants
        }
        for each in self.inputs:
            columns = rows[:, each.start : each.start + math.prod(each.shape)]
            features = self.features.features[each.start :]
            if features[0].is_text:
                texts = [
                    np.array(feature.categories or [""], object)[column.astype(np.int64)]
                    for feature, column in zip(features, columns.T, strict=False)
                ]
                columns = np.stack(texts, axis=1)
            feeds[each.name] = columns.reshape(-1, *each.shape[1:]).astype(each.dtype)
        if name not in feeds:
            (feeds[name],) = run_nodes(self._list_needed(name), self.opsets, feeds, [name])
        return np.asarray(feeds[name], np.float64).reshape(len(rows), -1)


def _list_features(given: Input, is_alone: bool) -> list[Feature]:
    count, stem = math.prod(given.shape), "x" if is_alone else f"{given.name}_"
    names = [f"{stem}{number}" for number in range(count)] if count > 1 else [given.name]
    return [Feature(name, is_text=given.dtype.kind == "O") for name in names]


def _apply(node: Node) -> Value | tuple[Value, ...]:
    is_constant = not any(isinstance(each, Affine | Labels) for each in node.inputs)
    known: Sequence[str] | Mapping[str, object] = [*RULES, *_ON_CONSTANTS] if is_constant else RULES
    if node.proto.domain not in _DOMAINS or node.operator not in known:
        raise UnsupportedError("this operator is not supported")
    if not is_constant or node.operator == "DequantizeLinear":
        return RULES[node.operator](node)
    constants = [node.constant(position) for position in range(len(node.inputs))]
    check_size(_estimate_size(node, constants))
    return tuple(node.run(constants))


def _estimate_size(node: Node, constants: Sequence[Any]) -> float:
    """Of a constant result, before it is made. Only these can be far larger than their inputs."""
    if node.operator in ("Scan", "Pad", "Conv", "CDist", "MaxPool", "AveragePool"):
        raise UnsupportedError("it must depend on a feature")
    if node.operator == "ConstantOfShape":
        return float(np.prod(constants[0], dtype=float))
    if node.operator in ("Expand", "Tile"):
        return float(constants[0].size * np.prod(constants[1], dtype=float))
    if node.operator == "Range":
        return abs(float(constants[1] - constants[0]) / float(constants[2]))
    if node.operator == "Concat":
        return sum(each.size for each in constants)
    if node.operator in ("Gather", "ArrayFeatureExtractor", "MatMul", "Gemm"):
        return float(constants[0].size * constants[1].size / max(constants[0].shape, default=1))
    try:
        return math.prod(np.broadcast_shapes(*(np.shape(each) for each in constants)))
    except ValueError:
        return 0
