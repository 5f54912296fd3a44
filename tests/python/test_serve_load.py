"""`scytale serve` at its limits, stopped and killed."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import scytale
from conftest import Shell, eventually
from scytale import Ciphertexts, Program, ServerError
from scytale.serving.key_cache import LINGER, Entry, KeyCache
from servers import FOREVER, SPIN, as_owner, client_key, read_reply, server_key_file, serving

SUBTRACT, SPIN_CALL = "/programs/subtract/calls", "/programs/spin/calls"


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
    limits = ["--key-memory-mb", 2 * memory // 10**6 + 1, "--key-disk-mb", 5 * size // 10**6 + 1]
    with serving(shell, subtract_program, *limits) as server, ThreadPoolExecutor(5) as pool:
        idle = server.metric("process_resident_memory_bytes")
        owners = [upload(server) for _ in range(5)]
        assert server.request("PUT", "/key", server_key_file(), as_owner()).code == "disk_full"
        replies = pool.map(lambda owner: server.request("POST", SUBTRACT, body, owner), owners)
        assert list(map(decrypt, replies)) == [7] * 5
        assert (server.metric("loaded_keys"), server.metric("key_load_seconds_count")) == (2, 5)
        # The estimate of a key's size is close, and evicted keys are really freed.
        assert 1.7 * memory < server.metric("process_resident_memory_bytes") - idle < 2.7 * memory
        assert server.request("DELETE", "/key", headers=owners[0]).status == 204
        upload(server)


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
    ("entry", "wanted", "is_evicted"),
    [
        ({"users": 1}, [], False),
        ({"lease": 1}, ["old"], False),
        ({"lease": 1, "last_used": 100 - LINGER / 2}, [], False),
        ({"lease": 1}, [], True),
        ({"lease": 0, "last_used": 100}, ["old"], True),
    ],
)
def test_a_key_stays_while_it_is_in_use_or_is_busy_within_its_lease(entry, wanted, is_evicted):
    cache = KeyCache(budget=10)
    cache.entries["old"] = Entry(6, None, **entry)
    assert cache.make_room(6, wanted, now=100) == is_evicted
    assert ("old" in cache.entries) != is_evicted


def test_the_least_recently_used_key_that_nobody_waits_for_goes_first():
    cache = KeyCache(budget=3)
    cache.entries = {name: Entry(1, None, last_used=at) for at, name in enumerate("abc")}
    assert cache.make_room(1, ["a"], now=100)
    assert list(cache.entries) == ["a", "c"]
