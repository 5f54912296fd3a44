"""Imports the parts of the package that only the full wheel has, or that need an extra."""

import importlib.util
from types import ModuleType

from scytale.support.errors import ScytaleError


class MissingPartError(ScytaleError, ImportError):
    """Only the client's wheel is installed, or an extra is not."""


def import_part(module: str, purpose: str) -> ModuleType:
    """`module` is within the package, and `purpose` is what the user asked for."""
    try:
        return importlib.import_module(f"scytale.{module}")
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("scytale."):
            raise
        raise MissingPartError(
            f"{purpose} needs the full package, scytale, and only scytale-client is installed"
        ) from None


def require_extra(extra: str, purpose: str, *packages: str) -> None:
    for package in packages:
        if importlib.util.find_spec(package) is None:
            raise MissingPartError(
                f"{purpose} needs the package {package}: pip install 'scytale[{extra}]'"
            )
