"""Stata, SPSS and SAS store a date as a number. The column's display format says what that number counts."""

import re

import numpy as np

_DAY = 86_400
_MICROSECONDS = 1_000_000
_EPOCHS = {"stata": "1960-01-01", "sas": "1960-01-01", "spss": "1582-10-14"}
# Each package's formats, with what they count. The first pattern that matches the start of a format is taken.
_FORMATS = {
    "stata": {
        r"%-?t[cC]": "milliseconds",
        r"%-?t?d": "days",
        r"%-?tw": "weeks",
        r"%-?tm": "months",
        r"%-?tq": "quarters",
        r"%-?th": "half-years",
        r"%-?ty": "years",
    },
    "sas": {
        r"(?i)DATETIME|DATEAMPM|DT|MDYAMPM|NLDATM|EURDFDT|(?:[BE]|IS)8601(?:D[NTXZ]|LX)": "seconds",
        r"(?i)TIME|TOD|HHMM|HOUR|MMSS|NLTIM|(?:[BE]|IS)8601(?:T[MXZ]|LZ)": "duration",
        r"(?i)DATE|DAY|DDMMYY|MMDDYY|MMYY|YY|YEAR|MON|QTR|WEEK|WORDDAT|DOWNAME|JUL|NLDATE|EURDF|MINGUO|NENGO"
        r"|(?:[BE]|IS)8601DA": "days",
    },
    "spss": {
        r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": "seconds",
        r"[DM]?TIME": "duration",
    },
}
_SECONDS = {"milliseconds": 0.001, "seconds": 1, "days": _DAY}
_PERIODS_A_YEAR = {"weeks": 52, "months": 12, "quarters": 4, "half-years": 2, "years": 1}
_LONGEST_YEARS = 9000


def counted_unit(package: str, display_format: str) -> str | None:
    """What the numbers of a column with this format count, or None if they are no dates or durations."""
    # SAS users name their own formats too, such as DAYGRP or YEARF. No built-in one ends like these.
    if package == "sas" and re.search(r"(?i)(?:F|FMT|GRP|CAT|_)\d*\.?$", display_format):
        return None
    return next((unit for pattern, unit in _FORMATS[package].items() if re.match(pattern, display_format)), None)


def as_dates(numbers: np.ndarray, package: str, unit: str) -> np.ndarray | None:
    """None if a number lies beyond any calendar. A period gives its first day, and NaN gives NaT."""
    present = ~np.isnan(numbers)
    counts = numbers[present] - (1960 if unit == "years" else 0)
    per_year = _PERIODS_A_YEAR.get(unit) or 365 * _DAY / _SECONDS[unit]
    if (np.abs(counts) > _LONGEST_YEARS * per_year).any():
        return None
    moments = np.full(len(numbers), np.datetime64("NaT", "us"))
    if unit in _SECONDS:
        offsets = np.round(counts * _SECONDS[unit] * _MICROSECONDS).astype(np.int64)
        moments[present] = np.datetime64(_EPOCHS[package], "us") + offsets
        return moments
    years, periods = np.divmod(np.floor(counts).astype(np.int64), _PERIODS_A_YEAR[unit])
    new_years = np.datetime64("1960-01") + 12 * years
    if unit == "weeks":  # Stata starts week 1 on the first of January.
        moments[present] = new_years.astype("datetime64[D]") + 7 * periods
    else:
        moments[present] = new_years + periods * (12 // _PERIODS_A_YEAR[unit])
    return moments
