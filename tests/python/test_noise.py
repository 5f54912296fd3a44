"""Holds the compiler's noise model to the kernel: a seeded, quick `./dev noise`."""

import dataclasses

import pytest

from devtools.noise import failures, page, predictions, stages
from devtools.noise.record import Record
from devtools.noise.sampler import default_set, sample, shipped_sets

SETS = shipped_sets()
DEFAULT = default_set()
ONE_KEY = range(1, 2)
ROUNDS = 6


def faults(measurements, fields):
    compared = stages.compare(measurements, fields)
    return [fault for stage in compared for fault in stage.faults(allow_chance=True)]


@pytest.fixture(scope="module")
def default_measurements():
    return stages.measure(DEFAULT, ONE_KEY, ROUNDS)


@pytest.mark.parametrize("name", SETS)
def test_each_stage_is_within_its_margin(name, default_measurements):
    fields = SETS[name]
    measured = (
        default_measurements if fields == DEFAULT else stages.measure(fields, ONE_KEY, ROUNDS)
    )
    assert faults(measured, fields) == []


@pytest.mark.parametrize(
    ("stage", "bits", "complaint"),
    [
        ("keyswitch", 0.5, "below"),
        ("keyswitch", -0.5, "above"),
        ("modulus_switch", 0.25, "below"),
        ("modulus_switch", -0.25, "above"),
        ("blind_rotation", 1.5, "below"),
        ("trace", -1.5, "above"),
        ("cmux_0", 1.5, "below"),
        ("expansion_trace", 1.5, "below"),
        ("cmux_expanded", 1.5, "below"),
        ("chain_distinct", 1.5, "below"),
        ("packed_lookup", 2, "below"),
        ("window_fresh", 2, "below"),
        ("window_rotated_rounded", 2, "below"),
    ],
)
def test_a_kernel_with_other_noise_is_caught(default_measurements, stage, bits, complaint):
    found = default_measurements[stage]
    shifted = {**found, "log2_mean_squares": [log2 + bits for log2 in found["log2_mean_squares"]]}
    (fault,) = faults({**default_measurements, stage: shifted}, DEFAULT)
    assert fault.startswith(f"{stage}: ")
    assert complaint in fault


def test_a_modulus_switch_that_is_off_centre_is_caught(default_measurements):
    found = default_measurements["modulus_switch"]
    # Half a step of the rotation, the likeliest slip, is an eighth of a standard deviation.
    shifted = {**found, "means": [mean + 0.125 for mean in found["means"]]}
    (fault,) = faults({**default_measurements, "modulus_switch": shifted}, DEFAULT)
    assert fault.startswith("modulus_switch: the mean")


@pytest.mark.parametrize("uses", [0, 1, 16], ids=["switches", "distinct", "reused"])
def test_the_predicted_rate_bounds_real_failures(uses):
    count = failures.count_bootstraps(DEFAULT, uses, rate=-6, expected=256)
    assert list(count.faults(allow_chance=True)) == []
    assert count.observed > count.predicted - (6 if uses > 1 else 2.5)

    # The same failures refute the prediction for a set with a quarter of the variance.
    key = "glwe_noise_std_dev" if uses else "lwe_noise_std_dev"
    quieter = {**count.parameters, key: count.parameters[key] / 2}
    (fault,) = dataclasses.replace(count, parameters=quieter).faults(allow_chance=True)
    assert " fails at " in fault


def test_the_predicted_rate_bounds_real_failures_under_fresh_bits():
    for count in failures.count_decryptions(DEFAULT, "expansion", [1, 16], [-6], range(1, 3), 64):
        assert list(count.faults(allow_chance=True)) == []
        assert count.observed > count.predicted - 4


def test_the_kernel_and_the_compiler_choose_the_same_conversions():
    def gadget(levels, base_log):
        return {"levels": levels, "base_log": base_log}

    variants = [
        {"selector": gadget(8, 3)},
        {"selector": gadget(3, 5), "split_trace_steps": 0},
        {"trace": gadget(2, 15)},
        {"trace": gadget(4, 10), "split_trace_steps": 10},
        {"glwe_dimension": 1, "polynomial_size": 2048},
    ]
    chosen = []
    for fields in [
        *SETS.values(),
        *({**DEFAULT, "log2_failure_target": -1, **v} for v in variants),
    ]:
        chosen += sample(fields, ONE_KEY, "plans")
        assert predictions.describe_set(fields)["conversions"] == chosen[-1], fields
    assert chosen[0]["expansion"]["selector"] == gadget(3, 6)
    assert chosen[len(SETS)]["expansion"] is None


def test_the_recorded_measurements_bear_out_the_model_and_the_docs_show_them():
    comparison = page.Comparison(Record.load())
    assert comparison.faults() == []
    assert comparison.page() == page.PATH.read_text(), "run ./dev noise report"
