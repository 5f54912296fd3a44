"""`scytale serve` with its two Python clients, and requests that no client would send."""

import datetime
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import scytale
from conftest import ROOT, Shell
from scytale import CheckError, Ciphertexts, ClientKey, InputError, Program, ServerError
from scytale.serving import openapi
from scytale.serving.api import Api
from scytale.serving.programs import ServedProgram
from scytale.serving.refusals import Cause
from scytale.serving.settings import Access, Limits
from servers import as_owner, client_key, read_reply, server_key_file, serving, write_weak_program

SHARE = """\
func.func @share(%total: i16 {secret.secret}, %people: i16 {secret.secret}, %reserve: i16) -> i16 {
  %zero = arith.constant 0 : i16
  %some = arith.cmpi ne, %people, %zero : i16
  cf.assert %some, "nobody came"
  %rest = arith.subi %total, %reserve : i16
  return %rest : i16
}
"""
APP = "https://app.example"
CALL = "/programs/subtract/calls"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("serve"))
    shell.succeeds("compile", ROOT / "examples" / "auction.mlir", "-o", "auction.scy")
    shell.succeeds("compile", shell.write("share.mlir", SHARE), "-o", "fair share.scy")
    (shell.folder / "keys").mkdir()
    client_key().save(shell.folder / "keys" / "client.key")
    shell.write("keys/server.key", server_key_file())
    return shell


@pytest.fixture(scope="module")
def server(home, subtract_program):
    programs = ["auction.scy", "fair share.scy", subtract_program]
    values = ["--arg", "reserve=12345", "--arg", "fair share:reserve=10"]
    with serving(home, *programs, *values, "--allow-origin", f"{APP}:443/") as server:
        assert (
            server.request("PUT", "/key", server_key_file(), as_owner(client_key())).status == 201
        )
        yield server


@pytest.fixture
def arguments(subtract_program):
    return Program.load(subtract_program).encrypt(client_key(), 9, 2).to_bytes()


def test_command_calls(server, home):
    def call(*arguments):
        return home.succeeds("call", server.url, *arguments, "--keys", "keys")

    assert call("auction", "[310, 29000, 41, 750]") == "1 12345\n"
    assert call("subtract", "3", "5", "--json") == "[-2]\n"
    assert call("subtract", "3", "5", "--unsigned") == "254\n"
    assert server.metric("key_uploads_total", outcome="ok") == server.metric("stored_keys")


def test_command_calls_many_rows_and_goes_on_past_a_failed_check(server, home):
    rows = home.write("rows.csv", "total,people\n50,1\n60,0\n70,2\n")
    done = home.run("call", server.url, "fair share", "--inputs", rows, "--keys", "keys", "--json")
    first, failed, last = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, first, last) == (1, [40], [60])
    assert "nobody came" in failed["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing", "1"], "there is no program 'nothing'; the server has auction, fair share"),
        (["subtract", "1"], "expected 2 values, but got 1"),
        (["subtract", "1", "300"], "300 is out of range for argument b"),
        (["fair share", "1", "0"], "nobody came"),
    ],
)
def test_command_names_its_errors(server, home, arguments, message):
    assert message in home.fails("call", server.url, *arguments, "--keys", "keys")


def test_connect_uploads_once_with_progress_and_again_after_a_deletion(server):
    sent = []
    key, size = client_key(1), len(server_key_file(1))
    with scytale.connect(server.url, key, progress=lambda *both: sent.append(both)) as connection:
        assert connection.programs() == ["auction", "fair share", "subtract"]
        assert connection.call("subtract", 7, b=9) == -2
        assert len(sent) > 10
        assert sent[-1] == (size, size)
        sent.clear()
        with pytest.raises(CheckError, match="nobody came"):
            connection.call("fair share", 5, 0)
        assert sent == []
        assert server.request("DELETE", "/key", headers=as_owner(key)).status == 204
        assert connection.call("auction", [1, 2, 3, 4]) == (-1, 12345)
        assert sent[-1] == (size, size)

    # Another process has the client key alone, and need not make a server key.
    with scytale.connect(
        server.url, ClientKey.from_bytes(key.to_bytes()), server_key="none"
    ) as too:
        assert too.call("subtract", 1, 1) == 0
        too.delete_key()


def test_calls_under_one_key_share_batches(server):
    before = server.metric("batch_calls_count")
    with scytale.connect(server.url, client_key()) as connection:
        assert list(connection.map("subtract", [(n, 1) for n in range(12)])) == list(range(-1, 11))
    assert server.metric("batch_calls_count") - before < 12


def test_it_publishes_the_signature_file_and_none_of_its_values(server, home):
    home.succeeds("compile", ROOT / "examples" / "auction.mlir", "--emit", "signature", "-o", "sig")
    published = server.request("GET", "/programs/auction/signature").body
    assert published == (home.folder / "sig").read_bytes()
    assert b"12345" not in server.request("GET", "/programs").body
    assert server.request("GET", "/programs/auction").code == "not_found"


def test_nobody_can_use_replace_or_delete_anothers_key(server, arguments):
    owner, stranger = as_owner(client_key()), as_owner()
    assert server.request("POST", CALL, arguments, stranger).code == "no_key"
    assert server.request("DELETE", "/key", headers=stranger).code == "no_key"
    assert server.request("PUT", "/key", server_key_file(1), owner).code == "key_exists"
    # The same key id under another credential is another file.
    assert server.request("PUT", "/key", server_key_file(), stranger).status == 201
    assert server.request("DELETE", "/key", headers=stranger).status == 204
    results = server.request("POST", CALL, arguments, owner).body
    assert client_key().decrypt(Ciphertexts.from_bytes(results)) == 7


def test_a_credential_is_for_one_host():
    hosts = ["one.example", "two.example", "ONE.example"]
    one, two, again = (scytale._runtime.credential(client_key().native, host) for host in hosts)
    assert one == again != two


def test_bad_calls_name_their_cause_and_spare_those_beside_them(
    server, subtract_program, arguments
):
    program = Program.load(subtract_program)
    auction = scytale.Interface.from_bytes(
        server.request("GET", "/programs/auction/signature").body
    )
    cases = [
        (arguments, None, None),
        (b"", "damaged_file", "truncated"),
        (b"7, 9", "damaged_file", "not a Scytale file"),
        (arguments[:-1], "damaged_file", "truncated"),
        (arguments[:-1] + bytes([arguments[-1] ^ 1]), "damaged_file", "checksum"),
        (program.interface.to_bytes(), "bad_request", "this is a signature file"),
        (program.encrypt(client_key(), a=1).to_bytes(), "bad_request", "secret argument b"),
        (auction.encrypt(client_key(), [1, 2, 3, 4]).to_bytes(), "bad_request", "no argument bids"),
        (program.encrypt(client_key(1), 1, 2).to_bytes(), "wrong_key", "another key"),
        (arguments, None, None),
    ]
    with ThreadPoolExecutor(len(cases)) as pool:
        owner = as_owner(client_key())
        replies = pool.map(lambda case: server.request("POST", CALL, case[0], owner), cases)
    for (_, code, message), reply in zip(cases, replies, strict=True):
        assert reply.code == code
        if code:
            assert reply.status == 400
            assert message in reply.error
        else:
            assert client_key().decrypt(Ciphertexts.from_bytes(reply.body)) == 7


def test_bad_requests_are_refused(server, arguments):
    owner = as_owner(client_key())
    for method, path, body, headers, status, message in [
        ("POST", CALL, arguments, {}, 400, "Scytale-Credential"),
        ("POST", CALL, arguments, {"Scytale-Credential": "../x"}, 400, "64 hexadecimal"),
        ("POST", f"{CALL}?deadline=nan", arguments, owner, 400, "positive number"),
        ("POST", CALL, iter([arguments]), owner, 411, "Content-Length"),
        ("POST", CALL, arguments, owner | {"Content-Encoding": "gzip"}, 400, "Content-Encoding"),
        ("GET", CALL, None, owner, 405, "only POST"),
        ("GET", "/../pyproject.toml", None, {}, 404, "there is no"),
    ]:
        reply = server.request(method, path, body, headers)
        assert (reply.status, message in reply.error) == (status, True), reply.error


@pytest.mark.parametrize(("method", "path"), [("POST", CALL), ("PUT", "/key")])
def test_a_size_is_refused_before_any_of_the_body(server, method, path):
    headers = as_owner(client_key()) | {"Content-Length": 10**12}
    reply = read_reply(server.begin(method, path, b"", headers))
    assert reply.status == 413
    assert "not 1,000,000,000,000" in reply.error


def test_bad_keys_are_not_stored(server, home):
    before, whole = sorted((home.folder / "stored").iterdir()), server_key_file()
    other_set = whole[:16] + bytes(32) + whole[48:]
    for body, message in [
        (client_key().to_bytes(), "this is a client key file"),
        (b"", "truncated"),
        (whole[:-5], "truncated"),
        (whole[:-1] + bytes([whole[-1] ^ 1]), "checksum"),
        (other_set, "no program here has this key's parameter set"),
    ]:
        reply = server.request("PUT", "/key", body, as_owner())
        assert (reply.status, message in reply.error) == (400, True), reply.error
    assert sorted((home.folder / "stored").iterdir()) == before


def test_only_its_own_origin_and_those_named_may_call(server):
    def get(**headers):
        return server.request("GET", "/programs", headers=headers)

    assert get(Origin=server.url).status == get(Host="localhost:1").status == 200
    for origin in ("https://other.example", "null", f"{APP}.other.example", "http://127.0.0.1:1"):
        assert get(Origin=origin).code == "foreign_origin"
        assert get(Origin=origin).headers["Access-Control-Allow-Origin"] is None
    assert get(Host="other.example", Origin="http://other.example").code == "foreign_origin"
    preflight = server.request("OPTIONS", "/key", headers={"Origin": APP})
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (204, APP)
    assert "Scytale-Credential" in preflight.headers["Access-Control-Allow-Headers"]


def test_health_metrics_and_log_hold_no_secret(server, arguments):
    owner, calls = as_owner(client_key()), len(server.events("call"))
    assert server.request("POST", CALL, arguments, owner).status == 200
    assert server.request("POST", "/programs/my-own-words/calls", arguments, owner).status == 404
    good, bad = server.events("call")[calls:]
    assert (good["program"], good["outcome"], good["bytes"]) == ("subtract", "ok", len(arguments))
    assert (bad["program"], bad["outcome"]) == ("", "not_found")
    assert server.metric("calls_total", program="subtract", outcome="ok") >= 1
    assert json.loads(server.request("GET", "/health").body) == {"status": "ok"}
    shown = server.log() + server.request("GET", "/metrics").body.decode()
    assert not re.search(rf"{owner['Scytale-Credential'][:8]}|my-own-words|\b12345\b", shown)


def test_openapi_describes_every_route_and_refusal(server, subtract_program, tmp_path):
    description = json.loads(server.request("GET", "/openapi.json").body)
    assert description == openapi.description()
    programs = [ServedProgram("subtract", Program.load(subtract_program), [])]
    routes = (
        Api(programs, Access(), Limits(), tmp_path, sanitize=False).application().router.routes()
    )
    assert {(path, method) for path, each in description["paths"].items() for method in each} == {
        (route.resource.canonical, route.method.lower())
        for route in routes
        if route.method != "HEAD" and hasattr(route.handler, "__self__")
    }
    reference = (ROOT / "docs" / "reference" / "serving.md").read_text()
    assert [cause for cause in Cause if f"`{cause.code}`" not in reference] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "auction: nothing gives the public argument reserve; add --arg reserve=VALUE"),
        (["--arg", "bids=[1,2,3,4]"], "no program has the public argument 'bids'"),
        (["--arg", "reserve=-1"], "-1 is out of range"),
        (["--arg", "reserve=1", "--arg", "reserve=2"], "reserve is given twice"),
        (["keys/auction.scy"], "two programs would be called 'auction'"),
        (["--host", "0.0.0.0"], "beyond loopback, so clients must send a token"),
        (["--token-file", "/dev/null"], "expected a token"),
        (["--arg", "reserve=1", "--memory-mb", "300"], "one call of auction; raise --memory-mb to"),
        (["--arg", "reserve=1", "--tls-cert", "auction.scy"], "a certificate and its private key"),
    ],
)
def test_it_refuses_to_start(home, arguments, message):
    assert message in home.fails("serve", "auction.scy", *arguments, "--port", "0")


def test_a_program_may_have_any_files_name(shell, subtract_program):
    name = "tötal {v1.2} 50%+#?"
    with serving(shell, shell.write(f"{name}.scy", subtract_program.read_bytes())) as server:
        connection = scytale.connect(server.url, client_key())
        assert connection.programs() == [name]
        assert connection.call(name, 5, 3) == 2


def test_a_port_in_use_is_named(server, home, subtract_program):
    error = home.fails("serve", subtract_program, "--port", server.port)
    assert f"cannot listen on 127.0.0.1:{server.port}: Address already in use" in error


def write_certificate(shell):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.DNSName("localhost")])
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    shell.write("cert.pem", certificate.public_bytes(pem))
    shell.write("key.pem", key.private_bytes(pem, form, serialization.NoEncryption()))


def test_tls_and_token(shell, home, subtract_program):
    write_certificate(shell)
    token = "a-token-of-enough-length"
    shell.write("token", f"\ufeff{token}\r\n")
    options = ["--tls-cert", "cert.pem", "--tls-key", "key.pem", "--token-file", "token"]
    with serving(shell, subtract_program, *options) as server:
        url = f"https://localhost:{server.port}"
        call = ["call", url, "subtract", "9", "4", "--keys", home.folder / "keys"]
        assert shell.succeeds(*call, "--ca-file", "cert.pem", "--token-file", "token") == "5\n"
        trusting = {"ca_file": shell.folder / "cert.pem"}
        for options, message in [
            ({"token": token}, "TLS failed"),
            (trusting, "this server needs a token"),
            (trusting | {"token": token[:-1]}, "the token is wrong"),
        ]:
            with scytale.connect(url, client_key(), **options) as connection:
                for attempt in (connection.programs, connection.upload_key, connection.delete_key):
                    with pytest.raises(ServerError, match=message):
                        attempt()
        assert token[:-1] not in server.log()


def test_a_client_refuses_weak_parameters_even_with_a_key_for_them(shell, subtract_program):
    write_weak_program(shell, subtract_program)
    key = ClientKey.generate(shell.folder / "weak.json", allow_insecure_parameters=True)
    with serving(shell, "weak.scy") as server, scytale.connect(server.url, key) as connection:
        for attempt in (lambda: connection.call("weak", 1, 2), connection.upload_key):
            with pytest.raises(InputError, match="128") as raised:
                attempt()
            assert "--allow" not in str(raised.value)
        assert server.events("upload") == server.events("call") == []
        assert "every client will refuse it" in server.log()


BANK = """\
import scytale
from scytale import U8, U32, U64, Secret, Table, Tensor

@scytale.compile
def balance(account: Secret[U32], book: Table[U32, U64, 100], fees: Tensor[[2], U8]) -> U64:
    return book.get(account, 0) + U64(fees[1])
"""


def test_it_holds_a_table_and_an_array_of_its_own(shell):
    shell.succeeds("compile", shell.write("bank.py", BANK), "-o", "balance.scy")
    book = shell.write("book.json", '{"4786": 250, "12": 7}')
    with serving(shell, "balance.scy", "--arg", f"book=@{book}", "--arg", "fees=[1, 2]") as server:
        connection = scytale.connect(server.url, client_key())
        assert [connection.call("balance", account=number) for number in (4786, 5)] == [252, 2]
