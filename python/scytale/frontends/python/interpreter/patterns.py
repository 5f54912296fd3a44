"""`match`, as a chain of `if`."""

import ast
import enum
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.interpreter import expressions
from scytale.frontends.python.library import instances, lists
from scytale.frontends.python.model import classes, schema
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Scalar, Value
from scytale.frontends.python.operations import lookups, merging, objects, packing, sequences
from scytale.frontends.python.operations.sequences import Truth
from scytale.frontends.python.prelude import enums

_Node = TypeVar("_Node", bound=ast.AST)
_Captures = dict[str, Value]
_MAX_LISTED = 256
# A pattern such as `int(x)` captures the subject itself.
_MATCH_THEMSELVES = (bool, bytes, dict, float, frozenset, int, list, set, str, tuple)


class _Rest(ast.Match):
    """The cases that are left."""

    is_exhaustive = False


def first_case(cx: Context, node: ast.Match) -> ast.If:
    """Tries the first pattern. A constant in the tree that it gives may hold any value."""
    subject, (case, *rest) = expressions.evaluate(cx, node.subject), node.cases
    captures: _Captures = {}
    matches = _match(cx, case.pattern, subject, captures)
    is_exhaustive = node.is_exhaustive if isinstance(node, _Rest) else _covers(cx, node, subject)
    if is_exhaustive and not rest and matches is not False:
        matches = True

    def here(new: _Node) -> _Node:
        return ast.copy_location(new, case.pattern)

    def constant(value: Value) -> ast.expr:
        return here(ast.Constant(value))

    bindings: list[ast.expr] = [
        here(ast.NamedExpr(here(ast.Name(name, ast.Store())), constant(value)))
        for name, value in captures.items()
    ]
    test = constant(matches)
    if case.guard:
        bound = here(ast.Tuple([constant(None), *bindings], ast.Load()))
        test = here(ast.BoolOp(ast.And(), [test, bound, case.guard]))
    # Unless the guard has just bound them, the names have their values on one path only.
    body: list[ast.stmt] = [here(ast.Expr(binding)) for binding in bindings]
    otherwise = here(_Rest(constant(subject), rest))
    otherwise.is_exhaustive = is_exhaustive
    return here(ast.If(test, body + case.body, [otherwise] if rest else []))


def _covers(cx: Context, node: ast.Match, subject: Value) -> bool:
    """Whether the cases list every value of an enum or a narrow type, and so need no `case _`."""
    last = node.cases[-1]
    if last.guard or isinstance(last.pattern, ast.MatchAs) or not (values := _values(subject)):
        return False
    certain = [case.pattern for case in node.cases if not case.guard]
    restore = cx.checkpoint()
    covers = all(any(_match(cx, x, value, {}) is True for x in certain) for value in values)
    restore()
    return covers


def _values(subject: Value) -> Sequence[Value]:
    """All that a subject can be, if they are few."""
    if cls := enums.enum_of(subject):
        return schema.members(cls)
    if isinstance(subject, Scalar):
        cases = subject.kind.cases
        if any(x.high - x.low >= _MAX_LISTED or isinstance(tag, enum.EnumMeta) for tag, x in cases):
            return []
        return [tag(x) for tag, span in cases for x in range(span.low, span.high + 1)]
    if type(subject) is not tuple:
        return []
    parts = list(map(_values, subject))
    return list(itertools.product(*parts)) if math.prod(map(len, parts)) <= _MAX_LISTED else []


def _match(cx: Context, pattern: ast.pattern, subject: Value, captures: _Captures) -> Truth:
    with cx.at(pattern):
        match pattern:
            case ast.MatchValue(value):
                return lookups.equal(cx, subject, expressions.evaluate(cx, value))
            case ast.MatchSingleton(value):
                return expressions.is_identical(cx, subject, value)
            case ast.MatchAs(inner, name):
                captures.update({name: subject} if name else {})
                return inner is None or _match(cx, inner, subject, captures)
            case ast.MatchOr(alternatives):
                return _match_any(cx, alternatives, subject, captures)
        if classes.is_optional(subject):
            inner_matches = _match(cx, pattern, subject.fields["value"], captures)
            return sequences.both(cx, subject.fields["present"], inner_matches)
        pairs, tests = _parts(cx, pattern, subject)
        for part, value in pairs:
            if False not in tests:
                tests.append(_match(cx, part, value, captures))
        return sequences.all_of(cx, tests)


def _match_any(
    cx: Context, alternatives: Sequence[ast.pattern], subject: Value, captures: _Captures
) -> Truth:
    found: Truth = False
    chosen: _Captures = {}
    for alternative in alternatives:
        own: _Captures = {}
        if found is not True and (matches := _match(cx, alternative, subject, own)) is not False:
            for name, value in own.items():
                chosen[name] = merging.either(cx, found, chosen.get(name), value, f"'{name}'")
            found = sequences.one_of(cx, found, matches)
    captures.update(chosen)
    return found


def _parts(
    cx: Context, pattern: ast.pattern, subject: Value
) -> tuple[list[tuple[ast.pattern, Value]], list[Truth]]:
    """The inner patterns with what each must match, and what else must hold."""
    match pattern:
        case ast.MatchSequence(inner) if instances.is_instance(cx, subject, (list, tuple, range)):
            if isinstance(sequences.held(cx, subject), sequences.Varying):
                raise Refusal(
                    "a sequence pattern needs a list of a known length; match on its len(), "
                    "as in `case 2:`, and then index it"
                )
            items = list(packing.items(cx, subject))
            inner = list(inner)
            for number, star in enumerate(inner):
                if isinstance(star, ast.MatchStar) and len(items) >= len(inner) - 1:
                    rest = slice(number, len(items) - (len(inner) - 1 - number))
                    items[rest] = [cx.new_list(tuple(items[rest]))]
                    inner[number] = ast.copy_location(ast.MatchAs(None, star.name), star)
            return list(zip(inner, items, strict=False)), [len(inner) == len(items)]
        case ast.MatchMapping(keys, inner, others) if instances.is_instance(cx, subject, Mapping):
            wanted = [expressions.evaluate(cx, key) for key in keys]
            tests = [sequences.as_truth(cx, lists.contains(cx, subject, key)) for key in wanted]
            values = [_value_of(cx, subject, key) for key in wanted]
            pairs = list(zip(inner, values, strict=True))
            if others:
                left = cx.call(dict, [subject], {})
                for key in wanted:
                    cx.call(objects.attribute(cx, left, "pop"), [key, None], {})
                pairs.append((ast.copy_location(ast.MatchAs(None, others), pattern), left))
            return pairs, tests
        case ast.MatchClass(name, positional, keywords, by_keyword):
            cls = expressions.evaluate(cx, name)
            if instances.is_instance(cx, subject, cls):
                if cls in _MATCH_THEMSELVES and len(positional) == 1:
                    return [(positional[0], subject)], []
                names = getattr(cls, "__match_args__", ())[: len(positional)]
                if len(names) < len(positional):
                    raise Refusal(f"{cls.__name__}() takes at most {len(names)} patterns by place")
                values = [cx.call(getattr, [subject, x], {}) for x in (*names, *keywords)]
                return list(zip(positional + by_keyword, values, strict=True)), []
    return [], [False]


def _value_of(cx: Context, mapping: Value, key: Value) -> Value:
    """It means nothing if the key is not there."""
    found = cx.call(cx.call(getattr, [mapping, "get"], {}), [key], {})
    return found.fields["value"] if classes.is_optional(found) else found
