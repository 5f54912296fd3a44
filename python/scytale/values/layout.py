"""A type as Python code walks it. The client crate makes it of ports, and encodes values by it."""

import json
from dataclasses import dataclass
from typing import Any

from scytale import _runtime


@dataclass(frozen=True)
class Layout:
    kind: str
    """integer, float, fixed, quantized, text, bytes, date, enum, record, array or rows."""
    width: int = 0
    signedness: str = "unsigned"
    fraction: int = 0
    scale: float = 1
    offset: float = 0
    capacity: int = 0
    name: str | None = None
    """Of an enum or a record. A C struct has none."""
    names: tuple[str, ...] = ()
    """Of an enum's members."""
    fields: tuple[tuple[str, "Layout"], ...] = ()
    size: int = 0
    element: "Layout | None" = None

    @classmethod
    def of(cls, type: _runtime.Type) -> "Layout":
        return cls._read(json.loads(type.to_json()))

    @classmethod
    def _read(cls, found: dict[str, Any]) -> "Layout":
        own = {key: value for key, value in found.items() if key not in ("min", "max")}
        own["names"] = tuple(own.get("names", ()))
        own["fields"] = tuple((x["name"], cls._read(x["type"])) for x in own.get("fields", ()))
        own["element"] = cls._read(own["element"]) if "element" in own else None
        return cls(**own)

    @property
    def shape(self) -> tuple[int, ...]:
        """The sizes of its arrays. That of a table is its capacity."""
        return (self.size, *self.element.shape) if self.element else ()

    @property
    def leaf(self) -> "Layout":
        """What its innermost array holds, or itself."""
        return self.element.leaf if self.element else self

    def piece(self, depth: int) -> "Layout":
        """What so many leading indices select."""
        return self.element.piece(depth - 1) if depth and self.element else self

    @property
    def is_integers(self) -> bool:
        """Whether it is an integer, or an array of them of a fixed shape."""
        return self.kind != "rows" and self.leaf.kind == "integer"

    @property
    def is_string(self) -> bool:
        return self.kind in ("text", "bytes")
