"""What `run` and `eval` share: the cluster, the checkpoint and the report."""

import argparse
import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scytale import cluster
from scytale.cli.parser import Parser
from scytale.support import files

if TYPE_CHECKING:
    from distributed import Client


def refuse_shared_outputs(parser: Parser, outputs: Mapping[str, Path | None]) -> None:
    """`outputs` are by their flags."""
    flags: dict[str, str] = {}
    for flag, path in outputs.items():
        if path and (earlier := flags.setdefault(os.path.realpath(path), flag)) != flag:
            parser.error(f"{earlier} and {flag} need different files")
    if outputs.get("--checkpoint") == files.STANDARD_STREAM:
        parser.error("--checkpoint needs a file")


@contextmanager
def open_cluster(given: argparse.Namespace) -> Iterator["Client | None"]:
    if given.cluster is None:
        yield None
        return
    # Dask logs a traceback for each lost connection. Those that matter become errors of ours.
    logging.disable()
    with cluster.connect(given.cluster, threads=given.threads) as client:
        yield client


@contextmanager
def open_report(path: Path | None) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Yields a function that writes `--report`, if that was asked for."""
    if path is None:
        yield lambda _: None
        return
    with files.output(path) as write:
        yield lambda report: write(json.dumps(report, indent=2).encode() + b"\n")
