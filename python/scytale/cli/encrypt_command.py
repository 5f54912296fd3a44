"""encrypt secret arguments, all or some"""

import argparse
from collections.abc import Iterable
from contextlib import ExitStack

from scytale.cli.parser import Parser, add_digits_option, named_values, positional_values
from scytale.client.batch_file import batch_contents
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.interface import Form, Interface, Named
from scytale.client.keys import ClientKey, PublicKey
from scytale.support import files
from scytale.values.inputs import read_pieces


def add_arguments(parser: Parser) -> None:
    parser.add_path("file", "a program or a signature file")
    meaning = "one for each secret argument: a number, JSON, or @FILE (@- is stdin)"
    parser.add_text("values", "VALUE", meaning, nargs="*", default=[])
    parser.add_path("--key", "a client key or a public key", required=True)
    parser.add_repeated(
        "--arg", "ARG=VALUE", "a secret argument, or a piece of one such as 'bids[3]=@bid.json'"
    )
    parser.add_path(
        "--inputs",
        "secret arguments or pieces, a row for each call, as JSON Lines or CSV; - is stdin",
    )
    add_digits_option(parser)
    parser.add_switch(
        "--selectors", "send a selector for each bit: a far larger file, which needs no expansion"
    )
    parser.add_path("-o --output", "the ciphertext file to write", required=True)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    if sum(map(bool, (given.values, given.arg, given.inputs))) > 1:
        parser.error("give only one of values, --arg and --inputs")
    if given.digits and given.selectors:
        parser.error("give only one of --digits and --selectors")
    form: Form = "digits" if given.digits else "selectors" if given.selectors else "fresh"
    parser.refuse_overwrite(given.output, given.file, given.inputs)
    with ExitStack() as stack:
        write = stack.enter_context(files.output(given.output))
        interface = Interface.load(given.file)
        secrets, length = interface.signature.secrets(), 1
        calls: Iterable[Named]
        if given.inputs:
            calls = inputs = stack.enter_context(read_pieces(given.inputs, secrets))
            length = len(inputs)
        elif given.arg:
            calls = [named_values(parser, interface.signature, given.arg)]
        else:
            calls = [secrets.name_values(positional_values(secrets, given.values), {})]

        is_public = files.kind_of(given.key) == "public key"
        key = PublicKey.load(given.key) if is_public else ClientKey.load(given.key)
        rows = (interface.encrypt_named(key, call, form=form) for call in calls)
        write(batch_contents(rows, length) if length > 1 else map(Ciphertexts.to_bytes, rows))
