"""Dates and times in their usual spellings."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache

import numpy as np
import pyarrow as pa

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mars marzo marco maart mrz mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_CLOCK = re.compile(
    r"(?i)(?<![\d:])(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(z|utc|gmt|(?:utc|gmt)[-+]\d(?::\d\d)?|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)?$"
)
_DOTTED_CLOCK = re.compile(r"([01]\d|2[0-3])\.([0-5]\d)\.00")
_DURATION = re.compile(r"(?:(\d{1,5}) days?,? )?(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:[.,]\d{1,9})?))?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?|-(\d\d)|年(\d\d?)月(\d\d?)日)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_EPOCH = date(1970, 1, 1).toordinal()
_MICROSECONDS_A_DAY = 86_400_000_000
_LONGEST = 60

# Days since 1970 if the day is written first, and if the month is.
Days = tuple[int | None, int | None]


@dataclass(frozen=True)
class Dates:
    """A column's distinct cells as dates, NaT for the cells that are none."""

    values: np.ndarray
    day_first: bool | None
    """The order that was used; None if no cell depends on it."""
    doubtful: str
    """A cell such as 01/02/2024, if no other cell settles its order."""
    mixed: bool
    zoned: bool


def read_dates(distinct: pa.Array, day_first: bool | None, forced: bool) -> Dates:
    """Read distinct cells. Their own evidence settles the order; failing that, or if `forced`, `day_first` does."""
    try:
        distinct[:20].cast(pa.timestamp("us"))
        return Dates(distinct.cast(pa.timestamp("us")).to_numpy(), None, "", mixed=False, zoned=False)
    except pa.ArrowInvalid:
        cells = distinct.to_pylist()
    # Many moments share a day. The cache ends with this call, as it holds a user's cells.
    days = cache(_days)
    parsed = [parse_date(cell, days) for cell in cells]
    by_day, by_month = (
        np.array([None if moment is None else moment[order] for moment in parsed], "datetime64[us]") for order in (0, 1)
    )
    only_day, only_month = np.isnat(by_month) & ~np.isnat(by_day), np.isnat(by_day) & ~np.isnat(by_month)
    doubts = np.flatnonzero((by_day < by_month) | (by_day > by_month))
    settled = bool(only_day.any() or only_month.any())
    if settled and not forced:
        day_first = bool(only_day.sum() >= only_month.sum())
    elif day_first is None and len(doubts):
        day_first = _likelier_day_first(cells[doubts[0]], by_day, by_month)
    chosen, other = (by_day, by_month) if day_first else (by_month, by_day)
    return Dates(
        values=np.where(np.isnat(chosen), other, chosen),
        day_first=day_first if settled or len(doubts) else None,
        doubtful=cells[doubts[0]] if len(doubts) and not settled else "",
        mixed=bool((only_month if day_first else only_day).any()),
        zoned=any(moment[2] for moment in parsed if moment),
    )


def _likelier_day_first(example: str, by_day: np.ndarray, by_month: np.ndarray) -> bool:
    """The order that puts the rows in sequence; else day first, unless written the American way, with slashes."""
    in_order = [bool((np.diff(values[~np.isnat(values)]) >= np.timedelta64(0)).all()) for values in (by_day, by_month)]
    return in_order[0] if in_order[0] != in_order[1] else "/" not in example


def parse_date(cell: str, read_day: Callable[[str], Days] | None = None) -> tuple[int | None, int | None, bool] | None:
    """Microseconds since 1970 if the day comes first and if the month does, and whether a zone was given."""
    if not 6 <= len(cell) <= _LONGEST:
        return None
    clock = _CLOCK.search(cell) if ":" in cell else None
    offset = _microseconds(clock) if clock else 0
    days = (read_day or _days)(cell[: clock.start()].rstrip("T ,") if clock else cell)
    if offset is None or days == (None, None):
        return None
    by_day, by_month = (None if day is None else day * _MICROSECONDS_A_DAY + offset for day in days)
    return by_day, by_month, bool(clock and clock[6] and re.search("[1-9]", clock[6]))


def parse_clock(cell: str) -> float | None:
    """A time of day, such as 6:30 pm, in hours since midnight; or a duration with seconds, such as 36:30:00."""
    if cell.count(":") == 2 and (hours := parse_duration(cell)) is not None:
        return hours
    if dotted := _DOTTED_CLOCK.fullmatch(cell):
        return int(dotted[1]) + int(dotted[2]) / 60
    clock = _CLOCK.match(cell)
    offset = _microseconds(clock) if clock and not clock[6] else None
    return None if offset is None else offset / 3.6e9


def parse_duration(cell: str) -> float | None:
    """In hours. By itself 60:40 may as well be a ratio, so it is for columns that are known to hold times."""
    if not (match := _DURATION.fullmatch(cell)):
        return None
    days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return (60 * (60 * (24 * days + hours) + minutes) + seconds) / 3600


def _microseconds(clock: re.Match[str]) -> int | None:
    hour, minute, second, fraction, half, zone = clock.groups()
    if int(hour) > (12 if half else 24):
        return None
    minutes = 60 * (int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)) + int(minute)
    if zone and (shift := re.search(r"([-+])(\d\d?):?(\d\d)?", zone)):
        minutes -= int(f"{shift[1]}1") * (60 * int(shift[2]) + int(shift[3] or 0))
    return (60 * minutes + int(second or 0)) * 1_000_000 + int((fraction or "").ljust(6, "0")[:6])


def _days(text: str) -> Days:
    if match := _YEAR_FIRST.fullmatch(text):
        day = _day(match[1], match[3] or match[5] or match[6], match[4] or match[7] or 1)
        return day, day
    if match := _YEAR_LAST.fullmatch(text):
        if match[2] != "/" and len(match[4]) == 2 and len(text) < 8:
            return None, None  # 1.2.10 is a version, and 3-4-12 a score
        return _day(match[4], match[3], match[1]), _day(match[4], match[1], match[3])
    day = _named_month(text)
    return day, day


def _named_month(text: str) -> int | None:
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    parts = re.findall(
        r"[a-z]+|\d+|[^-/., ]", re.sub(r"(?<=\d)(?:st|nd|rd|th|er)\b| (?:of|de|at)\b", "", _WEEKDAY.sub("", plain))
    )
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    numbers = [part for part in parts if part.isdigit()]
    if len(months) != 1 or len(parts) != len(numbers) + 1:
        return None
    if len(numbers) == 1 and len(numbers[0]) == 4:
        return _day(numbers[0], months[0], 1)
    if len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _day(year, months[0], day) if len(year) in (2, 4) and len(day) <= 2 else None


def _day(year: str, month: str | int, day: str | int) -> int | None:
    full_year = int(year) + (0 if len(year) > 2 else 2000 if int(year) < 69 else 1900)
    try:
        return date(full_year, int(month), int(day)).toordinal() - _EPOCH if full_year >= 1500 else None
    except ValueError:
        return None


def dates_from_numbers(values: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Dates that were saved as numbers, and what kind of number, if all of them are in a likely range."""
    present = ~np.isnan(values)
    if not present.any():
        return None
    low, high = values[present].min(), values[present].max()
    moments = np.full(len(values), np.datetime64("NaT", "us"))
    if low >= 10_000 and high < 80_000:
        seconds, what = np.round((values[present] - 25_569) * 86_400), "a spreadsheet's day numbers"
    elif low >= 3e8 and high < 4e9:
        seconds, what = values[present], "seconds since 1970"
    elif low >= 3e11 and high < 4e12:
        seconds, what = values[present] / 1000, "milliseconds since 1970"
    elif low >= 15e6 and high < 22e6:
        distinct, codes = np.unique(values[present].astype(int).astype(str), return_inverse=True)
        days = np.array([_day(text[:4], text[4:6], text[6:]) for text in distinct], float)
        seconds, what = days[codes] * 86_400, "year, month and day in one number"
    else:
        return None
    if np.isnan(seconds).any():
        return None
    moments[present] = np.round(seconds * 1e6).astype("int64").view("datetime64[us]")
    return moments, what
