"""Functions without static types: they do what CPython does, and their long loops are native.

They run as dynamic code, or in CPython where that is not available. A test with the fixture `tier` tries both.
"""

import dataclasses
import logging
import math
import pickle
import subprocess
import sys
import threading
import traceback
import warnings
from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest
from frontend.oracle import define

import hussar
from hussar.dynamic import layout
from hussar.runtime.dispatch.kernel_table import KernelTable
from support.lifting import check_interpreted_program, eager, random_interpreted_program

jit = hussar.jit(strict=False)
pytestmark = pytest.mark.filterwarnings("error::hussar.PerformanceWarning")
N = 20_000
TABLE = {"a": 1, "b": 2}
PRIMES = [2, 3, 5, 7]


REASONS = {"dynamic": "makes the function dynamic code", "cpython": "keeps the function in CPython"}
TYPED, NATIVE = "the loop is compiled by itself, as typed code", "the loop is native"


@pytest.fixture(params=["dynamic", "cpython"])
def tier(request, monkeypatch):
    if request.param == "cpython":
        monkeypatch.setattr(layout, "IS_KNOWN", False)
    elif not layout.IS_KNOWN:
        pytest.skip("this CPython has no dynamic code")
    return request.param


@pytest.fixture
def quiet():
    warnings.simplefilter("ignore", hussar.PerformanceWarning)


dynamic = pytest.mark.parametrize("tier", ["dynamic"], indirect=True)
in_cpython = pytest.mark.parametrize("tier", ["cpython"], indirect=True)


@dataclasses.dataclass
class Model:
    grid: np.ndarray
    rate: float = 0.5
    steps: int = 0
    inner: object = None
    history: list = dataclasses.field(default_factory=list)


def smooth(x):
    total = 0.0
    for value in x:
        total += math.sqrt(value)
    return total


def arguments():
    x = np.arange(float(N))
    return {
        "x": x,
        "model": Model(x.copy(), inner=SimpleNamespace(scale=2.0)),
        "params": {"dt": 0.25, "name": "run", "steps": N, "loss": 1.0},
        "seen": deque(),
        "text": "ab" * N,
    }


def described(value):
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: described(item) for key, item in value.items()}
    if isinstance(value, list | tuple | deque):
        return type(value), [described(item) for item in value]
    return (value.dtype, value.tobytes()) if isinstance(value, np.ndarray) else (type(value), repr(value))


def run(body):
    """Gives what `explain` says, once the outcome and the arguments are found to be CPython's."""
    source = f"def f({', '.join(arguments())}):\n " + body.replace("\n", "\n ")
    plain = define(source, smooth=smooth, TABLE=TABLE, PRIMES=PRIMES, logging=logging)
    compiled, outcomes = jit(plain), []
    for function in (plain, compiled, compiled):
        given = arguments()
        try:
            outcome = described(function(**given))
        except Exception as error:
            outcome = repr(error), traceback.extract_tb(error.__traceback__)[-1].lineno
        outcomes.append((outcome, described(given)))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    return " ".join(repr(compiled.explain()).split())


ON_ARRAYS = [
    "for i in range(params['steps']):\n x[i] += params['dt']",
    "for i, v in enumerate(x, 1):\n model.grid[i - 1] = v * model.rate * model.inner.scale\nreturn i, v",
    "for i in range(len(x)):\n model.steps += 1\n x[i] = 1 // (9000 - i)",
    "for v in x:\n model.history.append(v)",
    "for v in x:\n if v > 15000:\n  return v\nreturn None",
    "for v in x:\n if v < 0:\n  found = v\n  break\nelse:\n return 'none'\nreturn found",
    "for v in x:\n if v < 0:\n  found = v\nreturn found",
    "n = 0\ntry:\n for i in range(len(x) + 1):\n  x[i] = n\n  n += 1\nexcept IndexError:\n return n, i",
    "with np.errstate(all='ignore'):\n for i in range(len(x)):\n  x[i] = 1 / x[i]",
    "return [v * model.rate for v in x if v > 5]",
    "for i in range(len(x)):\n x[i] = sum(i * p for p in PRIMES)",
    "for a, b in zip(x[1:], reversed(x)):\n x[0] += a - b",
]
WITHOUT_ARRAYS = [
    "for _ in range(len(x)):\n model.steps += 2\n params['loss'] *= 0.999",
    "n = 0\nfor c in text:\n n += TABLE[c] + PRIMES[n % 4]\nreturn n",
    "n = 0\nwhile n < 50_000:\n n += 3\nelse:\n n = -n\nreturn n",
    "def inner(k):\n t = 0\n for i in range(k):\n  t += i * len(text)\n return t\nreturn inner(9000)",
    "t = sum(i * params['dt'] for i in range(params['steps']))\nreturn t",
]


@pytest.mark.parametrize("body", ON_ARRAYS)
def test_a_long_loop_on_arrays_is_compiled_by_itself(body):
    assert TYPED in run(body)


@in_cpython
@pytest.mark.parametrize("body", ON_ARRAYS[::4] + WITHOUT_ARRAYS)
def test_without_dynamic_code_any_long_loop_is_compiled_by_itself(tier, body):
    assert TYPED in run(body)


@dynamic
@pytest.mark.parametrize("body", WITHOUT_ARRAYS)
def test_a_long_loop_without_arrays_is_dynamic_code(tier, body):
    explanation = run(body)
    assert NATIVE in explanation and TYPED not in explanation


@dynamic
@pytest.mark.parametrize(
    "body",
    [
        "for i in range(len(x)):\n x[i] *= 2\n if i % 5000 == 0:\n  seen.append(i)\n x[i] += 1\nreturn i",
        "for i in range(3, len(x), 2):\n if i % 4001 == 0:\n  logging.debug('%d', i)\n  continue\n x[i] = 0",
        "for i, v in enumerate(x):\n if v == 9000:\n  seen.append(v)\n  break\nelse:\n return 0\nreturn i",
        "for v, c in zip(x, text):\n if v == 9000:\n  return seen, c",
        "t = 0\ntry:\n for v in x:\n  t += 1\n  if v == 9000:\n   seen.pop()\nexcept IndexError:\n return t",
        "n = 0\nwhile n < 50_000:\n n += 1\n if n % 20_000 == 0:\n  seen.append(n)\n  n += len(seen)\nreturn n",
        "for i in range(len(x)):\n x[i] *= model.rate\n if i == 7000:\n  setattr(model, 'rate', 3.0)",
    ],
)
def test_a_cold_branch_that_works_on_objects_leaves_the_loop_native(tier, body):
    assert NATIVE in run(body)


@in_cpython
@pytest.mark.parametrize(
    "body",
    [
        "for v in x:\n seen.append(v)",
        "for i in range(len(x)):\n x[i] += 1\n if i % 2:\n  seen.append(i)\nreturn i",
    ],
)
def test_an_innermost_loop_that_stays_in_cpython_warns_once(tier, body):
    with pytest.warns(hussar.PerformanceWarning, match="this loop runs in CPython: .*of `seen`") as caught:
        assert "the loop runs in CPython" in run(body)
    assert [each.lineno for each in caught] == [2]


@pytest.mark.parametrize(
    "body",
    [
        "for i in range(3):\n seen.append(i)",
        "for i in range(len(x)):\n x[i] += 1\n if i % 2:\n  seen.append(i)\nreturn i",
        "other = model\nfor i in range(len(x)):\n model.steps += 1\n x[i] = other.steps",
        "with np.errstate(divide='raise'):\n for i in range(len(x)):\n  x[i] = 1 / x[i]",
        "class A:\n __k = 2\n def g(self):\n  return self.__k\nimport math as m\nreturn A().g(), m.pi",
        "a, *rest = text[:4]\nmatch rest:\n case ['b', *more]:\n  return more, sorted(locals())",
        "g = (yield_ for yield_ in x)\nreturn next(g), next(g), dict(**params)",
        "return smooth(x), (lambda: 0).__qualname__",
        "return text + 1",
        "step = t = 1.0\ndef halve():\n nonlocal step\n step /= 2\n"
        "for i in range(len(x)):\n t += step\n if i % 9000 == 0:\n  halve()\nreturn t",
        "items, t = model.history, 0\nfor i in range(len(x)):\n items.append(i)\n t += len(model.history)\nreturn t",
        "e = 5\nfor i in range(len(x)):\n try:\n  x[i] = 1 // i\n except ZeroDivisionError as e:\n  pass\nreturn e",
        "fs = [lambda: i for _ in range(2)]\nfor i in range(len(x)):\n x[i] = 1\nreturn fs[0]()",
        "def last():\n return i\nfor i in range(len(x)):\n x[i] = last()",
    ],
)
def test_any_python_runs(tier, body):
    with warnings.catch_warnings(action="ignore", category=hussar.PerformanceWarning):
        assert REASONS[tier] in run(body)


@pytest.mark.parametrize("wanted", [3, 19_000, -1])
def test_a_search_never_copies_a_list_as_it_may_end_at_once(tier, wanted):
    body = f"items = x.tolist()\nfor i, v in enumerate(items):\n if v == {wanted}:\n  break\nelse:\n return\nreturn i"
    explanation = run(body)
    assert TYPED not in explanation and (NATIVE in explanation) == (tier == "dynamic" and wanted != 3)


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("test", ["not state.stop", "not STOP", "not flags[0]"])
def test_a_loop_sees_a_flag_that_another_thread_sets(tier, test):
    body = f"n = 0\n while {test} and n < 10**11:\n  n += 1\n  if n < 0:\n   state.status = 1\n return n"
    plain, state = define(f"def f(state, flags):\n {body}", STOP=False), SimpleNamespace(stop=False, status=0)

    flags = [False]

    def stop():
        state.status, state.stop, plain.__globals__["STOP"], flags[0] = 5, True, True, True

    threading.Timer(0.2, stop).start()
    assert jit(plain)(state, flags) < 10**11 and state.status == 5


def test_a_whole_function_sees_a_list_that_another_thread_changes():
    plain, flags = define("def f(flags):\n n = 0\n while not flags[0] and n < 10**11:\n  n += 1\n return n"), [False]
    threading.Timer(0.2, flags.__setitem__, (0, True)).start()
    assert jit(plain)(flags) < 10**11


def test_a_helper_with_a_loop_is_compiled(tier, compilations):
    helper = define("def f(x):\n for i in range(len(x)):\n  x[i] += 1")
    jit(define("def f(x, seen):\n seen.append(helper(x))", helper=helper))(np.ones(3), deque())
    assert compilations == ["f"]


def test_an_abandoned_generator_is_closed_at_once(tier):
    def numbers(log):
        try:
            yield 1
        finally:
            log.append("closed")

    @jit
    def f(log):
        for _ in numbers(log):
            break
        log.append("after")
        try:
            for one in numbers(log):
                log.append(1 // (one - 1))
        except ZeroDivisionError:
            log.append("caught")

    f(log := deque())
    assert list(log) == ["closed", "after", "closed", "caught"]


def test_native_and_interpreted_calls_live_side_by_side(tier):
    @jit
    def double(x, times=2):
        return x * times

    for _ in range(2):
        assert [double(2), double(deque([1])), double(1.5), double(2**70)] == [4, deque([1, 1]), 3.0, 2**71]
    double.__defaults__ = (3,)
    assert (double(deque([1])), double(2)) == (deque([1, 1, 1]), 6)
    assert [str(types[0]) for types in double.signatures] == ["int", "float"]


def test_a_large_container_that_is_only_probed_is_used_in_place(tier):
    @jit
    def look_up(table, key):
        return table[key]

    large = {n: [n] for n in range(1000)}
    assert look_up({1: [2]}, 1) == [2] and look_up(large, 5) is large[5] and look_up({1: [3]}, 1) == [3]
    reason = {"dynamic": "does too little", "cpython": "used in place"}[tier]
    assert len(look_up.signatures) == 1 and reason in " ".join(repr(look_up.explain()).split())


@dynamic
def test_a_function_that_would_only_convert_containers_is_dynamic_code(tier):
    @jit
    def labels(n):
        return [str(k) for k in range(n)]

    @jit
    def products(n):
        return [[j * k for j in range(n)] for k in range(n)]

    assert labels(3) == ["0", "1", "2"] and products(2) == [[0, 0], [0, 1]]
    told = [" ".join(repr(each.explain()).split()) for each in (labels, products)]
    assert ["does too little" in each for each in told] == [True, False]


@dynamic
@pytest.mark.parametrize(
    "body",
    [
        "return get(table, key) + get(table, key + 1)",
        "for i in range(3):\n key += get(table, i)\nfor i in range(3):\n key += table[i]\nreturn key",
        "return key if table[key] < 9 else f(table, key // 2)",
    ],
)
def test_nor_is_one_copied_for_helpers_or_short_loops(tier, body):
    get = define("def f(table, key): return table[key]")
    plain, table = define("def f(table, key):\n " + body.replace("\n", "\n "), get=get), {n: n for n in range(999)}
    compiled = jit(plain)
    assert compiled(table, 50) == plain(table, 50) and not compiled.signatures
    assert TYPED not in repr(compiled.explain())


@pytest.mark.parametrize(
    ("loop", "is_whole"),
    [
        ("for i in range(len(items)):\n  for j in range(i):\n   items[j] = items[i] % 5 + j", True),
        ("for i in range(2):\n  items[n % 99] += n\n if n > 999:\n  f(items, n // 2)\n  f(items, n // 3)", True),
        ("for i in range(n):\n  items[i % 99] += 1", False),
    ],
)
def test_a_large_container_is_copied_for_a_function_or_a_loop_that_does_much_with_it(tier, loop, is_whole):
    plain, expected, got = define(f"def f(items, n):\n {loop}"), [*range(99)], [*range(99)]
    plain(expected, N)
    (compiled := jit(plain))(got, N)
    assert got == expected and bool(compiled.signatures) == is_whole
    assert is_whole or TYPED in repr(compiled.explain())


@pytest.mark.parametrize(
    "body",
    [
        "p = 1\nfor i in range(1, n):\n p *= i\nreturn p",
        "a = np.ones(3)\na[0] = 2\nitems.append(n)\nreturn n**30, a.sum()",
        "try:\n return float(n**40)\nexcept OverflowError:\n return -1.0",
        "try:\n return abs((-1.0 * n) ** 0.5)\nexcept ValueError:\n return -1.0",
        "return 2**-n",
        "return int(1e30 * n)",
    ],
)
def test_a_call_that_outgrows_its_types_before_any_effect_is_run_again(tier, body):
    plain = define("def f(n, items):\n " + body.replace("\n", "\n "))
    compiled, expected, got = jit(plain), [1], [1]
    for _ in range(2):
        with warnings.catch_warnings(action="ignore", category=hussar.PerformanceWarning):
            assert described((compiled(30, got), got)) == described((plain(30, expected), expected))
    assert compiled.signatures


@pytest.mark.parametrize("effect", ["a[0] += 1", "a[1:].fill(n)", "print(n)", "np.random.random()"])
def test_after_an_effect_the_overflow_names_its_cure(effect):
    plain = define(f"def f(a, n):\n {effect}\n return n**30")
    with pytest.raises(OverflowError, match="does not fit") as caught:
        jit(plain)(np.zeros(2), 30)
    assert type(caught.value) is OverflowError and "bigints=True" in caught.value.__notes__[0]
    assert hussar.jit(plain, strict=False, bigints=True)(np.zeros(2), 30) == 30**30


@dynamic
@pytest.mark.parametrize("first", [30, 2**70])
def test_later_calls_like_one_that_has_outgrown_its_types_run_no_python(tier, first, monkeypatch):
    plain = define("def f(n):\n p = n\n for i in range(1, 15):\n  p *= i * n\n return p")
    compiled = jit(plain)
    assert (compiled(1), compiled(first)) == (plain(1), plain(first))
    monkeypatch.setattr(KernelTable, "prepare", None)
    assert [compiled(n) for n in (first + 1, 1) * 200] == [plain(n) for n in (first + 1, 1) * 200]
    assert "`f()` is native" in repr(compiled.explain())


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("made", ["np.ones(len(x))", "x.copy()"])
def test_a_loop_that_overflows_after_writing_the_functions_own_array_is_exact(tier, made):
    body = f"a = {made}\nt = 1\nfor i in range(len(a)):\n a[i] += t % 9\n t += i**4"
    assert "does not fit" in run(body + "\nreturn a, t")


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("call", ["plain(x)", "jitted(x)", "None\n for i in range(len(x)):\n  x[i] += i**5 % 9"])
def test_bigints_covers_loops_and_helpers(tier, call):
    plain = define("def f(x):\n for i in range(len(x)):\n  x[i] += i**5 % 9")
    jitted = jit(plain) if tier == "dynamic" else hussar.jit(plain, strict=False, bigints=True)
    outer = define(f"def f(x, seen):\n {call}\n return x", plain=plain, jitted=jitted)
    expected = np.zeros(N)
    plain(expected)
    assert described(hussar.jit(outer, strict=False, bigints=True)(np.zeros(N), deque())) == described(expected)


@pytest.mark.everywhere
def test_deep_recursion_between_interpreted_functions_takes_no_c_stack(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, hussar\nsys.setrecursionlimit(10**6)\n@hussar.jit(strict=False)\n"
        "def depth(link):\n return 1 + depth(link.next) if link else 0\n"
        "from types import SimpleNamespace as Link\nchain = None\n"
        "for _ in range(200_000): chain = Link(next=chain)\nprint(depth(chain), flush=True)\nimport os; os._exit(0)"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "200000\n"


@dynamic
def test_a_function_without_source_is_dynamic_code(tier):
    scope = {}
    exec(compile("def f(n):\n t = 0\n for i in range(n):\n  t += i % 7\n return t", "<nowhere>", "exec"), scope)
    compiled = jit(scope["f"])
    assert compiled(N) == scope["f"](N) and NATIVE in repr(compiled.explain())


@in_cpython
def test_in_cpython_a_function_without_source_runs_and_warns_once(tier):
    scope = {}
    exec(compile("def f(x): return x + 1", "<nowhere>", "exec"), scope)
    compiled = jit(scope["f"])
    with pytest.warns(hussar.PerformanceWarning, match="source of f cannot be found") as caught:
        assert [compiled(1), compiled(1.5)] == [2, 2.5]
    assert len(caught) == 1


def test_strict_and_signatures_refuse_and_the_choice_is_pickled():
    plain = define("def f(x):\n import os\n return x")
    with pytest.raises(hussar.CompileError, match="import"):
        hussar.jit(plain, strict=True)(1)
    with pytest.raises(hussar.CompileError, match="import"):
        hussar.jit("int64(int64)", strict=False)(plain)
    assert pickle.loads(pickle.dumps(jit(plain)))(1) == 1


def test_strict_lists_all_refused_lines_at_once():
    body = "import os\n y = os.sep\n for i in range(3):\n  with x:\n   x.tolist().foo()\n return x + y"
    with pytest.raises(hussar.CompileError) as caught:
        hussar.jit(define(f"def f(x):\n {body}"), strict=True)(np.ones(3))
    assert [each.excerpts[0].line for each in (caught.value, *caught.value.others)] == [2, 5, 6]
    assert "Also refused:\n  line 5: `with` is not supported" in str(caught.value)


def test_the_page_shows_the_interpreted_lines(tier):
    compiled = jit(define("def f(x):\n import os\n for i in range(len(x)):\n  x[i] += 1"))
    with eager(), warnings.catch_warnings():
        compiled(np.zeros(9))
    assert REASONS[tier] in compiled.explain().html()


@pytest.mark.parametrize(
    ("seed", "tier"), [(n, "dynamic" if n % 3 else "cpython") for n in range(12)], indirect=["tier"]
)
def test_random_programs_agree_with_cpython(seed, tier):
    check_interpreted_program(*random_interpreted_program(seed))


@pytest.mark.parametrize(
    "body", ["s &= {True}", "s.intersection_update([1.0])", "s = {True} & s", "s.intersection_update(np.arange(3))"]
)
def test_an_intersection_of_unlike_numbers_keeps_the_classes_that_cpython_keeps(body):
    plain = define(f"def f(s):\n {body}\n return s")
    assert repr(jit(plain)({1})) == repr(plain({1}))


def test_an_array_keeps_its_subclass(tier):
    class Metres(np.ndarray):
        pass

    @jit
    def doubled(x):
        out = x * 2
        for i in range(len(x)):
            out[i] += 1
        return out

    for given in np.arange(50.0), np.arange(50.0).view(Metres), np.arange(50.0):
        assert type(result := doubled(given)) is type(given) and (result == given * 2 + 1).all()


def test_a_loop_may_define_a_function_that_assigns_a_variable_outside_it(tier):
    @jit
    def f(x, log):
        last = -1
        for i in range(len(x)):

            def note(k):
                nonlocal last
                last = k

            note(x[i])
        log.append(last)

    f(np.arange(500), log := deque())
    assert list(log) == [499]


def test_a_traceback_names_the_inner_function_that_has_the_loop(tier):
    @jit
    def f(x, log):
        def inner(n):
            for i in range(n):
                x[i] = 1

        log.append(inner(501))

    with pytest.raises(IndexError) as caught:
        f(np.zeros(500), deque())
    assert [entry.name for entry in caught.traceback][-2:] == ["f", "inner"]
