"""The JavaScript package, packed and installed as a user gets it, in Node."""

import json
import subprocess
import textwrap

import pytest

from conftest import ROOT, Shell
from devtools import web
from devtools.paths import WEB_CLIENT
from scytale import Ciphertexts, ClientKey, Interface, PublicKey, ServerKey, __version__
from servers import client_key, serving, write_echo_program, write_weak_program

PRELUDE = """\
import assert from "node:assert/strict";
import { readFileSync as read, writeFileSync as write } from "node:fs";
import { inspect } from "node:util";
import { CheckError, ClientKey, PublicKey, Signature, connect } from "scytale-client";
const key = await ClientKey.fromBytes(read("client.key"));
const signature = await Signature.fromBytes(read("echo.sig"));
"""
# An argument of each type for JavaScript, and the same for the command.
JS_VALUES = """{
  wide: 2n ** 64n - 1n, flag: true, glucose: 0.1, weight: -1.25, name: "Zoë\\n",
  tag: Uint8Array.of(0, 255), born: new Date("2024-02-29"), tier: "BASIC", point: { x: -3, y: 4 },
  grid: [Int8Array.of(1, -2), [3, 4]], rows: [7, 8],
}"""
PRINTED = [2**64 - 1, 1, 0.1, -1.25, "Zoë\n", {"hex": "00ff"}, "2024-02-29", "BASIC"]
PRINTED += [{"x": -3, "y": 4}, [[1, -2], [3, 4]], [7, 8]]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    web.refresh()
    shell = Shell(tmp_path_factory.mktemp("node"))
    shell.write("package.json", '{"type": "module"}')
    for command in (["pack", WEB_CLIENT], ["install", f"scytale-client-{__version__}.tgz"]):
        npm = ["npm", "--offline", "--loglevel=error", "--no-audit", "--cache=npm-cache", *command]
        subprocess.run(npm, cwd=shell.folder, env=web.environment(), check=True)
    write_echo_program(shell)
    Interface.load(shell.folder / "echo.scy").save(shell.folder / "echo.sig")
    client_key().save(shell.folder / "client.key")
    return shell


def node(home, script):
    home.write("script.js", PRELUDE + textwrap.dedent(script))
    subprocess.run(["node", "script.js"], cwd=home.folder, env=web.environment(), check=True)


def test_it_is_small_typed_and_needs_nothing_else(home):
    installed = home.folder / "node_modules"
    files = [file for file in installed.rglob("*") if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 2_000_000
    assert [each.name for each in installed.glob("[!.]*")] == ["scytale-client"]
    assert "ZAMA" in (installed / "scytale-client/dist/THIRD_PARTY_NOTICES.txt").read_text()
    assert '"resolved"' not in (WEB_CLIENT / "package-lock.json").read_text()

    home.write(
        "typed.ts", 'import { connect } from "scytale-client";\nconnect("x").call(1, "f", []);'
    )
    command = ["tsc", "--noEmit", "--strict", "--module", "nodenext", "typed.ts"]
    done = subprocess.run(command, cwd=home.folder, env=web.environment(), capture_output=True)
    (error,) = done.stdout.decode().splitlines()
    assert "not assignable to parameter of type 'ClientKey'" in error


def test_its_files_are_the_commands_byte_for_byte(home):
    node(
        home,
        f"""
        const own = await ClientKey.generate(signature.parameters);
        const open = await own.publicKey();
        write("js-client.key", own.toBytes());
        write("js-public.key", open.toBytes());
        write("js-server.key", await own.serverKey());
        write("js.ct", await own.encrypt(signature, {JS_VALUES}));
        const loaded = await PublicKey.fromBytes(open.toBytes());
        write("js-public.ct", await loaded.encrypt(signature, {JS_VALUES}));
        assert.ok(inspect(own, {{ depth: 9 }}).length + JSON.stringify(own).length < 3000);
        """,
    )
    kinds = {"js-client.key": ClientKey, "js-public.key": PublicKey, "js-server.key": ServerKey}
    for name, kind in (kinds | {"js.ct": Ciphertexts, "js-public.ct": Ciphertexts}).items():
        file = (home.folder / name).read_bytes()
        assert kind.from_bytes(file).to_bytes() == file, name

    for arguments in ("js.ct", "js-public.ct"):
        home.succeeds("eval", "echo.scy", "--key", "js-server.key", arguments, "-o", "results.ct")
        printed = home.succeeds("decrypt", "results.ct", "--key", "js-client.key", "--json")
        assert json.loads(printed) == PRINTED
    node(
        home,
        """
        const own = await ClientKey.fromBytes(read("js-client.key"));
        assert.deepEqual(await own.decrypt(read("results.ct")), [
          2n ** 64n - 1n, 1, 0.1, -1.25, "Zoë\\n", Uint8Array.of(0, 255), "2024-02-29", "BASIC",
          { x: -3, y: 4 }, [[1, -2], [3, 4]], [7, 8],
        ]);
        await assert.rejects(key.decrypt(read("results.ct")), { code: "wrong_key" });
        """,
    )


def test_bad_values_and_files_name_their_cause(home):
    node(
        home,
        """
        for (const [values, message] of [
          [{ wide: 2 ** 60 }, /may have been rounded; give wide a bigint/],
          [{ wide: -1 }, /-1 is out of range for argument wide/],
          [{ wide: 1.5 }, /must be an integer/],
          [{ wide: undefined }, /must be an integer, not null/],
          [{ name: "far too long a name" }, /is too long for argument name/],
          [{ name: "\\ud800" }, /surrogate/],
          [{ born: new Date("2024-02-29T23:00Z") }, /midnight UTC/],
          [{ point: { x: 1 } }, /no value for argument point.y/],
          [{ other: 1 }, /has no secret argument other/],
          [[1], /expected a value for each of/],
        ]) {
          await assert.rejects(key.encrypt(signature, values), { code: "bad_input", message });
        }
        await assert.rejects(ClientKey.fromBytes(read("client.key").subarray(0, -1)), /truncated/);
        await assert.rejects(Signature.fromBytes(read("client.key")), /this is a client key file/);
        await assert.rejects(key.serverKey(AbortSignal.timeout(1)), { name: "TimeoutError" });
        const special = await key.encrypt(signature, { glucose: -Infinity });
        assert.deepEqual(await key.decrypt(special), [-Infinity]);
        """,
    )


def test_it_calls_a_server_and_refuses_weak_parameters(home, subtract_program):
    write_weak_program(home, subtract_program)
    home.succeeds("compile", ROOT / "examples" / "auction.mlir", "-o", "auction.scy")
    source = 'func.func @f(%x: i1 {secret.secret}) -> i1 {\ncf.assert %x, "no"\nreturn %x : i1\n}'
    home.succeeds("compile", home.write("sure.mlir", source), "-o", "sure.scy")
    options = ["--arg", "reserve=100", "--token-file", home.write("token", "sesame")]
    with serving(home, "auction.scy", "sure.scy", "weak.scy", *options) as server:
        node(
            home,
            f"""
            await assert.rejects(connect("{server.url}").programs(), {{ code: "unauthorized" }});
            const server = connect("{server.url}", {{ token: "sesame" }});
            const shares = [];
            const options = {{ onUpload: (sent, total) => shares.push(sent / total) }};
            const calls = [{{ bids: [310, 900, 41, 750] }}, [[1, 2, 3, 4]]];
            // The first to upload gives up, and those that waited for it carry on.
            const quitter = new AbortController();
            const quitting = {{ signal: quitter.signal, onUpload: () => quitter.abort() }};
            options.serverKey = quitting.serverKey = await key.serverKey();
            const quit = assert.rejects(server.uploadKey(key, quitting), {{ name: "AbortError" }});
            assert.deepEqual(
              await Promise.all(calls.map((each) => server.call(key, "auction", each, options))),
              [[1, 750], [-1, 100]],
            );
            await quit;
            assert.ok(shares.length > 10 && shares.at(-1) === 1);
            const isCheck = (error) => error instanceof CheckError && error.kind === "assertion";
            await assert.rejects(server.call(key, "sure", [false]), isCheck);
            // The server refuses this before it has all come.
            const huge = server.evaluate(key, "sure", new Uint8Array(30e6));
            await assert.rejects(huge, {{ code: "too_large" }});
            await assert.rejects(server.call(key, "weak", [1, 2]), /128/);
            await assert.rejects(ClientKey.generate(read("weak.json", "utf8")), /128/);
            """,
        )
        # The command has the same credential, and so finds the key.
        call = ["call", server.url, "sure", "1", "--keys", ".", "--token-file", "token"]
        assert home.succeeds(*call) == "1\n"
        assert [each["outcome"] for each in server.events("upload")].count("ok") == 1
