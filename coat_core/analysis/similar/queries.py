"""The rows to search for, and which cases each of them may find."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases, as_series, is_reordered
from coat_core.cases.labels import label_of
from coat_core.cases.structure import Structure, encode_structure, stems_of
from coat_core.errors import InputError, listed
from coat_core.measures import Space
from coat_core.measures.neighbours import Allowed


@dataclass(frozen=True, eq=False)
class Queries:
    """`own` holds their positions if they are cases themselves. `space` is None if they are all the cases."""

    frame: pd.DataFrame
    space: Space | None
    own: Integers | None
    allowed: Allowed | None = None

    @classmethod
    def of_cases(cls, cases: Cases, space: Space, labels: Iterable[Hashable] | None) -> "Queries":
        if labels is None:
            return cls(cases.X, None, np.arange(len(cases)))._honouring(cases.structure, cases.structure)
        own = positions_of(labels, cases)
        others = cls(
            cases.X.iloc[own], space.take(own), own, lambda anchors: own[anchors, None] != np.arange(len(cases))
        )
        return others._honouring(cases.structure, cases.structure.take(own))

    @classmethod
    def of_new_rows(cls, cases: Cases, rows: pd.DataFrame, features: pd.DataFrame, space: Space) -> "Queries":
        """A new row whose group is not given is a group of its own, and one whose time is not given comes last."""
        queries, size = cls(features, space, None), len(cases)
        if cases.groups is not None and cases.groups.name in rows:
            # Another file may hold the group 7 as '7' or as 7.0.
            known, names = (
                part.astype(object).map(label_of, "ignore") for part in (cases.groups, rows[cases.groups.name])
            )
            stems = stems_of(names)  # The groups may be the stems of names such as 'S01_7'.
            names = names.mask(~names.isin(known) & stems.isin(known), stems)
            both = encode_structure(pd.concat([known, names]), None)
            queries = queries._honouring(both.take(slice(size)), both.take(slice(size, None)))
        if cases.time is not None and cases.time.name in rows and (timed := rows[cases.time.name].notna()).any():
            both = encode_structure(None, pd.concat([cases.time, rows[cases.time.name].dropna()]))
            moments = np.full(len(rows), size + len(rows))
            moments[timed.to_numpy()] = both.take(slice(size, None)).time
            queries = queries._honouring(both.take(slice(size)), Structure(time=moments))
        return queries

    def only(self, rule: Allowed) -> "Queries":
        """The same queries, with one more rule."""
        earlier = self.allowed
        return replace(self, allowed=rule if earlier is None else lambda anchors: earlier(anchors) & rule(anchors))

    def among(self, given: Any, cases: Cases) -> "Queries":
        flags = as_series(given, "among")
        if isinstance(given, pd.Series) and is_reordered(given.index, cases.X.index):  # As pandas treats a mask.
            flags = flags.loc[cases.X.index]
        if len(flags) != cases.given_rows or not pd.api.types.is_bool_dtype(flags):
            raise InputError(f"among must be True or False for each of the {cases.given_rows:,} rows of X.")
        candidates = flags.to_numpy(bool, na_value=False)[None, cases.rows]
        return self.only(lambda _: candidates)

    def _honouring(self, cases: Structure, queries: Structure) -> "Queries":
        return self.only(lambda anchors: cases.allows(anchors, queries)) if cases else self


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
