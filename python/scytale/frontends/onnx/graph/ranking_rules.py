"""Maxima, softmax, classes and nearest neighbours."""

import numpy as np
from scipy import optimize

from scytale.frontends.onnx.graph.affine import (
    Affine,
    Integers,
    Reals,
    UnsupportedError,
    concatenate,
)
from scytale.frontends.onnx.graph.context import Constant, Labels, Node, Value, rule
from scytale.frontends.onnx.graph.elementwise_rules import activate, look_up, share
from scytale.frontends.onnx.graph.linear_rules import list_reduced, list_windows, move, multiply
from scytale.frontends.onnx.graph.stages import (
    Activation,
    Clip,
    Grid,
    Maximum,
    Quotient,
    Ranking,
    SquaredNorm,
)

_LOGITS = Grid(scale=2.0**-11, offset=0.0, least=-(2**31), most=2**31)
"""Fine enough for probabilities to within 2^-11."""
_LEAST_LOGIT = -12.0
"""Below the greatest by more than this, a class has no share to speak of."""


def maximum(x: Affine, windows: Integers) -> Affine:
    rows: Integers = windows.reshape(-1, windows.shape[-1])
    rows = np.where(rows < 0, rows.max(axis=1, keepdims=True), rows)
    return Affine.of(Maximum(x, rows), windows.shape[:-1])


@rule("MaxPool")
def _max_pool(node: Node) -> Value:
    return maximum(node.secret(), list_windows(node, node.secret(), node.get("kernel_shape")))


@rule("ReduceMax", "GlobalMaxPool")
def _reduce_max(node: Node) -> Value:
    return maximum(node.secret(), list_reduced(node, node.secret()))


def _exponentiate(x: Affine) -> tuple[Affine, Affine]:
    """How far each is below the greatest along the last axis, and e to that power."""
    logits = Affine.of(Clip(x, grid=_LOGITS), x.shape)
    below = logits + maximum(logits, logits.positions()[..., None, :]) * -1
    return below, activate(below, np.exp, (_LEAST_LOGIT, 0.0), order="Exp")


def softmax(x: Affine) -> Affine:
    return normalize(_exponentiate(x)[1])


def normalize(x: Affine) -> Affine:
    return share(x, x.combine(x.positions()[..., None, :], np.ones(1)))


def _check_last_axis(x: Affine, axis: int) -> None:
    if np.prod(x.shape[axis % len(x.shape) + 1 :]) != 1 or x.shape[axis] != x.shape[-1]:
        raise UnsupportedError("it must work along the last axis")


@rule("Softmax", "LogSoftmax")
def _softmax(node: Node) -> Value:
    _check_last_axis(node.secret(), node.get("axis", -1 if node.opsets[""] >= 13 else 1))
    if node.operator == "Softmax":
        return softmax(node.secret())
    below, powers = _exponentiate(node.secret())
    total = powers.combine(powers.positions()[..., None, :], np.ones(1))
    return below + activate(total, np.log, (1.0, powers.shape[-1]), order="Log") * -1


@rule("Normalizer", "LpNormalization")
def _normalize(node: Node) -> Value:
    x = node.secret()
    if node.get("norm", node.get("p")) not in ("L1", 1) or not all(map(_is_probability, x.terms)):
        raise UnsupportedError("only probabilities can be normalized, and only by their sum")
    return normalize(x)


def _is_probability(stage: object) -> bool:
    return isinstance(stage, Quotient) or getattr(stage, "order", None) == "Sigmoid"


def ends_in_softmax(x: Affine) -> bool:
    last = [*x.terms, *(s for stage in x.terms for each in stage.operands for s in each.terms)]
    # A logarithm of one subtracts the logarithm of the exponentials' sum.
    is_logarithm = {"Log", "Exp"} <= {getattr(stage, "order", None) for stage in last}
    return is_logarithm or any(isinstance(stage, Quotient) for stage in last)


def _without_common_terms(x: Affine) -> Affine:
    """What is added to all of a row changes no ranking."""
    firsts = np.repeat(x.positions()[:, 0], x.shape[1])
    terms = {stage: each for stage, each in x.terms.items() if (each != each[firsts]).nnz}
    return Affine(x.shape, terms, x.bias)


def _before_rising(x: Affine) -> Affine | None:
    """If all of each row has passed through one rising function, what it was before."""
    picks = x.selection()
    if picks is None:
        return None
    stages = list(x.terms)
    first = stages[0]
    if isinstance(first, Quotient) and len(stages) == 1:
        rows = np.reshape([position for _, position in picks], x.shape) // first.operand.shape[-1]
        if np.any(rows != rows[:, :1]):
            return None
    elif not (isinstance(first, Clip) and first.grid is _LOGITS and len(stages) == 1):
        orders = {stage.order if isinstance(stage, Activation) else None for stage in stages}
        if len(orders) > 1 or None in orders:
            return None
    starts = dict(zip(stages, np.cumsum([0, *(each.size for each in stages)]), strict=False))
    positions = np.reshape([starts[stage] + position for stage, position in picks], x.shape)
    return concatenate([stage.operands[0] for stage in stages]).take(positions)


def _before_threshold(x: Affine) -> Affine | None:
    """If two scores are 1 - p and p, or the like, of one sigmoid: its operand against a root."""
    if x.shape != (1, 2):
        return None
    lead = x.combine(x.positions(), np.array([-1.0, 1.0]))
    if len(lead.terms) != 1:
        return None
    ((stage, matrix),) = lead.terms.items()
    if not isinstance(stage, Activation) or not stage.order or matrix.nnz != 1:
        return None

    def excess(v: float) -> float:
        return float(matrix.data[0] * stage.function(np.array(v)) + lead.bias[0])

    if (
        not np.isfinite(stage.domain).all()
        or excess(stage.domain[0]) * excess(stage.domain[1]) >= 0
    ):
        return None
    margin = stage.operand.take(matrix.indices[None]) + -optimize.brentq(excess, *stage.domain)
    scores: Affine = margin.take(np.array([[-1, 0]])) * np.sign(matrix.data[0])
    return scores


def rank(x: Affine, count: int = 1, *, largest: bool = True) -> Affine:
    """The positions of the best along the last axis, from the earliest scores in that order."""
    scores = x.take(x.positions().reshape(-1, x.shape[-1]))
    if not 1 <= count <= x.shape[-1]:
        raise UnsupportedError(f"it cannot pick {count} of {x.shape[-1]}")
    while True:
        scores = _without_common_terms(scores)
        earlier = _before_rising(scores) or _before_threshold(scores)
        if earlier is None:
            break
        scores = earlier
    return Affine.of(Ranking(scores if largest else scores * -1, count), (*x.shape[:-1], count))


@rule("ArgMax", "ArgMin")
def _arg_max(node: Node) -> Value:
    if node.get("select_last_index"):
        raise UnsupportedError("the first must win a tie")
    x, axis = node.secret(), node.get("axis", 0)
    best = rank(x.take(np.moveaxis(x.positions(), axis, -1)), largest=node.operator == "ArgMax")
    positions = best.positions()[..., 0]
    return best.take(np.expand_dims(positions, axis) if node.get("keepdims", 1) else positions)


def _is_positive(x: Affine) -> Affine:
    if not all(map(_is_probability, x.terms)):
        return rank(x.take(np.stack([np.full(x.shape, -1), x.positions()], -1))).take(x.positions())
    # One at a time, so that each finds the logit behind its probability.
    tests = concatenate([rank(x.take(np.array([[-1, n]]))) for n in range(x.size)])
    return tests.take(x.positions())


@rule("Binarizer")
def _binarize(node: Node) -> Value:
    return _is_positive(node.secret() + -node.get("threshold", 0.0))


@rule("Sign")
def _sign(node: Node) -> Value:
    return _is_positive(node.secret()) + _is_positive(node.secret() * -1) * -1


@rule("TopK")
def _top_k(node: Node) -> tuple[Value, ...]:
    _check_last_axis(node.secret(), node.get("axis", -1))
    count = int(node.integers(1, "k").item())
    return None, rank(node.secret(), count, largest=bool(node.get("largest", 1)))


def pick(classes: Constant, index: Affine) -> Value:
    """The element of a constant vector at each secret position."""
    if classes.dtype.kind in "OSU":
        names = tuple(dict.fromkeys(map(str, classes)))
        return Labels(look_up(np.array([names.index(str(x)) for x in classes]), index), names)
    return look_up(classes, index)


@rule("Gather", "ArrayFeatureExtractor")
def _gather(node: Node) -> Value | tuple[Value, ...]:
    if not isinstance(index := node.inputs[1], Affine):
        return move(node)
    table = node.constant(0)
    if not index.is_integer or (node.operator == "Gather" and table.ndim > 1):
        raise UnsupportedError("a secret position must be a class or a neighbour, in a vector")
    if node.operator == "Gather":
        return pick(table, index)
    flat = index.take(index.positions().reshape(1, -1))
    rows = [pick(row, flat) for row in table.reshape(-1, table.shape[-1])]
    if len(rows) == 1:
        return rows[0]
    joined = concatenate([row for row in rows if isinstance(row, Affine)])
    return joined.take(joined.positions().reshape(*table.shape[:-1], flat.size))


def _squared_distances(x: Affine, points: Reals) -> Affine:
    squares: Affine = (
        multiply(x, -2 * points.T) + (points**2).sum(axis=1) + Affine.of(SquaredNorm(x), (1, 1))
    )
    return squares


@rule("Scan")
def _scan(node: Node) -> tuple[Value, ...]:
    """Only as scikit-learn's converter writes the distances to all training points."""
    steps = [each.op_type for each in node.get("body").node if each.op_type != "Identity"]
    if steps != ["Sub", "ReduceSumSquare"] or len(node.inputs) != 2:
        raise UnsupportedError("the only loop that is supported is that for Euclidean distances")
    distances = _squared_distances(node.secret(), node.weights(1))
    return node.secret(), distances.take(distances.positions().T)


@rule("CDist")
def _distances(node: Node) -> Value:
    if (metric := node.get("metric", "sqeuclidean")) not in ("euclidean", "sqeuclidean"):
        raise UnsupportedError("only Euclidean distances are supported")
    squares = _squared_distances(node.secret(), node.weights(1))
    return activate(squares, np.sqrt, order="Sqrt") if metric == "euclidean" else squares
