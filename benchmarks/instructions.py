"""Count the instructions in five inner loops, for each target, beside gcc -O2 on the same loops in C.

gcc 12 does not vectorise these at -O2, so Hussar's loop is its scalar one: the one that runs when the test before
it has shown the indices to be in bounds. The histogram's index is checked inside it, and gcc's is not.
Needs Debian's cross compilers, such as gcc-aarch64-linux-gnu.
"""

import re
import subprocess

import numpy as np

from hussar.codegen.assemble import assemble
from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.frontend.options import Options
from hussar.targets import target_named
from hussar.types.typeof import typeof

GCC = {
    "amd64:v3": ["x86_64-linux-gnu-gcc", "-march=haswell"],
    "arm64:v8": ["aarch64-linux-gnu-gcc"],
    "ppc64le:power9": ["powerpc64le-linux-gnu-gcc", "-mcpu=power9"],
    "s390x:z14": ["s390x-linux-gnu-gcc", "-march=z14"],
}
# Hussar fuses no multiplication without fastmath, and both are to do one iteration at a time.
OPTIONS = ["-O2", "-ffp-contract=off", "-fno-unroll-loops", "-S", "-x", "c", "-", "-o", "-"]


def axpy(a, x, y):
    """void f(double a, double *x, double *y, long n) { for (long i = 0; i < n; i++) y[i] += a * x[i]; }"""
    for i in range(len(x)):
        y[i] += a * x[i]


def dot(x, y):
    """double f(double *x, double *y, long n) {
        double total = 0;
        for (long i = 0; i < n; i++) total += x[i] * y[i];
        return total;
    }"""
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


def stencil(a, b):
    """void f(long n, long m, double a[n][m], double b[n][m]) {
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < m - 1; j++)
                b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    }"""
    for i in range(1, a.shape[0] - 1):
        for j in range(1, a.shape[1] - 1):
            b[i, j] = 0.25 * (a[i - 1, j] + a[i + 1, j] + a[i, j - 1] + a[i, j + 1])


def histogram(data, counts):
    """void f(unsigned char *data, long *counts, long n) { for (long i = 0; i < n; i++) counts[data[i]]++; }"""
    for byte in data:
        counts[byte] += 1


def min_plus(via, row, best):
    """void f(int via, int *row, int *best, long n) {
        for (long j = 0; j < n; j++) best[j] = via + row[j] < best[j] ? via + row[j] : best[j];
    }"""
    for j in range(len(row)):
        best[j] = min(best[j], via + row[j])


REALS, INTEGERS = np.zeros(2), np.zeros(2, np.int32)
KERNELS = {
    axpy: (1.0, REALS, REALS),
    dot: (REALS, REALS),
    stencil: (np.zeros((2, 2)),) * 2,
    histogram: (np.zeros(2, np.uint8), np.zeros(2, np.int64)),
    min_plus: (np.int32(1), INTEGERS, INTEGERS),
}


def first_inner_loop(listing):
    """The instructions up to the first branch that leads back, from its label, which is an innermost loop."""
    places, instructions = {}, []
    for line in map(str.strip, listing.splitlines()):
        if line.endswith(":"):
            places[line[:-1]] = len(instructions)
        elif line and line[0] not in ".#":
            instructions.append(line)
            label = re.search(r"[\s,](\.L\w+)$", line)
            if label and label[1] in places:
                return instructions[places[label[1]] :]
    raise ValueError(f"no loop in:\n{listing}")


def ours(kernel, level):
    target = target_named(level)._replace(vector_bytes=0)
    program = optimised(kernel, list(map(typeof, KERNELS[kernel])), Options(), CpuBackend(target))
    return first_inner_loop(assemble(program.module, target, listing=True).listing)


def gccs(kernel, level):
    command = [*GCC[level], *OPTIONS]
    return first_inner_loop(
        subprocess.run(command, input=kernel.__doc__, capture_output=True, text=True, check=True).stdout
    )


def main():
    print(f"| Hussar / gcc | {' | '.join(kernel.__name__ for kernel in KERNELS)} | Ratio of the sums |")
    print("|---" * (len(KERNELS) + 2) + "|")
    for level in GCC:
        counts = [(len(ours(kernel, level)), len(gccs(kernel, level))) for kernel in KERNELS]
        cells = " | ".join(f"{a} / {b}" for a, b in counts)
        print(f"| `{level}` | {cells} | {sum(a for a, _ in counts) / sum(b for _, b in counts):.2f} |")


if __name__ == "__main__":
    main()
