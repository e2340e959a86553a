"""Runs a Python kernel in CPython and compiled, on arrays between guard pages, and compares what they leave."""

import ast
import copy
import ctypes
import functools
import itertools
import linecache
import math
import mmap
import re
import sys
import warnings
from typing import NamedTuple

import numpy as np

import hussar
from support import audit

_BUFFER_BYTES = max(16384, mmap.PAGESIZE)
_FILLER = 0xA5
_MOST_ROUNDS = 40_000  # of `while` loops, in one call


class Endless(Exception):
    """The kernel does not end in CPython."""


def class_named(name):
    return {"int": int, "float": float}.get(name) or getattr(np, name)


class Scalar(NamedTuple):
    type: str
    number: object

    def make(self):
        return class_named(self.type)(self.number)


class View(NamedTuple):
    """An array that lies `gap` bytes from one end of a numbered buffer. `steps` count elements."""

    dtype: str
    shape: tuple
    steps: tuple
    buffer: int
    at_end: bool
    gap: int
    numbers: list  # repeated, if there are too few

    def make(self):
        dtype = np.dtype(class_named(self.dtype))
        strides = [step * dtype.itemsize for step in self.steps]
        reaches = [stride * max(length - 1, 0) for stride, length in zip(strides, self.shape, strict=True)]
        span = sum(map(abs, reaches)) + dtype.itemsize if all(self.shape) else 0
        lowest = _BUFFER_BYTES - self.gap - span if self.at_end else self.gap
        first = lowest - sum(reach for reach in reaches if reach < 0 < span)
        array = np.ndarray(self.shape, dtype, _guarded(self.buffer), first, strides)
        array[...] = np.resize(np.array(self.numbers, dtype), self.shape)
        return array


@functools.cache
def _guarded(number):
    """Bytes with a page on either side that must not be touched."""
    whole = np.frombuffer(mmap.mmap(-1, _BUFFER_BYTES + 2 * mmap.PAGESIZE, access=mmap.ACCESS_COPY), np.uint8)
    for offset in (0, mmap.PAGESIZE + _BUFFER_BYTES):
        page = ctypes.c_void_p(whole.ctypes.data + offset), ctypes.c_size_t(mmap.PAGESIZE)
        if sys.platform == "win32":
            assert ctypes.windll.kernel32.VirtualProtect(*page, 1, ctypes.byref(ctypes.c_uint32()))  # PAGE_NOACCESS
        else:
            assert ctypes.CDLL(None).mprotect(*page, 0) == 0
    return whole[mmap.PAGESIZE : -mmap.PAGESIZE]


class _NarrowInts(ast.NodeTransformer):
    """Makes CPython's ints 64 bits wide, rounds squares correctly, and stops a loop that a reducer has made endless."""

    def _checked(self, node):
        return ast.Call(ast.Name("fit", ast.Load()), [self.generic_visit(node)], [])

    visit_UnaryOp = visit_Call = _checked  # noqa: N815

    def visit_BinOp(self, node):
        if isinstance(node.op, ast.Pow) and ast.unparse(node.right) == "2":
            node = ast.Call(ast.Name("square", ast.Load()), [node.left], [])
        return self._checked(node)

    def visit_While(self, node):
        node = self.generic_visit(node)
        node.body.insert(0, ast.parse("count_round()").body[0])
        return node

    def visit_Assign(self, node):
        """NumPy misses some overlaps along one axis, such as that of `a[::2] = a[:3]`."""
        node = self.generic_visit(node)
        if isinstance(node.targets[0], ast.Subscript):
            node.value = ast.Call(ast.Name("copy", ast.Load()), [node.value], [])
        return node

    def visit_AugAssign(self, node):
        node = self.generic_visit(node)
        if isinstance(node.target, ast.Name):
            return [node, ast.parse(f"fit({node.target.id})").body[0]]
        return node


def _fit(bits, value):
    if type(value) is int and not -(2 ** (bits - 1)) <= value < 2 ** (bits - 1):
        raise OverflowError
    return value


def _square(x):
    """C's `pow` may be one unit off, but still decides whether a float's square overflows."""
    power = x**2
    return x * x if isinstance(x, float | np.floating) else power


def _reference(source, most_rounds, bits=64):
    rounds = itertools.count()

    def count_round():
        if next(rounds) > most_rounds:
            raise Endless

    narrow = ast.unparse(_NarrowInts().visit(ast.parse(source)))
    fit = functools.partial(_fit, bits)
    return defined(narrow, "<reference>", fit=fit, square=_square, copy=copy.copy, count_round=count_round)


def defined(source, file, **names):
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    names |= {"np": np, "math": math, "prange": hussar.prange}
    exec(compile(source, file, "exec"), names)
    return names["kernel"]


def _described(value, args):
    if isinstance(value, tuple):
        return f"({', '.join(_described(item, args) for item in value)})"
    if not isinstance(value, np.ndarray):
        return repr(value)
    shared = [n for n, arg in enumerate(args) if np.shares_memory(value, arg)]
    return f"{value.dtype}{value.shape} {value.tolist()} in the memory of arguments {shared}"


def _new_arrays(result):
    """How many of its items are in memory that the call made."""

    def is_new(x):
        return isinstance(x, np.ndarray) and (x.flags.owndata or is_new(x.base))

    return sum(map(is_new, result if isinstance(result, tuple) else [result]))


def _outcome(function, call):
    buffers = [_guarded(number) for number in {arg.buffer for arg in call if isinstance(arg, View)}]
    for buffer in buffers:
        buffer[:] = _FILLER
    with warnings.catch_warnings(action="ignore"):
        args = [arg.make() for arg in call]
        audit.references.value = 0
        try:
            result = function(*args)
            held = audit.references.value if hasattr(function, "py_func") else _new_arrays(result)
            outcome = {"the result": _described(result, args), "references to new arrays": held}
        except (ArithmeticError, IndexError, ValueError) as error:
            outcome = {"the result": type(error).__name__}
    arrays = {n: arg for n, arg in enumerate(args) if isinstance(arg, np.ndarray)}
    outcome |= {f"argument {n}": repr(array.tolist()) for n, array in arrays.items()}
    for array in arrays.values():
        array.view(f"V{array.itemsize}")[...] = bytes([_FILLER]) * array.itemsize
    return outcome | {"bytes written outside of the arrays": sum(int((each != _FILLER).sum()) for each in buffers)}


@audit.audited()
def check_kernel(source, calls, parallel=False):
    """`source` defines `kernel`, and each call is a list of `View` and `Scalar`."""
    reference = _reference(source, _MOST_ROUNDS * len(calls))
    outcomes = [_outcome(reference, call) for call in calls]
    compiled = hussar.jit(defined(source, "<kernel>"), parallel=parallel)
    for number, (call, expected) in enumerate(zip(calls, outcomes, strict=True)):
        outcome = _outcome(compiled, call)
        if expected["the result"] == "OverflowError" and outcome != expected and re.search("[&%]|>>|//", source):
            # Compiled code has got past an overflow in bits that it does not need, and may have met a later one.
            expected = _outcome(_reference(source, _MOST_ROUNDS, bits=4096), call)
            if "OverflowError" in (outcome["the result"], expected["the result"]):
                continue
        raised = expected["the result"].endswith("Error")
        for what, got in outcome.items():
            if parallel and raised and what.startswith("argument"):  # other iterations may have run
                continue
            assert got == expected[what], f"call {number}, {what}: got {got}, expected {expected[what]}\n{source}"
