"""How a text file separates and quotes its cells, and how to split it into rows."""

import csv
import math
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from coat_core.tables.formats.aligned import column_starts, split_aligned

_USUAL_SEPARATORS, _RARE_SEPARATORS = ",;\t|", " :^~，\x1f\x01"
_LINES_JUDGED = 60
_CHARACTERS_JUDGED = 1000
_TIME = re.compile(r"(?:(?<=\d\d[-/.]\d\d) |(?<=[-/.]\d{4}) )?\b\d+(?::[0-5]\d){1,2}\b(?!:)(?: [AP]M)?")
# The commas or spaces in a vector would outnumber the separators.
_LIST = re.compile(r"\[[^][]*\]")
_COMMA_BESIDE_TEXT = re.compile(r"(?<!\d),|,(?!\d)")
# While it detects, CleverCSV changes a setting that all threads share.
_DETECTING = threading.Lock()


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    """One space stands for any run of blanks. Two spaces stand for a run of two or more, as in aligned text."""
    quote: str = '"'
    backslash: bool = False
    """Whether a quote inside a cell is written \\" and not doubled."""
    starts: tuple[int, ...] = ()
    """In aligned text, where each column but the first starts."""

    def records(self, text: str, line: int = 1, unclosed: list[int] | None = None) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line, counted from `line`, and its cells. A quoted cell may span lines.

        A quote that never closes stays text, and its line is added to `unclosed`. The csv module gets one line at a
        time, or it would let such a quote swallow the rows below.
        """
        start = 0
        while start < len(text):
            end = text.find("\n", start) + 1 or len(text)
            if (cells := self._split_line(text[start:end])) is None:
                cells, end, is_unclosed = self._split_quoted(text, start)
                if is_unclosed and unclosed is not None:
                    unclosed.append(line)
            yield line, cells
            start, line = end, line + text.count("\n", start, end)

    def _split_line(self, line: str) -> list[str] | None:
        """None if the line has quotes that the csv module cannot handle."""
        if self.starts and not line.isspace() and (cells := split_aligned(line, self.starts)):
            return cells
        if self.quote and self.quote in line:
            try:
                # Spaces are kept where they can be, as they show where a ragged row's cell goes on.
                is_padded = f" {self.quote}" in line
                return next(csv.reader([line], self._for_csv, skipinitialspace=is_padded)) if self._for_csv else None
            except csv.Error:
                return None
        if line.isspace():
            return []
        if self.separator == "  ":
            return re.split(self._gap, line.strip())
        return line.split() if self.separator == " " else line.rstrip("\n").split(self.separator)

    def _split_quoted(self, text: str, start: int) -> tuple[list[str], int, bool]:
        """The cells of the row at `start`, where the row ends, and whether a quote was left open."""
        cells, unclosed = [], False
        for match in self._cell.finditer(text, start):
            inside, bare, line_end = match.groups()
            if inside is None:
                unclosed |= bare.startswith(self.quote) and bare.count(self.quote) == 1
                cells.append(bare)
            elif self.backslash:
                cells.append(re.sub(r"\\([\\'\"])", r"\1", inside))
            else:
                cells.append(inside.replace(self.quote * 2, self.quote))
            if line_end is not None:
                break
        return cells, match.end(), unclosed

    @cached_property
    def _for_csv(self) -> Any:
        if len(self.separator) > 1 or self.separator in (" ", self.quote) or self.backslash:
            return None
        return csv.reader([], delimiter=self.separator, quotechar=self.quote, strict=True).dialect

    @property
    def _gap(self) -> str:
        return {" ": r"[ \t]++", "  ": r"[ \t]{2,}+|\t"}.get(self.separator, re.escape(self.separator))

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        """Matches a cell and what ends it. The groups are a quoted cell, a bare cell, and the end of the line."""
        mark, aligned = re.escape(self.quote), self.separator in (" ", "  ")
        inside = rf"(?:[^{mark}\\]++|\\[\s\S])*+" if self.backslash else rf"(?:[^{mark}]++|{mark}{mark})*+"
        line_end = r"(?<![ \t])[ \t]*+(?:\n|\Z)" if aligned else r"\n|\Z"
        padding = "" if aligned else " *+"
        return re.compile(rf" *+(?:{mark}({inside}){mark}{padding}|(.*?))(?:({line_end}|\n|\Z)|{self._gap})")


def sniff(lines: list[str], separator: str | None, quote: str | None) -> Dialect:
    """Guess the dialect from a file's first lines. A separator or quote that is given is not guessed."""
    lines = [line for line in lines if not line.startswith(("#", "//", "```"))] or lines
    # The last of these lines are surely below any titles.
    judged = [line[:_CHARACTERS_JUDGED] for line in _LIST.sub("x", "".join(lines)).splitlines()[-_LINES_JUDGED:]]
    sample = "\n".join(judged)
    possible = [separator[0]] if separator else _possible_separators(lines, sample)
    candidates = [mark for mark in possible if mark != quote and mark in sample]
    found = _detect(sample, candidates)
    quote = found.quote if quote is None else quote
    dialect = Dialect(separator or found.separator, quote, found.backslash and f"\\{quote}" in sample)
    if separator:
        return dialect
    # CleverCSV finds a single character, which may stand for a run of blanks, or for a pair such as ::.
    if found.separator.isspace():
        runs = [replace(dialect, separator=run) for run in (found.separator, " ", "  ")]
        dialect = max(runs, key=lambda run: _even_share(lines, run))
    elif found.separator not in sample.replace(found.separator * 2, ""):
        dialect = replace(dialect, separator=found.separator * 2)
    one_column = replace(dialect, separator=next((mark for mark in ",;\t" if mark not in sample), "\x1f"))
    dialect = dialect if found.separator else one_column
    if not found.separator.strip() and (aligned := _aligned(lines, dialect)):
        return aligned
    return one_column if _is_one_column(lines, dialect) else dialect


def _aligned(lines: list[str], dialect: Dialect) -> Dialect | None:
    """Columns at fixed places, if splitting at spaces gives uneven rows and these do better."""
    share = _even_share(lines, dialect)
    if share == 1 or not (starts := column_starts(lines)):
        return None
    aligned = replace(dialect, separator="  ", starts=starts)
    width = usual_width(cells for _, cells in dialect.records("".join(lines)))
    return aligned if (_even_share(lines, aligned), len(starts) + 1) > (share, width) else None


def _detect(sample: str, separators: list[str]) -> Dialect:
    """Ask CleverCSV, if there is a choice to make. The separator is '' if it finds none."""
    only = separators[0] if len(separators) == 1 and separators[0] in _USUAL_SEPARATORS else ""
    if only and "'" not in sample and "\\" not in sample:
        return Dialect(only)
    from clevercsv import Detector  # It takes a fifth of a second to import.

    with _DETECTING:
        found = Detector().detect(sample, separators or ",", method="consistency")
    if found is None:
        return Dialect(next((mark for mark in separators if mark in _USUAL_SEPARATORS), ""))
    # Double quotes are the default even if the sample has none, as later lines may need them.
    has_single_quotes = found.quotechar == "'" and sample.count("'") > sample.count('"')
    return Dialect(only or found.delimiter or "", "'" if has_single_quotes else '"', bool(found.escapechar))


def _possible_separators(lines: list[str], sample: str) -> list[str]:
    """What CleverCSV may choose from. It favours whatever gives the most cells, so it would split lists and times."""
    shares = {mark: _even_share(lines, Dialect(mark)) for mark in _USUAL_SEPARATORS if mark in sample}
    # Below a long preamble, only the last few lines are even.
    shares = {
        mark: share for mark, share in shares.items() if share > 0.5 or _even_share(lines[-3:], Dialect(mark)) == 1
    }
    if not shares:
        return [mark for mark in _USUAL_SEPARATORS + _RARE_SEPARATORS if mark in _TIME.sub("", sample)]
    if "," in shares and not _COMMA_BESIDE_TEXT.search(sample.partition("\n")[2] or sample):
        # Commas between digits may all be decimal commas, if anything else splits the lines about as evenly.
        others = {mark: share for mark, share in shares.items() if mark != "," and share > 0.8 * shares[","]}
        if not others:
            return [",", " "] if " " in _TIME.sub("", sample.rpartition("\n")[2]) else [","]
        shares = others
    best = [mark for mark, share in shares.items() if share == max(shares.values())]
    return [*best, " "] if "\t" in best else best  # Aligned text may mix tabs and spaces.


def _is_one_column(lines: list[str], dialect: Dialect) -> bool:
    """CleverCSV would split a single column of sentences, or of numbers with decimal commas."""
    cell = re.compile(r"\s*[-+]?\d[\d. ]*(?:,\d+)*(?:\.\d+)?\s*|[^\d,;\t|]*")
    if re.fullmatch(r"\s*\w+\s*", lines[0]) and all(map(cell.fullmatch, lines[1:])):
        return True
    if dialect.separator not in _USUAL_SEPARATORS:
        return _even_share(lines[-20:], dialect) < 0.6
    # Below any titles, a true separator is in most rows.
    splits = [len(cells) > 1 for _, cells in dialect.records("".join(lines))]
    return not splits[0] and (sum(splits) < 2 or sum(splits) < len(splits[splits.index(True) :]) / 2)


def _even_share(lines: list[str], dialect: Dialect) -> float:
    """The share of the rows that have the usual number of cells, if that is more than one."""
    rows = [cells for _, cells in dialect.records("".join(lines))]
    width = usual_width(rows)
    return sum(len(cells) == width > 1 for cells in rows) / len(rows)


def usual_width(rows: Iterable[list[str]]) -> int:
    """The commonest number of cells, with wide rows counting for more than short remarks."""
    counts = Counter(len(cells) for cells in rows if cells)
    return max(counts, key=lambda width: counts[width] * math.log(width + 0.05), default=1)
