"""decrypt a ciphertext file"""

import argparse
from pathlib import Path

from scytale.ciphertexts import Ciphertexts
from scytale.cli.parser import Parser, add_printing_options, format_results
from scytale.keys import ClientKey


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a file from eval or encrypt")
    parser.add_argument("--key", metavar="FILE", type=Path, required=True, help="a client key")
    add_printing_options(parser)


def execute(_: Parser, given: argparse.Namespace) -> None:
    ciphertexts = Ciphertexts.load(given.file)
    values = ClientKey.load(given.key).decrypt_to_lists(ciphertexts, unsigned=given.unsigned)
    print(format_results(values, as_json=given.json))
