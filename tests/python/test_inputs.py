"""Files of calls are read as people save them."""

import re

import pytest

from scytale import ScytaleError
from scytale.inputs import read_calls
from scytale.signature import Port, Signature

SIGNATURE = Signature(
    "f",
    (
        Port("bids", 8, "signless", (2,), secret=True),
        Port("floor", 8, "unsigned", (), secret=False),
    ),
    (),
)


def read(folder, contents, name="calls.csv"):
    (folder / name).write_bytes(contents.encode())
    with read_calls(folder / name, SIGNATURE) as calls:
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
    ],
)
def test_forms(tmp_path, contents, name):
    assert read(tmp_path, contents, name) == [[[3, -4], 1], [[16, 0], 0]]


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
    ],
)
def test_errors(tmp_path, contents, cause):
    with pytest.raises(ScytaleError, match=re.escape(cause)):
        read(tmp_path, contents)
