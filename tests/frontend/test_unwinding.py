"""A caught exception frees what the frames that it left were holding: no reference is left when the call ends."""

import textwrap

import numpy as np
import pytest
from frontend.oracle import define

import hussar
from support import audit

CALLEES = """
def parse(line):
    parts = line.split(",")
    return int(parts[0]) + int(parts[1])

def middle(xs, n):
    kept = [str(x) for x in xs]
    return parse(kept[n] + ",x") + len(kept)

def descend(depth, n):
    own = [depth] * 3
    return (descend(depth - 1, n) if depth else 1 // n) + len(own)

def retry(depth, n):
    own = np.ones(depth + 40)
    try:
        return int(own.sum()) + (retry(depth - 1, n) if depth else 1 // n)
    except ZeroDivisionError:
        if depth < 2:
            raise
        return len(own)

def carried(a, n):
    b = a
    for i in range(3, -1, -1):
        b = b + 6 // (i + n)
    return b

def picked(rows, n):
    row = rows.pop()
    return row[n] + len(row)

def pieces(n):
    for i in range(3):
        word = str(i) * 2
        yield word + str(1 // (n + 1 - i))

def weigh(word):
    return int(word + "0")

def partly(xs, n):
    own = list(xs)
    try:
        return middle(own, n)
    except KeyError:
        return 0
    finally:
        own.append(n)
"""

STATEMENTS = [
    "k += parse(str(i) + ',x,y')",
    "k += middle([i, 2], i)",
    "k += descend(4, i)",
    "k += retry(i, 0)",
    "k += int(carried(a * 2, i)[0])",
    "k += picked([[1], [i, 2]], i)",
    "k += len(''.join([piece for piece in pieces(i)]))",
    "k += len(sorted([str(i), 'x' * i], key=weigh))",
    "k += len({str(j): [6 // (j - i)] for j in range(2)})",
    "k += sum(len(str(j) * 2) // (j - i) for j in range(2))",
    "word = str(i) * 2; k += (lambda j: len([word, str(j)][j]))(i)",
    "k += partly([i], i)",
    "k += len([str(i), str(1 // i)]) + int(np.linalg.inv(np.eye(2) * (i - 1))[0, 0])",
    "k += len(np.concatenate((a * 2, np.zeros(-i))))",
]
SLOWER = [
    "xs = [str(i), 'x']; xs.sort(key=weigh)",
    "k += max([str(i), 'x'], key=weigh) == 'x'",
    "k += sum(int(word) for word in (str(i) + ' x').split())",
    "k += len(list(map(weigh, [str(i), 'x'])))",
    "k += len((str(i) + 'a').split(''))",
    "k += int((a[a > i] + a).sum())",
    "(a * 2)[a > 3] = np.ones(2) + i",
    "k += len(np.stack([a * 2, a[i:] + 1]))",
    "k += int(np.bincount(a - i)[0])",
    "k += {str(i): [1]}.pop(str(i + 1))[0]",
    "xs = [[i], [2]]; xs[::2] = [[3], [4]]",
    "p, q = (str(i) + ',').split(',') * i",
    "assert i < 0, f'{[str(i)]}'",
    "raise KeyError([str(i)], a * 2)",
    "raise ValueError(str(i)) from KeyError(str(i))",
]


def looped(statement, clause="except Exception:"):
    body = f"k = 0\nfor i in range(4):\n try:\n  {statement}\n {clause}\n  k += 1000\nreturn k"
    return define(f"{CALLEES}\ndef f(a):\n{textwrap.indent(body, ' ')}")


def leaves_nothing(function, **options):
    a = np.arange(50)
    with audit.audited():
        audit.references.value = -1
        assert hussar.jit(function, **options)(a) == function(a) >= 1000
    assert audit.references.value == 0


@pytest.mark.parametrize("statement", [*STATEMENTS, *[pytest.param(x, marks=pytest.mark.everywhere) for x in SLOWER]])
def test_no_reference_is_left(statement):
    leaves_nothing(looped(statement))


def test_no_reference_is_left_without_the_gil():
    leaves_nothing(looped(STATEMENTS[1], "except (ValueError, IndexError):"), nogil=True)


def test_a_function_that_no_try_reaches_keeps_no_ledger():
    source = """
        def spread(n):
            return np.ones(n)[n - 5]

        def f(n):
            try:
                k = 6 // n
            except ZeroDivisionError:
                k = 7
            return spread(k)
    """
    f = hussar.jit(define(source))
    assert f(0) == 1
    assert "ledger" not in f.inspect_ir()
