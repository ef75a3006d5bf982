"""The `coat` command. `parser` has the flags of each subcommand, and the module of its name runs it."""

import errno
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from coat_core.cli.parser import build_parser
from coat_core.cli.terminal import discard, note
from coat_core.errors import InputError

_REFUSED, _INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed. `print` would put the notes among the results.
            setattr(sys, name, io.StringIO())
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would otherwise fail on Γ, or on a user's label.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = build_parser().parse_args(argv)
    try:
        _import_command(args.command, own_process=argv is None).run(args)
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


def _import_command(name: str, own_process: bool) -> ModuleType:
    """The libraries' objects live until the process ends. Sparing them every garbage collection saves about 0.3 s."""
    if not own_process:
        return import_module(f"{__name__}.{name}")
    gc.disable()
    command = import_module(f"{__name__}.{name}")
    gc.freeze()
    gc.enable()
    return command
