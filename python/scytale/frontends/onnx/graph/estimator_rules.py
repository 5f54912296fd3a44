"""The operators of `ai.onnx.ml`, each of which is a whole estimator."""

import itertools
from typing import Any

import numpy as np

from scytale.frontends.onnx.graph.affine import Affine, Reals, UnsupportedError, concatenate
from scytale.frontends.onnx.graph.context import Node, Value, rule
from scytale.frontends.onnx.graph.elementwise_rules import rise
from scytale.frontends.onnx.graph.linear_rules import multiply
from scytale.frontends.onnx.graph.ranking_rules import pick, rank, softmax
from scytale.frontends.onnx.graph.stages import OneHot
from scytale.frontends.onnx.graph.trees import read_forest


def _row(x: Affine) -> Affine:
    return x.take(x.positions().reshape(1, -1))


def _transform(node: Node, scores: Affine) -> Affine:
    name = node.get("post_transform", "NONE")
    if name not in ("NONE", "LOGISTIC", "SOFTMAX"):
        raise UnsupportedError(f"the transform {name} is not supported")
    return (
        scores
        if name == "NONE"
        else softmax(scores)
        if name == "SOFTMAX"
        else rise(scores, "Sigmoid")
    )


def _classes(node: Node) -> list[str] | list[int]:
    for name in ("classlabels_strings", "classlabels_ints", "classlabels_int64s"):
        if classes := node.get(name):
            return list(classes)
    raise UnsupportedError("it has no classes")


def _label(node: Node, scores: Affine) -> Value:
    return pick(np.array(_classes(node)), rank(scores).take(np.arange(1)))


def _classify(node: Node, scores: Affine) -> tuple[Value, ...]:
    """Two classes may have one score, which is then the second's."""
    if scores.size == 1:
        scores = scores * np.array([[-1.0, 1.0]])
    return _label(node, scores), _transform(node, scores)


def _linear(node: Node, weights: Reals, bias: Reals) -> Affine:
    x = _row(node.secret())
    return multiply(x, weights.reshape(-1, x.size).T) + bias


@rule("LinearRegressor")
def _linear_regressor(node: Node) -> Value:
    return _transform(
        node, _linear(node, node.reals("coefficients"), node.reals("intercepts", 0.0))
    )


@rule("LinearClassifier")
def _linear_classifier(node: Node) -> tuple[Value, ...]:
    return _classify(node, _linear(node, node.reals("coefficients"), node.reals("intercepts", 0.0)))


def _support_vectors(node: Node) -> Reals:
    if (kernel := node.get("kernel_type", "LINEAR")) != "LINEAR":
        raise UnsupportedError(f"its kernel must be linear, not {kernel}")
    return node.reals("support_vectors").reshape(-1, node.secret().size)


@rule("SVMRegressor")
def _svm_regressor(node: Node) -> Value:
    if node.get("one_class"):
        raise UnsupportedError("one-class machines are not supported")
    vectors, weights = _support_vectors(node), node.reals("coefficients")
    weights = weights @ vectors if len(vectors) else weights
    return _transform(node, _linear(node, weights, node.reals("rho")))


@rule("SVMClassifier")
def _svm_classifier(node: Node) -> tuple[Value, ...]:
    """One machine for each pair of classes, which then vote."""
    vectors, count = _support_vectors(node), len(_classes(node))
    if not len(vectors):
        return _classify(node, _linear(node, node.reals("coefficients"), node.reals("rho")))
    coefficients = node.reals("coefficients").reshape(count - 1, -1)
    edges = np.cumsum([0, *node.get("vectors_per_class")])
    own = [slice(start, stop) for start, stop in itertools.pairwise(edges)]
    pairs = list(itertools.combinations(range(count), 2))
    weights = [
        coefficients[j - 1, own[i]] @ vectors[own[i]] + coefficients[i, own[j]] @ vectors[own[j]]
        for i, j in pairs
    ]
    margins = _linear(node, np.array(weights), node.reals("rho"))
    if count == 2:
        scores = margins * np.array([[1.0, -1.0]])
        return _label(node, scores), None if node.get("prob_a") else scores
    first_wins = rank(margins.take(np.array([[-1, pair] for pair in range(len(pairs))])))
    gains = np.array([np.eye(count)[i] - np.eye(count)[j] for i, j in pairs])
    votes = multiply(_row(first_wins), gains) + np.arange(count, dtype=np.float64)
    return _label(node, votes), None if node.get("prob_a") else margins


def _add_trees(node: Node, prefix: str, size: int) -> Affine:
    forest = read_forest(node, prefix, size)
    how = node.get("aggregate_function", "SUM")
    if how not in ("SUM", "AVERAGE"):
        raise UnsupportedError(f"trees cannot be combined by {how}")
    total = Affine.of(forest, (1, size)) * (1 if how == "SUM" else 1 / len(forest.trees))
    base = node.reals("base_values")
    return total + base[-size:] if base.size else total


@rule("TreeEnsembleRegressor")
def _tree_regressor(node: Node) -> Value:
    return _transform(node, _add_trees(node, "target", node.get("n_targets", 1)))


@rule("TreeEnsembleClassifier")
def _tree_classifier(node: Node) -> tuple[Value, ...]:
    count = len(_classes(node))
    if count != 2 or any(node.get("class_ids")):
        return _classify(node, _add_trees(node, "class", count))
    score = _add_trees(node, "class", 1)
    if node.get("post_transform", "NONE") == "NONE" and node.reals("class_weights").min() >= 0:
        # The leaves hold the second class's probability.
        return _classify(node, score * np.array([[-1.0, 1.0]]) + np.array([1.0, 0.0]))
    return _classify(node, score)


@rule("OneHotEncoder")
def _one_hot(node: Node) -> Value:
    return _match(node, node.get("cats_strings") or node.get("cats_int64s"))


@rule("LabelEncoder")
def _encode(node: Node) -> Value:
    numbers = node.reals("keys_floats", node.get("keys_int64s", ()))
    if np.any(numbers % 1) or node.get("values_strings"):
        raise UnsupportedError("it must take whole numbers or text, and give numbers")
    values = node.reals("values_floats", node.get("values_int64s"))
    default = node.get("default_float", node.get("default_int64", -1))
    matches = _match(node, node.get("keys_strings") or numbers.astype(np.int64).tolist())
    codes: Affine = multiply(matches, values - default) + default
    return codes


def _match(node: Node, categories: Any) -> Affine:
    """Whether each feature of its input is each category, along a new last axis."""
    x = node.secret()
    picks = x.selection()
    if picks is None or list(x.terms) != [node.features]:
        raise UnsupportedError("it must read the model's own features")
    parts = []
    for _, position in picks:
        feature = node.features.features[position]
        if feature.categories and feature.categories != categories:
            raise UnsupportedError(f"the feature {feature.name!r} has two lists of categories")
        feature.categories = categories
        codes = feature.codes
        parts.append(Affine.of(OneHot(node.features, position, codes), (len(codes),)))
    joined = concatenate(parts)
    return joined.take(joined.positions().reshape(*x.shape, -1))
