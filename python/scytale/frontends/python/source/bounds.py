"""States the most rounds that a function's `while` loops make."""

import ast
import copy
import functools
import operator
from collections.abc import Callable
from types import CellType, CodeType, FunctionType
from typing import Any, ParamSpec, TypeVar, cast

from scytale.frontends.position import Position
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.source import definitions
from scytale.frontends.python.source.annotations import Declaration
from scytale.support.errors import CheckError, count

_P = ParamSpec("_P")
_R = TypeVar("_R")
_CHECK = "__scytale_check__"


class Bounded:
    """A function with a `max_iter`. A circuit fails there, so Python must too."""

    def __init__(self, function: Callable[..., Any], max_iter: int | None) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"expected a function defined with 'def', not {function!r}")
        if max_iter is not None and not 0 <= operator.index(max_iter) < 1 << 63:
            raise ValueError(f"max_iter must be a number of rounds, not {max_iter}")
        functools.update_wrapper(self, function, updated=())
        definitions.remember(function)
        self.function = function
        self.max_iter = max_iter

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self.checked(*arguments, **options)

    @property
    def declaration(self) -> Declaration | None:
        """The types to which a call converts, if it does."""
        return None

    @property
    def position(self) -> Position:
        return Position(
            self.function.__code__.co_filename, self.function.__code__.co_firstlineno, 1
        )

    @functools.cached_property
    def checked(self) -> Callable[..., Any]:
        if self.max_iter is None:
            return self.function
        try:
            return _count_rounds(self.function, self._check)
        except Refusal as refusal:
            raise refusal.as_error(self.position) from None

    def _check(self, rounds: int, line: int) -> int:
        if rounds == self.max_iter:
            raise CheckError("loop_bound", too_many_rounds(rounds), str(self.position.file), line)
        return rounds + 1


def too_many_rounds(bound: int) -> str:
    return f"the loop needs more than {count(bound, 'round')}"


def max_iter(rounds: int) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Bounds the `while` loops of a helper, as `compile(max_iter=...)` does for its function.

    Args:
        rounds: The most rounds of each loop. A call that needs more fails with a `CheckError`.
    """
    return lambda function: Bounded(function, rounds)


class _Counting(ast.NodeTransformer):
    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        self.generic_visit(node)
        counter = f"__scytale_rounds_{node.lineno}__"
        start, step = ast.parse(
            f"{counter} = 0; {counter} = {_CHECK}({counter}, {node.lineno})"
        ).body
        for part in (*ast.walk(start), *ast.walk(step)):
            ast.copy_location(part, node)
        node.body.insert(0, step)
        return [start, node]


def _count_rounds(function: FunctionType, check: Callable[[int, int], int]) -> FunctionType:
    """The same function, which also calls `check` in each round of each `while`."""
    code = function.__code__
    node = _Counting().visit(copy.deepcopy(definitions.find(function)))
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    cells[_CHECK] = CellType(check)
    # The outer function makes the same names free. Declaring its own keeps a recursive call global.
    own = "pass" if code.co_name in (*cells, "<lambda>") else f"global {code.co_name}"
    module = ast.parse(f"def outer({', '.join(cells)}): {own}")
    cast(ast.FunctionDef, module.body[0]).body.append(
        node if isinstance(node, ast.stmt) else ast.copy_location(ast.Expr(node), node)
    )
    outer = _inner_code(compile(module, code.co_filename, "exec", dont_inherit=True), "outer")
    inner = _inner_code(outer, code.co_name)
    closure = tuple(cells[name] for name in inner.co_freevars)
    counting = FunctionType(inner, function.__globals__, None, function.__defaults__, closure)
    counting.__kwdefaults__ = function.__kwdefaults__
    return counting


def _inner_code(code: CodeType, name: str) -> CodeType:
    return next(x for x in code.co_consts if isinstance(x, CodeType) and x.co_name == name)
