"""Warns of a sum that can wrap in a narrow type and is then widened, which is too late.

An operation that can wrap leaves a mark on its result's kind. The mark follows the value until the
value is widened, which warns, or is cast, masked or mixed bit by bit, which shows that it is meant.
"""

from dataclasses import replace

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers
from scytale.frontends.python.model.integers import INT64, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind, Wrap
from scytale.frontends.python.model.refusal import report
from scytale.frontends.python.model.symbols import Array, Scalar, Value

# The operations that leave a mark, what each result is called, and how to write it in a wide type.
_MARKING = {
    "add": ("sum", "{0}(a) + b, sum({0}(xs)) or total = {0}(0)"),
    "subtract": ("difference", "{0}(a) - b"),
    "multiply": ("product", "{0}(a) * b"),
    "power": ("power", "{0}(a) ** b"),
    "matmul": ("sum of products", "{0}(a) @ b"),
}
_KEEPING = ("floor_divide", "right_shift", "minimum", "maximum", "positive", "negative", "absolute")


def mark(cx: Context, operation: str, kind: Kind, type: IntegerType, exact: Interval) -> Kind:
    """Marks the result of an operation if its exact range does not fit its type."""
    if operation not in _MARKING or exact.fits(type):
        return kind
    span = exact | kind.wrap.span if kind.wrap else exact
    return replace(kind, wrap=Wrap(operation, type, span, cx.builder.position))


def follow(cx: Context, operation: str, result: Kind, *operands: Kind) -> Kind:
    """Passes the operands' marks on to a result, unless it is wider or hides them."""
    if operation not in _MARKING and operation not in _KEEPING:
        return result
    for operand in operands:
        if operand.wrap and (type := _widest(result)):
            result = replace(result, wrap=convert(cx, operand, type) or result.wrap)
    return result


def convert(cx: Context, kind: Kind, type: IntegerType) -> Wrap | None:
    """Warns if a type is wider than a marked value's. Returns the mark that the value keeps."""
    wrap = kind.wrap
    if wrap is None or wrap.type == type:
        return wrap
    holds_more = (min(wrap.span.high, type.high) > wrap.type.high) or (
        max(wrap.span.low, type.low) < wrap.type.low
    )
    if type.width > wrap.type.width and holds_more:
        _warn(cx, wrap, str(type), type)
    return None


def convert_to_int(cx: Context, kind: Kind) -> None:
    if kind.wrap and kind.wrap.type.width < INT64.width:
        _warn(cx, kind.wrap, "a Python int", INT64)


def compare(cx: Context, first: Kind, second: Kind) -> None:
    """A comparison widens, if the other side can hold what the marked one cannot."""
    for own, other in ((first, second), (second, first)):
        if own.wrap and not other.span.fits(own.wrap.type):
            type = _widest(other) or integers.accumulator(other.span.narrowest)
            convert(cx, own, type)


def accept(cx: Context, value: Value) -> Value:
    """Takes the mark off a value, or off a new array, whose type the user has just stated."""
    if isinstance(value, Scalar):
        return replace(value, kind=replace(value.kind, wrap=None))
    if isinstance(value, Array) and (block := cx.load(value.buffer)).limits:
        cx.state.slots[value.buffer] = replace(block, limits=replace(block.limits, wrap=None))
    return value


def warn_of_dtype(cx: Context, wanted: IntegerType, used: IntegerType) -> None:
    here = cx.builder.position
    text = (
        f"NumPy has no {wanted}, so this makes a {used}; to wrap at {wanted}, write {wanted}(...)"
    )
    cx.warnings = {here: report(here, "warning", text)} | cx.warnings


def _widest(kind: Kind) -> IntegerType | None:
    typed = [tag for tag in kind.tags if isinstance(tag, IntegerType)]
    return max(typed, key=lambda type: type.width, default=None)


def _warn(cx: Context, wrap: Wrap, target: str, wide: IntegerType) -> None:
    if wrap.position in cx.warnings:
        return
    noun, example = _MARKING[wrap.operation]
    text = report(
        wrap.position,
        "warning",
        f"this {noun} can wrap in {wrap.type} before it is widened to {target}; widen first, as in "
        f"{example.format(wide)}, or write {wrap.type}(...) around it if it is meant to wrap",
    )
    here = cx.builder.position
    if (here.file, here.line) != (wrap.position.file, wrap.position.line):
        text += "\n" + report(here, "note", "it is widened here")
    cx.warnings = cx.warnings | {wrap.position: text}
