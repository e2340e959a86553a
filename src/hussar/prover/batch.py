"""Judges whole files, from the cache where it can and otherwise on several cores."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from hussar.prover.book import Source, open_book
from hussar.prover.cache import Cache, key_of
from hussar.prover.judge import Verdict, judge
from hussar.rewrite.syntax import Rule


class Finding(NamedTuple):
    rule: Rule
    verdict: Verdict
    cached: bool


def prove_all(sources: Sequence[Source], cache: Cache | None, jobs: int) -> Iterator[Finding]:
    """Prove the rules in the files' order. A file that does not parse raises `RuleError` before anything is proved."""
    tasks = [(source, n) for source in sources for n in range(len(open_book(source).rules))]
    keys = [key_of(open_book(source), open_book(source).rules[n]) for source, n in tasks]
    known = [cache.get(key) if cache else None for key in keys]
    fresh = _judge_all([task for task, verdict in zip(tasks, known, strict=True) if not verdict], jobs)
    for (source, n), key, cached in zip(tasks, keys, known, strict=True):
        verdict = cached or next(fresh)
        if cache and not cached and verdict.status.passes:
            cache.put(key, verdict)
        yield Finding(open_book(source).rules[n], verdict, bool(cached))


def _judge(task: tuple[Source, int]) -> Verdict:
    book = open_book(task[0])
    return judge(book, book.rules[task[1]])


def _judge_all(tasks: list[tuple[Source, int]], jobs: int) -> Iterator[Verdict]:
    if min(jobs, len(tasks)) == 1:
        yield from map(_judge, tasks)
        return
    # Python's own handler for Ctrl-C would wait for the solver to return.
    context, on_interrupt = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(min(jobs, len(tasks)), context, signal.signal, on_interrupt)
    try:
        yield from pool.map(_judge, tasks)
    finally:
        pool.shutdown(cancel_futures=True)
