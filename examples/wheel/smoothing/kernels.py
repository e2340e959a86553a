import numpy as np

import hussar


@hussar.jit("(float64[:], float64)")
def smooth(x, alpha=0.5):
    """The exponential moving average."""
    out, level = np.empty(len(x)), x[0]
    for i in range(len(x)):
        level += alpha * (x[i] - level)
        out[i] = level
    return out
