"""Which functions and methods can be run once, when compiling, in place of each call."""

import collections
import datetime
import decimal
import enum
import fractions
import itertools
import re
import struct
import types
from typing import Any

import numpy as np

from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import OddWidth
from scytale.values.fixed import FixedNumber, FixedType

_BUILTINS = (
    *(ascii, bin, bytes, callable, chr, complex, float, format, hex, issubclass, oct, ord),
    *(repr, round, slice, str, str.maketrans, bytes.maketrans),
)
PACKAGES = (
    *("base64", "binascii", "calendar", "cmath", "colorsys", "datetime", "decimal", "fractions"),
    *("hashlib", "ipaddress", "itertools", "math", "operator", "re", "statistics", "string"),
    *("struct", "textwrap", "unicodedata", "zlib", "blake2", "sha3", "pydecimal"),
)
_NUMPY_MODULES = (
    *("numpy.linalg", "numpy.fft", "numpy.polynomial"),
    *("scipy.special", "scipy.stats", "scipy.interpolate", "scipy.signal", "scipy.linalg"),
)
_FUNCTIONS = {
    "bisect": ("bisect", "bisect_left", "bisect_right"),
    "heapq": ("nlargest", "nsmallest"),
    "json": ("dumps", "loads"),
}
# These read the clock, never end, or change something.
_IMPURE_NAMES = (
    *(
        "now",
        "today",
        "utcnow",
        "rvs",
        "cycle",
        "repeat",
        "setitem",
        "delitem",
        "setcontext",
        "setfirstweekday",
    ),
    *("pack_into", "update", "purge", "iadd", "iconcat", "imul"),
)
_IMPURE_NUMPY = (np.empty, np.empty_like, np.ndarray, np.load, np.save, np.seterr)

IMMUTABLE = (
    *(int, float, complex, str, bytes, tuple, range, frozenset, np.generic, np.ndarray, OddWidth),
    FixedNumber,
    *(datetime.date, datetime.timedelta, datetime.time, decimal.Decimal, fractions.Fraction),
    *(re.Pattern, re.Match, struct.Struct, types.MappingProxyType, enum.Enum),
)
CONTAINERS = (list, dict, set, bytearray, collections.deque)
_CHANGING_METHODS = (
    *("add", "append", "appendleft", "clear", "discard", "extend", "extendleft", "insert"),
    *("move_to_end", "pop", "popitem", "popleft", "remove", "reverse", "rotate", "setdefault"),
    *("sort", "subtract", "__setitem__", "__delitem__"),
)
_PANDAS_READERS = (
    *("to_numpy", "to_list", "tolist", "to_dict", "items", "keys", "get", "astype", "unique"),
    *("sum", "min", "max", "mean", "median", "std", "round", "count", "nunique"),
)


def changes_container(method: str) -> bool:
    return method in _CHANGING_METHODS or method.endswith("update")


def is_pure(callee: Any) -> bool:
    name, owner = getattr(callee, "__name__", ""), getattr(callee, "__self__", None)
    if callee in _BUILTINS or isinstance(callee, np.ufunc):
        return True
    if vars(np).get(name) is callee:
        return callee not in _IMPURE_NUMPY
    if name in _IMPURE_NAMES or callee is itertools.count:
        return False
    if isinstance(owner, FixedType):
        return True
    # A method belongs where its class does.
    owner = getattr(callee, "__objclass__", owner)
    if owner is not None and not isinstance(owner, types.ModuleType):
        cls = owner if isinstance(owner, type) else type(owner)
        if classes.package_of(cls) == "pandas":
            return name in _PANDAS_READERS
        if not classes.is_users(cls) and issubclass(cls, IMMUTABLE):
            return not issubclass(cls, np.ndarray)
        callee = cls
    package = classes.package_of(callee).lstrip("_")
    is_numpy = str(getattr(callee, "__module__", "")).startswith(_NUMPY_MODULES)
    return is_numpy or package in PACKAGES or name in _FUNCTIONS.get(package, ())
