"""Arithmetic and activations, an element at a time."""

import functools
import operator
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from scytale.frontends.onnx.graph.affine import Affine, Function, Origin, Reals, UnsupportedError
from scytale.frontends.onnx.graph.context import Constant, Node, Value, finite, rule
from scytale.frontends.onnx.graph.stages import Activation, Clip, Quotient

_EVERYWHERE = (-np.inf, np.inf)
_TINY = 1e-38
_RISING: dict[str, tuple[Function, tuple[float, float]]] = {
    # Each with the domain outside which it moves by less than 2^-13.
    "Sigmoid": (special.expit, (-9.5, 9.5)),
    "Tanh": (np.tanh, (-5.0, 5.0)),
    "Erf": (special.erf, (-3.0, 3.0)),
    "Exp": (np.exp, _EVERYWHERE),
    "Sqrt": (lambda x: np.sqrt(np.maximum(x, 0)), (0.0, np.inf)),
    "Log": (lambda x: np.log(np.maximum(x, _TINY)), (_TINY, np.inf)),
}
_OTHERS = (
    *("Abs", "Celu", "Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "Selu"),
    *("Softplus", "Softsign", "Swish"),
)
_ARITHMETIC: dict[str, Callable[[Reals, Reals], Reals]] = {
    "Add": operator.add,
    "Sum": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": operator.truediv,
    "Pow": operator.pow,
    "PRelu": lambda x, slope: np.where(x > 0, x, slope * x),
    "Max": np.maximum,
    "Min": np.minimum,
    "Equal": lambda x, y: (x == y).astype(np.float64),
    "Greater": lambda x, y: (x > y).astype(np.float64),
    "Less": lambda x, y: (x < y).astype(np.float64),
}


def origin_of(x: Affine) -> Origin:
    return x.origin or Origin(x, lambda same: same, is_linear=True)


def _traced(result: Affine, x: Affine, function: Function, *, is_linear: bool) -> Affine:
    """Notes that `result` is `function` of `x`."""
    inner = origin_of(x)
    composed = Origin(
        inner.base, lambda v: function(inner.function(v)), is_linear and inner.is_linear
    )
    return replace(result, origin=composed)


def activate(
    x: Affine,
    function: Function,
    domain: tuple[float, float] = _EVERYWHERE,
    order: str | None = None,
    *,
    is_integer: bool = False,
) -> Affine:
    """One table, also if `x` comes from another."""
    inner = origin_of(x)
    stage = Activation(x, function, domain, order, is_integer=is_integer)
    if not inner.is_linear:
        stage = Activation(inner.base, lambda v: function(inner.function(v)), is_integer=is_integer)
    return _traced(Affine.of(stage, x.shape), x, function, is_linear=False)


def look_up(table: Constant, index: Affine) -> Affine:
    numbers = finite(table)
    if np.array_equal(numbers, np.arange(len(numbers))):
        return index

    def read(positions: Reals) -> Reals:
        return numbers[np.clip(np.rint(positions), 0, len(numbers) - 1).astype(np.int64)]

    return activate(index, read, is_integer=np.array_equal(numbers, np.rint(numbers)))


def rise(x: Affine, name: str) -> Affine:
    return activate(x, *_RISING[name], order=name)


def clip(x: Affine, least: float, most: float) -> Affine:
    def function(v: Reals) -> Reals:
        return np.clip(v, least, most)

    are_whole = np.array_equal([least, most], np.rint([least, most]))
    if x.narrow and are_whole:
        return x.narrow(least, most)
    if x.is_integer and are_whole:
        return activate(x, function, is_integer=True)
    stage = Clip(x, least, most)
    # Zero is on every grid, so a ReLU may come before the rounding.
    is_relu = (least, most) == (0, np.inf)
    if isinstance(inner := whole_stage(x), Clip) and (inner.grid is None or is_relu):
        low, high = function(np.array([inner.least, inner.most]))
        stage = Clip(inner.operand, low, high, inner.grid)
    elif not origin_of(x).is_linear:
        return activate(x, function)
    return _traced(Affine.of(stage, x.shape), x, function, is_linear=False)


def whole_stage(x: Affine) -> object:
    """The stage that has just these elements in this order, or None."""
    if len(x.terms) != 1:
        return None
    (stage,) = x.terms
    return stage if x.selection() == [(stage, i) for i in range(stage.size)] else None


def share(x: Affine, total: Affine) -> Affine:
    """Divides scores by their sum, which is how converters normalize them."""
    if isinstance(whole_stage(x), Quotient):
        return x
    total = total.broadcast(x.shape)
    sums = x.combine(x.positions()[..., None, :], np.ones(1)).broadcast(x.shape)
    rest = sums + total * -1
    if rest.terms or not np.allclose(rest.bias, 0):
        raise UnsupportedError("it can divide only by a constant, or by the sum of the dividends")
    return Affine.of(Quotient(x, total), x.shape)


@rule(*_RISING)
def _rise(node: Node) -> Value:
    return rise(node.secret(), node.operator)


@rule(*_OTHERS)
def _activate(node: Node) -> Value:
    return activate(node.secret(), lambda x: node.run([x])[0])


@rule("Relu")
def _relu(node: Node) -> Value:
    return clip(node.secret(), 0, np.inf)


@rule("Clip")
def _clip(node: Node) -> Value:
    least = node.constant(1, node.get("min", -np.inf))
    most = node.constant(2, node.get("max", np.inf))
    return clip(node.secret(), np.asarray(least).item(), np.asarray(most).item())


@rule("Neg")
def _negate(node: Node) -> Value:
    return _with_constant("Mul", node.secret(), np.array(-1.0), is_first=True)


@rule("Where")
def _choose(node: Node) -> Value:
    condition, *sides = node.secret(), *node.inputs[1:]
    if not any(isinstance(each, Affine) for each in sides):
        if_true, if_false = map(finite, sides)
        chosen: Affine = condition * (if_true - if_false) + if_false
        return chosen
    base = origin_of(condition).base

    def function_of(x: Value) -> Function:
        if isinstance(x, Affine) and origin_of(x).base is base:
            return origin_of(x).function
        if isinstance(x, np.ndarray) and x.size == 1:
            return lambda _: finite(x).reshape(())
        raise UnsupportedError("its inputs must be numbers, or functions of one tensor")

    test, first, second = map(function_of, node.inputs)
    return activate(base, lambda v: np.where(test(v), first(v), second(v)))


@rule(*_ARITHMETIC)
def _compute(node: Node) -> Value:
    def combine(left: Value, right: Value) -> Value:
        if isinstance(left, Affine) and isinstance(right, Affine):
            return _with_secret(node.operator, left, right)
        if isinstance(left, Affine):
            return _with_constant(node.operator, left, finite(right), is_first=True)
        if isinstance(right, Affine):
            return _with_constant(node.operator, right, finite(left), is_first=False)
        return _ARITHMETIC[node.operator](finite(left), finite(right))

    return functools.reduce(combine, node.inputs)


def _with_constant(name: str, x: Affine, constant: Reals, *, is_first: bool) -> Affine:
    def function(v: Reals) -> Reals:
        number = constant.reshape(())
        return _ARITHMETIC[name](v, number) if is_first else _ARITHMETIC[name](number, v)

    is_scalar = constant.size == 1 and constant.ndim <= len(x.shape)
    if name in ("Add", "Sum"):
        result = x + constant
    elif name == "Sub":
        result = x + -constant if is_first else x * -1 + constant
    elif name == "Mul" or (name == "Div" and is_first):
        result = x * (constant if name == "Mul" else finite(1 / constant))
    elif name == "PRelu" and is_first and not is_scalar:
        return x * constant + clip(x, 0, np.inf) * (1 - constant)
    elif name == "Equal" and not is_scalar:
        return _with_constant(name, x + -constant, np.zeros(()), is_first=True)
    elif not is_scalar:
        raise UnsupportedError("its constant must be one number")
    elif name in ("Max", "Min"):
        bounds = (constant.item(), np.inf) if name == "Max" else (-np.inf, constant.item())
        return clip(x, *bounds)
    elif name == "Equal" and not x.is_integer:
        raise UnsupportedError("only whole numbers can be compared for equality")
    else:
        return activate(x, function, is_integer=name in ("Equal", "Greater", "Less"))
    return _traced(result, x, function, is_linear=True) if is_scalar else result


def _with_secret(name: str, left: Affine, right: Affine) -> Affine:
    first, second = origin_of(left), origin_of(right)

    def function(v: Reals) -> Reals:
        return _ARITHMETIC[name](first.function(v), second.function(v))

    has_one_base = first.base is second.base
    if name in ("Add", "Sum", "Sub"):
        result = left + (right * -1 if name == "Sub" else right)
        origin = Origin(first.base, function, first.is_linear and second.is_linear)
        return replace(result, origin=origin) if has_one_base else result
    if has_one_base:
        return activate(first.base, function)
    if name == "Div":
        return share(left, right)
    if name in ("Max", "Min"):
        excess = clip(left + right * -1, 0, np.inf)
        return right + excess if name == "Max" else left + excess * -1
    raise UnsupportedError("one side must be a constant, or both functions of one tensor")
