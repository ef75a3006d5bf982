"""Where a table's inversions are under one measure: by case, by class and by horizon. The split is ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.anchor import Anchor
from coat_core.analysis.as_new import own_rows_notes, settled_under, structure_notes
from coat_core.analysis.embedding import CaseMap, map_cases
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.inversions.profile import profile
from coat_core.inversions.sets import case_at
from coat_core.inversions.tally import Tally, tally
from coat_core.measures import MeasureChoice, Space, fit_measure
from coat_core.measures.registry import meanings_under
from coat_core.parallel import Progress
from coat_core.results import Result
from coat_core.validation.own_rows import own_rows

MOST_CLASSES_APART = 20


@dataclass(frozen=True, eq=False, repr=False)
class Breakdown(Result):
    """`horizons` has the local `rate` at every `horizon` from 1 to n − 1, where it is the rate.

    `intrusions` has a row for each `anchor` class and `intruder` class: the `comparable` pairs in which the second is
    the less similar outcome, the `wrong` ones, in which it is nearer all the same, and their `rate`. Past twenty
    classes, the smallest are pooled. It is empty for a numeric outcome.
    """

    horizons: pd.DataFrame
    intrusions: pd.DataFrame

    def _summary(self) -> tuple[str, pd.DataFrame]:
        rates = self.horizons["rate"].dropna()
        sentence = f"The rate goes from {rates.iloc[0]:.3f} among the nearest rows to {rates.iloc[-1]:.3f} among all."
        return sentence, self.intrusions.sort_values("rate", ascending=False) if len(self.intrusions) else self.horizons


@dataclass(frozen=True, eq=False, repr=False)
class Explorer(Result):
    """`cases` has each case's row number, outcome, inversions and rate as the anchor, and place on the `map`."""

    base: Cases
    space: Space
    notes: list[str]
    counts: Tally
    map: CaseMap
    cases: pd.DataFrame

    @property
    def headline(self) -> str:
        rates, subject = self.counts.class_rates, f" for {self.base.target!r}" if self.base.target else ""
        worst = max(rates, key=lambda label: rates[label], default=None)
        uneven = len(rates) > 1 and self.counts.rate
        where = f", and highest for the class '{worst}', at {rates[worst]:.3f}" if uneven else ""
        return f"The inversion rate{subject} is {self.counts.rate:.3f}{where}."

    def _summary(self) -> tuple[str, pd.DataFrame]:
        worst_first = self.cases.sort_values("rate", ascending=False, kind="stable")
        return f"{self.headline} Γ = {self.counts.gamma:,}.", worst_first[["row", "outcome", "inversions", "rate"]]

    def anchor(self, case: int) -> Anchor:
        """The view from the row at this position of X."""
        return Anchor(self.base, self.space, case_at(self.base, case), self.cases["row"].to_numpy())

    @property
    def worst_case(self) -> int:
        """The position in X of the case with the highest rate."""
        return int(self.base.rows[np.nanargmax(self.counts.case_rates)])

    def breakdown(self, progress: Progress | None = None) -> Breakdown:
        """Split the wrong pairs by horizon and by class, in one more pass."""
        groups, names = class_groups(self.base.outcomes, MOST_CLASSES_APART)
        split = profile(self.space, self.base.outcomes, groups, progress, self.base.structure)
        wrong, comparable = np.cumsum(split.wrong_at), np.cumsum(split.comparable_at)
        horizons = pd.DataFrame({"horizon": np.arange(len(wrong)) + 1, "wrong": wrong, "comparable": comparable})
        anchors, intruders = np.nonzero(split.comparable_between * self.base.outcomes.has_classes)
        intrusions = pd.DataFrame(
            {
                "anchor": pd.Categorical.from_codes(anchors, pd.Index(names)),
                "intruder": pd.Categorical.from_codes(intruders, pd.Index(names)),
                "wrong": split.wrong_between[anchors, intruders],
                "comparable": split.comparable_between[anchors, intruders],
            }
        )
        return Breakdown(*(part.assign(rate=part["wrong"] / part["comparable"]) for part in (horizons, intrusions)))

    def distance_gaps(self, *, pairs: int = 20_000, seed: int = 0) -> pd.DataFrame:
        """The `distance` and the outcome `gap` of pairs of cases: all of them, or a seeded sample of about `pairs`.

        For outcomes compared relatively, the gap is the larger one's ratio to the smaller.
        """
        size, random, rows = len(self.cases), np.random.default_rng(seed), self.cases["row"].to_numpy()
        complete = size * (size - 1) // 2 <= pairs
        anchors = np.arange(size) if complete else random.permutation(size)[: max(pairs // 40, 1)]
        each, parts = min(-(-pairs // len(anchors)), size - 1), []
        for anchor in anchors:
            if complete:
                others = np.arange(anchor + 1, size)
            else:
                others = (anchor + 1 + random.choice(size - 1, each, replace=False)) % size
            distances = self.space.distances(np.array([anchor]))[0, others]
            parts.append((np.full(len(others), rows[anchor]), rows[others], distances, self._gaps(anchor)[others]))
        columns = map(np.concatenate, zip(*parts, strict=True))
        return pd.DataFrame(dict(zip(["row", "other_row", "distance", "gap"], columns, strict=True)))

    @property
    def compares_ratios(self) -> bool:
        return self.base.outcomes.by_ratio

    def _gaps(self, case: int) -> Floats:
        outcome = self.base.outcomes
        if outcome.has_classes:
            return outcome.gaps_from(case)
        values = outcome.values
        return np.exp(outcome.gaps_from(case)) if self.compares_ratios else np.abs(values - values[case])


def explore_inversions(
    X: Any,
    y: Any,
    *,
    measure: MeasureChoice = "euclidean",
    outcome: OutcomeChoice = "auto",
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    progress: Progress | None = None,
) -> Explorer:
    """Count every row's inversions under one measure, and place the rows on a map.

    Parameters
    ----------
    X : array or data frame
        The features. A row's number is its index + 1, or else its position + 1.
    y : array or series
        An outcome for each row. Rows without one are left out, with a note.
    measure : str or measure
        If it was learned, each row is the anchor under one that was learned in the same way without it.
    outcome : str, list or data frame
        How outcomes are compared, as in `select_cases`.
    groups, time : str, array or False, optional
        A column of X, or a value for each row. An anchor then ignores its own group, and sees only earlier rows.
        By default clear ones are noticed, and False says that there are none.
    meanings : dict or False, optional
        As in `select_cases`.
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    Explorer
        `cases` has each row's inversions and rate, `anchor(position)` lists one row's inversions, and `breakdown()`
        splits them all by class and by horizon.

    Examples
    --------
    >>> iris = cc.select_cases(cc.load_dataset("iris"), "species")
    >>> cc.explore_inversions(iris.X, iris.y, measure="euclidean:zscore").headline
    "The inversion rate for 'species' is 0.102, and highest for the class 'virginica', at 0.157."
    """
    base = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings_under(measure, meanings))
    measure, base = settled_under(measure, base)
    fitted = fit_measure(measure, base)
    space = own_rows(fitted, base).space()
    counts = tally(space, base.outcomes, progress=progress, structure=base.structure)
    case_map = map_cases(base, fitted)
    columns = {
        "row": base.row_numbers,
        "outcome": base.outcomes.shown,
        "inversions": counts.anchors.gamma,
        "rate": counts.case_rates,
        "map_x": case_map.points[:, 0],
        "map_y": case_map.points[:, 1],
    }
    notes = structure_notes(base) + own_rows_notes(measure, fitted, base)
    return Explorer(base, space, notes, counts, case_map, pd.DataFrame(columns))


def class_groups(outcome: Outcome, most: int, keep: int | None = None) -> tuple[Integers, list[str]]:
    """Each case's group and the groups' names: the classes in order, with the smallest pooled if there are too many.

    The class of the case `keep` is never pooled.
    """
    if not outcome.has_classes:
        return np.zeros(len(outcome), np.int64), ["all"]
    names = [str(level) for level in outcome.levels]
    if len(set(names)) < len(names):  # Such as 1 and "1".
        names = [repr(level) for level in outcome.levels.tolist()]
    if len(names) <= most:
        return outcome.codes, names
    priority = outcome.sizes.copy()
    if keep is not None:
        priority[outcome.codes[keep]] += len(outcome)
    kept = np.sort(np.argsort(-priority, kind="stable")[: most - 1])
    groups = np.full(len(names), most - 1)
    groups[kept] = np.arange(most - 1)
    return groups[outcome.codes], [*(names[code] for code in kept), f"({len(names) - most + 1:,} other classes)"]


def gap_trend(pairs: pd.DataFrame, bins: int = 15) -> pd.DataFrame:
    """Cut `distance_gaps` into equal shares by distance: each one's median `distance`, and its gaps' quartiles."""
    shares = (pairs["distance"].rank(method="min") - 1) * min(bins, max(len(pairs) // 8, 1)) // len(pairs)
    groups = pairs.groupby(shares.to_numpy())
    quartiles = {
        name: groups["gap"].quantile(share) for name, share in (("low", 0.25), ("median", 0.5), ("high", 0.75))
    }
    return pd.DataFrame({"distance": groups["distance"].median(), **quartiles}).reset_index(drop=True)
