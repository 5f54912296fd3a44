"""A time limit on the command line."""

import argparse
from contextlib import suppress

from scytale.support.errors import abridge

_MOST_SECONDS = 1e8


def positive_seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= _MOST_SECONDS:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number of seconds, not {abridge(text.strip())!r}")
