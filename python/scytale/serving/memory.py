"""The budget for a server's memory, and how it is divided."""

import ctypes
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scytale.serving.programs import ServedProgram
from scytale.serving.settings import MEGABYTE, Limits
from scytale.support.errors import InputError

LEAST_WORK = 32 * MEGABYTE
"""What a batch gets at the least, beyond its calls' own values. It holds 100 selectors."""
# For what a batch takes between the alarm and its stop.
_MARGIN = 128 * MEGABYTE
# Checking an upload holds so many copies of it.
_UPLOAD_COPIES = 3
# The parts of the rest that the queue may take, and that keys leave to batches. More for batches
# lets them look further ahead, and fits fewer keys.
_QUEUE_DIVISOR, _WORK_DIVISOR = 16, 5


@dataclass(frozen=True)
class Budget:
    """In bytes."""

    queue: int
    """For the files of the calls that are waiting or running."""
    room: int
    """For keys and batches together."""
    work: int
    """The part of that which keys leave to batches."""
    upload: int
    """For checking one."""
    alarm: int
    """The size of the process at which something must go."""

    def excess(self, extra: int = 0) -> int:
        """How far past the alarm the process is, or would be with `extra` more."""
        if (excess := resident_bytes() + extra - self.alarm) <= 0:
            return excess
        release_free_memory()
        return resident_bytes() + extra - self.alarm

    def largest_call(self, program: ServedProgram) -> int:
        """The size of file that still fits, with its key alone in memory."""
        room = self.room - program.key_memory - LEAST_WORK
        return min(self.queue // 2, program.largest_call(room))


def divide(limits: Limits, programs: Sequence[ServedProgram]) -> Budget:
    """What the process holds now, such as the server's tables, comes off the top."""
    release_free_memory()
    upload = _UPLOAD_COPIES * max(each.key_file_bytes for each in programs)
    fixed = resident_bytes() + _MARGIN + upload
    rest = limits.memory - fixed
    queue = min(4 * limits.call_bytes, rest // _QUEUE_DIVISOR)
    room = rest - queue

    def least_room(program: ServedProgram) -> int:
        return program.key_memory + LEAST_WORK + program.call_memory(program.usual_call_bytes)

    largest = max(programs, key=least_room)
    if room < least_room(largest):
        least = fixed + least_room(largest) * _QUEUE_DIVISOR // (_QUEUE_DIVISOR - 1)
        # Rounded well up, since the next start will differ a little.
        advice = (least // (10 * MEGABYTE) + 2) * 10
        raise InputError(
            f"{limits.memory // MEGABYTE:,} MB of memory cannot hold the server, one key and one "
            f"call of {largest.name}; raise --memory-mb to {advice} or more"
        )
    work = min(room // _WORK_DIVISOR, room - max(each.key_memory for each in programs))
    return Budget(queue, room, work, upload, alarm=limits.memory - _MARGIN)


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def release_free_memory() -> None:
    """glibc keeps what each thread has freed, until it is asked."""
    ctypes.CDLL(None).malloc_trim(0)
