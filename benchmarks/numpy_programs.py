"""Whole NumPy programs, written as people write them and with no thought of a compiler.

Each row of `ROWS` is a program, and a function from a size to its arguments, with a small size and a large one.
"""

import numpy as np

# Stencils


def wave(u, previous, courant, steps):
    for _ in range(steps):
        laplacian = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
        previous[1:-1, 1:-1] = 2 * u[1:-1, 1:-1] - previous[1:-1, 1:-1] + courant**2 * laplacian
        u, previous = previous, u
    return u


def maxwell(ez, hx, hy, steps):
    for t in range(steps):
        hx[:, :-1] -= 0.5 * (ez[:, 1:] - ez[:, :-1])
        hy[:-1, :] += 0.5 * (ez[1:, :] - ez[:-1, :])
        ez[1:, 1:] += 0.5 * (hy[1:, 1:] - hy[:-1, 1:] - hx[1:, 1:] + hx[1:, :-1])
        ez[len(ez) // 2, len(ez) // 2] += np.sin(0.1 * t)
    return ez


def periodic_laplacian(z):
    return np.roll(z, 1, axis=0) + np.roll(z, -1, axis=0) + np.roll(z, 1, axis=1) + np.roll(z, -1, axis=1) - 4 * z


def gray_scott(u, v, feed, kill, steps):
    for _ in range(steps):
        reaction = u * v * v
        u += 0.16 * periodic_laplacian(u) - reaction + feed * (1 - u)
        v += 0.08 * periodic_laplacian(v) + reaction - (feed + kill) * v
    return u, v


def edges(image, threshold):
    grey = image[..., 0] * 0.299 + image[..., 1] * 0.587 + image[..., 2] * 0.114
    across = grey[:, 2:] - grey[:, :-2]
    down = grey[2:, :] - grey[:-2, :]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    strength = np.sqrt(gx**2 + gy**2)
    strength[strength < threshold] = 0
    return strength / strength.max()


def julia_set(z, c, rounds):
    counts = np.zeros(z.shape, np.int64)
    for n in range(rounds):
        alive = np.abs(z) < 2
        z[alive] = z[alive] ** 2 + c
        counts[alive] = n
    return counts


# Linear algebra


def conjugate_gradient(a, b, steps):
    x = np.zeros_like(b)
    r = b - a @ x
    p = r.copy()
    for _ in range(steps):
        ap = a @ p
        alpha = (r @ r) / (p @ ap)
        x += alpha * p
        following = r - alpha * ap
        p = following + (following @ following) / (r @ r) * p
        r = following
    return x


def largest_singular_value(a, steps):
    v = np.ones(a.shape[1])
    for _ in range(steps):
        v = a.T @ (a @ v)
        size = np.linalg.norm(v)
        v /= size
    return np.sqrt(size)


def gram_schmidt(a):
    q, r = a.copy(), np.zeros((a.shape[1], a.shape[1]))
    for j in range(a.shape[1]):
        r[j, j] = np.linalg.norm(q[:, j])
        q[:, j] /= r[j, j]
        r[j, j + 1 :] = q[:, j] @ q[:, j + 1 :]
        q[:, j + 1 :] -= np.outer(q[:, j], r[j, j + 1 :])
    return q, r


def gravity(position, velocity, mass, dt, steps):
    for _ in range(steps):
        offset = position[None, :, :] - position[:, None, :]
        pull = (np.sum(offset**2, axis=-1) + 0.01) ** -1.5 * mass
        velocity += dt * np.sum(offset * pull[:, :, None], axis=1)
        position += dt * velocity
    return position


# Statistics


def correlations(x):
    scores = (x - x.mean(axis=0)) / x.std(axis=0)
    return scores.T @ scores / len(x)


def clipped_mean(x, width, rounds):
    keep = np.isfinite(x)
    for _ in range(rounds):
        centre, spread = x[keep].mean(), x[keep].std()
        keep = np.abs(x - centre) < width * spread
    return x[keep].mean(), keep.sum()


def k_means(points, centres, rounds):
    for _ in range(rounds):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
        labels = distances.argmin(axis=1)
        for k in range(len(centres)):
            centres[k] = points[labels == k].mean(axis=0)
    return centres


def mixture(x, means, rounds):
    weights, variances = np.full(len(means), 1 / len(means)), np.ones(len(means))
    for _ in range(rounds):
        density = weights * np.exp(-0.5 * (x[:, None] - means) ** 2 / variances) / np.sqrt(2 * np.pi * variances)
        share = density / density.sum(axis=1, keepdims=True)
        totals = share.sum(axis=0)
        means = (share * x[:, None]).sum(axis=0) / totals
        variances = (share * (x[:, None] - means) ** 2).sum(axis=0) / totals
        weights = totals / len(x)
    return weights, means, variances


def customer_report(customers, amounts, members):
    chosen = np.isin(customers, members)
    ids = np.unique(customers[chosen])
    totals = np.bincount(np.searchsorted(ids, customers[chosen]), amounts[chosen])
    best = np.argsort(-totals, kind="stable")[:10]
    return ids[best], np.median(totals), np.percentile(amounts, 99)


# Networks


def logistic_regression(x, y, rate, steps):
    w = np.zeros(x.shape[1])
    for _ in range(steps):
        p = 1 / (1 + np.exp(-(x @ w)))
        w -= rate * (x.T @ (p - y)) / len(y)
    return w


def softmax(z):
    e = np.exp(z - z.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def train_network(x, onehot, w1, w2, rate, batch):
    b1, b2 = np.zeros_like(w1[0]), np.zeros_like(w2[0])
    for start in range(0, len(x), batch):
        inputs, wanted = x[start : start + batch], onehot[start : start + batch]
        hidden = np.maximum(inputs @ w1 + b1, 0)
        error = (softmax(hidden @ w2 + b2) - wanted) / batch
        back = (error @ w2.T) * (hidden > 0)
        w2 -= rate * (hidden.T @ error)
        b2 -= rate * error.sum(axis=0)
        w1 -= rate * (inputs.T @ back)
        b1 -= rate * back.sum(axis=0)
    return w1, w2


def layer_norm(x):
    return (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)


def transformer_block(x, wq, wk, wv, up, down):
    h = layer_norm(x)
    x = x + softmax((h @ wq) @ (h @ wk).T / x.shape[1] ** 0.5) @ (h @ wv)
    h = layer_norm(x) @ up
    return x + 0.5 * h * (1 + np.tanh(0.7978845608 * (h + 0.044715 * h**3))) @ down


def _normal(*shape, seed=0, dtype=np.float64, scale=1.0):
    return (np.random.default_rng([seed, *shape]).standard_normal(shape) * scale).astype(dtype)


def _uniform(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).random(shape)


def _integers(limit, *shape, dtype=np.int64):
    return np.random.default_rng(shape).integers(0, limit, shape, dtype)


def _weights(rows, columns, seed):
    return _normal(rows, columns, seed=seed, dtype=np.float32, scale=rows**-0.5)


def _plane(n):
    return np.linspace(-1.5, 1.5, n) + 1j * np.linspace(-1, 1, n)[:, None]


def _positive_definite(n):
    return (a := _normal(n, n)) @ a.T / n + np.eye(n)


def _network(n):
    onehot = np.eye(10, dtype=np.float32)[_integers(10, n)]
    return _normal(n, 64, dtype=np.float32), onehot, _weights(64, 128, 1), _weights(128, 10, 2), 0.01, 32


def _transformer(n):
    attention = [_weights(64, 64, seed) for seed in range(3)]
    return _normal(n, 64, dtype=np.float32), *attention, _weights(64, 256, 3), _weights(256, 64, 4)


ROWS = [
    (wave, lambda n: (_normal(n, n), _normal(n, n), 0.5, 10), 8, 700),
    (maxwell, lambda n: (*[_normal(n, n, seed=seed) for seed in range(3)], 10), 8, 700),
    (gray_scott, lambda n: (_uniform(n, n), _uniform(n, n, seed=1) / 4, 0.035, 0.065, 20), 8, 256),
    (edges, lambda n: (_integers(256, n, n, 3, dtype=np.uint8), 100.0), 8, 1000),
    (julia_set, lambda n: (_plane(n), -0.4 + 0.3j, 30), 8, 300),
    (conjugate_gradient, lambda n: (_positive_definite(n), _normal(n), 12), 20, 1500),
    (largest_singular_value, lambda n: (_normal(3 * n, n), 5), 8, 1500),
    (gram_schmidt, lambda n: (_normal(2 * n, n),), 8, 200),
    (gravity, lambda n: (_normal(n, 3), _normal(n, 3, seed=1), _uniform(n), 0.001, 4), 8, 400),
    (correlations, lambda n: (_normal(n, 40),), 8, 50_000),
    (clipped_mean, lambda n: (_normal(n), 1.5, 4), 50, 500_000),
    (k_means, lambda n: (_normal(n, 4), _normal(n, 4)[:8].copy(), 5), 50, 20_000),
    (mixture, lambda n: (_normal(n), np.array([-1.0, 0.0, 1.0]), 10), 50, 50_000),
    (customer_report, lambda n: (_integers(n // 10, n), _uniform(n), _integers(n // 10, n // 20)), 200, 500_000),
    (logistic_regression, lambda n: (_normal(n, 50), _uniform(n).round(), 0.1, 10), 8, 100_000),
    (train_network, _network, 64, 16_000),
    (transformer_block, _transformer, 8, 1000),
]
