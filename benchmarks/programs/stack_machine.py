"""A bytecode interpreter with frames and a value stack, which runs programs that were assembled beforehand."""

import operator
from typing import NamedTuple

NAMES = "CONST LOAD STORE BINARY JUMP JUMP_UNLESS CALL RETURN NEW_LIST GET SET PRINT"
CONST, LOAD, STORE, BINARY, JUMP, JUMP_UNLESS, CALL, RETURN, NEW_LIST, GET, SET, PRINT = range(12)
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "<": operator.lt,
    "==": operator.eq,
}


class Instruction(NamedTuple):
    opcode: int
    argument: object = None


class Code:
    def __init__(self, name, arity, instructions, slots):
        self.name = name
        self.arity = arity
        self.instructions = instructions
        self.slots = slots

    @classmethod
    def assemble(cls, name, parameters, text):
        """Words: a number, an operator, `x` loads, `=x` stores, `l:` labels, `>l` jumps, `?l` unless, `f()` calls."""
        slots, labels, instructions = {each: i for i, each in enumerate(parameters)}, {}, []
        for word in text.split():
            if word.endswith(":"):
                labels[word[:-1]] = len(instructions)
            elif word in OPERATORS:
                instructions.append(Instruction(BINARY, OPERATORS[word]))
            elif word[0].isdigit():
                instructions.append(Instruction(CONST, float(word) if "." in word else int(word)))
            elif word.isupper():
                instructions.append(Instruction(NAMES.split().index(word)))
            elif word.endswith("()"):
                instructions.append(Instruction(CALL, word[:-2]))
            elif word[0] in ">?":
                instructions.append(Instruction(JUMP if word[0] == ">" else JUMP_UNLESS, word[1:]))
            else:
                slot = slots.setdefault(word.lstrip("="), len(slots))
                instructions.append(Instruction(STORE if word[0] == "=" else LOAD, slot))
        for i, each in enumerate(instructions):
            if each.opcode in (JUMP, JUMP_UNLESS):
                instructions[i] = each._replace(argument=labels[each.argument])
        return cls(name, len(parameters), instructions, len(slots))


class Frame:
    __slots__ = ("caller", "code", "pc", "stack", "variables")

    def __init__(self, code, values, caller):
        self.code = code
        self.variables = values + [None] * (code.slots - len(values))
        self.stack = []
        self.pc = 0
        self.caller = caller

    def push(self, value):
        self.stack.append(value)

    def pop(self):
        return self.stack.pop()

    def fetch(self):
        instruction = self.code.instructions[self.pc]
        self.pc += 1
        return instruction


class Machine:
    def __init__(self, functions):
        self.functions = {code.name: code for code in functions}
        self.output = []
        self.executed = 0

    def call(self, name, *values):
        frame = Frame(self.functions[name], list(values), None)
        while True:
            opcode, argument = frame.fetch()
            self.executed += 1
            if opcode == LOAD:
                frame.push(frame.variables[argument])
            elif opcode == CONST:
                frame.push(argument)
            elif opcode == BINARY:
                right = frame.pop()
                frame.push(argument(frame.pop(), right))
            elif opcode == STORE:
                frame.variables[argument] = frame.pop()
            elif opcode == JUMP_UNLESS:
                if not frame.pop():
                    frame.pc = argument
            elif opcode == JUMP:
                frame.pc = argument
            elif opcode == CALL:
                code = self.functions[argument]
                values = frame.stack[-code.arity :]
                del frame.stack[-code.arity :]
                frame = Frame(code, values, frame)
            elif opcode == RETURN:
                result, frame = frame.pop(), frame.caller
                if frame is None:
                    return result
                frame.push(result)
            elif opcode == NEW_LIST:
                frame.push([0] * frame.pop())
            elif opcode == GET:
                index = frame.pop()
                frame.push(frame.pop()[index])
            elif opcode == SET:
                value, index = frame.pop(), frame.pop()
                frame.pop()[index] = value
            elif opcode == PRINT:
                self.output.append(f"{frame.code.name}: {frame.pop()}")
            else:
                raise ValueError(f"unknown opcode {opcode}")


SOURCES = {
    ("fib", "n"): "n 2 < ?more n RETURN more: n 1 - fib() n 2 - fib() + RETURN",
    ("gcd", "a", "b"): "top: b ?done b a b % =b =a >top done: a RETURN",
    ("totient", "n"): """0 =count 1 =i top: i n < ?done
        i n gcd() 1 == ?next count 1 + =count next: i 1 + =i >top done: count RETURN""",
    ("sieve", "n"): """n NEW_LIST =marks 0 =count 2 =i
        top: i n < ?done marks i GET 0 == ?next count 1 + =count i i * =j
        mark: j n < ?next marks j 1 SET j i + =j >mark
        next: i 1 + =i >top done: count PRINT count RETURN""",
    ("basel", "n"): "0.0 =sum top: 0 n < ?done sum 1 n n * / + =sum n 1 - =n >top done: sum PRINT sum RETURN",
}


def run_programs(machine, calls):
    results = [machine.call(name, *values) for name, *values in calls]
    return results, machine.output, machine.executed


ENTRY = run_programs


def arguments():
    machine = Machine(Code.assemble(name, parameters, text) for (name, *parameters), text in SOURCES.items())
    return machine, [("fib", 21), ("totient", 2310), ("sieve", 6000), ("basel", 10_000)]
