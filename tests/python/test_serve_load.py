"""`scytale serve` at its limits, stopped and killed."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scytale
from conftest import Shell, eventually
from scytale import Ciphertexts, Program, ServerError
from scytale.serving.key_cache import LINGER, Entry, KeyCache
from servers import FOREVER, SPIN, as_owner, client_key, read_reply, server_key_file, serving

SUBTRACT, SPIN_CALL = "/programs/subtract/calls", "/programs/spin/calls"
# Each round leaves 2 MB more in an array, which its signature does not show.
HOARD = """\
func.func @hoard(%choice: i1 {secret.secret}, %rounds: index) -> i512 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %none = arith.constant 0 : i512
  %start = tensor.splat %none : tensor<9000xi512>
  %all = scf.for %i = %zero to %rounds step %one iter_args(%some = %start) -> tensor<9000xi512> {
    %number = arith.index_cast %i : index to i512
    %item = arith.select %choice, %number, %none : i512
    %more = tensor.insert %item into %some[%i] : tensor<9000xi512>
    scf.yield %more : tensor<9000xi512>
  }
  %last = arith.subi %rounds, %one : index
  %result = tensor.extract %all[%last] : tensor<9000xi512>
  return %result : i512
}
"""


@pytest.fixture(scope="module")
def spin(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("spin"))
    shell.succeeds("compile", shell.write("spin.mlir", SPIN), "-o", "spin.scy")
    return shell.folder / "spin.scy"


def upload(server, number=0):
    """Under a new credential, which it returns."""
    owner = as_owner()
    assert server.request("PUT", "/key", server_key_file(number), owner).status == 201
    return owner


def encrypt(program, *values):
    return Program.load(program).encrypt(client_key(), *values).to_bytes()


def decrypt(reply):
    assert reply.status == 200, reply.error
    return client_key().decrypt(Ciphertexts.from_bytes(reply.body))


def least_budget(shell, *arguments):
    """In megabytes, as the server's refusal of a smaller one advises."""
    return int(
        re.search(r"to (\d+) or more", shell.fails("serve", *arguments, "--memory-mb", 1))[1]
    )


def peak_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10


def test_a_long_call_lets_others_by_and_stops_with_its_client_or_its_deadline(
    shell, spin, subtract_program
):
    with serving(shell, spin, subtract_program, "--arg", FOREVER, "--threads", 1) as server:
        with scytale.connect(server.url, client_key()) as connection:
            connection.upload_key()
            with server.begin("POST", SPIN_CALL, encrypt(spin, 3), as_owner(client_key())):
                server.wait_for("running_batches", 1)
                assert connection.call("subtract", 5, 3) == 2
            server.wait_for("running_batches", 0)
        hasty = scytale.connect(server.url, client_key(), deadline=0.3)
        with pytest.raises(ServerError, match=r"deadline of 0\.3 seconds") as raised:
            hasty.call("spin", 3)
        assert (raised.value.status, raised.value.code) == (504, "deadline")
        server.wait_for("running_batches", 0)
        assert [each["outcome"] for each in server.events("call")] == [
            "ok",
            "abandoned",
            "deadline",
        ]


def test_the_queue_says_when_it_is_full_and_shutdown_finishes_it(shell, subtract_program):
    body = encrypt(subtract_program, 9, 2)
    with serving(shell, subtract_program, "--queue", 2) as server:
        owners = [upload(server), upload(server)]
        first = server.begin("POST", SUBTRACT, body, owners[0], sent=10)
        server.wait_for("queued_calls", 1)
        assert server.request("POST", SUBTRACT, body, owners[0]).code == "too_many_calls"
        second = server.begin("POST", SUBTRACT, body, owners[1], sent=10)
        server.wait_for("queued_calls", 2)
        full = server.request("POST", SUBTRACT, body, owners[0])
        assert (full.status, full.code, full.headers["Retry-After"]) == (503, "queue_full", "1")

        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: server.request("GET", "/health").status == 503)
        assert server.request("POST", SUBTRACT, body, owners[0]).code == "stopping"
        for connection in (first, second):
            connection.sendall(body[10:])
            assert decrypt(read_reply(connection)) == 7
        assert server.process.wait() == 0


def test_keys_stay_within_their_memory_and_their_disk(shell, subtract_program):
    body, size = encrypt(subtract_program, 9, 2), len(server_key_file())
    _, memory = scytale._runtime.server_key_bytes(client_key().parameters)
    budget = least_budget(shell, subtract_program) + 3 * memory // 2 // 10**6
    limits = ["--memory-mb", budget, "--key-disk-mb", 5 * size // 10**6 + 1]
    with serving(shell, subtract_program, *limits) as server, ThreadPoolExecutor(5) as pool:
        idle = server.metric("process_resident_memory_bytes")

        def upload_and_call(_):
            owner = upload(server)
            return owner, decrypt(server.request("POST", SUBTRACT, body, owner))

        owners, results = zip(*pool.map(upload_and_call, range(5)), strict=True)
        assert results == (7,) * 5
        assert (server.metric("loaded_keys"), server.metric("key_load_seconds_count")) == (2, 5)
        assert peak_memory(server) < budget * 10**6
        # The estimate of a key's size is close, and evicted keys are really freed.
        assert 1.7 * memory < server.metric("process_resident_memory_bytes") - idle < 2.3 * memory
        assert server.request("PUT", "/key", server_key_file(), as_owner()).code == "disk_full"
        assert server.request("DELETE", "/key", headers=owners[0]).status == 204
        upload(server)


def test_with_room_for_one_key_a_busy_client_neither_starves_another_nor_thrashes(
    shell, subtract_program
):
    body, budget = encrypt(subtract_program, 9, 2), least_budget(shell, subtract_program)
    with serving(shell, subtract_program, "--memory-mb", budget, "--threads", 8) as server:
        owners, served = [upload(server) for _ in range(3)], set()

        def keep_calling(number):
            while len(served) < len(owners):
                assert decrypt(server.request("POST", SUBTRACT, body, owners[number])) == 7
                served.add(number)

        with ThreadPoolExecutor(len(owners)) as pool:
            list(pool.map(keep_calling, range(len(owners))))
        # Each key comes once, and two come again for the calls that were waiting at the end.
        assert server.metric("key_load_seconds_count") <= 5 < server.metric("calls_total")
        assert server.metric("loaded_keys") == 1
        assert peak_memory(server) < budget * 10**6


def test_a_call_that_outgrows_the_budget_is_stopped_and_its_memory_returned(
    shell, subtract_program
):
    shell.succeeds("compile", shell.write("hoard.mlir", HOARD), "-o", "hoard.scy")
    programs = ["hoard.scy", subtract_program, "--arg", "rounds=9000"]
    budget = least_budget(shell, *programs)
    with serving(shell, *programs, "--memory-mb", budget) as server:
        connection = scytale.connect(server.url, client_key())
        assert connection.call("subtract", 5, 3) == 2
        before = server.metric("process_resident_memory_bytes")
        with pytest.raises(ServerError, match="more than the server's --memory-mb") as raised:
            connection.call("hoard", 1)
        assert (raised.value.status, raised.value.code) == (507, "out_of_memory")
        eventually(lambda: server.metric("process_resident_memory_bytes") < before + 50e6)
        assert connection.call("subtract", 5, 4) == 1
        assert peak_memory(server) < budget * 10**6
        # What could never fit is refused by its size.
        headers = as_owner(client_key()) | {"Content-Length": 3_000_000}
        assert read_reply(server.begin("POST", SUBTRACT, b"", headers)).code == "too_large"


def test_a_kill_loses_no_stored_key_and_a_retry_succeeds(shell, spin):
    stored, uploads = shell.folder / "stored", []

    def kill_first_upload(sent, total):
        if sent > total / 2 and not uploads:
            first.process.kill()
            first.process.wait()
            uploads.append("killed")

    with ThreadPoolExecutor(2) as pool:
        with serving(shell, spin, "--arg", FOREVER) as first:
            patient = {"retries": 100, "progress": kill_first_upload}
            scytale.connect(first.url, client_key()).upload_key()
            (kept,) = stored.iterdir()
            calling = pool.submit(
                scytale.connect(first.url, client_key(), **patient).call, "spin", 3
            )
            first.wait_for("running_batches", 1)
            late = scytale.connect(first.url, client_key(1), **patient)
            uploading = pool.submit(late.call, "spin", 2)
            eventually(lambda: uploads)
        assert list(stored.iterdir()) == [kept]
        with serving(shell, spin, "--arg", "rounds=1", port=first.port) as second:
            assert (calling.result(), uploading.result()) == (12, 6)
            assert second.metric("key_uploads_total") == 1
    assert kept.read_bytes() == server_key_file()


def test_a_key_that_is_damaged_on_disk_is_sent_again(shell, subtract_program):
    with serving(shell, subtract_program) as server:
        connection = scytale.connect(server.url, client_key())
        connection.upload_key()
        (file,) = (shell.folder / "stored").iterdir()
        file.write_bytes(server_key_file()[:-4] + b"lost")
        assert connection.call("subtract", 1, 2) == -1
        assert file.read_bytes() == server_key_file()


def test_a_server_that_was_never_there_is_reported_at_once(shell, subtract_program):
    with serving(shell, subtract_program) as server:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
    with pytest.raises(ServerError, match="cannot reach the server: Connection refused"):
        scytale.connect(server.url, client_key(), retries=10**6).programs()


@pytest.mark.parametrize(
    ("entry", "wanted", "next_swap", "is_evicted"),
    [
        ({"users": 1}, [], 0, False),
        ({}, ["old"], 101, False),
        ({"last_used": 100 - LINGER / 2}, [], 101, False),
        ({}, [], 101, True),
        ({"last_used": 100}, ["old"], 100, True),
    ],
)
def test_a_key_stays_while_it_is_in_use_or_is_busy_and_no_swap_is_due(
    entry, wanted, next_swap, is_evicted
):
    cache = KeyCache()
    cache.entries["old"], cache.next_swap = Entry(6, None, **entry), next_swap
    assert cache.make_room(4, "new", wanted, now=100) == is_evicted
    assert ("old" in cache.entries) != is_evicted


def test_idle_keys_go_first_and_then_one_busy_key_in_each_interval():
    cache = KeyCache()
    cache.swap_interval = 5
    cache.entries = {name: Entry(1, None, last_used=-at) for at, name in enumerate("abcde")}

    def shrink(now):
        cache.make_room(cache.size - 1, "a", "abc", now)
        return "".join(cache.entries)

    times = (100, 100, 100, 104, 105, 200)
    assert list(map(shrink, times)) == ["abcd", "abc", "ac", "ac", "a", "a"]
