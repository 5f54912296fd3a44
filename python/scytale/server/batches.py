"""Calls as rows, and how many of them to evaluate together."""

import math
from collections.abc import Callable, Sequence

from scytale import _runtime
from scytale.server.program_file import ProgramFile
from scytale.values.signature import Port

Row = Sequence[Sequence[int | _runtime.Ciphertext | _runtime.PublicArray]]
"""The arguments or the results of one call: the elements of each."""
NumberedRow = tuple[int, Row]
Outcome = Row | _runtime.Check
"""The results of one call, or the check that it failed in the clear."""
NumberedOutcome = tuple[int, Outcome]
Progress = Callable[[int], object] | None
"""Is told how many digits have been bootstrapped or expanded so far."""

# A batch's results are in memory at once, at up to 16 KB a bit.
_BITS_PER_THREAD = 4096
_MAX_BITS = 65536
_PUBLIC_BITS_PER_SECRET_BIT = 8 * 16384
_MAX_LISTED_IN_PRACTICE = 1 << 17
_SECONDS_PER_BATCH = 4
_READY_ROTATIONS_PER_THREAD = 32


def rows_per_batch(program: ProgramFile, threads: int) -> int:
    """Enough to keep the threads busy for seconds, unless they would take too much memory."""
    report, signature = program.report["fed_back"], program.signature
    width = max(1, report["blind_rotations"] / max(1, report["depth"]))
    to_fill = _READY_ROTATIONS_PER_THREAD * threads / width
    to_last = _SECONDS_PER_BATCH * threads / max(report["estimated_seconds"], 1e-3)
    ports = (*signature.arguments, *signature.results)
    bits = sum(x.bits if x.secret else _cost_of_public(x) for x in ports)
    to_fit = min(_BITS_PER_THREAD * threads, _MAX_BITS) // max(1, bits)
    return max(1, min(to_fit, math.ceil(max(to_fill, to_last))))


def _cost_of_public(port: Port) -> int:
    """In secret bits. A list takes a hundred bytes or so for each element."""
    listed = min(math.prod(port.shape), _MAX_LISTED_IN_PRACTICE)
    return (port.bits + 1000 * listed) // _PUBLIC_BITS_PER_SECRET_BIT


def counting_from(earlier: int, progress: Progress) -> Progress:
    return progress and (lambda done: progress(earlier + done))
