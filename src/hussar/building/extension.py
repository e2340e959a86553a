"""From an imported Python module to the bytes of an extension module.

The file has the code that the JIT would make, a table of words through which that reaches all else, and a cargo: the
Python objects that the code names, and the files of Hussar's source that those need. On import, `startup` runs
`support.built.importer`, which has `support.built.loader` unpack the objects and fill the table.
"""

from __future__ import annotations

import pickle
from pathlib import Path
from types import ModuleType
from typing import Any

from hussar.building.carrying import carried, is_portable
from hussar.building.entries import add_function
from hussar.building.image import Image
from hussar.building.pickling import C_FUNCTION, PROTOCOL, Pickler
from hussar.building.startup import HEADER_BYTES, TABLE, startup_code
from hussar.errors import CompileError, Excerpt
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.link.elf.dynamic import linked
from hussar.runtime.ufuncs.base import Ufunc
from hussar.support.built.importer import LOADER
from hussar.support.symbol_names import MEASURED
from hussar.types import object_layout
from hussar.types.callables import Jitted

_EXAMPLE = '@hussar.jit("float64(float64[:], int64)")'


def extension_module(module: ModuleType, cpu: str) -> tuple[bytes, list[str]]:
    """Return the bytes of the extension module, and the names of its functions."""
    if object.__basicsize__ != HEADER_BYTES:
        raise CompileError("a free-threaded Python cannot build modules", "Run `hussar build` with a usual one.")
    functions = _functions_of(module)
    image = Image(cpu, Path(module.__file__ or "").parent)
    members: dict[str, object] = {"__doc__": module.__doc__}
    elsewhere = ELSEWHERE.set(image.target.byte_order)
    try:
        # So that the loader tests the whole layout of objects.
        image.name_symbol(f"{MEASURED}{object_layout.__name__}.TUPLE_ITEMS")
        built: dict[int, object] = {}
        for name, jitted in functions.items():
            if id(jitted) not in built:
                built[id(jitted)] = _add_checked(image, name, jitted, module)
            members[name] = built[id(jitted)]
    finally:
        ELSEWHERE.reset(elsewhere)

    pickler = Pickler(module)
    pickler.dump(image.plan)
    pickler.dump(members | {name: value for name, value in vars(module).items() if id(value) in pickler.copied})
    sources = carried([LOADER, *pickler.needs, *_measured_modules(image)])
    cargo = pickle.dumps((sources, len(image.pieces), pickler.stream.getvalue()), PROTOCOL)
    pieces = {f"piece.{number}": symbol for number, symbol in enumerate(image.pieces)}
    startup = startup_code(module.__name__.rpartition(".")[2], cargo, list(pieces), image.target)
    image.contents.add(startup, pieces | {TABLE: image.contents.zeros.start})
    return linked(image.contents, ()), list(functions)


def _functions_of(module: ModuleType) -> dict[str, Jitted]:
    for name, value in vars(module).items():
        is_cfunc = isinstance(value, C_FUNCTION) and hasattr(value, "py_func")
        if (is_cfunc or (isinstance(value, Ufunc) and value._declared)) and not name.startswith("_"):
            problem = f"{name} is a {'cfunc' if is_cfunc else 'ufunc'}, and a built module cannot offer one"
            raise CompileError(problem, "To leave it out, start its name with an underscore.", _place_of(value.py_func))
    functions = {name: value for name, value in vars(module).items() if isinstance(value, Jitted) and value.declared}
    if not functions:
        raise CompileError("no function has a signature", f"Give one to each that is to be built, as in {_EXAMPLE}.")
    return functions


def _add_checked(image: Image, name: str, jitted: Jitted, module: ModuleType) -> object:
    """Add a function, and test that the objects which it names can be stored, so that a refusal can name it."""
    before = set(image.plan.objects)
    try:
        member = add_function(image, name, jitted)
        pickler = Pickler(module)
        try:
            pickler.dump([member, [held for place, held in image.plan.objects.items() if place not in before]])
        except (pickle.PicklingError, TypeError, ValueError, AttributeError) as error:
            raise CompileError(f"this function names an object that cannot be stored: {error}") from None
        if not all(map(is_portable, pickler.needs)):
            raise CompileError("this function calls Python that needs the compiler, which a built module lacks")
    except CompileError as error:
        raise CompileError(error.problem, error.advice, error.excerpts or _place_of(jitted.py_func)) from None
    return member


def _place_of(function: Any) -> tuple[Excerpt]:
    code = function.__code__
    return (Excerpt.at_start_of(code),)


def _measured_modules(image: Image) -> list[str]:
    paths = [symbol.removeprefix(MEASURED) for symbol in image.plan.symbols.values() if symbol.startswith(MEASURED)]
    return [path.rpartition(".")[0] for path in paths]
