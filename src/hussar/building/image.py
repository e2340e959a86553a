"""Gathers a built module's pieces of code, and the plan by which its loader links them.

A piece is what the JIT would load into pages of its own. Each symbol that it names is a word of one table.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar, cast

from hussar.building.pickling import AtLoad
from hussar.codegen.assemble import assemble
from hussar.codegen.code import EXIT_CONTEXT, EXIT_HANDLER, POLL_HANDLER, Code
from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import kernel_of, level_bytes
from hussar.driver.exit_handler import exit_handler
from hussar.driver.native import Absolute, Kernel, Native
from hussar.driver.stub_builder import StubBuilder
from hussar.driver.symbols import routine_program
from hussar.frontend.program import Program
from hussar.ir.function import Position, Signature
from hussar.link.elf import written_by_hand
from hussar.link.elf.contents import ElfContents
from hussar.link.elf.sections import Symbol
from hussar.support.addresses import ALLOCATOR_ROUTINES, MEMORY_HANDLER
from hussar.support.built import values
from hussar.support.built.loader import LinkPlan
from hussar.support.reporter import Reporter
from hussar.support.symbol_names import LEVEL_BYTES, POLL_ROUTINE, SHARED
from hussar.targets import package, target_named
from hussar.tuples import NamedTuple

_T = TypeVar("_T")


class Pieces(NamedTuple):
    """The pieces of code that take the place of a `Native`: one for each level of the CPU, or one for all."""

    numbers: tuple[int, ...]


class Image:
    def __init__(self, cpu: str, folder: Path) -> None:
        """Start an empty image. Source files are named relative to `folder`."""
        self.target = target_named(f"{cpu}:{next(iter(package(cpu).LEVELS))}")
        self.contents = ElfContents(self.target)
        self.pieces: list[Symbol] = []
        self.plan = LinkPlan({}, {}, {}, {}, {}, None)
        self.levels = [self.target]
        self._words: dict[object, Symbol] = {}
        self._roots = [str(folder), *sorted(map(os.path.abspath, sys.path), key=len, reverse=True)]
        if better := self.contents.abi.better:
            self.levels.append(target_named(f"{cpu}:{better.level}"))
            probe = written_by_hand(self.target, "hussar.is_better", better.ask)
            self.plan = self.plan._replace(is_better=self._add(probe, "hussar.is_better", {}))

    def kernel(self, program_for: Callable[..., Program]) -> Kernel:
        """Add a kernel for each level of the CPU. `program_for(backend)` gives its program."""
        kernels, numbers = [], []
        for target in self.levels:
            backend = CpuBackend(target, for_file=True)
            program = program_for(backend)
            signature, code = program.module[program.entry].signature, backend.compile(program.module)
            numbers.append(self._add_program(program, code))
            kernels.append(kernel_of(program, signature, code, cast(Native, None)))
        deepest = max(kernels, key=lambda kernel: kernel.level_bytes)
        return deepest._replace(native=cast(Native, Pieces(tuple(numbers))))

    def stub_factory(self, prefix: str) -> Callable[[str, Signature], StubBuilder]:
        """Return a factory of stub builders whose code goes into this image, and not into the process."""
        image = self

        class FileStubBuilder(StubBuilder):
            def load_into_process(self) -> Native:
                name = self.function.name
                code = assemble({name: self.finish()}, image.target, for_file=True)
                return cast(Native, Pieces((image._add(code, name, {**self.defined, **self.objects.by_symbol}),)))

        return lambda name, signature: FileStubBuilder(prefix + name, signature)

    def name_symbol(self, symbol: str) -> Symbol:
        """Return the word of the table that will hold the symbol's address."""
        symbol = POLL_ROUTINE if symbol == POLL_HANDLER else symbol
        if symbol not in self._words:
            self._word(symbol, self.plan.symbols, symbol)
            if symbol == EXIT_HANDLER:
                (self.plan.routines[symbol],) = cast(Pieces, exit_handler(self.stub_factory(""))).numbers
            elif symbol.startswith(SHARED):
                backend = CpuBackend(self.target, for_file=True)
                program = routine_program(symbol, backend)
                self.plan.routines[symbol] = self._add_program(program, backend.compile(program.module))
            elif symbol == MEMORY_HANDLER:
                for routine in ALLOCATOR_ROUTINES:
                    self.name_symbol(routine)
        return self._words[symbol]

    def _add_program(self, program: Program, code: Code) -> int:
        def at_load(position: Position | None) -> values.Position | None:
            if position is None:
                return None
            if position not in positions:
                file = cast(str, AtLoad("source_file", self._relative(position.file)))
                positions[position] = values.Position(file, *position[1:-1], at_load(position.caller))
            return positions[position]

        positions: dict[Position, values.Position] = {}
        reporter = Reporter([(exit.reason, at_load(exit.position)) for exit in code.exits], program.reasons)
        links = {**program.objects, EXIT_CONTEXT: reporter, LEVEL_BYTES: Absolute(level_bytes(program, code))}
        return self._add(code, program.entry, links)

    def _add(self, code: Code, entry: str, links: Mapping[str, object]) -> int:
        assert code.linkage
        words, functions, extents = {}, {}, {}
        for _, symbol in code.linkage.loads:
            if symbol not in links:
                words[symbol] = self.name_symbol(symbol)
            elif isinstance(held := links[symbol], Pieces):
                words[symbol] = self._word(held, self.plan.code, held.numbers)
            elif isinstance(held, Absolute):
                words[symbol] = self._word(held, self.plan.numbers, held.address)
            else:
                words[symbol] = self._word(id(held), self.plan.objects, held)
        for name, extent in code.linkage.extents.items():
            lines = [(at, position._replace(file=self._relative(position.file))) for at, position in extent.lines]
            functions[_shown(name)] = code.functions[name]
            extents[_shown(name)] = extent._replace(exported=False, lines=lines)
        code = code._replace(functions=functions, linkage=code.linkage._replace(extents=extents))
        self.pieces.append(self.contents.add(code, words=words)[_shown(entry)])
        return len(self.pieces) - 1

    def _word(self, key: object, part: dict[int, _T], content: _T) -> Symbol:
        """Reserve a word of the table, once for each key. Until the last piece is added, `.bss` holds nothing else."""
        if key not in self._words:
            offset = self.contents.zeros.reserve(8, 8)
            self._words[key], part[offset // 8] = Symbol("", self.contents.zeros, offset), content
        return self._words[key]

    def _relative(self, file: str) -> str:
        """Make a file's name relative, so that the module's bytes do not depend on where it was built."""
        root = next((root for root in self._roots if file.startswith(os.path.join(root, ""))), None)
        return file if root is None else file[len(os.path.join(root, "")) :].replace(os.sep, "/")


def _shown(name: str) -> str:
    """Return the name of a kernel for debuggers, which is that of its function."""
    return name.removesuffix(".entry")
