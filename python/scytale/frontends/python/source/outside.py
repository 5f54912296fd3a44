"""Remembers what a function read from outside itself, to notice when that changes.

Each read is kept with what it gave, and is made again before a call. The frontend looks into plain
data by itself, so that is compared by content. It learns about any other object only by asking
it, as with `np.array(series)` or `model.weights`, and each such question is a read of its own.
"""

import datetime
import hashlib
import pickle
from collections.abc import Callable, Hashable, Iterator
from types import BuiltinFunctionType, EllipsisType, FunctionType
from typing import Any

import numpy as np

from scytale.frontends.python.model.integers import IntegerType, OddWidth
from scytale.frontends.python.model.types import TensorType
from scytale.support.errors import from_signal_handler
from scytale.values.fixed import FixedNumber, FixedType

_PLAIN_DATA: tuple[type, ...] = (
    *(int, float, complex, str, bytes, bytearray, list, tuple, dict, set, frozenset, range, slice),
    *(EllipsisType, type(iter([])), np.ndarray, np.generic, np.dtype),
    *(OddWidth, IntegerType, TensorType, datetime.date, datetime.timedelta),
    *(FixedNumber, FixedType),
)
_STATELESS_PACKAGES = ("builtins", "collections", "copyreg", "datetime", "numpy", "scytale")


class Outside:
    def __init__(self) -> None:
        self._reads: dict[Hashable, tuple[Callable[[], Any], _Snapshot]] = {}
        self._values: dict[Hashable, Any] = {}
        self._opacity: dict[int, tuple[Any, bool]] = {}
        self._is_complete = True

    def read(self, owner: object, name: str, getter: Callable[[], Any]) -> Any:
        """An outer name of a function, or an attribute of an object."""
        key = (id(owner), name)
        if key not in self._values:
            self._values[key] = self._record(key, getter)
        return self._values[key]

    def attribute(self, owner: object, name: str) -> Any:
        return self.read(owner, f".{name}", lambda: getattr(owner, name))

    def ask(self, function: Callable[..., Any], /, *given: Any, **options: Any) -> Any:
        """Calls a function without side effects, and does so again before each call."""

        def getter() -> Any:
            result = function(*given, **options)
            return iter(list(result)) if isinstance(result, Iterator) else result

        arguments = [x if type(x) in (int, str) else (id(x),) for x in (*given, *options.values())]
        return self._record((function, tuple(options), *arguments), getter)

    def watch_definition(self, function: FunctionType) -> None:
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            self.attribute(function, name)

    def watch_whole(self, value: Any) -> None:
        """For an opaque object that is handed on, so that the questions to it are not seen."""
        if isinstance(_outcome(lambda: self.ask(pickle.dumps, value)), Exception):
            self._is_complete = False

    def is_opaque(self, value: Any) -> bool:
        """Whether a value is or holds anything but plain data."""
        if value is None or type(value) in (int, bool, float) or isinstance(value, np.number):
            return False
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return False
        if id(value) not in self._opacity:
            # The value is kept so that its id is not used again.
            self._opacity[id(value)] = value, _Snapshot(value).is_opaque
        return self._opacity[id(value)][1]

    def is_unchanged(self) -> bool:
        return self._is_complete and all(
            seen.matches(_Snapshot(_outcome(getter))) for getter, seen in self._reads.values()
        )

    def _record(self, key: Hashable, getter: Callable[[], Any]) -> Any:
        if key in self._reads:
            return getter()
        try:
            value = getter()
        except Exception as error:
            self._reads[key] = getter, _Snapshot(error)
            raise
        seen = _Snapshot(value)
        # Using an object may fill its caches, so new ones are compared with one that is not used.
        self._reads[key] = getter, _Snapshot(getter()) if seen.is_opaque else seen
        return value


def _outcome(action: Callable[[], Any]) -> Any:
    """What an action returns or raises."""
    try:
        return action()
    except Exception as error:
        if from_signal_handler(error):
            raise
        return error


def _is_stateless(value: Any) -> bool:
    """Whether this is one of the classes and functions that plain data is made with."""
    is_code = isinstance(value, type | FunctionType | BuiltinFunctionType)
    return is_code and str(value.__module__).partition(".")[0] in _STATELESS_PACKAGES


class _Snapshot:
    """A hash of the plain data in a value, and the other objects that it holds."""

    def __init__(self, value: Any) -> None:
        self.objects: list[Any] = []
        self._hash = hashlib.sha256()
        error = _outcome(lambda: _DataPickler(self).dump(value))
        self._digest = None if error else self._hash.digest()

    @property
    def is_opaque(self) -> bool:
        return not all(map(_is_stateless, self.objects))

    def write(self, data: Any) -> None:
        self._hash.update(pickle.PickleBuffer(data).raw())

    def matches(self, other: "_Snapshot") -> bool:
        if self._digest is None or self._digest != other._digest:
            return False
        return all(map(_is_alike, self.objects, other.objects))


class _DataPickler(pickle.Pickler):
    """Walks plain data, and sets every other object aside."""

    def __init__(self, snapshot: _Snapshot) -> None:
        # With protocol 5, an array's memory is hashed where it lies.
        super().__init__(snapshot, protocol=5)
        self._objects = snapshot.objects

    def reducer_override(self, value: Any) -> Any:
        if value is int or isinstance(value, _PLAIN_DATA):
            return NotImplemented
        self._objects.append(value)
        return int, ()


def _is_alike(old: Any, new: Any) -> bool:
    """A read such as `frame["age"]` makes a new object each time, which may yet be the same."""
    return old is new or _outcome(lambda: pickle.dumps(old) == pickle.dumps(new)) is True
