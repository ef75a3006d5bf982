"""One column of a grid to a typed column."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables.cells import Cells, Column, Context, Plan
from coat_core.tables.grid import flags
from coat_core.tables.kinds import column_kind, name_words, names_an_identifier
from coat_core.tables.label_columns import as_labels
from coat_core.tables.table import Spelling
from coat_core.tables.value_columns import EXACT_INTEGERS, as_values, number_column

_CODE_WORDS = {"zip", "zipcode", "postal", "postcode", "plz", "fips", "phone", "telephone", "isbn", "ean", "sku"}


def read_column(name: str, text: pa.Array, plan: Plan, context: Context) -> Column:
    if not pa.types.is_string(text.type):
        if plan.kind in (None, "date" if pa.types.is_timestamp(text.type) else "numeric"):
            return _already_typed(Cells(name, text, context), plan)
        text = pc.fill_null(pc.cast(text, pa.string()), "")
    cells = Cells(name, text, context)
    column = None
    if plan.kind in (None, "numeric", "date") and not (plan.kind is None and _is_code(cells)):
        column = as_values(cells, plan)
    return column or as_labels(cells, plan)


def _already_typed(cells: Cells, plan: Plan) -> Column:
    if pa.types.is_timestamp(cells.text.type):
        values = pd.Series(cells.text.to_numpy(zero_copy_only=False), name=cells.name)
        return Column(values, plan.kind or column_kind(values))
    numbers = cells.text.to_numpy(zero_copy_only=False).astype(float)
    if pa.types.is_integer(cells.text.type) and plan.kind is None and (np.abs(numbers) > EXACT_INTEGERS).any():
        return read_column(cells.name, cells.text, Plan("identifier"), cells.context)
    return number_column(cells, numbers, plan, Spelling())


def _is_code(cells: Cells) -> bool:
    """Digits that are no quantity: postcodes, padded identifiers, and more digits than a float holds."""
    words = set(name_words(cells.name))
    coded = bool(words & _CODE_WORDS)
    if coded or "code" in words or names_an_identifier(cells.name):
        digits = [cell for cell in cells.sample if cell.isdigit()]
        padded = flags(pc.match_substring_regex(cells.distinct, "^(?:0[0-9]+|[0-9]{16,})$")).any()
        if len(digits) > len(cells.sample) / 2 and (padded or (coded and min(map(len, digits)) >= 4)):
            cells.note("Read the digits in ", " as codes, not as quantities.", "kinds")
            return True
    some_long = any(len(cell) > 15 and cell.isdigit() for cell in cells.text[:5].to_pylist())
    return some_long and all(cell.isdigit() and len(cell) > 15 for cell in cells.sample)
