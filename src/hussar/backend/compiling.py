"""Takes the functions and data of a module to code, and refuses what only Python's runtime could run."""

from __future__ import annotations

from hussar.backend.types import BuildError
from hussar.codegen import code
from hussar.codegen.assemble import assemble
from hussar.codegen.lower import NoInstruction
from hussar.codegen.target import Target
from hussar.ir import ops
from hussar.ir.c_types import MAX_BYTES, Prototype
from hussar.ir.data import Data, Unit
from hussar.ir.function import Function, Position
from hussar.ir.parser import ParseError, parse_unit
from hussar.ir.types import BOOL
from hussar.ir.verify import VerifyError, verify_module
from hussar.opt.pipeline import optimise

ALIGNMENT = 16  # of data


def read(text: str, file: str | None) -> Unit:
    """Parse and verify IR text. If it comes from a file, the line tables point there."""
    try:
        unit = parse_unit(text, file or "<module>", locate=file is not None)
        verify_module(unit.functions)
    except ParseError as error:
        raise BuildError(str(error)) from None
    except VerifyError as error:
        raise _fault(str(error), error.position, file) from None
    for name in (*unit.functions, *unit.data):
        check_name(name)
    for function in unit.functions.values():
        if function.signature.fallible:
            problem = (
                f"@{function.name} is fallible, which needs Python to report its errors: use branch for each check"
            )
            raise _fault(problem, next(function.values()).position, file)
        for value in function.values():
            if value.op is ops.CALL and value.aux.name in unit.data:
                raise _fault(f"@{value.aux.name} is data, and cannot be called", value.position, file)
    return unit


def check_name(name: object) -> None:
    if not (isinstance(name, str) and name and name.isprintable()):
        raise BuildError(f"a name must be printable text, not {name!r}")


def compiled(unit: Unit, target: Target, for_file: bool) -> code.Code:
    """Optimise and assemble the unit, which is used up."""
    named = {name for data in unit.data.values() for _, name in data.addresses()}
    kept = [function for name, function in unit.functions.items() if name in named and not function.exported]
    for function in kept:  # the optimiser sees no data, and drops what it thinks unused
        function.exported = True
    optimise(unit.functions, target)
    for function in kept:
        function.exported = False
    for function in unit.functions.values():
        _take_bools_from_c(function)
        if sum(value.aux for value in function.values() if value.op is ops.SLOT) > MAX_BYTES:
            raise BuildError(f"the slots of @{function.name} take more than {MAX_BYTES} bytes")
    try:
        made = assemble(unit.functions, target, for_file=for_file)
    except NoInstruction as error:
        raise BuildError(str(error)) from None
    return made._replace(data={name: _laid_out(data, target) for name, data in unit.data.items()})


def _take_bools_from_c(function: Function) -> None:
    """Give a function with bool parameters a C prototype, as C defines only the low byte of a bool."""
    params, results, _, prototype = signature = function.signature
    if BOOL in params and not prototype and len(results) < 2 and all(type.lanes == 1 for type in params + results):
        function.signature = signature._replace(prototype=Prototype(params, results[0] if results else None))


def _laid_out(data: Data, target: Target) -> code.Data:
    addresses = tuple([(offset, name, 0) for offset, name in data.addresses()])
    content, size = data.content(target.byte_order), data.layout()[1]
    return code.Data(content, size, ALIGNMENT, data.writable, data.exported, addresses)


def _fault(problem: str, position: Position | None, file: str | None) -> BuildError:
    place = f"{position.file}:{position.line}" if position else file
    return BuildError(f"{place}: {problem}" if place else problem)
