"""Print the page of supported functions, which is docs/functions.md."""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> int:
    from hussar.library.catalogue import page

    print(page(), end="")
    return 0
