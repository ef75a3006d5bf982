"""One self-contained HTML report on a table: the best measure, the columns, the suspect rows and how it was read."""

import os
import platform
from collections.abc import Iterator, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from coat_core import __version__
from coat_core.analysis.data_checks import data_warnings, describe_columns, describe_table
from coat_core.analysis.diagnosis.cleaning import OPTIMISTIC
from coat_core.analysis.diagnosis.column_effects import MEANINGS, USUAL_MEASURE, ColumnEffects, column_effects
from coat_core.analysis.diagnosis.evidence import spelled
from coat_core.analysis.diagnosis.suspects import ABOUT, flagged, suspect_cases, suspects_headline
from coat_core.analysis.embedding import map_cases
from coat_core.analysis.ranking.ranking import Measures, Ranking, rank_measures
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import OutcomeChoice, describe_outcome
from coat_core.cases.sampling import sample_cases
from coat_core.cases.selection import select_cases
from coat_core.errors import InputError, counted, listed
from coat_core.figures import markup
from coat_core.figures.diagnosis import columns_caption, columns_figure, suspects_figure
from coat_core.figures.markup import bullets, chart, section, text
from coat_core.figures.ranking import ranking_figure
from coat_core.parallel import Progress
from coat_core.tables import Table

_MOST_CHECKED = 10_000
_MOST_MAPPED, _MOST_LISTED = 1_000, 100  # The map stays in SVG, which prints and needs no graphics card.
_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "plotly")


def write_report(
    table: Table,
    target: str,
    path: str | os.PathLike[str],
    *,
    features: Sequence[str] | None = None,
    outcome: OutcomeChoice = "auto",
    measures: Measures = None,
    seed: int = 0,
) -> Path:
    """Rank and diagnose a table from `read_table`, and write it all as one HTML file that opens offline."""
    if not isinstance(table, Table):
        raise InputError("A report needs a table from read_table or load_dataset, which knows how it was read.")
    cases = select_cases(table, target, features=features, outcome=outcome)
    ranking = rank_measures(cases.X, cases.y, measures, cases.outcome, seed=seed)
    return save_report(report_html(table, cases, ranking, seed=seed), Path(path))


def save_report(page: str, path: Path) -> Path:
    try:
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"The report cannot be written to {path}: {error.strerror}. Choose another place.") from None
    return path


def report_html(
    table: Table, cases: Cases, ranking: Ranking, *, seed: int = 0, progress: Progress | None = None
) -> str:
    """The report on these cases of a table, with a ranking that was made from them."""
    target, tell = str(cases.y.name), progress or (lambda _: None)
    effects = column_effects(cases.X, cases.y, outcome=cases.outcome, seed=seed, progress=lambda share: tell(share / 2))
    checked = sample_cases(cases, _MOST_CHECKED, seed)
    suspects = suspect_cases(
        checked.X, checked.y, outcome=cases.outcome, seed=seed, progress=lambda share: tell(0.5 + share / 2)
    )
    sampling = checked.notes[-1] if checked is not cases else ""
    findings = [
        ("ranking", "Measure", ranking.verdict.headline),
        ("columns", "Columns", effects.headline),
        ("rows", "Rows", f"{suspects_headline(suspects, target)} {sampling}"),
    ]
    warnings = data_warnings(table, target, features=list(cases.X.columns), outcome=cases.outcome)
    notes = [*table.notes, *cases.notes, *(note for note in ranking.notes if note not in ranking.row_notes)]
    shape = f"{counted(len(cases.y), 'row')} and {counted(cases.X.shape[1], 'feature')}"
    body = [
        text("CoAT Explorer report", "brand"),
        text(table.name, tag="h1"),
        text(f"{shape}. The outcome is {target!r}: {describe_outcome(cases.y, cases.outcome)}.", "aside"),
        markup.summary(findings),
        *(text(warning.message, "note") for warning in warnings),
        section("ranking", "Which measure fits?", _ranking(ranking)),
        section("columns", "Which columns help?", _columns(effects)),
        section("rows", "Which rows look wrong?", _rows(checked, suspects, sampling, seed)),
        section("reading", "How the table was read", _reading(table, cases, notes)),
        section("about", "About this report", _about(cases, seed)),
    ]
    return markup.document(f"{table.name}: CoAT Explorer report", body)


def _ranking(ranking: Ranking) -> Iterator[str]:
    frame, three = ranking.frame, "{:.3f}".format
    yield text(ranking.verdict.headline, "finding")
    yield from map(text, ranking.verdict.details)
    caption = "Measures are compared on the same rows, so one can be clearly worse even where the intervals overlap."
    yield chart(ranking_figure(ranking), caption)
    yield text(" ".join(ranking.row_notes), "note")
    shown = {
        "Measure": frame["measure"],
        "Tied": frame["tied_with_best"].map({True: "yes", False: ""}),
        "Rate": frame["rate"].map(three),
        "95% interval": frame["rate_low"].map(three) + " to " + frame["rate_high"].map(three),
        **({} if ranking.outcome == "numeric" else {"Balanced": frame["balanced_rate"].map(three)}),
        "Local rate": frame["local_rate"].map(three),
        "k-NN score": frame["knn_score"].map(three),
        "Γ": frame["gamma"].map("{:,}".format),
        **({"Rows used": frame["sample_rows"].map("{:,}".format)} if ranking.sampled else {}),
    }
    yield markup.table(pd.DataFrame(shown), numbers=list(shown)[2:])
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
    yield text(describe_table(table))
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
        "Analogical Transfer (ICCBR 2022). The rates, their intervals and the checks of columns and rows are CoAT "
        "Explorer's own additions."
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
