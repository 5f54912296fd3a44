"""evaluate a program on ciphertext files, with only the server key"""

import argparse
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from scytale.cli.evaluation import open_cluster, open_report, refuse_shared_outputs
from scytale.cli.parser import Parser, add_evaluation_options, named_values
from scytale.cli.progress import ProgressBar
from scytale.cli.rows import Failures
from scytale.client.batch_file import BatchFile, batch_contents, load_ciphertexts
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.keys import Evaluator, ServerKey
from scytale.server.program import Call, Program
from scytale.support import files
from scytale.support.errors import ScytaleError, count
from scytale.values.inputs import Calls, read_calls
from scytale.values.literals import Value
from scytale.values.signature import Signature


def add_arguments(parser: Parser) -> None:
    parser.add_path("file", "a program file")
    meaning = "files from encrypt, joined by name, or from eval, which fill the rest in order"
    parser.add_path("ciphertexts", meaning, "CIPHERTEXTS", nargs="*", default=[])
    parser.add_path("--key", "a server key", required=True)
    parser.add_repeated("--arg", "ARG=VALUE", "a public argument")
    parser.add_path(
        "--inputs",
        "the other public arguments, a row for each call, as JSON Lines or CSV; - is stdin",
    )
    parser.add_switch("--no-compress", "write the results at their full size")
    add_evaluation_options(parser)
    parser.add_path("-o --output", "the ciphertext file to write", required=True)


def execute(parser: Parser, given: argparse.Namespace) -> None:
    outputs = {"--report": given.report, "--checkpoint": given.checkpoint, "-o": given.output}
    refuse_shared_outputs(parser, outputs)
    # The results may replace a file of earlier ones, to carry a state from call to call.
    parser.refuse_overwrite(given.output, given.file, given.inputs)
    for output in filter(None, (given.report, given.checkpoint)):
        parser.refuse_overwrite(output, given.file, given.inputs, *given.ciphertexts)

    with ExitStack() as stack:
        write = stack.enter_context(files.output(given.output))
        write_report = stack.enter_context(open_report(given.report))
        program = Program.load(given.file)
        values = named_values(parser, program.signature, given.arg)
        calls = _Calls([load_ciphertexts(path) for path in given.ciphertexts], values)
        if given.inputs:
            calls.rest = _other_public_arguments(program.signature, values)
            calls.inputs = stack.enter_context(read_calls(given.inputs, calls.rest))
        length = calls.count_rows(given.inputs)
        key = ServerKey.load(given.key)
        # A bad row is reported before any slow work.
        for call in calls:
            program.join(key, call)

        client = stack.enter_context(open_cluster(given))
        evaluator = Evaluator(key, threads=given.threads, cluster=client, sanitize=given.sanitize)
        bar = stack.enter_context(ProgressBar(program, length or 1, wanted=True))
        bar.start_evaluating()
        rows = program.evaluate_calls(
            evaluator,
            calls,
            compress=not given.no_compress,
            progress=bar.show,
            checkpoint=given.checkpoint,
        )
        stack.enter_context(closing(rows))
        failures = Failures(is_batch=length is not None)
        results = map(Ciphertexts.of_row, failures.watch(rows))
        write(batch_contents(results, length) if length else map(Ciphertexts.to_bytes, results))
        write_report(evaluator.report())
    failures.check()


@dataclasses.dataclass
class _Calls:
    """Batch files and `--inputs` give each call a row. All else serves every call."""

    sources: Sequence[Ciphertexts | BatchFile]
    values: Sequence[tuple[str, Value]]
    inputs: Calls[list[Value]] | None = None
    rest: Signature | None = None
    """The arguments that `inputs` has."""

    def count_rows(self, inputs_path: Path | None) -> int | None:
        """None for a single call, whose results are no batch."""
        batches = [source for source in self.sources if isinstance(source, BatchFile)]
        lengths = {batch.rows: batch.path for batch in batches}
        if self.inputs and inputs_path and (batches or len(self.inputs) > 1):
            lengths.setdefault(len(self.inputs), inputs_path)
        if len(lengths) > 1:
            sizes = (f"{path} has {count(rows, 'row')}" for rows, path in lengths.items())
            raise ScytaleError(", but ".join(itertools.islice(sizes, 2)))
        return next(iter(lengths), None)

    def __iter__(self) -> Iterator[Call]:
        names = [each.name for each in self.rest.parameters] if self.rest else []
        batches = [source for source in self.sources if isinstance(source, BatchFile)]
        inputs: Iterable[list[Value]] = self.inputs or itertools.repeat(
            [], batches[0].rows if batches else 1
        )
        for values, *rows in zip(inputs, *batches, strict=True):
            own = iter(rows)
            sources = [next(own) if isinstance(one, BatchFile) else one for one in self.sources]
            yield sources, [*self.values, *zip(names, values, strict=True)]


def _other_public_arguments(signature: Signature, values: Sequence[tuple[str, Value]]) -> Signature:
    named = {port for name, _ in values for port in signature.find(name)[0].ports}
    named.update(signature.secrets().arguments)
    rest = tuple(port for port in signature.arguments if port not in named)
    return dataclasses.replace(signature, arguments=rest)
