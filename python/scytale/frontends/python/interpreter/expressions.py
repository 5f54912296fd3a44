"""Evaluates expressions, and assigns to names and items."""

import ast
import functools
from collections.abc import Callable, Sequence
from typing import Any

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission.context import Context, changes_constant
from scytale.frontends.python.library import attributes, lists
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import (
    Array,
    Closure,
    Each,
    Frame,
    Generator,
    Guard,
    Scalar,
    Value,
    Variable,
    Visit,
)
from scytale.frontends.python.operations import (
    constants,
    indexing,
    merging,
    objects,
    operators,
    packing,
    sequences,
)
from scytale.frontends.python.prelude import enums
from scytale.frontends.python.source import syntax
from scytale.support.errors import count

CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}


def evaluate(cx: Context, node: ast.expr) -> Value:
    value = evaluate_iterable(cx, node)
    if iteration.is_iterator(value):
        with cx.at(node):
            raise Refusal("an iterator must be used where it is made; to keep it, make it a list")
    return value


def evaluate_iterable(cx: Context, node: ast.expr) -> Value:
    """Like `evaluate`, where the value will be read at once and so may be an iterator."""
    with cx.at(node):
        return _evaluate(cx, node)


def _evaluate(cx: Context, node: ast.expr) -> Value:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return _look_up(cx, name)
        case ast.NamedExpr(target, value):
            result = evaluate(cx, value)
            assign(cx, target, result)
            return result
        case ast.Tuple(items):
            return _spread(cx, items)
        case ast.List(items):
            return cx.new_list(_spread(cx, items))
        case ast.Set(items):
            return cx.call(set, [_spread(cx, items)], {})
        case ast.Dict(keys, values):
            return _make_dict(cx, keys, values)
        case ast.SetComp() | ast.DictComp():
            generator = Generator(functools.partial(_generate, cx, node, cx.frame))
            return cx.call(set if isinstance(node, ast.SetComp) else dict, [generator], {})
        case ast.JoinedStr(parts):
            pieces = [evaluate(cx, part) for part in parts]
            return functools.reduce(functools.partial(operators.apply, cx, ast.Add), pieces or [""])
        case ast.FormattedValue():
            return _format(cx, node)
        case ast.ListComp():
            generator = Generator(functools.partial(_generate, cx, node, cx.frame))
            return packing.new_list(cx, iteration.gather(cx, generator))
        case ast.GeneratorExp():
            return Generator(functools.partial(_generate, cx, node, cx.frame))
        case ast.Lambda():
            return close_over(cx, node)
        case ast.BinOp(left, op, right):
            return operators.apply(cx, type(op), evaluate(cx, left), evaluate(cx, right))
        case ast.UnaryOp(ast.Not(), operand):
            return operators.logical_not(cx, test(cx, operand))
        case ast.UnaryOp(op, operand):
            return operators.apply(cx, type(op), evaluate(cx, operand))
        case ast.BoolOp(op, values):
            return _short_circuit(cx, isinstance(op, ast.And), values, as_test=False)
        case ast.Compare(left, ops, rights):
            return _compare(cx, evaluate(cx, left), ops, rights)
        case ast.IfExp(condition, a, b):
            choice = merging.branch(
                cx, test(cx, condition), lambda: evaluate(cx, a), lambda: evaluate(cx, b)
            )
            return merging.usable(choice, "this")
        case ast.Attribute(owner, name):
            return attributes.attribute(cx, evaluate(cx, owner), private_name(cx, name))
        case ast.Subscript(ast.Subscript(table, row), column):
            return indexing.get_twice(
                cx, evaluate(cx, table), evaluate(cx, row), lambda: evaluate(cx, column)
            )
        case ast.Subscript(container, key):
            return indexing.get(cx, evaluate(cx, container), evaluate(cx, key))
        case ast.Slice(lower, upper, step):
            return slice(*(part and evaluate(cx, part) for part in (lower, upper, step)))
        case ast.Call(function, arguments, keywords):
            callee, given = evaluate(cx, function), _spread(cx, arguments, iterators=True)
            return cx.call(callee, given, _keywords(cx, keywords))
    raise syntax.unsupported(node)


def private_name(cx: Context, name: str) -> str:
    """In a class, Python puts its name before an attribute such as `__total`."""
    *_, owner, _ = "<locals>", *cx.frame.function.__qualname__.split(".")
    is_private = name.startswith("__") and not name.endswith("__") and owner != "<locals>"
    return f"_{owner.lstrip('_')}{name}" if is_private else name


def _keywords(cx: Context, keywords: Sequence[ast.keyword]) -> dict[str, Value]:
    options: dict[str, Value] = {}
    for keyword in keywords:
        value = evaluate(cx, keyword.value)
        pairs: Sequence[Value] = [(keyword.arg, value)]
        if keyword.arg is None:
            pairs = iteration.collect(cx, cx.call(attributes.attribute(cx, value, "items"), [], {}))
        for name, item in pairs:
            if not isinstance(name, str) or name in options:
                raise Refusal("the names of these arguments must be known, and all differ")
            options[name] = item
    return options


def _make_dict(cx: Context, keys: Sequence[ast.expr | None], values: Sequence[ast.expr]) -> Value:
    made = cx.call(dict, [], {})
    for key, value in zip(keys, values, strict=True):
        if key is None:
            cx.call(attributes.attribute(cx, made, "update"), [evaluate(cx, value)], {})
        else:
            indexing.put(cx, made, evaluate(cx, key), evaluate(cx, value))
    return made


def _format(cx: Context, node: ast.FormattedValue) -> Value:
    value, layout = evaluate(cx, node.value), node.format_spec and evaluate(cx, node.format_spec)
    if objects.python_type(value) is str and node.conversion == -1 and not layout:
        return value
    if not cx.is_known((value, layout)):
        raise Refusal(
            "an f-string with a run-time number is only supported as the message of an 'assert' "
            "or a 'raise'"
        )
    if node.conversion != -1:
        value = constants.compute(cx, CONVERSIONS[node.conversion], value)
    return constants.compute(cx, format, value, layout or "")


def test(cx: Context, node: ast.expr) -> bool | Scalar:
    """Evaluates an expression of which only the truth matters."""
    with cx.at(node):
        if isinstance(node, ast.BoolOp):
            value = _short_circuit(cx, isinstance(node.op, ast.And), node.values, as_test=True)
        else:
            value = evaluate(cx, node)
        return operators.truth(cx, value)


def _spread(
    cx: Context, nodes: Sequence[ast.expr], *, iterators: bool = False
) -> tuple[Value, ...]:
    values: list[Value] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            values += iteration.collect(cx, evaluate_iterable(cx, node.value))
        else:
            values.append((evaluate_iterable if iterators else evaluate)(cx, node))
    return tuple(values)


def _short_circuit(cx: Context, is_and: bool, nodes: Sequence[ast.expr], *, as_test: bool) -> Value:
    first = (test if as_test else evaluate)(cx, nodes[0])
    if len(nodes) == 1:
        return first
    sides = (lambda: _short_circuit(cx, is_and, nodes[1:], as_test=as_test), lambda: first)
    choice = merging.branch(cx, operators.truth(cx, first), *(sides if is_and else sides[::-1]))
    return merging.usable(choice, "this")


def _compare(
    cx: Context, left: Value, ops: Sequence[ast.cmpop], nodes: Sequence[ast.expr]
) -> Value:
    is_search = len(ops) == 1 and isinstance(ops[0], ast.In | ast.NotIn)
    right = (evaluate_iterable if is_search else evaluate)(cx, nodes[0])
    match ops[0]:
        case ast.Is() | ast.IsNot():
            first: Value = is_identical(cx, left, right)
        case ast.In() | ast.NotIn():
            first = lists.contains(cx, right, left)
        case _:
            first = operators.apply(cx, type(ops[0]), left, right)
    if isinstance(ops[0], ast.IsNot | ast.NotIn):
        first = operators.logical_not(cx, first)
    if len(ops) == 1:
        return first
    choice = merging.branch(
        cx,
        operators.truth(cx, first),
        lambda: _compare(cx, right, ops[1:], nodes[1:]),
        lambda: first,
    )
    return merging.usable(choice, "this")


def is_identical(cx: Context, a: Value, b: Value) -> bool | Scalar:
    for own, other in ((a, b), (b, a)):
        if classes.is_optional(own) and other is not None and not classes.is_optional(other):
            inner = is_identical(cx, own.fields["value"], other)
            return sequences.both(cx, own.fields["present"], inner)
        if enums.enum_of(own) and enums.enum_of(other):
            return enums.is_identical(cx, a, b)
        if isinstance(own, Scalar) and isinstance(other, bool):
            if own.kind.tags != [bool]:
                raise Refusal(f"a value of NumPy's is never {other} itself; test bool(...) of it")
            return operators.truth(cx, own) if other else operators.logical_not(cx, own)
    return objects.is_identical(cx, a, b)


def close_over(cx: Context, node: ast.FunctionDef | ast.Lambda) -> Closure:
    frame: Frame | None = cx.frame
    while frame:
        frame.is_captured, frame = True, frame.parent
    defaults = {name: evaluate(cx, value) for name, value in syntax.defaults(node).items()}
    return Closure(node, cx.frame, defaults)


def variable(cx: Context, name: str) -> Variable | None:
    frame: Frame | None = cx.frame
    while frame and name not in frame.names:
        frame = frame.parent
    return Variable(frame, name) if frame else None


def _look_up(cx: Context, name: str) -> Value:
    if local := variable(cx, name):
        value = merging.usable(cx.state.slots.get(local, merging.UNSET), f"'{name}'")
        if isinstance(value, Array):
            merging.usable(cx.peek(value.buffer, cx.state), f"'{name}'")
        return value
    function = cx.frame.function
    try:
        if cx.frame.is_prelude:
            return syntax.outer_value(function, name)
        return cx.outside.read(function, name, lambda: syntax.outer_value(function, name))
    except (KeyError, ValueError):
        raise Refusal(f"the name '{name}' is not defined") from None


def _generate(
    cx: Context,
    node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp,
    outer: Frame,
    each: Each,
    visit: Visit,
    guard: Guard,
) -> None:
    names = syntax.bound_names([clause.target for clause in node.generators])
    frame = Frame(outer.function, names, outer)

    def loop(clauses: Sequence[ast.comprehension], iterable: Value) -> None:
        def round(item: Value) -> None:
            assign(cx, clauses[0].target, item)
            sift(clauses[0].ifs, clauses[1:])

        each(iteration.rounds(cx, iterable), round)

    def sift(tests: Sequence[ast.expr], clauses: Sequence[ast.comprehension]) -> None:
        if tests:
            passes = test(cx, tests[0])
            with cx.at(tests[0]):
                guard(passes, lambda: sift(tests[1:], clauses))
        elif clauses:
            loop(clauses, evaluate_iterable(cx, clauses[0].iter))
        elif isinstance(node, ast.DictComp):
            visit((evaluate(cx, node.key), evaluate(cx, node.value)))
        else:
            visit(evaluate(cx, node.elt))

    with cx.inside(outer):
        outermost = evaluate_iterable(cx, node.generators[0].iter)
    with cx.inside(frame):
        loop(node.generators, outermost)
    cx.forget(frame, cx.state)


def bind(cx: Context, name: str, value: Value) -> None:
    local = variable(cx, name)
    if local is None:
        raise changes_constant()
    cx.state.slots[local] = value


def assign(cx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            bind(cx, name, value)
        case ast.Subscript(container, key):
            indexing.put(cx, evaluate(cx, container), evaluate(cx, key), value)
        case ast.Attribute(owner, name):
            holder = objects.present(cx, evaluate(cx, owner))
            objects.set_attribute(cx, holder, private_name(cx, name), value)
        case ast.Tuple(targets) | ast.List(targets):
            _unpack(cx, targets, list(iteration.collect(cx, value)))
        case _:
            raise Refusal("only names, items, attributes and tuples of them can be assigned")


def _unpack(cx: Context, targets: Sequence[ast.expr], items: list[Value]) -> None:
    for number, target in enumerate(targets):
        if isinstance(target, ast.Starred) and len(items) >= len(targets) - 1:
            rest = slice(number, len(items) - (len(targets) - 1 - number))
            items[rest] = [cx.new_list(tuple(items[rest]))]
    if len(items) != len(targets):
        raise Refusal(f"{count(len(items), 'value')} cannot be unpacked into {len(targets)}")
    for target, item in zip(targets, items, strict=True):
        assign(cx, target.value if isinstance(target, ast.Starred) else target, item)
