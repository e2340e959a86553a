"""The check of ordinary programs notices each kind of difference, and the reducer shrinks a program that has one."""

import ctypes
import linecache
import re

import fuzz
import pytest

import hussar
from hussar.driver import symbols
from hussar.opt import pipeline
from hussar.support.symbol_names import SHARED
from support import execute_programs
from support.execute_programs import Literal, check_program, kernel_of
from support.fuzzers import FUZZERS, native_levels
from support.random_programs import random_ordinary_program

CALL = [Literal("[1]"), Literal("{1: [2]}")]


def source_of(body):
    return f"def kernel(a, d):\n    {body}\n"


def compile_as(monkeypatch, change):
    """Makes `hussar.jit` give a plain function, from the text that `change` makes of the program's."""

    def jit(function):
        wrong = kernel_of(change("".join(linecache.getlines(function.__code__.co_filename))), "<wrong>")
        wrong.py_func = function
        return wrong

    monkeypatch.setattr("hussar.jit", jit)
    monkeypatch.setattr(execute_programs, "_idle", lambda count: lambda *args: None)


@pytest.mark.parametrize(
    ("right", "wrong", "aspect"),
    [
        ("return [(1, 'a')]", "return [(True, 'a')]", "the result"),
        ("return {1: 2}", "return {1: np.int64(2)}", "the result"),
        ("return {1: 0, 2: 0}", "return {2: 0, 1: 0}", "the result"),
        ("return set([0, 8])", "return set([8, 0])", "the result"),
        ("return [[1]] * 2", "return [[1], [1]]", "the result"),
        ("return a", "return a[:]", "the arguments"),
        ("a.append(2)", "pass", "the arguments"),
        ("d[1] += [3]", "d[1] = d[1] + [3]", "the objects passed in"),
        ("d.pop(1).append(3)", "d.pop(1)", "the objects passed in"),
        ("raise KeyError(1)", "raise IndexError(1)", "the result"),
        ("raise ValueError(1)", "raise ValueError('1')", "the exception's args"),
        ("d[5]", "raise KeyError", "the exception's args"),
        ("print(a)", "pass", "what was printed"),
        ("random.random()", "pass", "the next draws"),
    ],
)
def test_a_difference_is_noticed(right, wrong, aspect, monkeypatch):
    compile_as(monkeypatch, lambda source: source.replace(right, wrong))
    check_program(source_of("return d, [a]"), [CALL])
    with pytest.raises(AssertionError, match=f"call 0, {aspect}: got"):
        check_program(source_of(right), [CALL])


def test_a_reference_that_is_never_released_is_noticed(monkeypatch):
    source = source_of("return len([[x] for x in a])")
    check_program(source, [CALL])
    plain, release = symbols.address_of, f"{SHARED}heap.release"
    nothing = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)(lambda arena, owner: 0)
    address = ctypes.cast(nothing, ctypes.c_void_p).value
    monkeypatch.setattr(symbols, "address_of", lambda name: address if name == release else plain(name))
    with pytest.raises(AssertionError, match="references left"):
        check_program(source, [CALL])


def test_a_seed_decides_the_program():
    assert random_ordinary_program(3) == random_ordinary_program(3) != random_ordinary_program(4)


def test_a_wrong_program_is_found_and_shrunk(monkeypatch, tmp_path, capsys):
    compile_as(monkeypatch, lambda source: source.replace("log.append(number)", "pass"))
    assert fuzz.main(["programs", "--count=12", "--jobs=1", "--reduce=1", f"--output={tmp_path}"]) == 1
    assert re.search(r": [1-9]\d* agreed, [1-9]\d* failed, in \d+ s\n$", capsys.readouterr().out)
    (case,) = (path.read_text(encoding="utf-8") for path in tmp_path.iterdir())
    with pytest.raises(AssertionError, match="expected"):
        FUZZERS["programs"].try_case(case, native_levels()[-1])
    assert len(case.splitlines()) <= 12


def test_a_refusal_is_counted_apart_and_a_fault_of_the_compiler_fails(monkeypatch, capsys):
    def refusing(function):
        def refuse(*args):
            raise hussar.CompileError("not today")

        refuse.py_func = function
        return refuse

    with monkeypatch.context() as planted:
        planted.setattr("hussar.jit", refusing)
        assert fuzz.main(["programs", "--count=2", "--jobs=1"]) == 0
        assert re.match(
            r"2 refused, such as seed 0: not today\n.*: 0 agreed, 2 refused, 0 failed", capsys.readouterr().out
        )
    monkeypatch.setattr(pipeline, "PASSES", (pipeline.FunctionPass("fault", lambda function, machine: 1 / 0),))
    assert fuzz.main(["programs", "--count=1", "--first=1", "--jobs=1", "--reduce=0"]) == 1
    assert "a fault in Hussar" in capsys.readouterr().out
