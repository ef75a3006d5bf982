"""Times of day and durations, which are read as hours."""

import re

import numpy as np

from coat_core.tables.grid import Spelling
from coat_core.tables.values.cells import Cells

CLOCK = re.compile(
    r"(?i)(?<![\d:])(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?P<zone>z|utc|gmt|(?:utc|gmt)[-+]\d(?::\d\d)?|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)?$"
)
_DOTTED_CLOCK = re.compile(r"([01]\d|2[0-3])\.([0-5]\d)\.00")
_DURATION = re.compile(r"(?:(\d{1,5}) days?,? )?(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:[.,]\d{1,9})?))?")


def read_times(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    hours = np.array([_duration(cell) or parse_time(cell) for cell in cells.distinct.to_pylist()], float)
    if not cells.accept(~np.isnan(hours), "time"):
        return None
    cells.note("Read the times in ", " as hours: 6:30 is 6.5.", "kinds")
    return hours[cells.codes], Spelling()


def parse_time(cell: str) -> float | None:
    """A time of day, such as 6:30 pm, or a duration with seconds, such as 36:30:00, in hours."""
    if cell.count(":") == 2 and (hours := _duration(cell)) is not None:
        return hours
    if dotted := _DOTTED_CLOCK.fullmatch(cell):
        return int(dotted[1]) + int(dotted[2]) / 60
    clock = CLOCK.match(cell)
    offset = clock_microseconds(clock) if clock and not clock["zone"] else None
    return None if offset is None else offset / 3.6e9


def _duration(cell: str) -> float | None:
    """By itself 60:40 may be a ratio, so this is only for columns that are known to hold times."""
    if not (match := _DURATION.fullmatch(cell)):
        return None
    days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return (60 * (60 * (24 * days + hours) + minutes) + seconds) / 3600


def clock_microseconds(clock: re.Match[str]) -> int | None:
    """The time since midnight, in UTC if the clock has a zone."""
    hour, minute, second, fraction, half, zone = clock.groups()
    if int(hour) > (12 if half else 24):
        return None
    minutes = 60 * (int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)) + int(minute)
    if zone and (shift := re.search(r"([-+])(\d\d?):?(\d\d)?", zone)):
        minutes -= int(f"{shift[1]}1") * (60 * int(shift[2]) + int(shift[3] or 0))
    return (60 * minutes + int(second or 0)) * 1_000_000 + int((fraction or "").ljust(6, "0")[:6])
