"""A column of text to numbers or dates, if it holds them, with a note for whatever was assumed."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, counted
from coat_core.tables.cells import Cells, Column, Plan, note_marks
from coat_core.tables.dates import dates_from_numbers, parse_clock, parse_date, parse_duration, read_dates
from coat_core.tables.grid import flags, lengths
from coat_core.tables.kinds import column_kind, name_words
from coat_core.tables.labels import is_yes_no
from coat_core.tables.notes import hint, places, quoted, some
from coat_core.tables.numbers import Numbers, parse_number, read_numbers
from coat_core.tables.table import Spelling

_DATE_WORDS = {"date", "datum", "fecha", "datetime", "timestamp", "dob", "birthdate", "birthday", "at"}
EXACT_INTEGERS = 2.0**53


def as_values(cells: Cells, plan: Plan) -> Column | None:
    plain = _plain_numbers(cells, plan)
    if plain is not None:
        return number_column(cells, plain, plan, Spelling("." if (plain > np.floor(plain)).any() else None))
    sample = cells.sample
    if plan.kind is None and (not sample or (len(cells.distinct) < 40 and is_yes_no(sample))):
        return None
    readers: dict[Callable[[Cells, Plan], Column | None], Callable[[str], object]] = {
        _as_numbers: parse_number,
        _as_clock_times: parse_clock,
        _as_dates: parse_date,
    }
    shares = {reader: sum(parse(cell) is not None for cell in sample) for reader, parse in readers.items()}
    if plan.kind == "numeric":
        del shares[_as_dates]
    best = max(shares, key=shares.__getitem__)
    if plan.kind == "date" and not (best is _as_numbers and shares[best]):
        best = _as_dates
    return best(cells, plan) if plan.kind or shares[best] >= 0.4 * len(sample) else None


def _plain_numbers(cells: Cells, plan: Plan) -> np.ndarray | None:
    """The quick way, for a column with nothing but empty cells and numbers as programs write them."""
    text, context = cells.text, cells.context
    decimal = (
        context.options.decimal
        or plan.spelling.decimal
        or context.habits.decimal
        or ("," if context.semicolons else ".")
    )
    if cells.kept_marks:
        return None
    empty = lengths(text) == 0
    if empty.any():
        text = pc.if_else(empty, None, text)
    try:
        # A cast that fails is slow, so a few cells go first.
        pc.cast(text[:50], pa.float64())
        values = pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    if np.isnan(values).all() or (decimal == "," and flags(pc.match_substring(cells.text, ".")).any()):
        return None
    if re.search(r"\n0\d", "\n".join(["", *cells.text[:50].to_pylist()])):
        cells.note("Read the digits in ", " as numbers, although some start with a zero as codes do.", "kinds")
    return values


def _note_infinite(cells: Cells, values: np.ndarray) -> bool:
    infinite = np.isinf(values)
    if infinite.any():
        where = places(cells.context.unit, cells.context.lines[infinite])
        cells.note("Infinite values in ", f" count as missing ({where}).")
    return bool(infinite.any())


def _as_numbers(cells: Cells, plan: Plan) -> Column | None:
    context = cells.context
    known = context.options.decimal or plan.spelling.decimal or context.habits.decimal
    numbers = read_numbers(
        cells.distinct,
        known,
        forced=bool(context.options.decimal),
        typed=context.typed,
        comma_is_likely=context.semicolons,
    )
    unit = plan.spelling.unit or max(numbers.units, key=lambda u: cells.counts[numbers.units[u]].sum(), default="")
    values = numbers.values
    foreign = [position for other, positions in numbers.units.items() if other != unit for position in positions]
    if unit.isalpha() and cells.counts[numbers.units.get(unit, [])].sum() < cells.counts[~np.isnan(values)].sum() / 2:
        # '12 kg' among bare numbers may be on another scale than they are.
        foreign, unit = foreign + ([] if plan.spelling.unit else numbers.units[unit]), plan.spelling.unit
    values[foreign] = np.nan
    if not _accept(cells, ~np.isnan(values), plan, "number"):
        return None
    _note_spelling(cells, numbers, unit, settled=bool(known))
    shown = numbers.decimal if numbers.marks_seen or numbers.doubtful else None
    return number_column(cells, values[cells.codes], plan, Spelling(shown, unit=unit))


def _note_spelling(cells: Cells, numbers: Numbers, unit: str, settled: bool) -> None:
    if len(numbers.marks_seen) > 1:
        cells.note("Both decimal points and decimal commas were read in ", option="decimal")
    elif numbers.doubtful and not numbers.marks_seen:
        mark = "," if "," in numbers.doubtful else "."
        meaning = "a little over one" if mark == numbers.decimal else "over a thousand"
        if "," in (mark, numbers.decimal) or (cells.context.semicolons and not settled):
            cells.note(f"A number written like 1{mark}234 was read as {meaning} in ", option="decimal")
    elif numbers.decimal == "," and numbers.marks_seen:
        cells.note("Decimal commas were read in ", option="decimal")
    if unit in numbers.units:
        bare = ~np.isnan(numbers.values) & (numbers.values != 0)
        bare[numbers.units[unit]] = False
        unscaled = f"; it is absent in {cells.where(bare)}" if bare.any() else ""
        cells.note(f"Took {quoted(unit)} off the numbers in ", f" without scaling them{unscaled}.", "kinds")


def _accept(cells: Cells, readable: np.ndarray, plan: Plan, what: str) -> bool:
    """Whether the cells that are no numbers (or dates) are few enough to be slips. If so, note them."""
    unread = cells.distinct.filter(~readable).to_pylist()
    gaps = np.zeros(len(readable), bool)
    gaps[~readable] = [cells.is_gap(cell) for cell in unread]
    strays = ~readable & ~gaps
    good, bad = int(cells.counts[readable].sum()), int(cells.counts[strays].sum())
    words = cells.distinct.filter(strays).to_pylist()
    if plan.kind and bad and not good:
        raise InputError(f"The column {cells.name!r} should hold {what}s, but has {some(words)}.{hint('kinds')}")
    # Among a handful of values, a word that keeps coming (2, 3, 4, 5more) is one more level.
    varied = readable.sum() > 10
    slips = bad <= max(1, good / (9 if varied else 100)) and good >= 2 * bad
    placeholders = varied and len(words) <= 3 and good >= bad
    singles = readable.sum() > 3 and bad == len(words) <= good / 4
    if not plan.kind and (not good or not (slips or placeholders or singles) or cells.kept_marks & set(words)):
        if good >= bad > 0:
            cells.note("Read ", f" as labels: beside {what}s it holds {some(words)}.", "kinds")
        return False
    if bad:
        count = f"{counted(bad, 'cell')} that {'is' if bad == 1 else 'are'} no {what}"
        cells.note(
            "In ",
            f", {count} {'counts' if bad == 1 else 'count'} as missing: {some(words)} in {cells.where(strays)}.",
            "kinds",
        )
    note_marks(cells, gaps)
    return True


def number_column(cells: Cells, values: np.ndarray, plan: Plan, spelling: Spelling) -> Column:
    if _note_infinite(cells, values):
        values = np.where(np.isinf(values), np.nan, values)
    for mark in sorted(cells.extra_marks):
        number = parse_number(mark)
        if number and (marked := values == (number.with_point or number.with_comma or 0)).any():
            values = np.where(marked, np.nan, values)
            cells.note(f"Read {quoted(mark)} as missing in ")
    if plan.kind == "date" or (plan.kind is None and _DATE_WORDS & set(name_words(cells.name)[-1:])):
        if dates := dates_from_numbers(values):
            cells.note("Read the numbers in ", f" as dates: {dates[1]}.", "kinds")
            return Column(pd.Series(dates[0], name=cells.name), "date")
        if plan.kind:
            raise InputError(f"The column {cells.name!r} should hold dates, but has plain numbers.{hint('kinds')}")
    gaps = np.isnan(values)
    whole = all(
        ((part == np.trunc(part)) & (np.abs(part) <= EXACT_INTEGERS) | np.isnan(part)).all()
        for part in (values[:100], values)
    )
    series = pd.Series(values.astype(np.int64) if whole and not gaps.any() else values, name=cells.name, copy=False)
    if plan.kind is None and whole and gaps.any() and column_kind(series.astype("Int64")) == "identifier":
        return Column(series.astype("Int64"), "identifier")
    return Column(series, plan.kind or column_kind(series), spelling)


def _as_clock_times(cells: Cells, plan: Plan) -> Column | None:
    hours = np.array([parse_duration(cell) or parse_clock(cell) for cell in cells.distinct.to_pylist()], float)
    if not _accept(cells, ~np.isnan(hours), plan, "time"):
        return None
    cells.note("Read the times in ", " as hours: 6:30 is 6.5.", "kinds")
    return number_column(cells, hours[cells.codes], plan, Spelling())


def _as_dates(cells: Cells, plan: Plan) -> Column | None:
    context = cells.context
    orders = (context.options.day_first, plan.spelling.day_first, context.habits.day_first)
    known = next((order for order in orders if order is not None), None)
    european = context.habits.decimal == "," or context.semicolons or None
    dates = read_dates(cells.distinct, european if known is None else known, orders[0] is not None)
    moments = np.where(cells.among(cells.extra_marks), np.datetime64("NaT", "us"), dates.values)
    if not _accept(cells, ~np.isnat(moments), plan, "date"):
        return None
    order = "day first" if dates.day_first else "month first"
    if dates.mixed:
        cells.note("The dates in ", f" were read {order} where that gives a date, and else the other way.", "day_first")
    elif dates.doubtful and known is None:
        cells.note(
            "The dates in ",
            f", such as {quoted(dates.doubtful)}, fit both orders. They were read {order}.",
            "day_first",
        )
    elif dates.day_first is not None:
        cells.note("The dates in ", f" were read {order}.", "day_first")
    if dates.zoned:
        cells.note("The times in ", " were converted to UTC.")
    series = pd.Series(moments[cells.codes], name=cells.name)
    return Column(series, plan.kind or column_kind(series), Spelling(day_first=dates.day_first))
