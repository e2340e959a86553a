"""Numbers of different classes that meet keep their classes, as in CPython."""

import itertools
import math
import re
import warnings

import numpy as np
import pytest
from frontend.oracle import agree, define, formula, needs_numpy_2, outcome, same

import hussar
import hussar.numba
from support.sampling import one_in

pytestmark = [needs_numpy_2, pytest.mark.filterwarnings("ignore::hussar.WrapWarning")]

# Each is a union, by the flag `c`, of what it makes of the int `n` and the float `r`.
UNIONS = [
    "(0 if c else np.float64(r))",
    "(0.0 if c else np.float32(r))",
    "(0.1 if c else np.float32(r))",
    "(r if c else np.float64(r))",
    "(r if c else np.float32(r))",
    "(n if c else r)",
    "(n if c else np.int64(n))",
    "(n if c else np.int8(n & 63))",
    "(255 if c else np.uint8(n & 255))",
    "(-1 if c else np.uint64(n & 255))",
    "(math.inf if c else np.int64(n))",
    "(1e9 if c else np.int32(n & 255))",
    "(c or n)",
    "(np.int8(n & 63) if c else np.uint8(n & 255))",
    "min(max(np.float32(r), 0), 1)",
    "(n, r, np.int16(n & 255))[n % 3]",
]
OTHERS = ["0", "-1", "3", "0.1", "m", "s", "np.int64(m)", "np.uint8(m & 255)", "np.float32(s)", "np.float64(s)"]
ARGUMENTS = [
    (c, n, r, d, m, s)
    for c, d in itertools.product((False, True), repeat=2)
    for n, r in ((0, 0.0), (7, -2.5), (-5, 0.1), (2**53 + 1, 2.0**53), (2**63 - 1, math.nan))
    for m, s in ((0, 0.0), (-1, 0.1), (2**53, 2.0**53), (2**63 - 1, math.inf))
]


def second(union):
    return re.sub(r"\b[cnr]\b", lambda name: "dms"["cnr".index(name[0])], union)


def agree_on_each(expressions):
    """Compile the expressions in one function, which picks one by its last argument."""
    body = "".join(f"    if k == {k}: out = ({text},)\n" for k, text in enumerate(expressions))
    function = define(f"def f(c, n, r, d, m, s, k):\n    out = None\n{body}    return out")
    agree(function, [(*each, k) for each in ARGUMENTS for k in range(len(expressions))])


@pytest.mark.parametrize("union", UNIONS)
@pytest.mark.parametrize("operator", one_in(2, ["+", "*", "/", "==", "<"]))
def test_an_operator_on_a_union_gives_the_class_and_the_error_of_its_case(union, operator):
    agree_on_each([f"{union} {operator} {other}" for other in (*OTHERS, second(union))])


@pytest.mark.parametrize("union", UNIONS)
@pytest.mark.parametrize("operator", one_in(2, ["-", "%", "//", ">="]))
def test_a_union_may_be_the_second_operand(union, operator):
    agree_on_each([f"{other} {operator} {union}" for other in OTHERS[1::2]])


@pytest.mark.parametrize("union", UNIONS)
def test_functions_of_a_union(union):
    forms = ["{}", "-{}", "abs({})", "float({})", "int({})", "not {}", "math.atan({})", "np.abs({})", "{} * 0 + 1"]
    forms += ["isinstance({}, int)", "max({}, m)", "min(s, {})", "{} or 2", "({}, 1) < (m, 2)", "{} in (0, 7)"]
    agree_on_each([form.format(union) for form in forms])


@pytest.mark.parametrize("union", [UNIONS[6], UNIONS[7], UNIONS[8], "(1 if c else np.int64(n))"])
def test_integer_operators_on_a_union(union):
    forms = ["~{}", "{} & 6", "{} ^ m", "{} >> 2", "{} << 3", "{} // 2", "{} % m", "{} >> (m % 70)", "(4, 5)[{}]"]
    agree_on_each([form.format(union) for form in forms])


@pytest.mark.parametrize("union", UNIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.bool_])
def test_a_union_is_stored_as_its_case_is(union, dtype):
    function = define(f"def f(c, n, r, out):\n    out[0 if c else np.int32(1)] = {union}")
    cases = dict.fromkeys(each[:3] for each in ARGUMENTS)
    agree(function, [lambda each=each: (*each, np.zeros(2, dtype)) for each in cases])


LOOPS = [
    "t = 0\nfor x in a: t += x",
    "t = 0.0\nfor x in a:\n if x > 50: t += x",
    "t = math.inf\nfor x in a:\n if x < t: t = x",
    "t = -math.inf\nfor x in a: t = max(t, x)",
    "t = 30\nfor x in a: t = min(t, x)",
    "t = 0\nfor _ in range(len(a) % 3):\n for x in a: t += x",
    "t, k = math.inf, -1\nfor i, x in enumerate(a):\n if x < t: t, k = x, i\nt = t, k",
    "t = sum(a), math.prod(a[:2]), max(a, default=0), sum(x for x in a if x > 50)",
    "t = 0\nfor x in a: t += x\nt = t / len(a)",
    "t = 0\nfor i in hussar.prange(len(a)):\n if a[i] > 50: t += a[i]\nfor i in hussar.prange(len(a) // 2): t += a[i]",
    "t = math.inf\nfor i in hussar.prange(len(a)): t = min(t, a[i])",
]


def over_an_array(body):
    return define("def f(a):\n" + "".join(f"    {line}\n" for line in body.splitlines()) + "    return t")


@pytest.mark.parametrize("body", LOOPS)
@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.uint32])
def test_a_total_keeps_its_start_until_it_changes(body, dtype):
    function = over_an_array(body)
    compiled = hussar.jit(function, parallel="prange" in body)
    highest = np.iinfo(dtype).max if dtype is not np.float32 else math.inf
    for items in ([], [40], [highest], [40] * 100, [*range(130, 0, -1)], [40] * 99 + [7], [60] + [40] * 99):
        array = np.array(items, dtype)
        assert same(outcome(function, array), outcome(compiled, array)), items


@pytest.mark.parametrize("body", [LOOPS[0], LOOPS[1].replace("0.0", "0"), *LOOPS[2:6]])
def test_a_tag_does_not_keep_a_loop_from_its_vectors(body):
    compiled = hussar.jit(over_an_array(body))
    compiled(np.ones(3, np.int32))
    assert "vpaddd" in (text := compiled.inspect_asm(target="amd64:v3")) or re.search("vpm(in|ax)sd", text)


@pytest.mark.parametrize(
    "text",
    [
        "[1, 0.5, True, x]",
        "sorted([2, 0.5, True, x])",
        "[0] * 2 + [x]",
        "list({1: 0, 1.0: x, 2.5: True}.items())",
        "{1, 2.5, x}",
        "{1: 0.5}.get(x, 0)",
        "sum([1, 0.1, x, 0.2, 3])",
        "max([1, 2.0, x]), min((3, 2.5, x), key=abs)",
        "[k / 2 if k % 2 else k for k in range(4)]",
        "f'{x or 1.5}:{x or 1.5:.1f}'",
        "-{0: 1, 1: 0.5, 2.5: None}[x], np.arange(3)[{0: 1, 1: np.int8(2), 2.5: None}[x]]",
        "np.array([0.5] + [np.float64(x)]), np.array([1] + [x], np.float32), np.median([0.5] + [np.float64(x)])",
        "(None if x else 1) == (x or np.float32(1))",
        "np.array([x or 1, 0.5]), np.arange(3.0) * (x or 0.5), np.zeros((2, int(x) or np.int8(3)))",
    ],
)
def test_items_keep_their_classes(text):
    agree(formula(text, "x"), [(0,), (1,), (2.5,)])


@pytest.mark.parametrize(
    ("make", "statement"),
    [
        (lambda: [1, 0.5, True], "x[1] += x[0]"),
        (lambda: [0.5, 1.5], "x[0] = np.float64(2); x.append(3)"),
        (lambda: [(1, 2), None], "x.append((0.5, 1))"),
        (lambda: [[1, 2], [3]], "x[0][0] /= 2"),
        (lambda: {"step": 3, "id": 2**53 + 1, "done": False, "loss": 1.0}, "x['loss'] *= 0.5; x['step'] += 1"),
        (lambda: {1, 2}, "x.add(0.5); x.add(1.0)"),
    ],
)
def test_a_container_from_python_keeps_the_classes_of_its_items(make, statement):
    function, ours, theirs = define(f"def f(x, y):\n    {statement}\n    return len(y)"), make(), make()
    assert hussar.jit(function)(ours, ours) == function(theirs, theirs)
    assert repr(ours) == repr(theirs)


def test_an_exception_shows_a_union_as_its_case():
    compiled = hussar.jit(define("def f(x):\n    raise ValueError(f'{x or 1} is bad', x or 1)"))
    for x in (0.0, 2.0):
        with pytest.raises(ValueError, match="is bad") as caught:
            compiled(x)
        assert repr(caught.value.args) == repr((f"{x or 1} is bad", x or 1))


def test_a_union_is_converted_where_one_type_is_needed():
    function = formula("x if x > 0 else 0", "x")
    assert same(hussar.jit("float32(float64)")(function)(-1.0), np.float32(0))
    assert same(hussar.vectorize(function)(np.array([-1.0, 2.5])), np.array([0.0, 2.5]))
    assert same(hussar.numba.njit(function)(-1.0), 0.0)
    assert same(hussar.numba.njit(formula("([1] + [x])[0], {1: 0.5}.get(2, 0)", "x"))(0.5), (1.0, 0.0))


def test_too_many_cases_are_refused():
    function = formula("np.linspace(x or 1, x or 2, 3)[(x or 3, x or 4, x or 5, x or 6, x or 7)]", "x")
    with warnings.catch_warnings(action="ignore"), pytest.raises(hussar.CompileError, match="more than one type"):
        hussar.jit(function, strict=True)(0.5)


@pytest.mark.parametrize("start", ["0", "0.5", "x or 1"])
def test_a_sum_is_compensated_as_cpython_does_it(start):
    items = "1e16, 1, 0.1, x, True, 0.1, -1e16, 0.1"
    texts = [f"sum([{items}][:n], {start})", f"sum([{items}, np.float32(1), 0.1][-n:], {start})"]
    texts += [f"sum((y for y in [0.1] * n), {start})", f"sum((x or 1, 1e16, 0.1, -1e16), {start})"]
    agree(formula(", ".join(texts), "x, n"), [(x, n) for x in (0.0, 0.3) for n in range(11)])
