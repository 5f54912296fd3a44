"""The extension module `scytale._runtime`, below the package's own checks."""

import contextlib
import subprocess
import sys
import threading

import pytest

from conftest import ROOT
from scytale import _runtime
from scytale.values.signature import Port

# tally(counts: secret [u4; 2], weight: u4, rounds: u8) = rounds * weight * sum(counts)
SAMPLE = (ROOT / "backends/tfhe_rs/runtime/tests/samples/version1.scy").read_bytes()


@pytest.fixture
def program():
    return _runtime.Program.from_bytes(SAMPLE)


@pytest.fixture
def client(program):
    return _runtime.ClientKey.simulated(program.interface.parameters)


@pytest.fixture
def evaluator(client):
    return _runtime.Evaluator(client.server_key())


@pytest.fixture
def many_rows(client):
    """Far more work than a test waits for."""
    return [[client.encrypt([([1, 2], 4)], "digits")[0], [1], [255]]] * 10_000


def test_stub_matches_the_module(tmp_path):
    command = [sys.executable, "-m", "mypy.stubtest", "scytale._runtime"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_signature(program):
    assert program.interface.name == "tally"
    ports = map(Port.from_runtime, program.interface.arguments)
    assert [(p.name, p.width, p.signedness, p.shape, p.secret) for p in ports] == [
        ("counts", 4, "signless", (2,), True),
        ("weight", 4, "signless", (), False),
        ("rounds", 8, "signless", (), False),
    ]


def test_values_go_in_signed_or_unsigned_and_come_out_unsigned(program, client, evaluator):
    rows = [[client.encrypt([([-8, 15], 4)], "digits")[0], [weight], [3]] for weight in (-1, 15, 2)]
    results = evaluator.evaluate(program, rows)
    assert [client.decrypt(total) for (total,) in results] == [[11], [11], [10]]
    assert client.decrypt(client.encrypt([([-1, 1 << 299], 300)], "digits")[0]) == [
        (1 << 300) - 1,
        1 << 299,
    ]


def test_counts_add_up_over_calls(program, client, evaluator):
    rows = [[client.encrypt([([1, 2], 4)], "digits")[0], [3], [2]]]
    evaluator.evaluate(program, rows)
    once = (evaluator.blind_rotations, evaluator.external_products)
    evaluator.evaluate(program, rows * 2)
    assert min(once) > 0
    assert (evaluator.blind_rotations, evaluator.external_products) == (3 * once[0], 3 * once[1])


def test_bad_input_is_an_error(program, client, evaluator):
    counts = client.encrypt([([1, 2], 4)], "digits")[0]
    stranger = _runtime.ClientKey.simulated(program.interface.parameters)
    for action, message in [
        (lambda: _runtime.Program.from_bytes(SAMPLE[:-1]), "truncated"),
        (lambda: _runtime.Evaluator(client.server_key(), -1), "-1 threads"),
        (lambda: client.encrypt([([16], 4)], "digits")[0], "16 does not fit in 4 bits"),
        (lambda: stranger.decrypt(counts), "another key"),
        (lambda: evaluator.evaluate(program, [[counts, [16], [1]]]), "'weight', 16 does not fit"),
        (lambda: evaluator.evaluate(program, [[[1, 2], [1], [1]]]), "'counts' is secret"),
        (lambda: evaluator.evaluate(program, [[counts, [1], [1], [1]]]), "3 arguments, but 4"),
    ]:
        with pytest.raises(_runtime.Error, match=message):
            action()


def test_exception_from_progress_stops_the_evaluation(program, evaluator, many_rows):
    with pytest.raises(ZeroDivisionError):
        evaluator.evaluate(program, many_rows, lambda _: 1 / 0)


def test_other_threads_run_during_an_evaluation(program, evaluator, many_rows):
    """With a switch interval this long, a thread runs only if the GIL is given up."""
    reports = []

    def stop(rotations):
        reports.append(rotations)
        raise InterruptedError

    def evaluate():
        with contextlib.suppress(InterruptedError):
            evaluator.evaluate(program, many_rows, stop)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=evaluate)
        thread.start()
        reports_on_waking = len(reports)
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert (reports_on_waking, len(reports)) == (0, 1)
