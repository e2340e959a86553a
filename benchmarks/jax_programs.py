"""The programs of `numpy_programs.py` for JAX, whose arrays cannot be changed and whose shapes cannot depend on data.

A program that JAX can trace as it is written is not repeated here. Nor is `customer_report`, whose shapes do depend on
the data. Loops are `fori_loop`s, so that XLA compiles one body.
"""

import jax
import jax.numpy as jnp
from cases import fresh_kernels
from jax.lax import dynamic_slice_in_dim, fori_loop

jax.config.update("jax_enable_x64", True)
shared = fresh_kernels("numpy_programs.py")
shared.np = jnp


def repeat(times, step, *state):
    return fori_loop(0, times, lambda n, state: step(n, *state), state)


def wave(u, previous, courant, steps):
    def step(_, u, previous):
        laplacian = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
        return previous.at[1:-1, 1:-1].set(2 * u[1:-1, 1:-1] - previous[1:-1, 1:-1] + courant**2 * laplacian), u

    return repeat(steps, step, u, previous)[0]


def maxwell(ez, hx, hy, steps):
    def step(t, ez, hx, hy):
        hx = hx.at[:, :-1].add(-0.5 * (ez[:, 1:] - ez[:, :-1]))
        hy = hy.at[:-1, :].add(0.5 * (ez[1:, :] - ez[:-1, :]))
        ez = ez.at[1:, 1:].add(0.5 * (hy[1:, 1:] - hy[:-1, 1:] - hx[1:, 1:] + hx[1:, :-1]))
        return ez.at[len(ez) // 2, len(ez) // 2].add(jnp.sin(0.1 * t)), hx, hy

    return repeat(steps, step, ez, hx, hy)[0]


def gray_scott(u, v, feed, kill, steps):
    return repeat(steps, lambda _, u, v: shared.gray_scott(u, v, feed, kill, 1), u, v)


def edges(image, threshold):
    grey = image[..., 0] * 0.299 + image[..., 1] * 0.587 + image[..., 2] * 0.114
    across = grey[:, 2:] - grey[:, :-2]
    down = grey[2:, :] - grey[:-2, :]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    strength = jnp.sqrt(gx**2 + gy**2)
    strength = jnp.where(strength < threshold, 0, strength)
    return strength / strength.max()


def julia_set(z, c, rounds):
    def step(n, z, counts):
        alive = jnp.abs(z) < 2
        return jnp.where(alive, z**2 + c, z), jnp.where(alive, n, counts)

    return repeat(rounds, step, z, jnp.zeros(z.shape, jnp.int64))[1]


def conjugate_gradient(a, b, steps):
    def step(_, x, r, p):
        ap = a @ p
        alpha = (r @ r) / (p @ ap)
        following = r - alpha * ap
        return x + alpha * p, following, following + (following @ following) / (r @ r) * p

    x = jnp.zeros_like(b)
    r = b - a @ x
    return repeat(steps, step, x, r, r)[0]


def largest_singular_value(a, steps):
    def step(_, v, size):
        v = a.T @ (a @ v)
        size = jnp.linalg.norm(v)
        return v / size, size

    return jnp.sqrt(repeat(steps, step, jnp.ones(a.shape[1]), 0.0)[1])


def gram_schmidt(a):
    def step(j, q, r):
        size = jnp.linalg.norm(q[:, j])
        q = q.at[:, j].divide(size)
        row = jnp.where(jnp.arange(len(r)) > j, q[:, j] @ q, 0)
        return q - jnp.outer(q[:, j], row), r.at[j].set(row).at[j, j].set(size)

    return repeat(a.shape[1], step, a, jnp.zeros((a.shape[1], a.shape[1])))


def gravity(position, velocity, mass, dt, steps):
    def step(_, position, velocity):
        offset = position[None, :, :] - position[:, None, :]
        pull = (jnp.sum(offset**2, axis=-1) + 0.01) ** -1.5 * mass
        velocity += dt * jnp.sum(offset * pull[:, :, None], axis=1)
        return position + dt * velocity, velocity

    return repeat(steps, step, position, velocity)[0]


def clipped_mean(x, width, rounds):
    def step(_, keep):
        return (jnp.abs(x - x.mean(where=keep)) < width * x.std(where=keep),)

    (keep,) = repeat(rounds, step, jnp.isfinite(x))
    return x.mean(where=keep), keep.sum()


def k_means(points, centres, rounds):
    def step(_, centres):
        labels = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2).argmin(axis=1)
        return (jnp.stack([points.mean(axis=0, where=(labels == k)[:, None]) for k in range(len(centres))]),)

    return repeat(rounds, step, centres)[0]


def mixture(x, means, rounds):
    def step(_, weights, means, variances):
        density = weights * jnp.exp(-0.5 * (x[:, None] - means) ** 2 / variances) / jnp.sqrt(2 * jnp.pi * variances)
        share = density / density.sum(axis=1, keepdims=True)
        totals = share.sum(axis=0)
        means = (share * x[:, None]).sum(axis=0) / totals
        return totals / len(x), means, (share * (x[:, None] - means) ** 2).sum(axis=0) / totals

    return repeat(rounds, step, jnp.full(len(means), 1 / len(means)), means, jnp.ones(len(means)))


def logistic_regression(x, y, rate, steps):
    def step(_, w):
        p = 1 / (1 + jnp.exp(-(x @ w)))
        return (w - rate * (x.T @ (p - y)) / len(y),)

    return repeat(steps, step, jnp.zeros(x.shape[1]))[0]


def train_network(x, onehot, w1, w2, rate, batch):
    def step(n, w1, b1, w2, b2):
        inputs, wanted = (dynamic_slice_in_dim(each, n * batch, batch) for each in (x, onehot))
        hidden = jnp.maximum(inputs @ w1 + b1, 0)
        error = (shared.softmax(hidden @ w2 + b2) - wanted) / batch
        back = (error @ w2.T) * (hidden > 0)
        slopes = inputs.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0)
        return tuple(old - rate * slope for old, slope in zip((w1, b1, w2, b2), slopes, strict=True))

    return repeat(len(x) // batch, step, w1, jnp.zeros_like(w1[0]), w2, jnp.zeros_like(w2[0]))[::2]


def prepared(name, arguments):
    """A call of the program, compiled, on arguments that JAX has already taken over. None if it has no such form."""
    if name == "customer_report":
        return None
    counts = [n for n, x in enumerate(arguments) if isinstance(x, int)]
    program = jax.jit(globals().get(name) or getattr(shared, name), static_argnums=counts)
    arguments = [x if isinstance(x, int | float | complex) else jnp.asarray(x) for x in arguments]
    return lambda: jax.block_until_ready(program(*arguments))
