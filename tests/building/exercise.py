"""Prints what each call of the module that is named does. It is run on sources and on built modules."""

import importlib
import inspect
import pickle
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

NAME = sys.argv[-1]
m, signature, loads, dumps = importlib.import_module(NAME), inspect.signature, pickle.loads, pickle.dumps
A = np.arange(1.0, 7.0)
LIST, RECORDS = [0.5], np.array([(1.5, 2), (2.5, 3)], [("x", "f4"), ("n", "i8")])
SINGLES = np.ones((2, 3), "f4")
SAMPLES = """
    m.pick(A, 2, 2.0); m.pick(A[::-2], np.int8(1), 3); m.pick(A); m.pick(scale=np.float32(2), a=A); m.pick(A, True)
    m.pick(A.view(np.memmap), 1, 1.0); m.pick(A, 6, 1.0); m.pick(A, i=-7); m.pick(A, 1.5); m.pick(A, 2**64)
    m.pick(); m.pick(A, 1, 2, 3); m.pick(A, j=1); m.pick(A, a=A); m.pick([1.0]); m.pick(object()); m.pick(A[None])
    m.pick(A.astype(A.dtype.newbyteorder())); m.pick(np.broadcast_to(A, 6)); m.pick(A, np.uint64(2**63))
    m.shifted(A, 1.5); m.shifted(A[::2], 1); m.shifted(A.astype("f4"), 0.1); m.shifted(A.astype("i4"), 2**31 - 7)
    m.shifted(A.astype("i4"), 2**31); m.shifted(A.astype("i4"), -2**31); m.shifted(A, 1)[1].base is A
    m.same(1); m.same(True); m.same(0.1); m.same(np.int16(1)); m.same(np.uint32(1)); m.same(np.float32(1)); m.same(1j)
    m.narrow(255, (1, 0.1)); m.narrow(256, (1, 2)); m.narrow(-1, (1, 2)); m.narrow(1, pair=m.Span(1, 2), extra=3)
    m.narrow(1, (1, 2), 3); m.narrow(n=1, pair=(1, 2)); m.narrow(np.int16(300), (1, 2)); m.narrow(1, (1e300, 2))
    m.wrapping(100, 100.5); m.wrapping(300, 1); m.wrapping(2.5, np.float32(1))
    m.fibonacci(20); m.fibonacci(41); m.fibonacci(-1); in_thread(m.fibonacci, 10); m.Diverged.__doc__
    m.row_sums(np.full((500, 400), 4.0)).sum(); m.row_sums(-np.ones((500, 400))); m.row_sums(np.ones((0, 1)))
    m.depths(500)
    m.words("a b", [1])
    m.words("one three", LIST); m.words("λβ ж", LIST); m.words("a\U0001f600", []); m.words("", LIST); LIST
    m.words("a b", [1, 2.5]); m.words(b"ab", LIST)
    m.summary(A); m.summary(A[::-1]); m.summary(A)[1] is m.Mode.UP; m.COUNTS; m.summary(A[:1])
    m.delayed(np.array(["2020-02-28", "NaT"], "M8[D]"))
    m.draws(5); m.draws(5); m.tally(RECORDS)["n"]; RECORDS["n"]; m.größe(7, 2); m.größe(7, 0)
    m.pick.__name__; m.pick.__doc__; m.__doc__; str(signature(m.pick)); str(signature(m.narrow))
    loads(dumps((m.pick, m.narrow, m.Diverged))) == (m.pick, m.narrow, m.Diverged)
"""
SHAPES = """
    at_once(lambda: m.Box.Lid.colour + str(m.tripled(1)) + m.stem("a.b"))
    m.norm(3, 4); m.Square(3).area(); m.Square(2).perimeter; m.Shape.count; m.MADE; m.SIDES; m.Square(1).fails()
    m.Shape.family; m.KINDS == {"Square": m.Square}
    m.Square.total(np.arange(4, dtype="i8")); m.Square(1).total(A); issubclass(m.Square, m.Shape)
    m.Shape.__abstractmethods__; m.Point(3, 4).length(); m.CALLS; m.Point.ORIGIN
    loads(dumps(m.Point(1.0, tags=("a",))))
    setattr(m.Point(1), "x", 2); m.Box[int]().Lid.colour; m.extent(A); m.extent(A)[0].width(); m.extent(A)[1].symbol()
    m.extent(np.ones(10)); str(m.TooLong(3)); m.tripled(2); m.tripled(2, more=0); m.stem("a.b")
    m.stem.cache_info().maxsize
    m.gap(A, 2); m.gap(A.astype("i4"), np.int32(9)); m.gap.reduce(A); m.gap.outer(A[:2], A[:2]); m.gap(A + 10, 0)
    m.gap(np.arange(99, 199, dtype="i8"), 7).sum(); m.gap(A[::2], A[1::2], out=np.empty(3)); m.gap.identity; m.gap.nin
    m.gap(1j, 1).real; m.spread(A.reshape(2, 3)); m.spread(A.reshape(2, 3), axis=0); m.drain(SINGLES); SINGLES
    m.drain(np.broadcast_to(A, 6)); m.halvings(np.array([1, 8, 100], "i8")); loads(dumps(m.gap)) is m.gap
    loads(dumps(m.drain)) is m.drain; {"Point", "norm"} <= set(dir(m)); hasattr(m, "absent"); m.counts(3); m.counts(500)
"""
CALLS = {"samples": SAMPLES, "shapes": SHAPES}[NAME]


def in_thread(function, argument):
    results = []
    thread = threading.Thread(target=lambda: results.append(function(argument)))
    thread.start()
    thread.join()
    return results


def at_once(function):
    with ThreadPoolExecutor(4) as pool:
        return [each.result() for each in [pool.submit(function) for _ in range(4)]]


def shown(value):
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype.name} {value.tolist()!a}"
    return f"{type(value).__name__}{list(map(shown, value))}" if isinstance(value, tuple) else ascii(value)


for call in CALLS.strip().replace("\n", ";").split(";"):
    try:
        outcome = shown(eval(call.strip()))
    except Exception as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).stem == NAME]
        outcome = f"{error!a} at {[(frame.name, frame.lineno) for frame in frames][:3]!a}"
    print(f"{call.strip()!a}: {outcome}")
