"""Show or clear the code that functions with cache=True have stored.

HUSSAR_CACHE_DIR chooses the folder, and HUSSAR_CACHE_MB its size.
"""

from __future__ import annotations

import argparse
import os

from hussar.driver.cache.folder import Folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show")


def run(options: argparse.Namespace) -> int:
    folder = Folder()
    if options.action == "clear":
        folder.shrink(0)
    sizes = [size for _, size, _ in folder.files()]
    print(f"{folder.path}: {len(sizes)} files, {sum(sizes) / 2**20:.1f} of {folder.limit / 2**20:g} MB")
    if os.path.exists(folder.path) and not folder.is_private():
        print("It is not used, because another user owns it or can write to it.")
    return 0
