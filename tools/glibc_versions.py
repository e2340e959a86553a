"""Writes each target's table of the glibc symbols that need a version. It needs readelf and the cross C libraries.

    python tools/glibc_versions.py

A reference without a version binds to a library's first version, where that has the symbol. glibc keeps old behaviour
there for old programs, such as a `realpath` that cannot allocate. So a symbol is listed if a later version of it is
other code. Versions after `NEWEST` are left out, so that a file still runs on the systems that have no later glibc.
"""

import re
import subprocess
import textwrap
from collections import defaultdict
from pathlib import Path

NEWEST = (2, 28)
TARGETS = Path(__file__).parents[1] / "src/hussar/targets"
FOLDERS = {
    "amd64": "/usr/lib/x86_64-linux-gnu",
    "arm64": "/usr/aarch64-linux-gnu/lib",
    "ppc64le": "/usr/powerpc64le-linux-gnu/lib",
    "s390x": "/usr/s390x-linux-gnu/lib",
}
DEFINITION = re.compile(r"^ *\d+: (\w+) .* (?:\d+|ABS) (\S+?)@@?GLIBC_([\d.]+)$", re.MULTILINE)


def later_versions(library):
    """The names of the symbols to list, by version."""
    report = subprocess.check_output(["readelf", "--wide", "--dyn-syms", library], text=True)
    addresses = defaultdict(dict)
    for address, name, version in DEFINITION.findall(report):
        addresses[name][tuple(map(int, version.split(".")))] = address
    first = min(map(min, addresses.values()))
    names = defaultdict(list)
    for name, by_version in sorted(addresses.items()):
        if first in by_version:
            newest = max(version for version in by_version if version <= NEWEST)
            if by_version[newest] != by_version[first]:
                names[newest].append(name)
    return dict(sorted(names.items()))


def table(cpu):
    lines = ['"""The glibc symbols whose first version is obsolete. Written by tools/glibc_versions.py."""', ""]
    lines.append("VERSIONS = {")
    for library in ("libc.so.6", "libm.so.6"):
        for version, names in later_versions(Path(FOLDERS[cpu], library)).items():
            lines.append(f'    ("{library}", "GLIBC_{".".join(map(str, version))}"): """')
            lines += textwrap.wrap(" ".join(names), 120, initial_indent=" " * 8, subsequent_indent=" " * 8)
            lines.append('    """,')
    return "\n".join([*lines, "}", ""])


if __name__ == "__main__":
    for cpu in FOLDERS:
        (TARGETS / cpu / "glibc.py").write_text(table(cpu))
