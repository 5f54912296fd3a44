"""Finds the functions and their parameters in preprocessed C or C++.

LLVM IR has neither Parasol's attributes nor `#pragma hls_top`, which stock clang ignores, nor the
declared length of an array parameter. A parameter's declaration is only cut out here: clang gives
it its meaning, and refuses what is not valid.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from scytale.frontends.c.tokens import HLS_TOP, Token, outside_angles, spell, split_commas, walk

_PROGRAM, _SECRET, _TOP = "fhe_program", "encrypted", "hls_top"
_INLINE = {"inline", "__inline", "__inline__", "constexpr", "consteval"}
_QUALIFIERS = {
    *("const", "volatile", "register", "restrict", "__restrict", "__restrict__"),
    *("struct", "union", "enum"),
}
_TYPE_WORDS = {"void", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}
# Parentheses after one of these hold no parameters.
_OPERATORS = _TYPE_WORDS | {
    *("decltype", "typeof", "__typeof", "__typeof__", "_Atomic", "_BitInt", "_ExtInt"),
    *("alignas", "_Alignas", "__declspec", "explicit", "static_assert", "_Static_assert"),
}


@dataclass(frozen=True)
class Parameter:
    name: Token
    declaration: Sequence[Token]
    """Without its attributes and its default value."""
    is_secret: bool


@dataclass(frozen=True)
class Scope:
    namespaces: tuple[str, ...] = ()
    """An anonymous one is ""."""
    classes: tuple[str, ...] = ()
    is_template: bool = False


@dataclass(frozen=True)
class Function:
    name: Token
    parameters: Sequence[Parameter]
    scope: Scope
    has_body: bool
    is_static: bool
    is_inline: bool
    is_marked: bool
    is_top: bool
    """Whether it is marked as in Google's transpiler, which makes every argument secret."""

    @cached_property
    def full_name(self) -> str:
        return "::".join(
            filter(None, [*self.scope.namespaces, *self.scope.classes, self.name.text])
        )

    @property
    def is_method(self) -> bool:
        return bool(self.scope.classes) and not self.is_static

    @property
    def is_private(self) -> bool:
        """Whether other files cannot see it."""
        return "" in self.scope.namespaces or (self.is_static and not self.scope.classes)

    @cached_property
    def types(self) -> tuple[str, ...]:
        """Those of its parameters, as they are spelt."""
        return tuple(
            " ".join(token.text for token in walk(each.declaration) if token is not each.name)
            for each in self.parameters
        )


def scan(tokens: Sequence[Token], scope: Scope, *, is_cpp: bool) -> Iterator[Function]:
    """Each declaration and definition of a function."""
    pending: list[Token] = []
    for token in tokens:
        if token.text not in (";", "{"):
            pending.append(token)
            continue
        rest, attributes = _take_attributes(pending)
        words = [rest[position].text for position in outside_angles(rest)]
        function = _read_function(rest, attributes, scope, has_body=token.text == "{")
        if function and token.text == "{" and _is_initializer(words):
            pending.append(token)
            continue
        if function:
            yield function
        elif token.text == ";":
            _refuse_marks(pending)
        elif is_cpp and (inner := _read_scope(words, scope)):
            _refuse_marks(pending)
            yield from scan(token.inside, inner, is_cpp=True)
        elif "operator" in words or ("(" in words and "=" not in words):
            # A body, but of nothing that could be the entry.
            _refuse_marks(pending)
        else:
            pending.append(token)
            continue
        pending = []


def _is_initializer(words: Sequence[str]) -> bool:
    """Whether braces after these are a member's value, as in `Point() : x{0}`."""
    return ":" in words[words.index("(") :] and words[-1] not in ("(", "{", "...")


def _read_scope(words: Sequence[str], outer: Scope) -> Scope | None:
    """The scope that braces open after these words, if they open one."""
    if "namespace" in words:
        names = [word for word in words if word not in ("inline", "namespace", "::")]
        return replace(outer, namespaces=(*outer.namespaces, *(names or [""])))
    if len(words) == 2 and words[0] == "extern":
        return outer
    keyword = next((word for word in words if word in ("struct", "class", "union")), None)
    if not keyword or "enum" in words or "=" in words or "operator" in words:
        return None
    head = [*words[words.index(keyword) + 1 :], ":"]
    names = [
        word for word in head[: head.index(":")] if word not in ("final", "alignas", "(", "::")
    ]
    return Scope(
        outer.namespaces,
        (*outer.classes, *(names or [""])),
        outer.is_template or "template" in words,
    )


def _take_attributes(tokens: Sequence[Token]) -> tuple[list[Token], list[Token]]:
    """The tokens that are not attributes, and the names in those that are."""
    rest, attributes = [], []
    for before, token in zip([None, *tokens], tokens, strict=False):
        is_standard = token.text == "[" and [each.text for each in token.inside] == ["["]
        if token.text == HLS_TOP:
            attributes.append(replace(token, text=_TOP))
        elif is_standard or (before and before.text == "__attribute__"):
            attributes += [each for each in walk(token.inside) if each.is_name]
        elif token.text != "__attribute__":
            rest.append(token)
    return rest, attributes


def _has(attributes: Sequence[Token], name: str) -> bool:
    return any(attribute.text.strip("_") == name for attribute in attributes)


def _read_function(
    tokens: Sequence[Token], attributes: Sequence[Token], scope: Scope, *, has_body: bool
) -> Function | None:
    head: list[Token] = []
    for token in (tokens[position] for position in outside_angles(tokens)):
        if token.text in ("=", "typedef", "operator"):
            return None
        if token.text == "(" and head and head[-1].is_name and head[-1].text not in _OPERATORS:
            break
        head.append(token)
    else:
        return None
    if token.inside and token.inside[0].text in ("*", "&"):
        return None

    words = [each.text for each in head]
    # `A::f` is taken to be in a namespace, until its declaration says otherwise.
    qualifiers: list[str] = []
    while len(words) > 2 and words[-2] == "::" and words[-3].isidentifier():
        qualifiers.insert(0, words[-3])
        del words[-2:]
    groups = [group for group in split_commas(token.inside) if spell(group) not in ("", "void")]
    parameters = [_read_parameter(group, number) for number, group in enumerate(groups)]
    is_generic = any(each.text == "auto" for one in parameters for each in one.declaration)
    return Function(
        head[-1],
        parameters,
        Scope(
            (*scope.namespaces, *qualifiers),
            () if "friend" in words else scope.classes,
            scope.is_template or "template" in words or is_generic,
        ),
        has_body,
        is_static="static" in words,
        is_inline=not _INLINE.isdisjoint(words),
        is_marked=_has(attributes, _PROGRAM) or _has(attributes, _TOP),
        is_top=_has(attributes, _TOP),
    )


def _read_parameter(tokens: Sequence[Token], number: int) -> Parameter:
    rest, attributes = _take_attributes(tokens)
    for attribute in attributes:
        # A misspelt mark would leave a secret in the clear.
        if re.search("crypt|secret", attribute.text, re.I) and not _has([attribute], _SECRET):
            raise attribute.place.error(
                f"there is no attribute '{attribute.text}'; write [[clang::{_SECRET}]]"
            )
    rest = rest[: [*(token.text for token in rest), "="].index("=")]
    name = _find_name(rest)
    if not name:
        name = Token(f"arg{number}", tokens[0].place)
        rest.insert([*(token.text for token in rest), "["].index("["), name)
    return Parameter(name, rest, _has(attributes, _SECRET))


def _find_name(declaration: Sequence[Token]) -> Token | None:
    """In `int (*rows)[4]` it is inside the parentheses, and otherwise the last word."""
    tokens = [declaration[position] for position in outside_angles(declaration)]
    tokens = [token for token in tokens if token.text not in _QUALIFIERS]
    for token in tokens:
        if token.text == "(" and token.inside and token.inside[0].text in ("*", "&", "&&"):
            return _find_name(token.inside)
    for before, token in reversed(list(pairwise(tokens))):
        if token.is_name:
            return None if before.text == "::" or token.text in _TYPE_WORDS else token
    return None


def _refuse_marks(tokens: Sequence[Token]) -> None:
    """Ignoring a mark on a type, a field or a global would leave a secret in the clear."""
    rest, attributes = _take_attributes(tokens)
    for attribute in attributes:
        if _has([attribute], _SECRET):
            raise attribute.place.error(
                "only a function's parameter can be marked as encrypted; move the mark there"
            )
        if _has([attribute], _PROGRAM) or _has([attribute], _TOP):
            raise attribute.place.error(
                "only a function with a name can be the entry; put this mark before one"
            )
    for token in rest:
        if token.text == "{":
            _refuse_marks(token.inside)
