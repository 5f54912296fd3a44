"""Makes Python's own values of what the client crate has decoded."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from scytale.values import arrays, classes
from scytale.values.layout import Layout

_Builder = Callable[[Any], Any]


def build(layout: Layout, plain: Any, *, unsigned: bool = False) -> Any:
    """Integers, and the arrays and C structs of them, stay ints and lists."""
    if _is_plain(layout):
        return plain
    return _builder(_as_bits(layout) if unsigned else layout)(plain)


def _is_plain(layout: Layout) -> bool:
    leaf = layout.leaf
    is_struct = leaf.kind == "record" and leaf.name is None
    return layout.is_integers or (is_struct and all(_is_plain(x) for _, x in leaf.fields))


def _as_bits(layout: Layout) -> Layout:
    if layout.kind in ("integer", "float", "fixed", "quantized", "enum"):
        return Layout("integer", layout.width)
    fields = tuple((name, _as_bits(each)) for name, each in layout.fields)
    return replace(layout, fields=fields, element=layout.element and _as_bits(layout.element))


def _builder(layout: Layout) -> _Builder:
    leaf = layout.leaf
    is_number = leaf.kind in ("float", "fixed", "quantized") or (
        leaf.kind == "integer" and layout.shape
    )
    if is_number or leaf.name == classes.STRUCTURED:
        return _array_builder(layout)
    if layout.element:
        element = _builder(layout.element)
        return lambda items: list(map(element, items))
    if layout.kind == "record":
        names = [name for name, _ in layout.fields]
        return _record_builder(
            layout, _builder, classes.record_of(layout.name, names) if layout.name else list
        )
    if layout.kind == "enum":
        member = classes.member_of(layout.name or "", layout.names)
        return lambda plain: member(plain) if isinstance(plain, str) else plain
    if layout.kind == "date":
        return datetime.date.fromisoformat
    is_truth = layout.kind == "integer" and _dtype(layout) == "bool"
    return bool if is_truth else _same


def _same(plain: Any) -> Any:
    return plain


def _record_builder(layout: Layout, of: Callable[[Layout], _Builder], make: _Builder) -> _Builder:
    fields = [of(each) for _, each in layout.fields]
    return lambda items: make([field(item) for field, item in zip(fields, items, strict=True)])


def _array_builder(layout: Layout) -> _Builder:
    """For what NumPy holds: a scalar of its own, or an array."""
    import numpy as np  # slow to import, and the command seldom needs it

    from scytale.values.fixed import Fixed

    leaf, inner = layout.leaf, layout.shape[1:]
    prepare = _cell_builder(layout) if leaf.kind == "record" else _same
    dtype = _dtype(replace(leaf, kind="integer") if leaf.kind == "fixed" else leaf)

    def build_array(plain: Any) -> Any:
        array = np.array(prepare(plain), dtype).reshape(
            (len(plain), *inner) if layout.shape else ()
        )
        if leaf.kind != "fixed":
            return array if layout.shape else array[()]
        whole = leaf.width - leaf.fraction + (leaf.signedness == "unsigned")
        return Fixed[max(whole, 1), leaf.fraction].from_raw(array if layout.shape else plain)

    return build_array


def _cell_builder(layout: Layout) -> _Builder:
    """For what goes into a structured array, whose records are tuples."""
    if layout.element:
        element = _cell_builder(layout.element)
        return lambda items: list(map(element, items))
    if layout.kind == "record":
        return _record_builder(layout, _cell_builder, tuple)
    return _builder(layout) if layout.kind in ("fixed", "enum") else _same


def _dtype(leaf: Layout) -> Any:
    if leaf.kind == "record":
        return [(name, _dtype(each.leaf), each.shape) for name, each in leaf.fields]
    if leaf.kind == "integer":
        signed = leaf.signedness == "signed" or (leaf.signedness == "signless" and leaf.width > 1)
        return arrays.integer_dtype(leaf.width, signed=signed)
    return {
        "float": f"float{leaf.width}",
        "quantized": "float64",
        "text": f"U{leaf.capacity}",
        "bytes": f"S{leaf.capacity}",
        "date": "datetime64[D]",
    }.get(leaf.kind, "object")
