"""Importing this turns on the checks under which tests and generators run. It must come before Hussar's library."""

import os
import tempfile

from hussar.codegen import assemble
from hussar.codegen.check_allocation import check_allocation
from hussar.ir.verify import verify
from hussar.opt import pipeline

os.environ["HUSSAR_STRICT"] = "1"  # so that no test of native code passes by running in CPython
os.environ.setdefault("HUSSAR_QUARANTINE", "1")  # so any use of freed memory faults
_CACHE = tempfile.TemporaryDirectory(prefix="hussar-", ignore_cleanup_errors=True)
os.environ["HUSSAR_CACHE_DIR"] = _CACHE.name  # so that this run compiles and checks the shared routines too

# Whatever any test compiles is verified after each pass, and has its registers checked.
assemble.OBSERVERS.append(check_allocation)
pipeline.OBSERVERS.append(lambda name, function: verify(function))
