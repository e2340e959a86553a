"""A compiler for a small language, from source to a Linux executable for any of four CPUs.

    python examples/tiny.py examples/primes.tiny                 runs it here
    python examples/tiny.py examples/primes.tiny -o primes       writes primes-amd64, primes-arm64 and so on

A program is a list of functions, one of them `main`. Every value is a 64-bit integer. There are `let`, assignment,
`if` and `else`, `while`, `return`, `print` of strings and numbers, and C's operators. It compiles as it parses.
"""

import argparse
import re
import sys
from pathlib import Path

from hussar.backend import BuildError, Module, Signature, boolean, i32, i64, pointer

TARGETS = ("amd64", "arm64", "ppc64le", "s390x")
TOKEN = re.compile(r'\s+|#.*|("[^"\n]*"|\w+|[<>=!]=|&&|\|\||\S)')
LEVELS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))


class Compiler:
    def __init__(self, source):
        lines = enumerate(source.splitlines(), 1)
        self.tokens = [(token, number) for number, line in lines for token in TOKEN.findall(line) if token]
        self.next, self.line = 0, 1
        self.module = Module()
        self.printf = self.module.external("printf", Signature([pointer], i32, variadic=True))
        self.functions, self.variables = {}, {}

    # Tokens

    def peek(self, ahead=0):
        return self.tokens[self.next + ahead][0] if self.next + ahead < len(self.tokens) else ""

    def take(self, wanted=None):
        if not self.peek():
            raise SyntaxError("the program ends too early")
        token, self.line = self.tokens[self.next]
        if wanted not in (None, token):
            raise SyntaxError(f"expected {wanted}, found {token}")
        self.next += 1
        return token

    def accept(self, token):
        return self.peek() == token and self.take()

    def listed(self, item, closing):
        items = []
        while not self.accept(closing):
            if items:
                self.take(",")
            items.append(item())
        return items

    def find(self, table, name):
        if name not in table:
            raise SyntaxError(f"{name} is not defined")
        return table[name]

    # Functions

    def program(self):
        """All are declared first, so that each can call any other."""
        for start in [number for number, (token, _) in enumerate(self.tokens) if token == "fn"]:
            self.next = start
            name, params = self.heading()
            self.functions[name] = self.module.function(f"tiny.{name}", Signature([i64] * len(params), i64))
        self.next = 0
        while self.peek():
            self.function()
        main = self.module.function("main", Signature([], i32), export=True)
        main.ret(main.convert(main.call(self.find(self.functions, "main")), i32))
        return main

    def heading(self):
        _, name, _ = self.take("fn"), self.take(), self.take("(")
        return name, self.listed(self.take, ")")

    def function(self):
        name, params = self.heading()
        f = self.f = self.functions[name]
        self.variables = {param: f.variable(i64) for param in params}
        for param, value in zip(params, f.params, strict=True):
            f.set(self.variables[param], value)
        self.block()
        f.ret(0)

    # Statements

    def block(self):
        self.take("{")
        outer = dict(self.variables)
        while not self.accept("}"):
            self.statement()
        self.variables = outer

    def statement(self):
        if self.accept("if"):
            self.conditional()
        elif self.accept("while"):
            self.loop()
        else:
            self.simple_statement()
            self.take(";")

    def conditional(self):
        f = self.f
        yes, no, after = f.label(), f.label(), f.label()
        f.branch(f.convert(self.expression(), boolean), yes, no)
        f.place(yes)
        self.block()
        f.jump(after)
        f.place(no)
        if self.accept("else"):
            self.conditional() if self.accept("if") else self.block()
        f.place(after)

    def loop(self):
        f = self.f
        test, body, after = f.label(), f.label(), f.label()
        f.place(test)
        f.branch(f.convert(self.expression(), boolean), body, after)
        f.place(body)
        self.block()
        f.jump(test)
        f.place(after)

    def simple_statement(self):
        f = self.f
        if self.accept("return"):
            f.ret(self.expression())
            f.place(f.label())  # for what follows, which never runs
        elif self.accept("print"):
            self.print()
        elif (declares := self.accept("let")) or self.peek(1) == "=":
            name, _, value = self.take(), self.take("="), self.expression()
            if declares:
                self.variables[name] = f.variable(i64)
            f.set(self.find(self.variables, name), value)
        else:
            self.expression()

    def print(self):
        pieces, numbers = [], []
        while not pieces or self.accept(","):
            if self.peek().startswith('"'):
                pieces.append(self.take()[1:-1].replace("%", "%%"))
            else:
                pieces.append("%lld")
                numbers.append(self.expression())
        text = self.module.data(f"format.{self.next}", f"{' '.join(pieces)}\n\0".encode())
        self.f.call(self.printf, text, *numbers)

    # Expressions

    def expression(self, level=0):
        if level == len(LEVELS):
            return self.primary()
        f, left = self.f, self.expression(level + 1)
        while self.peek() in LEVELS[level]:
            operator = self.take()
            if operator in ("&&", "||"):
                left = self.short_circuit(operator, left, level)
            else:
                left = f.convert(f.binary(operator, left, self.expression(level + 1)), i64)
        return left

    def short_circuit(self, operator, left, level):
        f = self.f
        truth, right, after = f.variable(boolean), f.label(), f.label()
        f.set(truth, f.convert(left, boolean))
        f.branch(f.get(truth), *((right, after) if operator == "&&" else (after, right)))
        f.place(right)
        f.set(truth, f.convert(self.expression(level + 1), boolean))
        f.place(after)
        return f.convert(f.get(truth), i64)

    def primary(self):
        f, token = self.f, self.take()
        if token.isdecimal():
            return i64(int(token))
        if token == "-":
            return f.unary("-", self.primary())
        if token == "!":
            return f.convert(f.binary("==", self.primary(), 0), i64)
        if token == "(":
            value, _ = self.expression(), self.take(")")
            return value
        if self.accept("("):
            return f.call(self.find(self.functions, token), *self.listed(self.expression, ")"))
        return f.get(self.find(self.variables, token))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("-o", "--output", metavar="STEM")
    options = parser.parse_args()
    compiler = Compiler(options.source.read_text("utf-8-sig"))
    try:
        entry = compiler.program()
    except (SyntaxError, BuildError) as error:
        return f"{options.source}:{compiler.line}: {error}"
    if not options.output:
        return compiler.module.load().function(entry)()
    for target in TARGETS:
        compiler.module.write(f"{options.output}-{target}", target=target)
    return 0


if __name__ == "__main__":
    sys.exit(main())
