"""Runs a program with classes in CPython and compiled, each in a module of its own, and compares all that they do.

Compiled code may keep references to the module's classes, functions and first globals. It may keep none to an argument,
nor to anything that a call has made. Instances are read only after the last call, as reading a `__dict__` changes how
CPython stores it.
"""

import array
import collections
import contextlib
import enum
import functools
import gc
import itertools
import random
import re
import sys
import traceback
import types
import warnings
from unittest import mock

import numpy as np

import hussar
from support.execute_programs import Unsuitable, deadline
from support.execute_python import defined
from support.lifting import eager

_FILE, _MODULE = "<classes>", "program"
_MOST_LINES = 150_000  # that CPython runs in all the calls of a program
_LONGEST = 1_000_000  # of the text that tells what the calls did
_MOST_REPEATS = 20  # of a call, for what the interpreter notes to settle
_DRIFT = 16  # in a count, over one call, that is not taken for a leak
_BLOCKS = "allocated blocks"
_CONTAINERS = list, set, frozenset, collections.deque
_SCALARS = int, float, complex, str, bytes, types.NoneType, np.generic, enum.Enum


def _without_addresses(text):
    return re.sub(r" at 0x\w+", "", text)


def _user_lines(error):
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame.f_code.co_name, line) for frame, line in frames if frame.f_code.co_filename == _FILE]


def summary(error):
    """An exception's class, message and lines in the program, with those of its context and its cause."""
    if error is None:
        return None
    own = f"{type(error).__name__}: {_without_addresses(str(error))} at {_user_lines(error)}"
    if error.__context__ is None and error.__cause__ is None:
        return own
    return f"{own}, during ({summary(error.__context__)}), from ({summary(error.__cause__)})"


def _fields(value):
    """What an instance holds, read without running any of the program's code."""
    fields = {}
    for cls in type(value).__mro__:
        for name, slot in vars(cls).items():
            if cls.__module__ == _MODULE and isinstance(slot, types.MemberDescriptorType):
                with contextlib.suppress(AttributeError):
                    fields[name] = slot.__get__(value)
    with contextlib.suppress(AttributeError):
        fields |= object.__getattribute__(value, "__dict__")
    return fields


def _cell_contents(cell):
    try:
        return [cell.cell_contents]
    except ValueError:
        return []


def _contents(value):
    """The values that an object holds, but for its fields."""
    cls = type(value)
    if issubclass(cls, dict):
        return list(dict.items(value))
    for base in (tuple, *_CONTAINERS):
        if issubclass(cls, base):
            return list(base.__iter__(value))
    if cls is np.ndarray:
        return [str(value.dtype), value.shape, value.flags.writeable, *value.ravel().tolist()]
    if cls in (bytearray, array.array, memoryview):
        return list(value)
    if cls is random.Random:
        return [hash(value.getstate()[1]), value.getstate()[2]]
    if cls is types.FunctionType:
        cells = [tuple(_cell_contents(cell)) for cell in value.__closure__ or ()]
        return [value.__code__.co_qualname, value.__defaults__, value.__kwdefaults__, *cells]
    if cls is types.MethodType:
        return [value.__self__, value.__func__]
    if cls is functools.partial:
        return [value.func, value.args]
    if cls is type and value.__module__ == _MODULE:
        return [value.__name__, *((name, item) for name, item in vars(value).items() if not name.startswith("_"))]
    return []


class Heap:
    """Describes values by type and value. Objects get numbers, so that aliases and cycles show."""

    def __init__(self):
        self.objects, self._numbers, self.lines = [], {}, []

    def name(self, value):
        cls = type(value)
        if cls is tuple:
            return f"({', '.join(map(self.name, value))})"
        if issubclass(cls, _SCALARS):
            text = hex(value) if issubclass(cls, int) and int.bit_length(value) > 64 else repr(value)
            return text if cls in (int, float, str, bool) else f"{cls.__name__}({text})"
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        return f"{cls.__name__}#{self._numbers[id(value)]}"

    def add(self, label, value):
        """Describes the value, and all that it leads to."""
        done = len(self.objects)
        self.lines.append(f"{label} is {self.name(value)}")
        while done < len(self.objects):
            each = self.objects[done]
            fields = _fields(each) if type(each).__module__ == _MODULE else {}
            parts = [*map(self.name, _contents(each)), *(f"{name}={self.name(item)}" for name, item in fields.items())]
            self.lines.append(f"{self.name(each)}, reached from {label}, holds {', '.join(parts)}")
            done += 1


class Run:
    """A program's module, and what the calls of its kernel have left."""

    def __init__(self, source, decorate=lambda kernel: kernel):
        self.log, self.finalised, self._kept = [], [], []
        kernel = defined(source, _FILE, __name__=_MODULE, log=self.log, finalised=self.finalised, summary=summary)
        self.names, self.kernel = kernel.__globals__, decorate(kernel)
        self.first_globals = self._globals()
        self._compiled = functools.cache(lambda text: compile(text, "<call>", "eval"))  # a lambda keeps its code
        self.escapes = []  # for each exception that has left the kernel, its lines

    def _globals(self):
        given = "__builtins__", "__warningregistry__", "log", "finalised", "summary", "prange", "kernel"
        return {name: value for name, value in self.names.items() if name not in given}

    def call(self, call):
        """Lines that tell the call's effects, its ending and the globals, without looking inside any object."""
        args = eval(self._compiled(f"[{', '.join(arg.text for arg in call)}]"), self.names, {})
        random.seed(1)
        result = raised = None
        try:
            result = self.kernel(*args)
        except hussar.CompileError:
            raise
        except Exception as error:
            raised = summary(error)
            self.escapes.append([line for _, line in _user_lines(error)])
        heap = Heap()
        lines = [f"effect {number} is {heap.name(effect)}" for number, effect in enumerate(self.log)]
        lines += [f"it raises {raised}", f"the next draw is {random.random()}"]
        lines += [f"{name} is {heap.name(value)}" for name, value in self._globals().items()]
        self._kept.append({"the result": result, "the arguments": args, "the effects": self.log[:]})
        self.log.clear()
        return lines

    def state(self):
        """The heap that the calls have left, and how many of its objects the globals lead to. Those come first."""
        gc.collect()
        heap = Heap()
        for name, value in [*self._globals().items(), *self.first_globals.items()]:
            heap.add(name, value)
        shared = len(heap.objects)
        for number, kept in enumerate(self._kept):
            for label, value in kept.items():
                heap.add(f"{label} of call {number}", value)
        return heap, shared

    def release(self):
        """Drops the arguments and the results, and tells what is then alive and what has been finalised."""
        self._kept.clear()
        while gc.collect():
            pass
        classes = {value for value in self.first_globals.values() if isinstance(value, type)}
        alive = collections.Counter(type(each).__name__ for each in gc.get_objects() if type(each) in classes)
        finalised = collections.Counter(self.finalised)
        self.finalised.clear()
        return [f"alive: {sorted(alive.items())}", f"finalised: {sorted(finalised.items())}"]

    def growth(self, call):
        """What one more call adds to the allocator's blocks, and to the references to long-lived objects."""
        watched = {"None": None, "True": True, "False": False, "NotImplemented": NotImplemented, "0": 0, "1": 1}
        watched |= {name: value for name, value in self.first_globals.items() if not isinstance(value, _SCALARS)}

        def counts():
            self.release()
            (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
            return array.array("q", [sys.getallocatedblocks(), *map(sys.getrefcount, watched.values())])

        before = counts()
        self.call(call)
        self.escapes.clear()
        after = counts()
        changes = [late - early for early, late in zip(before, after, strict=True)]
        return dict(zip([_BLOCKS, *(f"references to {name}" for name in watched)], changes, strict=True))


@contextlib.contextmanager
def _apart():
    """Hides older objects from the collector, which makes it quick, and silences warnings and finalisers."""
    gc.freeze()
    try:
        with warnings.catch_warnings(action="ignore"), mock.patch.object(sys, "unraisablehook", lambda _: None):
            try:
                yield
            finally:
                gc.collect()
    finally:
        gc.unfreeze()


def rehearse(source, calls):
    """How many lines CPython runs in each call, and the lines of each exception that escapes. Raises `Unsuitable`."""
    steps, totals, told, earlier = itertools.count(), [0], [], sys.gettrace()

    def trace(frame, event, arg):
        if next(steps) > _MOST_LINES or (event == "exception" and issubclass(arg[0], RecursionError | MemoryError)):
            raise Unsuitable
        return trace

    with _apart(), deadline():
        run = Run(source)
        for call in calls:
            sys.settrace(lambda frame, event, arg: trace if frame.f_code.co_filename == _FILE else None)
            try:
                told += run.call(call)
            except NameError:  # an earlier call has deleted a global that an argument names
                raise Unsuitable from None
            finally:
                sys.settrace(earlier)
            totals.append(next(steps))
        text = "\n".join(told + run.state()[0].lines)
        # What a NaN equals in a container depends on its identity, which no compiler need keep.
        if totals[-1] > _MOST_LINES or len(text) > _LONGEST or re.search(r"\bnan\b| at 0x|RecursionError", text):
            raise Unsuitable
        escapes = run.escapes
        del run
    return [late - early for early, late in itertools.pairwise(totals)], escapes


def _difference(got, expected):
    """Tells the first pair of lines that differ, from a little before the place where they do."""
    for ours, theirs in itertools.zip_longest(got, expected, fillvalue="nothing more"):
        if ours != theirs:
            place = next(n for n, (a, b) in enumerate(itertools.zip_longest(ours, theirs)) if a != b)
            ours, theirs = (
                line[:600] if place < 400 else f"{line[:100]} ... {line[place - 100 : place + 200]}"
                for line in (ours, theirs)
            )
            return f"\n     got: {ours}\nexpected: {theirs}"
    return None


def _compare_calls(ours, theirs, calls):
    for number, call in enumerate(calls):
        expected = theirs.call(call)
        difference = _difference(ours.call(call), expected)
        assert not difference, f"call {number}:{difference}"


def _compare_states(ours, theirs):
    (got, _), (expected, shared) = ours.state(), theirs.state()
    difference = _difference(got.lines, expected.lines)
    assert not difference, f"after the calls:{difference}"
    _compare_references(got, expected, shared)


def _compare_references(got, expected, shared):
    counts = [[sys.getrefcount(each) for each in heap.objects] for heap in (got, expected)]
    for number, (ours, theirs) in enumerate(zip(*counts, strict=True)):
        if ours < theirs or (ours > theirs and number >= shared):
            name = got.name(got.objects[number])
            line = next(line for line in got.lines if line.startswith(f"{name},"))
            raise AssertionError(f"references: got {ours}, expected {theirs}, to {line[:300]}")


def _compare_survivors(ours, theirs):
    difference = _difference(ours.release(), theirs.release())
    assert not difference, f"once the arguments and results have gone:{difference}"


def _compare_growth(ours, theirs, call):
    """A leak shows in every repeat of a call, and what the interpreter notes only in the first few."""

    def size():
        return sum(len(line.split()) for line in theirs.state()[0].lines)

    for _ in range(_MOST_REPEATS):
        before = size()
        got, expected = ours.growth(call), theirs.growth(call)
        excess = {what: got[what] - expected[what] for what in got if abs(got[what] - expected[what]) > _DRIFT}
        if abs(excess.get(_BLOCKS, 0)) <= abs(size() - before):  # globals that grow may share their numbers less
            excess.pop(_BLOCKS, None)
        if not excess:
            return
    raise AssertionError(f"each call leaves more than in CPython: {excess}")


def check_class_program(source, calls):
    """`source` defines `kernel`, and each call is a list of `Literal`, which may use the module's names."""
    with _apart(), eager():
        ours, theirs = Run(source, functools.partial(hussar.jit, strict=False, bigints=True)), Run(source)
        _compare_calls(ours, theirs, calls)
        _compare_states(ours, theirs)
        _compare_survivors(ours, theirs)
        with eager(hot=sys.maxsize):  # the code that the calls have left
            _compare_growth(ours, theirs, calls[0])
        del ours, theirs
