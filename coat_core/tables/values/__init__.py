"""What the cells mean: numbers, dates, labels and gaps. This file has the steps that look at all columns together."""

import re
from collections import Counter, deque

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from coat_core.parallel import ROWS_WORTH_THREADS, map_on_cores
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Plan, Spelling, spread
from coat_core.tables.kinds import ROWS_TO_JUDGE, name_words
from coat_core.tables.values.cells import Cells, Column
from coat_core.tables.values.column import read_column
from coat_core.tables.values.dates import parse_date
from coat_core.tables.values.gaps import is_missing_value
from coat_core.tables.values.numbers import are_code_lists
from coat_core.tables.values.spelled_numbers import parse_number, parse_quantity
from coat_core.tables.values.times import parse_time

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_COUNTED_THINGS = {"x", "t", "n", "time", "year", "day", "week", "month", "age", "step", "epoch", "rank", "period"}
_FIRST_LOOK = 10


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date or a time. '100m' and '2019 sales' may well be names, so they are not."""
    if _PLAIN_NUMBER.fullmatch(cell):
        return True
    number = parse_number(cell)
    return bool((number and not number.unit.isalpha()) or parse_date(cell)) or parse_time(cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell would be out of place among values. A gap or a limit such as <0.05 would not."""
    if is_value(cell) or is_missing_value(cell):
        return False
    number = parse_quantity(cell)
    return number is None or not number.is_limit


def read_columns(grid: Grid, plans: dict[str, Plan], context: Context, first_is_named: bool) -> dict[str, Column]:
    """Type each of the grid's columns. `plans` has their names, in order."""
    habits, columns, notes = _habits(grid, context), dict[str, Column](), context.notes
    each = zip(plans.items(), grid.columns, strict=True)
    unread = deque(Cells(name, text, plan, grid, context, habits) for (name, plan), text in each)
    if len(grid) >= ROWS_WORTH_THREADS:
        list(map_on_cores(_count_words, unread))
    for name, plan in plans.items():
        column = read_column(unread.popleft())  # Each column's codes are let go once it is read.
        if not columns and plan.kind is None and len(plans) > 2:
            column = _as_first_column(name, column, first_is_named)
        if column.kind == "identifier" and (plan.kind is None or plan.declared):
            notes.about(name, "Read the values of ", " as identifiers, which only name the rows.", "kinds")
        elif column.kind == "constant" and pd.isna(column.values).all():
            notes.about(name, "There are no values in ")
        elif column.kind == "constant" and plan.kind is None and pd.isna(column.values).any():
            notes.about(name, "There is only one value beside the gaps in ")
        columns[name] = column
    return columns


def _count_words(cells: Cells) -> None:
    """Finding the distinct cells is most of the work on a column of words, and Arrow does it without the GIL."""
    if pa.types.is_string(cells.text.type) and any(map(is_word, cells.text[:_FIRST_LOOK].to_pylist())):
        _ = cells.counts


def _habits(grid: Grid, context: Context) -> Spelling:
    """The decimal mark and the order of dates, if the columns that leave no doubt agree."""
    rows = spread(len(grid), 100 if len(grid.columns) < 50 else 10)
    decimals, orders = Counter[str](), set()
    for column in grid.columns[:200]:
        cells = set(column.take(rows).to_pylist()) if pa.types.is_string(column.type) else set()
        numbers = [number for cell in cells if ("." in cell or "," in cell) and (number := parse_number(cell))]
        pairs = [(number.with_point, number.with_comma) for number in numbers]
        votes = Counter("." if comma is None else "," for point, comma in pairs if None in (point, comma))
        if votes.total() > len(cells) / 10 and not are_code_lists(list(cells - {""}), context.has_semicolons):
            decimals[votes.most_common(1)[0][0]] += 1
        dates = [parse_date(cell) for cell in cells if re.match(r"\d\d?[-/.]\d\d?[-/.]", cell)]
        orders |= {date.month_first is None for date in dates if date and None in date}
    decimal = decimals.most_common(1)[0][0] if decimals["."] != decimals[","] else None
    return Spelling(decimal, orders.pop() if len(orders) == 1 else None)


def _as_first_column(name: str, column: Column, named: bool) -> Column:
    """The first column is an identifier on less evidence: if it counts the rows, or is unnamed and never repeats."""
    values = pd.Series(column.values, copy=False)
    if column.kind == "categorical" and not named and len(values.cat.categories) == len(values) > 2:
        return Column(values.astype("str"), "identifier")
    if column.kind != "numeric" or not types.is_integer_dtype(values) or len(values) < ROWS_TO_JUDGE:
        return column
    counts_up = values.iloc[0] in (0, 1) and (np.diff(values) == 1).all()
    counts_rows = counts_up and not _COUNTED_THINGS & set(name_words(name))
    long_codes = not named and values.min() >= 1000 and values.median() >= 1e5 and values.nunique() > 0.9 * len(values)
    return column._replace(kind="identifier") if counts_rows or long_codes else column
