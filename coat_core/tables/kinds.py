"""What a typed column is: a number, a category, a date, an identifier, free text, a vector or a constant."""

import re
from typing import Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from coat_core.tables.vectors import are_vectors

Kind = Literal["numeric", "categorical", "date", "identifier", "text", "vector", "constant"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# In fewer rows than this, values that all differ are no sign of an identifier.
ROWS_TO_JUDGE = 20

# What pandas' `infer_dtype` calls the contents of a column.
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "complex")
_DATES, _DURATIONS = ("date", "datetime", "datetime64", "period"), ("timedelta", "timedelta64")
_WORD, _CASE_CHANGE = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
# Scripts without spaces, and a word's usual length in each: Chinese and Japanese; Thai, Lao, Burmese and Khmer.
_UNSPACED = {re.compile("[\u3040-\u30ff\u3400-\u9fff]"): 2, re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"): 5}
_ID_WORDS = {"id", "uuid", "guid", "identifier", "identifiant", "idx", "rowid", "userid", "rownames", "ssn"}
_KEY_WORDS = {"num", "number", "no", "nr", "nbr", "code", "key", "ref", "nummer", "numero"}
_ID_NAMES = re.compile(
    r"index|level 0|key|no|nr|unnamed \d+|s no|sl no|sr no|(?:row|record|serial)(?: (?:index|no|nr|num|number))?"
    r"|(?:customer|patient|passenger|student|employee|order|product|sample|subject|client|case|account|invoice|ticket"
    r"|member|respondent|participant|transaction|phone)(?: code)? ?(?:id|no|nr|num|number|code|key)"
)


def column_kind(column: pd.Series) -> Kind:
    """Guess a typed column's kind from its name, type and values. Periods are dates, and durations are numeric.

    A float column is never an identifier, and an integer column is one only if its name says so.
    """
    stored = getattr(column.dtype, "pyarrow_dtype", pa.null())
    if isinstance(column.dtype, pd.CategoricalDtype) or pa.types.is_dictionary(stored):
        return "categorical"
    present = column.dropna()
    if (content := types.infer_dtype(present)) in _NUMBERS:
        return number_kind(column.name, pd.to_numeric(present).to_numpy(), content == "integer")
    if content in _DATES + _DURATIONS:
        return type_kind(present) if present.nunique() > 1 else "constant"
    if are_vectors(present.head(60).tolist()):
        return "vector"
    words = present.astype(str)
    return words_kind(column.name, words.head(200).tolist(), words.nunique(), len(words))


def type_kind(column: pd.Series) -> Kind:
    """The kind that the type of a column's values suggests, whatever their name and however few of them differ."""
    content = types.infer_dtype(column.dropna())
    return "numeric" if content in _NUMBERS + _DURATIONS else "date" if content in _DATES else "categorical"


def words_kind(name: object, sample: list[str], distinct: int, present: int) -> Kind:
    """Tell labels from identifiers and free text, given a few of the cells and how many differ."""
    if distinct <= 1:
        return "constant"
    if names_an_identifier(name) and _varied_like_identifiers(distinct, present):
        return "identifier"
    words = np.mean([_word_count(cell) for cell in sample])
    if words >= 6 and distinct > present / 2:
        return "text"
    if distinct == present > 4 and name_words(name)[-1:] in (["name"], ["email"]):
        return "identifier"
    if (distinct >= ROWS_TO_JUDGE and distinct > 0.9 * present) or (distinct > 100 and distinct > present / 2):
        return "text" if words >= 2.5 else "identifier"
    return "categorical"


def _word_count(cell: str) -> float:
    unspaced = 0 if cell.isascii() else sum(len(script.findall(cell)) / length for script, length in _UNSPACED.items())
    return max(cell.count(" ") + 1, unspaced)


def label_of(value: object) -> str:
    """A category's text. A gap turns a column's whole numbers into floats, so 3.0 reads as '3'."""
    return str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)


def name_words(name: object) -> list[str]:
    """Split 'customerID' or 'customer_id' into lower-case words."""
    return _WORD.findall(_CASE_CHANGE.sub(" ", str(name)).lower())


def names_an_identifier(name: object) -> bool:
    words = name_words(name)
    if not words:
        return str(name) in ("#", "№")
    return words[0] in _ID_WORDS or words[-1] in _ID_WORDS or bool(_ID_NAMES.fullmatch(" ".join(words)))


def number_kind(name: object, present: np.ndarray, are_integers: bool) -> Kind:
    """The kind of a column of numbers, given its values without the gaps."""
    if not len(present) or present.min() == present.max():
        return "constant"
    if are_integers and names_an_identifier(name):
        return "identifier" if _varied_like_identifiers(len(pd.unique(present)), len(present)) else "numeric"
    may_be_keys = are_integers and (str(name).endswith("#") or _KEY_WORDS.intersection(name_words(name)[-1:]))
    return "identifier" if may_be_keys and _spread_like_keys(present) else "numeric"


def _spread_like_keys(numbers: np.ndarray) -> bool:
    """'supplier_num' is a key and 'comments_num' is a count. Keys have one length, or spread out evenly."""
    low, high, distinct = int(numbers.min()), int(numbers.max()), len(pd.unique(numbers))
    if low < 0 or len(numbers) < ROWS_TO_JUDGE / 2:
        return False
    if low >= 1000 and len(str(low)) == len(str(high)):
        return _varied_like_identifiers(distinct, len(numbers))
    # Most counts lie in the lowest quarter of their range.
    return distinct == len(numbers) and bool(np.median(numbers) - low > (high - low) / 4)


def _varied_like_identifiers(distinct: int, present: int) -> bool:
    """'patient_id' may repeat and still name a case; 'class_id', with a handful of values, does not."""
    return distinct > 0.9 * present or (distinct >= ROWS_TO_JUDGE and distinct > present / 20) or distinct > 200
