"""Places the counting of references to memory that compiled code makes.

A new array, and a variable that may hold one where paths join, owns a reference, and gives it up after its last use.
Everything else borrows: a parameter from its caller, and a view, a tuple or a fused expression from the owners that
it was made of, which its uses keep alive. So taking a view counts nothing. A path that raises out of its function
releases nothing either: the call's arena frees whatever is left, or else the ledger of the function that catches does.
Sets of owners are bit masks.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence

from hussar.frontend import typed
from hussar.frontend.planning.fusion import Fate
from hussar.frontend.typed import Gives, Operand, Specialisation, Step


class Ownership:
    """Finds the owners. `lends` says if a callee's result is borrowed, and `keeps` if it may keep an argument.

    An item of a container is borrowed from that, unless it is among the `counted_items`.
    `after` has the owners that die at a step, by its number, and `along` those that die on an edge.
    """

    def __init__(
        self,
        steps: Sequence[Step],
        fates: dict[Operand, Fate],
        lends: Callable[[Specialisation], bool],
        keeps: Callable[[Specialisation], bool],
        counted_items: Collection[Operand],
    ) -> None:
        self._counted_items = counted_items
        self.steps = steps
        self.owners: dict[Operand, int] = {}  # each one's own bit
        self._roots: dict[Operand, int] = {}
        self.after: dict[int, list[Operand]] = {}
        self.along: dict[typed.Goto, list[Operand]] = {}
        self._sources: dict[Operand, int] = {}  # what each variable that owns may be given
        self._passed = 0
        while self._find_owners(fates, lends):
            pass
        self._by_bit = list(self.owners)
        self._results = [step.operand for step in steps if isinstance(step, typed.Return)]
        self.returns_owned = bool(self.roots(self._results))
        self._kept = self.roots([x for step in steps if _may_keep(step, keeps) for x in typed.operands_of(step)])
        self._live_after: dict[Operand, int] = {}
        self._live_before: dict[int, int] = {}
        self._live_in: dict[typed.Label, int] = {}
        while self.owners and self._find_deaths(self._live_in):
            pass

    def alive_before(self, number: int) -> list[Operand]:
        """List the owners that hold references when the step of that number starts."""
        return self._listed(self._live_before.get(number, 0))

    def alive_at(self, label: typed.Label) -> list[Operand]:
        """List the owners that hold references where the block starts, with its parameters."""
        return [*self._listed(self._live_in.get(label, 0)), *label.params]

    def exposed_to(self, numbers: Iterable[int]) -> set[Operand]:
        """Find the owners that are in use at any of these steps, or that go on to a variable or to the caller."""
        mask = self._passed | self.roots(self._results)
        for number in numbers:
            mask |= self._live_before.get(number, 0)
        return set(self._listed(mask))

    def is_confined(self, owner: Operand) -> bool:
        """Whether nothing but its own uses refers to a new array, so that it can be in the frame."""
        return not self.owners[owner] & (self._kept | self._passed | self.roots(self._results))

    def can_overwrite(self, owner: Operand) -> bool:
        """Whether a new array can take the place, in the frame, of the one that its step made before.

        If it is returned it must be moved out, so it must be the one array of the result that may be there.
        """
        family, before = self.owners[owner], 0
        while family != before:
            before = family
            family |= sum(self.owners[param] for param, sources in self._sources.items() if sources & before)
        if family & (self._kept | self._live_after[owner] & ~self.owners[owner]):
            return False
        returned = [[x for x in typed.flattened([result]) if self.roots([x]) & family] for result in self._results]
        return all(len(xs) < 2 and all(getattr(x.type, "view", None) is False for x in xs) for xs in returned)

    def roots(self, operands: Sequence[Operand]) -> int:
        mask = 0
        for operand in operands:
            mask |= self._roots.get(operand, 0) if operand.items is None else self.roots(operand.items)
        return mask

    def _own(self, operand: Operand) -> None:
        self._roots[operand] = self.owners.setdefault(operand, 1 << len(self.owners))

    def _find_owners(self, fates: dict[Operand, Fate], lends: Callable[[Specialisation], bool]) -> bool:
        """Walk forward once. Return whether a loop's variable has become an owner, so that another walk is due."""
        passed: set[typed.Label] = set()
        again = False
        for step in self.steps:
            if isinstance(step, typed.Label):
                passed.add(step)
            elif isinstance(step, typed.Compute | typed.Call) and step.result.type.holds_references:
                if isinstance(step, typed.Call):
                    borrows = lends(step.callee)
                elif step.role.gives is Gives.ITEM:
                    borrows = step.result not in self._counted_items
                else:
                    borrows = step.role.gives in (Gives.BORROWED, Gives.VIEW) or fates.get(step.result) is Fate.FUSED
                if borrows:
                    self._roots[step.result] = self.roots(step.operands)
                else:
                    self._own(step.result)
            for goto in typed.edges_of(step):
                for arg, param in zip(goto.args, goto.target.params, strict=True):
                    if roots := self.roots([arg]):
                        again |= param not in self.owners and goto.target in passed
                        self._own(param)
                        self._sources[param] = self._sources.get(param, 0) | roots
                        self._passed |= roots
        return again

    def _find_deaths(self, live_in: dict[typed.Label, int]) -> bool:
        """Walk backward once, and return whether anything was learnt."""
        before, live = dict(live_in), 0
        for number in reversed(range(len(self.steps))):
            step = self.steps[number]
            used = self.roots(typed.operands_of(step))
            if isinstance(step, typed.Attempt):
                if step.goto:
                    self.along[step.goto] = self._listed(live & ~live_in.get(step.goto.target, 0))
                continue
            if number and isinstance(attempt := self.steps[number - 1], typed.Attempt):  # whose edge starts within it
                used |= self.roots(attempt.handled)
                if attempt.goto:
                    used |= self.roots(attempt.goto.args) | live_in.get(attempt.goto.target, 0)
            if edges := typed.edges_of(step):
                live = used
                for goto in edges:
                    live |= live_in.get(goto.target, 0)
                for goto in edges:
                    self.along[goto] = self._listed(live & ~live_in.get(goto.target, 0))
                continue
            if isinstance(step, typed.Return | typed.Fail):
                live = 0
            made = step.params if isinstance(step, typed.Label) else [getattr(step, "result", None)]
            defined = sum(self.owners.get(operand, 0) for operand in made if operand)
            if defined and isinstance(step, typed.Compute):
                self._live_after[step.result] = live
            self.after[number] = self._listed((used | defined) & ~live)
            live = self._live_before[number] = (live | used) & ~defined
            if isinstance(step, typed.Label):
                live_in[step] = live
        return live_in != before

    def _listed(self, mask: int) -> list[Operand]:
        owners = []
        while mask:
            owners.append(self._by_bit[mask.bit_length() - 1])
            mask ^= 1 << mask.bit_length() - 1
        return owners


def _may_keep(step: Step, keeps: Callable[[Specialisation], bool]) -> bool:
    if isinstance(step, typed.Call):
        return keeps(step.callee)
    return isinstance(step, typed.Compute) and step.role.keeps
