"""`@`, np.dot and their kin, on both sides of the size at which BLAS takes over."""

import numpy as np
import pytest
from frontend.oracle import agree, define, formula, needs_numpy_2, same

import hussar
from hussar.tensor import products

pytestmark = needs_numpy_2


def whole(shape, dtype, layout="C"):
    """Small whole numbers, so that the order of a sum does not matter."""
    real, imaginary = np.random.default_rng(shape).integers(-9, 9, (2, *shape, 2))
    array = (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)[..., 0]
    return array if layout == "A" else array.copy(layout)


def alike(a, b):
    """But for the sign of a zero."""
    if type(a) is tuple and type(b) is tuple:
        return all(map(alike, a, b))
    return a is b or (type(a) is type(b) and a.dtype == b.dtype and a.shape == b.shape and bool(np.all(a == b)))


SHAPES = [(0, 3), (1, 200), (40, 5), (41, 5), (75, 30), (30, 75)]
SIZES = [(2, 3, 4), (30, 70, 40), (2, 0, 3), (0, 2, 2), (1, 1, 1)]


@pytest.mark.parametrize(
    "left, right, layouts",
    [
        (np.float64, np.float64, "CC"),
        (np.float32, np.float32, "FA"),
        (np.complex128, np.int16, "AF"),
        (np.int8, np.int8, "CF"),
        (np.bool_, np.bool_, "CC"),
    ],
)
def test_vectors_and_matrices(left, right, layouts):
    f = formula("x @ y, x @ y.sum(1, y.dtype), np.dot(x.sum(0, x.dtype), y), np.vdot(x, x)")
    agree(f, [(whole((m, k), left, layouts[0]), whole((k, n), right, layouts[1])) for m, k, n in SIZES], alike)


@pytest.mark.parametrize(
    "text",
    [
        "x[0].dot(y[:, 0]), np.inner(x, y.T), np.inner(x[0], y[:, 1]), np.outer(x, y[0]), np.dot(2, x)",
        "np.matmul(x + 1, y) + 1, x[None] @ y, np.dot(x, y[None]), np.dot(x, y, out=np.empty((len(x), y.shape[1])))",
        "np.array([[1.0, 2], [3, 4]]) @ np.array([x[0, 0], 1]), np.ones((1, 3)) @ np.ones((3, 5000))",
        "x[0] @ y[:1, 0]",
        "x[:, :1] @ y",
        "x @ 2",
    ],
)
def test_forms_and_shape_errors(text):
    agree(formula(text), [(whole((m, k), float), whole((k, n), float)) for m, k, n in SIZES[:2]], alike)


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("(x @ y) @ x, x.T @ (np.abs(x @ (y + 1)) - x[:, 0])", "C"),
        ("x.T @ (x[:1] @ y + x[:, 0]), (x @ y)[::-1] @ x, x.T @ ((x @ y) * (x @ y))", "C"),
        ("x.T @ (x @ y), x @ (x[:, 0] @ x)", "F"),
    ],
)
def test_two_products_with_one_matrix_go_by_blocks(text, layout, monkeypatch):
    monkeypatch.setattr(products, "BLOCK", 200)
    monkeypatch.setattr(products, "LEAST_BLOCKED", 1000)
    agree(formula(text), [(whole((m, n), float, layout), whole((n,), float)) for m, n in SHAPES], alike)


def test_a_product_is_not_changed_by_later_stores():
    f = define("def f(x, y):\n    t = x @ y\n    y[:] = x @ (y + t)\n    x[0] = y @ x\n    return t + 1")
    agree(f, [lambda: (whole((20, 20), float), whole((20,), float))], same)


def test_in_place():
    f = define("def f(x, y):\n    x @= y\n    return x")
    shapes = [((2, 3), (3, 3)), ((40, 40), (40, 40)), ((2, 3), (3, 1)), ((3,), (3, 3)), ((3, 3), (3,))]
    agree(f, [lambda a=a, b=b: (whole(a, float), whole(b, float)) for a, b in shapes], same)
    agree(f, [lambda: (whole((2, 2), int),) * 2], same)
    with pytest.raises(TypeError, match="cannot cast"):
        hussar.jit(f)(whole((2, 2), int), whole((2, 2), float))
