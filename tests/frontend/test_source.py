"""Finding the source that a function was compiled from."""

import os
import runpy
import subprocess
import sys
import textwrap

import pytest
from frontend.oracle import define

import hussar

MODULE = """\
import hussar
def helper(x):
    return x + 1
@hussar.jit
def f(x):
    return helper(x) * 2
def plain(x):
    return x * 3
"""


def load(path, data):
    path.write_bytes(data)
    scope = {}
    exec(compile(data, str(path), "exec"), scope)
    return scope


@pytest.mark.parametrize("change", [MODULE.replace("1", "50").replace("2", "70"), "\n\n" + MODULE, "def (", None])
def test_a_file_that_changes_after_import(tmp_path, change):
    path = tmp_path / "kernels.py"
    module = load(path, MODULE.encode())
    path.write_text(change) if change else path.unlink()
    assert module["f"](1) == 4
    assert hussar.jit(module["plain"])(1) == 3


def test_old_and_new_versions_live_together(tmp_path):
    old, new = (load(tmp_path / "kernels.py", text.encode()) for text in (MODULE, MODULE.replace("1", "50")))
    assert (new["f"](1), old["f"](1)) == (102, 4)


def test_a_change_before_decoration_is_refused(tmp_path):
    path = tmp_path / "kernels.py"
    plain = load(path, b"def plain(x):\n    return x * 3\n")["plain"]
    path.write_text("def plain(x):\n    return x * 3.0\n")
    with pytest.raises(hussar.CompileError, match="no longer matches"):
        hussar.jit(plain)(1)


def test_no_source():
    with pytest.raises(hussar.CompileError, match="cannot be found"):
        hussar.jit(eval(compile("lambda x: x", "<nowhere>", "eval")))(1)


TEXT = (
    "def f(é):\n    '''Größe'''\n    if é < 0:\n        return 'ß', [*é]\n"
    "    return é + \\\n        1\ndef g(é):\n    return é + 1\n"
)
SAVED = {
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "tabs": TEXT.replace("    ", "\t").encode(),
    "Latin-1": ("# coding: latin-1\n" + TEXT).encode("latin-1"),
    "form feeds": ("\f\n# \u2028\n\f" + TEXT).encode(),
    "no last newline": TEXT.rstrip().encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_ways_to_save_a_file(tmp_path, name):
    path = tmp_path / "größe.py"
    path.write_bytes(SAVED[name])
    module = runpy.run_path(str(path))
    assert hussar.jit(module["g"])(1) == 2
    with pytest.raises(hussar.CompileError) as caught:
        hussar.jit(module["f"])(1)
    assert str(caught.value).splitlines()[2:4] == ["    return 'ß', [*é]", "                ^^^^"]


PLACES = {
    "lambdas on one line": "g, f = (lambda x: x - 1), (lambda x: x + 1)",
    "lambda on two lines": "f = (lambda x:\n  x + 1)",
    "lambda in a lambda": "f = (lambda k: lambda x: x + k)(1)",
    "lambda as a default": "def f(x, g=lambda x: x + 1): return g(x)",
    "redefined": "def f(x): return x\ndef f(x): return x + 1",
    "under if": "if True:\n    def f(x):\n        return x + 1\nelse:\n    pass",
    "text at the margin": "if True:\n    def f(x):\n        '''a\nb'''\n# c\n        return (x +\n1)",
    "dead code at the end": "def f(x):\n    return x + 1\n    y = 2\n\n    return y",
    "static method": "class A:\n    @staticmethod\n    def f(x):\n        return x + 1\nf = A.f",
    "private name": "class A:\n    def f(__x):\n        __y = __x + 1\n        return __y\nf = A.f",
    "private global": "_A__k, __k = 1, 5\nclass A:\n    def f(x):\n        return x + __k\nf = A.f",
    "nonlocal": "def g(k):\n    def f(x):\n        nonlocal k\n        return x + k\n    return f\nf = g(1)",
    "wrapped": (
        "import functools\ndef more(g):\n    @functools.wraps(g)\n    def f(*args):\n        return g(*args) + 1\n"
        "    return f\n@more\ndef f(x):\n    return x"
    ),
    "imported module": "import math as m\ndef f(x):\n    return m.floor(x + 1.5)",
    "future": "from __future__ import annotations\ndef f(x: Unknown) -> Unknown:\n    return x + 1",
}


@pytest.mark.parametrize("name", PLACES)
def test_places_of_a_definition(name):
    assert hussar.jit(define(PLACES[name]))(1) == 2


def test_asserts_that_pytest_has_rewritten():
    @hussar.jit
    def positive(x):
        assert x > 0
        return x

    assert positive(1) == 1
    with pytest.raises(AssertionError):
        positive(0)


def python(tmp_path, *arguments):
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_command_line_without_asserts(tmp_path):
    program = "import hussar\n@hussar.jit\ndef f(x):\n    assert x < 0\n    return x + 1\nprint(f(1))"
    assert python(tmp_path, "-O", "-c", program) == "2\n"


def test_notebook_cells(tmp_path):
    pytest.importorskip("IPython")
    cells = [
        "import hussar, math\ndef helper(x):\n    return math.floor(x)",
        "%config Completer.use_jedi = False\n\n@hussar.jit\ndef f(x):\n    return helper(x) + 1\nprint(f(1.5))",
        "\n\n@hussar.jit\ndef f(x):\n    return helper(x) + 2",
        "print(f(1.5))",
        "%%capture\n@hussar.jit\ndef g(x):\n    return x + 3",
        "print(g(1))",
    ]
    program = f"""
        from IPython.core.interactiveshell import InteractiveShell
        for cell in {cells!r}:
            InteractiveShell.instance().run_cell(cell, store_history=True).raise_error()
    """
    assert python(tmp_path, "-c", textwrap.dedent(program)).split() == ["2", "3", "4"]
