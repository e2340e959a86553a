# The loops of kernels.c, with Cython's types. beside_cython.py builds them with Cython's checks, and without.

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t


def mandelbrot(int32_t[:, ::1] out, int64_t limit):
    cdef Py_ssize_t height = out.shape[0], width = out.shape[1], row, col
    cdef int64_t steps
    cdef double cr, ci, zr, zi
    for row in range(height):
        for col in range(width):
            cr, ci = 3.0 * col / width - 2.0, 2.0 * row / height - 1.0
            zr = zi = 0.0
            steps = 0
            while steps < limit and zr * zr + zi * zi <= 4.0:
                zr, zi = zr * zr - zi * zi + cr, 2.0 * zr * zi + ci
                steps += 1
            out[row, col] = steps


def nbody(double[:, ::1] pos, double[:, ::1] vel, double[::1] mass, int64_t steps):
    cdef Py_ssize_t n = len(mass), step, i, j, axis
    cdef double dx, dy, dz, d2, pull
    for step in range(steps):
        for i in range(n):
            for j in range(i + 1, n):
                dx = pos[i, 0] - pos[j, 0]
                dy = pos[i, 1] - pos[j, 1]
                dz = pos[i, 2] - pos[j, 2]
                d2 = dx * dx + dy * dy + dz * dz + 0.01
                pull = 0.001 / (d2 * sqrt(d2))
                vel[i, 0] -= dx * mass[j] * pull
                vel[i, 1] -= dy * mass[j] * pull
                vel[i, 2] -= dz * mass[j] * pull
                vel[j, 0] += dx * mass[i] * pull
                vel[j, 1] += dy * mass[i] * pull
                vel[j, 2] += dz * mass[i] * pull
        for i in range(n):
            for axis in range(3):
                pos[i, axis] += 0.001 * vel[i, axis]


def edit_distance(int64_t[::1] a, int64_t[::1] b, int64_t[::1] row):
    cdef Py_ssize_t i, j
    cdef int64_t diagonal, above, cost
    for j in range(len(b) + 1):
        row[j] = j
    for i in range(1, len(a) + 1):
        diagonal = row[0]
        row[0] = i
        for j in range(1, len(b) + 1):
            above = row[j]
            cost = 0 if a[i - 1] == b[j - 1] else 1
            row[j] = min(above + 1, row[j - 1] + 1, diagonal + cost)
            diagonal = above
    return row[len(b)]


cdef int sift_down(double[::1] a, Py_ssize_t root, Py_ssize_t end) except -1:
    cdef Py_ssize_t child
    while 2 * root + 1 < end:
        child = 2 * root + 1
        if child + 1 < end and a[child] < a[child + 1]:
            child += 1
        if a[root] >= a[child]:
            break
        a[root], a[child] = a[child], a[root]
        root = child
    return 0


def heapsort(double[::1] a):
    cdef Py_ssize_t n = len(a), root, end
    for root in range(n // 2 - 1, -1, -1):
        sift_down(a, root, n)
    for end in range(n - 1, 0, -1):
        a[0], a[end] = a[end], a[0]
        sift_down(a, 0, end)


def sparse_matvec(
    int32_t[::1] indptr, int32_t[::1] indices, double[::1] data, double[::1] x, double[::1] out, int64_t repeats
):
    cdef Py_ssize_t repeat, row, k
    cdef double total
    for repeat in range(repeats):
        for row in range(len(out)):
            total = 0.0
            for k in range(indptr[row], indptr[row + 1]):
                total += data[k] * x[indices[k]]
            out[row] = total


def matmul(double[:, ::1] a, double[:, ::1] b, double[:, ::1] c):
    cdef Py_ssize_t i, j, k
    cdef double scale
    for i in range(a.shape[0]):
        for k in range(a.shape[1]):
            scale = a[i, k]
            for j in range(b.shape[1]):
                c[i, j] += scale * b[k, j]


def jacobi(double[:, ::1] src, double[:, ::1] dst, int64_t sweeps):
    cdef Py_ssize_t rows = src.shape[0], cols = src.shape[1], sweep, i, j
    for sweep in range(sweeps):
        for i in range(1, rows - 1):
            for j in range(1, cols - 1):
                dst[i, j] = 0.25 * (src[i - 1, j] + src[i + 1, j] + src[i, j - 1] + src[i, j + 1])
        src, dst = dst, src


def count_above(double[::1] values, double[::1] thresholds, int64_t[::1] out):
    cdef Py_ssize_t t, i
    cdef int64_t count
    cdef double threshold
    for t in range(len(thresholds)):
        threshold = thresholds[t]
        count = 0
        for i in range(len(values)):
            if values[i] > threshold:
                count += 1
        out[t] = count


def binarize(uint8_t[:, ::1] image, uint8_t[:, ::1] out, int64_t repeats):
    cdef Py_ssize_t level, y, x
    cdef uint8_t cut
    for level in range(repeats):
        cut = level & 255
        for y in range(image.shape[0]):
            for x in range(image.shape[1]):
                out[y, x] = 255 if image[y, x] > cut else 0
