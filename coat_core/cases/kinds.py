"""The kind of each feature. Free text is a feature only once it is chosen, and that choice is kept in its type."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.tables.kinds import column_kind, type_kind

# It behaves as any column of strings. pandas picks it only where PyArrow is absent, so it marks our own choice.
CHOSEN_TEXT = pd.StringDtype("python", na_value=np.nan)
UNCHOSEN_TEXT = "unchosen text"
COMPOUND_KINDS = ("text", "vector")
_ORDINARY = ("numeric", "date", "categorical")


def feature_kind(cells: pd.Series) -> str:
    """As `column_kind`, but only chosen text is 'text', and a constant keeps its type's kind: new rows may differ."""
    if cells.dtype.kind == "f":  # Nothing to decide, and a wide table has thousands.
        return "numeric"
    if cells.dtype == CHOSEN_TEXT:
        return "text"
    kind = column_kind(cells)
    return type_kind(cells) if kind == "constant" else UNCHOSEN_TEXT if kind == "text" else kind


def compound_kinds(frame: pd.DataFrame) -> dict[int, str]:
    """By position, the features whose cells hold many values: each is 'text' or 'vector'."""
    possible = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "OU"]
    return {place: kind for place in possible if (kind := feature_kind(frame.iloc[:, place])) in COMPOUND_KINDS}


def ordinary_columns(frame: pd.DataFrame) -> tuple[Any, ...]:
    """The names of the features that hold numbers, dates or categories."""
    columns = enumerate(zip(frame.columns, frame.dtypes, frame.count(), strict=True))
    return tuple(
        name
        for place, (name, dtype, filled) in columns
        if filled and (dtype.kind == "f" or feature_kind(frame.iloc[:, place]) in _ORDINARY)
    )


def with_lone_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """Choose the free text of a table that has no other feature."""
    texts = []
    for place, (_, cells) in enumerate(frame.items()):
        if (kind := feature_kind(cells)) == UNCHOSEN_TEXT:
            texts.append(place)
        elif kind in COMPOUND_KINDS or (kind in _ORDINARY and not pd.isna(cells.array).all()):
            return frame
    return _with_chosen(frame, texts)


def with_any_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """For a measure of texts: if no text is chosen, choose all free text, or else a table's only column of strings."""
    kinds = [feature_kind(cells) for _, cells in frame.items()]
    if "text" in kinds:
        return frame
    lone = len(kinds) == 1 and types.infer_dtype(frame.iloc[:, 0].astype(object)) == "string"
    return _with_chosen(frame, [place for place, kind in enumerate(kinds) if kind == UNCHOSEN_TEXT or lone])


def _with_chosen(frame: pd.DataFrame, places: list[int]) -> pd.DataFrame:
    chosen = frame.copy(deep=False) if places else frame
    for place in places:
        chosen.isetitem(place, frame.iloc[:, place].astype(CHOSEN_TEXT))
    return chosen
