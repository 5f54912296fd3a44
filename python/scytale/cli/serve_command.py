"""serve programs over HTTP, with a page that calls them from a browser"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from scytale import _runtime
from scytale.cli.parser import Parser, integer_between, named_values
from scytale.cli.seconds import positive_seconds
from scytale.client.protocol import is_loopback, read_token
from scytale.server.program import Program
from scytale.serving.programs import ServedProgram
from scytale.serving.settings import MEGABYTE, Access, Limits, default_key_folder
from scytale.support import files
from scytale.support.errors import InputError, abridge, reporting
from scytale.support.parts import require_extra
from scytale.values.signature import Signature

_ORIGIN = re.compile(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?/?")
_SHORTEST_GOOD_TOKEN = 16


def add_arguments(parser: Parser) -> None:
    add, access, limits = parser.add_argument, Access(), Limits()
    add("files", metavar="FILE", type=Path, nargs="+", help="program files, served by their stems")
    add(
        "--arg",
        metavar="[PROGRAM:]ARG=VALUE",
        action="append",
        default=[],
        help="a public argument, of each program that has it; it never leaves the server",
    )
    add("--sanitize", action="store_true", help="bootstrap every result, as eval does")

    add = parser.add_argument_group("access").add_argument
    add("--host", default=access.host, help="default: %(default)s; beyond loopback, give a token")
    add(
        "--port",
        type=integer_between(0, 65535),
        default=access.port,
        help="default: %(default)s; 0 is any free one",
    )
    add("--token-file", metavar="FILE", type=Path, help="holds the token that clients must send")
    add("--tls-cert", metavar="FILE", type=Path, help="serve HTTPS, with this certificate in PEM")
    add("--tls-key", metavar="FILE", type=Path, help="its private key, if that is apart")
    add(
        "--allow-origin",
        metavar="ORIGIN",
        type=_origin,
        action="append",
        default=[],
        help="another site whose pages may call, such as https://app.example; may be repeated",
    )

    add = parser.add_argument_group("limits").add_argument
    add(
        "--key-dir",
        metavar="DIR",
        type=Path,
        default=default_key_folder(),
        help="where clients' server keys are kept; default: %(default)s",
    )
    for flag, default, meaning in (
        ("--key-disk-mb", limits.key_disk // MEGABYTE, "the disk that keys may fill"),
        ("--memory-mb", limits.memory // MEGABYTE, "the memory that the whole server may use"),
        ("--call-mb", limits.call_bytes // MEGABYTE, "the size of a call's encrypted arguments"),
        ("--queue", limits.queue, "the calls that may be waiting or running"),
        ("--threads", limits.threads, "the threads that compute, for all calls together"),
    ):
        kind = integer_between(1, 1024 if flag == "--threads" else 999_999_999)
        add(flag, metavar="N", type=kind, default=default, help=f"{meaning}; default: {default}")
    add(
        "--deadline",
        metavar="SECONDS",
        type=positive_seconds,
        default=limits.deadline,
        help="the longest that a call may wait and run; default: %(default)s",
    )


def execute(parser: Parser, given: argparse.Namespace) -> None:
    require_extra("serve", "serving", "aiohttp", "prometheus_client")
    import asyncio

    from scytale.serving import listener
    from scytale.serving.api import Api

    access = _access(parser, given)
    programs = _load_programs(parser, given.files, given.arg)

    def announce(url: str) -> None:
        names = ", ".join(program.name for program in programs)
        print(f"Serving {names} at {url}", flush=True)

    api = Api(programs, access, _limits(given), given.key_dir, sanitize=given.sanitize)
    asyncio.run(listener.serve(api, access, announce))


def _origin(text: str) -> str:
    """As a browser spells it."""
    if not (found := _ORIGIN.fullmatch(text.lower())):
        raise argparse.ArgumentTypeError(
            f"expected a scheme, a host and perhaps a port, not {abridge(text)!r}"
        )
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{port.removesuffix(':443' if scheme == 'https' else ':80')}"


def _access(parser: Parser, given: argparse.Namespace) -> Access:
    if given.tls_key and not given.tls_cert:
        parser.error("--tls-key needs --tls-cert")
    token = given.token_file and read_token(given.token_file)
    if not is_loopback(given.host):
        if not token:
            raise InputError(
                f"{given.host!r} is beyond loopback, so clients must send a token: add --token-file"
            )
        if len(token) < _SHORTEST_GOOD_TOKEN:
            files.warn(given.token_file, "so short a token can be guessed")
        if not given.tls_cert:
            files.warn("scytale", "with no --tls-cert, the network can read the token")
    origins = frozenset(given.allow_origin)
    return Access(given.host.strip("[]"), given.port, token, origins, given.tls_cert, given.tls_key)


def _limits(given: argparse.Namespace) -> Limits:
    return Limits(
        threads=given.threads,
        memory=given.memory_mb * MEGABYTE,
        key_disk=given.key_disk_mb * MEGABYTE,
        queue=given.queue,
        call_bytes=given.call_mb * MEGABYTE,
        deadline=given.deadline,
    )


def _load_programs(
    parser: Parser, paths: Sequence[Path], assignments: Sequence[str]
) -> list[ServedProgram]:
    programs: dict[str, Program] = {}
    for path in paths:
        if path.stem in programs:
            raise InputError(f"two programs would be called {path.stem!r}; rename {path}")
        programs[path.stem] = Program.load(path)
        try:
            _runtime.check_security(programs[path.stem].parameters)
        except _runtime.Error:
            files.warn(path, "its parameter set is weak, so every client will refuse it")

    shares = _share_out(parser, programs, assignments)
    served = []
    for name, program in programs.items():
        with reporting(name):
            values = named_values(parser, program.signature, shares[name])
            served.append(ServedProgram(name, program, values))
    return served


def _share_out(
    parser: Parser, programs: dict[str, Program], assignments: Sequence[str]
) -> dict[str, list[str]]:
    """Each program's `ARG=VALUE`s. One that names the program outranks one that does not."""
    chosen: dict[tuple[str, bool], dict[str, str]] = {}
    for text in assignments:
        target, equals, value = text.partition("=")
        if not target or not equals:
            parser.error(f"--arg expects ARG=VALUE, not {abridge(text)!r}")
        scope, _, argument = target.rpartition(":")
        takers = [
            name
            for name, program in programs.items()
            if scope in ("", name) and _is_public(program.signature, argument)
        ]
        if not takers:
            raise InputError(f"no program has the public argument {abridge(target)!r}")
        for name in takers:
            if argument in chosen.setdefault((name, bool(scope)), {}):
                raise InputError(f"{abridge(target)} is given twice")
            chosen[name, bool(scope)][argument] = f"{argument}={value}"
    return {
        name: list((chosen.get((name, False), {}) | chosen.get((name, True), {})).values())
        for name in programs
    }


def _is_public(signature: Signature, argument: str) -> bool:
    try:
        return not signature.find(argument)[0].secret
    except InputError:
        return False
