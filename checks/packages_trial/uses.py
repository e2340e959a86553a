"""The documented main uses of each package, on inputs large enough to time.

A package's function yields a name and a call for each use. A call can be repeated, and gives the same result each time.
"""

from functools import partial

import numpy as np

from packages_trial.outcomes import Share


def _random(seed=0):
    return np.random.default_rng(seed)


def _walk(n, seed=0):
    return _random(seed).normal(size=n).cumsum()


def _with_gaps(*shape):
    values = _random(1).random(shape)
    values[values < 0.1] = np.nan
    return values


def _spread(values):
    return np.max(values) - np.min(values)


def _root_mean_square(values, index):
    return np.sqrt(np.mean(values * values))


def _standardised(values, index):
    return (values - values.mean()) / values.std()


def _weighted_means(table):
    means = np.ones(table.shape[1])
    means[:2] = (table[:, :2] * table[:, -1:]).sum(axis=0) / table[:, -1].sum()
    return means


def _row_score(row):
    return row["a"] * row["b"] + row.max() - row.iloc[2]


def _centred(column):
    return (column - column.mean()) / 2


def pandas():
    import pandas as pd

    frame = pd.DataFrame(_with_gaps(200_000, 3), columns=["a", "b", "c"])
    full, engine = frame.fillna(0.5), {"engine": "numba"}
    keys = _random(2).integers(0, 1000, len(frame))
    groups, short = frame.groupby(keys), full.head(30_000)
    for name in ("mean", "sum", "std", "max"):
        yield f"rolling {name}", partial(getattr(frame.rolling(50, min_periods=5), name), **engine)
    yield "rolling apply", partial(short.rolling(20).apply, _spread, raw=True, **engine)
    yield "rolling median", partial(short.rolling(20).median, **engine)
    yield "rolling table", partial(short.rolling(10, method="table").apply, _weighted_means, raw=True, **engine)
    yield "expanding mean", partial(frame.expanding().mean, **engine)
    wide = pd.DataFrame(_with_gaps(400, 100))  # each row becomes a constant, and Numba takes minutes over many
    yield "ewm mean", partial(wide.ewm(com=5).mean, **engine)
    for name in ("mean", "var", "min"):
        yield f"grouped {name}", partial(getattr(groups, name), **engine)
    yield "grouped aggregate", partial(full.groupby(keys).aggregate, _root_mean_square, **engine)
    yield "grouped transform", partial(full.groupby(keys).transform, _standardised, **engine)
    yield "apply raw", partial(full.apply, _spread, axis=1, raw=True, **engine)
    yield "apply to rows", partial(short.apply, _row_score, axis=1, **engine)
    yield "apply to columns", partial(full.apply, _centred, **engine)


def scanpy():
    import anndata
    import scanpy as sc
    from scipy import sparse

    random, kinds = _random(), np.arange(3000) % 4
    rates = random.gamma(0.3, 0.6, (4, 1500))
    counts = sparse.csr_matrix(random.poisson(rates[kinds]).astype(np.float32))
    raw = anndata.AnnData(counts, obs={"kind": kinds.astype(str)})
    raw.obs["kind"] = raw.obs["kind"].astype("category")
    yield "quality metrics", partial(sc.pp.calculate_qc_metrics, raw, percent_top=[20, 50])
    normalise = partial(sc.pp.normalize_total, raw, exclude_highly_expressed=True, inplace=False)
    yield "normalise", lambda: normalise()["X"]
    data = raw.copy()
    data.X = normalise()["X"].log1p()
    yield "variable genes", partial(sc.pp.highly_variable_genes, data, n_top_genes=300, inplace=False)
    residuals = partial(sc.experimental.pp.highly_variable_genes, n_top_genes=100, inplace=False)
    yield (
        "Pearson residuals",
        lambda: residuals(raw[:, :400].copy())["residual_variances"],
    )
    yield "scale", lambda: sc.pp.scale(data.X, zero_center=False, max_value=10, copy=True)
    yield "scale and centre", lambda: np.asarray(sc.pp.scale(data.X, max_value=10, copy=True))
    yield "aggregate", lambda: dict(sc.get.aggregate(data, "kind", ["sum", "mean", "var"]).layers)
    few = data[:, :200].copy()
    yield "PCA", lambda: np.abs(sc.pp.pca(few.X.astype(np.float64), 3, svd_solver="covariance_eigh", dtype="float64"))

    def markers():
        sc.tl.rank_genes_groups(few, "kind", method="wilcoxon")
        return few.uns["rank_genes_groups"]["scores"]["0"]

    yield "marker genes", markers
    graph = sparse.random(3000, 3000, 0.005, "csr", rng=random)
    yield "Moran's I", partial(sc.metrics.morans_i, graph, few.X.T.tocsr())
    yield "Geary's C", partial(sc.metrics.gearys_c, graph, few.X.T.tocsr())


def datashader():
    import datashader as ds
    import pandas as pd
    import xarray as xr
    from datashader import transfer_functions as tf

    random, n = _random(), 2_000_000
    frame = pd.DataFrame({name: random.normal(size=n) for name in "xyz"})
    frame["kind"] = pd.Categorical.from_codes(random.integers(0, 4, n), list("abcd"))
    canvas = ds.Canvas(400, 400, x_range=(-4, 4), y_range=(-4, 4))
    reductions = {"count": ds.count(), "mean": ds.mean("z"), "max": ds.max("z"), "std": ds.std("z")}
    for name, reduction in (reductions | {"by category": ds.by("kind", ds.count())}).items():
        yield f"points, {name}", partial(canvas.points, frame, "x", "y", reduction)
    yield "points, own range", partial(ds.Canvas(300, 300).points, frame, "x", "y")
    curve = pd.DataFrame({"x": np.linspace(-4, 4, 100_000), "y": _walk(100_000) / 100})
    yield "line", partial(canvas.line, curve, "x", "y", ds.count())
    yield "antialiased line", partial(canvas.line, curve.head(30_000), "x", "y", ds.any(), line_width=2)
    yield "area", partial(canvas.area, curve.head(30_000), "x", "y", ds.count())
    axis = np.linspace(-4, 4, 1200)
    grid = xr.DataArray(random.random((1200, 1200)), {"y": axis, "x": axis}, name="z")
    yield "raster", partial(canvas.raster, grid)
    yield "quadmesh", partial(canvas.quadmesh, grid, "x", "y")
    corners = frame[["x", "y", "z"]].head(900)
    triangles = pd.DataFrame(np.arange(900).reshape(-1, 3), columns=["v0", "v1", "v2"])
    yield "trimesh", partial(canvas.trimesh, corners, triangles)
    counts = canvas.points(frame.head(100_000), "x", "y")
    image = tf.shade(counts)
    yield "shade and spread", lambda: tf.spread(tf.shade(counts), 2)
    yield "stack", partial(tf.stack, image, tf.shade(counts.T.assign_coords(counts.coords), cmap="red"))


def xrspatial():
    import xarray as xr
    import xrspatial as xs
    from xrspatial import convolution, focal, multispectral

    axis = np.arange(700.0)
    heights = np.add.outer(_walk(700), _walk(700, 1)) + _random().random((700, 700))
    terrain = xr.DataArray(heights.astype(np.float32), {"y": axis, "x": axis}, attrs={"res": (1, 1)})
    for function in (xs.slope, xs.aspect, xs.curvature, xs.hillshade):
        yield function.__name__, partial(function, terrain)
    corner = terrain[:250, :250].copy()
    yield "focal mean", partial(focal.mean, corner)
    yield "convolution", partial(convolution.convolution_2d, terrain, convolution.circle_kernel(1, 1, 2))
    yield "NDVI", partial(multispectral.ndvi, terrain, terrain * 0.5 + 100)
    yield "reclassify", partial(xs.reclassify, terrain, [-20, 0, 20, np.inf], [1, 2, 3, 4])
    yield "proximity", partial(xs.proximity, (corner > np.quantile(corner, 0.99)).astype(np.float32))
    yield "flow direction", partial(xs.flow_direction, terrain)


def tslearn():
    from tslearn import barycenters, metrics

    a, b, many = _walk(1000)[:, None], _walk(1000, 1)[:, None], _walk(3000).reshape(15, 200, 1)
    yield "DTW", partial(metrics.dtw, a, b)
    yield "DTW path", partial(metrics.dtw_path, a, b, sakoe_chiba_radius=200)
    yield "soft DTW", partial(metrics.soft_dtw, a[:400], b[:400])
    yield "LCSS", partial(metrics.lcss, a, b)
    yield "distance matrix", partial(metrics.cdist_dtw, many)
    yield "barycentre", partial(barycenters.dtw_barycenter_averaging, many, max_iter=3)


def pymatting():
    import pymatting

    y, x = np.mgrid[-1:1:120j, -1:1:120j]
    alpha = np.clip(3 - 5 * np.hypot(x, y), 0, 1)
    image = alpha[..., None] * [0.7, 0.2, 0.1] + 0.2 * _random().random((120, 120, 3))
    trimap = np.where((alpha > 0) & (alpha < 1), 0.5, alpha)
    yield "closed-form alpha", lambda: pymatting.estimate_alpha_cf(image, trimap).astype(np.float32)
    yield "foreground", partial(pymatting.estimate_foreground_ml, image, alpha)
    yield "box filter", partial(pymatting.boxfilter, _random().random((1000, 1000)), 5)
    points = _random().random((8000, 3), dtype=np.float32)
    yield "nearest neighbours", partial(pymatting.knn, points, points, 5)


def mapclassify():
    import mapclassify

    values = _random().lognormal(size=1500)
    yield "Fisher-Jenks", lambda: mapclassify.FisherJenks(values, 6).yb


def pyod():
    from pyod.models import hbos, qmcd, sos
    from pyod.utils import stat_models

    points = _random().normal(size=(40_000, 8))
    yield "histograms", lambda: hbos.HBOS().fit(points).decision_scores_
    yield "discrepancy", lambda: qmcd.QMCD().fit(points[:500]).decision_scores_
    yield "stochastic selection", lambda: sos.SOS().fit(points[:200]).decision_scores_
    yield "column ECDF", partial(stat_models.column_ecdf, points.round(1))


def sparse():
    import sparse

    a, b = (sparse.random((1000, 1000), 0.02, random_state=seed) for seed in (0, 1))
    yield "sum of arrays", lambda: a + b
    yield "product", lambda: a @ b
    dense = _random().random((1000, 200))
    yield "product with dense", lambda: a @ dense
    cube = sparse.random((200, 200, 200), 0.03, random_state=2)
    yield "indexing", lambda: cube[5:150:2, :, 20:90]
    yield "reduction", partial(cube.sum, axis=(1, 2))
    compressed = a.asformat("gcxs")
    yield "compressed product", lambda: compressed @ compressed


def pylops():
    from pylops import signalprocessing, waveeqprocessing

    t, h, p = np.arange(300) * 0.004, np.linspace(-500, 500, 80), np.linspace(-1e-3, 1e-3, 60)
    model = _random().random(len(p) * len(t))
    radon = signalprocessing.Radon2D(t, h, p, engine="numba")
    yield "Radon", lambda: radon.H @ (radon @ model)
    fourier = signalprocessing.FourierRadon2D(t, h, p, 512, engine="numba")
    yield "Fourier Radon", lambda: fourier.H @ (fourier @ model)
    z = x = np.arange(70) * 4.0
    places = np.stack([np.linspace(10, 260, 20), np.full(20, 10.0)])
    wavelet = np.hanning(11)
    migration = waveeqprocessing.Kirchhoff(z, x, t, places, places, 1000.0, wavelet, 5, mode="analytic", engine="numba")
    yield "Kirchhoff", lambda: migration.H @ (migration @ model[: 70 * 70])


def antropy():
    import antropy

    x = _walk(200_000)
    yield "sample entropy", partial(antropy.sample_entropy, x[:3000].copy())
    yield "Higuchi dimension", partial(antropy.higuchi_fd, x)
    yield "detrended fluctuation", partial(antropy.detrended_fluctuation, x[:30_000].copy())
    yield "Lempel-Ziv", partial(antropy.lziv_complexity, _random().random(6000) > 0.5)


def resampy():
    import resampy

    x = _walk(40_000)
    yield "resample", partial(resampy.resample, x, 44100, 16000)
    yield "resample at times", partial(resampy.resample_nu, x, 400, np.linspace(0, 90, 20_000))


def librosa():
    import librosa

    ticks, x = np.arange(400_000), _random(4).random((12, 600))
    sound = (np.sin(ticks**1.1 / 20) * (ticks % 8000 < 4000)).astype(np.float32)
    yield "zero crossings", partial(librosa.zero_crossings, sound)
    yield "linear prediction", partial(librosa.lpc, _random().normal(size=100_000), order=16)
    yield "DTW", partial(librosa.sequence.dtw, x, x[:, ::-1])
    chances, transitions = _random().random((60, 3000)), librosa.sequence.transition_loop(60, 0.8)
    yield (
        "Viterbi",
        partial(librosa.sequence.viterbi, chances / chances.sum(0), transitions),
    )
    yield "beats", partial(librosa.beat.beat_track, onset_envelope=_random().random(10_000), bpm=120)


def numbagg():
    import numbagg

    a, labels = _with_gaps(20, 100_000), _random(2).integers(0, 100, 100_000)
    for function in (numbagg.nanmean, numbagg.nanstd, numbagg.nanmax, numbagg.ffill):
        yield function.__name__, partial(function, a, axis=1)
    yield "move_mean", partial(numbagg.move_mean, a, window=20, min_count=1)
    yield "move_exp_nanmean", partial(numbagg.move_exp_nanmean, a, alpha=0.1)
    yield "group_nanmean", partial(numbagg.group_nanmean, a, labels, axis=-1)


def numpy_groupies():
    from numpy_groupies import aggregate_nb

    x, groups = _walk(2_000_000), _random(2).integers(0, 1000, 2_000_000)
    for name in ("sum", "mean", "std", "max", "argmax", "cumsum"):
        yield name, partial(aggregate_nb, groups, x, name)


def stumpy():
    import stumpy

    x = _walk(2500)
    yield "matrix profile", lambda: stumpy.stump(x, 50).P_
    yield "without normalising", lambda: stumpy.aamp(x, 50).P_


def _clusters(n, axes):
    """Points near eight clouds in a space of three dimensions, and the cloud of each."""
    random, kinds = _random(), np.arange(n) % 8
    latent = random.normal(size=(n, 3)) + 4 * random.normal(size=(8, 3))[kinds]
    return (latent @ random.normal(size=(3, axes)) + 0.1 * random.normal(size=(n, axes))).astype(np.float32), kinds


def pynndescent():
    """The search is approximate, and rounding may change its path. So only the mean distances are compared."""
    from pynndescent import NNDescent

    points, queries = np.split(_clusters(10_500, 48)[0], [10_000])
    build = partial(NNDescent, points, n_neighbors=15, random_state=0, n_jobs=1)
    yield "neighbour graph", lambda: build().neighbor_graph[1].mean()
    for name, index in (("query", build()), ("quantised query", build(quantization="sq8"))):
        yield name, lambda index=index: index.query(queries, k=10)[1].mean()


def umap():
    """A layout is chaotic. So the graphs are compared, and the share of neighbours that a layout keeps."""
    from scipy.spatial import KDTree
    from umap import UMAP

    (points, kinds), fitted = _clusters(5200, 20), {}

    def kept(data, layout):
        before, after = (KDTree(x).query(x[:1000], 16)[1][:, 1:] for x in (data, layout))
        return Share((before[:, :, None] == after[:, None]).any(axis=2).mean())

    def fit(rows, labels=None, **options):
        model = fitted[rows] = UMAP(random_state=0, **options).fit(points[:rows], labels)
        return np.asarray(model.graph_.sum(axis=0)), kept(points[:rows], model.embedding_)

    yield "1,000 rows", partial(fit, 1000, compatibility_layout=True)
    yield "supervised", partial(fit, 1000, kinds[:1000], compatibility_layout=True)
    yield "5,000 rows, Adam", partial(fit, 5000, compatibility_layout=False)
    yield "5,000 rows", partial(fit, 5000, compatibility_layout=True)
    yield "transform", lambda: kept(points[5000:], fitted[5000].transform(points[5000:]))


def quantecon():
    import quantecon

    yield "stationary distribution", lambda: quantecon.tauchen(300, 0.9, 0.1).stationary_distributions
    yield "simulation", partial(quantecon.tauchen(20, 0.9, 0.1).simulate_indices, 500_000, 3, random_state=0)
    yield "Gini coefficient", partial(quantecon.gini_coefficient, _random().random(3000))
    yield "simplex grid", partial(quantecon.simplex_grid, 6, 30)
