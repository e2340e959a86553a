"""Tells Linux's `perf` what the code in memory is called, as tools/perf/Documentation/jit-interface.txt has it."""

from __future__ import annotations

import os
import warnings

from hussar.codegen.code import Code

_lines: list[str] = []
_kept: list[object] = []  # the format cannot say that an address was used again


def name_for_perf(code: Code, start: int, pages: object) -> None:
    functions = sorted(code.functions, key=code.functions.__getitem__)
    ends = [*map(code.functions.__getitem__, functions[1:]), len(code.image)]
    lines = [
        f"{start + code.functions[name]:x} {end - code.functions[name]:x} hussar::{' '.join(name.split())}\n"
        for name, end in zip(functions, ends, strict=False)
    ]
    _kept.append(pages)
    _lines.extend(lines)
    _append(lines)


def _append(lines: list[str]) -> None:
    """Append lines to the map. Python's own `-X perf` may write there too."""
    path = f"/tmp/perf-{os.getpid()}.map"
    try:
        with open(path, "ab", opener=lambda path, flags: os.open(path, flags | os.O_NOFOLLOW, 0o600)) as file:
            file.write("".join(lines).encode(errors="replace"))
    except OSError as error:
        warnings.warn(f"cannot write {path}: {error.strerror}", RuntimeWarning, stacklevel=1)


os.register_at_fork(after_in_child=lambda: _append(_lines))
