"""Holds the noise of real runs to the compiler's predictions. See docs/security.md."""

from collections.abc import Callable, Sequence

from scytale import _runtime
from scytale.audit.arguments import Arguments
from scytale.audit.findings import Finding, Report, assess
from scytale.errors import ScytaleError, reporting
from scytale.program import Program
from scytale.values import Value

__all__ = ["DEFAULT_CALLS", "MIN_CALLS", "Finding", "Report", "audit"]

DEFAULT_CALLS = 16
MIN_CALLS = 4


def audit(
    program: Program,
    *,
    calls: int = DEFAULT_CALLS,
    fixed: Sequence[tuple[str, Value]] = (),
    threads: int | None = None,
    progress: Callable[[int], object] = lambda _: None,
) -> Report:
    """Makes a throw-away key, then `calls` calls on random inputs and as many on worst-case ones.

    `fixed` has values for some arguments, after their names. `progress` is told the blind
    rotations done so far.
    """
    if calls < MIN_CALLS:
        raise ScytaleError(f"an audit needs at least {MIN_CALLS} calls, not {calls}")
    arguments = Arguments(program, fixed)
    with reporting():
        auditor = _runtime.Auditor(program.executable, threads)
    rotations = 0

    def call(row: list[list[int]], *, worst: bool) -> _runtime.CallNoise:
        nonlocal rotations
        with reporting("a call on made-up arguments failed"):
            noise = auditor.call(
                program.executable, row, lambda done: progress(rotations + done), worst=worst
            )
        rotations += sum(site.count for site in noise.digits)
        progress(rotations)
        return noise

    runs = {
        "random": [call(arguments.random(), worst=False) for _ in range(calls)],
        "worst-case": [call(arguments.extreme(turn), worst=True) for turn in range(calls)],
    }
    return assess(program, runs)
