"""Answers questions about a function's syntax tree."""

import ast
import builtins
import functools
import inspect
from collections.abc import Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any

from scytale.frontends.python.model.refusal import Refusal

Definition = ast.FunctionDef | ast.Lambda

_UNSUPPORTED: dict[str, str] = {
    "Try": "'try' is not supported; test first, as with 'if key in table'",
    "TryStar": "'try' is not supported",
    "With": "'with' is not supported",
    "Global": "'global' is not supported, since a circuit has no effects; return the value",
    "Import": "'import' is not supported inside a compiled function; move it to the top",
    "ImportFrom": "'import' is not supported inside a compiled function; move it to the top",
    "ClassDef": "a class cannot be defined inside a compiled function; move it to the top",
    "Yield": "'yield' is not supported; return a list",
    "YieldFrom": "'yield' is not supported; return a list",
}


def unsupported(node: ast.AST) -> Refusal:
    name = type(node).__name__
    return Refusal(_UNSUPPORTED.get(name, f"this construct ({name}) is not supported"))


def outer_value(function: FunctionType, name: str) -> Any:
    """What a name that is not local means in a function."""
    if name in function.__code__.co_freevars and function.__closure__:
        return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
    if name in function.__globals__:
        return function.__globals__[name]
    return vars(builtins)[name]


def positional(node: Definition) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args]


def parameters(node: Definition) -> list[ast.arg]:
    extra = [node.args.vararg, *node.args.kwonlyargs, node.args.kwarg]
    return positional(node) + [argument for argument in extra if argument]


def defaults(node: Definition) -> dict[str, ast.expr]:
    last = positional(node)[len(positional(node)) - len(node.args.defaults) :]
    pairs = zip(
        last + node.args.kwonlyargs, node.args.defaults + node.args.kw_defaults, strict=True
    )
    return {argument.arg: value for argument, value in pairs if value}


def signature(node: Definition, values: Mapping[str, Any]) -> inspect.Signature:
    parameter, given = inspect.Parameter, node.args
    groups = [
        (given.posonlyargs, parameter.POSITIONAL_ONLY),
        (given.args, parameter.POSITIONAL_OR_KEYWORD),
        ([given.vararg] if given.vararg else [], parameter.VAR_POSITIONAL),
        (given.kwonlyargs, parameter.KEYWORD_ONLY),
        ([given.kwarg] if given.kwarg else [], parameter.VAR_KEYWORD),
    ]
    return inspect.Signature(
        [
            parameter(argument.arg, kind, default=values.get(argument.arg, parameter.empty))
            for arguments, kind in groups
            for argument in arguments
        ]
    )


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """A node and those under it, without what belongs to inner functions and comprehensions."""
    yield node
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, ast.comprehension) and child is node.target):
                yield from _in_scope(child)


def bound_names(nodes: Sequence[ast.AST]) -> frozenset[str]:
    bound: set[str] = set()
    outer: set[str] = set()
    for part in (part for node in nodes for part in _in_scope(node)):
        match part:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                bound.add(name)
            case (
                ast.MatchAs(name=str(name))
                | ast.MatchStar(str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                bound.add(name)
            case ast.Nonlocal(names):
                outer.update(names)
    return frozenset(bound - outer)


def returns_value(node: Definition) -> bool:
    body = node.body if isinstance(node.body, list) else []
    return any(isinstance(x, ast.Return) and x.value for each in body for x in _in_scope(each))


@functools.lru_cache(maxsize=256)
def local_names(node: Definition) -> frozenset[str]:
    body = node.body if isinstance(node.body, list) else [node.body]
    return bound_names(body) | {argument.arg for argument in parameters(node)}


@functools.lru_cache(maxsize=1024)
def may_leave(node: ast.stmt) -> bool:
    """Whether a statement holds a `return`, or a `break` or `continue` of a loop around it."""
    match node:
        case ast.Return() | ast.Break() | ast.Continue():
            return True
        case ast.If(_, body, orelse):
            return any(map(may_leave, body + orelse))
        case ast.Match(_, cases):
            return any(may_leave(each) for case in cases for each in case.body)
        case ast.For(orelse=orelse) | ast.While(orelse=orelse):
            returns = any(isinstance(part, ast.Return) for part in _in_scope(node))
            return returns or any(map(may_leave, orelse))
    return False


def always_returns(body: Sequence[ast.stmt]) -> bool:
    """Whether no path comes to the end of some statements, since each returns or raises."""
    match body:
        case [*_, ast.Return() | ast.Raise()]:
            return True
        case [*_, ast.If(_, taken, other)]:
            return always_returns(taken) and always_returns(other)
        case [*_, ast.Match(_, [*_, ast.match_case(ast.MatchAs(None), None)] as cases)]:
            return all(always_returns(case.body) for case in cases)
    return False
