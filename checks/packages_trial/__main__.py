"""One step of the trial, in a process of its own: STEP PACKAGE RECORDING [FIRST]. Its findings go to stdout as JSON."""

import contextlib
import json
import os
import pickle
import sys
import time
import traceback
import warnings
from pathlib import Path

import numpy as np

from packages_trial import uses
from packages_trial.outcomes import difference, outcome, plain
from packages_trial.workloads import PACKAGES

FINDINGS = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # what the packages print is not a finding


def report(**finding):
    print(json.dumps(finding), file=FINDINGS, flush=True)


def keep(value, path):
    partial = path.with_suffix(".partial")
    partial.write_bytes(pickle.dumps(value))
    partial.replace(path)


def use(package, results, is_numba):
    """Run each use once, and report the CPU seconds since the process began. Then time each that stdin names."""
    calls, ours = {}, {}
    for name, call in getattr(uses, package)():
        try:
            ours[name], calls[name] = call(), call
        except Exception as error:
            if is_numba:
                raise
            traceback.print_exc()
            ours[name] = error
    seconds = time.process_time()
    if is_numba:
        keep(plain(ours), results)
    theirs = pickle.loads(results.read_bytes())
    faults = {name: repr(x) if name not in calls else difference(plain(x), theirs[name]) for name, x in ours.items()}
    report(seconds=seconds, faults=faults)
    for name in sys.stdin:
        start = time.process_time()
        calls[name.rstrip("\n")]()
        report(seconds=time.process_time() - start)


def record(package, recording):
    from packages_trial.recorder import Recorder

    recorder = Recorder(package)
    PACKAGES[package].workload()
    keep(recorder.finish(), recording)
    report(recorded=True)


def replay(package, recording, first):
    if PACKAGES[package].generates_code:
        with contextlib.suppress(Exception):  # the function at fault gets its verdict below
            PACKAGES[package].workload()
    for name, calls in list(pickle.loads(recording.read_bytes()).items())[first:]:
        report(function=name, verdict="crashed", detail="the process ended")  # stands unless another follows
        verdicts = [_verdict(*call) for call in calls]
        verdict, detail = max(verdicts, key=lambda each: ["agrees", "refused", "differs", "crashed"].index(each[0]))
        report(function=name, verdict=verdict, detail=detail)


def _verdict(call, theirs):
    from hussar import CompileError

    try:
        function, args, kwargs = pickle.loads(call)
        np.random.seed(0)
        found = difference(outcome(function, args, kwargs), theirs)
    except CompileError as error:
        return "refused", str(error)
    except Exception as error:
        return "crashed", repr(error)
    return ("differs", found) if found else ("agrees", "")


def main(step, package, recording, first="0"):
    warnings.simplefilter("ignore")
    results = Path(recording).with_suffix(".results")
    if step == "record":
        return record(package, Path(recording))
    if step == "use-numba":
        return use(package, results, True)
    if step == "replay":
        return replay(package, Path(recording), int(first))
    return use(package, results, False) if step == "use" else report(passed=PACKAGES[package].own_tests())


main(*sys.argv[1:])
