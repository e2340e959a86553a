"""The `hussar` command. Each subcommand is a module with `HELP`, `add_arguments(parser)` and `run(options)`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from hussar import __version__
from hussar.cli import functions, prove

_COMMANDS = {"functions": functions, "prove": prove}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="hussar", description="A compiler for Python and NumPy functions.")
    parser.add_argument("--version", action="version", version=f"hussar {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, command in _COMMANDS.items():
        command.add_arguments(commands.add_parser(name, help=command.HELP, description=command.__doc__))
    options = parser.parse_args(arguments)
    try:
        return int(_COMMANDS[options.command].run(options))
    except KeyboardInterrupt:
        return 130
