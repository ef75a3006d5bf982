"""Cases to a sparse cases × atoms matrix. What is decided on the training cases is replayed on new ones."""

from collections.abc import Hashable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from coat_core.errors import InputError, counted, listed, unknown_name
from coat_core.hcbr.case_forms import as_frame
from coat_core.hcbr.column_atoms import (
    Bins,
    Categories,
    Members,
    Numbers,
    Occurrences,
    Words,
    holds_numbers,
    holds_sets,
    number_column,
)
from coat_core.tables.kinds import column_kind

DEFAULT_BINS = 5
_FORM_NAMES = {"table": "a table", "sets": "sets", "texts": "texts", "sparse": "a sparse matrix"}


@dataclass
class Encoded:
    """`known[x, a]` is true when case x holds atom a; `unknown` has the discretionary atoms of each column."""

    known: sparse.csr_array
    unknown: list[tuple[Categories, Occurrences]]
    index: pd.Index

    @property
    def n_known(self) -> np.ndarray:
        return np.diff(self.known.indptr)

    @property
    def has_unknown(self) -> np.ndarray:
        flags = np.zeros(len(self.index), bool)
        for _, found in self.unknown:
            flags[found.rows] = True
        return flags

    def notes(self, blank_answer: str) -> list[str]:
        """Say which values were never seen in training, and what the cases without any known atom are answered."""
        notes = []
        for column, found in self.unknown:
            values = found.distinct
            noun = "word" if isinstance(column, Words) else "atom" if isinstance(column, Members) else "value"
            names = [column.atom_name(value) for value in values] if isinstance(column, Numbers) else values
            notes.append(
                f"{f'Column {column.title!r}: ' if column.title else ''}{counted(len(values), noun)} never seen in "
                f"training, in {counted(len(np.unique(found.rows)), 'case')}, counted for no class: {listed(names, 5)}."
            )
        if blank := int(np.sum(self.n_known == 0)):
            subject = counted(blank, "case has", "cases have")
            notes.append(
                f"{subject} no atom seen in training. Every support is then 0, and the answer is {blank_answer}."
            )
        return notes


class Atoms:
    """The atoms seen in training, numbered as they arrive, and the way each column gives them."""

    def __init__(self, X: Any, bins: Bins | Mapping[Hashable, Bins], text_columns: Sequence[Hashable] | None) -> None:
        self.form, frame = as_frame(X)
        self.width = X.shape[1] if self.form == "sparse" else frame.shape[1]
        self.named = self.form == "table" and not frame.columns.equals(pd.RangeIndex(self.width))
        self.bins, self.text_columns = bins, text_columns
        self.names: list[Hashable] = []
        self.columns: list[Categories] = []
        self._notes: list[str] = []
        self.count = 0
        # For each column, its known values and their atom numbers.
        self._known: dict[Hashable, pd.Series] = {}
        for name in [*(bins if isinstance(bins, Mapping) else ()), *(text_columns or ())]:
            if self.form == "table" and name not in frame:
                raise unknown_name("column", name, frame.columns)
        self._add_columns(frame)
        if not self.columns:
            raise InputError(
                f"Only identifiers are left ({listed(self.names)}): add a column that describes the cases."
            )

    def encode(self, X: Any) -> Encoded:
        """Look the atoms of new cases up."""
        frame = self._aligned(X)
        return self._look_up([(column, column.read(frame[column.name])) for column in self.columns], frame.index)

    def learn(self, X: Any, *, any_columns: bool = False) -> Encoded:
        """Encode cases and keep their new atoms. With `any_columns`, a table may lack columns or bring new ones."""
        frame = self._frame(X) if any_columns else self._aligned(X)
        read = [(column, column.read(frame[column.name])) for column in self.columns if column.name in frame]
        if any_columns:
            added = self._add_columns(frame[[name for name in frame if name not in self.names]])
            read += [(column, column.read(frame[column.name])) for column in added]
        for column, found in read:
            self._keep(column, found.values)
        if any_columns and self.form != "sparse":
            self.width = len(self.names)
        return self._look_up(read, frame.index)

    def describe(self, atoms: np.ndarray | None = None) -> pd.DataFrame:
        """Give the column, the value and the name of some atoms, or of all, indexed by atom number."""
        rows = {}
        for column in self.columns:
            known = self._known[column.name]
            for value, atom in (known if atoms is None else known[known.isin(atoms)]).items():
                rows[atom] = (column.name, value, column.atom_name(value))
        return pd.DataFrame(
            rows.values(), index=list(rows), columns=["column", "value", "name"], dtype=object
        ).sort_index()

    def all_notes(self) -> list[str]:
        """Say how columns are read, and which ones had a few values at first but have since shown many numbers."""
        outgrown = [
            f"Column {column.title!r} had too few values for bins in the first cases, and stays without: fit again."
            for column in self.columns
            if isinstance(column, Numbers) and column.edges is None
            if isinstance(bins := self._bins_of(column.name), int) and len(self._known[column.name]) > 2 * bins
        ]
        return self._notes + outgrown

    def _bins_of(self, name: Hashable) -> Bins:
        return self.bins.get(name, DEFAULT_BINS) if isinstance(self.bins, Mapping) else self.bins

    def _add_columns(self, frame: pd.DataFrame) -> list[Categories]:
        planned = [self._plan(cells.infer_objects()) for _, cells in frame.items()]
        added = [column for column in planned if column is not None]
        self.names += list(frame.columns)
        self.columns += added
        return added

    def _plan(self, cells: pd.Series) -> Categories | None:
        name = cells.name
        if self.form != "table":
            return Words(name, "") if self.form == "texts" else Members(name, "x" if self.form == "sparse" else "")
        title = str(name) if self.named or isinstance(name, str) else f"x{name}"
        # The words of a table's only column need no prefix.
        words = Words(name, title if self.width > 1 or self.names else "")
        if name in (self.text_columns or ()):
            return words
        if holds_sets(cells):
            return Members(name, title)
        kind = column_kind(cells)
        if kind == "identifier":
            self._notes.append(
                f"Column {title!r} is left out: it is an identifier. To keep it, give it the category type."
            )
            return None
        if kind == "text" and self.text_columns is None:
            self._notes.append(f"Column {title!r} is free text: each of its words is an atom.")
            return words
        bins = self._bins_of(name)
        # A column that is empty so far is one of numbers if edges were given for it by name.
        has_edges = isinstance(self.bins, Mapping) and isinstance(bins, Sized)
        if holds_numbers(cells, kind) or (has_edges and cells.isna().all()):
            return number_column(cells, title, bins, dates=kind == "date")
        return Categories(name, title)

    def _frame(self, X: Any) -> pd.DataFrame:
        form, frame = as_frame(X, self.form)
        if form == "texts" and self.form == "table" and [type(column) for column in self.columns] == [Words]:
            return frame.set_axis([self.columns[0].name], axis=1)
        if form != self.form:
            raise InputError(f"The model was trained on {_FORM_NAMES[self.form]}, but got {_FORM_NAMES[form]}.")
        if form == "sparse":
            self._check_width(X.shape[1])
        return frame

    def _aligned(self, X: Any) -> pd.DataFrame:
        """Match columns by name where both tables have names, and else by position."""
        frame = self._frame(X)
        if self.form != "table":
            return frame
        if not self.named or frame.columns.equals(pd.RangeIndex(frame.shape[1])):
            self._check_width(frame.shape[1])
            return frame.set_axis(self.names, axis=1)
        if missing := [column.name for column in self.columns if column.name not in frame]:
            raise InputError(
                f"The new rows lack {counted(len(missing), 'column')} used in training: {listed(missing)}."
            )
        return frame

    def _check_width(self, width: int) -> None:
        if width != self.width:
            raise InputError(f"X has {width} features, but HCBRClassifier is expecting {self.width} features as input.")

    def _keep(self, column: Categories, values: pd.Index) -> None:
        known = self._known.get(column.name)
        fresh = values if known is None else values[known.index.get_indexer(values) < 0]
        numbered = pd.Series(np.arange(self.count, self.count + len(fresh), dtype=np.int32), index=fresh)
        self._known[column.name] = numbered if known is None else pd.concat([known, numbered])
        self.count += len(fresh)

    def _look_up(self, read: list[tuple[Categories, Occurrences]], index: pd.Index) -> Encoded:
        rows, atoms, unknown = [np.empty(0, np.int32)], [np.empty(0, np.int32)], []
        for column, found in read:
            known = self._known[column.name]
            places = known.index.get_indexer(found.values)
            if (places < 0).any():
                seen = places[found.codes] >= 0
                unknown.append((column, Occurrences(found.rows[~seen], found.codes[~seen], found.values)))
                found = Occurrences(found.rows[seen], found.codes[seen], found.values)
            rows.append(found.rows)
            atoms.append(known.to_numpy()[places[found.codes]])
        return Encoded(incidence(np.concatenate(rows), np.concatenate(atoms), (len(index), self.count)), unknown, index)


def incidence(rows: np.ndarray, atoms: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Build the cases × atoms matrix from pairs; a repeated pair counts once."""
    return sparse.coo_array((np.ones(len(rows), bool), (rows, atoms)), shape=shape).tocsr()
