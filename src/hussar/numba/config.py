"""Numba's settings. Only `DISABLE_JIT` and `NUMBA_NUM_THREADS` are read. The others are there for libraries to set."""

import os

DISABLE_JIT = int(os.environ.get("NUMBA_DISABLE_JIT") or 0)
NUMBA_DEFAULT_NUM_THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
NUMBA_NUM_THREADS = int(os.environ.get("NUMBA_NUM_THREADS") or NUMBA_DEFAULT_NUM_THREADS)

THREADING_LAYER = "default"
THREADING_LAYER_PRIORITY = ["tbb", "omp", "workqueue"]
CACHE_DIR = ""
BOUNDSCHECK = CPU_FEATURES = None
CPU_NAME = "generic"  # so that libraries choose their code without intrinsics
DEBUG = ENABLE_CUDASIM = IS_32BITS = IS_WIN32 = USING_SVML = 0
DISABLE_CUDA = 1
MACHINE_BITS = 64
