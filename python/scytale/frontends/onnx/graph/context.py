"""What the rule for an operator is given, and the table of those rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator

from scytale.frontends.onnx.graph.affine import Affine, Integers, Reals, UnsupportedError
from scytale.frontends.onnx.graph.stages import Inputs

Constant = NDArray[Any]


@dataclass(frozen=True)
class Labels:
    """Strings, each of which a secret position picks from `classes`."""

    index: Affine
    classes: tuple[str, ...]


Value = Affine | Labels | Constant | None
Rule = Callable[["Node"], Value | tuple[Value, ...]]
RULES: dict[str, Rule] = {}


def rule(*operators: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(operators, function))
        return function

    return register


@dataclass(frozen=True)
class Node:
    """A node of the graph, with what is known of its inputs."""

    proto: onnx.NodeProto
    inputs: Sequence[Value]
    opsets: Mapping[str, int]
    features: Inputs

    @property
    def operator(self) -> str:
        return self.proto.op_type

    def get(self, name: str, default: Any = None) -> Any:
        """An attribute, with bytes as text and tensors as arrays."""

        def plain(value: Any) -> Any:
            if isinstance(value, onnx.TensorProto):
                return onnx.numpy_helper.to_array(value)
            if isinstance(value, list):
                return list(map(plain, value))
            return value.decode() if isinstance(value, bytes) else value

        for attribute in self.proto.attribute:
            if attribute.name in (name, f"{name}_as_tensor"):
                return plain(onnx.helper.get_attribute_value(attribute))
        return default

    def reals(self, name: str, default: Any = ()) -> Reals:
        return finite(self.get(name, default))

    def secret(self, position: int = 0) -> Affine:
        value = self.inputs[position]
        if not isinstance(value, Affine):
            raise UnsupportedError(f"input {position + 1} must be numbers that depend on a feature")
        return value

    def constant(self, position: int, default: Any = None) -> Any:
        """An input that is known. One that is left out gives `default`."""
        value = self.inputs[position] if position < len(self.inputs) else None
        if isinstance(value, Affine | Labels):
            raise UnsupportedError(f"input {position + 1} must be a constant")
        return default if value is None else value

    def weights(self, position: int, default: Any = None) -> Reals:
        return finite(self.constant(position, default))

    def integers(self, position: int, attribute: str, default: Any = None) -> Integers:
        """What was an attribute in older versions of an operator, and is an input now."""
        return np.asarray(self.constant(position, self.get(attribute, default)), np.int64)

    def run(self, inputs: Sequence[Constant | None]) -> list[Constant]:
        """Its outputs on other inputs, by ONNX's own implementation in NumPy."""
        node = onnx.NodeProto()
        node.CopyFrom(self.proto)
        node.input[:] = [f"in{i}" if x is not None else "" for i, x in enumerate(inputs)]
        feeds = {name: x for name, x in zip(node.input, inputs, strict=True) if name}
        return run_nodes([node], self.opsets, feeds, [name for name in node.output if name])


def run_nodes(
    nodes: Sequence[onnx.NodeProto],
    opsets: Mapping[str, int],
    feeds: Mapping[str, Any],
    outputs: Sequence[str],
) -> list[Constant]:
    def declare(names: Sequence[str]) -> list[onnx.ValueInfoProto]:
        return [onnx.ValueInfoProto(name=name) for name in names]

    graph = onnx.helper.make_graph(nodes, "part", declare(list(feeds)), declare(outputs))
    with np.errstate(all="ignore"):
        results = ReferenceEvaluator(graph, opsets=dict(opsets)).run(None, dict(feeds))
    return [np.asarray(result) for result in results]


def finite(numbers: Any) -> Reals:
    array = np.asarray(numbers, np.float64)
    if not np.isfinite(array).all():
        raise UnsupportedError("it has a weight that is missing, infinite or NaN")
    return array
