"""The text of an `assert` or a `raise`, which is fixed when compiling."""

import ast
from collections.abc import Callable
from typing import Any

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.interpreter import expressions
from scytale.frontends.python.model.refusal import Failure, Refusal, TooLarge, kind_of_failure
from scytale.frontends.python.model.symbols import ABSENT, Value
from scytale.frontends.python.operations import constants
from scytale.frontends.python.operations.tabulation import NeedsTable
from scytale.support.errors import abridge

_MAX_LENGTH = 400


def of_assertion(cx: Context, node: ast.Assert) -> str:
    # The condition is not quoted, since a client sees the message and must not see the program.
    return abridge(_text(cx, node.msg), _MAX_LENGTH) if node.msg else "the assertion does not hold"


def of_raise(cx: Context, node: ast.Raise) -> Refusal:
    """Its text is as Python would print it, as in `ValueError: too large`."""
    if node.exc is None:
        raise Refusal("there is no exception here to raise again; name one")
    call = node.exc if isinstance(node.exc, ast.Call) else ast.Call(node.exc, [], [])
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    raised = expressions.evaluate(cx, call.func)
    if isinstance(raised, BaseException):
        name, text = type(raised).__name__, constants.compute(cx, str, raised)
    elif isinstance(raised, type) and issubclass(raised, BaseException):
        name, text = raised.__name__, ", ".join(_text(cx, argument) for argument in arguments)
    else:
        raise Refusal("name the exception's class here, as in raise ValueError(...)")
    if cx.frame.is_prelude:
        kind = "value" if raised is ValueError else kind_of_failure(raised)
        if kind:
            return Failure(kind, text)
        return NeedsTable(text) if raised is NeedsTable else Refusal(text)
    return Failure("raise", abridge(f"{name}: {text}" if text else name, _MAX_LENGTH))


def _text(cx: Context, node: ast.expr) -> str:
    """What is known is filled in, and a run-time value stays as a placeholder."""
    match node:
        case ast.JoinedStr(parts):
            return "".join(_text(cx, part) for part in parts)
        case ast.FormattedValue(value, conversion, spec):
            convert: Callable[[Any], Any] = expressions.CONVERSIONS.get(conversion, lambda x: x)
            layout = _text(cx, spec) if spec else ""
            text = _try_format(cx, value, lambda x: format(convert(x), layout))
            if text is not ABSENT:
                return str(text)
            suffix = f"!{chr(conversion)}" if conversion in expressions.CONVERSIONS else ""
            return f"{{{ast.unparse(value)}{suffix}{':' if spec else ''}{layout}}}"
    if (text := _try_format(cx, node, str)) is not ABSENT:
        return str(text)
    match node:
        case ast.BinOp(left, ast.Add(), right) if _has_text(node):
            return _text(cx, left) + _text(cx, right)
        case ast.BinOp(ast.Constant(str() as template), ast.Mod()):
            return template
        case ast.Call(ast.Attribute(ast.Constant(str() as template), "format")):
            return template
        case ast.Call(ast.Name("str" | "repr"), [value]):
            return _text(cx, value)
    return f"{{{ast.unparse(node)}}}"


def _has_text(node: ast.expr) -> bool:
    return any(isinstance(x, ast.Constant) and isinstance(x.value, str) for x in ast.walk(node))


def _try_format(cx: Context, node: ast.expr, formatter: Callable[[Any], str]) -> Value:
    """ABSENT unless the value is known. Python evaluates it only on failure, so no op is kept."""
    restore = cx.checkpoint()
    try:
        value = expressions.evaluate(cx, node)
        return constants.compute(cx, formatter, value) if cx.is_known(value) else ABSENT
    except TooLarge:
        raise
    except Refusal:
        return ABSENT
    finally:
        restore()
