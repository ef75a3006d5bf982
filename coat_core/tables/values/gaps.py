"""The ways in which people write that a value is missing."""

import re
from collections.abc import Collection
from string import ascii_lowercase

from coat_core.tables.kinds import name_words

# Case matters among labels: Na is sodium, and Nan is a name.
MISSING_LABELS = {"", "?", "NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null", "<NA>"}
MISSING_LABELS |= {"NaT", "\\N", "(null)", "<null>", "(blank)"}
MISSING_LABELS |= {"#N/A", "#NA", "#N/A N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"}
_MISSING_VALUES = {cell.casefold() for cell in MISSING_LABELS} | {"none", "nil", "missing", "unknown", "undefined"}
_MISSING_VALUES |= {"-", "--", "---", "–", "—", "−", ".", "..", "...", "…", "*", "??", "???", "_", "-nan"}
_MISSING_VALUES |= {"blank", "n.a", "n/d", "n.d.", "nd", "k.a.", "not available", "not applicable", "no data"}
# MySQL writes a missing date as zeros. Stata and SAS give each reason for a gap a letter.
_MISSING_VALUES |= {"0000-00-00", *(f".{letter}" for letter in ascii_lowercase)}

_PLACE_WORDS = {"country", "continent", "region", "iso", "iso2", "nation", "market", "territory", "geo"}
_NOT_PLACES = {"NO", "YES", "OK", "TRUE", "FALSE", "HI", "LO", "ON", "OFF", "UP"}


def is_missing_value(cell: str) -> bool:
    """Among numbers and dates, more words mean 'missing' than among labels."""
    return cell.casefold() in _MISSING_VALUES


def na_is_a_code(name: str, labels: Collection[str]) -> bool:
    """Whether NA stands among codes such as EU, FR or APAC, and so is Namibia or North America."""
    others = [label for label in labels if label not in MISSING_LABELS]
    codes = [label for label in others if re.fullmatch("[A-Z]{2,5}", label)]
    if not codes or len(codes) < 0.8 * len(others):
        return False
    if _PLACE_WORDS & set(name_words(name)) or {"EU", "EMEA", "APAC", "LATAM"} & set(codes):
        return True
    return sum(len(code) == 2 for code in set(codes) - _NOT_PLACES) >= max(2, len(others) / 2)
