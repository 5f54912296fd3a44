"""Executes statements.

Both sides of an `if` that always come back become an `scf.if`. Where one may leave early, each way
out keeps its own state, with the conditions that lead there, until the states meet again.
"""

import ast
from collections.abc import Sequence

from scytale.frontends.python.control import iteration, loops
from scytale.frontends.python.control.rolling import Loop
from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.interpreter import expressions, messages, patterns
from scytale.frontends.python.library import attributes, lists
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.refusal import Failure, Refusal
from scytale.frontends.python.model.symbols import (
    Flow,
    Generator,
    List,
    Scalar,
    Unusable,
    Value,
    describe,
)
from scytale.frontends.python.model.types import TensorType
from scytale.frontends.python.operations import (
    arrays,
    indexing,
    merging,
    objects,
    operators,
    scalars,
)
from scytale.frontends.python.source import syntax

# The compiler limits how deep regions nest.
_MAX_NESTED = 24
NO_RESULT = Unusable("is None on some path, and a program must give a result on all")
"""Only a helper may return None."""


def run_body(cx: Context, body: Sequence[ast.stmt], depth: int = 0) -> Value:
    """Runs the rest of a function, and gives what it returns."""
    path, flow = cx.state.path, Flow()
    for number, node in enumerate(body):
        is_nestable = not flow.returns and depth < _MAX_NESTED and syntax.may_leave(node)
        if is_nestable and isinstance(node, ast.Match):
            node = patterns.first_case(cx, node)
        if is_nestable and isinstance(node, ast.If) and syntax.always_returns(node.body):
            # As a true branch, a public condition skips the side that is not taken.
            taken, rest = node.body, [*node.orelse, *body[number + 1 :]]
            with cx.at(node):
                return merging.branch(
                    cx,
                    expressions.test(cx, node.test),
                    lambda: run_body(cx, taken, depth + 1),  # noqa: B023 - called at once
                    lambda: run_body(cx, rest, depth + 1),  # noqa: B023
                )
        ended = Flow()
        with checks.beside(cx, flow):
            ended = _run(cx, [node])
        flow.add_exits(ended)
        if not ended.onward:
            break
    else:
        cx.state.slots[merging.result_of(cx)] = _returned(cx, None)
        flow.returns.append(cx.state)
    for state in flow.returns:
        cx.forget(cx.frame, state)
    merging.merge(cx, flow.returns)
    cx.state.path = path
    return cx.state.slots[merging.result_of(cx)]


def _returned(cx: Context, value: Value) -> Value:
    return NO_RESULT if value is None and not cx.call_depth else value


def _run(cx: Context, body: Sequence[ast.stmt]) -> Flow:
    """The flow goes onward in the current state, or not at all."""
    flow = Flow()
    with checks.beside(cx, flow):
        for node in body:
            path = cx.state.path
            with cx.at(node):
                ended = _execute(cx, node) or Flow([cx.state])
                flow.add_exits(ended)
                if not ended.onward:
                    return flow
                merging.merge(cx, ended.onward)
            if not ended.has_exits:
                cx.state.path = path
        flow.onward.append(cx.state)
    return flow


def _execute(cx: Context, node: ast.stmt) -> Flow | None:
    match node:
        case ast.Pass() | ast.Nonlocal() | ast.AnnAssign(value=None):
            pass
        case ast.Expr(value):
            expressions.evaluate(cx, value)
        case ast.Assign(targets, value):
            unpacks = len(targets) == 1 and isinstance(targets[0], ast.Tuple | ast.List)
            result = (expressions.evaluate_iterable if unpacks else expressions.evaluate)(cx, value)
            for target in targets:
                expressions.assign(cx, target, result)
        case ast.AnnAssign(target, annotation, ast.expr() as value):
            result = expressions.evaluate(cx, value)
            _check_annotation(cx, annotation, result)
            expressions.assign(cx, target, result)
        case ast.AugAssign():
            _update(cx, node)
        case ast.FunctionDef(name, decorator_list=written):
            decorators = [expressions.evaluate(cx, each) for each in written]
            function = expressions.close_over(cx, node)
            for decorator in reversed(decorators):
                function = cx.call(decorator, [function], {})
            expressions.bind(cx, name, function)
        case ast.Delete(targets):
            for target in targets:
                _delete(cx, target)
        case ast.Match():
            return _if(cx, patterns.first_case(cx, node), is_flat=len(node.cases) > _MAX_NESTED)
        case ast.Assert(condition):
            test = expressions.test(cx, condition)
            if test is not True:
                checks.require(cx, test, "assertion", messages.of_assertion(cx, node))
        case ast.Raise():
            raise messages.of_raise(cx, node)
        case ast.Return(value):
            result = value and _evaluate_result(cx, value)
            cx.state.slots[merging.result_of(cx)] = _returned(cx, result)
            return Flow(returns=[cx.state])
        case ast.Break():
            return Flow(breaks=[cx.state])
        case ast.Continue():
            return Flow(continues=[cx.state])
        case ast.If():
            return _if(cx, node)
        case ast.For():
            return _for(cx, node)
        case ast.While(condition, body):
            loop = Loop(
                lambda _: _run(cx, body),
                test=lambda: expressions.test(cx, condition),
                max_iter=cx.frame.max_iter,
            )
            return _finish_loop(cx, loops.run(cx, loop), node.orelse)
        case _:
            raise syntax.unsupported(node)
    return None


def _evaluate_result(cx: Context, node: ast.expr) -> Value:
    if not cx.frame.is_prelude and cx.frame.function.__name__ not in ("__iter__", "__reversed__"):
        return expressions.evaluate(cx, node)
    # A generator would outlive the variables that it reads.
    result = expressions.evaluate_iterable(cx, node)
    return cx.call(list, [result], {}) if isinstance(result, Generator) else result


def _delete(cx: Context, target: ast.expr) -> None:
    match target:
        case ast.Name(name):
            expressions.bind(cx, name, merging.UNSET)
        case ast.Subscript(container, key):
            lists.delete(cx, expressions.evaluate(cx, container), expressions.evaluate(cx, key))
        case _:
            raise Refusal("only names and items can be deleted")


def _if(cx: Context, node: ast.If, *, is_flat: bool = False) -> Flow | None:
    test = expressions.test(cx, node.test)
    if not isinstance(test, Scalar):
        return _run(cx, node.body if test else node.orelse)
    if not is_flat and not syntax.may_leave(node):

        def side(body: Sequence[ast.stmt]) -> None:
            _run(cx, body)

        merging.branch(cx, test, lambda: side(node.body), lambda: side(node.orelse))
        return None
    before = cx.state
    cx.state = before.fork((test.name, True))
    try:
        flow = _run(cx, node.body)
    except Failure as failure:
        checks.record(cx, failure)
        cx.state = before
        return _run(cx, node.orelse)
    cx.state = before.fork((test.name, False))
    with checks.beside(cx, flow):
        ended = _run(cx, node.orelse)
        flow.add_exits(ended)
        flow.onward += ended.onward
    return flow


def _for(cx: Context, node: ast.For) -> Flow:
    iterable = expressions.evaluate_iterable(cx, node.iter)
    if isinstance(iterable, Generator) and not any(map(syntax.may_leave, node.body)):
        frame = cx.frame

        def visit(_: None, item: Value) -> None:
            with cx.inside(frame):
                expressions.assign(cx, node.target, item)
                _run(cx, node.body)

        iteration.accumulate(cx, iterable, None, visit)
        return _run(cx, node.orelse)
    with cx.at(node.iter):
        items = iteration.in_order(iteration.rounds(cx, iterable))
    start = cx.held(iterable) if isinstance(iterable, List) else None

    def body(at: int | Scalar) -> Flow:
        def run() -> Flow:
            expressions.assign(cx, node.target, items.item(at))
            return _run(cx, node.body)

        return loops.guarded(cx, iteration.is_there(cx, items, at), run)

    flow = loops.run(cx, Loop(body, items.count))
    if flow.breaks or flow.returns:
        iteration.check_may_stop(items)
    if start is not None:
        for cx.state in flow.onward:
            iteration.check_length(cx, iterable, start)
    return _finish_loop(cx, flow, node.orelse)


def _finish_loop(cx: Context, loop: Flow, orelse: Sequence[ast.stmt]) -> Flow:
    if not loop.onward or not orelse:
        return Flow(loop.breaks + loop.onward, returns=loop.returns)
    flow = Flow(loop.breaks, returns=loop.returns)
    merging.merge(cx, loop.onward)
    with checks.beside(cx, flow):
        ended = _run(cx, orelse)
        flow.add_exits(ended)
        flow.onward += ended.onward
    return flow


def _update(cx: Context, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value:
        value = expressions.evaluate(cx, node.value)
        return operators.apply_in_place(cx, type(node.op), old, value)

    if isinstance(node.target, ast.Subscript):
        container = expressions.evaluate(cx, node.target.value)
        key = expressions.evaluate(cx, node.target.slice)
        indexing.put(cx, container, key, updated(indexing.get(cx, container, key)))
    elif isinstance(node.target, ast.Attribute):
        owner = objects.present(cx, expressions.evaluate(cx, node.target.value))
        name = expressions.private_name(cx, node.target.attr)
        objects.set_attribute(cx, owner, name, updated(attributes.attribute(cx, owner, name)))
    else:
        expressions.assign(cx, node.target, updated(expressions.evaluate(cx, node.target)))


def _check_annotation(cx: Context, annotation: ast.expr, value: Value) -> None:
    """Python ignores a variable's annotation, so one that reads as a cast would mislead."""
    try:
        wanted = expressions.evaluate(cx, annotation)
    except Refusal:
        return
    if isinstance(wanted, IntegerType):
        kind = scalars.kind_of(value) if scalars.is_scalar(value) else None
        matches = kind is not None and (kind.is_truth if wanted.boolean else kind.tags == [wanted])
    elif isinstance(wanted, TensorType) and isinstance(wanted.element, IntegerType):
        array = arrays.view(cx, value) if arrays.is_array(value) else None
        matches = array is not None and TensorType(array.shape, array.type) == wanted
    else:
        return
    if not matches:
        raise Refusal(
            f"an annotation converts nothing, and this is {describe(value)}; write {wanted}(...)"
        )
