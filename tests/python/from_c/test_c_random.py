"""Seeded random programs must agree with their native builds, and fail where those stop."""

import functools
import os
from dataclasses import replace

import pytest
from c_writer import Writer
from native import Failure, run_both

from scytale import CompileError, CompileOptions, compile_file
from scytale.parameters import shipped_sets

SEEDS = range(int(os.environ.get("SCYTALE_C_SEEDS", "6")))


@pytest.fixture(scope="module")
def try_seed(tmp_path_factory):
    """Gives whether a seed's program was accepted, and `run_both` of it."""
    sets = [each["name"] for each in shipped_sets()]

    @functools.cache
    def run(seed):
        folder = tmp_path_factory.mktemp(f"seed{seed}")
        (folder / "include").mkdir()
        files = Writer(seed).files()
        for name, text in files.items():
            (folder / name).write_text(text)
        paths = [folder / name for name in files if not name.endswith(".h")]
        # Under a tiny limit, loops stay rolled.
        limit = (None, 1, None, 40, None, 200, None)[seed % 7]
        options = CompileOptions(
            params=sets[seed % len(sets)], unroll_limit=limit, include=[folder / "include"]
        )
        try:
            program, is_accepted = compile_file(paths, options), True
        except CompileError:
            # Only a check that every call fails may be a reason.
            program, is_accepted = compile_file(paths, replace(options, unchecked=True)), False
        return is_accepted, run_both(paths, program, options, folder, sanitize=True)

    return run


@pytest.mark.parametrize("seed", SEEDS)
def test_agrees_with_its_native_build(seed, try_seed):
    is_accepted, runs = try_seed(seed)
    for call, result, wanted in runs:
        if not is_accepted:
            assert isinstance(wanted, Failure), f"on {call}"
        elif isinstance(wanted, Failure):
            # The kinds may differ, since a failure in the clear hides an earlier secret one.
            assert isinstance(result, Failure), f"on {call}"
        else:
            assert result == wanted, f"on {call}"


def test_most_programs_are_accepted_and_some_calls_fail(try_seed):
    tried = [try_seed(seed) for seed in SEEDS]
    assert sum(is_accepted for is_accepted, _ in tried) >= 0.8 * len(tried)
    failed = [isinstance(wanted, Failure) for _, runs in tried for _, _, wanted in runs]
    assert 0.03 < sum(failed) / len(failed) < 0.5
