"""Notice groups, time, copied rows and unused text that the user did not mention. These checks are ours.

A column is reported only if nearest neighbours share it far more often than chance would have it, and the score falls
when that is forbidden.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from coat_core.analysis.advice.scoring import Scoring
from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import UNCHOSEN_TEXT, feature_kind
from coat_core.cases.outcome import Outcome
from coat_core.cases.sampling import Sampler
from coat_core.cases.structure import group_stems
from coat_core.measures import FittedMeasure, fit_measure
from coat_core.measures.columns.categorical import factorize
from coat_core.measures.kinds.seen_rows import row_hashes
from coat_core.measures.neighbours import Allowed, knn_credits, nearest
from coat_core.measures.space import Space
from coat_core.tables.kinds import name_words, names_an_identifier

_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS, _MOST_ANCHORS = 40, 10_000, 2_000_000, 800
_FEWEST_NAMED_GROUPS, _FEWEST_LABELS, _FEWEST_NUMBERS = 3, 8, 20
_MOST_CHECKED = 3
_PROBING_MEASURE, _COPIES = "manhattan:zscore", "(copies)"
_LEAST_COPIED, _MANY_COPIED = 0.05, 0.4
_SHARED, _ADJACENT = 0.4, 0.25  # The least excess over chance, as a share of the most that there could be.
_NEAR_IN_TIME, _APART_IN_TIME = 0.01, 0.1  # As shares of the rows.
_LEAST_FALL, _LEAST_SHARE_OF_GAIN, _CLEARLY = 0.05, 0.2, 3.0
_OUTCOME_BINS = 50
_UNIT_WORDS = {
    *("patient", "subject", "participant", "person", "speaker", "customer", "client", "user"),
    *("site", "hospital", "school", "store", "batch", "session", "device"),
}


@dataclass(frozen=True)
class Hint:
    """Something to change before trusting the score. The `column` of a time hint is None for the order of the rows."""

    kind: Literal["groups", "time", "text", "giveaway"]
    column: Any
    message: str


def find_hints(cases: Cases, table: pd.DataFrame | None = None, seed: int = 0) -> list[Hint]:
    """`table` holds all the rows that the cases were chosen from, with columns that are no features."""
    roles = [part.name for part in (cases.y, cases.groups, cases.time) if part is not None]
    sample = cases.take(_drawn(cases, seed))
    columns = dict(sample.X.items())
    if table is not None:
        columns = {name: table[name].iloc[sample.rows] for name in table if name not in roles} | columns
    kinds = {name: feature_kind(cells) for name, cells in columns.items()}
    measure = fit_measure(_PROBING_MEASURE, sample)
    hints = []
    if len(sample) >= _FEWEST_ROWS:
        probe = _Probe(sample, measure, seed)
        if cases.groups is None or cases.groups.name == _COPIES:
            hints += probe.groups({name: cells for name, cells in columns.items() if _may_group(cells, kinds[name])})
        if cases.time is None and not hints:  # A group's rows often follow each other, which is no sign of time.
            hints += probe.time({name: cells for name, cells in columns.items() if kinds[name] == "date"})
    for name in [name for name, kind in kinds.items() if kind == UNCHOSEN_TEXT and name not in measure.columns]:
        message = f"{str(name)!r} holds text, which is not compared. Adding it to the features may raise the score."
        hints.append(Hint("text", name, message))
    return hints


def leak_notes(cases: Cases, table: pd.DataFrame | None, seed: int) -> list[str]:
    """The hints on groups and time, for another result whose scores they would flatter."""
    return [hint.message for hint in find_hints(cases, table, seed) if hint.kind != "text"]


def with_copies_together(cases: Cases, seed: int) -> Cases:
    """If copied rows flatter the score, as after oversampling, make each row and its copies one group, with a note.

    With a few coarse columns, equal rows are natural, and new rows will have them too. Shuffling each column by itself
    shows how many to expect.
    """
    if cases.structure or len(cases) < _FEWEST_ROWS:
        return cases
    sample = cases.take(drawn := _drawn(cases, seed))
    if (codes := (measure := fit_measure(_PROBING_MEASURE, sample)).row_codes(sample.X)) is None:
        return cases
    shuffled = np.random.default_rng(seed).permuted(codes, axis=1)
    copied, by_chance = (pd.Series(row_hashes(each)).duplicated().mean() for each in (codes, shuffled))
    if copied < max(_LEAST_COPIED, 2 * by_chance):
        return cases
    groups = pd.Series(pd.factorize(row_hashes(np.asarray(measure.row_codes(cases.X))))[0], name=_COPIES)
    # Among five neighbours, the three copies of another row would outvote a row's own two, and hide the leak.
    probe, own = _Probe(sample, measure, seed, k=1 if copied > _MANY_COPIED else 5), groups.to_numpy()[drawn]
    if not (fall := probe.fall(probe.space, own[probe.anchors, None] == own)):
        return cases
    note = (
        f"{groups.duplicated().sum():,} of {len(cases):,} rows are exact copies of others, as after oversampling or a "
        f"repeated export. {fall} So a row and its copies count as one group, and never vouch for each other."
    )
    together = replace(cases, groups=groups, notes=[*cases.notes, note])
    vars(together)["outcomes"] = cases.outcomes  # A sample keeps the codes of the whole table.
    return together


def _drawn(cases: Cases, seed: int) -> Integers:
    most = int(np.clip(_MOST_CELLS // max(cases.X.shape[1], 1), 1_000, _MOST_ROWS))
    return Sampler(cases.outcomes, seed).draw(most, rare_share=0.02).cases


def _may_group(cells: pd.Series, kind: str) -> bool:
    """A column of a few values, such as a car's cylinders, is an ordinary feature unless its name says otherwise."""
    if kind not in ("numeric", "categorical", "identifier"):
        return False
    if kind == "numeric" and (cells.dtype.kind not in "iuf" or np.modf(cells.to_numpy(float, na_value=0))[0].any()):
        return False
    fewest = _FEWEST_NUMBERS if kind == "numeric" else _FEWEST_LABELS
    return len(factorize(cells)[1]) >= (_FEWEST_NAMED_GROUPS if _names_a_unit(cells.name) else fewest)


def _names_a_unit(name: Any) -> bool:
    return names_an_identifier(name) or not _UNIT_WORDS.isdisjoint(name_words(name)[-1:])


class _Probe:
    """Looks at the neighbours of some anchors, under a measure that has seen no outcome."""

    def __init__(self, cases: Cases, measure: FittedMeasure, seed: int, k: int = 5) -> None:
        self.cases, self.measure, self.scoring = cases, measure, Scoring.of(cases.outcomes, k=k)
        self.anchors = Sampler(cases.outcomes, seed).draw(_MOST_ANCHORS, 0.1 * self.scoring.balanced).cases
        self.space = measure.space_of(cases)
        self._neighbours = self._nearest(self.space)

    def groups(self, columns: dict[Any, pd.Series]) -> list[Hint]:
        for _, name, groups in sorted(self._shared_columns(columns), key=lambda found: -found[0])[:_MOST_CHECKED]:
            # Rows that share an ordinary feature are near because of it. Those of a group are near without it too.
            others = [column for column in self.measure.columns if column != name]
            whole = _names_a_unit(name) or len(others) == len(self.measure.columns)
            space = self.space if whole else self.measure.keeping(self.cases, others)
            share, chance = _sharing(groups, self.anchors, self._neighbours if whole else self._nearest(space))
            together = groups[self.anchors, None] == groups
            if _excess(share, chance) >= _SHARED and (fall := self.fall(space, together)):
                how = ", if its last number is ignored" * (group_stems(columns[name]) is not None)
                message = (
                    f"{str(name)!r} looks like a group: {share:.0%} of the rows share it with their nearest neighbour"
                    f"{how}. {fall} If new rows will come from new groups, make it the group."
                )
                return [Hint("groups", name, message)]
        return []

    def time(self, dates: dict[Any, pd.Series]) -> list[Hint]:
        orders = {name: cells.rank().to_numpy() for name, cells in dates.items() if cells.notna().mean() > 0.9}
        bins = _outcome_bins(self.cases.outcomes)
        for name, places in [*orders.items(), (None, np.arange(len(self.cases), dtype=float))]:
            lags = np.abs(places[self.anchors, None].astype(np.float32) - places.astype(np.float32))
            near, each = lags <= max(_NEAR_IN_TIME * len(places), 3), np.arange(len(self.anchors))
            # In a table that is sorted by its outcome, any two rows of a like outcome are close in the file.
            alike = bins[self._neighbours, None] == bins
            alike[each, self.anchors] = False
            share = float(near[each, self._neighbours].mean())
            chance = float(np.mean((near & alike).sum(axis=1) / np.maximum(alike.sum(axis=1), 1)))
            if _excess(share, chance) >= _ADJACENT and (fall := self.fall(self.space, self._around(places, lags))):
                order = "the file" if name is None else repr(str(name))
                message = (
                    f"The rows look like a series in time: {share:.0%} have their nearest neighbour close by in {order}"
                    f". {fall} If new rows will come later, make {'that order' if name is None else order} the time."
                )
                return [Hint("time", name, message)]
        return []

    def _around(self, places: Floats, lags: Floats) -> Flags:
        """The rows near each anchor in time. With classes in runs, the stretch is short enough to spare classmates."""
        reach = np.full(len(self.anchors), _APART_IN_TIME * len(places))
        if (outcomes := self.cases.outcomes).has_classes:
            spans = pd.Series(places).groupby(outcomes.codes).transform("std").fillna(0).to_numpy()
            reach = np.minimum(reach, spans[self.anchors] / 2)
        return np.asarray(lags <= reach[:, None])

    def _shared_columns(self, columns: dict[Any, pd.Series]) -> Iterator[tuple[float, Any, Integers]]:
        """The columns that neighbours share, each with how many times more often than by chance, and its codes."""
        outcomes = self.cases.outcomes
        for name, cells in columns.items():
            groups, found = factorize(cells if (stems := group_stems(cells)) is None else stems)
            groups = np.where(groups < 0, len(found) + np.arange(len(groups)), groups)
            share, chance = _sharing(groups, self.anchors, self._neighbours)
            # A column that only renames the outcome is a leak, which `data_warnings` reports.
            renames = len(np.unique(groups * len(outcomes.levels) + outcomes.codes)) <= np.count_nonzero(outcomes.sizes)
            if _excess(share, chance) >= _SHARED and not (renames and outcomes.has_classes):
                yield share / chance, name, groups

    def fall(self, space: Space, forbidden: Flags) -> str:
        """A sentence on what forbidding these neighbours costs, or nothing if the cost is small or unclear."""
        outcomes, truth, ones = self.cases.outcomes, self.cases.outcomes.take(self.anchors), np.ones(len(self.anchors))
        queries, rules = space.take(self.anchors), (self._allowed(None), self._allowed(forbidden))
        voted = [knn_credits(self.scoring.votes(space, outcomes, queries, allowed), truth) for allowed in rules]
        credits = np.column_stack([*voted, self.scoring.guess_credits(truth, ones)])
        resamples = np.random.default_rng(0).multinomial(len(ones), ones / len(ones), 100)
        free, strict, guess = self.scoring.scores(credits, truth, np.vstack([ones, resamples])).T
        least = max(_LEAST_FALL, _LEAST_SHARE_OF_GAIN * (free[0] - guess[0]), _CLEARLY * np.std(free - strict))
        if free[0] - strict[0] < least:
            return ""
        before, after = map(self.scoring.format, (free[0], strict[0]))
        return f"Without such neighbours, a plain measure's {self.scoring.words} falls from {before} to {after}."

    def _nearest(self, space: Space) -> Integers:
        return nearest(space, 1, space.take(self.anchors), allowed=self._allowed(None)).cases[:, 0]

    def _allowed(self, forbidden: Flags | None) -> Allowed:
        def allowed(places: Integers) -> Flags:
            anchors = self.anchors[places]
            flags = self.cases.structure.allows(anchors) & (anchors[:, None] != np.arange(len(self.cases)))
            return flags if forbidden is None else flags & ~forbidden[places]

        return allowed


def _outcome_bins(outcomes: Outcome) -> Integers:
    if outcomes.has_classes:
        return outcomes.codes
    below = np.cumsum(outcomes.sizes) - outcomes.sizes
    return below[outcomes.codes] * min(_OUTCOME_BINS, len(outcomes) // 4) // len(outcomes)


def _sharing(groups: Integers, anchors: Integers, neighbours: Integers) -> tuple[float, float]:
    """How often an anchor's nearest neighbour is of its group, and how often a random other row would be."""
    chance = (np.bincount(groups)[groups[anchors]] - 1) / (len(groups) - 1)
    return float(np.mean((groups[anchors] == groups[neighbours]) & (neighbours >= 0))), float(chance.mean())


def _excess(share: float, chance: float) -> float:
    return (share - chance) / max(1 - chance, 0.5)
