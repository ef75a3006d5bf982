"""A table made ready for HCBR, and each row's answer from a model that did not train on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from coat_core.analysis.as_new import structure_notes
from coat_core.arrays import Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import is_numeric
from coat_core.cases.sampling import sample_cases
from coat_core.cases.splits import Split
from coat_core.errors import InputError, counted, listed
from coat_core.hcbr import HCBRClassifier, HCBRExplanation
from coat_core.hcbr.column_atoms import number_column
from coat_core.measures.columns.schema import numbers_in_cells
from coat_core.noticing import settle
from coat_core.parallel import Progress
from coat_core.validation.held_out import FOLDS, Found, held_out_splits

MOST_ROWS = 10_000
_MOST_CLASSES = 30
_RANGES = 3


@dataclass(frozen=True, eq=False)
class Study:
    """Cases whose outcomes are classes, their folds as (training, test) positions, and the untrained `model`."""

    cases: Cases
    folds: list[Split]
    model: HCBRClassifier
    seed: int

    @property
    def labels(self) -> np.ndarray:
        return self.cases.y.to_numpy()

    @property
    def tested(self) -> Integers:
        """The positions of the cases that some fold tests. With time, the earliest cases only ever train."""
        return np.sort(np.concatenate([test for _, test in self.folds]))

    def fit(self, rows: Integers | slice = slice(None)) -> HCBRClassifier:
        """Train a copy of the model on the cases at these positions."""
        model: HCBRClassifier = clone(self.model)
        return model.fit(self.cases.X.iloc[rows], self.labels[rows])

    def in_folds(self, work: Callable[[Split], Found], progress: Progress | None = None) -> list[Found]:
        """The work's result in each of the `folds`."""
        return held_out_splits(self.cases, work, seed=self.seed, progress=progress).results

    def in_order(self, parts: list[np.ndarray]) -> np.ndarray:
        """Join each fold's entries for its tested cases, in the order of `tested`."""
        return np.concatenate(parts)[np.argsort(np.concatenate([test for _, test in self.folds]))]

    def explain(self, position: int) -> HCBRExplanation:
        """Explain one case by the model of the fold that left it out."""
        for train, test in self.folds:
            if position in test:
                return self.fit(train).explain(self.cases.X.iloc[[position]])
        raise InputError(f"No fold leaves out the case at position {position}. Choose one from `study.tested`.")


def plan_study(cases: Cases, model: HCBRClassifier | None = None, *, most: int = MOST_ROWS, seed: int = 0) -> Study:
    """Turn the outcome into classes, sample at most `most` rows and deal them into folds, with notes in `.cases`."""
    cases = settle(cases)
    cases = replace(cases, notes=structure_notes(cases))
    cases = sample_cases(_with_classes(_without_vectors(cases)), most, seed)
    if cases.structure:
        apart = ["Each group is held out whole."] * (cases.groups is not None)
        later = ["Only later rows are tested, each by a model of earlier ones."] * (cases.time is not None)
        cases = replace(cases, notes=[*cases.notes, *apart, *later])
    folds = held_out_splits(cases, lambda split: None, seed=seed).splits
    return Study(cases, folds, HCBRClassifier() if model is None else model, seed)


def _without_vectors(cases: Cases) -> Cases:
    names = [cases.X.columns[place] for place in numbers_in_cells(cases.X)]
    if len(names) == cases.X.shape[1]:
        raise InputError("HCBR works on numbers, categories and words, not on vectors. Add such a feature.")
    note = f"HCBR does not use vectors, so it leaves out {listed(names)}."
    return replace(cases, X=cases.X.drop(columns=names), notes=[*cases.notes, note]) if names else cases


def _with_classes(cases: Cases) -> Cases:
    y, notes = cases.y, list(cases.notes)
    if is_numeric(cases.outcome):
        if cases.outcomes.dated:
            y = pd.Series(pd.to_datetime(cases.outcomes.shown), y.index, name=y.name)
        column = number_column(y, str(y.name or "outcome"), _RANGES, dates=False)
        found = column.read(y)
        names = [column.atom_name(value) for value in found.values]
        y = pd.Series(pd.Categorical.from_codes(found.codes, names), y.index, name=y.name)
        notes.append(f"HCBR predicts classes, so the outcome is cut into {len(names)} ranges: {', '.join(names)}.")
    elif len(sizes := y.value_counts().loc[lambda counts: counts > 0]) > _MOST_CLASSES:
        kept = sizes.index[: _MOST_CLASSES - 1]
        rest = f"({len(sizes) - len(kept):,} rarer classes)"
        y = y.astype(str).where(y.isin(kept), rest)
        notes.append(f"The {len(kept)} commonest classes are kept, and the others count as one: {rest}.")
    elif y.dtype.kind == "f" and (y % 1 != 0).any():
        y = y.astype(str)  # A classifier takes fractions for a numeric outcome.
    if len(y) < FOLDS:
        raise InputError(f"Testing on held-out rows needs at least {FOLDS}, and there are {counted(len(y), 'row')}.")
    return replace(cases, y=y, outcome="class", notes=notes)


def held_out_answers(study: Study, progress: Progress | None = None) -> pd.DataFrame:
    """A row a case: its `class`, the `answer`, whether that is `right` and whether it was `remembered`.

    `support` is the winner's, and `margin` its lead over the runner-up. `own_margin` is the lead of the case's own
    class over the best other: below 0, the supports point to a wrong class.
    """

    def answer(split: Split) -> pd.DataFrame:
        return _answers(study.fit(split.train), study.cases.X.iloc[split.test], study.labels[split.test])

    tested = np.concatenate([test for _, test in study.folds])
    return pd.concat(study.in_folds(answer, progress)).iloc[np.argsort(tested)]


def _answers(model: HCBRClassifier, X: pd.DataFrame, truth: np.ndarray) -> pd.DataFrame:
    answers, leads, supports = model.predict(X), model.decision_function(X), model.supports(X)
    leads = np.column_stack([-leads, leads]) if leads.ndim == 1 else leads
    own = pd.Index(model.classes_).get_indexer(truth)
    # A class that the fold never saw has no support, so it trails by all of the winner's.
    own_margin = np.where(own >= 0, leads[np.arange(len(X)), own], -np.abs(supports.max(axis=1)))
    columns = {
        "class": truth,
        "answer": answers,
        "right": answers == truth,
        "remembered": _remembered(model, X),
        "support": supports.max(axis=1),
        "margin": np.abs(leads.max(axis=1)),
        "own_margin": own_margin,
    }
    return pd.DataFrame(columns, X.index)


def _remembered(model: HCBRClassifier, X: pd.DataFrame) -> Any:
    """With thresholds that no support can meet, only the memory still answers."""
    if not model.memory:
        return False
    nothing = object()
    return model.set_params(min_support=np.inf, fallback=nothing).predict(X) != nothing


def strongest_blocks(model: HCBRClassifier, most: int = 6) -> pd.DataFrame:
    """For each class, the blocks whose strength for it leads by most, as rows of `model.blocks()`."""
    blocks = model.blocks().query("lead > 0").sort_values("lead", ascending=False, kind="stable")
    return blocks.groupby("favours").head(most).sort_values("favours", kind="stable")
