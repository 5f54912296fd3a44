"""encrypt secret arguments, all or some"""

import argparse
from pathlib import Path

from scytale import files
from scytale.cli.parser import Parser, add_ciphertext_output, named_values, positional_values
from scytale.errors import ScytaleError
from scytale.inputs import read_calls
from scytale.interface import Interface, Named
from scytale.keys import ClientKey, PublicKey
from scytale.signature import Signature


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a program or a signature file")
    parser.add_argument(
        "values",
        metavar="VALUE",
        nargs="*",
        default=[],
        help="one for each secret argument: an integer or a nested JSON list",
    )
    parser.add_argument(
        "--key", metavar="FILE", type=Path, required=True, help="a client key or a public key"
    )
    parser.add_argument(
        "--arg",
        metavar="ARG=VALUE",
        action="append",
        default=[],
        help="a secret argument, or a piece of one such as 'bids[3]=41'; may be repeated",
    )
    parser.add_argument(
        "--inputs",
        metavar="FILE",
        type=Path,
        help="the secret arguments as one row of JSON Lines or CSV; - is stdin",
    )
    parser.add_argument(
        "--selectors",
        action="store_true",
        help="send a selector for each bit: a far larger file, and no bootstraps for it",
    )
    add_ciphertext_output(parser)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    if sum(map(bool, (given.values, given.arg, given.inputs))) > 1:
        parser.error("give only one of values, --arg and --inputs")
    parser.refuse_overwrite(given.output, given.file, given.inputs)
    with files.output(given.output) as write:
        interface = Interface.load(given.file)
        values = _read_values(parser, interface.signature, given)
        is_public = files.kind_of(given.key) == "public key"
        key = PublicKey.load(given.key) if is_public else ClientKey.load(given.key)
        write(interface.encrypt_named(key, values, selectors=given.selectors).to_bytes())


def _read_values(parser: Parser, signature: Signature, given: argparse.Namespace) -> Named:
    if given.arg:
        return named_values(parser, signature, given.arg)
    secrets = signature.secrets()
    if not given.inputs:
        return secrets.name_values(positional_values(secrets, given.values), {})
    calls = read_calls(given.inputs, secrets)
    if len(calls) > 1:
        raise ScytaleError(f"{given.inputs}: a ciphertext file holds one row, not {len(calls)}")
    return secrets.name_values(calls[0], {})
