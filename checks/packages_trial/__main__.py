"""One step of the trial, in a process of its own: STEP PACKAGE RECORDING [FIRST]. Its findings go to stdout as JSON."""

import contextlib
import json
import os
import pickle
import sys
import time
import warnings
from pathlib import Path

import numpy as np

from packages_trial.outcomes import difference, outcome
from packages_trial.workloads import PACKAGES

FINDINGS = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # what the packages print is not a finding


def report(**finding):
    print(json.dumps(finding), file=FINDINGS, flush=True)


def time_first_result(package):
    """In CPU seconds since the process began."""
    next(PACKAGES[package].workload())
    report(first=time.process_time())


def record(package, recording):
    from packages_trial.recorder import Recorder

    recorder = Recorder(package)
    list(PACKAGES[package].workload())
    partial = recording.with_suffix(".partial")
    partial.write_bytes(pickle.dumps(recorder.finish()))
    partial.replace(recording)


def replay(package, recording, first):
    if PACKAGES[package].generates_code:
        with contextlib.suppress(Exception):  # the function at fault gets its verdict below
            list(PACKAGES[package].workload())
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
    if step == "record":
        return record(package, Path(recording))
    if step == "time-numba":
        return time_first_result(package)
    import hussar.numba

    hussar.numba.install()
    if step == "replay":
        return replay(package, Path(recording), int(first))
    return time_first_result(package) if step == "time" else report(passed=PACKAGES[package].own_tests())


main(*sys.argv[1:])
