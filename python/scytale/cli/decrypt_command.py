"""decrypt a ciphertext file"""

import argparse

from scytale.cli.parser import Parser, add_printing_options
from scytale.cli.rows import Failures, print_rows
from scytale.client.batch_file import BatchFile, load_ciphertexts
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.keys import ClientKey
from scytale.support.errors import CheckError
from scytale.values.signature import Results


def add_arguments(parser: Parser) -> None:
    parser.add_path("file", "a file from eval or encrypt")
    parser.add_path("--key", "a client key", required=True)
    add_printing_options(parser)


def execute(_: Parser, given: argparse.Namespace) -> None:
    contents = load_ciphertexts(given.file)
    key = ClientKey.load(given.key)

    def decrypt(row: Ciphertexts) -> Results | CheckError:
        try:
            return key.decrypt_to_lists(row, unsigned=given.unsigned)
        except CheckError as error:
            return error

    rows = contents if isinstance(contents, BatchFile) else [contents]
    failures = Failures(is_batch=isinstance(contents, BatchFile))
    print_rows(failures.watch(map(decrypt, rows)), as_json=given.json)
    failures.check()
