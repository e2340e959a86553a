"""The IR builder as the library's emitters see it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from hussar.frontend.emitting.objects import ObjectBuilder, Objects
from hussar.frontend.emitting.representation import Held, representation_of
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Access, Block, Callee, Function, Signature, Value
from hussar.ir.ops import Op
from hussar.support.error_templates import ErrorTemplate, reported_as
from hussar.support.symbol_names import SHARED
from hussar.tensor.graph import Element
from hussar.types.core import INT, DType, Type
from hussar.types.encoded import Encoded

if TYPE_CHECKING:
    from hussar.frontend.emitting.ledger import Ledger
    from hussar.frontend.emitting.outlining import PerThread

# Where a block has its number of references, its arena, and any Python object that it holds, from its data.
COUNT, HOME, OBJECT = -8, -16, -24
LASTING = 1  # the home of a block that has left its arena: see `hussar.library.memory.lasting`
ARENA_BYTES, COUNTED = 96, 16  # the word of an arena that is LASTING if it counts such blocks too, and else 0
WORDS = Access("words")  # the runtime's own memory
OUT_OF_MEMORY = ErrorTemplate(MemoryError, ("unable to allocate {0} bytes",), (INT,))
TOO_BIG = ErrorTemplate(
    ValueError, ("array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size.",)
)


class Reasons:
    """Gives each reason of a program a readable name of its own."""

    def __init__(self, strict: bool = True) -> None:
        self.by_name: dict[str, ErrorTemplate] = {}
        self._strict = strict

    def name(self, reason: ErrorTemplate) -> str:
        shown = reported_as(reason.kind, strict=True)
        name = stem = f"{shown.__name__}: {', '.join(map(str, reason.arguments))}".removesuffix(": ")
        if shown is not reason.kind:
            reason = reason._replace(kind=reported_as(reason.kind, self._strict))
        count = 1
        while self.by_name.setdefault(name, reason) != reason:
            count += 1
            name = f"{stem} #{count}"
        return name


class Emitter(ObjectBuilder):
    """Builds the IR of one function. `call_function(specialisation, *held)` emits a call of a typed function."""

    def __init__(
        self, function: Function, reasons: Reasons, objects: Objects, fast: bool, call_function: Callable[..., Held]
    ) -> None:
        super().__init__(function, objects)
        self.reasons = reasons
        self.fast = fast or None  # the auxiliary field of the user's float arithmetic
        self.approximate = fast  # whether a maths function may err by a few units in the last place
        self.call_function = call_function
        self.arena: Value | None = None
        self.budget: Value | None = None  # how many recursive calls may still nest
        self.ledger: Ledger | None = None  # while an exception from what is being emitted may be caught
        self.allocates = False
        self.helpers: list[Function] = []  # that were made for this one to call
        self.threaded = False  # whether blocks of other threads' arenas may be met, whose counts are not to be touched
        self.lasting = False  # whether lasting blocks may be met. That makes it `threaded` too

    @property
    def may_postpone(self) -> bool:
        return type(self) is Emitter and not (self.ledger or self.parallel)  # a `try` needs each step's exits apart

    def pure_call(self, name: str, type: ir.Type, *args: Value) -> Value:
        loose = self.approximate and name in ops.APPROXIMABLE
        return self.append(ops.APPROXIMATE if loose else ops.PURE_CALL, type, args, name)

    def unary(self, op: Op, x: Value) -> Value:
        return self.append(op, x.type, (x,))

    def binary(self, op: Op, x: Value | float, y: Value | float, aux: Any = None) -> Value:
        """Emit an operator or a comparison. At most one operand is a plain number."""
        if not isinstance(x, Value):
            x = self.const(y.type, x)  # type: ignore[union-attr]
        elif not isinstance(y, Value):
            y = self.const(x.type, y)
        return self.append(op, ir.BOOL if op.result == "C" else x.type, (x, y), aux)  # type: ignore[arg-type]

    def select(self, condition: Value, yes: Value | float, no: Value | float) -> Value:
        return self.op(ops.SELECT, condition, yes, no)

    def checked(self, op: Op, x: Value | int, y: Value | int, reason: ErrorTemplate) -> Value:
        return self.binary(op, x, y, self.reasons.name(reason))

    def require(self, condition: Value, reason: ErrorTemplate, *payload: Value) -> None:
        self.check(condition, self.reasons.name(reason), *payload)

    def forbid(self, condition: Value, reason: ErrorTemplate, *payload: Value) -> None:
        self.require(self.unary(ops.NOT, condition), reason, *payload)

    def always_raise(self, reason: ErrorTemplate) -> None:
        """Emit a check that always fails. Unlike `fail`, this leaves the block open."""
        self.require(self.const(ir.BOOL, 0), reason)

    def raise_if_unseen(self, reason: ErrorTemplate) -> None:
        """Raise this in place of a costlier error of its class, if a clause will catch that and never show it."""

    def usually(self, conditions: Sequence[Value], usual: Value, rare: Callable[[], Value]) -> Value:
        """Give `usual` if all conditions hold, and otherwise what `rare` emits into a cold block."""
        cold, after = Block(cold=True), Block(usual.type)
        for condition in conditions[:-1]:
            self.branch(condition, further := Block(), cold)
            self.place(further)
        self.branch(conditions[-1], after, cold, [usual])
        self.place(cold)
        self.jump(after, rare())
        return self.place(after)[0]

    def allocate(self, shape: Sequence[Value], size: int, zeroed: bool = False) -> tuple[Value, Value]:
        total = self.checked_size(shape, size)
        data = self.call_shared("heap.allocate", self.use_arena(), total, self.word(zeroed))
        self.require(self.binary(ops.NE, data, 0), OUT_OF_MEMORY, total)
        owner = self.binary(ops.ADD, data, 1)
        self.fresh.add(owner)
        if self.ledger:
            self.ledger.allocated(owner)
        return data, owner

    def checked_size(self, shape: Sequence[Value], size: int) -> Value:
        """Emit an array's size in bytes, and raise if that overflows."""
        total = self.word(size)
        for length in shape:
            total = self.fold(ops.CHECKED_MUL, total, length, self.reasons.name(TOO_BIG))
        return total

    def share_out(
        self, units: Value, size: Value, piece: Callable[[Value, Value], object], states: Sequence[PerThread] = ()
    ) -> None:
        from hussar.frontend.emitting.outlining import share_out

        ledger, self.ledger = self.ledger, None  # a task closes its own arena
        share_out(self, units, size, piece, states)
        self.ledger = ledger

    def use_arena(self) -> Value:
        """Return the call's arena, for a routine that puts something in it."""
        assert self.arena
        self.allocates = True
        return self.arena

    def call_shared(self, name: str, *words: Value) -> Value:
        """Call a routine of the library of which the process has one copy. It deals in words."""
        return self.call(Callee(f"{SHARED}{name}", Signature((ir.I64,) * len(words), (ir.I64,))), *words)[0]

    def retain(self, owner: Value) -> None:
        if owner.block:
            counted = self.binary(ops.NE, self.binary(ops.AND, owner, 1), 0)
            if self.threaded and self.arena:
                home = self.load(
                    ir.I64, self.select(counted, self.binary(ops.ADD, owner, HOME - 1), self.op(ops.SINK)), WORDS
                )
                if self.lasting:
                    lasts = self.binary(ops.EQ, home, self.load(ir.I64, self.at(self.arena, COUNTED), WORDS))
                    add = partial(self.op, ops.ATOMIC_ADD, self.at(owner, COUNT - 1), self.word(1))
                    self.when(self.binary(ops.AND, counted, lasts), add)
                counted = self.binary(ops.AND, counted, self.binary(ops.EQ, home, self.arena))
            count = self.select(counted, self.binary(ops.ADD, owner, COUNT - 1), self.op(ops.SINK))
            self.store(count, self.binary(ops.ADD, self.load(ir.I64, count, WORDS), 1), WORDS)

    def release(self, owner: Value, often_shared: bool = False) -> None:
        """Drop a reference. If it is `often_shared`, one that is not the last is dropped without a call."""
        if owner.block and self.arena:
            if self.ledger:
                self.ledger.released(owner)
            counted = self.all_of([]) if owner in self.fresh else self.binary(ops.NE, self.binary(ops.AND, owner, 1), 0)
            release = self._release_shared if often_shared else partial(self.call_shared, "heap.release", self.arena)
            self.when(counted, partial(release, owner))

    def _release_shared(self, owner: Value) -> None:
        assert self.arena
        last, done, count = Block(), Block(), self.load(ir.I64, self.at(owner, COUNT - 1), WORDS)
        if self.threaded:
            self.proceed_if(self.binary(ops.EQ, self.load(ir.I64, self.at(owner, HOME - 1), WORDS), self.arena), last)
        self.proceed_if(self.binary(ops.NE, count, 1), last)
        self.store(self.at(owner, COUNT - 1), self.binary(ops.SUB, count, 1), WORDS)
        self.jump(done)
        self.place(last)
        self.call_shared("heap.release", self.arena, owner)
        self.jump(done)
        self.place(done)

    def keep(self, holder: Value, first: Value, extent: Value | int, pattern: int) -> None:
        """Make lasting what has just been stored in that many bytes, if the owner that they belong to is."""
        if self.lasting and pattern:
            lasts = self.binary(ops.EQ, self.load(ir.I64, self.at(holder, HOME - 1), WORDS), LASTING)
            self.when(lasts, lambda: self.invoke(f"{SHARED}lasting.keep", first, extent, pattern))

    def assemble(self, type: Type, parts: Iterator[Value], bounded: bool = False) -> Held:
        """Make a value of the type's parts. `bounded` tells the optimiser that no dimension is large."""
        return representation_of(type).assemble(self, type, parts, bounded)


@cache
def storage(dtype: DType) -> Element:
    """Describe an array's elements to the tensor layer."""
    parts = dtype.scalar.parts
    return Element(dtype.name, parts[0], len(parts), dtype.size if isinstance(dtype.scalar, Encoded) else 0)
