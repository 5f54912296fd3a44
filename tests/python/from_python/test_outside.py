"""A decorated function notices any change in what it reads."""

import importlib
import runpy
import sys

import pytest

from scytale import CompileError
from scytale.frontends.python import lowering

TEMPLATE = """\
import array, collections, ctypes, dataclasses, enum, functools, threading, types
import numpy as np
from scytale import *
from scytale import U4

class Series:
    \"\"\"As pandas's: an array behind an interface, whose slices are new objects.\"\"\"
    def __init__(self, values): self._values = np.array(values)
    def __array__(self, dtype=None, copy=None): return self._values.astype(dtype or int)
    def __len__(self): return len(self._values)
    def __getitem__(self, key):
        return Series(self._values[key]) if isinstance(key, slice) else int(self._values[key])
    def __setitem__(self, key, value): self._values[key] = value
    @property
    def doubled(self): return Series(2 * self._values)

{setup}

@compile
def f(x: Secret[U4]):
    return U16(x) + U16({read})

def change():
    global W, helper
    {change}
"""

# What is set up, what the function reads of it, and a change that alters that.
CASES = {
    "series": ("W = Series([1, 2])", "np.array(W, dtype=I16) @ [10, 1]", "W[0] = 5"),
    "series slice": ("W = Series([1, 2])", "sum(W[1:])", "W[1] = 5"),
    "series property": ("W = Series([1, 2])", "np.array(W.doubled)[x & 1]", "W[1] = 5"),
    "series in a list": ("W = [Series([1, 2])]", "np.array(W)[0, 1]", "W[0][1] = 5"),
    "array.array": ("W = array.array('h', [1, 2])", "W[1]", "W[1] = 5"),
    "deque": ("W = collections.deque([1, 2])", "sum(v for v in W)", "W.append(5)"),
    "memoryview": ("W = memoryview(bytearray(2))", "list(W)[x & 1]", "W[1] = 5"),
    "ctypes": ("W = (ctypes.c_int * 2)()", "np.array(W)[1]", "W[1] = 5"),
    "truth": ("W = collections.deque()", "1 if W else 2", "W.append(0)"),
    "shape": ("W = collections.deque([1])", "np.roll(U4([x, 2, 3]), W)[0]", "W[0] = 2"),
    "attribute": ("W = types.SimpleNamespace(a=types.SimpleNamespace(b=1))", "W.a.b", "W.a.b = 5"),
    "class attribute": ("class W: a = 1", "W.a", "W.a = 5"),
    "unpicklable": (
        "W = Series([1]); W.lock = threading.Lock()",
        "np.array(W)[0]",
        "W[0] = 5",
    ),
    "state behind an object": (
        "K = [1]\nclass T:\n    def __getitem__(self, i): return K[i]\nW = T()",
        "W[0]",
        "K[0] = 5",
    ),
    "state behind a tuple": (
        "K = [1]\nclass T(tuple):\n    def scale(self): return K[0]\nW = T()",
        "W.scale()",
        "K[0] = 5",
    ),
    "callback": ("W = 1\ndef helper(i): return i + W", "np.fromfunction(helper, (1,))[0]", "W = 5"),
    "dict": ("W = {'a': {'b': [1]}}", "W['a']['b'][0]", "W['a']['b'][0] = 5"),
    "dict view": ("D = {1: 1}; W = D.values()", "sum(W)", "D[1] = 5"),
    "mapping": ("D = {1: 1}; W = types.MappingProxyType(D)", "W[1]", "D[1] = 5"),
    "deep list": (
        "W = eval('[' * 20 + '1' + ']' * 20)",
        "np.sum(W)",
        "eval('W' + '[0]' * 19)[0] = 5",
    ),
    "set": ("W = {2}", "x in W", "W.add(1)"),
    "type of an item": ("W = [U16(255)]", "W[0] + 1", "W[0] = U8(255)"),
    "objects in an array": ("W = np.array([2**70], dtype=object)", "W[0] % 7", "W[0] += 1"),
    "odd width": ("W = U4([1, 2])", "W[x & 1]", "W[1] = 5"),
    "large array": ("W = np.zeros((1000, 1000), dtype=I64).T", "W[700, 3]", "W[700, 3] = 5"),
    "closure": (
        "def make(k):\n    return lambda: k\nhelper = make(1)",
        "helper()",
        "helper.__closure__[0].cell_contents = 5",
    ),
    "default": ("def helper(k=[1]): return k[0]", "helper()", "helper.__defaults__[0][0] = 5"),
    "defaults": ("def helper(k=1): return k", "helper()", "helper.__defaults__ = (5,)"),
    "keyword": ("def helper(*, k=1): return k", "helper()", "helper.__kwdefaults__['k'] = 5"),
    "helper": ("def helper(): return 1\ndef other(): return 5", "helper()", "helper = other"),
    "code": (
        "def helper(): return 1\ndef other(): return 5",
        "helper()",
        "helper.__code__ = other.__code__",
    ),
    "partial": ("W = [1]; helper = functools.partial(max, W)", "helper()", "W[0] = 5"),
    "module": ("W = types.ModuleType('w'); W.k = 1", "W.k", "W.k = 5"),
    "shadowed builtin": ("", "max(1, 5)", "globals()['max'] = min"),
    "file": (
        "W = __file__ + '.txt'; np.savetxt(W, [1, 1])",
        "np.loadtxt(W)[0]",
        "np.savetxt(W, [5, 5])",
    ),
}


@pytest.fixture
def lowerings(monkeypatch):
    done, lower = [], lowering.lower
    monkeypatch.setattr(lowering, "lower", lambda *a, **k: done.append(1) or lower(*a, **k))
    return done


def load(tmp_path, setup, read, change):
    (tmp_path / "reads.py").write_text(TEMPLATE.format(setup=setup, read=read, change=change))
    importlib.invalidate_caches()
    return importlib.import_module("reads")


@pytest.fixture(autouse=True)
def _importable(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    for name in ("reads", "edited"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("case", CASES)
def test_a_change_is_noticed(case, tmp_path, lowerings):
    module = load(tmp_path, *CASES[case])
    before = module.f.simulate(1)
    assert before == module.f.simulate(1) == module.f.original(1)
    assert len(lowerings) == 1
    module.change()
    assert module.f.simulate(1) == module.f.original(1) != before
    assert len(lowerings) == 2


def test_what_is_not_read_may_change(tmp_path, lowerings):
    module = load(tmp_path, "W = types.SimpleNamespace(k=1, calls=0)", "W.k", "W.calls += 1")
    assert module.f.simulate(1) == 2
    module.change()
    assert (module.f.simulate(1), len(lowerings)) == (2, 1)


def test_a_read_that_failed_is_made_again(tmp_path):
    module = load(tmp_path, "W = collections.deque()", "W[0] if x else 0", "W.append(5)")
    assert module.f.simulate(0) == 0
    module.change()
    assert module.f.simulate(1) == 6


def test_an_edited_module(tmp_path):
    path, main = tmp_path / "edited.py", tmp_path / "main.py"
    main.write_text(
        "import edited\nfrom scytale import *\n"
        "@compile\ndef f(x: Secret[U8]):\n    return edited.helper(x)\n"
    )
    path.write_text("def helper(x):\n    return x + 1\n")
    f = runpy.run_path(str(main))["f"]

    path.write_text("def helper(x):\n    return x + 20\n")
    with pytest.raises(CompileError, match="the source of helper has changed since"):
        f.simulate(1)
    importlib.reload(sys.modules["edited"])
    assert f.simulate(1) == f.original(1) == 21

    path.write_text("def helper(x):\n    return x + 100\n")
    assert f.simulate(1) == f.original(1) == 21
    importlib.reload(sys.modules["edited"])
    assert f.simulate(1) == f.original(1) == 101
