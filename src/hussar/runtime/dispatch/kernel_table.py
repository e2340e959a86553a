"""The kernels and entries of one decorated function, and the rules under which the compiler runs.

The compiler is imported only where code is built, so that a process which finds all its code cached never loads it.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from inspect import CO_VARKEYWORDS
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from hussar import __version__
from hussar.driver.code_provider import COMPILING, CodeProvider, compiling_alone
from hussar.driver.collector import preload
from hussar.driver.native import Kernel, Native
from hussar.driver.symbols import measure_thread
from hussar.errors import CompileError, Excerpt
from hussar.frontend.inference.namespace import BEING_DECORATED, frozen_type
from hussar.frontend.options import Options
from hussar.frontend.reads import Place
from hussar.frontend.registry import GENERATOR_OBJECT, REGISTRY
from hussar.frontend.syntax.unsupported import unsupported
from hussar.runtime.dispatch.binding import ArgumentSource, Binder, CallShape, Default
from hussar.runtime.dispatch.fallback import MOST_COPIED, ONLY_COPIES, TOO_LARGE, Fallback
from hussar.runtime.dispatch.handles import as_given, filled_in, plain_signature, settle
from hussar.runtime.dispatch.vectorcall import callable_at, set_entry
from hussar.runtime.globals.watch import globals_guard_address, watch
from hussar.support.argument_guards import as_expected, guard_of, has_containers
from hussar.support.matching import Declared, choose_signature, no_match
from hussar.support.string_constants import as_literal, at_run_time, needed_constants
from hussar.targets import host_target, target_named
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import INEXACT, UINT64, Type
from hussar.types.guards import Guard
from hussar.types.lasting import is_untyped
from hussar.types.semantics import CPYTHON
from hussar.types.unsigned import UINT

if TYPE_CHECKING:
    from hussar.codegen.target import Target
    from hussar.frontend.program import Program
    from hussar.frontend.site import Site
    from hussar.frontend.typed import Operand

MAX_ENTRIES = 256  # for one function
_DRIVERS = (
    "runtime.dispatch.kernel_table",
    "driver.code_provider",
    "driver.symbols",
    "driver.compiler",
    "driver.backends",
    "opt.pipeline",
    "codegen.assemble",
)


@REGISTRY.register(GENERATOR_OBJECT)
def _generator_object(site: Site, generator: Operand) -> Operand:
    from hussar.runtime.generators.runner import for_python

    return for_python(site, generator)


class _Entry(NamedTuple):
    native: Native
    guards: tuple[Guard, ...]
    recursive: bool


class KernelTable:
    """The kernels of one function by argument types, and the chain of entries that lead to them."""

    def __init__(self, function: FunctionType, options: Options, in_memory: bool = False) -> None:
        self.function = function
        self.options = options
        self.kernels: dict[tuple[Type, ...], Kernel] = {}
        self.signatures: dict[tuple[Type, ...], None] = {}  # also of kernels that are outdated
        self.entry_points: dict[tuple[Type, ...], object] = {}  # dispatchers that have adopted one of the kernels
        self._provider = CodeProvider(in_memory)
        self._results: dict[tuple[Type, ...], Type | None] = {}  # of declared signatures
        self._item_types: dict[tuple[Type, ...], Sequence[Type]] = {}  # see `_filled_in`
        self._binder = Binder(function)
        self._entries: dict[tuple[CallShape, tuple[Guard, ...]], _Entry] = {}
        self._constants: dict[tuple[Guard, ...], frozenset[int]] = {}  # see `hussar.support.string_constants`
        self._adopted: tuple[Type, ...] = ()  # the parameters of the kernel that `adopt` took
        self._takes_literals = False  # whether ints may be constants too
        self.fallback = None if options.strict else Fallback(function, options)
        self._forwarded: dict[object, Native] = {}
        self._newest: Native | None = None  # the head of the chain of entries
        self._unwatched: dict[int, Native] = {}  # entries that calls have reached directly, and so may still be in

    def prepare(
        self, dispatcher: Any, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> tuple[Callable[..., Any], list[object], dict[str, object]]:
        """Find or build what takes the call. Return it, and the arguments to call it with."""
        shape = CallShape(len(args), tuple([sys.intern(str.__str__(name)) for name in kwargs]))
        if not self.fallback:
            return self._prepare_native(dispatcher, shape, args, kwargs)
        values, large = [*args, *kwargs.values()], []
        try:
            if self.function.__code__.co_flags & CO_VARKEYWORDS:
                raise unsupported(ast.keyword)
            if self.fallback.waits_for_global:
                raise CompileError("a loop in it waits for a global flag")
            if any(map(_is_large, values)) and (large := self._in_place(shape, values)):
                raise CompileError(TOO_LARGE)
            return self._prepare_native(dispatcher, shape, args, kwargs)
        except (CompileError, OverflowError) as obstacle:
            if obstacle.__cause__:  # a fault in the compiler or in a setting, which is to be reported
                raise
            return self._forward(dispatcher, shape, values, large, obstacle), list(args), dict(kwargs)

    def accepts(self, dispatcher: Any, args: Sequence[object]) -> bool:
        with suppress(CompileError, OverflowError, TypeError):
            if not (
                self.function.__code__.co_flags & CO_VARKEYWORDS or (self.fallback and self.fallback.waits_for_global)
            ):
                return bool(self._prepare_native(dispatcher, CallShape(len(args), ()), args, {}))
        return False

    def written_before_departing(self, dispatcher: Any, args: Sequence[object]) -> frozenset[int]:
        if not self.fallback or not self.accepts(dispatcher, args):
            return frozenset()
        written = [self.fallback.written(types) for types, kernel in self.kernels.items() if kernel.departs]
        return frozenset[int]().union(*filter(None, written))

    def _in_place(self, shape: CallShape, values: Sequence[object]) -> list[int]:
        """List the places of the arguments that are too large to be copied."""
        assert self.fallback
        sources = [source for n, source in enumerate(self._binder.sources(shape)) if n not in self.fallback.copied]
        return [n for n in sources if isinstance(n, int) and _is_large(values[n])]

    def _forward(
        self, dispatcher: Any, shape: CallShape, values: Sequence[object], large: Sequence[int], obstacle: Exception
    ) -> Callable[..., Any]:
        """Return what takes a call that is not native, and send later calls like it there directly."""
        from hussar.runtime.stubs.forwarding import build_forwarding_entry, classes_of

        assert self.fallback
        taken = shape if len(self._forwarded) < MAX_ENTRIES else None
        target = self.fallback.target(obstacle, ", ".join(type(value).__name__ for value in values), taken)
        if isinstance(obstacle, OverflowError):
            large = [n for n, value in enumerate(values) if _is_beyond_a_word(value)]
        key = shape, classes_of(values), tuple(large)
        with COMPILING:
            self._provider.refresh(self._forget)
            # Without dynamic code, an int that is too large inside an argument is not to slow all later calls.
            if (isinstance(obstacle, CompileError) or large or self.fallback.is_dynamic) and key not in self._forwarded:
                otherwise = self._newest or dispatcher.__call__
                entry = build_forwarding_entry(taken, values, large, MOST_COPIED + 1, target, otherwise)
                self._newest = self._forwarded[key] = entry
                if not self.kernels and not large and not self.fallback.decliner and not self.fallback.is_dynamic:
                    self.fallback.interpreted.bypass(dispatcher)
            if self._newest:
                if self.function.__defaults__ or self.function.__kwdefaults__:
                    self._provider.depend_on(
                        [Place(self.function, name) for name in ("__defaults__", "__kwdefaults__")]
                    )
                self._install(dispatcher)
        return target

    def _prepare_native(
        self, dispatcher: Any, shape: CallShape, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> tuple[Callable[..., Any], list[object], dict[str, object]]:
        values = list(map(self.options.semantics.argument, [*args, *kwargs.values()]))
        sources = self._binder.sources(shape)
        if dispatcher.closed and self.options.semantics.casts_wrap:
            _convert_huge_ints(values, sources, dispatcher.declared)
        named = zip(self._binder.names, sources, strict=True)
        owner = self.function.__qualname__
        large = (None if dispatcher.declared else UINT) if self.options.semantics.widens_ints else UINT64
        try:
            guards = tuple(
                [guard_of(_value(source, values), f"argument `{name}` of {owner}()", large) for name, source in named]
            )
        except CompileError as error:
            if dispatcher.closed:
                raise no_match(self.function.__name__, dispatcher.declared, f": {error.problem}") from None
            raise
        if any(is_untyped(guard.type) for guard in guards):
            for source, type in zip(sources, self._filled_in(dispatcher, guards), strict=True):
                settle(_value(source, values), type)
            if any(guard_of(_value(x, values), "", large) != each for x, each in zip(sources, guards, strict=True)):
                return self._prepare_native(dispatcher, shape, args, kwargs)
        with COMPILING:
            self._provider.refresh(self._forget)
            if self._takes_literals:
                guards = tuple(map(as_literal, guards, [_value(source, values) for source in sources]))
            try:
                entry = self._entry(dispatcher, shape, sources, guards)
            except CompileError as error:
                is_asked = error.wants_constants or self.options.semantics.literal_parameters(self.function)
                if is_asked and not (self._takes_literals or dispatcher.declared):
                    self._takes_literals, self._constants = True, {}
                    return self._prepare_native(dispatcher, shape, args, kwargs)
                if not self.fallback and not error.__cause__ and self.options.semantics is CPYTHON:
                    self._add_further_refusals(error, [guard.type for guard in guards])
                raise
            if self.fallback and (why := self.fallback.outgrown.get(tuple([guard.type for guard in entry.guards]))):
                raise CompileError(why)
            if not self.options.semantics.freezes_globals:
                self._provider.depend_on(self._binder.default_places(sources))
            self._install(dispatcher)
        if entry.recursive:
            measure_thread()
        for source, guard in zip(sources, entry.guards, strict=True):
            if isinstance(source, int):
                values[source] = as_expected(values[source], guard)
            elif not isinstance(source, Default):
                for number, item in zip(source, guard.items, strict=True):
                    values[number] = as_expected(values[number], item)
        keywords = dict(zip(shape.keywords, values[shape.positional :], strict=True))
        return callable_at(entry.native.address, entry), values[: shape.positional], keywords

    def _filled_in(self, dispatcher: Any, guards: tuple[Guard, ...]) -> Sequence[Type]:
        """Return the arguments' types, with item types for the typed containers that have none yet."""
        types = tuple([guard.type for guard in at_run_time(guards)])
        if dispatcher.declared and (declared := choose_signature(dispatcher, types)):
            return declared.parameters
        with self.compiling(types):
            if types not in self._item_types:
                self._item_types[types] = filled_in(self.function, types, self.options)
            return self._item_types[types]

    def _add_further_refusals(self, error: CompileError, types: Sequence[Type]) -> None:
        from hussar.frontend.refusals import further_refusals

        with suppress(CompileError, RecursionError), self.compiling(tuple(types)):
            for other in further_refusals(self.function, types, self.options, error):
                error.others.append(other)

    def ir_text(self, types: tuple[Type, ...]) -> str:
        from hussar.ir.printer import format_module
        from hussar.tensor.printer import format_graph

        with self.compiling(types):
            program = self._optimised(types, host_target())
            comments = [f"# {line}\n" for graph in program.graphs for line in format_graph(*graph[:2]).splitlines()]
            return "".join(comments) + format_module(program.module)

    def assembly_text(self, types: tuple[Type, ...], target_name: str | None) -> str:
        from hussar.codegen.assemble import assemble

        target = host_target() if target_name is None else target_named(target_name)
        with self.compiling(types):
            return assemble(self._optimised(types, target).module, target, True).listing

    def declare(self, dispatcher: Any, signatures: Sequence[Declared], at_once: bool = True) -> None:
        """Compile all the signatures, or none. They are declared first, as a recursive call must find them."""
        if self.options.semantics is CPYTHON:
            signatures = list(map(plain_signature, signatures))
        for each in signatures:
            if len(each.parameters) != len(self._binder.names):
                name, count = self.function.__qualname__, len(self._binder.names)
                raise TypeError(f"the signature {each} does not fit {name}(), which has {count} parameters")
        with COMPILING:
            before = dispatcher.declared, dict(self.kernels), dict(self.signatures), dict(self._results)
            for each in signatures:
                if each.parameters not in self.signatures and each.parameters not in self._results:
                    self._results[each.parameters] = each.result
                    if each not in dispatcher.declared:
                        dispatcher.declared += (each,)
            BEING_DECORATED[self.function] = dispatcher
            try:
                for each in signatures if at_once else ():
                    with self.compiling(each.parameters):
                        self._kernel(each.parameters)
                self.signatures |= dict.fromkeys([each.parameters for each in signatures])
            except BaseException:
                dispatcher.declared, self.kernels, self.signatures, self._results = before
                raise
            finally:
                BEING_DECORATED.pop(self.function, None)

    def adopt(self, dispatcher: Any, types: tuple[Type, ...], kernel: Kernel) -> None:
        """Take another table's kernel as the only one, so that all calls are converted to its types."""
        self.kernels[types], self.signatures[types], self._adopted = kernel, None, types
        dispatcher.declared, dispatcher.closed = (Declared(types),), True

    def renew(self, dispatcher: Any) -> None:
        """Compile each kernel again, as the globals are now."""
        with COMPILING:
            kernels = {}
            for types in self.signatures:
                with self.compiling(types):
                    kernels[types] = self._obtain_kernel(types)
            self._forget()
            self.kernels = kernels
            set_entry(dispatcher, 0)

    def _forget(self) -> None:
        self.kernels, self._entries, self._constants, self._forwarded = {}, {}, {}, {}
        self._newest, self.entry_points, self._item_types = None, {}, {}

    def _install(self, dispatcher: Any) -> None:
        """Point the dispatcher at the newest entry, through the globals guard if the code has read any global."""
        assert self._newest
        if self._provider.bindings:
            address = globals_guard_address(dispatcher, self.options.cache)
            dispatcher._watch.cell_contents = watch(self._provider.bindings.values(), self._newest, dispatcher.__call__)
            set_entry(dispatcher, address)
        else:
            self._unwatched[self._newest.address] = self._newest
            set_entry(dispatcher, self._newest.address)

    def _optimised(self, types: tuple[Type, ...], target: Target) -> Program:
        from hussar.driver.backends import CpuBackend
        from hussar.driver.compiler import optimised

        return optimised(self.function, types, self.options, CpuBackend(target), result=self._results.get(types))

    def _kernel(self, types: tuple[Type, ...]) -> Kernel:
        if types not in self.kernels:
            self.kernels[types] = self._obtain_kernel(types)
            self.signatures[types] = None
        return self.kernels[types]

    def _obtain_kernel(self, types: tuple[Type, ...]) -> Kernel:
        def build() -> Kernel:
            preload("hussar.driver.compiler")
            from hussar.driver.backends import CpuBackend
            from hussar.driver.compiler import load_kernel

            return load_kernel(self._optimised(types, host_target()), CpuBackend(host_target()))

        what = ("kernel", self.function, types, self.options, self._results.get(types))
        return self._provider.obtain(what, build, self.options.cache)

    def _entry(
        self, dispatcher: Any, shape: CallShape, sources: list[ArgumentSource], given: tuple[Guard, ...]
    ) -> _Entry:
        """Find or build the entry. Strings are run-time values, unless the function needs some as constants."""
        general = at_run_time(given)
        guards = at_run_time(given, self._constants.get(general, frozenset()))
        try:
            return self._entries.get((shape, guards)) or self._add_entry(dispatcher, shape, sources, guards)
        except CompileError:
            if guards == given:
                raise
        constants = needed_constants(given, self._can_be_typed)
        entry = self._add_entry(dispatcher, shape, sources, at_run_time(given, constants))
        self._constants[general] = constants
        return entry

    def _can_be_typed(self, types: tuple[Type, ...]) -> bool:
        from hussar.frontend.translate import translate

        with suppress(CompileError), self.compiling(types):
            translate(self.function, types, self.options)
            return True
        return False

    def _add_entry(
        self, dispatcher: Any, shape: CallShape, sources: list[ArgumentSource], guards: tuple[Guard, ...]
    ) -> _Entry:
        types = tuple([guard.type for guard in guards])
        known = list(map(_known_type, sources, types))
        if self._adopted:
            known = list(map(_in_order_of, self._adopted, known))
        declared = choose_signature(dispatcher, known) if dispatcher.declared else None
        if declared:
            declared = declared._replace(parameters=tuple(map(as_given, declared.parameters, types)))
            self._results.setdefault(declared.parameters, declared.result)
        with self.compiling(types):
            if entry := self._entries.get((shape, guards)):
                return entry
            if len(self._entries) >= MAX_ENTRIES:
                raise CompileError(
                    f"{self.function.__qualname__}() has reached the limit of {MAX_ENTRIES} specialisations",
                    "Each new combination of argument types and keywords is one, and so is each new function or "
                    "constant string that is passed. Convert the arguments to fewer types before the call.",
                )
            kernel = self._kernel(declared.parameters if declared else types)
            otherwise, semantics = self._newest or dispatcher.__call__, self.options.semantics
            recover, unshared, most_items = None, None, {}
            if self.fallback:
                if any(guard.cls in (list, dict, set) and n in self.fallback.watched for n, guard in enumerate(guards)):
                    raise CompileError("a loop in it waits for a container to change")
                if not declared and self.fallback.only_copies(types, kernel.result):
                    raise CompileError(ONLY_COPIES)
                if any(map(_has_subclass, guards)) and any(isinstance(each, Array) for each in kernel.result.walk()):
                    raise CompileError("the array that it returns may be of an argument's subclass")
                unshared = self.fallback.run_elsewhere if any(map(has_containers, guards)) else None
                if self.options.bigints and kernel.departs and not self.fallback.can_restart(types):
                    raise CompileError("an int might outgrow 64 bits after the call has had an effect")
                recover = partial(self.fallback.recover, types, dispatcher.__call__) if kernel.departs else None
                containers = [n for n, guard in enumerate(guards) if guard.cls in (list, dict, set)]
                limited = [sources[n] for n in containers if n not in self.fallback.copied]
                most_items = {source: MOST_COPIED for source in limited if isinstance(source, int)}

            def build() -> _Entry:
                from hussar.runtime.stubs.entry import build_entry

                called = kernel
                if declared:
                    from hussar.runtime.stubs.adapter import adapted

                    called = adapted(kernel, types, declared.parameters, semantics)
                called = called._replace(result=semantics.boxed(called.result))
                native = build_entry(
                    called, shape, sources, guards, otherwise, recover=recover, unshared=unshared, most_items=most_items
                )
                return _Entry(native, guards, kernel.level_bytes > 0)

            what = ("entry", kernel[1:], declared, semantics, shape, tuple(sources), guards, tuple(most_items))
            entry = self._provider.obtain(
                what, build, self.options.cache, given=(kernel.native, otherwise, *filter(None, [recover, unshared]))
            )
            self._newest, self._entries[shape, guards] = entry.native, entry
            return entry

    @contextmanager
    def compiling(self, types: tuple[Type, ...]) -> Iterator[None]:
        with compiling_alone():
            try:
                yield
            except (CompileError, MemoryError, RecursionError, Warning):
                raise
            except Exception as error:
                raise self._fault(error, types) from error

    def _fault(self, error: Exception, types: tuple[Type, ...]) -> CompileError:
        code = self.function.__code__
        return CompileError(
            f"a fault in Hussar, not in your code, stopped the compiler in its pass {_pass_of(error)}: "
            f"{type(error).__name__}: {error}",
            "Please report it to Hussar's maintainers, with the function's source, this whole traceback and this line:"
            f"\n{code.co_name}({', '.join(map(str, types))}), fastmath={self.options.fastmath}, "
            f"Hussar {__version__}, NumPy {np.__version__}, Python {sys.version.split()[0]}, "
            f"{host_target().name} {sys.platform}",
            (Excerpt.at_start_of(code),),
        )


def _is_large(value: Any) -> bool:
    return type(value) in (list, dict, set) and len(value) > MOST_COPIED


def _has_subclass(guard: Guard) -> bool:
    return (isinstance(guard.type, Array) and guard.cls is not np.ndarray) or any(map(_has_subclass, guard.items))


def _is_beyond_a_word(value: object) -> bool:
    return type(value) is int and not -(1 << 63) <= value < 1 << 63


def _convert_huge_ints(values: list[Any], sources: Sequence[ArgumentSource], declared: Sequence[Declared]) -> None:
    """Make a float of each int that no word holds, where every signature would."""
    for place, source in enumerate(sources):
        if isinstance(source, int) and _is_beyond_a_word(values[source]):
            if all(getattr(each.parameters[place], "kind", "") in INEXACT for each in declared):
                values[source] = float(values[source])


def _pass_of(error: Exception) -> str:
    """Return the name of the module that the driver had called when the error was raised."""
    from traceback import walk_tb

    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    own = [name.removeprefix("hussar.") for name in modules if name.startswith("hussar.")]
    return str(next((name for name in own if name not in _DRIVERS), own[-1]))


def _known_type(source: ArgumentSource, type: Type) -> Type:
    """Return the type by which to choose a signature. A default is a constant, as an `Omitted` parameter needs."""
    if isinstance(source, Default):
        with suppress(CompileError):
            return frozen_type(source.value, "a default")
    return type


def _in_order_of(parameter: Type, type: Type) -> Type:
    """Give an array the parameter's order, which the conversion then tests, as an array may be in both."""
    if isinstance(parameter, Array) and isinstance(type, Array):
        return Array(type.dtype, type.ndim, parameter.layout, type.writable)
    return type


def _value(source: ArgumentSource, values: list[object]) -> object:
    if isinstance(source, Default):
        return source.value
    return values[source] if isinstance(source, int) else tuple([values[number] for number in source])
