"""A dense matrix over `array.array`: products, LU decomposition, power iteration and relaxation."""

import math
import random
from array import array


class Matrix:
    def __init__(self, rows, columns, values=None):
        self.rows = rows
        self.columns = columns
        self.data = array("d", [0.0]) * (rows * columns) if values is None else array("d", values)

    @classmethod
    def identity(cls, n):
        result = cls(n, n)
        for i in range(n):
            result[i, i] = 1
        return result

    @property
    def shape(self):
        return self.rows, self.columns

    def _offset(self, row, column):
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            raise IndexError(f"({row}, {column}) is outside {self.shape}")
        return row * self.columns + column

    def __getitem__(self, index):
        return self.data[self._offset(*index)]

    def __setitem__(self, index, value):
        row, column = index
        self.data[self._offset(row, column)] = value

    def row(self, i):
        return memoryview(self.data)[i * self.columns : (i + 1) * self.columns]

    def copy(self):
        return Matrix(self.rows, self.columns, self.data)

    def transposed(self):
        return Matrix(self.columns, self.rows, (self[i, j] for j in range(self.columns) for i in range(self.rows)))

    def __sub__(self, other):
        assert self.shape == other.shape
        return Matrix(*self.shape, [a - b for a, b in zip(self.data, other.data)])

    def __imul__(self, factor):
        for i in range(len(self.data)):
            self.data[i] *= factor
        return self

    def __matmul__(self, other):
        result, flipped = Matrix(self.rows, other.columns), other.transposed()
        for i in range(self.rows):
            row = self.row(i)
            for j in range(other.columns):
                result[i, j] = sum(a * b for a, b in zip(row, flipped.row(j)))
        return result

    def norm(self):
        return math.sqrt(sum(x * x for x in self.data))

    def swap_rows(self, i, j):
        for k in range(self.columns):
            self[i, k], self[j, k] = self[j, k], self[i, k]


class LU:
    def __init__(self, matrix):
        self.factors = a = matrix.copy()
        self.order = array("i", range(a.rows))
        for k in range(a.rows):
            pivot = max(range(k, a.rows), key=lambda i, k=k: abs(a[i, k]))
            if pivot != k:
                a.swap_rows(k, pivot)
                self.order[k], self.order[pivot] = self.order[pivot], self.order[k]
            for i in range(k + 1, a.rows):
                a[i, k] /= a[k, k]
                for j in range(k + 1, a.columns):
                    a[i, j] -= a[i, k] * a[k, j]

    def solve(self, right):
        a, x = self.factors, Matrix(*right.shape)
        for column in range(right.columns):
            for i, source in enumerate(self.order):
                x[i, column] = right[source, column] - sum(a[i, k] * x[k, column] for k in range(i))
            for i in reversed(range(a.rows)):
                for k in range(i + 1, a.rows):
                    x[i, column] -= a[i, k] * x[k, column]
                x[i, column] /= a[i, i]
        return x


def largest_eigenvalue(matrix, iterations):
    vector, value = Matrix(matrix.rows, 1, [1] * matrix.rows), 0
    for _ in range(iterations):
        vector = matrix @ vector
        value = vector.norm()
        vector *= 1 / value
    return value


def relax(grid, sweeps, omega=1.25):
    for _ in range(sweeps):
        for i in range(1, grid.rows - 1):
            for j in range(1, grid.columns - 1):
                around = grid[i - 1, j] + grid[i + 1, j] + grid[i, j - 1] + grid[i, j + 1]
                grid[i, j] += omega * (around / 4 - grid[i, j])


def analyse(matrix, grid):
    identity = Matrix.identity(matrix.rows)
    inverse = LU(matrix).solve(identity)
    residual = (matrix @ inverse - identity).norm()
    relax(grid, sweeps=20)
    return residual, largest_eigenvalue(matrix.transposed() @ matrix, 60), grid.row(grid.rows // 2).tolist()


ENTRY = analyse


def arguments():
    rng = random.Random(8)
    return [Matrix(n, n, [rng.uniform(-1, 1) for _ in range(n * n)]) for n in (56, 64)]
