"""Which exceptions become Scytale's errors, and which keep their types."""

import errno
import signal
import subprocess
import sys
import time

import pytest

import scytale
from conftest import ROOT
from scytale import Program, Runner, ScytaleError
from scytale.support.errors import DamagedFileError, InputError, WrongKeyError, reporting

TALLY = Program.load(ROOT / "backends/tfhe_rs/runtime/tests/samples/version1.scy")


def evaluate_for_ever():
    list(Runner(TALLY.parameters, simulate=True).map(TALLY, iter(lambda: [[1, 2], 1, 255], None)))


def wait_for_ever():
    with reporting("a file"), reporting():
        while True:
            time.process_time()


@pytest.mark.parametrize("work", [evaluate_for_ever, wait_for_ever])
@pytest.mark.parametrize("error", [TimeoutError(), OSError(errno.ETIME, "late"), LookupError()])
def test_an_exception_from_a_signal_handler_keeps_its_type(work, error):
    def give_up(*_):
        raise error

    # The suite's own time limit has the real timer.
    earlier = signal.signal(signal.SIGVTALRM, give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.15)
        with pytest.raises(type(error)) as caught:
            work()
        assert caught.value is error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def test_a_server_can_tell_its_errors_apart():
    client, stranger = (scytale.ClientKey.generate(TALLY.parameters) for _ in range(2))
    counts, other_set = TALLY.encrypt(client, [1, 2]), scytale.ClientKey.generate()
    for action, kind in [
        (lambda: scytale.Ciphertexts.from_bytes(counts.to_bytes()[:-1]), DamagedFileError),
        (lambda: scytale.Ciphertexts.from_bytes(TALLY.data), InputError),
        (lambda: TALLY.interface.join([counts], []), InputError),
        (lambda: stranger.decrypt(counts), WrongKeyError),
        (lambda: TALLY.encrypt(other_set, [1, 2]), WrongKeyError),
    ]:
        with pytest.raises(kind, match=r"^request 7: "), reporting("request 7"):
            action()


def test_a_full_disk_is_named():
    with (
        pytest.raises(ScytaleError, match=r"^out: No space left on device$"),
        reporting("out"),
        open("/dev/full", "wb", buffering=0) as file,
    ):
        file.write(b"x")


def test_a_key_that_does_not_fit_leaves_nothing_behind_for_good(tmp_path):
    def save(on_overflow):
        script = f"""
import resource, signal, scytale
key = scytale.ClientKey.generate()
signal.signal(signal.SIGXFSZ, signal.{on_overflow})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
key.save("client.key")
"""
        command = [sys.executable, "-B", "-c", script]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "ScytaleError: client.key: File too large" in save("SIG_IGN").stderr
    assert list(tmp_path.iterdir()) == []
    assert save("SIG_DFL").returncode == -signal.SIGXFSZ
    scytale.ClientKey.generate().save(tmp_path / "client.key")
    assert [path.name for path in tmp_path.iterdir()] == ["client.key"]
