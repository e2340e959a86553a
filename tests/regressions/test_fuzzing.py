"""The fuzzer reports a planted fault, outlives a crash or a hang, and writes small files that show the fault."""

import ctypes
import re

import fuzz
import pytest

from hussar.codegen.assemble import assemble
from hussar.ir import ops
from hussar.ir.parser import parse_module
from hussar.ir.types import I64
from hussar.link.memory import LoadedCode
from hussar.opt import pipeline
from hussar.targets import host_target
from support.execute_python import Scalar, View, check_kernel
from support.fuzzers import FUZZERS, native_levels
from support.reduce_ir import has_one_outcome
from support.worker import Worker


def function(*lines):
    return "\n".join(["export function @main(i64) -> (i64) {", "entry(x: i64):", *lines, "}"])


def run_natively(text):
    pages = LoadedCode(assemble(parse_module(text), host_target()))
    ctypes.CFUNCTYPE(None, ctypes.c_int64)(pages.addresses["main"])(0)


def confuse_ops(function, machine):
    """Common enough for any few programs to meet. Addresses are spared, so that the fault is a wrong number."""
    for value in function.values():
        if value.type is not I64:
            value.op = {ops.FSUB: ops.FADD, ops.FMUL: ops.FADD, ops.MUL: ops.ADD, ops.ADD: ops.SUB}.get(
                value.op, value.op
            )
    return True


@pytest.mark.parametrize(("generator", "most_lines"), [("ir", 20), ("python", 7)])
def test_a_planted_fault_is_found_and_shrunk(generator, most_lines, monkeypatch, tmp_path, capsys):
    with monkeypatch.context() as planted:
        planted.setattr(pipeline, "PASSES", (pipeline.FunctionPass("fault", confuse_ops), *pipeline.PASSES))
        assert fuzz.main([generator, "--count=12", "--jobs=2", "--reduce=1", f"--output={tmp_path}"]) == 1
        assert re.search(r": [1-9]\d* agreed, [1-9]\d* failed, in \d+ s\n$", capsys.readouterr().out)
        (case,) = (path.read_text() for path in tmp_path.iterdir())
        with pytest.raises(AssertionError, match="expected"):
            FUZZERS[generator].try_case(case, native_levels()[-1])
    FUZZERS[generator].try_case(case, native_levels()[-1])
    program = [line for line in case.splitlines() if not line.startswith("#")]
    assert len(program) <= most_lines


def test_a_run_without_faults_succeeds(capsys):
    assert fuzz.main(["ir", "--count=2", "--first=7"]) == 0
    assert re.fullmatch(r"ir, seeds 7 to 8, on \S+: 2 agreed, 0 failed, in \d+ s\n", capsys.readouterr().out)


def test_a_crash_and_a_hang_of_compiled_code_are_answers():
    with Worker(seconds=2) as worker:
        assert worker.run(run_natively, function("y: i64 = load x {array}", "return y")).kind == "crash"
        assert worker.run(run_natively, function("jump again", "again:", "jump again")).kind == "hang"
        assert worker.run(run_natively, function("return x")) is None


def read_beside(view, offset):
    array = view.make()
    ctypes.string_at(array.ctypes.data + offset, 1)


@pytest.mark.parametrize(("at_end", "inside", "outside"), [(False, 0, -1), (True, 5, 6)])
def test_arrays_lie_against_guard_pages(at_end, inside, outside):
    view = View("int16", (3,), (1,), 0, at_end, 0, [1])
    with Worker(seconds=60) as worker:
        assert worker.run(read_beside, view, inside) is None
        assert worker.run(read_beside, view, outside).kind == "crash"


def test_a_write_between_the_elements_is_noticed(monkeypatch):
    def stray(kernel, parallel):
        return lambda a, k: ctypes.memset(a.ctypes.data + 1, k, 1) and None

    monkeypatch.setattr("hussar.jit", stray)
    with pytest.raises(AssertionError, match="outside of the arrays"):
        check_kernel("def kernel(a, k): pass", [[View("int8", (3,), (2,), 0, True, 0, [1]), Scalar("int", 0)]])


@pytest.mark.parametrize(
    "lines",
    [
        ("y: i64 = ftosi 1e300", "return y"),
        ("y: i64 = to_bits nan", "return y"),
        ("jump again", "again:", "jump again"),
    ],
)
def test_the_reducer_refuses_a_program_without_one_right_outcome(lines):
    assert has_one_outcome(function("y: i64 = ftosi 1e18", "z: i64 = to_bits inf", "return y"), [[0]], 100)
    assert not has_one_outcome(function(*lines), [[0]], 100)
