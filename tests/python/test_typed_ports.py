"""Reals, text, dates, enums, records and tables, across each boundary."""

import copy
import datetime
import enum
import json
import os
import pickle
import random
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from conftest import ROOT
from scytale import (
    Ciphertexts,
    ClientKey,
    Encrypted,
    Fixed,
    InputError,
    Interface,
    RangeWarning,
    Runner,
    ScytaleError,
    Str,
    compile_file,
)
from scytale.frontends import mlir_ports
from scytale.values import classes, encodings
from scytale.values.annotations import pack_date
from scytale.values.inputs import read_calls
from scytale.values.signature import Port, Signature, nest
from scytale.values.value_files import read_value


class Tier(enum.Enum):
    GOLD = "g"
    BASIC = "b"


@dataclass(frozen=True)
class Sale:
    item: str
    day: datetime.date
    price: object
    tier: Tier


LEAP = datetime.date(2024, 2, 29)
SALES = [Sale("té", LEAP, -1.25, Tier.BASIC), Sale("", datetime.date(1, 1, 1), 31.75, Tier.GOLD)]
AS_JSON = (
    '[{"item": "té", "day": "2024-02-29", "price": -1.25, "tier": "BASIC"}, '
    '{"item": "", "day": "0001-01-01", "price": 31.75, "tier": "GOLD"}]'
)


@pytest.fixture(autouse=True)
def _classes():
    classes.register(Tier)
    classes.register(Sale)


@pytest.fixture(scope="module")
def program():
    return compile_file(ROOT / "tests" / "python" / "samples" / "sales.mlir")


@pytest.fixture(scope="module")
def key():
    return ClientKey.generate()


@pytest.fixture
def table(program):
    return program.signature.parameters[0]


def round_trip(argument, value):
    return nest([argument], Signature("f", tuple(argument.ports), ()).flatten([value]))[0]


def test_the_signature_file_has_the_types(program):
    shown = str(Interface.from_bytes(program.interface.to_bytes()).signature)
    row = "Sale{item: str<4>, day: date, price: fixed<6, 2>, tier: enum Tier}"
    assert shown.startswith(f"sales(t: secret {row}[up to 3], weight: secret f16, tag: bytes<2>)")


@pytest.mark.parametrize("width", [16, 32, 64])
def test_floats_are_rounded_and_printed_as_numpy_does(width):
    kind, bits = np.dtype(f"float{width}").type, f"uint{width}"
    port = Port("x", width, "signless", (), True, encoding=encodings.Float())
    generator, limits = random.Random(width), np.finfo(kind)
    patterns = [generator.getrandbits(width) for _ in range(500)] + [0, 1, 2, 1 << (width - 1)]
    for value in [*np.array(patterns, bits).view(kind), limits.max, kind("inf"), kind("nan")]:
        back = nest([port], [port.flatten(value)])
        text = json.loads(back.to_json()[0])
        assert np.array_equal([back[0], kind(text)], [value, value], equal_nan=True)
        assert type(back[0]) is kind
        if abs(value) < limits.max:
            tie = float(value) / 2 + float(np.nextafter(value, kind("inf"))) / 2
            for near in (tie, np.nextafter(tie, 1), np.nextafter(tie, -1)):
                expected = [int(kind(near).view(bits))]
                assert port.flatten(float(near)) == port.flatten(repr(float(near))) == expected


def test_fixed_point_rounds_as_its_class_does():
    port = Port("x", 80, "signed", (), True, encoding=encodings.FixedPoint(70))
    for value in (Fraction(1, 3), Fraction(-3, 2**71), Fraction(1, 2**71), 0.1, -7):
        assert round_trip(port, value).raw == Fixed[10, 70](value).raw
    assert round_trip(port, Decimal("0.1")).raw == (2**70 + 5) // 10
    exact = Fixed[10, 70].from_raw(2**78 + 1)
    assert port.flatten(exact) == [2**78 + 1]


def test_constants_are_laid_out_as_arguments_are():
    text = Port("x", 8, "unsigned", (Str[300].size,), True, encoding=encodings.Text(300))
    assert bytes(text.flatten("é" * 140)) == Str[300].pack("é" * 140)
    date = Port("x", 24, "unsigned", (), True, encoding=encodings.Date())
    assert date.flatten(LEAP) == [pack_date(LEAP)]


def test_each_python_form_of_a_table(table):
    dtype = [("tier", "U5"), ("item", "S4"), ("price", "f4"), ("day", "M8[D]"), ("more", "i4")]
    rows = [(x.tier.name, x.item.encode(), x.price, x.day, 0) for x in SALES]
    forms = [SALES, [vars(x) for x in SALES], [tuple(vars(x).values()) for x in SALES]]
    for form in [*forms, np.array(rows, dtype)]:
        assert round_trip(table, form) == SALES
    assert round_trip(table, []) == []


def test_a_data_frame(table):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([vars(SALES[0])] * 2, index=[7, 3]).iloc[:, ::-1]
    frame["day"] = pandas.to_datetime(frame["day"])
    assert round_trip(table, frame) == [SALES[0]] * 2
    with pytest.raises(InputError, match=re.escape("no value for argument t[0].price")):
        round_trip(table, frame.rename(columns={"price": "cost"}))
    with pytest.raises(InputError, match=re.escape("t[0].day must be a date")):
        round_trip(table, frame.assign(day=pandas.NaT))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"item": "été"}, "'été' is too long for argument t[1].item: it has 5 bytes"),
        ({"item": 5}, "argument t[1].item must be text, not 5"),
        ({"item": b"\xff"}, "argument t[1].item must be text"),
        ({"price": 31.875}, "for argument t[1].price: fixed<6, 2> takes -32.0 to 31.75"),
        ({"price": float("nan")}, "nan is out of range for argument t[1].price"),
        ({"price": None}, "argument t[1].price must be a number, not None"),
        ({"day": datetime.datetime(2024, 1, 1, 12)}, "argument t[1].day must be a date"),
        ({"tier": "SILVER"}, "argument t[1].tier must be one of GOLD, BASIC, not 'SILVER'"),
        ({"tier": 1}, "argument t[1].tier must be one of GOLD, BASIC, not 1"),
    ],
)
def test_errors_name_the_field(table, change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        round_trip(table, [SALES[0], vars(SALES[0]) | change])


def test_results_that_are_no_values_are_errors():
    text = Port("x", 8, "unsigned", (3,), True, encoding=encodings.Text(2))
    for patterns, message in ([0xC3, 0, 1], "x is not UTF-8"), ([0, 0, 3], "a length of 3"):
        with pytest.raises(InputError, match=message):
            text.nest(patterns)


def test_unknown_classes_come_back_as_named_tuples(table, monkeypatch):
    monkeypatch.setattr(classes, "_registered", {})
    back = pickle.loads(pickle.dumps(round_trip(table, SALES)))
    assert (back[0].item, back[0].tier, type(back[0]).__name__) == ("té", "BASIC", "Sale")


def test_a_structured_type_comes_back_as_one():
    def field(name, width, shape, encoding=None):
        path = ("x", None, name)
        return Port(name, width, "signed", shape, True, path, encoding, (classes.STRUCTURED,))

    ports = (field("a", 16, (2, 3)), field("b", 32, (2,), encodings.Float()))
    given = np.array([([1, -2, 3], 0.1), ([4, 5, 6], 2)], [("a", "i2", (3,)), ("b", "f4")])
    back = round_trip(Signature("f", ports, ()).parameters[0], given)
    assert (back.dtype, back.tobytes()) == (given.dtype, given.tobytes())


@pytest.mark.parametrize(
    "contents",
    [
        "item,day,price,tier\nté,2024-02-29,-1.25,b\n,0001-01-01,31.75,Tier.GOLD\n",
        "\ufeffSales\r\n\r\nTier;Price;Day;Item;Note\r\nbasic;-1,25;2024-02-29;té ;\r\n"
        'GOLD;31,75;0001-01-01 00:00:00;"";"a\r\nb"\r\n',
    ],
)
def test_a_table_from_csv(table, tmp_path, contents):
    (tmp_path / "t.csv").write_bytes(contents.encode())
    assert round_trip(table, read_value(f"@{tmp_path}/t.csv", table)) == SALES


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("item,day,tier\na,2024-01-01,g\n", ":1: there is no column for t.price"),
        ("item,day,price,tier\na,1/2/2024,1,g\n", ":2: argument t.day must be a date"),
        ("item,day,price,tier\na,2024-01-01,,g\n", ":2: there is no value for t.price"),
        ("item;day;price;tier\na;2024-01-01;1,5;g\na;2024-01-01;1.500;g\n", "thousands"),
        ("day,price,tier,item,note\n2024-01-01,1,g,a,b,\n2024-01-01,1,g,a,b\n", "wrong columns"),
    ],
)
def test_bad_csv(table, tmp_path, contents, message):
    (tmp_path / "t.csv").write_text(contents)
    with pytest.raises(ScytaleError, match=re.escape(message)):
        read_value(f"@{tmp_path}/t.csv", table)


def test_calls_name_fields_in_their_columns(tmp_path):
    def field(name, shape, encoding=None):
        return Port(name, 8, "unsigned", shape, True, ("p", name), encoding, ("Person",))

    signature = Signature("f", (field("name", (9,), encodings.Text(8)), field("n", (2,))), ())
    for header in ("p.name,p.n[0],P.N[1]", "Name,n[0],n[1]"):
        (tmp_path / "calls.csv").write_text(f'{header}\n" a,b ",1,2\n007,3,4\n')
        with read_calls(tmp_path / "calls.csv", signature) as calls:
            assert list(calls) == [[[" a,b ", [1, 2]]], [["007", [3, 4]]]]


def test_the_command_line(program, shell):
    program.save(shell.folder / "sales.scy")
    run = ("run", "sales.scy", "--simulate")
    printed = shell.succeeds(*run, AS_JSON, "-1e-3", '{"hex": "00ff"}', "--json")
    assert printed == f'[{AS_JSON}, -0.001, {{"hex": "00ff"}}]\n'
    dtype = [("item", "U2"), ("day", "M8[D]"), ("price", "f8"), ("tier", "U1")]
    np.save(shell.folder / "t.npy", np.array([("té", LEAP, -1.25, "b")], dtype))
    printed = shell.succeeds(*run, "@t.npy", "-inf", "12")
    assert printed == f'{AS_JSON[: AS_JSON.index("}")]}}}] "-inf" "12"\n'
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert shell.succeeds(*run, "[]", "1", "é", "--unsigned", env=narrow) == '[] 15360 "\\u00e9"\n'
    assert "70000' is out of range for argument weight" in shell.fails(*run, "[]", "70000", "a")


def test_a_run_encrypts_only_the_rows_in_use(program):
    runner = Runner(program.parameters, simulate=True)
    real, counts = runner._key, []

    class Counting:
        decrypt = real.decrypt

        def encrypt(self, ports, form):
            counts.append([len(elements) for elements, _ in ports])
            return real.encrypt(ports, form)

    runner._key = Counting()
    assert runner.call(program, SALES, 0.5, b"\0") == [SALES, 0.5, b"\0"]
    assert counts == [[10, 2, 2, 2, 1]]


@pytest.mark.parametrize("rows", [0, 2])
def test_a_client_sends_only_its_rows_and_results_go_back_in(program, key, rows):
    server = key.server_key()
    sent = Ciphertexts.from_bytes(program.encrypt(key, SALES[:rows], 0.5).to_bytes())
    assert len(sent["t"].elements) == 8 * rows
    results = program.evaluate(server, sent, tag=b"a")
    packed = server.compress(results)
    assert key.decrypt(results) == key.decrypt(packed) == (SALES[:rows], 0.5, b"a")
    assert key.decrypt(program.evaluate(server, packed, tag=b"")) == (SALES[:rows], 0.5, b"")


def test_encrypted_values_are_sliced_assigned_and_saved(program, key, tmp_path):
    sent = program.encrypt(key, [*SALES, SALES[1]], 0.5)
    sales, weight = sent["t"], sent["weight"]
    assert key.decrypt(sales[::-1]) == [SALES[1], SALES[1], SALES[0]]
    assert key.decrypt(sales["item"][[0, 1]]) == ["té", ""]
    before = copy.copy(sales)
    sales[1:][1] = sales[0]
    sales["tier"][:] = before[1]["tier"]
    gold = Sale("té", LEAP, -1.25, Tier.GOLD)
    assert key.decrypt(sales) == [gold, SALES[1], gold]
    assert key.decrypt(before) == [*SALES, SALES[1]]

    sales[1:].save(tmp_path / "rest.ct")
    for rest in (Encrypted.load(tmp_path / "rest.ct"), [sales[1], sales[2]]):
        back = program.evaluate(key.server_key(), rest, weight, b"")[0]
        assert (len(back), key.decrypt(back[-1])) == (2, gold)

    with pytest.raises(InputError, match="does not have the type"):
        sales["price"][0] = sales["tier"][0]
    with pytest.raises(InputError, match="weight must be secret i16"):
        program.evaluate(key.server_key(), sales, sales[0]["price"], b"")
    with pytest.raises(IndexError):
        sales[3]


def test_bits_are_not_read_as_another_type(key, compile_text):
    def identity(fraction):
        kind = f'scytale.encoding = {{kind = "fixed", fraction = {fraction}}}'
        return compile_text(
            f"func.func @f(%x: i8 {{secret.secret, {kind}}}) -> i8 {{ return %x : i8 }}"
        )

    with pytest.raises(InputError, match="x is fixed<6, 2>, but x must be fixed<5, 3>"):
        identity(3).evaluate(key.server_key(), identity(2).encrypt(key, 1))


def test_programs_and_ciphertexts_are_pickled(program, key):
    sent = program.encrypt(key, SALES, 0.5)
    again, interface, whole, one = pickle.loads(
        pickle.dumps((program, program.interface, sent, sent["t"][0]))
    )
    assert (again.data, interface.signature) == (program.data, program.signature)
    assert key.decrypt(whole) == {"t": SALES, "weight": 0.5}
    assert key.decrypt(one) == SALES[0]
    with pytest.raises(TypeError):
        pickle.dumps(key)


def test_quantized_reals_are_clipped_with_one_warning(shell):
    port = Port("x", 8, "unsigned", (4,), True, encoding=encodings.Quantized(0.25, -3))
    kind = mlir_ports.attributes(port)[-1]
    source = f"""func.func @f(%x: tensor<4xui8> {{secret.secret, {kind}}})
        -> (tensor<4xui8> {{{kind}}}) {{ return %x : tensor<4xui8> }}"""
    shell.write("calls.jsonl", "[[-2.875, -2.625, 1e300, -4]]\n[[0, 0, 99, 0.1]]\n")
    done = shell.run("run", shell.write("f.mlir", source), "--inputs", "calls.jsonl", "--simulate")
    assert done.stdout == "[-3.0, -2.5, 60.75, -3.0]\n[0.0, 0.0, 60.75, 0.0]\n"
    assert (
        done.stderr == "scytale: warning: argument x[2] was clipped to its range, -3.0 to 60.75\n"
    )
    with pytest.warns(RangeWarning):
        assert round_trip(port, np.array([0, 1, 2, 99])).tolist() == [0, 1, 2, 60.75]
    with pytest.raises(InputError, match=re.escape("x[1] must be a finite number, not nan")):
        port.flatten([0, float("nan"), 0, 0])


def test_a_feature_may_have_any_name_and_be_missing(tmp_path, capsys):
    ports = tuple(
        Port(name, 32, "signless", (), True, ("x", name), encodings.Float(), ("Features",))
        for name in ("x", "Width [cm.]")
    )
    (tmp_path / "calls.csv").write_text("width [cm.],x\n1,\n,\n2,3\n,\n")
    with read_calls(tmp_path / "calls.csv", Signature("f", ports, ())) as calls:
        assert list(calls) == [[["nan", "1"]], [["nan", "nan"]], [["3", "2"]]]
    assert "calls.csv:5: warning: the rows from here on" in capsys.readouterr().err
