"""Rows in a table's own terms: find them by what they hold, and list found cases as the user wrote them."""

import numpy as np
import pandas as pd

from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.arrays import Flags, Integers
from coat_core.cases.cases import Cases
from coat_core.model.answers import as_given
from coat_core.tables import Table
from coat_core.tables.display import identifier_of
from coat_core.tables.table import as_table

_WORDED_KINDS = ("identifier", "text", "categorical")
_DIGITS_OF_A_SHARE = 4


def find_rows(table: Table, text: str) -> Integers:
    """The positions of the rows that hold this text. Whole cells come first, and a number or a date must be whole."""
    wanted, whole, part = text.strip().casefold(), np.zeros(len(table.frame), bool), np.zeros(len(table.frame), bool)
    for name in (name for name, kind in table.kinds.items() if kind in _WORDED_KINDS):
        codes, labels = pd.factorize(table.frame[name])
        words = labels.astype(str).str.casefold()
        whole |= np.append(words.str.removesuffix(".0") == wanted, False)[codes]
        part |= np.append(words.str.contains(wanted, regex=False), False)[codes]
    whole |= _has_quantity(table, text.strip())
    return np.concatenate([np.flatnonzero(whole), np.flatnonzero(part & ~whole)])


def _has_quantity(table: Table, text: str) -> Flags:
    """The rows with this number or date, as the file wrote it or by its value. An account's number may be one."""
    found, written = np.zeros(len(table.frame), bool), table.written
    number = pd.to_numeric(text, errors="coerce")
    for name in (name for name, kind in table.kinds.items() if kind in ("numeric", "date", "identifier")):
        cells = table.frame[name]
        if cells.dtype.kind in "iuf":
            found |= (cells == number).to_numpy(bool, na_value=False)
        if written[name].dtype.kind not in "iuf":
            found |= (written[name].astype(str) == text).to_numpy(bool, na_value=False)
    return found


def listing(found: Retrieval, table: Table, queries: Table | None, why: bool = False) -> pd.DataFrame:
    """A line for each case that was found in `table` for a row of `queries`. Rows are numbered from 1."""
    frame, each = found.frame, np.repeat(np.arange(len(found.counts)), found.counts)
    columns = {"query": case_numbers(frame["query"])}
    if queries is not None and (name := identifier_of(table)) in queries.frame:
        columns[f"query {name}"] = queries.written[name].loc[frame["query"]].to_numpy()
    columns |= {"rank": frame["rank"], "case": case_numbers(frame["case"]), "distance": frame["distance"]}
    columns |= {"percentile": frame["percentile"].round(1), "far": found.answers["far"].to_numpy()[each]}
    if "weight" in frame:
        columns["weight"] = frame["weight"].round(_DIGITS_OF_A_SHARE)
    answers = found.answers.filter(["suggested", "probability", "low", "high"]).round(
        {"probability": _DIGITS_OF_A_SHARE}
    )
    columns |= {name: cells.to_numpy()[each] for name, cells in answers.items()}
    if why:
        columns["why"] = found.reasons()
    return with_cells(pd.DataFrame(columns), found.cells_in(table.written))


def case_numbers(labels: pd.Series) -> pd.Series:
    """Whole numbers count from 0 in an index, and from 1 for users. A model's cases may have other labels."""
    return labels + 1 if labels.dtype.kind in "iu" else labels


def table_of_cases(cases: Cases) -> Table:
    """What a model keeps of its table: the identifier, the compared columns and the outcome."""
    outcome = cases.outcomes
    y = pd.Series(as_given(outcome.values, outcome), cases.X.index, name=cases.target or "outcome")
    frame = pd.concat([cases.spare, cases.X, y], axis="columns")
    return as_table(frame.loc[:, ~frame.columns.duplicated()])


def with_cells(figures: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """Our figures on some rows, followed by those rows' own cells. A column of the same name as ours is marked."""
    cells = cells.rename(columns={name: f"{name} (table)" for name in figures.columns})
    return pd.concat([figures.reset_index(drop=True), cells.reset_index(drop=True)], axis=1)
