"""A finite-domain constraint solver, by propagation and backtracking, on queens and on magic and Latin squares."""

import itertools
from abc import ABC, abstractmethod
from collections import defaultdict, deque


class Contradiction(Exception):
    pass


class Variable:
    def __init__(self, name, values):
        self.name = name
        self.domain = frozenset(values)

    @property
    def is_fixed(self):
        return len(self.domain) == 1

    @property
    def value(self):
        return min(self.domain)


class Constraint(ABC):
    def __init__(self, *variables):
        self.variables = variables

    @abstractmethod
    def propagate(self, solver):
        """Remove the values that cannot be part of a solution."""


class Differ(Constraint):
    """a != b + offset"""

    def __init__(self, a, b, offset=0):
        super().__init__(a, b)
        self.offset = offset

    def propagate(self, solver):
        a, b = self.variables
        if a.is_fixed:
            solver.narrow(b, b.domain - {a.value - self.offset})
        if b.is_fixed:
            solver.narrow(a, a.domain - {b.value + self.offset})


class AllDifferent(Constraint):
    def propagate(self, solver):
        taken = set()
        for variable in self.variables:
            if variable.is_fixed:
                if variable.value in taken:
                    raise Contradiction(variable.name)
                taken.add(variable.value)
        for variable in self.variables:
            if not variable.is_fixed:
                solver.narrow(variable, variable.domain - taken)


class SumsTo(Constraint):
    def __init__(self, total, *variables):
        super().__init__(*variables)
        self.total = total

    def propagate(self, solver):
        least = sum(min(v.domain) for v in self.variables)
        most = sum(max(v.domain) for v in self.variables)
        for v in self.variables:
            low = self.total - (most - max(v.domain))
            high = self.total - (least - min(v.domain))
            solver.narrow(v, frozenset(x for x in v.domain if low <= x <= high))


class Solver:
    def __init__(self):
        self.variables = []
        self.watchers = defaultdict(list)
        self.pending = deque()
        self.queued = set()
        self.trail = []
        self.failures = 0

    def variable(self, name, values):
        self.variables.append(Variable(name, values))
        return self.variables[-1]

    def post(self, constraint):
        for variable in constraint.variables:
            self.watchers[variable].append(constraint)

    def narrow(self, variable, domain):
        if not domain:
            raise Contradiction(variable.name)
        if len(domain) < len(variable.domain):
            self.trail.append((variable, variable.domain))
            variable.domain = domain
            for constraint in self.watchers[variable]:
                if constraint not in self.queued:
                    self.queued.add(constraint)
                    self.pending.append(constraint)

    def settle(self):
        while self.pending:
            constraint = self.pending.popleft()
            self.queued.discard(constraint)
            constraint.propagate(self)

    def undo(self, mark):
        self.pending.clear()
        self.queued.clear()
        while len(self.trail) > mark:
            variable, variable.domain = self.trail.pop()

    def solutions(self):
        free = [v for v in self.variables if not v.is_fixed]
        if not free:
            yield tuple(v.value for v in self.variables)
            return
        variable = min(free, key=lambda v: len(v.domain))
        for value in sorted(variable.domain):
            mark = len(self.trail)
            try:
                self.narrow(variable, frozenset([value]))
                self.settle()
            except Contradiction:
                self.failures += 1
            else:
                yield from self.solutions()
            finally:
                self.undo(mark)


def queens(n):
    solver = Solver()
    rows = [solver.variable(f"q{i}", range(n)) for i in range(n)]
    solver.post(AllDifferent(*rows))
    for (i, a), (j, b) in itertools.combinations(enumerate(rows), 2):
        solver.post(Differ(a, b, j - i))
        solver.post(Differ(a, b, i - j))
    return solver


def magic_square(n):
    solver = Solver()
    cells = [[solver.variable(f"m{r}{c}", range(1, n * n + 1)) for c in range(n)] for r in range(n)]
    solver.post(AllDifferent(*itertools.chain.from_iterable(cells)))
    diagonals = [[cells[i][i] for i in range(n)], [cells[i][n - 1 - i] for i in range(n)]]
    for line in [*cells, *zip(*cells), *diagonals]:
        solver.post(SumsTo(n * (n * n + 1) // 2, *line))
    return solver


def latin_square(n):
    solver = Solver()
    cells = {place: solver.variable(str(place), range(n)) for place in itertools.product(range(n), repeat=2)}
    for i in range(n):
        solver.post(AllDifferent(*(cells[i, j] for j in range(n))))
        solver.post(AllDifferent(*(cells[j, i] for j in range(n))))
    return solver


def solve_all(size, limit):
    report = []
    for solver, most in (queens(size), None), (magic_square(4), 4), (latin_square(6), limit):
        found = list(itertools.islice(solver.solutions(), most))
        report.append((len(found), found[0], found[-1], solver.failures))
    return report


ENTRY = solve_all


def arguments():
    return 9, 2500
