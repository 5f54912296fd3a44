"""Sets the recorded measurements beside the model as it is now, for docs/reference/security.md."""

from devtools.noise import stages, tables
from devtools.noise.record import Record
from devtools.noise.sampler import shipped_sets
from devtools.paths import ROOT

PATH = ROOT / "docs" / "reference" / "security.md"
PLOT = ROOT / "docs" / "reference" / "security" / "failures.svg"


class Comparison:
    def __init__(self, record: Record) -> None:
        self.counts = record.failures
        self.sets = {
            name: stages.compare(record.stages_of(fields), fields)
            for name, fields in shipped_sets().items()
        }

    def faults(self) -> list[str]:
        """These measurements are precise enough to be taken at their word."""
        found = [
            f"{name}: {fault}"
            for name, measured in self.sets.items()
            for stage in measured
            for fault in stage.faults(allow_chance=False)
        ]
        return found + [fault for each in self.counts for fault in each.faults(allow_chance=False)]

    def page(self) -> str:
        text = tables.replace_section(PATH.read_text(), "stages", tables.all_sets(self.sets))
        return tables.replace_section(text, "failures", tables.rarest_failures(self.counts))
