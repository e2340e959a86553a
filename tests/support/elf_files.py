"""What readelf makes of an ELF file."""

import re
import subprocess


def readelf(tool, path, *options):
    command = [tool("readelf"), "--wide", *options, path]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=True)
    # An object's sections may be empty, as gcc's are.
    assert [line for line in done.stderr.splitlines() if "has a size of zero" not in line] == []
    return done.stdout


def check_sound(tool, path):
    """Returns all that readelf says."""
    report = readelf(tool, path, "--all", "--enable-checks", "--debug-dump=info,rawline,decodedline,frames")
    assert not re.search("<corrupt|<unknown|unrecognized|TEXTREL", report)
    segments = re.findall(r"^  (LOAD|GNU_\w+) +(\S+) (\S+) \S+ \S+ (\S+) (...) (\S+)$", report, re.MULTILINE)
    if not segments:
        assert re.search(r"\.note\.GNU-stack +PROGBITS( +0+| +\w+){4} +0 ", report)
        return report
    rights = {kind: flags for kind, _, _, _, flags, _ in segments}
    assert (rights["GNU_STACK"], rights["GNU_RELRO"], rights["GNU_EH_FRAME"]) == ("RW ", "R  ", "R  ")
    page, taken = 1 << 16, -1
    for kind, offset, address, size, flags, alignment in segments:
        if kind == "LOAD":
            assert flags != "RWE"
            assert (int(alignment, 16), int(offset, 16) % page) == (page, int(address, 16) % page)
            assert int(address, 16) // page > taken
            taken = (int(address, 16) + int(size, 16) - 1) // page
    return report
