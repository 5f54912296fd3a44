"""What every frontend gives the compiler."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scytale.values.literals import Value
from scytale.values.signature import Port

# The codes are those of lib/Transforms/Frontend/DiagnosticCodes.h.
_MLIR_ADVICE = {
    "unbounded-for": "add {max_iter = N}, the most rounds that it can make",
    "unbounded-while": "add `attributes {max_iter = N}`, the most rounds that it can make, to the "
    "scf.while or to its function",
    "bound-secret": "give its value when the program runs",
    "inexact-function": "compute it from integers or an f16 of at most 16 bits in all, fix public "
    "arguments with --bind, or use fixed point, as with scytale.fixed_exp",
}
_CODE = re.compile(rf" \[({'|'.join(_MLIR_ADVICE)})\]$", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """MLIR text, and the file that messages about it should name."""

    path: Path
    mlir: str
    originals: Mapping[str, tuple[Path, str]] = field(default_factory=dict)
    """For MLIR made from other files: their paths and texts, by the names in its locations."""
    advice: Mapping[str, str] = field(default_factory=dict)
    """What to do about an error in the source's language, by the error's code."""
    bind: Mapping[str, Value] | None = None
    """Where the MLIR's arguments are not the source's: --bind for them, with --secret applied."""
    unchecked: bool = False
    """Whether the source itself asks for --unchecked."""
    ports: Sequence[Port] = ()
    """The entry's arguments, if the frontend knows them. --bind is then encoded by their types."""

    def advise(self, diagnostics: str) -> str:
        """Puts advice in the place of each error's code."""
        advice = _MLIR_ADVICE | dict(self.advice)
        return _CODE.sub(lambda code: f": {advice[code[1]]}", diagnostics)
