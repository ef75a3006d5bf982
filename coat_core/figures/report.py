"""One self-contained HTML report on a table: its measure and model, where they break, and how it was read."""

import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core import __version__
from coat_core.analysis.advice.advice import advise_cases
from coat_core.analysis.advice.maps import map_advice
from coat_core.analysis.advice.result import Advice
from coat_core.analysis.data_checks import data_warnings, describe_columns
from coat_core.analysis.diagnosis.cleaning import OPTIMISTIC
from coat_core.analysis.diagnosis.column_effects import column_effects
from coat_core.analysis.diagnosis.suspects import ABOUT, flagged, suspect_cases, suspects_headline
from coat_core.analysis.diagnosis.weak_spots import ABOUT as ABOUT_WEAK_SPOTS
from coat_core.analysis.diagnosis.weak_spots import weak_spots_of
from coat_core.analysis.embedding import map_cases
from coat_core.analysis.ranking.ranking import Measures, Ranking, rank_cases
from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.retrieval import outcome_words, row_name
from coat_core.cases.cases import Cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice, describe_outcome
from coat_core.cases.sampling import sample_cases
from coat_core.cases.selection import select_cases
from coat_core.errors import InputError, counted, listed
from coat_core.figures.advice import RATE_MEANING
from coat_core.figures.diagnosis import (
    columns_caption,
    suspects_figure,
    suspects_table,
    verdict_meanings,
)
from coat_core.figures.markup import render
from coat_core.figures.ranking import PAIRED_MEANING, measure_label
from coat_core.files import check_writable, write_file
from coat_core.measures import MeasureChoice
from coat_core.model.base import CoATModel
from coat_core.noticing import settle
from coat_core.parallel import Progress, part_of
from coat_core.tables import Table, as_table
from coat_core.tables.display import cell_text, identifier_of
from coat_core.validation.candidates import PLAIN, Insisted
from coat_core.voting.scoring import ClassWeight, Scoring, Threshold
from coat_core.voting.vote import votes_for

_MOST_CHECKED = 10_000
_MOST_MAPPED, _MOST_LISTED = 1_000, 100  # The map stays in SVG, which prints and needs no graphics card.
_SCORING_OPTIONS = {"score", "class_weight", "threshold"}
_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "plotly")
_SHARED_SENTENCES = {
    "ABOUT": ABOUT,
    "ABOUT_WEAK_SPOTS": ABOUT_WEAK_SPOTS,
    "OPTIMISTIC": OPTIMISTIC,
    "PAIRED_MEANING": PAIRED_MEANING,
    "RATE_MEANING": RATE_MEANING,
}


class PickedModel(NamedTuple):
    """A model that takes the place of the advised one, and a `sentence` with its measure and its score."""

    model: CoATModel
    sentence: str


def write_report(
    table: Any,
    target: str,
    path: str | os.PathLike[str],
    *,
    features: Sequence[str] | None = None,
    outcome: OutcomeChoice = "auto",
    measures: Measures = None,
    groups: str | None = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    k: int | str = "auto",
    score: str = "auto",
    class_weight: ClassWeight = "auto",
    threshold: Threshold = None,
    insist: Insisted = None,
    seed: int = 0,
) -> Path:
    """Advise, rank and diagnose a table, and write it all as one HTML file that opens offline.

    Parameters
    ----------
    table : Table or data frame
    target, features, outcome, groups, time, meanings
        As in `select_cases`.
    path : path
    measures : list or dict, optional
        The measures to rank, as in `rank_measures`.
    k, score, class_weight, threshold, insist, seed
        As in `advise`, whose answer the report gives.

    Returns
    -------
    Path
        The file that was written.

    Examples
    --------
    >>> cc.write_report(cc.load_dataset("iris").frame[::6], "species", "iris.html").name
    'iris.html'
    """
    check_writable(path)
    table = as_table(table, "A report")
    if not table.frame.index.is_unique:  # As after a concat. Users then know the rows by position.
        table = replace(table, frame=table.frame.reset_index(drop=True))
    cases = select_cases(table, target, features=features, outcome=outcome, groups=groups, time=time, meanings=meanings)
    judging = {"k": k, "score": score, "class_weight": class_weight, "threshold": threshold, "insist": insist}
    return write_file(path, report_on(table, cases, measures, judging, seed=seed))


def report_on(
    table: Table,
    cases: Cases,
    measures: Measures,
    judging: dict[str, Any],
    *,
    seed: int,
    progress: Progress | None = None,
) -> str:
    """`judging` holds options of `advise`. A table that is too small for advice still gets the rest."""
    # A wrong option is refused here, and not taken for such a table.
    Scoring.of(cases.outcomes, **{name: judging[name] for name in judging.keys() & _SCORING_OPTIONS})
    votes_for(judging["k"])
    cases = settle(cases)
    ranking = rank_cases(cases, measures, seed=seed, progress=part_of(progress, 0, 0.1))
    try:
        advice = advise_cases(cases, table.reading, **judging, seed=seed, progress=part_of(progress, 0.1, 0.3))
    except InputError:
        if judging.get("insist"):
            raise
        advice = None
    return report_html(table, cases, ranking, advice, seed=seed, progress=part_of(progress, 0.4, 0.6))


def report_html(
    table: Table,
    cases: Cases,
    ranking: Ranking,
    advice: Advice | None,
    picked: PickedModel | None = None,
    *,
    seed: int = 0,
    progress: Progress | None = None,
) -> str:
    """The report on these settled cases. It uses the advice's measure and model, unless others were `picked`."""
    model = picked.model if picked else advice.model if advice else None
    measure = model.measure_ if model else PLAIN
    effects = column_effects(
        cases.X, cases.y, measure=measure, **_options(cases, seed), progress=part_of(progress, 0, 0.4)
    )
    spots = None
    if model:
        with suppress(InputError):  # There are too few rows to test.
            spots = weak_spots_of(cases, measure, model.k, seed, part_of(progress, 0.4, 0.2))
    warnings = data_warnings(table, cases.target, features=list(cases.X.columns), outcome=cases.outcome)
    hints, assumed = (advice.hints, advice.notes[len(advice.hints) :]) if advice else ([], [])
    shape = f"{counted(len(cases.y), 'row')} and {counted(cases.X.shape[1], 'feature')}"
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return render(
        "report.html",
        table=table,
        subject=f"{shape}. The outcome is {cases.target!r}: {describe_outcome(cases.y, cases.outcome)}.",
        warnings=[*warnings, *(hint for hint in hints if hint.kind != "giveaway")],
        advice=advice,
        maps=map_advice(advice, seed=seed) if advice else None,
        picked=picked,
        example=_example(table, model) if model else None,
        spots=spots,
        ranking=ranking,
        standings=_standings(ranking),
        effects=effects,
        columns_caption=columns_caption(effects),
        verdict_meanings=verdict_meanings(effects),
        rows=_suspect_rows(cases, measure, seed, part_of(progress, 0.6, 0.4)),
        options=", ".join(f"{name}={value!r}" for name, value in table.options.items()),
        notes=[
            *table.notes,
            *cases.notes,
            *assumed,
            *(note for note in ranking.notes if note not in ranking.row_notes),
        ],
        columns=_columns(table, cases),
        order=listed(cases.outcome, 100) if isinstance(cases.outcome, list) else "",
        provenance=f"Written on {date.today().isoformat()} with seed {seed}, by CoAT Explorer {__version__} on Python "
        f"{platform.python_version()}, {libraries}.",
        **_SHARED_SENTENCES,
    )


def _options(cases: Cases, seed: int) -> dict[str, Any]:
    return {
        "outcome": cases.outcome,
        "groups": False if cases.groups is None else cases.groups,  # They are settled, so none may be noticed again.
        "time": False if cases.time is None else cases.time,
        "meanings": cases.meanings,
        "seed": seed,
    }


def _example(table: Table, model: CoATModel) -> dict[str, Any] | None:
    """The model's answer for one of the table's rows: the first, or under time the latest, which has a past."""
    cases = model.predictor_.cases
    place = 0 if cases.structure.time is None else int(cases.structure.time.argmax())
    found = CaseFinder.from_model(model).retrieve(rows=[cases.X.index[place]])
    if found.answer is None:
        return None
    listed_cases = {
        "Case": found.frame["case"].map(row_name),
        "Outcome": found.frame["outcome"].map(outcome_words),
        "Share of the vote": found.frame["weight"].map("{:.1%}".format),
        "Differs most in": found.reasons(),
    }
    if (identifier := identifier_of(table)) is not None:
        names = table.frame[identifier].loc[found.frame["case"]].map(cell_text).to_numpy()
        listed_cases["Case"] = listed_cases["Case"] + " (" + names + ")"
    return {"found": found, "cases": pd.DataFrame(listed_cases)}


def _standings(ranking: Ranking) -> pd.DataFrame:
    frame, three = ranking.frame, "{:.3f}".format
    shown = {
        "Measure": frame["measure"].map(measure_label),
        "Name": frame["measure"],
        "Tied": frame["tied_with_best"].map({True: "yes", False: ""}),
        "Rate": frame["rate"].map(three),
        "95% interval": frame["rate_low"].map(three) + " to " + frame["rate_high"].map(three),
        **({} if ranking.outcome == "numeric" else {"Balanced": frame["balanced_rate"].map(three)}),
        "Local rate": frame["local_rate"].map(three),
        "k-NN score": frame["knn_score"].map(three),
        "Γ": frame["gamma"].map("{:,}".format),
        **({"Rows used": frame["sample_rows"].map("{:,}".format)} if ranking.sampled else {}),
    }
    return pd.DataFrame(shown)


def _suspect_rows(whole: Cases, measure: MeasureChoice, seed: int, progress: Progress | None) -> dict[str, Any]:
    cases = sample_cases(whole, _MOST_CHECKED, seed)
    suspects = suspect_cases(cases.X, cases.y, measure=measure, models=True, **_options(cases, seed), progress=progress)
    sampling, flags, drawn = cases.notes[-1] if cases is not whole else "", flagged(suspects), cases
    if len(cases) > _MOST_MAPPED:
        rows = sample_cases(cases, _MOST_MAPPED - _MOST_LISTED, seed).y.index.union(flags.index[:_MOST_LISTED])
        drawn = cases.take(cases.y.index.get_indexer(rows))
    case_map, classes = (
        map_cases(drawn, measure, seed=seed),
        cases.y.unique() if cases.outcomes.has_classes else (),
    )
    thinned = f" It shows the rows listed below and a random sample of others, {len(drawn):,} in all."
    listing = suspects_table(flags, cases.outcomes)
    return {
        "headline": suspects_headline(suspects, cases.target),
        "sampling": sampling,
        "note": f"{sampling} {suspects.attrs['sampling']}".strip(),
        "figure": suspects_figure(drawn, case_map, suspects, classes),
        "caption": case_map.about + thinned * (drawn is not cases),
        "flagged": listing.assign(Doubt=listing["Doubt"].map("{:.2f}".format)),
    }


def _columns(table: Table, cases: Cases) -> pd.DataFrame:
    described = describe_columns(table)
    used = [described["column"] == cases.y.name, described["column"].isin(cases.X.columns)]
    described.insert(2, "role", np.select(used, ["outcome", "feature"], "not used"))
    return described.rename(columns=str.capitalize)
