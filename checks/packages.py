"""Run the main uses of packages from PyPI under Hussar and under Numba, and compare their results and CPU times.

The packages go into an environment in build/packages, which has Hussar's stand-in for Numba and llvmlite. The real ones
lie beside it, on the path of Numba's runs only. The status is 1 if anything differs, crashes or fails.
"""

import argparse
import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from packages_trial.workloads import PACKAGES

HERE = Path(__file__).resolve().parent
FOLDER = HERE.parent / "build" / "packages"
NUMBA = ["numba==0.68.1", "llvmlite==0.50.0"]
SHARED = ["numpy==2.4.6", "scipy==1.17.1", "scikit-learn==1.9.1", "cloudpickle==3.1.3", "pytest==9.2.0"]
SOURCES = [str(HERE), str(HERE.parent / "src")]
VERDICTS = ("agrees", "refused", "differs", "crashed")
ROUNDS, ENOUGH = 9, 0.3  # a use is timed so often, or at least twice and for so many seconds
BURST = 0.02  # seconds for which a process repeats a use in its turn, as the first call finds the CPU's caches cold


def environment(base, names):
    python = FOLDER / "environment" / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not python.parent.exists():
        if subprocess.run([base, "-c", "import sys; sys.exit(sys.version_info < (3, 12))"]).returncode:
            sys.exit("Some of the packages need Python 3.12 or later. Name one with --python.")
        subprocess.run([base, "-m", "venv", python.parents[1]], check=True)
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-warn-conflicts"]
    subprocess.run([*install, *SHARED], check=True)
    stand_in = [python, "-m", "hussar", "stand-in", "install"]
    subprocess.run(stand_in, env=os.environ | {"PYTHONPATH": SOURCES[1]}, stdout=subprocess.DEVNULL, check=True)
    subprocess.run([*install, *SHARED, *[PACKAGES[name].requirement for name in names]], check=True)
    if needs := [pin for name in names for pin in PACKAGES[name].test_needs]:
        subprocess.run([*install, "--no-deps", *needs], check=True)
    if not (FOLDER / "numba").exists():
        subprocess.run([*install, "--no-deps", "--target", FOLDER / "numba", *NUMBA], check=True)
    subprocess.run([python, "-m", "compileall", "-q", *SOURCES], check=True)  # as an installed Hussar would be
    return python


@contextlib.contextmanager
def step(python, kind, name, *arguments):
    """A process with one thread, and no cache of compiled code."""
    with tempfile.TemporaryDirectory() as scratch, open(FOLDER / f"{name}.{kind}.log", "w") as log:
        variables = {
            "PYTHONPATH": os.pathsep.join([str(FOLDER / "numba")] * (kind in ("record", "use-numba")) + SOURCES),
            **dict.fromkeys(("NUMBA_CACHE_DIR", "HUSSAR_CACHE_DIR"), scratch),
            **dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1"),
        }
        command = [python, "-m", "packages_trial", kind, name, FOLDER / f"{name}.pickle", *arguments]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
        with subprocess.Popen(command, env=os.environ | variables, cwd=scratch, **streams) as process:
            process.log = log.name
            yield process


def finding(process):
    return json.loads(process.stdout.readline() or sys.exit(f"A step of the trial ended early: see {process.log}"))


def least_time(process, use, calls):
    print(*[use] * calls, sep="\n", file=process.stdin, flush=True)
    return min([finding(process)["seconds"] for _ in range(calls)])


def steady(use, processes):
    """The least time of each process. They take turns, so that a busy machine slows both alike."""
    rounds = []
    while len(rounds) < 2 or (len(rounds) < ROUNDS and sum(map(max, rounds)) < ENOUGH):
        calls = 1 + int(BURST / max(1e-3, *rounds[-1])) if rounds else 1
        rounds.append([least_time(process, use, calls) for process in processes])
    return [min(times) for times in zip(*rounds, strict=True)]


def compare_uses(python, name, numba, theirs):
    """Print each use's steady times. Return Hussar's first finding, and the ratios of the uses that agree.

    Numba's times are added to its first finding, and are read from there if it has no process.
    """
    with step(python, "use", name) as hussar:
        ours, ratios = finding(hussar), {}
        print(f"  First results: {ours['seconds']:.1f} s, Numba {theirs['seconds']:.1f} s")
        for use, fault in ours["faults"].items():
            if fault:
                print(f"  {use} FAILS: {fault}", flush=True)
                continue
            if numba:
                a, b = steady(use, (hussar, numba))
                theirs.setdefault("steady", {})[use] = b
            else:
                a, b = min(steady(use, [hussar])), theirs["steady"].get(use, math.nan)
            ratios[f"{name}, {use}"] = a / b
            print(f"  {use:28}{a * 1e3:9.2f} ms, Numba {b * 1e3:9.2f} ms {a / b:6.2f}", flush=True)
    return ours, ratios


def compare_package(python, name, reuses):
    kept = FOLDER / f"{name}.json"
    if reuses and kept.exists():
        theirs = json.loads(kept.read_text())
        return theirs, *compare_uses(python, name, None, theirs)
    with step(python, "use-numba", name) as numba:
        theirs = finding(numba) | {"steady": {}}
        compared = compare_uses(python, name, numba, theirs)
    kept.with_suffix(".partial").write_text(json.dumps(theirs))
    kept.with_suffix(".partial").replace(kept)
    return theirs, *compared


def try_uses(python, names, reuses=False):
    seconds, ratios, uses = Counter(), {}, 0
    for name in names:
        print(f"{PACKAGES[name].requirement} ({PACKAGES[name].field})", flush=True)
        theirs, ours, found = compare_package(python, name, reuses)
        seconds.update(hussar=ours["seconds"], numba=theirs["seconds"])
        ratios |= found
        uses += len(ours["faults"])
    share = seconds["hussar"] / seconds["numba"]
    print(f"{len(ratios)} of {uses} uses agree. First results take {share:.2f} of Numba's time.")
    if worst := max(ratios, key=ratios.get, default=None):
        print(f"Steady runs take {geometric_mean(ratios.values()):.2f}, and at most {ratios[worst]:.2f} ({worst}).")
    return len(ratios) == uses


def replayed(python, name):
    """The last finding on each function. After a crash, a new process goes on with the next."""
    functions, finished = {}, False
    while not finished:
        with step(python, "replay", name, str(len(functions))) as process:
            findings = list(map(json.loads, process.stdout))
        finished = process.returncode == 0
        if not findings and not finished:
            sys.exit(f"{name} cannot be replayed: see {process.log}")
        functions |= {each["function"]: each for each in findings}
    return list(functions.values())


def try_functions(python, names):
    total = Counter()
    for name in [name for name in names if PACKAGES[name].workload]:
        if not (FOLDER / f"{name}.pickle").exists():
            print(f"Recording {name} under Numba", file=sys.stderr)
            with step(python, "record", name) as process:
                finding(process)
        functions = replayed(python, name)
        counts = Counter(each["verdict"] for each in functions)
        total += counts
        print(f"{PACKAGES[name].requirement}: " + ", ".join(f"{counts[v]} {v}" for v in VERDICTS), flush=True)
        for each in functions:
            if each["verdict"] != "agrees":
                print(f"  {each['function']} {each['verdict']}: " + each["detail"].partition("\n")[0])
    print(f"{total['agrees']} of {total.total()} functions agree")
    return total["differs"] + total["crashed"] == 0


def try_tests(python, names):
    outcomes = []
    for name in [name for name in names if PACKAGES[name].own_tests]:
        with step(python, "test", name) as process:
            outcomes.append(finding(process)["passed"])
        print(f"{PACKAGES[name].requirement}: its tests {'pass' if outcomes[-1] else 'fail'}; see {process.log}")
    return all(outcomes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(PACKAGES)}; by default all")
    parser.add_argument("--python", default=sys.executable, help="3.12 or later, to make the environment with")
    instead = partial(parser.add_mutually_exclusive_group().add_argument, action="store_const", dest="trial")
    instead("--quick", const=partial(try_uses, reuses=True), help="reuse Numba's results and times from the last run")
    instead("--functions", const=try_functions, help="compare jitted functions one by one, on calls that are kept")
    instead("--tests", const=try_tests, help="run the packages' own tests under Hussar")
    options = parser.parse_args()
    names = options.names or list(PACKAGES)
    if unknown := set(names) - PACKAGES.keys():
        parser.error(f"no such package: {', '.join(sorted(unknown))}")
    return int(not (options.trial or try_uses)(environment(options.python, names), names))


if __name__ == "__main__":
    sys.exit(main())
