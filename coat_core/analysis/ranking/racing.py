"""Race measures on growing samples, dropping those that are clearly beaten."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.cases.sampling import Sample, Sampler
from coat_core.inversions.tally import Tally, rate_interval, tally, tally_seconds
from coat_core.measures import FittedMeasure
from coat_core.parallel import Progress

FIRST_ROUND = 1_000
_SMALLEST_ROUND = 200
_WORTHWHILE_GROWTH = 1.25
_TIGHT_WIDTH = 0.01
_RARE_SHARE = 0.1
_CLEARLY = 3.3  # Standard errors. It is well above 2 because each measure is looked at in several rounds.
_REFERENCE_CORES = 2  # The budget is spent by estimate, not by the clock, so every machine gives the same ranking.


@dataclass(frozen=True, eq=False)
class Standing:
    """A measure's last count, and the estimate of its rate on the whole table. `errors` is indexed by case."""

    tally: Tally
    rate: float
    errors: pd.Series

    @property
    def interval(self) -> tuple[float, float]:
        return rate_interval(self.rate, self.errors.to_numpy())

    def behind(self, leader: "Standing") -> float:
        """How many standard errors this rate lies above the leader's, on paired jackknife terms."""
        gap = self.rate - leader.rate
        error = float(np.linalg.norm(_sum(self.errors, -leader.errors)))
        if gap <= 1e-12 or np.isnan(error):
            return 0.0
        return gap / error if error else np.inf


@dataclass(frozen=True, eq=False)
class Round:
    """Every measure's standing after a round. Only the `finalists` were counted on its sample."""

    standings: dict[str, Standing]
    finalists: list[str]
    sample: Sample


def tie_threshold(measures: int) -> float:
    """Standard errors within which a measure is tied with the best: 95%, shared among the best's rivals."""
    return NormalDist().inv_cdf(1 - 0.025 / max(measures - 1, 1))


def race(
    measures: dict[str, FittedMeasure],
    cases: Cases,
    horizon: int,
    budget: float,
    seed: int,
    progress: Progress | None,
) -> Iterator[Round]:
    """Yield rounds until the table is used up, the intervals are tight, or `budget` seconds of counting are spent."""
    outcome, rows = cases.outcomes, len(cases)
    sampler, glance = Sampler(outcome, seed), cases.take(slice(None, None, max(rows // _SMALLEST_ROUND, 1)))
    pair_cost = {
        name: tally_seconds(measure.space_of(glance), outcome, 1) / _REFERENCE_CORES
        for name, measure in measures.items()
    }
    running, spent = list(measures), 0.0
    dropped: list[tuple[str, Standing, str, Standing]] = []
    size = _first_size(rows, sum(pair_cost.values()), budget)
    while True:
        sample = sampler.draw(size, _RARE_SHARE)
        cost = size**2 * sum(pair_cost[name] for name in running)
        whole = spent + cost if size == rows else max(budget, spent + cost)
        report = _part_of(progress, spent / whole, cost / whole)
        standings = _count({name: measures[name] for name in running}, cases, sample, horizon, report)
        yield Round(_with_dropped(standings, dropped), running, sample)

        spent += cost
        leader = min(running, key=lambda name: standings[name].rate)
        beaten = _beaten(standings, leader, max(_CLEARLY, tie_threshold(len(measures))))
        dropped += [(name, standings[name], leader, standings[leader]) for name in beaten]
        running = [name for name in running if name not in beaten]
        affordable = np.sqrt(max(budget - spent, 0) / sum(pair_cost[name] for name in running))
        tight = all(np.ptp(standings[name].interval) <= _TIGHT_WIDTH for name in running)
        if size == rows or not (size := _next_size(size, rows, affordable, tight)):
            return


def _first_size(rows: int, pair_cost: float, budget: float) -> int:
    affordable = np.sqrt(budget / pair_cost)
    if rows <= max(affordable, FIRST_ROUND):
        return rows
    return int(np.clip(affordable / 2 // 100 * 100, _SMALLEST_ROUND, FIRST_ROUND))


def _next_size(size: int, rows: int, affordable: float, tight: bool) -> int:
    """The next round's size, or 0 to stop. The whole table is worth having even when the intervals are tight."""
    if rows <= min(affordable, np.inf if tight else 4 * size):
        return rows
    affordable = affordable // 100 * 100
    if (tight and size > FIRST_ROUND) or affordable < _WORTHWHILE_GROWTH * size:
        return 0
    # Double, unless the round after that would be out of reach: then spend all that is left on this one.
    return 2 * size if affordable > 3.5 * size else int(affordable)


def _count(
    measures: dict[str, FittedMeasure],
    cases: Cases,
    sample: Sample,
    horizon: int,
    progress: Progress | None,
) -> dict[str, Standing]:
    """One round. Measures that come to the same space, as scalings do on equal columns, are counted once."""
    standings: dict[str, Standing] = {}
    by_space: dict[bytes | str, Standing] = {}
    drawn = cases.take(sample.cases)
    for done, (name, measure) in enumerate(measures.items()):
        space = measure.space_of(drawn)
        if (identity := space.fingerprint() or name) not in by_space:
            report = _part_of(progress, done / len(measures), 1 / len(measures))
            counted = tally(space, drawn.outcomes, horizon, sample.weights, report)
            by_space[identity] = Standing(counted, counted.rate, pd.Series(counted.errors, sample.cases))
        standings[name] = by_space[identity]
    return standings


def _beaten(standings: dict[str, Standing], leader: str, threshold: float) -> list[str]:
    kept = {
        min(standings, key=lambda name: standings[name].tally.local_rate),
        max(standings, key=lambda name: standings[name].tally.knn_score),
    }
    return [name for name in standings if name not in kept and standings[name].behind(standings[leader]) > threshold]


def _with_dropped(
    finalists: dict[str, Standing], dropped: list[tuple[str, Standing, str, Standing]]
) -> dict[str, Standing]:
    """A dropped measure's rate is its gap to the one that beat it, plus that one's latest rate.

    The luck of a small sample moves all rates together. This takes it out, and keeps a loser behind its winner.
    """
    standings = dict(finalists)
    for name, then, leader, leader_then in reversed(dropped):
        rate = min(then.rate - leader_then.rate + standings[leader].rate, 1.0)
        errors = _sum(_sum(then.errors, -leader_then.errors), standings[leader].errors)
        standings[name] = Standing(then.tally, rate, errors)
    return standings


def _sum(first: pd.Series, second: pd.Series) -> pd.Series:
    """A case outside a sample adds nothing to its error; an unknown (NaN) error stays unknown."""
    first, second = first.align(second, fill_value=0.0) if not first.index.equals(second.index) else (first, second)
    return first + second


def _part_of(progress: Progress | None, start: float, length: float) -> Callable[[float], None] | None:
    return None if progress is None else lambda share: progress(start + length * share)
