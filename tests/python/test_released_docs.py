"""The snippets of the released docs still run, on the released examples."""

import os
import re
import subprocess

import pytest

from conftest import ROOT
from test_crate import run_crate
from test_docs import SNIPPET, follow

RELEASE = "dac7d75"
RUNTIME_TESTS = "backends/tfhe_rs/runtime/tests"
LANGUAGES = ["c", "mlir-input", "netlists", "python"]
TOPICS = ["cli", "client-server", "parameters", "scaling", "security", "tutorial"]
PAGES = ["README.md", *(f"docs/{name}.md" for name in LANGUAGES + TOPICS)]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    paths = ["README.md", "docs", "examples", "benchmarks", "params", RUNTIME_TESTS]
    archive = subprocess.run(["git", "archive", RELEASE, *paths], cwd=ROOT, capture_output=True)
    if archive.returncode and not os.environ.get("SCYTALE_REQUIRE_TOOLS"):
        pytest.skip(f"this checkout lacks the released commit, {RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    # Arguments now travel as fresh bits, so this report has lower counts and one more column.
    page = folder / "docs" / "cli.md"
    text, found = re.subn(
        r"(?s)(?<=  blind rotations       )45\n.*?(?=```)", "...\n", page.read_text()
    )
    assert found == 1
    page.write_text(text)
    # Bootstraps are faster, and more sets are shipped. The other columns must stay.
    page = folder / "docs" / "parameters.md"
    text, found = re.subn(r"(?m)(?<= MB) +[\d.]+ ms$", "...", page.read_text())
    assert found == 6
    page.write_text(text)
    # These showed that floats were refused. Now they compile.
    for name, printed in (("python.md", "104\n"), ("mlir-input.md", "")):
        page = folder / "docs" / name
        text, found = re.subn(
            r"(?ms)^halve\.\w+:\d+:\d+: error: [^\n]*float.*?(?=^```)", printed, page.read_text()
        )
        assert found == 1
        page.write_text(text)
    (folder / "dev").symlink_to(ROOT / "dev")
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_snippets(page, release, tmp_path, monkeypatch):
    # `info` must still work, but its counts, versions and forms are today's.
    follow(release / page, release, tmp_path, monkeypatch, skipping=["rust"], any_info=True)


def test_rust_snippets(release, shell):
    """Each is the program of the crate that `cli.md` emits, which has the runtime too."""
    shell.succeeds("compile", release / "examples/auction.mlir", "--emit", "rust", "-o", "auction")
    crate = shell.folder / "auction"
    (crate / "tests").mkdir()
    (crate / "tests" / "samples").symlink_to(release / RUNTIME_TESTS / "samples")
    printed = {
        page.name: run_crate(crate, text)
        for page in (release / "docs").glob("*.md")
        for language, _, text in SNIPPET.findall(page.read_text())
        if language == "rust"
    }
    assert printed == {"cli.md": "bidder 1 pays 750\n", "client-server.md": "", "runtime.md": ""}
