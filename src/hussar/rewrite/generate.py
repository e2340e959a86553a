"""Writes the matchers of a `.rules` file as a Python module: `python -m hussar.rewrite.generate [FILE...]`.

Each group gets one function per root op, a table of those, and a function that dispatches through the
table. Rules are tried in the file's order, and those that begin with the same tests share them. The
modules are kept in the repository, because compiling them takes longer than compiling a kernel.

Machine ops are the upper-case names that `ops.py` assigns, beside the rules.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

from hussar.ir import ops
from hussar.rewrite.arithmetic import FUNCTIONS
from hussar.rewrite.check import TYPE_CLASSES, check_rules
from hussar.rewrite.syntax import Rule, RuleError, parse_rules
from hussar.rewrite.translate import translate, type_set_name

PACKAGE = Path(__file__).parents[1]
_OP_TEST = re.compile(r"if (\w+)\.op is \w+:")
_IMPORTABLE = {
    "hussar.ir.ops": ["Op", *(name.upper() for name in ops.BY_NAME)],
    "hussar.ir.types": [
        "BOOL",
        "F32",
        "F64",
        "I8",
        "I16",
        "I32",
        "I64",
        "VOID",
        "condition_of",
        "half_of",
        "vector_of",
    ],
    "hussar.rewrite.arithmetic": list(FUNCTIONS),
    "hussar.rewrite.maker": ["Matcher", "named_types"],
}


class _Tree:
    """Steps that several rules share, in the order they must be tried."""

    def __init__(self) -> None:
        self.branches: list[tuple[str, _Tree]] = []

    def add(self, steps: list[str]) -> None:
        tree = self
        for step in steps:
            tree = tree._branch(step)

    def _branch(self, step: str) -> _Tree:
        for other, tree in reversed(self.branches):
            if other == step:
                return tree
            ours, theirs = _OP_TEST.fullmatch(step), _OP_TEST.fullmatch(other)
            if not (ours and theirs and ours[1] == theirs[1]):
                break  # both could hold, so their order counts
        self.branches.append((step, _Tree()))
        return self.branches[-1][1]

    def lines(self, indent: str) -> list[str]:
        lines = []
        for step, tree in self.branches:
            lines.append(indent + step)
            lines += tree.lines(indent + "    " if step.startswith("if ") else indent)
        return lines


def read_rules(path: Path, name: str) -> str:
    """Read the file's text. `name` is for messages."""
    try:
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise RuleError(f"{name}: {error.strerror}") from None
    except UnicodeError:
        raise RuleError(f"{name}: this is not UTF-8 text") from None


def load_rules(path: Path) -> list[Rule]:
    rules = parse_rules(read_rules(path, str(path)), path.name)
    table = path.with_name("ops.py")
    names = re.findall(r"^([A-Z][A-Z0-9_]*) = ", table.read_text(encoding="utf-8"), re.M) if table.exists() else []
    check_rules(rules, names)
    return rules


def generate(path: Path) -> str:
    rules = load_rules(path)
    groups = dict.fromkeys(rule.group for rule in rules)
    sets = dict.fromkeys(term.types for rule in rules for term in rule.pattern.walk())
    body = "\n".join(line for group in groups for line in _group(group, rules, set(groups)))
    constants = ""
    for names in sets:
        if names and re.search(rf" {type_set_name(names)}\b", body):
            members = " ".join(type.name for name in names for type in TYPE_CLASSES[name])
            constants += f"{type_set_name(names)} = named_types({members!r})\n"
    words = set(re.findall(r"(?<![\w.'])\w+", re.sub("#.*", "", constants + body)))
    imports = ["from hussar.ir.function import Value"]
    for module, offered in _IMPORTABLE.items():
        if used := sorted(words.intersection(offered)):
            imports.append(f"from {module} import {', '.join(used)}")
    if "machine" in words:
        imports.append(
            f"from {'.'.join(path.resolve().parent.relative_to(PACKAGE.parent).parts)} import ops as machine"
        )
    heading = f'"""Generated from {path.name} by `python -m hussar.rewrite.generate`. Do not edit."""'
    return "\n\n".join([heading, "from typing import Any", "\n".join(sorted(imports)), constants + body]) + "\n"


def _group(group: str, rules: list[Rule], groups: set[str]) -> list[str]:
    trees: dict[str, _Tree] = {}
    for rule in rules:
        if rule.group == group:
            root = "" if rule.pattern.kind == "variable" else rule.pattern.op or "const"
            for steps, body in translate(rule, groups):
                trees.setdefault(root, _Tree()).add([*steps, f"# line {rule.line}: {rule.text}", *body])
    for_any_value = trees.pop("", _Tree())
    lines = []
    for root, tree in trees.items():
        lines += _function(f"_{group}_{root}", tree.lines("    "))
    lines += ["", "", f"{group.upper()}_RULES: dict[Op, Matcher] = {{"]
    lines += [*(f"    {root.upper()}: _{group}_{root}," for root in trees), "}"]
    dispatch = [
        f"    matcher = {group.upper()}_RULES.get(v.op)",
        "    if matcher and (result := matcher(v, m)) is not None:",
        "        return result",
    ]
    return lines + _function(group, dispatch + for_any_value.lines("    "))


def _function(name: str, body: list[str]) -> list[str]:
    ending = [] if body[-1].startswith("    return") else ["    return None"]
    return ["", "", f"def {name}(v: Value, m: Any) -> Any:", *body, *ending]


def matcher_path(rules: Path) -> Path:
    return rules.with_name(f"{rules.stem}_rules.py")


def main(names: list[str]) -> int:
    try:
        for path in map(Path, names) if names else sorted(PACKAGE.rglob("*.rules")):
            partial = matcher_path(path).with_suffix(".partial")
            partial.write_text(generate(path), encoding="utf-8")
            partial.replace(matcher_path(path))
    except (RuleError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
