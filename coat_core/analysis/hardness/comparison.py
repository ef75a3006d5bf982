"""The profiles of several tables side by side, and which measure best tracks a model's held-out score."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.analysis.hardness.catalogue import ALL, label
from coat_core.analysis.hardness.features import standard_scores
from coat_core.analysis.hardness.latex import to_latex
from coat_core.analysis.hardness.profile import Profile, profile_rows, shown
from coat_core.analysis.hardness.rows import Rows, check_choices, choose_rows
from coat_core.analysis.hardness.tracking import Tracking, differ_clearly, track
from coat_core.arrays import Floats
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.selection import guess_target, select_cases
from coat_core.cases.splits import Split
from coat_core.errors import InputError, counted
from coat_core.measures import MeasureChoice
from coat_core.parallel import Progress
from coat_core.results import Result
from coat_core.tables import read_table
from coat_core.tables.table import as_table
from coat_core.validation.held_out import held_out_splits
from coat_core.voting.plain import plain_scoring

_TREES, _ROWS_A_TREE, _FOLDS = 40, 2_000, 3


class Assessed(NamedTuple):
    """`score` is a random forest's held-out accuracy or R², and NaN for texts or bare distances.

    `above_chance` is the share of the constant guess's error that the forest removes, or 0 if it does no better.
    """

    target: str
    profile: Profile
    score: float
    above_chance: float

    @property
    def score_name(self) -> str:
        return "accuracy" if self.profile.has_classes else "R²"


@dataclass(frozen=True, eq=False, repr=False)
class ProfileComparison(Result):
    """Several tables' profiles, from `compare_profiles`.

    Attributes
    ----------
    frame : data frame
        A row a table: `table`, `target`, `rows`, `sample_rows`, the held-out `score` and its `score_name`, a column
        for each measure, and `above_chance`. That is the score on a scale from chance, 0, to perfect, 1. A measure that
        does not apply to a table is empty there; its profile says why.
    profiles : dict
        Each table's `Profile`.
    tracking : Series
        Each measure's rank correlation with what `above_chance` lacks of 1, the highest first. It is empty with under
        four tables, or if their scores hardly differ.
    headline : str
    diagnoses : list of str
    failed : dict
        Why each table that is left out could not be measured.
    notes : list of str
        On the comparison. Each profile has its own.
    """

    tables: dict[str, Assessed]
    failed: dict[str, str]

    @property
    def profiles(self) -> dict[str, Profile]:
        return {name: table.profile for name, table in self.tables.items()}

    @cached_property
    def frame(self) -> pd.DataFrame:
        about = pd.DataFrame(
            (name, table.target, table.profile.rows, table.profile.sample_rows, table.score, table.score_name)
            for name, table in self.tables.items()
        ).set_axis(["table", "target", "rows", "sample_rows", "score", "score_name"], axis="columns")
        above_chance = [table.above_chance for table in self.tables.values()]
        return about.join(self._values.reset_index(drop=True)).assign(above_chance=above_chance)

    @property
    def tracking(self) -> pd.Series:
        return self._tracking.correlations

    @property
    def headline(self) -> str:
        scores = self._scores
        if len(self.tracking) or not differ_clearly(scores):
            return self._tracking.sentence
        return (
            f"A random forest does worst on {scores.idxmin()}, where it gets {scores.min():.0%} of the way from chance "
            f"to perfect, and best on {scores.idxmax()} ({scores.max():.0%}). {self._tracking.sentence}"
        )

    @property
    def diagnoses(self) -> list[str]:
        """Each table's headline, under its name."""
        return [profile.headline.replace("This table", name, 1) for name, profile in self.profiles.items()]

    @property
    def notes(self) -> list[str]:
        notes = [
            f"The held-out score is that of a random forest of {_TREES} trees over {_FOLDS} folds. It uses no "
            "distance, so no measure has a built-in advantage. The tracking uses its lead over chance, or the number "
            "and the balance of the classes would decide it."
        ]
        if others := len(self.tables) - len(self._scores):
            notes.append(f"The tracking leaves out {counted(others, 'table')} with no held-out {self._score_name}.")
        if len({table.score_name for table in self.tables.values()}) > 1:
            notes.append("Classes and numeric outcomes have different measures, so each table lacks the other kind's.")
        if len({profile.sample_rows for profile in self.profiles.values()}) > 1:
            notes.append("The tables differ in size, and many measures drift with the number of rows.")
        return notes

    @property
    def readable(self) -> pd.DataFrame:
        """Measures × tables, in words."""
        tables = self.tables.values()
        about = {"rows": [f"{table.profile.rows:,}" for table in tables]}
        if any(table.profile.sample_rows < table.profile.rows for table in tables):
            about["rows measured"] = [f"{table.profile.sample_rows:,}" for table in tables]
        for kind in dict.fromkeys(table.score_name for table in tables):
            scores = [table.score if table.score_name == kind else np.nan for table in tables]
            about[f"held-out {kind}"] = ["n/a" if np.isnan(score) else f"{score:.3f}" for score in scores]
        about["above chance"] = ["n/a" if np.isnan(each.score) else f"{each.above_chance:.3f}" for each in tables]
        return pd.DataFrame(about, list(self.tables)).join(self._values.map(shown).rename(columns=label)).T

    def to_latex(self) -> str:
        """Measures × tables, five tables to a tabular, with all names escaped."""
        return to_latex(self.readable)

    def to_json(self) -> str:
        tables = [
            {
                "table": name,
                "target": target,
                "measure": profile.measure,
                "rows": profile.rows,
                "sample_rows": profile.sample_rows,
                "score": None if np.isnan(score) else score,
                "score_name": "accuracy" if profile.has_classes else "r2",
                "above_chance": None if np.isnan(score) else above_chance,
                "headline": profile.headline,
                "diagnosis": profile.diagnosis,
                "values": profile.values.to_dict(),
                "not_applicable": {
                    row.measure: row.not_applicable for row in profile.frame.itertuples() if row.not_applicable
                },
                "notes": profile.notes,
            }
            for name, (target, profile, score, above_chance) in self.tables.items()
        ]
        findings = {"headline": self.headline, "tracking": self.tracking.to_dict()}
        return json.dumps(findings | {"tables": tables, "failed": self.failed}, indent=2)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        first = ["table", "rows", "score", *self.tracking.index[:3], *self._values]
        failures = [f"{name} is left out: {why}" for name, why in self.failed.items()]
        return " ".join([self.headline, *failures]), self.frame[list(dict.fromkeys(first))]

    @cached_property
    def _values(self) -> pd.DataFrame:
        listed = {name for profile in self.profiles.values() for name in profile.frame["measure"]}
        values = pd.DataFrame({name: profile.values for name, profile in self.profiles.items()}).T
        return values.reindex(columns=[name for name in ALL if name in listed])

    @cached_property
    def _score_name(self) -> str:
        """Accuracy and R² cannot be ranked together, so the commoner one is tracked."""
        return max(["accuracy", "R²"], key=[table.score_name for table in self.tables.values()].count)

    @cached_property
    def _scores(self) -> pd.Series:
        alike = {name: table for name, table in self.tables.items() if table.score_name == self._score_name}
        return pd.Series({name: table.above_chance for name, table in alike.items()}).dropna()

    @cached_property
    def _tracking(self) -> Tracking:
        return track(self._values.loc[self._scores.index], self._scores, self._score_name)


def compare_profiles(
    tables: Mapping[str, Any], measure: MeasureChoice = "gower", *, seed: int = 0, sample: int | None = None
) -> ProfileComparison:
    """Profile several tables, and find which measure of complexity best tracks held-out accuracy across them.

    Parameters
    ----------
    tables : dict
        From a name to a pair (X, y) or to the result of `select_cases`. For a path, a `Table` or a data frame, the
        outcome is guessed. A table that cannot be measured is left out, with the reason, and the others go on.
    measure, seed, sample
        As in `complexity_profile`.

    Returns
    -------
    ProfileComparison
        `frame`, `tracking`, `headline`, `profiles`, `failed` and `notes`; `to_json()` and `to_latex()`.

    Examples
    --------
    >>> comparison = cc.compare_profiles({name: cc.load_dataset(name) for name in ["iris", "wine"]})
    >>> comparison.frame.set_index("table")["N3"].round(2).to_dict()
    {'iris': 0.06, 'wine': 0.04}
    """
    if not isinstance(tables, Mapping) or not tables:
        raise InputError("Give a dict of tables by name, such as {'iris': (X, y), 'sales': 'sales.csv'}.")
    check_choices(measure, seed, sample)

    def assess_given(given: Any) -> Assessed:
        return assess(_cases_of(given), measure, seed, sample)

    return compare({str(name): partial(assess_given, given) for name, given in tables.items()})


def compare(work: Mapping[str, Callable[[], Assessed]]) -> ProfileComparison:
    """Run each table's work. One refusal does not stop the others."""
    tables, failed = {}, {}
    for name, assessed in work.items():
        try:
            tables[name] = assessed()
        except InputError as refusal:
            failed[name] = str(refusal)
    if not tables:
        raise InputError(" ".join(why if name in why else f"{name}: {why}" for name, why in failed.items()))
    return ProfileComparison(tables, failed)


def assess(
    cases: Cases,
    measure: MeasureChoice,
    seed: int = 0,
    sample: int | None = None,
    progress: Progress | None = None,
) -> Assessed:
    rows = choose_rows(cases, measure, seed, sample)
    return Assessed(cases.target, profile_rows(rows, progress), *_forest_scores(rows))


def _forest_scores(rows: Rows) -> tuple[float, float]:
    """The accuracy or R² of a random forest on held-out rows, and how far that is above chance."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor  # Slow to import.

    if not rows.has_all_in_points:
        return np.nan, np.nan
    outcome = rows.outcome
    points = standard_scores(rows.points)

    def answer(split: Split) -> Floats:
        kind = RandomForestClassifier if outcome.has_classes else RandomForestRegressor
        most = min(len(split.train), _ROWS_A_TREE)
        forest = kind(_TREES, max_features="sqrt", max_samples=most, random_state=rows.seed % 2**32)
        forest.fit(points[split.train], rows.targets[split.train])
        if not outcome.has_classes:
            return np.asarray(forest.predict(points[split.test]))
        votes = np.zeros((len(split.test), len(outcome.levels)))
        votes[:, forest.classes_.astype(int)] = forest.predict_proba(points[split.test])
        return votes

    held = held_out_splits(rows.cases, answer, count=_FOLDS, seed=rows.seed)
    answers = np.concatenate(held.results)
    if not outcome.has_classes:
        targets = rows.targets[held.positions]
        r2 = float(1 - np.mean((answers - targets) ** 2) / (targets.var() or rows.targets.var()))
        return r2, max(r2, 0.0)

    truth = outcome.take(held.positions)
    accuracy = float(plain_scoring(truth).credits(answers, outcome, truth).mean())
    scoring = rows.scoring
    score = scoring.score(scoring.credits(answers, outcome, truth), truth)
    chance = scoring.score(scoring.guess(truth, np.ones(len(truth)))[0], truth)
    return accuracy, max(score - chance, 0.0) / (1 - chance or 1.0)


def _cases_of(given: Any) -> Cases:
    if isinstance(given, Cases):
        return given
    if isinstance(given, tuple) and len(given) == 2:
        return as_cases(*given)
    table = read_table(given) if isinstance(given, str | os.PathLike) else as_table(given)
    cases = select_cases(table, target := guess_target(table))
    cases.notes[:0] = [*table.notes, f"The outcome is a guess: {target!r}."]
    return cases
