"""Sorts code and data into sections.

Each piece of code has its own names. It loads the address of any other symbol from a word of `.data.rel.ro`, so
instructions need no change once the file is linked, whatever defines the symbol.
"""

from __future__ import annotations

from collections.abc import Mapping

from hussar.codegen.code import Code, Data
from hussar.codegen.target import Target
from hussar.link.elf.lines import LineTables
from hussar.link.elf.sections import ALLOC, EXECUTE, FUNCTION, NOBITS, OBJECT, WRITE, Link, Section, Symbol
from hussar.link.elf.unwind import UnwindTable

_IMAGE_ALIGNMENT = 64


class ElfContents:
    def __init__(self, target: Target) -> None:
        self.abi, self.order = target.elf(), target.byte_order
        self.text = Section(".text", ALLOC | EXECUTE)
        self.constants = Section(".rodata", ALLOC)
        self.relocated = Section(".data.rel.ro", ALLOC | WRITE, 8)
        self.variables = Section(".data", ALLOC | WRITE)
        self.zeros = Section(".bss", ALLOC | WRITE, type=NOBITS)
        self.unwind = UnwindTable(self.abi, self.order)
        self.lines = LineTables(self.abi, self.order)
        self.defined: list[Symbol] = []
        self.outside: dict[str, Symbol] = {}

    def add(
        self, code: Code, known: Mapping[str, Symbol] = {}, words: Mapping[str, Symbol] = {}, outermost: bool = False
    ) -> dict[str, Symbol]:
        """Add code, and return what it defines.

        `words` hold some symbols' addresses, which the program fills in itself.
        """
        if code.linkage is None:
            raise ValueError("this code was assembled for memory, and not for a file")
        base = self.text.append(code.image, _IMAGE_ALIGNMENT)
        scope, functions = {}, []
        for name, extent in code.linkage.extents.items():
            start, other = code.functions[name], self.abi.function_other * extent.exported
            scope[name] = Symbol(name, self.text, base + start, extent.end - start, FUNCTION, extent.exported, other)
            self.unwind.add(scope[name], extent.frame, start, outermost)
            functions.append((scope[name], [(base + offset, position) for offset, position in extent.lines]))
        self.defined += scope.values()
        self.lines.add(functions)
        scope |= {name: self.define(name, data) for name, data in code.data.items()}

        def find(name: str) -> Symbol:
            return scope.get(name) or known.get(name) or self.outside.setdefault(name, Symbol(name))

        for name, data in code.data.items():
            for offset, symbol, addend in data.addresses:
                link = Link(scope[name].offset + offset, self.abi.address, find(symbol), addend)
                self._section_for(data).links.append(link)
        words = dict(words)
        for end, name in code.linkage.loads:
            if name not in words:
                self.relocated.append(b"", 8)
                words[name] = Symbol("", self.relocated, self.relocated.append_link(self.abi.address, find(name)))
            word = words[name]
            assert word.section
            for type, offset, addend, from_pool in self.abi.load:
                addend += word.offset + from_pool * (end + offset - code.linkage.pool)
                self.text.links.append(Link(base + end + offset, type, word.section.start, addend))
        return scope

    def define(self, name: str, data: Data) -> Symbol:
        """Define a symbol for the data, without the addresses in it."""
        section = self._section_for(data)
        if section is self.zeros:
            offset = section.reserve(data.size, data.alignment)
        else:
            offset = section.append(data.content.ljust(data.size, b"\0"), data.alignment)
        self.defined.append(Symbol(name, section, offset, data.size, OBJECT, data.exported))
        return self.defined[-1]

    def _section_for(self, data: Data) -> Section:
        if data.writable:
            return self.variables if data.addresses or any(data.content) else self.zeros
        return self.relocated if data.addresses else self.constants
