"""The operations that `operations.py` times, by the setup that they need.

Each may be repeated at will, and can use the repetition's number `i`, the size `n`, and `i0`, a 0 that the compiler
cannot see. One that starts with `=` is an expression. A pair of steps leaves the container as it found it.
"""

SIZED = {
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
    "a = [x * 7919 % n + 0.5 for x in range(n)]; p = [(x * 7919 % n // 4, x) for x in range(n)]": """
        = len(sorted(a)) | = len(sorted(p)) | = len(sorted(p, key=lambda x: x[0])) | = max(a) | = sum(a) | = min(p)[0]
        = p.count((i, i)) | = (i, -1) in p | = len(dict(p)) | = len(set(p)) | = len(p[:]) | = len(set(a)) | p.reverse()
        heapq.heappush(p, (i % n, i)); heapq.heappop(p)
    """,
    "w = [f'w{x * 7919 % n}' for x in range(n)]; v = w[:]; s = ' '.join(w); d = dict.fromkeys(w, 0); u = set(w)": """
        = len(sorted(w)) | = len(sorted(w, key=len)) | = len(sorted(d.items())) | = len(max(w)) | = len(w[:])
        = len(w + v) | = len(w * 2) | w.reverse() | = w == v | = w.count(w[i % n]) | = w.index(w[i % n]) | = 'x' in w
        w.append(w[i % n]); w.pop() | w.insert(0, w[0]); w.pop(0) | = len(' '.join(w)) | = len(s.split())
        = len(s.split(' ')) | = len(s.rsplit()) | = len(s.replace(' ', ', ')) | = s.count('w1') | = s.find('w-', i0)
        = s.rfind('-', i0) | = len(s.lower()) | = len(sorted(s)) | = len(set(s)) | = len(s[::-1]) | = d[w[i % n]]
        d[w[i % n]] += 1 | = w[i % n] in u | = len(d.copy()) | = len(dict.fromkeys(w, 0)) | = len(set(w))
        = len(u.copy()) | = len(u & u.copy()) | = len(list(d)) | heapq.heappush(w, w[i % n]); heapq.heappop(w)
    """,
    "rows = [[x, i0] for x in range(n)]; others = rows[:]": """
        = len(rows[:]) | = len(rows + others) | rows.reverse() | = rows == others | = len(sorted(rows))
        = len([[x] for x in range(n)]) | = len([row[:] for row in rows])
    """,
}

# Those whose cost has no size.
UNSIZED = {
    "w = ['alpha', 'Beta 7', '12', '-3.25']; x = 0.37 + i0": """
        = len(str(i)) | = len(f'{i}') | = len(f'{i:5d}') | = len(f'{i:08x}') | = len(f'{i:,}') | = len(hex(i))
        = len(bin(i)) | = len(repr(i)) | = len(str(i * x)) | = len(f'{i * x:.3f}') | = len(f'{i * x:10.2e}')
        = len(f'{i * x:g}') | = len(f'{x * (i & 1):.1%}') | = len(f'{w[i & 3]:>9}') | = len(f'{w[i & 3]!r}')
        = len(f'{w[i & 3]}: {i} of {n}') | = len(f'{w[i & 3]:<8} {i:>6} {i * x:8.2f}') | = len(str(i > 5))
        = len('%d %s' % (i, w[i & 3])) | = len('%5.2f' % (i * x)) | = len('{} {}'.format(i, w[i & 3]))
        = len(format(i, 'b')) | = len(str((i, n))) | = int(w[2 + i0]) | = int(w[2 + i0], 16) | = float(w[2 + (i & 1)])
        = len(w[i & 3].ljust(9)) | = len(w[i & 3].center(9)) | = len(w[i & 3].zfill(9)) | = len(w[i & 3].title())
        = len(w[i & 3].capitalize()) | = len(w[i & 3].swapcase()) | = len(w[i & 3].casefold()) | = w[i & 3].istitle()
        = len(w[i & 3].expandtabs()) | = w[i & 3].isidentifier() | = w[i & 3].isprintable() | = len(w[i & 3].lower())
        = len(w[i & 3].encode().decode()) | = len(w[i & 3].encode().upper()) | = len(w[i & 3].encode().hex())
        = ord(chr(i & 0xFFF)) | = len(bytes([i & 255, 1]))
    """,
    "x = 0.37 + i0": """
        = abs(i - 5) | = min(i, n) | = divmod(i, 7)[1] | = pow(i, 3, 1009) | = round(i * x) | = round(i * x, 2)
        = hash(i * x) & 1 | = hash((i, n)) & 1 | = i.bit_length() | = i.bit_count() | = (i * x).is_integer()
        = math.gcd(i, 360) | = math.isqrt(i) | = math.comb(i & 31, 3) | = math.factorial(i & 15) | = math.hypot(i, x)
        = math.log(i + 1) | = math.lgamma(i + 1) | = math.fsum((i, x, x)) | = (i * x) ** x | = (i * x) % 3
        = len([i, n]) | = len({i: n}) | = len({i, n}) | = len({'a': i, 'b': n, 'c': 0}) | = len([0] * (i & 7))
        = time.perf_counter() > 0 | = time.time() > 0 | = time.monotonic_ns() > 0 | = time.process_time() > 0
    """,
    "d = {i0: 0}; e = {'a': 0}; a = [i0]; w = ['a', 'b']": """
        = same(i) | = same(item=i) | = depth(i & 7) | = sum(counted(i & 7)) | = (lambda k: k + n)(i)
        try: total += d[i + 1]\\nexcept KeyError: total += 1 | try: total += e[w[1]]\\nexcept KeyError: total += 1
        try: total += a[i + 1]\\nexcept IndexError: total += 1 | try: total += int(w[0])\\nexcept ValueError: total += 1
        try: total += 1 // i0\\nexcept ZeroDivisionError as error: total += len(str(error))
        try: raise ValueError('no')\\nexcept ValueError as error: total += isinstance(error, KeyError)
        try: raise ValueError(f'not {i}')\\nexcept ValueError as error: total += len(str(error))
        try: fail(i)\\nexcept ValueError: total += 1 | try: same(i)\\nfinally: total += 1
    """,
    "a = list(range(10))": """
        = random.random() | = random.uniform(1, 2) | = random.randint(1, 6) | = random.randrange(10) | random.shuffle(a)
        = random.choice(a) | = random.choices(a, k=3)[0] | = random.sample(a, 3)[0] | = random.getrandbits(20)
        = random.gauss(0, 1) | = random.normalvariate(0, 1) | = random.expovariate(2) | = random.triangular(0, 2, 1)
        = random.lognormvariate(0, 1) | = random.gammavariate(2, 1) | = random.betavariate(2, 3)
        = random.paretovariate(3) | = random.weibullvariate(1, 2) | = random.vonmisesvariate(1, 2)
    """,
}

# The bodies of functions that Python calls, with the size `n`, and `a`, `w` and `d`: ints, words, and a dict of those.
CALLED = """
    return [k for k in range(n)] | return [k + 0.5 for k in range(n)] | return [(k, k) for k in range(n)]
    return [[k] for k in range(n)] | return [str(k) for k in range(n)] | return [0] * n | return list(range(n))
    return {k: k for k in range(n)} | return {str(k): k + 0.5 for k in range(n)} | return {k for k in range(n)}
    return {'a': n, 'b': n + 1} | return 'ab' * n | return [x + 1 for x in a] | return sorted(w)
    return {x: len(x) for x in w} | return {v: k for k, v in d.items()} | return sum(a) | return ' '.join(w)
    raise ValueError('no')
"""
