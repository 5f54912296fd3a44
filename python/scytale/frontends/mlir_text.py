"""Refuses MLIR text that would overflow the stack of MLIR's parser."""

import re
from pathlib import Path

from scytale.support.errors import CompileError

_MAX_DEPTH = 1000
# The alternatives without a group hold brackets that open or close nothing.
_TOKEN = re.compile(
    r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|//.*|->|[<>]=|(?P<opens>[(\[{<])|(?P<closes>[)\]}>])'
)


def check_nesting(text: str, path: Path) -> None:
    depth = 0
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "closes":
            depth = max(depth - 1, 0)
        elif token.lastgroup == "opens":
            depth += 1
            if depth > _MAX_DEPTH:
                line = text.count("\n", 0, token.start()) + 1
                raise CompileError(
                    f"{path}:{line}: error: brackets nest more than {_MAX_DEPTH:,} deep here, "
                    "which is the limit; flatten the program"
                )
