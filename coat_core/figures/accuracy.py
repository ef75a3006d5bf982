"""The CoAT paper's Figure 2: a score against a complexity, with a point for each measure."""

import numpy as np
import plotly.graph_objects as go

from coat_core.experiments.accuracy import EUCLIDEAN, AccuracyStudy
from coat_core.figures.style import ACCENT, BAD, GOOD, MUTED, new_figure

_AXES = {
    "gamma": ("Γ, the number of inversions", ","),
    "rate": ("Inversion rate", ".3f"),
    "local_rate": ("Local rate", ".3f"),
}


def accuracy_figure(study: AccuracyStudy, against: str = "gamma") -> go.Figure:
    """Each measure's score against its `gamma`, `rate` or `local_rate`."""
    frame, (title, spelling) = study.frame, _AXES[against]
    score = ".1%" if study.score_name == "accuracy" else ".3f"
    figure = new_figure(height=420, x=title, y=f"Cross-validated {study.score_name}")
    hover = f"%{{text}}<br>{title}: %{{x:{spelling}}}<br>{study.score_name}: %{{y:{score}}}<extra></extra>"
    plain = frame["measure"] == EUCLIDEAN
    for name, rows, marker, bars in [
        ("Random maps", frame[~plain], {"color": ACCENT, "size": 8}, "rgba(47, 134, 201, 0.25)"),
        (EUCLIDEAN, frame[plain], {"color": BAD, "size": 15, "symbol": "diamond"}, BAD),
    ]:
        figure.add_scatter(
            x=rows[against],
            y=rows["score"],
            error_y={"array": rows["deviation"], "color": bars, "thickness": 1.2, "width": 0},
            text=rows["measure"],
            name=name,
            mode="markers",
            marker=marker,
            hovertemplate=hover,
        )
    # Plotly's hover prefers a small dot to a large mark that covers it. An annotation on the mark takes the pointer.
    x, y = frame.loc[plain, [against, "score"]].iloc[0]
    about = f"{EUCLIDEAN}<br>{title}: {x:{spelling.replace(',', ',.0f')}}<br>{study.score_name}: {y:{score}}"
    figure.add_annotation(x=x, y=y, text=" ", width=16, height=16, showarrow=False, hovertext=about)
    ends = np.array([frame[against].min(), frame[against].max()])
    lines = {"mode": "lines", "hoverinfo": "skip"}
    if not study.doubt and (line := study.line(against)):
        name = f"Regression line, r = {study.correlation(against):.2f}".replace("-", "−")
        figure.add_scatter(x=ends, y=line[0] * ends + line[1], name=name, line_color=GOOD, **lines)
    guess = "Always the commonest class" if study.score_name == "accuracy" else "Always the mean"
    figure.add_scatter(x=ends, y=[study.baseline] * 2, name=guess, line={"color": MUTED, "dash": "dot"}, **lines)
    return figure.update_yaxes(tickformat=".0%" if study.score_name == "accuracy" else None)
