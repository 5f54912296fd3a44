"""Chooses the entry among the functions of all the files."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scytale.frontends.c.declarations import Function, Parameter
from scytale.frontends.c.tokens import Token
from scytale.support.errors import ScytaleError, abridge

THIS = "this"
"""The name of a method's first parameter."""


class Found(NamedTuple):
    file: int
    """The position of the source file that declares it, or includes the header that does."""
    function: Function


def choose_entry(declared: Sequence[Found], wanted: str | None, path: Path) -> Found:
    functions = _list_definitions(declared)
    if not functions:
        raise ScytaleError(f"{path}: there is no function with a body to compile")

    candidates = functions if wanted is not None else _prefer(functions)
    if wanted is None and len(candidates) == 1:
        return _complete(candidates[0])
    name = "main" if wanted is None else wanted
    named = _keep(candidates, lambda each: each.full_name == name)
    named = _prefer(named or _keep(candidates, lambda each: each.full_name.endswith(f"::{name}")))
    if len(named) == 1:
        return _complete(named[0])
    if named:
        first, second = (each.function.name.place for each in named[:2])
        raise second.error(
            f"both this '{name}' and the one at {first.file}:{first.line} could be the entry; "
            "mark one with SCYTALE_PROGRAM, or rename one"
        )
    problem = "several functions could be the entry"
    if wanted is not None:
        problem = f"there is no function named {abridge(wanted)!r}"
    names = abridge(", ".join(each.function.full_name for each in candidates), 400)
    raise candidates[0].function.name.place.error(f"{problem}; choose one with --entry: {names}")


def _keep(among: list[Found], test: Callable[[Function], bool]) -> list[Found]:
    return [each for each in among if test(each.function)]


def _prefer(among: list[Found]) -> list[Found]:
    """The marked functions; or else those that look least like helpers."""
    if marked := _keep(among, lambda each: each.is_marked):
        return marked
    for is_helper in (
        lambda each: each.scope.is_template,
        lambda each: bool(each.scope.classes),
        lambda each: each.is_private,
        lambda each: each.is_inline,
    ):
        among = [each for each in among if not is_helper(each.function)] or among
    return among


def _list_definitions(declared: Sequence[Found]) -> list[Found]:
    """Each definition once, with the marks of its prototypes in every file."""
    definitions = [found for found in declared if found.function.has_body]
    by_name = defaultdict(list)
    for number, found in enumerate(definitions):
        by_name[found.function.name.text].append(number)
    merged = [found.function for found in definitions]
    for file, prototype in (found for found in declared if not found.function.has_body):
        namesakes = {
            number: definitions[number].function
            for number in by_name[prototype.name.text]
            if definitions[number].file == file
            or not (prototype.is_private or definitions[number].function.is_private)
        }
        for number in _find_declared(prototype, namesakes):
            merged[number] = _merge(merged[number], prototype)

    # A header's function is in each file that includes it. Linking refuses other repeats.
    distinct: dict[object, Found] = {}
    for (file, function), whole in zip(definitions, merged, strict=True):
        place = function.name.place
        where = (os.path.realpath(place.file), place.line) if whole.is_private else None
        distinct.setdefault((function.full_name, function.types, where), Found(file, whole))
    return list(distinct.values())


def _find_declared(prototype: Function, namesakes: Mapping[int, Function]) -> Iterable[int]:
    """A type can be spelt in many ways. In doubt a mark holds, since to lose one is a leak."""
    is_marked = prototype.is_marked or any(each.is_secret for each in prototype.parameters)
    named = {at: each for at, each in namesakes.items() if each.full_name == prototype.full_name}
    candidates = named or (namesakes if is_marked else {})
    for key in (lambda each: len(each.parameters), lambda each: each.types):
        matching = {at: each for at, each in candidates.items() if key(each) == key(prototype)}
        candidates = matching or candidates
    return candidates


def _merge(function: Function, prototype: Function) -> Function:
    secrets = {number for number, each in enumerate(prototype.parameters) if each.is_secret}
    is_same = prototype.full_name == function.full_name
    return replace(
        function,
        parameters=[
            replace(each, is_secret=each.is_secret or number in secrets)
            for number, each in enumerate(function.parameters)
        ],
        scope=prototype.scope if is_same and prototype.scope.classes else function.scope,
        is_static=function.is_static or (is_same and prototype.is_static),
        is_marked=function.is_marked or prototype.is_marked,
        is_top=function.is_top or prototype.is_top,
    )


def _complete(found: Found) -> Found:
    """Spells out what the entry's declaration implies of its parameters."""
    entry = found.function
    if entry.scope.is_template:
        raise entry.name.place.error(
            f"'{entry.full_name}' is a template, so its types are open; "
            "make the entry a plain function that calls it"
        )
    parameters = list(entry.parameters)
    if entry.is_method:
        place = entry.name.place
        name = Token(THIS, place)
        owner = Token("::".join(entry.scope.classes), place)
        parameters.insert(0, Parameter(name, [owner, Token("&", place), name], is_secret=False))
    if entry.is_top:
        parameters = [replace(each, is_secret=True) for each in parameters]
    return Found(found.file, replace(entry, parameters=parameters))
