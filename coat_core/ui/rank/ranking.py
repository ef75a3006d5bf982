"""The ranking by inversion rate, on the Rank page."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from coat_core.analysis.ranking.ranking import Ranking, rank_cases
from coat_core.analysis.ranking.schedule import FIRST_ROUND
from coat_core.figures.ranking import PAIRED_MEANING, measure_label, ranking_figure
from coat_core.measures.mixed import default_measures, offered_measures
from coat_core.measures.naming import measure_words
from coat_core.parallel import Progress
from coat_core.ui.advice import chosen_sentences
from coat_core.ui.cache import computed
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked, measure_options, misfit, own_measures, picked
from coat_core.ui.rates import ranking_table, show_class_rates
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
        options = measure_options([*offered, *own_measures()], placeholder=f"The usual {len(usual)}")
        names = linked(st.multiselect, "Measures to rank", key="measures", help=about, **options)
        if len(data.cases) > FIRST_ROUND:  # It is drawn before the count, so that a long one can be called off.
            about = "The time grows with the square of the rows. Switch it off to stop."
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
                leader = measure_words(ranking.best)
                say(f"So far, on {ranking.sample_rows:,} of {ranking.rows:,} rows, {leader} leads.")
                chart(ranking_figure(ranking), f"ranking:{ranking.sample_rows}")

    ranking = computed(_rank, data, choice, doing="Ranking the measures", on_round=show_round)
    interim.empty()
    return ranking


def _rank(data: Data, choice: RankingChoice, on_round: Callable[[Ranking], None], progress: Progress) -> Ranking:
    measures = {measure.name: measure.measure for measure in choice.measures}
    return rank_cases(data.cases, measures, exact=choice.exact, progress=progress, on_round=on_round)


def show_full_ranking(data: Data) -> str:
    """It is counted only while its fold is open. Return the Python that reproduces it, if so."""
    title = "The full ranking by inversion rate, with Γ of the whole table"
    is_open = "measures" in st.query_params
    fold = st.expander(title, is_open, icon=":material/leaderboard:", key="full-ranking", on_change="rerun")
    if not fold.open:
        return ""
    with fold:
        choice = choose_ranking(data)
        ranking = ranked(data, choice)
        show_ranking(data, ranking)
    return f"ranking = {choice.call(data, ranking)}\nprint(ranking.frame)"


def show_ranking_alone(data: Data) -> str:
    """For a table that is too small for advice. Return the Python that reproduces it."""
    headline = st.container()
    choice = choose_ranking(data)
    ranking = ranked(data, choice)
    with headline:
        finding(ranking.verdict.headline)
    show_ranking(data, ranking, with_headline=False)
    return f"ranking = {choice.call(data, ranking)}\nprint(ranking.frame)"


def show_ranking(data: Data, ranking: Ranking, with_headline: bool = True) -> None:
    headline = [ranking.verdict.headline] if with_headline else []
    say(*headline, *ranking.verdict.rate_details)
    if ranking.row_notes:
        alert(" ".join(ranking.row_notes), "info")
    chart(ranking_figure(ranking), "ranking")
    aside(
        f"Lines are 95% intervals. {PAIRED_MEANING} "
        "Γ, from the CoAT paper, counts the inversions: the triples in which a row at least as near as another has the "
        "less similar outcome. The rates, their intervals and the bound for these outcomes are our additions."
    )
    ranking_table(ranking)
    for name, reason in ranking.left_out.items():
        aside(f"{measure_label(name)} is left out. {reason}")
    download_csv("Download the ranking", ranking.frame, "ranking")
    show_class_rates(ranking)
    said = {*ranking.row_notes, *data.cases.notes, *(hint.message for hint in data.cases.hints)}
    if notes := [note for note in ranking.notes if note not in said]:
        aside(" ".join(notes))
