import ctypes
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import numpy as np
import pytest

import hussar
from hussar.cli import main as command
from hussar.driver.cache import store

PROGRAM = """
import collections, enum
K, TABLE = 2, np.arange(3.0)
Point = collections.namedtuple("Point", "x y")
Colour = enum.Enum("Colour", {"RED": 1})

class Odd(ValueError):
    pass

def helper(x, by=1):
    return x * by + K

@hussar.jit(cache=True)
def f(x, scale=1.5):
    if x < 0:
        raise Odd("negative")
    return helper(x) * scale, TABLE[1], Point(x, 1)[:], Colour.RED.value, f"{x}", np.ones(x).sum()
"""
SCRIPT = """
import sys, numpy as np, hussar, hussar.numba as numba

@hussar.jit(cache=True)
def f(x):
    return np.cumsum(x) + len(x)

@numba.njit("i8(i8)", cache=True)
def g(n):
    return g(n - 1) + n if n else 0

assert f(np.ones(2)).tolist() == [3, 4] and g(4) == 10
print(*[name for name in ("frontend.site", "opt", "codegen.assemble") if f"hussar.{name}" in sys.modules])
"""
SIMPLE = "f = hussar.jit(lambda x: x + K, cache=True)\nK = {}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HUSSAR_CACHE_DIR", str(tmp_path / "kept é"))
    return tmp_path / "kept é" / "code"


def start(tmp_path, before="", **options):
    if not (path := tmp_path / "script.py").exists():
        path.write_text(SCRIPT)
    code = f"{before}\nimport runpy\nrunpy.run_path({str(path)!r})"
    return subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, **options)


def output(process):
    text = process.communicate()[0]
    assert process.returncode == 0
    return text.strip()


def test_concurrent_writers_leave_what_a_process_runs_without_the_compiler(tmp_path):
    assert "".join(map(output, [start(tmp_path), start(tmp_path)]))
    assert output(start(tmp_path)) == ""


def test_a_hit_names_the_objects_of_this_run(cell, compilations):
    cell(PROGRAM).f(2)
    main = cell(PROGRAM)
    main.TABLE[1] = 9
    assert main.f(2) == main.f.py_func(2)
    with pytest.raises(main.Odd, match="negative") as caught:
        main.f(-1)
    assert "raise Odd" in str(caught.traceback[-1].statement)
    assert compilations == ["f"]
    main.K = 5
    assert main.f(2) == main.f.py_func(2)


def test_it_is_never_stale(cell):
    edits = [
        ("", ""),
        ("= 2,", "= 3,"),
        ("3.0", "3"),
        ("by=1", "by=2"),
        ("+ K", "- K"),
        ("1.5", "2.5"),
        (": 1}", ": 4}"),
    ]
    for edit in [*edits, ("K, T", "len, K, T = 0, 2, 0\nint, str = 0, 0\nK, T"), ("np.arange(3.0)", "(4, 5)")]:
        main = cell(PROGRAM.replace(*edit).replace(', f"{x}", np.ones(x).sum()', ""))
        assert repr(main.f(2)) == repr(main.f.py_func(2)), edit


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("class B:\n    p = property(lambda self: N)\nclass E(B, enum.Enum):\n    A = 1", "E.A.p"),
        ("E = enum.Enum('E', 'A')\nE.A._hidden = N", "E.A._hidden"),
        ("class B:\n    _missing_ = classmethod(lambda c, _: c(N))\nE = enum.Enum('E', 'A B', type=B)", "E(9).value"),
        ("P = collections.namedtuple('P', 'x', defaults=[N])", "P().x"),
        ("class C(abc.ABC): pass\nC.register((int, float)[N - 1])", "1 if isinstance(x, C) else 2"),
        ("wave.P = P = collections.namedtuple('P', ('a b', 'b a')[N - 1], module='wave')", "P(1, 2).a"),
    ],
)
def test_what_a_class_says_is_never_stale(cell, monkeypatch, tmp_path, text, expression):
    monkeypatch.setitem(sys.modules, "wave", own := ModuleType("wave"))  # which is not Python's
    own.__file__ = str(tmp_path / "wave.py")
    program = f"import abc, collections, enum, wave\n{text}\nf = hussar.jit(lambda x: {expression}, cache=True)"
    assert [cell(program.replace("N", n)).f(0) for n in "12"] == [1, 2]


def test_the_defaults_of_a_function_that_the_library_calls_are_in_the_key(cell):
    text = "def key(x, sign={}): return sign * x\nf = hussar.jit(lambda: max([1, 2], key=key), cache=True)"
    assert [cell(text.format(sign)).f() for sign in ("+1", "-1")] == [2, 1]


def test_options_and_the_cpu_are_in_the_key(cell, compilations, monkeypatch):
    main = cell("def f(x): return x + x")
    assert hussar.jit(main.f, cache=True)(np.uint8(100)) == 200
    assert type(main.numba.njit(main.f, cache=True)(np.uint8(100))) is int
    hussar.jit(main.f, cache=True, fastmath=True)(np.uint8(100))
    hussar.jit(main.f, cache=True)(np.uint8(100))
    assert len(compilations) == 3
    monkeypatch.setattr(store, "host_cpu", lambda: ("another", frozenset()))
    monkeypatch.setattr(store, "_setting", store._setting.__wrapped__)
    hussar.jit(main.f, cache=True)(np.uint8(100))
    assert len(compilations) == 4


def test_numba_keys_on_frozen_arrays_and_on_overloads(cell, compilations, monkeypatch):
    overloads = {}
    for module in ("handlers", "overloads", "extending", "policy"):  # each has imported the table
        monkeypatch.setattr(f"hussar.numba.{module}.OVERLOADS", overloads)
    text = "def stub(): return 0\nf = numba.njit(lambda: A[1] + stub(), cache=True)\nA = np.arange(2) * {}\n"
    assert [cell(text.format(n)).f() for n in (1, 2, 1)] == [1, 2, 1]
    assert len(compilations) == 2
    for n in (10, 20):
        assert cell(text.format(1) + f"numba.extending.overload(stub)(lambda: lambda: {n})").f() == n + 1


def test_ufuncs(cell, compilations):
    text = """
        K = {}
        declared = hussar.vectorize(["f8(f8)"], cache=True)(lambda x: x * K)
        lazy = numba.vectorize(cache=True)(lambda x: x * K)
        @hussar.guvectorize("(f8[:], f8[:])", "(n)->()", cache=True)
        def total(x, out):
            out[0] = x[0] * K
        f = hussar.jit(lambda x: declared(x), cache=True)
        """
    counts = []
    for k in (2, 2, 3):
        main = cell(text.format(k))
        assert [main.declared(1.0), main.lazy(1), main.total([1.0]), main.f(1.0)] == [k] * 4
        counts.append(len(compilations))
    assert 0 < counts[0] == counts[1] < counts[2]


def test_what_the_library_names_is_kept_too(cell, compilations):
    text = """
        import random
        RNG, RECORD = np.random.default_rng(1), np.dtype([("a", "f8")])
        @hussar.jit(cache=True, parallel=True)
        def f(x, words, records):
            total = 0.0
            for i in hussar.prange(len(x)):
                total += x[i]
            np.random.seed(1)
            random.seed(1)
            words.append("b".upper())
            return total, np.median(x), RNG.random(), np.random.rand(), random.random(), records[0]["a"], words
        """
    for plain in (False, True, False):
        main = cell(text)
        result = (main.f.py_func if plain else main.f)(np.arange(4.0), ["a"], np.ones(1, main.RECORD))
        assert result == (
            6,
            1.5,
            np.random.default_rng(1).random(),
            0.417022004702574,
            0.13436424411240122,
            1,
            ["a", "B"],
        )
    assert compilations.count("f") == 1


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:30] + data[:29:-1]])
def test_damage_costs_one_compilation(cell, compilations, folder, damage):
    cell(SIMPLE.format(1)).f(1)
    for path in folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert [cell(SIMPLE.format(1)).f(1) for _ in range(2)] == [2, 2]
    assert len(compilations) == 2


def test_the_least_recently_used_goes_first(cell, compilations, folder, monkeypatch):
    monkeypatch.setenv("HUSSAR_CACHE_MB", "0.04")
    for k in range(1, 14):
        assert (cell(SIMPLE.format(0)).f(1), cell(SIMPLE.format(k)).f(1)) == (1, k + 1)
        for path in folder.iterdir():  # as the clock of files is coarse
            os.utime(path, (0, path.stat().st_mtime - 1))
        assert 4096 * len(os.listdir(folder)) <= 0.04 * 2**20
    assert len(compilations) == 14
    cell(SIMPLE.format(1)).f(1)
    assert len(compilations) == 15
    monkeypatch.setenv("HUSSAR_CACHE_MB", "much")
    with pytest.raises(hussar.CompileError, match="HUSSAR_CACHE_MB must be a number of megabytes, not 'much'"):
        cell(SIMPLE.format(1)).f(1)


@pytest.mark.linux
def test_only_a_private_folder_is_used_and_the_command_clears_it(cell, compilations, folder, capsys):
    cell(SIMPLE.format(1)).f(1)
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}
    folder.chmod(0o777)
    assert (cell(SIMPLE.format(1)).f(1), len(compilations)) == (2, 2)
    assert command(["cache"]) == 0
    shown = capsys.readouterr().out
    assert f"{folder}: {len(os.listdir(folder))} files" in shown
    assert "not used" in shown
    (folder / "notes.txt").touch()
    assert command(["cache", "clear"]) == 0
    assert os.listdir(folder) == ["notes.txt"]


def test_a_folder_that_cannot_be_made(cell, folder):
    folder.parent.touch()
    assert cell(SIMPLE.format(1)).f(1) == 2


def obey_permissions():
    """Also as root. A capability belongs to one thread, and any may give its own up."""
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    sets[0] &= ~(1 << 1)  # CAP_DAC_OVERRIDE, in the effective set
    assert libc.capset(header, sets) == 0


@pytest.mark.linux
def test_a_read_only_folder_is_read_and_costs_only_compilations(cell, compilations, folder):
    cell(SIMPLE.format(1)).f(1)
    kept, functions = sorted(os.listdir(folder)), [cell(SIMPLE.format(k)).f for k in (1, 2, 2)]
    folder.chmod(0o500)
    try:
        with ThreadPoolExecutor(1, initializer=obey_permissions) as thread:
            assert isinstance(thread.submit((folder / "probe").touch).exception(), PermissionError)
            assert [thread.submit(f, 1).result() for f in functions] == [2, 3, 3]
    finally:
        folder.chmod(0o700)
    assert (len(compilations), sorted(os.listdir(folder))) == (3, kept)


@pytest.mark.linux
@pytest.mark.everywhere
def test_a_full_disk_and_a_killed_writer(tmp_path, folder):
    full = (
        "import resource, signal, sys; sys.dont_write_bytecode = 1; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))"
    )
    assert output(start(tmp_path, full))
    assert os.listdir(folder) == []
    with start(tmp_path, f"{full}; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)", cwd=tmp_path) as killed:
        assert killed.wait() == -signal.SIGXFSZ
    assert [path.suffix for path in folder.iterdir()] == [".tmp"]
    assert output(start(tmp_path))
    assert output(start(tmp_path)) == ""


def test_generators(cell):
    for k in (1, 1, 2):
        assert list(cell(f"K = {k}\n@hussar.jit(cache=True)\ndef f():\n    yield K").f()) == [k]
