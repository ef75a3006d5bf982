"""Race measures on growing samples, dropping those that are clearly beaten."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from coat_core.analysis.as_new import knn_score
from coat_core.analysis.ranking.schedule import Schedule, TooSlow
from coat_core.cases.cases import Cases
from coat_core.cases.sampling import Sample, Sampler
from coat_core.cases.structure import Structure
from coat_core.errors import InputError
from coat_core.inversions.jackknife import rate_interval
from coat_core.inversions.job import ALL_CREDITED_ROWS, count_range, new_job
from coat_core.inversions.tally import HORIZON, NothingToCompare, Tally, tally, tally_seconds
from coat_core.measures import FittedMeasure
from coat_core.parallel import Progress, cores
from coat_core.validation.own_rows import OwnRows, own_rows

TIME_BUDGET = 1.5  # Seconds. Two slow cores then count the leaders on 2,000 to 3,000 rows.
_GLANCED_ROWS = 200
_TIGHT_WIDTH = 0.01
_RARE_SHARE = 0.1
_CLEARLY = 3.3  # Standard errors. It is well above 2 because each measure is looked at in several rounds.


@dataclass(frozen=True, eq=False)
class Standing:
    """A measure's last count, and the estimate of its rate on the whole table. `errors` go by case or group.

    `as_given` is the count without the groups, time and copies that were only noticed. Its Γ is the paper's.
    """

    tally: Tally
    rate: float
    errors: pd.Series
    knn_score: float
    as_given: Tally

    @property
    def interval(self) -> tuple[float, float]:
        return rate_interval(self.rate, self.errors.to_numpy())

    def errors_against(self, other: "Standing") -> pd.Series:
        """The paired jackknife terms of this rate less the other's."""
        return _sum(self.errors, -other.errors)

    def behind(self, leader: "Standing") -> float:
        """How many standard errors this rate lies above the leader's."""
        gap, terms = self.rate - leader.rate, self.errors_against(leader)
        if gap <= 1e-12 or np.isnan(error := float(np.linalg.norm(terms))):
            return 0.0
        # With few groups the error is itself unsure, so Student's t is turned into the normal score of equal chance.
        return float(-ndtri(stdtr(len(terms) - 1, -gap / error))) if error else np.inf


@dataclass(frozen=True, eq=False)
class Round:
    """Every measure's standing after a round. Only the `finalists` were counted on its sample.

    The `seed` and the `sizes` repeat the race up to here on any machine.
    """

    standings: dict[str, Standing]
    finalists: list[str]
    sample: Sample
    sizes: tuple[int, ...]
    seed: int


def tie_threshold(measures: int) -> float:
    """Standard errors within which a measure is tied with the best: 95%, shared among the best's rivals."""
    return float(ndtri(1 - 0.025 / max(measures - 1, 1)))


def race(
    measures: dict[str, FittedMeasure],
    cases: Cases,
    horizon: int = HORIZON,
    time_budget: float = TIME_BUDGET,
    seed: int = 0,
    progress: Progress | None = None,
    sizes: Sequence[int] | None = None,
    exact: bool = False,
    given: Structure | None = None,
) -> Iterator[Round]:
    """Yield rounds until the table is used up, the intervals are tight, or `time_budget` seconds have passed.

    `sizes` fixes the rows of each round instead, and the clock then has no say. `given` is the structure that the user
    named, if the cases have more.
    """
    if not time_budget > 0:
        raise InputError(f"The time budget must be a number of seconds above 0, not {time_budget!r}.")
    entrants = {name: own_rows(measure, cases) for name, measure in measures.items()}
    sampler, rows = Sampler(cases.outcomes, seed), len(cases)
    schedule = Schedule(_guessed_pace(measures, cases), rows, np.inf if exact else time_budget, sizes, progress)
    running, size = list(measures), schedule.first_size()
    dropped: list[tuple[str, Standing, str, Standing]] = []
    done: tuple[int, ...] = ()
    while size:
        sample = sampler.draw(size, _RARE_SHARE)
        try:
            standings = _count({name: entrants[name] for name in running}, cases, sample, horizon, schedule, given)
        except TooSlow:
            size = schedule.smaller_size()
            continue
        except NothingToCompare:  # A small sample of very many classes may hold no two cases of one class.
            if size == rows or sizes is not None:
                raise
            size = schedule.insist_on(min(2 * size, rows))
            continue
        # While no measure has stopped, the earlier rounds play no part in the result.
        done = (*done, size) if len(running) < len(measures) else (size,)
        yield Round(_with_dropped(standings, dropped), running, sample, done, seed)

        if not dropped and schedule.affords_every_row(running):
            size = rows
            continue
        leader = min(running, key=lambda name: standings[name].rate)
        beaten = _beaten(standings, leader, max(_CLEARLY, tie_threshold(len(measures))))
        dropped += [(name, standings[name], leader, standings[leader]) for name in beaten]
        running = [name for name in running if name not in beaten]
        tight = all(np.ptp(standings[name].interval) <= _TIGHT_WIDTH for name in running)
        size = schedule.next_size(running, tight)
    if progress:
        progress(1.0)


def _guessed_pace(measures: dict[str, FittedMeasure], cases: Cases) -> dict[str, float]:
    """Each measure's seconds a pair, before any is timed. This also compiles the kernels, outside the budget."""
    few = cases.take(slice(None, None, max(len(cases) // _GLANCED_ROWS, 1)))
    spaces = {name: measure.space_of(few) for name, measure in measures.items()}
    for space in spaces.values():
        job = new_job(space, few.outcomes, 1, structure=few.structure)
        count_range(job, 0, 1)
    if len(cases) > ALL_CREDITED_ROWS:  # Anchors without credit have a kernel of their own.
        count_range(replace(job, credits=np.zeros(len(few))), 0, 1)
    return {name: tally_seconds(space, few.outcomes, 1, few.structure) / cores() for name, space in spaces.items()}


def _count(
    entrants: dict[str, OwnRows],
    cases: Cases,
    sample: Sample,
    horizon: int,
    schedule: Schedule,
    given: Structure | None,
) -> dict[str, Standing]:
    """One round. Measures that come to the same space, as scalings do on equal columns, are counted once."""
    standings: dict[str, Standing] = {}
    by_space: dict[bytes | str, Standing] = {}
    drawn = cases.take(sample.cases)
    left_out = sample.cases if drawn.structure.units is None else np.unique(drawn.structure.units)
    for name, progress in schedule.timed(list(entrants), len(drawn)):
        space = entrants[name].take(sample.cases, drawn).space()
        if (identity := space.fingerprint() or name) not in by_space:
            counted = tally(space, drawn.outcomes, horizon, sample.weights, progress, drawn.structure)
            as_given = counted if given is None else tally(space, drawn.outcomes, structure=given.take(sample.cases))
            errors = pd.Series(counted.errors, left_out)
            by_space[identity] = Standing(counted, counted.rate, errors, knn_score(space, counted), as_given)
        standings[name] = by_space[identity]
    return standings


def _beaten(standings: dict[str, Standing], leader: str, threshold: float) -> list[str]:
    kept = {
        min(standings, key=lambda name: standings[name].tally.local_rate),
        max(standings, key=lambda name: standings[name].knn_score),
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
        errors = _sum(then.errors_against(leader_then), standings[leader].errors)
        standings[name] = replace(then, rate=rate, errors=errors)
    return standings


def _sum(first: pd.Series, second: pd.Series) -> pd.Series:
    """A case outside a sample adds nothing to its error; an unknown (NaN) error stays unknown."""
    first, second = first.align(second, fill_value=0.0) if not first.index.equals(second.index) else (first, second)
    return first + second
