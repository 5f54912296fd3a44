"""What the compiler's noise and cost models say of parameter sets."""

import json
import os
import re
from pathlib import Path
from typing import Any

from scytale.support import files
from scytale.support.errors import ScytaleError, abridge
from scytale.toolchain.tools import Scratch

Description = dict[str, Any]
"""What `scytale params show --json` prints; docs/reference/parameters.md lists the keys."""

_COPY = "scytale-parameters.json"
_SHIPPED_SETS = Path(__file__).parent / "params"


def shipped_sets() -> list[Description]:
    """The default comes first."""
    sets: list[Description] = ask_model("list")
    return sets


def describe(
    params: str | Path = "default", *, allow_insecure_parameters: bool = False
) -> Description:
    """`params` is a set's name or its file."""
    description: Description = ask_model(
        "show", params, allow_insecure_parameters=allow_insecure_parameters
    )
    return description


def predict_chain(
    params: str | Path,
    length: int,
    *,
    uses: int = 1,
    width: int | None = None,
    weight: int = 1,
    allow_insecure_parameters: bool = False,
) -> dict[str, float]:
    """The variance and failure rates of `weight` times a digit that `length` CMUXes made.

    Each selector is used `uses` times, and the digit has `width` bits, by default all.
    """
    prediction: dict[str, float] = ask_model(
        "predict",
        params,
        length=length,
        uses=uses,
        width=width,
        weight=weight,
        allow_insecure_parameters=allow_insecure_parameters,
    )
    return prediction


def ask_model(command: str, params: str | Path | None = None, **options: object) -> Any:
    """Runs a command of scytale-params. An option that is None is left out."""
    with Scratch() as scratch:
        if params is not None:
            options["params"] = stage_parameters(params, scratch)
        flags = [
            f"--{name.replace('_', '-')}={value}"
            for name, value in options.items()
            if value is not None
        ]
        return json.loads(scratch.run("scytale-params", [command, *flags]))


def is_set_name(choice: str | Path) -> bool:
    """Whether a user means a shipped set, and not a file."""
    is_word = isinstance(choice, str) and re.fullmatch(r"[\w-]*", choice) is not None
    return is_word and not os.path.isfile(choice)


def parameter_file(choice: str | Path) -> Path:
    """The file of a set that is given by its name or its file."""
    if not is_set_name(choice):
        return Path(choice)
    shipped = {file.stem: file for file in _SHIPPED_SETS.glob("*.json")}
    if choice not in shipped:
        names = ", ".join(sorted(shipped))
        raise ScytaleError(f"there is no parameter set {choice!r}; give a file, or one of {names}")
    return shipped[str(choice)]


def stage_parameters(choice: str | Path, scratch: Scratch) -> str:
    """What to call a set in a tool's options. A user's file is copied in for the tool."""
    if choice == "":
        raise ScytaleError("a name cannot be empty")
    if choice == "auto" or is_set_name(choice):
        return str(choice)
    scratch.add(_COPY, files.read_text(Path(choice)), Path(choice))
    return _COPY


def probability_text(probability: str | float) -> str:
    """Checks that it can stand in a tool's options. The tool reads it."""
    text = str(probability).strip()
    if not re.fullmatch(r"[0-9eE.+*^() -]{1,40}", text):
        raise ScytaleError(f"{abridge(text)!r} is not a probability, such as 2^-40 or 1e-12")
    return text
