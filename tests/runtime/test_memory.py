"""The life and the permissions of code pages."""

import ctypes
import gc
import mmap
import sys
from pathlib import Path

import pytest

import hussar
from hussar.codegen.assemble import assemble
from hussar.codegen.code import Relocation
from hussar.link.memory import LoadedCode
from hussar.link.symbols import LinkError
from hussar.targets import host_target

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="it has no /proc")


def permissions(address):
    if sys.platform == "win32":
        region = (ctypes.c_uint32 * 12)()  # a MEMORY_BASIC_INFORMATION
        assert ctypes.windll.kernel32.VirtualQuery(ctypes.c_void_p(address), region, ctypes.c_size_t(48))
        return "r-xp" if region[9] == 0x20 else hex(region[9])
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, letters = line.split()[:2]
        start, end = (int(bound, 16) for bound in span.split("-"))
        if start <= address < end:
            return letters
    return "unmapped"


def two_pages(symbol):
    image, relocations = b"\xab" * (mmap.PAGESIZE + 8), [Relocation(mmap.PAGESIZE, symbol)]
    return assemble({}, host_target())._replace(image=image, functions={"f": 64}, relocations=relocations)


def test_code_is_copied_relocated_and_protected():
    loaded = LoadedCode(two_pages("cos"))
    address = loaded.addresses["f"]
    word = address - 64 + mmap.PAGESIZE
    assert ctypes.string_at(address, 2) == b"\xab\xab"
    cosine = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(ctypes.c_void_p.from_address(word).value)
    assert cosine(0.0) == 1.0
    assert permissions(address) == permissions(word) == "r-xp"


def test_unknown_symbol():
    with pytest.raises(LinkError, match="no_such_function"):
        LoadedCode(two_pages("no_such_function"))


def test_pages_go_with_their_function():
    def make():
        @hussar.jit
        def countdown(n):  # in a cycle through its own closure
            return countdown(n - 1) if n else 0

        return countdown

    def loaded():
        gc.collect()
        return {min(x.addresses.values()) for x in gc.get_objects() if type(x) is LoadedCode}

    make()(1)  # loads what all functions share
    before = loaded()
    f = make()
    assert f(3) == f(3.0) == 0
    own = loaded() - before
    assert [permissions(address) for address in own] == ["r-xp"] * 4
    del f
    gc.collect()
    assert "r-xp" not in map(permissions, own)
