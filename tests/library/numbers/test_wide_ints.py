"""Masked and modular arithmetic, and ints up to 2**64 - 1, against CPython by value and by type."""

import contextlib
import heapq
import linecache
import math
import pickle
import random
import re

import numpy as np
import pytest

import hussar
from hussar.targets import NAMES

MASK = (1 << 64) - 1
MERSENNE = (1 << 61) - 1
SIGNED = [0, 1, -1, 2, 63, 64, -97, 2**31, 2**32 + 1, 10**18 + 9, 2**62, 2**63 - 1, -(2**63), -(2**62) - 3]
UNSIGNED = [2**63, 2**63 + 1, 2**63 + 2**11, 0x9E3779B97F4A7C15, 2**64 - 59, 2**64 - 2**10, MASK]


def outcome(function, *args):
    try:
        return repr(function(*args))
    except (ArithmeticError, ValueError, LookupError, TypeError) as error:
        return type(error)


def agree(function, *calls):
    compiled = hussar.jit(function)
    for args in calls:
        assert outcome(compiled, *pickle.loads(pickle.dumps(args))) == outcome(function, *args), args
    assert compiled.signatures


def function_of(body):
    source = f"def f(a, b, c):\n    {body}\n"
    name = f"<wide {len(linecache.cache)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    scope = {"np": np, "math": math, "MASK": MASK}
    exec(compile(source, name, "exec"), scope)
    return scope["f"]


def fnv1a(data):
    h = 0xCBF29CE484222325
    for byte in data:
        h ^= byte
        h *= 0x100000001B3
        h &= MASK
    return h


def fnv1a_32(text):
    h = 2166136261
    for character in text:
        h = ((h ^ ord(character)) * 16777619) % (1 << 32)
    return h


def splitmix64(state, n):
    out = np.empty(n, np.uint64)
    for i in range(n):
        state = (state + 0x9E3779B97F4A7C15) & 0xFFFFFFFFFFFFFFFF
        z = state
        z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & 0xFFFFFFFFFFFFFFFF
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB % 2**64
        out[i] = z ^ (z >> 31)
    return state, out


def xorshift64_star(x, n):
    mask, total = 2**64 - 1, 0.0
    for _ in range(n):
        x ^= x >> 12
        x ^= x << 25
        x &= mask
        x ^= x >> 27
        total += ((x * 0x2545F4914F6CDD1D & mask) >> 11) * 2.0**-53
    return x, total, x / 2**64, x / mask


def rotated(x, k):
    return ((x << k) | (x >> (64 - k))) & MASK


def low_word(x):
    return x & MASK


def xoroshiro128(state):
    first, second = int(state[0]), int(state[1])
    result = low_word(rotated(low_word(first * 5), 7) * 9)
    second ^= first
    state[0] = rotated(first, 24) ^ second ^ low_word(second << 16)
    state[1] = rotated(second, 37)
    return result, state


def pcg32(state, increment, n):
    out = []
    for _ in range(n):
        old = state
        state = (old * 6364136223846793005 + (increment | 1)) & MASK
        shifted, turn = (((old >> 18) ^ old) >> 27) & 0xFFFFFFFF, old >> 59
        out.append(((shifted >> turn) | (shifted << (-turn & 31))) & 0xFFFFFFFF)
    return state, out, np.array([state for _ in out], np.uint64)


def lcg(x, n):
    for _ in range(n):
        x = (6364136223846793005 * x + 1442695040888963407) % 2**64
        yield x


def murmur_finaliser(k):
    k ^= k >> 33
    k = (k * 0xFF51AFD7ED558CCD) & MASK
    k ^= k >> 33
    k *= 0xC4CEB9FE1A85EC53
    k &= MASK
    return k ^ k >> 33


def crc64(data):
    crc = 0
    for byte in data:
        crc ^= byte << 56
        for _ in range(8):
            crc = (crc << 1) ^ 0x42F0E1EBA9EA3693 if crc & (1 << 63) else crc << 1
    return crc & MASK


def rolling_hashes(text, width, base, modulus):
    top, h, fixed, out = pow(base, width, modulus), 0, 0, []
    for i in range(len(text)):
        h = (h * base + ord(text[i])) % modulus
        fixed = (fixed * 257 + ord(text[i])) % MERSENNE
        if i >= width:
            h = (h - ord(text[i - width]) * top) % modulus
        out.append(h)
    return out, fixed


def is_prime(n):
    if n < 2:
        return False
    for p in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37):
        if n % p == 0:
            return n == p
    d, s = n - 1, 0
    while d % 2 == 0:
        d //= 2
        s += 1
    for a in (2, 325, 9375, 28178, 450775, 9780504, 1795265022):
        x = pow(a, d, n)
        if x in (0, 1, n - 1):
            continue
        for _ in range(s - 1):
            x = x * x % n
            if x == n - 1:
                break
        else:
            return False
    return True


def rho(n):
    x = y = 2
    d = 1
    while d == 1:
        x = (x * x + 1) % n
        y = ((y * y + 1) ** 2 + 1) % n
        d = math.gcd(abs(x - y), n)
    return d


def wide_mix(a, b):
    product = a * b
    return (product & MASK) ^ (product >> 64)


def in_containers(seed):
    h, seen, counts, heap = seed & MASK, set(), {}, [(0, 0)]
    for i in range(40):
        h = (h * 0xD1342543DE82EF95 + 1) & MASK
        seen.add(h)
        counts[h & 0xF000000000000000] = counts.get(h & 0xF000000000000000, 0) + 1
        heapq.heappush(heap, (h, i))
    ordered = sorted(seen)
    found = 0xF000000000000000 in counts, 2.0**63 in counts, 0 in counts, -1 in seen, h in ordered
    return seen, counts, heap, ordered, found, max(ordered), min(seen), ordered[h % 7], [MASK, 1], hash((h, 1))


def in_arrays(h):
    table, reals = np.zeros((2, 8), np.uint64), np.zeros(2, np.float32)
    table[1, h & (h >> 61)] = h
    table[0] = h
    table[0, h >> 62] ^= h
    reals[0] = h
    return table, reals, table ^ h, reals / h, table == h, np.full(2, h, np.uint64)


def optional(h, flag):
    best = h if flag else None
    return best == h, best != 3, bool(best), best is None, best, best + 0


def changed_in_place(items, table):
    items[0] = items[1] * 3 & MASK
    table[items[0]] = table[MASK]
    return items, table


SEEDS = [(seed, 50) for seed in (0, 42, 2**63 - 1, 2**63, MASK)]
CASES = {
    fnv1a: [(b"",), (b"a",), (bytes(range(256)),)],
    fnv1a_32: [("",), ("wide 世界" * 9,)],
    splitmix64: SEEDS,
    xorshift64_star: SEEDS,
    xoroshiro128: [(np.array([MASK - 5, 2**63 + 9], np.uint64),), (np.array([1, 2], np.uint64),)],
    pcg32: [(seed, 54, n) for seed, n in SEEDS] + [(1, MASK, 9)],
    murmur_finaliser: [(k,) for k in (0, 1, 2**63 - 1, *UNSIGNED)],
    crc64: [(b"123456789",), (bytes(range(128)),)],
    rolling_hashes: [("abracadabra" * 5, 4, 10**17 + 3, m) for m in (MERSENNE, 10**9 + 7, 2**64 - 59, -MERSENNE, 0)],
    is_prime: [(n,) for n in (*range(50), 3215031751, *range(2**63 - 30, 2**63 + 40), *range(MASK - 99, MASK))],
    rho: [(4294967291 * 4294967279,), (1000003 * (2**42 - 11),)],
    wide_mix: [(a, b) for a in UNSIGNED for b in UNSIGNED],
    in_containers: [(1,), (-5,), (MASK,)],
    in_arrays: [(h,) for h in UNSIGNED],
    optional: [(MASK, True), (MASK, False)],
    changed_in_place: [([1, MASK], {MASK: (2**63, 1), 1: (0, -1)})],
}


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_programs_as_people_write_them(function):
    agree(function, *CASES[function])


@pytest.mark.parametrize("target", NAMES)
def test_every_cpu_has_the_code(target):
    for function in (rolling_hashes, xorshift64_star, wide_mix):
        compiled = hussar.jit(function)
        compiled(*CASES[function][-3])
        assert compiled.inspect_asm(target=target)


def test_a_generator_yields_unsigned_ints():
    assert list(hussar.jit(lcg)(7, 20)) == list(lcg(7, 20))


def test_signatures_take_and_give_unsigned_ints():
    same = hussar.jit("uint64(uint64)")(lambda x: x)

    def mixed(x):
        return int(same(murmur_finaliser(int(x)))) & MASK

    numbers = np.array([0, 1, 2, MASK], np.uint64)
    expected = [murmur_finaliser(int(x)) for x in numbers]
    assert hussar.vectorize(["uint64(uint64)"])(mixed)(numbers).tolist() == expected
    with pytest.raises(OverflowError):
        hussar.jit("int64(int64)")(low_word)(-1)


def test_a_list_of_signed_ints_never_takes_an_unsigned_one_as_negative():
    def store(items):
        items[0] &= MASK

    with contextlib.suppress(hussar.CompileError, OverflowError):
        hussar.jit(store)(items := [-1])
        assert items == [MASK]


def test_masks_are_seen_in_a_parallel_loop():
    def hashes(n):
        out = np.empty(n, np.uint64)
        for i in hussar.prange(n):
            out[i] = murmur_finaliser(i) * i % (n * n * n)
        return out

    assert hussar.jit(parallel=True)(hashes)(999).tolist() == hashes(999).tolist()


def test_what_does_not_overflow_is_exact():
    operators = ["+", "-", "*", "//", "%", "/", "&", "|", "^", "<", "<=", "==", "!=", ">", ">="]
    pairs = [(x, y) for x in UNSIGNED for y in (*SIGNED, *UNSIGNED)]
    for symbol in operators:
        function = function_of(f"return a {symbol} b")
        compiled = hussar.jit(function)
        for x, y in [*pairs, *[pair[::-1] for pair in pairs]]:
            got, expected = outcome(compiled, x, y, 0), outcome(function, x, y, 0)
            is_sure = min(x, y) >= 0 and (symbol in "/<=!=>=" or 0 <= function(x, y or 1, 0) <= MASK)
            assert got == expected or (got is OverflowError and (not is_sure or symbol == "-")), (x, symbol, y)


@pytest.mark.parametrize(
    "body",
    [
        "return int(a), float(a), bool(a), not a, +a, abs(a), round(a), hash(a), a.bit_length(), a.bit_count()",
        "return str(a), repr(a), hex(a), f'{a} {a:016x} {a:,}', '%d %x' % (a, a), '%d' % a",
        "return isinstance(a, int), type(a) is int, a == 'a', a == None, (a, 1) < (a, 2), (a, 1) == (b, 1)",
        "return a * 0.5, 1.0 / a, a ** -1, a ** 0.5, math.sqrt(a), math.log2(a), math.isqrt(a), math.gcd(a, b)",
        "return a < c, a == c, c <= a, c > a, a == np.uint64(a), a > np.int64(b), a / 3, b / a, a // 10, -b % a",
        "return np.uint64(a), np.float64(a), a + np.uint64(0), divmod(a, 1000), min(a, b), max(a, b), a or b",
        "return a >> b, a >> 64, (a << b) & MASK, a >> 0, ~a & MASK, -a % 2**64, a & ~255, a & -a, a - b",
        "return pow(a, b, 1000), pow(b, a, a), pow(-3, a, MASK), pow(a, -1, 2**64 - 59), pow(a, 2, -7)",
        "return MASK, (2**63, b), a if b else MASK, (1, MASK, 2**63)[b % 3], (a * b) >> 70, a * b // 2**64",
    ],
)
def test_operations_on_an_unsigned_int(body):
    agree(function_of(body), *[(a, b, c) for a in UNSIGNED for b in (0, 5, 64) for c in (2.0**63, 2.0**64, math.nan)])


def test_an_error_is_raised_though_its_result_is_masked():
    agree(function_of("return (a << b) & 255, a * a % c"), (5, -1, 1), (2**62, 70, 0), (2**62, 70, -(2**63)))


def test_a_value_that_is_also_used_whole_is_never_wrapped():
    bodies = ["x = a * b; return x & 255, x", "x = a * b; return x % c, [x]", "return (a * b >> 8) & MASK"]
    for body in [*bodies, "return a * b & c", "x = a * b; return x & MASK if x > 0 else 0"]:
        function = function_of(body)
        args = 2**62 + 12345, 2**40 + 1, -7
        assert outcome(hussar.jit(function), *args) in (outcome(function, *args), OverflowError)


def test_numbas_arithmetic_still_wraps():
    from hussar import numba

    assert numba.njit(function_of("return a * b % c"))(2**62, 6, 7) == -(2**63) % 7


def random_term(draw, depth, operators):
    if not depth or draw.random() < 0.15:
        return draw.choice(["a", "b", "c", "a", "b", f"({draw.choice(SIGNED + UNSIGNED)})"])
    left, symbol = random_term(draw, depth - 1, operators), draw.choice(operators)
    if symbol in ("<<", ">>", "**"):
        return f"({left} {symbol} {2 if symbol == '**' else draw.choice([1, 13, 32, 63, 64, '(c & 127)'])})"
    return f"({left} {symbol} {random_term(draw, depth - 1, operators)})"


def random_expression(draw):
    """Return an expression, and whether it must never overflow."""
    kind = draw.randrange(4)
    if kind == 0:
        ending = draw.choice(["& MASK", "% 2**64", "& 0xFFFFFFFF", "% (1 << 63)", ">> 32 & 0xFFFF"])
        return f"{random_term(draw, 3, ['+', '-', '*', '^', '|', '<<', '**'])} {ending}", True
    if kind == 1:
        modulus = draw.choice(["c", "c", MERSENNE, 2**64 - 59, 2**63 + 1, 2**63 - 25, 10**12 + 39])
        term = f"a * b {draw.choice('+-*')} {random_term(draw, 2, ['+', '-', '*'])}"
        return f"({term}) % {modulus}", not re.search(r"\(-?\d+\) . \(-?\d+\)", term)
    if kind == 2:
        return f"(a * {random_term(draw, 0, [])}) >> {draw.choice([64, 65, 100, 127])}", True
    term = random_term(draw, 3, ["+", "-", "*", "^", "|", "&", "&", "<<", ">>", ">>", "%", "//"])
    return f"{term} {draw.choice(['& MASK', '% c', '& 255', '>> 40', ''])}", False


@pytest.mark.parametrize("seed", range(4))
def test_random_masked_and_modular_expressions(seed):
    draw = random.Random(seed)
    for _ in range(30):
        expression, never_overflows = random_expression(draw)
        function = function_of(f"return {expression}")
        compiled, unsigned = hussar.jit(function), [draw.random() < 0.35 for _ in range(3)]
        for _ in range(60):
            args = [
                draw.choice([*UNSIGNED, *[draw.randrange(2**63, 2**64)] * 9])
                if is_unsigned
                else draw.choice([*SIGNED, *[draw.randrange(-(2**63), 2**63) >> draw.choice([0, 0, 20, 50])] * 20])
                for is_unsigned in unsigned
            ]
            got, expected = outcome(compiled, *args), outcome(function, *args)
            assert got == expected or (got is OverflowError and not never_overflows), (expression, args)
