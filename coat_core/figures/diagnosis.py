"""The columns' effects, and the suspects on the map of the cases."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.diagnosis import column_effects as columns
from coat_core.analysis.diagnosis.column_effects import ColumnEffects
from coat_core.analysis.diagnosis.evidence import spelled
from coat_core.analysis.diagnosis.suspects import flagged, with_shown_outcomes
from coat_core.analysis.embedding import CaseMap
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.figures.case_map import map_figure
from coat_core.figures.style import ACCENT, BAD, BARE, CONTRAST, GOOD, GUIDE, MUTED, down_the_side, literal, new_figure
from coat_core.inversions.tally import CHANCE

MOST_CHARTED, _WORST_CHARTED = 20, 6
_MOST_RINGED = 40
_LOOKS = {
    columns.HELPS: (GOOD, "circle"),
    columns.HELPS_NEARBY: (GOOD, "circle-open"),
    columns.USEFUL_ALONE: (ACCENT, "square"),
    columns.UNUSED: (MUTED, "star"),
    columns.UNCLEAR: (MUTED, "diamond"),
    columns.DILUTES: (CONTRAST, "triangle-down"),
    columns.NOISE: (BAD, "x"),
}


def columns_figure(effects: ColumnEffects) -> go.Figure:
    """Two panels with a line a column: the change in the rate without it, and its rate alone."""
    shown = effects.frame
    if len(shown) > MOST_CHARTED:
        shown = pd.concat([shown.head(MOST_CHARTED - _WORST_CHARTED), shown.tail(_WORST_CHARTED)], ignore_index=True)
    figure = new_figure(height=145 + min(26 * len(shown), 370), showlegend=True)
    for verdict, (colour, symbol) in _LOOKS.items():
        if not len(rows := shown[shown["verdict"] == verdict]):
            continue
        for name, axis, words, form in (("change", "x", "without it:", "+.4f"), ("alone", "x2", "alone:", ".3f")):
            middle, low, high = (rows[name + end] for end in ("", "_low", "_high"))
            figure.add_scatter(
                x=middle,
                y=rows.index,
                xaxis=axis,
                name=verdict,
                legendgroup=verdict,
                showlegend=name == "alone",
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 10},
                error_x={"array": high - middle, "arrayminus": middle - low, "color": colour, "width": 0},
                text=[literal(column, 80) for column in rows["column"]],
                customdata=np.column_stack([low, high]).tolist(),
                hovertemplate=f"<b>%{{text}}</b><br>{words} %{{x:{form}}} "
                f"(%{{customdata[0]:{form}}} to %{{customdata[1]:{form}}})<extra></extra>",
            )
    for axis, place in (("x", 0.0), ("x2", CHANCE)):
        figure.add_shape(
            type="line", xref=axis, x0=place, x1=place, yref="paper", y0=0, y1=1, line=GUIDE, layer="below"
        )
    shared = BARE | {"automargin": True, "nticks": 5, "tickangle": 0, "anchor": "y"}
    down_the_side(figure, [literal(column, 24) for column in shown["column"]], grid=True)
    return figure.update_layout(
        xaxis=shared | {"domain": [0, 0.5], "title": {"text": "Change without it<br>helps →"}},
        xaxis2=shared | {"domain": [0.58, 1], "title": {"text": "Rate alone<br>← better"}},
    )


def columns_caption(effects: ColumnEffects) -> str:
    caption = "Lines are 95% intervals; the change is compared on the same rows."
    if effects.balanced:
        caption += " The balanced rate counts each class equally."
    if len(effects.frame) > MOST_CHARTED:
        caption += (
            f" Of {len(effects.frame):,} columns, the chart shows the {MOST_CHARTED - _WORST_CHARTED} most and the "
            f"{_WORST_CHARTED} least helpful."
        )
    return caption


def verdict_meanings(effects: ColumnEffects) -> list[str]:
    return [f"{verdict.capitalize()}: {columns.MEANINGS[verdict]}" for verdict in effects.frame["verdict"].unique()]


def suspects_table(suspects: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """Rows of `suspect_cases` under plain headings."""
    suspects = with_shown_outcomes(suspects, outcome)
    shown = suspects[["row", "kind", "outcome", "suggested", "doubt", "evidence"]].rename(columns={"kind": "flag"})
    words = {name: shown[name].map(spelled) for name in ("outcome", "suggested")}
    return shown.assign(**words).rename(columns=str.capitalize)


def suspects_figure(cases: Cases, case_map: CaseMap, suspects: pd.DataFrame, classes: Iterable[Any]) -> go.Figure:
    """The map of these cases, with a ring round the most suspect. `suspects` may cover more rows than the map."""
    flags = flagged(suspects).index
    ringed = cases.X.index.get_indexer(flags[:_MOST_RINGED])
    name = "suspect" if len(flags) <= _MOST_RINGED else f"the {_MOST_RINGED} most suspect"
    return map_figure(case_map, cases, classes=classes, marked=ringed[ringed >= 0], mark_name=name)
