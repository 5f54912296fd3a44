"""A function that is the entry of a program."""

import functools
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from scytale.frontends.python import lowering
from scytale.frontends.python.lowering import Lowered
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.source import annotations
from scytale.frontends.python.source.annotations import Declaration
from scytale.frontends.python.source.bounds import Bounded


class Entry(Bounded):
    """`scope` has the local names around the definition, for annotations that are strings."""

    def __init__(
        self,
        function: Callable[..., Any],
        max_iter: int | None,
        scope: Mapping[str, Any],
        *,
        unchecked: bool,
    ) -> None:
        if isinstance(function, Bounded):
            max_iter = function.max_iter if max_iter is None else max_iter
            function = function.function
        super().__init__(function, max_iter)
        self._scope = scope
        self._unchecked = unchecked
        self._warnings = ""

    @functools.cached_property
    def declaration(self) -> Declaration:
        try:
            return annotations.read(self.function, self._scope)
        except Refusal as refusal:
            raise refusal.as_error(self.position) from None

    def lower(self, name: str) -> Lowered:
        """Lowers the function under a name, and prints its warnings if they are new."""
        try:
            lowered = lowering.lower(self, self.declaration, name)
        except Refusal as refusal:
            raise refusal.as_error(self.position) from None
        if lowered.warnings not in ("", self._warnings):
            print(lowered.warnings, file=sys.stderr)
        self._warnings = lowered.warnings
        return replace(lowered, source=replace(lowered.source, unchecked=self._unchecked))
