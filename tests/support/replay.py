"""A pytest plugin that records all machine code and each CompileError that the tests bring about.

`--record DIR` writes a line of JSON for each: the test, the kind, and what must stay the same in a refactoring.
`tests/replay.py` compares two such folders. Only the processes that run tests are heard, not those that tests start.
"""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest

import hussar
from hussar.codegen.assembler import Assembler

_SOURCE = os.path.dirname(hussar.__file__)
_ADDRESS = re.compile(r"0x[0-9a-f]{8,}")


def pytest_addoption(parser):
    parser.addoption("--record", type=Path, metavar="DIR", help="record machine code and errors for tests/replay.py")


def pytest_configure(config):
    if folder := config.getoption("--record"):
        folder.mkdir(parents=True, exist_ok=True)
        config.pluginmanager.register(Recorder(folder / f"{os.environ.get('PYTEST_XDIST_WORKER', 'main')}.jsonl"))


def _without_module(symbol):
    """A shared routine's symbol names its module, which a refactoring may move."""
    return symbol.rpartition(".")[2] if symbol.startswith("hussar.") else symbol


def _code_records(code):
    symbols = " ".join(_without_module(relocation.symbol) for relocation in code.relocations)
    digest = hashlib.sha256(code.image + symbols.encode()).hexdigest()[:16]
    yield {"kind": "code", "text": digest, "about": f"{next(iter(code.functions), '')}, {len(code.image)} bytes"}
    for reason in dict.fromkeys(exit.reason for exit in code.exits if exit.reason):
        yield {"kind": "exit", "text": reason}


def _has_escaped(error):
    """Whether it reached the test, and was not only one that the compiler caught itself."""
    outermost = error.__traceback__
    return outermost is not None and not outermost.tb_frame.f_code.co_filename.startswith(_SOURCE)


def _error_record(error):
    places = [f"[{excerpt.text.strip()}]" for excerpt in error.excerpts]
    return {"kind": "error", "text": _ADDRESS.sub("0x", " | ".join([error.problem, error.advice, *places]))}


class Recorder:
    def __init__(self, path):
        self.file = path.open("w", encoding="utf-8")
        self.records, self.errors = [], []
        self.patch = pytest.MonkeyPatch()
        finish, initialise = Assembler.finish, hussar.CompileError.__init__

        def finish_and_record(assembler):
            code = finish(assembler)
            self.records += _code_records(code)
            return code

        def initialise_and_record(error, *args, **kwargs):
            initialise(error, *args, **kwargs)
            self.errors.append(error)

        self.patch.setattr(Assembler, "finish", finish_and_record)
        self.patch.setattr(hussar.CompileError, "__init__", initialise_and_record)

    def write(self, test):
        records = [
            {"kind": "test", "text": test},
            *self.records,
            *map(_error_record, filter(_has_escaped, self.errors)),
        ]
        self.records, self.errors = [], []
        self.file.writelines(json.dumps({"test": test, **record}) + "\n" for record in records)
        self.file.flush()

    def pytest_collection_finish(self):
        self.write("(collection)")

    def pytest_runtest_logfinish(self, nodeid):
        self.write(nodeid.rpartition("/")[2])  # without its folder, so that a test can move

    def pytest_unconfigure(self):
        self.patch.undo()
        self.file.close()
