"""The `coat` command. Each subcommand imports the heavy libraries only when it runs, so help is instant."""

import argparse
import errno
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from coat_core import __version__
from coat_core.cli.terminal import discard, note
from coat_core.errors import InputError

_COMMANDS = ("app", "advise", "rank", "inspect", "profile", "predict", "similar", "prune", "learn", "report", "paper")
_REFUSED, _INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed. `print` would put the notes among the results.
            setattr(sys, name, io.StringIO())
        stream = getattr(sys, name)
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
        discard(sys.stdout)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        note(f"coat {args.command}: the output is incomplete: {error.strerror}. Make room, or write it elsewhere.")
        discard(sys.stdout)
        return _REFUSED
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coat",
        description="Which notion of 'similar' fits your data, how hard is it, and where does it break?",
        epilog="Start with `coat app`, or `coat advise FILE --target COLUMN`. `coat COMMAND --help` explains each.",
    )
    parser.add_argument("--version", action="version", version=f"coat {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        import_module(f"{__name__}.{name}").add_parser(commands)
    return parser
