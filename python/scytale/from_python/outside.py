"""Remembers what a function read from outside itself, to notice when that changes."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from scytale.from_python.odd_widths import OddWidth


class Outside:
    def __init__(self) -> None:
        self._reads: dict[Hashable, tuple[Callable[[], Any], Any, object]] = {}

    def read(self, owner: object, name: str, getter: Callable[[], Any]) -> Any:
        key = (id(owner), name)
        if key not in self._reads:
            value = getter()
            self._reads[key] = (getter, value, _snapshot(value))
        return self._reads[key][1]

    def is_unchanged(self) -> bool:
        try:
            return all(_snapshot(getter()) == seen for getter, _, seen in self._reads.values())
        except (LookupError, AttributeError, ValueError):
            return False


def _snapshot(value: Any, depth: int = 8) -> object:
    if isinstance(value, OddWidth):
        return value.type, value.tolist()
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict) and depth:
        return _snapshot(list(value.items()), depth)
    if isinstance(value, list | tuple | set | bytearray) and depth:
        return type(value), [x if type(x) is int else _snapshot(x, depth - 1) for x in value]
    return type(value), value
