"""Large public arguments, prepared once or given as NumPy arrays."""

import pickle
import tracemalloc

import numpy as np
import pytest

import scytale
from scytale import U8, U16, InputError, PreparedTable, Secret, Tensor
from scytale.values import prepared
from scytale.values.encodings import Float, RowCount, Text
from scytale.values.signature import Port, group
from scytale.values.value_files import read_value

ROWS = 3000
TABLE = np.random.default_rng(0).integers(0, 2**16, (ROWS, 2))


@scytale.compile
def pick(x: Secret[U8], row: U16, table: Tensor[[ROWS, 2], U16]) -> U16:
    return table[row][1] ^ x


def port(width, signedness, *shape, **more):
    return Port("t", width, signedness, shape, False, **more)


def elements(argument, value):
    shares = prepared.shares(argument, (), value)
    return [list(prepared.listed(*pair)) for pair in zip(argument.ports, shares, strict=True)]


@pytest.mark.parametrize(
    ("argument", "array"),
    [
        (port(1, "unsigned", 5000), np.arange(5000) % 3 == 0),
        (port(13, "signed", 2500, 2), np.arange(-4096, 904).reshape(2, 2500).T),
        (port(20, "unsigned", 5000), np.arange(5000, dtype=">u4") * 200),
        (port(64, "unsigned", 5000), np.uint64(2**64 - 1) - np.arange(5000, dtype=np.uint64)),
        (port(64, "signed", 5000), np.arange(-2500, 2500, dtype=np.int16)),
        (port(70, "signed", 5000), np.arange(-2500, 2500)),
        (port(32, "unsigned", 5000, encoding=Float()), np.linspace(-1, 1, 5000, dtype=">f4")),
        (port(32, "unsigned", 5000, encoding=Float()), np.linspace(-1, 1, 5000)),
        (port(8, "unsigned", 5000, 5, encoding=Text(4)), np.arange(5000).astype("U4")),
    ],
    ids=range(9),
)
def test_an_array_has_the_elements_of_its_list(argument, array):
    (share,) = prepared.shares(argument, (), array)
    assert len(share) == 1
    mask = (1 << argument.width) - 1
    found, expected = elements(argument, array)[0], argument.flatten(array.tolist())
    assert [x & mask for x in found] == [x & mask for x in expected]


def test_records_and_row_counts():
    def field(name, width):
        return Port(f"t[].{name}", width, "unsigned", (6000,), False, ("t", None, name))

    count = Port("len(t)", 32, "unsigned", (), False, ("t",), RowCount())
    (argument,) = group([count, field("id", 16), field("age", 7)])
    rows = np.zeros(5000, [("age", "u1"), ("id", "i8")])
    rows["id"], rows["age"] = np.arange(5000), 99
    table = PreparedTable(argument, rows)
    table[-1] = {"id": 7, "age": 8}
    length, ids, ages = elements(argument, pickle.loads(pickle.dumps(table)))
    assert (length, ids[4998:5000], ages[4998:5000]) == ([5000], [4998, 7], [99, 8])
    with pytest.raises(InputError, match="at most 6,000 rows, not 6,001"):
        PreparedTable(argument, np.zeros(6001, rows.dtype))


def test_one_table_serves_any_key_and_its_rows_can_change(tmp_path):
    np.save(tmp_path / "table.npy", TABLE)
    table = pick.prepare("table", tmp_path / "table.npy")
    assert pick.simulate(5, 2999, TABLE) == pick.simulate(5, 2999, table) == TABLE[2999, 1] ^ 5

    in_flight = table.elements_for(table.argument)
    table[7], table[10:14:2], table[np.array([-1, 0])] = [1, 2], [[3, 4], [5, 6]], TABLE[:2]
    expected = TABLE.copy()
    expected[[7, 10, 12, -1, 0]] = [[1, 2], [3, 4], [5, 6], *TABLE[:2]]
    assert table.tolist() == expected.tolist()
    assert prepared.listed(table.argument, in_flight[0]) == TABLE.ravel().tolist()
    assert pick.original(1, 12, table) == 6 ^ 1

    client = scytale.ClientKey.generate()
    result = pick.evaluate(client.server_key(), pick.encrypt(client, 9), row=12, table=table)
    assert client.decrypt(result) == 6 ^ 9


def test_a_refused_change_changes_nothing():
    table = pick.prepare("table", TABLE)
    for index, value, cause in [
        (
            slice(0, 2),
            np.array([[1, 2], [3, -4]]),
            r"-4 is out of range for argument table\[1\]\[1\]",
        ),
        (5, [1, 2, 3], r"table\[5\] must be a list of 2 values"),
        (slice(0, 2), np.ones((2, 2)) / 2, "must be an integer"),
        (slice(0, 3), TABLE[:2], "expected 3 rows, not 2"),
        (ROWS, [1, 2], "3000 does not index the 3,000 rows of table"),
        ((1, 1), 5, "does not index"),
        (np.arange(ROWS) < 2, TABLE[:2], "does not index"),
    ]:
        with pytest.raises(InputError, match=cause):
            table[index] = value
    assert table.tolist() == TABLE.tolist()


def test_what_cannot_be_prepared(tmp_path):
    (tmp_path / "text.npy").write_text("[1, 2]")
    for name, value, cause in [
        ("x", TABLE, "x is secret"),
        ("row", TABLE, "row is no array"),
        ("table[3]", TABLE, "only a whole argument"),
        ("table", TABLE[1:], "must have 3,000 rows, not 2,999"),
        ("table", 5, "must be an array"),
        ("table", tmp_path / "text.npy", "NumPy cannot read this"),
    ]:
        with pytest.raises(InputError, match=cause):
            pick.prepare(name, value)
    with pytest.raises(InputError, match="was prepared as"):
        pick.simulate(1, 2, PreparedTable(port(8, "unsigned", ROWS, 2), TABLE % 256))
    with pytest.raises(InputError, match="must be an integer"):
        pick.simulate(1, 2, np.ma.masked_less(TABLE, 100))


def test_a_file_takes_no_python_object_for_each_element(tmp_path):
    argument, path = port(8, "unsigned", 500_000, 32), tmp_path / "big.npy"
    np.save(path, np.full(argument.shape, 200, np.uint8))
    tracemalloc.start()
    table = read_value(f"@{path}", argument)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4_000_000
    assert table.elements_for(argument)[0][0].read(15_999_999, 16_000_000) == bytes([200])

    np.save(path, TABLE.astype(float))
    assert read_value(f"@{path}", port(16, "unsigned", ROWS, 2)).tolist() == TABLE.tolist()


def test_a_checkpoint_knows_a_table_by_its_rows(tmp_path):
    runner, table = (
        scytale.Runner(pick.program.parameters, simulate=True),
        pick.prepare("table", TABLE),
    )

    def call(value):
        before = runner.report()["expansions"]
        (results,) = runner.map(pick.program, [(0, 3, value)], checkpoint=tmp_path / "rows")
        return results[0], runner.report()["expansions"] > before

    assert call(TABLE.tolist()) == (TABLE[3, 1], True)
    assert call(table) == (TABLE[3, 1], False)
    table[3] = [0, 41]
    assert call(table) == (41, True)

    huge = port(8, "unsigned", 1 << 21)
    arrays = [np.zeros(1 << 21, np.uint8), np.arange(1 << 21) == 2_000_000]
    first, second = (prepared.fingerprint(huge, *prepared.shares(huge, (), x)) for x in arrays)
    assert first != second
