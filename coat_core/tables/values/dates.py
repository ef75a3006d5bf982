"""Dates in their usual spellings.

dateutil reads the dates with a month's name. Dates in digits and times are read here, because dateutil silently swaps
a day and a month that do not fit, takes GMT+1 for an hour behind, and would need a minute for a million moments.
"""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from coat_core.tables.grid import Spelling, flags
from coat_core.tables.notes import quoted, some
from coat_core.tables.values.cells import Cells, TwoReadings
from coat_core.tables.values.times import CLOCK, clock_microseconds, zone_microseconds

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
_YEAR_FIRST = re.compile(r"(\d{4})(?:([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?|-(\d\d)|年(\d\d?)月(\d\d?)日)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
# ISO 8601 without its hyphens or colons, as in 20141013T000000.
_COMPACT = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)[T _](\d\d):?(\d\d)(?::?(\d\d))?(?!\d)")
_MONTH_AND_SHORT_YEAR = re.compile(r"([a-z]+)\.?(?:[-/]| ?')(\d\d)")  # As Excel shows a month: Sep-63.
_DOTTED_TIME = re.compile(r"(?<=\d\d )(\d\d?)\.([0-5]\d)\.([0-5]\d)\b")  # As in Oracle's 05-JAN-24 10.30.15 AM.
_EPOCH = date(1970, 1, 1).toordinal()
_MICROSECONDS_A_DAY = 86_400_000_000
_LONGEST = 80
_LATE, _NEVER = np.datetime64("2030-01-01", "us"), np.datetime64("9999-01-01", "us")
_BIRTH_WORDS = {"birth", "born", "dob", "birthdate", "birthday", "geburtsdatum", "naissance", "nacimiento"}
_FUTURE_NAME = re.compile(r"\b(?:matur|expir|due\b|until\b|deadline|forecast)")

# Days since 1970 if the month is written first, and if the day is.
Days = tuple[int | None, int | None]


class Moment(NamedTuple):
    """Microseconds since 1970 if the month is written first and if the day is, and the zone that the cell names."""

    month_first: int | None
    day_first: int | None
    zone: str


class _Vocabulary(parser.parserinfo):
    # The short form "jui" is left out, as it could be June or July in French.
    MONTHS = tuple(
        tuple({name[:size] for name in names.split() for size in (3, 4, None)} - {"jui"}) for names in _MONTH_NAMES
    )
    JUMP = (*parser.parserinfo.JUMP, "de", "er")

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil's own rule for two digits depends on today's date."""
        return year if century_specified else _full_year(year)


_VOCABULARY = _Vocabulary()


def read_dates(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    """The user's option settles 01/02/2024. Failing that the column's other cells do, and then the file's."""
    readings, zones = _read_both_ways(cells.distinct)
    doubtful = cells.distinct[readings.doubtful[0]].as_py() if len(readings.doubtful) else ""
    evidence = (
        cells.context.options.day_first,
        readings.shows_second,
        cells.plan.spelling.day_first,
        cells.habits.day_first,
    )
    known = next((order for order in evidence if order is not None), None)
    day_first = _likelier_day_first(cells, readings, doubtful) if known is None and doubtful else bool(known)
    moments = np.where(cells.among(cells.also_missing), np.datetime64("NaT", "us"), readings.values(second=day_first))
    if not cells.accept(~np.isnat(moments), "date"):
        return None
    order, order_matters = "day first" if day_first else "month first", doubtful or readings.shows_second is not None
    if readings.only_first if day_first else readings.only_second:
        cells.note("The dates in ", f" were read {order} where that gives a date, and else the other way.", "day_first")
    elif doubtful and known is None:
        cells.note(
            "The dates in ", f", such as {quoted(doubtful)}, fit both orders. They were read {order}.", "day_first"
        )
    elif order_matters:
        cells.note("The dates in ", f" were read {order}.", "day_first")
    _note_zones(cells, zones)
    _note_short_years(cells)
    _note_never(cells, moments)
    in_past = _settle_century(cells, moments)
    return moments[cells.codes], Spelling(day_first=day_first if order_matters else None, in_past=in_past)


def _read_both_ways(cells: pa.Array) -> tuple[TwoReadings, set[str]]:
    """The cells month first and day first, and the zones that they name."""
    try:
        cells[:20].cast(pa.timestamp("us"))
        iso = cells.cast(pa.timestamp("us")).to_numpy()
        return TwoReadings(iso, iso), set()
    except pa.ArrowInvalid:
        # Many moments share a day. The cache ends with this call, as it holds a user's cells.
        days = cache(_days)
    parsed = [parse_date(cell, days) or Moment(None, None, "") for cell in cells.to_pylist()]
    month_first, day_first, zones = zip(*parsed, strict=True)
    return TwoReadings(np.array(month_first, "datetime64[us]"), np.array(day_first, "datetime64[us]")), set(zones)


def _note_short_years(cells: Cells) -> None:
    months = [_MONTH_AND_SHORT_YEAR.fullmatch(cell.lower()) for cell in cells.sample]
    if months and all(month and 1 <= int(month[2]) <= 31 for month in months):
        example = quoted(cells.sample[0])
        cells.note("In ", f", the number in a date such as {example} was taken as the year, not as the day.", "kinds")


def _note_never(cells: Cells, moments: np.ndarray) -> None:
    """Databases write the year 9999 for 'never'."""
    for at in np.flatnonzero(moments >= _NEVER)[:1]:
        after = ", and may mean 'never'. It was kept as a date; mark it as missing if so."
        cells.note(f"The date {quoted(cells.distinct[at].as_py())} stands apart from the others in ", after)


def _settle_century(cells: Cells, moments: np.ndarray) -> bool | None:
    """Two digits from 30 to 68 may be in either century. Move those dates back if they are past, and say whether."""
    late = moments >= _LATE
    if late.any():
        late &= ~flags(pc.match_substring_regex(cells.distinct, "[0-9]{4}"))
    if not late.any():
        return None
    earlier = (pd.DatetimeIndex(moments[late]) - pd.DateOffset(years=100)).to_numpy()
    others = moments[~late & (moments < _NEVER)]
    words = " ".join(cells.name_words)
    if cells.plan.spelling.in_past is not None:
        in_past = cells.plan.spelling.in_past
    elif _BIRTH_WORDS.intersection(cells.name_words):
        in_past = True
    elif _FUTURE_NAME.search(words):
        in_past = False
    else:  # The century that keeps the column's dates closer together.
        in_past = bool(not len(others) or others.max() - earlier.min() < moments[late].max() - others.min())
    if in_past:
        moments[late] = earlier
    example = quoted(cells.distinct.filter(late)[0].as_py())
    year = pd.Timestamp(moments[late][0]).year
    cells.note("In ", f", {example} was taken to be in {year}. If that is wrong, write the years in full.")
    return in_past


def _note_zones(cells: Cells, zones: set[str]) -> None:
    hours = {zone: zone_microseconds(zone, 0) for zone in sorted(zones - {""})}
    if unknown := [zone for zone, ahead in hours.items() if ahead is None]:
        cells.note("The times in ", f" with the zone {some(unknown)} were taken as written, as that zone is not known.")
    if any(hours.values()):
        named = [f"{zone} as UTC{ahead / 3.6e9:+g}" for zone, ahead in hours.items() if ahead and zone.isalpha()]
        cells.note("The times in ", f" were converted to UTC{', taking ' * bool(named)}{', '.join(named)}.")


def _likelier_day_first(cells: Cells, readings: TwoReadings, example: str) -> bool:
    """The day is first in a European file. Else the order that sorts the rows wins, and else slashes are American."""
    if cells.habits.decimal == "," or cells.context.has_semicolons:
        return True
    by_month, by_day = (not (np.diff(readings.values(second)) < np.timedelta64(0)).any() for second in (False, True))
    return by_day if by_day != by_month else "/" not in example


def parse_date(cell: str, read_day: Callable[[str], Days] | None = None) -> Moment | None:
    if not 6 <= len(cell) <= _LONGEST:
        return None
    if (cell[4] != "-" or ":" not in cell) and (compact := _COMPACT.match(cell)):
        cell = "{}-{}-{} {}:{}:{}".format(*compact.groups("00")) + cell[compact.end() :]
    cell = _DOTTED_TIME.sub(r"\1:\2:\3", cell) if "." in cell and " " in cell else cell
    clock = CLOCK.search(cell) if ":" in cell else None
    offset = clock_microseconds(clock) if clock else 0
    day_text = cell[: clock.start()].rstrip("T ,:") + cell[clock.end() :] if clock else cell
    days = (read_day or _days)(day_text)
    if offset is None or days == (None, None):
        return None
    moments = [None if day is None else day * _MICROSECONDS_A_DAY + offset for day in days]
    if zone := (clock["zone"] or "") if clock else "":
        moments = [None if local is None else local - (zone_microseconds(zone, local) or 0) for local in moments]
    return Moment(moments[0], moments[1], zone)


def _days(text: str) -> Days:
    if match := _YEAR_LAST.fullmatch(text):
        if match[2] != "/" and len(match[4]) == 2 and len(text) < 8:
            return None, None  # 1.2.10 is a version, and 3-4-12 is a score.
        year = _full_year(int(match[4])) if len(match[4]) == 2 else match[4]
        return _day(year, match[1], match[3]), _day(year, match[3], match[1])
    match = _YEAR_FIRST.fullmatch(text)
    day = _day(match[1], match[3] or match[5] or match[6], match[4] or match[7] or 1) if match else _named_month(text)
    return day, day


def _named_month(text: str) -> int | None:
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    if short := _MONTH_AND_SHORT_YEAR.fullmatch(plain):
        month = _VOCABULARY.month(short[1])
        return _day(_full_year(int(short[2])), month, 1) if month else None
    # dateutil fills in whatever is lacking, and so would make a date of "May 5".
    has_month = any(_VOCABULARY.month(word) for word in re.findall("[a-z]+", plain))
    if not has_month or not re.fullmatch(r"\D*(?:\d{4}|\d\d?[^\d:]+\d\d(?:\d\d)?|\d{4}\D+\d\d?)\D*", plain):
        return None
    try:
        found = parser.parse(re.sub(r"\. ?", " ", plain), _VOCABULARY, default=datetime(1, 1, 1))
    except (ValueError, OverflowError):
        return None
    return _day(found.year, found.month, found.day)


def _full_year(two_digits: int) -> int:
    return two_digits + (2000 if two_digits < 69 else 1900)


def _day(year: str | int, month: str | int, day: str | int) -> int | None:
    try:
        return date(int(year), int(month), int(day)).toordinal() - _EPOCH if int(year) >= 1500 else None
    except ValueError:
        return None
