"""Loops in which the order of accesses and exits shows, at every distance where a faster copy might be chosen."""

import pytest

from support.execute_python import Scalar, View, check_kernel

LENGTH = 11  # two vectors of the widest elements, and a remainder
FORWARD, BACKWARD = "range(len(out))", "reversed(range(len(out)))"


def kernel(indices, *body):
    return "\n".join(["def kernel(a, out, k):", f"    for i in {indices}:", *(f"        {line}" for line in body), ""])


def view(dtype, numbers, buffer=0, gap=0, length=LENGTH):
    return View(dtype, (length,), (1,), buffer, False, gap, list(numbers))


@pytest.mark.parametrize("indices", [FORWARD, BACKWARD])
@pytest.mark.parametrize(("dtype", "read"), [("int64", "a[i]"), ("int64", "a[0]"), ("int32", "a[i]")])
@pytest.mark.parametrize("length", [8, LENGTH])
def test_arrays_overlap_at_any_distance(indices, dtype, read, length):
    out = view("int64", range(100, 200), gap=8 * length, length=length)
    calls = [
        [view(dtype, range(50), gap=gap, length=length), out, Scalar("int", 0)] for gap in range(0, 16 * length + 8, 4)
    ]
    check_kernel(kernel(indices, f"out[i] = {read} + 1"), calls)


@pytest.mark.parametrize(("dtype", "distance"), [("int64", 1), ("int64", 3), ("int64", 4), ("int32", 3), ("int32", 7)])
def test_a_round_reads_what_an_earlier_one_stored(dtype, distance):
    out = view(dtype, range(40), length=40)
    call = [out._replace(buffer=1), out, Scalar("int", 0)]
    check_kernel(kernel(f"range(len(out) - {distance})", f"out[i + {distance}] = out[i] * 3"), [call])
    check_kernel(kernel(f"reversed(range(len(out) - {distance}))", f"out[i] = out[i + {distance}] * 3"), [call])


@pytest.mark.parametrize(
    "body",
    [
        ["out[i] += 1", "a[i] = math.sqrt(a[i])"],
        ["out[i] += 1", "if a[i] > 20: k += 1", "if a[i + k] < 0: break"],
        ["if a[i] != 20: out[i] += 1", "if a[i] < 0: return"],
    ],
)
def test_a_round_that_leaves_early_has_written_once(body):
    numbers = ([-1 if n == place else n for n in range(LENGTH)] for place in range(LENGTH))
    calls = [[view("float64", each), view("float64", [5], buffer=1), Scalar("int", 0)] for each in numbers]
    check_kernel(kernel(FORWARD, *body), calls)


@pytest.mark.parametrize("count", [15, 16, 31, 32])
def test_a_shift_by_about_the_width_that_its_operand_fits_in(count):
    call = [view("int8", range(-20, 20), length=40), view("int16", [0], buffer=1, length=40), Scalar("int", 0)]
    check_kernel(kernel(FORWARD, f"out[i] = int(a[i]) >> {count}"), [call])
