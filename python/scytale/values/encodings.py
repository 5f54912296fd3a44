"""What the integers of a port stand for: `scytale.encoding` in MLIR, `Encoding` in the client."""

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(frozen=True)
class Encoding:
    kind: ClassVar[str]

    def to_fields(self) -> dict[str, Any]:
        """Its kind and its own fields, without the lists that are empty."""
        fields = dataclasses.asdict(self).items()
        return {"kind": self.kind, **{name: value for name, value in fields if value != ()}}

    @staticmethod
    def from_fields(kind: str, **fields: Any) -> "Encoding":
        (cls,) = (each for each in Encoding.__subclasses__() if each.kind == kind)
        return cls(**{name: tuple(x) if isinstance(x, list) else x for name, x in fields.items()})


@dataclass(frozen=True)
class Float(Encoding):
    """IEEE 754, in the format of the port's width."""

    kind = "float"


@dataclass(frozen=True)
class FixedPoint(Encoding):
    kind = "fixed"
    fraction: int
    """The bits after the point."""


@dataclass(frozen=True)
class Quantized(Encoding):
    """The integer n stands for `offset + scale * n`. An argument out of range is clipped."""

    kind = "quantized"
    scale: float
    offset: float

    def to_fields(self) -> dict[str, Any]:
        return {"kind": self.kind, "scale": float(self.scale), "offset": float(self.offset)}


@dataclass(frozen=True)
class Text(Encoding):
    """UTF-8. The port's last dimension holds one value."""

    kind = "text"
    capacity: int


@dataclass(frozen=True)
class Binary(Encoding):
    """As `Text`, but any bytes."""

    kind = "bytes"
    capacity: int


@dataclass(frozen=True)
class Date(Encoding):
    kind = "date"


@dataclass(frozen=True)
class Enumeration(Encoding):
    kind = "enum"
    name: str
    names: tuple[str, ...]
    codes: tuple[int, ...] = ()
    """What the port holds for each member. By default, its position."""
    values: tuple[str, ...] = ()
    """Each member's value in the source, as text, where that is not its code."""


@dataclass(frozen=True)
class RowCount(Encoding):
    """How many rows are in use, of the arrays that follow."""

    kind = "rows"
