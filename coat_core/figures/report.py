"""One self-contained HTML report on a table: the measure to use, the columns, the suspect rows and how it was read."""

import os
import platform
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coat_core import __version__
from coat_core.analysis.advice.advice import Advice, advise_cases
from coat_core.analysis.advice.scoring import Scoring
from coat_core.analysis.data_checks import data_warnings, describe_columns
from coat_core.analysis.diagnosis.cleaning import OPTIMISTIC
from coat_core.analysis.diagnosis.column_effects import MEANINGS, USUAL_MEASURE, ColumnEffects, column_effects
from coat_core.analysis.diagnosis.evidence import spelled
from coat_core.analysis.diagnosis.suspects import ABOUT, flagged, suspect_cases, suspects_headline
from coat_core.analysis.embedding import map_cases
from coat_core.analysis.ranking.ranking import Measures, Ranking, rank_cases
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import OutcomeChoice, describe_outcome
from coat_core.cases.sampling import sample_cases
from coat_core.cases.selection import select_cases
from coat_core.errors import InputError, counted, listed
from coat_core.figures import markup
from coat_core.figures.advice import RATE_MEANING, advice_figure
from coat_core.figures.diagnosis import columns_caption, columns_figure, suspects_figure
from coat_core.figures.markup import bullets, chart, section, text
from coat_core.figures.ranking import measure_label, ranking_figure
from coat_core.files import check_writable, write_file
from coat_core.parallel import Progress, part_of
from coat_core.tables import Table, as_table

_MOST_CHECKED = 10_000
_MOST_MAPPED, _MOST_LISTED = 1_000, 100  # The map stays in SVG, which prints and needs no graphics card.
_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "plotly")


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
    k: int = 5,
    score: str = "auto",
    seed: int = 0,
) -> Path:
    """Advise, rank and diagnose a table, and write it all as one HTML file that opens offline.

    Parameters
    ----------
    table : Table or data frame
    target, features, outcome, groups, time
        As in `select_cases`.
    path : path
    measures : list or dict, optional
        The measures to rank, as in `rank_measures`.
    k, score, seed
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
    cases = select_cases(table, target, features=features, outcome=outcome, groups=groups, time=time)
    return write_file(path, report_on(table, cases, measures, k=k, score=score, seed=seed))


def report_on(
    table: Table, cases: Cases, measures: Measures, *, k: int, score: str, seed: int, progress: Progress | None = None
) -> str:
    """Rank and advise, and give the report. A table that is too small for advice still gets the rest."""
    Scoring.of(cases.outcomes, score, k)  # A wrong option is refused, and not taken for such a table.
    ranking, advice = rank_cases(cases, measures, seed=seed, progress=part_of(progress, 0, 0.2)), None
    with suppress(InputError):
        advice = advise_cases(cases, table.frame, k=k, score=score, seed=seed, progress=part_of(progress, 0.2, 0.4))
    return report_html(table, cases, ranking, advice, seed=seed, progress=part_of(progress, 0.6, 0.4))


def report_html(
    table: Table,
    cases: Cases,
    ranking: Ranking,
    advice: Advice | None,
    *,
    seed: int = 0,
    progress: Progress | None = None,
) -> str:
    """The report on these cases of a table, with a ranking and advice that were made from them."""
    target, checked = cases.target, sample_cases(cases, _MOST_CHECKED, seed)
    effects = column_effects(cases.X, cases.y, **_options(cases, seed), progress=part_of(progress, 0, 0.5))
    suspects = suspect_cases(checked.X, checked.y, **_options(checked, seed), progress=part_of(progress, 0.5, 0.5))
    sampling = checked.notes[-1] if checked is not cases else ""
    findings = [
        ("advice", "Measure", advice.headline) if advice else ("ranking", "Measure", ranking.verdict.headline),
        ("columns", "Columns", effects.headline),
        ("rows", "Rows", f"{suspects_headline(suspects, target)} {sampling}"),
    ]
    warnings = data_warnings(table, target, features=list(cases.X.columns), outcome=cases.outcome)
    hints, assumed = (advice.hints, advice.notes[len(advice.hints) :]) if advice else ([], [])
    notes = [*table.notes, *cases.notes, *assumed, *(note for note in ranking.notes if note not in ranking.row_notes)]
    shape = f"{counted(len(cases.y), 'row')} and {counted(cases.X.shape[1], 'feature')}"
    body = [
        text("CoAT Explorer report", "brand"),
        text(table.name, tag="h1"),
        text(f"{shape}. The outcome is {target!r}: {describe_outcome(cases.y, cases.outcome)}.", "aside"),
        markup.summary(findings),
        *(text(warning.message, "note") for warning in warnings),
        *(text(hint.message, "note") for hint in hints),
        section("advice", "Which measure should I use?", _advice(advice)),
        section("ranking", "The ranking by inversion rate", _ranking(ranking)),
        section("columns", "Which columns help?", _columns(effects)),
        section("rows", "Which rows look wrong?", _rows(checked, suspects, sampling, seed)),
        section("reading", "How the table was read", _reading(table, cases, notes)),
        section("about", "About this report", _about(cases, seed)),
    ]
    return markup.document(f"{table.name}: CoAT Explorer report", body)


def _options(cases: Cases, seed: int) -> dict[str, Any]:
    return {"outcome": cases.outcome, "groups": cases.groups, "time": cases.time, "seed": seed}


def _advice(advice: Advice | None) -> Iterator[str]:
    if advice is None:
        yield text("There are too few rows to test a measure on held-out ones, so none is advised.")
        return
    yield text(advice.headline, "finding")
    yield text(advice.explanation)
    yield chart(advice_figure(advice), f"Each measure was fitted on some rows, and tested on others. {RATE_MEANING}")
    for shown in advice.readable():
        if len(shown):
            yield markup.table(shown, numbers=shown.columns.drop(["Measure", "Name", "Class"], errors="ignore"))


def _ranking(ranking: Ranking) -> Iterator[str]:
    frame, three = ranking.frame, "{:.3f}".format
    yield from map(text, [ranking.verdict.headline, *ranking.verdict.rate_details])
    caption = "Measures are compared on the same rows, so one can be clearly worse even where the intervals overlap."
    yield chart(ranking_figure(ranking), caption)
    yield text(" ".join(ranking.row_notes), "note")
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
    yield markup.table(pd.DataFrame(shown), numbers=list(shown)[3:])
    yield text(
        "Tied: not clearly worse than the best. "
        "Γ counts the inversions: the triples in which a row at least as near as another has the less similar outcome. "
        "The local rate looks only at each row's ten nearest others. The k-NN score is the accuracy, or the R², of the "
        "five nearest.",
        "aside",
    )
    yield from (text(f"{name} is left out. {reason}", "aside") for name, reason in ranking.left_out.items())


def _columns(effects: ColumnEffects) -> Iterator[str]:
    yield text(effects.headline, "finding")
    yield text(" ".join(["A column helps if the rate rises when it is left out.", *effects.details]))
    yield chart(columns_figure(effects), columns_caption(effects))
    yield text(effects.sampling, "note")
    shown = effects.readable()
    yield markup.table(shown, numbers=shown.columns[2:], most=300)
    verdicts = effects.frame["verdict"].unique()
    yield text(" ".join(f"{verdict.capitalize()}: {MEANINGS[verdict]}" for verdict in verdicts), "aside")


def _rows(cases: Cases, suspects: pd.DataFrame, sampling: str, seed: int) -> Iterator[str]:
    target, flags = str(cases.y.name), flagged(suspects)
    yield text(suspects_headline(suspects, target), "finding")
    yield text(ABOUT)
    yield text(f"{sampling} {suspects.attrs['sampling']}".strip(), "note")
    drawn = sample_cases(cases, _MOST_MAPPED - _MOST_LISTED, seed).y.index.union(flags.index[:_MOST_LISTED])
    drawn = cases.y.index if len(cases.y) <= _MOST_MAPPED else drawn
    base = cases.take(cases.y.index.get_indexer(drawn))
    case_map = map_cases(base, USUAL_MEASURE, seed=seed)
    figure = suspects_figure(base, case_map, suspects, target, cases.y.unique() if base.outcomes.has_classes else ())
    thinned = f" It shows the rows listed below and a random sample of others, {len(drawn):,} in all."
    yield chart(figure, case_map.about + thinned * (len(drawn) < len(cases.y)))
    if len(flags):
        shown = {
            "Row": flags["row"],
            "Flag": flags["kind"].str.replace(" ", "\N{NO-BREAK SPACE}"),
            "Outcome": flags["outcome"].map(spelled),
            "Suggested": flags["suggested"].map(spelled),
            "Doubt": flags["doubt"].map("{:.2f}".format),
            "Evidence": flags["evidence"],
        }
        yield markup.table(pd.DataFrame(shown), numbers=["Row", "Doubt"], most=_MOST_LISTED)
        yield text(f"Rows are numbered from 1, without the header. {OPTIMISTIC}", "aside")


def _reading(table: Table, cases: Cases, notes: list[str]) -> Iterator[str]:
    how = table.describe_reading()
    yield text(table.describe_size())
    yield text(how and f"It was read as {how}.")
    given = ", ".join(f"{name}={value!r}" for name, value in table.options.items())
    yield text(given and f"Reading options given: {given}.")
    yield bullets(notes)
    described = describe_columns(table)
    names = described["column"]
    described.insert(
        2, "role", np.select([names == cases.y.name, names.isin(cases.X.columns)], ["outcome", "feature"], "not used")
    )
    yield markup.table(described.rename(columns=str.capitalize), numbers=["Missing", "Distinct"], most=300)


def _about(cases: Cases, seed: int) -> Iterator[str]:
    yield text(
        "Γ is from Badra, Lesot, Barakat and Marsala, Theoretical and Experimental Study of a Complexity Measure for "
        "Analogical Transfer (ICCBR 2022). The advice, the rates, their intervals and the checks of columns and rows "
        "are CoAT Explorer's own additions."
    )
    if isinstance(cases.outcome, list):
        yield text(f"The classes were taken in this order: {listed(cases.outcome, 100)}.")
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield text(
        f"Written on {date.today().isoformat()} with seed {seed}, by CoAT Explorer {__version__} on Python "
        f"{platform.python_version()}, {libraries}. This file makes no request to any host. It quotes values from the "
        "table, so share it as you would the table.",
        "aside",
    )
