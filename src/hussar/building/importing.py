"""Imports a Python file that the user has named, as its source is now."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module, machinery, util
from pathlib import Path
from types import CodeType, ModuleType


class _Loader(machinery.SourceFileLoader):
    """Ignores bytecode older than its source. Python dates bytecode to the second, and would miss a quick edit."""

    def get_code(self, fullname: str) -> CodeType | None:
        with suppress(OSError):
            if os.stat(util.cache_from_source(self.path)).st_mtime_ns < os.stat(self.path).st_mtime_ns:
                return self.compiled()
        return super().get_code(fullname)

    def compiled(self) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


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


@contextmanager
def _sources_first(folders: list[str]) -> Iterator[None]:
    """Make imports prefer source to an extension of the same name, which an earlier build made."""
    hook = machinery.FileFinder.path_hook(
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
