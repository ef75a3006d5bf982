"""Column effects on a random sample of triples: for tables too wide to count every triple once a column."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.jit import inlined, kernel
from coat_core.measures.keys import key_of_bits, order_keys
from coat_core.measures.space import ColumnSpace
from coat_core.parallel import Progress, map_ranges

_STEP_SECONDS = 12e-9
_STEPS, _FEWEST_TRIPLES, _MOST_TRIPLES = 100_000_000, 10_000, 300_000


class Triples(NamedTuple):
    """In each, `alike` has an outcome more similar to the anchor's than `unlike` has. The `weights` add up to 1."""

    anchors: Integers
    alike: Integers
    unlike: Integers
    weights: Floats


def draw_triples(
    cases: Cases, weights: Floats | None, columns: int, seed: int, may_anchor: Flags | None = None
) -> Triples:
    """Comparable triples, fewer for more columns, weighted so that the share of wrong ones is the balanced rate.

    With `may_anchor`, only those cases are anchors.
    """
    outcome, count = cases.outcomes, int(np.clip(_STEPS // columns, _FEWEST_TRIPLES, _MOST_TRIPLES))
    if may_anchor is not None:
        count = int(count / may_anchor.mean())
    random, size, sizes = np.random.default_rng(seed), len(outcome), outcome.sizes
    order, starts = np.argsort(outcome.codes, kind="stable"), np.cumsum(sizes) - sizes
    if outcome.kind == "class":
        code = random.choice(np.flatnonzero(sizes > 1), count)
        start, members = starts[code], sizes[code]
        place = random.integers(members)
        anchors, alike = order[start + place], order[start + (place + random.integers(1, members)) % members]
        unlike = order[(start + members + random.integers(size - members)) % size]
    else:
        anchors, first, second = random.integers(size, size=(3, 4 * count))
        one, other = order_keys(outcome.gaps_between(outcome.codes[anchors], outcome.codes[[first, second]]))
        kept = np.flatnonzero((one != other) & (first != anchors) & (second != anchors))[:count]
        anchors, (alike, unlike) = anchors[kept], np.where(one < other, [first, second], [second, first])[:, kept]
    allowed = cases.structure.vouches(alike, anchors) & cases.structure.vouches(unlike, anchors)
    if may_anchor is not None:
        allowed = allowed & may_anchor[anchors]
    if not allowed.all():
        anchors, alike, unlike = anchors[allowed], alike[allowed], unlike[allowed]
    shares = np.ones(len(anchors)) if weights is None else weights[anchors] * weights[alike] * weights[unlike]
    groups = outcome.codes[anchors] * outcome.has_classes
    shares = shares / np.bincount(groups, shares)[groups]
    return Triples(anchors, alike, unlike, shares / shares.sum())


def sampled_effects(space: ColumnSpace, triples: Triples, progress: Progress | None) -> tuple[float, Floats]:
    """The rate, and the same figures as `Ablation.effects`. Those of the local rate are NaN: few triples are local."""
    formula, totals = space.formula, np.zeros((2, len(triples.anchors)))
    columns = space.values, formula.weights, formula.parameters, float(formula.power)
    _add_terms(*columns, triples, totals)
    alike, unlike = order_keys(totals)
    wrong = (np.sign(alike - unlike) + 1) / 2
    count = len(space.values)
    parts = map_ranges(_range, (columns, triples, totals, wrong), count, count * len(wrong) * _STEP_SECONDS, progress)
    return float(triples.weights @ wrong), np.concatenate(list(parts))


def _range(job: tuple[tuple[Floats, Floats, Floats, float], Triples, Floats, Floats], start: int, stop: int) -> Floats:
    (values, weights, caps, power), triples, totals, wrong = job
    effects, scores = np.full((stop - start, 6), np.nan), np.empty((2, len(wrong)))
    for place in range(start, stop):
        _score_column(values[place], weights[place], caps[place], power, triples, totals, wrong, scores)
        effects[place - start, :4] = [part for row in scores for part in _mean_and_error(row, triples, values.shape[1])]
    return effects


@kernel
def _add_terms(values: Floats, weights: Floats, caps: Floats, power: float, triples: Triples, totals: Floats) -> None:
    anchors, near, far, _ = triples
    for column in range(len(values)):
        cells, weight, cap = values[column], weights[column], caps[column]
        for t in range(len(anchors)):
            own = cells[anchors[t]]
            totals[0, t] += _raised(weight * min(abs(own - cells[near[t]]), cap), power)
            totals[1, t] += _raised(weight * min(abs(own - cells[far[t]]), cap), power)


@kernel
def _score_column(
    cells: Floats, weight: float, cap: float, power: float, triples: Triples, totals: Floats, wrong: Floats, out: Floats
) -> None:
    """For each triple: how wrong it is under this column alone, and how much more wrong it becomes without it."""
    anchors, near, far, _ = triples
    for t in range(len(wrong)):
        own = cells[anchors[t]]
        alike, unlike = min(abs(own - cells[near[t]]), cap), min(abs(own - cells[far[t]]), cap)
        out[0, t] = _wrongness(alike, unlike)
        rest = totals[0, t] - _raised(weight * alike, power), totals[1, t] - _raised(weight * unlike, power)
        out[1, t] = _wrongness(max(rest[0], 0.0), max(rest[1], 0.0)) - wrong[t]


@kernel
def _mean_and_error(scores: Floats, triples: Triples, size: int) -> tuple[float, float]:
    """Triples that share a case are not independent, so their deviations are summed by case before squaring."""
    anchors, near, far, shares = triples
    mean, own, by_case = 0.0, 0.0, np.zeros(size)
    for t in range(len(scores)):
        mean += shares[t] * scores[t]
    for t in range(len(scores)):
        deviation = shares[t] * (scores[t] - mean)
        own += deviation * deviation
        by_case[anchors[t]] += deviation
        by_case[near[t]] += deviation
        by_case[far[t]] += deviation
    return mean, np.sqrt(max((by_case * by_case).sum() - 2 * own, own))  # Each triple's square is in three sums.


@inlined
def _raised(term: float, power: float) -> float:
    return term if power == 1 else term * term if power == 2 else term**power


@inlined
def _wrongness(alike: float, unlike: float) -> float:
    first = key_of_bits(int(np.float64(alike).view(np.int64)))
    second = key_of_bits(int(np.float64(unlike).view(np.int64)))
    return 0.5 * (first > second) + 0.5 * (first >= second)
