"""`scytale info --cores`, which replays the scheduler on the program's cost model."""

import json

import pytest

from clusters import POWERS, compile_lanes
from scytale import Program


def test_one_core_takes_the_cost_of_all_the_work_and_its_batches(tmp_path):
    program, _, _ = compile_lanes(tmp_path, 2)
    report, predicted = program.report["fed_back"], program.predict(1)
    costs, fresh_bits = program.report["cost_model"], 2 * 2 * 16
    assert predicted.expansions == fresh_bits // 2
    assert predicted.blind_rotations == report["blind_rotations"] - predicted.expansions > 0
    assert predicted.seconds == pytest.approx(
        predicted.batches * costs["batch_seconds"]
        + predicted.blind_rotations * costs["rotation_seconds"]
        + (report["selectors"] - fresh_bits) * costs["selector_seconds"]
        + fresh_bits * costs["expansion_seconds"]
        + report["external_products"] * costs["external_product_seconds"]
    )


def test_a_wide_circuit_scales_until_its_depth_binds(tmp_path):
    program, _, _ = compile_lanes(tmp_path, 40)
    one, two, many = (program.predict(cores) for cores in (1, 2, 10_000))
    assert 1.9 < one.seconds / two.seconds <= 2.01
    # Batches stay wide on two cores, and are of one bootstrap when cores are to spare.
    assert two.blind_rotations / two.batches > 10
    assert many.batches == many.blind_rotations
    rotation = program.report["cost_model"]["rotation_seconds"]
    assert 1 < many.seconds / (program.report["depth"] * rotation) < 4


def test_the_trees_of_a_large_read_are_shared_among_cores(compile_text):
    """The words are computed, since an argument's would be read packed."""
    program = compile_text("""
        func.func @read(%words: tensor<500xi32> {secret.secret}, %at: i9 {secret.secret}) -> i32 {
          %mask = arith.constant dense<21> : tensor<500xi32>
          %masked = arith.xori %words, %mask : tensor<500xi32>
          %index = arith.index_castui %at : i9 to index
          %word = tensor.extract %masked[%index] : tensor<500xi32>
          return %word : i32
        }""")
    assert program.predict(1).seconds / program.predict(2).seconds > 1.7


def test_info_labels_the_prediction(shell, subtract_program):
    assert "s on 2 cores (not measured)" in shell.succeeds("info", subtract_program, "--cores", 2)
    report = json.loads(shell.succeeds("info", subtract_program, "--cores", 2, "--json"))
    assert report["predicted_seconds"] == Program.load(subtract_program).predict(2).seconds


def test_a_run_time_loop_needs_its_count(shell):
    shell.succeeds("compile", shell.write("powers.mlir", POWERS), "-o", "powers.scy")
    command = ["info", "powers.scy", "--cores", 4]
    assert "unknown: its loops need a value (--arg) for rounds" in shell.succeeds(*command)
    short, long = (
        json.loads(shell.succeeds(*command, "--arg", f"rounds={rounds}", "--json"))
        for rounds in (64, 640)
    )
    assert 8 < long["predicted_seconds"] / short["predicted_seconds"] < 11
    assert "only whole public arguments" in shell.fails(*command, "--arg", "bases=[1, 2, 3, 4]")
