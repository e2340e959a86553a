"""Imports a Python file that the user has named, as its source is now."""

from __future__ import annotations

import ast
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module, machinery, util
from pathlib import Path
from types import CodeType, ModuleType

from hussar.building.stamps import is_built


class _Loader(machinery.SourceFileLoader):
    """Ignores bytecode older than its source. Python dates bytecode to the second, and would miss a quick edit."""

    def get_code(self, fullname: str) -> CodeType | None:
        with suppress(OSError):
            if os.stat(util.cache_from_source(self.path)).st_mtime_ns < os.stat(self.path).st_mtime_ns:
                return self.compiled()
        return super().get_code(fullname)

    def compiled(self) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder(machinery.FileFinder):
    """Passes over a portable module for the source beside it."""

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> machinery.ModuleSpec | None:
        source = os.path.join(self.path, fullname.rpartition(".")[2])
        if os.path.isfile(f"{source}.py") and is_built(Path(source, "__init__.py")):
            return util.spec_from_file_location(fullname, f"{source}.py", loader=_Loader(fullname, f"{source}.py"))
        return super().find_spec(fullname, target)


def import_file(path: Path) -> ModuleType:
    """Import a file, as a module of its package if it is in one."""
    whole = Path(os.path.abspath(path))
    root, parts = whole.parent, [whole.stem]
    while (root / "__init__.py").is_file() and root.name and "." not in root.name:
        root, parts = root.parent, [root.name, *parts]
    name = ".".join(parts).removesuffix(".__init__")
    is_taken = name in sys.stdlib_module_names  # and Hussar may need Python's own
    with _sources_first([*sys.path, str(root)] if is_taken else [str(root), *sys.path]):
        if package := name.rpartition(".")[0]:
            import_module(package)
        other = sys.modules.get(name)
        if package and other and getattr(other, "__file__", None) == str(whole):
            return other
        spec = util.spec_from_file_location(name, whole, loader=(loader := _Loader(name, str(path))))
        assert spec
        module = util.module_from_spec(spec)
        if not is_taken:
            sys.modules.setdefault(name, module)
        exec(loader.compiled(), vars(module))
        return module


def imported_by(module: ModuleType, counts: Callable[[str], bool]) -> list[str]:
    """List the files that a module's statements have imported, and so on, as far as each `counts`.

    A package's `__init__.py` is among them only if a statement takes something other than a module from it.
    """
    found = {module.__file__ or "": module}
    for importer in (pending := [module]):
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(Path(importer.__file__ or "").read_bytes())
        for name in [name for node in ast.walk(tree) for name in _modules_named(node, importer.__package__)]:
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or ""
            if file.endswith(".py") and file not in found and counts(file):
                pending.append(found.setdefault(file, sys.modules[name]))
    return list(found)


def _modules_named(node: ast.AST, package: str | None) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        with suppress(ImportError):  # from a statement that has not run
            home = util.resolve_name("." * node.level + (node.module or ""), package)
            return [f"{home}.{each.name}" if f"{home}.{each.name}" in sys.modules else home for each in node.names]
    return []


@contextmanager
def _sources_first(folders: list[str]) -> Iterator[None]:
    """Make imports prefer source to a module of the same name that an earlier build made."""
    hook = _Finder.path_hook(
        (_Loader, machinery.SOURCE_SUFFIXES),
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
    before = sys.path_hooks, sys.path_importer_cache, sys.path
    sys.path_hooks, sys.path_importer_cache, sys.path = [hook, *sys.path_hooks], {}, folders
    try:
        yield
    finally:
        sys.path_hooks, sys.path_importer_cache, sys.path = before
