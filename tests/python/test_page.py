"""The page, in real Chromium, behind a proxy that records all that it sends."""

import base64
import functools
import http.server
import os
import re
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

import scytale
from conftest import ROOT, Shell
from devtools import web
from devtools.browser import chromium, find_chromium
from scytale import Ciphertexts, ClientKey
from servers import (
    FOREVER,
    SPIN,
    Server,
    client_key,
    serving,
    write_echo_program,
    write_weak_program,
)

pytestmark = pytest.mark.skipif(
    not find_chromium() and not os.environ.get("SCYTALE_REQUIRE_TOOLS"), reason="needs Chromium"
)
expect.set_options(timeout=300_000)

MARKUP = "<img src=x onerror=alert(1)>"
TOTAL = f"""\
func.func @total(%values: tensor<2x40xi8> {{secret.secret, scytale.name = "{MARKUP}"}}) -> i8 {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %item = tensor.extract %values[%one, %zero] : tensor<2x40xi8>
  %none = arith.constant 0 : i8
  %some = arith.cmpi ne, %item, %none : i8
  cf.assert %some, "{MARKUP}"
  return %item : i8
}}
"""
TYPED = {
    "wide": "12345678901234567891",
    "glucose": "5.4321",
    "weight": "-71.25",
    "name": "Mx Pseudonym",
    "tag": "c0 ff ee",
    "born": "1987-06-05",
    "x": "-3",
    "y": "0x10",
    **{f"grid[{row}][{column}]": str(2 * row + column) for row in (0, 1) for column in (0, 1)},
}
ANSWER = ["12345678901234567891", "1", "5.4321", "-71.25", '"Mx Pseudonym"', "c0 ff ee"]
ANSWER += ["1987-06-05", "BASIC", "{x: -3, y: 16}", "[[0, 1], [2, 3]]", "[77]"]


@contextmanager
def in_background(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()
        server.server_close()


def recording_proxy(port, streams):
    """Adds to `streams` the bytes that each connection carries to the server."""

    def copy(source, sink, record):
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                record += chunk
                sink.sendall(chunk)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as upstream:
                back = (upstream, self.request, bytearray())
                threading.Thread(target=copy, args=back, daemon=True).start()
                streams.append(record := bytearray())
                copy(self.request, upstream, record)

    return in_background(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay))


@pytest.fixture(scope="module")
def browser():
    web.refresh()
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(tmp_path_factory, subtract_program):
    """A server behind the proxy, and a visitor's session that lasts, so that it makes one key."""
    web.refresh()
    shell = Shell(tmp_path_factory.mktemp("page"))
    programs = {MARKUP: TOTAL, "spin": SPIN}
    for name, source in programs.items():
        shell.succeeds("compile", shell.write("source.mlir", source), "-o", f"{name}.scy")
    files = [
        subtract_program,
        write_echo_program(shell),
        write_weak_program(shell, subtract_program),
    ]
    with serving(shell, *files, *(f"{name}.scy" for name in programs), "--arg", FOREVER) as server:
        server.streams = []
        with recording_proxy(server.port, server.streams) as server.proxy:
            yield server


@pytest.fixture(scope="module")
def visitor(browser):
    with browser.new_context() as context:
        context.set_default_timeout(300_000)
        yield context


@pytest.fixture
def page(visitor, site):
    page, faults = visitor.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda each: site.proxy in each.url or faults.append(each.url))
    page.on("console", lambda each: "Content Security" in each.text and faults.append(each.text))
    page.goto(site.proxy)
    yield page
    page.close()
    assert faults == []


def card_of(page, name):
    return page.get_by_role("region", name=name, exact=True)


def call(card, fields):
    for name, text in fields.items():
        card.get_by_label(name, exact=True).fill(text)
    card.get_by_role("button", name="Encrypt and call").click()


def save(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def test_a_call_of_every_type_sends_no_plain_value_and_no_client_key(page, site):
    card = card_of(page, "echo")
    card.get_by_label("flag").check()
    card.get_by_label("tier").select_option("BASIC")
    card.get_by_role("button", name="Add a row").click()
    call(card, TYPED | {"rows[0]": "77"})
    expect(card.locator(".answer dd")).to_have_text(ANSWER)

    sent = save(page, card.get_by_role("button", name="Save what was sent"))
    expect(card.locator(".facts")).to_contain_text(f"Sent{len(sent):,} bytes")
    expect(card.locator(".bytes")).to_contain_text(sent[-32:].hex(" "))
    key_file = save(page, page.get_by_role("button", name="Save client.key"))
    assert ClientKey.from_bytes(key_file).decrypt(Ciphertexts.from_bytes(sent)["wide"]) == int(
        TYPED["wide"]
    )

    traffic = b"".join(site.streams)
    assert sent in traffic
    assert b"SCYTALE\0SERV" in traffic
    wide, secret_bits = int(TYPED["wide"]), key_file[-1000:-904]
    secrets = [TYPED[name].encode() for name in ("wide", "name", "born")]
    secrets += [wide.to_bytes(8, "little"), wide.to_bytes(8, "big"), b"SCYTALE\0CLNT", secret_bits]
    for secret in secrets:
        for form in (secret, secret.hex().encode(), base64.b64encode(secret)[:-4]):
            assert form not in traffic


def test_the_key_is_kept_across_visits_and_a_keyboard_is_enough(page, site):
    for a in (50, 60):
        card = card_of(page, "subtract")
        expect(card.get_by_role("button", name="Encrypt and call")).to_be_visible()
        for keys in ("Tab", "Enter", "Tab", *str(a), "Tab", "8", "Enter"):
            page.keyboard.press(keys)
        expect(card.locator(".answer dd")).to_have_text(str(a - 8))
        page.goto("about:blank")
        page.goto(site.proxy)
    expect(page.locator("#keys li")).to_have_count(1)
    assert len(site.events("upload")) == 1


def test_fields_show_their_ranges_and_errors_and_send_nothing(page, site):
    card, calls = card_of(page, "echo"), len(site.events("call"))
    expect(card.get_by_label("wide")).to_have_accessible_description(
        "a whole number, from 0 to 18446744073709551615"
    )
    wrong = {"wide": str(2**64), "weight": "256", "name": "é" * 7, "tag": "abc", "x": "1.5"}
    call(card, TYPED | wrong)
    expect(card.get_by_label("wide")).to_be_focused()
    expect(card.locator("[aria-invalid=true]")).to_have_count(len(wrong))
    expect(card).to_contain_text("Give text of up to 12 bytes.")
    card.get_by_label("wide").fill("1")
    expect(card.locator("[aria-invalid=true]")).to_have_count(len(wrong) - 1)
    assert len(site.events("call")) == calls


def test_names_and_messages_stay_text_and_a_large_array_is_pasted(page):
    card = card_of(page, MARKUP)
    call(card, {MARKUP: "1 2 3"})
    expect(card).to_contain_text("Give 80 numbers, not 3.")
    call(card, {MARKUP: ", ".join(map(str, range(80)))})
    expect(card.locator(".answer dd")).to_have_text("40")
    call(card, {MARKUP: str([[1] * 40, [0] * 40])})
    expect(card.get_by_role("alert")).to_have_text(f"check failed (assertion): {MARKUP}")
    expect(page.locator("img")).to_have_count(0)


def test_a_weak_program_has_no_form(page):
    expect(card_of(page, "weak")).to_contain_text("128")
    expect(card_of(page, "weak").locator("input")).to_have_count(0)


def test_cancelling_stops_the_server(page, site):
    card = card_of(page, "spin")
    call(card, {"x": "3"})
    expect(card.get_by_role("status")).to_have_text("The server is computing")
    site.wait_for("running_batches", 1)
    card.get_by_role("button", name="Cancel").click()
    expect(card.get_by_role("status")).to_have_text("Cancelled.")
    site.wait_for("running_batches", 0)


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    call(card_of(page, "echo"), TYPED)
    expect(card_of(page, "echo").locator(".facts")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_it_may_be_hosted_apart_and_asks_for_a_token(browser, shell, subtract_program):
    folder = shutil.copytree(web.DIST, shell.folder / "site")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with in_background(http.server.ThreadingHTTPServer(("127.0.0.1", 0), files)) as origin:
        options = ["--allow-origin", origin, "--token-file", shell.write("token", "sesame")]
        with serving(shell, subtract_program, *options) as server, browser.new_page() as page:
            index = folder / "index.html"
            index.write_text(index.read_text().replace('content="./"', f'content="{server.url}"'))
            page.set_default_timeout(300_000)
            page.goto(origin)
            for token in ("barley", "sesame"):
                page.get_by_label("This server needs a token").fill(token)
                page.keyboard.press("Enter")
                expect(page.locator("#failure")).to_have_text(
                    "the token is wrong" * (token != "sesame")
                )
            call(card_of(page, "subtract"), {"a": "1", "b": "2"})
            expect(page.locator(".answer dd")).to_have_text("-1")

            page.on("dialog", lambda dialog: dialog.accept())
            page.get_by_role("button", name="Forget this key").click()
            expect(page.locator("#key-notice")).to_contain_text("the server has deleted its own")
            assert list((shell.folder / "stored").iterdir()) == []


def test_the_demo_serves_a_model_a_lookup_and_the_auction(tmp_path, browser):
    log = tmp_path / "log"
    command = [ROOT / "dev", "serve", "--port=0", f"--key-dir={tmp_path}"]
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file) as run,
    ):
        try:
            server = Server(run, log)
            assert b"Whom you trust" in server.request("GET", "/").body
            with scytale.connect(server.url, client_key()) as connection:
                assert connection.call("price_lookup", 4786) == (1, 2399)
                assert connection.call("auction", [310, 900, 41, 750]) == (1, 750)
                sample = re.search("for iris_species, paste (.*)", server.log())[1].split()
                assert connection.call("iris_species", list(map(float, sample))) == "virginica"
            with browser.new_page() as page:
                page.goto(server.url)
                card = card_of(page, "iris_species")
                flower = {"sepal length": "5", "sepal width": "3.4", "petal length": "1.5"}
                call(card, flower | {"petal width": "-2"})
                expect(card.locator(".answer dd")).to_have_text("setosa")
                expect(card).to_contain_text("x.petal width was clipped to its range, 0.1")
                assert card.get_by_text("was clipped").count() == 1
        finally:
            run.kill()
