"""Finds the syntax tree that a function was made from."""

import ast
import functools
import inspect
import linecache
import time
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType

from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.source import syntax
from scytale.frontends.python.source.syntax import Definition

_LOADED_AT = time.time()


def remember(function: FunctionType) -> None:
    """Reads a function's file now, while it still says what was imported."""
    linecache.checkcache(function.__code__.co_filename)
    _text(function)


def find(function: FunctionType) -> Definition:
    """A notebook's cells have no files, but IPython puts them in `linecache` too."""
    code = function.__code__
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise Refusal(f"{code.co_name} uses 'yield' or 'async', which is not supported")
    if code not in _compiled(_text(function)):
        # Its module may have been edited and reloaded.
        remember(function)
    source = _text(function)
    if not source:
        raise Refusal(
            f"the source of {code.co_name} cannot be found; define it in a file or a notebook"
        )
    found = [node for node in _definitions(source).get(code.co_firstlineno, ()) if _is(node, code)]
    if len(found) > 1:
        raise Refusal("lambdas that share a line cannot be told apart; give each its own line")
    # An import hook, such as pytest's, changes the code of a file that nobody has edited.
    if not found or (_was_edited(code.co_filename) and code not in _compiled(source)):
        raise Refusal(f"the source of {code.co_name} has changed since it was imported")
    return found[0]


def _text(function: FunctionType) -> str:
    return "".join(linecache.getlines(function.__code__.co_filename, function.__globals__))


def _was_edited(file: str) -> bool:
    match linecache.cache.get(file):
        case (_, float(modified), _, _):
            return modified > _LOADED_AT
    return False


@functools.lru_cache(maxsize=16)
def _compiled(source: str) -> frozenset[CodeType]:
    """The code of each function in a source."""

    def nested(code: CodeType) -> Iterator[CodeType]:
        yield code
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from nested(constant)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return frozenset(nested(compile(source, "", "exec", dont_inherit=True)))
        except (SyntaxError, ValueError):
            return frozenset()


@functools.lru_cache(maxsize=16)
def _definitions(source: str) -> dict[int, list[Definition]]:
    by_line: dict[int, list[Definition]] = {}
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            by_line.setdefault(line, []).append(node)
    return by_line


def _is(node: Definition, code: CodeType) -> bool:
    names = [argument.arg for argument in syntax.positional(node)]
    same_name = getattr(node, "name", "<lambda>") == code.co_name
    return same_name and names == list(code.co_varnames[: code.co_argcount])
