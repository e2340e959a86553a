"""Compile a file of IR text, and run its `main` in this process. The exit status is the program's."""

from __future__ import annotations

import argparse
import ctypes
import os
import signal
from pathlib import Path

from hussar.backend.modules import require_main
from hussar.cli.hir import opened
from hussar.link.symbols import process_symbol

_MAIN = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
_EXIT = ctypes.CFUNCTYPE(None, ctypes.c_int)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.hir")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, metavar="...", help="the program's own arguments")


def run(options: argparse.Namespace) -> int:
    with opened(options.file) as module:
        require_main(module._unit())
        loaded = module.load()
    words = [os.fsencode(word) for word in (options.file, *options.arguments)]
    buffers = list(map(ctypes.create_string_buffer, words))
    argv = (ctypes.c_void_p * (len(words) + 1))(*map(ctypes.addressof, buffers))
    for name in ("SIGINT", "SIGPIPE"):  # Python's handlers would let the program run on
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    status: int = _MAIN(loaded.address("main"))(len(words), argv)
    _EXIT(process_symbol("exit"))(status)  # while the code that the program gave to `atexit` is still there
    return status
