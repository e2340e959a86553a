"""Gathers a built module's pieces of code, and the plan by which its loader links them.

A piece is what the JIT would load into pages of its own. Each symbol that it names has the number of a word.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar, cast

from hussar.building.placeholders import AtLoad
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
from hussar.runtime.ufuncs.destination import Destination
from hussar.support.addresses import ALLOCATOR_ROUTINES, MEMORY_HANDLER
from hussar.support.built import values
from hussar.support.built.linking import LinkPlan
from hussar.support.reporter import Reporter
from hussar.support.symbol_names import LEVEL_BYTES, POLL_ROUTINE, SHARED
from hussar.targets import package, target_named
from hussar.tuples import NamedTuple

_T = TypeVar("_T")
_PROBE = "hussar.is_better"


class Pieces(NamedTuple):
    """The pieces of code that take the place of a `Native`: one for each level of the CPU, or one for all."""

    numbers: tuple[int, ...]


class Piece(NamedTuple):
    code: Code
    entry: str
    words: dict[str, int]  # by symbol


class Image:
    def __init__(self, platform: str, relative: Callable[[str], str], for_file: bool) -> None:
        """Start an empty image for a CPU, or a `cpu-system`. `relative` gives the name to store for a source file."""
        self.target = target_named(f"{platform}:{next(iter(package(platform.partition('-')[0]).LEVELS))}")
        self.pieces: list[Piece] = []
        self.plan = LinkPlan({}, {}, {}, {}, {})
        self.later: list[object] = []  # see `defer`
        self.probe: Piece | None = None  # says whether the CPU has the second level
        self._backends = [CpuBackend(self.target, for_file)]
        self._words: dict[object, int] = {}
        self._relative = relative
        if better := self.target.elf().better:
            self._backends.append(CpuBackend(target_named(f"{platform}:{better.level}"), for_file))
            self.probe = Piece(written_by_hand(self.target, _PROBE, better.ask), _PROBE, {})

    @property
    def word_count(self) -> int:
        return len(self._words)

    def defer(self, function: object) -> Any:
        """Return what stands for a callable that is unpickled only at its first call."""
        self.later.append(function)
        return AtLoad("later", len(self.later) - 1)

    def kernel(self, program_for: Callable[..., Program]) -> Kernel:
        """Add a kernel for each level of the CPU. `program_for(backend)` gives its program."""
        kernels = [self._load(backend, program_for(backend)) for backend in self._backends]
        numbers = [cast(Pieces, kernel.native).numbers[0] for kernel in kernels]
        deepest = max(kernels, key=lambda kernel: kernel.level_bytes)
        return deepest._replace(native=cast(Native, Pieces(tuple(numbers))))

    def destinations(self, prefix: str) -> list[Destination]:
        """Return a way into this image for each level of the CPU."""
        return [Destination(each, partial(self._load, each), self.stub_factory(prefix)) for each in self._backends]

    def stub_factory(self, prefix: str) -> Callable[[str, Signature], StubBuilder]:
        """Return a factory of stub builders whose code goes into this image, and not into the process."""
        image = self

        class FileStubBuilder(StubBuilder):
            def load_into_process(self) -> Native:
                name = self.function.name
                code = image._backends[0].compile({name: self.finish()})
                return cast(Native, Pieces((image._add(code, name, {**self.defined, **self.objects.by_symbol}),)))

        return lambda name, signature: FileStubBuilder(prefix + name, signature)

    def name_symbol(self, symbol: str) -> int:
        """Return the number of the word that will hold the symbol's address."""
        symbol = POLL_ROUTINE if symbol == POLL_HANDLER else symbol
        if symbol not in self._words:
            self._word(symbol, self.plan.symbols, symbol)
            if symbol == EXIT_HANDLER:
                (self.plan.routines[symbol],) = cast(Pieces, exit_handler(self.stub_factory(""))).numbers
            elif symbol.startswith(SHARED):
                kernel = self._load(self._backends[0], routine_program(symbol, self._backends[0]))
                (self.plan.routines[symbol],) = cast(Pieces, kernel.native).numbers
            elif symbol == MEMORY_HANDLER:
                for routine in ALLOCATOR_ROUTINES:
                    self.name_symbol(routine)
        return self._words[symbol]

    def _load(self, backend: CpuBackend, program: Program) -> Kernel:
        def at_load(position: Position | None) -> values.Position | None:
            if position is None:
                return None
            if position not in positions:
                file = cast(str, AtLoad("source_file", self._relative(position.file)))
                positions[position] = values.Position(file, *position[1:-1], at_load(position.caller))
            return positions[position]

        signature, code = program.module[program.entry].signature, backend.compile(program.module)
        positions: dict[Position, values.Position] = {}
        reporter = Reporter([(exit.reason, at_load(exit.position)) for exit in code.exits], program.reasons)
        links = {
            **program.objects,
            EXIT_CONTEXT: self.defer(reporter),
            LEVEL_BYTES: Absolute(level_bytes(program, code)),
        }
        return kernel_of(program, signature, code, cast(Native, Pieces((self._add(code, program.entry, links),))))

    def _add(self, code: Code, entry: str, links: Mapping[str, object]) -> int:
        words = {}
        for _, symbol in code.linkage.loads if code.linkage else code.relocations:
            if symbol not in links:
                words[symbol] = self.name_symbol(symbol)
            elif isinstance(held := links[symbol], Pieces):
                words[symbol] = self._word(held, self.plan.code, held.numbers)
            elif isinstance(held, Absolute):
                words[symbol] = self._word(held, self.plan.numbers, held.address)
            else:
                words[symbol] = self._word(id(held), self.plan.objects, held)
        self.pieces.append(Piece(code, entry, words))
        return len(self.pieces) - 1

    def _word(self, key: object, part: dict[int, _T], content: _T) -> int:
        """Number a word, once for each key."""
        if key not in self._words:
            part[len(self._words)] = content
            self._words[key] = len(self._words)
        return self._words[key]
