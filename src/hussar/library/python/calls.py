"""Calls a Python object from compiled code.

One reference is owned at a time: the tuple of the arguments, and then the result. Each array in the result is adopted:
a block of the arena takes a reference to it, and is its owner from then on.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, can_box, owners_in, take_apart
from hussar.frontend.emitting.unbox import Unboxer
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.support.conform import Conformer
from hussar.support.error_templates import ALREADY_SET
from hussar.support.symbol_names import NOTHING
from hussar.tuples import NamedTuple
from hussar.types.core import NONE, Static, TupleOf, Type
from hussar.types.guards import usual_guard
from hussar.types.lasting import any_lasts, rebuilt


class PythonCall(NamedTuple):
    """A call of a Python object. The last `arguments` go by `keywords`. Without a `result`, any result is dropped."""

    function: Callable[..., Any]
    arguments: TupleOf
    keywords: tuple[str, ...] = ()
    result: Type | None = None
    exact: bool = False  # see `Conformer`

    def emit(self, e: Emitter, held: Held) -> Held:
        state, failed, parts = e.enter_python(), Block(I64, cold=True), list[Value]()
        boxer = Boxer(e, iter(take_apart(held, self.arguments)))
        returned = call_with(boxer, self.function, self.arguments, self.keywords)
        if self.result:
            name = str(Static(getattr(self.function, "function", self.function)))
            returned, parts = _unboxed(e, returned, Conformer(name, self.result, self.exact), failed)
            parts = _adopted(e, returned, parts, self.result, failed)
        else:
            e.proceed_if(e.binary(ops.NE, returned, 0), failed, 0)
        e.perform("Py_DecRef", returned)
        e.jump(done := Block())
        e.perform("Py_DecRef", *e.place(failed))
        e.leave_python(state)
        e.fail(e.reasons.name(ALREADY_SET))
        e.place(done)
        e.leave_python(state)
        return e.assemble(self.result or NONE, iter(parts), bounded=True)


def require_boxable(types: Sequence[Type]) -> None:
    if unfit := [type for type in types if not can_box(type)]:
        raise NotApplicable(f"A value of type {unfit[0]} cannot be passed to Python.")


def call_python(
    site: Site,
    function: Callable[..., Any],
    operands: Sequence[Operand],
    keywords: Mapping[str, Operand],
    result: Type,
    *,
    stores: bool = True,
    writes: Sequence[Operand] = (),
    exact: bool = False,
) -> Operand:
    """Record a call of a Python function. For `exact`, see `Conformer`.

    `stores` says that it may write to any array, and `writes` lists the operands that it is known to change. A
    function that does neither gets copies of typed containers, which spares them from becoming lasting.
    """
    arguments = pack([*operands, *keywords.values()])
    if not (stores or writes) and any_lasts([arguments.type]):
        arguments = site.coerced(arguments, rebuilt(arguments.type, copied=True))
    assert isinstance(arguments.type, TupleOf)
    require_boxable(arguments.type.items)
    call = PythonCall(function, arguments.type, tuple(map(sys.intern, keywords)), result, exact)
    role = Role.KEEPS if arguments.type.holds_references or result.holds_references else Role.PLAIN
    role = Role.SHARES if any_lasts([arguments.type, result]) else role
    return site.compute(result, call.emit, arguments, role=role, writes=writes, clobbers=stores)


def _unboxed(e: Emitter, returned: Value, conformer: Conformer, failed: Block) -> tuple[Value, list[Value]]:
    """Unbox a result, or what the conformer gives in its place.

    Return it and its parts. `failed` releases its argument.
    """
    test, mismatch, fits = Block(I64), Block(cold=True), Block()
    e.jump(test, returned)
    (returned,) = e.place(test)
    e.proceed_if(e.binary(ops.NE, returned, 0), failed, 0)
    parts = Unboxer(e, mismatch, exact=False).parts(returned, usual_guard(conformer.type))
    e.jump(fits)
    e.place(mismatch)
    conformed = e.invoke("PyObject_CallOneArg", e.address_of(conformer), returned)
    e.perform("Py_DecRef", returned)
    e.jump(test, conformed)
    e.place(fits)
    return returned, parts


def _adopted(e: Emitter, returned: Value, parts: list[Value], type: Type, failed: Block) -> list[Value]:
    owners = {}
    for borrowed in owners_in(e.assemble(type, iter(parts)), type):
        absent = e.binary(ops.EQ, borrowed, e.symbol(NOTHING))
        owner = e.call_shared("heap.adopt", e.use_arena(), e.select(absent, e.const(I64, 0), borrowed))
        e.proceed_if(e.binary(ops.NE, owner, -1), failed, returned)
        owners[borrowed] = e.select(absent, borrowed, owner)
    return [owners.get(part, part) for part in parts]
