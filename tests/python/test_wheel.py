"""The wheel works by itself, in a fresh environment outside the checkout."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.metadata import Metadata

from conftest import ROOT
from devtools.paths import WHEELS
from servers import Server, serving

# The newest symbols that manylinux_2_28 promises, and the libraries.
NEWEST = {"GLIBC": (2, 28), "GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11), "GCC": (7, 0, 0)}
LIBRARIES = {
    "ld-linux-x86-64",
    "libc",
    "libdl",
    "libgcc_s",
    "libm",
    "libpthread",
    "librt",
    "libstdc++",
}


def build(folder, *options):
    subprocess.run([ROOT / "dev", "wheel", *options, folder], check=True)
    (built,) = folder.iterdir()
    return built


def install(wheel, home):
    """Gives what runs a command as someone who has the wheel installed and no other tool."""
    venv = home / "my env"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True, env={})

    def run(*command, **options):
        env = {"PATH": str(venv / "bin")}
        return subprocess.check_output(command, cwd=home, env=env, text=True, **options)

    run("python", "-m", "pip", "install", "--no-index", "--no-compile", "-f", WHEELS, wheel)
    run.home = home
    return run


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def client_wheel(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"), "--client")


@pytest.fixture(scope="module")
def user(wheel, tmp_path_factory):
    return install(f"{wheel}[serve]", tmp_path_factory.mktemp("home"))


def test_binaries_need_only_what_the_tag_promises(wheel, tmp_path):
    assert wheel.name.endswith("-cp310-abi3-manylinux_2_28_x86_64.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if archive.read(name)[:4] == b"\x7fELF"]
        archive.extractall(tmp_path, names)
    assert len(names) == 5
    for name in names:
        command = ["llvm-readelf", "--dynamic", "--version-info", tmp_path / name]
        dump = subprocess.check_output(command, text=True)
        assert not re.search("RPATH|RUNPATH", dump), name
        assert set(re.findall(r"Shared library: \[(.*?)\.so", dump)) <= LIBRARIES, name
        versions = re.findall(r"Name: ([A-Z]+)_([\d.]+)", dump)
        assert versions
        for family, version in versions:
            assert tuple(map(int, version.split("."))) <= NEWEST[family], (name, family)


def test_it_states_the_python_versions_that_pyosys_has_wheels_for(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        metadata = Metadata.from_email(archive.read(name))
    accepted = [f"3.{minor}" for minor in range(20) if f"3.{minor}.1" in metadata.requires_python]
    assert accepted == ["3.10", "3.11", "3.12", "3.13", "3.14"]
    assert accepted == re.findall(r"Python :: (3\.\d+)", " ".join(metadata.classifiers))


def test_licences_of_linked_code_travel_with_it(wheel):
    notices = zipfile.Path(wheel, "scytale/THIRD_PARTY_NOTICES.txt").read_text()
    _, *parts = re.split(r"={80}\n(\S+) \S+: .+\n={80}\n", notices)
    texts = dict(zip(parts[::2], parts[1::2], strict=True))
    assert "ZAMA" in texts["tfhe"]
    assert "LLVM Exceptions" in texts["mlir"]
    assert {"llvmdev", "pyo3", "rust", "tfhe-csprng", "zlib"} <= texts.keys()
    assert not {"allocation-counter", "scytale-kernel"} & texts.keys()


@pytest.mark.parametrize("options", [[], ["--mapper", "lut", "--params", "paper-1"]])
def test_command_runs_encrypted(user, options):
    source = ROOT / "benchmarks" / "multiply_8.mlir"
    assert user("scytale", "run", source, "6", "-7", *options) == "-42\n"


def test_package_is_typed_and_has_the_parameter_sets(user):
    package = Path(user("python", "-c", "import scytale; print(scytale.__path__[0])").strip())
    assert package.is_relative_to(user.home)
    assert (package / "py.typed").exists()
    for shipped in (ROOT / "params").glob("*.json"):
        assert (package / "params" / shipped.name).read_bytes() == shipped.read_bytes()


def test_emitted_crate_finds_the_runtime_in_the_package(user):
    user("scytale", "compile", ROOT / "examples" / "auction.mlir", "--emit", "rust", "-o", "crate")
    command = [
        "cargo",
        "metadata",
        "--offline",
        "--format-version=1",
        "--filter-platform=host-tuple",
    ]
    packages = json.loads(subprocess.check_output(command, cwd=user.home / "crate"))["packages"]
    ours = [Path(p["manifest_path"]).parent for p in packages if p["name"].startswith("scytale-")]
    assert sorted(crate.name for crate in ours) == ["client", "kernel", "runtime"]
    for crate in ours:
        original = ROOT / "backends" / "tfhe_rs" / crate.name
        assert crate.is_relative_to(user.home)
        assert sources(crate) == sources(original)


def test_it_serves_the_page(user, subtract_program):
    scytale = user.home / "my env" / "bin" / "scytale"
    command = [scytale, "serve", subtract_program, "--port=0", "--key-dir=keys"]
    with subprocess.Popen(command, cwd=user.home, env={}, stdout=subprocess.PIPE) as process:
        try:
            server = Server(process, Path(os.devnull))
            for path in ("/", "/page/main.js", "/scytale.wasm"):
                assert server.request("GET", path).status == 200
        finally:
            process.kill()


def test_the_clients_wheel_is_a_small_part_of_the_full_one(wheel, client_wheel):
    assert client_wheel.stat().st_size < 4_000_000
    with zipfile.ZipFile(wheel) as full, zipfile.ZipFile(client_wheel) as part:
        names = [name for name in part.namelist() if name.startswith("scytale/")]
        assert [name for name in names if part.read(name) != full.read(name)] == []
    assert not re.search("bin/|compiler|frontends|server|serving|yosys", " ".join(names))


def test_the_clients_wheel_calls_a_server_by_itself(client_wheel, shell, subtract_program):
    client = install(client_wheel, shell.folder)
    assert "yosys" not in client("python", "-m", "pip", "list")
    assert re.findall(
        r"(?m)^  (\w+)  +[a-z]", client("scytale", "--help").partition("commands:")[2]
    ) == [*("keygen", "encrypt", "decrypt", "call")]
    client("scytale", "keygen", "-o", "keys")
    client("scytale", "encrypt", subtract_program, "1", "2", "--key=keys/public.key", "-o", "a.ct")
    assert client("scytale", "decrypt", "a.ct", "--key=keys/client.key") == "1 2\n"
    with serving(shell, subtract_program) as server:
        assert client("scytale", "call", server.url, "subtract", "5", "7", "--keys=keys") == "-2\n"
        connect = f"scytale.connect({server.url!r}, scytale.ClientKey.load('keys/client.key'))"
        assert (
            client("python", "-c", f"import scytale; print({connect}.call('subtract', 4, 1))")
            == "3\n"
        )
    assert "class Connection" in client("python", "-c", "import scytale; help(scytale)")
    for command in (["scytale", "info", "x"], ["python", "-c", "from scytale import Program"]):
        with pytest.raises(subprocess.CalledProcessError) as raised:
            client(*command, stderr=subprocess.STDOUT)
        assert "needs the full package" in raised.value.output


def sources(crate):
    return {file.relative_to(crate) for file in (crate / "src").rglob("*")}
