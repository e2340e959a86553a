"""Compiles random programs, compares what they do with a reference, and shrinks those that differ to test files."""

import argparse
import contextlib
import os
import shutil
import sys
import textwrap
import time
from collections import defaultdict
from multiprocessing.connection import wait
from pathlib import Path

from support import checking  # noqa: F401
from support.fuzzers import FUZZERS, native_levels
from support.machines import LEVELS, QEMU, TRIPLETS, can_run
from support.worker import REFUSED, Worker

_REPORT_SECONDS = 10
_REDUCING_SECONDS = 120


def _positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _options(arguments):
    native = native_levels()
    parser = argparse.ArgumentParser("python3 run.py fuzz", description=__doc__)
    add = parser.add_argument
    add("generator", choices=FUZZERS, help="IR against the interpreter, or Python of some kind against CPython")
    add("--count", type=_positive, default=1000, metavar="N", help="how many programs (default: %(default)s)")
    add("--first", type=int, default=0, metavar="SEED", help="the first seed (default: %(default)s)")
    add(
        "--target",
        nargs="+",
        action="extend",
        choices=LEVELS,
        metavar="LEVEL",
        help=f"any of {', '.join(LEVELS)} (default: {native[-1]})",
    )
    add(
        "--jobs",
        type=_positive,
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="processes (default: %(default)s)",
    )
    add(
        "--timeout",
        type=_positive,
        default=30,
        metavar="SECONDS",
        help="for a program on one level (default: %(default)s)",
    )
    add("--reduce", type=int, default=3, metavar="N", help="how many failures to shrink (default: %(default)s)")
    add(
        "--output",
        type=Path,
        default=Path("build/fuzz"),
        metavar="FOLDER",
        help="for the test files (default: %(default)s)",
    )
    options = parser.parse_args(arguments)
    options.target = options.target or native[-1:]
    for level in options.target:
        cpu = level.partition(":")[0]
        if level not in native and options.generator != "ir":
            parser.error(f"Python kernels run in this process, so only on {', '.join(native)}")
        if not can_run(level):
            parser.error(f"{level} needs a CPU that has it, as qemu cannot emulate one")
        for tool in (QEMU[cpu], f"{TRIPLETS[cpu]}-gcc"):
            if level not in native and not shutil.which(tool):
                parser.error(f"{level} needs {tool}, which is not installed")
    return options


def _answers(options):
    """Each seed, with its fault or None."""
    seeds = iter(range(options.first, options.first + options.count))
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(Worker(options.timeout * len(options.target))) for _ in range(options.jobs)]
        busy = {}
        while True:
            for worker, seed in zip(idle, seeds, strict=False):
                worker.submit(FUZZERS[options.generator].try_seed, seed, options.target)
                busy[worker.connection] = worker, seed
            if not busy:
                return
            done = [busy.pop(connection) for connection in wait(busy)]
            for worker, seed in done:
                fault = worker.answer()
                if fault and fault.kind != REFUSED:
                    worker.stop()  # wrong code may have written anywhere
                yield seed, fault
            idle = [worker for worker, _ in done]


def _write_test(options, seed):
    fuzzer = FUZZERS[options.generator]
    with Worker(options.timeout) as worker:
        text = fuzzer.reduced(seed, options.target, worker, _REDUCING_SECONDS)
    if text is None:
        print(f"seed {seed} does not fail when it runs alone")
        return
    options.output.mkdir(parents=True, exist_ok=True)
    path = options.output / f"seed_{seed}{fuzzer.suffix}"
    path.write_text(text, encoding="utf-8")
    print(
        f"seed {seed} is shrunk to {len(text.splitlines())} lines in {path}; move it to tests/regressions/", flush=True
    )


def main(arguments):
    options = _options(arguments)
    failed, refusals = [], defaultdict(list)
    start = reported = time.monotonic()
    for count, (seed, fault) in enumerate(_answers(options), 1):
        if fault and fault.kind == REFUSED:
            refusals[fault.details].append(seed)
        elif fault:
            failed.append(seed)
            print(f"seed {seed}: {fault.kind}\n{textwrap.indent(fault.details.rstrip(), '    ')}", flush=True)
        if time.monotonic() > reported + _REPORT_SECONDS:
            reported = time.monotonic()
            print(f"{count} of {options.count}, {len(failed)} failed", file=sys.stderr, flush=True)
    seconds = time.monotonic() - start
    for seed in sorted(failed)[: options.reduce]:
        _write_test(options, seed)
    for problem, seeds in sorted(refusals.items(), key=lambda pair: -len(pair[1])):
        print(f"{len(seeds)} refused, such as seed {min(seeds)}: {problem}")
    refused = sum(map(len, refusals.values()))
    counts = {"agreed": options.count - refused - len(failed), "refused": refused, "failed": len(failed)}
    summary = ", ".join(f"{count} {what}" for what, count in counts.items() if count or what != "refused")
    print(
        f"{options.generator}, seeds {options.first} to {options.first + options.count - 1}, "
        f"on {' '.join(options.target)}: {summary}, in {seconds:.0f} s"
    )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
