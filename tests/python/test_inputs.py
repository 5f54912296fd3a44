"""Files of calls are read as people save them."""

import re

import pytest

from scytale import ScytaleError
from scytale.values.inputs import read_calls, read_pieces
from scytale.values.signature import Port, Signature

SIGNATURE = Signature(
    "f",
    (
        Port("bids", 8, "signless", (2,), secret=True),
        Port("floor", 8, "unsigned", (), secret=False),
    ),
    (),
)
NOTED = "bids[0],bids[1],floor,note\n"


def read(folder, contents, name="calls.csv", reader=read_calls, signature=SIGNATURE):
    (folder / name).write_bytes(contents.encode())
    with reader(folder / name, signature) as calls:
        return list(calls)


@pytest.mark.parametrize("name", ["calls.csv", "calls"])
@pytest.mark.parametrize(
    "contents",
    [
        "\ufeff[[3, -4], 1]\r\n\r\n \t\r\n  [[16, 0], 0] ",
        "bids[0],bids[1],floor\n3,-4,1\n16,0,0\n",
        '\ufefffloor,bids\r\n1,"[3, -4]"\r\n\r\n0,"[0x10, 0]"',
        '"Floor"; "Bids[1]"; "Bids[0]"\rTRUE; -4; 3\rFALSE; 0; 16\r',
        "bids\tfloor\n[3, -4]\t1\n[16, 0]\t0\n",
        "Bids of May 2024,,,\n,,,\n,bids[0],bids[1],floor,\n,3,-4,1,\n,,,,\n,16,0,0\n",
        ',name,bids[0],bids[1],floor\n0,"Ann, Ltd",3,-4,1\n1,,16,0,0\n',
        "sep=;\nbids;floor\n[3,-4];1\n[16,0];0\n",
        "bids[0],bids[1],floor\n3.0,-4.00,1.0\n1.6e+01,0.0,0\n",
        "bids[0];bids[1];floor\n3,0;-4,00;1\n16;0;0,0\n",
        "bids[0]|bids[1]|floor\n3|-4|1\n16|0|0\n",
        '{"floor": 1.0, "bids": [3, -4], "by": "a 0x1 b"}\n'
        '{"bids[1]": 0, "bids[0]":0x10,"Floor":0}',
        'bids[0],bids[1],floor,note\n3,-4,1,"two\nlines, ""quoted"""\n16,0,0,a 12" disc\n',
        'note,bids[0],bids[1],floor\n"two\nlines",3,-4,1\n"x" ,16,0,0\n',
        'id,"two\nlines",bids[0],bids[1],floor\n7,8,3,-4,1\n9,10,16,0,0\n',
        "bids[0],bids[1],floor,note\n3,-4,1,ok\n16,0,0\n",
        "bids[0],bids[1],floor,zip\n3,-4,1,77,\n16,0,0,,\n",
    ],
)
def test_forms(tmp_path, contents, name, capsys):
    assert read(tmp_path, contents, name) == [[[3, -4], 1], [[16, 0], 0]]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["calls.csv", "calls"])
@pytest.mark.parametrize(
    "title",
    [
        "2026-12-31",
        "2026",
        "31,12",
        "Bids",
        "floor,5",
        "bids[7] were late",
        "Bids, floor",
        "Bids; floor\n2026-12-31\n",
        "[Draft] bids",
        "[2026]",
        "{today}",
        '"Unclosed',
        'floor,"unclosed',
        "# many notes\n" * 500,
    ],
    ids=lambda title: title[:20],
)
def test_a_title_may_say_anything(tmp_path, title, name, capsys):
    table = '"name",bids[0],bids[1],floor\n"Ann",3,-4,1\nfloor,16,0,0\n'
    assert read(tmp_path, f"{title}\n{table}", name) == [[[3, -4], 1], [[16, 0], 0]]
    assert capsys.readouterr().err == ""


def test_a_row_above_the_header_is_not_skipped_in_silence(tmp_path, capsys):
    assert read(tmp_path, "1,2,3\nbids[0],bids[1],floor\n4,5,6\n") == [[[4, 5], 6]]
    assert "calls.csv:1: warning: this line reads as a row" in capsys.readouterr().err


def test_a_missing_value_in_the_only_column_is_no_blank_line(tmp_path):
    floor = Signature("f", SIGNATURE.arguments[1:], ())
    assert read(tmp_path, "floor\n1\n\n2\n", signature=floor) == [[1], [2]]
    with pytest.raises(ScytaleError, match=":3: there is no value for floor"):
        read(tmp_path, 'floor\n1\n""\n2\n', signature=floor)


@pytest.mark.parametrize(
    ("contents", "pieces"),
    [
        ("Bids\nname,bids[1]\nfloor,5\n", [("bids[1]", 5)]),
        ('{"bids[1]": 5, "floor": 2}', [("bids[1]", 5), ("floor", 2)]),
        ("floor,bids[1],bids[0]\n1,2,3\n", [("bids", [3, 2]), ("floor", 1)]),
        ("[[3, 2], 1]", [("bids", [3, 2]), ("floor", 1)]),
    ],
)
def test_a_row_of_pieces(tmp_path, contents, pieces):
    assert read(tmp_path, contents, reader=read_pieces) == [pieces]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("bids[1]\n999\n", ":2: 999 is out of range for argument bids[1]"),
        ("bids[2]\n1\n", ":1: there is no bids[2]"),
        ('{"bid": 1}', ":1: there is no column for bids"),
    ],
)
def test_a_bad_row_of_pieces(tmp_path, contents, cause):
    with pytest.raises(ScytaleError, match=re.escape(cause)):
        read(tmp_path, contents, reader=read_pieces)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("3,-4,1\n", ":1: expected a header of argument names: bids,floor"),
        ("bids[0],floor\n1,2\n", ":1: there is no column for bids[1]"),
        ("\nbids\n1\n", ":2: there is no column for floor"),
        ("bids,bids[0],floor\n", ":1: bids[0] is given twice"),
        ("bids,flor\n", ":1: there is no column for floor"),
        ("bids,floor\n", "a header, but no rows"),
        ("bids[0],bids[1],floor\n1,2,3\n\n1,,3\n", ":4: there is no value for bids[1]"),
        ("bids[0],bids[1],floor\n1,2,3,4\n", ":2: '4' is past the header's last column"),
        ("bids[0];bids[1];floor\n1;2;1,5\n", ":2: column floor: '1,5' is not an integer"),
        ("bids[0],bids[1],floor\n1,2,-1\n", ":2: -1 is out of range for argument floor"),
        ("bids[0];bids[1];floor\n1;2;1.000\n", ":2: column floor: '1.000' may mean 1 or 1000"),
        ("Bids\nbids[0],floor\n1,2\n", ":2: there is no column for bids[1]"),
        ("bids,floor\n[1],\nbids,floor\n[1],2\n", ":2: there is no value for floor"),
        ("bids,floor\n@-,1\n", ":2: column bids: '@-' is not an integer"),
        ('{"floor": 1, "bids": [1, 2], "floor": 2}', ":1: 'floor' is given twice"),
        ('{"bids": [1, 2]}', ":1: there is no column for floor"),
        (NOTED + '1,2,3,"big lot\n4,5,6,ok\n', ':2: a quote (") opens in this row and is never'),
        (NOTED + '1,2,3,ok\n4,5,6,"ok', ':3: a quote (") opens in this row and is never'),
        (NOTED + '1,2,3,"big\n4,5,x,"ok"\n7,8,9,\n', ':2: a quote (") is left open'),
        (NOTED + '1,2,3,"big\n4,5,6,ok\n7,8,9,12"\n', "takes in the lines up to 4"),
        (NOTED + '1,2,3,"a\n,,6,b"\n7,8,9,c\n', ':2: a quote (") is left open'),
        (NOTED + '1,,3,"a\n4,5\nb"\n7,8,9,c\n', ':2: a quote (") is left open'),
        (NOTED + '1,2,3,"\n4,5,6,"\n', ':2: a quote (") is left open'),
        ('name,bids[0],bids[1],floor\n"Ann,1,2,3\nBo",4,5,6\n', ':2: a quote (") is left open'),
        ('bids[0],bids[1],floor,"note\n1,2,3,12"\n4,5,6,\n', ':1: a quote (") is left open'),
        (NOTED + "1,2,3,77\n5,6,88\n", ":3: this row has 3 cells and the header 4"),
        (NOTED + "5,6,88\n1,2,3,77\n", ":2: this row has 3 cells and the header 4"),
        (NOTED + "1,2,3,\n1,100,2,3,\n", ":3: this row has 5 cells and the header 4"),
        ("bids[0],bids[1],floor,x,y\n1,2,3,4\n", ":2: this row has 4 cells and the header 5"),
    ],
)
def test_errors(tmp_path, contents, cause):
    with pytest.raises(ScytaleError, match=re.escape(cause)):
        read(tmp_path, contents)
