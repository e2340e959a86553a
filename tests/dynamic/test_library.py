"""Generators, wide ints, containers and the standard library in dynamic code, against CPython."""

import pytest

from support.dynamic_code import agree, needs_dynamic_code

pytestmark = needs_dynamic_code


def in_loop(setup, *expressions, result="None"):
    """Compare the values of the expressions for each `i`."""
    body = f"out = []\n for i in range(n):\n  out.append(({', '.join(expressions)},))\n return out, {result}"
    agree("def f(n, _):\n " + setup.replace("\n", "\n ") + "\n " + body)


def test_generators_are_sent_values_thrown_into_and_closed():
    agree("""
        def totals(log):
            total = 0
            try:
                while True:
                    try:
                        total += (yield total) or 1
                    except ValueError:
                        total = -total
            finally:
                log.append(total)
        def f(n, _):
            log, out = [], []
            running = totals(log)
            next(running)
            for i in range(n):
                out.append(running.send(i) if i % 7 else running.throw(ValueError()) if i % 2 else next(running))
                if i % 50 == 49:
                    running.close()
                    out.append(next(running, "closed"))
                    next(running := totals(log))
            return out, log[:]
    """)


def test_generators_delegate_and_are_closed_when_they_are_left():
    agree("""
        def inner(k, log):
            try:
                yield k
                yield k + 0.5
            finally:
                log.append(k)
        def outer(k, log):
            yield from inner(k, log)
            yield None
        def f(n, _):
            log = []
            for i in range(n):
                for item in outer(i, log):
                    if i % 3 == 0:
                        break
                log.append(item)
            return log
    """)


@pytest.mark.parametrize(
    "expressions",
    [
        ["(h := (h ^ i) * 0x100000001B3 & 2**64 - 1)", "h >> 33", "h % 1000", "h * h % (2**61 - 1)", "-h"],
        ["i**7", "2**62 + i * 2**53", "-(2**63) + 300 - i", "1 << i // 8", "(i - 300) * 2**55 // 7"],
        ["(h := h * 3 + i)", "h.bit_length()", "divmod(-h, 7)", "pow(i, h, 10**18 + 9)", "h > 2.0**700"],
    ],
)
def test_ints_are_exact_at_any_width(expressions):
    in_loop("h = 0xCBF29CE484222325", *expressions)


@pytest.mark.parametrize(
    "key",
    [
        "i % 9 - 2",
        "(1, 1.0, True, -1, -2, 2**61, 2**70, None)[i % 8]",
        "'kéy'[: i % 4] + str(i % 3)",
        "(i % 3, 'ab'[i % 2])",
        "frozenset([i % 3, i % 2])",
    ],
)
def test_keys_are_found_as_cpython_finds_them(key):
    agree(f"""
        def f(n, _):
            counts, members, out = {{}}, set(), []
            for i in range(n):
                key = {key}
                counts[key] = counts.get(key, 0) + 1
                out.append((key in members, counts.setdefault(key)))
                members.add(key) if i % 5 else members.discard(key)
                if i % 11 == 0:
                    del counts[key]
            return counts, sorted(map(repr, members)), out
    """)


def test_an_instance_is_a_key_by_its_identity_or_by_its_own_methods():
    agree("""
        class Plain:
            pass
        class Odd:
            def __init__(self, x):
                self.x = x
            def __hash__(self):
                return self.x % 2
            def __eq__(self, other):
                return isinstance(other, Odd) and self.x % 4 == other.x % 4
        def f(n, _):
            keys, counts = [Plain(), Plain()], collections.defaultdict(int)
            for i in range(n):
                counts[keys[i % 2]] += 1
                counts[Odd(i)] += Plain() in counts or 2
            return counts, keys
    """)


@pytest.mark.parametrize("stream", ["random", "random.Random()"])
def test_random_draws_leave_the_stream_as_cpython_does(stream):
    draws = ["random()", "randrange(i + 1)", "choice('abc')", "gauss(0, 2)", "getrandbits(i % 70)", "uniform(1, i)"]
    in_loop(f"r = {stream}\nr.seed(5)", *[f"r.{each}" for each in draws], result="r.getstate()")


@pytest.mark.parametrize(
    ("setup", "expressions"),
    [
        ("a = collections.deque([0], 5)", ["a.append(i)", "a.appendleft(-i)", "a.popleft()", "a[-1]", "len(a)"]),
        ("a = collections.Counter()", ["a.update('ab'[i % 2])", "a['a']", "a['absent']"]),
        ("a = bytearray(7)\nv = memoryview(a)", ["v.__setitem__(i % 7, i % 256)", "a[i % 5]", "v[-1]"]),
        ("a = array.array('f', [0.1])", ["a.append(i / 3)", "a[i]", "a[-1] * 2"]),
        ("a = (1, 2.0, 'c') * 9", ["a[i % 27]", "a[: i % 4]", "a[: i % 3] + (i,) < (1, 3)"]),
        ("a = [3, 1]", ["list(itertools.chain(a, range(i % 3)))", "sorted([*a, i], key=lambda x: -x)", "max(*a, i)"]),
        ("a = functools.partial(operator.sub, 3)", ["a(i)", "functools.reduce(operator.mul, range(1, i % 30), 1)"]),
        ("a = functools.partial(lambda *x, k=0: (x, k), 1, k=2)", ["a(i)", "i == n - 9 and a.keywords.clear()", "a()"]),
        ("a = 0", ["f'{i:05d} {i / 7:.2f} {i!r:>4}'", "int(str(i))", "float(f'{i}e-2')", "'%x' % i", "round(i / 4)"]),
    ],
)
def test_what_programs_use_in_their_loops(setup, expressions):
    in_loop(setup, *expressions, result="a if not callable(a) else None")


@pytest.mark.parametrize(
    ("setup", "expressions"),
    [
        ("a = collections.deque()", ["a.append(i)", "a.appendleft([i])", "a[i // 2]", "a[-1]", "i % 3 and a.pop()"]),
        ("a = collections.deque(range(999))", ["a.popleft()", "a[0]", "a.maxlen", "a.pop() if i % 2 else a[-2]"]),
        ("a = bytearray()", ["a.append(i % 256)", "a[-1]", "i % 50 or a.__delitem__(0)"]),
        ("a = memoryview(array.array('h', range(19)))[::-2]", ["a[i % 10]", "sum(x - i for x in a)", "len(a)"]),
        ("a = set()", ["a.add((i * 7 % 20, 'x'))", "i % 9 or a.pop()", "[x for x in a]", "next(iter(a), None)"]),
        ("a = {2, 0.5}", ["a.add(i % 40 - 9)", "min(a)", "max([*a, i / 7])", "max((i % 3, 1.0))", "min('b', str(i))"]),
        ("a = [1, float('nan'), 1.0, 2**70]", ["min(a[i % 3 : 3])", "max(a[: 1 + i % 4])", "max('é' * (i % 2), 'z')"]),
        ("a = ['', 'é', 'long enough']", ["str(-(i**6))", "f'{i}{a[i % 3]}'", "'-'.join(a[i % 3 :])", "f'{i - 9}'"]),
    ],
)
def test_containers_and_text_in_place(setup, expressions):
    in_loop(setup, *expressions, result="list(a)")


@pytest.mark.parametrize(
    "iterators",
    [
        ["islice(count(i, -2), i % 5)", "repeat(a, i % 3)", "chain(a, (y for y in 'ab'))", "pairwise(a)"],
        ["product(a, range(i % 3))", "combinations({*a}, 2)", "combinations(range(i % 5), 3)", "accumulate(a)"],
        ["map(operator.mul, a, range(i % 6))", "starmap(lambda x, y: x - y, [(i, 1), [2, i]])", "map(FIRST, [a])"],
        ["takewhile(lambda x: x != i % 4, a)", "filterfalse(lambda x: x % 2, a)", "accumulate(a, max)"],
    ],
)
def test_itertools_in_loops(iterators):
    lists = ", ".join(f"[x for x in {each}]" for each in iterators)
    agree(f"""
        from itertools import *
        import operator
        FIRST, REAL = operator.itemgetter(0), operator.attrgetter("real.imag")
        def f(n, _):
            out = []
            for i in range(n):
                a = [3, 1, i, 2 if i < n - 9 else 2.5]
                out.append(({lists}, FIRST(a), REAL(i)))
            return out
    """)


def test_iterators_see_changes_as_cpython_does():
    agree("""
        def f(n, _):
            out = []
            for i in range(n):
                items, members, view = [1, 2, 3], {1, 2, i}, memoryview(bytes([1, 2, 3]))
                pairs = itertools.combinations(items, 2)
                items.append(i)
                for pair in pairs:
                    out.append(pair)
                try:
                    for member in members:
                        if i > n - 9:
                            members.add(-member)
                except RuntimeError as error:
                    out.append(str(error))
                try:
                    for byte in view:
                        if i > n - 9 and byte == i % 4:
                            view.release()
                except ValueError as error:
                    out.append(str(error))
            return out
    """)


def test_a_memoised_function_keeps_its_cache_and_its_counts():
    agree("""
        @functools.cache
        def steps(k):
            return 0 if k <= 1 else 1 + steps(3 * k + 1 if k % 2 else k // 2)
        def f(n, _):
            return [steps(i % 26) for i in range(n)], steps.cache_info()
    """)


def test_keys_with_their_own_hash_are_found_even_where_hashes_collide():
    agree("""
        from collections import defaultdict
        class Key:
            def __init__(self, number): self.number = number
            def __hash__(self): return hash(self.number % 7)
            def __eq__(self, other): return isinstance(other, Key) and self.number == other.number
        def f(n, given):
            counts, totals, some = {}, defaultdict(int), {Key(1), Key(9)}
            for i in range(n):
                key = Key(i % 11)
                counts[key] = counts.get(key, 0) + (key in some)
                totals[Key(i % 13)] += counts[key]
            return counts, dict(totals)
    """)


def test_keywords_pass_through_a_wrapper():
    agree("""
        def scaled(x, *, by=1, **others):
            return x * by, list(others)
        def wrapper(*args, **kwargs):
            return scaled(*args, extra=0, **kwargs)
        def f(n, given):
            results = []
            for i in range(n):
                keywords = {"by": 2, "a": 1} if i < n - 20 else {"a": 1, "by": 3} if i % 2 else {"extra": 1}
                try:
                    results.append(wrapper(i, **keywords))
                except TypeError as error:
                    results.append(str(error))
            return results
    """)


def test_dates_of_different_units_compare_as_in_numpy():
    agree("""
        import numpy as np
        def f(n, given):
            stamps = np.arange(n).astype("datetime64[m]").astype("datetime64[us]")
            stamps[-5] = np.datetime64("NaT")
            limit, last, late = np.timedelta64(1, "h"), None, [0]  # a mixed list, which is not typed
            for now in stamps:
                if last is None or now - last > limit:
                    late.append((str(last := now), type(given)))
            return late
    """)


def test_a_generator_with_many_variables_that_may_be_unbound_compiles():
    assignments = "".join(f"\n                if i % {k + 2} == 0: kept{k} = Thing([i])" for k in range(16))
    agree(
        f"""
        class Thing:
            def __init__(self, items): self.items = items
            def __del__(self): pass
        def numbers(n):
            for i in range(n):{assignments}
                yield i
        def f(n, given):
            return list(zip(numbers(n), "a" * n))
    """,
        n=1500,
    )


def test_what_is_thrown_into_a_generator_that_has_not_started_comes_from_its_first_line():
    agree("""
        import traceback
        def endless(k):
            while True:
                k += (yield k) or 5
        def f(n, _):
            out, streams = [], [endless(i) for i in range(n)]
            for i, stream in enumerate(streams):
                try:
                    out.append(stream.throw(KeyError(i)) if i % 50 == 49 else next(stream))
                except KeyError as error:
                    out.append([(frame.f_code.co_name, at) for frame, at in traceback.walk_tb(error.__traceback__)])
            return out
    """)
