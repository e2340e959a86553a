"""Exceptions out of compiled code, and their tracebacks."""

import gc
import subprocess
import sys
import traceback
import weakref

import numpy as np
import pytest

import hussar


def pick(x, i):
    return 1 + x[i]


def descend(x, depth):
    if depth:
        return 2 * descend(x, depth - 1)
    return pick(x, len(x) + 2)


def depth_of(n):
    return 1 + depth_of(n - 1) if n else 0


def failure(function, *args):
    try:
        function(*args)
    except Exception as error:
        return error
    raise AssertionError("the call did not fail")


def frames(error):
    summary = traceback.extract_tb(error.__traceback__)
    return [(f.filename, f.name, f.lineno, f.end_lineno, f.colno, f.end_colno) for f in summary]


def test_traceback_is_cpythons_on_the_first_call_and_on_later_ones():
    expected, f = failure(descend, np.ones(5), 3), hussar.jit(descend)
    for _ in range(2):
        error = failure(f, np.ones(5), 3)
        assert traceback.format_exception(error) == traceback.format_exception(expected)
        assert frames(error) == frames(expected)


def test_exception_being_handled_becomes_the_context():
    f = hussar.jit(descend)
    try:
        raise KeyError("first")
    except KeyError as first:
        assert failure(f, np.ones(1), 2).__context__ is first
        assert failure(f, np.ones(1), 2).__context__ is first
    assert failure(f, np.ones(1), 2).__context__ is None


def test_failure_keeps_no_argument_alive():
    f, x = hussar.jit(pick), np.ones(3)
    gone = weakref.ref(x)
    assert isinstance(failure(f, x, 3), IndexError)
    del x
    gc.collect()
    assert gone() is None


def test_exception_whose_constructor_fails():
    class Broken(Exception):
        def __init__(self):
            raise KeyError("from the constructor")

    @hussar.jit
    def fail(n):
        if n:
            return fail(n - 1)
        raise Broken

    assert repr(failure(fail, 2)) == "KeyError('from the constructor')"


def test_compile_error_shows_no_frames_of_the_compiler():
    error = failure(hussar.jit(lambda x: x << 0.5), 1)
    assert isinstance(error, hussar.CompileError)
    assert [name for _, name, *_ in frames(error)] == ["failure"]
    assert traceback.format_exception_only(error)[0].startswith("hussar.CompileError: ")


def test_recursion_follows_the_limit():
    f, limit = hussar.jit(depth_of), sys.getrecursionlimit()
    assert f(limit - 10) == limit - 10
    assert isinstance(failure(f, limit + 10), RecursionError)
    sys.setrecursionlimit(limit + 100)
    try:
        assert f(limit + 10) == limit + 10
    finally:
        sys.setrecursionlimit(limit)


RUNAWAY = """
import os, sys, threading

if os.name == "posix" and len(sys.argv) == 1:  # Python notes the limit as it starts
    import resource
    resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    os.execv(sys.executable, [sys.executable, __file__, "again"])

import hussar

@hussar.jit
def depth_of(n):
    return 1 + depth_of(n - 1) if n else 0

def attempt():
    try:
        depth_of(-1)
    except RecursionError:
        print(depth_of(10))

sys.setrecursionlimit(2**31 - 1)
depth_of(1)
smallest = 56 << 10 if sys.version_info >= (3, 14) else 32 << 10
for size in (max(smallest, os.sysconf("SC_THREAD_STACK_MIN") if os.name == "posix" else 64 << 10), 256 << 10, 1 << 20):
    threading.stack_size(size)
    thread = threading.Thread(target=attempt)
    thread.start()
    thread.join()
attempt()
"""


def run_script(text, tmp_path):
    (tmp_path / "script.py").write_text(text)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_runaway_recursion_stops_before_the_stack_ends(tmp_path):
    assert run_script(RUNAWAY, tmp_path).split() == ["10"] * 4


def test_call_that_fails_while_the_interpreter_shuts_down(tmp_path):
    script = """
import hussar

class Last:
    def __del__(self):
        try:
            self.divide(1, 0)
        except ZeroDivisionError:
            print(self.divide(6, 3))

last = Last()
last.divide = hussar.jit(lambda a, b: a // b)
last.divide(1, 1)
"""
    assert run_script(script, tmp_path) == "2\n"


def test_traceback_in_a_notebook(tmp_path, monkeypatch):
    pytest.importorskip("IPython")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    script = """
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance(colors="nocolor")
shell.run_cell("import hussar\\n@hussar.jit\\ndef ratio(a, b):\\n    return a // b", store_history=True)
shell.run_cell("ratio(1, 0)", store_history=True)
"""
    shown = run_script(script, tmp_path)
    assert "----> 4     return a // b" in shown
    assert "dispatcher" not in shown
