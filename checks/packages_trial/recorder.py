"""Record the calls of a package's jitted functions under real Numba.

While the workload runs, only the arguments of the calls from Python are saved. Afterwards each saved call is made
again for its outcome, and then once more by the interpreter, so that the jitted functions it calls are called from
Python too, and are saved in their turn.
"""

import functools
import pickle
import sys
from collections import defaultdict
from types import FunctionType, ModuleType

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher
from numba.np.ufunc.dufunc import DUFunc
from numba.np.ufunc.gufunc import GUFunc

from packages_trial.outcomes import outcome
from packages_trial.pickling import RECIPES, dumps

CALLS = 6  # of each function, each of another closure or with other argument types
LINES = 20_000  # that the interpreter runs of each call


class Recorder:
    def __init__(self, package):
        self.package = package
        self.seen = defaultdict(set)
        self.definitions = defaultdict(dict)
        self.pending = []
        self.ufuncs = []  # kept, so that their ids stay theirs
        for cls in (CPUDispatcher, DUFunc, GUFunc, _Ufunc):
            cls.__call__ = self._watched(cls.__call__)
        for name in ("vectorize", "guvectorize"):
            setattr(numba, name, functools.partial(self._decorator, name, getattr(numba, name)))

    def _watched(self, call):
        def watched(compiled, /, *args, **kwargs):
            self._save(compiled, args, kwargs)
            return call(compiled, *args, **kwargs)

        return watched

    def _decorator(self, name, real, *arguments, **options):
        if arguments and hasattr(arguments[0], "__code__"):
            return self._decorator(name, real, **options)(arguments[0])

        def decorate(function):
            made = real(*arguments, **options)(function)
            made = _Ufunc(made) if isinstance(made, np.ufunc) else made
            RECIPES[id(made)] = getattr(function, "py_func", function), name, arguments, options
            self.ufuncs.append(made)
            return made

        return decorate

    def _save(self, compiled, args, kwargs):
        function = RECIPES[id(compiled)][0] if id(compiled) in RECIPES else getattr(compiled, "py_func", None)
        path = (getattr(function, "__module__", None) or "").split(".")
        if path[0] != self.package or "tests" in path:
            return
        name = self._name(function)
        key = id(compiled), *[(type(a), getattr(a, "dtype", None), getattr(a, "ndim", None)) for a in args], *kwargs
        if len(self.seen[name]) < CALLS and key not in self.seen[name]:
            self.seen[name].add(key)
            self.pending.append((name, function, dumps((compiled, args, kwargs))))

    def _name(self, function):
        """The closures that come from one definition count as one function."""
        code = function.__code__
        name = f"{function.__module__}.{code.co_name}:{code.co_firstlineno}"
        namesakes = self.definitions[name]
        number = namesakes.setdefault(code.co_code, len(namesakes))
        return f"{name}#{number}" if number else name

    def finish(self):
        """For each function, its pickled calls and their outcomes."""
        seed = numba.njit(lambda: np.random.seed(0))
        calls = defaultdict(list)
        for name, function, call in self.pending:  # which grows
            compiled, args, kwargs = pickle.loads(call)
            seed()
            try:
                done = outcome(compiled, args, kwargs)
            except NumbaError:
                continue  # the interpreter passed types that Numba does not take
            if done.get("message", "").startswith("No matching definition"):
                continue
            if isinstance(compiled, CPUDispatcher):
                done = _masked(done, _interpret(function, *pickle.loads(call)[1:]))
            calls[name].append((call, done))
        return dict(sorted(calls.items()))


class _Ufunc:
    """NumPy's own class cannot be watched."""

    def __init__(self, ufunc):
        self._ufunc = ufunc

    def __call__(self, *args, **kwargs):
        return self._ufunc(*args, **kwargs)

    def __getattr__(self, name):
        return getattr(self._ufunc, name)


def _interpret(function, args, kwargs):
    """Its outcome, in which the items of np.empty() that it has not assigned are marked."""
    lines = iter(range(LINES))

    def trace(frame, event, argument):
        if frame.f_code is function.__code__:
            next(lines)  # raises when they are used up
            return trace
        return None

    marking = ModuleType("numpy")
    vars(marking).update(vars(np), empty=_marking(np.empty), empty_like=_marking(np.empty_like))
    scope = {name: marking if value is np else value for name, value in function.__globals__.items()}
    twin = FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    sys.settrace(trace)
    try:
        return outcome(twin, args, kwargs)
    except NumbaError:
        return None
    finally:
        sys.settrace(None)


def _marking(empty):
    def marked(*args, **kwargs):
        made = empty(*args, **kwargs)
        made[...] = _mark(made.dtype)
        return made

    return marked


def _mark(dtype):
    return np.frombuffer(b"\x5a" * dtype.itemsize, dtype)[0]


def _masked(done, marked):
    if isinstance(done, dict) and isinstance(marked, dict):
        return {key: _masked(item, marked.get(key)) for key, item in done.items()}
    if isinstance(done, list) and isinstance(marked, list) and len(done) == len(marked):
        return list(map(_masked, done, marked))
    if isinstance(done, np.ndarray) and isinstance(marked, np.ndarray) and done.shape == marked.shape:
        if marked.itemsize > 1 and (unassigned := marked == _mark(marked.dtype)).any():
            return np.ma.array(done, mask=unassigned)
    return done
