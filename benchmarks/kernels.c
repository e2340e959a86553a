/* Some loops of kernels.py, statement for statement, with no checks.
   An array is its address and then its shape. As in Python, arrays may overlap, so nothing is `restrict`. */

#include <math.h>
#include <stdint.h>

typedef int64_t i64;

static i64 min(i64 a, i64 b) { return b < a ? b : a; }

void mandelbrot(int32_t *out, i64 height, i64 width, i64 limit) {
    for (i64 row = 0; row < height; row++)
        for (i64 col = 0; col < width; col++) {
            double cr = 3.0 * col / width - 2.0, ci = 2.0 * row / height - 1.0, zr = 0.0, zi = 0.0;
            i64 steps = 0;
            while (steps < limit && zr * zr + zi * zi <= 4.0) {
                double next = zr * zr - zi * zi + cr;
                zi = 2.0 * zr * zi + ci;
                zr = next;
                steps++;
            }
            out[row * width + col] = steps;
        }
}

void nbody(double *pos, i64 pos_rows, i64 p, double *vel, i64 vel_rows, i64 v, double *mass, i64 n, i64 steps) {
    for (i64 step = 0; step < steps; step++) {
        for (i64 i = 0; i < n; i++)
            for (i64 j = i + 1; j < n; j++) {
                double dx = pos[i * p] - pos[j * p];
                double dy = pos[i * p + 1] - pos[j * p + 1];
                double dz = pos[i * p + 2] - pos[j * p + 2];
                double d2 = dx * dx + dy * dy + dz * dz + 0.01;
                double pull = 0.001 / (d2 * sqrt(d2));
                vel[i * v] -= dx * mass[j] * pull;
                vel[i * v + 1] -= dy * mass[j] * pull;
                vel[i * v + 2] -= dz * mass[j] * pull;
                vel[j * v] += dx * mass[i] * pull;
                vel[j * v + 1] += dy * mass[i] * pull;
                vel[j * v + 2] += dz * mass[i] * pull;
            }
        for (i64 i = 0; i < n; i++)
            for (i64 axis = 0; axis < 3; axis++)
                pos[i * p + axis] += 0.001 * vel[i * v + axis];
    }
}

i64 edit_distance(i64 *a, i64 a_length, i64 *b, i64 b_length, i64 *row, i64 row_length) {
    for (i64 j = 0; j <= b_length; j++)
        row[j] = j;
    for (i64 i = 1; i <= a_length; i++) {
        i64 diagonal = row[0];
        row[0] = i;
        for (i64 j = 1; j <= b_length; j++) {
            i64 above = row[j], cost = a[i - 1] == b[j - 1] ? 0 : 1;
            row[j] = min(min(above + 1, row[j - 1] + 1), diagonal + cost);
            diagonal = above;
        }
    }
    return row[b_length];
}

static void swap(double *a, i64 i, i64 j) {
    double first = a[i];
    a[i] = a[j];
    a[j] = first;
}

static void sift_down(double *a, i64 root, i64 end) {
    while (2 * root + 1 < end) {
        i64 child = 2 * root + 1;
        if (child + 1 < end && a[child] < a[child + 1])
            child++;
        if (a[root] >= a[child])
            break;
        swap(a, root, child);
        root = child;
    }
}

void heapsort(double *a, i64 n) {
    for (i64 root = n / 2 - 1; root >= 0; root--)
        sift_down(a, root, n);
    for (i64 end = n - 1; end > 0; end--) {
        swap(a, 0, end);
        sift_down(a, 0, end);
    }
}

void sparse_matvec(int32_t *indptr, i64 indptr_length, int32_t *indices, i64 indices_length, double *data,
                   i64 data_length, double *x, i64 x_length, double *out, i64 rows, i64 repeats) {
    for (i64 repeat = 0; repeat < repeats; repeat++)
        for (i64 row = 0; row < rows; row++) {
            double total = 0.0;
            for (i64 k = indptr[row], stop = indptr[row + 1]; k < stop; k++)
                total += data[k] * x[indices[k]];
            out[row] = total;
        }
}

void matmul(double *a, i64 a_rows, i64 a_cols, double *b, i64 b_rows, i64 b_cols, double *c, i64 c_rows, i64 c_cols) {
    for (i64 i = 0; i < a_rows; i++)
        for (i64 k = 0; k < a_cols; k++) {
            double scale = a[i * a_cols + k];
            for (i64 j = 0; j < b_cols; j++)
                c[i * c_cols + j] += scale * b[k * b_cols + j];
        }
}

void jacobi(double *src, i64 rows, i64 cols, double *dst, i64 dst_rows, i64 dst_cols, i64 sweeps) {
    for (i64 sweep = 0; sweep < sweeps; sweep++) {
        for (i64 i = 1; i < rows - 1; i++)
            for (i64 j = 1; j < cols - 1; j++)
                dst[i * cols + j] = 0.25 * (src[(i - 1) * cols + j] + src[(i + 1) * cols + j]
                                            + src[i * cols + j - 1] + src[i * cols + j + 1]);
        double *old = src;
        src = dst;
        dst = old;
    }
}

void count_above(double *values, i64 n, double *thresholds, i64 thresholds_length, i64 *out, i64 out_length) {
    for (i64 t = 0; t < thresholds_length; t++) {
        double threshold = thresholds[t];
        i64 count = 0;
        for (i64 i = 0; i < n; i++)
            if (values[i] > threshold)
                count++;
        out[t] = count;
    }
}

void binarize(uint8_t *image, i64 rows, i64 cols, uint8_t *out, i64 out_rows, i64 out_cols, i64 repeats) {
    for (i64 level = 0; level < repeats; level++) {
        uint8_t cut = level & 255;
        for (i64 y = 0; y < rows; y++)
            for (i64 x = 0; x < cols; x++)
                out[y * out_cols + x] = image[y * cols + x] > cut ? 255 : 0;
    }
}
