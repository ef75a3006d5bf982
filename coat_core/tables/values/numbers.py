"""Numbers as people write them: 1,234.5 and 1.234,5, (12), 12-, −12, $12, 12 % and 12 kg."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables.grid import Spelling, flags, lengths
from coat_core.tables.notes import quoted, some
from coat_core.tables.values.cells import Cells, TwoReadings

_CURRENCY = (
    r"(?:US|R|A|AU|C|CA|NZ|HK|S|MX)?\$|[€£¥₹₩₽₺₪฿₫₴¢円元원]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|BRL|SEK|PLN|Rs\.?|kr\.?"
)
# Only these may touch the number: 3A, 5more and 1st are labels.
_UNITS = (
    r"%|‰|°[CF]?|[kmμ]?g|[kcmμn]?m[23]?|[mc]?[lL]|lbs?|oz|ft|mi|ms|sec|min|hrs?|[kMG]B|[kMG]?Hz|kWh?|km/h|mph|hp|cc"
    r"|sq\.? ?(?:ft|m|mi|km)\.?|fl\.? oz"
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
# A laboratory writes <0.05 for a value below what it can measure.
_LIMIT = re.compile(r"(?:[<>]=?|[≤≥]) ?(?=[-−]?[\d.,])")
_CODES = re.compile(r"(?:0|[1-9]\d?)(?:, ?[1-9]\d?)*")
_INFINITE = re.compile(r"(?i)([-+]?)(?:inf|infinity|∞)")
# A dash in place of the cents, as in CHF 12.– and 1.299,- €, is no minus sign.
_NO_CENTS = re.compile(r"(?<=[0-9][.,])--?(?![-0-9])")
# A spreadsheet's accounting format writes zero as a dash beside the currency.
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_LOOKALIKES = str.maketrans("−–—‐‑’", "-----'")
_LONGEST = 400
_TO_FLOAT = pc.CastOptions(pa.float64())


class Number(NamedTuple):
    """A cell's value with a decimal point, and with a decimal comma. Only 1,234 and 1.234 have both."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""


def parse_number(cell: str) -> Number | None:
    if len(cell) > _LONGEST:
        return None
    if _PLAIN.fullmatch(cell):
        return Number(float(cell), None if "." in cell else float(cell))
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    match = _NUMBER.fullmatch(_NO_CENTS.sub("00", cell) if "-" in cell else cell)
    if not match and (zero := _ACCOUNTING_ZERO.fullmatch(cell)):
        return Number(0.0, 0.0, zero[1] or zero[2])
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


def parse_limit(cell: str) -> Number | None:
    """The number in a cell such as <0.05 or >90."""
    return parse_number(cell[sign.end() :]) if (sign := _LIMIT.match(cell)) else None


def are_code_lists(distinct: list[str], comma_is_likely: bool) -> bool:
    """Whether cells such as 1,2 and 1,3,4 list the boxes that were ticked. A pair alone could be a decimal number."""
    lists = [[int(code) for code in cell.split(",")] for cell in distinct if _CODES.fullmatch(cell)]
    several = [codes for codes in lists if len(codes) > 1]
    if len(lists) < 0.8 * len(distinct) or not several:
        return False
    long, rising = sum(len(codes) > 2 for codes in several), all(codes == sorted(set(codes)) for codes in several)
    if long:
        return long > 1 or rising
    firsts, lasts = (set(part) for part in zip(*several, strict=True))
    if not rising or lasts == {5} or 0 in firsts or max(lasts) > 20:
        return False
    also_alone = max(lasts) <= max((codes[0] for codes in lists if len(codes) == 1), default=0)
    varied = len(several) > 2 and len(firsts) > 1
    return also_alone + varied + (not comma_is_likely) > 1


def number_in(cell: str) -> float:
    """A cell's value, read with a decimal point if it can be. It is NaN if the cell is no number."""
    number = parse_number(cell)
    return (number.with_point or number.with_comma or 0.0) if number else np.nan


def read_plain_numbers(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    """The quick way, for a column with nothing but empty cells and numbers as programs write them."""
    if cells.not_missing:
        return None
    empty = lengths(cells.text) == 0
    text = pc.if_else(empty, None, cells.text) if empty.any() else cells.text
    try:
        # A cast that fails is slow, so a few cells go first.
        if len(text) > 1000:
            pc.call_function("cast", [text[:50]], _TO_FLOAT)
        values = pc.call_function("cast", [text], _TO_FLOAT).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    decimal = _expected_decimal(cells) or ("," if cells.context.has_semicolons else ".")
    if np.isnan(values).all() or (decimal == "," and flags(pc.match_substring(cells.text, ".")).any()):
        return None
    has_fractions = (values > np.floor(values)).any()
    if not has_fractions and re.search(r"\n0\d", "\n".join(["", *cells.text[:50].to_pylist()])):
        cells.note("Read the digits in ", " as numbers, although some start with a zero as codes do.", "kinds")
    return values, Spelling("." if has_fractions else None)


def read_numbers(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    """The user's option settles 1,234 and 1.234. Failing that the column's other cells do, and then the file's."""
    readings, units, is_limit = _read_both_ways(cells)
    doubtful = cells.distinct[readings.doubtful[0]].as_py() if len(readings.doubtful) else ""
    shown = {True: ",", False: ".", None: None}[readings.shows_second]
    likely = "," if cells.context.has_semicolons and "," in doubtful else "."
    decimal = cells.context.options.decimal or shown or _expected_decimal(cells) or likely
    values = readings.values(second=decimal == ",")
    unit = _usual_unit(cells, units, ~np.isnan(values))
    values[(units != "") & (units != unit)] = np.nan
    measured = values[~is_limit & ~np.isnan(values)]
    # Beside a few whole numbers, as in 1, 2, 3, >3, a limit is one more level.
    if not cells.plan.kind and len(measured) <= 5 and (measured == np.floor(measured)).all():
        values[is_limit] = np.nan
    if not cells.accept(~np.isnan(values), "number"):
        return None
    if (is_limit := is_limit & ~np.isnan(values)).any():
        examples = some(cells.distinct.filter(is_limit).to_pylist())
        cells.note(
            "In ", f", a value beyond a limit was read as the limit itself: {examples} in {cells.place(is_limit)}."
        )
    if readings.only_first and readings.only_second:
        cells.note("Both decimal points and decimal commas were read in ", option="decimal")
    elif shown and decimal == ",":
        cells.note("Decimal commas were read in ", option="decimal")
    elif doubtful and not shown:
        sign = "," if "," in doubtful else "."
        meaning = "a little over one" if sign == decimal else "over a thousand"
        if "," in (sign, decimal) or (cells.context.has_semicolons and not _expected_decimal(cells)):
            cells.note(f"A number written like 1{sign}234 was read as {meaning} in ", option="decimal")
    if unit and (units == unit).any():
        bare = (units == "") & ~np.isnan(values) & (values != 0)
        absent = f"; it is absent in {cells.place(bare)}" if bare.any() else ""
        cells.note(f"Took {quoted(unit)} off the numbers in ", f" without scaling them{absent}.", "kinds")
    return values[cells.codes], Spelling(decimal if shown or doubtful else None, unit=unit)


def _expected_decimal(cells: Cells) -> str | None:
    return cells.context.options.decimal or cells.plan.spelling.decimal or cells.habits.decimal


def _read_both_ways(cells: Cells) -> tuple[TwoReadings, np.ndarray, np.ndarray]:
    """Each distinct cell with a decimal point and with a decimal comma, its unit, and whether it is only a limit."""
    readings, units = np.full((2, len(cells.distinct)), np.nan), np.full(len(cells.distinct), "", object)
    # Arrow takes the bulk, which is digits with at most one point or comma. Python gets the rest.
    simple = flags(pc.match_substring_regex(cells.distinct, r"^-?[0-9]+(?:[.,][0-9]+)?$"))
    bulk = cells.distinct.filter(simple)
    as_decimal = pc.cast(pc.replace_substring(bulk, ",", "."), pa.float64()).to_numpy()
    # In a format such as JSON, which stores numbers, a point never separates thousands.
    signs = "[.,]" if cells.context.read_as["file_format"] in ("text", "spreadsheet") else ","
    grouped = flags(pc.match_substring_regex(bulk, "^-?[1-9][0-9]{0,2}" + signs + "[0-9]{3}$"))
    as_thousands = np.round(np.where(grouped, as_decimal, np.nan) * 1000)
    for row, other_sign in enumerate(",."):
        readings[row, simple] = np.where(flags(pc.match_substring(bulk, other_sign)), as_thousands, as_decimal)
    is_limit = np.zeros(len(units), bool)
    for at, cell in zip(np.flatnonzero(~simple).tolist(), cells.distinct.filter(~simple).to_pylist(), strict=True):
        if not cells.is_gap(cell) and (number := (limit := parse_limit(cell)) or parse_number(cell)):
            readings[0, at], readings[1, at], units[at] = number
            is_limit[at] = limit is not None
    return TwoReadings(*readings), units, is_limit


def _usual_unit(cells: Cells, units: np.ndarray, readable: np.ndarray) -> str:
    """The one unit that the column may carry. A few cells such as '12 kg' among bare numbers may have another scale."""
    given = units != ""
    if cells.plan.spelling.unit or not given.any():
        return cells.plan.spelling.unit
    counts = pd.Series(cells.counts[given]).groupby(units[given], sort=False).sum()
    unit = str(counts.idxmax())
    return "" if unit.isalpha() and counts[unit] < cells.counts[readable].sum() / 2 else unit
