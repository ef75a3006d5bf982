"""The `coat` command. Each subcommand imports the heavy libraries only when it runs, so help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from coat_core import __version__
from coat_core.cli.terminal import note
from coat_core.errors import InputError

_COMMANDS = ("app", "rank", "inspect", "predict", "learn", "report", "paper")
_REFUSED, _INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would otherwise fail on Γ, or on a user's label.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = _parser().parse_args(argv)
    try:
        args.run(args)
        sys.stdout.flush()
    except InputError as refusal:
        note(f"coat {args.command}: {refusal}")
        return _REFUSED
    except MemoryError:
        note(f"coat {args.command}: this machine ran out of memory. Use fewer rows or columns.")
        return _REFUSED
    except KeyboardInterrupt:
        note("Stopped.")
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has what it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coat",
        description="Which notion of 'similar' fits your data, how hard is it, and where does it break?",
        epilog="Start with `coat app`, or `coat rank FILE --target COLUMN`. `coat COMMAND --help` explains each.",
    )
    parser.add_argument("--version", action="version", version=f"coat {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        import_module(f"{__name__}.{name}").add_parser(commands)
    return parser
