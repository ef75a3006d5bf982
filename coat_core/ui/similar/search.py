"""What the visitor asks for on the Similar cases page, and the search that answers it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.listing import find_rows
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.cases.cases import as_cases
from coat_core.cases.selection import select_cases
from coat_core.errors import counted, listed
from coat_core.parallel import Progress
from coat_core.tables.display import identifier_of
from coat_core.ui.cache import Scope, digest, remember
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.links import linked, steer
from coat_core.ui.measures import Picked
from coat_core.ui.selection import Data, Selection
from coat_core.ui.text import aside, in_markdown

_MOST_MATCHES, _MOST_VALUES = 200, 500
_ORDER = "row order"


class Query(NamedTuple):
    """Rows with all their columns, which `code` gives. `label` is set if it is one row of the current table."""

    name: str
    rows: pd.DataFrame
    code: str
    scope: Scope
    label: int | None = None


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


def pick_row(selection: Selection) -> Query:
    """A row by its number, or by any identifier, label or text in it."""
    table, scope = selection.table, selection.source.rows_scope
    number_box, key = st.container(width=110), f"_find:{scope.key}"

    def matches() -> np.ndarray:
        text, private = st.session_state[key], selection.source.scope.narrowed(private=True)
        return remember(private, ("find", text), lambda _: find_rows(table, text), "Searching")

    def go_to_first() -> None:
        if st.session_state[key].strip() and len(found := find_rows(table, st.session_state[key])):
            steer("row", int(found[0]) + 1)

    name = identifier_of(table)
    hint = "any label or text" if name is None else str(name)
    if st.text_input("Or search", key=key, placeholder=hint, on_change=go_to_first, width=160).strip():
        _offer_matches(selection, matches(), f"{key}:{digest(st.session_state[key])}")
    with number_box:
        number = linked(
            st.number_input, "Row", key="row", scope=scope, min_value=1, max_value=len(table.frame), value=1
        )
    label = int(table.frame.index[number - 1])
    return Query(f"{number:,}", _with_order(selection).loc[[label]], f"frame.loc[[{label}]]", selection.scope, label)


def choose_filters(selection: Selection) -> Filters:
    table, scope = selection.table, selection.source.identity
    column, values, other = None, [], False
    with st.popover("Filter", icon=":material/filter_list:"):
        names = [name for name, kind in table.kinds.items() if kind == "categorical"]
        if names:
            column = linked(
                st.selectbox,
                "Only cases where",
                key="where",
                scope=scope,
                options=names,
                index=None,
                placeholder="a column",
            )
        if column is not None:
            options = table.frame[column].value_counts().index[:_MOST_VALUES].tolist()
            values = linked(st.multiselect, "is one of", key="among", scope=scope.narrowed(column), options=options)
        if isinstance(selection, Data):
            about = "The nearest such case shows what would have to differ."
            about += " A number must differ by more than its standard deviation." * (not selection.classes)
            other = linked(st.toggle, "Only another outcome", key="other", scope=scope, help=about)
        group, time = (
            name and linked(st.toggle, label, key=key, scope=scope, value=True)
            for name, label, key in (
                (selection.group, f"Not the same {in_markdown(selection.group)}", "other_group"),
                (selection.time, "Only earlier rows", "earlier"),
            )
        )
        if not (selection.group and selection.time):
            aside("To leave out a row's own group, or later rows, choose the groups or the time in the sidebar.")
    return Filters(column, tuple(values), other, selection.group if group else None, selection.time if time else None)


def finder_for(selection: Selection, measure: Picked, filters: Filters, kept: Selection | None = None) -> CaseFinder:
    """A finder of all the table's rows, also those without an outcome; or of the `kept` ones."""

    def fit(_: Progress) -> CaseFinder:
        frame = _with_order(selection)
        X = select_cases(selection.table, None, features=list(selection.X)).X
        if filters.group:  # The groups are decided on the whole table, since the kept rows may not show them.
            frame = frame.assign(**{filters.group: as_cases(X, groups=frame[filters.group]).groups})
        if kept is not None:
            frame, X = frame.loc[kept.X.index], X.loc[kept.X.index]
        groups, time = (name and frame[name] for name in (filters.group, _time_column(filters)))
        if not isinstance(selection, Data):
            return CaseFinder(measure.measure).fit(X, groups=groups, time=time)
        finder = CaseFinder(measure.measure, outcome=selection.cases.outcome)
        return finder.fit(X, frame[selection.target], groups=groups, time=time)

    key = "finder", measure.key, filters.group, filters.time
    return remember((kept or selection).scope, key, fit, "Placing the rows")


@dataclass(frozen=True)
class Search:
    selection: Selection
    kept: Selection | None
    filters: Filters
    count: int

    def run(self, query: Query, measure: Picked) -> Retrieval:
        finder, filters = finder_for(self.selection, measure, self.filters, self.kept), self.filters
        frame = self.selection.table.frame if self.kept is None else self.selection.table.frame.loc[self.kept.X.index]

        def retrieve(progress: Progress) -> Retrieval:
            among = frame[filters.column].isin(filters.values) if filters.values else None
            asked = {"rows": [query.label]} if self._is_case(query) else {"queries": query.rows}
            return finder.retrieve(
                **asked, k=self.count, among=among, other_outcome=filters.other_outcome, progress=progress
            )

        scope = (self.kept or self.selection).scope.narrowed(query.scope.key, private=query.scope.private)
        return remember(scope, ("similar", query.code, measure.key, filters, self.count), retrieve, "Searching")

    def notes(self, measure: Picked) -> list[str]:
        return finder_for(self.selection, measure, self.filters, self.kept).notes_

    def python(self, query: Query, measure: Picked) -> str:
        selection, filters, rows = self.selection, self.filters, "" if self.kept is None else ".loc[cases.X.index]"
        order = f".assign(**{{{_ORDER!r}: range(len(table.frame))}})" * (filters.time == ROW_ORDER)
        has_outcome = isinstance(selection, Data)
        given = [f"X{rows}", *([f"frame[{selection.target!r}]{rows}"] if isinstance(selection, Data) else [])]
        roles = {"groups": filters.group, "time": _time_column(filters)}
        given += [f"{role}=frame[{name!r}]{rows}" for role, name in roles.items() if name]
        asked = [f"rows=[{query.label}]" if self._is_case(query) else query.code, f"k={self.count}"]
        asked += [f"among=frame[{filters.column!r}]{rows}.isin({list(filters.values)!r})"] * bool(filters.values)
        asked += ["other_outcome=True"] * filters.other_outcome
        return (
            f"{(self.kept or selection).code}\nframe = table.frame{order}\n"
            f"X = cc.select_cases(table, None, features={list(selection.X)!r}).X\n"
            f"finder = cc.CaseFinder({measure.code}{', outcome=cases.outcome' * has_outcome}).fit({', '.join(given)})\n"
            f"# The index counts from 0, so it is a row's number - 1.\nfound = finder.retrieve({', '.join(asked)})\n"
            "found.frame, found.shares"
        )

    def _is_case(self, query: Query) -> bool:
        """A row of the table is searched for as a new one if it was pruned away, or lacks a time."""
        if query.label is None or (self.kept is not None and query.label not in self.kept.X.index):
            return False
        return not (time := _time_column(self.filters)) or bool(query.rows[time].notna().all())


def _with_order(selection: Selection) -> pd.DataFrame:
    frame = selection.table.frame
    return frame.assign(**{_ORDER: np.arange(len(frame))}) if selection.time == ROW_ORDER else frame


def _time_column(filters: Filters) -> str | None:
    return _ORDER if filters.time == ROW_ORDER else filters.time


def _offer_matches(selection: Selection, found: np.ndarray, key: str) -> None:
    if not len(found):
        aside("No identifier, label or text holds this.")
    elif len(found) > 1:
        table = selection.table
        texts = [name for name, kind in table.kinds.items() if kind in ("identifier", "text")]

        def words(position: int) -> str:
            return f"Row {position + 1:,}" + (f": {str(table.frame[texts[0]].iloc[position])[:80]}" if texts else "")

        st.selectbox(
            counted(len(found), "match", "matches") + f", the first {_MOST_MATCHES}" * (len(found) > _MOST_MATCHES),
            found[:_MOST_MATCHES].tolist(),
            format_func=words,
            key=key,
            on_change=lambda: steer("row", st.session_state[key] + 1),
            width=220,
        )
