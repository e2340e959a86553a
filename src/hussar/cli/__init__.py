"""The `hussar` command.

A subcommand is a row of `_COMMANDS`, and a module of that name with `add_arguments(parser)` and `run(options)`, which
gives the exit status. Its docstring is its `--help`. Only the one that is asked for is imported.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from hussar import CompileError, __version__
from hussar.tuples import NamedTuple

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141  # the last two are what a shell gives for those signals


class CommandError(Exception):
    """Ends the command with its message, and no traceback. So do `CompileError` and `OSError`."""

    def __init__(self, message: object, status: int = FAILED) -> None:
        super().__init__(str(message))
        self.status = status


class _Command(NamedTuple):
    help: str
    examples: tuple[str, ...]


_COMMANDS = {
    "build": _Command(
        "write modules that need only NumPy, or programs from IR text",
        (
            "build kernels.py",
            "build kernels.py --portable -o dist",
            "build kernels.py filters.py --target arm64 -o dist/arm64",
            "build program.hir",
        ),
    ),
    "cache": _Command("show or clear the cache of compiled code", ("cache", "cache clear")),
    "check": _Command("describe this machine and test Hussar on it, for a bug report", ("check",)),
    "explain": _Command(
        "say what the compiler does to a function",
        ('explain kernels.py:axpy --args "2.0, np.ones(9), np.ones(9)"', "explain kernels.py:axpy --html axpy.html"),
    ),
    "functions": _Command("list the functions that compiled code can call", ("functions",)),
    "prove": _Command("prove rewrite and lowering rules", ("prove my.rules", "prove --target arm64 lower.rules")),
    "run": _Command("compile a file of IR text and run it", ("run program.hir", "run program.hir one two")),
    "stand-in": _Command(
        "put stand-ins for Numba and llvmlite into this environment, or remove them",
        ("stand-in install", "stand-in remove", "stand-in"),
    ),
}
_STATUSES = "exit status: 0 on success, 1 if the work failed, 2 if the command was misused"


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    os.environ.pop("HUSSAR_DISABLE", None)  # to compile is what a command is for
    try:
        try:
            options = _parse(sys.argv[1:] if arguments is None else arguments)
            return int(options.run(options))
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return PIPE_CLOSED
    except OSError as error:
        if not error.filename:
            _drop_output()
        return _report(f"{error.filename}: {error.strerror}" if error.filename else error, FAILED)
    except (CommandError, CompileError) as error:
        return _report(error, error.status if isinstance(error, CommandError) else FAILED)


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "hussar",
        description="A compiler for Python and NumPy functions.",
        epilog=f"{_examples([command.examples[0] for command in _COMMANDS.values()])}\n\n{_STATUSES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hussar {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in _COMMANDS.items():
        inner = commands.add_parser(
            name, help=command.help, epilog=_examples(command.examples), formatter_class=parser.formatter_class
        )
        if name in arguments[:1]:
            module = import_module(f"{__name__}.{name.replace('-', '_')}")
            inner.description = module.__doc__
            inner.set_defaults(run=module.run)
            module.add_arguments(inner)
    if not arguments:
        parser.exit(MISUSED, parser.format_help())
    return parser.parse_args(arguments)


def _examples(examples: Sequence[str]) -> str:
    return "examples:" + "".join(f"\n  hussar {example}" for example in examples)


def _report(message: object, status: int) -> int:
    print(f"hussar: {message}", file=sys.stderr)
    return status


def _drop_output() -> None:
    """Discard output that could not be written, or it would fail again when Python exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
