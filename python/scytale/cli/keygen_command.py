"""make a client key, with its public key and its server key"""

import argparse
import os
import sys
from pathlib import Path

from scytale.cli.parser import Parser, add_insecure_flag
from scytale.client.keys import ClientKey, PublicKey, ServerKey
from scytale.support.errors import ScytaleError, reporting

_NAMES = ("client.key", "public.key", "server.key")


def add_arguments(parser: Parser) -> None:
    parser.add_path("-o --output", f"the folder for {', '.join(_NAMES)}", "DIR", required=True)
    parser.add_text("--params", "NAME|FILE", "the parameter set", default="default")
    parser.add_switch(
        "--force", "replace keys that are there; their ciphertexts can then never be decrypted"
    )
    add_insecure_flag(parser)


def execute(_: Parser, given: argparse.Namespace) -> None:
    client_path, public_path, server_path = paths = [given.output / name for name in _NAMES]
    for path in paths:
        if os.path.lexists(path) and not given.force:
            raise ScytaleError(f"{path} exists, and a key is overwritten only with --force")
    client = ClientKey.generate(
        given.params, allow_insecure_parameters=given.allow_insecure_parameters
    )
    with reporting(given.output):
        given.output.mkdir(parents=True, exist_ok=True)

    # The client key goes last, so that a failure cannot cost the one that is there.
    keys: dict[Path, ClientKey | PublicKey | ServerKey] = {server_path: client.server_key()}
    try:
        keys[public_path] = client.public_key()
    except ScytaleError as error:
        print(f"scytale: warning: {public_path} is not written: {error}", file=sys.stderr)
    keys[client_path] = client

    written = []
    try:
        for path, key in keys.items():
            key.save(path, overwrite=given.force)
            written.append(path)
    except BaseException:
        for path in written:
            path.unlink()
        raise
