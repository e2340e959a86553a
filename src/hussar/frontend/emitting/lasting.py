"""Emits the outermost function of a program that meets lasting blocks.

Closing the arena cannot put their counts right. So the program runs as if in a `try`, with a ledger that is swept if it
raises, and the references in its result are left to the arena, which releases them once the result has been boxed.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hussar.frontend.emitting.catching import CatchingEmitter
from hussar.frontend.emitting.emitter import COUNTED, LASTING, WORDS, Emitter, Reasons
from hussar.frontend.emitting.ledger import Ledger
from hussar.frontend.emitting.objects import Objects
from hussar.ir.function import Callee, Function


def outermost(
    entry: Callee, ledger_words: Callable[[str], int] | None, owner_mask: int | None, reasons: Reasons, objects: Objects
) -> Emitter:
    """Emit the function that calls the entry. That takes a ledger if there is a way to count its words.

    Without an `owner_mask`, the caller is compiled code. That takes the result over, and its arena counts as it did.
    """
    params = entry.signature.params[: -1 if ledger_words else None]
    function = Function(f"{entry.name}.outermost", entry.signature._replace(params=params), exported=True)
    e = CatchingEmitter(function, reasons, objects, False, NotImplemented)
    *_, e.arena = args = list(e.block.params)
    if owner_mask is not None:
        e.store(e.at(e.use_arena(), COUNTED), e.word(LASTING), WORDS)
    ledger = Ledger(e, None)
    if ledger_words:
        own = ledger.for_recursion(entry.name)
        results = e.call_then_clean_up(entry, [*args, own], partial(ledger.sweep, own))
    else:
        results = e.call(entry, *args)
    for number, part in enumerate(results):
        if owner_mask and owner_mask >> number & 1:
            e.call_shared("lasting.bequeath", e.use_arena(), part)
    e.ret(*results)
    if ledger_words:
        ledger.make_own(ledger_words)
    return e
