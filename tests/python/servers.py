"""Starts `scytale serve` for a test, and talks to it with no client in between."""

import http.client
import json
import re
import secrets
import socket
import subprocess
from collections import defaultdict
from contextlib import contextmanager
from functools import cache
from urllib.parse import urlsplit

from prometheus_client.parser import text_string_to_metric_families

from conftest import ROOT, eventually
from scytale import ClientKey
from scytale._runtime import credential

# With enough rounds it never ends.
SPIN = """\
func.func @spin(%x: i8 {secret.secret}, %rounds: i32) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = scf.for %i = %zero to %rounds step %one iter_args(%y = %x) -> i8 : i32 {
    %square = arith.muli %y, %y : i8
    %next = arith.addi %square, %x : i8
    scf.yield %next : i8
  }
  return %last : i8
}
"""
FOREVER = "rounds=2000000000"

# Each port's type, the name of what it belongs to, and its other attributes.
_PORTS = [
    ("ui64", "wide", ""),
    ("i1", "flag", ""),
    ("i32", "glucose", 'scytale.encoding = {kind = "float"}'),
    ("si16", "weight", 'scytale.encoding = {kind = "fixed", fraction = 7}'),
    ("tensor<13xui8>", "name", 'scytale.encoding = {kind = "text", capacity = 12}'),
    ("tensor<5xui8>", "tag", 'scytale.encoding = {kind = "bytes", capacity = 4}'),
    ("ui24", "born", 'scytale.encoding = {kind = "date"}'),
    ("ui2", "tier", 'scytale.encoding = {kind = "enum", name = "T", names = ["GOLD", "BASIC"]}'),
    ("si8", "point.x", 'scytale.path = ["point", "x"], scytale.records = ["Point"]'),
    ("si8", "point.y", 'scytale.path = ["point", "y"], scytale.records = ["Point"]'),
    ("tensor<2x2xsi8>", "grid", ""),
    ("ui8", "len(rows)", 'scytale.path = ["rows"], scytale.encoding = {kind = "rows"}'),
    ("tensor<3xui8>", "rows[]", 'scytale.path = ["rows", unit]'),
]


def _echo(ports):
    arguments, results = [], []
    for number, (type_, name, more) in enumerate(ports):
        attributes = ", ".join(filter(None, [f'scytale.name = "{name}"', more]))
        secret = "" if name.startswith("len") else ", secret.secret"
        arguments.append(f"%p{number}: {type_} {{{attributes}{secret}}}")
        results.append(f"{type_} {{{attributes}}}")
    values = ", ".join(f"%p{number}" for number in range(len(ports)))
    types = ", ".join(type_ for type_, _, _ in ports)
    header = f"func.func @echo({', '.join(arguments)}) -> ({', '.join(results)})"
    return f"{header} {{\n  return {values} : {types}\n}}\n"


def write_echo_program(shell):
    """It returns its arguments, which are of every type."""
    # The compiler warns that the row count is public.
    done = shell.run("compile", shell.write("echo.mlir", _echo(_PORTS)), "-o", "echo.scy")
    assert done.returncode == 0, done.stderr
    return "echo.scy"


def write_weak_program(shell, subtract_program):
    """Also writes its parameter set, weak.json."""
    weak = json.loads((ROOT / "params" / "default.json").read_text()) | {"lwe_dimension": 300}
    flags = ["--params", shell.write("weak.json", json.dumps(weak)), "--allow-insecure-parameters"]
    shell.run("compile", subtract_program.with_suffix(".mlir"), *flags, "-o", "weak.scy")
    return "weak.scy"


# Tests share them, since a server key takes a while to make.
_KEYS = defaultdict(ClientKey.generate)


def client_key(number=0):
    return _KEYS[number]


@cache
def server_key_file(number=0):
    return client_key(number).server_key().to_bytes()


def as_owner(key=None):
    """The header of a client key's owner, or of a stranger."""
    secret = credential(key.native, "127.0.0.1") if key else secrets.token_hex(32)
    return {"Scytale-Credential": secret}


class Server:
    def __init__(self, process, log):
        self.process = process
        self._log = log
        line = process.stdout.readline().decode()
        found = re.fullmatch(r"Serving .+ at (\S+)\n", line)
        assert found, log.read_text()
        self.url = found[1]
        self.port = urlsplit(self.url).port

    def request(self, method, path, body=None, headers=()):
        """The reply, with its `body`, and the `code` and `error` of a refusal."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        try:
            connection.request(method, path, body, dict(headers))
            return read_reply(connection.getresponse())
        finally:
            connection.close()

    def begin(self, method, path, body, headers, sent=None):
        """Sends a request, or only `sent` bytes of its body, and gives the socket."""
        fields = {"Host": f"127.0.0.1:{self.port}", "Content-Length": len(body), **headers}
        lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {fields[name]}" for name in fields)]
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + body[:sent])
        return connection

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.request("GET", "/metrics").body.decode())
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name.removeprefix("scytale_") == name
            and labels.items() <= sample.labels.items()
        )

    def wait_for(self, name, value):
        eventually(lambda: self.metric(name) == value)

    def log(self):
        return self._log.read_text()

    def events(self, event):
        lines = (json.loads(line) for line in self.log().splitlines() if line.startswith("{"))
        return [line for line in lines if line["event"] == event]


def read_reply(reply):
    """Takes a response, or the socket that one is coming on."""
    if isinstance(reply, socket.socket):
        with reply:
            reply = http.client.HTTPResponse(reply)
            reply.begin()
    reply.body = reply.read()
    refusal = json.loads(reply.body) if reply.status >= 400 else {}
    reply.code, reply.error = refusal.get("code"), refusal.get("error")
    return reply


@contextmanager
def serving(shell, *arguments, port=0):
    """Its keys are in the shell's folder `stored`."""
    log = shell.folder / "serve.log"
    command = ["serve", *arguments, "--port", port, "--key-dir", "stored"]
    with log.open("a") as file, shell.start(*command, stderr=file, stdin=subprocess.DEVNULL) as run:
        yield Server(run, log)
