"""Finds whether the user's code is safe to run when compiling, and watches all that it may read."""

import ast
import builtins
import functools
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.library import purity
from scytale.frontends.python.model import classes
from scytale.frontends.python.source import definitions, syntax
from scytale.frontends.python.source.bounds import Bounded

_PACKAGES = (*purity.PACKAGES, "numpy", "scipy", "scytale", "functools", "collections", "bisect")
_IMPURE_BUILTINS = ("print", "input", "open", "exec", "eval", "id", "hash", "globals", "breakpoint")
# Attributes of those packages that draw lots, read the clock, or use files.
_IMPURE_NAMES = (
    *("random", "rvs", "now", "today", "utcnow", "empty", "empty_like"),
    *("io", "load", "loadtxt", "save", "savetxt", "savez", "tofile", "fromfile"),
)


def _changed_name(node: ast.AST) -> str | None:
    """The variable whose object a node changes, as `xs.append(x)` and `xs[0] = x` do."""
    if not isinstance(node, ast.Attribute | ast.Subscript):
        return None
    is_changing = isinstance(node, ast.Attribute) and purity.changes_container(node.attr)
    if isinstance(node.ctx, ast.Load) and not is_changing:
        return None
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


class _Screen:
    def __init__(self, cx: Context) -> None:
        self.outside = cx.outside
        self.seen: set[int] = set()

    def function(self, function: FunctionType, max_iter: int | None) -> bool:
        self.outside.watch_definition(function)
        definition, code = definitions.find(function), function.__code__
        body = definition.body if isinstance(definition.body, list) else [definition.body]
        nodes = [node for statement in body for node in ast.walk(statement)]
        # With no bound, a `while` might never end for a value that it is never given.
        banned = (ast.Global, ast.Nonlocal, ast.Import, ast.ImportFrom)
        if any(
            isinstance(x, banned) or (isinstance(x, ast.While) and max_iter is None) for x in nodes
        ):
            return False
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        outer = {}
        for name in sorted(names.difference(code.co_varnames, code.co_cellvars)):
            getter = functools.partial(syntax.outer_value, function, name)
            try:
                getter()
            except (KeyError, ValueError):
                # It belongs to a comprehension or to an inner function.
                continue
            outer[name] = self.outside.read(function, name, getter)
        changed = [outer[name] for name in map(_changed_name, nodes) if name in outer]
        if attributes.intersection(_IMPURE_NAMES) or any(x is not np for x in changed):
            return False
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        return all(self.value(x, attributes) for x in (*outer.values(), *defaults))

    def _module(self, module: ModuleType, attributes: set[str]) -> bool:
        if classes.is_library(module.__name__):
            package, *inner = module.__name__.split(".")
            return package in _PACKAGES and not set(inner).intersection(_IMPURE_NAMES)
        read = [self.outside.attribute(module, x) for x in attributes if hasattr(module, x)]
        return all(not isinstance(x, ModuleType) and self.value(x, attributes) for x in read)

    def _class(self, cls: type, attributes: set[str]) -> bool:
        members = [x for base in filter(classes.is_users, cls.__mro__) for x in vars(base).values()]
        found = [getattr(x, "fget", None) or getattr(x, "__func__", x) for x in members]
        functions = [
            x for x in found if isinstance(x, FunctionType) and not classes.is_generated(x)
        ]
        data = [self.outside.attribute(cls, x) for x in attributes if x in vars(cls)]
        return all(
            self.value(x, attributes) for x in (*functions, *(x for x in data if not callable(x)))
        )

    def value(self, value: Any, attributes: set[str]) -> bool:
        """Only the given attributes are read of it."""
        if isinstance(value, ModuleType):
            return self._module(value, attributes)
        if id(value) in self.seen:
            return True
        self.seen.add(id(value))
        if isinstance(value, Bounded):
            # Called from Python, a compiled function would run encrypted.
            return value.declaration is None and self.function(value.function, value.max_iter)
        if isinstance(value, np.vectorize):
            return self.value(value.pyfunc, attributes)
        if isinstance(value, FunctionType) and classes.is_users(value):
            return self.function(value, None)
        if isinstance(value, type) and classes.is_users(value):
            return self._class(value, attributes)
        name, cls = getattr(value, "__name__", ""), value.__class__
        if getattr(builtins, name, None) is value:
            return name not in _IMPURE_BUILTINS
        if callable(value) and not classes.is_users(cls):
            return purity.is_pure(value) or classes.package_of(value) == "scytale"
        if self.outside.is_opaque(value):
            self.outside.watch_whole(value)
        if classes.is_users(cls):
            return self._class(cls, attributes)
        return (
            classes.package_of(cls) in (*_PACKAGES, "builtins") and "random" not in cls.__module__
        )


def is_safe(cx: Context, value: Any, max_iter: int | None = None) -> bool:
    screen = _Screen(cx)
    if isinstance(value, FunctionType):
        return screen.function(value, max_iter)
    return screen.value(value, set())
