"""Time each operation of lists, dicts, sets and strings at two sizes, and show how its cost grows beside CPython's.

Time is the CPU's, for one repetition, with the setup taken off. The exit status is 1 if any grows 5 times faster than
in CPython and is also slower at the larger size. Arguments select the operations that contain any of them.
"""

import bisect
import heapq
import itertools
import linecache
import sys
import textwrap
import time

import hussar

SIZES = (500, 16000)
MOST_EXCESS = 5
_file_numbers = itertools.count()

# By setup, the operations. Each may be repeated at will, and can use the repetition's number `i`. A line that starts
# with `=` is an expression. One that is a pair of steps leaves the container as it found it.
OPERATIONS = {
    "a = list(range(n)); b = a[:]; small = [i0, 1]": """
        = len(a) | = a[i % n] | a[i % n] = i % n | = len(a[i % 9 : i % 9 + 3]) | = len(a[::2]) | = len(a + b)
        = len(a * 2) | a *= i0 + 1 | a.append(i); a.pop() | a.extend(small); del a[-2:] | a += small; del a[-2:]
        a.insert(n - 1, i); a.pop(-2) | a.insert(0, i); a.pop(0) | a[i % 9 : i % 9 + 2] = small | del a[i % 9 : i % 9]
        a[:4:2] = small | a.append(-1); a.remove(-1) | = a.index(i % 3) | = a.index(n - 1, n - 1 - i % 3)
        = a.count(i) | = i % 3 in a | = -i - 1 in a | a.reverse() | = len(a.copy()) | a.clear(); a.append(i)
        = a == b | = a == small | = a < small | a.sort() | a.sort(reverse=i % 2 == 0) | = len(sorted(a, key=abs))
        = len(sorted([x * 7919 % n for x in a])) | a.append(i % n); a.sort(); a.pop() | = min(a) | = sum(a) | = any(a)
        for x in reversed(a): total += x; break | for x, y in zip(a, small): total += x
        heapq.heappush(a, i); heapq.heappop(a) | heapq.heapify(a) | = len(heapq.nsmallest(3, a))
        = len(heapq.nlargest(3, a)) | = bisect.bisect(a, i)
    """,
    "d = {k: k for k in range(n)}; e = d.copy(); small = {i0: 0}": """
        = len(d) | = d[i % n] | = d.get(i, 0) | = i in d | = i in d.keys() | = (i, i) in d.items() | = i in d.values()
        d[i % n] = i | = d.setdefault(i % n, 0) | d[-1] = i; del d[-1] | d[i % n] = d.pop(i % n) | d[0] = d.pop(0)
        k, v = d.popitem(); d[k] = v | d[n + i] = i; d.popitem() | d.update(small) | d |= small | = len(d | small)
        = len(d.copy()) | = len(dict(d)) | = len(dict.fromkeys(d, 0)) | = d == e | = d == small | d.clear(); d[i] = i
        = sum(d.values()) | = len(list(zip(d, e))) | = len(list(enumerate(d))) | = len(list(reversed(d))) | = max(d)
        = max(d, key=abs) | = len(sorted(d)) | d[n - 1] = d.pop(n - 1); total += first(d)
        d[n // 2] = d.pop(n // 2); total += first(d) | del d[first(d)]; d[n + i] = i
        d[n - 2] = d.pop(n - 2); total += last(d)
    """,
    "d = {k: k for k in range(n)}\nwhile len(d) > 1: d.popitem()": """
        = sum(d) | d[-1] = i; d.popitem() | = len(d.copy()) | d.clear(); d[i] = i
    """,
    "s = set(range(n)); t = s.copy(); small = {i0, -1}; d = dict.fromkeys(s, 0); few = [i0, -1]": """
        = len(s) | = i in s | s.add(i % n) | s.add(-1); s.remove(-1) | s.discard(i); s.add(n + i) | s.add(s.pop())
        s.pop(); s.add(n + i) | = len(s.copy()) | s.clear(); s.add(i) | = first(s) | = sum(s) | = len(list(zip(s, t)))
        = len(s | small) | = len(small | s) | = len(s & small) | = len(small & s) | = len(s & t) | = len(s - small)
        = len(small - s) | = len(s ^ small) | s |= small | s |= s | small &= s | s -= small; s.add(0) | small -= s
        s ^= small | = len(s.intersection(few)) | = len(small.difference(d)) | s.difference_update(few)
        s.symmetric_difference_update(few) | s.update(few) | = small <= s | = s <= small | = s >= small | = s == t
        = s == small | = s.isdisjoint(small) | = small.isdisjoint(s) | = s.isdisjoint(few) | = small.issubset(s)
        = s.issubset(few) | = s.issuperset(few) | = small.issuperset(s) | = i in {1, 2, 3, 5, 8, 13}
        = len({k << 32 for k in range(n)}) | = len({(k, -k) for k in range(n)}) | = len({str(k) for k in range(n)})
        = len({k * 1e999 * 0 for k in range(n)})
    """,
    "s = set(range(n))\nwhile len(s) > 1: s.pop()": """
        s.add(s.pop()) | = first(s) | = len(s.copy()) | = i in s
    """,
    **{
        f"s = {letter!r} * n; t = {letter!r} * (n - 1) + s[0]; part = s[: n // 2] + 'b'; d = {{s: 1}}": """
            = len(s) | = ord(s[i % n]) | = len(s[i % 9 :]) | = len(s[::2]) | = len(s + t) | = len(s + t[:i0])
            = len(s * (i0 + 1)) | = len(s * 2) | t += 'x' | = s == t | = s == s[i0:] | = s < t | = s < 'b' | = s in d
            = hash(s) & 1 | = 'b' in s | = part in s | = s.find(part) | = s.rfind(part) | = s.rfind(part[::-1])
            = s.count(part) | = s.count('ab') | = s.index(s[0], i % n) | = s.startswith('ab') | = s.endswith('ab')
            = len(s.removeprefix('b')) | = len(s.strip()) | = len(s.lstrip('xy')) | = len(s.split())
            = len(s.split(s[0])) | = len(s.rsplit(s[0], 1)) | = len(s.splitlines()) | = len(s.partition(part)[0])
            = len(s.replace(part, '')) | = len(s.replace(s[0], 'xy')) | = len(''.join([s])) | = len(','.join(s))
            = s.isascii() | = s.isdigit() | = s.isalpha() | = s.isspace() | = len(s.upper()) | = len(s.title())
            = len(s.ljust(3)) | = len(s.encode()) | = len(str(s)) | = len(f'{s}') | = len(list(s))
        """
        for letter in "a€"
    },
    "s = b'a' * n; t = s[:-1] + s[:1]; part = s[: n // 2] + b'b'": """
        = s[i % n] | = len(s[i % 9 :]) | = s == t | = part in s | = s.rfind(part) | = s.startswith(b'b')
        = len(s.strip()) | = s.isdigit() | = len(s.decode()) | = hash(s) & 1
    """,
}


def first(iterable):
    for item in iterable:
        return item
    return 0


def last(sequence):
    for item in reversed(sequence):
        return item
    return 0


def operations(text):
    """They are separated by bars, but for one between two names of containers."""
    pieces = [piece for line in text.strip().splitlines() for piece in line.strip().split(" | ")]
    for piece in (rest := iter(pieces)):
        yield piece if piece.count("(") == piece.count(")") else f"{piece} | {next(rest)}"


def define(setup, operation):
    step = f"total += int({operation[1:].strip()})" if operation.startswith("=") else operation
    body = f"{setup}\ntotal = 0\nfor i in range(times):\n    {step}\nreturn total\n"
    source, file = f"def f(n, times, i0):\n{textwrap.indent(body, '    ')}", f"<operation {next(_file_numbers)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {"bisect": bisect, "heapq": heapq, "first": first, "last": last}
    exec(compile(source, file, "exec"), scope)
    return scope["f"]


def seconds(function, n, times):
    start = time.process_time()
    function(n, times, 0)
    return time.process_time() - start


def cost(function, n):
    """The nanoseconds of one repetition."""
    setup, times = min(seconds(function, n, 0) for _ in range(3)), 4
    while (taken := seconds(function, n, times) - setup) < max(0.003, 3 * setup) and times < 1 << 22:
        times *= 4
    return max(taken / times * 1e9, 1.0)


def main():
    print(f"{'':58}{'CPython, ns':>21}{'growth':>7}{'Hussar, ns':>21}{'growth':>7}")
    worse = []
    for setup, text in OPERATIONS.items():
        print(setup.replace("\n", "; "))
        for operation in operations(text):
            if sys.argv[1:] and not any(word in operation for word in sys.argv[1:]):
                continue
            function = define(setup, operation)
            theirs, ours = [[cost(each, n) for n in SIZES] for each in (function, hussar.jit(function))]
            is_worse = ours[1] / ours[0] > MOST_EXCESS * theirs[1] / theirs[0] and ours[1] > theirs[1]
            columns = [f"{small:10.0f}{large:11.0f}{large / small:7.1f}" for small, large in (theirs, ours)]
            print(f"  {operation:56}{''.join(columns)}{'  WORSE' * is_worse}", flush=True)
            worse += [operation] * is_worse
    print(f"{len(worse)} grow faster than in CPython")
    return bool(worse)


if __name__ == "__main__":
    sys.exit(main())
