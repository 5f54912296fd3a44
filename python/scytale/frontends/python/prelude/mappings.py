"""Dicts and sets."""

from __future__ import annotations

import collections
import operator
import types
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.intrinsics import StandIn, intrinsic, written
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import Record, Rounds, Value
from scytale.frontends.python.operations import entries, sequences
from scytale.frontends.python.prelude.core import is_integer

_DICTS = (dict, collections.OrderedDict, collections.defaultdict, collections.Counter)
_MAPPINGS = (*_DICTS, types.MappingProxyType)
_SETS = (set, frozenset)
_NO_DEFAULT = Ellipsis

_contains, _find = intrinsic(entries.contains), intrinsic(entries.find)
_store, _remove = intrinsic(entries.store), intrinsic(entries.remove)
_add, _rounds = intrinsic(entries.add), intrinsic(entries.rounds)


@dataclass(frozen=True, eq=False)
class _Hashed(StandIn):
    _entries: list[tuple[Any, Any]]
    _type: type

    @classmethod
    def python_type(cls, record: Record) -> type:
        found = record.fields["_type"]
        return found if isinstance(found, type) else dict

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: Any) -> Any:
        return _contains(self._entries, key)

    def clear(self) -> None:
        self._entries.clear()


@dataclass(frozen=True, eq=False)
class Dict(_Hashed):
    default_factory: Callable[[], Any] | None = None

    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        if type(value) not in _MAPPINGS:
            return None
        fields = {"_entries": list(value.items()), "_type": type(value)}
        return Record(cls, fields | {"default_factory": getattr(value, "default_factory", None)})

    def __iter__(self) -> Any:
        return _rounds(self._entries, 0)

    def __getitem__(self, key: Any) -> Any:
        found, value = _find(self._entries, key)
        if self._type is collections.Counter:
            return value if found else 0
        if self.default_factory in (int, float) and not is_integer(value):
            # Beside real numbers, the zero must be held as they are.
            self[key] = value = value if found else self.default_factory()
            return value
        if self.default_factory is not None:
            if not found:
                _add(self._entries, key, self.default_factory())
            return _find(self._entries, key)[1]
        if not found:
            raise KeyError("the key is not in the dict")
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        _store(self._entries, key, value)

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None if self._type is collections.Counter else _NO_DEFAULT)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, _MAPPINGS):
            return NotImplemented
        if self._type is type(other) and self._type in (
            collections.Counter,
            collections.OrderedDict,
        ):
            raise Refusal(f"make each {self._type.__name__} a dict to compare them")
        return len(self) == len(other) and all(
            k in other and other[k] == v for k, v in self.items()
        )

    def __or__(self, other: Any) -> Any:
        return self.copy().__ior__(other) if isinstance(other, _MAPPINGS) else NotImplemented

    def __ior__(self, other: Any) -> Dict:
        if self._type is collections.Counter:
            raise Refusal("'|' is not supported on a Counter")
        self.update(other)
        return self

    def get(self, key: Any, default: Any = None, /) -> Any:
        found, value = _find(self._entries, key)
        return value if found else default

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        if key not in self:
            _add(self._entries, key, default)
        return _find(self._entries, key)[1]

    def pop(self, key: Any, default: Any = _NO_DEFAULT, /) -> Any:
        found, value = _find(self._entries, key)
        _remove(self._entries, key)
        if default is not _NO_DEFAULT:
            return value if found else default
        if not found:
            raise KeyError("the key is not in the dict")
        return value

    def popitem(self) -> Any:
        return self._entries.pop()

    def update(self, other: Any = (), /, **named: Any) -> None:
        is_mapping = isinstance(other, _MAPPINGS)
        if self._type is collections.Counter and not is_mapping:
            for key in other:
                self[key] += 1
        else:
            for key, value in other.items() if is_mapping else other:
                self._enter(key, value)
        if named:
            self.update(named)

    def _enter(self, key: Any, value: Any) -> None:
        self[key] = self[key] + value if self._type is collections.Counter else value

    def copy(self) -> Dict:
        return Dict(list(self._entries), self._type, self.default_factory)

    def keys(self) -> View:
        return View(self, 0)

    def values(self) -> View:
        return View(self, 1)

    def items(self) -> View:
        return View(self, None)

    def total(self) -> Any:
        return sum(self._counts().values())

    def most_common(self, n: int | None = None) -> list[Any]:
        ranked = sorted(self._counts().items(), key=operator.itemgetter(1), reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def _counts(self) -> Dict:
        if self._type is not collections.Counter:
            raise Refusal("only a Counter has this method")
        return self


@dataclass(frozen=True, eq=False)
class View(StandIn):
    """The keys of a dict for part 0, its values for 1, or its items."""

    _dict: Dict
    _part: int | None

    @classmethod
    def describe(cls, record: Record) -> str:
        return "a view of a dict"

    def __iter__(self) -> Any:
        return _rounds(self._dict._entries, self._part)

    def __len__(self) -> int:
        return len(self._dict)

    def __contains__(self, value: Any) -> bool:
        return value in self._dict if self._part == 0 else any(x == value for x in self)

    def __eq__(self, other: Any) -> Any:
        raise Refusal("make a set or a list of this view to compare it")


@intrinsic
def _set_rounds(cx: Context, held: Value) -> Rounds:
    found = sequences.held(cx, held)
    if cx.is_known(tuple(found)) if isinstance(found, tuple | list) else False:
        return iteration.rounds(cx, tuple({key for key, _ in found}))  # type: ignore[union-attr]
    return replace(entries.rounds(cx, held, 0), is_ordered=False)


@intrinsic
def _unordered(cx: Context, items: Value) -> Value:
    """Items that go into a set, where their order does not matter."""
    return cx.new_list(iteration.gather(cx, items, in_any_order=True))


@dataclass(frozen=True, eq=False)
class Set(_Hashed):
    @classmethod
    def lift(cls, value: Any, like: Record | None) -> Record | None:
        if type(value) not in _SETS:
            return None
        return Record(cls, {"_entries": [(key, None) for key in value], "_type": type(value)})

    def __iter__(self) -> Any:
        return _set_rounds(self._entries)

    def add(self, key: Any, /) -> None:
        _store(self._entries, key, None)

    def discard(self, key: Any, /) -> None:
        _remove(self._entries, key)

    def remove(self, key: Any, /) -> None:
        if key not in self:
            raise KeyError("the value is not in the set")
        self.discard(key)

    def copy(self) -> Set:
        return Set(list(self._entries), self._type)

    def update(self, *others: Any) -> None:
        for other in others:
            for key in _unordered(other):
                self.add(key)

    def _keeping(self, other: Any, is_in: bool) -> Set:
        other = other if isinstance(other, _SETS) else new_set(other)
        return Set([entry for entry in self._entries if (entry[0] in other) == is_in], self._type)

    def union(self, *others: Any) -> Set:
        result = self.copy()
        result.update(*others)
        return result

    def intersection(self, other: Any, /) -> Set:
        return self._keeping(other, True)

    def difference(self, other: Any, /) -> Set:
        return self._keeping(other, False)

    def symmetric_difference(self, other: Any, /) -> Set:
        theirs = new_set(other).difference(self)
        return Set(self.difference(other)._entries + theirs._entries, self._type)

    def isdisjoint(self, other: Any, /) -> bool:
        return not any(key in self for key in other)

    def issubset(self, other: Any, /) -> bool:
        return not self.difference(other)._entries

    def issuperset(self, other: Any, /) -> bool:
        return all(key in self for key in other)

    def _become(self, result: Set) -> Set:
        if self._type is frozenset:
            return result
        self.clear()
        self._entries.extend(result._entries)
        return self

    def __or__(self, other: Any) -> Any:
        return self.union(other) if isinstance(other, _SETS) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if isinstance(other, _SETS) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if isinstance(other, _SETS) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if isinstance(other, _SETS) else NotImplemented

    def __ior__(self, other: Any) -> Set:
        return self._become(self | other)

    def __iand__(self, other: Any) -> Set:
        return self._become(self & other)

    def __isub__(self, other: Any) -> Set:
        return self._become(self - other)

    def __ixor__(self, other: Any) -> Set:
        return self._become(self ^ other)

    def __le__(self, other: Any) -> Any:
        return self.issubset(other) if isinstance(other, _SETS) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self <= other and len(self) < len(other)

    def __ge__(self, other: Any) -> Any:
        return self.issuperset(other) if isinstance(other, _SETS) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return self >= other and len(self) > len(other)

    def __eq__(self, other: Any) -> Any:
        return self <= other and self >= other if isinstance(other, _SETS) else NotImplemented


def new_dict(kind: type, factory: Any, items: Any = (), /, **named: Any) -> Dict:
    result = Dict([], kind, factory)
    result.update(items, **named)
    return result


def new_set(items: Any = (), kind: type = set, /) -> Set:
    result = Set([], kind)
    result.update(items)
    return result


def _from_keys(keys: Any, value: Any = None, /) -> Dict:
    return new_dict(dict, None, [(key, value) for key in keys])


def _dict_maker(kind: type) -> Callable[..., Value]:
    def make(cx: Context, /, *given: Value, **named: Value) -> Value:
        # A generator is run here, since the loop that fills the dict cannot take one.
        listed = [cx.call(list, [x], {}) if iteration.is_iterator(x) else x for x in given]
        if kind is not collections.defaultdict or not given:
            listed.insert(0, None)
        return cx.call(new_dict, [kind, *listed], named)

    return make


def _frozen_set(cx: Context, items: Value = (), /) -> Value:
    listed = cx.call(_unordered, [items], {})
    if cx.is_known(listed):
        return frozenset(cx.load(listed))
    return cx.call(new_set, [listed, frozenset], {})


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    **{kind: _dict_maker(kind) for kind in _DICTS},
    dict.fromkeys: written(_from_keys),
    set: lambda cx, items=(), /: cx.call(new_set, [cx.call(_unordered, [items], {})], {}),
    frozenset: _frozen_set,
}
