"""Finds the order of instructions, their loops, and the variables that are live at each."""

from __future__ import annotations

from hussar.dynamic.bytecode.instructions import Instruction, Loop, Op, Undecodable

_READING = (Op.LOAD, Op.SAVE, Op.MAKE_CELL, Op.LOAD_CELL, Op.STORE_CELL)


def analyse(entry: Instruction) -> list[Instruction]:
    """Fill in the fields of the instructions that can be reached, and list those in reverse postorder."""
    ordered = _reverse_postorder(entry)
    for number, each in enumerate(ordered):
        each.order, each.live = number, 0
    _find_loops(ordered)
    _find_live_variables(ordered)
    return ordered


def _following(instruction: Instruction) -> list[Instruction]:
    handler = instruction.handler
    return [handler.target, *instruction.successors()] if handler else instruction.successors()


def _reverse_postorder(entry: Instruction) -> list[Instruction]:
    order, seen = [], {entry}
    stack = [(entry, iter(_following(entry)))]
    while stack:
        for each in stack[-1][1]:
            if each not in seen:
                seen.add(each)
                stack.append((each, iter(_following(each))))
                break
        else:
            order.append(stack.pop()[0])
    return order[::-1]


def _find_loops(ordered: list[Instruction]) -> None:
    sources: dict[Instruction, list[Instruction]] = {each: [] for each in ordered}
    for each in ordered:
        for target in _following(each):
            sources[target].append(each)
    for header in ordered:  # outer loops first, so that inner ones claim their own
        if pending := [source for source in sources[header] if source.order >= header.order]:
            loop = header.heads = Loop(header)
            loop.parent, loop.depth = header.loop, 1 + (header.loop.depth if header.loop else 0)
            header.loop = loop
            for each in pending:  # grows as it goes
                if each.order < header.order:
                    raise Undecodable("one of its loops has two entries")
                if each.loop is not loop:
                    each.loop = loop
                    pending += sources[each]
    for each in ordered:
        around = each.loop
        while around:
            around.last = each.order
            around.yields |= each.op is Op.YIELD
            around.stores |= 1 << each.arg if each.op is Op.STORE else 0
            around = around.parent


def _restorers(save: Instruction) -> list[Instruction]:
    """Find the stores that give a saved variable back, after the loop and in its handler. Give none if in doubt."""
    loop = save
    while loop.op in (Op.SAVE, Op.MAKE_CELL, Op.SWAP, Op.APPLY):
        loop = loop.next
    if loop.op is not Op.NEXT or not loop.handler:
        return []
    stores = []
    for at in (loop.target, loop.handler.target):
        while at.op in (Op.SWAP, Op.POP) or (at.op is Op.STORE and at.arg != save.arg):
            at = at.next
        stores.append(at)
    return stores if all(each.op is Op.STORE for each in stores) else []


def _find_live_variables(ordered: list[Instruction]) -> None:
    restorers = {each: _restorers(each) for each in ordered if each.op is Op.SAVE}
    has_changed = True
    while has_changed:
        has_changed = False
        for each in reversed(ordered):
            live = 0
            for target in each.successors():
                live |= target.live
            if each.op is Op.STORE:
                live &= ~(1 << each.arg)
            elif each.op is Op.SAVE and (stores := restorers[each]):  # it is needed only if it is needed afterwards
                live &= ~(1 << each.arg)
                for store in stores:
                    live |= store.next.live & 1 << each.arg
            elif each.op in _READING:
                live |= 1 << each.arg
            if each.handler:
                live |= each.handler.target.live
            has_changed |= live != each.live
            each.live = live
