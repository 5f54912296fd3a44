"""Makes MLIR's diagnostics fit for a user who never saw the files that the tools read."""

import re
from collections.abc import Mapping

from scytale.support.errors import abridge

_MAX_DIAGNOSTICS = 5
_MAX_LINE_LENGTH = 400
_DIAGNOSTIC = re.compile(
    r"(?:(?P<file>.*?)(?P<position>(?::\d+){1,2}): )?(?P<text>(?:error|warning|note): .*)"
)


def tidy(stderr: str, user_paths: Mapping[str, str]) -> str:
    """Keeps the first few diagnostics. `user_paths` maps each copy's name to its original's."""
    kept: list[str] = []
    seen: list[str] = []
    skipping = False
    for line in stderr.splitlines():
        if diagnostic := _DIAGNOSTIC.fullmatch(line):
            line = _rename(diagnostic, user_paths)
            # An op in an unrolled loop is refused once for each round.
            skipping = line in seen
            if not skipping:
                seen.append(line)
            if len(seen) > _MAX_DIAGNOSTICS:
                break
        elif len(line) > _MAX_LINE_LENGTH:
            skipping = True  # an excerpt too long to show, and the caret under it
        if not skipping:
            kept.append(abridge(line, _MAX_LINE_LENGTH))
    return "\n".join(kept)


def _rename(diagnostic: re.Match[str], user_paths: Mapping[str, str]) -> str:
    file, position, text = diagnostic.group("file", "position", "text")
    for copy, original in user_paths.items():
        if copy != file:
            text = text.replace(copy, original)
    if file in (None, "<unknown>"):
        return f"scytale: {text}"
    if position.startswith(":0"):
        position = ""
    return f"{user_paths.get(file, file)}{position}: {text}"
