"""How a text file separates and quotes its cells, and how to split its lines."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import dropwhile

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.notes import hint

# With how readily each is believed. " " is any run of blanks; "  " is a run of two or more, as in aligned text.
_SEPARATORS = {",": 1.0, ";": 1.0, "\t": 1.01, "|": 0.99, " ": 0.85, "  ": 0.84, "::": 0.8, "||": 1.0, "^": 0.7}
_SEPARATORS |= {"~": 0.7, ":": 0.6, "\x1f": 1.0, "\x01": 1.0, "，": 0.9}
_VALUE = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+|\d{1,3}(?:[,. ]\d{3})+(?:[.,]\d+)?)(?:[eE][-+]?\d+)?")
_CELLS_JUDGED = 600


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    quote: str = '"'
    backslash: bool = False
    """Whether a quote inside a cell is written \\" and not doubled."""

    @property
    def is_plain(self) -> bool:
        """Whether CSV libraries can split it."""
        return len(self.separator) == 1 and self.separator != " " and not self.backslash


def sniff(lines: list[str], separator: str | None, quote: str | None) -> Dialect:
    """Choose the dialect that splits `lines` into rows of one width, with the cleanest cells."""
    lines = [line for line in lines if not line.startswith(("#", "//", "```"))] or lines
    text = "".join(lines)
    candidates = [separator] if separator else [mark for mark in _SEPARATORS if mark in text]
    dialects = [_with_quotes(mark, quote, text) for mark in candidates if separator or mark != quote]
    if separator:
        return dialects[0]
    scores = {dialect: _score(lines, dialect) * _SEPARATORS[dialect.separator] for dialect in dialects}
    if scores and max(scores.values()) >= 0.3 and not _is_one_column(lines):
        best = max(scores, key=scores.__getitem__)
        return replace(best, separator=" ") if best.separator == "\t" and _has_doubled_tabs(lines) else best
    unused = next((mark for mark in ",;\t" if mark not in text), "\x1f")
    return _with_quotes(unused, quote, text)


def _has_doubled_tabs(lines: list[str]) -> bool:
    """Tabs that line the cells up: the rows are even only if a run of tabs counts as one."""
    by_tab = {line.rstrip().count("\t") + 1 for line in lines}
    return len(by_tab) > 1 and {len(line.split()) for line in lines} == {min(by_tab)}


def _is_one_column(lines: list[str]) -> bool:
    """A name above numbers with decimal commas, or above phrases."""
    if not re.fullmatch(r"\s*\w+\s*", lines[0]):
        return False
    cells = [line.strip() for line in lines[1:]]
    return all(_VALUE.fullmatch(cell) or re.fullmatch(r"[^\d,;\t|]*", cell) for cell in cells)


def _with_quotes(separator: str, quote: str | None, text: str) -> Dialect:
    if quote is None:
        edge = r"[ \t]" if separator.strip(" ") == "" else re.escape(separator)
        double, single = (
            len(re.findall(rf"(?m)(?:^|{edge}) ?{mark}(?![-=+@])[^{mark}\n]*{mark} ?(?={edge}|$)", text))
            for mark in "\"'"
        )
        opened = len(re.findall(rf"(?m)(?:^|{edge}) ?'", text))
        quote = "'" if single > double and single > opened / 2 and separator != "'" else '"'
    dialect = Dialect(separator, quote)
    if quote and f"\\{quote}" in text:
        escaped = replace(dialect, backslash=True)
        lines = [line for line in text.split("\n") if f"\\{quote}" in line]
        if sum(_strays(line, escaped) for line in lines) < sum(_strays(line, dialect) for line in lines):
            return escaped
    return dialect


def _strays(line: str, dialect: Dialect) -> int:
    """How many cells open a quote that they do not close."""
    return sum((match[2] or "").startswith(dialect.quote) for match in _cell_pattern(dialect).finditer(line))


def _score(lines: list[str], dialect: Dialect) -> float:
    try:
        rows = [cells for _, cells in records(lines, dialect) if cells]
    except InputError:
        return 0
    width = usual_width(rows)
    if width < 2:
        return 0
    regular = [cells for cells in rows if len(cells) == width]
    starts_well = len(rows[0]) == width
    if dialect.separator in ",;\t|" and len(regular) > 2:
        rows = list(dropwhile(lambda cells: len(cells) == 1, rows))
    elif all(len(cells) == 1 for cells in rows[-3:]):
        return 0
    several = sum(len(cells) > 1 for cells in rows)
    # Lines of one cell are titles and remarks: they count against a separator only a little.
    steadiness = max(len(regular) / several, 0.55) * (several / len(rows)) ** 0.5
    if dialect.separator not in ",;\t|" and len(regular) < 0.7 * several:
        return 0
    judged = [cell for cells in regular[:: 1 + len(regular) * width // _CELLS_JUDGED] for cell in cells]
    cleanness = [_cleanness(cell.strip(), dialect) for cell in judged[:_CELLS_JUDGED] if cell.strip()] or [0.5]
    return steadiness * sum(cleanness) / len(cleanness) * (1.15 if starts_well else 1)


def _cleanness(cell: str, dialect: Dialect) -> float:
    """Near 1 for what looks like one value, lower for what looks like several."""
    if _VALUE.fullmatch(cell):
        return 1
    if any(mark in cell for mark in ";\t|" if mark != dialect.separator) or cell[0] == '"' or "  " in cell:
        return 0.45
    if "," in cell and dialect.separator != ",":
        return 0.45 if dialect.separator not in ";\t|" else 0.8
    return 0.95 if " " not in cell else 0.6 if re.search(r"\d [-\d]", cell) else 0.9


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells, with wide rows counting for more than short remarks."""
    counts = Counter(len(cells) for cells in rows if cells)
    return max(counts, key=lambda width: counts[width] * math.log(width + 0.05), default=1)


def records(
    lines: Sequence[str], dialect: Dialect, unclosed: list[int] | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, counted from 0, and its cells. A quoted cell may span lines.

    A quote that is never properly closed is kept as text, so that it cannot swallow the rows below; its line is
    added to `unclosed`.
    """
    position, wasted = 0, 0
    while position < len(lines):
        start = position
        if dialect.is_plain:
            reader = csv.reader(
                (lines[at] for at in range(start, len(lines))),
                delimiter=dialect.separator,
                quotechar=dialect.quote or None,
                quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
                skipinitialspace=True,
                strict=True,
            )
            try:
                for cells in reader:
                    yield position, cells
                    position = start + reader.line_num
                return
            except csv.Error:
                wasted += start + reader.line_num - position - 1
        if wasted > 5 * len(lines) + 100_000:
            raise InputError(f"Quotes open in line {position + 1} and others, and are never closed.{hint('quote')}")
        cells, used, stray = _split_by_pattern(lines, position, dialect)
        if stray and unclosed is not None:
            unclosed.append(position)
        yield position, cells
        position += used


def _split_by_pattern(lines: Sequence[str], position: int, dialect: Dialect) -> tuple[list[str], int, bool]:
    """A row's cells, the number of lines that it takes, and whether a quote was left open."""
    line = lines[position]
    if len(line) > limits.MAX_CELL_LENGTH and dialect.separator not in line.replace("\t", " ") + line:
        raise limits.long_cell(f"line {position + 1}")
    if not dialect.quote or dialect.quote not in line:
        return split_line(line, dialect), 1, False
    if not _strays(line.strip(), dialect):
        return split_line(line, dialect), 1, False
    if line.count(dialect.quote) % 2 == 0 and not dialect.backslash:
        return split_line(line, dialect), 1, False
    for end in range(position + 1, min(position + 20, len(lines))):
        joined = "".join(lines[position : end + 1])
        if dialect.quote in lines[end] and not _strays(joined.strip(), dialect):
            return split_line(joined, dialect), end + 1 - position, False
    return split_line(line, dialect), 1, True


def split_line(line: str, dialect: Dialect) -> list[str]:
    line = line.strip() if dialect.separator in (" ", "  ") else line.rstrip("\n")
    if not line:
        return []
    if dialect.separator != "  " and not (dialect.quote and dialect.quote in line):
        return line.split(None if dialect.separator == " " else dialect.separator)
    cells = []
    for match in _cell_pattern(dialect).finditer(line):
        if match[1] is None:
            cells.append(match[2])
        elif dialect.backslash:
            cells.append(re.sub(r"\\([\\'\"])", r"\1", match[1]))
        else:
            cells.append(match[1].replace(dialect.quote * 2, dialect.quote))
        if not match[3]:
            break
    return cells


@cache
def _cell_pattern(dialect: Dialect) -> re.Pattern[str]:
    """Matches a quoted cell (group 1) or a bare one (group 2), and the separator after it (group 3)."""
    gap = {" ": r"[ \t]+", "  ": r"[ \t]{2,}|\t"}.get(dialect.separator, re.escape(dialect.separator))
    pad = "" if dialect.separator in (" ", "  ") else " *+"
    mark = re.escape(dialect.quote) or r"(?!)"
    inside = rf"(?:\\.|(?!{mark})[^\\])*+" if dialect.backslash else rf"(?:{mark}{mark}|(?!{mark}).)*+"
    return re.compile(rf"{pad}(?:{mark}({inside}){mark}{pad}|(.*?))({gap}|\Z)", re.DOTALL)
