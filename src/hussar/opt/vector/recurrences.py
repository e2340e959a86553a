"""Sorts the values that one iteration hands to the next, other than the induction variables.

| A reduction | `total += x`, where the order is free | Each lane has a total of its own |
| A choice | `if x < best: best, at = x, i` | Each lane chooses, and notes in which iteration |
| A cursor | `if c: out[n] = x; n += 1` | It stays a scalar, and moves by the count of a mask |
| A tally | `if c: n += 1` | As a cursor, but in any order. The plan makes one of a reduction if that gives more lanes |
| A delay | `previous = x` | Its lanes are those of `x`, moved up by one |
| Any other | `total += x`, in order | It is computed one lane after another |

A cell is a fixed place in memory that each iteration loads and stores. Its load counts as one more parameter.
"""

from __future__ import annotations

from collections import Counter

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, I64
from hussar.opt.analysis.induction import closure
from hussar.opt.vector.body import Body
from hussar.tuples import NamedTuple

# What an accumulator's lanes start at; None where repeating the first value does no harm.
IDENTITIES: dict[Op, float | None] = {
    ops.ADD: 0,
    ops.MUL: 1,
    ops.XOR: 0,
    ops.FADD: -0.0,
    ops.FMUL: 1.0,
    **dict.fromkeys((ops.AND, ops.OR, ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX)),
}
MOST_TERMS = 8  # of a checked sum, in one iteration
_COMBINED_BY = {ops.SUB: ops.ADD, ops.FSUB: ops.FADD, ops.CHECKED_ADD: ops.ADD, ops.CHECKED_SUB: ops.ADD}
STRICT = {ops.LT: ops.LT, ops.LE: ops.LT, ops.ULT: ops.ULT, ops.ULE: ops.ULT, ops.FLT: ops.FLT, ops.FLE: ops.FLT}
_EXTREMES = {ops.SMIN: (ops.LT, 0), ops.SMAX: (ops.LT, 1), ops.UMIN: (ops.ULT, 0), ops.UMAX: (ops.ULT, 1)}

Conditions = dict[Value, bool]  # each with the outcome that is asked of it


class Reduction(NamedTuple):
    """How an accumulator combines elements.

    `op` is `select` for the least or greatest of floats, and then `least` says which.
    """

    op: Op
    least: bool = False
    nan_wins: bool = False


class Choice(NamedTuple):
    """Parameters that all get new values under the same conditions. One of those may be a `test` of the `key`."""

    params: list[Value]
    conditions: Conditions
    key: Value | None = None
    test: Value | None = None


class Recurrences:
    def __init__(self, body: Body) -> None:
        self.body, info = body, body.info
        self.next = {param: following for param, following in info.next.items() if param not in body.steps}
        fixed = [v for v in body.values if v.op is ops.STORE and info.is_outside(v.args[0])]
        self.cells = {load: store for store in fixed if (load := self._cell(store, fixed))}
        self.next |= {load: store.args[1] for load, store in self.cells.items()}
        carriers = {following: param for param, following in self.next.items()}
        # The stores of which only the last iteration's counts, each with the parameter that carries its value.
        self.final = {store: carriers[store.args[1]] for store in fixed if self._is_final(store, carriers)}
        self._passed = Counter(self.next.values())
        self.reductions: dict[Value, Reduction] = {}
        self.terms: dict[Value, Value] = {}  # the checked steps of sums, each with what it adds or takes away
        self.choices: list[Choice] = []
        self.cursors: dict[Value, Value] = {}  # each with the condition that moves it
        self.tallies: dict[Value, Value] = {}  # likewise
        self.delays: list[Value] = []
        self.serial: list[Value] = []
        stores = any(value.op is ops.STORE and value not in self.final for value in body.values)
        for param in self.next:
            if reduction := (not stores and self._extreme(param)) or self._reduction(param):
                self.reductions[param] = reduction
        self._find_choices([param for param in self.next if param not in self.reductions])
        chosen = {param for choice in self.choices for param in choice.params}
        for param in [param for param in self.next if param not in self.reductions and param not in chosen]:
            if condition := self._cursor(param):
                self.cursors[param] = condition
            else:
                (self.delays if self._delay_place(param, []) is not None else self.serial).append(param)

    def successors(self, value: Value) -> list[Value]:
        """List what is computed from a value, in its own iteration or at the start of the next."""
        return self._users(value) + [param for param, following in self.next.items() if following is value]

    def make_serial(self, values: set[Value]) -> None:
        """Give up the vector form of the reductions and delays among the values."""
        self.reductions = {param: each for param, each in self.reductions.items() if param not in values}
        self.delays = [param for param in self.delays if param not in values]
        self.serial = [param for param in self.next if param in values]

    def counts(self) -> dict[Value, Value]:
        """Find the reductions that could be tallies, each with its condition."""
        return {param: condition for param in self.reductions if (condition := self._cursor(param))}

    def make_tallies(self, counts: dict[Value, Value]) -> None:
        self.tallies = counts
        self.reductions = {param: each for param, each in self.reductions.items() if param not in counts}

    def _users(self, value: Value) -> list[Value]:
        return [user for user in self.body.users_of(value) if user not in self.final]

    def _uses(self, value: Value) -> int:
        return len(self._users(value)) + self._passed[value]

    def _cell(self, store: Value, fixed: list[Value]) -> Value | None:
        body, (address, stored) = self.body, store.args
        accesses = [user for user in body.users_of(address) if user.op.aux == "access" and user.args[0] is address]
        if len(accesses) != 2 or accesses[1] is not store or accesses[0].type is not stored.type:
            return None
        return accesses[0] if accesses[0].aux.region == store.aux.region and body.may_load_first(accesses[0]) else None

    def _is_final(self, store: Value, carriers: dict[Value, Value]) -> bool:
        others = [user for user in self.body.users_of(store.args[0]) if user.op.aux == "access" and user is not store]
        return store.args[1] in carriers and all(other in self.cells for other in others)

    def _extreme(self, param: Value) -> Reduction | None:
        """Recognise `select(x < param, x, param)`, or the same with `>`. The condition may also have `| (x != x)`."""
        last = self.next[param]
        if last.op is not ops.SELECT or last.args[2] is not param or param in self.cells:
            return None
        condition, x, _ = last.args
        tests = condition.args if condition.op is ops.OR else (condition,)
        test, *others = [each for each in tests if (each.op, each.args) != (ops.FNE, (x, x))] or tests
        private = tuple(map(self._uses, (param, test, condition, last))) == (2, 1, 1, 1)
        if others or not private or test.op is not ops.FLT or set(test.args) != {x, param}:
            return None
        return Reduction(ops.SELECT, least=test.args[0] is x, nan_wins=test is not condition)

    def _reduction(self, param: Value) -> Reduction | None:
        """Recognise a chain of one kind of op from the parameter to its next value, which nothing else looks at."""
        last = self.next[param]
        op = _COMBINED_BY.get(last.op, last.op)
        link, terms, length = param, {}, 0
        while link is not last:
            if self._uses(link) != 1 or not self._users(link):
                return None
            (value,) = self._users(link)
            fits = _COMBINED_BY.get(value.op, value.op) is op and (value.op.commutes or value.args[0] is link)
            if not fits or not (value.aux or value.type.kind == "int" or op in (ops.AND, ops.OR)):
                return None
            if value.op.exits:
                terms[value] = value.args[value.args[0] is link]
            link, length = value, length + 1
        if link is param or self._uses(last) != 1 or op not in IDENTITIES or param.type.lanes > 1:
            return None
        if terms and not len(terms) == length <= MOST_TERMS:
            return None
        self.terms |= terms
        return Reduction(op)

    def _find_choices(self, params: list[Value]) -> None:
        updates = {param: update for param in params if (update := self._update(param))}
        alike: dict[frozenset[tuple[Value, bool]], list[Value]] = {}
        for param, (conditions, _, _) in updates.items():
            alike.setdefault(frozenset(conditions.items()), []).append(param)
        for members in alike.values():
            conditions = updates[members[0]][0]
            choice = Choice(members, conditions)
            for test, outcome in conditions.items():
                for key in members:
                    if outcome and test.op in STRICT and set(test.args) == {key, updates[key][1]}:
                        choice = choice._replace(key=key, test=test)
            # Nothing else may see a lane's choice, which is not the one that the scalar loop has made by then.
            seen = closure(members, self.successors)
            private = {*members, choice.test, *[step for member in members for step in updates[member][2]]}
            others = [test for test in conditions if test is not choice.test]
            if seen <= private and seen.isdisjoint([*others, *[updates[member][1] for member in members]]):
                self.choices.append(choice)

    def _update(self, param: Value) -> tuple[Conditions, Value, list[Value]] | None:
        """Find the conditions under which a parameter changes, its new value, and the steps that choose that."""
        value, steps = self.next[param], []
        pending: list[tuple[Value, bool]] = []
        while value.op is ops.SELECT and param in value.args[1:] and value in self.body.place:
            steps.append(value)
            pending.append((value.args[0], value.args[2] is param))
            value = value.args[1 if value.args[2] is param else 2]
        if value.op in _EXTREMES and param in value.args:
            steps.append(value)
            (strict, side), value = _EXTREMES[value.op], value.args[value.args[0] is param]
            tests = [v for v in self._users(param) if STRICT.get(v.op) is strict and v.args[side] is value]
            if not tests:
                return None
            pending.append((tests[0], True))
        conditions: Conditions = {}
        for test, outcome in pending:  # grows
            if test.op is ops.NOT or test.op is (ops.AND if outcome else ops.OR):
                steps.append(test)
                pending += [(arg, outcome ^ (test.op is ops.NOT)) for arg in test.args]
            elif conditions.setdefault(test, outcome) != outcome:
                return None
        return (conditions, value, steps) if steps and param.type is not BOOL and param.type.lanes == 1 else None

    def _cursor(self, param: Value) -> Value | None:
        last = self.next[param]
        if param.type is not I64 or last.op is not ops.ADD or param not in last.args or param in self.cells:
            return None
        step = last.args[last.args[0] is param]
        moves = step.op is ops.ZEXT and step.args[0].type is BOOL
        return step.args[0] if moves and self._uses(last) == 1 else None

    def _delay_place(self, param: Value, visited: list[Value]) -> int | None:
        """Find where in the body a delay's lanes can be known, if that is before it is used."""
        following = self.next[param]
        if param in visited or param.type is BOOL or param.type.lanes > 1:
            return None
        if following in self.next:
            place = self._delay_place(following, [*visited, param])
        else:
            place = self.body.place.get(following)
        return place if place is not None and all(self.body.place[v] > place for v in self._users(param)) else None
