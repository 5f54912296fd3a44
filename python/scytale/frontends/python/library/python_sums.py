"""The built-in `sum`, which since Python 3.12 makes up for the rounding of Python's own floats.

A sum in progress is its total and what that has lost, as in Neumaier's algorithm.
"""

import ast
import sys

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Value
from scytale.frontends.python.operations import operators, real_values, reals, tabulation
from scytale.frontends.python.operations.real_values import Origin
from scytale.frontends.python.prelude import numbers

_IS_COMPENSATED = sys.version_info >= (3, 12)


def _may_be_float(value: Value) -> bool:
    if real_values.is_real(value):
        return any(x is Origin.PYTHON for x in real_values.origins(value))
    return type(value) is float


def add(cx: Context, so_far: tuple[Value, Value], item: Value) -> tuple[Value, Value]:
    total, lost = so_far
    if not _IS_COMPENSATED or not _may_be_float(total):
        return operators.apply(cx, ast.Add, total, item), lost
    if not _may_be_float(item):
        if real_values.is_number(item) and reals.is_pythons(item):
            return operators.apply(cx, ast.Add, total, item), lost
        return operators.apply(cx, ast.Add, finish(cx, so_far), item), 0.0
    if any(tabulation.has_several_types(x) and Origin.TYPED in _members(x) for x in (total, item)):
        raise Refusal("sum() rounds Python's floats otherwise than NumPy's; make each item an F64")
    pair: tuple[Value, Value] = cx.call(numbers.add_compensated, [total, lost, item], {})
    return pair


def _members(value: Value) -> list[Origin]:
    return [x for x in real_values.origins(value) if isinstance(x, Origin)]


def finish(cx: Context, so_far: tuple[Value, Value]) -> Value:
    total, lost = so_far
    is_whole = type(lost) is float and lost == 0
    return total if is_whole else cx.call(numbers.compensate, [total, lost], {})
