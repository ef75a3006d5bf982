"""A model's answers as charts: the voters of one row, and how a batch differs from the training rows."""

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from coat_core.figures.bars import bars_figure
from coat_core.figures.style import ACCENT, MUTED, literal, new_figure
from coat_core.model.answers import Answers
from coat_core.model.explanation import Explanation

_MOST_COLUMNS = 3


def voters_figure(explanation: Explanation) -> go.Figure:
    """The nearest cases' weights in the vote."""
    cases = explanation.cases
    names = [f"{label}: {outcome}" for label, outcome in cases["outcome"].items()]
    weights = cases["weight"].tolist()
    figure = bars_figure(names, weights, [f"{weight:.0%}" for weight in weights], x="Share of the vote")
    return figure.update_xaxes(tickformat=".0%")


def answers_figure(answers: Answers) -> go.Figure:
    """The columns that changed, before and after; or, if none did, how the answers are spread."""
    if answers.changed:
        return changes_figure(answers)
    predicted = answers.frame["predicted"]
    if "low" in answers.frame:
        bars = go.Histogram(x=predicted, marker_color=ACCENT)
        return new_figure(bars, height=280, x=f"Predicted {literal(answers.target or 'outcome', 40)}", y="Rows")
    counts = predicted.value_counts().head(12)
    return bars_figure(list(counts.index), counts.tolist(), [f"{count:,}" for count in counts], x="Rows")


def changes_figure(answers: Answers) -> go.Figure:
    columns = answers.changed[:_MOST_COLUMNS]
    grid = make_subplots(len(columns), 1, subplot_titles=[literal(name, 60) for name in columns])
    figure = new_figure(height=60 + 240 * len(columns)).update_layout(grid.layout.to_plotly_json() | {"template": None})
    for row, name in enumerate(columns, 1):
        shares = answers.changes[answers.changes["column"] == name]
        places, axis = list(range(len(shares))), "" if row == 1 else str(row)
        for rows, title, colour in (("training", "Training rows", MUTED), ("new", "New rows", ACCENT)):
            look = {"name": title, "marker_color": colour, "showlegend": row == 1, "hovertemplate": "%{y:.0%}"}
            figure.add_bar(x=places, y=shares[rows], xaxis=f"x{axis}", yaxis=f"y{axis}", **look)
        figure.layout[f"xaxis{axis}"].update(tickvals=places, ticktext=[literal(text, 22) for text in shares["values"]])
        figure.layout[f"yaxis{axis}"].update(tickformat=".0%")
    return figure.update_layout(showlegend=True)
