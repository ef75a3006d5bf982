"""The complexity profile of one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.hardness.catalogue import DIGITS, FOR_CLASSES, FOR_NUMBERS, Entry, label, reference_values
from coat_core.analysis.hardness.diagnosis import diagnose
from coat_core.analysis.hardness.measuring import Measured, measure_all
from coat_core.analysis.hardness.rows import Rows, choose_rows
from coat_core.cases.cases import as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.errors import counted, listed
from coat_core.measures import MeasureChoice
from coat_core.measures.registry import meanings_under
from coat_core.parallel import Progress, notebook_progress
from coat_core.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Result):
    """The measures of complexity of one table. For all of them, higher is harder. docs/hardness.md defines each.

    Attributes
    ----------
    values : Series
        By short name: 'rate', 'F1', 'N1', … A measure that does not apply is absent.
    frame : data frame
        A row for every measure: `measure`, `family`, `value`, `harder_than` (the share of the reference tables with a
        lower value), `meaning`, `depends_on`, and `not_applicable`, which says why a value is missing.
    per_case : data frame
        The rows that were measured, under the index of X. `hardness` is the mean gap in outcome to the five nearest
        rows, from 0 to 1. The other columns are each row's part in the measure of that name.
    headline : str
    diagnosis : dict
        Questions such as 'Do the classes overlap?', each with its answer and the evidence.
    measure : str
        The name of the distance.
    has_classes : bool
    rows, sample_rows : int
        How many rows have an outcome, and how many were measured.
    notes : list of str
    """

    values: pd.Series
    frame: pd.DataFrame
    per_case: pd.DataFrame
    headline: str
    diagnosis: dict[str, str]
    measure: str
    has_classes: bool
    rows: int
    sample_rows: int
    notes: list[str]

    @property
    def readable(self) -> pd.DataFrame:
        """`frame` in words, for showing."""
        frame, references = self.frame, len(reference_values(self.has_classes))
        applies = frame["not_applicable"] == ""
        places = [f"{share * references:.0f} of {references}" for share in frame["harder_than"]]
        return pd.DataFrame(
            {
                "family": frame["family"],
                "measure": frame["measure"].map(label),
                "value": frame["value"].map(shown),
                "harder than": np.where(applies, places, ""),
                "meaning": frame["meaning"].where(applies, "Does not apply. " + frame["not_applicable"]),
            }
        )

    def _summary(self) -> tuple[str, pd.DataFrame]:
        telling = self.frame["measure"].isin(["rate", "F1", "L2", "N1", "N3", "rC1", "rL1", "S1", "S3", "T2", "C1"])
        return self.headline, self.readable.drop(columns="meaning").iloc[np.argsort(~telling, kind="stable")]


def shown(value: float) -> str:
    """Three decimals, or two digits for a smaller number."""
    if np.isnan(value):
        return "n/a"
    if value >= 0.00005:
        return f"{value:.3f}" if value >= 0.01 else f"{value:.4f}"
    return "0" if value < 1e-12 else f"{value:.0e}"


def complexity_profile(
    X: Any,
    y: Any,
    measure: MeasureChoice = "gower",
    *,
    outcome: OutcomeChoice = "auto",
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    seed: int = 0,
    sample: int | None = None,
) -> Profile:
    """Measure how hard a table is: the 22 measures of Lorena and others (2019), beside Γ's rate, and a diagnosis.

    A numeric outcome gets the regression measures of Lorena and others (2018). The order of the rows changes nothing.

    Parameters
    ----------
    X : array or data frame
        It may have mixed columns and gaps.
    y : array or series
    measure : measure
        The distance of the neighbourhood, network and smoothness measures, and of the rate. If it was learned, each row
        is seen under one that was learned in the same way without it.
    outcome : str, list or data frame
        As in `complexity`.
    groups, time : array, column name or False, optional
        A row's neighbours then come from other groups, or from earlier stretches of time. By default clear ones are
        noticed, and False says that there are none.
    meanings : dict or False, optional
        As in `select_cases`.
    seed : int
        For samples, and for the points between rows.
    sample : int, optional
        The most rows to measure; the time grows with its square. By default 10,000, or fewer for a slow distance or
        thousands of columns. A note states any sample.

    Returns
    -------
    Profile
        `values`, `frame`, `per_case`, `headline`, `diagnosis` and `notes`.

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("iris"), "species")
    >>> profile = cc.complexity_profile(cases.X, cases.y)
    >>> profile.values[["N1", "N3"]].round(4).tolist()
    [0.1067, 0.06]
    >>> profile.headline
    'This table is easy: the classes are well apart.'
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings_under(measure, meanings))
    return profile_rows(choose_rows(cases, measure, seed, sample), notebook_progress("Measuring"))


def profile_rows(rows: Rows, progress: Progress | None = None) -> Profile:
    measured, classes = measure_all(rows, progress or (lambda _: None)), rows.outcome.has_classes
    catalogue = FOR_CLASSES if classes else FOR_NUMBERS
    values = pd.Series({name: measured.values[name] for name in catalogue if name in measured.values}, name="value")
    line = measured.line if rows.has_all_in_points else None
    headline, answers = diagnose(rows.whole, rows.points.shape[1], measured.neighbour, line)
    notes = [*rows.notes, *_sample_notes(rows, catalogue), *measured.notes, *_cautions(rows)]
    notes += [f"{label(name)} does not apply. {why}" for name, why in _by_reason(measured, catalogue).items()]
    return Profile(
        values=values,
        frame=_frame(values, measured.reasons, catalogue, classes),
        per_case=pd.DataFrame(measured.per_case, rows.cases.X.index).iloc[np.argsort(rows.cases.rows)],
        headline=headline,
        diagnosis=answers,
        measure=rows.measure.name,
        has_classes=classes,
        rows=len(rows.whole),
        sample_rows=len(rows.cases),
        notes=list(dict.fromkeys(notes)),
    )


def _frame(values: pd.Series, reasons: dict[str, str], catalogue: dict[str, Entry], classes: bool) -> pd.DataFrame:
    harder_than = (reference_values(classes)[values.index] < values - 10**-DIGITS).mean()
    return pd.DataFrame(
        {
            "measure": name,
            "family": entry.family,
            "value": values.get(name, np.nan),
            "harder_than": harder_than.get(name, np.nan),
            "meaning": entry.meaning,
            "depends_on": ", ".join(["distance"] * entry.by_distance + ["number of rows"] * entry.by_size),
            "not_applicable": reasons.get(name, ""),
        }
        for name, entry in catalogue.items()
    )


def _by_reason(measured: Measured, catalogue: dict[str, Entry]) -> dict[str, str]:
    names: dict[str, list[str]] = {}
    for name in filter(measured.reasons.__contains__, catalogue):
        names.setdefault(measured.reasons[name], []).append(name)
    return {("Each of " if len(same) > 1 else "") + ", ".join(same): why for why, same in names.items()}


def _sample_notes(rows: Rows, catalogue: dict[str, Entry]) -> list[str]:
    if len(rows.cases) == len(rows.whole):
        return []
    whole = [name for name in ("T2", "T3", "C1", "C2") if name in catalogue]
    drifting = [name for name, entry in catalogue.items() if entry.by_size and name not in whole]
    note = (
        f"The profile uses a random sample of {len(rows.cases):,} of the {len(rows.whole):,} rows (seed {rows.seed}); "
        f"{', '.join(whole)} count all rows. These depend on the sample's size, so compare them only at equal sizes: "
        f"{', '.join(drifting)}."
    )
    if rows.weights is not None:
        note += " Very rare outcomes have more than their share of the sample."
    if rows.outcome.has_classes and (absent := int((rows.outcome.sizes == 0).sum())):
        note += f" It misses {counted(absent, 'class', 'classes')}."
    return [note]


def _cautions(rows: Rows) -> list[str]:
    outcome, notes = rows.outcome, []
    if outcome.has_classes and len(alone := outcome.levels[outcome.sizes == 1]):
        notes.append(f"A class of one row has no classmate, so N2 leaves it out: {listed(alone, 6)}.")
    if outcome.kind in ("ordered", "table"):
        notes.append("Only the rate uses the gaps between the classes; the other measures treat them as unordered.")
    if rows.cases.structure:
        notes.append(
            "No row is the neighbour of its own group, of a copy, or of its own stretch of time. The papers have no "
            "such rule, so other tools will find this table easier."
        )
    return notes
