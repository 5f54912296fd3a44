"""Adapts the pages to MkDocs. They are written to be read in a checkout too."""

import os
import re
from typing import Any


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    def unlink(link: re.Match[str]) -> str:
        # The site has no copy of the examples and the sources, so it shows their paths.
        path = os.path.normpath(os.path.join("docs", os.path.dirname(page.file.src_uri), link[1]))
        return link[0] if path.startswith("docs/") else f"`{path}`"

    markdown = re.sub(r"\[[^\]]*\]\((\.\./[^)#]*)\)", unlink, markdown)
    return re.sub(r"(?m)^( *```\w+) file=(\S+)$", r'\1 title="\2"', markdown)
