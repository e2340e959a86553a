"""Prints what each call of `samples` does. It is run on the source and on built modules, and imports no Hussar."""

import inspect
import pickle
import threading
import traceback
from pathlib import Path

import numpy as np
import samples

m, signature, loads, dumps = samples, inspect.signature, pickle.loads, pickle.dumps
A = np.arange(1.0, 7.0)
LIST, RECORDS = [0.5], np.array([(1.5, 2), (2.5, 3)], [("x", "f4"), ("n", "i8")])
CALLS = """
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
    m.draws(5); m.draws(5); m.tally(RECORDS)["n"]; RECORDS["n"]; m.größe(7, 2); m.größe(7, 0)
    m.pick.__name__; m.pick.__doc__; m.__doc__; str(signature(m.pick)); str(signature(m.narrow))
    loads(dumps((m.pick, m.narrow, m.Diverged))) == (m.pick, m.narrow, m.Diverged)
"""


def in_thread(function, argument):
    results = []
    thread = threading.Thread(target=lambda: results.append(function(argument)))
    thread.start()
    thread.join()
    return results


def shown(value):
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype.name} {value.tolist()}"
    return f"{type(value).__name__}{list(map(shown, value))}" if isinstance(value, tuple) else ascii(value)


for call in CALLS.strip().replace("\n", ";").split(";"):
    try:
        outcome = shown(eval(call.strip()))
    except Exception as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).stem == "samples"]
        outcome = f"{error!a} at {[(frame.name, frame.lineno) for frame in frames][:3]!a}"
    print(f"{call.strip()!a}: {outcome}")
