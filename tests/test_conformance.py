"""The edge cases and the benchmark's kernels against CPython: here, on each other CPU, and on Windows."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from library.arrays.test_array_forms import sample_outcomes

import hussar
from support import conformance
from support.machines import QEMU_CPUS

ROOT = Path(__file__).parents[1]
KERNELS = conformance.kernel_cases()
FOREIGN_LEVELS = ["arm64:v8", "ppc64le:power8", "ppc64le:power9", "s390x:z13", "s390x:z14"]
VECTOR_REGISTERS = {
    "amd64": r"[yz]mm\d",
    "arm64": r"\b(v\d+\.|q\d)",
    "ppc64le": r"%v\d|%vs3[2-9]",
    "s390x": r"%v[12]\d",
}


def expected_numbers(case):
    return pytest.approx(
        conformance.kernel_numbers(case, False), rel=1e-5 if case.fastmath or case.group == "array" else 1e-13
    )


@pytest.mark.parametrize("name", conformance.edge_cases())
def test_edge_case(name):
    assert conformance.compiled_outcome(name) in conformance.allowed_outcomes(name)


@pytest.mark.parametrize("name", KERNELS)
def test_kernel(name):
    assert conformance.kernel_numbers(KERNELS[name], True) == expected_numbers(KERNELS[name])


@pytest.mark.parametrize("name", [name for name, case in KERNELS.items() if case.group == "vector"])
def test_vector_kernel_has_vector_instructions_on_every_target(name):
    case = KERNELS[name]
    compiled = hussar.jit(fastmath=case.fastmath)(case.function)
    compiled(*case.arguments(case.small))
    assert [
        cpu for cpu, mark in VECTOR_REGISTERS.items() if not re.search(mark, compiled.inspect_asm(target=cpu))
    ] == []


def foreign_python(level, *arguments):
    paths = os.pathsep.join(str(ROOT / folder) for folder in ("src", "tests"))
    environment = os.environ | {"PYTHONPATH": paths, "QEMU_CPU": QEMU_CPUS[level]}
    command = [ROOT / "tools/foreign-python", level.partition(":")[0], *arguments]
    result = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.mark.everywhere
@pytest.mark.parametrize("level", FOREIGN_LEVELS)
def test_foreign_cpu_is_detected(level):
    check = f"from hussar.targets import *; print(host_target().features == target_named({level!r}).features)"
    assert foreign_python(level, "-c", check) == "True\n"


@pytest.mark.everywhere
@pytest.mark.parametrize("level", FOREIGN_LEVELS)
def test_foreign_python(level):
    cpu = level.replace("power8", "power9")  # importing Debian 12's NumPy is an illegal instruction on qemu's POWER8
    edges, kernels = json.loads(foreign_python(cpu, "-m", "support.conformance", level))
    assert {name: got for name, got in edges.items() if got not in conformance.allowed_outcomes(name)} == {}
    assert kernels == {name: expected_numbers(case) for name, case in KERNELS.items()}
    assert len(edges) == len(conformance.edge_cases())


@pytest.mark.everywhere
@pytest.mark.parametrize("level", ["arm64:v8", "ppc64le:power9", "s390x:z14"])
def test_foreign_array_forms(level):
    script = "import json; from library.arrays.test_array_forms import *; print(json.dumps(sample_outcomes()))"
    expected = {
        text: [x if isinstance(x, str) else pytest.approx(x, 1e-4, 1e-4, nan_ok=True) for x in outcomes]
        for text, outcomes in sample_outcomes().items()
    }
    assert json.loads(foreign_python(level, "-c", script)) == expected


@pytest.mark.everywhere
@pytest.mark.parametrize("level", ["arm64:v8", "ppc64le:power9", "s390x:z14"])
def test_foreign_contraction(level):
    """Debian's NumPy fuses multiplications and additions on these CPUs."""
    foreign_python(level, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/library/numbers/test_contraction.py")


ON_WINDOWS = """
    test_conformance.py library/arrays/test_elements.py library/numbers/test_functions.py frontend/test_try.py
    library/random/test_random.py
    runtime/test_array_memory.py runtime/test_calls.py runtime/test_errors.py runtime/test_memory.py
    runtime/test_host_interpreter.py systems/test_systems.py runtime/test_threads.py"""


@pytest.mark.everywhere
def test_windows_python(tool):
    """The tests above and those that are closest to the system, against that Python and its NumPy."""
    tool("wine")
    files = [f"tests/{name}" for name in ON_WINDOWS.split()]
    command = [ROOT / "tools/windows-python", "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", *files]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PYTHONPATH"] = str(ROOT / "src")
    result = subprocess.run(command, env=environment, cwd=ROOT, input="", capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-3000:]
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) > len(conformance.edge_cases()) + len(KERNELS)
