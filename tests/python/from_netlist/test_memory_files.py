"""The files of `$readmemh` and `$readmemb`, as people save them."""

import pytest
from hardware import build, simulate

from scytale import ScytaleError
from scytale.frontends.netlist import verilog

LOAD = '$readmemh("rom.hex", rom);'


@pytest.fixture
def rom(tmp_path):
    def contents(data, load=LOAD):
        (tmp_path / "rom.hex").write_bytes(data)
        (tmp_path / "m.v").write_text(
            "module m(input [1:0] i, output [7:0] y); reg [7:0] rom [0:3]; integer k;\n"
            f"initial begin {load} end assign y = rom[i]; endmodule"
        )
        program = build(tmp_path / "m.v")
        return bytes(simulate(program, i)[0] for i in range(4)).hex(" ")

    return contents


@pytest.mark.parametrize("reader", [verilog.OWN, verilog.SLANG])
@pytest.mark.parametrize(
    ("data", "load"),
    [
        (b"\xef\xbb\xbf11 // caf\xe9\r\n/* 99\r\n */ 2_2\t3A\r\n44", LOAD),
        (b"@2 3a 44\n@0 11 22\n", LOAD),
        (b"1000100 111010 100010 10001", '$readmemb("rom.hex", rom, 3, 0);'),
    ],
)
def test_forms(rom, reader, data, load, monkeypatch, capsys):
    monkeypatch.setattr(verilog, "READERS", [reader])
    assert rom(data, load) == "11 22 3a 44"
    assert capsys.readouterr().err == ""


def test_a_file_overwrites_what_a_loop_filled(rom):
    assert rom(b"@1 22", f"for (k = 0; k < 4; k = k + 1) rom[k] = 7; {LOAD}") == "07 22 07 07"


def test_each_instance_loads_its_own_file(tmp_path):
    (tmp_path / "rtl").mkdir()
    (tmp_path / "a.hex").write_text("1 2")
    (tmp_path / "rtl" / "other.hex").write_text("3 4")
    (tmp_path / "rtl" / "m.v").write_text(
        """module m(input i, output [3:0] p, q);
             rom #("../a.hex") u(i, p); rom #("other.hex") v(i, q);
           endmodule
           module rom #(parameter FILE = "") (input i, output [3:0] y); reg [3:0] w [0:1];
             initial if (FILE != "") $readmemh(FILE, w); assign y = w[i];
           endmodule"""
    )
    assert simulate(build(tmp_path / "rtl" / "m.v"), 1) == [2, 4]


@pytest.mark.parametrize(
    ("data", "expected", "warning"),
    [
        (b"11 22\n", "11 22 00 00", "rom.hex has only 2 words"),
        (b"1 2 3 4\n5 6\n", "01 02 03 04", "rom.hex:2: warning: the memory is full"),
        (b"1\n122\n3\n4\n", "01 22 03 04", "rom.hex:2: warning: this word is cut"),
    ],
)
def test_a_file_of_the_wrong_size_is_a_warning(rom, data, expected, warning, capsys):
    assert rom(data) == expected
    (line,) = capsys.readouterr().err.splitlines()
    assert warning in line


@pytest.mark.parametrize(
    ("data", "load", "error"),
    [
        (b"11\n2g\n33\n44\n", LOAD, "rom.hex:2: error: '2g' is not a hexadecimal number"),
        (b"11,22,33,44", LOAD, "rom.hex:1: error: '11,22,33,44' is not"),
        (b"11\n0x22\n", LOAD, "rom.hex:2: error: write 0x22 without 0x"),
        (b"11\n/* 22\n", LOAD, r"rom.hex:2: error: '/\*' is not"),
        ("11 22".encode("utf-16"), LOAD, "rom.hex:1: error: "),
        (b"1\n@4 2", LOAD, "rom.hex:2: error: the address @4 is outside"),
        (b"1\n2", '$readmemb("rom.hex", rom);', "rom.hex:2: error: '2' is not a binary number"),
        (b"1", '$readmemh("rom.hex", rom, 2, 4);', "m.v:2: error: the addresses 2 to 4"),
    ],
)
def test_a_malformed_file_is_an_error(rom, data, load, error):
    with pytest.raises(ScytaleError, match=error):
        rom(data, load)
