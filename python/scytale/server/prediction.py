"""Predicts a call's time on many cores, by running the scheduler on the compiler's cost model."""

import random
import time
from contextlib import suppress
from dataclasses import dataclass

from scytale.client.interface import Named
from scytale.server.program_file import ProgramFile
from scytale.support.errors import InputError, ScytaleError, reporting
from scytale.values import prepared

_MAX_ROTATIONS = 5_000_000
_MAX_CPU_SECONDS = 30


class UnpredictableError(ScytaleError):
    """The program is sound, but its time cannot be predicted as asked."""


class _GivingUpError(Exception):
    pass


@dataclass(frozen=True)
class Prediction:
    cores: int
    seconds: float
    blind_rotations: int
    batches: int
    expansions: int


def predict(program: ProgramFile, cores: int, values: Named) -> Prediction:
    """`values` are public arguments. Any others are random, unless a loop's count needs them."""
    if cores < 1:
        raise InputError(f"there cannot be {cores} cores")
    arguments = _arguments(program, values)
    too_long = UnpredictableError("the call is too long to replay")
    if program.report["fed_back"]["blind_rotations"] > _MAX_ROTATIONS:
        raise too_long
    deadline = time.thread_time() + _MAX_CPU_SECONDS

    def watch(rotations: int) -> None:
        if rotations > _MAX_ROTATIONS or time.thread_time() > deadline:
            raise _GivingUpError

    costs = program.report["cost_model"]
    with reporting(), suppress(_GivingUpError):
        return Prediction(cores, *program.executable.predict(cores, costs, arguments, watch))
    raise too_long


def _arguments(program: ProgramFile, values: Named) -> list[prepared.Elements]:
    given: dict[str, prepared.Elements] = {}
    for name, value in values:
        argument, index = program.signature.find(name)
        if argument.secret or index:
            raise InputError(f"a prediction takes only whole public arguments, not {name}")
        names = (port.name for port in argument.ports)
        given.update(zip(names, prepared.shares(argument, (), value), strict=True))

    ports = program.signature.arguments
    missing = [port.name for port in ports if not port.secret and port.name not in given]
    if missing and program.report["run_time_loops"]:
        raise UnpredictableError(f"its loops need a value (--arg) for {', '.join(missing)}")
    generator = random.Random(0)
    return [given.get(port.name) or prepared.draw(port, generator.getrandbits) for port in ports]
