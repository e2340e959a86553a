"""The kernels and entries of one decorated function, and the rules under which the compiler runs."""

from __future__ import annotations

import gc
import os
import sys
from _thread import RLock
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from hussar import __version__
from hussar.codegen.assemble import assemble
from hussar.codegen.target import Target
from hussar.frontend.errors import CompileError, Excerpt
from hussar.frontend.namespace import BEING_DECORATED, frozen_type
from hussar.frontend.options import Options
from hussar.frontend.program import Program
from hussar.frontend.signatures import Declared, choose_signature, no_match
from hussar.frontend.translate import translate
from hussar.frontend.types import Type
from hussar.library import REGISTRY
from hussar.library.objects.unbox import Form
from hussar.runtime import stack
from hussar.runtime.adapter import adapted
from hussar.runtime.binding import Binder, Default, Shape, Source
from hussar.runtime.entry import build_entry
from hussar.runtime.forms import as_expected, form_of
from hussar.runtime.glue import Native
from hussar.runtime.kernel import Kernel, load_kernel, optimised
from hussar.runtime.texts import at_run_time, needed_constants
from hussar.runtime.vectorcall import set_entry
from hussar.targets import host_target, target_named

MAX_ENTRIES = 256  # for one function
_DRIVERS = ("runtime.specialiser", "runtime.kernel", "opt.pipeline", "codegen.assemble")

# One compilation at a time, as the compiler fills its tables on first use. A fork waits for it to end.
_COMPILING = RLock()
if sys.platform != "win32":
    os.register_at_fork(
        before=_COMPILING.acquire, after_in_parent=_COMPILING.release, after_in_child=_COMPILING.release
    )


class _Entry(NamedTuple):
    forms: tuple[Form, ...]
    recursive: bool


class Specialiser:
    def __init__(self, function: FunctionType, options: Options) -> None:
        self.function = function
        self.options = options
        self.kernels: dict[tuple[Type, ...], Kernel] = {}
        self._results: dict[tuple[Type, ...], Type | None] = {}  # of declared signatures
        self._binder = Binder(function)
        self._entries: dict[tuple[Shape, tuple[Form, ...]], _Entry] = {}
        self._constants: dict[tuple[Form, ...], frozenset[int]] = {}  # see `hussar.runtime.texts`
        self._newest: Native | None = None  # the head of the chain of entries
        self._retired: list[Native | None] = []

    def prepare(
        self, dispatcher: Any, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> tuple[list[object], dict[str, object]]:
        """See that one of the dispatcher's entries accepts the call, and return the arguments to repeat it with."""
        shape = Shape(len(args), tuple([sys.intern(str.__str__(name)) for name in kwargs]))
        values = [*args, *kwargs.values()]
        sources = self._binder.sources(shape)
        named = zip(self._binder.names, sources, strict=True)
        owner = self.function.__qualname__
        try:
            forms = tuple(
                [form_of(_value(source, values), f"argument `{name}` of {owner}()") for name, source in named]
            )
        except CompileError as error:
            raise no_match(dispatcher, f": {error.problem}") if dispatcher.closed else error from None
        entry = self._entry(dispatcher, shape, sources, forms)
        if entry.recursive:
            stack.measure_thread()
        for source, form in zip(sources, entry.forms, strict=True):
            if isinstance(source, int):
                values[source] = as_expected(values[source], form)
            elif not isinstance(source, Default):
                for number, item in zip(source, form.items, strict=True):
                    values[number] = as_expected(values[number], item)
        return values[: shape.positional], dict(zip(shape.keywords, values[shape.positional :], strict=True))

    def ir_text(self, types: tuple[Type, ...]) -> str:
        from hussar.ir.printer import format_module
        from hussar.tensor.printer import format_graph

        with self.compiling(types):
            program = self._optimised(types, host_target())
            comments = [f"# {line}\n" for graph in program.graphs for line in format_graph(*graph[:2]).splitlines()]
            return "".join(comments) + format_module(program.module)

    def assembly_text(self, types: tuple[Type, ...], target_name: str | None) -> str:
        target = host_target() if target_name is None else target_named(target_name)
        with self.compiling(types):
            return assemble(self._optimised(types, target).module, target, True).listing

    def declare(self, dispatcher: Any, signatures: Sequence[Declared]) -> None:
        """Compile them all, or none. They are declared first, as a recursive call must find them."""
        for each in signatures:
            if len(each.parameters) != len(self._binder.names):
                name, count = self.function.__qualname__, len(self._binder.names)
                raise TypeError(f"the signature {each} does not fit {name}(), which has {count} parameters")
        with _COMPILING:
            before = dispatcher.declared, dict(self.kernels), dict(self._results)
            for each in signatures:
                if each.parameters not in self.kernels and each.parameters not in self._results:
                    self._results[each.parameters] = each.result
                    dispatcher.declared += (each,)
            BEING_DECORATED[self.function] = dispatcher
            try:
                for each in signatures:
                    with self.compiling(each.parameters):
                        self._kernel(each.parameters)
            except BaseException:
                dispatcher.declared, self.kernels, self._results = before
                raise
            finally:
                BEING_DECORATED.pop(self.function, None)

    def renew(self, dispatcher: Any) -> None:
        """Compile each kernel again, as the globals are now. The old entries stay, as a thread may be in one."""
        with _COMPILING:
            kernels = {}
            for types in self.kernels:
                with self.compiling(types):
                    kernels[types] = load_kernel(self._optimised(types, host_target()), host_target())
            self._retired.append(self._newest)
            self.kernels, self._entries, self._newest = kernels, {}, None
            set_entry(dispatcher, 0)

    def _optimised(self, types: tuple[Type, ...], target: Target) -> Program:
        return optimised(self.function, types, self.options, target, result=self._results.get(types))

    def _kernel(self, types: tuple[Type, ...]) -> Kernel:
        if types not in self.kernels:
            self.kernels[types] = load_kernel(self._optimised(types, host_target()), host_target())
        return self.kernels[types]

    def _entry(self, dispatcher: Any, shape: Shape, sources: list[Source], given: tuple[Form, ...]) -> _Entry:
        """Strings are run-time values, unless the function has turned out to need some as constants."""
        general = at_run_time(given)
        forms = at_run_time(given, self._constants.get(general, frozenset()))
        try:
            return self._entries.get((shape, forms)) or self._add_entry(dispatcher, shape, sources, forms)
        except CompileError:
            if forms == given:
                raise
        constants = needed_constants(given, self._can_be_typed)
        entry = self._add_entry(dispatcher, shape, sources, at_run_time(given, constants))
        self._constants[general] = constants
        return entry

    def _can_be_typed(self, types: tuple[Type, ...]) -> bool:
        with suppress(CompileError), self.compiling(types):
            translate(self.function, types, self.options, REGISTRY)
            return True
        return False

    def _add_entry(self, dispatcher: Any, shape: Shape, sources: list[Source], forms: tuple[Form, ...]) -> _Entry:
        types = tuple([form.type for form in forms])
        declared = choose_signature(dispatcher, list(map(_known_type, sources, types))) if dispatcher.declared else None
        with self.compiling(types):
            if entry := self._entries.get((shape, forms)):  # another thread was first
                return entry
            if len(self._entries) >= MAX_ENTRIES:
                raise CompileError(
                    f"{self.function.__qualname__}() has reached the limit of {MAX_ENTRIES} specialisations",
                    "Each new combination of argument types and keywords is one, and so is each new function or "
                    "constant string that is passed. Convert the arguments to fewer types before the call.",
                )
            if declared:
                kernel = adapted(self.kernels[declared.parameters], types, declared.parameters, self.options.arithmetic)
            else:
                kernel = self._kernel(types)
            kernel = kernel._replace(result=self.options.arithmetic.boxed(kernel.result))
            self._newest = build_entry(kernel, shape, sources, forms, self._newest or dispatcher.__call__)
            # Held, then installed, then found by other threads: an interrupt between these leaves nothing dangling.
            set_entry(dispatcher, self._newest.address)
            entry = self._entries[shape, forms] = _Entry(forms, kernel.level_bytes > 0)
            return entry

    @contextmanager
    def compiling(self, types: tuple[Type, ...]) -> Iterator[None]:
        with _COMPILING:
            # Nearly all that the compiler allocates lives until it is done, so collecting meanwhile only costs time.
            collecting = gc.isenabled()
            gc.disable()
            try:
                yield
            except (CompileError, MemoryError, RecursionError, Warning):
                raise
            except Exception as error:
                raise self._fault(error, types) from error
            finally:
                if collecting:
                    gc.enable()

    def _fault(self, error: Exception, types: tuple[Type, ...]) -> CompileError:
        code = self.function.__code__
        return CompileError(
            f"a fault in Hussar, not in your code, stopped the compiler in its pass {_pass_of(error)}: "
            f"{type(error).__name__}: {error}",
            "Please report it to Hussar's maintainers, with the function's source, this whole traceback and this line:"
            f"\n{code.co_name}({', '.join(map(str, types))}), fastmath={self.options.fastmath}, "
            f"Hussar {__version__}, NumPy {np.__version__}, Python {sys.version.split()[0]}, "
            f"{host_target().name} {sys.platform}",
            (Excerpt(code.co_filename, code.co_name, code.co_firstlineno, ""),),
        )


def _pass_of(error: Exception) -> str:
    """The module that the drivers had handed over to."""
    from traceback import walk_tb

    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    own = [name.removeprefix("hussar.") for name in modules if name.startswith("hussar.")]
    return str(next((name for name in own if name not in _DRIVERS), own[-1]))


def _known_type(source: Source, type: Type) -> Type:
    """A default is a constant, which an `Omitted` parameter asks for."""
    if isinstance(source, Default):
        with suppress(CompileError):
            return frozen_type(source.value, "a default")
    return type


def _value(source: Source, values: list[object]) -> object:
    if isinstance(source, Default):
        return source.value
    return values[source] if isinstance(source, int) else tuple([values[number] for number in source])
