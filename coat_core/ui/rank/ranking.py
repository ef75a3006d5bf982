"""The ranking by inversion rate, on the Rank page."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.analysis.ranking.ranking import Ranking, rank_cases
from coat_core.analysis.ranking.schedule import FIRST_ROUND
from coat_core.figures.ranking import measure_label, ranking_figure
from coat_core.measures.mixed import default_measures, offered_measures
from coat_core.measures.naming import measure_words
from coat_core.parallel import Progress
from coat_core.ui.cache import remember
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked, misfit, option_label, own_measures, picked
from coat_core.ui.rank.representations import chosen_sentences
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside, finding, say


@dataclass(frozen=True)
class RankingChoice:
    measures: list[Picked]
    exact: bool = False

    def call(self, data: Data, ranking: Ranking) -> str:
        """Python that gives the same ranking."""
        arguments = ["cases.X", "cases.y", f"outcome=cases.outcome{data.structure_code()}"]
        if any(not isinstance(measure.measure, str) for measure in self.measures):
            arguments.append(f"measures={{{', '.join(f'{each.name!r}: {each.code}' for each in self.measures)}}}")
        elif (names := [measure.name for measure in self.measures]) != list(default_measures(data.X)):
            arguments.append(f"measures={names!r}")
        arguments += ["exact=True"] * self.exact + [f"sizes={list(ranking.sizes)}"] * ranking.sampled
        return f"cc.rank_measures({', '.join(arguments)})"


def choose_ranking(data: Data) -> RankingChoice:
    """The controls. A measure that does not fit the table is left out with its reason, and the others are ranked."""
    usual, offered = default_measures(data.X, chosen_sentences(data)), offered_measures(data.X)
    exact_key = f"exact:{data.scope.key}"
    about = "Empty means the usual ones. The table below gives each measure's name in Python and in commands."
    with controls("rank"):
        options = list(dict.fromkeys([*offered, *own_measures()]))
        names = linked(
            st.multiselect,
            "Measures to rank",
            key="measures",
            options=options,
            format_func=option_label,
            help=about,
            placeholder=f"The usual {len(usual)}",
        )
        if len(data.cases) > FIRST_ROUND:  # It is drawn before the count, so that a long one can be called off.
            about = (
                "Count every measure on every row. The time grows with the square of the rows; switch it off to stop."
            )
            st.toggle("Use every row", key=exact_key, persist_state="session", help=about)
    measures = []
    for measure in map(picked, names):
        if reason := misfit(measure, data):
            alert(f"{reason} It is left out of the ranking.", "warning")
        else:
            measures.append(measure)
    if not any(isinstance(measure.measure, str) for measure in measures):  # The visitor's own need rivals.
        measures = [*map(picked, usual), *measures]
    return RankingChoice(measures, st.session_state.get(exact_key, False))


def ranked(data: Data, choice: RankingChoice) -> Ranking:
    """Rank, or recall the ranking. A race is shown as it firms up."""
    interim = st.empty()

    def show_round(ranking: Ranking) -> None:
        if ranking.sample_rows < ranking.rows:
            with interim.container():
                aside(
                    f"So far, on {ranking.sample_rows:,} of {ranking.rows:,} rows, {measure_words(ranking.best)} leads."
                )
                chart(ranking_figure(ranking), f"ranking-on-{ranking.sample_rows}")

    def rank(progress: Progress) -> Ranking:
        measures = {measure.name: measure.measure for measure in choice.measures}
        return rank_cases(data.cases, measures, exact=choice.exact, progress=progress, on_round=show_round)

    key = ("ranking", tuple(measure.key for measure in choice.measures), choice.exact)
    ranking = remember(data.scope, key, rank, "Ranking the measures")
    interim.empty()
    return ranking


def show_verdict(ranking: Ranking, place: DeltaGenerator) -> None:
    """The ranking in the advice's place, until that arrives."""
    with place:
        finding(ranking.verdict.headline)
        chart(ranking_figure(ranking), "ranking:waiting")


def show_ranking(ranking: Ranking) -> None:
    say(ranking.verdict.headline, *ranking.verdict.rate_details)
    if ranking.row_notes:
        alert(" ".join(ranking.row_notes), "info")
    chart(ranking_figure(ranking), "ranking")
    aside(
        "Measures are compared on the same rows, so one can be clearly worse even where the intervals overlap. "
        "Γ, from the CoAT paper, counts the inversions: the triples in which a row at least as near as another has the "
        "less similar outcome. The rates, their intervals and the bound for these outcomes are our additions."
    )
    ranking_table(ranking)
    for name, reason in ranking.left_out.items():
        aside(f"{measure_label(name)} is left out. {reason}")
    download_csv("Download the ranking", ranking.frame, "ranking")
    if ranking.class_rates.shape[1]:
        aside("The rate for each class: low for a tight one, high for a scattered one, and blank with too few rows.")
        rates = ranking.class_rates.rename(index=measure_label, columns=str)
        st.dataframe(rates.rename_axis("Measure").round(3), placeholder="")


def ranking_table(ranking: Ranking) -> None:
    number, frame = st.column_config.NumberColumn, ranking.frame
    numeric = ranking.outcome == "numeric"
    vote = (
        "R² of the mean of the five nearest other rows."
        if numeric
        else "The share of rows whose five nearest others vote for the right class."
    )
    columns = {
        "words": st.column_config.TextColumn("Measure"),
        "rate": number("Rate", format="%.3f", help="The share of comparisons that the measure gets wrong."),
        "interval": "95% interval",
        "tied_with_best": st.column_config.CheckboxColumn("Tied", help="Not clearly worse than the best."),
        "balanced_rate": None if numeric else number("Balanced", format="%.3f", help="The mean of the classes' rates."),
        "local_rate": number("Local rate", format="%.3f", help="The rate among each row's ten nearest others."),
        "knn_score": number("k-NN score", format="%.3f", help=vote),
        "gamma": number("Sample's Γ" if ranking.sampled else "Γ", format="localized"),
        "share_of_bound": number("Γ / bound", format="%.1f%%", help="Γ as a share of the most these outcomes allow."),
        "sample_rows": number("Rows used", format="localized") if ranking.sampled else None,
        "measure": st.column_config.TextColumn("Name", help="What to type in Python and in commands."),
        "same_as": "Same counts as" if frame["same_as"].any() else None,
    }
    intervals = [f"{low:.3f} – {high:.3f}" for low, high in zip(frame["rate_low"], frame["rate_high"], strict=True)]
    shown = frame.assign(
        words=frame["measure"].map(measure_label), interval=intervals, share_of_bound=100 * frame["share_of_bound"]
    )[[name for name, column in columns.items() if column]]
    st.dataframe(shown, hide_index=True, column_config=columns, height="content" if len(frame) <= 24 else "auto")
