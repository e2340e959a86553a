"""Numbers to text and back, padding, and long searches, beside CPython."""

import math
import random

import numpy as np
import pytest

import hussar


def integers(n):
    padded = [f"{n:7d}", f"{n:<+9,}", f"{n:#012x}", f"{n:~^#30_b}", f"{n:€>9}", f"{n: 05X}", f"{n:*=#9o}"]
    return [f"{n}", f"{n:.2f}", hex(n), *padded]


def floats(x):
    return [f"{x:.0f}", f"{x:9.2f}", f"{x:+012.3f}", f"{x:,.19f}", f"{x:<8.1%}", f"{x: f}", f"{x:012,.1f}"]


def strings(s):
    padded = [s.ljust(6, "é"), s.rjust(-1), s.center(6), s.center(7, "€"), s.zfill(5)]
    return [f"{s:6}", f"{s:.>7.2}", f"{s:^5s}", f"{s:04}", *padded]


def parsed(s, base):
    return int(s, base) if base else float(s)


def searched(text, part):
    return text.find(part), text.rfind(part), text.count(part), text.split(), text.splitlines(), text < part


def classes(s):
    return s.isalnum(), s.isalpha(), s.isdecimal(), s.isdigit(), s.islower(), s.isnumeric(), s.isspace(), s.isupper()


def of_bytes(b):
    return b.isalnum(), b.islower(), b.isspace(), b.isupper(), b.strip(), b.upper(), b.lower(), b.decode().encode()


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except (ValueError, OverflowError) as error:
        return type(error)


def compare(function, calls):
    compiled = hussar.jit(function)
    for arguments in calls:
        assert outcome(compiled, *arguments) == outcome(function, *arguments), arguments


@pytest.mark.parametrize("cls", [int, np.uint64])
def test_integers(cls):
    numbers = [0, 7, 255, 999, 1000, 123456789, 2**63 - 1, *([-1, -1000, -(2**63)] if cls is int else [2**64 - 1])]
    compare(integers, [(cls(n),) for n in numbers])


def test_floats_are_rounded_exactly():
    rng = random.Random(0)
    numbers = [
        0.0,
        0.5,
        1.5,
        2.5,
        0.125,
        0.375,
        0.995,
        999.9995,
        5e-324,
        2.0**63,
        2.0**52 + 1,
        1e300,
        math.inf,
        math.nan,
    ]
    numbers += [math.ldexp(rng.getrandbits(rng.randint(1, 53)), rng.randint(-130, 12)) for _ in range(4000)]
    compare(floats, [(x * sign,) for x in numbers for sign in (1, -1)])


def test_strings_are_padded():
    compare(strings, [(s,) for s in ("", "a", "-7", "+12", "αβ", "longer than all")])


def test_parsing():
    rng = random.Random(0)
    texts = ["".join(rng.choices("0123456789" * 3 + "-.._e xFz@`{٣", k=rng.randint(0, 11))) for _ in range(4000)]
    texts += ["-0", "-0.0", "0.1234567890123456789", "0x1f", "inf"]
    compare(parsed, [(text, base) for text in texts for base in (0, 1, 10, 16, 36)])
    compare(parsed, [("9007199254740993", 0), (str(2**63 - 1), 10), (str(-(2**63)), 10)])


@pytest.mark.parametrize("letters", ["ab\n\x85", "a€\u2028\u2020", "a\U0001f600\u3000\u0161"])
def test_long_searches(letters):
    rng, calls = random.Random(0), []
    for _ in range(400):
        rare = rng.choice([0.002, 0.02, 0.3])
        text, part = ("".join(rng.choices(letters, [1, *[rare] * 3], k=rng.randint(0, n))) for n in (900, 40))
        calls += [(text, part), (text, part[:1]), (text, "\u0161"), (text, text[:-1] + "b")]
    compare(searched, calls)


def test_classes_of_characters():
    compare(classes, [(a + b,) for a in ("", "a", "A", "1") for b in "éÉǅ²½٣\xa0\u3000€中"])
    compare(
        of_bytes, [(a + b,) for a in (b"", b"a", b" A") for b in (b"", b"\x1c", b"\v", b"\xc3\xa9", b"\xa0", b"Z9")]
    )
