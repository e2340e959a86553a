"""Imports a Python file that the command line names."""

from __future__ import annotations

import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

from hussar import CompileError
from hussar.cli import CommandError


def import_file(path: Path) -> ModuleType:
    """As a module of its package, if it is in one. What it raises is told in a line."""
    source, parts = path.read_bytes(), [path.stem]
    root = path.resolve().parent
    while (root / "__init__.py").exists() and root != root.parent:
        root, parts = root.parent, [root.name, *parts]
    sys.path.insert(0, str(root))
    loader = SourceFileLoader(".".join(parts), str(path))
    spec = spec_from_loader(loader.name, loader)
    assert spec
    module = module_from_spec(spec)
    sys.modules.setdefault(loader.name, module)
    try:
        exec(loader.source_to_code(source, str(path)), vars(module))
    except CompileError:
        raise
    except SyntaxError as error:
        raise CommandError(f"{error.filename or path}:{error.lineno or 1}: SyntaxError: {error.msg}") from None
    except (Exception, SystemExit) as error:
        lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)]
        place = f"{path}:{lines[-1]}" if lines else path
        raise CommandError(f"{place}: importing it raised {type(error).__name__}: {error}") from None
    return module
