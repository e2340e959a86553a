"""Arrays of strings of a fixed width."""

import numpy as np
import pytest
from frontend.oracle import define, formula, needs_numpy_2
from library.encoded.beside_numpy import check, check_or_refused

import hussar
import hussar.numba as nb

pytestmark = needs_numpy_2
WORDS = ["pear", "", "fig", "a\0b", "plums", "fig", " 12", "Zé€😀"]


def arrays(dtype):
    words = WORDS if dtype[0] == "U" else [word.encode() for word in WORDS]
    a = np.array(words, dtype)
    return {"a": a, "b": a[::-1].astype(f"{dtype[0]}4"), "n": np.arange(8) % 3, "x": a[2], "items": list(a)}


@pytest.mark.parametrize(
    "dtype",
    ["U5", *[pytest.param(x, marks=pytest.mark.everywhere) for x in ("U1", "S1", "S3", "S8", "S11", "S70")]],
)
@pytest.mark.parametrize(
    "text",
    [
        "a[0], a[-1], a[1], a[::2], a[n], a[n > 0], a.reshape(2, 4).T.copy(), a.dtype, a.itemsize, x, items[3]",
        "a == b, a != K'fig', a < b, a >= K'g', a == K'much too long', a == x, K'fig' in a, a == a[2][:2] + K'g\\0'",
        "[(s == K'fig', s == K'fig\\0', s < b[3], s == s[:3], len(s), bool(s), s in (K'', K'pear'), "
        "hash(s)) for s in a]",
        "[(s.upper(), s + K'!', s.startswith(K'p'), s.find(K'g'), s[1:], s in K'figs', s.item(), str(s)) for s in a]",
        "a[0], a[4] = a[4], a[0]; a[1] = K'far too long for it'; a[2] = a[7][1:] * 2; "
        "b[n == 1] = K'z'; b[4:] = a[:4]; a[:] = a[::-1]; 0",
        "np.zeros(2, a.dtype), np.full(2, K'ab'), np.where(n, a, b), np.concatenate((a, b)), "
        "b.astype(a.dtype), a.view(np.uint8)",
        "np.sort(a), np.unique(a), np.searchsorted(np.sort(a), b), np.array([K'a', K'bcd']), "
        "np.array(items, a.dtype), a.astype(bool)",
        "seen = {}\nfor s in a:\n    seen[s] = seen.get(s, 0) + 1\nseen, K'fig' in seen, "
        "b[0] in seen, sorted(a), max(a), list(set(a))",
    ],
)
def test_strings(text, dtype):
    check(text.replace("K'", "'" if dtype[0] == "U" else "b'"), arrays(dtype))


@pytest.mark.parametrize(
    "text",
    [
        "np.array([a[2], a[1]])",
        "np.array(items)",
        "a[2].dtype",
        "np.where(n, a[2], 'x')",
        "a + a",
        "np.hstack(a[:3])",
        "a[0] = 12; 0",
        "np.ones(2, a.dtype)",
        "np.full(2, x)",
        "a[2] if n[1] else 'no'",
        "a == 1",
        "a[0] == 1",
        "a[6:7].astype(int)",
        "a[2].partition('x')",
        "np.array(a[2][:2])",
        "np.append(a, 'cherries')",
        "a[:3].astype('S3')",
        "np.zeros(2, str)",
        "np.array(n[1], str)",
        "int(a[6])",
        "a[0] == b'pear'",
    ],
)
def test_what_depends_on_a_length_is_not_guessed(text):
    check_or_refused(text, arrays("U5"))


def test_an_element_does_for_a_str():
    check("'-'.join(a), [c for _, c in enumerate(a[0])], f'{a[2]:>5}', a[0].split('e'), {'fig': 1}[a[2]]", arrays("U5"))


@pytest.mark.parametrize("dtype", ["U5", "S5"])
def test_padding_and_splitting(dtype):
    check("a[5].split(sep=a[2]), a[6].rsplit(), 2 * a[2], x.center(6), x.zfill(5)", arrays(dtype))


def test_bytes_whose_words_overlap():
    check("a[0], a[4] = a[4], b[0]; a[n > 0], a == b, a < b'g', len(a[7]), a[7].decode(), x", arrays("S11"))


def test_each_width_has_its_own_code():
    cases = [{"x": np.array(["abcdef"], dtype)} for dtype in ("U2", "U3", "S3", "S2", "U2")]
    check("x[0]", *cases)
    check("x, len(x)", *[{"x": np.str_("é" * length)} for length in (0, 16, 17, 3, 200)])
    check_or_refused("len(x)", {"x": np.str_("a")}, {"x": np.str_("a\0")})
    with pytest.raises(hussar.CompileError, match="U300"):
        hussar.jit(formula("x[0]"))(np.zeros(1, "U300"), None)


def test_fields_and_globals():
    records = np.array([(1, "ab", b"x"), (2, "cde", b"yz")], [("k", "i1"), ("name", "U3"), ("tag", "S2")])
    check(
        "r[0]['name'] = NAME; r['tag'][1] = b'q'; r[1]['name'], r['tag'] == b'x', NAMES[1]",
        {"r": records},
        NAME=np.str_("no"),
        NAMES=np.array(WORDS),
    )


def test_numba_gives_plain_strings():
    source = """
        def f(a):
            seen = Dict.empty(text, np.int64)
            for s in a:
                seen[s] = seen.get(s, 0) + 1
            return a[0], seen["fig"], len(seen)
    """
    f = nb.njit(define(source, Dict=nb.typed.Dict, text=nb.types.unicode_type))
    assert repr(f(np.array(WORDS))) == "('pear', 2, 7)"
    assert nb.typeof(np.array(WORDS)).dtype == nb.types.UnicodeCharSeq(5)


def test_under_numba_a_variable_holds_constants_and_elements():
    @nb.njit
    def longest(a):
        best = "no"
        for s in a:
            if len(s) > len(best):
                best = s
        return best

    words = np.array(["a", "bcé", "de"])
    assert [repr(longest(words[:n])) for n in (0, 1, 3)] == ["'no'", "'no'", "'bcé'"]
    with pytest.raises(hussar.CompileError, match="both"):
        nb.njit(lambda a: a[0] if len(a) else "a\0")(words)
