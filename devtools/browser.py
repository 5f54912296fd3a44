"""Starts the machine's own Chromium, for the page's tests and its picture."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright

from devtools.process import DevError


def find_chromium() -> str | None:
    names = (os.environ.get("SCYTALE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (executable := find_chromium()):
        raise DevError("there is no chromium on PATH; install it, or set SCYTALE_CHROMIUM")
    # Playwright turns its background traffic off. The rule fails any look-up that remains.
    flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=executable, args=flags)) as browser,
    ):
        yield browser
