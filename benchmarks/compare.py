"""Time Hussar beside Numba, gcc and CPython in one run, and check every result.

Each ratio is Hussar's time over its peer's, so lower is better. Hussar keeps all its checks; Numba runs with its
defaults, which check no index, and the C has none. The exit status is 1 if any result is wrong.
"""

import argparse
import compileall
import importlib
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import c_kernels
import chart
import numba
import numpy as np
from cases import all_cases, decorated, write_module
from tables import MarkdownTable, TextTable

import hussar
from hussar import targets

CHART = Path(__file__).resolve().parents[1] / "docs/ratios.svg"
COMPILERS = (hussar.jit, numba.njit)
ROUNDS = 9
COLD_ROUNDS = 5
CALLS = 100_000
COLD_SCRIPT = """
import numpy as np
{define_jit}

@jit
def smooth(x, out, alpha):
    level = x[0]
    for i in range(len(x)):
        level += alpha * (x[i] - level)
        out[i] = level
    return level

assert smooth(np.ones(100), np.empty(100), 0.5) == 1.0
"""


class WrongResult(Exception):
    pass


def timed(function, args, clock=time.perf_counter):
    """Milliseconds for one call on copies of `args`, and its outcome: the result and the arguments after it."""
    args = [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args]
    start = clock()
    result = function(*args)
    return (clock() - start) * 1e3, (result, *args)


def agree(a, b):
    if isinstance(a, tuple):
        return isinstance(b, tuple) and len(a) == len(b) and all(map(agree, a, b))
    a, b = np.asarray(a), np.asarray(b)
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if a.dtype.kind != "f":
        return np.array_equal(a, b)
    tolerance = 1e-4 if a.dtype == np.float32 else 1e-9
    return np.allclose(a, b, rtol=tolerance, atol=tolerance * 1e-3, equal_nan=True)


def interleaved(measure, subjects, rounds=ROUNDS, summary=min):
    """One figure for each subject. They take turns, so that a busy moment of the machine falls on all."""
    figures = [[measure(subject) for subject in subjects] for _ in range(rounds)]
    return [summary(column) for column in zip(*figures, strict=True)]


def measure_kernel(case, with_cpython):
    """Hussar's and Numba's run times, their compile times, and CPython's run time if it is wanted."""
    small, large = case.arguments(case.small), case.arguments(case.large)
    functions = [decorated(case, hussar.jit, hussar.prange), decorated(case, numba.njit, numba.prange)]
    compile_times, outcomes = zip(*(timed(function, small) for function in functions), strict=True)
    if not agree(outcomes[0], timed(case.function, small)[1]):
        raise WrongResult("differs from CPython at the small size")
    ours, numbas = (timed(function, large)[1] for function in functions)
    if not agree(ours, numbas):
        raise WrongResult("differs from Numba at the large size")
    run_times = interleaved(lambda function: timed(function, large)[0], functions)
    return run_times, compile_times, timed(case.function, large)[0] if with_cpython else None


def add(a, b):
    return a + b


def first(x):
    return x[0]


def beside(times, digits):
    """The cells for Hussar's time, its peer's and their ratio."""
    ours, theirs = times
    return f"{ours:,.{digits}f}", f"{theirs:,.{digits}f}", f"{ours / theirs:.2f}"


def compare_kernels(group, cases, with_cpython, new_table):
    """Prints a table. Returns the mean ratios of run time and of compile time, or None if a kernel failed."""
    headings = ["Kernel", "Run, ms", "Numba", "Ratio", "Compile, ms", "Numba", "Ratio"]
    table = new_table(f"{group.capitalize()} kernels", *headings, *(["CPython, ms"] if with_cpython else []))
    ratios = []
    for case in cases:
        name = case.function.__name__
        try:
            run, build, cpython = measure_kernel(case, with_cpython)
        except (WrongResult, hussar.CompileError) as error:
            table.kernel(name, "FAILED")
            print(f"{name}: {error}", file=sys.stderr)
            continue
        ratios.append((run[0] / run[1], build[0] / build[1]))
        table.kernel(name, *beside(run, 2), *beside(build, 1), *([f"{cpython:,.1f}"] if with_cpython else []))
    if len(ratios) < len(cases):
        return None
    run, build = map(statistics.geometric_mean, zip(*ratios, strict=True))
    table.summary("Geometric mean", "", "", f"{run:.2f}", "", "", f"{build:.2f}")
    return run, build


def compare_pairs(table, pairs, clock=time.perf_counter):
    """Times two functions for each case, and returns whether their results always agreed."""
    ratios, right = [], True
    for case, *functions in pairs:
        large = case.arguments(case.large)
        right &= (same := agree(*(timed(function, large)[1] for function in functions)))
        times = interleaved(lambda function, large=large: timed(function, large, clock)[0], functions)
        ratios.append(times[0] / times[1])
        table.kernel(case.function.__name__, *(beside(times, 2) if same else ["WRONG"]))
    if right:
        table.summary("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}")
        table.row("Worst", "", "", f"{max(ratios):.2f}")
    return right


def compare_gcc(cases, new_table):
    version = subprocess.check_output(["gcc", "-dumpfullversion", "-dumpversion"], text=True).strip()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows keeps a loaded library
        in_c = c_kernels.compiled(folder)
    pairs = [
        (case, decorated(case, hussar.jit, hussar.prange), in_c[case.function.__name__])
        for case in cases
        if case.function.__name__ in in_c
    ]
    return compare_pairs(new_table(f"Beside gcc {version}", "Kernel", "Run, ms", "gcc", "Ratio"), pairs)


def compare_built(cases, new_table, portable):
    """Prints a built module's times beside the JIT's, and returns whether every result was the same."""
    name, features = targets.host_cpu()
    cpu, better = targets.package(name), targets.target_named(name).elf().better
    usable = features & cpu.LEVELS[better.level] if better else frozenset()
    cpu.host_features = lambda: usable  # so the JIT has the same vectors
    targets.host_cpu.cache_clear()
    with tempfile.TemporaryDirectory() as folder:
        write_module(Path(folder, "built_kernels.py"), [case.function.__name__ for case in cases])
        command = ["hussar", "build", f"{folder}/built_kernels.py", "-o", folder, *["--portable"] * portable]
        subprocess.run([sys.executable, "-m", *command], check=True)
        script = "import numpy, time; t = time.process_time(); import built_kernels; print(time.process_time() - t)"
        imports = [float(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder)) for _ in range(9)]
        print(f"The import takes {1000 * min(imports):.0f} ms after NumPy's, with no cached bytecode")
        sys.path.insert(0, folder)
        module = importlib.import_module("built_kernels")
    pairs = [
        (case, getattr(module, case.function.__name__), decorated(case, hussar.jit, hussar.prange)) for case in cases
    ]
    return compare_pairs(new_table("Built modules", "Kernel", "Run, ms", "JIT", "Ratio"), pairs)


def cold_start():
    """Milliseconds for a new process to import, compile and call: under Hussar, under Numba and uncompiled."""
    definitions = ["from hussar import jit", "from numba import njit as jit", "jit = lambda function: function"]
    compileall.compile_dir(Path(hussar.__file__).parent, quiet=2)  # as pip does when it installs a package
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "cold.py")

        def measure(define_jit):
            script.write_text(COLD_SCRIPT.format(define_jit=define_jit))
            return timeit.timeit(lambda: subprocess.run([sys.executable, script], check=True), number=1) * 1e3

        return interleaved(measure, definitions, COLD_ROUNDS, statistics.median)


def call_overhead(function, arguments):
    """Nanoseconds for one call: under Hussar, under Numba and uncompiled."""
    subjects = [*(jit(function) for jit in COMPILERS), function]
    timers = [timeit.Timer(f"f({arguments})", globals={"f": f, "array": np.ones(4)}) for f in subjects]
    return interleaved(lambda timer: timer.timeit(CALLS) / CALLS * 1e9, timers)


def compare_latency(new_table):
    """Prints a table, and returns its ratios by label."""
    table, ratios = new_table("Latency", "", "Hussar", "Numba", "Ratio", "CPython"), {}
    for label, unit, (ours, numbas, cpython) in [
        ("Cold start", "ms", cold_start()),
        ("Call with ints", "ns", call_overhead(add, "3, 4")),
        ("Call with a keyword", "ns", call_overhead(add, "3, b=4")),
        ("Call with an array", "ns", call_overhead(first, "array")),
    ]:
        table.row(f"{label}, {unit}", *beside((ours, numbas), 0), f"{cpython:,.0f}")
        ratios[label] = ours / numbas
    return ratios


def write_chart(cases, means, latency, versions):
    labels = {group: f"{sum(case.group == group for case in cases)} {group} kernels" for group in means}
    sections = {
        "Run time, geometric mean": {labels[group]: run for group, (run, _) in means.items()},
        "Compile time, geometric mean": {labels[group]: build for group, (_, build) in means.items()},
        "Latency": latency,
    }
    draft = CHART.with_suffix(".tmp")
    draft.write_text(chart.draw(sections, versions), encoding="utf-8")
    draft.replace(CHART)
    print(f"Wrote {CHART}", file=sys.stderr)


def cpu_name():
    """The CPU's model where the system tells it, and the level of instructions that Hussar uses on it."""
    info = Path("/proc/cpuinfo")
    pairs = [line.partition(":") for line in info.read_text().splitlines()] if info.exists() else []
    fields = {key.strip(): value.strip() for key, _, value in pairs}
    model = fields.get("model name") or platform.processor() or platform.machine()
    if "cpu family" in fields:
        model += f", family {fields['cpu family']}, model {fields['model']}"
    name, features = targets.host_cpu()
    level = [level for level, needs in targets.package(name).LEVELS.items() if needs <= features][-1]
    return f"{model} ({name}:{level})"


def main():
    cases = all_cases()
    groups = list(dict.fromkeys(case.group for case in cases))
    known = [*groups, "gcc", "latency", *(case.function.__name__ for case in cases)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"what to measure (default: all): {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="leave out CPython's run times, which take minutes")
    parser.add_argument("--built", action="store_true", help="time a module from `hussar build` beside the JIT")
    parser.add_argument("--portable", action="store_true", help="with --built, time a portable module")
    parser.add_argument("--markdown", action="store_true", help="print the tables as in docs/performance.md")
    parser.add_argument("--chart", action="store_true", help="write docs/ratios.svg, if every result is right")
    options = parser.parse_args()
    chosen = set(options.only or known)
    if unknown := chosen.difference(known):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}; see --help")
    if options.chart and (options.only or options.built):
        parser.error("--chart draws the whole benchmark, so it takes no names and no --built")
    if "gcc" in options.only and not shutil.which("gcc"):
        parser.error("gcc is not installed")
    new_table = MarkdownTable if options.markdown else TextTable
    members = [case for case in cases if {case.group, case.function.__name__} & chosen]
    if options.built and not members:
        parser.error("--built needs a kernel or a group of them")

    versions = f"Hussar {hussar.__version__}, Numba {numba.__version__}, NumPy {np.__version__}, "
    versions += f"CPython {platform.python_version()} on {cpu_name()}"
    print(versions)
    if options.built:
        return 0 if compare_built(members, new_table, options.portable) else 1
    for jit in COMPILERS:  # one-off start-up belongs to the cold start, not to the first kernel
        jit(first)(np.ones(1))
    means = {
        group: compare_kernels(group, among, not options.quick, new_table)
        for group in groups
        if (among := [case for case in members if case.group == group])
    }
    right = all(means.values())
    if "gcc" in chosen:
        if shutil.which("gcc"):
            right &= compare_gcc(cases, new_table)
        else:
            print("gcc is not installed, so its table is left out", file=sys.stderr)
    if "latency" in chosen:
        latency = compare_latency(new_table)
        if options.chart and right:
            write_chart(cases, means, latency, versions)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
