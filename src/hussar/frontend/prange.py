"""The marker of a parallel loop."""

from __future__ import annotations


class prange:  # noqa: N801
    """A range whose iterations may run on several threads, in a function that is compiled with `parallel=True`."""

    def __new__(cls, *bounds: int) -> range:  # type: ignore[misc]
        return range(*bounds)
