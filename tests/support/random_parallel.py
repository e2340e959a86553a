"""Random `prange` loops whose iterations may or may not share elements, and a check that makes each race show."""

import random
import warnings
from unittest import mock

import hussar
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.parallel import sizes
from hussar.ir import ops
from support.execute_python import Scalar, View, check_kernel

_SIDE = 40
_ROUNDS = ["n"] * 4 + [
    "1, n",
    "k, n",
    "0, n, 2",
    "0, n * w, w",
    "n - 1, -1, -1",
    "n // 2",
    "k + 1, n",
    "-n, n",
    "k - 3, n",
]
_INNER = [
    "w",
    "h",
    "3",
    "n",
    "i",
    "i + 1, n",
    "i, n",
    "i * w, i * w + h",
    "i, 30, n",
    "i % 2, 9, 2",
    "i, min(i + w, n)",
]
_INNER += ["i * h // w, (i + 1) * h // w", "max(i - 1, 0), i + 1"]
_OWN = ["i"] * 8 + ["2 * i", "2 * i + 1", "n - 1 - i", "i * w", "i + n", "-1 - i"]
_DOUBTFUL = ["0", "k", "k - 1", "-1", "i + 1", "i - 1", "i + k", "i // 2", "i % w", "i // w", "i & 1", "min(i, k)"]
_DOUBTFUL += ["(i if i < k else i - k)", "k - i", "abs(i - k)", "i * i % 7", "-i", "i - k", "i * (i + 1) // 2"]
_WITH_J = ["j"] * 4 + ["i * w + j", "i * 3 + j", "j * n + i", "i + j", "j + 1", "j // 2"]
_SLICES = [":", ":w", "w:", "i : i + 2", "i * w : i * w + h", "i::n", "k : k + 1", "::-1", "-2:", "i:-i", "i - 2 : i"]
_GUARDS = ["i > k", "i == k", "i % 2 == 0", "i != 0", "i < w", "b[i] > 4", "not i % 3"]


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.used = []

    def index(self, inner):
        rng = self.rng
        if self.used and rng.random() < 0.35:
            earlier = rng.choice(self.used)
            return earlier if inner or "j" not in earlier else "i"
        self.used.append(rng.choice(rng.choice([_OWN, _OWN, _DOUBTFUL] + [_WITH_J] * 3 * inner)))
        return self.used[-1]

    def element(self, inner):
        x, y = self.index(inner), self.index(inner)
        forms = [f"a[{x}]", f"b[{x}]", f"m[{x}, {y}]", f"m[{x}][{y}]", f"m.T[{x}, {y}]", f"a[1:][{x}]"]
        return self.rng.choices(forms, (5, 2, 5, 1, 1, 1))[0]

    def part(self, inner):
        x, cut = self.index(inner), self.rng.choice(_SLICES)
        return self.rng.choice([f"m[{x}]", f"m[{x}, {cut}]", f"m[{cut}, {x}]", f"a[{cut}]"])

    def statement(self, inner):
        rng = self.rng
        value = rng.choice(["i", "i", self.element(inner), self.element(inner), f"{self.part(inner)}.sum()"])
        target = self.element(inner)
        forms = [f"{target} = {target} * 3 + {value}", f"{self.part(inner)} += {value}", f"t += {value} * i"]
        forms += [f"{target} {rng.choice('+-^|')}= {value}", f"{target} = max({target}, {value})"]
        forms += [f"{target} = {value} + 1"] * ("abs" not in target and "i * i" not in target)
        return [rng.choice(forms)]

    def block(self, inner, depth):
        lines = []
        for _ in range(self.rng.choice((1, 1, 2))):
            roll = self.rng.random()
            if roll < 0.35 and not inner:
                lines += [f"for j in range({self.rng.choice(_INNER)}):", *self.block(True, depth + 1)]
            elif roll < 0.5 and depth < 2:
                guard = self.rng.choice(_GUARDS + ["j > i", "j <= i", "j != i"] * inner)
                lines += [f"if {guard}:", *self.block(inner, depth + 1)]
            else:
                lines += self.statement(inner)
        return [f"    {line}" for line in lines]


def random_parallel_loop(seed):
    """The source of a function `kernel`, and lists of arguments for it."""
    rng = random.Random(seed)
    lines = ["t = np.int64(0)", f"for i in prange({rng.choice(_ROUNDS)}):", *_Writer(rng).block(False, 0), "return t"]

    def view(shape, steps, buffer, gap=0):
        return View("int64", shape, steps, buffer, False, gap, [rng.randrange(9) for _ in range(53)])

    def call():
        b = view((200,), (1,), *rng.choice([(1, 0)] * 6 + [(0, 0), (0, 8)]))
        sizes = [rng.randint(4, 7), rng.randint(1, 4), rng.randint(1, 4), rng.randint(-1, 6)]
        length, side = rng.choice([(200, _SIDE), (200, _SIDE), (sizes[0] + 1, sizes[0] + 1), (sizes[0], sizes[0])])
        return [view((length,), (1,), 0), b, view((side, side), (side, 1), 2), *[Scalar("int", x) for x in sizes]]

    return "\n    ".join(["def kernel(a, b, m, n, w, h, k):", *lines]) + "\n", [call() for _ in range(8)]


def _backwards(share_out):
    """Runs the units in the worst order wherever threads would be used."""

    def reversing(e, units, size, piece, *states):
        def one(k, state):
            unit = e.pick(e.fold(ops.NE, size, 0), e.fold(ops.SUB, e.fold(ops.SUB, units, 1), k), k)
            share_out(e, e.word(1), size, lambda *_: piece(unit, e.fold(ops.ADD, unit, 1)), *states)
            return state

        e.count(units, (), one)

    return reversing


def check_parallel_loop(source, calls):
    with (
        mock.patch.object(Emitter, "share_out", _backwards(Emitter.share_out)),
        mock.patch.multiple(sizes, STEPS_IN_A_RUN=1, UPDATES_FOR_A_COPY=1, UPDATES_FOR_AN_ELEMENT=0),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", hussar.ParallelWarning)
        check_kernel(source, calls, parallel=True)
