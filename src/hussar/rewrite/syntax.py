"""Parses `.rules` files into trees. docs/rules.md describes the language."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NoReturn

_TOKEN = re.compile(r'\s*(\[[^\]]*\]|"[^"]*"|:[\w|]+|-?\d[\w.]*|\$?[A-Za-z_][\w.]*|\S)')
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_DEEPEST = 32  # levels in a term or an expression, which every later step walks by recursion
_TOO_DEEP = f"the rule is nested more than {_DEEPEST} levels deep"
_WIDEST_NUMBER = 128  # bits


class RuleError(Exception):
    """A mistake in a rule. Its message starts with the file and the line."""


@dataclass
class Term:
    """A pattern or a result.

    `kind` is "op" (with `args`), "variable", "constant" (a `$name`), "expression" (a literal or a
    bracketed one) or "text". `name` is what the term is bound to, and `types` what follows its colon.
    """

    kind: str
    name: str = ""
    op: str = ""
    fast: bool = False
    args: tuple[Term, ...] = ()
    expression: ast.expr | None = None
    types: tuple[str, ...] = ()

    def walk(self) -> Iterator[Term]:
        yield self
        for arg in self.args:
            yield from arg.walk()


@dataclass
class Rule:
    group: str
    pattern: Term
    guard: ast.expr | None
    result: Term
    file: str
    line: int
    text: str  # with its alternatives chosen

    def refuse(self, cause: str) -> NoReturn:
        raise RuleError(f"{self.file}:{self.line}: {cause}")


def parse_rules(source: str, file: str) -> list[Rule]:
    rules = []
    group = ""
    for line, text in _statements(source):
        try:
            if unseen := [character for character in text if not character.isprintable()]:
                raise ValueError(f"unexpected character {unseen[0]!a}")
            if heading := re.fullmatch(r"group ([a-z_]+)", text):
                group = heading[1]
            elif not group:
                raise ValueError("a rule needs a 'group NAME' line above it")
            else:
                rules += [Rule(group, *_parts(variant), file, line, variant) for variant in _variants(text)]
        except ValueError as error:
            raise RuleError(f"{file}:{line}: {error}") from None
    return rules


def _statements(source: str) -> list[tuple[int, str]]:
    """Split the source into statements. An indented line continues the one above."""
    statements: list[tuple[int, str]] = []
    for number, line in enumerate(re.split("\r\n?|\n", source.removeprefix("\ufeff")), 1):
        text = " ".join(line.partition("#")[0].split())
        if text and line[0].isspace() and statements:
            statements[-1] = (statements[-1][0], f"{statements[-1][1]} {text}")
        elif text:
            statements.append((number, text))
    return statements


def _variants(text: str) -> list[str]:
    """Expand braces: `{a,b}` ... `{c,d}` stands for two rules, one with a and c, and one with b and d."""
    pieces = _ALTERNATIVES.split(text)
    choices = [piece.split(",") for piece in pieces[1::2]]
    if len({len(choice) for choice in choices}) > 1:
        raise ValueError("all braces of a rule must hold the same number of alternatives")
    variants = []
    for chosen in zip(*choices, strict=True):
        pieces[1::2] = [word.strip() for word in chosen]
        variants.append("".join(pieces))
    return variants or [text]


def _parts(text: str) -> tuple[Term, ast.expr | None, Term]:
    left, arrow, result = text.partition("=>")
    if not arrow:
        raise ValueError("a rule reads 'pattern => result' or 'pattern if guard => result'")
    pattern, has_guard, guard = left.partition(" if ")
    return _whole_term(pattern), _expression(guard) if has_guard else None, _whole_term(result)


def _expression(text: str) -> ast.expr:
    try:
        tree = ast.parse({"true": "True", "false": "False"}.get(text, text.strip()), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read {text.strip()!r}: {error.msg}") from None
    except (RecursionError, MemoryError):  # how Python's parser gives up
        raise ValueError(_TOO_DEEP) from None
    level: list[ast.AST] = [tree]
    for _ in range(_DEEPEST):
        for node in level:
            if isinstance(node, ast.Constant) and _is_huge(node.value):
                raise ValueError(f"a number must be finite, and fit in {_WIDEST_NUMBER} bits")
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise ValueError(_TOO_DEEP)
    return tree


def _is_huge(constant: object) -> bool:
    return constant.bit_length() > _WIDEST_NUMBER if isinstance(constant, int) else constant == math.inf


def _whole_term(text: str) -> Term:
    tokens = ["", *reversed(_TOKEN.findall(text.strip()))]
    if max(accumulate((token == "(") - (token == ")") for token in tokens[::-1])) > _DEEPEST:
        raise ValueError(_TOO_DEEP)
    term = _term(tokens)
    if tokens[-1]:
        raise ValueError(f"unexpected {tokens[-1]!r}")
    return term


def _term(tokens: list[str]) -> Term:
    if not tokens[-1]:
        raise ValueError("a term or a ')' is missing")
    token = tokens.pop()
    if token == "(":
        return _application(tokens)
    if token in ("true", "false") or re.match(r"-?\d|\[.", token):
        term = Term("expression", expression=_expression(token[1:-1] if token[0] == "[" else token))
    elif re.match('".', token):
        term = Term("text", op=token[1:-1])
    elif not token.removeprefix("$").isidentifier():
        raise ValueError(f"unexpected {token!r}")
    elif tokens[-2:] == ["(", "="]:
        del tokens[-2:]
        term = _application(tokens)
        term.name = token
        return term
    else:
        term = Term("constant" if token[0] == "$" else "variable", token.removeprefix("$"))
    term.types = _types(tokens)
    return term


def _application(tokens: list[str]) -> Term:
    if not _NAME.fullmatch(tokens[-1]):
        raise ValueError("an op's name must follow '('")
    name = tokens.pop()
    term = Term("op", op=name.removesuffix(".fast"), fast=name.endswith(".fast"), types=_types(tokens))
    while tokens[-1] != ")":
        term.args += (_term(tokens),)
    tokens.pop()
    return term


def _types(tokens: list[str]) -> tuple[str, ...]:
    return tuple(tokens.pop()[1:].split("|")) if tokens[-1].startswith(":") else ()
