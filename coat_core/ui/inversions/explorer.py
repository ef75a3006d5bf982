"""The Inversions page's cached counts, its map and its table of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.explorer import Breakdown, Explorer, explore_inversions
from coat_core.arrays import Flags
from coat_core.figures.case_map import map_figure
from coat_core.figures.inversions import gaps_figure, intrusions_figure
from coat_core.ui.cache import Scope, computed, scope_of
from coat_core.ui.calls import analyse
from coat_core.ui.interaction import on_point, on_row
from coat_core.ui.layout import chart
from coat_core.ui.links import linked, steer
from coat_core.ui.measures import Picked
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside

MOST_ROWS = 5_000
_FEWEST_ROWS = 1_000
_COLUMNS_AT_FULL_SIZE = 200


@dataclass(frozen=True, eq=False)
class View:
    """The current data, or its sample, under one measure. `code` is Python that defines `explorer`."""

    data: Data
    measure: Picked
    explorer: Explorer
    code: str

    @property
    def scope(self) -> Scope:
        return scope_of([self.data, self.measure, self.code])

    @property
    def rows(self) -> np.ndarray:
        return self.explorer.base.row_numbers

    def breakdown(self) -> Breakdown:
        return computed(lambda view, progress: view.explorer.breakdown(progress), self, doing="Splitting them up")

    def worst_first(self) -> pd.DataFrame:
        cases = self.explorer.cases.set_axis(self.explorer.base.X.index)
        return self.data.identified(cases.sort_values("rate", ascending=False, kind="stable"))

    def choose_anchor(self, case: int) -> None:
        steer("anchor", int(self.rows[case]))

    def clickable(self, key: str) -> dict[str, Any]:
        """Options for a chart whose points, when clicked, become the anchor."""
        return on_point(key, lambda point: self.choose_anchor(_case_of(point)))


def most_rows(data: Data) -> int:
    """Wide tables get a smaller sample, so that they open as quickly."""
    shrink = min(1.0, (_COLUMNS_AT_FULL_SIZE / data.cases.X.shape[1]) ** 0.5)
    return max(_FEWEST_ROWS, int(round(MOST_ROWS * shrink, -2)))


def view_of(data: Data, measure: Picked) -> View:
    counted = analyse(
        data, "explorer", explore_inversions, "Counting inversions", most=most_rows(data), measure=measure
    )
    return View(data, measure, *counted)


def anchor_input(view: View) -> int:
    """The anchor's position. Until the visitor chooses one, it is the row with the highest rate."""
    worst, limits = view.explorer.worst_case, {"min_value": 1, "max_value": len(view.data.table.frame)}
    options: dict[str, Any] = {"value": None, "step": 1, "placeholder": f"worst: {view.rows[worst]}"} | limits
    row = linked(st.number_input, "Anchor row", key="anchor", scope=view.data.source.rows_scope, **options)
    if row is None:
        return worst
    if not len(found := np.flatnonzero(view.rows == row)):
        reason = "is not in the sample" if row - 1 in view.data.X.index else "has no outcome or no time"
        alert(f"Row {row} {reason}, so row {view.rows[worst]} is the anchor.", "warning")
        return worst
    return int(found[0])


def headline(views: list[View]) -> str:
    if len(views) == 2:
        each = (
            f"{view.explorer.counts.rate:.3f} under {view.measure.words} (Γ = {view.explorer.counts.gamma:,})"
            for view in views
        )
        return f"The inversion rate for {views[0].data.target!r} is {' and '.join(each)}."
    view = views[0]
    return f"{view.explorer.headline} Under {view.measure.words}, Γ = {view.explorer.counts.gamma:,}."


def show_map(view: View, views: list[View], anchor: int, by_rate: bool, lit: Flags | None, key: str) -> Flags | None:
    """Return the cases in the visitor's lasso or box, if any. Two maps share their orientation and their colours."""
    explorer, rates = view.explorer, [each.explorer.counts.case_rates for each in views]
    case_map = explorer.map if view is views[0] else explorer.map.aligned_to(views[0].explorer.map)
    figure = map_figure(
        case_map,
        explorer.base,
        classes=view.data.classes,
        rates=explorer.counts.case_rates,
        colour_by_rate=by_rate,
        rate_range=(np.nanmin(rates), max(np.nanmax(rates), np.nanmin(rates) + 0.05)),
        marked=[anchor],
        captions=view.data.captions(explorer.base.X.index).values(),
        lit=lit,
    )
    # A chart reports no click on the point that it holds selected, so each anchor gets its own.
    key = f"{key}:{anchor}:{view.scope.key}"

    def selected() -> None:
        selection = st.session_state[key]["selection"]
        if selection["points"] and not (selection["box"] or selection["lasso"]):
            view.choose_anchor(_case_of(selection["points"][-1]))

    event = chart(figure, key, view.worst_first, on_select=selected, selection_mode=("points", "box", "lasso"))
    aside(
        "Click a point or a row to make it the anchor. Draw round some points with the toolbar's lasso to have them "
        f"described. {case_map.about}"
    )
    selection = event["selection"]
    if not (selection["points"] and (selection["box"] or selection["lasso"])):
        return None
    return np.isin(np.arange(len(explorer.base)), [_case_of(point) for point in selection["points"]])


def _case_of(point: dict[str, Any]) -> int:
    return int(np.ravel(point["customdata"])[0])


def show_rows(views: list[View], anchor: int, height: int, only: Flags | None = None) -> None:
    """All rows or `only` some, worst first. Beside a second measure, those that it changes most come first."""
    first, number = views[0].explorer.cases, st.column_config.NumberColumn
    table = first[["row", "outcome", "rate", "inversions"]]
    bar: dict[str, Any] = {"format": "%.3f", "min_value": 0, "max_value": 1}
    columns: dict[str, Any] = {
        "row": number("Row", format="%d"),
        "outcome": "Outcome",
        "rate": st.column_config.ProgressColumn("Rate", **bar, width=120),
        "inversions": number("Inversions", format="localized"),
    }
    for name, cells in views[0].data.captions(views[0].explorer.base.X.index).items():
        table, columns[f"caption {name}"] = table.assign(**{f"caption {name}": cells}), name
    urgency = table["rate"]
    if len(views) == 2:
        other = views[1].explorer.cases
        table = table.assign(other_rate=other["rate"], other_inversions=other["inversions"])
        for prefix, view in zip(("", "other_"), views, strict=True):
            columns[f"{prefix}rate"] = st.column_config.ProgressColumn(f"Rate: {view.measure.label}", **bar)
            columns[f"{prefix}inversions"] = number("Inversions", format="localized")
        aside("First, the rows on which the two measures disagree most.")
        urgency = (table["rate"] - table["other_rate"]).abs()
    order = np.argsort(-urgency.to_numpy(), kind="stable")
    order = order if only is None else order[only[order]]
    key = f"rows:{scope_of([*views, order]).key}"
    if key in st.session_state and any(order[row] != anchor for row, _ in st.session_state[key]["selection"]["cells"]):
        st.session_state[key] = {"selection": {"cells": []}}  # Or a second click on that cell would go unreported.
    clicks = on_row(key, lambda place: views[0].choose_anchor(order[place]))
    shown = as_text(table.iloc[order], "outcome")
    st.dataframe(shown, hide_index=True, height=height, column_config=columns, placeholder="no rate", **clicks)


def as_text(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Labels of mixed types, and yes/no ones, shown as they are spelled."""
    return frame.astype({name: str for name in names if frame[name].dtype.kind not in "iuf"})


def show_outcome_chart(view: View, views: list[View], key: str) -> None:
    """Which classes intrude on which; for a numeric outcome, distance against outcome gap."""
    explorer = view.explorer
    if explorer.base.outcomes.has_classes:
        intrusions = view.breakdown().intrusions
        worst = intrusions.loc[intrusions["rate"].idxmax()]
        aside(
            f"Under {view.measure.words}, '{worst['intruder']}' intrudes most, on '{worst['anchor']}': it is wrongly "
            f"the nearer one in {worst['rate']:.1%} of the pairs that hold it."
            if worst["rate"]
            else f"Under {view.measure.words}, no class intrudes on another."
        )
        highest = max(each.breakdown().intrusions["rate"].max() for each in views)
        chart(intrusions_figure(intrusions, highest=highest), f"intrusions{key}", intrusions)
        return
    pairs = computed(lambda view: view.explorer.distance_gaps(), view, doing="Pairing the rows")
    which = "all" if 2 * len(pairs) == len(view.rows) * (len(view.rows) - 1) else "a seeded sample of"
    aside(f"Under {view.measure.words}, over {which} {len(pairs):,} pairs. A measure that fits makes the line rise.")
    name = f"{view.data.target}, in days" if explorer.base.outcomes.dated else view.data.target
    chart(gaps_figure(pairs, outcome_name=name, ratios=explorer.compares_ratios), f"gaps{key}", pairs)


def explorer_code(view: View, anchor: int, on_all_rows: str) -> str:
    """The code `on_all_rows` comes before any sample is drawn."""
    return (
        f"{view.data.code}\n{on_all_rows}{view.code}\n"
        f"anchor = explorer.anchor({anchor})  # Row {view.rows[anchor]}.\n"
        "rows, neighbours, first_page = explorer.cases, anchor.neighbours, anchor.inversions(0, 10)\n"
        "breakdown = explorer.breakdown()  # .intrusions and .horizons"
    )
