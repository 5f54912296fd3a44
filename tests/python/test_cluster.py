"""Rows and wide circuits on a real cluster, whose workers come, go and die."""

import os
import signal
import socket
import sys

import dask
import numpy as np
import psutil
import pytest

import scytale
from clusters import Deployment, compile_lanes, recording_proxy, signal_on_job
from conftest import eventually
from scytale import U8, ClientKey, Program, Runner, ScytaleError, Secret, Tensor
from scytale.cluster import connect, with_scheme

ROWS = [[i % 251, i % 127] for i in range(600)]
DIFFERENCES = [[(a - b) % 256] for a, b in ROWS]


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("cluster")) as deployment:
        yield deployment.start()


@pytest.fixture(scope="module")
def client(deployment):
    with connect(deployment.address) as client:
        yield client


@pytest.fixture
def workers(deployment, client):
    return deployment.staff(client, 2)


@pytest.fixture(scope="module")
def subtract(subtract_program):
    return Program.load(subtract_program)


@pytest.fixture(scope="module")
def lanes(tmp_path_factory):
    return compile_lanes(tmp_path_factory.mktemp("lanes"), 200)


def simulator(program, client):
    return Runner(program.parameters, simulate=True, cluster=client, digits=True)


def check_rotations(runner, expected, workers=2):
    report = runner.report()
    shares = report["blind_rotations_per_worker"]
    assert report["blind_rotations"] == sum(shares) == expected
    assert len(shares) == workers
    assert min(shares) > 0


def test_rows_are_shared_and_come_back_in_order(client, workers, subtract):
    runner = simulator(subtract, client)
    assert list(runner.map(subtract, iter(ROWS), unsigned=True)) == DIFFERENCES
    check_rotations(runner, len(ROWS) * subtract.report["fed_back"]["blind_rotations"])
    assert runner.report()["external_products"] == len(ROWS) * subtract.report["external_products"]


def test_one_wide_circuit_is_shared_and_no_bootstrap_runs_twice(client, workers, lanes):
    program, arguments, results = lanes
    runner = simulator(program, client)
    assert runner.call(program, *arguments, unsigned=True) == results
    check_rotations(runner, program.report["fed_back"]["blind_rotations"])


def test_workers_expand_fresh_bits_in_rows_and_in_pieces(client, workers, subtract):
    for count in (len(ROWS), 1):
        runner = Runner(subtract.parameters, simulate=True, cluster=client)
        assert list(runner.map(subtract, ROWS[:count], unsigned=True)) == DIFFERENCES[:count]
        report = runner.report()
        assert (report["blind_rotations"], report["expansions"]) == (0, 8 * count)


def test_a_dot_product_of_digits_is_shared_by_sending_its_rotations(client, workers):
    @scytale.compile
    def dot(a: Secret[Tensor[[32], U8]], b: Secret[Tensor[[32], U8]]):
        return a.astype(np.uint32) @ b.astype(np.uint32)

    a, b = np.random.default_rng(0).integers(0, 256, (2, 32))
    runner = Runner(dot.program.parameters, cluster=client, digits=True)
    assert runner.call(dot.program, a.tolist(), b.tolist(), unsigned=True) == [a @ b]
    needed = dot.program.report["fed_back"]["blind_rotations"]
    assert runner.report()["blind_rotations"] == needed
    assert min(runner.report()["blind_rotations_per_worker"]) > 0.4 * needed


def test_lookups_stores_and_wide_sums_run_on_workers(client, workers):
    @scytale.compile
    def shop(
        x: Secret[Tensor[[256], U8]],
        i: Secret[U8],
        w: Tensor[[2, 256], U8],
        table: Tensor[[256, 600], U8],
    ):
        sums = w.astype(np.int32) @ x
        x[i] = 7
        return sums[0], sums[1] >> 9, table[i], x

    rng = np.random.default_rng(0)
    x, w, table = (rng.integers(0, 256, shape) for shape in (256, (2, 256), (256, 600)))
    runner = Runner(shop.program.parameters, cluster=client)
    found = runner.call(shop.program, x.tolist(), 200, w, table)
    sums, x[200] = w @ x, 7
    assert found == [sums[0], sums[1] >> 9, table[200].tolist(), x.tolist()]
    assert sum(runner.report()["blind_rotations_per_worker"]) > 0


def test_a_compiled_function_takes_a_client(client, workers):
    @scytale.compile
    def larger(a: Secret[U8], b: Secret[U8]) -> U8:
        return max(a, b)

    assert larger.map(ROWS[:300], simulate=True, cluster=client) == list(map(max, ROWS[:300]))
    with pytest.raises(ScytaleError, match="must be a Dask client, not a str"):
        larger.map(ROWS, simulate=True, cluster="local:2")


def test_the_server_key_goes_to_each_worker_once_and_the_client_key_to_none(
    deployment, workers, tmp_path
):
    program, arguments, results = compile_lanes(tmp_path, 2)
    secret = ClientKey.generate(program.parameters)
    with recording_proxy(deployment.address) as (address, records), connect(address) as client:
        # Each is a new engine, which must find that the workers have the key already.
        rows, circuit = (secret.server_key().with_cluster(client) for _ in range(2))
        encrypted = program.encrypt_digits(secret, *arguments)
        outputs = [*program.evaluate_rows(rows, [encrypted] * 4)]
        outputs.append(program.evaluate(circuit, encrypted))
    assert [[secret.decrypt(each, unsigned=True).tolist()] for each in outputs] == [results] * 5

    def times_sent(data):
        return sum(record.count(data) for record in records)

    server_file, client_file = secret.server_key().to_bytes(), secret.to_bytes()
    assert times_sent(server_file[-256:]) == len(workers)
    bits = client_file[-256:]
    assert set(bits) == {0, 1}
    as_array = np.frombuffer(bits, np.uint8)
    forms = [bits, as_array.astype("<u8").tobytes(), client_file[:12]]
    forms += [np.packbits(as_array[skip:][:200]).tobytes() for skip in range(8)]
    assert not any(map(times_sent, forms))

    check_rotations(circuit, program.report["fed_back"]["blind_rotations"])
    assert circuit.report()["key_bytes_sent"] == 0
    # Only the results' digits came back, and one selector would be as large as nine of them.
    digit_bytes = 8 * 2049
    assert circuit.report()["bytes_moved"] < (32 + 8) * digit_bytes


def test_a_worker_that_joins_late_takes_part(deployment, client, workers, subtract):
    def rows():
        yield from ROWS
        deployment.staff(client, 3)
        for _ in range(200):
            if any(runner.report()["blind_rotations_per_worker"][2:]):
                return
            yield from ROWS

    runner = simulator(subtract, client)
    results = list(runner.map(subtract, rows(), unsigned=True))
    assert results == DIFFERENCES * (len(results) // len(ROWS))
    check_rotations(
        runner, len(results) * subtract.report["fed_back"]["blind_rotations"], workers=3
    )

    # It is spare now, and can be killed in the middle of a batch.
    signal_on_job(client, workers[0], 2, signal.SIGKILL)
    runner = simulator(subtract, client)
    assert list(runner.map(subtract, ROWS * 3, unsigned=True)) == DIFFERENCES * 3
    assert workers[0] not in client.nthreads()
    check_rotations(
        runner, 3 * len(ROWS) * subtract.report["fed_back"]["blind_rotations"], workers=3
    )


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_worker_lost_within_a_circuit_costs_only_its_last_piece(
    client, workers, lanes, fate, monkeypatch
):
    monkeypatch.setenv("SCYTALE_CLUSTER_TIMEOUT", "5")
    program, arguments, results = lanes
    victim = psutil.Process(client.run(os.getpid)[workers[0]])
    signal_on_job(client, workers[0], 2, fate)
    runner = simulator(program, client)
    assert runner.call(program, *arguments, unsigned=True) == results
    # Its first piece counts, so that was not run again.
    check_rotations(runner, program.report["fed_back"]["blind_rotations"])
    assert victim.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
    victim.kill()
    eventually(lambda: list(client.nthreads()) == [workers[1]])


def test_a_worker_that_has_dropped_the_program_gets_it_again(client, workers, subtract):
    def rows():
        yield from ROWS
        client.run(exec, "from scytale.cluster import worker; worker._programs._items.clear()", {})
        yield from ROWS

    runner = simulator(subtract, client)
    assert list(runner.map(subtract, rows(), unsigned=True)) == DIFFERENCES * 2
    check_rotations(runner, 2 * len(ROWS) * subtract.report["fed_back"]["blind_rotations"])


def test_a_job_that_kills_every_worker_is_an_error(tmp_path, subtract):
    with Deployment(tmp_path) as deployment, connect(deployment.start().address) as client:
        for address in deployment.staff(client, 4):
            signal_on_job(client, address, 1, signal.SIGKILL)
        with pytest.raises(ScytaleError, match="3 workers were lost on the same job"):
            simulator(subtract, client).call(subtract, 1, 2)


def test_a_worker_of_another_version_is_named(client, workers, subtract):
    def set_version(version):
        source = f"import scytale; scytale.__version__ = {version!r}"
        client.run(exec, source, {}, workers=[workers[1]])

    set_version("0.0.1")
    try:
        with pytest.raises(ScytaleError, match=f"{workers[1]} has Scytale version 0.0.1, but"):
            simulator(subtract, client).call(subtract, 1, 2)
    finally:
        set_version(scytale.__version__)


def test_a_batch_resumes_after_its_scheduler_is_lost(
    deployment, client, workers, subtract, tmp_path
):
    """This ends the shared cluster, so it is its last test."""
    runner, checkpoint, seen = simulator(subtract, client), tmp_path / "rows", []

    def run_until_lost():
        for results in runner.map(subtract, ROWS * 4, unsigned=True, checkpoint=checkpoint):
            seen.append(results)
            deployment.scheduler.kill()

    with pytest.raises(ScytaleError, match="lost the connection to the scheduler at tcp://127"):
        run_until_lost()
    assert 0 < len(seen) < 4 * len(ROWS)

    resumed = simulator(subtract, None)
    results = resumed.map(subtract, ROWS * 4, unsigned=True, checkpoint=checkpoint)
    assert list(results) == DIFFERENCES * 4
    redone = resumed.report()["blind_rotations"] // subtract.report["fed_back"]["blind_rotations"]
    assert 0 < redone <= 4 * len(ROWS) - len(seen)


def test_no_workers_and_a_frozen_scheduler_are_errors(tmp_path, subtract, monkeypatch):
    with Deployment(tmp_path) as empty, connect(empty.start().address) as client:
        monkeypatch.setenv("SCYTALE_CLUSTER_TIMEOUT", "3")
        with pytest.raises(ScytaleError, match="has had no workers for 3 seconds"):
            simulator(subtract, client).call(subtract, 1, 2)
        empty.scheduler.send_signal(signal.SIGSTOP)
        with pytest.raises(ScytaleError, match="lost the connection to the scheduler"):
            simulator(subtract, client).call(subtract, 1, 2)
        empty.scheduler.kill()
        eventually(lambda: client.status != "running")


def test_an_address_with_no_scheduler_is_an_error(monkeypatch):
    monkeypatch.setenv("SCYTALE_CLUSTER_TIMEOUT", "0.5")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ScytaleError, match=f"cannot reach a Dask scheduler at tcp://{address}"):
            connect(address).__enter__()


@pytest.mark.parametrize(
    ("host", "scheme"),
    [(host, "tcp") for host in ("127.0.0.1", "127.8.9.1", "[::1]", "localhost")]
    + [(host, "tls") for host in ("192.0.2.1", "0.0.0.0", "[::]", "127.0.0.1.invalid", "node")],
)
def test_only_loopback_is_plain_tcp_unasked(host, scheme):
    """This only reads the addresses."""
    assert with_scheme(f"{host}:1") == f"{scheme}://{host}:1"
    assert with_scheme(f"tcp://{host}:1") == f"tcp://{host}:1"


def test_an_address_that_is_not_known_as_loopback_gets_tls_or_nothing(monkeypatch):
    dialled = []

    def dial(address, **_):
        dialled.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr("scytale.cluster.client._Client", dial)
    # To the resolver this is 127.0.0.1, so not even a broken guard could leave the machine.
    with pytest.raises(ScytaleError, match=r"set up TLS, or give tcp://127\.1:1 to connect"):
        connect("127.1:1").__enter__()
    assert dialled == []
    with dask.config.set({"distributed.comm.tls.ca-file": "ca.pem"}), pytest.raises(ScytaleError):
        connect("127.1:1").__enter__()
    assert dialled == ["tls://127.1:1"]


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ScytaleError, match=r"pip install 'scytale\[cluster\]'"):
        connect("local:2").__enter__()
