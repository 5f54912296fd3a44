"""call a program that `scytale serve` offers"""

import argparse
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from scytale.cli.parser import Parser, add_printing_options, positional_values
from scytale.cli.rows import Failures, print_rows
from scytale.cli.seconds import positive_seconds
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.interface import Named
from scytale.client.keys import ClientKey
from scytale.client.protocol import read_token
from scytale.support.errors import CheckError
from scytale.values.inputs import read_pieces
from scytale.values.signature import Results


def add_arguments(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL", help="the server, such as http://127.0.0.1:8700")
    parser.add_argument("program", metavar="PROGRAM", help="its file's name, less the extension")
    parser.add_argument(
        "values",
        metavar="VALUE",
        nargs="*",
        default=[],
        help="one for each secret argument, or @FILE (@- is stdin)",
    )
    parser.add_argument(
        "--keys",
        metavar="DIR",
        type=Path,
        required=True,
        help="what keygen wrote; only the server key is sent, and only once",
    )
    parser.add_argument(
        "--inputs",
        metavar="FILE",
        type=Path,
        help="the secret arguments, a row for each call, as JSON Lines or CSV; - is stdin",
    )
    parser.add_argument(
        "--token-file",
        metavar="FILE",
        type=Path,
        help="the server's token; default: $SCYTALE_TOKEN",
    )
    parser.add_argument(
        "--ca-file",
        metavar="FILE",
        type=Path,
        help="certificates to trust in place of the system's",
    )
    parser.add_argument(
        "--deadline",
        metavar="SECONDS",
        type=positive_seconds,
        help="give up on a call after so long",
    )
    add_printing_options(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    from scytale.client.connection import Connection  # slow to import

    if given.values and given.inputs:
        parser.error("give only one of values and --inputs")
    key, server_key = ClientKey.load(given.keys / "client.key"), given.keys / "server.key"

    def decrypt(results: Ciphertexts) -> Results | CheckError:
        try:
            return key.decrypt_to_lists(results, unsigned=given.unsigned)
        except CheckError as error:
            return error

    server = Connection(
        given.url,
        key,
        server_key=server_key if server_key.exists() else None,
        token=given.token_file and read_token(given.token_file),
        ca_file=given.ca_file,
        deadline=given.deadline,
    )
    with server, ExitStack() as stack:
        interface = server.interface(given.program)
        secrets = interface.signature.secrets()
        calls: Iterable[Named]
        if given.inputs:
            calls = stack.enter_context(read_pieces(given.inputs, secrets))
        else:
            calls = [secrets.name_values(positional_values(secrets, given.values), {})]
        encrypted = (interface.encrypt_named(key, call) for call in calls)
        rows = map(decrypt, server.evaluate_calls(given.program, encrypted))
        failures = Failures(is_batch=given.inputs is not None)
        print_rows(failures.watch(rows), as_json=given.json)
    failures.check()
