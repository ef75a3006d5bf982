"""The ranking as a chart."""

import plotly.graph_objects as go

from coat_core.analysis.advice.wording import capitalised
from coat_core.analysis.ranking.ranking import Ranking
from coat_core.analysis.ranking.trial import Trial
from coat_core.figures.style import ACCENT, GUIDE, MUTED, down_the_side, literal, new_figure
from coat_core.inversions.tally import CHANCE
from coat_core.measures.naming import measure_words

PAIRED_MEANING = "Measures are compared on the same rows, so one can be clearly worse even where the intervals overlap."
_MOST_SHOWN, _MOST_RIVALS = 10, 5


def measure_label(name: str) -> str:
    """What a chart, a table or a picker calls a measure. A name of the user's own stays as they wrote it."""
    words = measure_words(name)
    return name if words == repr(name) else capitalised(words)


def ranking_figure(ranking: Ranking, own: str | None = None) -> go.Figure:
    """The best distinct measures' rates and 95% intervals. Your `own` is in bold among a few, wherever it stands."""
    frame, most = ranking.frame, _MOST_RIVALS if own else _MOST_SHOWN
    is_own = frame["measure"] == own
    distinct = ~is_own & frame["same_as"].isin(["", own])
    shown = frame[is_own | (distinct & (distinct.cumsum() <= most))].reset_index(drop=True)
    figure = new_figure(height=110 + 36 * len(shown), x="Inversion rate (lower is better)")
    for tied, name, colour in ((True, "Best, or tied with it", ACCENT), (False, "Worse", MUTED)):
        rows = shown[shown["tied_with_best"] == tied]
        figure.add_scatter(
            x=rows["rate"],
            y=rows.index,
            name=name,
            mode="markers",
            marker={"color": colour, "size": 11, "symbol": "circle" if tied else "diamond"},
            error_x={"array": rows["rate_high"] - rows["rate"], "arrayminus": rows["rate"] - rows["rate_low"]}
            | {"color": colour, "thickness": 2, "width": 4},
            text=[literal(measure) for measure in rows["measure"]],
            customdata=rows[["rate_low", "rate_high", "local_rate", "knn_score"]],
            hovertemplate="<b>%{text}</b><br>rate %{x:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f})"
            "<br>local rate %{customdata[2]:.3f}<br>k-NN score %{customdata[3]:.3f}<extra></extra>",
        )
    figure.add_vline(CHANCE, line=GUIDE, annotation_text="chance", annotation_position="top left")
    low, high = min(shown["rate_low"].min(), CHANCE), max(shown["rate_high"].max(), CHANCE)
    margin = max(0.06 * (high - low), 0.004)
    figure.update_xaxes(range=[low - margin, high + margin], showgrid=True, zeroline=False)
    # A scaling goes on a second line, which leaves a phone some room for the rates.
    words = {
        name: literal(measure_label(name), 40).replace(" distance on ", " distance<br>on ") for name in shown["measure"]
    }
    labels = [f"<b>{label}</b>" if measure == own else label for measure, label in words.items()]
    return down_the_side(figure, labels, grid=True).update_layout(showlegend=True)


def trial_figure(trial: Trial) -> go.Figure:
    return ranking_figure(trial.ranking, trial.measure.name)
