"""A module is compiled from its text, so what `text` shows is all that there is to it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from hussar import targets
from hussar.backend.compiling import check_name, compiled, read
from hussar.backend.functions import Function
from hussar.backend.loading import Loaded
from hussar.backend.operands import Symbol
from hussar.backend.types import BuildError, Constant, Signature, byte_count, expect
from hussar.codegen.target import Target
from hussar.ir import data as ir
from hussar.ir.domain import normalise
from hussar.ir.printer import format_unit
from hussar.link.files import write_whole
from hussar.link.symbols import LinkError
from hussar.systems import UnsupportedTarget

Kind = Literal["executable", "shared", "object"]
KINDS: tuple[Kind, ...] = ("executable", "shared", "object")


class Module:
    """A collection of functions and data, for any target."""

    def __init__(self) -> None:
        self._functions: list[Function] = []
        self._data: dict[str, ir.Data] = {}
        self._names: set[str] = set()
        self._source: tuple[str, str] | None = None

    @staticmethod
    def parse(text: str, file: str = "<text>") -> Module:
        """Read a module from IR text. Nothing can be added to it. Errors and line tables name the `file`."""
        module = Module()
        module._source = expect(text, str, "the text"), expect(file, str, "the file's name")
        read(*module._source)
        return module

    def function(self, name: str, signature: Signature, *, export: bool = False) -> Function:
        """Add a function. It can be called at once, and the bodies of functions may be built in any order."""
        if expect(signature, Signature, "the signature").variadic:
            raise BuildError("a variadic function can be called, but not defined")
        self._functions.append(Function(self._claim(name), signature, bool(export), self))
        return self._functions[-1]

    def external(self, name: str, signature: Signature | None = None) -> Symbol:
        """Declare a function that something else defines, or data if there is no signature."""
        if signature is not None:
            expect(signature, Signature, "the signature")
        return Symbol(self._claim(name), signature, self)

    def data(
        self, name: str, *items: bytes | Constant | Symbol, zeros: int = 0, writable: bool = False, export: bool = False
    ) -> Symbol:
        """Add data: the items laid out as in a C struct, and then bytes of zero. A symbol stands for its address."""
        tail = [ir.Zeros(zeros)] if byte_count(zeros, "zeros") else []
        data = ir.Data((*map(self._item, items), *tail), bool(writable), bool(export))
        byte_count(data.layout()[1], "the size of data")
        self._data[self._claim(name)] = data
        return Symbol(name, None, self)

    def text(self) -> str:
        """Return the IR text.

        Like `load` and `write`, this needs each function complete, and closes it to more code.
        """
        if self._source:
            return self._source[0]
        return format_unit(ir.Unit({function.name: function._finish() for function in self._functions}, self._data))

    def load(self, symbols: Mapping[str, object] = {}) -> Loaded:
        """Load the module here.

        An external is sought in `symbols`, as an address or a ctypes function, then in the process.
        """
        if not isinstance(symbols, Mapping):
            raise BuildError(f"symbols must be a dict, not {symbols!r}")
        return Loaded(self._unit(), symbols, self)

    def write(
        self,
        path: str | os.PathLike[str],
        kind: Kind = "executable",
        *,
        target: str | None = None,
        libraries: Sequence[str] = (),
    ) -> None:
        """Write an ELF file for Linux. An executable or a shared library needs glibc, and then the `libraries`."""
        from hussar.link import elf

        if not isinstance(path, str | os.PathLike):
            raise BuildError(f"the path must be a str or a Path, not {path!r}")
        if kind not in KINDS:
            raise BuildError(f"the kind of file is one of {', '.join(KINDS)}, not {kind!r}")
        if isinstance(libraries, str) or not isinstance(libraries, Sequence) or (libraries and kind == "object"):
            raise BuildError("libraries is a list of names such as 'libz.so.1', and an object file has none")
        for name in libraries:
            check_name(name)
        unit, machine, needed = self._unit(), _target(target), (*libraries, *elf.C_LIBRARIES)
        if kind == "executable":
            require_main(unit)
        code = compiled(unit, machine, for_file=True)
        try:
            if kind == "object":
                content = elf.object_file(code, machine)
            else:
                content = (elf.executable if kind == "executable" else elf.shared_library)(code, machine, needed)
        except LinkError as error:
            raise BuildError(str(error)) from None
        write_whole(Path(path), content, executable=kind != "object")

    def _unit(self) -> ir.Unit:
        return read(*self._source) if self._source else read(self.text(), None)

    def _claim(self, name: str) -> str:
        check_name(name)
        if self._source:
            raise BuildError("nothing can be added to a module that was parsed")
        if name in self._names:
            raise BuildError(f"the module has something named {name!r} already")
        self._names.add(name)
        return name

    def _item(self, item: object) -> ir.Item:
        if isinstance(item, Constant):
            return ir.Scalar(item.type._ir, normalise(item.type._ir, item.number))
        if isinstance(item, Symbol) and item._owner is self:
            return item.name
        if not isinstance(item, bytes):
            raise BuildError(f"data holds bytes, constants such as i32(7), and this module's symbols, not {item!r}")
        return item


def require_main(unit: ir.Unit) -> None:
    main = unit.functions.get("main")
    params, results = [" ".join(map(str, types)) for types in main.signature[:2]] if main else ("", "")
    if not (main and main.exported and params in ("", "i32 i64") and results == "i32"):
        raise BuildError("a program must export a function `main` that takes () or (i32, a pointer), and returns i32")


def _target(name: str | None) -> Target:
    """Return the named target. A name without a level means the oldest CPU of its kind."""
    name = targets.host_target().name if name is None else expect(name, str, "the target")
    cpu, _, level = name.partition(":")
    if cpu not in targets.NAMES:
        raise BuildError(f"unknown target {name!r}; files are written for {', '.join(targets.NAMES)}")
    try:
        return targets.target_named(f"{cpu}:{level or next(iter(targets.package(cpu).LEVELS))}")
    except UnsupportedTarget as error:
        raise BuildError(str(error)) from None
