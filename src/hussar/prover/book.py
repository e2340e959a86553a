"""A file of rules, with what it is proved against: a target's meanings and levels, or the IR alone."""

from __future__ import annotations

import importlib
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from hussar import targets
from hussar.codegen.target import Target
from hussar.prover.matching import Level, Matcher
from hussar.rewrite.check import check_rules
from hussar.rewrite.generate import PACKAGE, read_rules
from hussar.rewrite.syntax import Rule, RuleError, parse_rules


class Source(NamedTuple):
    name: str  # for messages
    text: str
    cpu: str = ""  # whose machine ops it uses


def shipped_files() -> list[Path]:
    lowerings = [PACKAGE / "targets" / cpu / "lower.rules" for cpu in targets.NAMES]
    return [PACKAGE / "opt" / "generic.rules", PACKAGE / "codegen" / "expand.rules", *lowerings]


def read_source(path: Path, cpu: str = "") -> Source:
    """Read a file of rules. A file in a target's folder is that target's."""
    full = path.resolve()
    name = full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else path
    if full.parent.parent == PACKAGE.resolve() / "targets":
        cpu = full.parent.name
    return Source(str(name), read_rules(path, str(name)), cpu)


def _levels_of(cpu: str) -> list[Target]:
    package = targets.package(cpu)
    return [package.describe(features, package.CONVENTIONS["linux"]) for features in package.LEVELS.values()]


class Book:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.rules = parse_rules(source.text, source.name)
        self.groups = {rule.group for rule in self.rules}
        self.machine_ops: ModuleType | None = None
        self.meanings: ModuleType | None = None
        self.byte_order = "<"
        if source.cpu:
            self.machine_ops = importlib.import_module(f"hussar.targets.{source.cpu}.ops")
            self.meanings = importlib.import_module(f"hussar.targets.{source.cpu}.meanings")
            described = _levels_of(source.cpu)
            self.byte_order = described[0].byte_order
        else:
            described = [level for cpu in targets.NAMES for level in _levels_of(cpu)]
        levels = dict.fromkeys(Level(level.features, level.vector_bytes) for level in described)
        self.levels = list(levels)
        self.widest = max(levels, key=lambda level: level.vector_bytes)
        self._matchers: dict[int, Matcher] = {}
        if not self.rules:
            raise RuleError(f"{source.name}: there are no rules in it")
        check_rules(self.rules, [name for name in dir(self.machine_ops) if name.isupper()])

    def matcher(self, rule: Rule) -> Matcher:
        if id(rule) not in self._matchers:
            self._matchers[id(rule)] = Matcher(rule, self.groups, self.machine_ops)
        return self._matchers[id(rule)]

    def group(self, name: str) -> list[Rule]:
        return [rule for rule in self.rules if rule.group == name]

    def rivals(self, rule: Rule) -> list[Rule]:
        """List the earlier rules that get the first try at a value that this one matches."""
        group = self.group(rule.group)
        earlier = group[: next(n for n, other in enumerate(group) if other is rule)]
        return [other for other in earlier if _root(other) == _root(rule)]

    def calls(self, rule: Rule) -> bool:
        return any(term.kind == "op" and term.op in self.groups for term in rule.result.walk())


def _root(rule: Rule) -> str:
    return "" if rule.pattern.kind == "variable" else rule.pattern.op or "const"


@cache
def open_book(source: Source) -> Book:
    return Book(source)
