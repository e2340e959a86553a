"""Prove rewrite and lowering rules.

Exits with 1 if a rule is false or can never apply, and with 2 on bad input.
"""

from __future__ import annotations

import argparse
import os
import sys
import textwrap
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from hussar import targets


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE.rules", help="by default, all of Hussar's own")
    add("--target", choices=targets.NAMES, default="", help="read files outside of a target's folder as its lowering")
    add("-j", "--jobs", type=_positive, default=cores, metavar="N", help="processes to use; by default, one per core")
    add("--no-cache", action="store_true", help="neither use nor keep earlier proofs")


def run(options: argparse.Namespace) -> int:
    if not (find_spec("z3") and find_spec("platformdirs")):
        print("hussar prove needs z3-solver and platformdirs: pip install z3-solver platformdirs", file=sys.stderr)
        return 2

    import platformdirs

    from hussar.prover.batch import prove_all
    from hussar.prover.book import read_source, shipped_files
    from hussar.prover.cache import Cache
    from hussar.prover.judge import Status
    from hussar.rewrite.syntax import RuleError

    cache = None if options.no_cache else Cache(platformdirs.user_cache_path("hussar") / "proofs")
    counts: Counter[Status] = Counter()
    cached = 0
    try:
        sources = [read_source(path, options.target) for path in options.files] or list(
            map(read_source, shipped_files())
        )
        for rule, (status, detail), from_cache in prove_all(sources, cache, options.jobs):
            counts[status] += 1
            cached += from_cache
            if status is not Status.PROVED:
                print(f"{rule.file}:{rule.line}: {status.value}: {rule.text}", flush=True)
            if detail:
                print(textwrap.indent(detail, "    "), flush=True)
    except RuleError as error:
        print(error, file=sys.stderr)
        return 2
    totals = ", ".join(f"{counts[status]} {status.value}" for status in Status)
    print(f"{counts.total()} rule{'s' * (counts.total() != 1)}: {totals} ({cached} from the cache)")
    return 0 if all(status.passes for status in counts) else 1
