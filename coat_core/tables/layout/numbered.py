"""Rows of numbers that name the columns: 0, 1, 2, or years, wavelengths or dates."""

import numpy as np

from coat_core.tables.grid import Row
from coat_core.tables.layout.body import Body
from coat_core.tables.values.spelled_numbers import number_in


def values_are_names(row: Row, body: Body, other_signs: bool) -> bool:
    """Such names run in order and are unlike the values below. It takes less if `other_signs` point to a header."""
    cells = body.values(row)
    below = np.array([number_in(cell) for at in body.value_columns[:50] for cell in body.samples[at][:20]])
    # pandas numbers unnamed columns from 0. A short run of such numbers may also be a row of counts.
    if cells == [str(at) for at in range(len(cells))] and len(cells) + other_signs > 1:
        return len(cells) > 3 or other_signs or not ((below == np.floor(below)) & (below >= 0)).all()
    names = np.array([number for number in map(number_in, cells) if not np.isnan(number)])
    if not len(names):
        return not np.isnan(below).any()  # These are dates, which are names only above numbers.
    years = _are_years(names) and not _are_years(below)
    # Years may start again under each of several group names.
    steps = np.diff(list(dict.fromkeys(names)) if years else names).round(9)
    if not len(steps) or steps.min() <= 0 <= steps.max():
        return False
    even = len(steps) > 1 and steps.min() == steps.max()
    apart = not ((names.min() - 1 <= below) & (below <= names.max() + 1)).any()
    if other_signs:
        return years or even or (apart and len(names) > 2) or len(names) > 4
    return (years and apart) or (len(names) > 4 and (apart or even))


def _are_years(numbers: np.ndarray) -> bool:
    return all(1800 < number < 2200 and number % 1 == 0 for number in numbers)


def repeat_by_group(names: Row) -> bool:
    """Whether the same names come under each of several groups, as in 1, 2, 1, 2."""
    once = list(dict.fromkeys(names))
    return 1 < len(once) < len(names) and names == once * (len(names) // len(once))
