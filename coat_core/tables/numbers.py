"""Numbers as people write them: 1,234.5 and 1.234,5, (12), 12-, −12, $12, 12 % and 12 kg."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables.grid import flags

_CURRENCY = (
    r"(?:US|R|A|AU|C|CA|NZ|HK|S|MX)?\$|[€£¥₹₩₽₺₪฿₫₴¢円元원]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|BRL|SEK|PLN|Rs\.?|kr\.?"
)
# Only these may touch the number: 3A, 5more and 1st are labels.
_UNITS = (
    r"%|‰|°[CF]?|[kmμ]?g|[kcmμn]?m[23]?|[mc]?[lL]|lbs?|oz|ft|mi|ms|sec|min|hrs?|[kMG]B|[kMG]?Hz|kWh?|km/h|mph|hp|cc"
)
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<currency>{_CURRENCY})? ?(?P<late_open>\()?(?P<late_sign>[-+])?"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?[.,]?|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]+)?(?P<minus>-)?(?P<close>\))?"
    rf"(?: ?(?P<unit>{_CURRENCY}|{_UNITS})| (?P<word>[^\W\d][\w/]{{0,11}}\.?))?(?P<late_close>\))?"
)
_GROUPED = r"(?:[1-9]\d{0,2}(?:(?P<g>[G' ])\d{3})(?:(?P=g)\d{3})*|[1-9]\d?(?:[G]\d\d)+[G]\d{3}|\d*)"
_DIGITS = {
    ".": re.compile(_GROUPED.replace("G", ",") + r"(?:\.\d*)?"),
    ",": re.compile(_GROUPED.replace("G", ".") + r"(?:,\d+)?"),
}
_PLAIN = re.compile(r"-?[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_INFINITE = re.compile(r"(?i)([-+]?)(?:inf|infinity|∞)")
# A dash in place of the cents, as in CHF 12.– and 1.299,- €, is no minus sign.
_NO_CENTS = re.compile(r"(?<=[0-9][.,])--?(?![-0-9])")
_LOOKALIKES = str.maketrans("−–—‐‑’", "-----'")
_LONGEST = 400


class Number(NamedTuple):
    """A cell's value with a decimal point, and with a decimal comma. Only 1,234 and 1.234 have both."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""


@dataclass(frozen=True)
class Numbers:
    """A column's distinct cells as numbers, NaN for the cells that are none."""

    values: np.ndarray
    units: dict[str, list[int]]
    """The positions of the cells that carry each unit."""
    decimal: str
    marks_seen: set[str]
    """The decimal marks that some cell leaves no doubt about."""
    doubtful: str
    """A cell such as 1,234 if there is one."""


def parse_number(cell: str) -> Number | None:
    if len(cell) > _LONGEST:
        return None
    if _PLAIN.fullmatch(cell):
        return Number(float(cell), None if "." in cell else float(cell))
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    match = _NUMBER.fullmatch(_NO_CENTS.sub("00", cell) if "-" in cell else cell)
    if not match:
        infinite = _INFINITE.fullmatch(cell)
        return Number(float(f"{infinite[1]}inf"), float(f"{infinite[1]}inf")) if infinite else None
    opened, sign, currency, late_open, late_sign, digits, exponent, minus, close, unit, word, late_close = (
        match.groups()
    )
    signs = [mark for mark in (opened, late_open, sign, late_sign, minus) if mark]
    if len(signs) > 1 or bool(opened or late_open) != bool(close or late_close):
        return None
    factor = -1 if signs and signs != ["+"] else 1
    point, comma = (_value(digits, mark, exponent or "", factor) for mark in ".,")
    if point is None and comma is None:
        return None
    # '1 year' and '2 Years' have one unit.
    word = word.lower().removesuffix("s") if word and len(word) > 3 else word
    return Number(point, comma, (currency or "") + (unit or word or ""))


def _value(digits: str, decimal: str, exponent: str, factor: int) -> float | None:
    if digits.isdigit():
        return factor * float(digits + exponent)
    if not _DIGITS[decimal].fullmatch(digits):
        return None
    plain = digits.replace("," if decimal == "." else ".", "").replace("'", "").replace(" ", "")
    return factor * float(plain.replace(",", ".") + exponent)


def decimal_votes(cells: Iterable[str]) -> Counter[str]:
    """How many of the cells can be read with only one decimal mark, for each mark."""
    numbers = [number for cell in cells if ("." in cell or "," in cell) and (number := parse_number(cell))]
    return Counter("." if comma is None else "," for point, comma, _ in numbers if point is None or comma is None)


def read_numbers(cells: pa.Array, decimal: str | None, *, forced: bool, typed: bool, comma_is_likely: bool) -> Numbers:
    """Read distinct cells. Their own evidence settles 1,234 and 1.234; failing that, or if `forced`, `decimal` does.

    `typed` says that the file's format stores numbers, so that a lone point is always a decimal point.
    """
    readings = np.full((2, len(cells)), np.nan)
    # Arrow takes the bulk: digits with at most one mark. Python gets the rest.
    simple = flags(pc.match_substring_regex(cells, r"^-?[0-9]+(?:[.,][0-9]+)?$"))
    bulk = cells.filter(simple)
    as_decimal = pc.cast(pc.replace_substring(bulk, ",", "."), pa.float64()).to_numpy()
    grouped = flags(pc.match_substring_regex(bulk, "^-?[1-9][0-9]{0,2}" + ("," if typed else "[.,]") + "[0-9]{3}$"))
    as_thousands = np.where(grouped, np.round(np.where(grouped, as_decimal, 0) * 1000), np.nan)
    for row, other_mark in enumerate(",."):
        readings[row, simple] = np.where(flags(pc.match_substring(bulk, other_mark)), as_thousands, as_decimal)
    units: dict[str, list[int]] = {}
    for position, cell in zip(np.flatnonzero(~simple).tolist(), cells.filter(~simple).to_pylist(), strict=True):
        if number := parse_number(cell):
            readings[0, position], readings[1, position] = number.with_point, number.with_comma
            if number.unit:
                units.setdefault(number.unit, []).append(position)
    unread = np.isnan(readings)
    votes = {".": np.sum(unread[1] & ~unread[0]), ",": np.sum(unread[0] & ~unread[1])}
    seen = {mark for mark, count in votes.items() if count}
    doubts = np.flatnonzero(~unread.any(axis=0) & (readings[0] != readings[1]))
    doubtful = cells[doubts[0]].as_py() if len(doubts) else ""
    if seen and not forced:
        decimal = "," if votes[","] > votes["."] else "."
    elif decimal is None:
        decimal = "," if comma_is_likely and "," in doubtful else "."
    chosen = int(decimal == ",")
    values = np.where(unread[chosen], readings[1 - chosen], readings[chosen])
    return Numbers(values, units, decimal, seen, doubtful)
