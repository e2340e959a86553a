"""Time the object-heavy programs of `programs/` with `hussar.jit` on their entry alone, beside CPython and PyPy.

A program has `ENTRY`, a function, and `arguments()`, which makes fresh arguments for it. Each program gets a process
of its own, in which Hussar and CPython take turns, each on its own copy of the module. Times are the CPU's, and the
best of the repeats. The first result includes compiling. The exit status is 1 if a result differs from CPython's.

PyPy runs this file too, so it keeps to Python 3.9 and imports Hussar late.
"""

import argparse
import dataclasses
import gc
import importlib.util
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "programs"
NAMES = sorted(path.stem for path in FOLDER.glob("*.py"))
PYPY_WARM_UPS = 3


def load(name, copy):
    """A new copy of the program's module. What one copy's classes and code have been through, another's have not."""
    spec = importlib.util.spec_from_file_location(f"{name}_{copy}", FOLDER / f"{name}.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def described(value):
    """A form of a result that equals another's just when all their values and the names of their types do."""
    if isinstance(value, dict):
        contents = [described(item) for item in value.items()]
    elif isinstance(value, (list, tuple)):
        contents = [described(item) for item in value]
    elif dataclasses.is_dataclass(value):
        contents = [described(getattr(value, field.name)) for field in dataclasses.fields(value)]
    else:
        contents = repr(value)
    return type(value).__qualname__, contents


def timed(program, function):
    arguments = program.arguments()
    gc.collect()
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, described(result)


def measure_hussar(name, repeats):
    import hussar

    ours, theirs = load(name, "hussar"), load(name, "cpython")
    compiled = hussar.jit(ours.ENTRY)
    seconds = {"hussar": [], "cpython": []}
    for call in range(1, repeats + 2):
        (taken, result), (plain, expected) = timed(ours, compiled), timed(theirs, theirs.ENTRY)
        if result != expected:
            sys.exit(f"the result of call {call} differs from CPython's")
        seconds["hussar"].append(taken)
        seconds["cpython"].append(plain)
    return {"first": seconds["hussar"][0], **{who: min(times[1:]) for who, times in seconds.items()}}


def measure_pypy(name, repeats):
    program = load(name, "pypy")
    return {"pypy": min(timed(program, program.ENTRY)[0] for _ in range(PYPY_WARM_UPS + repeats))}


MEASURES = {"hussar": measure_hussar, "pypy": measure_pypy}


def in_new_process(python, measure, name, repeats):
    """The seconds that the measure gives, and else why it gave none."""
    command = [python, "-B", __file__, name, f"--measure={measure}", f"--repeats={repeats}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return json.loads(done.stdout), None
    if done.returncode < 0:
        return {}, f"killed by signal {-done.returncode}"
    return {}, done.stderr.strip().rpartition("\n")[2]


def cells(row):
    formats = {"cpython": ".0f", "hussar": ".3f", "pypy": ".3f", "first": ".2f"}
    return [format(row[key], spec) if key in row else "-" for key, spec in formats.items()]


def summary(rows, combine):
    columns = {key: [row[key] for row in rows if key in row] for key in ("hussar", "pypy", "first")}
    return ["", *cells({key: combine(column) for key, column in columns.items() if column})[1:]]


def compare(names, repeats, pypy, table):
    """Print a row for each program and the summaries, and return whether every result was CPython's."""
    rows, notes = [], []
    for name in names:
        seconds, problem = in_new_process(sys.executable, "hussar", name, repeats)
        if problem is not None:
            table.kernel(name, "FAILED")
            notes.append(f"{name} FAILED: {problem}")
            continue
        if pypy:
            more, problem = in_new_process(pypy, "pypy", name, repeats)
            seconds.update(more)
            if problem is not None:
                notes.append(f"PyPy cannot run {name}: {problem}")
        ratios = {who: seconds[who] / seconds["cpython"] for who in MEASURES if who in seconds}
        rows.append({"cpython": 1000 * seconds["cpython"], "first": seconds["first"], **ratios})
        table.kernel(name, *cells(rows[-1]))
    table.summary("Geometric mean", *summary(rows, statistics.geometric_mean))
    shared = [row for row in rows if "pypy" in row]
    if 0 < len(shared) < len(rows):
        table.summary("Of those that PyPy runs", *summary(shared, statistics.geometric_mean))
    table.summary("Worst", *summary(rows, max))
    for note in notes:
        print(f"\n{note}")
    return len(rows) == len(names)


def main():
    parser = argparse.ArgumentParser("python3 run.py programs", description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    add("--repeats", type=int, default=3, metavar="N", help="timed calls after the first (default: %(default)s)")
    add("--no-pypy", action="store_true", help="leave PyPy out")
    add("--markdown", action="store_true", help="print the table as Markdown")
    add("--measure", choices=MEASURES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"there is no program {unknown[0]}; there are {', '.join(NAMES)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if options.measure:
        print(json.dumps(MEASURES[options.measure](options.names[0], options.repeats)))
        return 0

    from tables import MarkdownTable, TextTable

    pypy = None if options.no_pypy else shutil.which("pypy3")
    if not pypy and not options.no_pypy:
        print("PyPy is left out, as pypy3 is not on PATH. On Debian: apt-get install pypy3")
    headings = "Program", "CPython, ms", "Hussar", "PyPy", "First result, s"
    table = (MarkdownTable if options.markdown else TextTable)("Time / CPython's", *headings)
    return 0 if compare(options.names or NAMES, options.repeats, pypy, table) else 1


if __name__ == "__main__":
    sys.exit(main())
