import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.linux
SCRIPT = """
import os, hussar

@hussar.jit
def größe(n):
    x = 1.0
    for i in range(n):
        x = 1.0 / (x + i)
    return x

größe(30_000_000)
if not (child := os.fork()):
    os._exit(0)
os.wait()
print(os.getpid(), child)
"""


@pytest.fixture
def run(tmp_path):
    """Gives the maps of the process and of its child."""
    maps = []

    def run(request, *before):
        (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
        environment = os.environ | {"HUSSAR_PERF_MAP": request}
        command = [*before, sys.executable, tmp_path / "script.py"]
        ids = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
        maps.extend(Path(f"/tmp/perf-{id}.map") for id in ids)
        return maps

    yield run
    for path in maps:
        path.unlink(missing_ok=True)


def test_the_map_has_the_format_of_perf_and_a_forked_child_gets_one(run):
    parent, child = (path.read_text(encoding="utf-8") for path in run("1"))
    assert parent == child
    rows = [re.fullmatch(r"([0-9a-f]+) ([0-9a-f]+) hussar::(.+)", line).groups() for line in parent.splitlines()]
    assert "größe.entry" in [name for _, _, name in rows]
    bounds = [end for start, size, _ in sorted(rows) for end in (int(start, 16), int(start, 16) + int(size, 16))]
    assert bounds == sorted(bounds)


@pytest.mark.everywhere
def test_there_is_no_map_unless_it_is_asked_for(run):
    assert [path.exists() for path in run("")] == [False, False]


@pytest.mark.everywhere
def test_perf_names_the_function(run, tool, tmp_path):
    record = [tool("perf"), "record", "--quiet", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", tmp_path / "data"]
    if subprocess.run([*record, "true"], check=False).returncode:
        pytest.skip("this system does not let perf take samples")
    run("1", *record)
    report = subprocess.run([tool("perf"), "script", "-i", tmp_path / "data"], capture_output=True, check=True)
    assert "hussar::größe".encode() in report.stdout
