"""Text for a terminal. Users' words are printed as they are, with control characters spelled out."""

import os
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    import pandas as pd

# Escape sequences, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[-−\d.,%]*")
_QUIET_SECONDS = 0.5
_LOG_EVERY_SECONDS = 10.0


def literal(text: object) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def note(*texts: str, about: str = "") -> None:
    """Say each text on standard error, which keeps standard output for the result. `about` names a file."""
    try:
        for text in texts:
            print(literal(f"{about}: {text}" if about else text), file=sys.stderr)
    except OSError:  # The result is still wanted when nobody reads the notes.
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send the rest of a broken stream nowhere, or Python would fail on it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_paragraphs(*paragraphs: str, end: str = "\n\n") -> None:
    for paragraph in filter(None, paragraphs):
        print(textwrap.fill(literal(paragraph), min(shutil.get_terminal_size().columns, 110)), end=end)


def print_table(frame: "pd.DataFrame") -> None:
    """Print aligned columns, never cut or wrapped. Columns of numbers are aligned to the right."""
    columns = []
    for name, values in frame.items():
        cells = [literal(name), *map(literal, values.tolist())]
        width = max(map(_width, cells))
        cells.insert(1, "─" * width)
        right = all(_NUMBER.fullmatch(cell) for cell in cells[2:])
        pads = [" " * (width - _width(cell)) for cell in cells]
        columns.append([pad + cell if right else cell + pad for pad, cell in zip(pads, cells, strict=True)])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float], None]]:
    """Show progress and the time left on standard error: a bar on a terminal, and else a line now and then."""
    from coat_core.parallel import Countdown

    on_terminal, started, countdown = sys.stderr.isatty(), time.monotonic(), Countdown()
    due = started + (_QUIET_SECONDS if on_terminal else _LOG_EVERY_SECONDS)

    def show(share: float) -> None:
        nonlocal due
        time_left = countdown.words(share)
        if (now := time.monotonic()) < due:
            return
        due = now + (0.1 if on_terminal else max(_LOG_EVERY_SECONDS, (now - started) / 10))
        status = f"{share:4.0%}, {time_left}"
        if on_terminal:
            print(f"\r\x1b[K{doing} {'█' * round(24 * share):░<24} {status}", end="", file=sys.stderr, flush=True)
        else:
            note(f"{doing}: {status}")

    try:
        yield show
    finally:
        if on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
