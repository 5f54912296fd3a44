"""What a run of the benchmarks found, and its JSON file."""

import json
import re
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from devtools.process import DevError
from scytale import Program

NOMINAL = "nominal"
"""The race of the first release, which takes `_NOMINAL_SECONDS` on a nominal core."""
_NOMINAL_SECONDS = 0.64


class BenchError(DevError):
    """A contestant failed, or gave a wrong result."""


@dataclass
class Outcome:
    """One contestant on one program. Times are by the number of threads, or of workers."""

    seconds: dict[int, list[float]] = field(default_factory=dict)
    parameters: str | None = None
    """The name of the parameter set."""
    predicted_seconds: dict[int, float] = field(default_factory=dict)
    blind_rotations: int | None = None
    external_products: int | None = None
    peak_bytes: int | None = None
    key_bytes: int | None = None
    compile_seconds: float | None = None
    ceiling_seconds: float | None = None
    """The most nominal seconds that it should take."""
    scaled_by: float | None = None
    """If it ran only a sample, what its time and its rotations have been multiplied by."""
    accuracy: float | None = None
    agreement: float | None = None
    """Of a model: the share of test rows with the right class, and with the float model's."""
    stopped: str | None = None
    """If it has no time, since it passed a limit: when it was stopped."""

    def record(self, threads: int, answer: dict[str, Any], program: Program | None) -> None:
        """Adds a run, from what its server answered."""
        self.seconds.setdefault(threads, []).append(round(answer["seconds"], 4))
        self.peak_bytes = max(self.peak_bytes or 0, answer["peak_bytes"])
        if program and threads not in self.predicted_seconds:
            self.predicted_seconds[threads] = round(program.predict(threads).seconds, 4)
        # tfhe-rs spends more bootstraps when it has more threads.
        if self.blind_rotations is None:
            self.blind_rotations = answer["blind_rotations"]
            self.external_products = answer.get("external_products")

    def median(self, threads: int) -> float | None:
        times = self.seconds.get(threads)
        return statistics.median(times) if times else None


Race = dict[str, Outcome]
"""The outcomes on one program, by contestant. They were timed in turn, so their ratios hold."""


@dataclass
class Results:
    processor: str
    cores: int
    races: dict[str, Race] = field(default_factory=dict)

    def median(self, program: str, contestant: str, threads: int = 1) -> float | None:
        return self.races.get(program, {}).get(contestant, Outcome()).median(threads)

    def advantage(self, program: str, peer: str, ours: str = "scytale") -> float | None:
        """How many times faster one of Scytale's contestants is, on one thread."""
        return _ratio(self.median(program, peer), self.median(program, ours))

    def nominal_seconds(self, program: str, contestant: str) -> float | None:
        """The time on one thread of a nominal core, if the first release was timed too."""
        ratio = _ratio(self.median(program, contestant), self.median(NOMINAL, "release"))
        return ratio and ratio * _NOMINAL_SECONDS

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Results":
        try:
            data = json.loads(path.read_text())
            races = {
                program: {name: _outcome(fields) for name, fields in race.items()}
                for program, race in data["races"].items()
            }
            return cls(data["processor"], data["cores"], races)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise BenchError(f"{path} holds no benchmark results: {error!r}") from None


def processor_name(cpuinfo: str) -> str:
    """With its widest vectors, since virtual machines give several generations one name."""
    model = re.search(r"model name\s*: (.*)", cpuinfo)
    name = model[1] if model else "unknown processor"
    for flag, vectors in (("avx512f", "AVX-512"), ("avx2", "AVX2")):
        if flag in cpuinfo.split():
            return f"{name} with {vectors}"
    return name


def _ratio(slow: float | None, fast: float | None) -> float | None:
    return slow / fast if slow and fast else None


def _outcome(fields: dict[str, Any]) -> Outcome:
    for name in ("seconds", "predicted_seconds"):
        fields[name] = {int(threads): value for threads, value in fields[name].items()}
    return Outcome(**fields)
