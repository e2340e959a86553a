"""Puts terms to Z3, as SMT-LIB text.

Variables are numbered as they are met, so the lanes of a vector ask one question, and it is answered once.
Effort is counted in the solver's own steps and each search starts afresh, so no answer depends on the clock or
on what was asked before.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import z3

from hussar.prover.terms import BOOLEAN, FALSE, NUMERIC, TRUE, Term, nodes

VERSION: str = z3.get_full_version()
GLANCE, BRIEF, PATIENT = 5_000, 300_000, 6_000_000  # steps


class GaveUp(Exception):
    pass


def satisfiable(condition: Term, effort: int = PATIENT, given: Mapping[Term, Term] | None = None) -> bool:
    """Ask the solver whether the condition can hold. `given` has constants to put in place of variables."""
    if condition.op == "const":
        return condition is not FALSE
    answer = _answer(_script(condition, (), given or {}), effort)
    if answer is None:
        raise GaveUp
    return answer


def examples(condition: Term, terms: Sequence[Term], most: int, given: Mapping[Term, Term] | None = None) -> list[Any]:
    """Find different lists of numbers that the terms can be while the condition holds. Bit-vectors come unsigned."""
    solver = _solver(_script(condition, terms, given or {}), 2 * PATIENT)
    sorts = {BOOLEAN: z3.BoolSort(solver.ctx), NUMERIC: z3.RealSort(solver.ctx)}
    shown = [
        z3.Const(f"shown{n}", sorts[term.bits] if term.bits in sorts else z3.BitVecSort(term.bits, solver.ctx))
        for n, term in enumerate(terms)
    ]
    found: list[Any] = []
    while len(found) < most and (answer := solver.check()) != z3.unsat:
        if answer != z3.sat:
            raise GaveUp
        model = solver.model()
        values = [model.eval(each, model_completion=True) for each in shown]
        found.append(list(map(_number, values)))
        solver.add(z3.Or(*[each != value for each, value in zip(shown, values, strict=True)], solver.ctx))
    return found


def _number(value: Any) -> int | float:
    if z3.is_real(value):
        return float(value.as_decimal(17).rstrip("?"))
    return int(z3.is_true(value) if z3.is_bool(value) else value.as_long())


@lru_cache(maxsize=4096)
def _answer(script: str, effort: int) -> bool | None:
    simple = z3.simplify(z3.parse_smt2_string(script)[0], bv_sort_ac=True)
    if z3.is_false(simple) or z3.is_true(simple):
        return bool(z3.is_true(simple))
    answer = _solver(script, effort).check()
    return None if answer == z3.unknown else bool(answer == z3.sat)


def _solver(script: str, effort: int) -> Any:
    solver = z3.Solver(ctx=z3.Context())
    solver.set(rlimit=effort, ctrl_c=False)
    solver.from_string(script)
    return solver


def _sort(term: Term) -> str:
    return {BOOLEAN: "Bool", NUMERIC: "Real"}.get(term.bits, f"(_ BitVec {term.bits})")


def _script(condition: Term, shown: Sequence[Term], given: Mapping[Term, Term]) -> str:
    names: dict[Term, str] = {}
    declarations = [f"(declare-const shown{n} {_sort(term)})" for n, term in enumerate(shown)]
    bindings = []
    for term in nodes(condition, *shown):
        name, leaf = f"t{len(names)}", given.get(term, term)
        if leaf.op == "const":
            name = f"(_ bv{leaf.number} {leaf.bits})" if leaf.bits else "true" if leaf is TRUE else "false"
        elif term.op == "variable":
            declarations.append(f"(declare-const {name} {_sort(term)})")
        elif term.args:
            bindings.append(f"(let (({name} ({_head(term)} {' '.join([names[arg] for arg in term.args])})))")
        else:
            name = term.op
        names[term] = name
    equations = "".join(f" (= shown{n} {names[term]})" for n, term in enumerate(shown))
    body = f"(and {names[condition]}{equations})"
    return f"{''.join(declarations)}(assert {' '.join(bindings)} {body}{')' * len(bindings)})"


def _head(term: Term) -> str:
    if term.op == "extract":
        return f"(_ extract {term.number + term.bits - 1} {term.number})"
    return f"(_ sign_extend {term.bits - term.args[0].bits})" if term.op == "sign_extend" else term.op
