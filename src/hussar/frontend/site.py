"""What a library handler works with: the place in a function that is being typed, and ways to add steps there."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any, NoReturn, Protocol, TypeVar

import numpy as np

from hussar.errors import CompileError
from hussar.frontend import typed
from hussar.frontend.applications import ADVANCES, PART, SAME, Application
from hussar.frontend.emitting.conversion import converted_constant, keep_imaginary
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, coerce
from hussar.frontend.inference.cells import Cells, unsteady_in
from hussar.frontend.inference.contents import Contents, MixedItems, outline, same_spelling
from hussar.frontend.inference.namespace import about_to_be, frozen_type
from hussar.frontend.inference.operators import describe
from hussar.frontend.inference.totals import narrowed, warn_of_total
from hussar.frontend.lookup import Candidate, candidates, family_of
from hussar.frontend.messages import NONE_OPERAND, none_operand
from hussar.frontend.options import Options
from hussar.frontend.reads import Place, Read, recorded
from hussar.frontend.registry import FALLBACK, LIVE, OUTER, REGISTRY, START, Handler, NotApplicable
from hussar.frontend.syntax.scopes import Variable
from hussar.frontend.typed import Emit, Operand, Role, Specialisation
from hussar.ir.function import Value, Watcher
from hussar.support.error_templates import ErrorTemplate
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import (
    BOOL,
    NONE,
    Compound,
    Constant,
    Number,
    OptionalOf,
    RefCounted,
    Static,
    TupleOf,
    Type,
    Virtual,
)
from hussar.types.joins import join
from hussar.types.semantics import CONVERTING, CPYTHON, Semantics
from hussar.types.typeof import typeof
from hussar.types.unions import NumberUnion, class_of

WALKS = (np.flatiter, np.ndindex, np.ndenumerate, np.nditer)  # iterators whose keys are (operation, maker)
ITERATORS = (enumerate, zip, reversed, iter, *WALKS)  # makers of virtuals that Python would use up
_C = TypeVar("_C", bound=Container)
_WITHOUT_UNIONS = {Number, Constant, Array, Static}  # the usual operands, for a quick test
_SEE_MANUAL = "Hussar's docs/language.md lists what is."
_RETURNED = ErrorTemplate(SystemError, ("a function returned that cannot",))


class Diverges(Exception):
    """Control never gets past the step that was recorded last."""


class TypeInferrer(Protocol):
    """Infers the types of a whole program, one specialisation at a time. `hussar.frontend.translate` has the one."""

    contents: Contents
    cells: Cells
    watcher: Watcher | None
    active: list[Specialisation]  # being typed, the entry first
    lifted: dict[object, Any]  # the function that was made of each inner scope
    applications: dict[Operand, Application]  # the innermost that each step is part of, by the step's result

    def specialise(
        self,
        function: FunctionType,
        types: tuple[Type, ...],
        options: Options,
        library: bool,
        result: Type | None = None,
    ) -> Specialisation: ...


def number_of(operand: Operand) -> Number:
    """Return the type of a number, constant or not, and refuse any other operand."""
    type = operand.type
    if isinstance(type, Number):
        return type
    if isinstance(type, Constant):
        return type.number
    raise NotApplicable


def value_of(operand: Operand) -> Any:
    """Return the operand's number if it is a constant, and otherwise None."""
    return operand.type.value if isinstance(operand.type, Constant) else None


def holds_union(type: Type) -> bool:
    """Whether it is a union of numbers, or a tuple, a slice or a list display that has one."""
    if isinstance(type, TupleOf) or (isinstance(type, Virtual) and type.maker in (slice, list)):
        return any(map(holds_union, type.items))
    return isinstance(type, NumberUnion)


def pack(items: Sequence[Operand], maker: object = None) -> Operand:
    """Make a tuple of the items, or a virtual of that maker."""
    types = tuple([item.type for item in items])
    return Operand(Virtual(maker, types) if maker else TupleOf(types), items)


def is_slice(index: Operand) -> bool:
    return isinstance(index.type, Virtual) and index.type.maker is slice


class Generator(NamedTuple):
    """The maker of the virtual that calling a generator function gives. The items are the arguments."""

    function: FunctionType
    options: Options
    yields: int
    library: bool
    unsteady: frozenset[Variable]

    def __str__(self) -> str:
        return f"generator {self.function.__name__}"


def is_generator(type: Type) -> bool:
    return isinstance(type, Virtual) and isinstance(type.maker, Generator)


def is_iterator(type: Type) -> bool:
    return isinstance(type, Virtual) and (type.maker in ITERATORS or is_generator(type))


def is_resumable(type: Type) -> bool:
    """Whether it is a generator that keeps its place in memory, so that each use goes on from the one before."""
    return isinstance(type, Virtual) and hasattr(getattr(type.maker, "function", None), "is_resumable")


def stored(operand: Operand) -> Operand:
    """Return an operand that is to be kept. Refuse an iterator, since a second use would not find it used up."""
    if is_iterator(operand.type) and not is_resumable(operand.type):
        raise CompileError("an iterator cannot be kept or passed on", "Write it in the loop that uses it.")
    return operand


class Site:
    """The place in a function that is being typed. Handlers record their steps here."""

    def __init__(self, inferrer: TypeInferrer, target: Specialisation, node: typed.Node) -> None:
        self.inferrer = inferrer
        self.target = target
        self.semantics = target.options.semantics
        self.steps: list[typed.Step] = []
        self.prelude: list[typed.Step] = []  # which comes before them
        self._outer: dict[int, Operand] = {}
        self.node = node  # that steps and errors belong to
        # For a bool that tests an optional: the optional, and the bool's value when that is not None.
        self.presences: dict[Operand, tuple[Operand, bool]] = {}
        self._applying: typed.Node | None = None  # the node whose handler is running
        self._application: Application | None = None  # of the innermost handler that is running
        self.characters: set[Operand] = set()  # strings that are known to have the length 1

    def record(self, step: typed.Step) -> None:
        """Append a step that may raise."""
        self.steps.append(step)

    def note(self, event: str, *details: object) -> None:
        if self.inferrer.watcher:
            self.inferrer.watcher(event, self, *details)

    def compute(
        self,
        type: Type,
        emit: Emit,
        *operands: Operand,
        role: Role = Role.PLAIN,
        cost: int = 0,
        writes: Sequence[Operand] = (),
        clobbers: bool = False,
        runs: Specialisation | None = None,
    ) -> Operand:
        """Record a step, and return its result. `hussar.frontend.typed.Compute` explains the options."""
        result = self._result(type)
        self.record(typed.Compute(self.node, result, emit, operands, role, cost, writes, clobbers, runs))
        return result

    def store(self, emit: Emit, target: Operand, *operands: Operand, role: Role = Role.PLAIN) -> Operand:
        """Record a step that changes the elements of its first operand, and gives None."""
        return self.compute(NONE, emit, target, *operands, role=role, writes=[target])

    def compute_as(self, key: object, type: Type, emit: Emit, *operands: Operand) -> Operand:
        """Record a step that does to its operands just what the key does."""
        return self._standing_for(key, operands, self.compute(type, emit, *operands))

    def advance(self, stream: Operand) -> None:
        """Declare a use of a generator, or of a stream that a static string names, whose order a program can see."""
        self.compute_as(ADVANCES, TupleOf(()), lambda e, stream: (), stream)

    def _standing_for(self, key: object, operands: Sequence[Operand], result: Operand) -> Operand:
        self.inferrer.applications[result] = Application(key, operands, {}, self._application, result)
        return result

    def _result(self, type: Type) -> Operand:
        result = Operand(type)
        if self._application:
            self.inferrer.applications[result] = self._application
        return result

    def read(self, place: Place) -> Read:
        return recorded(self.target.function, place, self.semantics.freezes_globals, about_to_be(place))

    def value_read(self, read: Read, subject: str) -> Operand:
        if read.slot is None:
            return self.outside(read.value, subject)
        return self._on_entry(LIVE, read.slot, typeof(read.value), subject)

    def outside(self, value: Any, subject: str) -> Operand:
        """Return the operand of a global, cell, attribute or default. An array or a generator is borrowed on entry."""
        if own := self.semantics.outside(value):
            return own(self)  # type: ignore[no-any-return]
        type = frozen_type(value, subject)
        if not type.holds_references:
            return Operand(type)
        if isinstance(type, TupleOf):
            return Operand(type, [self.outside(item, subject) for item in value])
        return self._on_entry(OUTER, value, type, subject)

    def _on_entry(self, key: str, value: object, type: Type, subject: str) -> Operand:
        if id(value) not in self._outer:
            handler = REGISTRY.find(key)
            assert handler
            self._outer[id(value)] = self._standing_for((key, id(value)), (), handler(self, value, type, subject))
            self.prelude.append(self.steps.pop())
        return self._outer[id(value)]

    def fail(self, reason: ErrorTemplate, *payload: Operand) -> NoReturn:
        step = typed.Fail(self.node, reason, payload)
        if self.steps and isinstance(label := self.steps[-1], typed.Label) and not label.params:
            label.failure = step
        self.record(step)
        raise Diverges

    def convert(self, operand: Operand, target: Number) -> Operand:
        """Convert a number to the target, with a run-time error if an integer type cannot hold it."""
        source = operand.type
        if source is target:
            return operand
        if not source.members:
            raise NotApplicable
        for member in source.members:
            keep_imaginary(class_of(member), target)
        if isinstance(source, Constant) and (result := converted_constant(source, target)):
            return Operand(result)
        return self.compute_as(SAME, target, lambda e, x: coerce(e, x, source, target), operand)

    def coerced(self, operand: Operand, type: Type) -> Operand:
        """Give the operand a type that its own has joined in."""
        return self.compute_as(SAME, type, lambda e, x: coerce(e, x, operand.type, type), operand)

    def join(self, types: Sequence[Type], subject: str, exactly: bool = False) -> Type:
        """Join the types. A routine converts numbers of different classes, unless they are a user's."""
        converts = self.target.library and not (exactly or hasattr(self.target.function, "keeps_classes"))
        joined = join(types, CONVERTING if converts and self.semantics.has_unions else self.semantics)
        if joined is None:
            listed = " and ".join(dict.fromkeys(map(str, types)))
            raise CompileError(f"{subject} would need to hold both {listed}", "Give it one type on all paths.")
        if joined.holds_references:
            for type in types:
                self.inferrer.contents.reconcile(type, joined, self.semantics)
        return joined

    def items(self, operand: Operand) -> Sequence[Operand]:
        """Return the items of a tuple, a virtual or another compound."""
        if not isinstance(operand.type, Compound):
            raise NotApplicable
        if operand.items is not None:
            return operand.items
        if isinstance(operand.type, TupleOf) and operand.type.is_table:
            return list(map(Operand, operand.type.items))
        return [self.compute_as((PART, n), type, _picker(n), operand) for n, type in enumerate(operand.type.items)]

    def started(self, iterable: Operand) -> Operand:
        """Return the iterable as a loop that starts here is to see it."""
        type = iterable.type
        handler = REGISTRY.find((family_of(type), START)) if isinstance(type, RefCounted) else None
        return handler(self, iterable) if handler else iterable

    def unwrapped(self, operand: Operand) -> Operand:
        """Return what a virtual list or a plain iterator runs over. Any other operand stays as it is."""
        if isinstance(operand.type, Virtual) and operand.type.maker in (list, iter):
            return self.items(operand)[0]
        return operand

    def present(self, operand: Operand, reason: ErrorTemplate = NONE_OPERAND) -> Operand:
        """Return the operand without None in its type. If it is None, the error is raised."""
        if operand.type == NONE:
            self.fail(reason)
        if not isinstance(operand.type, OptionalOf):
            return operand

        def unwrap(e: Emitter, optional: tuple[Value, Held]) -> Held:
            e.require(optional[0], reason)
            return optional[1]

        return self.compute_as(SAME, operand.type.item, unwrap, operand)

    def _present_operand(self, key: object, operands: Sequence[Operand], place: int) -> Operand:
        operand = operands[place]
        if operand.type != NONE and not isinstance(operand.type, OptionalOf):
            return operand
        return self.present(operand, none_operand(key, [x.type for x in operands], place))

    def is_there(self, optional: Operand) -> Operand:
        """Test whether an optional is not None. A fork on the answer narrows it."""
        flag = self.compute(BOOL, _picker(0), optional)
        self.presences[flag] = optional, True
        return flag

    def item_of(self, optional: Operand) -> Operand:
        """Return an optional's item, unchecked. Its parts are zeros if the optional is None."""
        assert isinstance(optional.type, OptionalOf)
        return self.compute_as(SAME, optional.type.item, _picker(1), optional)

    def truth(self, operand: Operand) -> Operand:
        """Return the operand's truth, as Python's bool or NumPy's."""
        if isinstance(operand.type, Number) and operand.type.kind == "bool":
            return operand
        return self.apply(operator.truth, operand)

    def apply(self, key: object, /, *operands: Operand, **keywords: Operand) -> Operand:
        """Run the handler of the semantics, or else the library's. What a handler applies is always the library's."""
        if result := self._by_cases(self.apply, key, operands, keywords):
            return result
        outer, self._applying = self._applying, self.node
        application = self._application = Application(key, operands, keywords, self._application)
        try:
            types = [x.type for x in operands]
            own = None if outer is self.node else self.semantics.handler(key, types)
            found = [Candidate(own)] if own else candidates(key, types, [x.type for x in keywords.values()])
            application.result = self._handle(found, key, operands, keywords)
            return application.result
        finally:
            self._applying, self._application = outer, application.outer

    def _by_cases(
        self, apply: Handler, key: object, operands: Sequence[Operand], keywords: dict[str, Operand]
    ) -> Operand | None:
        for operand in (*operands, *keywords.values()):
            if operand.type.__class__ not in _WITHOUT_UNIONS and holds_union(operand.type):
                from hussar.frontend.inference.cases import by_cases

                return by_cases(self, apply, key, operands, keywords)
        return None

    def declared(self, name: str, operand: Operand) -> Operand:
        """Return a variable's new value, cast if the options fix the type of that variable."""
        for declared, type in self.target.options.locals:
            if declared == name and isinstance(type, Number) and operand.type.members:
                return self.apply(Number(type.kind, type.bits).scalar_class, operand)
        return operand

    def _handle(
        self, found: Iterable[Candidate], key: object, operands: Sequence[Operand], keywords: dict[str, Operand]
    ) -> Operand:
        """Try each candidate until one gives a result."""
        advice = _SEE_MANUAL
        for handler, not_none, takes_key in found:
            given = list(operands)
            for place in not_none:
                given[place] = self._present_operand(key, operands, place)
            if not_none and given != list(operands) and (result := self._by_cases(self.apply, key, given, keywords)):
                return result
            arguments = [self, key, *given] if takes_key else [self, *given]
            try:
                if result := handler(*arguments, **keywords):
                    return result
            except NotApplicable as refusal:
                advice = str(refusal) or _SEE_MANUAL
                break
            except TypeError:
                if _accepts(handler, arguments, keywords):
                    raise
                advice = "These are not the arguments that it takes in compiled code."
                break
        raise CompileError(f"{describe(key, operands, keywords)} is not supported", advice)

    def apply_or_call(self, key: object, /, *operands: Operand, **keywords: Operand) -> Operand:
        """Apply a call that the user wrote. What the library cannot do natively, it may leave to Python."""
        if result := self._by_cases(self.apply_or_call, key, operands, keywords):
            return result
        start = len(self.steps)
        try:
            return self.apply(key, *operands, **keywords)
        except CompileError as error:
            if self.target.library or error.excerpts or not (fallback := REGISTRY.find(FALLBACK)):
                raise
            del self.steps[start:]
            application = self._application = Application(key, operands, keywords, self._application)
            try:
                application.result = fallback(self, key, *operands, **keywords)
                return application.result
            except NotApplicable as refusal:
                if not REGISTRY.find(key):
                    error.advice = str(refusal) or error.advice
                raise error from None
            finally:
                self._application = application.outer

    def container(self, kind: type[_C], given: Sequence[Sequence[Type]], tag: object = None) -> _C:
        """Return the type of a container that is made here. `given` has the types of its first items, by slot."""
        for types in given:
            self._outlast(types)
        origin = (self.target.function, tuple(map(outline, self.target.types)), self.node, tag)
        items = [self.inferrer.contents.item_type(origin, *each, self.semantics) for each in enumerate(given)]
        return kind(tuple(items), frozenset([origin]))

    def admit_all(self, container: Container, operands: Sequence[Operand]) -> None:
        """Admit an operand to each slot of a container, such as a key and its value. All slots get a type at once."""
        self._outlast([operand.type for operand in operands])
        for slot, operand in enumerate(operands):
            if container.items[slot] is None:
                self.inferrer.contents.widen(container, slot, stored(operand).type, self.semantics)
        for slot, operand in enumerate(operands):
            self.admit(container, slot, operand)

    def admit(self, container: Container, slot: int, operand: Operand) -> None:
        """See that the operand can be coerced to one of the container's item types."""
        self._outlast([operand.type])
        item, contents = container.items[slot], self.inferrer.contents
        joined = join([item, stored(operand).type], self.semantics) if item else None
        if item and joined and (joined == item or (not container.origins and _is_alike(joined, item, self.semantics))):
            contents.reconcile(operand.type, item, self.semantics)
            return
        contents.widen(container, slot, operand.type, self.semantics)
        if item and joined and not contents.stale and _is_alike(joined, item, CPYTHON):
            contents.reconcile(operand.type, item, self.semantics)  # its maker's semantics join the two otherwise
            return
        if not (contents.stale and container.origins):
            raise MixedItems(f"a {container} cannot hold {operand.type}", "Convert it to the type of the others.")
        if not (item and joined):
            self.fail(_RETURNED)  # for this attempt only

    def _outlast(self, types: Sequence[Type]) -> None:
        """Give cells to the variables of closures that go into a container, as those may be called at any time."""
        self.inferrer.cells.require([variable for type in types for variable in unsteady_in(type)])

    def library(self, function: Callable[..., Any], *types: Type) -> Specialisation:
        """Type a function of the library that is written in the compiled subset."""
        assert isinstance(function, FunctionType)
        try:
            options = Options() if self.semantics.has_unions else Options(semantics=CONVERTING)
            return self.inferrer.specialise(function, types, options, True)
        except CompileError as error:  # the user knows the call, and not what the routine does inside
            if error.excerpts or isinstance(error, MixedItems):  # the first is in a function that the user passed
                raise
            raise NotApplicable(error.advice) from None

    def call_library(self, function: Callable[..., Any], *operands: Operand) -> Operand:
        return self.call(self.library(function, *[x.type.widened() for x in operands]), operands)

    def reduce_with(self, function: Callable[..., Any], iterable: Operand, start: Operand) -> Operand:
        """Call a routine that totals an iterable. A constant start stays one, and so takes the items' NumPy type."""
        routine = self.library(function, iterable.type.widened(), start.type)
        return self.total(start, self.call(routine, (iterable, start)))

    def total(self, start: Operand, total: Operand) -> Operand:
        """Return the total, with a warning if it has a narrower type than it started with."""
        if narrow := narrowed(start.type, total.type):
            warn_of_total(self.target, self.node.lineno, "this total", narrow)
        return total

    def call(self, callee: Specialisation, operands: Sequence[Operand]) -> Operand:
        result = self._result(callee.result or NONE)
        self.record(typed.Call(self.node, result, callee, operands))
        if callee.result is None:
            self.fail(_RETURNED)
        return result


def _is_alike(joined: Type, item: Type, semantics: Semantics) -> bool:
    """Whether an item type that is fixed will do, where it is not quite the join."""
    if isinstance(joined, Number) and isinstance(item, Number):
        return semantics.stores_as(joined, item)
    if isinstance(joined, Compound) and isinstance(item, Compound):
        return all(_is_alike(*pair, semantics) for pair in zip(joined.items, item.items, strict=True))
    return same_spelling(joined, item) and getattr(joined, "writable", None) is getattr(item, "writable", None)


def _accepts(handler: Handler, arguments: Sequence[object], keywords: dict[str, Operand]) -> bool:
    try:
        inspect.signature(handler).bind(*arguments, **keywords)
    except TypeError:
        return False
    return True


def _picker(n: int) -> Emit:
    return lambda e, items: items[n]
