"""Dynamic code keeps identities and lifetimes, notices changes, and looks to others like the user's own frames."""

import sys

import pytest

import hussar
from support.dynamic_code import N, agree, interpreted_iterations, load, needs_dynamic_code

pytestmark = needs_dynamic_code


def test_identity_aliasing_and_cycles_survive():
    agree("""
        class Link:
            def __init__(self, value):
                self.value, self.next = value, self
        def make():
            return [shared := Link(0), shared, Link(0)]
        def f(n, links):
            same = []
            for i in range(n):
                a, b, new = links[i % 3], links[i // 3 % 3], Link(i)
                a.value += 1
                b.value *= -1
                alias = new if i % 2 else Link(i)
                alias.value += a.value
                if i % 50 == 0:
                    new.next, a.next = a, new
                same.append((a is b, alias is new, new.value, [new, alias]))
            return same
    """)


@pytest.mark.parametrize(
    "change",
    [
        "Counter.step = lambda self: 0.5",
        "Base.scale = 7",
        "counter.scale = 2.5",
        "counter.step = lambda: -1",
        "counter.extra = 1",
        "vars_of(counter)['count'] = 1.5",
        "del counter.count",
        "counter.__class__ = Other",
        "Counter.count = property(lambda self: 9)",
        "Base.step.__code__ = Other.step.__code__",
        "Base.step.__defaults__ = (5,)",
        "Counter.__bases__ = (Other,)",
        "change.__globals__['OFFSET'] = 0.25",
    ],
)
def test_a_change_in_the_middle_of_a_loop_is_noticed(change):
    agree(f"""
        OFFSET, vars_of = 1, vars
        class Base:
            scale, count = 2, -4
            def step(self, by=1):
                return self.count * self.scale + by
        class Other:
            def step(self, by=1):
                return 1000
        class Counter(Base):
            def __init__(self):
                self.count = 3
        def change(counter):
            {change}
        def f(n, _):
            counter, out = Counter(), []
            for i in range(n):
                out.append(counter.step() + OFFSET)
                if i == n * 2 // 3:
                    change(counter)
            return out
    """)


def test_cycles_are_collected_during_a_long_call():
    source = """
        class Cycle:
            def __init__(self):
                self.me = self
        def f(n, _):
            last, before, most = [None], sys.getallocatedblocks(), 0
            for i in range(n):
                last[0] = Cycle()
                if i % 1000 == 0:
                    most = max(most, sys.getallocatedblocks() - before)
            return most < n // 2
    """
    assert agree(source, 700_000)


def test_what_native_code_frees_ends_in_cpythons_order():
    agree("""
        LOG = []
        class Noisy:
            def __init__(self, name):
                self.name = name
            def __del__(self):
                LOG.append(self.name)
        class Base:
            __slots__ = ("a", "__weakref__")
        class Derived(Base):
            def __init__(self, a, b, c):
                self.b, self.a, self.c = b, a, c
        Pair = collections.namedtuple("Pair", "x y")
        def f(n, _):
            kept, references = [None], []
            for i in range(n):
                kept[0] = Derived(Noisy(1), [Noisy(2), (Noisy(3), Noisy(4))], Pair([Noisy(5)], [Noisy(6)]))
                if i % 50 == 0:
                    references.append(weakref.ref(kept[0], lambda _: LOG.append("gone")))
                if i % 70 == 0:
                    vars(kept[0])
                if i == n - 20:
                    Derived.__del__ = Pair.__del__ = lambda self: LOG.append("late")
            kept[0] = None
            return LOG[:], [each() for each in references]
    """)


def test_a_long_chain_of_mixed_containers_is_freed():
    source = """
        class Link:
            def __init__(self, rest):
                self.rest = rest
        def f(n, _):
            kept = [None]
            for i in range(2 * n):
                kept[0] = Link(([kept[0]], i)) if i % n else None
            kept[0] = None
    """
    agree(source, 100_000)


def test_an_object_is_finalised_when_its_last_reference_goes():
    agree("""
        LOG = []
        class Noisy:
            def __init__(self, name):
                self.name = name
            def __del__(self):
                LOG.append(self.name)
        def f(n, _):
            for i in range(n):
                held = Noisy(i)
                reference = weakref.ref(held)
                LOG.append(reference() is held)
                del held
                LOG.append(reference())
            return LOG
    """)


def test_a_chain_of_a_million_links_is_built_returned_and_freed():
    source = """
        class Link:
            def __init__(self, next):
                self.next = next
        def f(n, keeps):
            chain = None
            for _ in range(n):
                chain = Link(chain)
            return chain if keeps else None
    """
    compiled = hussar.jit(load(source), strict=False)
    compiled(10**5, False)
    before = sys.getallocatedblocks()
    link = chain = compiled(10**6, True)
    for _ in range(10**6):
        link = link.next
    del chain
    assert link is None
    assert sys.getallocatedblocks() - before < 10**5 and interpreted_iterations(compiled) < 10**4


def test_an_error_has_the_frames_of_inlined_calls_and_its_context():
    agree("""
        import traceback
        class Cell:
            def ratio(self, i, n):
                try:
                    return 1 // (n - 1 - i)
                except ZeroDivisionError as error:
                    raise KeyError(i) from error
        def loop(n):
            for i in range(n):
                Cell().ratio(i, n)
        def f(n, _):
            try:
                loop(n)
            except KeyError as error:
                errors = error, error.__cause__, error.__context__
                frames = [traceback.extract_tb(each.__traceback__) for each in errors]
                return errors, [[(x.name, x.lineno, x.colno, x.line) for x in each] for each in frames]
    """)


def test_logging_and_warnings_name_the_line_that_calls_them():
    source = """
        def f(n, _):
            records, log = [], logging.Logger("own")
            log.handle = lambda record: records.append((record.funcName, record.lineno))
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                for i in range(n):
                    if i % 8 == 0:
                        log.error("at %d", i)
                        warnings.warn(f"own {i}")
            return records, [(str(each.message), each.lineno) for each in caught]
    """
    records, caught = agree(source)
    assert records[-1] == ("f", 8) and caught[-1] == (f"own {N - 8}", 9)


def test_a_warning_can_name_the_caller_of_its_function():
    agree(
        """
        def note(i):
            warnings.warn(f"at {i}", stacklevel=2)
        def f(n, _):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                for i in range(n):
                    if i % 8 == 0:
                        note(i)
            return [each.lineno for each in caught]
    """,
        refused=["note"],
    )


def test_a_generator_that_a_loop_takes_over_is_closed_once():
    agree("""
        def numbers(n, log):
            try:
                yield from range(n)
            finally:
                log.append("closed")
        def f(n, given):
            log = []
            for number in numbers(2 * n, log):
                if number == n:
                    break
            return [*log, number]
    """)


def test_a_string_outlives_the_place_that_it_was_read_from():
    agree("""
        def f(n, given):
            words, lengths = ["a" * 40, "b" * 40], []
            for i in range(n):
                first, again = words[i % 2], words[i & 1]
                if first.isalpha():
                    words[i % 2] = "c" * (40 + i % 9)
                lengths.append(("d" * len(again), again))
            return lengths
    """)


def test_a_class_that_is_registered_late_is_noticed():
    agree("""
        from abc import ABC
        class Shape(ABC): pass
        class Stone: pass
        def f(n, given):
            count, stone = 0, Stone()
            for i in range(n):
                count += isinstance(stone, Shape)
                if i == n - 20:
                    Shape.register(Stone)
            return count
    """)


def test_a_store_into_a_module_is_seen_by_its_functions():
    agree("""
        import types
        settings = types.ModuleType("settings")
        settings.SCALE = 1
        def f(n, given):
            total = 0
            for i in range(n):
                total += settings.SCALE
                settings.SCALE = 1 + i // (n - 20)
            return total
    """)


def test_an_attribute_and_the_dict_that_holds_it_are_one_place():
    agree("""
        class Box:
            def __init__(self): self.x = 1000
        def f(n, given):
            box, total = Box(), 0
            own = box.__dict__ = {"x": n * 5}
            for i in range(n):
                total += box.x
                own["x"] += 1
                total += box.x
                box.x += 1
                total += own["x"]
            return total
    """)


def test_attributes_may_have_any_names():
    agree("""
        class Row(list):
            def __init__(self): self.values, self.size, self.cell, self.key = [1], 7, 2, 3
        class Table:
            def __init__(self): self.values, self.size = [5], 0
        def make():
            return Row(), Table()
        def f(n, given):
            row, table = given
            for i in range(n):
                table.size += len(row) + row.size + table.values[0] + row.values[0] + row.cell + row.key
                row.append(i)
    """)


def test_endless_recursion_through_an_operator_raises():
    agree("""
        class V:
            def __init__(self, u):
                self.u = u
            def __add__(self, other):
                return V(self.u + other.u) if other.u != 290 else self - other
            def __sub__(self, other):
                return self + other
        def f(n, _):
            out = []
            for i in range(n):
                try:
                    out.append((V(1) - V(i)).u)
                except RecursionError:
                    out.append("too deep")
            return out
    """)


@pytest.mark.parametrize("reader", ["def __getattr__(self, name)", "@property\n            def rank(self)"])
def test_a_key_whose_comparison_has_a_hidden_effect_is_compared_as_often_as_in_cpython(reader):
    agree(f"""
        reads = []
        class Key:
            def __init__(self, n):
                self.n = n
            def __hash__(self):
                return 7
            def __eq__(self, other):
                return self.rank == other.rank
            {reader}:
                reads.append(self.n)
                return self.n
        def f(n, _):
            table = {{Key(k): k for k in range(3)}}
            return [table[Key(i % 3)] for i in range(n)], len(reads)
    """)


def test_the_old_value_of_a_class_s_attribute_is_not_kept():
    agree("""
        import weakref
        class Rate:
            value = 2
        class Account:
            rate = Rate()
        def f(n, _):
            old, account, total = weakref.ref(Account.rate), Account(), 0
            for i in range(n):
                total += account.rate.value
                if i == n - 50:
                    Account.rate = Rate()
            return total, old() is None
    """)
