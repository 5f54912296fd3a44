"""The measurements that the docs rest on. They hold no predictions, so the tests can set them
beside the model as it is now.
"""

import json
import re
from dataclasses import asdict, dataclass, field

from devtools.noise.failures import Count
from devtools.noise.sampler import ParameterSet
from devtools.noise.stages import Measurements
from devtools.paths import ROOT
from devtools.process import DevError

PATH = ROOT / "docs" / "reference" / "security" / "measurements.json"


@dataclass
class Record:
    sets: dict[str, ParameterSet] = field(default_factory=dict)
    stages: dict[str, Measurements] = field(default_factory=dict)
    failures: list[Count] = field(default_factory=list)

    @classmethod
    def load(cls) -> "Record":
        if not PATH.exists():
            return cls()
        saved = json.loads(PATH.read_text())
        return cls(saved["sets"], saved["stages"], [Count(**each) for each in saved["failures"]])

    def save(self) -> None:
        text = json.dumps(asdict(self), indent=1)
        # A line for each stage and each count, and not for each number.
        compact = re.sub(r"\n {4,}|\n {3}(?=[]}])", " ", text)
        PATH.parent.mkdir(exist_ok=True)
        PATH.write_text(compact + "\n")

    def stages_of(self, fields: ParameterSet) -> Measurements:
        name = fields["name"]
        if _numbers(self.sets.get(name, {})) != _numbers(fields):
            raise DevError(f"{name} has not been measured: run ./dev noise stages {name}")
        return self.stages[name]


def _numbers(fields: ParameterSet) -> ParameterSet:
    return {key: value for key, value in fields.items() if not isinstance(value, str)}
