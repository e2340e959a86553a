"""Shrinks a failing case while it still fails in the same way.

A generator of edits gives, for one case, a list of steps. Each step makes a smaller case from it, or None. They are
tried in order, and after a success the new case's list is taken up at the same place, until a sweep gains nothing.
"""

import time


def reduce(case, stages, still_fails, seconds):
    """`case` is a program's text and its calls. Each of `stages` takes those two, and returns a list of steps."""
    deadline = time.monotonic() + seconds
    tried = set()
    before = None
    while case is not before:
        before = case
        for stage in (_fewer_calls, *stages):
            steps, place = stage(*case), 0
            while place < len(steps) and time.monotonic() < deadline:
                smaller = steps[place]()
                key = repr(smaller)
                if smaller and key not in tried and key != repr(case) and still_fails(*smaller):
                    case, steps = smaller, stage(*smaller)
                else:
                    place += 1
                tried.add(key)
    return case


def _fewer_calls(text, calls):
    return [lambda call=call: (text, [call]) for call in calls]
