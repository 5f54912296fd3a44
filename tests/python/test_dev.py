"""The commands of `./dev`, and the parts that decide what to do again."""

import os
import subprocess

import pytest

from conftest import ROOT
from devtools import build, cargo, toolchain


def test_interrupted_set_up_is_done_again_and_then_never(tmp_path):
    folder = tmp_path / "toolchain"

    def interrupted():
        (folder / "half").mkdir(parents=True)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toolchain._create_once(folder, interrupted)
    toolchain._create_once(folder, lambda: (folder / "whole").mkdir(parents=True))
    toolchain._create_once(folder, interrupted)
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]


def test_part_is_built_exactly_when_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "STATE", tmp_path)
    source, built, installed = (tmp_path / name for name in ("source", "built", "installed"))
    builds = []

    def compile_source():
        builds.append(source.read_text())
        built.write_text(source.read_text())

    part = build.Part("part", [source], compile_source, {built: installed})
    source.write_text("one")
    part.refresh()
    part.refresh()
    source.write_text("two")
    os.utime(source, (0, 0))
    part.refresh()
    installed.unlink()
    part.refresh()
    assert builds == ["one", "two", "two"]
    assert installed.read_text() == "two"


def test_seed_carries_third_party_crates_and_none_of_ours(tmp_path, monkeypatch):
    theirs = [".fingerprint/tfhe-1/lib", "deps/libtfhe-1.rlib"]
    ours = [".fingerprint/scytale-kernel-2/lib", "deps/libscytale_kernel-2.rlib"]
    first, second = tmp_path / "first", tmp_path / "second"
    for name in theirs + ours:
        (first / name).parent.mkdir(parents=True, exist_ok=True)
        (first / name).touch()
    monkeypatch.setattr(cargo, "SEEDS", tmp_path / "seeds")
    monkeypatch.setattr(cargo, "RELEASE", first)
    cargo._save_seed()
    monkeypatch.setattr(cargo, "RELEASE", second)
    cargo._plant_seed()
    planted = sorted(str(path.relative_to(second)) for path in second.rglob("*") if path.is_file())
    assert planted == theirs


def dev(*arguments):
    return subprocess.check_output([ROOT / "dev", *arguments], text=True, cwd="/")


def test_demo():
    assert "Bidder 1 wins and pays 750." in dev("demo")


def test_opt_prints_only_the_tools_output():
    assert dev("opt", ROOT / "examples" / "auction.mlir").startswith("module {\n")
