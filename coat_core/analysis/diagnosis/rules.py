"""Find a short rule under which some figure of the rows is high: subgroup discovery, by a beam search."""

from typing import NamedTuple

import numpy as np

from coat_core.analysis.diagnosis.conditions import Condition, Feature
from coat_core.arrays import Flags, Floats, Integers

_MOST_CONDITIONS = 3  # A longer rule is no longer read at a glance.
_BEAM = 20
_MOST_FEATURES = 150  # Of a wider table, only those most correlated with the figure are tried.


class Rule(NamedTuple):
    """All of its conditions hold."""

    conditions: tuple[Condition, ...]

    def holds(self, cases: Integers | slice = slice(None)) -> Flags:
        return np.asarray(np.logical_and.reduce([condition.holds(cases) for condition in self.conditions]))

    @property
    def words(self) -> str:
        """Such as 'shop is East and age is at least 30 and under 45'."""
        by_feature: dict[Feature, list[Condition]] = {}
        for condition in self.conditions:
            by_feature.setdefault(condition.feature, []).append(condition)
        parts = []
        for feature, conditions in by_feature.items():
            in_order = sorted(conditions, key=lambda condition: condition.test)
            parts.append(f"{feature.name} is {' and '.join(condition.words for condition in in_order)}")
        return " and ".join(parts)


def find_rule(features: list[Feature], cases: Integers, figures: Floats, fewest: int, most: int) -> Rule | None:
    """The rule whose rows' mean figure is the most standard errors above the others'. It holds for `fewest` to `most`.

    `figures` has an entry for each of the `cases`.
    """
    if len(cases) <= fewest or not np.ptp(figures):
        return None
    scores = (figures - figures.mean()) / figures.std()
    conditions = [condition for feature in _promising(features, cases, scores) for condition in feature.conditions]
    if not conditions:
        return None
    holding = np.array([condition.holds(cases) for condition in conditions], np.float32)

    # Among so many conditions, the luckiest adds about this much to a squared lead. One more must add more than that.
    price = 2 * np.log(len(conditions))
    best: tuple[int, ...] = ()
    best_worth = -np.inf
    beam: list[tuple[int, ...]] = [()]
    for length in range(1, _MOST_CONDITIONS + 1):
        inside = np.array([holding[list(chosen)].prod(axis=0) for chosen in beam])
        sizes = inside @ holding.T
        totals = (inside * scores.astype(np.float32)) @ holding.T
        leads = totals / np.sqrt(np.maximum(sizes * (1 - sizes / len(cases)), 1))
        narrows = sizes < inside.sum(axis=1, keepdims=True)
        leads[(sizes < fewest) | ~narrows] = -np.inf

        allowed = np.where(sizes <= most, leads, -np.inf)
        start, added = np.unravel_index(allowed.argmax(), allowed.shape)
        worth = allowed[start, added] ** 2 - price * length
        if allowed[start, added] > 0 and worth > best_worth:
            best = (*beam[start], int(added))
            best_worth = worth

        leading = np.argsort(-leads, axis=None, kind="stable")[:_BEAM]
        leading = leading[np.isfinite(leads.flat[leading])]
        beam = [(*beam[place // len(conditions)], place % len(conditions)) for place in leading.tolist()]
        if not beam:
            break
    return Rule(tuple(conditions[place] for place in best)) if best else None


def _promising(features: list[Feature], cases: Integers, scores: Floats) -> list[Feature]:
    if len(features) <= _MOST_FEATURES:
        return features
    values = np.array([feature.values[cases] for feature in features])
    ranks = values.argsort(axis=1).argsort(axis=1) - (len(cases) - 1) / 2
    strengths = np.abs(ranks @ scores)
    strengths[[feature.kind in ("category", "cycle") for feature in features]] = np.inf  # Their codes have no order.
    return [features[place] for place in np.sort(np.argsort(-strengths, kind="stable")[:_MOST_FEATURES])]
