"""Rows that follow each other in time: by a date, or in the order of the file."""

from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import feature_kind
from coat_core.cases.outcome import Outcome
from coat_core.cases.structure import Hint
from coat_core.noticing.probe import Fall, Probe, excess
from coat_core.tables.kinds import name_words, names_an_identifier

_LEAST_DATED = 0.9  # As a share of the rows.
_LEAST_EXCESS = 0.25  # Lower than for groups, since a series also returns to where it was before.
_NEARLY_ALL = 0.75  # With so many neighbours adjacent, any clear fall is a large one: a smooth series has over 0.8.
_NEAR_IN_TIME = 0.01  # As a share of the rows.
_FEWEST_NEAR = 3
_APART_IN_TIME = 0.1  # As a share of the rows: what a fold holds out at a time.
_OUTCOME_BINS = 50
_RUNS_AN_OUTCOME = 5  # As many as there are folds.
_TIME_WORDS = {
    *("time", "timestamp", "date", "year", "quarter", "month", "week", "day", "hour", "minute", "second"),
    *("t", "yr", "period", "step", "epoch", "cycle", "frame", "season"),
}


def with_time(cases: Cases, probe: Probe, columns: dict[Any, pd.Series]) -> Cases:
    """Make one of the table's dates the time, or else the order of its rows, if either is clear."""
    for name, cells in columns.items():
        if cells.dtype.kind in "iuf" or feature_kind(cells) != "date" or cells.notna().mean() < _LEAST_DATED:
            continue
        moments = cells.fillna(
            cells.dropna().min()
        )  # A row without a date counts as the earliest, so it is never tested.
        if evidence := _evidence(moments, repr(str(name)), probe):
            return _applied(cases, moments, name, evidence.sentence)
    in_file = pd.Series(np.arange(len(cases)))
    evidence = _evidence(in_file, "the file", probe)
    if not evidence or _is_sorted_by_a_feature(probe.cases.X):
        return cases
    if evidence.is_large:
        return _applied(cases, in_file, None, evidence.sentence)
    message = (
        f"The rows may be a series in time: {evidence.sentence} If new rows will come later, make that order the time."
    )
    return cases.changed(doubts=(*cases.doubts, Hint("time", None, message)))


def _applied(cases: Cases, moments: pd.Series, name: Any, evidence: str) -> Cases:
    undo = "If new rows will not come later, say that there is no time."
    outcome_bins = _outcome_bins(cases.outcomes)
    changes = np.count_nonzero(np.diff(outcome_bins[moments.argsort(kind="stable")]))
    if changes >= len(np.unique(outcome_bins)):  # Otherwise the rows are sorted by their outcome.
        message = f"The rows look like a series in time: {evidence} So only earlier rows vouch for later ones. {undo}"
        return cases.changed(time=moments, hints=(*cases.hints, Hint("time", name, message, applied=True)))
    if cases.groups is not None or not cases.outcomes.has_classes:
        return cases
    # One class was recorded after another, so the past would lack the later classes. Runs of rows are held out instead.
    within_class = moments.groupby(outcome_bins).rank(pct=True).to_numpy()
    runs = pd.Series(outcome_bins * (_RUNS_AN_OUTCOME + 1) + np.ceil(within_class * _RUNS_AN_OUTCOME))
    message = f"Each class looks like a series in time: {evidence} So runs of rows are held out as groups. {undo}"
    return cases.changed(groups=runs, hints=(*cases.hints, Hint("time", name, message, applied=True)))


def _is_sorted_by_a_feature(X: pd.DataFrame) -> bool:
    """Adjacent rows of a table that is sorted by size look alike, but new rows will not all be larger."""
    for name, cells in X.items():
        if cells.dtype.kind in "mM" or names_an_identifier(name) or not _TIME_WORDS.isdisjoint(name_words(name)):
            continue
        if cells.dtype.kind in "iuf":
            present = cells.dropna()
            is_sorted = present.is_monotonic_increasing or present.is_monotonic_decreasing
        elif feature_kind(cells) == "categorical":
            present = cells.astype(str)
            is_sorted = pd.Index(pd.factorize(present)[0]).is_monotonic_increasing
        else:
            continue
        # One step, as from the old machine to the new, can be part of a series.
        if is_sorted and present.nunique() > 2:
            return True
    return False


def _evidence(moments: pd.Series, order: str, probe: Probe) -> Fall | None:
    places = moments.iloc[probe.positions].rank().to_numpy(np.float32)
    reach = max(_NEAR_IN_TIME * len(places), _FEWEST_NEAR)
    share = float(np.mean(np.abs(places[probe.anchors] - places[probe.neighbours]) <= reach))
    if share < _LEAST_EXCESS / 2:  # No chance could leave enough of an excess.
        return None

    lags = np.abs(places[probe.anchors, None] - places)
    near = lags <= reach
    each = np.arange(len(probe.anchors))

    # In a table that is sorted by its outcome, any two rows of a like outcome are close in the file.
    bins = _outcome_bins(probe.cases.outcomes)
    alike = bins[probe.neighbours, None] == bins
    alike[each, probe.anchors] = False
    chance = float(np.mean((near & alike).sum(axis=1) / np.maximum(alike.sum(axis=1), 1)))
    if excess(share, chance) < _LEAST_EXCESS:
        return None
    fall = probe.fall(probe.space, _around(places, lags, probe))
    sentence = f"{share:.0%} have their nearest neighbour close by in {order}."
    return fall and Fall(f"{sentence} {fall.sentence}", fall.is_large or share >= _NEARLY_ALL)


def _around(places: Floats, lags: Floats, probe: Probe) -> Flags:
    """The rows near each anchor in time. With classes in runs, the stretch is short enough to spare classmates."""
    reach = np.full(len(probe.anchors), _APART_IN_TIME * len(places))
    if (outcome := probe.cases.outcomes).has_classes:
        spans = pd.Series(places).groupby(outcome.codes).transform("std").fillna(0).to_numpy()
        reach = np.minimum(reach, spans[probe.anchors] / 2)
    return np.asarray(lags <= reach[:, None])


def _outcome_bins(outcome: Outcome) -> Integers:
    """Each case's class, or the bin of its number."""
    if outcome.has_classes:
        return outcome.codes
    below = np.cumsum(outcome.sizes) - outcome.sizes
    return below[outcome.codes] * min(_OUTCOME_BINS, len(outcome) // 4) // len(outcome)
