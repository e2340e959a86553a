"""Prints what each kernel of a built module gives, as `conformance.kernel_numbers` does. It imports no Hussar."""

import json
import sys

import built_kernels
import numpy as np
from kernels import CASES

numbers = {}
for case in CASES:
    if function := getattr(built_kernels, case.function.__name__, None):
        result = function(*(args := case.arguments(case.small)))
        parts = [*(result if isinstance(result, tuple) else () if result is None else [result]), *args]
        numbers[function.__name__] = np.concatenate([np.asarray(part, np.float64).ravel() for part in parts]).tolist()
assert "hussar" not in sys.modules
print(json.dumps(numbers))
