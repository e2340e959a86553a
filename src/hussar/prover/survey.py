"""Which typings of each rule need a proof, and what may be assumed of a call of an operand group.

A caller assumes that the operand means its value, in any kind that the group gives for that type. Each rule of the
group is in turn proved for every type that some caller passes. This is an induction on the depth of the calls,
so groups may call themselves.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from hussar.ir.types import BOOL, Type
from hussar.prover.book import Book
from hussar.prover.matching import Call, Recorder
from hussar.prover.paths import Unreadable
from hussar.prover.symbolic import Case, Symbolic
from hussar.prover.trial import CONDITION, LOWER, GroupKinds, Irrelevant, OperandKind, Trial
from hussar.prover.typings import types_within, typings
from hussar.rewrite.syntax import Rule

_EXPAND = "expand"  # the one group outside of the targets that sees vectors


class Survey:
    def __init__(self, book: Book) -> None:
        self.book = book
        self._kinds: dict[tuple[str, Type], list[OperandKind]] = {}

    def cases(self, rule: Rule) -> Iterator[Case]:
        for type in types_within(self.book.widest.vector_bytes):
            if not self.book.machine_ops:
                wanted = type.lanes == 1 or rule.group == _EXPAND
            else:
                wanted = rule.group == LOWER or (rule.group, type) in self._passed
            if wanted:
                yield from self._cases_of(rule, type)

    def _cases_of(self, rule: Rule, type: Type) -> Iterator[Case]:
        asks = any("has(" in each.text for each in (rule, *self.book.rivals(rule)))
        for level in self.book.levels if asks else (self.book.widest,):
            if type in types_within(level.vector_bytes):
                for typing in typings(rule.pattern, type, level.vector_bytes):
                    yield Case(self.book, rule, level, typing)

    def _live(self, rules: list[Rule], type: Type) -> Iterator[Symbolic]:
        for rule in rules:
            yield from filter(Symbolic.may_apply, map(Symbolic, self._cases_of(rule, type)))

    @cached_property
    def _passed(self) -> set[tuple[str, Type]]:
        """Collect each group, with each type that it may be called on."""
        pending = [(CONDITION, BOOL), *[(LOWER, type) for type in types_within(self.book.widest.vector_bytes)]]
        passed = set(pending)
        for group, type in pending:
            for symbolic in self._live(list(filter(self.book.calls, self.book.group(group))), type):
                for call in _calls(symbolic):
                    if (call.group, call.type) not in passed:
                        passed.add((call.group, call.type))
                        pending.append((call.group, call.type))
        return passed

    def kinds(self, group: str, type: Type) -> Sequence[OperandKind]:
        if (group, type) not in self._kinds:
            found: dict[tuple[str, Type], set[OperandKind]] = {(group, type): set()}

            def so_far(group: str, type: Type) -> Sequence[OperandKind]:
                if kinds := self._kinds.get((group, type)) or found.setdefault((group, type), set()):
                    return [kind for kind in OperandKind if kind in kinds]
                raise Irrelevant

            before = None
            while before != (before := {key: set(kinds) for key, kinds in found.items()}):
                for (name, passed), kinds in list(found.items()):
                    for symbolic in self._live(self.book.group(name), passed):
                        kinds.update(_results(symbolic, so_far))
            self._kinds.update({key: [kind for kind in OperandKind if kind in kinds] for key, kinds in found.items()})
        return self._kinds[group, type]


def _calls(symbolic: Symbolic) -> list[Call]:
    book, rule, level, _ = symbolic.case
    recorder = Recorder(level, symbolic.answer)
    with suppress(KeyError):  # for a type that does not exist, which the rule's own proof reports
        book.matcher(rule).outline(symbolic.root, recorder)
    return [made for made in recorder.made if isinstance(made, Call)]


def _results(symbolic: Symbolic, kinds: GroupKinds) -> Iterator[OperandKind]:
    with suppress(Unreadable):  # `Trial.check_kind` notices a kind that is lost here
        yield from (trial.kind for _, trial in symbolic.trials(kinds) if isinstance(trial, Trial))


@cache
def survey(book: Book) -> Survey:
    return Survey(book)
