"""Dates that were saved as plain numbers: 2024013114, a spreadsheet's day numbers, or Unix times."""

import numpy as np

_SECONDS_A_DAY = 86_400
_SPREADSHEET_DAYS_TO_1970 = 25_569
# By its number of digits, what a calendar stamp holds.
_STAMPS = {
    6: "year and month",
    8: "year, month and day",
    10: "year, month, day and hour",
    12: "year, month, day, hour and minute",
    14: "year, month, day and time",
}
# Each clock's likely range (about 1930 to 2100, or from 1980 for Unix times), and the seconds in one of its steps.
_CLOCKS = {
    "a spreadsheet's day numbers": (1e4, 8e4, _SECONDS_A_DAY),
    "seconds since 1970": (3e8, 4e9, 1),
    "milliseconds since 1970": (3e11, 4e12, 1e-3),
    "microseconds since 1970": (3e14, 4e15, 1e-6),
}
# About one in thirty numbers is a valid day by chance, so this many different ones are no accident.
_STAMPS_TO_BE_SURE = 8


def dates_from_numbers(values: np.ndarray, are_dates: bool, may_be_dates: bool) -> tuple[np.ndarray, str] | None:
    """The dates, and what kind of number held them. Unless the column is known to hold dates, only stamps count."""
    is_likely = are_dates or may_be_dates
    if not is_likely and values[0] < 1e7:  # This spares most columns any work.
        return None
    present = ~np.isnan(values)
    numbers = values[present]
    if not len(numbers):
        return None
    found = _from_stamps(numbers, is_likely) or (_from_clock(numbers) if are_dates else None)
    if found is None:
        return None
    moments = np.full(len(values), np.datetime64("NaT", "us"))
    moments[present] = found[0]
    return moments, found[1]


def _from_stamps(numbers: np.ndarray, is_likely: bool) -> tuple[np.ndarray, str] | None:
    """A stamp goes before a Unix time, which as 2018091500 would be in 2033 and only by chance spell a date."""
    length = len(f"{numbers.max():.0f}")
    if length not in _STAMPS or numbers.min() < 10 ** (length - 1) or (numbers != np.floor(numbers)).any():
        return None
    if not is_likely and (length < 8 or len(np.unique(numbers[:10_000])) < _STAMPS_TO_BE_SURE):
        return None
    digits = numbers.astype(np.int64) * 10 ** (14 - length)
    year = digits // 10**10
    month, day, hour, minute, second = (digits // 10**place % 100 for place in (8, 6, 4, 2, 0))
    day = day + (length == 6)
    # Ten digits that start with 15 to 18 are the Unix times of our own years.
    is_valid = (year >= (1500 if length == 8 and is_likely else 1900)) & (year <= 2100) & (month >= 1) & (month <= 12)
    if not (is_valid & (hour <= 24) & (minute < 60) & (second < 60)).all():
        return None
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    if (days.astype("datetime64[M]") != months).any():
        return None
    return days.astype("datetime64[s]") + (3600 * hour + 60 * minute + second), f"{_STAMPS[length]} in one number"


def _from_clock(numbers: np.ndarray) -> tuple[np.ndarray, str] | None:
    for what, (low, high, step) in _CLOCKS.items():
        if low <= numbers.min() and numbers.max() < high:
            seconds = numbers * step
            if step == _SECONDS_A_DAY:
                seconds = np.round(seconds) - _SPREADSHEET_DAYS_TO_1970 * _SECONDS_A_DAY
            return np.round(seconds * 1e6).astype("int64").view("datetime64[us]"), what
    return None
