"""Times of day and durations, which are read as numbers; and the clock and zone at the end of a date."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from coat_core.tables.grid import Spelling
from coat_core.tables.values.cells import Cells
from coat_core.tables.values.units import convert

# A clock follows no digit or colon, except after a year as SAS writes it: 19AUG2020:22:02:15. A year may follow it.
CLOCK = re.compile(
    r"(?i)(?:(?<![\d:a-su-z])|(?<=\d{4}:)|(?<=[a-z]\d\d:))(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?"
    r" ?(?:([ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|(?:utc|gmt)[-+]\d(?::\d\d)?|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?"
    r"|(?-i:[A-Z]{2,5})|[a-z]+/[\w/-]+)?(?: ?[(\[].*[)\]]| (?-i:[A-Z]{3,4}))?(?= \d{4}$|$)"
)
# Hours ahead of UTC. CST and BST have other meanings too. IST has no usual one, and so is not here.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2}
_ZONES |= {"EET": 2, "EEST": 3, "SAST": 2, "MSK": 3, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9}
_ZONES |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3, "HST": -10, "AKST": -9, "AKDT": -8}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_DOTTED_CLOCK = re.compile(r"([01]\d|2[0-3])\.([0-5]\d)\.00")
_DURATION = re.compile(r"(?:(\d{1,5}) days?,? )?(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:[.,]\d{1,9})?))?")
_MINUTES = re.compile(r"(?:(\d{1,4}):(?=[0-5]\d))?(\d\d?(?:[.,]\d{1,9})?)")
_LAP_TIME = re.compile(r"\d{1,3}:[0-5]\d[.,]\d{1,9}")


def read_times(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    """Read a column as hours, or as seconds if a cell such as 49:32 means minutes and seconds."""
    distinct = cells.distinct.to_pylist()
    unit = cells.plan.spelling.unit
    if unit not in ("seconds", "hours"):
        unit = "seconds" if _has_minutes(distinct) else "hours"
    values = np.array([_seconds(cell) if unit == "seconds" else _hours(cell) for cell in distinct], float)
    if not cells.accept(~np.isnan(values), "time"):
        return None
    values, unit = in_unit_of_time(values, unit, cells.plan.spelling.unit)
    example = {"seconds": ": 1:30 is 90", "hours": ": 6:30 is 6.5"}.get(unit, "")
    cells.note("Read the times in ", f" as {unit}{example}.", "kinds")
    return values[cells.codes], Spelling(unit=unit)


def in_unit_of_time(values: np.ndarray, unit: str, wanted: str) -> tuple[np.ndarray, str]:
    """Durations in the `wanted` unit if that is one of time, and else as they are; and the unit that they have."""
    if wanted in ("", unit) or (converted := convert(values, unit, wanted)) is None:
        return values, unit
    return converted, wanted


def parse_time(cell: str) -> float | None:
    """A time of day or a duration, in hours. A cell such as 60:40, whose parts add up to 100, is a ratio."""
    if ":" not in cell:
        return _hours(cell) if cell.endswith(".00") else None
    if is_lap_time(cell):
        return (_seconds(cell) or 0) / 3600
    is_ratio = re.fullmatch(r"\d\d:\d\d", cell) and int(cell[:2]) + int(cell[3:]) == 100
    return None if is_ratio else _hours(cell)


def is_lap_time(cell: str) -> bool:
    return bool(_LAP_TIME.fullmatch(cell))


def _has_minutes(cells: list[str]) -> bool:
    """Stopwatches write fractions of a second, or leave off the hours of the times that are under one."""
    if any(map(is_lap_time, cells)):
        return True
    matches = [match for match in map(_DURATION.fullmatch, cells) if match]
    short, long = [int(match[2]) for match in matches if not match[4]], [match for match in matches if match[4]]
    if not short or max(short) >= 60 or all(match[4] == "00" for match in long):
        return False
    # Some programs leave off the seconds of a time of day if they are 0, which they seldom are.
    are_few_hours = np.median([int(match[2]) for match in long]) < 5
    return bool(are_few_hours and (max(short) > 24 or len(short) > len(long) / 10))


def _seconds(cell: str) -> float | None:
    if match := _MINUTES.fullmatch(cell):
        return 60 * int(match[1] or 0) + float(match[2].replace(",", "."))
    return None if (hours := _hours(cell)) is None else round(3600 * hours, 6)


def _hours(cell: str) -> float | None:
    if match := _DURATION.fullmatch(cell):
        days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
        return (60 * (60 * (24 * days + hours) + minutes) + seconds) / 3600
    if dotted := _DOTTED_CLOCK.fullmatch(cell):
        return int(dotted[1]) + int(dotted[2]) / 60
    clock = CLOCK.fullmatch(cell)
    offset = clock_microseconds(clock) if clock and not clock["zone"] else None
    return None if offset is None else offset / 3.6e9


def clock_microseconds(clock: re.Match[str]) -> int | None:
    """The time since midnight, as the clock shows it."""
    hour, minute, second, fraction, half, _ = clock.groups()
    if int(hour) > (12 if half else 24):
        return None
    minutes = 60 * (int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)) + int(minute)
    return (60 * minutes + int(second or 0)) * 1_000_000 + int((fraction or "").ljust(6, "0")[:6])


def zone_microseconds(zone: str, moment: int) -> int | None:
    """How far a zone is ahead of UTC at a moment of its own clock, or None if the zone is unknown."""
    if "/" in zone and zone in _named_zones():
        offset = ZoneInfo(zone).utcoffset(datetime(1970, 1, 1) + timedelta(seconds=min(moment / 1e6, 2e11)))
        return (offset or timedelta()) // timedelta(microseconds=1)
    if "/" not in zone and (shift := re.search(r"([-+])(\d\d?):?(\d\d)?", zone)):
        return int(f"{shift[1]}1") * (60 * int(shift[2]) + int(shift[3] or 0)) * 60_000_000
    return _ZONES[zone.upper()] * 3_600_000_000 if zone.upper() in _ZONES else None


_named_zones = lru_cache(available_timezones)
