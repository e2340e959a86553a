"""Say what the compiler does to a function, by source line.

The file is imported. The argument types come from --args or --signature, or else from the function's declared
signatures and the calls that the import makes.
"""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path
from traceback import walk_tb
from types import FunctionType, ModuleType
from typing import Any

from hussar import CompileError, jit
from hussar.building.importing import import_file
from hussar.cli import MISUSED, CommandError
from hussar.link.files import write_whole
from hussar.runtime.dispatch.dispatcher import Dispatcher, decorate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("function", metavar="FILE.py:FUNCTION")
    types = parser.add_mutually_exclusive_group()
    types.add_argument("-a", "--args", help='arguments as in a call, such as "2.0, np.ones(9)"; nothing is called')
    types.add_argument("-s", "--signature", help='argument types, such as "(float64, float64[::1])"')
    parser.add_argument("--target", help='another CPU, such as "arm64" or "s390x:z13"')
    parser.add_argument("--times", action="store_true", help="add the time that each pass takes")
    parser.add_argument("--html", metavar="PAGE", type=Path, help="write a page with each pass and the assembly")


def run(options: argparse.Namespace) -> int:
    file, _, name = options.function.rpartition(":")
    if not file or not name:
        raise CommandError(f"expected FILE.py:FUNCTION, not {options.function!r}", MISUSED)
    with redirect_stdout(sys.stderr):
        module = _imported(Path(file))
    function = _function(module, file, name)
    try:
        if options.args is not None:
            function = _compiled_for(function, options.args, vars(module))
        if options.signature is None and options.args is None and not function.signatures:
            raise CommandError(f"the argument types of {name}() are not known: give --args or --signature", MISUSED)
        explanation = function.explain(options.signature, target=options.target, times=options.times)
    except (TypeError, ValueError, OverflowError) as error:
        raise error if isinstance(error, CompileError) else CommandError(error, MISUSED) from None
    if options.html:
        write_whole(options.html, explanation.html().encode())
    else:
        print(explanation)
    return 0


def _imported(path: Path) -> ModuleType:
    """Import the file, and report any exception that it raises in one line."""
    path.open("rb").close()  # an error here is not the import's
    try:
        return import_file(path)
    except (CompileError, KeyboardInterrupt):
        raise
    except SyntaxError as error:
        raise CommandError(f"{error.filename or path}:{error.lineno or 1}: SyntaxError: {error.msg}") from None
    except BaseException as error:
        lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)]
        place = f"{path}:{lines[-1]}" if lines else path
        raise CommandError(f"{place}: importing it raised {type(error).__name__}: {error}") from None


def _function(module: object, file: str, name: str) -> Dispatcher[Any, Any]:
    found = module
    for part in name.split("."):
        found = getattr(found, part, None)
    if isinstance(found, Dispatcher):
        return found
    if isinstance(found, FunctionType):
        return jit(found)
    if found is not None:
        raise CommandError(f"{name} in {file} is neither a plain function nor one under @hussar.jit", MISUSED)
    known = ", ".join(key for key, each in vars(module).items() if isinstance(each, Dispatcher))
    raise CommandError(f"{file} has no function {name}{f'; its compiled ones are {known}' if known else ''}", MISUSED)


def _compiled_for(function: Dispatcher[Any, Any], text: str, names: dict[str, Any]) -> Dispatcher[Any, Any]:
    """Compile a fresh copy of the function, so that what the file itself has compiled is left out."""
    import numpy as np

    try:
        args, keywords = eval(f"(lambda *args, **keywords: (args, keywords))({text}\n)", {"np": np} | names)
    except (Exception, SystemExit) as error:
        problem = error.msg if isinstance(error, SyntaxError) else error
        raise CommandError(f"cannot evaluate --args: {type(error).__name__}: {problem}", MISUSED) from None
    twin = decorate(function, function.options, list(function.declared) if function.closed else None, type(function))
    twin._kernel_table().prepare(twin, args, keywords)
    return twin
