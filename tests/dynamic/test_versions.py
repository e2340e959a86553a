"""What differs between versions of CPython, in bytecode and in objects, is done by dynamic code as CPython does it."""

import ctypes
import gc
import itertools
import sys
import sysconfig

import pytest

from hussar.dynamic import layout, models
from hussar.frontend.options import Options
from hussar.runtime.dispatch.binding import CallShape
from hussar.runtime.dispatch.dynamic_form import DynamicForm
from support.lifting import eager

pytestmark = pytest.mark.filterwarnings("ignore::hussar.PerformanceWarning")
needs_dynamic_code = pytest.mark.skipif(not layout.IS_KNOWN, reason="this CPython has no dynamic code")
PRELUDE = """
import array, collections, functools
Pair = collections.namedtuple("Pair", "x y")
class Plain:
    def __init__(self, n): self.b, self.a = n, [n]
    def get(self, k=0): return self.b + k
class Child(Plain):
    def get(self, k=0): return super().get(k=k) + super(Child, self).get.__func__(self)
class Slotted:
    __slots__ = ("s",)
class Both(Slotted):
    def __init__(self, n): self.s, self.d = n, n
class Table(dict):
    pass
class Manager:
    def __init__(self, log): self.log = log
    def __enter__(self): return 7
    def __exit__(self, cls, error, trace): self.log.append(cls and cls.__name__); return True
def spread(*args, **named): return args, named
def inner(n):
    yield n
    yield n + 1
def outer(n, log):
    try:
        yield from inner(n)
    finally:
        log.append("closed")
def stopping(n):
    yield n
    raise StopIteration
count = 0
"""
# Each is the body of a loop over `n`. Its last rounds take a path that the compiled code has not seen.
BODIES = {
    "comprehensions": """
        i = n * 1.5
        out.append([i * n for i in range(3) if i] + [(i, j) for j in range(2) for j in [j, n]])
        out.append((i, [f() for f in [lambda: k for k in range(2)]], {n: i for n in (1, 2)}, n))
        try: [1 // (i - n + 38) for i in range(2)]
        except ZeroDivisionError: out.append(i)""",
    "calls": """
        out.append((Child(n).get(k=1), spread(*[n], 1), spread(*(n, 2), **{"a": n}), spread(n, b=+n)))
        try: spread(a=1, **{"ab"[n < 38]: n})
        except TypeError as error: out.append(str(error))""",
    "functions": """
        def g(a: int = n, *, b: "float" = 2): return a + b + n
        out.append((g(), g.__annotations__, g.__defaults__, g.__kwdefaults__, g.__qualname__))""",
    "slices and formats": """
        items = [n, 1, 2, 3]
        items[1:2] = items[n % 3:]
        out.append((items[1:3], items[::2], (*items,), f"{n!r:>{n % 4}} {n} {n / 3:.2f} {'é'!a}", not n < 3 < 4))""",
    "with": """
        with Manager(out) as seven:
            assert n < 38, seven
            out.append(seven)
        try:
            with Manager(out) if n < 38 else n: pass
        except TypeError as error: out.append(str(error))""",
    "generators": """
        for item in outer(n, out):
            out.append(item)
            if n % 3 == 0: break
        out.append((any(x > 38 for x in inner(n)), tuple(x for x in inner(n))))
        try: out.append([x for x in stopping(n)])
        except RuntimeError as error: out.append(str(error))""",
    "instances": """
        made, both, table = Plain(n), Both(n), Table()
        made.c, table.t = n / 2, n
        if n % 5 == 0: own = vars(made)
        if n > 37: del made.__dict__
        made.b, made.e, both.d = -1000 * n, made, both.d + both.s
        out.append((list(vars(made)), len(vars(made)), made.b, vars(both), table.t))""",
    "numbers in place": """
        global count
        count -= 1000 * (n - 30)
        kept.b = kept.b * -2 + n
        out.append((count + 1, kept.b + 1, kept.b == 0))""",
    "iterators and tuples": """
        numbers = iter(range(n, 0, -7))
        for number in numbers:
            if number < 20: break
        out.append((list(numbers), hash(Pair(n, 2)) == hash((n, 2)), Pair(n, 1) in {(n, 1)}))
        for letter in array.array("w" if "w" in array.typecodes else "u", "ab"): out.append(letter)""",
    "sums": """
        out.append((sum(0.1 * k for k in range(n)), sum(x for x in (n, 1e100, 1, 1.0, -1e100))))""",
}


def program(body):
    scope = {"__name__": "program"}
    source = f"{PRELUDE}def f(rounds, kept):\n    out = []\n    for n in range(rounds):{body}\n    return out"
    exec(compile(source, "<program>", "exec"), scope)
    return scope


def run(scope, *args):
    """Runs `f` as dynamic code, and sees that it was compiled."""
    form = DynamicForm(scope["f"], Options(strict=False))
    with eager():
        result = form.entry(CallShape(len(args), ()))(*args)
    assert not [unit.refusal for unit in form.world.following.units.values() if unit.refusal]
    assert any(spot.compiles for spot in form.world.spots.values())
    return result


def test_each_described_build_passes_its_probes():
    is_plain = not any(map(sysconfig.get_config_var, ("Py_GIL_DISABLED", "Py_DEBUG", "Py_TRACE_REFS")))
    assert (is_plain and sys.version_info.minor in layout._VERSIONS) == layout.IS_KNOWN


@needs_dynamic_code
@pytest.mark.parametrize("name", BODIES)
def test_a_hot_loop_does_what_cpython_does(name):
    ours, theirs = program(BODIES[name]), program(BODIES[name])
    assert repr(run(ours, 40, ours["Plain"](1))) == repr(theirs["f"](40, theirs["Plain"](1)))


@needs_dynamic_code
@pytest.mark.skipif(sys.version_info < (3, 12), reason="no object is immortal")
def test_immortal_objects_keep_their_counts():
    scope = program("\n        kept.a = [None, True, (), 'a', n % 2, kept.a[0]]; out.append(kept.a[n % 6])")
    shared = (None, True, (), "a", 1)
    before = list(map(sys.getrefcount, shared))
    out = run(scope, 400, scope["Plain"](1))
    assert (len(out), list(map(sys.getrefcount, shared))) == (400, before)


@needs_dynamic_code
@pytest.mark.skipif(sys.version_info < (3, 12), reason="no dict can be watched")
def test_the_watcher_of_a_dict_is_told_of_each_store():
    scope, table, events = program("\n        global count; count += 1; kept[0] += 0.5"), {0: 0.0}, []
    callback = ctypes.PYFUNCTYPE(ctypes.c_int, *[ctypes.c_int64] * 4)(lambda _, at, *rest: events.append(at) or 0)
    watcher = ctypes.pythonapi.PyDict_AddWatcher(callback)
    try:
        for each in (scope, table):
            ctypes.pythonapi.PyDict_Watch(watcher, ctypes.py_object(each))
        run(scope, 300, table)
    finally:
        for each in (scope, table):
            ctypes.pythonapi.PyDict_Unwatch(watcher, ctypes.py_object(each))
        ctypes.pythonapi.PyDict_ClearWatcher(watcher)
    assert (events.count(id(scope)), events.count(id(table))) == (300, 300)


@needs_dynamic_code
@pytest.mark.skipif(sys.version_info < (3, 14), reason="a partial has no placeholders")
def test_a_placeholder_of_a_partial_is_filled():
    scope = program("\n        out.append(kept(n))")
    kept = scope["functools"].partial(scope["spread"], scope["functools"].Placeholder, 2)
    assert run(scope, 100, kept) == scope["f"](100, kept)


class Whole(int):
    pass


class Real(float):
    pass


@needs_dynamic_code
def test_the_model_of_sum_changes_loops_where_cpython_does():
    model = models.compensated_sum if models.SUM_COMPENSATES else models.sum_
    firsts = (0, True, -(2**63), 2**63 - 1, 2**63, -(2**31), 1, 0.1, -0.0, 1e100, Whole(1), Real(0.5), 1j, float("inf"))
    for start, first, second in itertools.product(firsts, repeat=3):
        for rest in ((), (1e100, 1.0, 3, -1e100), (1e100j, 0.1, 1j, -1e100j)):
            items = (first, second, *rest)
            assert repr(model(iter(items), start)) == repr(sum(iter(items), start)), (start, items)


@needs_dynamic_code
def test_compiling_a_loop_leaves_none_of_its_objects_to_the_collector():
    """When the collector runs differs between versions, and a generator must not wait for it to be closed."""
    scope = program("""
        for item in kept(outer(n, out)):
            if item == 600: break""")
    scope["inner"] = lambda n: range(1000)
    gc.disable()
    try:
        assert run(scope, 1, itertools.chain) == ["closed"]
    finally:
        gc.enable()
