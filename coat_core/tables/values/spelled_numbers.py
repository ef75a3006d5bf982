"""One cell as a number, as people write them: 1,234.5 and 1.234,5, (12), 12-, $1.2M, 12 %, 12 kg, 2h 50m and <0.05."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

_CURRENCY = (
    r"(?:US|R|A|AU|C|CA|NZ|HK|S|MX)?\$|[€£¥₹₩₽₺₪฿₫₴¢円元원]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|BRL|SEK|PLN|Rs\.?|kr\.?"
)
# Only these may touch the number: 3A, 5more and 1st are labels.
_UNITS = (
    r"%|‰|°[CF]?|['\"]|[hHsdy]|[kcmμn]?m[23]?|[mcd]?[lL]|[kmμ]?g|[kMG]?Wh?|[kMG]?Hz|(?i:[kmgt]b|kgs?|gms?|grams?|mcg|ml"
    r"|cms?|kms?|lbs?|oz|in|inch(?:es)?|ft|feet|mi|miles?|ms|secs?|mins?|hrs?|hours?|days?|wks?|weeks?|mos?|months?|yrs?"
    r"|years?|km/h|kmph|mph|hp|cc|mah|sq\.? ?(?:ft|feet|m|met(?:er|re)s?|mi|km|yds?|yards?)\.?"
    r"|fl\.? oz)"
)
# Powers of ten. A letter could also be a unit or a label, so it counts only beside a currency or if its column agrees.
MAGNITUDE_LETTERS = {"k": 3, "K": 3, "L": 5, "m": 6, "M": 6, "b": 9, "B": 9, "T": 12}
_MAGNITUDE_WORDS = {"thousand": 3, "tsd": 3, "万": 4, "萬": 4, "lakh": 5, "lac": 5, "million": 6, "mn": 6, "mio": 6}
_MAGNITUDE_WORDS |= {"mln": 6, "crore": 7, "cr": 7, "亿": 8, "億": 8, "billion": 9, "bn": 9, "mrd": 9}
_MAGNITUDE_WORDS |= {"trillion": 12, "tn": 12}
_MAGNITUDE = rf"(?i:(?P<power_word>{'|'.join(_MAGNITUDE_WORDS)})s?\.?)|(?P<letter>[{''.join(MAGNITUDE_LETTERS)}])"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<currency>{_CURRENCY})? ?(?P<late_open>\()?(?P<late_sign>[-+])?"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?[.,]?|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]+)?(?P<minus>-)?(?P<close>\))?"
    rf"(?: ?(?:{_MAGNITUDE})(?![A-Za-z0-9]))?(?P<plus>\+)?"
    rf"(?: ?(?P<late_currency>{_CURRENCY})| ?(?P<unit>{_UNITS})| (?P<word>[^\W\d][\w/]{{0,11}}\.?))?"
    r"(?P<rate> ?/ ?[^\W\d]{1,9}[23]?)?(?P<late_plus>\+)?(?P<late_close>\))?"
)
_PART = re.compile(
    r"(\d{1,5}(?:[.,]\d{1,6})?) ?('|\"|(?:y|yr|year|mo|month|w|wk|week|d|day|h|hr|hour|m|min|minute|s|sec|second"
    r"|ft|feet|foot|in|inch|inches|st|lb|oz|km|cm|kg|g)s?(?![a-z]))?\.?,?[ -]?"
)
# The last part may leave its unit unsaid, as in 1h30 and 5'11.
_NEXT_UNIT = {"h": "min", "hr": "min", "'": '"', "ft": "in", "st": "lb"}
_ISO_DURATION = re.compile(r"P(?:(\d+)D)?T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
_GROUPED = r"(?:[1-9]\d{0,2}(?:(?P<g>[G' ])\d{3})(?:(?P=g)\d{3})*|[1-9]\d?(?:[G]\d\d)+[G]\d{3}|\d*)"
_DIGITS = {
    ".": re.compile(_GROUPED.replace("G", ",") + r"(?:\.\d*)?"),
    ",": re.compile(_GROUPED.replace("G", ".") + r"(?:,\d+)?"),
}
_PLAIN = re.compile(r"-?[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")
# A laboratory writes <0.05 for a value below what it can measure.
_LIMIT = re.compile(r"(?:[<>]=?|[≤≥]) ?")
_INFINITE = re.compile(r"(?i)([-+]?)(?:inf|infinity|∞)")
# A dash in place of the cents, as in CHF 12.– and 1.299,- €, is no minus sign.
_NO_CENTS = re.compile(r"(?<=[0-9][.,])--?(?![-0-9])")
# A spreadsheet's accounting format writes zero as a dash beside the currency.
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_LOOKALIKES = str.maketrans("−–—‐‑’′”", "-----''\"")
_LONGEST = 400
_MOST_PARTS = 4


class Number(NamedTuple):
    """A cell's value with a decimal point, and with a decimal comma. Only 1,234 and 1.234 have both."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""
    further_parts: tuple[tuple[float, str], ...] = ()
    """What is to be added, each with its unit: the 50m of 2h 50m."""
    is_limit: bool = False
    """Whether the true value lies beyond this one, as for <0.05 and 10,000+."""
    is_scaled: bool = False
    """Whether a word such as 'million' was multiplied in."""


def parse_number(cell: str) -> Number | None:
    """The number in a cell, unless it is only a limit."""
    number = parse_quantity(cell)
    return None if number is None or number.is_limit else number


def parse_quantity(cell: str) -> Number | None:
    """The number in a cell, which may be a limit."""
    if len(cell) > _LONGEST:
        return None
    if _PLAIN.fullmatch(cell):
        return Number(float(cell), None if "." in cell else float(cell))
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    if sign := _LIMIT.match(cell):
        number = _single_number(cell[sign.end() :])
        return number and number._replace(is_limit=True)
    return _single_number(cell) or _sum_of_parts(cell) or _special_number(cell)


def number_in(cell: str) -> float:
    """A cell's value, read with a decimal point if it can be. It is NaN if the cell is no number."""
    number = parse_number(cell)
    return (number.with_point or number.with_comma or 0.0) if number else np.nan


def _single_number(cell: str) -> Number | None:
    match = _NUMBER.fullmatch(_NO_CENTS.sub("00", cell) if "-" in cell else cell)
    if not match:
        return None
    signs = [mark for mark in match.group("open", "late_open", "sign", "late_sign", "minus") if mark]
    if len(signs) > 1 or any(match.group("open", "late_open")) != any(match.group("close", "late_close")):
        return None
    factor = -1 if signs and signs != ["+"] else 1
    power, unit = _power_and_unit(match)
    if power and match["exponent"]:
        return None
    exponent = f"e{power}" if power else match["exponent"] or ""
    point = _value(match["digits"], ".", exponent, factor)
    comma = _value(match["digits"], ",", exponent, factor)
    if point is None and comma is None:
        return None
    return Number(point, comma, unit, is_limit=any(match.group("plus", "late_plus")), is_scaled=bool(power))


def _power_and_unit(match: re.Match[str]) -> tuple[int, str]:
    currency, late_currency, unit, word, rate = match.group("currency", "late_currency", "unit", "word", "rate")
    currency = (currency or "") + (late_currency or "")
    unit = unit or word or ""
    if len(unit) > 3:  # '1 year' and '2 Years' have one unit.
        unit = unit.lower().removesuffix("s")
    power = _MAGNITUDE_WORDS.get((match["power_word"] or "").lower(), 0)
    if letter := match["letter"]:
        if currency or unit:
            power = MAGNITUDE_LETTERS[letter]
        else:
            unit = letter
    return power, currency + unit + (rate or "").replace(" ", "")


def _value(digits: str, decimal: str, exponent: str, factor: int) -> float | None:
    if digits.isdigit():
        return factor * float(digits + exponent)
    if not _DIGITS[decimal].fullmatch(digits):
        return None
    plain = digits.replace("," if decimal == "." else ".", "").replace("'", "").replace(" ", "")
    return factor * float(plain.replace(",", ".") + exponent)


def _sum_of_parts(cell: str) -> Number | None:
    """A quantity in several units, such as 2h 50m, 5'11" or PT1H30M."""
    if iso := _ISO_DURATION.fullmatch(cell):
        days, hours, minutes, seconds = map(float, iso.groups("0"))
        return Number(hours, hours, "h", ((days, "day"), (minutes, "min"), (seconds, "s")))
    if not cell[:1].isdigit():
        return None
    text = cell.lower().replace("''", '"')
    parts: list[tuple[float, str]] = []
    position = 0
    while position < len(text):
        match = _PART.match(text, position)
        if not match or len(parts) == _MOST_PARTS:
            return None
        position = match.end()
        unit = match[2] or (_NEXT_UNIT.get(parts[-1][1]) if parts and position == len(text) else None)
        if unit is None:
            return None
        parts.append((float(match[1].replace(",", ".")), unit))
    (first, unit), *further = parts
    if unit == "'" and further and further[0][0] >= 12:  # No foot has so many inches, so 3'45" is a time.
        unit, further = "min", [(further[0][0], "s")]
    return Number(first, first, unit, tuple(further)) if further or unit == '"' else None


def _special_number(cell: str) -> Number | None:
    if zero := _ACCOUNTING_ZERO.fullmatch(cell):
        return Number(0.0, 0.0, zero[1] or zero[2])
    if infinite := _INFINITE.fullmatch(cell):
        return Number(float(f"{infinite[1]}inf"), float(f"{infinite[1]}inf"))
    return None
