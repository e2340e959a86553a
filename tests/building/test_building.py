"""`hussar build` of extension modules, and what it refuses."""

import importlib.util
import os
import re
import shutil
import sys
import zipfile
from types import SimpleNamespace

import pytest

from hussar.building.contents import Contents
from hussar.building.extension import extension_module
from hussar.cli import main
from hussar.errors import CompileError
from hussar.targets import host_cpu
from support.building import (
    HERE,
    NEEDS_GIL,
    PYTHONS,
    ROOT,
    TOTAL,
    WITHOUT_HUSSAR,
    build,
    built,
    by_the_jit,
    check_kernels,
    exercised,
    output_of,
    write_kernels,
)
from support.elf_files import check_sound

pytestmark = [pytest.mark.linux, NEEDS_GIL]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    assert built(HERE / "samples.py", cwd=folder) == "[1/1] samples.abi3.so: 14 functions\n"
    return folder


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """Two modules built in place, in a package that imports one. The other has a name that is not ASCII."""
    folder = tmp_path_factory.mktemp("package") / "pkg"
    folder.mkdir()
    (folder / "__init__.py").write_text("from .first import total")
    (folder / "first.py").write_text(TOTAL)
    (folder / "factor.txt").write_text("2")
    (folder / "größe.py").write_bytes(
        b"\xef\xbb\xbfimport hussar\r\nfrom .first import total as _total\r\n"
        b"FACTOR = int(open('factor.txt').read())\r\n"
        b"@hussar.jit('(float64[::1],)')\r\ndef scaled(a):\r\n\treturn _total(a, FACTOR)\r\n"
    )
    progress = built("first.py", "größe.py", cwd=folder)
    assert sorted(re.findall(r"^\[[12]/2\] (.*)", progress, re.MULTILINE)) == [
        "first.abi3.so: 1 function",
        "größe.abi3.so: 2 functions",
    ]
    return folder


def test_it_does_what_the_jit_does(samples, tool):
    check_sound(tool, samples / "samples.abi3.so")
    for python in PYTHONS:
        assert exercised(samples, "samples", python) == by_the_jit("samples")


@pytest.mark.everywhere
@pytest.mark.parametrize("fuses", [False, True])
def test_products_are_fused_as_the_importing_numpy_fuses_them(tmp_path, fuses):
    (tmp_path / "product.py").write_text(
        'import hussar\n@hussar.jit("(complex128[::1], complex128[::1])")\ndef times(x, y):\n return x * y'
    )
    built("product.py", cwd=tmp_path)
    script = f"""if True:
        import numpy as np
        np.multiply, real = lambda x, y: np.full(8, {fuses} + 0j), np.multiply  # the probe's answer
        import product
        np.multiply = real
        print(product.times(np.full(9, 1 + 2**-30 + 1j), np.full(9, 1 - 2**-30 + 1j)).real.all())
    """
    assert output_of(sys.executable, "-c", script, paths=[tmp_path]) == f"{fuses}\n"


@pytest.mark.everywhere
def test_a_package_imports_it_and_does_so_again(package):
    script = """if True:
        import sys, numpy as np
        sys.modules["hussar"] = None
        import pkg.größe
        del sys.modules["pkg.größe"]
        import pkg.größe
        print(pkg.größe.scaled(np.ones(3)), pkg.total(np.ones(2), 5), pkg.total.__module__)
    """
    assert output_of(sys.executable, "-c", script, paths=[package.parent]) == "6.0 10.0 pkg.first\n"


@pytest.mark.everywhere
def test_only_what_is_outdated_is_built_and_a_failure_leaves_the_old_file(package, tmp_path):
    folder = shutil.copytree(package, tmp_path / "pkg")
    assert built("first.py", "größe.py", cwd=folder).count("up to date") == 2
    (folder / "factor.txt").write_text("two")
    done = build("first.py", "größe.py", cwd=folder)
    assert (done.returncode, done.stdout) == (1, "[1/2] first.abi3.so: up to date\n")
    assert re.fullmatch(r'\[2/2\] größe.py failed:\n  File ".*", line 3, .*\n(    .*\n)+ValueError: .*\n', done.stderr)
    assert sorted(os.listdir(folder)) == sorted(os.listdir(package))
    assert (folder / "größe.abi3.so").read_bytes() == (package / "größe.abi3.so").read_bytes()


@pytest.mark.everywhere
def test_a_damaged_module_is_built_again_with_the_same_bytes_in_another_folder(package, tmp_path):
    folder = shutil.copytree(package, tmp_path / "pkg")
    whole = (folder / "größe.abi3.so").read_bytes()
    (folder / "größe.abi3.so").write_bytes(bytes(8) + whole[8:])
    assert "2 functions" in built("größe.py", cwd=folder)
    assert (folder / "größe.abi3.so").read_bytes() == whole


@pytest.mark.everywhere
def test_a_file_that_changes_during_the_build_fails_it(tmp_path):
    (tmp_path / "restless.py").write_text(f"{TOTAL}import os; os.utime(__file__, (0, 0))")
    assert "restless.py changed during the build" in build("restless.py", cwd=tmp_path).stderr
    assert os.listdir(tmp_path) == ["restless.py"]


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("@hussar.jit\ndef f(): pass", "no function has a signature"),
        (
            "class E(Exception):\n def __str__(self): return hussar.__file__\n@hussar.jit('()')\ndef f(): raise E",
            "cannot hold E: __str__ uses hussar.__file__.*line 4, in f",
        ),
        (
            "A = np.zeros(2)\nB = A[1:]\n@hussar.jit('()')\ndef f(): A[1] = 1; return B[0]",
            "two global arrays share writable memory",
        ),
        ("g = hussar.jit(lambda: 1)\n@hussar.jit('()')\ndef f(): return g", "cannot hand .* a compiled function"),
        ("@hussar.jit('()')\ndef f(): yield 1", "cannot hand a generator"),
        (
            "class P: pass\ng = hussar.jit(lambda: P().x, strict=False)\n@hussar.jit('()')\ndef f(): return g()",
            r"P\(\) is not supported.*line 3",
        ),
        ("@hussar.cfunc('f8()')\ndef f(): return 1.0", "f is a cfunc"),
        ("_g = hussar.cfunc('f8()')(lambda: 1.0)\n@hussar.jit('()')\ndef f(): return _g()", "cannot hold a ctypes"),
    ],
)
def test_what_cannot_be_built_is_refused(source, problem, tmp_path):
    (tmp_path / "refused.py").write_text(f"import hussar, numpy as np\n{source}\n")
    spec = importlib.util.spec_from_file_location("refused", tmp_path / "refused.py")
    with pytest.raises(CompileError, match=re.compile(problem, re.DOTALL)):
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        extension_module(Contents(module), "arm64")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.py"], 1, "absent.py: No such file or directory"),
        (["a-b.py"], 2, "'a-b' cannot be the name of an extension module"),
        (["a.py", "inner/a.py"], 2, "would both become a.abi3.so"),
        (["inner"], 2, "this is not a file of Python source"),
        (["a.py", "-o", "inner"], 1, "inner/a.abi3.so: Is a directory"),
        (["a.py", "--portable", "-o", "inner"], 1, "inner/a exists, and is no module that Hussar built"),
        (["a.hir", "--portable"], 2, "--portable is for files of Python source"),
        (["a.py", "-j0"], 2, "--jobs must be at least 1"),
    ],
)
def test_bad_arguments(arguments, status, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inner/a.abi3.so").mkdir(parents=True)
    (tmp_path / "inner/a").mkdir()
    for name in ("inner/a/__init__.py", "a.py", "a-b.py", "inner/a.py"):
        (tmp_path / name).touch()
    assert main(["build", *arguments]) == status
    assert message in capsys.readouterr().err


def test_macos_gets_no_elf_file_beside_the_source(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hussar.cli.build.sys", SimpleNamespace(platform="darwin"))
    (tmp_path / "a.py").touch()
    assert main(["build", "a.py", "--target", "arm64"]) == 2
    assert "would be for Linux, and hide a.py" in capsys.readouterr().err


@pytest.mark.everywhere
def test_gdb_steps_by_python_lines(package, tool):
    steps = ["set breakpoint pending on", "break first.py:7", "run", "backtrace", "disassemble", "delete"]
    steps += ["next"] * 12
    command = [tool("gdb"), "--batch", "--nx", f"--directory={package}", *(f"--eval-command={each}" for each in steps)]
    script = "import numpy as np, pkg; print('total', pkg.total(np.ones(3), 2.0))"
    session = output_of(*command, "-ex=continue", "--args", sys.executable, "-c", script, paths=[package.parent])
    assert re.search(r"total \(\) at first.py:7\n7\s+a\[i\] \*= by\n", session)
    assert re.search(r"#1 .* total.python_entry .*Py_(BytesMain|RunMain)", session, re.DOTALL)
    assert re.search("7.*6.*7.*8.*9", "".join(re.findall(r"^(\d+)\t", session, re.MULTILINE)))
    assert "total 6.0" in session
    assert ("%ymm" in session) == ("v3" in host_cpu()[1])


@pytest.mark.everywhere
@pytest.mark.skipif(host_cpu()[0] != "amd64", reason="it emulates this Python")
def test_a_cpu_without_avx2_gets_the_baseline(package, tool):
    script = "import numpy as np, pkg; print(pkg.total(np.ones(99), 2.0))"
    emulator = [tool("qemu-x86_64"), "-cpu", "SandyBridge"]
    assert output_of(*emulator, sys.executable, "-c", script, paths=[package.parent]) == "198.0\n"


@pytest.mark.everywhere
@pytest.mark.parametrize("cpu", ["amd64", "arm64", "ppc64le", "s390x"])
def test_kernels_in_each_target_s_python(cpu, tool, tmp_path):
    write_kernels(tmp_path)
    built("built_kernels.py", "--target", cpu, "-o", "out", cwd=tmp_path)
    check_sound(tool, tmp_path / "out/built_kernels.abi3.so")
    check_kernels(tmp_path / "out", *[sys.executable] if cpu == host_cpu()[0] else [ROOT / "tools/foreign-python", cpu])


@pytest.mark.everywhere
def test_it_does_the_same_with_the_other_byte_order_and_numpy_1(tmp_path):
    built(HERE / "samples.py", "--target", "s390x", cwd=tmp_path)
    assert exercised(tmp_path, "samples", ROOT / "tools/foreign-python", "s390x") == by_the_jit("samples")


@pytest.mark.everywhere
def test_classes_and_ufuncs_do_what_their_source_does(tmp_path):
    built(HERE / "shapes.py", cwd=tmp_path)
    for python in PYTHONS:
        assert exercised(tmp_path, "shapes", python) == by_the_jit("shapes")


@pytest.mark.everywhere
def test_a_wheel_passes_the_audits_and_runs_once_repaired(package, tool, tmp_path, monkeypatch):
    machine = os.uname().machine
    wheel = tmp_path / f"pkg-1-cp311-abi3-linux_{machine}.whl"
    files = {
        "first.abi3.so": (package / "first.abi3.so").read_bytes(),
        "pkg-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: pkg\nVersion: 1\n",
        "pkg-1.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: cp311-abi3-linux_{machine}\n",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.writestr("pkg-1.dist-info/RECORD", "".join(f"{name},,\n" for name in files))
    monkeypatch.setenv("PATH", os.path.dirname(tool("patchelf")), prepend=os.pathsep)
    assert "manylinux" in output_of(tool("auditwheel"), "show", wheel, paths=[])
    output_of(tool("auditwheel"), "repair", "--wheel-dir", tmp_path / "repaired", wheel, paths=[])
    (repaired,) = (tmp_path / "repaired").glob("*manylinux*.whl")
    output_of(tool("abi3audit"), "--strict", "--assume-minimum-abi3", "3.11", repaired, paths=[])
    shutil.unpack_archive(repaired, tmp_path / "site", "zip")
    script = f"{WITHOUT_HUSSAR}import numpy as np, first; print(first.total(np.ones(3), 2.0))"
    assert output_of(sys.executable, "-c", script, paths=[tmp_path / "site"]) == "6.0\n"
