"""What emission needs to know about whole arrays in each function: its steps, what is fused, and who owns what."""

from __future__ import annotations

from collections.abc import Callable

from hussar.frontend import typed
from hussar.frontend.planning.fusion import Fate, fates
from hussar.frontend.planning.ownership import Ownership
from hussar.frontend.planning.splice import spliced
from hussar.frontend.typed import Gives, Operand, Specialisation, Step
from hussar.tuples import NamedTuple


class ArrayPlan(NamedTuple):
    steps: list[Step]
    fates: dict[Operand, Fate]
    ownership: Ownership
    stores: bool  # whether it may store to an array
    keeps: bool  # whether it may keep a reference to an argument


class ArrayPlans:
    """Plans each function once, a callee before its caller. The worst is assumed of a recursive one."""

    def __init__(self, is_recursive: Callable[[Specialisation], bool], drops: bool, lasting: bool) -> None:
        self._drops = drops
        self._lasting = lasting  # so that Python may change containers whenever it is called
        self._dropping: dict[Specialisation, bool] = {}
        self._is_recursive = is_recursive
        self._plans: dict[Specialisation, ArrayPlan] = {}

    def lends(self, callee: Specialisation) -> bool:
        return not self._is_recursive(callee) and not self.of(callee).ownership.returns_owned

    def _stores(self, callee: Specialisation) -> bool:
        return self._is_recursive(callee) or self.of(callee).stores

    def _keeps(self, callee: Specialisation) -> bool:
        return not self.lends(callee) or self.of(callee).keeps

    def _may_drop(self, step: Step) -> bool:
        """Whether the step may give up a reference that a container held."""
        if not isinstance(step, typed.Call):
            if not isinstance(step, typed.Compute):
                return False
            return step.role.drops or step.runs is not None or (self._lasting and step.clobbers)
        if step.callee not in self._dropping:
            self._dropping[step.callee] = self._is_recursive(step.callee) or any(map(self._may_drop, step.callee.steps))
        return self._dropping[step.callee]

    def _ownership(self, steps: list[Step], decided: dict[Operand, Fate]) -> Ownership:
        """Find the owners. An item needs a reference of its own only if it may be dropped while it is in use."""
        takes = [step for step in steps if isinstance(step, typed.Compute) and step.role.gives is Gives.ITEM]
        items = {step.result for step in takes if self._drops and step.result.type.holds_references}
        ownership = Ownership(steps, decided, self.lends, self._keeps, items)
        if items:
            exposed = items & ownership.exposed_to([n for n, step in enumerate(steps) if self._may_drop(step)])
            if exposed != items:
                return Ownership(steps, decided, self.lends, self._keeps, exposed)
        return ownership

    def of(self, source: Specialisation) -> ArrayPlan:
        if source not in self._plans:
            steps = spliced(source, self._is_recursive)
            decided = fates(steps, self._stores)
            computes = [step for step in steps if isinstance(step, typed.Compute)]
            callees = {step.callee for step in steps if isinstance(step, typed.Call)}
            self._plans[source] = ArrayPlan(
                steps,
                decided,
                self._ownership(steps, decided),
                any(step.stores for step in computes) or any(map(self._stores, callees)),
                any(step.role.keeps for step in computes) or any(map(self._keeps, callees)),
            )
        return self._plans[source]
