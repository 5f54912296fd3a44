"""print the folder of scytale.h, for a C compiler's -I"""

import argparse

from scytale.cli.parser import Parser
from scytale.frontends.c import INCLUDE


def add_arguments(_: Parser) -> None:
    pass


def execute(_parser: Parser, _given: argparse.Namespace) -> None:
    print(INCLUDE)
