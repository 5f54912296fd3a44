"""Python's operators, on scalars, arrays and sequences."""

import ast
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import kinds
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import (
    SYMBOLS,
    Array,
    List,
    Packed,
    Scalar,
    Value,
    describe,
)
from scytale.frontends.python.operations import (
    arrays,
    constants,
    contraction,
    derivations,
    indexing,
    merging,
    objects,
    packing,
    real_values,
    reals,
    scalars,
    sequences,
    tensors,
    wrapping,
)

OPERATORS: dict[type[ast.AST], tuple[str, Callable[..., Any]]] = {
    ast.Add: ("add", operator.add),
    ast.Sub: ("subtract", operator.sub),
    ast.Mult: ("multiply", operator.mul),
    ast.MatMult: ("matmul", operator.matmul),
    ast.Div: ("divide", operator.truediv),
    ast.FloorDiv: ("floor_divide", operator.floordiv),
    ast.Mod: ("remainder", operator.mod),
    ast.Pow: ("power", operator.pow),
    ast.LShift: ("left_shift", operator.lshift),
    ast.RShift: ("right_shift", operator.rshift),
    ast.BitAnd: ("bitwise_and", operator.and_),
    ast.BitOr: ("bitwise_or", operator.or_),
    ast.BitXor: ("bitwise_xor", operator.xor),
    ast.Eq: ("equal", operator.eq),
    ast.NotEq: ("not_equal", operator.ne),
    ast.Lt: ("less", operator.lt),
    ast.LtE: ("less_equal", operator.le),
    ast.Gt: ("greater", operator.gt),
    ast.GtE: ("greater_equal", operator.ge),
    ast.USub: ("negative", operator.neg),
    ast.UAdd: ("positive", operator.pos),
    ast.Invert: ("invert", operator.invert),
}
_LOGICAL = {
    "logical_and": "bitwise_and",
    "logical_or": "bitwise_or",
    "logical_xor": "bitwise_xor",
    "logical_not": "invert",
}
ELEMENTWISE = (*kinds.ARITHMETIC, *scalars.COMPARISONS, *scalars.UNARY, *_LOGICAL)


def truth(cx: Context, value: Value) -> bool | Scalar:
    """`bool(value)`"""
    if isinstance(value, Scalar):
        return Scalar(scalars.condition(cx, value), Kind.of(bool))
    if isinstance(value, List):
        return sequences.has_items(cx, cx.held(value))
    if not cx.is_known(value) and (own := objects.truth(cx, value)) is not None:
        return own
    if isinstance(value, tuple):
        return bool(value)
    if isinstance(value, Array):
        if value.size != 1:
            raise Refusal("the truth of an array is ambiguous; use .any(), .all() or np.where")
        return truth(cx, arrays.read(cx, value, (0,) * len(value.axes)))
    if isinstance(value, SYMBOLS):
        raise Refusal(f"{describe(value)} has no truth value here")
    return bool(constants.ask(cx, bool, value))


def logical_not(cx: Context, value: Value) -> bool | Scalar:
    return sequences.negated(cx, truth(cx, value))


def apply(cx: Context, node: type[ast.AST], *operands: Value) -> Value:
    name, function = OPERATORS[node]
    if reals.is_involved(cx, function, operands) and not cx.is_known(operands):
        if function not in reals.OPERATORS and name != "matmul":
            raise Refusal(f"np.{name} takes only integers")
        return cx.call(function, operands, {})
    if (result := objects.operate(cx, function, operands)) is not NotImplemented:
        return result
    listed = [x for x in operands if isinstance(x, List | list | tuple)]
    has_array = any(map(arrays.is_array, operands))
    if listed and not has_array and not _is_users(operands) and name in ("add", "multiply"):
        return _join_or_repeat(cx, name, *operands)
    if cx.is_known(operands):
        return constants.compute(cx, function, *operands)
    if len(listed) == 2 and name in scalars.COMPARISONS:
        return _compare_sequences(cx, node, *operands)
    if name == "divide":
        raise Refusal(f"{describe(operands[0])} cannot be divided by {describe(operands[1])}")
    if name == "matmul":
        return contraction.matmul(cx, *operands)
    if has_array:
        return elementwise(cx, name, *operands)
    if len(operands) == 1:
        return scalars.unary(cx, name, *operands)
    return scalars.binary(cx, name, *operands)


def elementwise(cx: Context, name: str, *given: Value) -> Value:
    """A ufunc, with broadcasting."""
    operands = [arrays.operand(cx, value) for value in given]

    def element(*values: Value) -> Value:
        if name in _LOGICAL:
            values = tuple(scalars.cast(cx, value, BOOL) for value in values)
        if len(values) == 1:
            return scalars.unary(cx, _LOGICAL.get(name, name), values[0], by_numpy=True)
        return scalars.binary(cx, _LOGICAL.get(name, name), values[0], values[1], by_numpy=True)

    if not arrays.broadcast(*map(arrays.shape_of, operands)):
        return element(*operands)
    result = arrays.mapped(cx, operands, _result_type(name, operands), element)
    return derivations.note_exact(cx, result, name, *operands)


def _result_type(name: str, operands: list[Value]) -> IntegerType:
    if name in scalars.COMPARISONS or name in _LOGICAL:
        return BOOL
    if name == "bitwise_count":
        return IntegerType(8, signed=False)
    return kinds.common_type(arrays.element_kind(operands[0]), arrays.element_kind(operands[-1]))


def apply_in_place(cx: Context, node: type[ast.AST], target: Value, value: Value) -> Value:
    """`target += value` changes an array or a list, and makes a new value of anything else."""
    target = objects.present(cx, target)
    special = f"__i{OPERATORS[node][1].__name__.rstrip('_')}__"
    own = objects.method(cx, target, special)
    if own and (result := cx.call(own, [objects.present(cx, value)], {})) is not NotImplemented:
        return result
    indexing.check_changeable(target)
    if isinstance(target, List):
        if node is ast.Add and not arrays.is_sequence(value):
            raise Refusal("'+=' on a list takes a list or a tuple; use .extend")
        if node is ast.Add:
            sequences.extend(cx, target, sequences.held(cx, value))
        else:
            cx.store(target, cx.load(_join_or_repeat(cx, OPERATORS[node][0], target, value)))
        return target
    if scalars.is_scalar(target) and True in scalars.kind_of(target).is_array:
        raise Refusal(
            "NumPy made this scalar an array of no axes, which this would change in place; "
            "write x = x + y, or cast it first"
        )
    result = apply(cx, node, target, value)
    if real_values.is_real(target) and real_values.shape_of(target):
        indexing.put(cx, target, ..., result)
        return target
    if not isinstance(target, Array):
        return result
    result = reals.operand(cx, result)
    if not isinstance(result, Array) or not np.can_cast(
        _family(result.type), _family(target.type), "same_kind"
    ):
        raise Refusal(
            f"NumPy does not store {describe(result)} in an array of {target.type}; "
            "cast the right side"
        )
    arrays.assign(cx, target, result)
    return target


def _family(type: IntegerType) -> str:
    return "bool" if type.boolean else "int8" if type.signed else "uint8"


def _is_users(operands: tuple[Value, ...]) -> bool:
    """A named tuple may have operators of its own."""
    special = ("__add__", "__radd__", "__mul__", "__rmul__")
    found = (getattr(type(x), name, None) for x in operands for name in special)
    return any(map(objects.is_function, found))


def _join_or_repeat(cx: Context, name: str, a: Value, b: Value) -> Value:
    if name == "add" and all(isinstance(x, tuple) for x in (a, b)):
        return a + b
    if name == "add" and all(isinstance(x, List | list) for x in (a, b)):
        first, second = (sequences.as_segments(sequences.held(cx, x)) for x in (a, b))
        return packing.new_list(cx, sequences.joined(cx, first + second))
    sequence, times = (a, b) if arrays.is_sequence(a) else (b, a)
    if name != "multiply" or not scalars.is_scalar(times):
        raise Refusal(f"{describe(a)} does not combine so with {describe(b)}")
    items, times = packing.items(cx, sequence), int(constants.require(cx, times, "a list's length"))
    tensors.check_size(len(items) * times)
    return items * times if isinstance(sequence, tuple) else cx.new_list(items * times)


def _compare_sequences(cx: Context, node: type[ast.AST], a: Value, b: Value) -> Value:
    if isinstance(a, tuple) != isinstance(b, tuple):
        raise Refusal("Python does not compare a list with a tuple")

    def step(is_there: bool | Scalar, x: Value, y: Value, later: Value) -> Value:
        def compare() -> Value:
            is_equal = truth(cx, apply(cx, ast.Eq, x, y))
            differing = node is ast.NotEq if node in (ast.Eq, ast.NotEq) else apply(cx, node, x, y)
            return scalars.select(cx, is_equal, later, differing)

        return merging.branch(cx, is_there, compare, lambda: later)

    sides = [sequences.held(cx, x) for x in (a, b)]
    if any(isinstance(x, sequences.Varying) for x in sides):
        zipped = cx.call(list, [cx.call(zip, [a, b], {})], {})
        pairs = sequences.pairs(cx, sequences.held(cx, zipped))
    else:
        pairs = [(True, x) for x in zip(packing.items(cx, a), packing.items(cx, b), strict=False)]
    result = apply(cx, node, *(sequences.length(cx, x) for x in sides))
    for is_there, (x, y) in reversed(pairs):
        result = step(is_there, x, y, result)
    return result


def matches(cx: Context, container: Value, value: Value) -> Value:
    """An array that says which items of a container equal a value."""
    items = packing.contents(cx, container)
    items = items if isinstance(items, Packed) else tuple(items)
    if scalars.is_scalar(value) and packing.has_scalars(items):
        packed = packing.of_scalars(cx, items)
        wrapping.compare(cx, scalars.kind_of(value), packed.kind)
        equals = functools.partial(scalars.compare, cx, "equal", value)
        return arrays.mapped(cx, [packed.values], BOOL, equals)
    truths = [truth(cx, apply(cx, ast.Eq, value, item)) for item in packing.items(cx, items)]
    return arrays.allocate(cx, tensors.from_elements(cx, (len(truths),), BOOL, truths))
