"""`Table` arguments, and large constant dicts and sets."""

import datetime
import enum
import json
import pickle
import random
from dataclasses import dataclass

import numpy as np
import pytest

import scytale
from scytale import F32, I8, I64, U8, U16, U32, U64, U100, Bytes, Secret, Str, Table, Tensor
from scytale.values.perfect_hash import PerfectHash


@scytale.compile
def balance(account: Secret[U32], book: Table[U32, U64, 100]) -> U64:
    return book.get(account, 0)


class Tier(enum.Enum):
    BASIC = "basic"
    GOLD = "gold"


@dataclass(frozen=True)
class Person:
    name: Str[6]
    born: datetime.date


@dataclass
class Card:
    tier: Tier
    limit: F32
    points: Tensor[[2], I8]


@pytest.mark.parametrize("size", [0, 1, 2, 255, 256, 4096])
@pytest.mark.parametrize("step", [1, 1 << 23, 0x9E3779B97F4A7C15])
def test_every_key_has_a_slot_of_its_own_even_in_a_full_table(size, step):
    keys = (np.arange(size, dtype="<u8") * np.uint64(step)).view(np.uint8).reshape(size, 8)
    function, slots = PerfectHash.build(keys, max(size, 1))
    assert len(set(slots.tolist())) == size
    assert [function.slot(key) for key in keys[:50]] == slots[:50].tolist()


def test_a_missing_key_is_never_taken_for_another():
    @scytale.compile
    def find(key: Secret[I64], table: Table[I8, U8, 16]):
        return key in table, table.get(key, 99), len(table)

    keys = [*range(-128, 128), 256, 256 + 5, -(2**40) - 7]
    for table in [{}, {5: 1, -7: 2}, {key: key + 8 for key in range(-8, 8)}]:
        prepared = find.prepare("table", table)
        expected = [(key in table, table.get(key, 99), len(table)) for key in keys]
        assert find.map([(key, prepared) for key in keys], simulate=True) == expected


def test_keys_and_values_may_be_records():
    @scytale.compile
    def card(person: Secret[Person], cards: Table[Person, Card, 5]) -> Card:
        return cards[person]

    day = datetime.date(1990, 2, 3)
    cards = {
        Person("Zoë", day): Card(Tier.GOLD, 1.5, [-1, 2]),
        Person("Zoë\0", day): Card(Tier.BASIC, -2.0, [3, -4]),
    }
    for run in (card.simulate, card.original):
        for person, expected in cards.items():
            found = run(person, cards)
            assert Card(found.tier, found.limit, list(found.points)) == expected
    with pytest.raises(scytale.CheckError, match="the key is not in the table"):
        card.simulate(Person("Zoë", day.replace(day=4)), cards)


def test_a_failed_lookup_gives_no_other_value_away():
    @scytale.compile(unchecked=True)
    def find(key: Secret[U8], table: Table[U8, Bytes[2], 4]) -> Bytes[2]:
        return table[key]

    table = dict.fromkeys(range(4), b"hi")
    assert set(find.map([(key, table) for key in range(4, 40)], simulate=True)) == {b""}


def test_text_of_another_length_and_arrays_and_wide_integers_are_keys():
    @scytale.compile
    def find(
        word: Secret[Str[5]],
        point: Secret[Tensor[[2], I8]],
        big: Secret[U100],
        words: Table[Str[3], U8, 4],
        points: Table[Tensor[[2], I8], U100, 4],
        bigs: Table[U100, U8, 4],
    ):
        return words.get(word, 0), points.get(tuple(point), 0), big in bigs, words.get("a", 7)

    tables = {"abc": 1, "": 2}, {(-1, 2): 2**99}, {2**99 + 1: 0}
    for run in (find.simulate, find.original):
        assert run("abc", [-1, 2], 2**99 + 1, *tables) == (1, 2**99, True, 7)
        assert run("abcd", [2, -1], 1, *tables) == (0, 0, False, 7)
        assert run("", [0, 0], 0, *tables) == (2, 0, False, 7)


def test_a_prepared_table_changes_as_a_dict_does():
    rng, plain = random.Random(0), {}
    book = balance.prepare("book", plain)
    for _ in range(1500):
        key = rng.randrange(120)
        if key in plain and rng.random() < 0.3:
            del plain[key], book[key]
        elif key in plain or len(plain) < 100:
            plain[key] = book[key] = rng.getrandbits(64)
    assert dict(book) == plain == dict(pickle.loads(pickle.dumps(book)))
    found = balance.map([(key, book) for key in range(120)], simulate=True)
    assert found == [plain.get(key, 0) for key in range(120)]


def test_a_refused_change_leaves_the_table_as_it_was():
    plain = dict.fromkeys(range(100), 1)
    book = balance.prepare("book", plain)
    for key, value, complaint in [
        (100, 1, "room for 100 keys, not 101"),
        (3, -1, r"book\[3\]"),
        (2**32, 1, "a key of book"),
    ]:
        with pytest.raises(scytale.InputError, match=complaint):
            book[key] = value
    assert dict(book) == plain
    assert "x" not in book


@pytest.mark.parametrize(
    ("book", "complaint"),
    [
        (dict.fromkeys(range(101), 0), "room for 100 keys"),
        ([1, 2, 3], "must be a dict"),
        ([[1, 2], ["0x1", 3]], "two keys of book are the same"),
    ],
)
def test_a_bad_table_is_refused(book, complaint):
    with pytest.raises(scytale.InputError, match=complaint):
        balance.simulate(1, book)


@pytest.mark.parametrize(
    ("annotation", "complaint"),
    [
        (Secret[Table[U8, U8, 4]], "only a whole public argument"),
        (Table[U8, Secret[U8], 4], "cannot be Secret"),
        (Table[F32, U8, 4], "a float cannot be the key"),
        (Table[Tensor[[2], Str[2]], U8, 4], "must be of integers"),
    ],
)
def test_what_cannot_be_a_table_is_refused(annotation, complaint):
    def find(key: Secret[U8], table: annotation):
        return key in table

    with pytest.raises(scytale.CompileError, match=complaint):
        scytale.compile(find).program  # noqa: B018


def test_the_command_reads_a_table_from_json(shell, tmp_path):
    balance.program.save(tmp_path / "balance.scy")
    (tmp_path / "book.json").write_text(json.dumps({"4786": 250, "12": 7}))
    done = shell.succeeds(
        "run", tmp_path / "balance.scy", "4786", f"@{tmp_path / 'book.json'}", "--simulate"
    )
    assert done.split() == ["250"]
    assert "book: Table[ui32, ui64, 100]" in str(balance.program.signature)


def test_a_table_is_read_encrypted():
    book = {4786: 2**63 + 5, 12: 7}
    assert balance.map([(4786, book), (4787, book)]) == [2**63 + 5, 0]


def test_large_constants_are_hashed():
    rng = random.Random(1)
    prices = {rng.getrandbits(32): rng.getrandbits(16) for _ in range(3000)} | {-1: 1, 2**32: 2}
    words = {f"w{rng.getrandbits(20):x}" for _ in range(3000)} | {"far too long"}
    routes = {(rng.getrandbits(16), f"{number % 99}"): number for number in range(300)}

    @scytale.compile
    def find(item: Secret[U32], word: Secret[Str[6]], stop: Secret[U16]):
        return prices.get(item, -1), word in words, routes.get((stop, word), -1)

    calls = [(item, "", 0) for item in [*list(prices)[:20], 0, 1, 2**32 - 1]]
    calls += [(0, word[:6], 0) for word in [*sorted(words)[:20], "w", "w\0"]]
    calls += [(0, word, stop ^ flip) for stop, word in list(routes)[:10] for flip in (0, 1)]
    assert find.map(calls, simulate=True) == [find.original(*call) for call in calls]
    assert find.program.report["blind_rotations"] <= 400
