"""The NumPy functions that typed calls may use. The compiler tries each on samples, so none has an outside effect."""

from __future__ import annotations

from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

NAMES = {
    "np": """
        all allclose amax amin angle any append apply_along_axis arange argmax argmin argpartition argsort argwhere
        around array array_equal array_equiv array_split asanyarray asarray asarray_chkfinite ascontiguousarray
        asfortranarray astype atleast_1d atleast_2d atleast_3d average bartlett bincount blackman block
        broadcast_arrays broadcast_shapes broadcast_to can_cast choose clip column_stack compress concat concatenate
        convolve copy copyto corrcoef correlate count_nonzero cov cross cumprod cumsum cumulative_prod cumulative_sum
        delete diag diag_indices diag_indices_from diagflat diagonal diff digitize dot dsplit dstack ediff1d einsum
        empty empty_like expand_dims extract eye fill_diagonal fix flatnonzero flip fliplr flipud full full_like
        frombuffer geomspace gradient hamming hanning histogram histogram2d histogram_bin_edges hsplit hstack i0
        identity imag
        in1d indices inner insert interp intersect1d isclose iscomplex iscomplexobj isfortran isin isneginf isposinf
        isreal isrealobj isscalar issubdtype ix_ kaiser kron lexsort linspace logspace matrix_transpose max
        may_share_memory mean median meshgrid min moveaxis nan_to_num nanargmax nanargmin nancumprod nancumsum nanmax
        nanmean nanmedian nanmin nanpercentile nanprod nanquantile nanstd nansum nanvar ndim nonzero ones ones_like
        outer packbits pad partition percentile permute_dims piecewise place poly polyadd polyder polydiv polyfit
        polyint polymul polysub polyval prod promote_types ptp put put_along_axis putmask quantile ravel
        ravel_multi_index real real_if_close repeat require reshape resize result_type roll rollaxis roots rot90 round
        row_stack searchsorted select setdiff1d setxor1d shape shares_memory sinc size sort sort_complex split squeeze
        stack std sum swapaxes take take_along_axis tensordot tile trace transpose trapezoid trapz tri tril
        tril_indices tril_indices_from trim_zeros triu triu_indices triu_indices_from union1d unique unique_all
        unique_counts unique_inverse unique_values unpackbits unravel_index unwrap vander var vdot vsplit vstack where
        zeros zeros_like""",
    "np.linalg": """
        cholesky cond cross det diagonal eig eigh eigvals eigvalsh inv lstsq matmul matrix_norm matrix_power
        matrix_rank matrix_transpose multi_dot norm outer pinv qr slogdet solve svd svdvals tensordot tensorinv
        tensorsolve trace vecdot vector_norm""",
    "np.fft": """
        fft fft2 fftfreq fftn fftshift hfft ifft ifft2 ifftn ifftshift ihfft irfft irfft2 irfftn rfft rfft2 rfftfreq
        rfftn""",
    "np.lib.stride_tricks": "sliding_window_view",
    "np.ndarray": """
        all any argmax argmin argpartition argsort astype byteswap choose clip compress conj conjugate copy cumprod
        cumsum diagonal dot fill flatten item max mean min nonzero partition prod put ravel repeat reshape round
        searchsorted sort squeeze std sum swapaxes take tobytes trace transpose var view""",
}
UFUNC_METHODS = ("accumulate", "at", "outer", "reduce", "reduceat")


@cache
def typed_functions() -> dict[str, Any]:
    """Return, by name, the functions that the installed NumPy has.

    They also back up native handlers that do not apply.
    """
    found = {f"np.{name}": value for name, value in vars(np).items() if isinstance(value, np.ufunc)}
    for prefix, names in NAMES.items():
        members = vars(np if prefix == "np" else attrgetter(prefix.removeprefix("np."))(np))
        found |= {f"{prefix}.{name}": members[name] for name in names.split() if name in members}
    return found


@cache
def _known() -> frozenset[object]:
    return frozenset(typed_functions().values())


def is_typed(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return owner in _known() and function.__name__ in UFUNC_METHODS
    # Another package's ufunc, such as SciPy's, has result types that follow from those of its operands too.
    is_numeric_ufunc = isinstance(function, np.ufunc) and not any("O" in loop for loop in function.types)
    return is_numeric_ufunc or function in _known()
