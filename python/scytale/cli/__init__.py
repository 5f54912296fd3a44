"""The `scytale` command."""

import functools
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NoReturn

from scytale.cli.parser import Parser
from scytale.cli.rows import one_line
from scytale.support.errors import CompileError, ScytaleError
from scytale.support.parts import MissingPartError, import_part
from scytale.support.version import __version__

# Each is imported only when it is needed, since the client's wheel has only some.
_COMMANDS = {
    "compile": "cli.compile_command",
    "run": "cli.run_command",
    "info": "cli.info_command",
    "keygen": "cli.keygen_command",
    "encrypt": "cli.encrypt_command",
    "eval": "cli.eval_command",
    "decrypt": "cli.decrypt_command",
    "serve": "cli.serve_command",
    "call": "cli.call_command",
    "params": "cli.params_command",
    "audit": "cli.audit_command",
    "include-dir": "cli.include_command",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 1 for an error, 2 for a wrong call, 130 when interrupted."""
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    sys.unraisablehook = _interrupt_again
    warnings.showwarning = _show_warning
    try:
        _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except CompileError as error:
        return _fail(str(error))
    except BrokenPipeError:
        return _fail("")
    except ScytaleError as error:
        return _fail(f"scytale: error: {error}")
    except OSError as error:
        return _fail(f"scytale: error: {error.filename or 'stdout'}: {error.strerror}")
    except MemoryError:
        return _fail("scytale: error: out of memory")
    except KeyboardInterrupt:
        return _fail("scytale: interrupted", status=130)
    except Exception as error:
        return _fail(f"scytale: error: this is a bug in Scytale: {error!r}")
    return 0


def _dispatch(arguments: list[str]) -> None:
    parser = Parser("scytale", "Compiles programs to run on encrypted data.")
    parser.add_argument("--version", action="version", version=f"scytale {__version__}")
    name = parser.choose("command", _summaries(), _COMMANDS, arguments)

    command = import_part(_COMMANDS[name], f"`scytale {name}`")
    if name == "params":
        command.dispatch(arguments[1:])
        return
    parser = Parser(f"scytale {name}", command.__doc__)
    command.add_arguments(parser)
    command.execute(parser, parser.parse(arguments[1:]))


def _summaries() -> Iterator[str]:
    for name, module in _COMMANDS.items():
        with suppress(MissingPartError):
            yield f"{name:12}{import_part(module, name).__doc__}"


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    _warn_once(str(message))


@functools.cache
def _warn_once(message: str) -> None:
    print(f"scytale: warning: {one_line(message)}", file=sys.stderr)


def _terminate(number: int, _frame: object) -> NoReturn:
    """Unwinds, so that tools are stopped and temporary files removed."""
    sys.exit(128 + number)


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finalizer, even if it is Ctrl-C's."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    else:
        sys.__unraisablehook__(unraisable)


def _fail(message: str, status: int = 1) -> int:
    if message:
        print(message, file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again on exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status
