"""A model's answers as charts: one row's chances, range and voters, and how a batch differs from the training rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.similar.retrieval import Retrieval, chance_words, outcome_words, row_name
from coat_core.cases.labels import label_of
from coat_core.figures.bars import bars_figure
from coat_core.figures.style import ACCENT, CONTRAST, MUTED, class_colours, down_the_side, literal, new_figure
from coat_core.model.answers import MOST_CHANCES, Answers, as_given
from coat_core.model.explanation import Explanation

MOST_CHANGES = 3
_MOST_CLASSES = 6
_CHANCE = "chance of "
_LONGEST = 28


def weight_words(weight: float) -> str:
    return f"{weight:.0%}" if weight >= 0.095 or weight == 0 else f"{weight:.1%}"


def likeliest(answer: Mapping[str, Any]) -> pd.Series:
    """The chances of the likeliest classes and of the suggested one, by label, from a row of `Retrieval.answers`."""
    chances = pd.Series({name.removeprefix(_CHANCE): cell for name, cell in answer.items() if name.startswith(_CHANCE)})
    chances = chances.nlargest(_MOST_CLASSES)
    chances[label_of(answer["suggested"])] = answer["probability"]
    return chances.sort_values(ascending=False, kind="stable")


def answer_figure(found: Retrieval, classes: Sequence[Any] = ()) -> go.Figure:
    """The first query's answer: each class's chance, or the range over its cases. `classes` fix the colours."""
    answer = found.answer
    assert answer is not None
    if "low" in answer:
        return _range_figure(found.first(), answer)
    chances = likeliest(answer)
    colours = {label_of(label): colour for label, colour in class_colours(classes).items()}
    shades = [colours.get(label, ACCENT) for label in chances.index]
    words = list(map(chance_words, chances))
    figure = bars_figure(list(chances.index), chances.tolist(), words, x="Chance", colours=shades, row=34)
    return figure.update_xaxes(range=[0, 1], tickformat=".0%").update_layout(margin_r=70)


def _range_figure(found: Retrieval, answer: Mapping[str, Any]) -> go.Figure:
    """Each case at its outcome, as large as its weight, over the range and the answer."""
    cases = found.frame.dropna(subset="outcome")
    weights = cases["weight"] if "weight" in cases else pd.Series(1.0, cases.index)
    names = [literal(row_name(label), _LONGEST) for label in cases["case"]]
    top, bottom = -0.7, len(cases) - 0.3
    figure = new_figure(height=min(170 + 30 * len(cases), 520), x=literal(found.target or "Outcome", 60))
    figure.add_scatter(
        x=[answer["low"], answer["high"], answer["high"], answer["low"]],
        y=[top, top, bottom, bottom],
        name=f"{found.level:.0%} range",
        mode="none",
        fill="toself",
        fillcolor="rgba(86, 180, 233, 0.2)",
        hoverinfo="skip",
    )
    marks = [("Answer", answer["suggested"], ACCENT, "solid"), ("Its own", answer.get("outcome"), CONTRAST, "dot")]
    for name, value, colour, dash in marks:
        if not pd.isna(value):
            line = {"color": colour, "dash": dash, "width": 2.5}
            figure.add_scatter(x=[value] * 2, y=[top, bottom], name=name, mode="lines", line=line, hoverinfo="name+x")
    figure.add_scatter(
        x=cases["outcome"],
        y=list(range(len(cases))),
        name="Cases, sized by weight",
        mode="markers",
        marker={"color": MUTED, "size": 6 + 14 * (weights / (weights.max() or 1.0)) ** 0.5, "opacity": 1},
        hovertext=[f"{name}: {outcome_words(outcome)}" for name, outcome in zip(names, cases["outcome"], strict=True)],
        hoverinfo="text",
    )
    values = pd.Series([answer["low"], answer["high"], answer.get("outcome"), *cases["outcome"]]).dropna()
    if margin := (values.max() - values.min()) / 10:  # Without one, the range would fill the chart and show no ends.
        figure.update_xaxes(range=[values.min() - margin, values.max() + margin])
    return down_the_side(figure, names).update_yaxes(range=[bottom, top], autorange=False, showgrid=False)


def voters_figure(explanation: Explanation) -> go.Figure:
    """The nearest cases' weights in the vote, and the rest as one bar."""
    cases = explanation.cases
    outcome = explanation.outcomes
    shown = as_given(cases["outcome"].to_numpy(), outcome) if explanation.is_number else cases["outcome"]
    names = [f"{row_name(label)}: {outcome_words(value)}" for label, value in zip(cases.index, shown, strict=True)]
    weights = cases["weight"].tolist()
    colours = class_colours(outcome.levels.tolist() if outcome.has_classes else [])
    shades = [colours.get(value, ACCENT) for value in cases["outcome"]]
    if (rest := 1 - sum(weights)) > 1e-9:
        names, weights, shades = [*names, "all farther cases"], [*weights, rest], [*shades, MUTED]
    figure = bars_figure(names, weights, list(map(weight_words, weights)), x="Share of the vote", colours=shades)
    return figure.update_xaxes(tickformat=".0%")


def answers_figure(answers: Answers) -> go.Figure:
    """The columns that changed, before and after; or, if none did, how the answers are spread."""
    if answers.changed:
        return changes_figure(answers)
    predicted = answers.frame["predicted"]
    if "low" in answers.frame:
        bars = go.Histogram(x=predicted, marker_color=ACCENT)
        return new_figure(bars, height=280, x=f"Predicted {literal(answers.target or 'outcome', 40)}", y="Rows")
    counts = predicted.value_counts().head(MOST_CHANCES)
    return bars_figure(list(counts.index), counts.tolist(), [f"{count:,}" for count in counts], x="Rows")


def changes_figure(answers: Answers) -> go.Figure:
    """For the most changed columns, one above the other: the shares of the training and the new rows by value."""
    columns = answers.changed[:MOST_CHANGES]
    figure = new_figure(height=60 + 220 * len(columns), barmode="group", showlegend=True, margin_t=50)
    for row, name in enumerate(columns):
        shares = answers.changes[answers.changes["column"] == name]
        places = list(range(len(shares)))
        axis = str(row + 1) if row else ""
        values = [literal(text, 22) for text in shares["values"]]
        for rows, title, colour in (("training", "Training rows", MUTED), ("new", "New rows", CONTRAST)):
            hovers = [f"{title}, {value}: {share:.0%}" for value, share in zip(values, shares[rows], strict=True)]
            look = {"name": title, "legendgroup": rows, "marker_color": colour, "showlegend": row == 0}
            axes = {"xaxis": f"x{axis}", "yaxis": f"y{axis}"}
            figure.add_bar(x=places, y=shares[rows], hovertext=hovers, hoverinfo="text", **look, **axes)
        top = 1 - row / len(columns)
        gap = 0.0 if row == len(columns) - 1 else 0.4  # Of a panel's height, for its ticks and its column's name.
        across = {"tickvals": places, "ticktext": values, "title": {"text": literal(name, 60)}, "anchor": f"y{axis}"}
        up = {
            "tickformat": ".0%",
            "title": {"text": "Share of rows"},
            "domain": [max(top - (1 - gap) / len(columns), 0), top],
        }
        figure.update_layout({f"xaxis{axis}": across, f"yaxis{axis}": up | {"anchor": f"x{axis}"}})
    return figure
