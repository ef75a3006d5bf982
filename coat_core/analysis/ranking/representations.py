"""Which representation fits these labels? Rank texts, embeddings and distance matrices of the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from coat_core.analysis.ranking.ranking import Ranking, rank_cases, with_noticed
from coat_core.cases.cases import Cases, as_cases, as_series, is_reordered
from coat_core.cases.kinds import CHOSEN_TEXT
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.sampling import Sampler
from coat_core.cases.vectors import check_rows
from coat_core.errors import InputError, unknown_name
from coat_core.inversions.profile import profile
from coat_core.measures import FittedMeasure
from coat_core.measures.columns import COLUMN_KINDS
from coat_core.measures.columns.schema import compound_columns
from coat_core.measures.kinds import CompoundMeasure
from coat_core.measures.kinds.supplied import MatrixMeasure, SparseMeasure
from coat_core.parallel import Progress, part_of
from coat_core.tables.kinds import column_kind

_ROWS_FOR_CONFUSIONS = 2_000
_MOST_CLASSES = 1_000
_FEWEST_OF_A_CLASS = 3
_PAIRS_LISTED = 5
_RANKING_SHARE = 0.8  # Of the progress bar.
_ROUNDING = 2e-3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RepresentationRanking(Ranking):
    """`confusions` lists, for each representation, the pairs of classes with the highest rate between just the two."""

    confusions: pd.DataFrame

    def breakdown(self, pairs: int = 3) -> pd.DataFrame:
        """A row of text for each representation: its paired gap to the best, and its worst class and pairs."""
        rows = []
        for name, gap in self.gaps.iterrows():
            behind = "best" if name == self.best else "{gap:+.3f} ({gap_low:+.3f} to {gap_high:+.3f})".format(**gap)
            row = {"name": name, "rate behind the best (95% interval)": behind}
            if len(rates := self.class_rates.loc[name].dropna()):
                worst = self.confusions[self.confusions["measure"] == name].head(pairs).to_dict("records")
                row["hardest class"] = f"{rates.idxmax()} {rates.max():.2f}"
                row["most confused pairs"] = "; ".join(map("{class} / {confused_with} {rate:.2f}".format_map, worst))
            rows.append(row)
        return pd.DataFrame(rows).fillna("")


def rank_representations(
    representations: Mapping[Any, Any],
    y: Any,
    *,
    outcome: OutcomeChoice = "auto",
    groups: Any = None,
    time: Any = None,
    exact: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> RepresentationRanking:
    """Rank representations of the same rows by their inversion rate, lowest first.

    Parameters
    ----------
    representations : dict
        By name: a list of texts, a dense or sparse matrix with one vector a row, or a square matrix of distances. Texts
        are compared by 'characters' and vectors by 'cosine'. A pair such as `(texts, "words")` names another way.
    y, outcome, exact, seed, progress
        As in `rank_measures`.
    groups, time : a value for each row, or False
        As in `rank_measures`.

    Returns
    -------
    Ranking
        As from `rank_measures`, under the given names. `gaps` has the paired interval of each one's distance behind the
        best, `class_rates` the rate of each class, and `confusions` the pairs of classes that each one mixes up most.

    Examples
    --------
    >>> table = cc.load_dataset("digits").frame
    >>> pixels = table.drop(columns="digit").to_numpy(float)
    >>> cc.rank_representations({"top": pixels[:, :16], "all": pixels}, table["digit"], outcome="class").best
    'all'
    """
    labels = y.index if isinstance(y, pd.Series) else None
    y = as_series(y)
    cases = as_cases(pd.DataFrame(index=range(len(y))), y.reset_index(drop=True), outcome, groups=groups, time=time)
    if labels is not None and isinstance(representations, Mapping):
        cases.notes[:0] = _reordering_notes(representations, labels)
    return rank_given(cases, representations, exact=exact, seed=seed, progress=progress)


def _reordering_notes(representations: Mapping[Any, Any], labels: pd.Index) -> list[str]:
    notes = []
    for name, given in representations.items():
        content = given[0] if isinstance(given, tuple) and given else given
        if isinstance(content, pd.Series | pd.DataFrame) and is_reordered(content.index, labels):
            notes.append(
                f"{str(name)!r} and y have the same index labels in another order, and were matched by position. "
                "If that is wrong, reorder it with .loc[y.index]."
            )
    return notes


def rank_given(
    cases: Cases, representations: Mapping[Any, Any], *, seed: int = 0, progress: Progress | None = None, **options: Any
) -> RepresentationRanking:
    """Rank representations of all the rows that the cases were chosen from. `options` are those of `rank_cases`."""
    if not isinstance(representations, Mapping) or not representations:
        raise InputError("Give the representations as a dict with at least one, such as {'mine': vectors}.")
    columns, comparisons = {}, {}
    measures: dict[str, FittedMeasure] = {}
    for key, given in representations.items():
        name, paired = str(key), isinstance(given, tuple) and len(given) == 2 and not isinstance(given[0], str)
        content, comparisons[name] = given if paired else (given, None)
        if sparse.issparse(content) and comparisons[name] in (None, "cosine"):
            check_rows(name, range(content.shape[0]), cases.given_rows)
            measures[name] = SparseMeasure.fit(name, content)
        elif isinstance(content := _checked(name, content, cases.given_rows), pd.Series):
            columns[name] = content.iloc[cases.rows].set_axis(cases.X.index)
        else:
            measures[name] = matrix_measure(name, content, cases)
    if cases.X.shape[1]:  # The table's own columns may show what a bare matrix cannot.
        cases = with_noticed(cases)
    cases = cases.changed(X=pd.DataFrame(columns, cases.X.index))
    if columns:
        cases = with_noticed(cases)
    measures |= {name: _column_measure(cases, name, comparisons[name]) for name in columns}
    measures = {name: measures[name] for name in comparisons}
    ranking = rank_cases(cases, measures, seed=seed, progress=part_of(progress, 0, _RANKING_SHARE), **options)
    ranked = {name: measures[name] for name in ranking.frame["measure"]}
    confusions, notes = _confused_classes(cases, ranked, seed, part_of(progress, _RANKING_SHARE, 1 - _RANKING_SHARE))
    return RepresentationRanking(**vars(replace(ranking, notes=ranking.notes + notes)), confusions=confusions)


def table_representations(
    frame: pd.DataFrame, kinds: Mapping[Any, str], sentences: str | None = None
) -> dict[str, tuple[pd.Series, str]]:
    """A table's vector columns under cosine, and its text columns under each comparison, the `sentences` one too."""
    found = {str(name): (frame[name], "cosine") for name, kind in kinds.items() if kind == "vector"}
    comparisons = [*COLUMN_KINDS["text"].comparisons, *([sentences] if sentences else [])]
    texts = [name for name, kind in kinds.items() if kind == "text"]
    return found | {f"{name} ({each})": (frame[name], each) for name in texts for each in comparisons}


def _confused_classes(
    cases: Cases, measures: Mapping[str, FittedMeasure], seed: int, progress: Progress | None
) -> tuple[pd.DataFrame, list[str]]:
    """For each measure, the pairs of classes with the highest inversion rate, and notes. A number has no such pairs.

    A pair's rate is the inversion rate of a table that holds only those two classes.
    """
    records, notes, classes = [], [], cases.outcomes.levels
    if cases.outcomes.has_classes and len(classes) <= _MOST_CLASSES:
        sample = cases.take(Sampler(cases.outcomes, seed).draw(_ROWS_FOR_CONFUSIONS, rare_share=0.1).cases)
        if len(sample) < len(cases):
            notes.append(f"The confused pairs of classes come from a sample of {len(sample):,} rows (seed {seed}).")
        outcome = replace(sample, outcome="class").outcomes
        for done, (name, measure) in enumerate(measures.items()):
            report = part_of(progress, done / len(measures), 1 / len(measures))
            counts = profile(measure.space_of(sample), outcome, outcome.codes, report, sample.structure)
            wrong, comparable = (part + part.T for part in (counts.wrong_between, counts.comparable_between))
            common = outcome.sizes >= _FEWEST_OF_A_CLASS
            first, second = np.nonzero(np.triu(comparable * np.outer(common, common), 1))
            rates = wrong[first, second] / comparable[first, second]
            worst = np.argsort(-rates, kind="stable")[:_PAIRS_LISTED]
            records += [(name, *outcome.levels[[first[at], second[at]]], rates[at]) for at in worst if rates[at] > 0]
    return pd.DataFrame(records, columns=["measure", "class", "confused_with", "rate"]), notes


def _checked(name: str, content: Any, rows: int) -> pd.Series | np.ndarray:
    """A column of texts or of vectors, or else a matrix of distances."""
    if sparse.issparse(content):
        content = content.toarray()
    if isinstance(content, str) or not hasattr(content, "__len__"):
        raise InputError(f"{name!r} must hold a text or a vector for each row, or the distances between the rows.")
    check_rows(name, content, rows)
    if getattr(content, "ndim", 1) == 1 or (isinstance(content, pd.DataFrame) and content.shape[1] == 1):
        cells = as_series(pd.Series(content, dtype=object) if isinstance(content, list | tuple) else content, name)
        if column_kind(cells) == "vector" and not isinstance(content, list | tuple):
            return cells
        if pd.api.types.infer_dtype(cells.astype(object)) == "string":
            return cells.astype(CHOSEN_TEXT)
    try:
        matrix = np.asarray(content)
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"{name!r} must hold texts, vectors of one length, or a square matrix of distances.")
    return matrix if is_pairwise(matrix) else pd.Series(list(matrix), dtype=object)


def is_pairwise(matrix: np.ndarray) -> bool:
    """Vectors can be as long as the table, but then their matrix is neither symmetric nor 0 on its diagonal."""
    if matrix.shape[0] != matrix.shape[1]:
        return False
    noise = _ROUNDING * np.nanmax(np.abs(matrix))
    return bool((np.abs(matrix.diagonal()) <= noise).all() or np.allclose(matrix, matrix.T, 0, noise, equal_nan=True))


def matrix_measure(name: str, distances: np.ndarray, cases: Cases) -> FittedMeasure:
    try:
        return MatrixMeasure.fit(name, distances, cases)
    except InputError as error:
        raise InputError(f"{name!r}: {error}") from None


def _column_measure(cases: Cases, name: str, comparison: str | None) -> FittedMeasure:
    kind = compound_columns(cases.X[[name]])[0]
    known = kind.comparisons
    if comparison is not None and not kind.about(str(comparison)):
        raise InputError(f"{name!r} holds {kind.content}. {unknown_name('comparison', comparison, known)}")
    position = list(cases.X.columns).index(name)
    return CompoundMeasure.fit(cases.X, position, kind, comparison or next(iter(known)))
