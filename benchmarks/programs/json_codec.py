"""A recursive-descent parser of JSON, and a writer, on a document of orders."""

import json
import random

ESCAPES = {'"': '"', "\\": "\\", "/": "/", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
LITERALS = {"true": True, "false": False, "null": None}


class ParseError(ValueError):
    def __init__(self, message, position):
        super().__init__(f"{message} at {position}")
        self.position = position


class Parser:
    def __init__(self, text):
        self.text = text
        self.position = 0

    def peek(self):
        return self.text[self.position] if self.position < len(self.text) else ""

    def advance(self):
        char = self.peek()
        if not char:
            raise ParseError("unexpected end", self.position)
        self.position += 1
        return char

    def skip_space(self):
        while self.peek().isspace():
            self.position += 1

    def accept(self, char):
        self.skip_space()
        if self.peek() != char:
            return False
        self.position += 1
        return True

    def expect(self, char):
        if not self.accept(char):
            raise ParseError(f"expected {char!r}", self.position)

    def value(self):
        if self.accept("{"):
            return dict(self.separated(self.member, "}"))
        if self.accept("["):
            return self.separated(self.value, "]")
        if self.peek() == '"':
            return self.string()
        for word, value in LITERALS.items():
            if self.text.startswith(word, self.position):
                self.position += len(word)
                return value
        return self.number()

    def separated(self, parse_item, closer):
        items = []
        if not self.accept(closer):
            items.append(parse_item())
            while self.accept(","):
                items.append(parse_item())
            self.expect(closer)
        return items

    def member(self):
        key = self.string()
        self.expect(":")
        return key, self.value()

    def string(self):
        self.expect('"')
        chars = []
        while (char := self.advance()) != '"':
            if char == "\\":
                char = self.advance()
                if char == "u":
                    char = chr(int(self.text[self.position : self.position + 4], 16))
                    self.position += 4
                else:
                    char = ESCAPES[char]
            chars.append(char)
        return "".join(chars)

    def number(self):
        start = self.position
        while self.peek() and self.peek() in "+-0123456789.eE":
            self.position += 1
        word = self.text[start : self.position]
        try:
            return int(word) if word.lstrip("-").isdigit() else float(word)
        except ValueError as error:
            raise ParseError(f"bad number {word!r}", start) from error


class Writer:
    def __init__(self, indent=2):
        self.indent = indent
        self.pieces = []

    def write(self, value, depth=0):
        if isinstance(value, dict):
            self.block("{", "}", value.items(), depth)
        elif isinstance(value, list):
            self.block("[", "]", ((None, item) for item in value), depth)
        elif isinstance(value, str):
            self.pieces.append(self.quote(value))
        elif value is None or isinstance(value, bool):
            self.pieces.append("null" if value is None else str(value).lower())
        elif isinstance(value, float):
            self.pieces.append(f"{value:.2f}" if abs(value) > 1 else repr(value))
        else:
            self.pieces.append("%d" % value)

    def block(self, opener, closer, members, depth):
        self.pieces.append(opener)
        for i, (key, item) in enumerate(members):
            self.pieces.append(("," if i else "") + "\n" + " " * (self.indent * (depth + 1)))
            if key is not None:
                self.pieces.append(f"{self.quote(key)}: ")
            self.write(item, depth + 1)
        self.pieces.append(closer)

    @staticmethod
    def quote(text):
        text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        return '"' + "".join(c if ord(c) < 128 else f"\\u{ord(c):04x}" for c in text) + '"'


def round_trip(text):
    orders = Parser(text).value()
    writer = Writer()
    writer.write(orders)
    written = "".join(writer.pieces)
    errors = []
    for end in range(1, 400, 7):
        try:
            Parser(text[:end]).value()
        except ParseError as error:
            errors.append(str(error))
    return len(written), Parser(written).value()[::50], errors


ENTRY = round_trip


def arguments():
    rng = random.Random(5)
    names = ["Zoë", "Ana", 'the "shop"', "Björn", "two\nlines", "warehouse"]
    orders = [
        {
            "id": 100_000 + i,
            "customer": rng.choice(names),
            "paid": rng.random() < 0.7,
            "note": None,
            "discount": rng.random(),
            "lines": [{"sku": f"A-{rng.randrange(999)}", "price": round(rng.uniform(2, 900), 2)} for _ in range(i % 5)],
        }
        for i in range(2200)
    ]
    return (json.dumps(orders),)
