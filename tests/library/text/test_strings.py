"""Strings, f-strings, messages and `print`, against CPython."""

import contextlib
import io
import itertools
import random
import sys
import tracemalloc

import numpy as np
import pytest
from frontend.oracle import agree, define, formula

import hussar

_RANDOM = random.Random(6)
ALPHABETS = ["ab", "ab, \n", "aB1 é\x85", "aβ\u2003,\r\n", "ab😀\ud800\0"]
TEXTS = ["", "a", " ", "é", "β", "😀", "ab", "AB", "12", "a\r\nb\n", "Straße ǅ", "ab" * 20, "ab" * 19 + "aβ"]
TEXTS += ["".join(_RANDOM.choices(letters, k=length)) for letters in ALPHABETS for length in (2, 5, 9, 40)]
PAIRS = list(itertools.product(TEXTS, TEXTS))
BOUNDS = (-(2**63), -50, -2, 0, 1, 3, 50, 2**63 - 1)


def pieces(call):
    """An expression that shows a list of strings."""
    return f"(len({call}), '|'.join({call}))"


@pytest.mark.parametrize(
    "text",
    [
        "s, len(s), bool(s), not s, s[:], s[1:], s[::-1], s[1::2], s * 3, 0 * s, s + 'é', 'x' + s + s",
        "ord(s), chr(ord(s)), chr(ord(s) + 300)",
        "s == 'ab', 'β' != s, s == 'ab' * 20, s < 'b', s == None, 'a' == [s], s in ('a', 'é', 3), s in 'aβ'",
        "s[0] == 'a', s[-1] in 'aβ😀', 'a' <= s[0] <= 'z', s[0] == s[-1], s[0] == 'ab', min(s), max(s)",
        "s.upper(), s.lower(), s.title(), s.swapcase(), s.zfill(4), s.center(7, 'é'), s.ljust(3), s.rjust(3)",
        "s.strip(), s.lstrip(), s.rstrip('\\n b'), s.isascii(), s.isidentifier()",
        "repr(s), str(s), f'{s}{s!r:>9}{s!a}', '%s and %d' % (s, 3), '{} {x}'.format(s, x=1.5)",
        ", ".join(map(pieces, ["s.split()", "s.split(None, 1)", "s.splitlines()", "s.splitlines(True)"])),
        ", ".join(map(pieces, ["s.rsplit()", "s.rsplit(maxsplit=1)", "sorted(s, key=str.lower)", "list(reversed(s))"])),
        "'-'.join(s), s.join(('x', s, 'β')), s.join([]), ''.join(c for k, c in enumerate(s) if k % 2)",
    ],
)
def test_one_string(text):
    agree(formula(text, "s"), [(s,) for s in TEXTS])


@pytest.mark.parametrize(
    "text",
    [
        "x == y, x != y, x < y, x <= y, x > y, x >= y, x in y, x + y, x[1:] == y[1:], (x, 1) < (y, 0)",
        "(hash(x[:1]) == hash(y[:1])) == (x[:1] == y[:1]), (hash((x, 'a')) == hash((y, 'ab'[0]))) == (x == y)",
        "x.find(y), x.rfind(y), x.count(y), x.startswith(y), x.endswith((y, 'b')), x.strip(y)",
        "x.index(y), x.rindex(y), x.removeprefix(y), x.removesuffix(y)",
        "x.replace(y, 'β'), x.replace('a', y, 2), x.replace(y, '')",
        "x.partition(y), x.rpartition(y), " + pieces("x.split(y)") + ", " + pieces("x.rsplit(y, 2)"),
    ],
)
def test_two_strings(text):
    agree(formula(text), PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        "s[i]",
        "s[i:j], s[i::j]",
        "s.find(t, i, j), s.rfind(t, i, j), s.count(t, i, j), s.startswith(t, i, j), s.endswith(t, i, j), s.find(t, i)",
    ],
)
def test_bounds(text):
    agree(formula(text, "s, t, i, j"), list(itertools.product(TEXTS[::3], ("", "a", "ab"), BOUNDS, BOUNDS)))


@pytest.mark.parametrize(
    "text",
    [
        "x, len(x), bool(x), sum(x), x[1:], x[::-1], x + y + b'\\xff', x * 2, x if y else b'none', b'ab'[len(x) % 2]",
        "x == y, x != b'ab', x < y, x in y, 97 in x, x == 'a', x.find(y), x.count(98), x.startswith((y, b'1'))",
        "x[2], x.removeprefix(y), x.hex(), x.upper(), x.strip(), x.decode().encode() == x, bytes(len(y))",
        "np.frombuffer(x, np.uint8), np.frombuffer(x[1:], np.uint8) + 1",
    ],
)
def test_bytes(text):
    agree(formula(text), [tuple(s.encode(errors="surrogatepass") for s in pair) for pair in PAIRS])


def test_each_character_is_classed_as_python_does():
    names = ("alnum", "alpha", "decimal", "digit", "lower", "numeric", "space", "upper")
    tests = ", ".join(f"s.is{name}()" for name in names)
    characters = [*map(chr, range(300)), *filter(str.isspace, map(chr, range(0x3001)))]
    cases = [(s,) for s in [*TEXTS, *characters, *[f"a{c}" for c in characters], *[f"{c}A" for c in characters]]]
    agree(formula(f"{tests}, s.upper(), s.lower(), s.strip(), len(s.splitlines())", "s"), cases)


def test_numbers_to_and_from_strings():
    texts = ["", "-", "0", "-12", "+3", " 4 ", "1_0", "1.5", "x", "٣", "9" * 18, "9" * 19, str(-(2**63)), "nan", "1e3"]
    for text in ("int(s)", "float(s)", "int(s, 16)"):
        agree(formula(text, "s"), [(s,) for s in texts])
    numbers = [0, -7, 2**63 - 1, -(2**63), np.uint64(2**64 - 1), np.int8(-128), True, 0.1, np.float32(0.1), None]
    agree(formula("str(x), repr(x), f'{x}|{(x, 1)}'", "x"), [(x,) for x in numbers])
    agree(formula("f'{x:{y}.{y - 3}f}', hex(y), chr(y - 5)"), [(1.5, 7), (2.25, 4)])


def test_strings_that_share_a_block_stay_apart():
    source = """
    def f(s, n):
        grown, kept = "", []
        for k in range(n):
            other = grown + "!"
            kept.append(grown[k // 2 :] + s)
            grown += s if k % 3 else str(k)
            kept.append(other)
        return grown, "|".join(kept)
    """
    agree(define(source), [(s, n) for s in TEXTS[:8] for n in (0, 1, 60)])


def test_constants_join():
    source = """
    def f(n):
        name = "none" if n == 0 else None if n == 1 else ("a", "βb", "😀")[n % 3]
        total = ""
        for word in ("x", "yy"):
            for c in "é" + word:
                total = c + total
        return name, name == "a", total, ["p", "q"][n % 2], name.upper() if name else "?"
    """
    agree(define(source), [(n,) for n in range(5)])


def test_strings_in_containers():
    source = """
    def f(s, more):
        counts = {"a": 0}
        for word in s.split() + more:
            counts[word] = counts.get(word, 0) + 1
        more.append(s[1:] + "!")
        return counts, sorted(set(s)), "a" in more
    """
    agree(define(source), [lambda s=s: (s, ["a", "β"]) for s in TEXTS])


def test_an_argument_is_a_constant_only_where_it_must_be():
    f = hussar.jit(formula("np.zeros(len(text), dtype), text if side == 'left' else ''", "text, dtype, side"))
    for k, dtype in itertools.product(range(300), ("int8", "float32")):
        array, text = f(str(k), dtype, "left")
        assert (array.dtype, len(array), text) == (dtype, len(str(k)), str(k))
    assert len(f.signatures) == 2
    agree(formula("(1, 2) if mode == 'pair' else 3", "mode"), [("pair",), ("one",), ("pair",)])


def test_a_string_comes_back_as_itself_and_nothing_leaks():
    f = hussar.jit(formula("s, s.title() + s[1:], int(s.split()[k])", "s, k"))
    s = "12 β " * 200
    assert f(s, 0)[0] is s
    references = sys.getrefcount(s)
    tracemalloc.start()
    for k in range(600):
        with contextlib.suppress(ValueError):
            f(s, k % 2)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert sys.getrefcount(s) == references and held < 50_000


@pytest.mark.parametrize(
    "statement",
    [
        "raise ValueError(s)",
        "raise KeyError(s[1:], (n, 2), 1j * n)",
        "raise ValueError(f'{s!r} has {a * 2} and {n:03}')",
        "raise ValueError(f'{n} {n + 1} {n + 2} {n + 3} {n + 4} {n + 5} {n + 6}')",
        "raise ValueError('%d of ' % n + s)",
        "assert n < 0, f'{s:>{n}}'",
        "message = f'{n}'; raise TypeError(message)",
    ],
)
def test_messages(statement):
    f, errors = define(f"def f(s, a, n):\n    {statement}\n"), []
    for function in (f, hussar.jit(f)):
        with pytest.raises(Exception) as caught:
            function("aβ", np.arange(3), 7)
        errors.append((caught.type, caught.value.args, caught.traceback[-1].lineno))
    assert errors[0] == errors[1]


def test_print():
    source = """
    def f(s, a):
        print()
        b = a + 1
        print(s, 1, 2.5, None, (s, a[0]), b, a[::2], range(3), sep=s[:1], end="|")
        b[0] = 9
        print(b * 2, f"{len(s)}", file=sys.stderr, flush=True)
        print("x", file=sys.stdout, sep=None)
    """
    f, outputs = define(source, sys=sys), []
    for function in (f, compiled := hussar.jit(f), compiled):
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            function("βa", np.arange(3.0))
        outputs.append((out.getvalue(), err.getvalue()))
    assert outputs == outputs[:1] * 3
    out.close()
    with contextlib.redirect_stdout(out), pytest.raises(ValueError, match="closed file"):
        compiled("βa", np.arange(3.0))


def test_short_parts_are_counted_without_overlap():
    words = ["".join(each) for size in (1, 2, 3) for each in itertools.product("ab", repeat=size)]
    agree(formula("x.count(y), x.count(y, 1, -1)"), [("".join(words) * 3, part) for part in words])
