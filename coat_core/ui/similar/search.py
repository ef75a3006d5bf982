"""What the visitor asks for on the Similar cases page, and the search that answers it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.cases.cases import as_cases
from coat_core.cases.selection import select_cases
from coat_core.errors import listed
from coat_core.parallel import Progress
from coat_core.ui.cache import computed
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked
from coat_core.ui.new_rows import NewRow
from coat_core.ui.selection import Data, Selection
from coat_core.ui.text import aside, in_markdown

_MOST_VALUES = 500
_ORDER = "row order"


@dataclass(frozen=True)
class Filters:
    column: str | None = None
    values: tuple[Any, ...] = ()
    other_outcome: bool = False
    group: str | None = None
    time: str | None = None

    @property
    def words(self) -> str:
        parts = [f"{self.column!r} is {listed(self.values, 4).replace(', ', ' or ')}"] * bool(self.values)
        parts += [f"{self.group!r} differs"] * bool(self.group) + ["the row is earlier"] * bool(self.time)
        return f"Only cases where {', and '.join(parts)}." if parts else ""


def choose_filters(selection: Selection) -> Filters:
    table, scope = selection.table, selection.source.identity
    column, values, other, group, time = None, [], False, None, None
    with st.popover("Filter", icon=":material/filter_list:"):
        names = [name for name, kind in table.kinds.items() if kind == "categorical"]
        if names:
            choice: dict[str, Any] = {"options": names, "index": None, "placeholder": "a column"}
            column = linked(st.selectbox, "Only cases where", key="where", scope=scope, **choice)
        if column is not None:
            options = table.frame[column].value_counts().index[:_MOST_VALUES].tolist()
            values = linked(st.multiselect, "is one of", key="among", scope=scope.narrowed(column), options=options)
        if isinstance(selection, Data):
            about = "The nearest such case shows what would have to differ."
            about += " A number must differ by more than its standard deviation." * (not selection.classes)
            other = linked(st.toggle, "Only another outcome", key="other", scope=scope, help=about)
        switched_on = partial(linked, st.toggle, scope=scope, value=True)
        if selection.group and switched_on(f"Not the same {in_markdown(selection.group)}", key="other_group"):
            group = selection.group
        if selection.time and switched_on("Only earlier rows", key="earlier"):
            time = selection.time
        if not (selection.group and selection.time):
            aside("To leave out a row's own group, or later rows, choose the groups or the time in the sidebar.")
    return Filters(column, tuple(values), other, group, time)


def finder_for(selection: Selection, measure: Picked, filters: Filters, kept: Selection | None = None) -> CaseFinder:
    """A finder of all the table's rows, also those without an outcome; or of the `kept` ones."""
    return computed(_fit, selection, measure, filters.group, _time_column(filters), kept, doing="Placing the rows")


def _fit(
    selection: Selection, measure: Picked, group: str | None, time: str | None, kept: Selection | None
) -> CaseFinder:
    frame = _with_order(kept or selection)  # The kept rows' table has their corrected outcomes.
    X = select_cases(selection.table, None, features=list(selection.X)).X
    if group:  # The groups are decided on the whole table, since the kept rows may not show them.
        frame = frame.assign(**{group: as_cases(X, groups=frame[group]).groups})
    if kept is not None:
        frame, X = frame.loc[kept.X.index], X.loc[kept.X.index]
    structure = {"groups": group and frame[group], "time": time and frame[time]}
    if not isinstance(selection, Data):
        return CaseFinder(measure.measure, meanings=selection.cases.meanings).fit(X, **structure)
    finder = CaseFinder(measure.measure, outcome=selection.cases.outcome, meanings=selection.cases.meanings)
    return finder.fit(X, frame[selection.target], **structure)


@dataclass(frozen=True)
class Search:
    selection: Selection
    kept: Selection | None
    filters: Filters
    count: int

    @property
    def searched(self) -> Selection:
        return self.kept or self.selection

    def run(self, query: NewRow, measure: Picked) -> Retrieval:
        return computed(Search._retrieve, self, query, measure, doing="Searching")

    def _retrieve(self, query: NewRow, measure: Picked, progress: Progress) -> Retrieval:
        finder, filters = finder_for(self.selection, measure, self.filters, self.kept), self.filters
        frame = self.selection.table.frame if self.kept is None else self.kept.table.frame.loc[self.kept.X.index]
        among = frame[filters.column].isin(filters.values) if filters.values else None
        asked = {"rows": [query.label]} if self._is_case(query) else {"queries": self._cells(query)}
        options: dict[str, Any] = {"k": self.count, "among": among, "other_outcome": filters.other_outcome}
        return finder.retrieve(**asked, **options, progress=progress)

    def notes(self, measure: Picked) -> list[str]:
        return finder_for(self.selection, measure, self.filters, self.kept).notes_

    def python(self, query: NewRow, measure: Picked) -> str:
        selection, filters, rows = self.selection, self.filters, "" if self.kept is None else ".loc[cases.X.index]"
        order = f".assign(**{{{_ORDER!r}: range(len(table.frame))}})" * (filters.time == ROW_ORDER)
        has_outcome = isinstance(selection, Data)
        given = [f"X{rows}"]
        if isinstance(selection, Data):
            given.append(f"frame[{selection.target!r}]" if self.kept is None else "cases.y")
        roles = {"groups": filters.group, "time": _time_column(filters)}
        given += [f"{role}=frame[{name!r}]{rows}" for role, name in roles.items() if name]
        asked = [f"rows=[{query.label}]" if self._is_case(query) else query.code, f"k={self.count}"]
        asked += [f"among=frame[{filters.column!r}]{rows}.isin({list(filters.values)!r})"] * bool(filters.values)
        asked += ["other_outcome=True"] * filters.other_outcome
        return (
            f"{self.searched.code}\nframe = table.frame{order}\n"
            f"X = cc.select_cases(table, None, features={list(selection.X)!r}).X\n"
            f"finder = cc.CaseFinder({measure.code}{', outcome=cases.outcome' * has_outcome}).fit({', '.join(given)})\n"
            f"# The index counts from 0, so it is a row's number - 1.\nfound = finder.retrieve({', '.join(asked)})\n"
            "found.frame, found.shares"
        )

    def _is_case(self, query: NewRow) -> bool:
        """A row of the table is searched for as a new one if it was pruned away, or lacks a time."""
        if query.label is None or (self.kept is not None and query.label not in self.kept.X.index):
            return False
        return not (time := _time_column(self.filters)) or bool(self._cells(query)[time].notna().all())

    def _cells(self, query: NewRow) -> pd.DataFrame:
        """A row of the table comes with its place in it, in case that is the time."""
        return query.cells if query.label is None else _with_order(self.selection).loc[[query.label]]


def _with_order(selection: Selection) -> pd.DataFrame:
    frame = selection.table.frame
    return frame.assign(**{_ORDER: np.arange(len(frame))}) if selection.time == ROW_ORDER else frame


def _time_column(filters: Filters) -> str | None:
    return _ORDER if filters.time == ROW_ORDER else filters.time
