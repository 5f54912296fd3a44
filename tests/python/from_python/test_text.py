"""`Str` and `Bytes` give Python's own results, or fail where they would need Unicode's tables."""

import pytest
from agreement import assert_agrees, random_calls

import scytale
from scytale import I3, U2, U8, Bytes, CheckError, Secret, Str, Tensor

PROGRAMS, ASCII_PROGRAMS = [], []
CODES = {"a": 1, "ab": 2, "é": 3, "": 4}
NAMES = ["zero", "one", "två"]


def program(function):
    PROGRAMS.append(scytale.compile(function))
    return function


def ascii_program(function):
    ASCII_PROGRAMS.append(scytale.compile(function))
    return function


@program
def comparisons(a: Secret[Str[4]], b: Secret[Str[3]], c: Secret[Bytes[2]]):
    known = a == "ab", a < "é", a >= "a", c > b"a\0", c != b"", a == c, a in ("a", "b")
    return a == b, a < b, a >= b, max(a, b), known, len(a), len(c), bool(b)


@program
def items(s: Secret[Str[6]], b: Secret[Bytes[3]], at: Secret[I3]):
    return s[at], s[0], s[-1], ord(s[at]), b[at >> 1]


@program
def slices(s: Secret[Str[6]], b: Secret[Bytes[5]], i: Secret[I3], j: Secret[I3]):
    return s[i:j], s[:2], s[-2:], s[1:], b[i:j], b[1:-1], b[::-1], b[i::2]


@program
def searches(s: Secret[Str[6]], sub: Secret[Str[2]]):
    return sub in s, s.find(sub), s.rfind(sub), s.count(sub), s.startswith(sub), s.endswith(sub)


@program
def searches_for_constants(s: Secret[Str[6]], b: Secret[Bytes[4]], at: Secret[I3]):
    found = s.find("a", at), s.find("", at), s.count("aa"), s.count("é", 1, at), s.count("")
    tests = s.startswith(("ab", "é")), s.endswith("b"), s in "aabé", 97 in b, b"\0" in b
    return found, tests, b.count(0), b.index(b"a")


@program
def loops(a: Secret[Str[5]], b: Secret[Str[4]], data: Secret[Bytes[3]]):
    vowels = 0
    for at, character in enumerate(a):
        if character in "aé":
            vowels += at + 1
    distance = sum(x != y for x, y in zip(a, b, strict=False))
    return vowels, distance, sum(data), [ord(c) for c in reversed(b)], len(set(b))


@program
def building(a: Secret[Str[3]], b: Secret[Str[2]], n: Secret[U2]):
    shifted = "".join(chr(ord(c) ^ 1) for c in b if c != "b")
    return f"{a}, {b}!", "-".join([a, b]), shifted, b * int(n), bytes([n, 7]), a.encode()


@program
def parts(s: Secret[Str[4]]):
    replaced = s.replace("a", "b"), s.replace("aa", "é!"), s.replace("é", "")
    trimmed = s.removeprefix("a"), s.removesuffix("é"), s.strip("a ")
    return s.partition("a"), s.rpartition("ab"), replaced, trimmed, s.split("a", 2)


@program
def constant_tables(s: Secret[Str[2]], n: Secret[U2]):
    match s:
        case "a" | "b":
            label = "letter"
        case "":
            label = NAMES[n]
        case _:
            label = s
    return CODES.get(s, 0), label


@program
def too_long(s: Secret[Str[4]]):
    return Str[3](s)


@program
def lists_of_text(words: Secret[Tensor[[4], Str[2]]], word: Secret[Str[2]]):
    return sorted(words), word in words, words.count(word), min(words, key=len)


@program
def case_of_bytes(b: Secret[Bytes[4]], x: Secret[U8]):
    tests = b.isalpha(), b.isdigit(), b.isspace(), b.islower(), b.isupper(), b.isalnum()
    return b.lower(), b.upper(), b.swapcase(), b.title(), b.strip(), b.split(), tests, x in b


@program
def a_long_range_over_a_text(b: Secret[Bytes[210]]):
    mirrored = sum(b[at] == b[-1 - at] for at in range(len(b) // 2))
    return mirrored, bytes(b[:3]).translate(bytes.maketrans(b"a\0", b"bc"))


@ascii_program
def case(s: Secret[Str[4]]):
    return s.lower(), s.upper() == "AB", s.capitalize(), s.strip(), s[::-1], s.isalpha(), s.split()


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert None in assert_agrees(function, calls=150)


@pytest.mark.parametrize("function", ASCII_PROGRAMS, ids=lambda function: function.__name__)
def test_only_ascii_is_taken(function):
    calls = random_calls(function, 100, seed=0)
    assert {text.isascii() for (text,) in calls} == {False, True}
    for (text,), result in zip(calls, function.map(calls, simulate=True), strict=True):
        if text.isascii():
            assert result == function.original(text)
        else:
            assert "only ASCII" in result.message


def test_digits():
    @scytale.compile
    def number(s: Secret[Str[3]]):
        return int(s)

    *numbers, empty, signed = number.map([["7"], ["042"], ["999"], [""], ["-1"]], simulate=True)
    assert numbers == [7, 42, 999]
    assert isinstance(empty, CheckError)
    assert isinstance(signed, CheckError)


def test_long_text_stays_a_few_loops():
    @scytale.compile
    def search(genome: Secret[Bytes[5000]], pattern: Secret[Bytes[8]]):
        return genome.find(pattern), genome.count(b"GC"), genome[-4:], sum(b == 71 for b in genome)

    assert search.mlir.count("\n") < 1500
