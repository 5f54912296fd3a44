"""decrypt a ciphertext file"""

import argparse
from pathlib import Path

from scytale.batch_file import BatchFile, load_ciphertexts
from scytale.cli.parser import Parser, add_printing_options, format_results
from scytale.keys import ClientKey


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a file from eval or encrypt")
    parser.add_argument("--key", metavar="FILE", type=Path, required=True, help="a client key")
    add_printing_options(parser)


def execute(_: Parser, given: argparse.Namespace) -> None:
    contents = load_ciphertexts(given.file)
    key = ClientKey.load(given.key)
    for row in contents if isinstance(contents, BatchFile) else [contents]:
        print(
            format_results(key.decrypt_to_lists(row, unsigned=given.unsigned), as_json=given.json)
        )
