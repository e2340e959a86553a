"""A scripting language with closures, classes and exceptions: its scanner, parser, resolver and tree walker."""

import math
import operator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

KEYWORDS = frozenset(
    "and break catch class continue else false fn for if in let nil not or return throw true try while".split()
)
PAIRS = ("==", "!=", "<=", ">=", "+=", "-=", "*=", "//")
SINGLES = "+-*/%<>=()[]{},.;:"


class Kind(Enum):
    NUMBER = auto()
    STRING = auto()
    NAME = auto()
    SYMBOL = auto()
    END = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    line: int


class ScriptError(Exception):
    def __init__(self, message, line=None):
        super().__init__(message if line is None else f"line {line}: {message}")


class Thrown(Exception):
    def __init__(self, value):
        self.value = value


class Returned(Exception):
    def __init__(self, value):
        self.value = value


class Broke(Exception):
    pass


class Continued(Exception):
    pass


class Scanner:
    def __init__(self, source):
        self.source = source
        self.position = 0
        self.line = 1

    def take_while(self, accepts):
        start = self.position
        while self.position < len(self.source) and accepts(self.source[self.position]):
            self.position += 1
        return self.source[start : self.position]

    def take(self, count):
        self.position += count
        return self.source[self.position - count : self.position]

    def __iter__(self):
        return self

    def __next__(self):
        self.line += self.take_while(str.isspace).count("\n")
        if self.position >= len(self.source):
            raise StopIteration
        char = self.source[self.position]
        if char == "#":
            self.take_while(lambda c: c != "\n")
            return next(self)
        if char.isdigit():
            return Token(Kind.NUMBER, self.take_while(lambda c: c.isdigit() or c == "."), self.line)
        if char.isalpha() or char == "_":
            word = self.take_while(lambda c: c.isalnum() or c == "_")
            return Token(Kind.SYMBOL if word in KEYWORDS else Kind.NAME, word, self.line)
        if char == '"':
            self.take(1)
            text = self.take_while(lambda c: c != '"')
            if not self.take(1):
                raise ScriptError("the string has no end", self.line)
            return Token(Kind.STRING, text, self.line)
        if self.source.startswith(PAIRS, self.position):
            return Token(Kind.SYMBOL, self.take(2), self.line)
        if char in SINGLES:
            return Token(Kind.SYMBOL, self.take(1), self.line)
        raise ScriptError(f"unexpected {char!r}", self.line)


class Scope:
    __slots__ = ("parent", "values")

    def __init__(self, parent=None, values=None):
        self.parent = parent
        self.values = {} if values is None else values

    def ancestor(self, distance):
        scope = self
        for _ in range(distance):
            scope = scope.parent
        return scope


class Function:
    def __init__(self, definition, scope):
        self.definition = definition
        self.scope = scope

    def bound_to(self, instance):
        return Function(self.definition, Scope(self.scope, {"self": instance}))

    def __call__(self, *values):
        parameters = self.definition.parameters
        if len(values) != len(parameters):
            raise Thrown(f"expected {len(parameters)} arguments, got {len(values)}")
        try:
            self.definition.body.execute(Scope(self.scope, dict(zip(parameters, values))))
        except Returned as returned:
            return returned.value
        return None


class Class:
    def __init__(self, name, base, methods):
        self.name = name
        self.base = base
        self.methods = methods

    def find(self, name):
        if name in self.methods:
            return self.methods[name]
        return self.base and self.base.find(name)

    def __call__(self, *values):
        instance = Instance(self)
        if initialiser := self.find("init"):
            initialiser.bound_to(instance)(*values)
        return instance


class Instance:
    def __init__(self, cls):
        self.cls = cls
        self.fields = {}

    def get(self, name):
        try:
            return self.fields[name]
        except KeyError:
            method = self.cls.find(name)
            if method is None:
                raise Thrown(f"{self.cls.name} has no {name}") from None
            return method.bound_to(self)


def show(value):
    if value is None:
        return "nil"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list):
        return "[" + ", ".join(map(show, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{show(key)}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Instance):
        return f"<{value.cls.name}>"
    return str(value)


class Node:
    def children(self):
        for value in vars(self).values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Node):
                    yield item

    def assign(self, scope, value):
        raise ScriptError(f"cannot assign to {type(self).__name__}")

    def execute(self, scope):
        self.evaluate(scope)


@dataclass
class Literal(Node):
    value: object

    def evaluate(self, scope):
        return self.value


@dataclass
class Name(Node):
    name: str
    line: int
    distance: int = 0

    def evaluate(self, scope):
        return scope.ancestor(self.distance).values[self.name]

    def assign(self, scope, value):
        scope.ancestor(self.distance).values[self.name] = value


@dataclass
class ListDisplay(Node):
    items: list

    def evaluate(self, scope):
        return [item.evaluate(scope) for item in self.items]


@dataclass
class MapDisplay(Node):
    keys: list
    items: list

    def evaluate(self, scope):
        return {key.evaluate(scope): item.evaluate(scope) for key, item in zip(self.keys, self.items)}


@dataclass
class Unary(Node):
    function: object
    operand: Node

    def evaluate(self, scope):
        return self.function(self.operand.evaluate(scope))


@dataclass
class Binary(Node):
    function: object
    left: Node
    right: Node

    def evaluate(self, scope):
        left, right = self.left.evaluate(scope), self.right.evaluate(scope)
        try:
            return self.function(left, right)
        except ZeroDivisionError:
            raise Thrown("division by zero") from None
        except TypeError:
            raise Thrown(f"bad operands: {show(left)} and {show(right)}") from None


@dataclass
class Logical(Node):
    stops_at: bool
    left: Node
    right: Node

    def evaluate(self, scope):
        left = self.left.evaluate(scope)
        return left if bool(left) is self.stops_at else self.right.evaluate(scope)


@dataclass
class Call(Node):
    callee: Node
    values: list

    def evaluate(self, scope):
        callee = self.callee.evaluate(scope)
        if not callable(callee):
            raise Thrown(f"cannot call {show(callee)}")
        return callee(*[value.evaluate(scope) for value in self.values])


@dataclass
class Index(Node):
    container: Node
    key: Node

    def evaluate(self, scope):
        container, key = self.container.evaluate(scope), self.key.evaluate(scope)
        try:
            return container[key]
        except LookupError:
            raise Thrown(f"no item {show(key)}") from None

    def assign(self, scope, value):
        self.container.evaluate(scope)[self.key.evaluate(scope)] = value


@dataclass
class Member(Node):
    owner: Node
    name: str

    def evaluate(self, scope):
        return self.owner.evaluate(scope).get(self.name)

    def assign(self, scope, value):
        self.owner.evaluate(scope).fields[self.name] = value


@dataclass
class Lambda(Node):
    parameters: list
    body: Node

    def evaluate(self, scope):
        return Function(self, scope)


@dataclass
class ClassBody(Node):
    name: str
    base: Node
    methods: dict = field(default_factory=dict)

    def evaluate(self, scope):
        methods = {name: method.evaluate(scope) for name, method in self.methods.items()}
        return Class(self.name, self.base and self.base.evaluate(scope), methods)


@dataclass
class Let(Node):
    name: str
    value: Node

    def execute(self, scope):
        scope.values[self.name] = self.value.evaluate(scope)


@dataclass
class Assign(Node):
    target: Node
    value: Node

    def execute(self, scope):
        self.target.assign(scope, self.value.evaluate(scope))


@dataclass
class Block(Node):
    statements: list

    def execute(self, scope):
        for statement in self.statements:
            statement.execute(scope)


@dataclass
class If(Node):
    condition: Node
    then: Node
    otherwise: Node = None

    def execute(self, scope):
        if self.condition.evaluate(scope):
            self.then.execute(scope)
        elif self.otherwise is not None:
            self.otherwise.execute(scope)


@dataclass
class While(Node):
    condition: Node
    body: Node

    def execute(self, scope):
        while self.condition.evaluate(scope):
            try:
                self.body.execute(scope)
            except Broke:
                break
            except Continued:
                continue


@dataclass
class For(Node):
    name: str
    items: Node
    body: Node

    def execute(self, scope):
        for item in self.items.evaluate(scope):
            try:
                self.body.execute(Scope(scope, {self.name: item}))
            except Broke:
                break
            except Continued:
                continue


@dataclass
class Try(Node):
    body: Node
    name: str
    handler: Node

    def execute(self, scope):
        try:
            self.body.execute(scope)
        except Thrown as thrown:
            self.handler.execute(Scope(scope, {self.name: thrown.value}))


@dataclass
class Leave(Node):
    signal: type
    value: Node = None

    def execute(self, scope):
        if self.value is None:
            raise self.signal
        raise self.signal(self.value.evaluate(scope))


class Parser:
    LEVELS = (
        {"==": operator.eq, "!=": operator.ne, "in": lambda item, container: item in container},
        {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
        {"+": operator.add, "-": operator.sub},
        {"*": operator.mul, "/": operator.truediv, "//": operator.floordiv, "%": operator.mod},
    )
    UPDATES = {"+=": operator.add, "-=": operator.sub, "*=": operator.mul}
    CONSTANTS = {"true": True, "false": False, "nil": None}

    def __init__(self, source):
        scanner = Scanner(source)
        self.tokens = [*scanner, Token(Kind.END, "the end", scanner.line)]
        self.position = 0

    @property
    def current(self):
        return self.tokens[self.position]

    def advance(self):
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *symbols):
        if self.current.kind is Kind.SYMBOL and self.current.text in symbols:
            return self.advance().text
        return None

    def expect(self, symbol):
        if not self.accept(symbol):
            raise ScriptError(f"expected {symbol} before {self.current.text}", self.current.line)

    def name(self):
        if self.current.kind is not Kind.NAME:
            raise ScriptError(f"expected a name before {self.current.text}", self.current.line)
        return self.advance().text

    def listed(self, parse_item, closer):
        items = []
        while not self.accept(closer):
            if items:
                self.expect(",")
            items.append(parse_item())
        return items

    def program(self):
        statements = []
        while self.current.kind is not Kind.END:
            statements.append(self.statement())
        return Block(statements)

    def block(self):
        self.expect("{")
        statements = []
        while not self.accept("}"):
            statements.append(self.statement())
        return Block(statements)

    def statement(self):
        if keyword := self.accept("if", "while", "for", "fn", "class", "try"):
            return getattr(self, f"{keyword}_statement")()
        statement = self.simple_statement()
        self.expect(";")
        return statement

    def simple_statement(self):
        if self.accept("let"):
            name = self.name()
            self.expect("=")
            return Let(name, self.expression())
        if keyword := self.accept("return", "throw"):
            return Leave(Returned if keyword == "return" else Thrown, self.expression())
        if keyword := self.accept("break", "continue"):
            return Leave(Broke if keyword == "break" else Continued)
        target = self.expression()
        if self.accept("="):
            return Assign(target, self.expression())
        if symbol := self.accept(*self.UPDATES):
            return Assign(target, Binary(self.UPDATES[symbol], target, self.expression()))
        return target

    def if_statement(self):
        statement = If(self.expression(), self.block())
        if self.accept("else"):
            statement.otherwise = self.if_statement() if self.accept("if") else self.block()
        return statement

    def while_statement(self):
        return While(self.expression(), self.block())

    def for_statement(self):
        name = self.name()
        self.expect("in")
        return For(name, self.expression(), self.block())

    def fn_statement(self):
        return Let(self.name(), self.function())

    def class_statement(self):
        body = ClassBody(self.name(), self.primary() if self.accept(":") else None)
        self.expect("{")
        while not self.accept("}"):
            name = self.name()
            body.methods[name] = self.function()
        return Let(body.name, body)

    def try_statement(self):
        body = self.block()
        self.expect("catch")
        return Try(body, self.name(), self.block())

    def function(self):
        self.expect("(")
        return Lambda(self.listed(self.name, ")"), self.block())

    def expression(self):
        left = self.conjunction()
        while self.accept("or"):
            left = Logical(True, left, self.conjunction())
        return left

    def conjunction(self):
        left = self.binary()
        while self.accept("and"):
            left = Logical(False, left, self.binary())
        return left

    def binary(self, level=0):
        if level == len(self.LEVELS):
            return self.unary()
        left = self.binary(level + 1)
        while symbol := self.accept(*self.LEVELS[level]):
            left = Binary(self.LEVELS[level][symbol], left, self.binary(level + 1))
        return left

    def unary(self):
        if symbol := self.accept("-", "not"):
            return Unary(operator.neg if symbol == "-" else operator.not_, self.unary())
        node = self.primary()
        while symbol := self.accept("(", "[", "."):
            if symbol == "(":
                node = Call(node, self.listed(self.expression, ")"))
            elif symbol == "[":
                node = Index(node, self.expression())
                self.expect("]")
            else:
                node = Member(node, self.name())
        return node

    def pair(self):
        key = self.expression()
        self.expect(":")
        return key, self.expression()

    def primary(self):
        kind, text, line = self.advance()
        if kind is Kind.NUMBER:
            return Literal(float(text) if "." in text else int(text))
        if kind is Kind.STRING:
            return Literal(text)
        if kind is Kind.NAME:
            return Name(text, line)
        if text in self.CONSTANTS:
            return Literal(self.CONSTANTS[text])
        if text == "fn":
            return self.function()
        if text == "[":
            return ListDisplay(self.listed(self.expression, "]"))
        if text == "{":
            pairs = self.listed(self.pair, "}")
            return MapDisplay([key for key, _ in pairs], [item for _, item in pairs])
        if text == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        raise ScriptError(f"unexpected {text}", line)


class Resolver:
    """Finds how many scopes lie between each use of a name and its definition."""

    def __init__(self, names):
        self.scopes = [set(names)]

    @contextmanager
    def scope(self, *names):
        self.scopes.append(set(names))
        try:
            yield
        finally:
            self.scopes.pop()

    def visit(self, node):
        getattr(self, "visit_" + type(node).__name__.lower(), self.visit_children)(node)

    def visit_children(self, node):
        for child in node.children():
            self.visit(child)

    def visit_name(self, node):
        for distance, names in enumerate(reversed(self.scopes)):
            if node.name in names:
                node.distance = distance
                break
        else:
            raise ScriptError(f"{node.name} is not defined", node.line)

    def visit_let(self, node):
        self.scopes[-1].add(node.name)
        self.visit(node.value)

    def visit_lambda(self, node):
        with self.scope(*node.parameters):
            self.visit(node.body)

    def visit_classbody(self, node):
        self.visit_children(node)
        with self.scope("self"):
            for method in node.methods.values():
                self.visit(method)

    def visit_for(self, node):
        self.visit(node.items)
        with self.scope(node.name):
            self.visit(node.body)

    def visit_try(self, node):
        self.visit(node.body)
        with self.scope(node.name):
            self.visit(node.handler)


def run_script(source):
    output = []
    builtins = {
        "print": lambda *values: output.append(" ".join(show(value) for value in values)),
        "len": len,
        "push": list.append,
        "range": range,
        "split": str.split,
        "sqrt": math.sqrt,
        "str": show,
    }
    try:
        program = Parser(source).program()
        Resolver(builtins).visit(program)
        program.execute(Scope(values=builtins))
    except ScriptError as error:
        output.append(f"error: {error}")
    except Thrown as thrown:
        output.append(f"uncaught: {show(thrown.value)}")
    return output


SCRIPTS = [
    """
    fn fib(n) { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }
    fn counter(step) { let total = 0; return fn() { total += step; return total; }; }
    let tick = counter(0.5);
    while tick() < 1000 { }
    print("fib", fib(22), tick());
    """,
    """
    fn sort(items, before) {  # by merging
        if len(items) < 2 { return items; }
        let halves = [[], []];
        for i in range(len(items)) { push(halves[i % 2], items[i]); }
        let a = sort(halves[0], before); let b = sort(halves[1], before);
        let merged = []; let i = 0; let j = 0;
        while i < len(a) or j < len(b) {
            if j == len(b) or i < len(a) and before(a[i], b[j]) { push(merged, a[i]); i += 1; }
            else { push(merged, b[j]); j += 1; }
        }
        return merged;
    }
    let numbers = []; let seed = 7;
    for i in range(500) { seed = (seed * 1103515245 + 12345) % 2147483648; push(numbers, seed // 65536); }
    let ordered = sort(numbers, fn(x, y) { return x < y; });
    print(ordered[0], ordered[250], ordered[-1]);
    """,
    """
    class Account {
        init(balance) { self.balance = balance; }
        fee() { return 1; }
        withdraw(amount) {
            if amount + self.fee() > self.balance { throw "short by " + str(amount - self.balance); }
            self.balance -= amount + self.fee();
        }
    }
    class Savings : Account { fee() { return sqrt(self.balance) / 10; } }
    let accounts = [Account(500), Savings(900), Account(50), Savings(20)];
    let refused = 0;
    for day in range(3000) {
        try { accounts[day % 4].withdraw(day % 37); accounts[day * 7 % 3].balance += day % 37; }
        catch reason { refused += 1; if refused % 200 == 0 { print(day, reason); } }
    }
    for account in accounts { print(account, account.balance); }
    accounts[0].close();
    """,
    """
    let counts = {"the": 0};
    for round in range(200) {
        for word in split("the cat saw the dog and the dog saw a bird in the tree") {
            if len(word) < 3 { continue; }
            if word == "bird" and round % 2 { break; }
            if word in counts { counts[word] += 1; } else { counts[word] = 1; }
        }
    }
    print(counts, not true, nil);
    """,
    "let x = 1; print(x + y);",
    "print(1 +);",
]


def run_scripts(scripts):
    return [run_script(script) for script in scripts]


ENTRY = run_scripts


def arguments():
    return (SCRIPTS,)
