"""The snippets of the released docs still run, on the released examples."""

import os
import subprocess

import pytest

from conftest import ROOT
from test_docs import follow

RELEASE = "dac7d75"
LANGUAGES = ["c", "mlir-input", "netlists", "python"]
TOPICS = ["cli", "client-server", "parameters", "scaling", "security", "tutorial"]
PAGES = ["README.md", *(f"docs/{name}.md" for name in LANGUAGES + TOPICS)]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    paths = ["README.md", "docs", "examples", "benchmarks", "params"]
    archive = subprocess.run(["git", "archive", RELEASE, *paths], cwd=ROOT, capture_output=True)
    if archive.returncode and not os.environ.get("SCYTALE_REQUIRE_TOOLS"):
        pytest.skip(f"this checkout lacks the released commit, {RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    (folder / "dev").symlink_to(ROOT / "dev")
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_snippets(page, release, tmp_path, monkeypatch):
    # Rust examples need a crate, and run only from today's pages.
    follow(release / page, release, tmp_path, monkeypatch, skipping=["rust"])
