"""What a user can choose about a compilation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from scytale.values.literals import Value


@dataclass(frozen=True, kw_only=True)
class CompileOptions:
    """The flags of `scytale compile`. An option left as None takes the compiler's default.

    An argument is referred to by its name or its position.
    """

    entry: str | None = None
    secret: Sequence[str] = ()
    bind: Mapping[str, Value] = field(default_factory=dict)
    unchecked: bool = False
    unroll_limit: int | None = None
    max_iter: int | None = None
    mapper: Literal["auto", "lut"] | None = None
    lut_width: int | None = None
    cores: int | None = None

    params: str | Path | None = None
    max_failure: str | float | None = None
    allow_insecure_parameters: bool = False

    # Only some languages have these.
    shape: Mapping[str, int] = field(default_factory=dict)
    public: Sequence[str] = ()
    define: Mapping[str, str] = field(default_factory=dict)
    include: Sequence[str | Path] = ()
    cycles: int | None = None
    calibration: str | Path | None = None
    bits: int | None = None
    predict: Literal["class", "scores"] | None = None
