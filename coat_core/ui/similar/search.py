"""What the visitor asks for on the Similar cases page, and the search that answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.errors import listed
from coat_core.parallel import Progress
from coat_core.ui.cache import computed
from coat_core.ui.links import linked
from coat_core.ui.new_rows import NewRow
from coat_core.ui.similar.answering import Answering

_MOST_VALUES = 500


@dataclass(frozen=True)
class Filters:
    column: str | None = None
    values: tuple[Any, ...] = ()
    other_outcome: bool = False

    @property
    def words(self) -> str:
        if not self.values:
            return ""
        return f"Only cases where {self.column!r} is {listed(self.values, 4).replace(', ', ' or ')}."


def choose_filters(answering: Answering) -> Filters:
    table = answering.selection.table
    scope = answering.selection.source.identity
    column, values, other = None, [], False
    names = [name for name, kind in table.kinds.items() if kind == "categorical"]
    with st.popover("Filter", icon=":material/filter_list:", disabled=not (names or answering.model)):
        if names:
            choice: dict[str, Any] = {"options": names, "index": None, "placeholder": "a column"}
            column = linked(st.selectbox, "Only cases where", key="where", scope=scope, **choice)
        if column is not None:
            options = table.frame[column].value_counts().index[:_MOST_VALUES].tolist()
            values = linked(st.multiselect, "is one of", key="among", scope=scope.narrowed(column), options=options)
        if answering.model:
            about = "The nearest such case shows what would have to differ."
            if not answering.model.estimator.predictor_.cases.outcomes.has_classes:
                about += " A number must differ by more than its standard deviation."
            other = linked(st.toggle, "Only another outcome", key="other", scope=scope, help=about)
    return Filters(column, tuple(values), other)


@dataclass(frozen=True)
class Search:
    answering: Answering
    filters: Filters = Filters()
    count: int = 5
    level: float = 0.9

    def run(self, query: NewRow) -> Retrieval:
        return computed(Search._retrieve, self, query, doing="Searching")

    @property
    def notes(self) -> list[str]:
        return self._finder.notes_

    def python(self, query: NewRow) -> str:
        """It leaves the result of `run` in `found`."""
        answering, filters = self.answering, self.filters
        finder = "cc.CaseFinder.from_model(model)"
        if answering.model is None:
            given = "cases.X, groups=cases.groups, time=cases.time"
            finder = f"cc.CaseFinder({answering.measure.code}, meanings=cases.meanings).fit({given})"
        asked = [f"rows=[{query.label}]" if self._is_case(query) else query.code, f"k={self.count}"]
        if filters.values:
            cells = "table_of_cases(model.predictor_.cases).frame" if answering.is_saved else "frame"
            asked.append(f"among={cells}[{filters.column!r}].isin({list(filters.values)!r})")
        if filters.other_outcome:
            asked.append("other_outcome=True")
        if answering.model:
            asked.append(f"level={self.level}")
        lines = [answering.code, f"finder = {finder}", f"found = finder.retrieve({', '.join(asked)})"]
        if filters.values and answering.is_saved:
            lines.insert(0, "from coat_core.analysis.similar.listing import table_of_cases")
        if query.label is not None:
            lines.insert(-1, "# The index counts from 0, so it is a row's number - 1.")
        return "\n".join(lines)

    @property
    def _finder(self) -> CaseFinder:
        return computed(_finder_of, self.answering, doing="Placing the rows")

    def _retrieve(self, query: NewRow, progress: Progress) -> Retrieval:
        return self.deferred(query)(progress=progress)

    def deferred(self, query: NewRow) -> Callable[..., Retrieval]:
        """The search as a call that needs no session, so that a download can make it."""
        filters = self.filters
        among = self.answering.selection.table.frame[filters.column].isin(filters.values) if filters.values else None
        asked = {"rows": [query.label]} if self._is_case(query) else {"queries": query.cells}
        options: dict[str, Any] = {"among": among, "other_outcome": filters.other_outcome, "level": self.level}
        return partial(self._finder.retrieve, **asked, k=self.count, **options)

    def _is_case(self, query: NewRow) -> bool:
        """A row of the table is asked about as a new one if it was pruned away, or lacks an outcome or a time."""
        model = self.answering.model
        cases = model.estimator.predictor_.cases if model else self.answering.selection.cases
        return query.label is not None and query.label in cases.X.index


def _finder_of(answering: Answering) -> CaseFinder:
    if answering.model:
        return CaseFinder.from_model(answering.model.estimator)
    cases = answering.selection.cases
    finder = CaseFinder(answering.measure.measure, meanings=cases.meanings)
    return finder.fit(cases.X, groups=cases.groups, time=cases.time)
