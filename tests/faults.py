"""Plants one fault at a time in a copy of the compiler, and runs the tests that should catch it."""

import argparse
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from hussar import targets
from support.planted import FAULTS

TESTS = Path(__file__).resolve().parent
SOURCE = TESTS.parent / "src"
_SECONDS = 900  # for one run of tests


class Unusable(Exception):
    """Nothing can be learned from this run."""


def planted_text(fault):
    text = (SOURCE / "hussar" / fault.file).read_text(encoding="utf-8")
    if text.count(fault.right) != 1:
        raise Unusable(f"{fault.right!r} stands {text.count(fault.right)} times in {fault.file}, and must stand once")
    return text.replace(fault.right, fault.wrong)


@contextlib.contextmanager
def copy_with(fault):
    """The environment in which Python imports a copy of Hussar, with the fault if there is one."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SOURCE / "hussar", Path(folder, "hussar"))
        environment = os.environ | {"PYTHONPATH": folder}
        if fault:
            path = Path(folder, "hussar", fault.file)
            path.write_text(planted_text(fault), encoding="utf-8")
            if path.suffix == ".rules":
                subprocess.run([sys.executable, "-m", "hussar.rewrite.generate", path], env=environment, check=True)
        yield environment


def first_failure(tests, environment):
    """The test that fails first, or None. The faults are in no target but amd64, so the others are left out."""
    others = [f"not {name}" for name in targets.NAMES if name != "amd64"]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-x",
        "-v",
        "--tb=line",
        "-p",
        "no:cacheprovider",
        "-k",
        " and ".join(others),
    ]
    command += [TESTS / test for test in tests]
    try:
        run = subprocess.run(
            command, env=environment, cwd=TESTS.parent, capture_output=True, text=True, timeout=_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise Unusable(f"the tests took more than {_SECONDS} seconds") from None
    if run.returncode == 0:
        return None
    started = re.findall(r"^tests/(\S+::\S+)", run.stdout, re.M)
    if not started or run.returncode not in (1, -signal.SIGSEGV, -signal.SIGBUS, -signal.SIGILL, -signal.SIGFPE):
        raise Unusable(f"pytest ended with status {run.returncode}:\n{run.stdout}{run.stderr}")
    return started[-1]


def main(arguments):
    parser = argparse.ArgumentParser("python3 run.py faults", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only the faults whose names start so")
    names = parser.parse_args(arguments).names
    for name in names:
        if not any(fault.name.startswith(name) for fault in FAULTS):
            parser.error(f"no fault's name starts with {name!r}; they are {', '.join(fault.name for fault in FAULTS)}")
    faults = [fault for fault in FAULTS if fault.name.startswith(tuple(names) or "")]
    survivors = 0
    try:
        for fault in faults:
            planted_text(fault)
        print("Running the tests without a fault", file=sys.stderr, flush=True)
        with copy_with(None) as environment:
            if failure := first_failure(sorted({test for fault in faults for test in fault.tests}), environment):
                raise Unusable(f"{failure} fails without any fault")
        for fault in faults:
            with copy_with(fault) as environment:
                failure = first_failure(fault.tests, environment)
            survivors += not failure
            print(f"{fault.name:28} {f'caught by {failure}' if failure else 'SURVIVED'}", flush=True)
    except Unusable as error:
        print(error, file=sys.stderr)
        return 2
    print(f"{len(faults)} planted, {len(faults) - survivors} caught, {survivors} survived")
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
