"""Seeded random programs with classes, whose hot loop meets new types, classes and branches late.

A program is grown from the forms of `class_forms`. Variables are made as forms ask for them, each as a global, an
argument or a local of `kernel`, and classes and functions as forms name them. A draft is run in CPython. Most
statements from which an exception escapes are put in a `try`, and another draft is written if this one runs too long or
too short.
"""

import ast
import collections
import functools
import itertools
import random
import re
import textwrap
from typing import NamedTuple

from support import class_definitions, class_forms
from support.execute_classes import rehearse
from support.execute_programs import Literal, Unsuitable

_HOLE = re.compile(r"`([^`]+)`")
_WORD = re.compile(r"\w+")
_BLOCKS = ("block", "loop", "body_int", "body_float")
_STATEMENTS = ("statement", "event", "change", "risk", "case", "escape")
_MODULES = "array bisect collections contextlib copy dataclasses enum functools gc heapq itertools operator random sys"
_MODULES += " typing weakref"
_CLASSES = {"Base": "root", "Stranger": "root", "Derived": "subclass"}
_UNRETURNED = ("stream", "watchers")  # what they hold depends on when objects are finalised
_TRIPS = (180, 240, 300, 400)
_LENGTHS = (1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 7)  # of the main loop, in statements. Nearly all of the time is compiling.
_CALLS = 3
_REPAIRS = 5
_FEWEST_LINES = 1000  # that CPython runs in the first call
_DEEPEST = 2  # of blocks inside the main loop


class Form(NamedTuple):
    text: str
    weight: int
    holes: tuple  # the first word of each
    words: frozenset


def _form(text):
    weight, text = re.fullmatch(r"(?:(\d+)\* )?(.*)", text, re.S).groups()
    holes = tuple(hole.split()[0] for hole in _HOLE.findall(text))
    return Form(text, int(weight or 1), holes, frozenset(_WORD.findall(text)))


@functools.cache
def _table(text):
    """The forms of each sort."""
    table = collections.defaultdict(list)
    _, *pieces = re.split(r"^(\[\[?)([\w.]+)\]\]?\n", text, flags=re.M)
    for bracket, sort, forms in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        table[sort] += map(_form, filter(None, forms.strip().split("\n" * len(bracket))))
    return dict(table)


_DEFINITIONS = _table(class_definitions.DEFINITIONS)
_RANKS = {name.lstrip("."): rank for rank, name in enumerate(_DEFINITIONS)}


class Scope(NamedTuple):
    """What a form may use where it stands."""

    names: tuple = ()  # pairs of a name and its sort, which forms have bound
    homes: tuple = ("global",)  # of the variables that can be seen
    rank: int = len(_RANKS)  # only functions below it can be named
    leaves: tuple = ()
    depth: int = 0
    budget: int = 2  # of nested expressions


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.numbers = itertools.count()
        self.variables = {"global": {}, "argument": {}, "local": {}}  # each name's sort and first value
        self.needed = set()
        self.forms = collections.defaultdict(list)
        topics = rng.sample(list(class_forms.TOPICS.values()), rng.choice((1, 2, 2, 3, 3, 4, 6)))
        for text in class_forms.CORE, class_definitions.FRAMES, class_definitions.PARTS, *topics:
            # Uneven weights give each program a character, such as one class throughout.
            boost = 3 if text in topics else 1
            for sort, forms in _table(text).items():
                self.forms[sort] += [(form, form.weight * boost * rng.choice((0.1, 1, 1, 2))) for form in forms]

    def fits(self, form, scope):
        values = [each for hole in form.holes if hole[0] == "$" for each, _ in self.forms.get(f"new_{hole[1:]}", ())]
        functions = [word for each in (form, *values) for word in each.words if word.islower()]
        if any(_RANKS.get(word, -1) >= scope.rank for word in functions):
            return False
        if scope.depth >= _DEEPEST and any(hole in _BLOCKS for hole in form.holes):
            return False
        if "leave" in form.holes and not scope.leaves:
            return False
        return "$step" not in form.holes or any(sort == "step" for _, sort in scope.names)

    def write(self, sort, scope):
        if sort in _STATEMENTS:
            scope = scope._replace(budget=self.rng.choice((1, 2, 2, 3)))
        choices = [(form, weight) for form, weight in self.forms[sort] if self.fits(form, scope)]
        if scope.budget <= 0:
            fewest = min(self.nested(form) for form, _ in choices)
            choices = [(form, weight) for form, weight in choices if self.nested(form) == fewest]
        (form,) = self.rng.choices(*zip(*choices, strict=True))
        is_alias = len(form.holes) == 1 and form.text == f"`{form.holes[0]}`"
        is_free = is_alias or sort in _STATEMENTS
        return self.fill(form.text, scope._replace(budget=scope.budget - (not is_free)))

    def nested(self, form):
        return sum(hole in self.forms and hole not in ("digit", "real", "late", "kind") for hole in form.holes)

    def fill(self, text, scope):
        fresh = {label: f"{label}{next(self.numbers)}" for label in dict.fromkeys(re.findall(r"`@(\w+)`", text))}

        def filled(match):
            line = text[text.rfind("\n", 0, match.start()) + 1 :]
            return self.hole(match[1], fresh, scope).replace("\n", "\n" + re.match(" *", line)[0])

        return _HOLE.sub(filled, text)

    def hole(self, text, fresh, scope):
        mark, rest = text[0], text[1:]
        if mark == "?":
            return self.rng.choice(rest.split())
        if mark == "@":
            return fresh[rest]
        if mark == "!":
            self.needed.add(rest)
            return ""
        if mark in "$=":
            return self.variable(rest, scope, is_read=mark == "$")
        sort, *bindings = text.split()
        bound = [(fresh.get(label, label), kind) for label, kind in (each.split(":") for each in bindings)]
        scope = scope._replace(names=(*scope.names, *bound))
        if sort == "leave":
            return self.fill(self.rng.choice(scope.leaves), scope)
        if sort == "main":
            return self.main(scope)
        return self.block(sort, scope) if sort in _BLOCKS else self.write(sort, scope)

    def block(self, sort, scope):
        ending = []
        if sort == "loop":
            scope = scope._replace(leaves=("break", "continue", *scope.leaves[-1:]))
        elif sort != "block":
            ending = [f"return `{sort.removeprefix('body_')}`"]
            scope = scope._replace(leaves=tuple(ending), budget=2)
        scope = scope._replace(depth=scope.depth + 1)
        statements = [self.write("statement", scope) for _ in range(self.rng.choice((1, 1, 2)))]
        return "\n".join(statements + [self.fill(each, scope) for each in ending])

    def main(self, scope):
        leaves = "continue", "if i > n - 9:\n    break", "if i > n - 9:\n    return `number`"
        scope = scope._replace(names=(("i", "step"),), leaves=leaves)
        statements = [self.write("statement", scope) for _ in range(self.rng.choice(_LENGTHS))]
        for _ in range(self.rng.choice((0, 0, 1, 1, 2))):  # these come last, to change what the others use
            statements.insert(self.rng.randint(0, len(statements)), self.write("event", scope))
        return "\n".join(statements)

    def variable(self, sort, scope, is_read):
        bound = [name for name, kind in scope.names if kind == sort and (is_read or name != "self")]
        if bound and (sort == "step" or self.rng.random() < 0.75):
            return self.rng.choice(bound[-2:])
        known = [name for home in scope.homes for name, (kind, _) in self.variables[home].items() if kind == sort]
        if known and self.rng.random() > 0.3 / len(known) ** 2:
            return self.rng.choice(known)
        home = self.rng.choices(scope.homes, (1, 2, 2)[: len(scope.homes)])[0]
        value = self.write(f"new_{sort}", Scope(homes=scope.homes[: scope.homes.index(home) + 1]))
        name = f"{sort}{next(self.numbers)}"
        name = name.upper() if home == "global" else name
        self.variables[home][name] = sort, value
        return name

    def call(self, is_first):
        """The first call has the arguments that the kernel was written for. Later ones may have some odd ones."""
        texts = [str(self.rng.choice(_TRIPS))]
        for name, (sort, value) in self.variables["argument"].items():
            if not is_first and self.rng.random() < 0.3:
                is_odd = f"odd_{sort}" in self.forms and self.rng.random() < 0.4
                value = self.write(f"{'odd' if is_odd else 'new'}_{sort}", Scope())
            texts.append(f"({name} := ({value}))")
        return list(map(Literal, texts))

    def define(self, name, is_override=False):
        forms = [form for form in _DEFINITIONS[name] if is_override or "super" not in form.words or name[0] != "."]
        (form,) = self.rng.choices(forms, [form.weight for form in forms])
        return self.fill(form.text, Scope(rank=_RANKS[name.lstrip(".")]))

    def definitions(self, text):
        """The text of all that `text` names, and that those name in turn."""
        made = {}  # by class and name, where None stands for the module and for the head of a class
        while True:
            values = [value for _, value in self.variables["global"].values()]
            words = self.needed | set(_WORD.findall(" ".join([text, *values, *made.values()])))
            classes = [name for name in _CLASSES if name in words]
            named = [name for name in _DEFINITIONS if name.lstrip(".") in words]
            members = [None, *(name for name in named if name[0] == ".")]
            keys = [*((None, name) for name in named if name[0] != "."), *itertools.product(classes, members)]
            if len(keys) == len(made):
                return [made[key] for key in keys]
            for owner, name in (key for key in keys if key not in made):
                if owner is None:
                    made[owner, name] = self.define(name)
                elif name is None:
                    made[owner, name] = self.write(_CLASSES[owner], Scope()).replace("NAME", owner)
                elif owner == "Derived" and self.rng.random() < 0.5:
                    made[owner, name] = ""
                else:
                    made[owner, name] = textwrap.indent(self.define(name, owner == "Derived"), "    ")

    def program(self):
        loop = self.write("frame", Scope(homes=tuple(self.variables)))
        calls = [self.call(number == 0) for number in range(_CALLS)]
        own = self.variables["argument"] | self.variables["local"]
        # A variable that is not returned may be dead, or hold an object that never escapes.
        results = [name for name, (sort, _) in own.items() if sort not in _UNRETURNED and self.rng.random() < 0.8]
        body = [*_assignments(self.variables["local"]), loop, f"return [{', '.join(results)}]"]
        kernel = f"def kernel({', '.join(['n', *self.variables['argument']])}):\n"
        kernel += textwrap.indent("\n".join(body), "    ")
        arguments = " ".join(argument.text for call in calls for argument in call)
        parts = [*self.definitions(f"{kernel} {arguments}"), *_assignments(self.variables["global"]), kernel]
        words = set(_WORD.findall(" ".join([*parts, arguments])))
        imports = [f"import {module}" for module in _MODULES.split() if module in words]
        tree = ast.parse("\n".join([*imports, *parts]))
        _declare(tree, set(self.variables["global"]), set())
        return ast.unparse(tree) + "\n", calls


def _assignments(variables):
    return [f"{name} = {value}" for name, (_, value) in variables.items()]


def _own_nodes(node):
    """Those below it, down to the heads of the functions and the comprehensions' loops inside it."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.comprehension):
            yield from _own_nodes(child)


def _declare(node, global_names, outer_names):
    """Adds `global` and `nonlocal` to each function that assigns a variable from outside."""
    for function in [each for each in _own_nodes(node) if isinstance(each, ast.FunctionDef)]:
        nodes = list(_own_nodes(function))
        parameters = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
        stored = {each.id for each in nodes if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)}
        captured = {each.name for each in nodes if isinstance(each, ast.MatchAs)}
        declared = {name for each in nodes if isinstance(each, ast.Nonlocal) for name in each.names}
        for statement, names in (ast.Global, global_names), (ast.Nonlocal, outer_names - parameters - declared):
            if stored & names:
                function.body.insert(0, statement(sorted(stored & names)))
        _declare(function, global_names, (outer_names | parameters | stored | captured) - global_names)


def _with_handler(source, lines, rng):
    """Puts a `try` around a statement in the kernel's loop from which an exception came, by way of `lines`."""
    tree = ast.parse(source)
    loops = [each for each in ast.walk(tree.body[-1]) if isinstance(each, ast.For | ast.While)]
    places = [
        (loop.body, place)
        for loop in loops
        for place, statement in enumerate(loop.body)
        if any(statement.lineno <= line <= statement.end_lineno for line in lines)
    ]
    if not places:
        return None
    body, place = rng.choice(places)
    (handler,) = ast.parse("try: pass\nexcept Exception as error: log.append(summary(error))").body
    is_whole = rng.random() < 0.3
    span = slice(None) if is_whole else slice(place, place + 1)
    handler.body, body[span] = body[span], [handler]
    return ast.unparse(tree) + "\n"


def random_class_program(seed):
    """The source of a module that defines `kernel`, and the calls to make, each a list of `Literal`."""
    rng = random.Random(seed)
    while True:
        source, calls = _Writer(rng).program()
        try:
            for repairs in itertools.count():
                lines_run, escapes = rehearse(source, calls)
                if not escapes or repairs == _REPAIRS or rng.random() < 0.2:
                    break
                if not (repaired := _with_handler(source, escapes[0], rng)):
                    break
                source = repaired
        except Unsuitable:
            continue
        if lines_run[0] >= _FEWEST_LINES:
            return source, calls
