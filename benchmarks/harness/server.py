"""A contestant's process, which makes its keys once and then answers jobs, as lines of JSON.

It first prints `key_bytes`. To each job it answers with the decrypted `words` of the results, the
`seconds` of the evaluation alone, and its `blind_rotations`.
"""

import json
import re
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from benchmarks.harness.results import BenchError

Command = tuple[str, ...]

_RESET_PEAK_MEMORY = "5"
_MOST_GROWTH = 1.1


class Server:
    def __init__(self, command: Command) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._name = " ".join(command)
        self._facts = Path("/proc", str(self._process.pid))
        self.key_bytes: int = self._read()["key_bytes"]
        self._bytes_at_start = self._memory("VmRSS")

    def ask(self, job: Mapping[str, Any]) -> dict[str, Any]:
        """Adds `peak_bytes` to the answer: the most resident memory during the job."""
        (self._facts / "clear_refs").write_text(_RESET_PEAK_MEMORY)
        print(json.dumps(job), file=self._process.stdin, flush=True)
        return self._read() | {"peak_bytes": self._memory("VmHWM")}

    def has_grown(self) -> bool:
        return self._memory("VmRSS") > _MOST_GROWTH * self._bytes_at_start

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _memory(self, field: str) -> int:
        (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", (self._facts / "status").read_text())
        return int(kibibytes) * 1024

    def _read(self) -> dict[str, Any]:
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            raise BenchError(f"`{self._name}` ended with status {self._process.wait()}")
        return dict(json.loads(line))


class Servers:
    """Keeps servers from one program to the next, since keys take longer than most programs."""

    def __init__(self) -> None:
        self._running: dict[Command, Server] = {}

    def start(self, commands: Collection[Command]) -> dict[Command, Server]:
        """Ends all others, and any whose memory would count against the next program."""
        for command, server in list(self._running.items()):
            if command not in commands or server.has_grown():
                self._running.pop(command).close()
        for command in commands:
            if command not in self._running:
                self._running[command] = Server(command)
        return self._running

    def close(self) -> None:
        self.start(())


def flatten(value: Any) -> list[int]:
    return (
        [word for item in value for word in flatten(item)] if isinstance(value, list) else [value]
    )
