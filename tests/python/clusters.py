"""Real Dask clusters on loopback, started with Dask's own commands as a user's would be."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress

from conftest import eventually
from scytale import compile_file

# With no host, Dask would open a socket towards a public address to find its own.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

LANES = """\
func.func @lanes(%a: tensor<Nxi16> {secret.secret}, %b: tensor<Nxi16> {secret.secret})
    -> tensor<Nxi16> {
  %product = arith.muli %a, %b : tensor<Nxi16>
  return %product : tensor<Nxi16>
}
"""

POWERS = """\
func.func @grow(%values: tensor<4xi8> {secret.secret}, %bases: tensor<4xi8> {secret.secret},
                %rounds: index) -> tensor<4xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %round = %c0 to %rounds step %c1 iter_args(%last = %values) -> tensor<4xi8> {
    %next = arith.muli %last, %bases : tensor<4xi8>
    scf.yield %next : tensor<4xi8>
  }
  return %end : tensor<4xi8>
}
"""


def compile_lanes(folder, count):
    """A wide circuit, with the arguments and the results of a call."""
    (folder / "lanes.mlir").write_text(LANES.replace("Nx", f"{count}x"))
    a, b = [3 * i + 1 for i in range(count)], [40_000 - 7 * i for i in range(count)]
    product = [x * y % 65536 for x, y in zip(a, b, strict=True)]
    return compile_file(folder / "lanes.mlir"), [a, b], [product]


class Deployment(ExitStack):
    """A scheduler and its workers, all of which end with the block."""

    def __init__(self, folder, *options):
        super().__init__()
        self.folder, self.options = folder, options

    def start(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._spawn("scheduler", "--port", "0", "--scheduler-file", file)
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return self

    def add_worker(self):
        options = ["--no-nanny", "--nthreads", "1", "--memory-limit", "0"]
        return self._spawn("worker", self.address, *options, "--local-directory", self.folder)

    def staff(self, client, count):
        """Adds workers until there are so many, and returns their addresses."""
        for _ in range(count - len(client.nthreads())):
            self.add_worker()
        eventually(lambda: len(client.sync(client.scheduler.ncores_running)) == count)
        return sorted(client.nthreads())

    def _spawn(self, role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments]
        log = self.enter_context((self.folder / f"{role}.log").open("ab"))
        process = subprocess.Popen([*command, *LOOPBACK, *self.options], stdout=log, stderr=log)
        self.enter_context(process)
        self.callback(process.kill)
        return process


def signal_on_job(client, worker, number, signal):
    """Has a worker send itself a signal, once it has done the work of its job of this number."""
    source = f"""
import itertools, os
from scytale.cluster import worker
def run(*arguments, jobs=itertools.count(1), run=worker.run):
    reply = run(*arguments)
    if next(jobs) == {number}:
        os.kill(os.getpid(), {int(signal)})
    return reply
worker.run = run
"""
    client.run(exec, source, {}, workers=[worker])


@contextmanager
def recording_proxy(address):
    """Yields another address for a scheduler, and all that each connection has sent to it."""
    port = int(address.rpartition(":")[2])
    records = []

    def pump(source, sink, record):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                record += data
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def accept(listener, sockets):
        with suppress(OSError):
            while True:
                near = sockets.enter_context(listener.accept()[0])
                far = sockets.enter_context(socket.create_connection(("127.0.0.1", port)))
                records.append(bytearray())
                for route in [(near, far, records[-1]), (far, near, bytearray())]:
                    threading.Thread(target=pump, args=route, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as sockets:
        threading.Thread(target=accept, args=(listener, sockets), daemon=True).start()
        yield f"tcp://127.0.0.1:{listener.getsockname()[1]}", records
        listener.shutdown(socket.SHUT_RDWR)
