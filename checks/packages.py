"""Compare the jitted functions of packages from PyPI, one by one, under Hussar and under Numba.

The packages go into an environment of their own in build/packages. The calls that are recorded under Numba are kept
there too, as they take many minutes. The status is 1 if a function differs or crashes, or a package's own tests fail.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from packages_trial.workloads import PACKAGES

HERE = Path(__file__).resolve().parent
FOLDER = HERE.parent / "build" / "packages"
SHARED = [
    "numba==0.68.1",
    "numpy==2.4.6",
    "scipy==1.17.1",
    "scikit-learn==1.9.1",
    "cloudpickle==3.1.3",
    "pytest==9.2.0",
]
VERDICTS = ("agrees", "refused", "differs", "crashed")
HOUR = 3600


def environment(names):
    python = FOLDER / "environment" / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not python.parent.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-warn-conflicts"]
    subprocess.run([*install, *SHARED, *[PACKAGES[name].requirement for name in names]], check=True)
    if needs := [pin for name in names for pin in PACKAGES[name].test_needs]:
        subprocess.run([*install, "--no-deps", *needs], check=True)
    return python


def step(python, kind, name, *arguments):
    """Its findings, and whether it ran to its end. It has one thread, and no cache of compiled code."""
    with tempfile.TemporaryDirectory() as scratch, open(FOLDER / f"{name}.{kind}.log", "w") as log:
        variables = {
            "PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent / "src")]),
            "PYTHONDONTWRITEBYTECODE": "",  # so that the replay leaves Hussar as an installed one would be
            **dict.fromkeys(("NUMBA_CACHE_DIR", "HUSSAR_CACHE_DIR"), scratch),
            **dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
        }
        command = [python, "-m", "packages_trial", kind, name, FOLDER / f"{name}.pickle", *arguments]
        done = subprocess.run(
            command, env=os.environ | variables, cwd=scratch, stdout=subprocess.PIPE, stderr=log, timeout=HOUR
        )
    return [json.loads(line) for line in done.stdout.splitlines()], done.returncode == 0


def merged(findings):
    return {key: value for finding in findings for key, value in finding.items()}


def record(python, name, again):
    if again or not (FOLDER / f"{name}.pickle").exists():
        print(f"Recording {name} under Numba", file=sys.stderr)
        if not step(python, "record", name)[1]:
            sys.exit(f"{name} does not run under Numba: see {FOLDER / name}.record.log")


def seconds(python, kind, name):
    first = merged(step(python, kind, name)[0]).get("first")
    return "fails" if first is None else f"{first:.1f}"


def replayed(python, name):
    """The last finding on each function. After a crash, a new process goes on with the next."""
    functions, finished = {}, False
    while not finished:
        findings, finished = step(python, "replay", name, str(len(functions)))
        if not findings and not finished:
            sys.exit(f"{name} cannot be replayed: see {FOLDER / name}.replay.log")
        functions |= {finding["function"]: finding for finding in findings}
    return list(functions.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(PACKAGES)}; by default all")
    parser.add_argument("--record", action="store_true", help="record again, as after a change to a workload")
    parser.add_argument("--quick", action="store_true", help="only replay: no times, and no package's own tests")
    options = parser.parse_args()
    names = options.names or list(PACKAGES)
    if unknown := set(names) - PACKAGES.keys():
        parser.error(f"no such package: {', '.join(sorted(unknown))}")
    python, total, failed = environment(names), Counter(), False
    for name in names:
        record(python, name, options.record)
        package, functions = PACKAGES[name], replayed(python, name)
        counts = Counter(each["verdict"] for each in functions)
        total += counts
        print(f"{package.requirement} ({package.field}): " + ", ".join(f"{counts[v]} {v}" for v in VERDICTS))
        for each in functions:
            if each["verdict"] != "agrees":
                print(f"  {each['function']} {each['verdict']}: " + each["detail"].partition("\n")[0])
        if options.quick:
            continue
        ours, theirs = (seconds(python, kind, name) for kind in ("time", "time-numba"))
        print(f"  CPU seconds to the first result: Hussar {ours}, Numba {theirs}", flush=True)
        if package.own_tests:
            passed = merged(step(python, "test", name)[0]).get("passed")
            print(f"  Its own tests {'pass' if passed else 'fail'}: see {FOLDER / name}.test.log", flush=True)
            failed |= not passed
    print(f"{total['agrees']} of {total.total()} functions agree ({total['agrees'] / max(total.total(), 1):.1%})")
    return int(failed or total["differs"] + total["crashed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
