"""Each generator, with the way to check its cases and to shrink them. The checks are meant to run in a worker."""

import contextlib
import functools
import shutil
from collections.abc import Callable
from typing import NamedTuple
from unittest import mock

from hussar.runtime.dispatch import kernel_table
from hussar.systems import host_system
from hussar.targets import target_named
from support import reduce_classes, reduce_ir, reduce_programs, reduce_python
from support.cases import calls_of, case_text
from support.execute import Trial
from support.execute_classes import check_class_program
from support.execute_programs import check_program
from support.execute_python import check_kernel
from support.lifting import check_interpreted_program, random_interpreted_program
from support.machines import LEVELS, Machine
from support.random_arrays import random_array_kernel
from support.random_boxes import random_box
from support.random_classes import random_class_program
from support.random_ir import random_program
from support.random_loops import random_loop
from support.random_nests import random_nest
from support.random_parallel import check_parallel_loop, random_parallel_loop
from support.random_programs import random_ordinary_program
from support.random_python import random_kernel
from support.reduce import reduce


def native_levels():
    """Those that this CPU runs, from the oldest to the newest."""
    with contextlib.ExitStack() as stack:
        return [level for level in LEVELS if stack.enter_context(contextlib.closing(Machine(level, None))).native]


@functools.cache
def _machine(level):
    return Machine(level, shutil.which)


def check_ir(trial, machine):
    machine.check(trial, optimised=False)
    trial.check_optimised(machine.target)  # this also notices a false `inside`, and an access outside of memory
    machine.check(trial, optimised=True)


def _try_ir(seed, levels):
    text, calls = random_program(seed)
    trial_for = functools.cache(lambda order: Trial(text, "main", calls, order))
    for machine in map(_machine, levels):
        trial = trial_for(machine.target.byte_order)
        if seed % 3:  # the other two ways would double the cost of each program
            machine.check(trial, optimised=True)
        else:
            check_ir(trial, machine)


def _retry_ir(case, level):
    machine = _machine(level)
    check_ir(Trial(case, "main", calls_of(case), machine.target.byte_order), machine)


def check_python(source, calls, level, check=check_kernel):
    with mock.patch.object(
        kernel_table, "host_target", lambda: target_named(level.replace(":", f"-{host_system().name}:"))
    ):
        check(source, calls)


def _try_python(generate, check, seed, levels):
    for level in levels:
        check_python(*generate(seed), level, check)


def _retry_python(check, case, level):
    check_python(case, calls_of(case), level, check)


class Fuzzer(NamedTuple):
    generate: Callable  # a seed's program and calls
    try_seed: Callable
    try_case: Callable  # takes the text of a test file
    stages: tuple
    suffix: str
    admission: Callable | None = None  # for edits that may make a program undefined

    def reduced(self, seed, levels, worker, seconds):
        """The text of a small test file that fails as the seed does, or None if the seed does not fail again."""
        case = self.generate(seed)
        for level in levels:
            if fault := worker.run(self.try_case, case_text(*case, ""), level):
                break
        else:
            return None
        admits = self.admission and self.admission(*case)

        def still_fails(*case):
            if admits and not admits(*case):
                return False
            other = worker.run(self.try_case, case_text(*case, ""), level)
            return other and other.kind == fault.kind

        return case_text(*reduce(case, self.stages, still_fails, seconds), f"{fault.kind}, on {level}")


def _of_python(generate, stages, check=check_kernel, suffix=".kernel", admission=None):
    try_seed, try_case = functools.partial(_try_python, generate, check), functools.partial(_retry_python, check)
    return Fuzzer(generate, try_seed, try_case, stages, suffix, admission)


FUZZERS = {
    "ir": Fuzzer(random_program, _try_ir, _retry_ir, reduce_ir.STAGES, ".hir", reduce_ir.admission),
    "python": _of_python(random_kernel, reduce_python.STAGES),
    "loops": _of_python(random_loop, reduce_python.STAGES),
    "boxes": _of_python(random_box, reduce_python.STAGES),
    "nests": _of_python(random_nest, reduce_python.STAGES),
    "parallel": _of_python(random_parallel_loop, reduce_python.STAGES, check_parallel_loop, ".parallel"),
    "arrays": _of_python(random_array_kernel, reduce_python.ARRAY_STAGES),
    "lifted": _of_python(
        random_interpreted_program,
        reduce_programs.STAGES,
        check_interpreted_program,
        ".lifted",
        reduce_programs.admission,
    ),
    "classes": _of_python(
        random_class_program, reduce_classes.STAGES, check_class_program, ".classes", reduce_classes.admission
    ),
    "programs": _of_python(
        random_ordinary_program, reduce_programs.STAGES, check_program, ".program", reduce_programs.admission
    ),
}
