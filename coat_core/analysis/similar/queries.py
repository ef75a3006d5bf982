"""The rows to search for, and which cases each of them may find."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases, as_series, is_reordered
from coat_core.cases.labels import label_of, positions_among
from coat_core.cases.structure import Structure, encode_structure, stems_of
from coat_core.errors import InputError, listed
from coat_core.measures.neighbours import Allowed


@dataclass(frozen=True, eq=False)
class Queries:
    """`own` holds their positions if they are cases themselves. `allowed` says which cases each of them may find."""

    frame: pd.DataFrame
    own: Integers | None
    allowed: Allowed | None = None

    @classmethod
    def of_cases(cls, cases: Cases, own: Integers) -> "Queries":
        others = cls(cases.X.iloc[own], own, lambda anchors: own[anchors, None] != np.arange(len(cases)))
        return others.honouring(cases.structure, cases.structure.take(own))

    @classmethod
    def of_new_rows(cls, cases: Cases, rows: pd.DataFrame, features: pd.DataFrame) -> "Queries":
        """A new row whose group is not given is a group of its own, and one whose time is not given comes last."""
        queries = cls(features, None)
        size = len(cases)
        if cases.groups is not None and cases.groups.name in rows:
            # Another file may hold the group 7 as '7' or as 7.0.
            known, names = (
                part.astype(object).map(label_of, "ignore") for part in (cases.groups, rows[cases.groups.name])
            )
            stems = stems_of(names)  # The groups may be the stems of names such as 'S01_7'.
            names = names.mask(~names.isin(known) & stems.isin(known), stems)
            if names.isin(known.dropna()).any():
                both = encode_structure(pd.concat([known, names]), None)
                queries = queries.honouring(both.take(slice(size)), both.take(slice(size, None)))
        if cases.time is not None and cases.time.name in rows and (timed := rows[cases.time.name].notna()).any():
            both = encode_structure(None, _joined_times(cases.time, rows[cases.time.name].dropna()))
            assert both.time is not None
            moments = np.full(len(rows), size + len(rows))
            moments[timed.to_numpy()] = both.time[size:]
            if moments.min() <= both.time[:size].max():
                queries = queries.honouring(both.take(slice(size)), Structure(time=moments))
        return queries

    def take(self, places: Integers) -> "Queries":
        rule = self.allowed
        own = None if self.own is None else self.own[places]
        return Queries(self.frame.iloc[places], own, rule and (lambda anchors: rule(places[anchors])))

    def only(self, rule: Allowed) -> "Queries":
        """The same queries, with one more rule."""
        earlier = self.allowed
        return replace(self, allowed=rule if earlier is None else lambda anchors: earlier(anchors) & rule(anchors))

    def among(self, given: Any, cases: Cases) -> "Queries":
        flags = as_series(given, "among")
        if isinstance(given, pd.Series) and is_reordered(given.index, cases.X.index):  # As pandas treats a mask.
            flags = flags.loc[cases.X.index]
        if isinstance(given, pd.Series) and len(flags) != cases.given_rows and _covers(given.index, cases.X.index):
            candidates = flags.loc[cases.X.index].to_numpy(bool, na_value=False)[None]
            return self.only(lambda _: candidates)
        if len(flags) != cases.given_rows or not pd.api.types.is_bool_dtype(flags):
            raise InputError(f"among must be True or False for each of the {cases.given_rows:,} rows of X.")
        candidates = flags.to_numpy(bool, na_value=False)[None, cases.rows]
        return self.only(lambda _: candidates)

    def honouring(self, cases: Structure, queries: Structure) -> "Queries":
        return self.only(lambda anchors: cases.allows(anchors, queries)) if cases else self


def _covers(labels: pd.Index, wanted: pd.Index) -> bool:
    """A model's cases may be only some of the rows that a mask was made from."""
    return labels.is_unique and bool(wanted.isin(labels).all())


def _joined_times(known: pd.Series, new: pd.Series) -> pd.Series:
    """Times that are categories in order keep that order. One that is not among them comes after them all."""
    if not (isinstance(known.dtype, pd.CategoricalDtype) and known.cat.ordered):
        return pd.concat([known, new])
    places = positions_among(tuple(map(label_of, known.cat.categories)), new)
    return pd.Series(np.append(known.cat.codes, np.nan_to_num(places, nan=len(known.cat.categories))), name=known.name)


def positions_of(labels: Iterable[Hashable], cases: Cases) -> Integers:
    """Where these index labels are among the cases."""
    index, wanted = cases.X.index, list(labels) if pd.api.types.is_list_like(labels) else [labels]
    if not index.is_unique:
        raise InputError("The index of X repeats a label, so rows cannot be told apart. Call reset_index first.")
    if not wanted:
        raise InputError("The list of rows is empty. Name at least one, by its label in the index of X.")
    if (positions := index.get_indexer(wanted)).min() < 0:
        absent = listed((label for label, position in zip(wanted, positions, strict=True) if position < 0), 3)
        raise InputError(f"No case has the label {absent}. Name rows by their labels in the index of X.")
    return np.asarray(positions, np.int64)
