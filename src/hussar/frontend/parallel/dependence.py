"""Decides whether the iterations of a parallel loop may run in any order.

For each write, and each other access to the same object, it asks whether two different iterations can have the same
subscripts. The answer is a condition on what is known before the loop, such as `window > hop`, which is tested when the
loop starts. A condition that holds at all ordinary sizes is a *conflict*, and the loop is compiled for one thread.

Two things are taken on the word of `prange`: that plain stores at indices from data go to different elements, and that
a vector whose neighbouring elements bound a range, like `offsets[i]` and `offsets[i + 1]`, is sorted.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import product

from hussar.frontend.parallel.accesses import Access, Accesses
from hussar.frontend.parallel.copies import can_copy
from hussar.frontend.parallel.definitions import Use
from hussar.frontend.parallel.indices import Variance
from hussar.frontend.parallel.updates import Combine
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, Specialisation
from hussar.ir.inequalities import Cases, Polynomial, Rows, equal, solve, variable
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array

_ALWAYS: Cases = [[]]
_SMALL, _LARGE = 3, 1000


class Overlap(NamedTuple):
    """Two arrays from outside, of which the first is written. They must not share memory."""

    written: Operand
    other: Operand
    may_be_identical: bool


class _Load(NamedTuple):
    vector: Hashable
    subscript: Polynomial
    value: Polynomial
    is_sorted: bool


class Dependences:
    """Finds whether a loop may use threads: if there is no `conflict`, and at run time no hazard or overlap.

    The iteration whose number is the `pivot` writes what others read. It runs alone, in its turn. An array that
    the loop only updates by one of the `updates` has no conflict. It is `copied` instead, for each run of iterations.
    """

    def __init__(
        self,
        site: Site,
        piece: Specialisation,
        arguments: Sequence[Operand],
        may_split: bool,
        updates: Mapping[Operand, Combine],
    ) -> None:
        self._accesses = accesses = Accesses(site, piece, arguments)
        self._unknowns = accesses.unknowns
        self._first, self._stop, step = [accesses.number(Use(None, arguments[0], (n,))) for n in range(3)]
        self._may_split = may_split and step.constant == 1
        self.conflict: Access | None = None
        self.hazards: list[Rows] = []
        self.overlaps: list[Overlap] = []
        self.pivot: Polynomial | None = None
        self.copied: dict[Operand, Combine] = {}
        by_origin: dict[Hashable, list[Access]] = {}
        for access in accesses.found:
            by_origin.setdefault(access.view.origin, []).append(access)
        for origin, group in by_origin.items():
            if not (write := self._conflict_in(group)):
                continue
            array = next((x for x in updates if x is origin), None)
            if not (array and can_copy(array.type, updates[array], accesses.stored.get(array, ()))):
                self.conflict = write
                return
            self.copied[array] = updates[array]
        if self.copied and self.pivot is not None:
            self.conflict = next(x for x in accesses.found if x.writes and x.view.origin in self.copied)
        self.overlaps = list(self._overlaps(by_origin))
        indexed = _variables([x for access in accesses.found for x in access.subscripts if self._matters(access)])
        self.hazards += [
            [-variable(n) - 1] for n in sorted(accesses.assumed & self._reach(indexed)) if self._unknowns[n].source
        ]

    def _conflict_in(self, group: Sequence[Access]) -> Access | None:
        """Find a write that plainly conflicts with another access to the same object, or else note their hazards."""
        found: list[Rows] = []
        for write, other in _pairs(group, group):
            if self._are_plain(hazards := self._hazards(write, other)):
                return write
            found += [rows for rows in hazards if rows not in (*found, *self.hazards)]
        self.hazards += found
        return None

    def trips(self) -> list[list[Polynomial]]:
        """Estimate how many elements of copied arrays an iteration updates: for each write, its loops' trip counts.

        They are in the sources, and in the counter of the iterations.
        """
        writes = [x for x in self._accesses.found if x.writes and x.view.origin in self.copied]
        return [list(self._trips_of(write)) for write in writes]

    def _trips_of(self, write: Access) -> Iterator[Polynomial]:
        known = {n for n, unknown in enumerate(self._unknowns) if unknown.source} | self._accesses.iteration.variables
        whole = [self._accesses.length(write.view, n) for n in range(len(write.subscripts))]
        rows = [*write.rows, *[length - 1 - x for length, x in zip(whole, write.subscripts, strict=True)]]
        open_axes = [x for x, axis in zip(write.subscripts, write.view.axes, strict=True) if axis.step is not None]
        for n in sorted(_variables([*write.rows, *open_axes]) - known):
            if self._unknowns[n].variance == Variance.INNER and not self._unknowns[n].element_of:
                bounds = [row for row in rows if row.get((n,)) == -1 and row.variables - known == {n}]
                yield from [row + variable(n) + 1 for row in bounds[:1]]

    def _matters(self, access: Access) -> bool:
        return access.view.origin not in self.copied and any(
            other.writes and other.view.origin == access.view.origin for other in self._accesses.found
        )

    def _reach(self, numbers: set[int]) -> set[int]:
        """Add the unknowns that these are defined by."""
        unknowns = [self._unknowns[n] for n in numbers]
        more = numbers | _variables(row for each in unknowns for rows in (each.rows, *each.cases) for row in rows)
        return numbers if more == numbers else self._reach(more)

    def sources(self, rows: Iterable[Polynomial]) -> dict[int, Operand]:
        """Map the unknowns of these rows to the operands that hold them."""
        return {n: source for n in sorted(_variables(rows)) if (source := self._unknowns[n].source)}

    def _overlaps(self, by_origin: dict[Hashable, list[Access]]) -> Iterator[Overlap]:
        arrays = [x for x in by_origin if isinstance(x, Operand) and isinstance(x.type, Array)]
        for x, y in product(arrays, arrays):
            if x is not y and (pairs := list(_pairs(by_origin[x], by_origin[y]))):
                alike = x.type.ndim == y.type.ndim and x not in self.copied  # type: ignore[attr-defined]
                yield Overlap(x, y, alike and all(self._are_in_step(*pair) for pair in pairs))

    def _are_in_step(self, x: Access, y: Access) -> bool:
        """Whether some axis has the same subscript in both, and that is a multiple of the counter plus an invariant."""
        (iteration,) = self._accesses.iteration
        for ours, theirs in zip(x.subscripts, y.subscripts, strict=False):
            rest = ours - self._accesses.iteration * ours.get(iteration, 0)
            if ours == theirs != rest and not self._accesses.variance([rest]):
                return x.view.geometry == y.view.geometry
        return False

    def _hazards(self, write: Access, other: Access) -> Cases:
        """Find the conditions under which two different iterations may reach one element."""
        if self._are_in_step(write, other) or len({write.view.field, other.view.field} - {None}) == 2:
            return []
        if write.view.geometry != other.view.geometry:
            return _ALWAYS
        if other.writes and self._accesses.variance([*write.subscripts, *other.subscripts]) == Variance.DATA:
            return []
        if not other.writes and self._splits(write, other):
            return []
        count = len(self._unknowns)
        invariants = {n for n, unknown in enumerate(self._unknowns) if not unknown.variance}

        def primed(x: Polynomial) -> Polynomial:
            return x.renamed(lambda n: n if n in invariants else n + count)

        (rows, choices, ours), (other_rows, other_choices, theirs) = self._known(write), self._known(other)
        rows += map(primed, other_rows)
        rows += [row for x, y in zip(write.subscripts, other.subscripts, strict=False) for row in equal(x, primed(y))]
        choices += [[list(map(primed, case)) for case in cases] for cases in other_choices]
        for x, y in product(self._loads(ours), self._loads(theirs)):
            ahead, rise = primed(y.subscript) - x.subscript, primed(y.value) - x.value
            if x.vector == y.vector and x.is_sorted and y.is_sorted:
                choices.append([[ahead - 1, rise], [-ahead - 1, -rise], [ahead, -ahead, rise, -rise]])
            elif x.vector == y.vector and self._accesses.variance([x.value, y.value]) == Variance.INNER:
                choices.append([[ahead - 1], [-ahead - 1], [ahead, -ahead, rise, -rise]])
        distance = primed(self._accesses.iteration) - self._accesses.iteration
        orders = [[distance - 1]] if write is other else [[distance - 1], [-distance - 1]]
        parameters = {n for n in invariants if self._unknowns[n].source}
        return solve(rows, [orders, *choices], invariants, parameters)

    def _splits(self, write: Access, read: Access) -> bool:
        """Take a pivot if each iteration writes its own row, and all read one row."""
        for own, index in zip(write.subscripts, read.subscripts, strict=False) if self._may_split else ():
            is_known = all(self._unknowns[n].source for n in index.variables)
            if own == self._first + self._accesses.iteration and is_known and self.pivot in (None, index - self._first):
                self.pivot = index - self._first
                return True
        return False

    def _known(self, access: Access) -> tuple[list[Polynomial], list[Cases], set[int]]:
        """Collect the rows and choices that bear on an access's subscripts, and the unknowns in them."""
        rows: list[Polynomial] = []
        choices: list[Cases] = []
        reached: set[int] = set()
        known = list(access.rows)
        pending = _variables([*access.subscripts, self._accesses.iteration])
        while pending:
            reached |= pending
            varying = {n for n in pending if self._unknowns[n].variance}
            derived = [n for n, unknown in enumerate(self._unknowns) if unknown.quotient_of]
            varying |= {n for n in derived if _variables(self._unknowns[n].quotient_of or ()) <= reached}
            new = [row for row in known if row.variables & varying or row.variables <= reached]
            known = [row for row in known if row not in new]
            new += [row for n in sorted(pending) for row in self._unknowns[n].rows]
            new_choices = [self._unknowns[n].cases for n in sorted(pending) if self._unknowns[n].cases]
            loaded_at = [element[1] for n in pending if (element := self._unknowns[n].element_of)]
            rows += new
            choices += new_choices
            in_choices = [row for cases in new_choices for case in cases for row in case]
            pending = _variables([*new, *in_choices, *loaded_at]) - reached
        return rows, choices, reached

    def _loads(self, numbers: set[int]) -> list[_Load]:
        """List the loads among these unknowns. A vector is taken to be sorted if neighbours in it are loaded."""
        loads = {element: n for n in sorted(numbers) if (element := self._unknowns[n].element_of)}
        return [_Load(x, at, variable(n), (x, at + 1) in loads or (x, at - 1) in loads) for (x, at), n in loads.items()]

    def _are_plain(self, hazards: Cases) -> bool:
        """Whether a hazard holds for large sizes in either order, and where the loop is long or short beside them."""
        numbers = sorted(_variables([row for rows in hazards for row in rows]))
        ascending = {n: _LARGE + 10 * place for place, n in enumerate(numbers)}
        descending = {n: _LARGE - 10 * place for place, n in enumerate(numbers)}
        small = dict.fromkeys(numbers, _SMALL) | dict.fromkeys(self._stop.variables, _LARGE)
        short = dict.fromkeys(numbers, _LARGE) | dict.fromkeys(self._stop.variables, 3 * _SMALL)
        trials = [sizes | dict.fromkeys(self._first.variables, 0) for sizes in (ascending, descending, small, short)]
        return all(any(all(row.at(sizes) >= 0 for row in rows) for rows in hazards) for sizes in trials)


def _pairs(writes: Sequence[Access], others: Sequence[Access]) -> Iterator[tuple[Access, Access]]:
    """Pair each write with each other access. Two writes of one list are paired once."""
    for (m, write), (n, other) in product(enumerate(writes), enumerate(others)):
        if write.writes and not (writes is others and other.writes and n < m):
            yield write, other


def _variables(rows: Iterable[Polynomial]) -> set[int]:
    return {number for row in rows for number in row.variables}
