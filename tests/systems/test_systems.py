"""What can be tried here of other systems, and the checks at start. `test_conformance.py` has a real Windows Python."""

import ctypes
import subprocess
import sys
from types import SimpleNamespace

import pytest

from hussar import systems
from hussar.driver import assumptions
from hussar.systems import UnsupportedTarget, host_system
from hussar.targets import host_target, target_named

check_assumptions = assumptions.check_assumptions.__wrapped__


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("platform", "freebsd14", "64-bit cpython on freebsd14"),
        ("maxsize", 2**31 - 1, "32-bit cpython"),
        ("implementation", SimpleNamespace(name="pypy"), "64-bit pypy"),
    ],
)
def test_an_unknown_system_is_refused(monkeypatch, name, value, shown):
    monkeypatch.setattr(systems, "sys", SimpleNamespace(**vars(sys) | {name: value}))
    with pytest.raises(UnsupportedTarget, match=f"64-bit CPython on Linux, macOS and Windows; this is {shown}"):
        host_system.__wrapped__()


def test_a_cpu_is_refused_on_a_system_that_it_has_no_convention_for():
    with pytest.raises(UnsupportedTarget, match="arm64 on linux, macos, and not on windows"):
        target_named("arm64-windows")


def test_a_wrong_convention_is_noticed_at_start(monkeypatch):
    check_assumptions()
    target = host_target()
    general, *others = target.convention.arguments
    swapped = target.convention._replace(arguments=((general[1], general[0], *general[2:]), *others))
    monkeypatch.setattr(assumptions, "host_target", lambda: target._replace(convention=swapped))
    with pytest.raises(UnsupportedTarget, match=r"assumes that arguments arrive where .* puts them$"):
        check_assumptions()


def test_wrong_stack_bounds_are_noticed_at_start(monkeypatch):
    stack = host_system().stack()
    upside_down = host_system()._replace(stack=lambda: range(stack.stop, stack.stop + len(stack)))
    monkeypatch.setattr(assumptions, "host_system", lambda: upside_down)
    with pytest.raises(UnsupportedTarget, match="assumes that a thread's stack is where the system says"):
        check_assumptions()


@pytest.mark.linux
def test_a_main_stack_that_is_partly_mapped_reaches_as_far_as_its_limit():
    """musl reports only the mapped part. With glibc, its own answer is the one to agree with."""
    script = """if True:
        import resource
        from hussar.systems import linux
        resource.setrlimit(resource.RLIMIT_STACK, (4 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
        whole, of_a_thread = linux.thread_stack(), range(1 << 20, 2 << 20)
        assert (3 << 20) < len(whole) <= (4 << 20)
        assert linux._fully_grown(whole[-4096:]) == whole
        assert linux._fully_grown(of_a_thread) == of_a_thread
    """
    subprocess.run([sys.executable, "-c", script], check=True)


# The functions of libSystem, as Apple describes them. Linux ignores the bit that is MAP_JIT.
LIBSYSTEM = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>
char calls[1 << 16];
static void note(const char *call) { if (strlen(calls) < 1000) strcat(calls, call); }
int pthread_jit_write_protect_supported_np(void) { return SWITCH; }
void pthread_jit_write_protect_np(int enabled) { note(enabled ? "execute " : "write "); }
void sys_icache_invalidate(char *start, size_t n) { note("flush "); __builtin___clear_cache(start, start + n); }
static size_t measure(pthread_t thread, char **lowest) {
    pthread_attr_t attributes;
    size_t size;
    pthread_getattr_np(thread, &attributes);
    pthread_attr_getstack(&attributes, (void **)lowest, &size);
    return size;
}
size_t pthread_get_stacksize_np(pthread_t thread) { char *lowest; return measure(thread, &lowest); }
void *pthread_get_stackaddr_np(pthread_t thread) { char *low; size_t size = measure(thread, &low); return low + size; }
"""
AS_MACOS = """
import ctypes, mmap, sys
import numpy as np
import hussar
from hussar import systems

library, real = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL), mmap.mmap
systems._BY_PLATFORM["linux"] = "macos"

def hardened(file, size, flags, protection):
    if flags & 0x800:
        raise PermissionError
    return real(file, size, flags, protection)

if sys.argv[2] == "True":
    mmap.mmap = hardened

@hussar.jit
def depth(n):
    return 1 + depth(n - 1) if n else 0

sys.setrecursionlimit(2**31 - 1)
try:
    depth(-1)
except RecursionError:
    print(depth(5), hussar.jit(lambda x: (np.ones(3) * x**2).sum())(1.5), "hussar.driver.assumptions" in sys.modules)
print((ctypes.c_char * 1000).in_dll(library, "calls").value.decode())
"""


@pytest.mark.linux
@pytest.mark.parametrize(
    ("switch", "hardened", "calls"), [(1, False, "write execute flush "), (0, False, "flush "), (1, True, "flush ")]
)
def test_macos_module_on_a_stand_in_for_libsystem(tool, tmp_path, switch, hardened, calls):
    library, script = tmp_path / "system.so", tmp_path / "script.py"
    gcc = [tool("gcc"), f"-DSWITCH={switch}", "-shared", "-fPIC", "-x", "c", "-", "-o", library]
    subprocess.run(gcc, input=LIBSYSTEM, text=True, check=True)
    script.write_text(AS_MACOS)
    results, made = subprocess.check_output([sys.executable, script, library, str(hardened)], text=True).splitlines()
    assert results == "5 6.75 True"
    assert made.startswith(calls * 4)


def test_every_function_of_the_c_library_that_compiled_code_may_name_is_there():
    names = """acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor fma fmax fmin
        fmod hypot ldexp lgamma log log10 log1p log2 nearbyint nextafter pow remainder sin sinh tan tanh tgamma trunc"""
    assert [name + end for name in names.split() for end in ("", "f") if not host_system().symbol(name + end)] == []
    scale = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float, ctypes.c_int)(host_system().symbol("ldexpf"))
    assert scale(1.5, 3) == 12
