"""A column of text to numbers: which decimal mark it has, and whether its cells are numbers at all."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables.grid import Spelling, flags, lengths
from coat_core.tables.notes import some
from coat_core.tables.values.cells import Cells, TwoReadings
from coat_core.tables.values.quantities import Quantities
from coat_core.tables.values.spelled_numbers import Number, parse_quantity

_CODES = re.compile(r"(?:0|[1-9]\d?)(?:, ?[1-9]\d?)*")
_TO_FLOAT = pc.CastOptions(pa.float64())


def are_code_lists(distinct: list[str], comma_is_likely: bool) -> bool:
    """Whether cells such as 1,2 and 1,3,4 list the boxes that were ticked. A pair alone could be a decimal number."""
    lists = [[int(code) for code in cell.split(",")] for cell in distinct if _CODES.fullmatch(cell)]
    several = [codes for codes in lists if len(codes) > 1]
    if len(lists) < 0.8 * len(distinct) or not several:
        return False
    long, rising = sum(len(codes) > 2 for codes in several), all(codes == sorted(set(codes)) for codes in several)
    if long:
        return long > 1 or rising
    firsts, lasts = (set(part) for part in zip(*several, strict=True))
    if not rising or lasts == {5} or 0 in firsts or max(lasts) > 20:
        return False
    also_alone = max(lasts) <= max((codes[0] for codes in lists if len(codes) == 1), default=0)
    varied = len(several) > 2 and len(firsts) > 1
    return also_alone + varied + (not comma_is_likely) > 1


def read_plain_numbers(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    """The quick way, for a column with nothing but empty cells and numbers as programs write them."""
    if cells.not_missing:
        return None
    empty = lengths(cells.text) == 0
    text = pc.if_else(empty, None, cells.text) if empty.any() else cells.text
    try:
        # A cast that fails is slow, so a few cells go first.
        if len(text) > 1000:
            pc.call_function("cast", [text[:50]], _TO_FLOAT)
        values = pc.call_function("cast", [text], _TO_FLOAT).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    decimal = _expected_decimal(cells) or ("," if cells.context.has_semicolons else ".")
    if np.isnan(values).all() or (decimal == "," and flags(pc.match_substring(cells.text, ".")).any()):
        return None
    has_fractions = (values > np.floor(values)).any()
    if not has_fractions and re.search(r"\n0\d", "\n".join(["", *cells.text[:50].to_pylist()])):
        cells.note("Read the digits in ", " as numbers, although some start with a zero as codes do.", "kinds")
    return values, Spelling("." if has_fractions else None)


def read_numbers(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    """The user's option settles 1,234 and 1.234. Failing that the column's other cells do, and then the file's."""
    readings, spelled = _read_both_ways(cells)
    doubtful = cells.distinct[readings.doubtful[0]].as_py() if len(readings.doubtful) else ""
    shown = {True: ",", False: ".", None: None}[readings.shows_second]
    likely = "," if cells.context.has_semicolons and "," in doubtful else "."
    decimal = cells.context.options.decimal or shown or _expected_decimal(cells) or likely
    quantities = Quantities(cells, readings.values(second=decimal == ","), spelled)
    values = quantities.values
    is_limit = np.zeros(len(values), bool)
    is_limit[[at for at, number in spelled.items() if number.is_limit]] = True
    if not cells.plan.kind and is_limit.any() and _limits_are_levels(values, is_limit):
        if not np.isnan(values[~is_limit]).all():
            limits = some(cells.distinct.filter(is_limit).to_pylist())
            cells.note("Read ", f" as labels: beside a few numbers it holds {limits}.", "kinds")
        return None
    if not cells.accept(~np.isnan(values), "number"):
        return None
    if (is_limit := is_limit & ~np.isnan(values)).any():
        examples = some(cells.distinct.filter(is_limit).to_pylist())
        cells.note(
            "In ", f", a value beyond a limit was read as the limit itself: {examples} in {cells.place(is_limit)}."
        )
    if readings.only_first and readings.only_second:
        cells.note("Both decimal points and decimal commas were read in ", option="decimal")
    elif shown and decimal == ",":
        cells.note("Decimal commas were read in ", option="decimal")
    elif doubtful and not shown:
        sign = "," if "," in doubtful else "."
        meaning = "a little over one" if sign == decimal else "over a thousand"
        if "," in (sign, decimal) or (cells.context.has_semicolons and not _expected_decimal(cells)):
            cells.note(f"A number written like 1{sign}234 was read as {meaning} in ", option="decimal")
    quantities.note()
    return values[cells.codes], Spelling(decimal if shown or doubtful else None, unit=quantities.unit)


def _limits_are_levels(values: np.ndarray, is_limit: np.ndarray) -> bool:
    """Beside a few whole numbers, as in 1, 2, 3, >3, a limit at either end is one more level."""
    measured = values[~is_limit & ~np.isnan(values)]
    return len(measured) <= 5 and bool((measured == np.floor(measured)).all()) and len(set(values[is_limit])) <= 2


def _expected_decimal(cells: Cells) -> str | None:
    return cells.context.options.decimal or cells.plan.spelling.decimal or cells.habits.decimal


def _read_both_ways(cells: Cells) -> tuple[TwoReadings, dict[int, Number]]:
    """Each distinct cell with a decimal point and with a decimal comma; and those that say more than a number."""
    readings = np.full((2, len(cells.distinct)), np.nan)
    # Arrow takes the bulk, which is digits with at most one point or comma. Python gets the rest.
    simple = flags(pc.match_substring_regex(cells.distinct, r"^-?[0-9]+(?:[.,][0-9]+)?$"))
    bulk = cells.distinct.filter(simple)
    as_decimal = pc.cast(pc.replace_substring(bulk, ",", "."), pa.float64()).to_numpy()
    # In a format such as JSON, which stores numbers, a point never separates thousands.
    signs = "[.,]" if cells.context.read_as["file_format"] in ("text", "spreadsheet", "frame") else ","
    grouped = flags(pc.match_substring_regex(bulk, "^-?[1-9][0-9]{0,2}" + signs + "[0-9]{3}$"))
    as_thousands = np.round(np.where(grouped, as_decimal, np.nan) * 1000)
    for row, other_sign in enumerate(",."):
        readings[row, simple] = np.where(flags(pc.match_substring(bulk, other_sign)), as_thousands, as_decimal)
    spelled = {}
    for at, cell in zip(np.flatnonzero(~simple).tolist(), cells.distinct.filter(~simple).to_pylist(), strict=True):
        if not cells.is_gap(cell) and (number := parse_quantity(cell)):
            readings[0, at], readings[1, at] = number.with_point, number.with_comma
            if number.unit or number.is_limit or number.is_scaled:
                spelled[at] = number
    return TwoReadings(*readings), spelled
