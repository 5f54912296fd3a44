"""Finds the function to compile in a Python file."""

import contextlib
import importlib.util
import linecache
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from scytale.frontends.position import Position
from scytale.frontends.python.entry import Entry
from scytale.frontends.python.model.refusal import report
from scytale.frontends.python.source.bounds import Bounded
from scytale.frontends.source import Source
from scytale.support.errors import (
    CompileError,
    ScytaleError,
    abridge,
    from_signal_handler,
    reporting,
)

# Not __main__, so that what the file does as a script is left out.
_MODULE_NAME = "__scytale_source__"


def read(path: Path, entry: str | None) -> Source:
    """Runs the file, as importing it would, and lowers its entry."""
    with _importable_beside(path), contextlib.redirect_stdout(sys.stderr):
        names = _execute(path)
        name = _choose_entry(path, names, entry)
        chosen = names[name]
        if not isinstance(chosen, Entry):
            chosen = Entry(chosen, None, {}, unchecked=False)
        return chosen.lower(name).source


@contextlib.contextmanager
def _importable_beside(path: Path) -> Iterator[None]:
    search_path, arguments = sys.path[:], sys.argv
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    sys.argv = [str(path)]
    try:
        yield
    finally:
        sys.path[:], sys.argv = search_path, arguments
        sys.modules.pop(_MODULE_NAME, None)


def _execute(path: Path) -> dict[str, Any]:
    with reporting(path):
        data = path.read_bytes()
    name = str(path)
    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = name
    try:
        code = compile(data, name, "exec", dont_inherit=True)
        lines = [f"{line}\n" for line in importlib.util.decode_source(data).split("\n")]
        linecache.cache[name] = (len(data), None, lines, name)
        exec(code, vars(module))
    except (CompileError, KeyboardInterrupt):
        raise
    except (Exception, SystemExit) as error:
        if from_signal_handler(error):
            raise
        raise CompileError(_describe(error, name)) from None
    return vars(module)


def _describe(error: BaseException, name: str) -> str:
    """Points at the file's last line on the way to an exception."""
    if isinstance(error, SyntaxError):
        return f"{error.filename or name}:{error.lineno or 1}: error: {error.msg}"
    frames = [x for x in traceback.extract_tb(error.__traceback__) if x.filename == name]
    message = abridge(f"{type(error).__name__}: {error}", 400)
    if not frames:
        return f"{name}: error: {message}"
    return report(Position(name, frames[-1].lineno or 1, 1), "error", message)


def _choose_entry(path: Path, names: dict[str, Any], entry: str | None) -> str:
    functions = {name: x for name, x in names.items() if isinstance(x, Bounded | FunctionType)}
    own = [name for name, x in functions.items() if x.__module__ == _MODULE_NAME]
    decorated = [name for name, x in functions.items() if isinstance(x, Entry)]
    public = [name for name in own if not name.startswith("_")]
    listed = [name for name in decorated if name in own] or decorated or public
    # A function with two names is still one.
    candidates = list({id(functions[name]): name for name in reversed(listed)}.values())[::-1]
    if entry is not None:
        if entry in functions:
            return entry
        problem = f"there is no function named {entry!r}"
    elif len(candidates) == 1:
        return candidates[0]
    elif "main" in candidates:
        return "main"
    else:
        problem = "choose the entry with --entry" if candidates else "there is no function here"
    choices = f"; the candidates are {abridge(', '.join(candidates), 400)}" if candidates else ""
    raise ScytaleError(f"{path}: {problem}{choices}")
