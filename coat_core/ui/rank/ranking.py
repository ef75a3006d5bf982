"""The parts of the Rank page."""

from dataclasses import dataclass

import streamlit as st

from coat_core.analysis.ranking.ranking import Ranking, rank_measures
from coat_core.figures.ranking import ranking_figure
from coat_core.measures import ALL_MEASURES, DEFAULT_MEASURES
from coat_core.parallel import Progress
from coat_core.ui.cache import remember
from coat_core.ui.layout import chart
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked, own_measures, picked
from coat_core.ui.state import Data
from coat_core.ui.text import aside

_DEFAULTS = tuple(map(str, DEFAULT_MEASURES))


@dataclass(frozen=True)
class RankingChoice:
    measures: list[Picked]
    exact: bool = False

    def code(self, data: Data) -> str:
        """Python that gives the same ranking."""
        arguments = ["cases.X", "cases.y", "outcome=cases.outcome"]
        if any(not isinstance(measure.measure, str) for measure in self.measures):
            arguments.append(f"measures={{{', '.join(f'{each.name!r}: {each.code}' for each in self.measures)}}}")
        elif (names := [measure.name for measure in self.measures]) != list(_DEFAULTS):
            arguments.append(f"measures={names!r}")
        call = f"cc.rank_measures({', '.join(arguments + ['exact=True'] * self.exact)})"
        return f"{data.code}\nranking = {call}\nprint(ranking.verdict)\nprint(ranking.frame)"


def choose_measures() -> list[Picked]:
    options = [*ALL_MEASURES, *own_measures()]
    about = "A name is a metric, then the scaling of the numeric columns: euclidean:zscore."
    names = linked(st.multiselect, "Measures", key="measures", options=options, default=list(_DEFAULTS), help=about)
    return [picked(name) for name in names]


def default_ranking(data: Data) -> Ranking:
    """The stock measures' ranking, as the Rank page opens."""
    return ranked(data, RankingChoice([picked(name) for name in _DEFAULTS]), live=False)


def ranked(data: Data, choice: RankingChoice, live: bool = True) -> Ranking:
    """Rank, or recall the ranking. If `live`, a race is shown as it firms up."""
    interim = st.empty()

    def show_round(ranking: Ranking) -> None:
        if live and ranking.sample_rows < ranking.rows:
            with interim.container():
                aside(f"So far, on {ranking.sample_rows:,} of {ranking.rows:,} rows, {ranking.best} leads.")
                chart(ranking_figure(ranking), f"ranking-on-{ranking.sample_rows}")

    def rank(progress: Progress) -> Ranking:
        measures = {measure.name: measure.measure for measure in choice.measures}
        cases = data.cases
        return rank_measures(
            cases.X, cases.y, measures, cases.outcome, exact=choice.exact, progress=progress, on_round=show_round
        )

    key = ("ranking", tuple(measure.key for measure in choice.measures), choice.exact)
    ranking = remember(data.scope, key, rank, "Ranking the measures")
    interim.empty()
    return ranking


def ranking_table(ranking: Ranking) -> None:
    number, frame = st.column_config.NumberColumn, ranking.frame
    numeric = ranking.outcome == "numeric"
    vote = (
        "R² of the mean of the five nearest other rows."
        if numeric
        else "The share of rows whose five nearest others vote for the right class."
    )
    columns = {
        "measure": st.column_config.TextColumn("Measure"),
        "rate": number("Rate", format="%.3f", help="The share of comparisons that the measure gets wrong."),
        "interval": "95% interval",
        "tied_with_best": st.column_config.CheckboxColumn("Tied", help="Not clearly worse than the best."),
        "balanced_rate": None if numeric else number("Balanced", format="%.3f", help="The mean of the classes' rates."),
        "local_rate": number("Local rate", format="%.3f", help="The rate among each row's ten nearest others."),
        "knn_score": number("k-NN score", format="%.3f", help=vote),
        "gamma": number("Sample's Γ" if ranking.sampled else "Γ", format="localized"),
        "share_of_bound": number("Γ / bound", format="%.1f%%", help="Γ as a share of the most these outcomes allow."),
        "sample_rows": number("Rows used", format="localized") if ranking.sampled else None,
        "same_as": "Same counts as" if frame["same_as"].any() else None,
    }
    intervals = [f"{low:.3f} – {high:.3f}" for low, high in zip(frame["rate_low"], frame["rate_high"], strict=True)]
    shown = frame.assign(interval=intervals, share_of_bound=100 * frame["share_of_bound"])[
        [name for name, column in columns.items() if column]
    ]
    st.dataframe(shown, hide_index=True, column_config=columns, height="content" if len(frame) <= 24 else "auto")
