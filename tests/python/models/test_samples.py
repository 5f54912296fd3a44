"""Files of sample rows."""

import pytest

from scytale.frontends.onnx.files import read_rows
from scytale.support.errors import InputError


@pytest.mark.parametrize(
    "text", ["a;b\n1,5;2\n3;4\n", "a\tb\n1.5\t2\n3\t4\n", "a,b\n1.5,2\n,\n3,4\n,\n"]
)
def test_sample_files(tmp_path, text):
    (path := tmp_path / "rows.csv").write_text(text)
    assert read_rows(path).to_dict("list") == {"a": [1.5, 3], "b": [2, 4]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1.5,2\n3,4\n", "add a header"),
        ("a,b\n1,5,2\n3,0,4\n", "line 2 has 3 cells"),
        ("a,b\n1,2\n3\n", "line 3 has 1 cell,"),
    ],
)
def test_bad_sample_files(tmp_path, text, message):
    (path := tmp_path / "rows.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_rows(path)
