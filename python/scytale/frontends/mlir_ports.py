"""Declares a port in MLIR."""

from scytale.frontends.mlir_writer import quote
from scytale.values.signature import Port


def attributes(port: Port) -> list[str]:
    """Those that give an argument or a result its name and its type, but not its secrecy."""
    given = {
        "name": port.name,
        "path": port.path,
        "records": port.records,
        "encoding": port.encoding and port.encoding.to_fields(),
    }
    return [f"scytale.{name} = {_spell(value)}" for name, value in given.items() if value]


def _spell(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name} = {_spell(item)}' for name, item in value.items())}}}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, float):
        return f"{value:.16e}"
    return "unit" if value is None else f"{value:d}"
