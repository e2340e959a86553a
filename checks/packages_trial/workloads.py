"""The packages of the trial, and the workloads whose calls of jitted functions are recorded and replayed."""

import doctest
import importlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


def _series(n=300, seed=0):
    return np.random.default_rng(seed).normal(size=n).cumsum()


def _with_gaps(*shape):
    values = np.random.default_rng(1).random(shape)
    values[values < 0.1] = np.nan
    return values


def pytest_of(*arguments):
    import pytest

    return pytest.main(["-q", "--tb=line", "-p", "no:cacheprovider", "--pyargs", *arguments]) == 0


def antropy_examples():
    np.set_printoptions(legacy="1.25")
    runner = doctest.DocTestRunner(verbose=False)
    for name in ("antropy.entropy", "antropy.fractal"):
        for test in doctest.DocTestFinder().find(importlib.import_module(name)):
            test.examples = [each for each in test.examples if each.want != "0.4441\n"]  # which fails under Numba too
            runner.run(test)
    print(f"{runner.tries - runner.failures} of {runner.tries} examples passed")
    return not runner.failures


def numbagg_tests():
    """Those of its functions, and not of its benchmarks, stubs or threading layer."""
    names = "funcs grouped integer_extrema integer_fill matrix_functions moving moving_exp decorators"
    return pytest_of(*[f"numbagg.test.test_{name}" for name in names.split()], "-m", "not slow")


def quantecon_tests():
    """Two are left out, which call LAPACK through a private part of Numba."""
    return pytest_of("quantecon", "-k", "not TestSupportEnumeration")


def antropy():
    import antropy

    x = _series()
    antropy.sample_entropy(x)
    antropy.higuchi_fd(x)
    antropy.detrended_fluctuation(x)
    antropy.lziv_complexity(x > 0)


def librosa():
    import librosa

    ticks = np.arange(22050)
    sound = (np.sin(ticks**1.2 / 20) * (ticks % 4000 < 2000)).astype(np.float32)
    x = np.random.default_rng(4).random((4, 20))
    librosa.zero_crossings(sound)
    librosa.istft(librosa.stft(sound))
    librosa.lpc(x[0], order=4)
    librosa.beat.beat_track(y=sound)
    librosa.onset.onset_detect(y=sound, backtrack=True)
    librosa.yin(sound, fmin=100, fmax=1000)
    librosa.cqt(sound, n_bins=24, fmin=200)
    librosa.sequence.dtw(x, x[:, ::-1])
    librosa.sequence.rqa(x.T @ x)
    librosa.sequence.viterbi(x / x.sum(0), librosa.sequence.transition_loop(4, 0.8))
    for function in (librosa.util.localmin, librosa.util.shear, librosa.util.phasor, librosa.feature.stack_memory):
        function(x)
    librosa.util.abs2(x + 1j)
    librosa.util.match_events(x[0], x[1])
    librosa.util.match_intervals(np.sort(x[:2].T), np.sort(x[2:].T), strict=False)
    librosa.interval_to_fjs(5 / 4)


def numbagg():
    import numbagg

    a, b, labels = _with_gaps(4, 30), _with_gaps(4, 30)[::-1], np.arange(30) % 4
    numbagg.nanmean(a, axis=1)
    for function in numbagg.AGGREGATION_FUNCS:
        function(*((a, [0.25, 0.5]) if function is numbagg.nanquantile else (a,)), axis=-1)
    for function in (numbagg.ffill, numbagg.bfill, numbagg.nancorrmatrix, numbagg.nancovmatrix):
        function(a)
    for function in numbagg.GROUPED_FUNCS:
        function(a, labels, axis=-1)
    for functions, option in ((numbagg.MOVE_FUNCS, {"window": 5}), (numbagg.MOVE_EXP_FUNCS, {"alpha": 0.3})):
        for function in functions:
            function(*((a, b) if function.__name__.endswith(("corr", "cov")) else (a,)), **option)
    for function in numbagg.MOVE_MATRIX_FUNCS:
        function(a.T, window=5)
    for function in numbagg.MOVE_EXP_MATRIX_FUNCS:
        function(a.T, alpha=0.3)


def numpy_groupies():
    from numpy_groupies import aggregate_nb

    x, groups = _series(), np.random.default_rng(2).integers(0, 9, 300)
    aggregate_nb(groups, x, "sum")
    for name in ("prod", "mean", "std", "min", "max", "argmax", "first", "last", "any", "len", "cumsum", "median"):
        aggregate_nb(groups, x, name)
    for name in ("nansum", "nanvar", "nanargmin"):
        aggregate_nb(groups, _with_gaps(300), name)


def pynndescent():
    from pynndescent import NNDescent, distances, sparse

    points = np.random.default_rng(3).random((200, 12), dtype=np.float32)
    x, y = np.where(points[:2] < 0.3, np.float32(0), points[:2])
    distances.euclidean(x, y)
    i, j = np.flatnonzero(x).astype(np.int32), np.flatnonzero(y).astype(np.int32)
    for table, arguments in ((distances.named_distances, (x, y)), (sparse.sparse_named_distances, (i, x[i], j, y[j]))):
        for function in dict.fromkeys(table.values()):
            code = function.py_func.__code__
            if code.co_argcount == len(arguments) and not function.__name__.startswith(("bit_", "haversine")):
                function(*arguments)
    NNDescent(points, n_neighbors=5, random_state=0, n_jobs=1)


def quantecon():
    if not pytest_of("quantecon", "-m", "not slow"):
        raise RuntimeError("its tests fail")


def resampy():
    import resampy

    resampy.resample(_series(), 400, 300)
    resampy.resample(_series().astype(np.float32), 300, 400, parallel=True)
    resampy.resample_nu(_series(), 400, np.linspace(0, 0.7, 50))


def stumpy():
    import stumpy

    x = _series(120)
    stumpy.stump(x, 10)
    stumpy.mass(x[:10], x)
    stumpy.aamp(x, 10)
    stumpy.mstump(np.stack([x, _series(120, 1)]), 10)
    stumpy.stumpi(x, 10).update(0.5)
    stumpy.aampi(x, 10, k=2).update(0.5)
    stumpy.maamp(np.stack([x, _series(120, 1)]), 10)
    for normalize in (True, False):
        np.random.seed(0)
        stumpy.scrump(x, 10, pre_scrump=True, normalize=normalize).update()
        stumpy.match(x[:10], x, normalize=normalize)
    profile = stumpy.stump(x, 10)
    stumpy.motifs(x, profile.P_)
    stumpy.fluss(profile.I_, 10, 2, excl_factor=1)
    stumpy.snippets(x, 20, 2)


class Package(NamedTuple):
    requirement: str
    field: str
    workload: Callable[[], None] | None = None
    own_tests: Callable[[], bool] | None = None  # those that its wheel has
    test_needs: tuple[str, ...] = ()  # installed without their own requirements, which may ask for NumPy 1
    generates_code: bool = False  # so that its workload must run before a replay


PACKAGES = {
    "pandas": Package("pandas==3.1.2", "Tables"),
    "scanpy": Package("scanpy==1.12.5", "Single cells"),
    "datashader": Package("datashader==0.19.1", "Plots"),
    "xrspatial": Package("xarray-spatial==0.10.20", "Terrain"),
    "tslearn": Package("tslearn==0.11.0", "Time warping"),
    "pymatting": Package("pymatting==1.1.16", "Images"),
    "mapclassify": Package("mapclassify==2.11.0", "Maps"),
    "pyod": Package("pyod==3.6.10", "Outliers"),
    "sparse": Package("sparse==0.19.3", "Sparse arrays"),
    "pylops": Package("pylops==2.9.0", "Seismology"),
    "antropy": Package("antropy==0.2.3", "EEG signals", antropy, antropy_examples, ("stochastic==0.6.0",)),
    "resampy": Package("resampy==0.4.3", "Resampling", resampy),
    "librosa": Package("librosa==0.11.0", "Music", librosa),
    "numbagg": Package(
        "numbagg==0.10.0",
        "Moving windows",
        numbagg,
        numbagg_tests,
        ("bottleneck==1.6.1",),
        generates_code=True,
    ),
    "numpy_groupies": Package("numpy-groupies==0.17.2", "Grouped data", numpy_groupies, generates_code=True),
    "stumpy": Package("stumpy==1.14.1", "Time series", stumpy),
    "pynndescent": Package("pynndescent==0.8.2", "Nearest neighbours", pynndescent),
    "umap": Package("umap-learn==0.6.1", "Embeddings"),
    "quantecon": Package("quantecon==0.11.4", "Economics", quantecon, quantecon_tests),
}
