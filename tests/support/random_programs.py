"""Seeded random programs of containers, strings, closures, generators and exceptions, with arguments for them.

A program is grown from the forms in `program_forms`, by type, so each variable and each container's items keep one
type, of which `number` mixes bools, ints and floats. A type is a tuple of its name and its parameters. A draft is run
in CPython, and another is written if it runs long or makes large values, and mostly also if an exception cuts every
call short.
"""

import ast
import functools
import itertools
import random
import re
import textwrap
from typing import NamedTuple

from support import program_forms as forms
from support.execute_programs import Literal, Unsuitable, count_returns

INT, STR, FLOAT, BOOL, NUMBER = ("int",), ("str",), ("float",), ("bool",), ("number",)
_HOLE = re.compile(r"`([^`]+)`")
_BLOCKS = ("block", "loop", "guarded", "handler", "cleanup")
_FUNCTIONS = ("helper", "generator", "recursive", "factory")
_PARAMETERS = ("first", "second")
_FUEL = 22  # forms in one program, after which only the smallest are used
_CALLS = 3


@functools.cache
def _type(text):
    def convert(node):
        if isinstance(node, ast.Name):
            return (node.id,)
        parameters = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return (node.value.id, *map(convert, parameters))

    return convert(ast.parse(text, mode="eval").body)


def _parts(type):
    yield type
    for parameter in type[1:]:
        yield from _parts(parameter)


def _made_of(*names):
    return lambda type: all(part[0] in names for part in _parts(type))


_is_data = _made_of("int", "str", "float", "bool", "number", "tuple", "list", "dict", "set")
_has_fixed_hash = _made_of("int", "float", "bool", "number", "tuple")


def _has_fixed_text(type):
    return _is_data(type) and all(_has_fixed_hash(part[1]) for part in _parts(type) if part[0] == "set")


_ADMITS = dict.fromkeys("TUVRY", _is_data) | {
    "K": _made_of("int", "str", "float", "bool", "number", "tuple"),
    "O": _made_of("int", "str", "float", "bool", "number", "tuple", "list"),
    "H": _has_fixed_hash,
    "S": _has_fixed_text,
}


def _unify(pattern, type, bound):
    """The type variables of `bound`, with those that make the pattern that type. None if there are none."""
    name = pattern[0]
    if name in _ADMITS:
        return bound | {name: type} if bound.get(name, type) == type and _ADMITS[name](type) else None
    if name != type[0] or len(pattern) != len(type):
        return None
    for own, other in zip(pattern[1:], type[1:], strict=True):
        if (bound := _unify(own, other, bound)) is None:
            break
    return bound


class Variable(NamedTuple):
    name: str
    type: tuple
    assignable: bool = True


class Scope(NamedTuple):
    """What the code at some place can see and do."""

    variables: tuple = ()
    depth: int = 0  # of blocks
    returns: tuple | None = None
    yields: tuple | None = None
    in_loop: bool = False
    in_handler: bool = False

    def adding(self, variables):
        return self._replace(variables=(*self.variables, *variables))

    def captured(self, assignable=()):
        """The scope of an inner function."""
        return Scope(tuple(each._replace(assignable=each in assignable) for each in self.variables), self.depth)

    def places(self):
        """The text and type of each variable, and of an item of each."""
        for name, type, _ in self.variables:
            yield name, type
            if type[0] == "tuple":
                yield from ((f"{name}[{number}]", item) for number, item in enumerate(type[1:]))
            elif type[0] == "list" and len(type[1]) > 1:
                yield f"{name}[-1]", type[1]
            elif type[0] == "dict" and len(type[2]) > 1:
                yield f"{name}[min({name})]", type[2]


class _NoVariable(Exception):
    """A form needs a variable of a type that the scope lacks."""


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.serials = itertools.count(1)
        self.functions = []
        self.fuel = _FUEL
        self.noted = rng.choice((0, 0, 0, 0.1, 0.5))  # the share of operands whose evaluation is logged
        # A few types recur throughout a program, so that its variables meet.
        self.scalars = [INT, *rng.choices((INT, STR, FLOAT, BOOL, NUMBER), (8, 10, 1, 1, 6), k=2)]
        self.types = [*self.scalars, self.new_container(), self.new_container()]

    def new_key(self):
        if self.rng.random() < 0.12:
            return ("tuple", *self.rng.choices(self.scalars, k=2))
        return self.rng.choice(self.scalars)

    def new_container(self, nested=False):
        item = self.new_container(nested=True) if not nested and self.rng.random() < 0.3 else self.new_key()
        kinds = ("list", item), ("dict", self.new_key(), item), ("set", self.new_key()), ("tuple", self.new_key(), item)
        return self.rng.choices(kinds, (10, 6, 5, 1))[0]

    def recent(self, choices):
        """One of the choices, with a bias to the last, which are those of the innermost variables."""
        return self.rng.choices(choices, [1.6**place for place in range(len(choices))])[0]

    def resolve(self, pattern, bound, scope):
        """The pattern as a type. Its free variables are added to `bound`, mostly so that it fits a variable."""
        wanted = [pattern]
        if pattern[0] == "iter":
            wanted = [("list", pattern[1]), ("set", pattern[1])]
        fits = [_unify(each, type, bound) for _, type in scope.places() for each in wanted]
        if any(fits) and self.rng.random() < 0.7:
            bound |= self.rng.choice(list(filter(None, fits)))
        known = [*self.types, *(part for each in scope.variables for part in _parts(each.type))]

        def substitute(pattern):
            name = pattern[0]
            if name not in _ADMITS:
                return (name, *map(substitute, pattern[1:]))
            if name not in bound:
                bound[name] = self.rng.choice(list(filter(_ADMITS[name], known)))
            return bound[name]

        return substitute(pattern)

    def choose(self, options, scope, depth):
        """Fills one of the options, each a form with its weight and type variables. Returns what `fill` does."""
        options = list(options)
        while True:
            (place,) = self.rng.choices(range(len(options)), [weight for _, weight, _ in options])
            form, _, bound = options.pop(place)
            try:
                return self.fill(form, dict(bound), scope, depth)
            except _NoVariable:
                if not options:
                    raise

    def fill(self, form, bound, scope, depth):
        """The form's text with its holes filled, and the variables that it declares for later statements."""
        holes = [re.fullmatch(r"(?:(\w)([@:!]))?([&=+^]?)(.+)", hole).groups() for hole in _HOLE.findall(form)]
        labels = {label for label, *_ in holes}
        texts, inner, declared = {}, [], []

        def stage(number):
            """Variables are found first, as that can fail. New ones are made before the holes that see them."""
            _, binding, mark, rest = holes[number]
            if mark in ("&", "="):
                return 0
            if binding in (":", "!"):
                return 2
            return 3 if mark or rest in labels or rest.startswith((*_BLOCKS, "body")) else 1

        for number in sorted(range(len(holes)), key=stage):
            label, binding, mark, rest = holes[number]
            if binding in (":", "!"):
                variable = Variable(f"{label}{next(self.serials)}", self.resolve(_type(rest), bound, scope))
                (inner if binding == ":" else declared).append(variable)
                text = variable.name
            elif rest in labels:
                text = texts[rest]
            else:
                text = self.hole(mark, _type(rest), bound, scope, inner, depth)
            texts[number] = texts[label] = text
        numbers = itertools.count()

        def insert(match):
            line = form[: match.start()].rpartition("\n")[2]
            return texts[next(numbers)].replace("\n", "\n" + " " * (len(line) - len(line.lstrip())))

        return _HOLE.sub(insert, form), declared

    def hole(self, mark, pattern, bound, scope, inner, depth):
        if mark in ("&", "="):
            assignable = [(name, type) for name, type, assignable in scope.variables if assignable]
            places = scope.places() if mark == "&" else assignable
            fits = [(text, fit) for text, type in places if (fit := _unify(pattern, type, bound)) is not None]
            if not fits:
                raise _NoVariable
            text, fit = self.recent(fits)
            bound |= fit
            return text
        name = pattern[0]
        if name == "serial":
            return str(next(self.serials))
        if name in _BLOCKS:
            return self.block(name, scope, inner)
        type = self.resolve(pattern, bound, scope)
        if name == "body":
            return self.inner_body(type[1], scope, inner)
        if name in _FUNCTIONS:
            return self.function(name, type[1:-1], type[-1])
        if mark:
            scope = scope.adding(each._replace(assignable=False) for each in inner)
        text = self.expression(type, scope.captured() if mark == "^" else scope, depth - 1)
        if depth > 1 and _is_data(type) and self.rng.random() < self.noted:
            return f"note(log, {next(self.serials)}, {text})"
        return text

    def expression(self, type, scope, depth):
        if type[0] == "iter":
            depth = max(depth, 1)
        if depth > 0 and (self.fuel > 0 or type[0] == "iter") and (type == BOOL or self.rng.random() < 0.85):
            if options := self.affordable(_options_for(type, "EXPRESSIONS")):
                self.fuel -= 1
                return self.choose(options, scope, depth)[0]
        places = [text for text, own in scope.places() if own == type]
        if type == INT:
            places += [f"len({each.name})" for each in scope.variables[-1:] if each.type[0] in ("list", "dict", "str")]
        if places and self.rng.random() < (0.65 if len(type) == 1 else 0.9):
            return self.recent(places)
        return self.choose(_options_for(type, "LITERALS"), scope, 0)[0]

    def affordable(self, options):
        if self.fuel > 6:
            return options
        return [option for option in options if not any(f"`{kind}" in option[0] for kind in _FUNCTIONS)]

    def statement(self, table, scope):
        self.fuel -= 1
        bound = {name: type for name, type in (("R", scope.returns), ("Y", scope.yields)) if type}
        options = self.affordable([(form, weight, bound) for form, weight in table.items()])
        return self.choose(options, scope, self.rng.choice((2, 2, 3)))

    def any_table(self, scope):
        simple = forms.STATEMENTS.copy()
        for allowed, table in (
            (scope.in_loop, forms.IN_LOOP),
            (scope.in_handler, forms.IN_HANDLER),
            (scope.returns, forms.IN_FUNCTION),
            (scope.yields, forms.IN_GENERATOR),
        ):
            if allowed:
                simple |= table
        compound = (9, 4, 1, 0)[min(scope.depth, 3)] if self.fuel > 0 else 0
        closures = 2 if scope.depth == 0 and self.fuel > 6 else 0
        tables = simple, forms.DECLARATIONS, forms.RAISES, forms.COMPOUND, forms.CLOSURES
        return self.rng.choices(tables, (10, 2, 1 if scope.depth else 0.2, compound, closures))[0]

    def statements(self, tables, scope):
        """One from each table, or any where that is None. Returns their text, and the scope after them."""
        lines, tables = [], list(tables)
        while tables:
            table = tables.pop(0) or self.any_table(scope)
            text, declared = self.statement(table, scope)
            lines.append(text)
            scope = scope.adding(declared)
            if table is forms.CLOSURES:
                tables[:0] = [None, forms.CALLS]
        return "\n".join(lines), scope

    def some(self):
        return [None] * (self.rng.choice((1, 1, 2)) if self.fuel > 0 else 1)

    def block(self, kind, scope, inner):
        """The variable of an `except` clause is bound only there, and no part of a `try` can yield."""
        inner = [each for each in inner if each.type != ("exception",) or kind == "handler"]
        scope = scope.adding(inner)._replace(depth=scope.depth + 1)
        tables = self.some()
        if kind == "loop":
            scope = scope._replace(in_loop=True)
        elif kind != "block":
            scope = scope._replace(yields=None, in_handler=kind == "handler")
        if kind == "guarded":
            tables.insert(self.rng.randint(0, len(tables)), forms.RAISES)
        return self.statements(tables, scope)[0]

    def body(self, result, scope, tables):
        text, scope = self.statements(tables, scope._replace(returns=result))
        return f"{text}\nreturn {self.expression(result, scope, 2)}"

    def inner_body(self, result, scope, parameters):
        shared = [each for each in scope.variables if _is_data(each.type) and self.rng.random() < 0.4]
        own = scope.captured(shared).adding(parameters)._replace(depth=scope.depth + 1)
        if not shared:
            return self.body(result, own, self.some())
        assignment = f"{shared[0].name} = {self.expression(shared[0].type, own, 1)}"
        names = ", ".join(each.name for each in shared)
        return f"nonlocal {names}\n{assignment}\n{self.body(result, own, self.some())}"

    def function(self, kind, parameters, result):
        """Adds a function to the module, and returns its name."""
        self.fuel -= 2
        name = f"{kind}{next(self.serials)}"
        scope = Scope(tuple(map(Variable, _PARAMETERS, parameters)), depth=1)
        if kind == "factory":
            *_, argument = scope.variables
            scope = scope._replace(variables=scope.variables[:1])
            inner = textwrap.indent(self.inner_body(result, scope, [argument]), "    ")
            body = f"def inner({argument.name}):\n{inner}\nreturn inner"
        elif kind == "recursive":
            first, last = self.expression(parameters[0], scope, 1), self.expression(result, scope, 1)
            rest = self.body(result, scope.adding([Variable("below", result)]), self.some())
            body = f"if depth <= 0:\n    return {last}\nbelow = {name}(log, {first}, depth - 1)\n{rest}"
            scope = scope.adding([Variable("depth", INT)])
        elif kind == "generator":
            body = self.statement(forms.GENERATOR_BODIES, scope._replace(yields=result))[0]
        else:
            body = self.body(result, scope, self.some() + [forms.RAISES] * (self.rng.random() < 0.5))
        self.functions.append(_definition(name, scope.variables, body))
        return name

    def arguments(self, parameters):
        """One call's, after the log. A container may be passed twice."""
        texts = [self.expression(each.type, Scope(), 0) for each in parameters]
        if parameters[0].type == parameters[1].type and self.rng.random() < 0.5:
            texts[:2] = f"(same := {texts[0]})", "same"
        return [Literal(text) for text in ("[0]", *texts)]

    def showing_all(self, body, scope):
        """The body, returning its variables. Mostly not the containers passed in, as those would hide a leak."""
        shown = scope.variables[0 if self.rng.random() < 0.3 else 2 :]
        return f"{body}\nreturn {', '.join(each.name for each in shown if _is_data(each.type))}"

    def program(self):
        types = self.rng.choice(self.types[-2:]), self.rng.choice(self.types), INT
        parameters = tuple(map(Variable, "abn", types))
        tables = [forms.DECLARATIONS, *[None] * self.rng.choice((1, 2, 2, 3))]
        if self.rng.random() < 0.15:
            body = self.body(self.rng.choice(self.types), Scope(parameters), tables)
        else:
            body = self.showing_all(*self.statements(tables, Scope(parameters)))
        source = "\n\n".join([_definition("kernel", parameters, body), *self.functions])
        if "note(" in source:
            source += f"\n\n{forms.NOTE}"
        return source, [self.arguments(parameters) for _ in range(_CALLS)]


@functools.cache
def _options_for(type, table):
    fits = [(_unify(_type(pattern), type, {}), group) for pattern, group in getattr(forms, table).items()]
    return [(form, weight, bound) for bound, group in fits if bound is not None for form, weight in group.items()]


def _definition(name, parameters, body):
    return f"def {name}({', '.join(['log', *(each.name for each in parameters)])}):\n{textwrap.indent(body, '    ')}"


def random_ordinary_program(seed):
    """The source of a module that defines `kernel`, and some calls of it."""
    rng = random.Random(seed)
    may_only_raise = rng.random() < 0.08
    while True:
        try:
            source, calls = _Writer(rng).program()
            source = ast.unparse(ast.parse(source)) + "\n"
            if count_returns(source, calls) or may_only_raise:
                return source, calls
        except (_NoVariable, SyntaxError, Unsuitable):  # Python allows := and quotes only in some places
            continue
