"""Text whose columns are lined up with spaces, so that a cell may hold spaces too, or be blank."""

from itertools import pairwise

import numpy as np

_MOST_TITLE_LINES = 10
_FEWEST_LINES = 3


def column_starts(lines: list[str]) -> tuple[int, ...]:
    """Where each column but the first starts, or nothing if the lines are not aligned.

    Columns are parted where every line has a space. pandas.read_fwf finds those places too, but cannot pass over
    titles, and splits 'Site A' and 'Site B' under one name.
    """
    lines = [line.rstrip() for line in lines]
    if any("\t" in line for line in lines) or not any("  " in line for line in lines):
        return ()
    width = max(map(len, lines))
    filled = np.array([np.frombuffer(line.ljust(width).encode("utf-32-le"), "<u4") != ord(" ") for line in lines])
    # Titles and remarks would fill the spaces, so a few lines may be left off at either end.
    tops = range(min(_MOST_TITLE_LINES, len(lines) - _FEWEST_LINES + 1))
    bottoms = range(len(lines), max(len(lines) - _MOST_TITLE_LINES, 3 * len(lines) // 4), -1)
    found = [_starts(filled[top:bottom]) for top in tops for bottom in bottoms if bottom - top >= _FEWEST_LINES]
    most = max(map(len, found), default=0)
    # Without its header a table may seem to have a column more, so the most lines that give nearly as many are taken.
    return next((starts for starts in found if len(starts) >= max(1, 0.75 * most)), ())


def _starts(filled: np.ndarray) -> tuple[int, ...]:
    used = np.asarray(filled.any(axis=0))
    starts = np.flatnonzero(used & ~np.append(False, used[:-1])).tolist()
    # What has nothing above it in the first line belongs to the column on its left.
    return tuple(start for start, end in pairwise([*starts[1:], len(used)]) if filled[0, start:end].any())


def split_aligned(line: str, starts: tuple[int, ...]) -> list[str] | None:
    """None if the line does not keep to the columns."""
    line = line.rstrip()
    cuts: list[int] = []
    for start in starts:
        # A number that is set flush right may be longer than any of those that were looked at.
        cut = line.rfind(" ", 0, start) + 1 if start < len(line) else start
        if cut <= (cuts[-1] if cuts else 0):
            return None
        cuts.append(cut)
    return [line[start:end].strip() for start, end in pairwise([0, *cuts, len(line)])]
