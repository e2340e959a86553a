"""The whole compiler: from a Python function and its argument types to optimised IR, and on to code in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import FunctionType

from hussar.codegen.code import EXIT_CONTEXT, Code
from hussar.driver.backends import Backend
from hussar.driver.native import Absolute, Kernel, Native, link
from hussar.frontend.options import Options
from hussar.frontend.program import Program
from hussar.frontend.translate import translate
from hussar.ir.function import Signature, Watcher
from hussar.opt.polls import Polling
from hussar.support.error_templates import ALREADY_SET, Departure
from hussar.support.reporter import Reporter
from hussar.support.symbol_names import LEVEL_BYTES, THREADS
from hussar.types.core import Type

_INTERRUPTED = "interrupted"
_LEAST_FRAME = 16  # bytes: a return address, aligned


def optimised(
    function: FunctionType,
    types: Sequence[Type],
    options: Options,
    backend: Backend,
    library: bool = False,
    result: Type | None = None,
    polls: bool = True,
    watcher: Watcher | None = None,
) -> Program:
    """Translate the function for these argument types, and optimise it. A `library` routine is never polled."""
    program = translate(function, types, options, library, result, watcher)
    polling = None
    if polls and not library:
        program.reasons[_INTERRUPTED] = ALREADY_SET
        polling = Polling(THREADS, _INTERRUPTED)
    backend.optimise(program.module, polling)
    return program


def load_kernel(program: Program, backend: Backend, callees: Mapping[str, Native] = {}) -> Kernel:
    """Compile the program, and link it into this process. `callees` are other code that it names."""
    signature = program.module[program.entry].signature
    code = backend.compile(program.module)
    links = {**program.objects, **callees, EXIT_CONTEXT: Reporter(code.exits, program.reasons)}
    links[LEVEL_BYTES] = Absolute(level_bytes(program, code))
    return kernel_of(program, signature, code, link(code, program.entry, links))


def level_bytes(program: Program, code: Code) -> int:
    """Bound the stack of one level of recursion. Between two calls that spend from the budget, no function recurs."""
    return max(sum(code.stack_bytes.values()), _LEAST_FRAME) if program.recursive else 0


def kernel_of(program: Program, signature: Signature, code: Code, native: Native) -> Kernel:
    return Kernel(
        native,
        signature,
        program.result,
        level_bytes(program, code),
        program.takes_arena,
        program.allocates,
        program.parameters,
        program.nogil,
        any(issubclass(program.reasons[each.reason].kind, Departure) for each in code.exits if each.reason),
    )
